"""Which tables a folder's runs have, and which of those were asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from markscheme.analysis.compare import Leaderboard
from markscheme.errors import InputError, log, some, suggest
from markscheme.report.by_subject.ablation import ablations
from markscheme.report.by_subject.choice_and_open import choice_and_open
from markscheme.report.by_subject.people import people_table
from markscheme.report.by_subject.scores import (
    among_published,
    metric_names,
    scores_table,
)
from markscheme.report.by_subject.writing import as_report_table
from markscheme.report.cautions import cautions
from markscheme.report.evidence import with_people
from markscheme.report.tables.table import ReportTable
from markscheme.schema.tables import Table, TableKind
from markscheme.store.folder import Store

KINDS: tuple[str, ...] = get_args(TableKind)
_NEEDS = {
    "scores": "runs",
    "choice-and-open": "a run with both choice questions and open ones",
    "images": (
        "one candidate's runs with images and with --no-images. Files of answers pair "
        "by a candidate column, or by --label candidate=NAME"
    ),
    "people": "answers that both a judge and people have marked, in 'markscheme serve'",
}
_MOST_NAMED = 20


def _check_known(flag: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            listed = some(list(dict.fromkeys(known)), _MOST_NAMED)
            raise InputError(
                f"{flag} {name}: here it can be {listed}.{suggest(name, known)}"
            )


def score_tables(
    leaderboard: Leaderboard, metrics: Sequence[str] = (), field: str = "subject"
) -> Iterator[Table]:
    """A table for each of these metrics that the runs have, or for each headline."""
    board = leaderboard.board
    published = board.published if field == "subject" else None
    for metric in metrics or board.metrics:
        if published and metric in published.by_subject:
            yield among_published(leaderboard, published, metric)
        elif metric in metric_names(board):
            yield scores_table(leaderboard, metric, field)


def chosen_tables(
    store: Store,
    leaderboards: Sequence[Leaderboard],
    kinds: Sequence[str],
    metrics: Sequence[str],
    field: str,
) -> list[Table]:
    """The tables of these kinds, each of which must exist, or else all that do."""
    boards = [leaderboard.board for leaderboard in leaderboards]
    fields = [name for b in boards for entry in b.entries for name in entry.score.by]
    _check_known("--kind", kinds, KINDS)
    _check_known("--by", [field], fields)
    _check_known("--metric", metrics, [n for b in boards for n in metric_names(b)])
    wanted = kinds or KINDS
    if metrics and "scores" not in wanted:
        raise InputError("--metric goes with --kind scores. Leave one out.")
    tables: list[Table] = []
    for leaderboard in leaderboards:
        if "scores" in wanted:
            tables += score_tables(leaderboard, metrics, field)
        if "choice-and-open" in wanted:
            tables += choice_and_open(leaderboard, field)
        if "images" in wanted:
            tables += ablations(leaderboard, field)
        if "people" in wanted:
            tables += map(people_table, with_people(store, leaderboard))
        for warning in cautions(leaderboard.board):
            log.warning(warning)
    for kind in kinds:
        if not any(table.kind == kind for table in tables):
            raise InputError(f"--kind {kind} needs {_NEEDS[kind]}.")
    return tables


def report_tables(
    leaderboard: Leaderboard, for_page: bool = False
) -> list[ReportTable]:
    """The tables by subject that a report has, each named and given its place.

    The page has its own table of scores, unless they stand among published ones.
    """
    wants_scores = leaderboard.board.published or not for_page
    tables = []
    for table in score_tables(leaderboard) if wants_scores else ():
        is_published = any(row.published for row in table.rows)
        topic = "published by subject" if is_published else "subjects"
        tables.append((table, f"{table.metric}-by-subject", topic))
    for table in choice_and_open(leaderboard):
        tables.append((table, table.kind, "papers"))
    for place, table in enumerate(ablations(leaderboard), 1):
        tables.append((table, f"ablation-{place}", "between"))
    found = []
    for table, name, topic in tables:
        # A report's heading has named the exam.
        title = table.title.removeprefix(f"{table.exam}: ")
        title = title[0].upper() + title[1:]
        found.append(
            replace(as_report_table(table), name=name, title=title, topic=topic)
        )
    return found
