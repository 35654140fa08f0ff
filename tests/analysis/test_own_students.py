"""Standing, item analysis and peers, from students' responses and totals."""

from collections import Counter

import numpy as np
import pytest
from cohorts import sat12_answers, sat12_exam, sat12_marks
from helpers import exam_file, jsonl, quiz, write
from scipy.stats import pearsonr

import markscheme


def every_total():
    return sat12_answers({f"t{n}": [[1] * n + [0] * (32 - n)] for n in range(33)})


@pytest.mark.parametrize("source", ["responses", "totals", "sheet", "list"])
def test_the_percentile_is_the_count_at_every_total(source):
    totals = sat12_marks().sum(axis=1)
    histogram = Counter(totals.tolist())
    lines = [f"{total};{students}" for total, students in histogram.items()]
    write("exam/totals.csv", "\n".join(["Score;Count", *lines, "Total;600"]))
    write("exam/list.csv", "\n".join(["name,total", *(f"x,{each}" for each in totals)]))
    given = {
        "list": {"totals": "list.csv"},
        "totals": {"totals": dict(histogram)},
        "sheet": {"totals": "totals.csv"},
    }
    runs = markscheme.run(
        sat12_exam(**given.get(source, {})), answers=every_total()
    ).runs
    assert len(runs) == 33
    for run in runs:
        found, total = run.metrics["percentile"], int(run.name[1:])
        assert found.value == pytest.approx(100 * np.mean(totals < total))
        assert found.ties == pytest.approx(100 * np.mean(totals == total))
        assert (found.low, found.high, found.counted) == (
            found.value,
            found.value,
            True,
        )
    page = markscheme.write_report(run="t20").read_text("utf-8")
    assert f"t20 is above {100 * np.mean(totals < 20):.1f}% of " in page
    assert "Standing among students" in page


def test_part_of_the_exam_is_counted_on_those_items_or_not_at_all():
    marks = sat12_marks()
    answers = sat12_answers({"some": [[1] * 6 + [0] * 26]})
    (run,) = markscheme.run(sat12_exam(), answers=answers, limit=10).runs
    below = 100 * np.mean(marks[:, :10].sum(axis=1) < 6)
    assert (run.metrics["percentile"].value, run.metrics["percentile"].n) == (
        pytest.approx(below),
        10,
    )
    exam = sat12_exam(totals={"10": 5, "20": 5})
    (run,) = markscheme.run(exam, answers=answers, limit=10, out="other").runs
    assert "percentile" not in run.metrics
    assert any("totals are of all its items" in each for each in run.warnings)


def test_reliability_and_discrimination_are_the_reference_values(cli):
    marks = sat12_marks()
    check = markscheme.check(sat12_exam())
    (paper,) = check.statistics
    # From pingouin's cronbach_alpha.
    assert paper.reliability == pytest.approx(0.7978918611241527, abs=1e-9)
    for item, column in zip(paper.items, marks.T, strict=True):
        rest = marks.sum(axis=1) - column
        assert item.discrimination == pytest.approx(pearsonr(column, rest).statistic)
        assert item.facility == pytest.approx(column.mean())
    # From girth's classical_test_statistics.
    ends = [paper.items[place].discrimination for place in (0, 17, 31)]
    assert ends == pytest.approx([0.299816, 0.507611, 0.037065], abs=1e-6)
    assert [item.student_correct_rate for item in check.items] == pytest.approx(
        marks.mean(axis=0)
    )
    # mirt's manual suspects this key too, and suggests 3.
    (problem,) = [each for each in check.problems if each.kind == "key_avoided"]
    assert (problem.id, "chose 3" in problem.message) == ("Item.32", True)
    assert "Reliability (Cronbach's alpha) is 0.798" in cli("check", "exam").out


def gaps(sittings):
    markscheme.run(sat12_exam(), answers=sat12_answers(sittings))
    return {
        entry.label: {
            gap.id: gap.verdict
            for gap in entry.against_students.peer_gaps
            if gap.verdict != "could be chance"
        }
        for entry in markscheme.compare().exams[0].entries
    }


