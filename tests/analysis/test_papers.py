"""Papers: raw scores, scale scores, grades and pass verdicts."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import shared_data
from helpers import exam_file, jsonl, write
from rubrics import CHOICE, sit

import markscheme
from markscheme.stats.differences import mean_difference
from markscheme.stats.intervals import Cells

SCALE = {"0": 0, "1": 30, "2": 50, "3": 50, "4": 70, "5": 80, "6": 100}
GRADES = {"A": 80, "B": 50}


def graded(**rules):
    items = [
        CHOICE | {"marks": 1, "part": "core"},
        CHOICE | {"marks": 2, "part": "core"},
        CHOICE | {"marks": 3, "part": "more"},
    ]
    return exam_file(*items, **{"scale": SCALE, "grades": GRADES} | rules)


@pytest.mark.parametrize(
    ("replies", "result"),
    [
        ("AAA", (6, 100, "A", True)),
        ("BAA", (5, 80, "A", True)),
        ("ABA", (4, 70, "B", False)),
        ("ABB", (1, 30, None, False)),
        ((None, "A", "A"), (None, None, "A", True)),
        ((None, "A", "B"), (None, 50, "B", True)),
        (("A", "A", None), (None, None, None, True)),
        (("A", None, "A"), (None, None, None, None)),
        ((None, "B", None), (None, None, None, False)),
        (("A", "A", "The first, I suppose"), (None, None, None, True)),
    ],
)
def test_only_what_is_certain_is_given(replies, result):
    (paper,) = sit(graded(pass_mark=50, minimums={"core": 2}), *replies).papers
    assert (paper.marks, paper.scaled, paper.grade, paper.passed) == result


def test_the_json_has_the_fields_of_the_interface(cli):
    sit(graded(), "A", "B", None)
    (paper,) = cli("score", "--json").json["runs"][0]["papers"]
    assert (
        paper.items()
        >= {
            "name": "exam",
            "marks": None,
            "out_of": 6,
            "passed": None,
            "prohibited": None,
        }.items()
    )
    assert (
        paper["least"],
        paper["most"],
        paper["scaled_most"],
        paper["grade_most"],
    ) == (1, 4, 70, "B")
    assert paper["parts"]["core"].items() >= {"marks": 1, "out_of": 3}.items()
    assert re.search(r"1 to 4 of 6 +30 to 70 +none to B", cli("score", "--full").out)


def test_each_repeat_is_one_sitting():
    run = sit(graded(), ["A", "B"], ["A", "A"], ["A", "B"])
    assert [(paper.repeat, paper.marks, paper.grade) for paper in run.papers] == [
        (0, 6, "A"),
        (1, 2, "B"),
    ]


def test_a_part_of_a_paper_gets_no_grade_of_its_own():
    run = sit(graded(), "A", "A", "A", only={"part": "core"})
    assert (run.complete, run.papers[0].grade, run.papers[0].most) == (True, None, 6)
    assert "only 3 of the 6 marks" in " ".join(run.warnings)


def test_each_paper_has_its_own_rules():
    papers = {"one": {"grades": {"merit": 0.3}}, "two": {"pass_mark": 1}, "three": None}
    items = [CHOICE | {"paper": "one", "marks": marks} for marks in (0.1, 0.2)]
    exam = exam_file(
        *items, CHOICE | {"paper": "two"}, CHOICE | {"paper": "three"}, papers=papers
    )
    run = sit(exam, "A", "A", "B", "A")
    assert [
        (each.name, each.marks, each.grade, each.passed) for each in run.papers
    ] == [
        ("one", 0.3, "merit", None),
        ("two", 0, None, False),
        ("three", 1, None, None),
    ]


def test_a_raw_score_between_two_rows_is_not_guessed():
    run = sit(graded(scale={"0": 0, "2 to 3": 50, "6": 100}), "B", "A", "A")
    assert (run.papers[0].scaled, run.papers[0].grade) == (None, None)
    assert "no row for 5 marks" in " ".join(run.warnings)


def test_a_scale_can_be_a_sheet_and_is_told_of_if_it_is_another_papers():
    write("exam/chart.csv", "Chart\nRaw Score;Scale Score\n7;99,5\n6;90\n0;0\n")
    run = sit(graded(scale="chart.csv"), "A", "A", "A")
    assert run.papers[0].scaled == 90
    assert "ends at a raw score of 7" in " ".join(run.warnings)
    assert [problem.kind for problem in markscheme.check("exam").problems] == [
        "paper_rules"
    ]


def test_runs_are_ranked_and_tested_by_marks():
    exam = exam_file(*[CHOICE] * 9, *[CHOICE | {"marks": 10}] * 8)
    sit(exam, *"A" * 9, *"B" * 8, name="many")
    sit(exam, *"B" * 9, *"A" * 8, name="heavy")
    (board,) = markscheme.compare().exams
    assert (board.metrics, [entry.label for entry in board.entries]) == (
        ["marks"],
        ["heavy", "many"],
    )
    (pair,) = board.pairs
    assert pair.difference.value == pytest.approx(71 / 89)
    assert pair.difference.low > 0


def test_intervals_of_weighted_marks_cover():
    dice = np.random.default_rng(0)
    worth = np.array([2] * 30 + [4] * 4 + [6], dtype=float)
    items = np.arange(len(worth))
    cells = Cells(items, np.zeros_like(items), items)
    for rate in (0.3, 0.6, 0.85):
        covered = covered_difference = 0
        for _ in range(500):
            first, second = (
                dice.binomial(worth.astype(int), dice.beta(rate, 1 - rate, len(worth)))
                / worth
                for _ in "12"
            )
            found = cells.estimate(first, worth)
            covered += found.low[0] <= rate <= found.high[0]
            _, low, high = mean_difference(first - second, items, worth)
            covered_difference += low <= 0 <= high
        print(rate, covered / 500, covered_difference / 500)
        assert 0.92 <= covered / 500 <= 0.99
        assert 0.92 <= covered_difference / 500 <= 0.99


@pytest.mark.full
@pytest.mark.parametrize("key", ["sk.pdf", "key.csv"])
def test_the_regents_paper_ranks_71_marks_above_62(key):
    import pypdfium2

    files = shared_data("booklets")
    markscheme.build(
        files / "en_regents_algone62024-exam.pdf",
        key=files / f"en_regents_algone62024-{key}",
        to="regents",
    )
    chart = (
        pypdfium2.PdfDocument(files / "en_regents_algone62024-cc.pdf")[0]
        .get_textpage()
        .get_text_range()
    )
    triples = re.findall(r"(\d+) (\d+) ([1-5])\b", chart)
    write(
        "regents/chart.csv",
        "raw,scaled\n" + "".join(f"{raw},{scaled}\n" for raw, scaled, _ in triples),
    )
    with Path("regents/exam.yaml").open("a") as file:
        file.write("scale: chart.csv\ngrades: {5: 85, 4: 75, 3: 65, 2: 55, 1: 0}\n")
    items = markscheme.check("regents").items
    assert [item.marks for item in items] == [2] * 30 + [4] * 4 + [6]

    # Ben has more questions wholly right, and fewer marks.
    choices_right = {"ana": 22, "ben": 24}
    written = {
        "ana": [2, 2, 1, 1, 1, 1, 4, 4, 3, 3, 5],
        "ben": [2, 2, 2, 2, 2, 2, 2, 0, 0, 0, 0],
    }
    lines = []
    sheet = "run,id,marks\n"
    for name, right in choices_right.items():
        for number, item in enumerate(items):
            reply = item.key if number < right else "1" if item.key != "1" else "2"
            lines.append(
                {"candidate": name, "id": item.id, "reply": f"Answer: {reply}"}
            )
        sheet += "".join(
            f"{name},Q{number},{marks}\n"
            for number, marks in enumerate(written[name], 25)
        )
    markscheme.run("regents", answers=jsonl("class.jsonl", lines))
    markscheme.import_results(write("marks.csv", sheet))
    ana, ben = (entry.score for entry in markscheme.compare().exams[0].entries)
    results = [
        (run.name, run.papers[0].marks, run.papers[0].scaled, run.papers[0].grade)
        for run in (ana, ben)
    ]
    assert results == [("ana", 71, 87, "5"), ("ben", 62, 81, "4")]
    assert ana.metrics["accuracy"].value < ben.metrics["accuracy"].value
