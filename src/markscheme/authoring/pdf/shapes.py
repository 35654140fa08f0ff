"""What a page is made of. Lengths are points, from the top left of the upright page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

WIDE = re.compile("[\u3000-\u9fff\uf900-\ufaff\uff00-\uff60]")


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def middle(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def gap(self, other: "Box") -> float:
        """Below 0 where they overlap."""
        return max(
            self.x0 - other.x1,
            other.x0 - self.x1,
            self.y0 - other.y1,
            other.y0 - self.y1,
        )

    def holds(self, other: "Box") -> bool:
        x, y = other.middle
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1

    def flow(self, vertical: bool) -> "Box":
        """Turned so that text runs along x and lines follow down y, which lets one set of rules read both ways."""
        return Box(self.y0, -self.x1, self.y1, -self.x0) if vertical else self


def around(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


@dataclass(eq=False)
class Glyph:
    text: str
    box: Box
    size: float
    bold: bool = False
    angle: int = 0
    """Degrees counter-clockwise."""
    doubt: str | None = None
    """Why its text may not be what is printed."""
    spaced: bool = False
    before: str = ""
    after: str = ""
    """With `before`, the markup for ruby, superscripts and subscripts."""


@dataclass
class Page:
    index: int
    box: Box
    turn: int
    """Degrees clockwise that make it upright."""
    glyphs: list[Glyph]
    drawings: list[Box] = field(default_factory=list)
    photos: list[Box] = field(default_factory=list)
    specks: list[Box] = field(default_factory=list)
    """On a page read by OCR, every small patch of ink, read or not."""
    unreadable: str | None = None
    """Why its own text will not do, until OCR has replaced it."""
    scanned: bool = False
    skew: float = 0
