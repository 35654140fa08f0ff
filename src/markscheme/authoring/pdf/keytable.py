"""Keys from a PDF's table.

A table of keys has numbers that count down a column or along a row, each with its key
in the cell beside it or under a title such as "Answer".
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from markscheme.authoring.pdf import ocr
from markscheme.authoring.pdf.document import Document
from markscheme.authoring.pdf.page_text import read_text
from markscheme.authoring.pdf.shapes import Box, Page, around, box_of
from markscheme.authoring.pdf.text_runs import TextRun, split_at_gaps
from markscheme.errors import InputError
from markscheme.notation.plain import fold_width

# "12", "問3", "No. 4", "(5)"
_NUMBER = re.compile(r"(?:問題?|Q|No\.?|[A-Z]{1,2}|\()? ?(\d{1,3})[.)]?")
# A number and its key with only a space between them: "12. B", "(3) ア"
_NUMBER_AND_KEY = re.compile(r"(\(?\d{1,3}[.)]) (\S.*)")
# "Scoring Key", "正 解"
_KEY_TITLE = re.compile(r"key|answer|response|correct|正\s?[答解]|解\s?答|答え", re.I)
# "Credit", "Marks", "配 点"
_MARKS_TITLE = re.compile(r"(?:credits?|marks?|points?|配\s?点)", re.I)
# "2", "0.5"
_MARKS = re.compile(r"\d{1,3}(?:\.\d{1,2})?")
# The dots that lead the eye along a row: "1 . . . . 3"
_LEADER = re.compile(r"(?: ?[.…·]){2,} ?")

_CELL_GAP = 0.7
"""In ems, the gap between two glyphs above which they are in different cells."""
_ALIGNMENT_SLACK = 2
"""In points, how far cells of a column may miss, and those of a row must overlap."""
_SHORTEST_CHAIN = 3
"""The fewest numbers in a chain, unless it carries on from the last number read."""
_TITLE_REACH = 4.5
"""In heights of a cell, how far above a column's first number its titles may be."""
_WIDEST_TITLE = 18
"""In heights of a cell, the width that a column's title is under, unlike a caption."""
_TITLES_WITH_KEY = 2
"""The fewest titles that head a table, if one of them speaks of a key."""
_TITLES_WITHOUT_KEY = 3
"""The fewest titles that head another kind of table, in which no cell is a key."""
_COLUMN_SLACK = 2
"""In heights of a cell, how much further than the nearest key another may start."""
_LONGEST_USUAL_KEY = 20
"""In characters, the median length above which cells with no title are sentences."""
_MOST_ALIKE_KEYS = 5
"""How many keys of one column may all be the same before that is suspect."""


@dataclass(frozen=True)
class KeyEntry:
    """One question's row in a table of keys."""

    number: str
    place: str
    answer: str
    flags: tuple[str, ...]
    marks: str = ""


@dataclass(eq=False)
class _Cell:
    """A piece of text that stands apart from the rest of its line."""

    text: str
    box: Box
    doubtful: bool

    @property
    def number(self) -> int | None:
        """The question's number that it may be."""
        found = _NUMBER.fullmatch(self.text)
        return int(found[1]) if found else None

    @property
    def speaks_of_key(self) -> bool:
        return _KEY_TITLE.search(self.text) is not None

    def facing(self, down: bool) -> Box:
        """Its box, with x and y exchanged if the search goes down a column."""
        box = self.box
        return Box(box.y0, box.x0, box.y1, box.x1) if down else box


@dataclass(frozen=True)
class _NumberChain:
    """Cells whose numbers count upward by one, down a column or along a row."""

    cells: list[_Cell]
    down: bool


def _cells(page: Page) -> list[_Cell]:
    cells = []
    for run in read_text(page.glyphs).runs:
        for glyphs in split_at_gaps(run.glyphs, _CELL_GAP * run.size):
            box = box_of(glyphs)
            piece = TextRun(glyphs, run.vertical, box, run.size)
            text = _LEADER.sub(" ", fold_width(piece.text)).strip()
            doubtful = any(glyph.doubt for glyph in glyphs)
            if both := _NUMBER_AND_KEY.fullmatch(text):
                # The number is given the first em, and the key the rest.
                cut = box.x0 + run.size
                cells.append(_Cell(both[1], box._replace(x1=cut), doubtful))
                cells.append(_Cell(both[2], box._replace(x0=cut + 1), doubtful))
            elif text:
                cells.append(_Cell(text, box, doubtful))
    return cells


