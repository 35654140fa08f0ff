"""Drafts from a sheet or a question bank, whose questions are apart already."""

from pathlib import Path

from markscheme import images
from markscheme.authoring.drafts import Draft, Drafts, image_link
from markscheme.exams.banks.loading import give_ids, read_file
from markscheme.exams.banks.pictures import Unpacker
from markscheme.exams.catalog import load_exam
from markscheme.exams.fields import Defect
from markscheme.exams.figures import Folder, path_in, shown_pictures
from markscheme.exams.lacking import MISSING_FIGURE
from markscheme.notation.numbering import number_of


class _PictureCopier:
    """Copies the pictures that a file's questions show into the drafts' files."""

    def __init__(self, path: Path, unpacker: Unpacker, drafts: Drafts) -> None:
        self._folder = Folder(path.parent, {})
        self._unpacked = unpacker.files
        self._drafts = drafts

    def copy(self, given: str, draft: Draft) -> str | None:
        """The path of a picture's copy. With no picture, it flags the draft."""
        try:
            source = self._unpacked.get(given)
            source = source or self._folder.root / self._folder.figure(given, "").path
            data = images.read_file(source)
        except (Defect, images.BadImage):
            draft.flag(f"Its figure {given} cannot be read, and is left out.")
            return None
        name = Path(given).name if given in self._unpacked else source.name
        return self._drafts.add_file(f"figures/{name}", data)

    def with_copies(self, text: str, draft: Draft) -> str:
        for match in reversed(shown_pictures(text)):
            copy = self.copy(path_in(match), draft)
            link = image_link(copy) if copy else MISSING_FIGURE
            text = text[: match.start()] + link + text[match.end() :]
        return text


def draft_sheet(path: Path, drafts: Drafts, prefix: str) -> list[Draft]:
    """Makes a draft of each question, and adds its pictures to `drafts`."""
    load_exam(path)  # raises InputError for a sheet with defects
    unpacker = Unpacker(path.parent)
    found = read_file(path, {}, unpacker)
    assert found is not None
    give_ids(found.questions)
    copier = _PictureCopier(path, unpacker, drafts)
    made = []
    for question in found.questions:
        item = question.fields
        place = question.place.replace(str(path), path.name)
        fields = item | {"id": prefix + item["id"].strip(), "review": {"source": place}}
        draft = Draft(number_of(item["id"]), fields)
        if question.fault:
            draft.flag(f"In the source, {question.fault}")
        copies = [copier.copy(given, draft) for given in item.get("images", ())]
        fields["images"] = list(filter(None, copies))
        fields["question"] = copier.with_copies(item.get("question", ""), draft)
        if options := fields.pop("options", None):
            fields["options"] = {
                label: copier.with_copies(text, draft)
                for label, text in options.items()
            }
        made.append(draft)
    return made
