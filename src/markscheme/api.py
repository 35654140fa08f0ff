"""Each command as a function. `markscheme` itself exports these.

Heavy modules are imported where they are used, so that each command loads only what it needs.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markscheme.errors import InputError, count, log

if TYPE_CHECKING:
    from markscheme.exams.catalog import Listing
    from markscheme.exams.check import Check
    from markscheme.runner.commands import Done
    from markscheme.schema.findings import Comparison
    from markscheme.schema.results import Attempt, Scores

AnyPath = str | os.PathLike[str]
Names = str | Sequence[str]

RESULTS = "results"
CONCURRENCY = 8
DEMO_MODEL = "hf/HuggingFaceTB/SmolVLM-256M-Instruct"


def _names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _path(given: AnyPath) -> Path:
    return Path(given).expanduser()


def _optional(given: AnyPath | None) -> Path | None:
    return None if given is None else _path(given)


def _exam_name(exam: AnyPath) -> str | Path:
    return exam if isinstance(exam, str) else Path(exam)


def list_exams() -> list[Listing]:
    """The exams that are known by name."""
    from markscheme.exams.catalog import listings

    return listings()


def check(exam: AnyPath, *, data: AnyPath | None = None, as_released: bool = False) -> Check:
    """An exam's items, defects and corrections."""
    from markscheme.exams.catalog import open_exam
    from markscheme.exams.check import check_exam

    return check_exam(open_exam(_exam_name(exam), _optional(data), as_released))


def run(
    exam: AnyPath,
    *,
    model: Names = (),
    answers: AnyPath | None = None,
    judge: Names = (),
    out: AnyPath = RESULTS,
    name: str | None = None,
    data: AnyPath | None = None,
    subset: str | None = None,
    only: Mapping[str, Names] | None = None,
    limit: int | None = None,
    repeats: int | None = None,
    images: bool = True,
    as_released: bool = False,
    model_options: Mapping[str, Any] | None = None,
    judge_options: Mapping[str, Any] | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float | None = None,
    max_cost: float | None = None,
    batch: bool = False,
    dry_run: bool = False,
    progress: bool = True,
) -> Scores:
    """Sits and marks an exam. The same call again makes only the model calls that are still needed."""
    from markscheme.exams.catalog import load_exam, select
    from markscheme.runner.commands import sit_and_mark
    from markscheme.runner.settings import Calling, Entry

    if limit is not None and limit < 1:
        raise InputError("--limit must be at least 1.")
    calling = Calling(_names(judge), judge_options or {}, concurrency, timeout, max_cost, batch, dry_run, progress)
    entry = Entry(_names(model), model_options or {}, _optional(answers), subset, repeats, images, name)
    loaded = load_exam(_exam_name(exam), _optional(data), as_released)
    items = select(loaded, subset, {field: _names(values) for field, values in (only or {}).items()}, limit)
    return _scores_of(_path(out), sit_and_mark(loaded, items, entry, calling, _path(out)))


def mark(
    folder: AnyPath = RESULTS,
    *,
    judge: Names,
    run: Names = (),
    judge_options: Mapping[str, Any] | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float | None = None,
    max_cost: float | None = None,
    batch: bool = False,
    dry_run: bool = False,
    progress: bool = True,
) -> Scores:
    """Marks stored answers with a further judge. Earlier judges' marks stay."""
    from markscheme.runner.commands import mark_stored
    from markscheme.runner.settings import Calling

    calling = Calling(_names(judge), judge_options or {}, concurrency, timeout, max_cost, batch, dry_run, progress)
    return _scores_of(_path(folder), mark_stored(_path(folder), _names(run), calling))


def _scores_of(folder: Path, done: Done) -> Scores:
    from markscheme.schema.results import Scores

    runs = []
    for job in done.jobs:
        markers = [judge.marker.name for judge in job.judges if judge.marker]
        runs += score(folder, run=job.run.name, marker=markers).runs
    return Scores(runs, done.stopped, done.needed)