def _next_cell(cell: _Cell, cells: Sequence[_Cell], down: bool) -> _Cell | None:
    """The nearest cell below this one, or else to its right."""
    own = cell.facing(down)
    slack = _ALIGNMENT_SLACK if down else -_ALIGNMENT_SLACK
    further = []
    for other in cells:
        box = other.facing(down)
        in_line = box.y0 < own.y1 + slack and box.y1 > own.y0 - slack
        if in_line and box.x0 > own.middle_x:
            further.append(other)
    return min(further, key=lambda each: each.facing(down).x0, default=None)


def _chains(cells: Sequence[_Cell], down: bool) -> list[_NumberChain]:
    """The chains of two or more numbers that run in one direction."""
    successors = {}
    for cell in cells:
        if cell.number is None:
            continue
        following = _next_cell(cell, cells, down)
        if following and following.number == cell.number + 1:
            successors[cell] = following
    chains = []
    for first in successors:
        if first in successors.values():
            continue
        chain = [first]
        while chain[-1] in successors:
            chain.append(successors[chain[-1]])
        chains.append(_NumberChain(chain, down))
    return chains


def _add_to_titles(titles: list[_Cell], cell: _Cell) -> None:
    """Adds a cell as a further line of the title in its column, or as a new title."""
    for title in titles:
        if title.box.overlaps_in_x(cell.box):
            title.text = f"{title.text} {cell.text}"
            title.box = around([title.box, cell.box])
            return
    titles.append(replace(cell))


def _titles_over(first: _Cell, cells: Sequence[_Cell]) -> list[_Cell]:
    """The titles over a column's first number and over the columns to its right."""
    height = first.box.height
    titles: list[_Cell] = []
    for cell in cells:
        just_above = 0 < first.box.y0 - cell.box.middle_y < _TITLE_REACH * height
        narrow = cell.box.width < _WIDEST_TITLE * height
        if just_above and narrow and cell.box.x1 > first.box.x0:
            if cell.number is not None:
                return []  # the rows above are the table's own
            _add_to_titles(titles, cell)
    has_key = any(title.speaks_of_key for title in titles)
    fewest = _TITLES_WITH_KEY if has_key else _TITLES_WITHOUT_KEY
    return titles if len(titles) >= fewest else []


def _title_of(cell: _Cell, titles: Sequence[_Cell]) -> _Cell:
    return min(titles, key=lambda title: abs(title.box.middle_x - cell.box.middle_x))


def _key_titles(number: _Cell, titles: Sequence[_Cell]) -> list[_Cell]:
    """The first titles to a number's right that speak of a key, side by side."""
    own_edge = _title_of(number, titles).box.x0
    found = []
    for title in sorted(titles, key=lambda each: each.box.x0):
        if title.box.x0 > own_edge and title.speaks_of_key:
            found.append(title)
        elif found:
            break
    return found


def _marks_title(number: _Cell, titles: Sequence[_Cell]) -> _Cell | None:
    """The first title to a number's right that heads the questions' marks."""
    for title in sorted(titles, key=lambda each: each.box.x0):
        if title.box.x0 > number.box.x1 and _MARKS_TITLE.fullmatch(title.text):
            return title
    return None


def _cells_under(
    wanted: Sequence[_Cell],
    number: _Cell,
    cells: Sequence[_Cell],
    titles: Sequence[_Cell],
) -> list[_Cell]:
    """The cells of a number's row that are under the wanted ones among the titles."""
    found = []
    for cell in cells:
        in_row = abs(cell.box.middle_y - number.box.middle_y) < number.box.height / 2
        if in_row and cell is not number and _title_of(cell, titles) in wanted:
            found.append(cell)
    return sorted(found, key=lambda cell: cell.box.x0)


def _with_marks(
    entry: KeyEntry, number: _Cell, cells: Sequence[_Cell], titles: Sequence[_Cell]
) -> KeyEntry:
    """The entry with what its row says that it is worth, if a column has that."""
    title = _marks_title(number, titles)
    if title is None:
        return entry
    found = _cells_under([title], number, cells, titles)
    if len(found) == 1 and _MARKS.fullmatch(found[0].text) and not found[0].doubtful:
        return replace(entry, marks=found[0].text)
    flag = "Its marks could not be read from the key, so it is worth 1. Set them."
    return replace(entry, flags=(*entry.flags, flag))


