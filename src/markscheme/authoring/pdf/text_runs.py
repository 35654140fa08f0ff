"""Runs of text: glyphs of one size that follow each other on one line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from markscheme.authoring.pdf.shapes import Box, Glyph, around, box_of

# Where one superscript or subscript ends and another starts: "</sup><sup>"
_REOPENED_TAG = re.compile(r"</(su[bp])> ?<\1>")

WORD_GAP = 0.17
"""In ems, the gap between Latin letters above which there is a space."""
_MIXED_WORD_GAP = 0.4
"""In ems, the same between a Latin letter and a full-width character."""
_FULL_WIDTH_GAP = 0.7
"""In ems, the gap by a full-width character above which there is a full-width space."""
_RUN_GAP = 1.45
"""In ems, the gap that ends a run: over a full-width space, and under a gutter."""

_SHORTEST_PROSE = 10
"""In ems, the least length of a run of prose."""
_LETTERS_IN_PROSE = 0.5
"""The share of its glyphs that letters must exceed, for a run to be prose."""
_HIRAGANA_IN_SENTENCE = 3
"""The fewest hiragana in a sentence. A figure's labels have hardly any."""

_SMALLEST_IN_ROW = 0.83
_LARGEST_IN_ROW = 1.2
"""Between these, the size of a glyph as a multiple of that of the first in its row."""
_ROW_DRIFT = 0.3
"""In ems, how far below the middle of its row a glyph's own middle may be."""
_OPEN_ROWS = 4
"""How many of the latest rows a glyph may join. Each size of type makes its own."""


@dataclass(eq=False)
class TextRun:
    """A stretch of one line of text with no wide gap in it."""

    glyphs: list[Glyph]
    vertical: bool
    box: Box
    size: float
    doubts: set[str] = field(default_factory=set)
    """Why its text may not be what is printed, apart from its glyphs' own doubts."""

    @property
    def flow(self) -> Box:
        """Its box, turned so that its text runs along x."""
        return self.box.flow(self.vertical)

    @property
    def text(self) -> str:
        """Its words, with markup for ruby, superscripts and subscripts."""
        first = self.glyphs[0]
        pieces = [first.before, first.text, first.after]
        for last, glyph in pairwise(self.glyphs):
            space = self._space_between(last, glyph)
            pieces += [space, glyph.before, glyph.text, glyph.after]
        return _REOPENED_TAG.sub("", "".join(pieces))

    @property
    def is_prose(self) -> bool:
        """Whether it is long and mostly letters, unlike a label or a formula."""
        if self.flow.width < _SHORTEST_PROSE * self.size:
            return False
        letters = sum(1 for glyph in self.glyphs if glyph.text.isalpha())
        return letters > _LETTERS_IN_PROSE * len(self.glyphs)

    @property
    def is_sentence(self) -> bool:
        """Whether it is prose, or short Japanese with the hiragana of a sentence."""
        if self.is_prose:
            return True
        hiragana = sum(1 for glyph in self.glyphs if "ぁ" <= glyph.text <= "ん")
        return hiragana >= _HIRAGANA_IN_SENTENCE

    def take(self, glyphs: Sequence[Glyph]) -> None:
        """Adds glyphs, each in its place along the line."""
        self.glyphs = _in_order([*self.glyphs, *glyphs], self.vertical)
        self.box = around([self.box, box_of(glyphs)])

    def _space_between(self, last: Glyph, glyph: Glyph) -> str:
        gap = _gap_along(last, glyph, self.vertical) / self.size
        either_wide = last.is_wide or glyph.is_wide
        if either_wide and gap > _FULL_WIDTH_GAP:
            return "\u3000"
        if last.is_wide and glyph.is_wide:
            return ""
        word_gap = _MIXED_WORD_GAP if either_wide else WORD_GAP
        if glyph.spaced or gap > word_gap:
            return " "
        return ""


def _gap_along(last: Glyph, glyph: Glyph, vertical: bool) -> float:
    """The distance from one glyph to the next, along their line."""
    return glyph.box.flow(vertical).x0 - last.box.flow(vertical).x1


def _in_order(glyphs: Sequence[Glyph], vertical: bool) -> list[Glyph]:
    """The glyphs of one line, in the order of reading."""
    if vertical:
        # Two digits may stand side by side in a vertical line.
        return sorted(glyphs, key=lambda glyph: (round(glyph.box.y0, 1), glyph.box.x0))
    return sorted(glyphs, key=lambda glyph: glyph.box.middle_x)


def split_at_gaps(glyphs: Sequence[Glyph], widest_gap: float) -> list[list[Glyph]]:
    """Cuts a run's glyphs wherever two are more than `widest_gap` points apart."""
    pieces = [[glyphs[0]]]
    for last, glyph in pairwise(glyphs):
        if last.box.gap(glyph.box) > widest_gap:
            pieces.append([])
        pieces[-1].append(glyph)
    return pieces


def _rows(glyphs: Sequence[Glyph], vertical: bool) -> list[list[Glyph]]:
    """Groups the glyphs that are level with each other and of about one size."""

    def level(glyph: Glyph) -> float:
        return glyph.box.flow(vertical).middle_y

    rows: list[list[Glyph]] = []
    for glyph in sorted(glyphs, key=level):
        for row in reversed(rows[-_OPEN_ROWS:]):
            same_size = _SMALLEST_IN_ROW < glyph.size / row[0].size < _LARGEST_IN_ROW
            drift = level(glyph) - level(row[len(row) // 2])
            if same_size and drift < _ROW_DRIFT * glyph.size:
                row.append(glyph)
                break
        else:
            rows.append([glyph])
    return rows


def find_runs(glyphs: Sequence[Glyph], vertical: bool) -> list[TextRun]:
    """Makes runs of glyphs that all read one way. Small type gets runs of its own."""
    runs = []
    for row in _rows(glyphs, vertical):
        size = median(glyph.size for glyph in row)
        ordered = _in_order(row, vertical)
        pieces = [[ordered[0]]]
        for last, glyph in pairwise(ordered):
            if _gap_along(last, glyph, vertical) > _RUN_GAP * size:
                pieces.append([])
            pieces[-1].append(glyph)
        for piece in pieces:
            runs.append(TextRun(piece, vertical, box_of(piece), size))
    return runs