def score(folder: AnyPath = RESULTS, *, run: Names = (), marker: Names = ()) -> Scores:
    """Scores from the stored marks, one for each run and judge. Calls no model."""
    from markscheme.analysis.attempts import markings
    from markscheme.analysis.scores import score_markings
    from markscheme.schema.results import Scores
    from markscheme.store.folder import Store

    with Store(_path(folder)) as store:
        return Scores(score_markings(store, markings(store, _names(run), _names(marker))))


def compare(folder: AnyPath = RESULTS, *, run: Names = (), marker: Names = (), published: bool = False) -> Comparison:
    """For each exam: a leaderboard, paired differences, ablations, and each run beside the students."""
    from markscheme.analysis.compare import compare_runs
    from markscheme.schema.findings import Comparison
    from markscheme.store.folder import Store

    with Store(_path(folder)) as store:
        return Comparison([field.board for field in compare_runs(store, _names(run), _names(marker), published)])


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
    page = _optional(to) or _path(folder) / "report.html"
    with Store(_path(folder)) as store:
        publish(store, compare_runs(store, _names(run), _names(marker), published, texts=True), page, figures, tables)
    return page


def export(
    folder: AnyPath = RESULTS,
    *,
    format: str = "jsonl",
    to: AnyPath | None = None,
    run: Names = (),
    marker: Names = (),
) -> list[Attempt]:
    """Every attempt under every marker. With `to`, they are also written there in the given format.

    For `jsonl` and `csv`, `to` is a file, or `-` for standard output. For `genexam` and `drawings` it is a folder.
    """
    from markscheme.analysis.attempts import attempts, markings
    from markscheme.report.export import replacing, write_csv, write_jsonl
    from markscheme.report.folders import WRITERS, write_folder
    from markscheme.store.folder import Store

    writers = {"jsonl": write_jsonl, "csv": write_csv}
    if format not in (*writers, *WRITERS):
        raise InputError(f"--format must be one of {', '.join([*writers, *WRITERS])}, not '{format}'.")
    if format in WRITERS and to in (None, "-"):
        raise InputError(f"--format {format} writes a file for each drawing. Name their folder with --to.")
    with Store(_path(folder)) as store:
        found = list(attempts(store, _names(run), _names(marker)))
        if to is None:
            return found
        if format in WRITERS:
            files = write_folder(store, list(markings(store, _names(run), _names(marker), True)), format, _path(to))
            log.info(f"Wrote {count(files, 'file')} to {to}.")
        elif to == "-":
            writers[format](found, sys.stdout)
        else:
            # Without the byte-order mark, Excel garbles Japanese.
            with replacing(_path(to), "utf-8-sig" if format == "csv" else "utf-8") as file:
                writers[format](found, file)
            log.info(f"Wrote {count(len(found), 'attempt')} to {to}.")
    return found


def import_results(
    path: AnyPath,
    *,
    out: AnyPath = RESULTS,
    name: str | None = None,
    data: AnyPath | None = None,
    subset: str | None = None,
    subject: str | None = None,
    drawings: AnyPath | None = None,
    as_released: bool = False,
) -> Scores:
    """Brings in result files or run folders that were made elsewhere. Calls no model."""
    from markscheme.runner.importing import Importing, import_path

    given = Importing(_path(path), _path(out), name, _optional(data), subset, subject, _optional(drawings), as_released)
    return score(out, run=import_path(given))


def demo(out: AnyPath = "demo-results", *, progress: bool = True) -> Scores:
    """A very small model sits the sample questions and judges the sample drawings. The report is `out/report.html`."""
    from markscheme.exams.catalog import SAMPLE_DRAWINGS
    from markscheme.schema.results import Scores

    shared: dict[str, Any] = {"judge": DEMO_MODEL, "out": out, "progress": progress}
    sat = run("sample-questions", model=DEMO_MODEL, model_options={"max_tokens": 96}, **shared)
    drawn = run("sample-drawings", answers=SAMPLE_DRAWINGS, **shared)
    write_report(out)
    return Scores(sat.runs + drawn.runs, sat.stopped or drawn.stopped)
