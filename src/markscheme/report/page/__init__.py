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
from markscheme.analysis.feedback import feedback
from markscheme.marking.methods import FAMILIES, METRICS
from markscheme.marking.methods.base import MARKS
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report import metrics, numbers, sentences, trends
from markscheme.report.evidence import evidence
from markscheme.report.items import ItemData
from markscheme.report.splits import widest_splits
from markscheme.report.tables.board import coverage, tables_of
from markscheme.report.tables.papers import lost_criteria_rows
from markscheme.schema.findings import Board
from markscheme.schema.results import Metric
from markscheme.store.folder import Store

HERE = Path(__file__).parent

_IN_WORDS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


@dataclass
class Topic:
    """A place in an exam's taxonomy, with the runs' scores on the items under it."""

    name: str
    scores: dict[str, Metric] = field(default_factory=dict)
    """By the run's label."""
    children: dict[str, "Topic"] = field(default_factory=dict)

    def at(self, path: str) -> "Topic":
        """The topic at a path such as "Biology/Cells", which is added if it is new."""
        topic = self
        for name in path.split("/"):
            topic = topic.children.setdefault(name, Topic(name))
        return topic


def _taxonomy(board: Board) -> Topic:
    """The root of the exam's topics, with scores on the board's last headline."""
    root = Topic("")
    for entry in board.entries:
        for level, cells in entry.score.by.items():
            if not level.startswith("taxonomy"):
                continue
            for path, cell in cells.items():
                topic = root.at(path)
                if metric := cell.metrics.get(board.metrics[-1]):
                    topic.scores[entry.label] = metric
    return root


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
        percent=numbers.percent, in_words=lambda count: _IN_WORDS.get(count, count)
    )
    templates.globals.update(
        METRICS=METRICS,
        ACCURACY=ACCURACY,
        FAMILIES=FAMILIES,
        MARKS=MARKS,
        doubted_metric=metrics.doubted_metric,
        lost_criteria_rows=lost_criteria_rows,
        THIN=sentences.THIN,
        dimensions_of=metrics.dimensions,
        has_heatmap=metrics.has_heatmap,
        students_beside=metrics.students_beside,
        number=numbers.number,
        span=numbers.span,
        findings=sentences.findings,
        run_warnings=sentences.run_warnings,
        tables_of=tables_of,
        trends=trends,
        coverage=coverage,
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
    script = _read("elements.js") + _read("report.js")
    # The page's security policy lets only the script with this hash run.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = ItemData(store, leaderboards)
    template = _templates().get_template("report.html")
    page = template.generate(
        leaderboards=leaderboards,
        evidence=partial(evidence, store),
        menu=menu,
        version=version("markscheme"),
        style=_read("report.css"),
        script=script,
        script_hash=script_hash,
        data=data.pieces(),
        pictures=data.pictures.addresses if menu else data.pictures.embedded,
    )
    out.writelines(page)
