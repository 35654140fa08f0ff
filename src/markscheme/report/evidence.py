"""How far each judge of a leaderboard can be trusted."""

from dataclasses import dataclass

from markscheme.analysis.audit import stored_audits
from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.pairing import DOUBTFUL_MARKS, pairing
from markscheme.analysis.ranking import SHARE_OF_MARKS, judged_by
from markscheme.marking.methods.base import MARKS
from markscheme.report.numbers import percent
from markscheme.report.tables.table import ReportTable
from markscheme.report.tables.trust import (
    agreement_tables,
    audit_tables,
    statistic_text,
)
from markscheme.schema.attempts import JUDGING, PEOPLE, Marker
from markscheme.schema.trust import JudgeAudit, Pairing
from markscheme.store.folder import Store


@dataclass(frozen=True)
class Evidence:
    """A judge's audit and its agreement with people, or the fact that it has none."""

    summary: str
    tables: list[ReportTable]
    with_people: Pairing | None


def _audit_clause(audit: JudgeAudit | None) -> str:
    if audit is None:
        return "has no audit"
    if audit.error is None:
        clause = "has an audit with no right answers in it"
    else:
        clause = f"erred on {percent(audit.error)} in its audit"
    if audit.unfinished:
        clause += f" ({audit.unfinished} answers unfinished)"
    return clause


def _agreement_clause(pair: Pairing | None) -> str:
    if pair is None or not pair.dimensions[0].n:
        return "has no marks by people to be set against"
    first = judged_by(pair)
    if first.name in (MARKS.name, SHARE_OF_MARKS):
        name = "weighted kappa"
        statistic = first.weighted_kappa
    elif first.confusion:
        name = "kappa"
        statistic = first.kappa
    else:
        name = "Pearson"
        statistic = first.pearson
    if statistic.value is None:
        return f"has no figure for agreement with people ({statistic.why})"
    figure = statistic_text(statistic)
    what = DOUBTFUL_MARKS if first.name == DOUBTFUL_MARKS else "answers"
    return f"agrees with people at {name} {figure} over {first.n} {what}"


def _pairing(store: Store, leaderboard: Leaderboard, judge: Marker) -> Pairing | None:
    judged_runs = []
    for run in leaderboard.runs:
        its_judge = run.marking.judge
        if its_judge and (its_judge.name, its_judge.info) == (judge.name, judge.info):
            judged_runs.append(run.marking.run_marks)
    return pairing(store, judged_runs, PEOPLE, judge.name)


def _evidence_on(store: Store, leaderboard: Leaderboard, judge: Marker) -> Evidence:
    name = judge.name
    audit = next(stored_audits(store, leaderboard.board.exam, judge.info), None)
    pair = _pairing(store, leaderboard, judge)

    tables = []
    if audit:
        tables += audit_tables([audit])
    if pair:
        tables += agreement_tables(pair)
    summary = f"The judge {name} {_audit_clause(audit)}, and {_agreement_clause(pair)}."
    return Evidence(summary, tables, pair)


def _judges(leaderboard: Leaderboard) -> list[Marker]:
    judges = {}
    for run in leaderboard.runs:
        judge = run.marking.judge
        if judge and judge.info.mode in (*JUDGING, "panel"):
            # One name may stand for other settings in another run.
            judges[judge.name, judge.info.model_dump_json()] = judge
    return list(judges.values())


def evidence(store: Store, leaderboard: Leaderboard) -> list[Evidence]:
    """The evidence on each model or panel that judged the leaderboard's runs."""
    return [_evidence_on(store, leaderboard, judge) for judge in _judges(leaderboard)]


def with_people(store: Store, leaderboard: Leaderboard) -> list[Pairing]:
    """Each judge against the people, where both have marked some answers."""
    pairs = [_pairing(store, leaderboard, judge) for judge in _judges(leaderboard)]
    return [pair for pair in pairs if pair and pair.points]
