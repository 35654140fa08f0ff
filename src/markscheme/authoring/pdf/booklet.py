"""A PDF's questions as drafts."""

import re
from collections.abc import Sequence
from pathlib import Path

from markscheme.authoring.drafts import Draft, Drafts, Excerpt, image_link
from markscheme.authoring.joining import usual_labels
from markscheme.authoring.options import SURE_SERIES, set_labels
from markscheme.authoring.pdf import ocr
from markscheme.authoring.pdf.crops import Cropper
from markscheme.authoring.pdf.document import Document
from markscheme.authoring.pdf.layout import read_layout
from markscheme.authoring.pdf.paragraphs import as_text, paragraphs_of
from markscheme.authoring.pdf.parts import ASKS_WHICH, Part
from markscheme.authoring.pdf.questions import find_questions
from markscheme.authoring.pdf.shapes import Page
from markscheme.authoring.pdf.showing import ShownPart, show_part
from markscheme.errors import InputError, some

# Two hiragana together, which no other language has: "です"
_JAPANESE = re.compile("[ぁ-ん]{2}")


def _mend_labels(scanned: Sequence[Draft]) -> None:
    """Gives the booklet's usual labels to scanned questions that seem to lack some.

    OCR often misses a lone label, and the questions that it read whole show what the
    others have.
    """
    read_whole = [draft for draft in scanned if len(draft.labels) >= SURE_SERIES]
    usual, times = usual_labels(read_whole, among=len(scanned))
    if times <= 1:
        return
    for draft in scanned:
        text = draft.review["text"].replace("\n", "")
        if draft.labels != usual and ASKS_WHICH.search(text):
            draft.fields["labels"] = usual
            draft.flag(
                "Its options were not all read, "
                "so it was given the booklet's usual labels."
            )


def _excerpt(passage: Sequence[ShownPart]) -> Excerpt:
    """The crops and the text of all the parts of one passage."""
    crops = []
    for part in passage:
        crops += part.crops
    return Excerpt(crops, "\n".join(part.text for part in passage))


class _Drafter:
    """Makes the drafts of one PDF, and adds their pictures and passages to `drafts`."""

    def __init__(
        self, document: Document, pages: Sequence[Page], drafts: Drafts, prefix: str
    ) -> None:
        self.layout = read_layout(pages)
        self._cropper = Cropper(document, self.layout, drafts, prefix)
        self._file_name = document.path.name
        self._drafts = drafts
        self._prefix = prefix
        self._passages: dict[str, list[ShownPart]] = {}

    def add_passage(self, name: str, parts: Sequence[Part]) -> None:
        """Adds a group's passage, which must be done before its questions are made."""
        passage = [show_part(each, self._cropper, is_question=False) for each in parts]
        self._passages[name] = passage
        text = "\n\n".join(each.shown for each in passage)
        self._drafts.groups[self._prefix + name] = text

    def excerpts(self) -> dict[str, Excerpt]:
        """The crops and text of each passage that is not empty, by its group."""
        excerpts = {}
        for name, passage in self._passages.items():
            if passage:
                excerpts[self._prefix + name] = _excerpt(passage)
        return excerpts

    def question(self, part: Part) -> Draft:
        own = show_part(part, self._cropper, is_question=True)
        passage = self._passages.get(part.group or "", [])
        fields = {"id": self._prefix + part.name, "question": own.shown}
        draft = Draft(part.number, fields)
        if part.group:
            draft.fields["group"] = self._prefix + part.group
        if own.options:
            draft.fields["options"] = own.options
        set_labels(draft, own.text, own.labels)
        draft.review.update(
            source=self._source(part.lines[0].page),
            crops=_excerpt(passage).crops + own.crops,
            text=own.text,
            passage="\n".join(each.text for each in passage if not each.trusted),
        )
        for each in (*passage, own):
            for flag in each.flags:
                draft.flag(flag)
        if _JAPANESE.search(own.text):
            draft.fields["language"] = "ja"
        return draft

    def whole_page(self, page: Page) -> Draft:
        crop = self._cropper.save_page(page)
        name = f"{self._prefix}page-{page.number}"
        draft = Draft((), {"id": name, "question": image_link(crop)})
        draft.review.update(
            source=self._source(page),
            crops=[crop],
            text=as_text(paragraphs_of(self.layout.lines_on(page))),
        )
        draft.flag("It is a whole page, in which no question could be told apart.")
        return draft

    def _source(self, page: Page) -> str:
        return f"{self._file_name}, page {page.number}"


def _pages_to_show_whole(
    pages: Sequence[Page], has_questions: bool, notes: list[str]
) -> list[Page]:
    """The pages that become one draft each. Adds the reason to `notes`."""
    unread = [page for page in pages if page.unreadable]
    if unread:
        numbers = some([str(page.number) for page in unread])
        notes.append(
            f"Page {numbers} needs OCR, as {unread[-1].unreadable}. {ocr.INSTALL}"
        )
    if has_questions:
        return unread
    notes.append("No numbered questions were found, so each page is one draft.")
    return [page for page in pages if page.glyphs or page.drawings or page.photos]


def read_pdf(
    path: Path, drafts: Drafts, prefix: str, language: str | None
) -> tuple[list[Draft], dict[str, Excerpt]]:
    """Returns a PDF's drafts, and each shared passage's crops and text."""
    made = []
    scanned = []
    with Document(path) as document:
        pages = ocr.readable_pages(document, language)
        drafter = _Drafter(document, pages, drafts, prefix)
        questions, passages = find_questions(drafter.layout.lines, drafts.notes)
        for name, parts in passages.items():
            drafter.add_passage(name, parts)
        for question in questions:
            draft = drafter.question(question)
            made.append(draft)
            if question.lines[0].page.scanned:
                scanned.append(draft)
        _mend_labels(scanned)
        for page in _pages_to_show_whole(pages, bool(questions), drafts.notes):
            made.append(drafter.whole_page(page))
    if not made:
        raise InputError(
            f"{path} has only blank pages. Check that it is the right file."
        )
    return made, drafter.excerpts()
