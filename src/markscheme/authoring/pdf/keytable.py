"""Keys from a PDF's table: numbers that count down a column or along a row, each with the cell beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markscheme.authoring.pdf import ocr
from markscheme.authoring.pdf.document import Document
from markscheme.authoring.pdf.layout import readable_pages
from markscheme.authoring.pdf.runs import Run, runs_of
from markscheme.authoring.pdf.shapes import Box, Page, around
from markscheme.errors import InputError
from markscheme.notation.plain import fold_width

_NUMBER = re.compile(r"(?:問題?|Q|No\.?|[A-Z]{1,2})? ?(\d{1,3})[.)]?")
_FEWEST = 3


@dataclass(eq=False)
class _Cell:
    text: str
    box: Box
    doubtful: bool

    @property
    def number(self) -> int | None:
        found = _NUMBER.fullmatch(self.text)
        return int(found[1]) if found else None


def _cells(page: Page) -> Iterator[_Cell]:
    for run in runs_of(page.glyphs)[0]:
        glyphs = run.glyphs
        cuts = [n for n, (a, b) in enumerate(pairwise(glyphs), 1) if a.box.gap(b.box) > 0.7 * run.size]
        for a, b in pairwise([0, *cuts, len(glyphs)]):
            box = around(glyph.box for glyph in glyphs[a:b])
            text = fold_width(Run(glyphs[a:b], run.vertical, box, run.size).text).strip()
            doubtful = any(glyph.doubt for glyph in glyphs[a:b])
            if listed := re.fullmatch(r"(\d{1,3}[.)]) (\S.*)", text):
                yield _Cell(listed[1], box._replace(x1=box.x0 + run.size), doubtful)
                text, box = listed[2], box._replace(x0=box.x0 + run.size + 1)
            yield _Cell(text, box, doubtful)


def _next(cell: _Cell, cells: list[_Cell], down: bool) -> _Cell | None:
    def placed(each: _Cell) -> Box:
        return Box(each.box.y0, each.box.x0, each.box.y1, each.box.x1) if down else each.box

    ours, slack = placed(cell), 2 if down else -2
    after = [
        c
        for c in cells
        if placed(c).x0 > ours.middle[0] and placed(c).y0 < ours.y1 + slack and placed(c).y1 > ours.y0 - slack
    ]
    return min(after, key=lambda each: placed(each).x0, default=None)


def _chains(cells: list[_Cell]) -> Iterator[tuple[list[_Cell], bool]]:
    for down in (True, False):
        links = {
            c: n for c in cells if c.number is not None and (n := _next(c, cells, down)) and n.number == c.number + 1
        }
        for cell in (cell for cell in links if cell not in links.values()):
            chain = [cell]
            while chain[-1] in links:
                chain.append(links[chain[-1]])
            yield chain, down


def read_key_table(path: Path) -> list[tuple[str, str, str, tuple[str, ...]]]:
    """Each entry's number, place, answer and flags."""
    with Document(path) as document:
        pages = readable_pages(document, None)
    entries: list[tuple[str, str, str, tuple[str, ...]]] = []
    last = -1
    for page in pages:
        if page.unreadable:
            raise InputError(f"{path}, page {page.index + 1} needs OCR, as {page.unreadable}. {ocr.INSTALL}")
        cells = list(_cells(page))
        used: set[_Cell] = set()
        # Keys can count upward by chance, so the longest chains go first and use up their cells.
        for chain, down in sorted(_chains(cells), key=lambda found: (-len(found[0]), found[0][0].box.x0)):
            answers = [_next(cell, cells, not down) for cell in chain]
            if used.isdisjoint(chain) and any(answers) and (len(chain) >= _FEWEST or chain[0].number == last + 1):
                answers = [None if answer is None or answer in used else answer for answer in answers]
                first = min(answer.box[not down] for answer in answers if answer) if any(answers) else 0
                for cell, answer in zip(chain, answers, strict=True):
                    # Beyond an empty cell lies another column.
                    answer = answer if answer and answer.box[not down] < first + 2 * cell.box.height else None
                    doubt = ("Its key was read from suspect text. Check it.",) if answer and answer.doubtful else ()
                    entries.append((cell.text, f"{path}, page {page.index + 1}", answer.text if answer else "", doubt))
                used.update(other for other in cells if other in chain or other in answers)
                last = max(last, chain[-1].number or 0)
    if not entries:
        raise InputError(f"{path} has no table of question numbers and keys that could be read. Give --key a sheet.")
    return entries
