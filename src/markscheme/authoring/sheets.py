"""Drafts from a sheet that has a row for each question."""

import re
from pathlib import Path

from markscheme import images
from markscheme.authoring.drafts import Draft, Drafts, image_link
from markscheme.exams.catalog import load_exam
from markscheme.exams.figures import REFERENCE, Folder, path_in
from markscheme.exams.sheet import sheet_items
from markscheme.notation.numbering import number_of


def draft_sheet(path: Path, drafts: Drafts, prefix: str) -> list[Draft]:
    """Makes a draft of each row, and adds the pictures that it shows to `drafts`."""
    load_exam(path)  # raises InputError for a sheet with defects
    items, place_of = sheet_items(path)
    folder = Folder(path.parent, {})

    def copy_picture(given: str) -> str:
        source = folder.root / folder.figure(given, "").path
        return drafts.add_file(f"figures/{source.name}", images.read_file(source))

    def link_to_copy(reference: re.Match[str]) -> str:
        return image_link(copy_picture(path_in(reference)))

    made = []
    for index, item in enumerate(items):
        item["images"] = [copy_picture(given) for given in item.get("images", ())]
        item["question"] = REFERENCE.sub(link_to_copy, item.get("question", ""))
        if "options" in item:
            item["options"] = {
                label: REFERENCE.sub(link_to_copy, text)
                for label, text in item["options"].items()
            }
        place = place_of(("items", index)).replace(str(path), path.name)
        fields = item | {"id": prefix + item["id"].strip(), "review": {"source": place}}
        made.append(Draft(number_of(item["id"]), fields))
    return made
