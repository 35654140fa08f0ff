"""A clone that git gave Windows' line endings is still the release."""

from pathlib import Path

import pytest
from conftest import shared_data
from helpers import write

from markscheme.exams.catalog import load_exam


def clone_with_crlf(source):
    for path in source.rglob("*"):
        if path.is_file():
            copy = Path("clone", path.relative_to(source))
            if path.suffix == ".png":
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(path.read_bytes())
            else:
                write(copy, path.read_bytes().replace(b"\n", b"\r\n"))
    return Path("clone")


@pytest.mark.parametrize(
    "name", ["gakucho", pytest.param("genexam", marks=pytest.mark.full)]
)
def test_it_gives_the_same_exam_until_its_words_change(name):
    release = load_exam(name, shared_data(name))
    clone = clone_with_crlf(shared_data(name))
    exam = load_exam(name, clone)
    assert not exam.info.differs
    assert (exam.info, exam.items, exam.subsets, exam.problems) == (
        release.info,
        release.items,
        release.subsets,
        release.problems,
    )
    for path in clone.rglob("*.jsonl"):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b" \r\n", 1))
    assert load_exam(name, clone).info.differs
