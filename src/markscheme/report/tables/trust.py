"""The tables of a judge's agreement with people, and of its audit."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from markscheme.errors import some
from markscheme.report.numbers import percent, with_interval
from markscheme.report.tables.table import ReportTable
from markscheme.schema.results import dollars
from markscheme.schema.trust import (
    Confusion,
    Dimension,
    JudgeAudit,
    Pairing,
    RankedJudge,
    Statistic,
)

CORRECTED_NOTE = (
    "An estimate of the score that people would have given these same answers, "
    "from their random sample."
)
# Fields of a Dimension, each with the header of its column.
_CLOSENESS = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "kendall": "Kendall tau-b",
    "mae": "mean absolute error",
}
_BEYOND_CHANCE = {
    "exact": "exact",
    "kappa": "Cohen's kappa",
    "weighted_kappa": "weighted kappa",
    "alpha": "alpha among people",
}
_IN_RANKING = {
    "weighted_kappa": "weighted kappa",
    "exact": "exact",
    "spearman": "Spearman",
    "mae": "mean error",
}
_LONGEST_NAME = 20
"""The people's name starts each row of a small table, and may list many columns."""


def statistic_text(statistic: Statistic) -> str:
    """A statistic with its interval, as in "0.812 (0.74 to 0.87)"."""
    if statistic.value is None:
        return "-"
    return f"{statistic.value:.3f} ({statistic.low:.2f} to {statistic.high:.2f})"


def _statistics(
    dimensions: Sequence[Dimension],
    columns: Mapping[str, str],
    *,
    name: str,
    title: str,
    first_header: str = "dimension",
) -> ReportTable:
    """A row for each dimension, and a note on why any figure is missing."""
    rows = []
    reasons = []
    for dimension in dimensions:
        row = [dimension.name, dimension.unit, str(dimension.n)]
        for field in columns:
            statistic: Statistic = getattr(dimension, field)
            row.append(statistic_text(statistic))
            if statistic.why and statistic.why not in reasons:
                reasons.append(statistic.why)
        rows.append(row)
    note = "With 95% intervals."
    if reasons:
        note += f" Where there is no number: {'; '.join(reasons)}."
    return ReportTable(
        name=name,
        title=title,
        headers=[first_header, "unit", "n", *columns.values()],
        rows=rows,
        left=2,
        note=note,
    )


def _confusion(dimension: str, confusion: Confusion, human: str) -> ReportTable:
    headers = [""]
    rows = []
    for label, counts in zip(confusion.labels, confusion.counts, strict=True):
        headers.append(f"judge: {label}")
        rows.append([f"{human[:_LONGEST_NAME]}: {label}", *map(str, counts)])
    return ReportTable(
        name="confusion", title=f"Confusion: {dimension}", headers=headers, rows=rows
    )


def _corrected_scores(pair: Pairing) -> ReportTable:
    def figure(value: float) -> str:
        # An exam's scores are shown in percent, and a table's ratings as they are.
        return f"{value * 100:.3g}" if pair.exam else f"{value:.3g}"

    rows = []
    for score in pair.corrected:
        row = [
            score.run,
            score.metric,
            figure(score.judged),
            f"{figure(score.value)} ({figure(score.low)} to {figure(score.high)})",
            str(score.n),
            str(score.more),
        ]
        rows.append(row)
    return ReportTable(
        name="corrected",
        title="Corrected scores",
        headers=[
            "run",
            "metric",
            "by the judge",
            "corrected (95%)",
            "random marks",
            "more to halve it",
        ],
        rows=rows,
        left=2,
        note=CORRECTED_NOTE,
    )


def agreement_tables(pair: Pairing) -> Iterator[ReportTable]:
    """The tables of one marker's agreement with another."""
    title = f"{pair.judge} against {pair.human}"
    if pair.exam:
        title += f", on {some(pair.runs, 3)}"
    yield _statistics(pair.dimensions, _CLOSENESS, name="agreement", title=title)
    yield _statistics(
        pair.dimensions,
        _BEYOND_CHANCE,
        name="chance",
        title="Beyond chance, with the people's own agreement as the ceiling",
    )
    for dimension in pair.dimensions:
        if dimension.confusion:
            yield _confusion(dimension.name, dimension.confusion, pair.human)
    if pair.over_runs:
        yield _statistics(
            pair.over_runs,
            _CLOSENESS,
            name="runs",
            title=f"Score against score, one point for each {pair.over_runs[0].unit}",
            first_header="subject",
        )
    if pair.corrected:
        yield _corrected_scores(pair)


