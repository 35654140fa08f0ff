"""Opening a PDF, and taking its pages apart."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from PIL import Image

from markscheme import limits
from markscheme.authoring.pdf.shapes import Box, Glyph, Page, around
from markscheme.errors import InputError, missing_extra
from markscheme.files.text import read_bytes

try:
    import pypdfium2 as pdfium
    import pypdfium2.raw as raw
except ImportError:
    raise missing_extra("Reading a PDF", "pdf") from None

UNMAPPED = "glyphs with no known character"
_SYMBOL_FONT = re.compile(
    r"Math|Symbol|Pi(?![a-z])|MT-?Extra|dings|Dingbat|CM(?:SY|EX|MI)|MS[AB]M|Euclid|GreekwithM"
)
_BOLD_FONT = re.compile(r"bold|black|heavy|futo|demi", re.I)
_MOJIBAKE = re.compile("[ÃÂãâ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹Œ‘’“”•–—˜™š›œ]|[縺繧繝]")
_MOST_PIXELS = 24_000_000


def _normal(char: str) -> str:
    """Radicals, ligatures and vertical forms stand for ordinary characters."""
    if not re.match(
        "[\u2e80-\u2fdf\ufb00-\ufb06\ufe10-\ufe4f\U0001d400-\U0001d7ff]", char
    ):
        return {"\x02": "-", "\ufffe": "-", "\xad": "-"}.get(char, char)
    return {"⻑": "長", "⻄": "西", "⻘": "青", "⺠": "民", "⻝": "食", "⻩": "黄"}.get(
        char
    ) or unicodedata.normalize("NFKC", char)


def _doubt(char: str, font: str, unmapped: bool, ink: Box, size: float) -> str | None:
    if (
        unmapped
        or char == "\ufffd"
        or unicodedata.category(char[0]) in ("Co", "Cc", "Cn", "Cs")
    ):
        return UNMAPPED
    if _SYMBOL_FONT.search(font) and char < "\u0370":
        return "a symbol font"
    # A font may say 1 where it draws a plus, whatever its name.
    squat_digit = (
        char.isdigit()
        and char.isascii()
        and 0 < ink.height < max(0.4 * size, ink.width * 0.95 + 0.05 * size)
    )
    wide_stop = char in ",." and min(ink.width, ink.height) > 0.4 * size
    return (
        "glyphs that are not shaped like their characters"
        if squat_digit or wide_stop
        else None
    )


def _glyphs(text: Any) -> Iterator[Glyph]:
    """In the PDF's own coordinates, with y upward."""
    spaced = False
    name, matrix, x, y = (
        ctypes.create_string_buffer(200),
        raw.FS_MATRIX(),
        ctypes.c_double(),
        ctypes.c_double(),
    )
    for index in range(text.count_chars()):
        code, unmapped = (
            raw.FPDFText_GetUnicode(text, index),
            raw.FPDFText_HasUnicodeMapError(text, index) == 1,
        )
        if (
            0xD800 <= code < 0xDC00
            and 0xDC00 <= (low := raw.FPDFText_GetUnicode(text, index + 1)) < 0xE000
        ):
            code = 0x10000 + ((code - 0xD800) << 10) + low - 0xDC00
        char = "\ufffd" if 0xD800 <= code < 0xDC00 or code > 0x10FFFF else chr(code)
        if 0xDC00 <= code < 0xE000 or (char.isspace() and not unmapped):
            spaced = char == " " and not raw.FPDFText_IsGenerated(text, index)
            continue
        raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
        angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) * 90 % 360
        ink, box = (
            Box(*text.get_charbox(index)),
            Box(*text.get_charbox(index, loose=True)),
        )
        if not size > 0.5:
            continue
        # The em square, since fonts disagree widely on their ascent and descent.
        squares = {
            0: box._replace(y0=y.value - 0.15 * size, y1=y.value + 0.85 * size),
            90: box._replace(x0=x.value - 0.85 * size, x1=x.value + 0.15 * size),
            180: box._replace(y0=y.value - 0.85 * size, y1=y.value + 0.15 * size),
            270: box._replace(x0=x.value - 0.15 * size, x1=x.value + 0.85 * size),
        }
        box = (
            squares[angle]
            if squares[angle].grown(0.1 * size).holds(ink) or not ink.width
            else box
        )
        font, char = (
            name.value.decode("latin-1").rpartition("+")[2],
            _normal(char) if not unmapped else "\ufffd",
        )
        doubt = _doubt(char, font, unmapped, ink.flow(angle in (90, 270)), size)
        yield Glyph(
            "\ufffd" if doubt == UNMAPPED else char,
            box,
            size,
            bool(_BOLD_FONT.search(font)),
            angle,
            doubt,
            spaced,
        )
        spaced = False


def _invisible(shape: Any) -> bool:
    fill, stroke, colour = (
        ctypes.c_int(),
        ctypes.c_int(),
        [ctypes.c_uint() for _ in range(4)],
    )
    raw.FPDFPath_GetDrawMode(shape, fill, stroke)
    for drawn, read in (
        (stroke, raw.FPDFPageObj_GetStrokeColor),
        (fill, raw.FPDFPageObj_GetFillColor),
    ):
        if drawn.value and not (
            read(shape, *colour)
            and (min(c.value for c in colour[:3]) > 250 or not colour[3].value)
        ):
            return False
    return True


