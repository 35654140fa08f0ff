"""From the release's files to an exam."""

import ast
import warnings
from pathlib import Path
from typing import Any

from markscheme.errors import InputError
from markscheme.exams.assemble import Steps, assemble, exam_fields, template_fault
from markscheme.exams.fields import VERSION
from markscheme.exams.release import Release
from markscheme.files.records import read_records
from markscheme.files.text import read_text
from markscheme.schema.exam import Exam

TITLE = "GenExam: 1,000 drawing questions in ten subjects"
RELEASE = Release(
    name="genexam",
    repository="OpenGVLab/GenExam",
    commit="6f324dd1ca23511759a409aa28783075db68bf99",
    digest_file=Path(__file__).with_name("digests.txt"),
    landmark="data/annotations",
)


def item_fields(place: str, record: dict[str, Any], subject: str) -> dict[str, Any]:
    try:
        return {
            "id": record["id"],
            "question": record["prompt"],
            "reference": record.get("image_path"),
            "points": [
                {"question": p["question"], "weight": p["score"]}
                for p in record["scoring_points"]
            ],
            "subject": record.get("subject", subject),
            "taxonomy": record.get("taxonomy"),
            "image_type": record.get("img_type"),
            "difficulty": record.get("difficulty"),
        }
    except (KeyError, TypeError) as error:
        raise InputError(
            f"{place}: not a GenExam annotation ({error} is missing or wrong). Restore it."
        ) from None


def _judge_prompt(path: Path) -> str:
    """The file is parsed for one string, and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(read_text(path, 1 << 20)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    template = None
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(
                isinstance(target, ast.Name) and target.id == "prompt_for_eval"
                for target in targets
            ):
                plain = isinstance(node.value, ast.Constant) and not isinstance(
                    node, ast.AugAssign
                )
                template = getattr(node.value, "value", None) if plain else None
    why = (
        template_fault(template)
        if isinstance(template, str)
        else "must be set to one plain string"
    )
    if why:
        raise InputError(
            f"{path}: prompt_for_eval {why}. Restore the file, or remove it to use markscheme's own prompt."
        )
    return str(template)


def load(data: Path | None, as_released: bool) -> Exam:
    root = RELEASE.locate(data)
    whole = root / "data/annotations/All_Subjects.jsonl"
    files = (
        [whole] if whole.exists() else sorted(whole.parent.glob("*.jsonl")) or [whole]
    )
    records = [
        (place, record, path.stem)
        for path in files
        for place, record in read_records(path)
    ]
    raw: dict[str, Any] = {
        "version": VERSION,
        "name": RELEASE.name,
        "title": TITLE,
        "credit": "Wang et al., arXiv 2509.14232. MIT licence.",
        "language": "en",
        "items": [item_fields(*found) for found in records],
    }
    mini, prompt = root / "data/mini_sample_ids.txt", root / "eval_prompt.py"
    if mini.exists():
        raw["subsets"] = {"mini": read_text(mini).split()}

    def place(steps: Steps) -> str:
        return (
            records[steps[1]][0]
            if len(steps) > 1 and isinstance(steps[1], int)
            else str(root)
        )

    exam = assemble(exam_fields(raw, place), root / "data/images", place)
    update: dict[str, Any] = {
        "edition": "as-released" if as_released else "corrected",
        "raw_images": as_released,
    }
    if prompt.exists():
        update |= {
            "judge_prompt": _judge_prompt(prompt),
            "judge_prompt_name": "release",
        }
    exam = exam.model_copy(update={"info": exam.info.model_copy(update=update)})
    return RELEASE.compared(
        exam, root, [*files, *(path for path in (mini, prompt) if path.exists())]
    )
