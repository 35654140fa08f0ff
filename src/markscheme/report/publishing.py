"""Writing the report, and its figures and tables as files of their own."""

import importlib.util
import re
from collections.abc import Sequence
from pathlib import Path

from markscheme.analysis.compare import Leaderboard
from markscheme.errors import InputError, count, log, missing_extra
from markscheme.files.writing import replacing
from markscheme.report.page import write_page
from markscheme.report.tables import as_latex, as_markdown, tables_of
from markscheme.store.folder import Store

FIGURES = ("svg", "pdf")
TABLES = {"markdown": ("md", as_markdown), "latex": ("tex", as_latex)}


def check_formats(figures: str | None, tables: str | None) -> None:
    for flag, given, known in (
        ("--figures", figures, FIGURES),
        ("--tables", tables, TABLES),
    ):
        if given not in (None, *known):
            raise InputError(f"{flag} must be {' or '.join(known)}, not '{given}'.")
    if figures and not importlib.util.find_spec("matplotlib"):
        raise missing_extra("--figures", "figures")


def publish(
    store: Store,
    leaderboards: Sequence[Leaderboard],
    page: Path,
    figures: str | None,
    tables: str | None,
) -> None:
    if page.is_dir():
        raise InputError(
            f"{page} is a folder. Give --to a file name, such as {page / 'report.html'}."
        )
    with replacing(page) as file:
        write_page(store, leaderboards, file)
    folder, written = page.with_name(f"{page.stem}-files"), []
    for leaderboard in leaderboards:
        stem = folder / re.sub(r"[^\w-]+", "-", leaderboard.board.exam)
        if tables:
            suffix, write = TABLES[tables]
            for table in tables_of(leaderboard.board):
                written.append(stem.with_name(f"{stem.name}-{table.name}.{suffix}"))
                with replacing(written[-1]) as file:
                    file.write(write(table))
        if figures:
            from markscheme.report.figures import write_figures

            try:
                folder.mkdir(exist_ok=True)
                written += write_figures(leaderboard, stem, figures)
            except OSError as error:
                raise InputError(
                    f"{folder} cannot be written: {error.strerror}. Choose another place with --to."
                ) from None
    if written:
        log.info(f"Wrote {count(len(written), 'file')} to {folder}.")
