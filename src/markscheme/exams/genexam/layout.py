"""An exam's drawing questions, written as the release lays out its own."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markscheme import images
from markscheme.errors import InputError
from markscheme.exams.genexam.results import scoring_points
from markscheme.files.writing import replacing, replacing_bytes
from markscheme.schema.exam import Drawing, Exam, Figure, Item

_NO_SUBJECT = "General"


def write_layout(exam: Exam, target: Path) -> list[str]:
    """Writes annotations and references. Returns the ids of the items left out."""
    annotations = target / "data" / "annotations"
    if annotations.exists():
        raise InputError(
            f"{annotations} exists already. Give --to a new folder, or remove it."
        )
    lines_by_file: dict[str, list[str]] = {}
    left_out = []
    for item in exam.items:
        scheme = item.scheme
        if not isinstance(scheme, Drawing) or scheme.reference is None or item.figures:
            left_out.append(item.id)
            continue
        subject = _file_name(item.subject or _NO_SUBJECT)
        image_path = f"{subject}/{_file_name(item.id)}.png"
        _write_image(exam, scheme.reference, target / "data" / "images" / image_path)
        line = json.dumps(_annotation(item, image_path)) + "\n"
        lines_by_file.setdefault(subject, []).append(line)
    if not lines_by_file:
        raise InputError(
            f"{exam.info.name} has no drawing question with a reference, "
            "which is all that this layout holds."
        )
    all_lines = []
    for lines in lines_by_file.values():
        all_lines += lines
    lines_by_file["All_Subjects"] = all_lines
    for name, lines in lines_by_file.items():
        with replacing(annotations / f"{name}.jsonl") as file:
            file.writelines(lines)
    return left_out


def _file_name(text: str) -> str:
    """A name with no slash or dot, so that it cannot lead out of its folder."""
    return quote(text, safe=" ").replace(".", "%2E")


def _write_image(exam: Exam, figure: Figure, target: Path) -> None:
    """Writes a figure as a person sees it, the right way up."""
    source = exam.root / figure.path
    try:
        seen = images.view(images.read_file(source))
    except images.BadImage as error:
        raise InputError(f"{source} {error}. Replace it.") from None
    upright = seen.rotate(figure.rotate, expand=True)
    replacing_bytes(target, images.encode(upright).data)


def _annotation(item: Item, image_path: str) -> dict[str, Any]:
    return {
        "id": item.id,
        "prompt": item.text,
        "image_path": image_path,
        "scoring_points": scoring_points(item),
        "taxonomy": "/".join(item.taxonomy),
        "img_type": item.image_type,
        "difficulty": item.difficulty,
        "subject": item.subject or _NO_SUBJECT,
    }
