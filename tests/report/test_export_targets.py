"""An export overwrites only an export, takes any id, and can always be tried again."""

import csv
import os
import unicodedata
from pathlib import Path

import pytest
from helpers import drawing_exam, essays, exam_file, picture, write
from services import Say, verdict

import markscheme
from markscheme import InputError
from markscheme.exams.catalog import load_exam
from markscheme.files.file_names import file_stems, ids_by_tagged_stem

LONG = "漢" * 90
HARD_IDS = (LONG + "一", LONG + "二", "Q1", "q1", "が", "か\u3099", "한", "\u1112\u1161\u11ab", "aux")  # fmt: skip


@pytest.fixture
def results():
    markscheme.run(essays(2), answers="essays.jsonl")


def contents(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_file_that_is_no_export_is_left_as_it_is(results):
    markscheme.export(format="sheet", marker="Ana", to="sheet.csv")
    markscheme.export(format="sheet", marker="Ana", to="sheet.xlsx")
    markscheme.export(format="csv", to="noted.csv")
    write("noted.csv", b"my note," + Path("noted.csv").read_bytes()[3:])
    markscheme.export(to="joined.jsonl")
    write("joined.jsonl", Path("joined.jsonl").read_bytes() + b'{"id": "q3"}\n')
    others = ("essays.jsonl", "essays/exam.yaml", "sheet.csv", "sheet.xlsx")
    for name in (*others, "noted.csv", "joined.jsonl"):
        before = Path(name).read_bytes()
        with pytest.raises(InputError, match="is not an export"):
            markscheme.export(format="csv", to=name)
        assert Path(name).read_bytes() == before


def test_an_export_an_empty_file_and_a_device_are_overwritten(results):
    older = "run,id,repeat,marker,status,outcome,exam,edition,subject,format,reply\n"
    for content in ("", older):
        for format in ("csv", "jsonl", "jsonl", "csv"):
            markscheme.export(format=format, to=write("out", content))
            markscheme.export(format="csv", to="out")
            assert "good 1" in Path("out").read_text("utf-8")
    markscheme.export(to=os.devnull)
    markscheme.export(format="sheet", marker="Ana", to=write("empty.csv", ""))
    markscheme.export(to="n" * 250)
    with pytest.raises(InputError, match="cannot be written"):
        markscheme.export(to="n" * 300)


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
def test_a_stream_that_the_shell_sends_to_a_file_is_added_to(results):
    with write("log", "before\n").open("a") as file:
        markscheme.export(to=f"/dev/fd/{file.fileno()}")
    assert Path("log").read_text("utf-8").startswith("before\n{")


def test_marks_written_into_an_export_are_kept_until_they_are_imported(results):
    markscheme.export(format="csv", to="all.csv")
    with Path("all.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    lines[0][header.index("marker")] = "Ana"
    lines[0][header.index("correct")] = "1"
    with Path("all.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *lines])
    with pytest.raises(InputError, match="a mark by Ana for q1"):
        markscheme.export(format="csv", to="all.csv")
    markscheme.import_results("all.csv")
    for format, marker in (("csv", "Ana"), ("jsonl", ()), ("csv", ())):
        markscheme.export(format=format, to="all.csv", marker=marker)


def test_names_are_short_and_differ_on_every_file_system():
    stems = file_stems([*HARD_IDS, "Biology_7", "math/Q1"])
    folded = {unicodedata.normalize("NFC", stem).lower() for stem in stems.values()}
    assert len(folded) == len(stems) and "aux" not in folded
    assert max(len(stem.encode()) for stem in stems.values()) < 250
    assert (stems["Biology_7"], stems["math/Q1"]) == ("Biology_7", "math%2FQ1")
    assert ids_by_tagged_stem(HARD_IDS)[stems["Q1"]] == "Q1"


def exam_of_hard_ids():
    write("exam/reference.png", picture("blue"))
    fields = {"points": [{"question": "Is it?"}], "reference": "reference.png"}
    return exam_file(*({"id": name, "subject": LONG, **fields} for name in HARD_IDS))


def test_hard_ids_go_out_and_come_back(server):
    def respond(call):
        if call.draws:
            return Say(image=picture((int(call.text.split()[1][0]), 0, 0)))
        return verdict([int("Question 1?" in call.text)])

    server.respond = respond
    markscheme.run(exam_of_hard_ids(), model="openai/gpt-image", judge="openai/j")
    markscheme.export(format="drawings", to="drawings")
    markscheme.export(format="genexam", to="verdicts")
    assert len(set(contents("drawings").values())) == len(HARD_IDS) + 1
    markscheme.import_results("verdicts", out="back")
    assert markscheme.export("back") == markscheme.export()
    markscheme.import_results("verdicts", drawings="drawings", out="with-drawings")
    assert markscheme.export("with-drawings") == markscheme.export()


def test_hard_ids_make_a_layout_which_overwrites_no_picture():
    markscheme.build(exam_of_hard_ids(), format="genexam", to="layout")
    items = load_exam("genexam", Path("layout")).items
    assert tuple(item.id for item in items) == HARD_IDS
    assert all(item.reference.image for item in items)

    theirs = write("other/data/images/Art/q2.png", picture("green"))
    with pytest.raises(InputError, match="would be overwritten"):
        markscheme.build(drawing_exam(2), format="genexam", to="other")
    assert list(contents("other").values()) == [picture("green")]
    theirs.unlink()
    markscheme.build(drawing_exam(2), format="genexam", to="other")


def test_a_failed_export_changes_nothing():
    markscheme.run(drawing_exam(3), answers="drawn")
    markscheme.export(format="drawings", to="earlier")
    before = contents("earlier")
    last = Path("results", markscheme.export()[-1].image)
    last.rename("aside")
    for folder in ("earlier", "new"):
        with pytest.raises(InputError, match="Restore"):
            markscheme.export(format="drawings", to=folder)
    assert (contents("earlier"), contents("new")) == (before, {})
    Path("aside").rename(last)
    markscheme.export(format="drawings", to="new")
    assert contents("new") == before


@pytest.mark.parametrize("moves", range(3))
def test_an_export_that_was_killed_can_be_made_again(moves, monkeypatch):
    markscheme.run(drawing_exam(3), answers="drawn")
    replace, done = Path.replace, []

    def dying(source, target):
        if len(done) == moves:
            raise KeyboardInterrupt
        done.append(replace(source, target))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        patch.setattr("shutil.rmtree", lambda *_, **__: None)
        markscheme.export(format="drawings", to="out")
    markscheme.export(format="drawings", to="out")
    assert set(contents("out")) == {".markscheme", "q1.png", "q2.png", "q3.png"}


def test_another_runs_export_in_another_format_is_left_alone(server):
    server.respond = lambda call: verdict([1, 1])
    for name in "ab":
        markscheme.run(drawing_exam(1), answers="drawn", judge="openai/j", name=name)
    markscheme.export(format="genexam", to="out", run="a")
    with pytest.raises(InputError, match="new or empty folder"):
        markscheme.export(format="drawings", to="out", run="b")
