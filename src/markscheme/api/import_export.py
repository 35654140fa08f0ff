"""Results out and in."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from markscheme.api.arguments import (
    RESULTS,
    SAMPLE,
    AnyPath,
    Names,
    names,
    optional,
    path_of,
)
from markscheme.api.results import score
from markscheme.errors import InputError, count, log

if TYPE_CHECKING:
    from markscheme.people.assignments import AnswerToMark
    from markscheme.schema.results import Attempt, Scores
    from markscheme.store.folder import Store


def export(
    folder: AnyPath = RESULTS,
    *,
    format: str = "jsonl",
    to: AnyPath | None = None,
    run: Names = (),
    marker: Names = (),
    counted: bool = False,
    sample: int = SAMPLE,
    seed: int = 0,
) -> list[Attempt]:
    """Returns every attempt under every marker and, with `to`, writes them there too.

    Args:
        folder: The results folder.
        format: `jsonl` or `csv` for a row each, `genexam` or `drawings` for a file for
            each drawing, `sheet` for a blind random sample that a person is to mark, or
            `doubtful` for a sheet of the key's doubtful marks. `config` writes the runs
            as an experiment's file, and returns no attempts.
        to: A file, `-` for standard output, or a folder where there are many files.
            A file that holds anything but an earlier export is not overwritten.
        run: The names of the runs to export. By default, all.
        marker: The markers whose marks to export. For a sheet, the person's name.
        counted: Gives just the mark that counts, in one row for each attempt.
        sample: How many answers a sheet holds.
        seed: Fixes the random order in which answers are handed out.

    Example:
        >>> attempts = markscheme.export("results", format="csv", to="marks.csv")
        >>> wrong = [each.id for each in attempts if each.correct is False]
    """
    from markscheme.analysis.markings import markings
    from markscheme.analysis.rows import attempt_rows, counted_rows
    from markscheme.report.earlier_export import require_replaceable
    from markscheme.report.export import ROW_FORMATS
    from markscheme.report.export_files import FOLDER_FORMATS, write_folder
    from markscheme.store.folder import Store

    known = [*ROW_FORMATS, *FOLDER_FORMATS, "sheet", "doubtful", "config"]
    if format not in known:
        raise InputError(f"--format must be one of {', '.join(known)}, not '{format}'.")
    if counted and format not in ROW_FORMATS:
        raise InputError("--counted goes with --format jsonl or csv. Leave it out.")
    if format == "config":
        _write_config(path_of(folder), to, names(run))
        return []
    if format == "sheet":
        return _sheet(path_of(folder), to, names(run), names(marker), sample, seed)
    if format == "doubtful":
        return _sheet_of_doubts(path_of(folder), to, names(run), names(marker))
    if format in FOLDER_FORMATS and to in (None, "-"):
        raise InputError(
            f"--format {format} writes a file for each drawing. "
            "Name their folder with --to."
        )
    with Store(path_of(folder)) as store:
        if format in ROW_FORMATS and to is not None and to != "-":
            require_replaceable(path_of(to), store)
        rows = counted_rows if counted else attempt_rows
        attempts = list(rows(store, names(run), names(marker)))
        if to is None:
            return attempts
        if format in FOLDER_FORMATS:
            found = list(markings(store, names(run), names(marker), texts=True))
            files = write_folder(store, found, format, path_of(to))
            log.info(f"Wrote {count(files, 'file')} to {to}.")
        else:
            _write_rows(attempts, format, to)
    return attempts


def _write_rows(attempts: list[Attempt], format: str, to: AnyPath) -> None:
    from markscheme.files.writing import replacing
    from markscheme.report.export import ROW_FORMATS

    write = ROW_FORMATS[format]
    if to == "-":
        write(attempts, sys.stdout)
        return
    # Without the byte-order mark, Excel garbles Japanese.
    encoding = "utf-8-sig" if format == "csv" else "utf-8"
    with replacing(path_of(to), encoding) as file:
        write(attempts, file)
    log.info(f"Wrote {count(len(attempts), 'attempt')} to {to}.")


def _write_config(folder: Path, to: AnyPath | None, runs: list[str]) -> None:
    from markscheme.files.text import read_text
    from markscheme.files.writing import holds_something, replacing
    from markscheme.report.config import config_of
    from markscheme.store.folder import Store

    with Store(folder) as store:
        text = config_of(store, runs)
    if to is None or to == "-":
        sys.stdout.write(text)
        return
    # People edit these files, so even an earlier export is not overwritten.
    if holds_something(path_of(to)) and read_text(path_of(to)) != text:
        raise InputError(f"{to} exists. Give --to another name, or remove it.")
    with replacing(path_of(to)) as file:
        file.write(text)
    log.info(f"Wrote {to}.")


def _sheet(
    folder: Path,
    to: AnyPath | None,
    runs: list[str],
    people: list[str],
    size: int,
    seed: int,
) -> list[Attempt]:
    """Writes one person's sample, and returns the attempts in it."""
    from markscheme.people.assignments import HandMarking
    from markscheme.people.sheet_export import write_sheet
    from markscheme.store.folder import Store

    if len(people) != 1 or to is None or size < 1:
        raise InputError(
            "A sheet is one person's sample of 1 or more. "
            "Give --marker NAME and --to marks.xlsx."
        )
    target = sys.stdout if to == "-" else path_of(to)
    with Store(folder, write=True) as store:
        answers = write_sheet(HandMarking(store, runs, seed), people[0], size, target)
        return _handed_out(store, runs, answers)


