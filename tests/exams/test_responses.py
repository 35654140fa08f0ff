"""Tables of students' responses, as people keep them."""

import sqlite3
from contextlib import closing

import pytest
from helpers import exam_file, jsonl, write
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import markscheme
from markscheme.exams.catalog import load_exam
from markscheme.schema.students import StudentMarks
from markscheme.stats.cohort import marks_matrix

LETTERS = {"options": ["red", "green", "blue"], "answer": "A"}
DIGITS = {"labels": ["1", "2", "3"], "answer": "1"}
CLEAN = "q1,q2\nA,A\nA,B\nC,B\nA,\n"


def loaded(table, items=(LETTERS, LETTERS), **students):
    write("exam/class.csv", table)
    return load_exam(exam_file(*items, students={"responses": "class.csv", **students}))


def totals(exam):
    matrix = marks_matrix(
        item.student_marks for item in exam.items if item.student_marks
    )
    return sorted(matrix.sum(axis=0))


def test_labels_give_shares_and_totals():
    exam = loaded(CLEAN)
    assert [item.student_correct_rate for item in exam.items] == [0.75, 0.25]
    shares = {kind.text: kind.share for kind in exam.items[1].types}
    assert shares == {
        "A": 0.25,
        "B": 0.5,
        "C": 0,
        "any other answer": 0,
        "no answer": 0.25,
    }
    assert totals(exam) == [0, 1, 1, 2]


@pytest.mark.parametrize(
    "table",
    [
        "Class 3B\n\nName;Q2;Q1;Total\nw;a;a;2\nx;b;a;1\ny;b;c;0\nz;-;a;1\n",
        "id,q1,q2\nKEY,A,A\n1,A,A\n2,A,B\n3,C,B\n4,A,NA\nAverage,0.75,0.25\n",
        ",q1,q2\nAnswer key,A,A\n1,A,A\n2,A,B\n3,C,B\n4,A,\n",
        "id,q1,q2\n1,Ａ,(A)\n2,A ,B.\n3,C,B\n4,A,.\n5,absent,\n6,,\n",
        "q1,q2\nA,\nblue,green\nred,green\nred,red\n",
    ],
)
def test_a_table_as_people_keep_it_gives_the_same_items(table):
    assert loaded(table).items == loaded(CLEAN).items


def test_a_workbook_gives_the_same_items():
    clean = loaded("q1,q2\n1,1\n1,2\n3,2\n1,\n", (DIGITS, DIGITS))
    book = Workbook()
    for row in (["q1", "q2"], [1, 1.0], [1, 2], [3, 2], [1, None]):
        book.active.append(row)
    book.save("exam/class.xlsx")
    assert loaded("", (DIGITS, DIGITS), responses="class.xlsx").items == clean.items
    assert totals(clean) == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("table", "items", "expected"),
    [
        ("q1,q2\n1,1\n1,0\n0,0\n", (LETTERS, LETTERS), [0, 1, 2]),
        ("q1,q2\n1,1\n1,0\n0,0\n", ({**DIGITS, "answer": "2"},) * 2, [0, 1, 2]),
        ("q1,q2\n1.0,1\n1.0,2\n,3\n", (DIGITS, DIGITS), [0, 1, 2]),
        ("q1,q2\n○,○\n○,×\n×,×\n", (LETTERS, {"answer": "4"}), [0, 1, 2]),
        ("q1,q2\n1,3\n0,0\n", ({**LETTERS, "marks": 3},) * 2, [0, 6]),
        ("q1;q2\nA;2,5\nB;1\n", (LETTERS, {"conditions": "So.", "marks": 4}), [1, 3.5]),
        ("q1,q2\nB,A\nA,\n", ({**LETTERS, "penalty": 0.25},) * 2, [0.75, 1]),
        (
            'q1,q2\nBA,A\n"a, b",A\nA,B\n',
            ({**LETTERS, "answer": "A, B"}, LETTERS),
            [0, 2, 2],
        ),
        ("q1,q2\nB,A\nC,A\n", ({**LETTERS, "accept": "B"}, LETTERS), [1, 2]),
    ],
)
def test_cells_are_read_as_labels_or_as_marks(table, items, expected):
    assert totals(loaded(table, items)) == expected


