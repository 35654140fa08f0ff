"""People overrule the key by a sheet."""

import csv
from pathlib import Path

import openpyxl
import pytest
from doubts import JUDGE, LYON, capitals, overrule, refer, sit
from helpers import quiz, rows, write

import markscheme
from markscheme.marking.methods.forms import PersonInput
from markscheme.people.assignments import HandMarking
from markscheme.store.folder import Store


def test_a_workbook_of_doubtful_marks_goes_out_and_comes_back(cli):
    sit(capitals(4), LYON, "=1+1\nAnswer: Nice", "Answer: Paris", LYON)
    sit(capitals(4), LYON, LYON, name="b")
    refer(q1=True)
    overrule("q4", False, "Ben")
    words = ("export", "--format", "doubtful", "--marker", "Ana", "--to", "d.xlsx")
    assert cli(*words).code == 0
    book = openpyxl.load_workbook("d.xlsx")
    head, *lines = book.active.rows
    names = [cell.value for cell in head]
    cells = [dict(zip(names, line, strict=True)) for line in lines]
    # One question's answers stand together, and what a judge has settled comes last.
    assert [(row["run"].value, row["id"].value) for row in cells] == [
        ("b", "q1"),
        ("a", "q2"),
        ("b", "q2"),
        ("a", "q1"),
    ]
    assert cells[1]["reply"].data_type == "s"
    assert "Paris" in cells[1]["scheme"].value
    assert cells[1]["read_as"].value.casefold() == "nice"
    assert cells[3]["judges"].value == f"{JUDGE}: right. So I find."
    cells[1]["correct"].value = "yes"
    cells[3]["correct"].value = 0
    book.save("d.xlsx")
    assert cli("import", "d.xlsx").code == 0
    assert rows("correct", "doubtful", run="a", marker="Ana")[:2] == [
        (False, False),
        (True, False),
    ]
    assert [run.doubtful for run in markscheme.score().runs] == [0, 2]


def test_a_plain_sheet_with_no_marker_overrules_a_sure_mark(cli):
    sit(quiz(2), "A", "B")
    assert "no doubtful mark" in cli("export", "--format", "doubtful").err
    assert cli("import", write("m.csv", "id,correct\nq2,1\n")).code == 0
    sit(quiz(2), "A", "B", name="b")
    typed = "Run;ID;Repeat;Correct\nb;q1;0;no\n"
    assert cli("import", write("m.csv", typed)).code == 0
    assert [
        row for row in rows("run", "id", "marker", "correct") if "key" not in row
    ] == [
        ("a", "q2", "anonymous", True),
        ("b", "q1", "anonymous", False),
    ]
    accuracies = [run.metrics["accuracy"].value for run in markscheme.score().runs]
    assert accuracies == [1, 0]
    assert [run.judge for run in markscheme.score().runs] == [None, None]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (
            ",q1,0,1",
            "Several runs have an answer to q1. Under 'run', name one of: a, b.",
        ),
        ("c,q1,0,1", "The run 'c' has no answer"),
        ("a,q1,first,1", "'first' under 'repeat' is not a whole number"),
        ("a,q1,1,1", "No run has an answer to 'q1', repeat 1"),
        ("a,q3,0,1", "No run has an answer to 'q3'"),
        ("a,q1,0,half", "'half' under 'correct'"),
    ],
)
def test_a_row_that_names_no_one_answer_stores_nothing(row, said, cli):
    for name in "ab":
        sit(quiz(3), "A", "B", name=name)
    ended = cli("import", write("m.csv", f"run,id,repeat,correct\na,q2,0,1\n{row}"))
    assert ended.code == 2 and f"m.csv, line 3: {said}" in ended.err
    assert set(rows("marker")) == {("key",), (None,)}


def test_a_change_in_the_keys_own_row_of_an_export_is_not_dropped_in_silence(cli):
    sit(capitals(3), LYON, LYON, LYON)
    lines = list(csv.DictReader(cli("export", "--format", "csv").out.splitlines()))
    lines[0] |= {"correct": "true"}
    lines[1] |= {"correct": "true", "marker": "Ana"}
    with Path("all.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(lines)
    said = cli("import", "all.csv").err
    assert "left out 1 row" in said and "line 2 (q1)" in said
    assert rows("correct", marker="Ana") == [(False,), (True,), (False,)]


def test_a_tie_leaves_the_keys_mark_until_it_is_settled():
    sit(quiz(1), "B")
    overrule("q1", True, "Ana")
    overrule("q1", False, "Ben")
    (run,) = markscheme.score().runs
    assert run.metrics["accuracy"].value == 0 and "tied on 1" in run.warnings[0]
    with Store(Path("results"), write=True) as store:
        hand_marking = HandMarking(store)
        # The blind pages must never undo, and so show, a check of the key.
        assert hand_marking.last_mark("Ana") is None
        ((answer, _),) = hand_marking.disagreements()
        hand_marking.save("Cy", answer, PersonInput(correct=True), settles=True)
    assert markscheme.score().runs[0].metrics["accuracy"].value == 1
    assert rows("marker") == [("key",), ("Ana",), ("Ben",), ("settled",)]
