"""From the release's files to an exam."""

import ast
import warnings
from pathlib import Path
from typing import Any

from markscheme.errors import InputError
from markscheme.exams.assemble import assemble, exam_fields
from markscheme.exams.editions import reading_record
from markscheme.exams.fields import VERSION
from markscheme.exams.release import Release
from markscheme.exams.validation import item_placer, template_fault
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

_PROMPT_VARIABLE = "prompt_for_eval"
_PROMPT_FILE_BYTES = 1 << 20
"""Far more than a prompt needs, and little enough to parse."""


def load(data: Path | None, as_released: bool) -> Exam:
    """GenExam from the user's copy or the cached one.

    `as_released` changes no item: a judge then sees images as the release's scripts
    send them.
    """
    root = RELEASE.locate(data)
    files = _annotation_files(root)
    items = []
    places = []
    for path in files:
        for place, record in read_records(path):
            items.append(_item_fields(place, record, path.stem))
            places.append(place)
    raw: dict[str, Any] = {
        "version": VERSION,
        "name": RELEASE.name,
        "title": TITLE,
        "credit": "Wang et al., arXiv 2509.14232. MIT licence.",
        "language": "en",
        "items": items,
    }
    mini_file = root / "data/mini_sample_ids.txt"
    if mini_file.exists():
        raw["subsets"] = {"mini": read_text(mini_file).split()}
        files.append(mini_file)
    placer = item_placer(places, root)
    exam = assemble(exam_fields(raw, placer), root / "data/images", placer)

    info: dict[str, Any] = {
        "edition": "as-released" if as_released else "corrected",
        "raw_images": as_released,
    }
    prompt_file = root / "eval_prompt.py"
    if prompt_file.exists():
        info["judge_prompt"] = _judge_prompt(prompt_file)
        info["judge_prompt_name"] = "release"
        files.append(prompt_file)
    exam = exam.model_copy(update={"info": exam.info.model_copy(update=info)})
    return RELEASE.compared(exam, root, files)


def _annotation_files(root: Path) -> list[Path]:
    """The file of all subjects, or in a copy that lacks it, the file of each."""
    whole = root / "data/annotations/All_Subjects.jsonl"
    if whole.exists():
        return [whole]
    # With none at all, reading the usual one says that it is missing.
    return sorted(whole.parent.glob("*.jsonl")) or [whole]


def _item_fields(place: str, record: dict[str, Any], subject: str) -> dict[str, Any]:
    """An annotation as the fields of an item. `subject` is for one that names none."""
    with reading_record(place, "a GenExam annotation"):
        return {
            "id": record["id"],
            "question": record["prompt"],
            "reference": record.get("image_path"),
            "points": [_point_fields(point) for point in record["scoring_points"]],
            "subject": record.get("subject", subject),
            "taxonomy": record.get("taxonomy"),
            "image_type": record.get("img_type"),
            "difficulty": record.get("difficulty"),
        }


def _point_fields(point: dict[str, Any]) -> dict[str, Any]:
    return {"question": point["question"], "weight": point["score"]}


def _judge_prompt(path: Path) -> str:
    """The judge's prompt in the release's Python file, which is parsed, never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(read_text(path, _PROMPT_FILE_BYTES)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    template = None
    # The last assignment counts, as it would in a run of the file.
    for statement in statements:
        if _sets_prompt(statement):
            template = _plain_value(statement)
    fault: str | None = "must be set to one plain string"
    if isinstance(template, str):
        fault = template_fault(template)
    if fault:
        raise InputError(
            f"{path}: {_PROMPT_VARIABLE} {fault}. "
            "Restore the file, or remove it to use markscheme's own prompt."
        )
    return str(template)


def _sets_prompt(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        targets = statement.targets
    elif isinstance(statement, ast.AnnAssign | ast.AugAssign):
        targets = [statement.target]
    else:
        return False
    for target in targets:
        if isinstance(target, ast.Name) and target.id == _PROMPT_VARIABLE:
            return True
    return False


def _plain_value(statement: ast.stmt) -> object:
    """The constant in `name = "text"`. None for `+=` or for a computed value."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        if isinstance(statement.value, ast.Constant):
            return statement.value.value
    return None
