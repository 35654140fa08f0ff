"""NAEP's history and economics items (Säuberli, Frassinelli and Plank, BEA 2025)."""

from pathlib import Path

from markscheme.exams.benchmark import Benchmark
from markscheme.exams.editions import Edition, Record, reading_record
from markscheme.exams.figures import as_words
from markscheme.exams.release import Release
from markscheme.files.records import read_records
from markscheme.schema.exam import Exam

TITLE = "NAEP: US national assessment items in history and economics"
RELEASE = Release(
    name="naep",
    repository="mainlp/llm-psychometrics",
    commit="09f1c8a34ed4a46b946d1364deda7f8bb56cca95",
    digest_file=Path(__file__).with_name("digests.txt"),
    landmark="data/output",
)
_FIELDS = {
    "name": "naep",
    "title": TITLE,
    "credit": "Säuberli, Frassinelli and Plank, BEA 2025. Items and shares are from "
    "the National Center for Education Statistics (NCES), US Department of Education.",
    "language": "en",
    "students": {
        "description": "US students in grades 4, 8 and 12, from 1994 to 2022",
        "no_estimate": "the items are from several years and grades, "
        "so no student sat them together",
    },
}
_LABELS = "ABCD"


def load(data: Path | None, as_released: bool) -> Exam:
    """NAEP from the user's copy or the cache, corrected unless `as_released`."""
    root = RELEASE.locate(data)
    items, places, files = [], [], []
    subsets: dict[str, list[str]] = {"history": [], "economics": []}
    for subject, ids in subsets.items():
        questions = root / f"data/output/naep-{subject}-items.jsonl"
        shares = root / f"data/output/naep-{subject}-response-distributions.jsonl"
        files += [questions, shares]
        by_grade: dict[str, dict[int, list[float]]] = {}
        for place, record in read_records(shares):
            with reading_record(place, "a NAEP distribution"):
                of_item = by_grade.setdefault(record["item_id"], {})
                of_item[record["grade"]] = record["response_distribution"]
        for place, record in read_records(questions):
            with reading_record(place, "a NAEP item"):
                items.append(_item(record, subject, by_grade[record["item_id"]]))
            places.append(place)
            ids.append(record["item_id"])
    edition = Edition({**_FIELDS, "subsets": subsets, "items": items}, places)
    if not as_released:
        edition.correct(Path(__file__).with_name("errata.yaml"))
    return RELEASE.compared(edition.exam(root, root / "data/output"), root, files)


def _item(record: Record, subject: str, by_grade: dict[int, list[float]]) -> Record:
    grade = min(by_grade)
    percents = [round(100 * share, 6) for share in by_grade[grade]]
    return {
        "id": record["item_id"],
        "subject": subject,
        "taxonomy": f"{subject}/grade {grade}",
        "image_type": "alt text" if "[IMAGE" in record["stem"] else "text only",
        "question": as_words(record["stem"]),
        "options": dict(zip(_LABELS, map(as_words, record["options"]), strict=True)),
        "answer": _LABELS[record["correct_option_index"]],
        "percent": dict(zip(_LABELS, percents, strict=True)),
    }


NAEP = Benchmark(title=TITLE, release=RELEASE, load=load)
