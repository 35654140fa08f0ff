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
    from markscheme.schema.results import Attempt, Scores


def export(
    folder: AnyPath = RESULTS,
    *,
    format: str = "jsonl",
    to: AnyPath | None = None,
    run: Names = (),
    marker: Names = (),
    sample: int = SAMPLE,
    seed: int = 0,
) -> list[Attempt]:
    """Every attempt under every marker. With `to`, they are also written there in the given format.

    For `jsonl` and `csv`, `to` is a file, or `-` for standard output. For `genexam` and `drawings` it is a folder.
    `sheet` is a CSV or xlsx file with a blind random `sample` for the person that `marker` names.
    """
    from markscheme.analysis.attempts import attempt_rows, markings
    from markscheme.files.writing import replacing
    from markscheme.report.export import write_csv, write_jsonl
    from markscheme.report.export_files import WRITERS, write_folder
    from markscheme.store.folder import Store

    writers = {"jsonl": write_jsonl, "csv": write_csv}
    if format not in (*writers, *WRITERS, "sheet"):
        raise InputError(
            f"--format must be one of {', '.join([*writers, *WRITERS, 'sheet'])}, not '{format}'."
        )
    if format == "sheet":
        return _sheet(path_of(folder), to, names(run), names(marker), sample, seed)
    if format in WRITERS and to in (None, "-"):
        raise InputError(
            f"--format {format} writes a file for each drawing. Name their folder with --to."
        )
    with Store(path_of(folder)) as store:
        found = list(attempt_rows(store, names(run), names(marker)))
        if to is None:
            return found
        if format in WRITERS:
            files = write_folder(
                store,
                list(markings(store, names(run), names(marker), True)),
                format,
                path_of(to),
            )
            log.info(f"Wrote {count(files, 'file')} to {to}.")
        elif to == "-":
            writers[format](found, sys.stdout)
        else:
            # Without the byte-order mark, Excel garbles Japanese.
            with replacing(
                path_of(to), "utf-8-sig" if format == "csv" else "utf-8"
            ) as file:
                writers[format](found, file)
            log.info(f"Wrote {count(len(found), 'attempt')} to {to}.")
    return found


def _sheet(
    folder: Path,
    to: AnyPath | None,
    runs: list[str],
    people: list[str],
    size: int,
    seed: int,
) -> list[Attempt]:
    from markscheme.analysis.attempts import attempt_rows
    from markscheme.people.assignments import HandMarking
    from markscheme.people.sheets import write_sheet
    from markscheme.store.folder import Store

    if len(people) != 1 or to is None or size < 1:
        raise InputError(
            "A sheet is one person's sample of 1 or more. Give --marker NAME and --to marks.xlsx."
        )
    with Store(folder, write=True) as store:
        scripts = write_sheet(
            HandMarking(store, runs, seed),
            people[0],
            size,
            sys.stdout if to == "-" else path_of(to),
        )
        log.info(
            f"Wrote {count(len(scripts), 'answer')} to mark. Bring them back with 'markscheme import'."
        )
        handed = {(script.run.name, *script.attempt.key) for script in scripts}
        return [
            attempt
            for attempt in attempt_rows(store, runs)
            if (attempt.run, attempt.id, attempt.repeat) in handed
        ]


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
    """Brings in result files or run folders that were made elsewhere, or a sheet of marks. Calls no model."""
    from markscheme.people.assignments import HandMarking
    from markscheme.people.sheets import SUFFIXES, read_sheet
    from markscheme.runner.importing import ImportOptions, import_path
    from markscheme.store.folder import Store

    if path_of(path).suffix.casefold() in SUFFIXES:
        with Store(path_of(out), write=True) as store:
            return score(out, run=read_sheet(HandMarking(store), path_of(path)))
    given = ImportOptions(
        path_of(path),
        path_of(out),
        name,
        optional(data),
        subset,
        subject,
        optional(drawings),
        as_released,
    )
    return score(out, run=import_path(given))