def test_a_code_that_names_no_option_earns_nothing_and_is_named(caplog):
    table = "q1,q2\n1,1\n2,8\n3,2\n"
    other, blank = (
        kind.share for kind in loaded(table, (DIGITS,) * 2).items[1].types[-2:]
    )
    assert (other, blank) == (pytest.approx(1 / 3), 0)
    assert "'8'), first on exam/class.csv, line 3, column 'q2'" in caplog.text
    caplog.clear()
    exam = loaded(table, (DIGITS,) * 2, no_answer="8")
    assert (exam.items[1].types[-1].share, caplog.text) == (pytest.approx(1 / 3), "")


def test_students_count_only_on_the_papers_that_they_sat():
    items = [{**LETTERS, "paper": paper} for paper in ("one", "two")]
    exam = loaded("id,q1,q2\n1,A,A\n2,B,B\n3,A,\n4,A,\n", items)
    assert [item.student_correct_rate for item in exam.items] == [0.75, 0.5]
    assert [paper.students for paper in exam.statistics] == [4, 2]
    assert totals(exam) == [0, 2]


@pytest.mark.parametrize(
    ("table", "items", "message"),
    [
        ("item,ann,bo\nq1,A,B\nq2,A,A\n", (LETTERS,) * 2, "head each item's column"),
        ("q1,q2\nA,A\n", (LETTERS,) * 2, "fewer than two students"),
        ("q1,q2\n1,2\n3,1\n", (LETTERS,) * 2, "'cells: positions'"),
        ("q1,q2\nX,A\nY,B\n", (LETTERS,) * 2, "'X' does not fit q1. Give its labels"),
        ("q1\n2\n3\n", ({"options": ["3", "2", "1"], "answer": "A"},), "positions"),
        (
            "q1\nY\nN\n0\nN\n",
            ({"options": ["Yes", "No"], "answer": "B"},),
            "cells: labels",
        ),
        ("q1\n○\n〇\n×\n", ({"labels": ["○", "×"], "answer": "×"},), "cells: labels"),
        ("q1\n1\n0\n", ({**LETTERS, "penalty": 1},), "has a penalty"),
        ("q1,q2\n.,B\nC,.\n", (LETTERS,) * 2, "no student earns a mark"),
        ("q1\n1\n0\n0.57\n", ({"answer": "4"},), "'0.57' does not fit"),
        ("q1,q2\n1,9\n0,1\n1,0\n", (DIGITS,) * 2, "line 2, column 'q2': '9'"),
        ("q1,q2\nA,56\nB,1\n", (LETTERS, {"answer": "56"}), "marks from 0 to 1"),
        ("q1\n0\n1\n", ({"labels": ["0", "1"], "answer": "0"},), "cells: labels"),
    ],
)
def test_a_table_that_cannot_be_read_in_one_way_is_refused(table, items, message):
    with pytest.raises(markscheme.InputError, match=r"class\.csv") as raised:
        loaded(table, items)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("table", "item", "cells"),
    [
        ("q1\n1\n1\n1\n3\n", LETTERS, "positions"),
        ("q1\nN\nno\nN\nY\n", {"options": ["Yes", "No"], "answer": "B"}, "labels"),
        ("q1\n○\n○\n○\n×\n", {"labels": ["○", "×"], "answer": "×"}, "marks"),
        ("q1\nNa\nNa\nNa\nK\n", {"options": ["Na", "K"], "answer": "A"}, None),
        ("name,set,q1\nMax,Average,A\nx,Average,A\ny,High,A\nz,Low,B\n", LETTERS, None),
    ],
)
def test_three_of_four_students_are_right(table, item, cells):
    assert loaded(table, [item], cells=cells).items[0].student_correct_rate == 0.75


