"""Measures the ink in a page's picture, to prepare it for OCR. Lengths are pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markscheme import images
from markscheme.authoring.pdf.shapes import USUAL_EM, Box

Ink = NDArray[np.bool_]
"""An array that is true for each pixel with ink."""

_SKEW_REDUCTION = 3
"""How many times smaller a picture is made before its skew is measured."""
_SKEW_INK_LEVEL = 150
"""Out of 255, the grey below which a pixel of that smaller picture is ink."""
_SKEW_LEAST_INK = 500
"""The number of inked pixels up to which skew cannot be measured."""
_SKEW_ANGLES = np.arange(-30, 31) / 10
"""In degrees, the skews that are tried."""
_SKEW_OFFSET = 500
"""In pixels, a shift that keeps the number of each slanted row above 0."""
_SKEW_GAIN = 1.1
"""How many times sharper than the picture as it is a straightened one must be."""

_INK_LEVEL = 0.72
"""The share of the paper's brightness below which a pixel is ink."""
_WHITE = 255
_LARGEST_DUST = 1
"""In points, the size up to which a patch of ink is dust."""
_SMALLEST_LETTER = 4
_LARGEST_LETTER = 30
"""In points, the sizes between which a patch of ink helps to measure the em."""
_WHOLE_LETTER_PERCENTILE = 90
"""Which patch, in order of size, is a whole character. Many are only parts of one."""
_EM_PER_LETTER = 1.1
"""An em, as a multiple of the size of a whole character's ink."""
_LONGEST_TEXT_PATCH = 3.2
"""In ems, the long side above which a patch is a drawing and not touching letters."""
_THICKEST_TEXT_PATCH = 1.4
"""In ems, the short side above which a patch is a drawing."""
_SOFT_EDGE = 2
"""In pixels, how far round a letter's ink its grey edge is kept."""

_WHOLE_CHARACTER = 0.6
"""In ems, the short side above which a patch is a whole character."""
_MOST_COMPARED = 1500
"""How many characters are compared with each other, since that takes memory."""
_IN_LINE = 0.3
"""In ems, how far out of line the middles of two neighbours may be."""
_NEAREST_NEIGHBOUR = 0.5
_FARTHEST_NEIGHBOUR = 1.35
"""In ems, the distances between which the next character's middle lies."""
_VERTICAL_RATIO = 1.5
"""How many times more neighbours above than beside make a page vertical."""
_VERTICAL_MARGIN = 4
"""How many more than that are needed, so that a few cannot decide."""

_LINE_WIDTH = 1.1
"""In ems, the width within which strips of ink are parts of one vertical line."""
_RUBY_WIDTH = 0.65
"""In ems, the most that a strip of ruby is wide."""
_RUBY_GAP = 0.5
"""In ems, the most that ruby stands from its line."""
_WIDTH_WITH_RUBY = 1.25
"""In ems, the width above which a strip is a line with ruby touching it."""
_WIDTH_WITHOUT_RUBY = 1.08
"""In ems, how much of such a strip is the line itself."""
_WIDTH_OF_SEVERAL = 1.8
"""In ems, the width above which a strip holds several lines."""
_GAP_IN_LINE = 2
"""In ems, the longest blank within one vertical line."""
_GAP_IN_SEVERAL = 0.7
"""In ems, the longest blank at which a strip of several lines is not cut."""


class Stretch(NamedTuple):
    """A range of pixels along one axis, without its `end`."""

    start: int
    end: int


@dataclass(frozen=True)
class SortedInk:
    """A page's ink, sorted into text and drawings."""

    em: float
    has_letters: bool
    text: Ink
    text_picture: Image.Image
    """The page with all but its text painted out."""
    specks: list[Box]
    """The patches of ink that are small enough to be text."""
    drawings: list[Box]


def skew_of(picture: Image.Image) -> float:
    """The angle at which lines, or columns, fall most sharply into rows of pixels."""
    small = np.asarray(picture.convert("L").reduce(_SKEW_REDUCTION))
    ys, xs = np.nonzero(small < _SKEW_INK_LEVEL)
    if len(xs) <= _SKEW_LEAST_INK:
        return 0

    def sharpness(degrees: float) -> float:
        slope = np.tan(np.radians(degrees))
        either_way = []
        for rows in (ys - xs * slope, xs + ys * slope):
            ink_per_row = np.bincount((rows + _SKEW_OFFSET).astype(int))
            either_way.append((np.diff(ink_per_row.astype(float)) ** 2).sum())
        return float(max(either_way))

    best = max(_SKEW_ANGLES, key=sharpness)
    if best and sharpness(best) > _SKEW_GAIN * sharpness(0):
        return float(best)
    return 0


def _text_alone(grey: NDArray[np.uint8], text: Ink) -> Image.Image:
    """Paints out frames, balloons and dust, and keeps the soft edges of letters."""
    shifts = (-_SOFT_EDGE, 0, _SOFT_EDGE)
    near_text = np.zeros_like(text)
    for dy in shifts:
        for dx in shifts:
            near_text |= np.roll(text, (dy, dx), (0, 1))
    return Image.fromarray(np.where(near_text, grey, _WHITE).astype(np.uint8))