def test_a_planted_gap_is_named_and_no_other():
    marks = sat12_marks()
    alike = marks[np.abs(marks.sum(axis=1) - 18) <= 1][:20].copy()
    alike[:, 10], alike[:, 5] = 0, 1
    assert gaps({"odd": alike}) == {
        "odd": {"Item.11": "much harder", "Item.6": "much easier"}
    }
    assert "It finds Item.11 much harder" in markscheme.write_report().read_text(
        "utf-8"
    )


def test_real_students_are_not_named_for_repeating_themselves():
    marks = sat12_marks()
    found = gaps({f"s{n}": [marks[n]] * 8 for n in range(0, 600, 30)})
    assert sum(map(bool, found.values())) <= 1


def all_right(exam, size):
    answers = [{"id": f"q{n}", "reply": "A"} for n in range(1, size + 1)]
    return markscheme.run(
        exam, answers=jsonl("answers.jsonl", answers), limit=size
    ).runs[0]


@pytest.mark.parametrize(
    ("size", "sat", "has_one"), [(50, 50, True), (51, 51, False), (400, 20, False)]
)
def test_no_percentile_is_estimated_on_a_long_paper(size, sat, has_one):
    run = all_right(quiz(size, percent_correct=80), sat)
    assert ("percentile" in run.metrics) is has_one
    why = [each for each in run.warnings if "short school papers" in each]
    assert len(why) == (not has_one)
    assert all("students.totals" in each for each in why)


def test_totals_are_counted_by_paper_and_in_marks():
    choice = {"options": ["x", "y"], "answer": "A"}
    items = [
        {**choice, "paper": "one", "marks": 3},
        {**choice, "paper": "one", "answer": "B"},
        {**choice, "paper": "two"},
    ]
    totals = {"one": {"0": 1, "1": 2, "3": 3, "4": 4}, "two": {"0": "25%", "1": "75%"}}
    run = all_right(exam_file(*items, students={"totals": totals}), 3)
    one, two = (run.by["paper"][name].metrics["percentile"] for name in totals)
    assert (one.value, one.ties, two.value, two.ties) == (30, 30, 25, 75)
    assert "percentile" not in run.metrics


def test_a_doubtful_mark_leaves_the_count_a_range():
    choice = {"options": ["x", "y"], "answer": "A"}
    exam = exam_file(choice, choice, students={"totals": {"0": 2, "1": 3, "2": 5}})
    replies = [{"id": "q1", "reply": "A"}, {"id": "q2", "reply": "A or B"}]
    (run,) = markscheme.run(exam, answers=jsonl("answers.jsonl", replies)).runs
    found = run.metrics["percentile"]
    assert (found.value, found.least, found.most) == (20, 20, 50)


@pytest.mark.parametrize(
    ("totals", "message"),
    [
        ({"0-1": 5}, "is not a single total"),
        ({"0": "12.045", "1": "3.000"}, "can be read in two ways"),
        ({"0": "10%", "1": "30%"}, "add up to 40%"),
        ({"0": 5, "0.25": 20, "0.5": 60, "0.75": 90, "1": 100}, "look cumulative"),
        ({"70": 5}, "cannot have 70 of 1 marks"),
        ({"1": "many"}, "is not a number of students"),
        ({"1": 0}, "has no students"),
        ({"Physics": {"1": 1}}, "is no paper or subject"),
        ("../totals.csv", "no file in the exam's folder"),
    ],
)
def test_unsound_totals_are_named(cli, totals, message):
    ended = cli("check", exam_file({"answer": "4"}, students={"totals": totals}))
    assert (ended.code, message in ended.err, "exam.yaml, line" in ended.err) == (
        2,
        True,
        True,
    )


def test_totals_with_images_that_only_students_saw_give_no_percentile():
    item = {"options": ["x", "y"], "answer": "A", "images_absent": True}
    run = all_right(exam_file(item, students={"totals": {"0": 2, "1": 3}}), 1)
    assert "percentile" not in run.metrics
    assert any("whose images only they saw" in each for each in run.warnings)


def test_an_unanswered_item_without_images_hides_no_lack_of_figures():
    choice = {"options": ["x", "y"], "answer": "A"}
    exam = exam_file(
        {**choice, "percent_correct": 50}, choice, {**choice, "images_absent": True}
    )
    replies = [{"id": name, "reply": "A"} for name in ("q1", "q2")]
    (run,) = markscheme.run(exam, answers=jsonl("answers.jsonl", replies)).runs
    assert "Only 1 of the 2 scored items have student figures." in run.warnings
