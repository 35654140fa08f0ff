"""The report: one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.compared_run import ComparedRun
from markscheme.analysis.feedback import feedback
from markscheme.marking.methods import FAMILIES, METRICS
from markscheme.marking.methods.base import MARKS
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report import coverage, metrics, numbers, sentences, trends
from markscheme.report.by_subject import people
from markscheme.report.by_subject.choosing import report_tables
from markscheme.report.cautions import cautions
from markscheme.report.evidence import evidence
from markscheme.report.formulas import shortened
from markscheme.report.items import ItemData
from markscheme.report.markup import to_html
from markscheme.report.splits import widest_splits
from markscheme.report.tables.board import tables_of
from markscheme.report.tables.papers import lost_criteria_rows
from markscheme.schema.findings import Board
from markscheme.schema.results import Cell
from markscheme.store.folder import Store

HERE = Path(__file__).parent

_SCRIPTS = (
    "elements", "zoom", "search", "item_view", "item_list", "addresses", "printing",
)  # fmt: skip
"""In the order in which they need one another."""
_IN_WORDS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


@dataclass
class Topic:
    """A place in an exam's taxonomy, with the runs' scores on the items under it."""

    name: str
    path: str = ""
    cells: dict[str, Cell] = field(default_factory=dict)
    """By the run's label."""
    children: dict[str, "Topic"] = field(default_factory=dict)

    def at(self, path: str) -> "Topic":
        """The topic at a path such as "Biology/Cells", which is added if it is new."""
        topic = self
        for name in path.split("/"):
            topic = topic.children.setdefault(
                name, Topic(name, f"{topic.path}/{name}".lstrip("/"))
            )
        return topic


def _taxonomy(board: Board) -> Topic:
    """The root of the exam's topics."""
    root = Topic("")
    for entry in board.entries:
        for level, cells in entry.score.by.items():
            if not level.startswith("taxonomy"):
                continue
            for path, cell in cells.items():
                root.at(path).cells[entry.label] = cell
    return root


def _marked_in_part(run: ComparedRun) -> set[str]:
    """The ids of the items of which some attempts are marked, and some are not."""
    marked: set[str] = set()
    unmarked: set[str] = set()
    for attempt, worth in run.marking.with_worths():
        (marked if worth else unmarked).add(attempt.item.id)
    return marked & unmarked


def _read(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")


def _templates() -> Environment:
    """The page's templates, with the functions and constants that they use."""
    templates = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        shortened=shortened,
        rendered=to_html,
        percent=numbers.percent,
        in_words=lambda count: _IN_WORDS.get(count, count),
    )
    templates.globals.update(
        METRICS=METRICS,
        ACCURACY=ACCURACY,
        FAMILIES=FAMILIES,
        MARKS=MARKS,
        doubted_metric=metrics.doubted_metric,
        lost_criteria_rows=lost_criteria_rows,
        THIN=coverage.THIN,
        dimensions_of=metrics.dimensions,
        has_heatmap=metrics.has_heatmap,
        students_beside=metrics.students_beside,
        number=numbers.number,
        span=numbers.span,
        findings=sentences.findings,
        warnings_of=cautions,
        tables_of=tables_of,
        report_tables=report_tables,
        people=people,
        marked_in_part=_marked_in_part,
        trends=trends,
        coverage=coverage,
        students_note=metrics.students_note,
        feedback=feedback,
        taxonomy=_taxonomy,
        widest_splits=widest_splits,
    )
    return templates


def write_page(
    store: Store,
    leaderboards: Sequence[Leaderboard],
    out: TextIO,
    menu: Sequence[tuple[str, str]] = (),
) -> None:
    """Writes the report on these leaderboards.

    With a `menu` of addresses and names, the page is for the server, and fetches its
    pictures from there.
    """
    script = "".join(_read(f"{name}.js") for name in _SCRIPTS)
    # The page's security policy lets only the script with this hash run.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = ItemData(store, leaderboards)
    template = _templates().get_template("report.html")
    page = template.generate(
        leaderboards=leaderboards,
        evidence=partial(evidence, store),
        menu=menu,
        version=version("markscheme"),
        style=_read("report.css") + _read("print.css"),
        script=script,
        script_hash=script_hash,
        data=data.pieces(),
        pictures=data.pictures.addresses if menu else data.pictures.embedded,
    )
    out.writelines(page)
