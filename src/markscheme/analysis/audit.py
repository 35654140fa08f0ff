"""How judges did on answers whose marks are known."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from markscheme.analysis.markers import RunMarks
from markscheme.analysis.measures import overall
from markscheme.marking.methods import method_of, worth_of
from markscheme.schema.attempts import AttemptKey, AttemptRecord, JudgeInfo
from markscheme.schema.marks import DOUBTS, FailedMark, Mark, RightOrWrongMark
from markscheme.schema.results import Metric
from markscheme.schema.trust import ErrorRates, JudgeAudit, ProbeKind, ReferralAudit
from markscheme.store.folder import Store

PASS = 0.5
"""An answer passes with this share of the credit for its content."""


@dataclass(frozen=True)
class _Trial:
    """One showing of one probe to the judge."""

    attempt: AttemptRecord
    should_pass: bool
    mark: Mark | None
    known_share: float | None = None
    """The fraction of the marks that it earns, where that is known and not all."""

    @property
    def credit(self) -> float | None:
        """The share of the credit that the judge gave, or None with no verdict."""
        item = self.attempt.item
        worth = worth_of(item, self.mark)
        if worth is None:
            return None
        if item.wants_picture:
            return worth.value(method_of(item).content_metric.name)
        # A penalty is no less credit than none.
        return max(worth.fraction, 0)

    @property
    def gave_no_verdict(self) -> bool:
        return isinstance(self.mark, FailedMark) and self.mark.no_verdict

    @property
    def misjudged(self) -> bool:
        """The verdict is wrong, or there is none."""
        return self.credit is None or self.excess != 0

    @property
    def excess(self) -> float:
        """Above 0 where the verdict is too kind, and below where it is too harsh."""
        credit = self.credit or 0
        if self.attempt.item.wants_picture:
            return (credit >= PASS) - self.should_pass
        if self.known_share is not None:
            return round(credit - self.known_share, 6)
        return (credit == 1) - self.should_pass

    def could_err(self, *, too_kind: bool) -> bool:
        """Whether there is room for a verdict to be wrong in this direction."""
        if too_kind:
            return not self.should_pass
        return self.should_pass or bool(self.known_share)

    def errs(self, *, too_kind: bool) -> bool:
        """Whether the verdict is wrong in this direction. No verdict is, in both."""
        if self.credit is None:
            return True
        return self.excess > 0 if too_kind else self.excess < 0


def _rate(trials: Sequence[_Trial], events: Sequence[bool]) -> Metric:
    """The share of the trials in which something happened."""
    items = [trial.attempt.item for trial in trials]
    return overall(items, np.array(events, dtype=np.float64))


def _misjudged_rate(verdicts: Sequence[_Trial], should_pass: bool) -> Metric:
    """The share of false fails among what should pass, or else of false passes."""
    too_kind = not should_pass
    trials = [trial for trial in verdicts if trial.could_err(too_kind=too_kind)]
    return _rate(trials, [trial.errs(too_kind=too_kind) for trial in trials])


def _error(finished: Sequence[_Trial]) -> float | None:
    """The mean of the error rates on wrong answers and on right ones."""
    rates = []
    for too_kind in (True, False):
        trials = [each for each in finished if each.could_err(too_kind=too_kind)]
        errors = [each.errs(too_kind=too_kind) for each in trials]
        if not errors:
            return None
        rates.append(fmean(errors))
    return fmean(rates)


def _consistency(verdicts: Sequence[_Trial]) -> Metric:
    by_probe: dict[str, list[_Trial]] = {}
    for trial in verdicts:
        by_probe.setdefault(trial.attempt.item.id, []).append(trial)
    first_trials = []
    all_alike = []
    for repeats in by_probe.values():
        if len(repeats) > 1:
            first_trials.append(repeats[0])
            all_alike.append(len({trial.excess for trial in repeats}) == 1)
    return _rate(first_trials, all_alike)


def _by_kind(verdicts: Sequence[_Trial]) -> list[ProbeKind]:
    groups: dict[tuple[str, bool], list[_Trial]] = {}
    for trial in verdicts:
        groups.setdefault((trial.attempt.probe, trial.should_pass), []).append(trial)
    kinds = []
    for (name, should_pass), trials in groups.items():
        wrong = sum(trial.misjudged for trial in trials)
        credit = fmean(trial.credit or 0 for trial in trials)
        kinds.append(ProbeKind(name, should_pass, len(trials), wrong, credit))
    return kinds


def _error_rates(finished: Sequence[_Trial]) -> ErrorRates:
    verdicts = [trial for trial in finished if trial.credit is not None]
    return ErrorRates(
        errors=_rate(finished, [trial.misjudged for trial in finished]),
        false_passes=_misjudged_rate(verdicts, should_pass=False),
        false_fails=_misjudged_rate(verdicts, should_pass=True),
    )


def _by_doubt(finished: Sequence[_Trial]) -> list[ReferralAudit]:
    """The judge beside the key, on each kind of doubt that was referred to it."""
    audits = []
    for doubt in DOUBTS:
        by_judge = []
        by_key = []
        for trial in finished:
            key_mark = trial.attempt.key_mark
            if key_mark and key_mark.doubt == doubt:
                by_judge.append(trial)
                by_key.append(replace(trial, mark=key_mark))
        if by_judge:
            answers = len({trial.attempt.item.id for trial in by_judge})
            judge, key = _error_rates(by_judge), _error_rates(by_key)
            audits.append(ReferralAudit(doubt, answers, judge, key))
    return audits


def _trial(attempt: AttemptRecord, right_mark: Mark, mark: Mark | None) -> _Trial:
    if isinstance(right_mark, RightOrWrongMark):
        return _Trial(attempt, right_mark.correct, mark, right_mark.share or None)
    worth = worth_of(attempt.item, right_mark)
    assert worth is not None
    return _Trial(attempt, worth.fraction == 1, mark, worth.fraction)


def judge_audit(
    store: Store, run_marks: RunMarks, name: str, keys: Collection[AttemptKey]
) -> JudgeAudit:
    """How the judge of this name did on these attempts of an audit."""
    known = run_marks.marks[run_marks.names_in_mode(("known",))[0]]
    trials = []
    for attempt in run_marks.attempts:
        if attempt.key in keys:
            right_mark = known[attempt.key]
            mark = run_marks.marks[name].get(attempt.key)
            trials.append(_trial(attempt, right_mark, mark))
    verdicts = [trial for trial in trials if trial.credit is not None]
    no_verdicts = [trial for trial in trials if trial.gave_no_verdict]
    return JudgeAudit(
        judge=name,
        error=_error([*verdicts, *no_verdicts]),
        false_passes=_misjudged_rate(verdicts, should_pass=False),
        false_fails=_misjudged_rate(verdicts, should_pass=True),
        invalid=sum(trial.mark.invalid for trial in trials if trial.mark),
        no_verdict=len(no_verdicts),
        unfinished=len(trials) - len(verdicts) - len(no_verdicts),
        consistency=_consistency(verdicts),
        kinds=_by_kind(verdicts),
        spend=store.replies.spend(run_marks.run.id, run_marks.stored[name].id),
        referrals=_by_doubt([*verdicts, *no_verdicts]),
    )


def ranked(audits: Sequence[JudgeAudit]) -> list[JudgeAudit]:
    """The audits, best first. Those of judges that have not finished come last."""

    def rank(audit: JudgeAudit) -> tuple[bool, bool, float, int, float]:
        return (
            audit.unfinished > 0,
            audit.error is None,
            audit.error or 0,
            audit.invalid,
            audit.spend.cost or 0,
        )

    return sorted(audits, key=rank)


def stored_audits(store: Store, exam: str, judge: JudgeInfo) -> Iterator[JudgeAudit]:
    """The audits on this exam of this judge, with these very settings and prompt."""
    for run in store.audits():
        if run.info.exam.name != exam:
            continue
        run_marks = RunMarks(store, run, texts=False)
        keys = {attempt.key for attempt in run_marks.attempts}
        for name in run_marks.judges:
            if run_marks.stored[name].info == judge and run_marks.marks[name]:
                yield judge_audit(store, run_marks, name, keys)
