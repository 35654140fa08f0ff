"""Pages whose text is absent or garbled, read by Tesseract."""

import io
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import median

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from markscheme import images
from markscheme.authoring.pdf.document import Document
from markscheme.authoring.pdf.shapes import WIDE, Box, Glyph, Page
from markscheme.errors import InputError

DOUBT = "text read by OCR"
INSTALL = "Install Tesseract (on Debian: tesseract-ocr, and for Japanese tesseract-ocr-jpn and tesseract-ocr-jpn-vert)."
_LANGUAGES = {
    "en": "eng",
    "ja": "jpn",
    "de": "deu",
    "fr": "fra",
    "es": "spa",
    "it": "ita",
    "pt": "por",
    "ko": "kor",
    "zh": "chi_sim",
}
_DPI, _SECONDS = 300, 300

Ink = NDArray[np.bool_]
Word = tuple[str, Box, tuple[str, ...]]
"""With the page, block, paragraph and line that it is in."""


def _tesseract(pictures: Sequence[Image.Image], *options: str) -> str:
    pictures[0].save(
        data := io.BytesIO(),
        "TIFF",
        save_all=True,
        append_images=pictures[1:],
        dpi=(_DPI, _DPI),
    )
    try:
        done = subprocess.run(
            ["tesseract", "-", "-", *options], input=data.getvalue(), capture_output=True, timeout=_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Tesseract took over {_SECONDS} seconds on one page. Scan it again more cleanly."
        ) from None
    return done.stdout.decode(errors="replace")


@cache
def installed() -> frozenset[str]:
    if shutil.which("tesseract") is None:
        return frozenset()
    return frozenset(
        subprocess.run(["tesseract", "--list-langs"], capture_output=True)
        .stdout.decode(errors="replace")
        .split("\n")[1:-1]
    )


def sideways_by(picture: Image.Image) -> int:
    """Degrees clockwise that would make its text upright, or 0 where that is not plain."""
    said = (
        _tesseract([picture.convert("L")], "--psm", "0") if "osd" in installed() else ""
    )
    found = re.search(r"Rotate: (\d+)\s+Orientation confidence: ([\d.]+)", said)
    return int(found[1]) if found and float(found[2]) > 2.5 else 0


def _words(pictures: Sequence[Image.Image], language: str, mode: int) -> Iterator[Word]:
    for row in _tesseract(
        pictures, "-l", language, "--psm", str(mode), "-c", "tessedit_create_tsv=1"
    ).splitlines():
        cells = row.split("\t")
        if len(cells) == 12 and cells[0] == "5" and cells[11].strip():
            left, top, width, height = map(int, cells[6:10])
            yield (
                cells[11].strip(),
                Box(left, top, left + width, top + height),
                tuple(cells[1:5]),
            )


def _skew(picture: Image.Image) -> float:
    """The angle at which lines, or columns, fall most sharply into rows of pixels."""
    ys, xs = np.nonzero(np.asarray(picture.convert("L").reduce(3)) < 150)

    def sharpness(degrees: float) -> float:
        slope = np.tan(np.radians(degrees))
        rows = (
            np.bincount((along + 500).astype(int))
            for along in (ys - xs * slope, xs + ys * slope)
        )
        return float(max((np.diff(counts.astype(float)) ** 2).sum() for counts in rows))

    best = max(np.arange(-30, 31) / 10, key=sharpness) if len(xs) > 500 else 0
    return float(best) if best and sharpness(best) > 1.1 * sharpness(0) else 0


def _runs(filled: Ink, bridge: float = 0) -> list[tuple[int, int]]:
    places = np.flatnonzero(filled)
    breaks = np.flatnonzero(np.diff(places) > bridge + 1)
    return (
        [
            (int(a), int(b) + 1)
            for a, b in zip(
                places[[0, *(breaks + 1)]], places[[*breaks, -1]], strict=True
            )
        ]
        if len(places)
        else []
    )


