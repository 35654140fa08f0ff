"""From a name or a path to an exam."""

from pathlib import Path

from markscheme.errors import InputError, some, suggest
from markscheme.exams.banks import hub
from markscheme.exams.banks.layouts import Columns
from markscheme.exams.banks.loading import load_bank
from markscheme.exams.benchmark import Benchmark
from markscheme.exams.enem import ENEM
from markscheme.exams.examfile import load_exam_file
from markscheme.exams.gakucho import GAKUCHO
from markscheme.exams.genexam import GENEXAM
from markscheme.exams.hipho import HIPHO
from markscheme.exams.igakuqa import IGAKUQA
from markscheme.exams.naep import NAEP
from markscheme.exams.selection import listed
from markscheme.files.peek import json_field_names
from markscheme.files.records import read_json
from markscheme.schema.base import Frozen
from markscheme.schema.exam import Exam, ExamInfo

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
    name: str | Path,
    data: Path | None = None,
    as_released: bool = False,
    columns: Columns | None = None,
) -> Exam:
    """The exam with all its problems, blocking ones too."""
    if isinstance(name, str) and name in BENCHMARKS:
        _refuse_columns(name, columns)
        return BENCHMARKS[name].load(data, as_released)
    if isinstance(name, str) and name in SAMPLES:
        path = SAMPLES[name]
    else:
        path = Path(name).expanduser()
    if not (path.exists() or hub.is_on_hub(name)):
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
    if hub.is_on_hub(name):
        copy = hub.fetch(str(name))
        return load_bank(copy.path, columns or {}, copy)
    if files := exam_files(path):
        path = _only_one(path, files)
    if _is_exam_file(path):
        _refuse_columns(name, columns)
        return load_exam_file(path)
    return load_bank(path, columns or {})


def _refuse_columns(name: str | Path, columns: Columns | None) -> None:
    if columns:
        raise InputError(f"{name} has no columns to map. Leave out --column.")


def _is_exam_file(path: Path) -> bool:
    """Whether it has the fields of `exam.yaml`, which may also be written as JSON."""
    if path.suffix.casefold() != ".json":
        return path.suffix.casefold() in (".yaml", ".yml") and path.is_file()
    try:
        top = read_json(path)
    except InputError:
        top = json_field_names(path)
    names = {name.casefold() for name in top} if isinstance(top, dict | set) else set()
    return names >= {"version", "items"}


def _only_one(folder: Path, files: list[Path]) -> Path:
    if len(files) > 1:
        held = some([file.name for file in files])
        raise InputError(f"{folder} has {held}. Give the path of the exam's own file.")
    return files[0]


def load_exam(
    name: str | Path,
    data: Path | None = None,
    as_released: bool = False,
    columns: Columns | None = None,
) -> Exam:
    """An exam that is fit to be sat."""
    exam = open_exam(name, data, as_released, columns)
    faults = [problem for problem in exam.problems if problem.blocking]
    if faults or (exam.problems and not exam.items):
        raise InputError(listed(faults or exam.problems))
    if not exam.items:
        raise InputError(
            f"Every item of {name} is rejected. Take some back with 'markscheme serve'."
        )
    return exam
