"""The commands that read results, and call no model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from markscheme.api.arguments import RESULTS, AnyPath, Names, names, optional, path_of
from markscheme.errors import InputError

if TYPE_CHECKING:
    from markscheme.schema.findings import Comparison
    from markscheme.schema.results import Scores
    from markscheme.schema.trust import Agreement


def score(folder: AnyPath = RESULTS, *, run: Names = (), marker: Names = ()) -> Scores:
    """Scores from the stored marks, one for each run and judge. Calls no model."""
    from markscheme.analysis.attempts import markings
    from markscheme.analysis.scores import score_markings
    from markscheme.schema.results import Scores
    from markscheme.store.folder import Store

    with Store(path_of(folder)) as store:
        return Scores(score_markings(store, markings(store, names(run), names(marker))))


def compare(
    folder: AnyPath = RESULTS,
    *,
    run: Names = (),
    marker: Names = (),
    published: bool = False,
) -> Comparison:
    """For each exam: a leaderboard, paired differences, ablations, and each run beside the students."""
    from markscheme.analysis.compare import compare_runs
    from markscheme.schema.findings import Comparison
    from markscheme.store.folder import Store

    with Store(path_of(folder)) as store:
        return Comparison(
            [
                leaderboard.board
                for leaderboard in compare_runs(
                    store, names(run), names(marker), published
                )
            ]
        )


def write_report(
    folder: AnyPath = RESULTS,
    *,
    to: AnyPath | None = None,
    run: Names = (),
    marker: Names = (),
    published: bool = False,
    figures: str | None = None,
    tables: str | None = None,
) -> Path:
    """Writes one self-contained HTML file, and returns its path. Figures and tables go into a folder beside it."""
    from markscheme.analysis.compare import compare_runs
    from markscheme.report.publishing import check_formats, publish
    from markscheme.store.folder import Store

    check_formats(figures, tables)
    page = optional(to) or path_of(folder) / "report.html"
    with Store(path_of(folder)) as store:
        publish(
            store,
            compare_runs(store, names(run), names(marker), published, texts=True),
            page,
            figures,
            tables,
        )
    return page


def agreement(
    folder: AnyPath = RESULTS,
    *,
    human: Names = (),
    judge: Names = (),
    run: Names = (),
    table: AnyPath | None = None,
    blank_as: float | None = None,
    by: str | None = None,
    cluster: str | None = None,
    random_sample: bool = False,
) -> Agreement:
    """Each judge against the people, or any marker against any other. With `table`, they are its columns."""
    from markscheme.analysis.agreement import folder_agreement
    from markscheme.analysis.ratings import Ratings, table_agreement
    from markscheme.store.folder import Store

    if table is not None:
        columns = (
            [name for given in names(side) for name in given.split(",") if name.strip()]
            for side in (human, judge)
        )
        return table_agreement(
            Ratings(
                path_of(table),
                next(columns),
                next(columns),
                blank_as,
                by,
                cluster,
                random_sample,
            )
        )
    if blank_as is not None or by or cluster or random_sample:
        raise InputError(
            "--blank-as, --by, --cluster and --random-sample go with --table. Leave them out."
        )
    with Store(path_of(folder)) as store:
        return folder_agreement(
            store,
            names(run),
            "+".join(names(human)).replace(",", "+") or None,
            names(judge),
        )
