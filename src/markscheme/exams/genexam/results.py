"""The release's result files: one `<id>.json` for each drawing, which its own scorer reads."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markscheme.errors import InputError
from markscheme.files.text import read_text
from markscheme.schema.exam import Drawing, Item
from markscheme.schema.marks import SCALE_NAMES, Mark

EXAM = "genexam"
SUBSET = "mini"


def result_file(
    item: Item, mark: Mark, drawing: Path | None, reference: Path | None
) -> str:
    assert (
        isinstance(item.scheme, Drawing)
        and mark.points is not None
        and mark.scales is not None
    )
    points = zip(
        mark.points, mark.point_reasons or [""] * len(mark.points), strict=True
    )
    scales = zip(SCALE_NAMES, mark.scales, mark.scale_reasons or [""] * 3, strict=True)
    record = {
        "description": mark.reason,
        "answers": [
            {"reasoning": reason, "answer": answer} for answer, reason in points
        ],
        "global_evaluation": {
            name: {"reasoning": reason, "score": score}
            for name, score, reason in scales
        },
        "id": item.id,
        "prompt": item.text,
        "scoring_points": [
            {"question": point.question, "score": point.weight}
            for point in item.scheme.points
        ],
        "taxonomy": "/".join(item.taxonomy),
        "img_type": item.image_type,
        "subject": item.subject or "all",
        "difficulty": item.difficulty,
        "gen_img_path": str(drawing or ""),
        "gt_img_path": str(reference or ""),
    }
    # ASCII only, since the release's scorer opens files in the locale's encoding.
    return json.dumps(record, indent=4)


@dataclass(frozen=True)
class ResultFile:
    path: Path
    record: dict[str, Any]
    fault: str | None = None

    @property
    def id(self) -> str:
        given = self.record.get("id")
        return given if isinstance(given, str) else self.path.stem

    def named_image(self, field: str, folder: Path) -> Path | None:
        """The path is relative to wherever the release's script was run, often the folder above the results."""
        given = self.record.get(field)
        if not isinstance(given, str) or not 0 < len(given) < 1000 or "\0" in given:
            return None
        places = (
            base / given for base in (folder, folder.resolve().parent, Path.cwd())
        )
        return next((path for path in places if path.is_file()), None)

    def mismatch(self, item: Item) -> str | None:
        """A verdict on other scoring points cannot be scored against these."""
        assert isinstance(item.scheme, Drawing)
        ours = [
            {"question": point.question, "score": point.weight}
            for point in item.scheme.points
        ]
        try:
            theirs = [
                {"question": p["question"].strip(), "score": p["score"]}
                for p in self.record.get("scoring_points", ours)
            ]
        except (KeyError, TypeError, AttributeError):
            theirs = []
        return None if theirs == ours else "its scoring points are not the exam's"


def read_results(path: Path) -> list[ResultFile]:
    files = []
    for file in sorted(path.rglob("*.json")) if path.is_dir() else [path]:
        if any(part.startswith(".") for part in file.relative_to(path).parts):
            continue
        try:
            record = json.loads(read_text(file), strict=False)
            files.append(
                ResultFile(file, record)
                if isinstance(record, dict)
                else ResultFile(file, {}, "it is no JSON object")
            )
        except (ValueError, RecursionError, InputError):
            files.append(ResultFile(file, {}, "it is not valid JSON"))
    return files
