"""From the release's files to an exam, with a paper for each file."""

import re
from pathlib import Path
from typing import Any

from markscheme.errors import InputError
from markscheme.exams.assemble import assemble, exam_fields
from markscheme.exams.editions import reading_record
from markscheme.exams.fields import VERSION
from markscheme.exams.figures import as_words
from markscheme.exams.hipho.schemes import scheme_fields
from markscheme.exams.release import Release
from markscheme.exams.validation import item_placer
from markscheme.files.records import read_records
from markscheme.schema.exam import Exam, Problem

TITLE = "HiPhO: fourteen physics olympiad papers"
RELEASE = Release(
    name="hipho",
    repository="SciYu/HiPhO",
    commit="8db13ae9aa6e3d4ddb7bb63c8f6a568d5b207243",
    digest_file=Path(__file__).with_name("digests.txt"),
    landmark="data/image_question",
)

_MEDALS = {
    "IPhO_2025": (19.7, 12.1, 7.2),
    "IPhO_2024": (20.8, 11.1, 3.6),
    "APhO_2025": (23.3, 18.7, 13.1),
    "EuPhO_2025": (16.5, 9.8, 5.8),
    "EuPhO_2024": (20.4, 14.2, 8.9),
    "NBPhO_2025": (28.6, 20.1, 15.2),
    "NBPhO_2024": (26.5, 19.4, 13.5),
    "PanPhO_2025": (41.5, 28.5, 14.5),
    "PanPhO_2024": (52.0, 37.5, 16.0),
    "PanMechanics_2025": (52.0, 36.0, 20.0),
    "PanMechanics_2024": (51.0, 26.0, 12.0),
    "F=MA_2025": (15, 11, 9),
    "F=MA_2024": (14, 12, 10),
}
"""The least marks for gold, silver and bronze, from the release's main table."""

_FIGURE = re.compile(r"\[figure(\d+)\]")
_CHINESE = re.compile("[一-鿿]")


def load(data: Path | None, as_released: bool) -> Exam:
    """HiPhO from the user's copy or the cached one. It has no corrected edition."""
    root = RELEASE.locate(data)
    files = sorted((root / "data").glob("*.json"))
    if not files:
        raise InputError(f"{root / 'data'} has no paper, such as IPhO_2025.json.")
    items = []
    places = []
    problems: list[Problem] = []
    subsets: dict[str, list[str]] = {}
    for path in files:
        data_sheet = ""
        for place, record in read_records(path):
            if "information" in record and "id" not in record:
                data_sheet = str(record["information"]).strip().removeprefix("None.")
                continue
            with reading_record(place, "a HiPhO question"):
                items.append(_item_fields(record, path.stem, data_sheet))
                problems += _absent_figures(record)
            places.append(place)
            subsets.setdefault(path.stem, []).append(record["id"])
    raw = {
        "version": VERSION,
        "name": RELEASE.name,
        "title": TITLE,
        "credit": "Yu et al., arXiv 2509.07894. MIT licence.",
        "papers": {name: _paper_fields(name) for name in subsets},
        "subsets": subsets,
        "items": items,
    }
    placer = item_placer(places, root)
    exam = assemble(exam_fields(raw, placer), root / "data", placer)
    exam = exam.model_copy(update={"problems": (*exam.problems, *problems)})
    return RELEASE.compared(exam, root, files)


def _paper_fields(name: str) -> dict[str, Any]:
    medals = zip(("gold", "silver", "bronze"), _MEDALS.get(name, ()), strict=False)
    return {"grades": dict(medals)}


def _item_fields(record: dict[str, Any], paper: str, data_sheet: str) -> dict[str, Any]:
    is_chinese = _CHINESE.search(record["question"]) is not None
    # The parts of one problem, such as IPhO_2025_1_A_1 and _1_B_2, share its context.
    problem, _, part = record["id"].removeprefix(f"{paper}_").partition("_")
    return {
        "id": record["id"],
        "paper": paper,
        "group": f"{paper}_{problem}" if part else None,
        "subject": record.get("field"),
        "image_type": record.get("modality"),
        "language": "zh" if is_chinese else "en",
        "question": _question(record, data_sheet),
        **scheme_fields(record, is_chinese),
    }


def _question(record: dict[str, Any], data_sheet: str) -> str:
    """The data sheet, the context and the question, with each figure in its place."""
    paths = record["image_question"]
    # Placeholders have the problem's numbers, and a part lists only its own figures.
    waiting = dict(zip(_figure_numbers(record), paths, strict=False))
    rest = [f"![](<{path}>)" for path in paths[len(waiting) :]]

    def figure(placeholder: re.Match[str]) -> str:
        path = waiting.pop(int(placeholder[1]), None)
        return placeholder[0] if path is None else f"![](<{path}>)"

    context = _FIGURE.sub(figure, as_words(record["context"]))
    question = _FIGURE.sub(figure, as_words(record["question"]))
    return "\n\n".join(filter(None, [as_words(data_sheet), context, *rest, question]))


def _figure_numbers(record: dict[str, Any]) -> list[int]:
    numbers = _FIGURE.findall(record["context"] + record["question"])
    return sorted(set(map(int, numbers)))


def _absent_figures(record: dict[str, Any]) -> list[Problem]:
    if len(_figure_numbers(record)) <= len(record["image_question"]):
        return []
    message = "It has a place for a figure that the release does not list."
    return [Problem(id=record["id"], kind="figure_absent", message=message)]
