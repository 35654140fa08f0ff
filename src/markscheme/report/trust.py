"""Agreement and audits as tables, for the terminal and the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markscheme.analysis.audit import stored_audits
from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.pairing import pairing
from markscheme.errors import some
from markscheme.report.sentences import percent
from markscheme.report.tables import ReportTable
from markscheme.report.terminal import CORRECTED_NOTE, with_interval
from markscheme.schema.attempts import JUDGING, PEOPLE
from markscheme.schema.results import dollars
from markscheme.schema.trust import Dimension, JudgeAudit, Pairing, Statistic
from markscheme.store.folder import Store

_COLUMNS = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "kendall": "Kendall tau-b",
    "mae": "mean absolute error",
}
_BEYOND_CHANCE = {"kappa": "Cohen's kappa", "alpha": "alpha among people"}


def _figure(found: Statistic) -> str:
    return (
        "-"
        if found.value is None
        else f"{found.value:.3f} ({found.low:.2f} to {found.high:.2f})"
    )


def _figures(
    name: str,
    title: str,
    first: str,
    dimensions: Sequence[Dimension],
    columns: dict[str, str],
) -> ReportTable:
    rows = [
        [d.name, d.unit, str(d.n), *(_figure(getattr(d, column)) for column in columns)]
        for d in dimensions
    ]
    reasons = dict.fromkeys(
        why for d in dimensions for column in columns if (why := getattr(d, column).why)
    )
    note = f" Where there is no number: {'; '.join(reasons)}." if reasons else ""
    return ReportTable(
        name,
        title,
        [first, "unit", "n", *columns.values()],
        rows,
        2,
        f"With 95% intervals.{note}",
    )


def agreement_tables(pair: Pairing) -> Iterator[ReportTable]:
    title = f"{pair.judge} against {pair.human}" + (
        f", on {some(pair.runs, 3)}" if pair.exam else ""
    )
    yield _figures("agreement", title, "dimension", pair.dimensions, _COLUMNS)
    yield _figures(
        "chance",
        "Beyond chance, with the people's own agreement as the ceiling",
        "dimension",
        pair.dimensions,
        _BEYOND_CHANCE,
    )
    for found in pair.dimensions:
        if found.confusion:
            labels = list(map(str, found.confusion.labels))
            rows = [
                [f"{pair.human[:20]}: {label}", *map(str, row)]
                for label, row in zip(labels, found.confusion.counts, strict=True)
            ]
            yield ReportTable(
                "confusion",
                f"Confusion: {found.name}",
                ["", *(f"judge: {x}" for x in labels)],
                rows,
            )
    if pair.over_runs:
        yield _figures(
            "runs",
            f"Score against score, one point for each {pair.over_runs[0].unit}",
            "subject",
            pair.over_runs,
            _COLUMNS,
        )
    if pair.corrected:
        scale = 100 if pair.exam else 1
        rows = [
            [c.run, c.metric, f"{c.judged * scale:.3g}", f"{c.value * scale:.3g} ({c.low * scale:.3g} to {c.high * scale:.3g})",
             str(c.n), str(c.more)]
            for c in pair.corrected
        ]  # fmt: skip
        headers = [
            "run",
            "metric",
            "by the judge",
            "corrected (95%)",
            "random marks",
            "more to halve it",
        ]
        yield ReportTable(
            "corrected", "Corrected scores", headers, rows, 2, CORRECTED_NOTE
        )


def audit_tables(audits: Sequence[JudgeAudit]) -> Iterator[ReportTable]:
    rows = [
        [a.judge + f" ({a.unfinished} unfinished)" * bool(a.unfinished), percent(a.error),
         *(with_interval("", rate) for rate in (a.false_passes, a.false_fails, a.consistency)),
         f"{a.invalid} ({a.no_verdict})", str(a.spend.calls), "unknown" if a.spend.cost is None else dollars(a.spend.cost)]
        for a in audits
    ]  # fmt: skip
    headers = [
        "judge",
        "error",
        "false passes %",
        "false fails %",
        "consistent %",
        "invalid (for good)",
        "calls",
        "cost",
    ]
    note = (
        "Error is the mean of the error rates on right answers and on wrong ones, so a judge that passes everything "
        "has 50%. An answer with no valid verdict counts as an error. A drawing passes with half its points' weight."
    )
    yield ReportTable(
        "audit", "Audit on answers whose marks are known", headers, rows, 1, note
    )
    rows = [
        [
            a.judge,
            kind.name,
            "pass" if kind.should_pass else "fail",
            f"{kind.wrong} of {kind.verdicts}",
            percent(kind.credit),
        ]
        for a in audits
        for kind in a.kinds
    ]
    yield ReportTable(
        "probes",
        "By kind of answer",
        ["judge", "answer", "should", "misjudged", "mean credit"],
        rows,
        3,
    )


@dataclass(frozen=True)
class Evidence:
    judge: str
    summary: str
    tables: list[ReportTable]


def evidence(store: Store, leaderboard: Leaderboard) -> list[Evidence]:
    """For each judge of the field's runs: its audit and its agreement with people, or that it has none."""
    markings = [
        c.marking
        for c in leaderboard.runs
        if c.marking.judge and c.marking.judge.info.mode in (*JUDGING, "panel")
    ]
    found = []
    for judge in {
        (m.judge.name, m.judge.info.model_dump_json()): m.judge
        for m in markings
        if m.judge
    }.values():
        runs = [
            m.run_marks
            for m in markings
            if m.judge and (m.judge.name, m.judge.info) == (judge.name, judge.info)
        ]
        audit = next(stored_audits(store, leaderboard.board.exam, judge.info), None)
        pair = pairing(store, runs, PEOPLE, judge.name)
        tables = [
            *(audit_tables([audit]) if audit else ()),
            *(agreement_tables(pair) if pair else ()),
        ]
        audited = (
            f"erred on {percent(audit.error)} in its audit"
            if audit and audit.error is not None
            else "has no audit"
        )
        audited = (
            "has an audit with no right answers in it"
            if audit and audit.error is None
            else audited
        )
        audited += (
            f" ({audit.unfinished} answers unfinished)"
            if audit and audit.unfinished
            else ""
        )
        agreed = "has no marks by people to be set against"
        if pair and (first := pair.dimensions[0]).n:
            name, figure = (
                ("kappa", first.kappa)
                if first.confusion
                else ("Pearson", first.pearson)
            )
            agreed = (
                f"agrees with people at {name} {_figure(figure)} over {first.n} answers"
            )
            agreed = (
                agreed
                if figure.value is not None
                else f"has no figure for agreement with people ({figure.why})"
            )
        found.append(
            Evidence(
                judge.name, f"The judge {judge.name} {audited}, and {agreed}.", tables
            )
        )
    return found