def _keys_beside(chain: _NumberChain, cells: Sequence[_Cell]) -> list[list[_Cell]]:
    """For each number the cell next to it, or no cell if that one is empty."""
    keys_below = not chain.down
    nearest = [_next_cell(number, cells, keys_below) for number in chain.cells]
    starts = [cell.facing(keys_below).x0 for cell in nearest if cell]
    # Beyond an empty cell lies another column.
    limit = min(starts, default=0) + _COLUMN_SLACK * chain.cells[0].box.height
    keys = []
    for cell in nearest:
        if cell and cell.facing(keys_below).x0 < limit:
            keys.append([cell])
        else:
            keys.append([])
    return keys


def _answer(key: Sequence[_Cell]) -> str:
    return ", ".join(cell.text for cell in key)


def _entries(
    chain: _NumberChain, keys: Sequence[Sequence[_Cell]], place: str
) -> list[KeyEntry]:
    """Pairs each number with its key, and flags the keys that are suspect."""
    answers = [_answer(key) for key in keys]
    all_alike = (
        len(answers) > _MOST_ALIKE_KEYS
        and len(set(answers)) == 1
        and answers[0].isalnum()
    )
    entries = []
    for number, key, answer in zip(chain.cells, keys, answers, strict=True):
        flags = []
        if any(cell.doubtful for cell in key):
            flags.append("Its key was read from suspect text. Check it.")
        if all_alike:
            flags.append(
                "Every key in its column is the same, "
                "so the wrong column may have been read."
            )
        entries.append(KeyEntry(number.text, place, answer, tuple(flags)))
    return entries


class _TableReader:
    """Reads the tables of keys on one page after another."""

    def __init__(self) -> None:
        self.entries: list[KeyEntry] = []
        self._titles: list[_Cell] = []
        self._highest_number = -1

    def read(self, page: Page, place: str) -> None:
        cells = _cells(page)
        chains = _chains(cells, down=True) + _chains(cells, down=False)
        # Keys can count upward by chance, so the longest chains use up cells first.
        chains.sort(key=lambda chain: (-len(chain.cells), chain.cells[0].box.x0))
        used: set[_Cell] = set()
        for chain in chains:
            carries_on = chain.cells[0].number == self._highest_number + 1
            too_short = len(chain.cells) < _SHORTEST_CHAIN and not carries_on
            if too_short or not used.isdisjoint(chain.cells):
                continue
            self._titles = self._titles_for(chain, cells)
            keys = self._keys_for(chain, cells)
            if any(keys):
                entries = _entries(chain, keys, place)
                for entry, number in zip(entries, chain.cells, strict=True):
                    self.entries.append(_with_marks(entry, number, cells, self._titles))
                used.update(chain.cells, *keys)
                last_number = chain.cells[-1].number or 0
                self._highest_number = max(self._highest_number, last_number)

    def _titles_for(self, chain: _NumberChain, cells: list[_Cell]) -> list[_Cell]:
        if not chain.down:
            return []
        first = chain.cells[0]
        if titles := _titles_over(first, cells):
            return titles
        # A table that runs over to the next page may not repeat its titles.
        if any(title.box.overlaps_in_x(first.box) for title in self._titles):
            return self._titles
        return []

    def _keys_for(self, chain: _NumberChain, cells: list[_Cell]) -> list[list[_Cell]]:
        """The cells of each number's key, or nothing if it numbers sentences."""
        if titles := self._titles:
            return [
                _cells_under(_key_titles(number, titles), number, cells, titles)
                for number in chain.cells
            ]
        keys = _keys_beside(chain, cells)
        if median(len(_answer(key)) for key in keys) > _LONGEST_USUAL_KEY:
            return []
        return keys


def read_key_table(path: Path) -> list[KeyEntry]:
    """Reads the entries of all the tables of keys in a PDF."""
    with Document(path) as document:
        pages = ocr.readable_pages(document, None)
    reader = _TableReader()
    for page in pages:
        place = f"{path}, page {page.number}"
        if page.unreadable:
            raise InputError(f"{place} needs OCR, as {page.unreadable}. {ocr.INSTALL}")
        reader.read(page, place)
    if not reader.entries:
        raise InputError(
            f"{path} has no table of question numbers and keys that could be read. "
            "Give --key a sheet."
        )
    return reader.entries
