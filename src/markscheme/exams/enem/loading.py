"""From the release's questions and INEP's parameters to an exam of four papers."""

import re
from pathlib import Path

from markscheme.errors import InputError, some
from markscheme.exams.editions import Edition, Record, reading_record
from markscheme.exams.enem.parameters import (
    BOOKLETS,
    PARAMETERS,
    Official,
    find_file,
    read_official,
)
from markscheme.exams.figures import as_words
from markscheme.exams.release import Release
from markscheme.files.records import read_records
from markscheme.schema.exam import Exam

TITLE = "ENEM 2024: Brazil's national university entrance exam"
RELEASE = Release(
    name="gpt-4-enem",
    repository="piresramon/gpt-4-enem",
    commit="cbba7fdd735845bb45ac80d5090baae1b949d782",
    digest_file=Path(__file__).with_name("digests.txt"),
    landmark="data/enem",
)
_CREDIT = (
    "Questions are INEP's, as released by Pires, Almeida, Abonizio and Nogueira (arXiv "
    "2311.14169, MIT licence). Item parameters are INEP's, whose terms are unverified, "
    f"by way of {PARAMETERS.repository} (PolyForm Noncommercial licence)."
)
_SUBJECTS = {
    "LC": "languages",
    "CH": "human sciences",
    "CN": "natural sciences",
    "MT": "mathematics",
}
_LABELS = "ABCDE"
_ANNULLED = "Anulado"
_PLACEHOLDER = re.compile(r"\[\[placeholder\]\]")
_INSTRUCTION = (
    "Termine a sua resposta com uma linha neste formato:\n"
    "Resposta: <uma letra entre A, B, C, D e E>"
)


def load(data: Path | None, as_released: bool) -> Exam:
    """ENEM from the user's copy or the cache, corrected unless `as_released`."""
    root = RELEASE.locate(data)
    questions = root / "data/enem/2024.jsonl"
    parameters = find_file(data, root)
    official = read_official(parameters)
    items = []
    places = []
    descriptions: dict[str, str] = {}
    for place, record in read_records(questions):
        with reading_record(place, "an ENEM question"):
            number = int(record["id"].removeprefix("questao_"))
            _require_same_key(record, official.get(number), place, parameters)
            items.append(_item_fields(record, official.pop(number)))
            descriptions |= zip(record["figures"], record["description"], strict=True)
        places.append(place)
    if lacking := [str(number) for number in sorted(official)]:
        raise InputError(
            f"{questions} lacks the questions {some(lacking)}, "
            "which the official score needs. Restore them."
        )
    fields = {
        "name": "enem",
        "title": TITLE,
        "credit": _CREDIT,
        "language": "pt",
        "papers": {name: _paper_fields(name) for name in BOOKLETS},
        "subsets": {
            name: [item["id"] for item in items if item["paper"] == name]
            for name in BOOKLETS
        },
        "descriptions": descriptions,
        "items": items,
    }
    edition = Edition(fields, places)
    if not as_released:
        edition.correct(Path(__file__).with_name("errata.yaml"))
    exam = RELEASE.compared(edition.exam(root, root / "data"), root, [questions])
    if PARAMETERS.is_pinned(parameters):
        return exam
    return PARAMETERS.differing(exam, [parameters.name])


def _require_same_key(
    record: Record, official: Official | None, place: str, parameters: Path
) -> None:
    """Refuses a question that is not the one whose parameters it would get."""
    if official is None or (official.irt and official.key != record["label"]):
        raise InputError(
            f"{place}: {parameters} has no question with this number and key, "
            "so the official score would be wrong. Restore the file that has changed."
        )


def _paper_fields(name: str) -> Record:
    booklet = BOOKLETS[name]
    return {"irt": {"slope": booklet.slope, "intercept": booklet.intercept}}


def _item_fields(record: Record, official: Official) -> Record:
    paths = list(record["figures"])

    def with_figures(text: str) -> str:
        return _PLACEHOLDER.sub(lambda _: f"![](<{paths.pop(0)}>)", as_words(text))

    # The figures are listed in the order of their places, the options' last.
    question = with_figures(record["question"])
    options = [with_figures(text) for text in record["alternatives"]]
    item = {
        "id": record["id"],
        "paper": official.paper,
        "subject": _SUBJECTS[official.paper],
        "image_type": "with figures" if record["figures"] else "text only",
        "question": question,
        "options": dict(zip(_LABELS, options, strict=True)),
        "instruction": _INSTRUCTION,
        "figure_note": "[figura não exibida]",
    }
    if record["label"] == _ANNULLED:
        return item | {"withdrawn": "annulled"}
    return item | {"answer": record["label"], "irt": official.irt}
