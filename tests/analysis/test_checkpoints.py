"""Trends over a label, and the gate against a baseline."""

import random

import pytest
from helpers import essays, quiz

import markscheme

RIGHT = [60, 64, 67, 70, 74, 77, 80, 82, 83, 35]


def sit(name, right, size=100, **how):
    """A run that is right on the first so many items."""
    answers = {f"q{n}": "A" if n <= right else "B" for n in range(1, size + 1)}
    markscheme.run(quiz(size), answers=answers, name=name, **how)


@pytest.fixture
def checkpoints():
    for step, right in enumerate(RIGHT, 1):
        sit(
            f"s{step}",
            right,
            labels={"step": step * 1000, "loss": 1 / step, "commit": f"c{step}"},
        )


def test_ten_checkpoints_give_a_trend_a_sentence_and_status_4(checkpoints, cli):
    (trend,) = markscheme.compare().exams[0].trends
    assert [point.score.value for point in trend.points] == [
        right / 100 for right in RIGHT
    ]
    sentence = (
        "Accuracy falls from 83.0% at step 9000 to 35.0% at step 10000: a drop of 48.0"
    )
    ended = cli("compare", "--baseline", "s1", "--fail-if-worse")
    assert ended.code == 4 and sentence in ended.out
    assert "Accuracy over step" in cli("compare").out
    assert "s10 is clearly worse than s1: -25.0 points" in ended.err
    assert sentence in markscheme.write_report().read_text("utf-8")
    ended = cli("compare", "--baseline", "s1", "--json")
    assert ended.code == 0
    assert [check["verdict"] for check in ended.json["gate"]["checks"]] == [
        "passes"
    ] * 8 + ["worse"]
    assert (
        cli("compare", "--baseline", "s1", "--run", "s9", "--fail-if-worse").code == 0
    )


@pytest.mark.full
def test_the_report_draws_the_trend(checkpoints, visit):
    page = markscheme.write_report(figures="svg")
    points = visit(page.resolve().as_uri()).locator(".trend circle")
    heights = [point.bounding_box()["y"] for point in points.all()]
    assert (
        sorted(heights[:9], reverse=True) == heights[:9] and max(heights) == heights[9]
    )
    assert (page.parent / "report-files/exam-trend-1.svg").exists()


def test_other_labels_and_conditions_make_separate_lines():
    for size in ("small", "big"):
        for step in ("2k", "10k", "500"):
            sit(f"{size}-{step}", 5, 10, labels={"step": step, "size": size})
    trends = markscheme.compare().exams[0].trends
    assert [(t.series, [p.value for p in t.points], t.fall) for t in trends] == [
        (f"size={size}", ["500", "2k", "10k"], None) for size in ("big", "small")
    ]
    assert len(markscheme.compare(trend="size").exams[0].trends) == 3
    with pytest.raises(markscheme.InputError, match="They have: size, step"):
        markscheme.compare(trend="epoch")


@pytest.mark.parametrize(
    ("margin", "code"),
    [("0", 4), ("5%", 4), ("0.18", 0), ("25%", 0), ("2", 2), ("x", 2)],
)
def test_the_margin(margin, code, cli):
    sit("old", 80)
    sit("new", 60)
    assert (
        cli("compare", "--baseline", "old", "--fail-if-worse", "--margin", margin).code
        == code
    )


@pytest.mark.parametrize("baseline", ["whole", "part"])
def test_an_incomplete_run_or_baseline_does_not_pass(baseline, cli):
    sit("whole", 5, 10)
    markscheme.run(quiz(10), answers={"q1": "A"}, name="part")
    ended = cli("compare", "--baseline", baseline, "--fail-if-worse")
    assert ended.code == 3 and "only 1 of" in ended.err


def test_a_run_of_fewer_items_or_with_nothing_marked_does_not_pass(cli):
    sit("whole", 5, 10)
    assert cli("compare", "--baseline", "whole", "--fail-if-worse").code == 2
    sit("few", 10, 10, limit=8)
    assert (
        "lacks 2 of the baseline's items"
        in markscheme.compare(baseline="whole").gate.checks[0].statement
    )
    for name in ("a", "b"):
        markscheme.run(essays(3), answers="essays.jsonl", name=name)
    assert cli("compare", "--baseline", "a", "--fail-if-worse").code == 3
    assert cli("compare", "--fail-if-worse").code == 2
    assert cli("compare", "--baseline", "few", "--run", "whole", "--run", "a").code == 2


def test_equal_runs_seldom_fail_the_gate():
    dice = random.Random(1)
    exam = quiz(60)
    for number in range(41):
        markscheme.run(
            exam,
            answers={f"q{n}": dice.choice("AAB") for n in range(1, 61)},
            name=str(number),
        )
    gates = [
        markscheme.compare(run=str(n + 1), baseline=str(n)).gate for n in range(40)
    ]
    assert sum(gate.verdict == "worse" for gate in gates) <= 2
