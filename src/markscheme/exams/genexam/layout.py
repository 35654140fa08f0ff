"""An exam's drawing questions, written as the release lays out its own."""

import json
from pathlib import Path
from urllib.parse import quote

from markscheme import images
from markscheme.errors import InputError
from markscheme.files.writing import replacing, replacing_bytes
from markscheme.schema.exam import Drawing, Exam


def write_layout(exam: Exam, target: Path) -> list[str]:
    """Returns the ids of the items that the layout cannot hold."""
    annotations = target / "data" / "annotations"
    if annotations.exists():
        raise InputError(
            f"{annotations} exists already. Give --to a new folder, or remove it."
        )
    subjects: dict[str, list[str]] = {}
    others = []
    for item in exam.items:
        scheme = item.scheme
        if not isinstance(scheme, Drawing) or scheme.reference is None or item.figures:
            others.append(item.id)
            continue
        subject, name = (
            quote(text, safe=" ").replace(".", "%2E")
            for text in (item.subject or "General", item.id)
        )
        try:
            seen = images.view(images.read_file(exam.root / scheme.reference.path))
        except images.BadImage as error:
            raise InputError(
                f"{exam.root / scheme.reference.path} {error}. Replace it."
            ) from None
        path = f"{subject}/{name}.png"
        replacing_bytes(
            target / "data" / "images" / path,
            images.encode(seen.rotate(scheme.reference.rotate, expand=True)).data,
        )
        record = {
            "id": item.id,
            "prompt": item.text,
            "image_path": path,
            "scoring_points": [
                {"question": point.question, "score": point.weight}
                for point in scheme.points
            ],
            "taxonomy": "/".join(item.taxonomy),
            "img_type": item.image_type,
            "difficulty": item.difficulty,
            "subject": item.subject or "General",
        }
        subjects.setdefault(subject, []).append(json.dumps(record) + "\n")
    if not subjects:
        raise InputError(
            f"{exam.info.name} has no drawing question with a reference, which is all that this layout holds."
        )
    for name, lines in {
        **subjects,
        "All_Subjects": [line for each in subjects.values() for line in each],
    }.items():
        with replacing(annotations / f"{name}.jsonl") as file:
            file.writelines(lines)
    return others
