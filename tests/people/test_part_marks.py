"""People's part marks: in sheets, beside a judge's, and in a corrected score."""

import csv
from pathlib import Path

import pytest
from helpers import exam_file, rows, says, write
from rubrics import CHOICE, CRITERIA, LEVELS, as_it_says, sit

import markscheme

ITEMS = (
    {"criteria": CRITERIA},
    {"levels": LEVELS},
    {"conditions": "Sound.", "marks": 2},
    CHOICE | {"marks": 2},
)


def filled(name, fill):
    """Rewrites a sheet, with the cells that `fill` gives for each row."""
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]))
        writer.writeheader()
        writer.writerows(line | fill(line) for line in lines)
    return name


def test_a_sheet_gives_marks_in_place_of_correct():
    sit(exam_file(*ITEMS), "a", "b", "c", "B")
    (run,) = markscheme.import_results(
        write("m.csv", "ID;Marks\nq1;2,5\nq2;2.0\nq3;1\nq4;2\n")
    ).runs
    assert run.papers[0].marks == 7.5
    assert rows("correct", marker="people") == [(False,), (False,), (False,), (True,)]


def test_half_a_mark_makes_marks_the_headline():
    sit(exam_file({"conditions": "Sound."}), "a")
    (run,) = markscheme.import_results(write("m.csv", "id,marks\nq1,0.5\n")).runs
    assert (run.headlines, run.metrics["marks"].value) == (["marks"], 0.5)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("q1,4,,,", "from 0 to 3"),
        ("q1,-1,,,", "from 0 to 3"),
        ("q1,2/3,,,", "two ways"),
        ("q1,some,,,", "not a mark"),
        ("q1,,0,,", "partial credit"),
        ("q1,,,1,", "criterion_2 of q1 0 or 2"),
        ("q1,,,1,1", "criterion_2 of q1 0 or 2"),
        ("q1,2,,1,2", "come to 3 marks"),
        ("q2,3,,,", "no level of 3 marks"),
        ("q3,1,1,,", "Only full marks are correct"),
        ("q3,,,1,", "no levels or criteria"),
        ("q4,1,,,", "only 0 or 2"),
    ],
)
def test_marks_that_the_scheme_cannot_give_are_refused(cli, cells, message):
    sit(exam_file(*ITEMS), "a", "b", "c", "B")
    ended = cli(
        "import", write("m.csv", f"id,marks,correct,criterion_1,criterion_2\n{cells}\n")
    )
    assert (ended.code, message in ended.err, "m.csv, line 2" in ended.err) == (
        2,
        True,
        True,
    )


def test_marks_out_of_another_total_are_refused(cli):
    sit(exam_file(*ITEMS), "a", "b", "c", "B")
    ended = cli("import", write("m.csv", "id,marks,out_of\nq2,2,4\nq1,2,10\n"))
    assert ended.code == 2
    assert "line 3: The marks are out of 10, and q1 is worth 3" in ended.err


def test_a_sheet_may_have_only_criteria():
    sit(exam_file(*ITEMS), "a", "b", "c", "B")
    markscheme.import_results(write("m.csv", "id,criterion_1,criterion_2\nq1,0,2\n"))
    assert rows("marks", marker="anonymous")[0] == (2,)


def test_part_marks_are_questioned_once_the_item_is_worth_other_marks():
    sit(exam_file({"conditions": "Sound.", "marks": 6}), "a")
    sheet = write("m.csv", "id,marks\nq1,4\n")
    markscheme.import_results(sheet)
    run = sit(exam_file({"conditions": "Sound.", "marks": 8}), "a")
    assert "was worth other marks: q1" in " ".join(run.warnings)
    (run,) = markscheme.import_results(sheet).runs
    assert run.papers[0].marks == 4
    assert "other marks" not in " ".join(run.warnings)


def test_marks_that_a_new_scheme_voids_are_named(cli):
    before = {"conditions": "Sound.", "marks": 4}
    sit(exam_file(before), "a")
    markscheme.import_results(write("m.csv", "id,marks\nq1,2\n"))
    exam = exam_file(before | {"levels": LEVELS})
    ended = cli("run", exam, "--answers", "run.jsonl", "--name", "run")
    assert "marks of 1 answer no longer count" in " ".join(ended.err.split())
    assert sit(exam_file(before), "a").papers[0].marks == 2


