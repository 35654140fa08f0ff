"""Glyphs into runs of text, across or down, with ruby, superscripts and subscripts kept apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from markscheme.authoring.pdf.shapes import WIDE, Box, Glyph, around

_KANA, _KANJI = re.compile("[ぁ-ヿ]"), re.compile("[々\u3400-\u9fff\uf900-\ufaff]")
_APART = 1.45
"""In ems, the gap that ends a run: more than a full-width space, and less than a gutter."""


@dataclass(eq=False)
class TextRun:
    glyphs: list[Glyph]
    vertical: bool
    box: Box
    size: float
    doubts: set[str] = field(default_factory=set)

    @property
    def flow(self) -> Box:
        return self.box.flow(self.vertical)

    @property
    def text(self) -> str:
        pieces = [self.glyphs[0].before + self.glyphs[0].text + self.glyphs[0].after]
        for last, glyph in pairwise(self.glyphs):
            gap = (
                glyph.box.flow(self.vertical).x0 - last.box.flow(self.vertical).x1
            ) / self.size
            wide = sum(bool(WIDE.match(each.text)) for each in (last, glyph))
            space = (
                "\u3000"
                if wide and gap > 0.7
                else " "
                if wide < 2 and (glyph.spaced or gap > (0.4 if wide else 0.17))
                else ""
            )
            pieces += [space, glyph.before, glyph.text, glyph.after]
        return re.sub(r"</(su[bp])> ?<\1>", "", "".join(pieces))

    @property
    def is_prose(self) -> bool:
        return self.flow.width >= 10 * self.size and sum(
            glyph.text.isalpha() for glyph in self.glyphs
        ) > 0.5 * len(self.glyphs)

    def take(self, glyphs: Sequence[Glyph]) -> None:
        self.glyphs = _in_order([*self.glyphs, *glyphs], self.vertical)
        self.box = around([self.box, *(glyph.box for glyph in glyphs)])


def _in_order(glyphs: Sequence[Glyph], vertical: bool) -> list[Glyph]:
    # Two digits may stand side by side in a vertical line.
    return sorted(
        glyphs,
        key=lambda glyph: (
            (round(glyph.box.y0, 1), glyph.box.x0) if vertical else glyph.box.middle[:1]
        ),
    )


def _votes(glyphs: Sequence[Glyph]) -> dict[Glyph, bool]:
    """Whether each glyph's nearest neighbour is above or below it, where it has one."""
    cell, grid = 3 * median(glyph.size for glyph in glyphs), defaultdict(list)
    for glyph in glyphs:
        grid[glyph.box.x0 // cell, glyph.box.y0 // cell].append(glyph)
    votes = {}
    for (column, row), members in list(grid.items()):
        near = [
            other
            for dx in (-1, 0, 1)
            for dy in (-1, 0, 1)
            for other in grid[column + dx, row + dy]
        ]
        for glyph in members:
            gaps = [0.5 * glyph.size] * 2
            for other in near:
                if (
                    other is not glyph
                    and abs(other.size - glyph.size) < 0.15 * glyph.size
                ):
                    for down in (False, True):
                        if (
                            abs(other.box.middle[not down] - glyph.box.middle[not down])
                            < 0.2 * glyph.size
                        ):
                            gaps[down] = min(
                                gaps[down], max(0, glyph.box.gap(other.box))
                            )
            if abs(gaps[0] - gaps[1]) > 0.02 * glyph.size:
                votes[glyph] = gaps[1] < gaps[0]
    return votes


def _rows(glyphs: Sequence[Glyph], vertical: bool) -> Iterator[TextRun]:
    rows: list[list[Glyph]] = []
    for glyph in sorted(glyphs, key=lambda each: each.box.flow(vertical).middle[1]):
        level = glyph.box.flow(vertical).middle[1]
        for row in reversed(rows[-4:]):
            if (
                0.83 < glyph.size / row[0].size < 1.2
                and level - row[len(row) // 2].box.flow(vertical).middle[1]
                < 0.3 * glyph.size
            ):
                row.append(glyph)
                break
        else:
            rows.append([glyph])
    for row in rows:
        row, size = _in_order(row, vertical), median(glyph.size for glyph in row)
        gaps = (
            b.box.flow(vertical).x0 - a.box.flow(vertical).x1 for a, b in pairwise(row)
        )
        cuts = [
            0,
            *(n for n, gap in enumerate(gaps, 1) if gap > _APART * size),
            len(row),
        ]
        yield from (
            TextRun(row[a:b], vertical, around(glyph.box for glyph in row[a:b]), size)
            for a, b in pairwise(cuts)
        )


def _add_ruby(base: TextRun, ruby: TextRun) -> None:
    words = [[ruby.glyphs[0]]]
    for last, glyph in pairwise(ruby.glyphs):
        words += [[]] * (glyph.box.gap(last.box) > 1.2 * ruby.size)
        words[-1] = [*words[-1], glyph]
    for word in words:
        span = around(glyph.box for glyph in word).flow(base.vertical)
        under = [
            g
            for g in base.glyphs
            if span.x0 - 0.2 * base.size
            < g.box.flow(base.vertical).middle[0]
            < span.x1 + 0.2 * base.size
        ]
        if under := [glyph for glyph in under if _KANJI.match(glyph.text)] or under:
            under[0].before, under[-1].after = (
                "<ruby>",
                f"<rt>{''.join(glyph.text for glyph in word)}</rt></ruby>",
            )
    base.box = around([base.box, ruby.box])


def _attach(
    small: TextRun, hosts: Sequence[TextRun], bands: dict[TextRun, Box]
) -> bool:
    """Puts smaller type into the run that it belongs to, if there is one."""
    flow = small.flow
    hosts = [
        host
        for host in hosts
        if small.size < 0.85 * host.size and host.box.gap(small.box) < host.size
    ]
    if all(_KANA.match(glyph.text) for glyph in small.glyphs) and (
        below := [
            h
            for h in hosts
            if small.size < 0.7 * h.size
            and -0.3 < (bands[h].y0 - flow.y1) / h.size < 0.5
            and h.flow.x0 < flow.x1
            and flow.x0 < h.flow.x1
        ]
    ):
        _add_ruby(below[0], small)
        return True
    if not (
        beside := [
            host
            for host in hosts
            if bands[host].y0 - 0.1 * host.size
            < flow.middle[1]
            < bands[host].y1 + 0.1 * host.size
        ]
    ):
        return False
    host = min(beside, key=lambda each: each.box.gap(small.box))
    # Small type on the same baseline is merely small.
    rise = (
        bands[host].y1 - 0.15 * host.size - (flow.y1 - 0.15 * small.size)
    ) / host.size
    tag = "" if small.vertical or abs(rise) < 0.07 else "sup" if rise > 0 else "sub"
    for glyph in small.glyphs if tag else ():
        glyph.before, glyph.after = f"<{tag}>", f"</{tag}>"
    host.take(small.glyphs)
    return True


def _runs_one_way(glyphs: Sequence[Glyph], vertical: bool) -> list[TextRun]:
    kept: list[TextRun] = []
    runs = sorted(_rows(glyphs, vertical), key=lambda run: -run.size)
    bands = {run: run.flow for run in runs}
    for run in runs:
        if not _attach(run, kept, bands):
            kept.append(run)
    return kept


def runs_of(glyphs: Sequence[Glyph]) -> tuple[list[TextRun], bool, list[Glyph]]:
    """The runs, whether most of the text is vertical, and the glyphs that lie on their side."""
    upright = [glyph for glyph in glyphs if not glyph.angle]
    votes = _votes(upright) if any(WIDE.match(glyph.text) for glyph in upright) else {}
    tally = Counter(down for glyph, down in votes.items() if WIDE.match(glyph.text))
    vertical = tally[True] > tally[False]
    # A vertical line lays Latin letters and dashes on their side.
    laid = {
        g
        for g in glyphs
        if vertical
        and g.angle == 270
        and not _KANJI.match(g.text)
        and not re.match("[ぁ-ヶ]", g.text)
    }
    others = [glyph for glyph in upright if votes.get(glyph, vertical) != vertical]
    crossing = [
        run for run in _runs_one_way(others, not vertical) if len(run.glyphs) > 3
    ]
    crossing = [
        run
        for run in crossing
        if vertical or sum(bool(WIDE.match(g.text)) for g in run.glyphs) > 3
    ]
    taken = {
        glyph for glyph in others if any(run.box.holds(glyph.box) for run in crossing)
    }
    main = _runs_one_way(
        [
            glyph
            for glyph in glyphs
            if (not glyph.angle and glyph not in taken) or glyph in laid
        ],
        vertical,
    )
    return (
        main + crossing,
        vertical,
        [glyph for glyph in glyphs if glyph.angle and glyph not in laid],
    )
