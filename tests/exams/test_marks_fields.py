"""Marks, rubrics and papers, as an exam file, a sheet or a key gives them."""

import pytest
from helpers import built_items, exam_file, write
from rubrics import CHOICE, CRITERIA, LEVELS

import markscheme
from markscheme.exams.catalog import load_exam


@pytest.mark.parametrize(
    ("typed", "marks"),
    [
        ("2", 2),
        ("2.0", 2),
        ("0,5", 0.5),
        ("1/4", 0.25),
        ("3 marks", 3),
        ("２点", 2),
        ("[4]", 4),
        ("", 1),
    ],
)
@pytest.mark.parametrize("column", ["Marks", "Credit", "配点"])
def test_a_sheet_carries_marks(column, typed, marks):
    sheet = write(
        "exam.csv", f"id;question;answer;{column}\n1;Why?;No;{typed}\n2;How?;So;1\n"
    )
    assert load_exam(sheet).items[0].marks == marks


def test_a_column_of_credit_in_words_is_not_marks(caplog):
    exam = load_exam(
        write("exam.csv", "id,question,answer,credit\n1,Why?,No,The board\n")
    )
    assert exam.items[0].marks == 1
    assert "'credit' is not used" in caplog.text


def test_a_sheet_carries_rubrics_penalties_and_parts():
    sheet = write(
        "exam.csv",
        "id,question,A,B,C,answer,marks,penalty,partial credit,levels,criteria,part\n"
        '1,Which?,x,y,z,"A, C",2,0.5,yes,,,I\n'
        "2,Why?,,,,,,0,no,2: Has |x| = 3 | 1: Has a gap,,II\n"
        '3,How?,,,,,,,,,"[1] Names it\n[0.5] Tests it",ii\n',
    )
    exam = load_exam(sheet)
    first, second, third = exam.items
    assert (first.penalty, first.gives_partial_credit, third.marks) == (0.5, True, 1.5)
    assert [(step.marks, step.text) for step in second.scheme.rubrics[0].steps][:2] == [
        (2, "Has |x| = 3"),
        (1, "Has a gap"),
    ]
    assert [(part.name, part.out_of) for part in exam.info.papers[0].parts] == [
        ("I", 2),
        ("II", 3.5),
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "1: gas; 1: test",
        "1: gas, 1: test",
        "1: Names the gas | Gives a test",
        "1: Names the gas\nGives a test",
        "1: method | 3:1 ratio",
    ],
)
def test_steps_that_may_have_run_together_are_refused(cell):
    sheet = write("exam.csv", f'id,question,answer,criteria\n1,Why?,,"{cell}"\n')
    with pytest.raises(markscheme.InputError, match=r"line 2.*one step or several"):
        load_exam(sheet)


def test_a_step_may_hold_bars_and_ratios():
    cell = "1: Finds |x| = 2.5: no units | 2: The ratio is 3:1, 6:2 or 1:3"
    sheet = write("exam.csv", f'id,question,answer,criteria\n1,Why?,,"{cell}"\n')
    assert load_exam(sheet).items[0].marks == 3


def test_a_column_of_credits_with_an_unknown_cell_is_not_used(caplog):
    sheet = write("exam.csv", "id,question,answer,credit\n1,Two?,2,3\n2,Six?,6,NaN\n")
    assert [item.marks for item in load_exam(sheet).items] == [1, 1]
    assert "'credit' is not used" in caplog.text


def test_columns_that_only_share_a_name_are_not_read_as_marks(caplog):
    sheet = write(
        "exam.csv",
        "id,question,answer,credit,points,criteria\n"
        "1,Two?,2,3,2019,Recall\n2,Six?,6,Board,2020,Reasoning\n",
    )
    assert [item.marks for item in load_exam(sheet).items] == [1, 1]
    assert caplog.text.count("is not used") == 3


def test_a_key_carries_marks_and_levels():
    booklet = write(
        "booklet.md",
        "# 1\n\nWhich is red?\n\nA. blood\nB. snow\n\n# 2\n\nExplain why it floats.\n",
    )
    key = write(
        "key.csv", "question,key,credit,levels\n1,A,2,\n2,,4,4: Whole | 2: Half\n"
    )
    markscheme.build(booklet, key=key, to="exam")
    assert [item["marks"] for item in built_items("exam").values()] == ["2", "4"]
    assert load_exam("exam").items[1].gives_partial_credit


@pytest.mark.parametrize(
    ("fields", "exam", "message"),
    [
        (CHOICE | {"marks": -1}, {}, "marks: "),
        (CHOICE | {"marks": "two"}, {}, "not a number of marks"),
        (CHOICE | {"marks": "1e99"}, {}, "10000"),
        (CHOICE | {"marks": "1,000"}, {}, "two ways"),
        (CHOICE | {"marks": 0, "penalty": 1}, {}, "can lose none"),
        (CHOICE | {"partial_credit": True}, {}, "no use for this"),
        (CHOICE | {"levels": LEVELS}, {}, "no use for this"),
        ({"levels": LEVELS, "criteria": CRITERIA}, {}, "either 'levels' or 'criteria'"),
        ({"levels": LEVELS, "marks": 3}, {}, "a level has 4 marks"),
        ({"levels": [{"text": "Good."}]}, {}, "'marks' is missing"),
        ({"criteria": CRITERIA, "marks": 4}, {}, "at most 3 marks"),
        ({"criteria": [{"marks": 1}]}, {}, "a 'text' or an 'answer'"),
        (
            {"criteria": CRITERIA, "examples": [{"text": "So.", "marks": 5}]},
            {},
            "cannot give 5 of 3",
        ),
        ({"critera": CRITERIA}, {}, "Did you mean 'criteria'"),
        (CHOICE, {"scale": {"0": 10, "1": 5}}, "lower scale score"),
        (CHOICE, {"scale": {"0-1": 0, "1": 5}}, "listed twice"),
        (CHOICE, {"scale": {"none": 0}}, "not a score"),
        (CHOICE, {"scale": {"0": "low"}}, "not a number"),
        (CHOICE, {"scale": "../chart.csv"}, "no file in the exam's folder"),
        (CHOICE, {"grades": {"A": 1, "B": 1}}, "both start at 1"),
        (CHOICE, {"grades": {"A": "80%"}}, "not a number"),
        (CHOICE | {"part": "core"}, {"minimums": {"cor": 1}}, "Did you mean 'core'"),
        (CHOICE, {"papers": {"a": {}, "b": {}}}, "which paper"),
        (
            CHOICE | {"paper": "a"},
            {"papers": {"a": {}}, "pass_mark": 1},
            "Move it under",
        ),
        (
            {"points": [{"question": "Red?"}]},
            {"scales": [{"name": "Neat", "weight": 1}]},
            "less than 1",
        ),
    ],
)
def test_faults_are_named_with_their_line(cli, fields, exam, message):
    ended = cli("run", exam_file(fields, **exam), "--model", "openai/m")
    assert ended.code == 2
    assert message in ended.err
    assert "exam.yaml, line" in ended.err


def test_check_lists_marks_that_do_not_add_up():
    exam = exam_file(
        {"criteria": CRITERIA, "marks": 2},
        {"conditions": "Sound.", "marks": 4},
        grades={"A": 80},
    )
    found = markscheme.check(exam)
    assert [(each.id, each.kind) for each in found.problems] == [
        ("q1", "marks_sum"),
        ("q2", "all_or_nothing"),
        (None, "paper_rules"),
    ]
    assert "add up to 3 (1 + 2)" in found.problems[0].message
    assert found.usable
