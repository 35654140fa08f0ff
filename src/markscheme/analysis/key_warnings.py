"""What a reader must know about the key's marks: doubts, overrulings and old rules."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from markscheme.analysis.markings import Marking, changes_the_key, is_doubtful
from markscheme.errors import count
from markscheme.marking.rules import RULES_VERSION
from markscheme.schema.attempts import JUDGING, Marker

_FIRST_RULES = 1
"""The version of the rules whose marks record none. They knew no doubt."""


def command_for(name: str, folder: Path, *more: str) -> str:
    """A command on the results folder, as a user would type it."""
    return shlex.join(["markscheme", name, str(folder), *more])


def _mend_for_doubts(judge: Marker | None, folder: Path) -> str:
    by_hand = f"by hand with '{command_for('serve', folder)}'"
    spec = "SPEC"
    if judge and judge.info.mode in JUDGING:
        if not judge.before_referrals:
            return (
                f"Settle {by_hand}. The command that named {judge.name} asks it again "
                "where it has not answered, unless that has --no-refer."
            )
        spec = judge.info.agent.spec
    return (
        f"Settle with '{command_for('mark', folder, '--judge', spec)}', or {by_hand}."
    )


def _of_doubts(marking: Marking, folder: Path) -> Iterator[str]:
    doubtful = 0
    for attempt, mark in marking.with_marks():
        doubtful += is_doubtful(mark) and mark is attempt.key_mark
    if not doubtful:
        return
    yield (
        f"{count(doubtful, 'doubtful mark')}, counted at the key's best reading. "
        + _mend_for_doubts(marking.judge, folder)
    )

    errors = []
    for attempt, mark in marking.with_marks():
        if is_doubtful(mark) and (failure := marking.failed_referral(attempt)):
            errors.append(failure.error)
    if errors:
        yield (
            f"The judge failed to settle {count(len(errors), 'doubtful mark')}, "
            f"where the key's still counts. The first error: {errors[0]}"
        )


def _of_overrulings(marking: Marking, folder: Path) -> Iterator[str]:
    run_marks = marking.run_marks
    if not run_marks.people:
        return
    overruled = 0
    left_out = 0
    tied = 0
    for attempt, mark in marking.with_marks():
        if attempt.key_mark is None or not run_marks.opinions(attempt.key):
            continue
        vote = run_marks.by_people.get(attempt.key)
        if mark and mark.by:
            overruled += changes_the_key(attempt, mark)
        elif vote is None:
            tied += 1
        else:
            left_out += 1
    if overruled:
        yield f"People overruled the key on {count(overruled, 'attempt')}."
    if left_out:
        yield (
            f"People checked {left_out:,} of the key's marks, which one marker's score "
            f"leaves out. '{command_for('score', folder)}' counts them."
        )
    if tied:
        yield (
            f"People are tied on {tied:,} of the key's marks, so theirs do not count. "
            f"Settle under Disagreements in '{command_for('serve', folder)}'."
        )


def rules_used(marking: Marking) -> Counter[int]:
    """How many of the run's replies in text each version of the rules marked."""
    versions: Counter[int] = Counter()
    for attempt in marking.attempts:
        if attempt.key_mark and not attempt.item.wants_picture:
            versions[attempt.key_mark.rules or _FIRST_RULES] += 1
    return versions


def _of_rules(marking: Marking, folder: Path) -> Iterator[str]:
    for version, marks in sorted(rules_used(marking).items()):
        versions = f"(version {version}, against {RULES_VERSION} here)"
        if version < RULES_VERSION:
            warning = f"The key gave {count(marks, 'mark')} by older rules {versions}"
            if version == _FIRST_RULES:
                warning += ", which cannot show doubt"
            yield (
                f"{warning}. '{command_for('mark', folder)}' marks the replies again, "
                "at no cost."
            )
        elif version > RULES_VERSION:
            yield (
                f"The key gave {count(marks, 'mark')} by newer rules {versions}, "
                "counted as stored. Upgrade markscheme before you mark any more."
            )


def key_warnings(marking: Marking, folder: Path) -> Iterator[str]:
    """The warnings on one marking's marks by the key, each with its mend."""
    # `mark` passes over an audit's probes, which each audit makes anew.
    if not marking.run.is_audit:
        yield from _of_rules(marking, folder)
    yield from _of_doubts(marking, folder)
    yield from _of_overrulings(marking, folder)