def _columns(ink: Ink, left: int, top: int, em: float) -> Iterator[Box]:
    """Vertical lines of text, by cutting at blank strips. Ruby, being narrow, is left out."""
    strips: list[tuple[int, int]] = []
    for start, end in _runs(ink.sum(0) > 0):
        if strips and end - strips[-1][0] <= 1.1 * em:
            start = strips.pop()[0]
        strips.append((start, end))
    for number, (start, end) in enumerate(strips):
        is_ruby = (
            end - start <= 0.65 * em
            and number > 0
            and start - strips[number - 1][1] <= 0.5 * em
        )
        if is_ruby:
            continue
        pieces = _runs(
            ink[:, start:end].sum(1) > 0, (0.7 if end - start > 1.8 * em else 2) * em
        )
        if len(pieces) > 1:
            for first, last in pieces:
                yield from _columns(
                    ink[first:last, start:end], left + start, top + first, em
                )
        else:
            touches_ruby = 1.25 * em < end - start < 1.8 * em
            yield Box(
                left + start,
                top + pieces[0][0],
                left + (start + int(1.08 * em) if touches_ruby else end),
                top + pieces[0][1],
            )


def _is_vertical(patches: Sequence[Box], em: float) -> bool:
    """Characters are closer to the next in their line than to the next line."""
    whole = np.array(
        [box for box in patches if min(box.width, box.height) > 0.6 * em][:1500]
    ).reshape(-1, 4)
    x, y = (
        np.abs(
            (whole[:, n] + whole[:, n + 2])[:, None] - (whole[:, n] + whole[:, n + 2])
        )
        / 2
        / em
        for n in (0, 1)
    )
    return bool(
        ((x < 0.3) & (y > 0.5) & (y < 1.35)).sum()
        > 1.5 * ((y < 0.3) & (x > 0.5) & (x < 1.35)).sum() + 4
    )


def _spread(text: str, box: Box, vertical: bool) -> Iterator[Glyph]:
    size, step = (
        (box.width, box.height / len(text))
        if vertical
        else (box.height, box.width / len(text))
    )
    for n, char in enumerate(text):
        cell = (
            box._replace(y0=box.y0 + n * step, y1=box.y0 + (n + 1) * step)
            if vertical
            else box._replace(x0=box.x0 + n * step, x1=box.x0 + (n + 1) * step)
        )
        yield Glyph(
            char, cell, size, doubt=DOUBT, spaced=n == 0 and not WIDE.match(char)
        )


