"""The report: one HTML file that needs nothing else."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.feedback import feedback
from markscheme.report import sentences, tables, terminal
from markscheme.report.items import ItemData
from markscheme.report.trust import evidence
from markscheme.schema.findings import Board
from markscheme.schema.results import Metric
from markscheme.store.folder import Store

HERE = Path(__file__).parent


@dataclass
class Topic:
    name: str
    scores: dict[str, Metric] = field(default_factory=dict)
    """By the run's label."""
    children: dict[str, "Topic"] = field(default_factory=dict)


def _taxonomy(board: Board) -> Topic:
    root = Topic("")
    for entry in board.entries:
        for level, cells in entry.score.by.items():
            for path, cell in cells.items() if level.startswith("taxonomy") else ():
                topic = root
                for name in path.split("/"):
                    topic = topic.children.setdefault(name, Topic(name))
                if metric := cell.metrics.get(board.metrics[-1]):
                    topic.scores[entry.label] = metric
    return root


def _as_script(data: object) -> str:
    """JSON in which no text can close the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace(
        "<", "\\u003c"
    )


def write_page(
    store: Store,
    fields: Sequence[Leaderboard],
    out: TextIO,
    menu: Sequence[tuple[str, str]] = (),
) -> None:
    """With a `menu` of addresses and names, the page is for the server, and fetches its pictures from it."""
    templates = Environment(
        loader=FileSystemLoader(HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(percent=sentences.percent)
    script = "".join(
        (HERE / name).read_text(encoding="utf-8")
        for name in ("elements.js", "report.js")
    )
    data = ItemData(store, fields)
    page = templates.get_template("report.html").generate(
        fields=fields,
        findings=sentences.findings,
        tables_of=tables.tables_of,
        coverage=tables.coverage,
        number=terminal.number,
        span=terminal.span,
        feedback=feedback,
        taxonomy=_taxonomy,
        widest_splits=sentences.widest_splits,
        thin=sentences.THIN,
        version=version("markscheme"),
        style=(HERE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_as_script(data.exams),
        pictures=data.addresses() if menu else data.pictures(),
        evidence=partial(evidence, store),
        menu=menu,
    )
    out.writelines(page)
