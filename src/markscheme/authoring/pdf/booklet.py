"""A PDF's questions as drafts: their text where it can be trusted, and else their picture."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from markscheme import images
from markscheme.authoring.drafts import Draft, Drafts, Excerpt
from markscheme.authoring.options import Options, choices_in, find_options, set_labels
from markscheme.authoring.pdf import ocr
from markscheme.authoring.pdf.document import Document
from markscheme.authoring.pdf.layout import Line, read_lines, readable_pages
from markscheme.authoring.pdf.questions import Part, find_questions
from markscheme.authoring.pdf.shapes import WIDE, Box, Page, around
from markscheme.errors import InputError, some
from markscheme.exams.figures import as_words
from markscheme.notation.numbering import label_at

_DPI = 160
_APART = re.compile(r"別冊|別紙|separate (?:booklet|insert)|reference tables?", re.I)
_ELSEWHERE = re.compile(r"図に示す|(?:figure|diagram|graph) (?:below|above)", re.I)


def _goes_on(last: Line, line: Line) -> bool:
    """Whether a line is the rest of the one before, which wrapped."""
    if last.figure or line.figure or "\t" in line.text or last.panel != line.panel:
        return False
    label = label_at(line.text)
    if label and (not label.style.startswith("bare") or last.text[-1] in ".?。"):
        return False
    if (last.page, last.column) == (
        line.page,
        line.column,
    ) and line.flow.y0 - last.flow.y1 > 1.6 * line.size:
        return False
    word = (
        1.5
        if WIDE.search(line.text[:8])
        else 0.55 * len(line.text.partition(" ")[0]) + 1
    )
    return last.short_by < word or (
        last.text[-1] not in ".?:。）)"
        and last.flow.width > 15 * last.size
        and line.text[0].islower()
    )


def _paragraphs(lines: Sequence[Line], shown: Callable[[Line], str]) -> list[str]:
    result: list[str] = []
    for n, line in enumerate(lines):
        text = shown(line) if line.figure else as_words(line.text)
        if n and result[-1] and _goes_on(lines[n - 1], line):
            tight = (
                result[-1].endswith("-")
                or WIDE.match(result[-1][-1])
                or WIDE.match(text[0])
                or text.startswith("<")
            )
            result[-1] += text if tight else f" {text}"
        else:
            result.append(text)
    return result


def _joined(paragraphs: Sequence[str]) -> str:
    return "\n".join(
        paragraph.replace("\t", "  ") for paragraph in paragraphs if paragraph
    ).strip()


@dataclass(frozen=True)
class _Read:
    crops: list[str]
    text: str
    """As the page has it, trusted or not."""
    shown: str
    """What a candidate gets, apart from `options`."""
    options: dict[str, str]
    labels: list[str]
    flags: list[str]

    @property
    def trusted(self) -> bool:
        return self.crops[0] not in self.shown


class _Booklet:
    def __init__(
        self,
        document: Document,
        drafts: Drafts,
        lines: Sequence[Line],
        heads: dict[int, list[Box]],
        prefix: str,
    ) -> None:
        self._document, self._drafts, self._lines, self._heads, self._prefix = (
            document,
            drafts,
            lines,
            heads,
            prefix,
        )

    def cut(self, page: Page, box: Box, own: Sequence[Line]) -> Image.Image:
        """With other lines and running heads painted out."""
        picture, scale = self._document.render(page, _DPI)
        box = box.grown(4)
        box = Box(
            max(0, box.x0),
            max(0, box.y0),
            min(page.box.x1, box.x1),
            min(page.box.y1, box.y1),
        )
        crop = picture.crop(tuple(round(edge * scale) for edge in box))  # type: ignore[arg-type]
        ours = {line.box for line in own}
        for other in (
            *self._heads.get(page.index, ()),
            *(x.box for x in self._lines if x.page is page and x.box not in ours),
        ):
            if other.gap(box) < 0 and all(other.gap(each) > -2 for each in ours):
                edges = (
                    other.x0 - box.x0,
                    other.y0 - box.y0,
                    other.x1 - box.x0,
                    other.y1 - box.y0,
                )
                ImageDraw.Draw(crop).rectangle(
                    [edge * scale for edge in edges], "white"
                )
        return ImageOps.expand(crop, 6, "white")

    def save(self, folder: str, name: str, picture: Image.Image) -> str:
        return self._drafts.add_file(
            f"{folder}/{self._prefix.replace('/', '-')}{name}.png",
            images.encode(picture).data,
        )

    def _crops(self, part: Part) -> list[str]:
        pieces = [
            list(piece)
            for _, piece in groupby(
                part.lines, lambda line: (line.page.index, line.column)
            )
        ]
        return [
            self.save(
                "crops",
                part.name + f"-{n}" * (n > 1),
                self.cut(piece[0].page, around(x.frame or x.box for x in piece), piece),
            )
            for n, piece in enumerate(pieces, 1)
        ]

    def _figure(self, part: Part, line: Line) -> str:
        assert line.figure is not None
        picture = self.cut(line.page, line.box, [line])
        turn = line.figure.turn or (
            ocr.sideways_by(picture)
            if line.figure.photo and min(picture.size) > 250
            else 0
        )
        number = [each for each in part.lines if each.figure].index(line) + 1
        return f"![]({self.save('figures', f'{part.name}-{number}', picture.rotate(-turn, expand=True))})"

    def read(self, part: Part, asks: bool) -> _Read:
        lines = [
            replace(x, text=x.text[part.skip :])
            if n == part.heading and part.skip
            else x
            for n, x in enumerate(part.lines)
        ]
        lines = [line for line in lines if line.text or line.figure]
        doubts = sorted({doubt for line in lines for doubt in line.doubts})
        plain = _paragraphs(lines, lambda _: "")
        found = choices_in(plain) if asks else None
        inside = [run.text for line in lines if line.figure for run in line.figure.runs]
        pieces = sorted(
            piece
            for text in (*inside, *plain)
            for piece in text.split("\t")
            if re.match(r"[(（ア-コ①-⑨]", piece)
        )
        drawn = find_options(pieces) if asks and inside else None
        if drawn and len(drawn.texts) > (len(found.texts) if found else 2):
            found, doubts = drawn, [*doubts, "options that are in a figure"]
        if found and not doubts and not _is_simple(found, plain):
            doubts.append("options that are not plain lines of text")
        others = [
            text
            for n, text in enumerate(plain)
            if not (found and found.first <= n <= found.last)
        ]
        if sum(map(_has_columns, others)) > 1:
            doubts.append("columns of text that would lose their places")
        crops, flags, labels = (
            self._crops(part),
            list(part.flags),
            list(found.texts) if found else [],
        )
        if (
            _ELSEWHERE.search("".join(plain))
            and not part.group
            and not any(line.figure for line in lines)
            and not doubts
        ):
            flags.append(
                "It speaks of a figure that was not found on its page. Attach it."
            )
        if _APART.search("".join(plain)):
            flags.append(
                "It speaks of a separate booklet or sheet. Attach what it needs from there."
            )
        if doubts:
            flags.append(
                f"Its text is suspect, so the candidate gets the page crop. It has {some(doubts)}."
            )
            turned = [
                self._figure(part, line)
                for line in lines
                if line.figure and line.figure.turn
            ]
            return _Read(
                crops,
                _joined(plain),
                "\n\n".join([*(f"![]({crop})" for crop in crops), *turned]),
                {},
                labels,
                flags,
            )
        shown = _paragraphs(lines, lambda line: self._figure(part, line))
        if found:
            shown = [*shown[: found.first], *shown[found.last + 1 :]]
        options = (
            {label: _joined([text]) for label, text in found.texts.items()}
            if found
            else {}
        )
        return _Read(crops, _joined(plain), _joined(shown), options, labels, flags)


def _has_columns(text: str) -> bool:
    label = label_at(text)
    return (
        "\t" in text[label.end if label and not label.style.startswith("bare") else 0 :]
    )


def _is_simple(options: Options, paragraphs: Sequence[str]) -> bool:
    among = paragraphs[options.first : options.last + 1]
    trailing = paragraphs[options.last + 1 : options.last + 2]
    ragged = any(
        "\t" in text for text in (*trailing, *options.texts.values()) if "―" not in text
    ) or (options.side_by_side and any(trailing))
    return (
        all(options.texts.values())
        and all(label_at(text) for text in among)
        and not ragged
    )


def _mend_labels(scanned: Sequence[Draft]) -> None:
    """OCR often misses a lone label, and the questions that it read whole show what the others have."""
    counted = Counter(
        tuple(draft.labels) for draft in scanned if len(draft.labels) > 2
    ).most_common(1)
    for draft in (
        scanned if counted and counted[0][1] > max(1, len(scanned) / 3) else ()
    ):
        usual = list(counted[0][0])
        if draft.labels != usual and re.search(
            r"選[べび]|どれか|\bwhich\b", draft.review["text"].replace("\n", ""), re.I
        ):
            draft.fields["labels"] = usual
            draft.flag(
                "Its options were not all read, so it was given the booklet's usual labels."
            )


def read_pdf(
    path: Path, drafts: Drafts, prefix: str, language: str | None
) -> tuple[list[Draft], dict[str, Excerpt]]:
    """The drafts, and each shared passage's crops and text."""
    with Document(path) as document:
        pages = readable_pages(document, language)
        lines, heads = read_lines(pages)
        booklet = _Booklet(document, drafts, lines, heads, prefix)
        questions, shared = find_questions(lines, drafts.notes)
        unread = [page for page in pages if page.unreadable]
        if unread:
            drafts.notes.append(
                f"Page {some([str(page.index + 1) for page in unread])} needs OCR, as {unread[-1].unreadable}. {ocr.INSTALL}"
            )
        if not questions:
            drafts.notes.append(
                "No numbered questions were found, so each page is one draft."
            )
        passages, made = (
            {
                name: [booklet.read(part, asks=False) for part in parts]
                for name, parts in shared.items()
            },
            [],
        )
        drafts.groups |= {
            prefix + name: "\n\n".join(read.shown for read in reads)
            for name, reads in passages.items()
        }
        for part in questions:
            read, before = (
                booklet.read(part, asks=True),
                passages.get(part.group or "", []),
            )
            draft = Draft(
                part.number, {"id": prefix + part.name, "question": read.shown}
            )
            draft.fields |= ({"group": prefix + part.group} if part.group else {}) | (
                {"options": read.options} if read.options else {}
            )
            set_labels(draft, read.text, read.labels)
            crops = [crop for each in (*before, read) for crop in each.crops]
            draft.review.update(
                source=f"{path.name}, page {part.lines[0].page.index + 1}",
                crops=crops,
                text=read.text,
            )
            draft.review["passage"] = "\n".join(
                each.text for each in before if not each.trusted
            )
            for flag in (flag for each in (*before, read) for flag in each.flags):
                draft.flag(flag)
            draft.fields |= (
                {"language": "ja"} if re.search("[ぁ-ん]{2}", read.text) else {}
            )
            made.append(draft)
        _mend_labels(
            [
                draft
                for draft, part in zip(made, questions, strict=True)
                if part.lines[0].page.scanned
            ]
        )
        for page in (
            unread
            if questions
            else [page for page in pages if page.glyphs or page.drawings or page.photos]
        ):
            own = [line for line in lines if line.page is page]
            crop = booklet.save(
                "crops", f"page-{page.index + 1}", booklet.cut(page, page.box, own)
            )
            made.append(
                Draft(
                    (),
                    {
                        "id": f"{prefix}page-{page.index + 1}",
                        "question": f"![]({crop})",
                    },
                )
            )
            made[-1].review.update(
                source=f"{path.name}, page {page.index + 1}",
                crops=[crop],
                text=_joined(_paragraphs(own, lambda _: "")),
            )
            made[-1].flag(
                "It is a whole page, in which no question could be told apart."
            )
    if not made:
        raise InputError(
            f"{path} has only blank pages. Check that it is the right file."
        )
    return made, {
        prefix + name: Excerpt(
            [c for r in reads for c in r.crops],
            "\n".join(r.text for r in reads),
        )
        for name, reads in passages.items()
        if reads
    }
