import csv
import io
import json

import numpy as np
import pytest
from helpers import exam_file, jsonl, quiz
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import markscheme
from markscheme.stats.intervals import Cells


def interval(values, clusters=None):
    index = np.arange(len(values))
    found = Cells(
        index, index * 0, index if clusters is None else np.array(clusters)
    ).estimate(np.array(values, float))
    return found.low[0], found.value[0], found.high[0]


@pytest.mark.parametrize("right", [0, 1, 71, 250])
def test_independent_items_give_wilsons_interval(right):
    low, _, high = interval([1] * right + [0] * (250 - right))
    assert (low, high) == pytest.approx(
        tuple(binomtest(right, 250).proportion_ci(method="wilson")), abs=0.001
    )


def test_items_that_move_together_count_as_one():
    values, clusters = [1] * 50 + [0] * 50, np.arange(100) // 5
    assert interval(values, clusters) == pytest.approx(interval([1] * 10 + [0] * 10))
    assert interval([1] * 100, clusters) == pytest.approx(interval([1] * 20))


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 0.3, 0.7]), st.integers(0, 5)),
        min_size=1,
        max_size=30,
    )
)
def test_an_interval_holds_its_value_and_is_never_zero_wide(rows):
    low, value, high = interval(*zip(*rows, strict=True))
    assert 0 <= low <= value <= high <= 1
    assert high - low > 0.01


def sat(exam, replies, **options):
    answers = jsonl(
        "a.jsonl",
        [
            {"id": name, "reply": reply}
            for name, given in replies.items()
            for reply in given
        ],
    )
    return markscheme.run(exam, answers=answers, **options).runs[0]


def test_identical_repeats_do_not_narrow_the_interval():
    once = {f"q{n}": "AB"[n % 2] for n in range(1, 11)}
    assert (
        sat(quiz(10), once).metrics
        == sat(quiz(10), {name: reply * 5 for name, reply in once.items()}).metrics
    )


def test_means_over_items_and_subjects_beside_the_students():
    def question(subject, percent):
        return {
            "options": ["x", "y"],
            "answer": "A",
            "subject": subject,
            "percent_correct": percent,
        }

    exam = exam_file(
        question("art", 10),
        question("art", 20),
        question("law", 60),
        question("law", 99),
    )
    run = sat(exam, {"q1": "AAAB", "q2": "B", "q3": "A"})
    assert run.metrics["accuracy"].value == pytest.approx((0.75 + 0 + 1) / 3)
    assert run.metrics["accuracy_macro"].value == pytest.approx((0.375 + 1) / 2)
    assert run.metrics["student_accuracy"].value == pytest.approx(0.3)
    assert (run.metrics["accuracy"].least, run.metrics["accuracy"].most) == (
        1.75 / 4,
        2.75 / 4,
    )
    assert run.by["subject"]["law"].counts == {
        "marked": 1,
        "pending": 0,
        "failed": 0,
        "missing": 1,
    }


def test_nothing_marked_gives_no_score(cli):
    sat(exam_file({"conditions": "Says why."}), {"q1": ["Because."]})
    accuracy = cli("score", "--json").json["runs"][0]["metrics"]["accuracy"]
    assert accuracy == {
        "value": None,
        "low": None,
        "high": None,
        "n": 0,
        "least": 0,
        "most": 1,
    }


def test_text_stays_text_in_tables_and_spreadsheets(cli):
    reply = '=HYPERLINK("x")\u2028\ud800'
    sat(quiz(1, subject="[red]art[/x]\x1b[2J"), {"q1": [reply]}, name="[bold]run")
    shown = cli("score", "--by", "subject").out
    assert "[bold]run" in shown and "[red]art[/x]" in shown and "\x1b" not in shown
    (row,) = csv.DictReader(io.StringIO(cli("export", "--format", "csv").out))
    assert row["reply"].startswith("'=HYPERLINK")
    (line,) = cli("export").out.splitlines()
    assert json.loads(line)["reply"] == reply[:-1] + "\ufffd"


def test_made_up_students_are_called_so(cli):
    sat("sample-questions", {"point": ["(3, 2)"]})
    for command in (["score"], ["score", "--json"], ["check", "sample-questions"]):
        assert "made-up" in cli(*command).out
