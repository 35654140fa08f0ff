"""From the release's files to an exam."""

import re
from pathlib import Path
from typing import Any

from markscheme.errors import InputError
from markscheme.exams.assemble import Steps, assemble, exam_fields
from markscheme.exams.defects import option_fault
from markscheme.exams.fields import VERSION
from markscheme.exams.gakucho.errata import apply_errata
from markscheme.exams.release import Release
from markscheme.exams.scoring_records import scoring_fields
from markscheme.files.records import read_records
from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Exam, Option, Problem

TITLE = "Gakucho: Japan's 2022 national assessment, grade 9"
RELEASE = Release(
    name="gakucho",
    repository="KyosukeTakami/gakucho-benchmark",
    commit="f3ec42fd2e9f5772c9b9bd057f9a2d7efeeb4834",
    digest_file=Path(__file__).with_name("digests.txt"),
    landmark="jsonl",
)
# Each subject's items, and the start of its images' paths under markdown/.
SUBJECTS = {
    "japanese": ("jsonl/22m_japanese_.jsonl", "22exam_Japanese"),
    "math": ("jsonl/22m_math.jsonl", "22exam_Math"),
    "science": ("jsonl/22m_science.jsonl", "22exam_Science"),
}


def _fields(record: dict[str, Any], subject: str, folder: str) -> dict[str, Any]:
    """An item just as the release has it."""
    text = "\n\n".join(filter(None, (record["main_text"], record.get("sub_text"))))
    item: dict[str, Any] = {
        "id": f"{subject}/{record['question_id']}",
        "subject": subject,
        "group": f"{subject}/{record['question_id'].partition('-')[0]}",
        "question": re.sub(r"!\[[^\]]*\]\(", f"![]({folder}/", text),
        **scoring_fields(record, record["answer_distribution"]),
        "model_answer": record["correct_answer"],
        "format": "written",
    }
    if record["answer_style"] == "multipleChoice":
        labels = dict(zip(record["choices"], record["choices_labels"], strict=True))
        item["options"] = {
            fold_width(labels[name]): text for name, text in record["choices"].items()
        }
        # With no usable key, only a judge can mark the item.
        if key := labels.get(record["correct_answer_choice_id"]):
            item |= {"format": "choice", "answer": key}
    return item


def _settled(item: dict[str, Any]) -> dict[str, Any]:
    """Keeps the fields that the item's final format uses, and ties a choice's types to its labels."""
    form = item["format"]
    if form == "choice":
        labels = item.get("labels") or item["options"]
        item.setdefault("answer", item["model_answer"])
        for kind in item["types"]:
            named = fold_width(kind["text"]).strip().split("または")
            kind["answers"] = named if all(label in labels for label in named) else []
    unused = (
        ["model_answer", "conditions", "examples"]
        if form in ("choice", "slots", "short")
        else []
    )
    unused += ["options"] if form not in ("choice", "choice+reason") else []
    # The release prints its options in the question's text.
    printed = {"print_options": False} if form not in ("short", "written") else {}
    return {name: value for name, value in item.items() if name not in unused} | printed


def load(data: Path | None, as_released: bool) -> Exam:
    root = RELEASE.locate(data)
    places, items = [], []
    for subject, (file, folder) in SUBJECTS.items():
        for where, record in read_records(root / file):
            try:
                items.append(_fields(record, subject, folder))
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                raise InputError(
                    f"{where}: not a Gakucho record ({error} is missing or wrong). Restore it."
                ) from None
            places.append(where)
    raw: dict[str, Any] = {
        "version": VERSION,
        "name": RELEASE.name,
        "title": TITLE,
        "credit": "Takami, Tateisi, Sekine and Miyao, arXiv 2605.11663. Items and rates are from Japan's "
        "National Assessment of Academic Ability, 2022.",
        "language": "ja",
        "students": {"description": "about 900,000 grade-9 students in Japan, 2022"},
        "items": items,
    }
    corrections, problems = ([], []) if as_released else apply_errata(raw)
    for item in items:
        if item["format"] == "written" and "options" in item:
            message = "It is typed as a choice but has no key among its options, so a judge marks it."
            problems.append(
                Problem(id=item["id"], kind="key_outside_options", message=message)
            )
            if fault := option_fault(
                [
                    Option(label=label, text=text)
                    for label, text in item["options"].items()
                ]
            ):
                problems.append(
                    Problem(id=item["id"], kind="garbled_options", message=fault)
                )
    raw["items"] = [_settled(item) for item in items]

    def place(steps: Steps) -> str:
        return (
            places[steps[1]]
            if len(steps) > 1 and isinstance(steps[1], int)
            else str(root)
        )

    exam = assemble(exam_fields(raw, place), root / "markdown", place)
    exam = exam.model_copy(
        update={
            "info": exam.info.model_copy(
                update={"edition": "as-released" if as_released else "corrected"}
            ),
            "corrections": tuple(corrections),
            "problems": (*exam.problems, *problems),
        }
    )
    return RELEASE.compared(exam, root, [root / file for file, _ in SUBJECTS.values()])
