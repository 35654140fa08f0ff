"""From the release's files to an exam, with a paper for each year."""

from pathlib import Path
from string import ascii_lowercase

from markscheme.errors import InputError
from markscheme.exams.editions import Edition, Record, reading_record
from markscheme.exams.figures import as_words
from markscheme.exams.igakuqa.errata import change
from markscheme.exams.release import Release
from markscheme.files.records import read_records
from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Exam

TITLE = "IgakuQA: Japan's medical licensing exam, 2018 to 2022"
RELEASE = Release(
    name="igakuqa",
    repository="jungokasai/IgakuQA",
    commit="2bc4c3d159cf5505f6253d24a909fbd53237e239",
    digest_file=Path(__file__).with_name("digests.txt"),
    landmark="data/2022",
)

_EXAM_NUMBERS = {"2018": 112, "2019": 113, "2020": 114, "2021": 115, "2022": 116}
_BLOCKS = "ABCDEF"
_REQUIRED_BLOCKS = "BE"
_PASS_MARKS = {"2020": (158, 217), "2021": (160, 209), "2022": (158, 214)}
"""Required and general, from juniorliu95/KokushiMD-10. Earlier ones are unverified."""
_PROHIBITED_TO_FAIL = 4
_CREDITED_TO_ALL = "116A71"

_STUDENTS = {
    "description": "Japanese medical students (the release names no source)",
    "no_estimate": "the estimate from item rates has been checked only on short "
    "school papers, and this is a licensing exam of 400 items",
}
# As released, a reply is compared whole, so it must hold nothing else.
_LABELS_ONLY = (
    "記号だけを答えなさい。複数あれば、空白を入れずに半角のカンマで区切ること。"
)
_DIGITS_ONLY = "解答欄に入る数字だけを答えなさい。"


def load(data: Path | None, as_released: bool) -> Exam:
    """IgakuQA from the user's copy or the cache, corrected unless `as_released`."""
    root = RELEASE.locate(data)
    years = [year for year in _EXAM_NUMBERS if (root / "data" / year).is_dir()]
    items = []
    places = []
    files = []
    for year in years:
        for block in _BLOCKS:
            file = root / "data" / year / f"{_EXAM_NUMBERS[year]}-{block}.jsonl"
            metadata = file.with_stem(f"{file.stem}_metadata")
            files += [file, metadata]
            part = "required" if block in _REQUIRED_BLOCKS else "general"
            for place, item in _read_block(file, metadata, as_released):
                items.append(item | {"paper": year, "part": part})
                places.append(place)
    subsets = {
        year: [item["id"] for item in items if item["paper"] == year] for year in years
    }
    subsets["text-only"] = [item["id"] for item in items if not item["images_absent"]]
    fields = {
        "name": RELEASE.name,
        "title": TITLE,
        "credit": "Kasai, Kasai, Sakaguchi, Yamada and Radev, arXiv 2303.18027. "
        "Items are from Japan's National Medical Licensing Examination.",
        "language": "ja",
        "students": _STUDENTS,
        "papers": {year: _paper_fields(year) for year in years},
        "subsets": subsets,
        "items": items,
    }
    edition = Edition(fields, places)
    if not as_released:
        edition.correct(Path(__file__).with_name("errata.yaml"), change)
    return RELEASE.compared(edition.exam(root, root / "data"), root, files)


def _paper_fields(year: str) -> Record:
    if year not in _PASS_MARKS:
        return {}
    required, general = _PASS_MARKS[year]
    return {
        "minimums": {"required": required, "general": general},
        "prohibited_to_fail": _PROHIBITED_TO_FAIL,
    }


def _read_block(
    file: Path, metadata: Path, as_released: bool
) -> list[tuple[str, Record]]:
    """The place and the fields of each item of one block."""
    about = {}
    for place, record in read_records(metadata):
        with reading_record(place, "IgakuQA's metadata"):
            about[record["problem_id"]] = _metadata_fields(record, as_released)
    items = []
    for place, record in read_records(file):
        with reading_record(place, "an IgakuQA question"):
            if record["problem_id"] not in about:
                raise InputError(f"{place}: {metadata.name} lacks it. Restore that.")
            item = _item_fields(record) | about[record["problem_id"]]
        if as_released:
            item["verbatim"] = True
            item["instruction"] = _LABELS_ONLY if "options" in item else _DIGITS_ONLY
        items.append((place, item))
    return items


def _item_fields(record: Record) -> Record:
    item: Record = {
        "id": record["problem_id"],
        "question": as_words(record["problem_text"]),
        "marks": record["points"],
        "images_absent": not record["text_only"],
        "image_type": "text only" if record["text_only"] else "images absent",
    }
    if item["id"] == _CREDITED_TO_ALL:
        item["withdrawn"] = "credited"
    keys = record["answer"]
    if not record["choices"]:
        return item | {"answer": keys[0], "kind": "number"}
    texts = map(as_words, record["choices"])
    item["options"] = dict(zip(ascii_lowercase, texts, strict=False))
    if len(keys) > 1:
        return item | {"answer": keys}
    key, *others = keys[0].split(" or ")
    return item | {"answer": key, "accept": others}


def _metadata_fields(record: Record, as_released: bool) -> Record:
    fields: Record = {
        "subject": record["category"],
        "percent_correct": record["human_accuracy"],
    }
    # Some lists have "de" or " e", which as released match no answer.
    listed = record["kinki"] if as_released else fold_width("".join(record["kinki"]))
    if prohibited := [label for label in listed if label in set(ascii_lowercase)]:
        fields["prohibited"] = prohibited
    if shares := [float(share) for share in record["breakdown"]]:
        labelled = zip(ascii_lowercase, shares, strict=False)
        fields["percent"] = {label: share for label, share in labelled if share <= 100}
        fields["shares_unreliable"] = max(shares) > 100
    return fields
