"""From a name or a path to an exam, and from an exam to the items that a run asks for."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from markscheme.errors import InputError, some, suggest
from markscheme.exams.benchmark import Benchmark
from markscheme.exams.examfile import load_exam_file
from markscheme.exams.gakucho import GAKUCHO
from markscheme.exams.genexam import GENEXAM
from markscheme.exams.sheet import load_sheet
from markscheme.schema.base import Frozen
from markscheme.schema.exam import Exam, Item

BENCHMARKS: dict[str, Benchmark] = {"gakucho": GAKUCHO, "genexam": GENEXAM}
LAYOUTS = {
    name: benchmark.write_layout
    for name, benchmark in BENCHMARKS.items()
    if benchmark.write_layout
}
"""By benchmark, what writes any exam as that release lays out its own."""

_SAMPLES = Path(__file__).with_name("samples")
SAMPLES = {
    "sample-questions": _SAMPLES / "questions",
    "sample-drawings": _SAMPLES / "drawings",
}
SAMPLE_DRAWINGS = _SAMPLES / "drawings" / "answers"

_FIELDS: dict[str, Callable[[Item], list[str | None]]] = {
    "id": lambda item: [item.id],
    "subject": lambda item: [item.subject],
    "group": lambda item: [item.group],
    "format": lambda item: [item.format],
    "difficulty": lambda item: [item.difficulty],
    "image_type": lambda item: [item.image_type],
    "taxonomy": lambda item: [
        "/".join(item.taxonomy[: n + 1]) for n in range(len(item.taxonomy))
    ],
}


class Listing(Frozen):
    name: str
    title: str
    source: str
    available: bool
    """It can be used now, with no download and no `--data`."""


def listings() -> list[Listing]:
    releases = [
        Listing(
            name=name,
            title=benchmark.title,
            source=f"{benchmark.release.repository} at {benchmark.release.commit[:8]}",
            available=benchmark.release.cache.is_dir(),
        )
        for name, benchmark in BENCHMARKS.items()
    ]
    samples = [
        Listing(
            name=name,
            title=open_exam(name).info.title,
            source="built in",
            available=True,
        )
        for name in SAMPLES
    ]
    return releases + samples


def exam_files(folder: Path) -> list[Path]:
    names = ("exam.yaml", "exam.yml", "exam.csv", "exam.xlsx")
    return (
        sorted(child for child in folder.iterdir() if child.name.casefold() in names)
        if folder.is_dir()
        else []
    )


def open_exam(
    name: str | Path, data: Path | None = None, as_released: bool = False
) -> Exam:
    """The exam with all its problems, blocking ones too."""
    if isinstance(name, str) and name in BENCHMARKS:
        return BENCHMARKS[name].load(data, as_released)
    path = (
        SAMPLES.get(name)
        if isinstance(name, str) and name in SAMPLES
        else Path(name).expanduser()
    )
    if path is None or not path.exists():
        known = [*BENCHMARKS, *SAMPLES]
        raise InputError(
            f"'{name}' is not a file, a folder or a known exam ({', '.join(known)}).{suggest(str(name), known)}"
        )
    if data is not None or as_released:
        raise InputError(
            f"--data and --as-released apply only to {' and '.join(BENCHMARKS)}. Leave them out."
        )
    if path.is_dir():
        found = exam_files(path)
        if len(found) != 1:
            what = (
                "has no exam.yaml"
                if not found
                else f"has {some([child.name for child in found])}"
            )
            raise InputError(f"{path} {what}. Give the path of the exam's own file.")
        path = found[0]
    return (
        load_exam_file(path)
        if path.suffix.casefold() in (".yaml", ".yml", ".json")
        else load_sheet(path)
    )


def load_exam(
    name: str | Path, data: Path | None = None, as_released: bool = False
) -> Exam:
    """An exam that is fit to be sat."""
    exam = open_exam(name, data, as_released)
    if faults := [problem.message for problem in exam.problems if problem.blocking]:
        rest = [f"and {len(faults) - 10} more, which 'markscheme check' lists."] * (
            len(faults) > 10
        )
        raise InputError("\n".join(faults[:10] + rest))
    if not exam.items:
        raise InputError(
            f"Every item of {name} is rejected. Take some back with 'markscheme serve'."
        )
    return exam


def fold_id(name: str) -> str:
    """Ids as people retype them: width, case and stray spaces do not tell two apart."""
    return unicodedata.normalize("NFKC", name).strip().replace("\\", "/").casefold()


def select(
    exam: Exam, subset: str | None, only: Mapping[str, Sequence[str]], limit: int | None
) -> list[Item]:
    """Values of one field are alternatives, and different fields must all hold."""
    items = list(exam.items)
    if subset is not None:
        if subset not in exam.subsets:
            known = (
                f"It has: {some(list(exam.subsets))}."
                if exam.subsets
                else "Leave out --subset."
            )
            raise InputError(f"{exam.info.name} has no subset '{subset}'. {known}")
        ids = set(exam.subsets[subset])
        items = [item for item in items if item.id in ids]
    for field, wanted in only.items():
        values_of = _FIELDS.get({"img_type": "image_type"}.get(field, field))
        if values_of is None:
            raise InputError(
                f"--only cannot filter on '{field}'. Use one of {', '.join(_FIELDS)}."
            )
        present = list(
            dict.fromkeys(
                value for item in exam.items for value in values_of(item) if value
            )
        )
        chosen = set()
        for given in wanted:
            for piece in [given] if given in present else given.split(","):
                alike = (
                    [piece]
                    if piece in present
                    else [v for v in present if fold_id(v) == fold_id(piece)]
                )
                if not alike:
                    hint = (
                        suggest(piece, present)
                        or f" It has: {some(present, 10) or 'none'}."
                    )
                    raise InputError(
                        f"No item of {exam.info.name} has {field} '{piece}'.{hint}"
                    )
                chosen.update(alike)
        items = [item for item in items if chosen.intersection(values_of(item))]
    if not items:
        raise InputError(
            "No item meets all of --subset and --only together. Loosen one."
        )
    return items[:limit]