def ranking_tables(ranking: Sequence[RankedJudge]) -> Iterator[ReportTable]:
    """A table for each group of judges that are set against one marker."""
    for (exam, human), group in groupby(ranking, lambda each: (each.exam, each.human)):
        judges = list(group)
        rows = []
        for judge in judges:
            figures = [statistic_text(getattr(judge, name)) for name in _IN_RANKING]
            rows.append([str(judge.rank or "-"), judge.judge, str(judge.n), *figures])
        note = (
            f"Ranked by {_IN_RANKING[judges[0].by]}. "
            "Exact agreement makes no allowance for chance. "
            "Where intervals overlap, the order may be chance too."
        )
        if len({judge.n for judge in judges}) > 1:
            note += " Each judge is taken on the answers that it marked."
        yield ReportTable(
            name="ranking",
            title=f"Judges against {human}" + (f", on {exam}" if exam else ""),
            headers=["", "judge", "n", *_IN_RANKING.values()],
            rows=rows,
            left=2,
            note=note,
        )


def _audit_row(audit: JudgeAudit) -> list[str]:
    judge = audit.judge
    if audit.unfinished:
        judge += f" ({audit.unfinished} unfinished)"
    return [
        judge,
        percent(audit.error),
        with_interval(audit.false_passes),
        with_interval(audit.false_fails),
        with_interval(audit.consistency),
        f"{audit.invalid} ({audit.no_verdict})",
        str(audit.spend.calls),
        "unknown" if audit.spend.cost is None else dollars(audit.spend.cost),
    ]


def _by_judge(audits: Sequence[JudgeAudit]) -> ReportTable:
    return ReportTable(
        name="audit",
        title="Audit on answers whose marks are known",
        headers=[
            "judge",
            "error",
            "false passes %",
            "false fails %",
            "consistent %",
            "invalid (for good)",
            "calls",
            "cost",
        ],
        rows=[_audit_row(audit) for audit in audits],
        note=(
            "Error is the mean of the error rates on right answers and on wrong ones, "
            "so a judge that passes everything has 50%. "
            "An answer with no valid verdict counts as an error. "
            "A drawing passes with half its points' weight. Under levels or criteria, "
            "too many marks are a false pass, and too few a false fail."
        ),
    )


def _by_kind_of_answer(audits: Sequence[JudgeAudit]) -> ReportTable:
    rows = []
    for audit in audits:
        for kind in audit.kinds:
            should = "pass" if kind.should_pass else "fail"
            wrong = f"{kind.wrong} of {kind.verdicts}"
            rows.append([audit.judge, kind.name, should, wrong, percent(kind.credit)])
    return ReportTable(
        name="probes",
        title="By kind of answer",
        headers=["judge", "answer", "should", "misjudged", "mean credit"],
        rows=rows,
        left=3,
    )


def _by_doubt(audits: Sequence[JudgeAudit]) -> ReportTable:
    rows = []
    for audit in audits:
        for referral in audit.referrals:
            markers = ((audit.judge, referral.judge), ("the key alone", referral.key))
            for marker, rates in markers:
                row = [
                    referral.doubt,
                    marker,
                    str(referral.answers),
                    with_interval(rates.errors),
                    with_interval(rates.false_passes),
                    with_interval(rates.false_fails),
                ]
                rows.append(row)
    return ReportTable(
        name="referrals",
        title="Doubtful marks",
        headers=[
            "doubt",
            "marked by",
            "answers",
            "errors %",
            "false passes %",
            "false fails %",
        ],
        rows=rows,
        left=2,
        note=(
            "Under each judge is the key's best reading of the same answers. "
            "Referring helps only where the judge errs less."
        ),
    )


def audit_tables(audits: Sequence[JudgeAudit]) -> list[ReportTable]:
    """The tables of some judges' audits on one exam."""
    tables = [_by_judge(audits), _by_kind_of_answer(audits)]
    if any(audit.referrals for audit in audits):
        tables.append(_by_doubt(audits))
    return tables
