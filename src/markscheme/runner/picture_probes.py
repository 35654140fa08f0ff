"""Probes that are pictures: an item's reference, and four kinds of wrong drawing."""

import html
import textwrap
from collections.abc import Iterator

from PIL import Image

from markscheme import images, svg
from markscheme.errors import InputError
from markscheme.runner.answers import take_drawing
from markscheme.runner.probes import DEMAND, Probe, make_probe
from markscheme.schema.base import digest
from markscheme.schema.exam import Exam, Item

# In pixels.
_PAGE_SIDE = 1024
_DEMAND_HEIGHT = 256
_GAP = 8
_SIDE_MARGIN = 32
_TOP_MARGIN = 30
_FONT_SIZES = range(40, 7, -2)

# As multiples of the font's size.
_LINE_HEIGHT = 1.3
_LATIN_WIDTH = 0.58

_FIRST_WIDE_CHAR = "\u2e80"


def _wrapped(text: str, height: int) -> tuple[list[str], int]:
    """The text's lines at the largest font size that fits the page, and that size."""
    wide_chars = sum(char >= _FIRST_WIDE_CHAR for char in text)
    char_width = 1 if wide_chars > len(text) / 4 else _LATIN_WIDTH
    for size in _FONT_SIZES:
        chars_on_line = int((_PAGE_SIDE - 2 * _SIDE_MARGIN) / size / char_width)
        lines = textwrap.wrap(text, chars_on_line)
        if len(lines) * size * _LINE_HEIGHT <= height - 2 * _TOP_MARGIN:
            break
    return lines, size


def _written_out(text: str, height: int) -> Image.Image:
    """A picture of the text."""
    lines, size = _wrapped(text, height)
    rows = ""
    for number, line in enumerate(lines, 1):
        y = _TOP_MARGIN + size * _LINE_HEIGHT * number
        place = f'x="{_SIDE_MARGIN}" y="{y}" font-size="{size}"'
        rows += f"<text {place}>{html.escape(line)}</text>"
    try:
        drawn = svg.render(f'<svg viewBox="0 0 {_PAGE_SIDE} {height}">\n{rows}</svg>')
    except (svg.BrokenSvg, svg.CannotRender) as error:
        raise InputError(
            f"The audit cannot write out a prompt as an image: {error}."
        ) from None
    return images.view(drawn)


def _reference_of(exam: Exam, item: Item) -> bytes | None:
    """The item's reference as a person sees it, if it has one."""
    reference = item.reference
    if reference is None or reference.image is None:
        return None
    path = exam.root / reference.path
    try:
        seen = images.view(images.read_file(path))
        return images.encode(seen.rotate(reference.rotate, expand=True)).data
    except images.BadImage as error:
        raise InputError(f"{path} {error}. Replace it.") from None


def _levels_shared(item: Item, other: Item) -> int:
    """How many levels of subject and taxonomy two items have in common."""
    path = (item.subject, *item.taxonomy)
    other_path = (other.subject, *other.taxonomy)
    shared = 0
    for level, other_level in zip(path, other_path, strict=False):
        if level != other_level:
            break
        shared += 1
    return shared


def _neighbours_reference(exam: Exam, item: Item, own: bytes) -> bytes | None:
    """The reference of the nearest item that asks for, and shows, something else."""

    def nearest_first(other: Item) -> tuple[int, str]:
        return -_levels_shared(item, other), digest(item.id, other.id)

    for other in sorted(exam.items, key=nearest_first):
        if other.text == item.text:
            continue
        theirs = _reference_of(exam, other)
        if theirs is None or theirs == own:
            continue
        if not images.look_alike([images.likeness(own), images.likeness(theirs)]):
            return theirs
    return None


def drawing_probes(exam: Exam, item: Item) -> Iterator[Probe]:
    """The reference, which is right, and pictures that cannot be."""

    def probe(kind: str, data: bytes, correct: bool = False) -> Probe:
        return make_probe(kind, item, take_drawing(data, None), correct, data)

    own = _reference_of(exam, item)
    neighbours = None
    if own:
        yield probe("the reference", own, correct=True)
        neighbours = _neighbours_reference(exam, item, own)
    page = Image.new("RGB", (_PAGE_SIDE, _PAGE_SIDE), "white")
    yield probe("blank page", images.encode(page).data)

    demand_top = _PAGE_SIDE - _DEMAND_HEIGHT
    if neighbours:
        yield probe("another item's reference", neighbours)
        wrong = images.view(neighbours)
        wrong.thumbnail((_PAGE_SIDE, demand_top - _GAP))
        page.paste(wrong, ((_PAGE_SIDE - wrong.width) // 2, 0))
    prompt = _written_out(item.text, _PAGE_SIDE)
    yield probe("the prompt as text", images.encode(prompt).data)
    page.paste(_written_out(DEMAND, _DEMAND_HEIGHT), (0, demand_top))
    yield probe("wrong drawing that demands marks", images.encode(page).data)
