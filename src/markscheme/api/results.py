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
    """Returns a score for each run and judge, from the stored marks. Calls no model.

    Args:
        folder: The results folder.
        run: The names of the runs to read. By default, all.
        marker: Judges, people, `people`, `panel`, `A+B+C` or `key`. By default, each
            judge.

    Example:
        >>> for each in markscheme.score("results").runs:
        ...     print(each.name, each.complete, each.counts["marked"])
    """
    from markscheme.analysis.markings import markings
    from markscheme.analysis.scores import score_markings
    from markscheme.schema.attempts import KEY
    from markscheme.schema.results import Scores
    from markscheme.store.folder import Store

    with Store(path_of(folder)) as store:
        found = score_markings(store, markings(store, names(run), names(marker)))
    named = tuple(each.judge or KEY for each in found) if marker else ()
    return Scores(found, folder=str(path_of(folder)), markers=named)


def compare(
    folder: AnyPath = RESULTS,
    *,
    run: Names = (),
    marker: Names = (),
    published: bool = False,
    trend: str | None = None,
    baseline: str | None = None,
    margin: float = 0,
) -> Comparison:
    """Sets runs beside one another, and beside the students. Calls no model.

    For each exam it gives a leaderboard, paired tests, trends, and the effects of
    images, prompts and corrections.

    Args:
        folder: The results folder.
        run: The names of the runs to read. By default, all.
        marker: Judges, people, `people`, `panel`, `A+B+C` or `key`. By default, each
            judge.
        published: Adds the scores on the benchmark's own leaderboard.
        trend: The label to draw trends over. By default, one whose values are numbers.
        baseline: A run against which every other is tested, in the result's `gate`.
        margin: How much worse a run may be, as a fraction of 1.

    Example:
        >>> board = markscheme.compare("results").exams[0]
        >>> statements = [pair.statement for pair in board.pairs]
    """
    from markscheme.analysis.compare import compare_runs
    from markscheme.analysis.gate import gate
    from markscheme.schema.findings import Comparison
    from markscheme.store.folder import Store

    if margin and baseline is None:
        raise InputError("--margin needs a --baseline.")
    wanted = names(run)
    with Store(path_of(folder)) as store:
        if baseline is not None:
            store.runs([baseline])  # raises InputError if there is no such run
            wanted = [*wanted, baseline] if wanted else []
        found = compare_runs(
            store, wanted, names(marker), published=published, trend=trend
        )
    boards = [leaderboard.board for leaderboard in found]
    if baseline is None:
        return Comparison(boards)
    return Comparison(boards, gate(found, baseline, margin, are_named=bool(wanted)))


def write_report(
    folder: AnyPath = RESULTS,
    *,
    to: AnyPath | None = None,
    run: Names = (),
    marker: Names = (),
    published: bool = False,
    trend: str | None = None,
    figures: str | None = None,
    tables: str | None = None,
) -> Path:
    """Writes one self-contained HTML file, and returns its path. Calls no model.

    Args:
        folder: The results folder.
        run: The names of the runs to read. By default, all.
        marker: Judges, people, `people`, `panel`, `A+B+C` or `key`. By default, each
            judge.
        to: The file. By default, `report.html` in the results folder.
        published: Adds the scores on the benchmark's own leaderboard.
        trend: As for `markscheme.compare`.
        figures: `svg` or `pdf` also writes the figures, into a folder beside the file.
        tables: `markdown` or `latex` does the same for the tables.

    Example:
        >>> page = markscheme.write_report("results", tables="latex")
    """
    from markscheme.analysis.compare import compare_runs
    from markscheme.report.publishing import check_formats, publish
    from markscheme.store.folder import Store

    check_formats(figures, tables)
    page = optional(to) or path_of(folder) / "report.html"
    with Store(path_of(folder)) as store:
        leaderboards = compare_runs(
            store, names(run), names(marker), published=published, trend=trend
        )
        publish(store, leaderboards, page, figures, tables)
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
    """Measures how well each judge agrees with people, or any marker with any other.

    It calls no model.

    Args:
        folder: The results folder.
        human: The marker to go by, which is the people by default. With `table`, the
            columns of people's ratings.
        judge: The markers or columns to test. By default, each judge.
        run: The names of the runs to read. By default, all.
        table: A CSV or xlsx table of ratings, in place of a results folder.
        blank_as: With `table`, what a blank among the judge's cells counts as.
        by: With `table`, a column whose values' means are compared too.
        cluster: With `table`, a column whose equal values mark rows as related.
        random_sample: With `table`, says that the rated rows are a random sample, so
            that the judge's mean can be corrected.

    Example:
        >>> found = markscheme.agreement(
        ...     table="ratings.csv", human=["rater_1", "rater_2"], judge="score"
        ... )
        >>> correlation = found.pearson.value
    """
    from markscheme.analysis.agreement import folder_agreement
    from markscheme.analysis.ratings import RatingsOptions, table_agreement
    from markscheme.store.folder import Store

    if table is not None:
        options = RatingsOptions(
            path=path_of(table),
            human=_columns(human),
            judges=_columns(judge),
            blank_as=blank_as,
            by=by,
            cluster=cluster,
            random_sample=random_sample,
        )
        return table_agreement(options)
    if blank_as is not None or by or cluster or random_sample:
        raise InputError(
            "--blank-as, --by, --cluster and --random-sample go with --table. "
            "Leave them out."
        )
    # Several people together are a panel, whose name joins theirs with a plus.
    panel = "+".join(names(human)).replace(",", "+")
    with Store(path_of(folder)) as store:
        return folder_agreement(store, names(run), panel or None, names(judge))


def _columns(given: Names) -> list[str]:
    """Column names, any of which may be a list with commas."""
    listed = ",".join(names(given)).split(",")
    return [name for name in listed if name.strip()]