def test_an_empty_column_is_no_column(caplog):
    exam = loaded("q1,q2\nA,\nB,\n")
    assert exam.items[1].student_correct_rate is None
    assert "no responses to 1 item: q2" in caplog.text


def test_what_may_be_a_key_or_an_absence_is_named(caplog):
    loaded("q1,q2,q3,q4,q5\nA,A,A,A,A\nA,B,A,B,A\nA,B,,,\n", (LETTERS,) * 5)
    assert "line 2 has full marks, and counts as a student" in caplog.text
    assert "unanswered by 1 student" in caplog.text


def standing(table, items):
    loaded(table, items)
    replies = [{"id": f"q{n}", "reply": "A"} for n in (1, 2)]
    return markscheme.run("exam", answers=jsonl("answers.jsonl", replies)).runs[0]


def test_a_student_who_was_absent_from_a_subject_counts_in_the_others():
    items = [{**LETTERS, "subject": subject} for subject in ("one", "two")]
    run = standing("q1,q2\nA,A\nB,B\nA,A\nB,absent\n", items)
    one, two = (cell.metrics["percentile"] for cell in run.by["subject"].values())
    assert (one.value, one.students, two.students) == (50, 4, 3)
    assert two.value == run.metrics["percentile"].value == pytest.approx(100 / 3)


def test_papers_that_few_sat_together_give_no_standing_across_them():
    items = [{**LETTERS, "paper": paper} for paper in ("one", "two")]
    run = standing("q1,q2\nA,\nB,\nA,A\n,A\n,B\n", items)
    assert "percentile" not in run.metrics
    assert run.by["paper"]["one"].metrics["percentile"].students == 3
    assert any("did not sit all of its items" in warning for warning in run.warnings)


def test_a_stated_rate_gives_way_to_the_responses():
    loaded(CLEAN, ({**LETTERS, "percent_correct": 40}, LETTERS))
    check = markscheme.check("exam")
    assert check.items[0].student_correct_rate == 0.75
    assert [each.kind for each in check.problems] == ["rate_against_responses"]


def test_a_wrong_key_is_flagged_in_the_score_too():
    lines = ["A,A,A,B"] * 20 + ["C,C,C,A"] * 20
    loaded("\n".join(["q1,q2,q3,q4", *lines]), (LETTERS,) * 4)
    answers = jsonl(
        "answers.jsonl", [{"id": f"q{n}", "reply": "A"} for n in range(1, 5)]
    )
    (run,) = markscheme.run("exam", answers=answers).runs
    assert any("key of q4 in doubt" in warning for warning in run.warnings)


def test_the_results_folder_holds_no_names():
    loaded("name,q1,q2\nZebedee,A,A\nYolanda,B,A\n")
    markscheme.run("exam", answers=jsonl("answers.jsonl", [{"id": "q1", "reply": "A"}]))
    with closing(sqlite3.connect("results/results.sqlite")) as database:
        stored = "\n".join(database.iterdump())
    assert ("student_marks" in stored, "Zebedee" in stored) == (True, False)


@given(st.lists(st.floats(-5, 100), min_size=1, max_size=300))
def test_marks_survive_being_stored(marks):
    stored = StudentMarks.model_validate_json(StudentMarks.of(marks).model_dump_json())
    assert marks_matrix([stored]).tolist() == [marks]


def test_a_row_with_no_answer_at_all_is_named(caplog):
    rows = [
        "id,q1,q2,q3,q4,q5",
        "units,-,-,-,-,-",
        *(f"s{n},A,B,A,B,A" for n in range(40)),
    ]
    write("exam/responses.csv", "\n".join(rows))
    choice = {"options": ["w", "x"], "answer": "A"}
    markscheme.check(exam_file(*[choice] * 5, students={"responses": "responses.csv"}))
    assert "line 2 has no answer at all" in caplog.text