def test_a_judge_is_not_flattered_by_items_that_differ_in_worth(server):
    server.respond = as_it_says
    small = {"levels": [{"marks": n, "text": f"Level {n}."} for n in (2, 1)]}
    large = {"levels": [{"marks": n, "text": f"Level {n}."} for n in (20, 10)]}
    replies = ["[2]", "[2]", "[1]", "[1]", "[20]", "[20]", "[10]", "[10]"]
    sit(exam_file(*[small] * 4, *[large] * 4), *replies, judge=["openai/a", "openai/b"])
    by_chance = enumerate([2, 1, 2, 1, 20, 10, 20, 10], 1)
    lines = "".join(f"q{number},{marks}\n" for number, marks in by_chance)
    markscheme.import_results(write("m.csv", "id,marks\n" + lines))
    found = markscheme.agreement()
    assert (found.name, found.weighted_kappa.value > 0.75) == ("marks", True)
    assert [each.weighted_kappa.value for each in found.ranking] == pytest.approx(
        [0, 0]
    )
    assert "differ in worth" in found.warnings[0]


def test_a_sample_goes_out_and_comes_back():
    sit(exam_file(*ITEMS), "a", "b", "c", "B")
    markscheme.export(format="sheet", marker="Ana", to="sheet.csv")
    cells = {
        "q1": {"criterion_1": "no", "criterion_2": "yes"},
        "q2": {"marks": "4"},
        "q3": {"marks": "1"},
    }
    markscheme.import_results(filled("sheet.csv", lambda line: cells[line["id"]]))
    before = rows("marks", "awarded", marker="Ana")
    assert before[:3] == [(2, [0, 2]), (4, [4]), (1, None)]
    markscheme.export(format="sheet", marker="Ana", to="again.xlsx")
    markscheme.import_results("again.xlsx")
    markscheme.export(format="csv", to="all.csv")
    markscheme.import_results("all.csv")
    assert rows("marks", "awarded", marker="Ana") == before


@pytest.mark.parametrize(
    ("item_id", "cells", "marks"),
    [
        ("q1", {"marks": "2"}, 2),
        ("q1", {"awarded": "[1, 2]"}, 3),
        ("q3", {"correct": "false"}, 0),
        ("q3", {"marks": "1"}, 1),
        ("q4", {"correct": "true"}, 2),
    ],
)
def test_one_cell_of_an_export_can_be_changed_and_signed(server, item_id, cells, marks):
    server.respond = lambda call: (
        says(True) if "correct" in call.schema["properties"] else as_it_says(call)
    )
    sit(exam_file(*ITEMS), "[1, 0]", "[2]", "c", "B", judge="openai/j")
    markscheme.export(format="csv", to="all.csv")
    markscheme.import_results(
        filled(
            "all.csv",
            lambda line: cells | {"marker": "Ana"} if line["id"] == item_id else {},
        )
    )
    assert dict(rows("id", "marks", marker="Ana"))[item_id] == marks


def test_agreement_and_the_corrected_score_are_in_marks(server):
    server.respond = as_it_says
    exam = exam_file(
        *[{"levels": LEVELS}, {"criteria": CRITERIA}] * 20, CHOICE | {"marks": 10}
    )
    sit(exam, *["[4]", "[1, 0]", "[2]", "[1, 1]"] * 10, "A", judge="openai/j")

    def harsher(line):
        marks = {"[4]": "2", "[2]": "2", "[1, 0]": "1", "[1, 1]": "3"}
        return {"marks": marks[line["reply"]]}

    markscheme.export(format="sheet", marker="Ana", to="some.csv", sample=20)
    (run,) = markscheme.import_results(filled("some.csv", harsher)).runs
    corrected = run.metrics["marks_corrected"]
    assert corrected.low < 90 / 150 < corrected.high
    assert corrected.value < run.metrics["marks"].value == pytest.approx(110 / 150)

    markscheme.export(format="sheet", marker="Ana", to="all.csv", sample=40)
    (run,) = markscheme.import_results(filled("all.csv", harsher)).runs
    assert run.metrics["marks_corrected"].value == pytest.approx(90 / 150)
    found = markscheme.agreement()
    assert (found.name, found.exact.value, found.mae.value) == ("marks", 0.75, 0.5)
    assert "weighted kappa" in markscheme.write_report().read_text("utf-8")
