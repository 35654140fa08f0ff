"""Drawings with an exam's own scales, or with none."""

import csv
import json
from pathlib import Path

import pytest
from helpers import exam_file, picture, rows, write

import markscheme

POINTS = [{"question": "Round?", "weight": 0.25}, {"question": "Red?", "weight": 0.75}]
SCALES = [{"name": "Neatness", "text": "Lines are ruled.", "top": 4, "weight": 0.2}]


def judged(server, exam, rating=1, **more):
    verdict = {
        "answers": [{"answer": 0}, {"answer": 1}],
        "global_evaluation": {"neatness": {"score": rating}},
    }
    server.respond = lambda call: json.dumps(verdict)
    write("drawn/q1.png", picture())
    return markscheme.run(exam, answers="drawn", judge="openai/j", **more).runs[0]


def test_own_scales_take_the_place_of_the_three(server, cli):
    run = judged(server, exam_file({"points": POINTS}, scales=SCALES))
    assert "Lines are ruled" in server.calls[0].text
    assert "Spelling" not in server.calls[0].text + json.dumps(server.calls[0].schema)
    assert run.metrics["relaxed"].value == pytest.approx(0.8 * 0.75 + 0.2 * 0.25)
    assert run.metrics["scale:Neatness"].value == 0.25
    assert "spelling" not in run.metrics
    assert rows("scales", "spelling") == [({"Neatness": 1}, None)]
    assert "Neatness" in cli("score").out
    assert "Neatness" in markscheme.write_report().read_text("utf-8")
    assert "three scales" in cli("export", "--format", "genexam", "--to", "out").err


@pytest.mark.parametrize("none", [[], "none"])
def test_with_no_scales_the_points_are_all(server, none):
    run = judged(server, exam_file({"points": POINTS}, scales=none))
    assert list(server.calls[0].schema["properties"]) == ["description", "answers"]
    assert run.metrics["relaxed"].value == run.metrics["semantic"].value == 0.75
    markscheme.write_report()


def test_a_rating_past_the_top_is_no_verdict(server):
    assert (
        judged(
            server, exam_file({"points": POINTS, "scales": SCALES}), rating=5
        ).counts["failed"]
        == 1
    )


def test_a_small_judge_is_asked_each_step_of_a_scale(server):
    write("drawn/q1.png", picture())
    server.respond = lambda call: "No" if "least 4" in call.text else "Yes"
    exam = exam_file({"points": POINTS}, scales=SCALES)
    markscheme.run(
        exam, answers="drawn", judge="openai/j", judge_options={"mode": "probability"}
    )
    assert rows("points", "scales", "strict") == [([1, 1], {"Neatness": 3}, 0)]


def test_a_person_rates_them_in_a_sheet(server):
    judged(server, exam_file({"points": POINTS, "marks": 5}, scales=SCALES))
    markscheme.export(format="sheet", marker="Ana", to="sheet.csv")
    (row,) = csv.DictReader(
        Path("sheet.csv").read_text("utf-8-sig").splitlines(keepends=True)
    )
    assert "scale_1 (0 to 4): Neatness" in row["scheme"]
    markscheme.import_results(
        write(
            "m.csv",
            f"attempt,marker,point_1,point_2,scale_1\n{row['attempt']},Ana,1,1,4\n",
        )
    )
    assert rows("marks", "strict", marker="Ana") == [(5, 1)]
    assert markscheme.agreement().name == "relaxed"
