"""A gate for CI: is any run clearly worse than a baseline?"""

from collections.abc import Sequence
from dataclasses import dataclass

from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.compared_run import ComparedRun, Differences
from markscheme.errors import InputError, count, log, some
from markscheme.marking.methods import METRICS
from markscheme.schema.findings import Gate, GateCheck, GateVerdict
from markscheme.stats.differences import LEVEL, holm

_WIDE_MARGIN = 0.2
_FEWEST_ITEMS = 6
"""With fewer, the paired test finds nothing even if every item is lost."""


@dataclass(frozen=True)
class _Trial:
    """One run and its baseline, on one metric."""

    run: ComparedRun
    baseline: ComparedRun | None
    """None where no judge has marked both."""
    metric: str
    differences: Differences | None
    is_distinct: bool
    """The verdict on the two in the table of all pairs."""

    def p_value(self, margin: float, at_worst: bool = False) -> float:
        """The paired test's, where the run is still behind once it has the margin."""
        if self.differences is None:
            return 1
        values = self.differences.least if at_worst else self.differences.values
        if self.differences.average(values + margin) >= 0:
            return 1
        return self.differences.p_value(values + margin)


def _baseline_for(
    run: ComparedRun, baselines: Sequence[ComparedRun]
) -> ComparedRun | None:
    """The baseline under the run's own judge, or under any if either has none."""
    judge = run.entry.score.judge
    for wanted in ({judge}, {None}):
        for baseline in baselines:
            if baseline.entry.score.judge in wanted:
                return baseline
    return baselines[0] if judge is None else None


def _are_distinct(
    leaderboard: Leaderboard, run: ComparedRun, other: ComparedRun | None, metric: str
) -> bool:
    labels = {run.entry.label, other.entry.label if other else None}
    return any(
        pair.distinct and pair.metric == metric and {pair.first, pair.second} == labels
        for pair in leaderboard.board.pairs
    )


def _why_incomplete(trial: _Trial) -> str | None:
    if trial.baseline is None:
        return "its judge has not marked the baseline"
    for whose, run in (("its", trial.run), ("the baseline's", trial.baseline)):
        counts = run.entry.score.counts
        if not run.entry.score.complete:
            attempts = count(sum(counts.values()), "attempt")
            return f"only {counts['marked']:,} of {whose} {attempts} are marked"
    examples = set(trial.run.entry.score.examples)
    if unsat := [
        i for i in trial.baseline.ids if i not in trial.run.items and i not in examples
    ]:
        return f"it lacks {len(unsat):,} of the baseline's items: {some(unsat, 3)}"
    return None if trial.differences else "it has no marked item in common with it"


def _check(trial: _Trial, baseline: str, margin: float, p: float) -> GateCheck:
    label = trial.run.entry.label
    gap = trial.differences.mean() if trial.differences else None
    detail = ""
    if gap is not None:
        value, low, high = (
            100 * (each or 0) for each in (gap.value, gap.low, gap.high)
        )
        detail = (
            f": {value:+.1f} points of {METRICS[trial.metric].noun} "
            f"({low:+.1f} to {high:+.1f}) on {count(gap.n, 'item')}"
        )
    beyond = f" by more than {margin * 100:g} points" if margin else ""
    verdict: GateVerdict = "passes"
    statement = f"{label} is not clearly worse than {baseline}{beyond}{detail}."
    if p < LEVEL:
        verdict = "worse"
        statement = f"{label} is clearly worse than {baseline}{beyond}{detail}."
        if not trial.is_distinct:
            statement += (
                " That is with only the baseline's pairs tested: "
                "adjusted for all pairs, it could be chance."
            )
    elif why := _why_incomplete(trial):
        verdict = "incomplete"
        statement = f"{label} cannot pass against {baseline}, since {why}."
    elif gap and gap.n < _FEWEST_ITEMS:
        statement += " So few items could not show a fall."
    elif trial.p_value(margin, at_worst=True) < LEVEL <= trial.p_value(margin):
        statement += " Settling its doubtful marks could change that."
    return GateCheck(label, trial.metric, verdict, gap, p if gap else None, statement)


def gate(
    leaderboards: Sequence[Leaderboard], baseline: str, margin: float, are_named: bool
) -> Gate:
    """Every other run of the baseline's exam against it, as one family of tests.

    If the runs `are_named` by the user, each must be of that exam.
    """
    if not 0 <= margin < 1:
        raise InputError("--margin is a share of the score, such as 0.02 or 2%.")
    if margin >= _WIDE_MARGIN:
        log.warning(
            f"The margin is {margin * 100:g} points. For {margin:g}, add a % sign."
        )
    trials = []
    for leaderboard in leaderboards:
        runs = leaderboard.runs
        baselines = [run for run in runs if run.entry.score.name == baseline]
        if not baselines and are_named:
            raise InputError(
                f"'{runs[0].entry.score.name}' is of {leaderboard.board.exam}, and "
                f"'{baseline}' is not. Name runs of the baseline's exam."
            )
        if not baselines:
            log.warning(f"The runs of {leaderboard.board.exam} have no baseline.")
            continue
        others = [run for run in runs if run not in baselines]
        for run in sorted(others, key=lambda run: run.marking.run.id):
            against = _baseline_for(run, baselines)
            for metric in leaderboard.board.metrics:
                found = Differences.between(run, against, metric) if against else None
                if found or metric in baselines[0].values:
                    is_distinct = _are_distinct(leaderboard, run, against, metric)
                    trials.append(_Trial(run, against, metric, found, is_distinct))
    if not trials:
        raise InputError(f"No other run of its exam can be set against '{baseline}'.")
    p_values = holm([trial.p_value(margin) for trial in trials])
    checks = [
        _check(trial, baseline, margin, p)
        for trial, p in zip(trials, p_values, strict=True)
    ]
    verdicts = {check.verdict for check in checks}
    worst: GateVerdict = "incomplete" if "incomplete" in verdicts else "passes"
    return Gate(baseline, margin, "worse" if "worse" in verdicts else worst, checks)
