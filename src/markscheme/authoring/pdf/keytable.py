"""Keys from a PDF's table: numbers that count down a column or along a row, each with the cell beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise, takewhile
from pathlib import Path
from statistics import median

from markscheme.authoring.pdf import ocr
from markscheme.authoring.pdf.document import Document
from markscheme.authoring.pdf.layout import readable_pages
from markscheme.authoring.pdf.shapes import Box, Page, around
from markscheme.authoring.pdf.text_runs import TextRun, runs_of
from markscheme.errors import InputError
from markscheme.notation.plain import fold_width

_NUMBER = re.compile(r"(?:問題?|Q|No\.?|[A-Z]{1,2}|\()? ?(\d{1,3})[.)]?")
_KEY_HEADER = re.compile(r"key|answer|response|correct|正\s?[答解]|解\s?答|答え", re.I)
_LEADER = re.compile(r"(?: ?[.…·]){2,} ?")
_FEWEST = 3


@dataclass(frozen=True)
class KeyEntry:
    """One question's row in a table of keys."""

    number: str
    place: str
    answer: str
    flags: tuple[str, ...]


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
        cuts = [
            n
            for n, (a, b) in enumerate(pairwise(glyphs), 1)
            if a.box.gap(b.box) > 0.7 * run.size
        ]
        for a, b in pairwise([0, *cuts, len(glyphs)]):
            box = around(glyph.box for glyph in glyphs[a:b])
            text = _LEADER.sub(
                " ", fold_width(TextRun(glyphs[a:b], run.vertical, box, run.size).text)
            ).strip()
            doubtful = any(glyph.doubt for glyph in glyphs[a:b])
            if listed := re.fullmatch(r"(\(?\d{1,3}[.)]) (\S.*)", text):
                yield _Cell(listed[1], box._replace(x1=box.x0 + run.size), doubtful)
                text, box = listed[2], box._replace(x0=box.x0 + run.size + 1)
            yield from [_Cell(text, box, doubtful)] * bool(text)


def _next(cell: _Cell, cells: list[_Cell], down: bool) -> _Cell | None:
    def placed(each: _Cell) -> Box:
        return (
            Box(each.box.y0, each.box.x0, each.box.y1, each.box.x1)
            if down
            else each.box
        )

    ours, slack = placed(cell), 2 if down else -2
    after = [
        c
        for c in cells
        if placed(c).x0 > ours.middle[0]
        and placed(c).y0 < ours.y1 + slack
        and placed(c).y1 > ours.y0 - slack
    ]
    return min(after, key=lambda each: placed(each).x0, default=None)


def _chains(cells: list[_Cell]) -> Iterator[tuple[list[_Cell], bool]]:
    for down in (True, False):
        links = {
            c: n
            for c in cells
            if c.number is not None
            and (n := _next(c, cells, down))
            and n.number == c.number + 1
        }
        for cell in (cell for cell in links if cell not in links.values()):
            chain = [cell]
            while chain[-1] in links:
                chain.append(links[chain[-1]])
            yield chain, down


def _headers(first: _Cell, cells: list[_Cell]) -> list[_Cell]:
    """The titles over a column of numbers and those to its right, each with all its lines."""
    reach = 4.5 * first.box.height
    titles: list[_Cell] = []
    for cell in cells:
        if (
            0 < first.box.y0 - cell.box.middle[1] < reach
            and cell.box.x1 > first.box.x0
            and cell.box.width < 4 * reach
        ):
            if cell.number is not None:
                return []  # the rows above are the table's own
            if same := next(
                (
                    t
                    for t in titles
                    if t.box.x0 < cell.box.x1 and cell.box.x0 < t.box.x1
                ),
                None,
            ):
                same.text, same.box = (
                    f"{same.text} {cell.text}",
                    around([same.box, cell.box]),
                )
            else:
                titles.append(replace(cell))
    # Several titles with no key among them are another kind of table, in which no cell will be under a key.
    return (
        titles
        if len(titles)
        > (1 if any(_KEY_HEADER.search(title.text) for title in titles) else 2)
        else []
    )


def _under_key(number: _Cell, cells: list[_Cell], headers: list[_Cell]) -> list[_Cell]:
    """The cells of its row under the first titles that speak of a key, of which there may be several."""

    def title(cell: _Cell) -> _Cell:
        return min(
            headers, key=lambda header: abs(header.box.middle[0] - cell.box.middle[0])
        )

    after = sorted(
        (h for h in headers if h.box.x0 > title(number).box.x0),
        key=lambda header: header.box.x0,
    )
    keyed = list(
        takewhile(
            lambda h: _KEY_HEADER.search(h.text),
            dropwhile(lambda h: not _KEY_HEADER.search(h.text), after),
        )
    )
    row = (
        cell
        for cell in cells
        if abs(cell.box.middle[1] - number.box.middle[1]) < number.box.height / 2
    )
    return sorted(
        (cell for cell in row if cell is not number and title(cell) in keyed),
        key=lambda cell: cell.box.x0,
    )


def _beside(chain: list[_Cell], cells: list[_Cell], down: bool) -> list[list[_Cell]]:
    nearest = [_next(cell, cells, not down) for cell in chain]
    # Beyond an empty cell lies another column.
    edge = (
        min((cell.box[not down] for cell in nearest if cell), default=0)
        + 2 * chain[0].box.height
    )
    return [[cell] if cell and cell.box[not down] < edge else [] for cell in nearest]


def read_key_table(path: Path) -> list[KeyEntry]:
    """Each entry's number, place, answer and flags."""
    with Document(path) as document:
        pages = readable_pages(document, None)
    entries: list[KeyEntry] = []
    headers: list[_Cell] = []
    last = -1
    for page in pages:
        if page.unreadable:
            raise InputError(
                f"{path}, page {page.index + 1} needs OCR, as {page.unreadable}. {ocr.INSTALL}"
            )
        cells = list(_cells(page))
        used: set[_Cell] = set()
        # Keys can count upward by chance, so the longest chains go first and use up their cells.
        for chain, down in sorted(
            _chains(cells), key=lambda found: (-len(found[0]), found[0][0].box.x0)
        ):
            if not used.isdisjoint(chain) or (
                len(chain) < _FEWEST and chain[0].number != last + 1
            ):
                continue
            # A table that runs over to the next page may not repeat its titles.
            over = [
                h
                for h in headers
                if h.box.x0 < chain[0].box.x1 and chain[0].box.x0 < h.box.x1
            ]
            headers = (
                (_headers(chain[0], cells) or (headers if over else [])) if down else []
            )
            answers = (
                [_under_key(cell, cells, headers) for cell in chain]
                if headers
                else _beside(chain, cells, down)
            )
            texts = [", ".join(cell.text for cell in answer) for answer in answers]
            numbered_sentences = not headers and median(map(len, texts)) > 20
            if not any(answers) or numbered_sentences:
                continue
            alike = len(texts) > 5 and len(set(texts)) == 1 and texts[0].isalnum()
            for cell, answer, text in zip(chain, answers, texts, strict=True):
                flags = ["Its key was read from suspect text. Check it."] * any(
                    each.doubtful for each in answer
                )
                flags += [
                    "Every key in its column is the same, so the wrong column may have been read."
                ] * alike
                entries.append(
                    KeyEntry(
                        cell.text, f"{path}, page {page.index + 1}", text, tuple(flags)
                    )
                )
            used.update(chain, *answers)
            last = max(last, chain[-1].number or 0)
    if not entries:
        raise InputError(
            f"{path} has no table of question numbers and keys that could be read. Give --key a sheet."
        )
    return entries
