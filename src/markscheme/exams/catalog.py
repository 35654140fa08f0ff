"""From a name or a path to an exam, and from an exam to the items of a run."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from markscheme.errors import InputError, some, suggest
from markscheme.exams.benchmark import Benchmark
from markscheme.exams.enem import ENEM
from markscheme.exams.examfile import load_exam_file
from markscheme.exams.gakucho import GAKUCHO
from markscheme.exams.genexam import GENEXAM
from markscheme.exams.hipho import HIPHO
from markscheme.exams.igakuqa import IGAKUQA
from markscheme.exams.naep import NAEP
from markscheme.exams.sheet import load_sheet
from markscheme.schema.base import Frozen
from markscheme.schema.exam import Exam, ExamInfo, Item

BENCHMARKS: dict[str, Benchmark] = {
    "gakucho": GAKUCHO,
    "genexam": GENEXAM,
    "hipho": HIPHO,
    "igakuqa": IGAKUQA,
    "enem": ENEM,
    "naep": NAEP,
}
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

_EXAM_FILE_NAMES = ("exam.yaml", "exam.yml", "exam.csv", "exam.xlsx")
_MOST_SHOWN = 10
"""How many faults, or values of a field, a message lists."""


def _taxonomy_paths(item: Item) -> list[str | None]:
    """`Physics` and `Physics/Optics`, so that a level selects all that is under it."""
    paths: list[str | None] = []
    for depth in range(1, len(item.taxonomy) + 1):
        paths.append("/".join(item.taxonomy[:depth]))
    return paths


_FILTERS: dict[str, Callable[[Item], list[str | None]]] = {
    "id": lambda item: [item.id],
    "subject": lambda item: [item.subject],
    "group": lambda item: [item.group],
    "paper": lambda item: [item.paper],
    "part": lambda item: [item.part],
    "format": lambda item: [item.format],
    "difficulty": lambda item: [item.difficulty],
    "image_type": lambda item: [item.image_type],
    "taxonomy": _taxonomy_paths,
}
"""For each field that `--only` takes, the values by which an item is selected."""
_FILTER_ALIASES = {"img_type": "image_type"}


class Listing(Frozen):
    """An exam that can be given by its name."""

    name: str
    title: str
    source: str
    available: bool
    """It can be used now, with no download and no `--data`."""


def listings() -> list[Listing]:
    """The benchmarks, then the samples."""
    found = []
    for name, benchmark in BENCHMARKS.items():
        release = benchmark.release
        needed = (release, *benchmark.further_releases)
        found.append(
            Listing(
                name=name,
                title=benchmark.title,
                source=f"{release.repository} at {release.commit[:8]}",
                available=all(each.cache.is_dir() for each in needed),
            )
        )
    for name in SAMPLES:
        title = open_exam(name).info.title
        found.append(Listing(name=name, title=title, source="built in", available=True))
    return found


def benchmark_of(exam: ExamInfo) -> Benchmark | None:
    """The benchmark that this is an edition of. A user's own exam may have its name."""
    return None if exam.edition == "original" else BENCHMARKS.get(exam.name)


def exam_files(folder: Path) -> list[Path]:
    """The files in a folder that are named as an exam's own file is."""
    if not folder.is_dir():
        return []
    files = []
    for child in folder.iterdir():
        if child.name.casefold() in _EXAM_FILE_NAMES:
            files.append(child)
    return sorted(files)


def open_exam(
    name: str | Path, data: Path | None = None, as_released: bool = False
) -> Exam:
    """The exam with all its problems, blocking ones too."""
    if isinstance(name, str) and name in BENCHMARKS:
        return BENCHMARKS[name].load(data, as_released)
    if isinstance(name, str) and name in SAMPLES:
        path = SAMPLES[name]
    else:
        path = Path(name).expanduser()
    if not path.exists():
        known = [*BENCHMARKS, *SAMPLES]
        raise InputError(
            f"'{name}' is not a file, a folder or a known exam "
            f"({', '.join(known)}).{suggest(str(name), known)}"
        )
    if data is not None or as_released:
        raise InputError(
            f"--data and --as-released apply only to {', '.join(BENCHMARKS)}. "
            "Leave them out."
        )
    if path.is_dir():
        path = _only_exam_file(path)
    if path.suffix.casefold() in (".yaml", ".yml", ".json"):
        return load_exam_file(path)
    return load_sheet(path)


def _only_exam_file(folder: Path) -> Path:
    files = exam_files(folder)
    if len(files) == 1:
        return files[0]
    held = some([file.name for file in files]) or "no exam.yaml"
    raise InputError(f"{folder} has {held}. Give the path of the exam's own file.")


def load_exam(
    name: str | Path, data: Path | None = None, as_released: bool = False
) -> Exam:
    """An exam that is fit to be sat."""
    exam = open_exam(name, data, as_released)
    faults = [problem.message for problem in exam.problems if problem.blocking]
    if faults:
        lines = faults[:_MOST_SHOWN]
        if len(faults) > _MOST_SHOWN:
            more = len(faults) - _MOST_SHOWN
            lines.append(f"and {more} more, which 'markscheme check' lists.")
        raise InputError("\n".join(lines))
    if not exam.items:
        raise InputError(
            f"Every item of {name} is rejected. Take some back with 'markscheme serve'."
        )
    return exam


def fold_id(name: str) -> str:
    """An id without what changes when people retype it: width, case, stray spaces."""
    return unicodedata.normalize("NFKC", name).strip().replace("\\", "/").casefold()


def select(
    exam: Exam, subset: str | None, only: Mapping[str, Sequence[str]], limit: int | None
) -> list[Item]:
    """The items that `--subset`, `--only` and `--limit` leave.

    Values of one field are alternatives, and different fields must all hold.
    """
    items = list(exam.items)
    if subset is not None:
        ids = _subset_ids(exam, subset)
        items = [item for item in items if item.id in ids]
    for field, wanted in only.items():
        values_of = _FILTERS.get(_FILTER_ALIASES.get(field, field))
        if values_of is None:
            raise InputError(
                f"--only cannot filter on '{field}'. Use one of {', '.join(_FILTERS)}."
            )
        present: list[str] = []
        for item in exam.items:
            present += filter(None, values_of(item))
        chosen = _values_meant(exam, field, wanted, list(dict.fromkeys(present)))
        items = [item for item in items if chosen.intersection(values_of(item))]
    if not items:
        raise InputError(
            "No item meets all of --subset and --only together. Loosen one."
        )
    return items[:limit]


def _subset_ids(exam: Exam, subset: str) -> set[str]:
    if subset in exam.subsets:
        return set(exam.subsets[subset])
    hint = "Leave out --subset."
    if exam.subsets:
        hint = f"It has: {some(list(exam.subsets), _MOST_SHOWN)}."
    raise InputError(f"{exam.info.name} has no subset '{subset}'. {hint}")


def _values_meant(
    exam: Exam, field: str, wanted: Sequence[str], present: list[str]
) -> set[str]:
    """Which of the values that a field has in the exam are the ones that were typed."""
    typed = []
    for given in wanted:
        # A comma parts two values, unless it stands in one.
        typed += [given] if given in present else given.split(",")
    chosen = set()
    for given in typed:
        if given in present:
            chosen.add(given)
            continue
        alike = [value for value in present if fold_id(value) == fold_id(given)]
        if not alike:
            listed = some(present, _MOST_SHOWN) or "none"
            hint = suggest(given, present) or f" It has: {listed}."
            raise InputError(
                f"No item of {exam.info.name} has {field} '{given}'.{hint}"
            )
        chosen.update(alike)
    return chosen
