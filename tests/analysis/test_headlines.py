"""What leads a leaderboard, which runs are a pair, and one verdict for a difference."""

import json
from dataclasses import asdict

import pytest
from helpers import exam_file, jsonl, picture, quiz, write

import markscheme
from markscheme.report.sentences import findings


def right_on(right, size):
    return {f"q{n}": "A" if n <= right else "B" for n in range(1, size + 1)}


def illustrated(size):
    # Items that shared a picture would count as one.
    for n in range(size):
        write(f"exam/{n}.png", picture((n, 0, 0)))
    choice = {"options": ["w", "x"], "answer": "A"}
    return exam_file(*({**choice, "images": [f"{n}.png"]} for n in range(size)))


def sit(name, right, size=20, who=None, **how):
    stated = {"candidate": who} if who else {}
    lines = [{"id": i, "reply": r, **stated} for i, r in right_on(right, size).items()]
    answers = jsonl(f"{name}/preds.jsonl", lines)
    markscheme.run(illustrated(size), answers=answers, name=name, **how)


def board():
    (only,) = markscheme.compare().exams
    return only


def test_repeats_that_agree_by_luck_give_wilsons_interval_for_the_attempts():
    answers = {f"q{n}": ["A", "B"] for n in range(1, 5)}
    (run,) = markscheme.run(quiz(4), answers=answers).runs
    accuracy = run.metrics["accuracy"]
    assert (accuracy.low, accuracy.high) == pytest.approx((0.2152, 0.7848), abs=1e-4)


def test_two_unrelated_files_are_no_image_effect(cli):
    sit("one", 18)
    sit("two", 3, images=False)
    assert board().contrasts == []
    ended = cli("compare")
    assert "images" not in ended.said.partition("- ")[2]
    assert "--label candidate=NAME" in ended.err


@pytest.mark.parametrize("how", [{"who": "m"}, {"labels": {"candidate": "m"}}])
def test_a_stated_candidate_pairs_beside_other_files(how):
    sit("with", 18, **how)
    sit("without", 3, images=False, **how)
    sit("third", 10)
    (contrast,) = board().contrasts
    assert contrast.first.startswith("with") and contrast.difference.value == 0.75


def test_a_run_with_few_answers_neither_leads_nor_makes_the_findings(cli):
    exam = quiz(44, subject="art")
    markscheme.run(exam, answers=right_on(3, 3), name="sliver")
    markscheme.run(exam, answers=right_on(30, 44), name="good")
    markscheme.run(exam, answers=right_on(10, 44), name="poor")
    assert [entry.label for entry in board().entries] == ["good", "poor", "sliver"]
    first, *_, last = findings(board())
    assert first.startswith("good is ahead of poor")
    assert "listed lower for sliver (3 of 44 marked)" in last
    assert "sliver 100.0† (3/44) 100.0† (3/44)" in cli("table").said


def test_a_run_of_a_few_items_does_not_lead_though_it_is_complete():
    markscheme.run(quiz(44), answers=right_on(3, 3), limit=3, name="trial")
    markscheme.run(quiz(44), answers=right_on(30, 44), name="whole")
    assert [entry.label for entry in board().entries] == ["whole", "trial"]


def test_an_effect_has_its_pairs_verdict_and_every_model_is_named():
    # Alone, 7 items to none would be a finding. Among 15 pairs it is not.
    for who, without in (("slight", 23), ("strong", 5), ("stronger", 2)):
        sit(f"{who}-with", 30, 30, labels={"candidate": who})
        sit(f"{who}-no", without, 30, labels={"candidate": who}, images=False)
    found = board()
    verdicts = {(pair.first, pair.second): pair.distinct for pair in found.pairs}
    assert {each.first: each.distinct for each in found.contrasts} == {
        "slight-with": False,
        "strong-with": True,
        "stronger-with": True,
    }
    assert all(verdicts[c.first, c.second] == c.distinct for c in found.contrasts)
    clear, unclear = (each for each in findings(found) if "the images" in each)
    assert "of strong-with" in clear and "of stronger-with" in clear
    assert "of slight-with" in unclear and "could be chance" in unclear


def test_a_gate_says_where_the_table_of_all_pairs_is_less_sure():
    for name, right in (("base", 30), ("new", 22), *((f"r{n}", 30) for n in range(3))):
        markscheme.run(quiz(30), answers=right_on(right, 30), name=name)
    check = markscheme.compare(baseline="base").gate.checks[0]
    assert check.verdict == "worse"
    assert "adjusted for all pairs, it could be chance" in check.statement
    check = markscheme.compare(baseline="base", run=["base", "new"]).gate.checks[0]
    assert check.verdict == "worse" and "chance" not in check.statement


def test_difficulty_is_in_its_natural_order():
    levels = ("medium", "hard", "easy")
    exam = exam_file(*({"answer": "A", "difficulty": level} for level in levels))
    (run,) = markscheme.run(exam, answers=right_on(3, 3)).runs
    assert list(run.by["difficulty"]) == ["easy", "medium", "hard"]


def test_one_label_on_two_candidates_does_not_cross_them():
    for images in (True, False):
        for who, right in (("big", 19), ("small", 5)):
            sit(f"{who}-{images}", right, who=who, images=images, labels={"model": "m"})
    assert [each.difference.value for each in board().contrasts] == [0, 0]


def test_a_short_trial_does_not_lead_a_run_that_lacks_one_answer():
    markscheme.run(quiz(40), answers=right_on(10, 10), limit=10, name="trial")
    markscheme.run(quiz(40), answers=right_on(30, 39), name="nearly")
    markscheme.run(quiz(40), answers=right_on(9, 40), name="whole")
    assert [entry.label for entry in board().entries] == ["whole", "nearly", "trial"]


@pytest.mark.parametrize(("answered", "said"), [(7, []), (20, ["on 20 items"])])
def test_an_effect_on_part_of_the_exam_says_so_or_is_no_finding(answered, said):
    exam, labels = illustrated(44), {"candidate": "m"}
    markscheme.run(exam, answers=right_on(44, 44), labels=labels)
    markscheme.run(exam, answers=right_on(0, answered), labels=labels, images=False)
    effects = [each for each in findings(board()) if "the images" in each]
    assert [each[-12:-1] for each in effects] == said


def test_scores_are_plain_data():
    scores = markscheme.run(quiz(1), answers={"q1": "A"})
    assert json.loads(json.dumps(asdict(scores)))["folder"] == "results"
