"""Writing the report, and its figures and tables as files of their own."""

import importlib.util
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from markscheme.analysis.compare import Leaderboard
from markscheme.errors import InputError, count, log, missing_extra
from markscheme.files.peek import opening
from markscheme.files.writing import holds_something, replacing
from markscheme.report.by_subject.choosing import report_tables
from markscheme.report.evidence import with_people
from markscheme.report.page import write_page
from markscheme.report.tables.board import tables_of
from markscheme.report.tables.table import as_latex, as_markdown
from markscheme.store.folder import Store

_FIGURE_FORMATS = ("svg", "pdf")
_TABLE_FORMATS = {"markdown": ("md", as_markdown), "latex": ("tex", as_latex)}
"""By name, each format's suffix and the function that writes it."""
# What an exam's name cannot bring into a file's name, such as " / " in "Maths / 2".
_UNSAFE = re.compile(r"[^\w-]+")
# Every report so far has this title straight after its policy.
_START_OF_A_REPORT = re.compile(
    r"\s*<!doctype html>.{0,1000}'sha256-[^>]*>\s*<title>Results: ", re.DOTALL
)


def _check_format(flag: str, given: str | None, known: Collection[str]) -> None:
    if given is not None and given not in known:
        raise InputError(f"{flag} must be {' or '.join(known)}, not '{given}'.")


def check_formats(figures: str | None, tables: str | None) -> None:
    """Raises unless figures and tables can be written in these formats."""
    _check_format("--figures", figures, _FIGURE_FORMATS)
    _check_format("--tables", tables, list(_TABLE_FORMATS))
    if figures and not importlib.util.find_spec("matplotlib"):
        raise missing_extra("--figures", "figures")


def _write_tables(leaderboard: Leaderboard, stem: Path, format: str) -> list[Path]:
    suffix, as_text = _TABLE_FORMATS[format]
    written = []
    for table in [*tables_of(leaderboard.board), *report_tables(leaderboard)]:
        path = stem.with_name(f"{stem.name}-{table.name}.{suffix}")
        with replacing(path) as file:
            file.write(as_text(table))
        written.append(path)
    return written


def _write_figures(
    store: Store, leaderboard: Leaderboard, stem: Path, format: str
) -> list[Path]:
    from markscheme.report.figures import write_figures

    try:
        stem.parent.mkdir(exist_ok=True)
        return write_figures(leaderboard, with_people(store, leaderboard), stem, format)
    except OSError as error:
        raise InputError(
            f"{stem.parent} cannot be written: {error.strerror}. "
            "Choose another place with --to."
        ) from None


def publish(
    store: Store,
    leaderboards: Sequence[Leaderboard],
    page: Path,
    figures: str | None,
    tables: str | None,
) -> None:
    """Writes the page and, in a folder beside it, figures and tables if asked."""
    if page.is_dir():
        raise InputError(
            f"{page} is a folder. "
            f"Give --to a file name, such as {page / 'report.html'}."
        )
    if holds_something(page) and not _START_OF_A_REPORT.match(opening(page)):
        raise InputError(
            f"{page} exists and is not a report, so it was left as it is. "
            "Give --to another name, or remove it."
        )
    with replacing(page) as file:
        write_page(store, leaderboards, file)

    folder = page.with_name(f"{page.stem}-files")
    written = []
    for leaderboard in leaderboards:
        stem = folder / _UNSAFE.sub("-", leaderboard.board.exam)
        if tables:
            written += _write_tables(leaderboard, stem, tables)
        if figures:
            written += _write_figures(store, leaderboard, stem, figures)
    if written:
        log.info(f"Wrote {count(len(written), 'file')} to {folder}.")
