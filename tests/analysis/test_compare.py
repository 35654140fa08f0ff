import pytest
from helpers import drawing_exam, exam_file, jsonl, picture, quiz, write
from services import verdict

import markscheme


def sit(exam, name, replies, **options):
    lines = [
        {"id": f"q{n}", "reply": reply}
        for n, given in enumerate(replies, 1)
        for reply in given
    ]
    markscheme.run(exam, answers=jsonl(f"{name}.jsonl", lines), name=name, **options)


def test_pairs_on_common_items_with_a_plain_statement(cli):
    exam = quiz(40)
    sit(exam, "weak", "A" * 10 + "B" * 30)
    sit(exam, "strong", "A" * 36 + "B" * 4)
    sit(exam, "part", "A" * 17 + "B" * 3)
    (board,) = markscheme.compare().exams
    assert [entry.label for entry in board.entries] == ["strong", "weak", "part"]
    found = {
        (p.first, p.second): (p.difference.n, p.difference.value, p.distinct)
        for p in board.pairs
    }
    assert found == {
        ("strong", "part"): (20, 0.15, False),
        ("strong", "weak"): (40, 0.65, True),
        ("weak", "part"): (20, -0.35, True),
    }
    assert board.pairs[2].p_adjusted == 2 * board.pairs[2].p
    ended = cli("compare")
    assert "strong is ahead of weak by 65.0 points" in ended.said
    assert "differ in coverage" in ended.err
    assert (
        cli("compare", "--json")
        .json["exams"][0]["pairs"][0]["statement"]
        .startswith("strong is ahead of weak by 65.0 points")
    )


def test_the_image_ablation_by_subject_and_item(server):
    write("exam/a.png", picture())
    shown, plain = (
        {"answer": "1", "subject": "art", "images": ["a.png"]},
        {"answer": "1", "subject": "law"},
    )
    server.respond = lambda call: "2" if "not shown" in call.text else "1"
    for model, images in (
        ("openai/m", True),
        ("openai/m", False),
        ("openai/other", True),
    ):
        markscheme.run(exam_file(shown, plain, shown), model=model, images=images)
    (found,) = markscheme.compare().exams[0].contrasts
    assert (found.kind, found.first, found.second) == (
        "images",
        "exam-m",
        "exam-m-no-images",
    )
    assert {name: metric.value for name, metric in found.by_subject.items()} == {
        "art": 1,
        "law": 0,
    }
    assert [change.id for change in found.changed] == ["q1", "q3"]


def test_corrected_against_as_released(gakucho_data, server):
    server.respond = lambda call: "ア" if len(call.images) == 3 else "イ"
    for as_released in (False, True):
        markscheme.run(
            "gakucho",
            data=gakucho_data,
            model="openai/m",
            as_released=as_released,
            only={"id": "science/Q6-3"},
        )
    (board,) = markscheme.compare().exams
    assert [(found.kind, found.difference.value) for found in board.contrasts] == [
        ("edition", 1)
    ]
    assert any("differ in edition" in warning for warning in board.warnings)


def test_runs_that_differ_in_judge_or_prompt_are_warned_of(server):
    server.respond = lambda call: verdict([1, 1])
    exam = drawing_exam(2)
    markscheme.run(exam, answers="drawn", judge="openai/a", name="one")
    write(
        exam,
        exam.read_text().replace("Question 1", "Task 1")
        + "judge_prompt: '{prompt} {scoring_points}'\n",
    )
    markscheme.run(exam, answers="drawn", judge="openai/b", name="two")
    said = " ".join(markscheme.compare().exams[0].warnings)
    assert all(
        words in said
        for words in (
            "in judge:",
            "in the judge's prompt",
            "prompt or key of 1 item: q1",
        )
    )


def test_published_scores_are_credited_and_set_apart(genexam_data, cli):
    write("drawn/Biology_7.png", picture())
    markscheme.run(
        "genexam", data=genexam_data, answers="drawn", only={"id": "Biology_7"}
    )
    assert "Nano Banana Pro" not in cli("compare").out
    shown = cli("compare", "--published").out
    assert all(
        words in shown
        for words in ("Nano Banana Pro", "72.7%", "another judge", "OpenGVLab/GenExam")
    )


def test_errors_beside_the_students():
    def question(**percent):
        return {"options": ["w", "x", "y", "z"], "answer": "A", "percent": percent}

    usual = question(A=40, B=45, C=13, D=1, other=1)
    sit(
        exam_file(usual, usual, usual, question(A=40, B=45, C=45, D=45), usual),
        "run",
        ["BB", "D", ["A or B"], "B", "AAAB"],
    )
    found = markscheme.compare().exams[0].entries[0].against_students
    assert [(e.id, e.type_id, e.attempts) for e in found.errors] == [
        ("q1", 2, 2),
        ("q2", 4, 1),
        ("q5", 2, 1),
    ]
    assert (found.errors[0].of_erring, found.errors[0].chance) == pytest.approx(
        (0.75, 59 / 180)
    )
    assert (
        [e.id for e in found.misconceptions],
        [e.id for e in found.rare_errors],
    ) == (["q1", "q5"], ["q2"])
    assert (found.unreliable, found.likeness.verdict) == (["q4"], "too few errors")
    assert [item.distance is not None for item in found.items] == [
        True,
        False,
        False,
        False,
        True,
    ]
    assert found.no_correlation == "the students did equally well on every item"
    assert [band.accuracy.n for band in found.bands] == [0, 5, 0]