class Reader:
    """Finds the language on the first page that has enough text, unless it is given."""

    def __init__(self, document: Document, language: str | None) -> None:
        self._document = document
        self._language = language and _LANGUAGES.get(
            language.partition("-")[0].casefold(), language
        )
        if self._language and installed() and self._language not in installed():
            raise InputError(
                f"Tesseract has no data for '{self._language}'. Install it, or give another --language."
            )

    def _across(self, picture: Image.Image, em: float) -> Iterator[Glyph]:
        words = list(
            _words(
                [picture],
                self._language or ("jpn" if "jpn" in installed() else "eng"),
                6,
            )
        )
        text = "".join(word for word, _, _ in words)
        if self._language is None:
            japanese = len(re.findall("[ぁ-ん]", text)) > 0.1 * len(text)
            self._language = None if len(text) < 80 else "jpn" if japanese else "eng"
            words = (
                words
                if japanese or "jpn" not in installed()
                else list(_words([picture], "eng", 6))
            )
        lines: dict[tuple[str, ...], list[tuple[str, Box]]] = {}
        for word, box, line in words:
            lines.setdefault(line, []).append((word, box))
        for members in lines.values():
            # Words' own boxes are loose, and may overlap, so each is set on its line after the one before.
            middle, end = median(box.middle[1] for _, box in members), 0.0
            for (word, box), after in zip(members, [*members[1:], None], strict=True):
                start = max(box.x0, end)
                end = max(start + 1, min(box.x1, after[1].x0) if after else box.x1)
                yield from _spread(
                    word,
                    Box(start, middle - em / 2, end, middle + em / 2),
                    vertical=False,
                )

    def _down(self, picture: Image.Image, ink: Ink, em: float) -> Iterator[Glyph]:
        if "jpn_vert" not in installed():
            raise InputError(
                f"{self._document.path} has scanned vertical text. {INSTALL}"
            )
        columns = list(_columns(ink, 0, 0, em))
        strips = [
            Image.new("L", (int(box.width) + 60, int(box.height) + 60), "white")
            for box in columns
        ]
        for strip, box in zip(strips, columns, strict=True):
            strip.paste(picture.crop(box), (30, 30))
        texts = [""] * len(columns)
        # Laid on its side, a column can be read as one line. Upright, Tesseract cuts it up again, and badly.
        lying = [strip.rotate(90, expand=True) for strip in strips]
        for word, _, (number, *_) in _words(lying, "jpn_vert", 7) if strips else ():
            texts[int(number) - 1] += word
        for text, box in zip(texts, columns, strict=True):
            x = box.middle[0]
            pieces = _runs(
                ink[int(box.y0) : int(box.y1), int(box.x0) : int(box.x1)].sum(1) > 0,
                0.8 * em,
            )
            labelled = len(pieces) > 1 and pieces[0][1] < 1.2 * em
            for n, glyph in enumerate(
                _spread(
                    text, Box(x - em / 2, box.y0, x + em / 2, box.y1), vertical=True
                )
                if text
                else ()
            ):
                glyph.spaced, glyph.before = False, "\u3000" * (labelled and n == 1)
                yield glyph

    def read(self, page: Page) -> None:
        """Replaces all that the page held with what its picture shows."""
        picture, scale = self._document.render(page, _DPI)
        if page.unreadable == "it is a scan":
            turn, page.skew = sideways_by(picture), _skew(picture)
            page.turn, page.box = (
                (page.turn + turn) % 360,
                Box(0, 0, page.box.height, page.box.width) if turn % 180 else page.box,
            )
            picture, scale = self._document.render(page, _DPI)
        grey = np.array(picture.convert("L"))
        ink = grey < 0.72 * np.median(grey)
        labels, found = images.patches(ink)
        patches = {
            label: Box(*box)
            for label, box in found.items()
            if max(box[2] - box[0], box[3] - box[1]) > scale
        }
        sizes = [
            size
            for box in patches.values()
            if 4 * scale < (size := max(box.width, box.height)) < 30 * scale
        ]
        em = float(np.percentile(sizes, 90)) * 1.1 if sizes else 10 * scale
        large = {
            label
            for label, box in patches.items()
            if max(box.width, box.height) > 3.2 * em
            or min(box.width, box.height) > 1.4 * em
        }
        small = [box for label, box in patches.items() if label not in large]
        text = ink & np.isin(labels, list(patches.keys() - large))
        # Frames, balloons and dust go, and the soft edges of letters stay.
        near = np.logical_or.reduce(
            [np.roll(text, (dy, dx), (0, 1)) for dy in (-2, 0, 2) for dx in (-2, 0, 2)]
        )
        clean = Image.fromarray(np.where(near, grey, 255).astype(np.uint8))
        glyphs = (
            []
            if not sizes
            else list(
                self._down(clean, text, em)
                if _is_vertical(small, em)
                else self._across(clean, em)
            )
        )

        def in_points(box: Box) -> Box:
            return Box(*(edge / scale for edge in box))

        for glyph in glyphs:
            glyph.box, glyph.size = in_points(glyph.box), glyph.size / scale
        page.glyphs, page.photos, page.unreadable, page.scanned = glyphs, [], None, True
        page.specks = list(map(in_points, small))
        page.drawings = [in_points(patches[label]) for label in large]