def sort_ink(picture: Image.Image, scale: float) -> SortedInk:
    """Tells text from drawings by size. `scale` is the pixels to a point."""
    grey = np.array(picture.convert("L"))
    ink = grey < _INK_LEVEL * np.median(grey)
    labels, found = images.patches(ink)
    patches = {}
    letter_sizes = []
    for label, edges in found.items():
        box = Box(*edges)
        if box.long_side > _LARGEST_DUST * scale:
            patches[label] = box
        if _SMALLEST_LETTER * scale < box.long_side < _LARGEST_LETTER * scale:
            letter_sizes.append(box.long_side)
    em = USUAL_EM * scale
    if letter_sizes:
        letter = float(np.percentile(letter_sizes, _WHOLE_LETTER_PERCENTILE))
        em = letter * _EM_PER_LETTER
    large = set()
    specks = []
    for label, box in patches.items():
        too_long = box.long_side > _LONGEST_TEXT_PATCH * em
        if too_long or box.short_side > _THICKEST_TEXT_PATCH * em:
            large.add(label)
        else:
            specks.append(box)
    text = ink & np.isin(labels, list(patches.keys() - large))
    return SortedInk(
        em=em,
        has_letters=bool(letter_sizes),
        text=text,
        text_picture=_text_alone(grey, text),
        specks=specks,
        drawings=[patches[label] for label in large],
    )


def _distances(places: Sequence[float], em: float) -> NDArray[np.float64]:
    """In ems, the distance from each of the places to each."""
    array = np.array(places, dtype=float)
    distances: NDArray[np.float64] = np.abs(array[:, None] - array)
    return distances / em


def _neighbours(along: NDArray[np.float64], across: NDArray[np.float64]) -> int:
    """How many pairs of characters follow each other in one direction."""
    next_along = (along > _NEAREST_NEIGHBOUR) & (along < _FARTHEST_NEIGHBOUR)
    return int((next_along & (across < _IN_LINE)).sum())


def is_vertical(specks: Sequence[Box], em: float) -> bool:
    """Whether the text reads downward.

    A character is closer to the next in its line than to the next line.
    """
    whole = [box for box in specks if box.short_side > _WHOLE_CHARACTER * em]
    whole = whole[:_MOST_COMPARED]
    x = _distances([box.middle_x for box in whole], em)
    y = _distances([box.middle_y for box in whole], em)
    above = _neighbours(along=y, across=x)
    beside = _neighbours(along=x, across=y)
    return above > _VERTICAL_RATIO * beside + _VERTICAL_MARGIN


def inked_rows(ink: Ink, longest_blank: float = 0) -> list[Stretch]:
    """The stretches of rows that have ink, from the top, bridging short blanks."""
    places = np.flatnonzero(ink.any(axis=1))
    if not len(places):
        return []
    breaks = np.flatnonzero(np.diff(places) > longest_blank + 1)
    pieces = np.split(places, breaks + 1)
    return [Stretch(int(piece[0]), int(piece[-1]) + 1) for piece in pieces]


def _strips(ink: Ink, em: float) -> list[Stretch]:
    """The upright strips that have ink, from the left, without those of ruby."""
    strips: list[Stretch] = []
    inked_columns = inked_rows(ink.T)
    for start, end in inked_columns:
        # A character such as "川" has blanks from top to bottom.
        if strips and end - strips[-1].start <= _LINE_WIDTH * em:
            start = strips.pop().start
        strips.append(Stretch(start, end))
    kept = strips[:1]
    for last, strip in pairwise(strips):
        narrow = strip.end - strip.start <= _RUBY_WIDTH * em
        is_ruby = narrow and strip.start - last.end <= _RUBY_GAP * em
        if not is_ruby:
            kept.append(strip)
    return kept


def vertical_lines(ink: Ink, em: float, left: int = 0, top: int = 0) -> Iterator[Box]:
    """Finds vertical lines of text, by cutting at blanks. Ruby is left out.

    `left` and `top` say where `ink` lies on the page, if it is only a part of it.
    """
    for start, end in _strips(ink, em):
        width = end - start
        gap = _GAP_IN_SEVERAL if width > _WIDTH_OF_SEVERAL * em else _GAP_IN_LINE
        pieces = inked_rows(ink[:, start:end], gap * em)
        if len(pieces) > 1:
            for piece in pieces:
                part = ink[piece.start : piece.end, start:end]
                yield from vertical_lines(part, em, left + start, top + piece.start)
            continue
        if _WIDTH_WITH_RUBY * em < width < _WIDTH_OF_SEVERAL * em:
            end = start + int(_WIDTH_WITHOUT_RUBY * em)
        yield Box(left + start, top + pieces[0].start, left + end, top + pieces[0].end)