def _objects(page: Any) -> Iterator[tuple[Any, Box]]:
    above: list[Any] = []
    for each in page.get_objects():
        del above[each.level :]
        if each.type == raw.FPDF_PAGEOBJ_FORM:
            above.append(each.get_matrix())
        elif each.type != raw.FPDF_PAGEOBJ_PATH or not _invisible(each):
            bounds = each.get_bounds()
            for matrix in reversed(above):
                bounds = matrix.on_rect(*bounds)
            yield each, Box(*bounds)


def _upright(frame: Box, turn: int) -> Callable[[Box], Box]:
    def placed(box: Box) -> Box:
        box, width, height = (
            Box(
                box.x0 - frame.x0,
                frame.y1 - box.y1,
                box.x1 - frame.x0,
                frame.y1 - box.y0,
            ),
            frame.width,
            frame.height,
        )
        for _ in range(turn // 90):
            box, width, height = (
                Box(height - box.y1, box.x0, height - box.y0, box.x1),
                height,
                width,
            )
        return box

    return placed


class Document:
    def __init__(self, path: Path) -> None:
        self.path, data = path, read_bytes(path, limits.PDF_BYTES)
        if b"%PDF-" not in data[:1024]:
            raise InputError(f"{path} is not a PDF. Download or export it again.")
        # The library would repair a file that is cut off, and quietly lose its last pages.
        if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-4096:]:
            raise InputError(
                f"{path} is cut off before its end. Download or export it again."
            )
        try:
            self._pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if re.search("password|security", str(error), re.I):
                raise InputError(
                    f"{path} is encrypted. Open it with its password, and save a copy that needs none."
                ) from None
            raise InputError(
                f"{path} is damaged. Download or export it again."
            ) from None
        if len(self._pdf) > limits.PDF_PAGES:
            raise InputError(
                f"{path} has {len(self._pdf):,} pages, over the limit of {limits.PDF_PAGES}. Split it."
            )
        self._rendered: dict[tuple[int, int, float, float], Image.Image] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pdf.close()

    def pages(self) -> Iterator[Page]:
        for index in range(len(self._pdf)):
            try:
                yield self._page(index)
            except pdfium.PdfiumError:
                raise InputError(
                    f"{self.path}, page {index + 1} is damaged. Download or export the file again."
                ) from None

    def _page(self, index: int) -> Page:
        page, where = self._pdf[index], f"{self.path}, page {index + 1}"
        frame = Box(*page.get_bbox())
        if (
            not 10
            < min(frame.width, frame.height)
            <= max(frame.width, frame.height)
            <= limits.PDF_POINTS
        ):
            raise InputError(
                f"{where} is {frame.width:.0f} by {frame.height:.0f} points; the limit is {limits.PDF_POINTS:,}. Print it to a usual size."
            )
        text = page.get_textpage()
        if (
            max(raw.FPDFPage_CountObjects(page), text.count_chars())
            > limits.PDF_PAGE_OBJECTS
        ):
            raise InputError(
                f"{where} has over the limit of {limits.PDF_PAGE_OBJECTS:,} shapes or characters. Print it as an image."
            )
        glyphs = [glyph for glyph in _glyphs(text) if frame.holds(glyph.box)]
        turn = (
            Counter(glyph.angle for glyph in glyphs).most_common(1)[0][0]
            if len(glyphs) > 20
            else page.get_rotation()
        )
        placed = _upright(frame, turn)
        # Bold is often faked by printing a glyph several times over.
        unique = {
            (g.text, round(g.box.x0), round(g.box.y0)): replace(
                g, box=placed(g.box), angle=(g.angle - turn) % 360
            )
            for g in glyphs
        }
        result, hidden = Page(index, placed(frame), turn, list(unique.values())), 0
        for each, box in _objects(page):
            if each.type == raw.FPDF_PAGEOBJ_TEXT:
                hidden += (
                    raw.FPDFTextObj_GetTextRenderMode(each)
                    == raw.FPDF_TEXTRENDERMODE_INVISIBLE
                )
            elif box.gap(frame) < 0:
                (
                    result.photos
                    if each.type == raw.FPDF_PAGEOBJ_IMAGE
                    else result.drawings
                ).append(placed(box))
        covered = around(result.photos or [Box(0, 0, 0, 0)])
        garbled = sum(glyph.doubt == UNMAPPED for glyph in glyphs) + 2 * len(
            _MOJIBAKE.findall("".join(g.text for g in glyphs))
        )
        if covered.width * covered.height > 0.5 * frame.width * frame.height and (
            hidden or len(glyphs) < 20
        ):
            result.unreadable = "it is a scan"
        elif garbled > 0.15 * len(glyphs):
            result.unreadable = "its text layer is garbled"
        elif len(glyphs) < 20 and len(result.drawings) > 200:
            result.unreadable = "its letters are drawn as shapes"
        for match in _MOJIBAKE.finditer(
            "".join(glyph.text[0] for glyph in result.glyphs)
        ):
            result.glyphs[match.start()].doubt = "mojibake"
        return result

    def render(self, page: Page, dpi: int) -> tuple[Image.Image, float]:
        """The upright page without its annotations, and its pixels to a point."""
        scale = min(
            dpi / 72, math.sqrt(_MOST_PIXELS / page.box.width / page.box.height)
        )
        if (key := (page.index, page.turn, page.skew, scale)) not in self._rendered:
            source = self._pdf[page.index]
            image = source.render(
                scale,
                (page.turn - source.get_rotation()) % 360,
                draw_annots=False,
                may_draw_forms=False,
            ).to_pil()
            image = image.convert("RGB")
            self._rendered = {
                key: image.rotate(
                    page.skew, Image.Resampling.BICUBIC, fillcolor="white"
                )
                if page.skew
                else image
            }
        return self._rendered[key], scale
