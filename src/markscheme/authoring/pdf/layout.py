"""A document as lines and figures in reading order, without its running heads."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from statistics import median

from markscheme.authoring.options import ASKS
from markscheme.authoring.pdf import ocr
from markscheme.authoring.pdf.document import Document
from markscheme.authoring.pdf.figures import PageFigure, sort_drawings
from markscheme.authoring.pdf.shapes import Box, Page, around
from markscheme.authoring.pdf.text_runs import TextRun, runs_of
from markscheme.errors import log
from markscheme.notation.numbering import label_at

_PAGE_NUMBER = re.compile(
    r"[\W一ー]*(?:(?i:page|p\.) ?)?[0-9０-９]{1,3}(?: ?(?:/|of) ?\d+)?[\W一ー]*"
)


@dataclass(eq=False)
class Line:
    """A line of text, or a figure."""

    page: Page
    column: int
    box: Box
    text: str = ""
    """Runs that stand apart on the line have a tab between them."""
    size: float = 0
    vertical: bool = False
    bold: bool = False
    indent: float = 0
    """In ems, from the edge of its column."""
    short_by: float = 0
    """In ems, how far it ends from the other edge."""
    panel: int = 0
    doubts: set[str] = field(default_factory=set)
    figure: PageFigure | None = None
    frame: Box | None = None

    @property
    def flow(self) -> Box:
        return self.box.flow(self.vertical)

    @property
    def texts(self) -> list[str]:
        return [run.text for run in self.figure.runs] if self.figure else [self.text]


@dataclass(eq=False)
class _Panel:
    box: Box
    members: list["_Block"]


_Block = TextRun | PageFigure | _Panel


def readable_pages(document: Document, language: str | None) -> list[Page]:
    pages = list(document.pages())
    if (unread := [page for page in pages if page.unreadable]) and ocr.installed():
        log.info(
            f"Reading {len(unread)} of {len(pages)} pages by OCR, since {unread[-1].unreadable}."
        )
        reader = ocr.Reader(document, language)
        for page in unread:
            reader.read(page)
    return pages


def _furniture(pages: Sequence[tuple[Page, list[TextRun]]]) -> set[TextRun]:
    """Page numbers, and whatever recurs in the top or bottom margin of several pages."""

    def in_margin(page: Page, run: TextRun, share: float) -> bool:
        return (
            run.box.y1 < share * page.box.height
            or run.box.y0 > (1 - share) * page.box.height
        )

    def shape(run: TextRun) -> str:
        return re.sub(r"\d+", "0", re.sub(r"\s", "", run.text))

    def numbered(run: TextRun) -> bool:
        return bool(
            (label := label_at(run.text)) and not label.style.startswith("square")
        ) or bool(ASKS.search(run.text))

    seen = Counter(
        each
        for page, runs in pages
        for each in {
            shape(r) for r in runs if in_margin(page, r, 0.14) and not numbered(r)
        }
    )
    recurring = {
        each
        for each, times in seen.items()
        if times >= max(min(3, max(2, len(pages))), len(pages) / 5)
    }
    found = set()
    for page, runs in pages:
        for run in runs:
            beside = [
                other
                for other in runs
                if other is not run and other.box.gap(run.box) < 2.5 * run.size
            ]
            alone = not any(len(other.glyphs) > 2 for other in beside)
            number = _PAGE_NUMBER.fullmatch(run.text) or (
                page.scanned and len(run.text) < 14 and re.search(r"\d", run.text)
            )
            at_foot = run.box.y0 > 0.88 * page.box.height and not any(
                other.box.y0 > run.box.y1 + 3 * run.size for other in runs
            )
            misread = page.scanned and len(run.text) < 8 and in_margin(page, run, 0.07)
            if misread or (
                number and alone and (at_foot or in_margin(page, run, 0.06))
            ):
                found |= {run, *beside}
            elif shape(run) in recurring and (
                len(shape(run)) >= 12
                or (in_margin(page, run, 0.14) and not numbered(run))
            ):
                found.add(run)
    return found


def _split(blocks: Sequence[_Block], vertical: bool) -> list[list[_Block]] | None:
    """Bands from the top down, with each band that has two columns as its two columns."""

    def flow(block: _Block) -> Box:
        return block.box.flow(vertical)

    def is_column(side: Sequence[_Block]) -> bool:
        prose = [
            block for block in side if isinstance(block, TextRun) and block.is_prose
        ]
        return (
            any(ASKS.search(run.text) for run in prose)
            or sum(label_at(run.text) is None for run in prose) >= 2
        )

    best: tuple[int, list[list[_Block]] | None] = 0, None
    for edge in sorted(
        {int(flow(block).x0) for block in blocks if isinstance(block, TextRun)}
    ):
        parts: list[list[_Block]] = []
        band: list[_Block] = []
        gained = 0
        for block in [*sorted(blocks, key=lambda each: flow(each).y0), None]:
            if block is not None and not (
                flow(block).x0 < edge and flow(block).x1 > edge - 4
            ):
                band.append(block)
                continue
            left, right = (
                [each for each in band if (flow(each).x0 < edge) == side]
                for side in (True, False)
            )
            if is_column(left) and is_column(right):
                parts, gained = [*parts, left, right, []], gained + len(band)
            else:
                parts = [*parts[:-1], [*(parts[-1] if parts else ()), *band]]
            parts[-1] += [block] if block else []
            band = []
        best = max(best, (gained, parts), key=lambda each: each[0])
    return best[1]


def _rows(blocks: Sequence[_Block], vertical: bool) -> list[list[_Block]]:
    """Runs on one line go together, with the parts of a fraction. Panels side by side go in the order of reading."""

    def level(block: _Block) -> float:
        box = block.box.flow(vertical)
        if isinstance(block, _Panel):
            # A speaker's name beside a balloon comes before what is said in it.
            names = [
                run
                for run in blocks
                if isinstance(run, TextRun)
                and not run.is_prose
                and box.y0 - 2 < run.flow.middle[1] < box.y1
            ]
            return max(
                [
                    box.y0 + 4,
                    *(
                        level(run) + 0.01
                        for run in names
                        if run.flow.x1 < box.x0 or len(names) == 1
                    ),
                ]
            )
        return (
            median(g.box.flow(vertical).middle[1] for g in block.glyphs)
            if isinstance(block, TextRun)
            else box.y0 + 4
        )

    rows: list[list[_Block]] = []
    for block in sorted(blocks, key=level):
        last = rows[-1][-1] if rows else None
        together = (
            isinstance(last, _Panel)
            and isinstance(block, _Panel)
            and level(block) - level(last) < 8
        )
        if (
            isinstance(last, TextRun)
            and isinstance(block, TextRun)
            and last.vertical == block.vertical == vertical
        ):
            rise = (level(block) - level(last)) / block.size
            stacked = (
                0.3 < rise < 0.85
                and block.glyphs[0].doubt != ocr.DOUBT
                and [each for each in rows[-1] if each.box.gap(block.box) < block.size]
            )
            block.doubts |= {"maths that is stacked"} if stacked else set()
            together = rise <= 0.3 or bool(stacked)
        rows += [] if together else [[]]
        rows[-1].append(block)
    return [sorted(row, key=lambda each: each.box.flow(vertical).x0) for row in rows]


class _Reader:
    def __init__(self) -> None:
        self._numbers = count(1)

    def lines(
        self,
        page: Page,
        blocks: Sequence[_Block],
        vertical: bool,
        column: int = 0,
        panel: int = 0,
    ) -> Iterator[Line]:
        if parts := _split(blocks, vertical):
            for part in filter(None, parts):
                yield from self.lines(page, part, vertical, next(self._numbers), panel)
            return
        text = [
            block.box.flow(vertical) for block in blocks if isinstance(block, TextRun)
        ]
        edges = around(text) if text else page.box
        for row in _rows(blocks, vertical):
            runs = [block for block in row if isinstance(block, TextRun)]
            if runs:
                box, size = around(run.box for run in runs), runs[0].size
                doubts = {
                    doubt
                    for run in runs
                    for doubt in (*run.doubts, *(glyph.doubt for glyph in run.glyphs))
                    if doubt
                }
                indent, short_by = (
                    (box.flow(vertical).x0 - edges.x0) / size,
                    (edges.x1 - box.flow(vertical).x1) / size,
                )
                joints = [
                    "\t"
                    if a.box.gap(b.box) > size
                    else " " * (a.box.gap(b.box) > 0.17 * size)
                    for a, b in pairwise(runs)
                ]
                words = "".join(
                    joint + run.text
                    for joint, run in zip(["", *joints], runs, strict=True)
                )
                yield Line(
                    page,
                    column,
                    box,
                    words,
                    size,
                    vertical,
                    runs[0].glyphs[0].bold,
                    indent,
                    short_by,
                    panel,
                    doubts,
                )
            for block in row:
                if isinstance(block, PageFigure):
                    yield Line(page, column, block.box, vertical=vertical, figure=block)
                elif isinstance(block, _Panel):
                    down = (
                        sum(
                            len(m.glyphs) * (1 if m.vertical else -1)
                            for m in block.members
                            if isinstance(m, TextRun)
                        )
                        > 0
                    )
                    for line in self.lines(
                        page, block.members, down, column, next(self._numbers)
                    ):
                        # A crop shows the whole of a balloon, and not the whole of a frame round the page.
                        small = (
                            block.box.width * block.box.height
                            < 0.15 * page.box.width * page.box.height
                        )
                        yield replace(line, frame=block.box) if small else line


def _append(lines: list[Line], line: Line) -> None:
    """Figures with no text between them stay together, as a plot does with its axis."""
    last = lines[-1] if lines else None
    if (
        last
        and last.figure
        and line.figure
        and (last.page, last.column, last.figure.turn)
        == (line.page, line.column, line.figure.turn)
    ):
        last.box, last.figure.photo = around([last.box, line.box]), False
        last.figure.runs += line.figure.runs
    else:
        lines.append(line)


def read_lines(pages: Sequence[Page]) -> tuple[list[Line], dict[int, list[Box]]]:
    """Also the boxes of each page's running heads."""
    taken_apart = [
        (page, *runs_of(page.glyphs)) for page in pages if not page.unreadable
    ]
    furniture = _furniture([(page, runs) for page, runs, _, _ in taken_apart])
    reader, dropped = _Reader(), {}
    lines: list[Line] = []
    for page, runs, vertical, sideways in taken_apart:
        dropped[page.index] = heads = [run.box for run in runs if run in furniture]
        runs = [run for run in runs if run not in furniture]
        em = median([glyph.size for run in runs for glyph in run.glyphs] or [10])
        outer = page.box.grown(-0.03 * page.box.width)
        for boxes in (page.drawings, page.specks):
            boxes[:] = [
                b
                for b in boxes
                if outer.holds(b)
                and not any(
                    head.grown(2 * em).holds(b) and b.height < 2 * em for head in heads
                )
            ]
        figures, frames = sort_drawings(page, runs, sideways, em)
        blocks: list[_Block] = [*runs, *figures]
        for speck in (
            speck
            for speck in page.specks
            if blocks and not any(block.box.holds(speck) for block in blocks)
        ):
            nearest = min(blocks, key=lambda block: block.box.gap(speck))
            nearest.box = (
                around([nearest.box, speck])
                if nearest.box.gap(speck) < 2 * em
                else nearest.box
            )
        for frame in frames:
            inside = [
                block
                for block in blocks
                if frame.holds(block.box)
                and block.box.width * block.box.height <= frame.width * frame.height
            ]
            blocks = [
                *(block for block in blocks if block not in inside),
                *[_Panel(frame, inside)] * bool(inside),
            ]
        for line in reader.lines(page, blocks, vertical):
            _append(lines, line)
    return lines, dropped
