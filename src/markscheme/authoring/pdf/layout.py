"""A document as lines and figures in reading order, without its running heads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from statistics import median

from markscheme.authoring.pdf.figures import PageFigure, find_figures
from markscheme.authoring.pdf.frames import find_frames
from markscheme.authoring.pdf.page_text import PageText, read_text
from markscheme.authoring.pdf.reading_order import (
    Block,
    Panel,
    runs_among,
    split_columns,
    split_rows,
)
from markscheme.authoring.pdf.running_heads import recurring_wordings, running_heads
from markscheme.authoring.pdf.shapes import USUAL_EM, Box, Page, around
from markscheme.authoring.pdf.text_runs import WORD_GAP, TextRun

_PAGE_EDGE = 0.03
"""The share of a page's width, at each edge, in which drawings are printers' marks."""
_HEAD_ORNAMENT = 2
"""In ems, how near a running head and how low a drawing must be to go with it."""
_SPECK_REACH = 2
"""In ems, the gap under which ink that OCR did not read goes with the nearest block."""
_LARGEST_BALLOON = 0.15
"""The share of a page's area under which a crop shows a frame whole."""


@dataclass(eq=False)
class Line:
    """A line of text, or a figure."""

    page: Page
    column: int
    """A number that it shares with the other lines of its column on its page."""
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
    """A number that it shares with the other lines in its frame, or 0 outside any."""
    doubts: set[str] = field(default_factory=set)
    """Why its text may not be what is printed."""
    figure: PageFigure | None = None
    frame: Box | None = None
    """The balloon or box round it, which a crop should show whole."""

    @property
    def flow(self) -> Box:
        """Its box, turned so that its text runs along x."""
        return self.box.flow(self.vertical)

    @property
    def texts(self) -> list[str]:
        """Its text, or the words in its figure."""
        if self.figure:
            return [run.text for run in self.figure.runs]
        return [self.text]

    def shares_column(self, other: "Line") -> bool:
        return self.page is other.page and self.column == other.column

    def gap_after(self, last: "Line") -> float:
        """In points, the blank between an earlier line of its column and this one."""
        return self.flow.y0 - last.flow.y1


@dataclass(frozen=True)
class Layout:
    """What stands on a document's pages."""

    lines: list[Line]
    heads: dict[int, list[Box]]
    """Where the running heads are, by the index of their page."""

    def lines_on(self, page: Page) -> list[Line]:
        return [line for line in self.lines if line.page is page]


@dataclass(frozen=True)
class _Region:
    """A page, a column or a panel, within which lines follow each other."""

    page: Page
    vertical: bool
    column: int = 0
    panel: int = 0


def _joined_text(runs: Sequence[TextRun]) -> str:
    """The text of the runs on one line, with a tab between those over an em apart."""
    size = runs[0].size
    text = runs[0].text
    for last, run in pairwise(runs):
        gap = last.box.gap(run.box)
        if gap > size:
            text += "\t"
        elif gap > WORD_GAP * size:
            text += " "
        text += run.text
    return text


def _doubts_of(runs: Sequence[TextRun]) -> set[str]:
    doubts = set()
    for run in runs:
        doubts |= run.doubts
        for glyph in run.glyphs:
            if glyph.doubt:
                doubts.add(glyph.doubt)
    return doubts


def _text_line(runs: Sequence[TextRun], region: _Region, all_text: Box) -> Line:
    """Makes a line of the runs in one row. `all_text` is round its region's text."""
    box = around(run.box for run in runs)
    size = runs[0].size
    flow = box.flow(region.vertical)
    edges = all_text.flow(region.vertical)
    return Line(
        region.page,
        region.column,
        box,
        text=_joined_text(runs),
        size=size,
        vertical=region.vertical,
        bold=runs[0].glyphs[0].bold,
        indent=(flow.x0 - edges.x0) / size,
        short_by=(edges.x1 - flow.x1) / size,
        panel=region.panel,
        doubts=_doubts_of(runs),
    )


