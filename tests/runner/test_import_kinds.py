"""`import` tells what it was given before it downloads anything."""

import json
from pathlib import Path

import pytest
from helpers import jsonl, picture, write

import markscheme
from markscheme import InputError
from markscheme.exams.release import Release

ANSWER = json.dumps({"id": "q1", "reply": "A"})
VERDICT = {"answers": [{"answer": 1}], "global_evaluation": {}}


class Downloading(Exception):
    pass


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    def download(*_):
        raise Downloading

    monkeypatch.setattr(Release, "_download", download)


def refusal(path):
    with pytest.raises(InputError) as caught:
        markscheme.import_results(path)
    assert not Path("results").exists()
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.json", '{"a": 1}', "not marked yet"),
        ("a.json", "[1, 2", "not marked yet"),
        ("a.jsonl", "", "not marked yet"),
        ("a.jsonl", '{"question_id": "7", "prediction": "a cat"}', "not marked yet"),
        ("notes.txt", "Some notes.", "not marked yet"),
        ("a.png", picture(), "not marked yet"),
        ("logs.zip", b"PK\x03\x04", "Unpack"),
        ("a.jsonl", ANSWER, "run EXAM --answers a.jsonl"),
        ("a.json", f"[{ANSWER}]".encode("utf-16"), "run EXAM --answers a.json"),
        ("a.csv", "ID;Reply\nq1;A\n", "run EXAM --answers a.csv"),
        ("in/preds.jsonl", ANSWER, f"--answers {Path('in/preds.jsonl')}"),
        ("in/q1.png", picture(), "run EXAM --answers in'"),
        ("in/package.json", '{"name": "x"}', "Check the path"),
        ("in/.hidden", "", "empty"),
    ],
    ids=range(14),
)
def test_what_is_not_known_is_named_with_what_to_do(name, content, advice):
    write(name, content)
    given = Path(name).parts[0]
    message = refusal(given)
    assert message.startswith(f"{given} holds nothing that import takes")
    assert "preds.jsonl" in message and advice in message


def test_verdicts_on_another_exam_download_nothing():
    write("in/mine.json", json.dumps(VERDICT))
    assert "--data" in refusal("in")


def test_the_releases_own_files_are_known():
    write("verdicts/Biology_7.json", json.dumps(VERDICT))
    write("verdicts/Biology_8.json", "cut off")
    jsonl("run/preds.jsonl", [{"question_id": "Q2-二①", "prediction": "ア"}])
    jsonl("wide.jsonl", [{"question_id": "Ｑ３", "prediction": None}])
    for path in ("verdicts", "verdicts/Biology_7.json", "run", "wide.jsonl"):
        with pytest.raises(Downloading):
            markscheme.import_results(path)


def test_every_item_of_genexam_is_known_without_a_download(genexam_data):
    from markscheme.exams.catalog import BENCHMARKS

    lines = (genexam_data / "data/annotations/All_Subjects.jsonl").read_bytes()
    ids = {json.loads(line)["id"] for line in lines.splitlines()}
    assert BENCHMARKS["genexam"].verdict_files.released_ids() == ids