def _sheet_of_doubts(
    folder: Path, to: AnyPath | None, runs: list[str], people: list[str]
) -> list[Attempt]:
    """Writes the doubtful marks for a person to check, and returns their attempts."""
    from markscheme.people.assignments import HandMarking
    from markscheme.people.sheet_export import write_doubts
    from markscheme.store.folder import Store

    if len(people) > 1 or to is None:
        raise InputError(
            "A sheet of doubtful marks is for one person. "
            "Give --marker NAME and --to doubtful.xlsx."
        )
    target = sys.stdout if to == "-" else path_of(to)
    person = people[0] if people else None
    with Store(folder) as store:
        answers = write_doubts(HandMarking(store, runs), person, target)
        return _handed_out(store, runs, answers)


def _handed_out(
    store: Store, runs: list[str], answers: list[AnswerToMark]
) -> list[Attempt]:
    """Says what a sheet holds, and returns the attempts behind its answers."""
    from markscheme.analysis.rows import attempt_rows

    log.info(
        f"Wrote {count(len(answers), 'answer')} to mark. "
        "Bring them back with 'markscheme import'."
    )
    in_sheet = {(answer.run.name, *answer.attempt.key) for answer in answers}
    rows = attempt_rows(store, runs)
    return [row for row in rows if (row.run, row.id, row.repeat) in in_sheet]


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
    """Brings in results that were made elsewhere, and returns their scores.

    It calls no model.

    Args:
        path: Another results folder, GenExam result files, Gakucho run folders,
            IgakuQA replies, Inspect logs, or a sheet of people's marks. `igakuqa` is
            its published replies.
        out: The results folder.
        name: The run's name, where the path holds one run.
        data: A local copy of the benchmark's release, in place of a download.
        subset: What a folder of result files should cover: `mini` or `all`. For
            IgakuQA, a year or `text-only`.
        subject: The subject of a Gakucho run, where its ids do not tell.
        drawings: The folder of drawings that the results are of, if they have moved.
        as_released: Marks replies by the release's own keys.

    Example:
        >>> scores = markscheme.import_results("marked.csv", out="results")
    """
    from markscheme.files.table import TABLE_SUFFIXES
    from markscheme.runner.importing import import_path
    from markscheme.runner.importing.options import ImportOptions

    if path_of(path).suffix.casefold() in TABLE_SUFFIXES:
        return score(out, run=_import_sheet(path_of(path), path_of(out)))
    options = ImportOptions(
        path=path_of(path),
        out=path_of(out),
        name=name,
        data=optional(data),
        subset=subset,
        subject=subject,
        drawings=optional(drawings),
        as_released=as_released,
    )
    return score(out, run=import_path(options))


def _import_sheet(path: Path, folder: Path) -> list[str]:
    """Stores a sheet's marks, and returns the names of their runs."""
    from markscheme.people.assignments import HandMarking
    from markscheme.people.sheet_import import read_sheet
    from markscheme.runner.importing.unknown import is_table_of_answers, not_importable
    from markscheme.store.folder import Store

    try:
        with Store(folder, write=True) as store:
            return read_sheet(HandMarking(store), path)
    except InputError:
        # It is then no help to hear that a column, or the results folder, is missing.
        if is_table_of_answers(path):
            raise not_importable(path) from None
        raise
