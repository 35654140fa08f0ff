"""Tables by subject, and the plot that goes with them, as files."""

import importlib.util
import re
from collections.abc import Sequence
from pathlib import Path

from markscheme.analysis.compare import Leaderboard
from markscheme.errors import InputError, missing_extra
from markscheme.files.peek import opening
from markscheme.files.writing import holds_something, replacing, replacing_bytes
from markscheme.report.by_subject.writing import written
from markscheme.report.evidence import with_people
from markscheme.schema.tables import Table
from markscheme.store.folder import Store

_FIRST_LINE = {
    "markdown": "<!-- Written by markscheme table -->\n\n",
    "latex": "% Written by markscheme table\n",
    "csv": "",
}
# What tells a file of ours from a user's own
_START_OF_TABLES = re.compile(
    r"\ufeff?((<!--|%) Written by markscheme table|exam,metric,run,detail,judge,)"
)
_MAKER_OF_PLOT = re.compile(r"/Creator \(markscheme\)|<dc:title>markscheme</dc:title>")


def _check_replaceable(path: Path, is_ours: object, flag: str) -> None:
    if path.is_dir() or (holds_something(path) and not is_ours):
        raise InputError(
            f"{path} exists and was not written by this command, so it was left as it "
            f"is. Give {flag} another name, or remove it."
        )


def write_tables(
    tables: Sequence[Table], path: Path, format: str, intervals: bool
) -> None:
    """Writes the tables, in place of earlier ones but never of anything else."""
    _check_replaceable(path, _START_OF_TABLES.match(opening(path)), "--to")
    # Without the mark of UTF-8, a spreadsheet misreads a CSV file's Japanese.
    with replacing(path, "utf-8-sig" if format == "csv" else "utf-8") as file:
        file.write(_FIRST_LINE[format] + written(tables, format, intervals))


def check_plot(path: Path) -> None:
    """Raises InputError unless a plot can be written to a file of this name."""
    if path.suffix.casefold() not in (".svg", ".pdf"):
        raise InputError("The name that --plot gives must end in .svg or .pdf.")
    _check_replaceable(path, _MAKER_OF_PLOT.search(opening(path)), "--plot")
    if not importlib.util.find_spec("matplotlib"):
        raise missing_extra("--plot", "figures")


def write_plot(store: Store, leaderboards: Sequence[Leaderboard], path: Path) -> None:
    from markscheme.report.figures import people_plot

    pairs = [pair for each in leaderboards for pair in with_people(store, each)]
    if not pairs:
        raise InputError(
            "--plot needs answers that both a judge and people have marked. "
            "Mark a sample with 'markscheme serve'."
        )
    replacing_bytes(path, people_plot(pairs, path.suffix[1:].casefold()))
