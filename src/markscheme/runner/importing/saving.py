"""Storing an imported run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from markscheme.runner import naming
from markscheme.runner.merging import has_other_answer, warn_of_changed
from markscheme.schema.attempts import (
    AttemptKey,
    AttemptRecord,
    ModelConfig,
    Run,
    RunInfo,
)
from markscheme.schema.exam import Exam
from markscheme.store.folder import Store


def imported_info(exam: Exam, source: Path, subset: str | None = None) -> RunInfo:
    """The settings of a run that is known only by the file or folder it came from."""
    source = source.resolve()
    return RunInfo(
        exam=exam.info,
        candidate=ModelConfig(spec=f"imported/{source.name}"),
        subset=subset,
        subset_size=exam.size_of(subset),
        answers_path=str(source),
    )


def _warn_of_other_answers(
    run: Run, stored: Sequence[AttemptRecord], new: Mapping[AttemptKey, AttemptRecord]
) -> None:
    changed = []
    for old in stored:
        if old.key in new and has_other_answer(new[old.key], old):
            changed.append(old.item.id)
    warn_of_changed(run, changed)


def save_run(
    store: Store, info: RunInfo, name: str | None, attempts: Sequence[AttemptRecord]
) -> Run:
    """Stores the run under the given name, or else its usual one."""
    by_key = {attempt.key: attempt for attempt in attempts}

    def confirms(old: AttemptRecord) -> bool:
        # Equal drawings prove nothing, since it is their verdicts that are imported.
        if old.key not in by_key or old.answer.reply is None:
            return False
        return old.answer.reply == by_key[old.key].answer.reply

    def is_behind(stored: list[AttemptRecord]) -> bool:
        answered = [old for old in stored if old.answer.outcome]
        return bool(answered) and all(map(confirms, answered))

    with store.transaction():
        runs = naming.following_a_move(store, store.runs(), info, is_behind)
        name = naming.run_name(runs, info, name)
        with store.locked(name):
            if before := store.run_named(name):
                _warn_of_other_answers(before, store.attempts(before), by_key)
            run = store.save_run(name, info)
            store.set_attempts(run, attempts)
    return run