def _lines_in(
    blocks: Sequence[Block], region: _Region, numbers: Iterator[int]
) -> Iterator[Line]:
    """Yields a region's lines in order. Its columns and panels take new `numbers`."""
    if columns := split_columns(blocks, region.vertical):
        for column in columns:
            yield from _lines_in(column, replace(region, column=next(numbers)), numbers)
        return
    page = region.page
    text_boxes = [run.box for run in runs_among(blocks)]
    all_text = around(text_boxes or [page.box])
    for row in split_rows(blocks, region.vertical):
        if runs := runs_among(row):
            yield _text_line(runs, region, all_text)
        for block in row:
            if isinstance(block, PageFigure):
                yield Line(
                    page,
                    region.column,
                    block.box,
                    vertical=region.vertical,
                    figure=block,
                )
            elif isinstance(block, Panel):
                inside = replace(region, vertical=block.vertical, panel=next(numbers))
                for line in _lines_in(block.members, inside, numbers):
                    if block.box.area < _LARGEST_BALLOON * page.box.area:
                        line.frame = block.box
                    yield line


def _without_ornaments(
    boxes: Sequence[Box], page: Page, heads: Sequence[Box], em: float
) -> list[Box]:
    """Drops the drawings at the very edge of a page, and those by its running heads."""
    printed_area = page.box.grown(-_PAGE_EDGE * page.box.width)
    reach = _HEAD_ORNAMENT * em
    kept = []
    for box in boxes:
        by_head = any(head.grown(reach).holds(box) for head in heads)
        is_ornament = by_head and box.height < reach
        if printed_area.holds(box) and not is_ornament:
            kept.append(box)
    return kept


def _cover_speck(speck: Box, blocks: Sequence[Block], em: float) -> None:
    """Grows the nearest block over ink that OCR did not read, so that crops show it."""
    if not blocks or any(block.box.holds(speck) for block in blocks):
        return
    nearest = min(blocks, key=lambda block: block.box.gap(speck))
    if nearest.box.gap(speck) < _SPECK_REACH * em:
        nearest.box = around([nearest.box, speck])


def _with_panel(blocks: Sequence[Block], frame: Box) -> list[Block]:
    """The blocks, with those in the frame made into one panel."""
    inside = []
    outside = []
    for block in blocks:
        if frame.holds(block.box) and block.box.area <= frame.area:
            inside.append(block)
        else:
            outside.append(block)
    if inside:
        outside.append(Panel(frame, inside))
    return outside


def _blocks_of(page: Page, text: PageText, heads: Sequence[Box]) -> list[Block]:
    """A page's runs, figures and panels. `text` is without the running `heads`."""
    runs = list(text.runs)
    sizes = []
    for run in runs:
        sizes += [glyph.size for glyph in run.glyphs]
    em = median(sizes or [USUAL_EM])
    page.drawings = _without_ornaments(page.drawings, page, heads, em)
    page.specks = _without_ornaments(page.specks, page, heads, em)
    frames = find_frames(page, runs, em)
    figures = find_figures(page, frames, runs, text.sideways, em)
    blocks: list[Block] = [*runs, *figures]
    for speck in page.specks:
        _cover_speck(speck, blocks, em)
    for frame in frames:
        blocks = _with_panel(blocks, frame)
    return blocks


def _add_line(lines: list[Line], line: Line) -> None:
    """Adds a line. Figures with no text between them become one, as a plot and axis."""
    last = lines[-1] if lines else None
    if last and last.figure and line.figure:
        if last.shares_column(line) and last.figure.turn == line.figure.turn:
            last.box = around([last.box, line.box])
            last.figure.photo = False
            last.figure.runs += line.figure.runs
            return
    lines.append(line)


def read_layout(pages: Sequence[Page]) -> Layout:
    """Finds the lines and the running heads of all the pages that can be read."""
    texts = [(page, read_text(page.glyphs)) for page in pages if not page.unreadable]
    recurring = recurring_wordings([(page, text.runs) for page, text in texts])
    layout = Layout(lines=[], heads={})
    numbers = count(1)
    for page, text in texts:
        heads = running_heads(page, text.runs, recurring)
        body = [run for run in text.runs if run not in heads]
        head_boxes = [run.box for run in text.runs if run in heads]
        layout.heads[page.index] = head_boxes
        blocks = _blocks_of(page, replace(text, runs=body), head_boxes)
        for line in _lines_in(blocks, _Region(page, text.vertical), numbers):
            _add_line(layout.lines, line)
    return layout
