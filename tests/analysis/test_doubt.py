"""Doubtful marks in exports, scores and comparisons, and what settles them."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest
from doubts import JUDGE, LYON, capitals, overrule, refer, sit
from helpers import drawing_exam, exam_file, quiz, rows, says, write

import markscheme
from markscheme.marking.methods.forms import PersonInput
from markscheme.marking.rules import RULES_VERSION
from markscheme.people.assignments import HandMarking
from markscheme.schema.marks import FailedMark
from markscheme.store.folder import Store


def score(**which):
    (only,) = markscheme.score(**which).runs
    return only


def reach(metric):
    return metric.least, metric.value, metric.most


def change_key_marks(**fields):
    with Store(Path("results"), write=True) as store:
        for run in store.runs():
            for attempt in store.attempts(run):
                if attempt.key_mark:
                    mark = attempt.key_mark.model_copy(update=fields)
                    store.save_answer(run, replace(attempt, key_mark=mark))


def test_a_doubtful_zero_counts_and_widens_the_range_of_a_complete_run(cli):
    choice = {"options": ["x", "y"], "answer": "A"}
    exam = exam_file(
        *[{**choice, "subject": "art"}] * 3, {"answer": "Paris", "subject": "law"}
    )
    sit(exam, "A", "B", "Bananas", LYON)
    (run,) = cli("score", "--json").json["runs"]
    assert (run["complete"], run["doubtful"]) == (True, 2)
    assert run["counts"] == {"marked": 4, "pending": 0, "failed": 0, "missing": 0}
    assert reach(score().metrics["accuracy"]) == (0.25, 0.25, 0.75)
    assert reach(score().metrics["accuracy_macro"]) == pytest.approx(
        (1 / 6, 1 / 6, 5 / 6)
    )
    law = run["by"]["subject"]["law"]
    assert (law["doubtful"], law["metrics"]["accuracy"]["most"]) == (1, 1)
    assert "most" not in run["metrics"]["exact_match"] | run["metrics"]["char_f1"]

    ended = cli("score")
    assert ended.code == 0
    assert "2 doubtful marks" in ended.out and "25.0 to 75.0" in ended.out
    assert "'markscheme mark results --judge SPEC'" in ended.err
    lines = csv.DictReader(io.StringIO(cli("export", "--format", "csv").out))
    assert [line["doubtful"] for line in lines] == ["false", "false", "true", "true"]


def test_a_doubtful_credit_may_fall_and_a_missing_answer_may_go_either_way():
    sit(quiz(4), "A", "B")
    change_key_marks(doubt="reading")
    assert reach(score().metrics["accuracy"]) == (0, 0.5, 1)


def test_a_sure_run_shows_no_doubt(cli):
    sit(quiz(2), "A", "B")
    ended = cli("score")
    assert "doubt" not in ended.out + ended.err and "could end" not in ended.out


def test_each_marker_has_a_row_and_the_last_is_the_one_that_counts():
    sit(capitals(3), LYON, LYON, "Answer: Paris")
    overrule("q1", False)
    refer(q1=True, q2=True)
    overrule("q3", False)
    assert rows("id", "marker", "correct", "doubtful") == [
        ("q1", "key", False, True),
        ("q1", JUDGE, True, False),
        ("q1", "Ana", False, False),
        ("q2", "key", False, True),
        ("q2", JUDGE, True, False),
        ("q3", "key", True, False),
        ("q3", "Ana", False, False),
    ]
    assert rows("marker", marker=JUDGE) == [(JUDGE,), (JUDGE,), ("key",)]
    assert rows("marker", marker="key") == [("key",)] * 3

    def accuracy(**which):
        return score(**which).metrics["accuracy"].value * 3

    assert (accuracy(), score().doubtful) == (pytest.approx(1), 0)
    assert score().metrics["exact_match"].value == pytest.approx(1 / 3)
    assert score().warnings == ["People overruled the key on 1 attempt."]
    assert accuracy(marker=JUDGE) == 3
    assert "People checked 2 of" in score(marker=JUDGE).warnings[0]
    assert (accuracy(marker="Ana"), score(marker="Ana").doubtful) == (0, 1)
    assert score(marker="key").doubtful == 2


def test_a_reply_that_is_credited_is_no_longer_called_unreadable():
    sit(quiz(2), "Bananas", "Bananas")
    overrule("q1", True)
    overrule("q2", False)
    assert rows("outcome", marker="Ana") == [("answered",), ("unreadable",)]
    assert (score().outcomes["answered"], score().outcomes["unreadable"]) == (1, 1)


def test_a_failed_referral_leaves_the_doubtful_mark_counting(cli):
    sit(capitals(1), LYON)
    refer(q1=FailedMark(error="It timed out."))
    assert rows("marker", "status", "doubtful") == [("key", "marked", True)]
    assert (score().complete, score().doubtful) == (True, 1)
    said = cli("score").err
    assert "failed to settle 1" in said and "It timed out." in said
    assert f"named {JUDGE} asks it again" in said and "--judge" not in said


def test_a_panel_settles_a_doubt_unless_it_is_tied():
    sit(capitals(2), LYON, LYON)
    refer(q1=True, q2=True)
    refer("openai/other", q1=True, q2=False)
    assert reach(score(marker="panel").metrics["accuracy"]) == (0.5, 0.5, 1)


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (None, "cannot show doubt. 'markscheme mark results' marks"),
        (RULES_VERSION + 1, "by newer rules"),
    ],
)
def test_marks_by_other_rules_are_named_but_never_a_drawings(rules, said, server):
    sit(quiz(2), "A", "B")
    server.respond = lambda call: "I cannot help with that."
    markscheme.run(
        drawing_exam(1), model="openai/m", model_options={"draw": "svg"}, name="drawn"
    )
    assert rows("marker", run="drawn") == [("key",)]
    change_key_marks(rules=rules)
    (warning,) = score(run="a").warnings
    assert "2 marks" in warning and said in warning
    assert score(run="drawn").warnings == []
    sit(quiz(2), "A", "A", name="b")
    (board,) = markscheme.compare(run=["a", "b"]).exams
    assert "differ in the key's rules" in board.warnings[0]


@pytest.mark.parametrize(
    ("doubts", "in_doubt", "least"),
    [(1, False, 0.95), (17, True, 0.15), (20, True, 0)],
    ids=["no matter", "the verdict", "the order"],
)
def test_compare_says_when_doubts_could_change_its_conclusion(
    doubts, in_doubt, least, cli
):
    sit(quiz(20), *"A" * 20)
    sit(quiz(20), *["Bananas"] * doubts, *"B" * (20 - doubts), name="b")
    (pair,) = markscheme.compare().exams[0].pairs
    assert (pair.distinct, pair.in_doubt) == (True, in_doubt)
    assert reach(pair.difference) == (least, 1, 1)
    ended = cli("compare")
    assert f"0.0 to {doubts * 5}.0" in ended.out
    assert ("Doubtful marks could put" in ended.said) == in_doubt
    assert ("Settle them before you rank" in ended.err) == in_doubt


def test_checks_of_the_key_are_kept_out_of_the_sample_and_of_agreement(server):
    server.respond = lambda call: says(True)
    exam = exam_file(*[{"conditions": "Sound."}] * 12, *[{"answer": "Paris"}] * 4)
    sit(exam, *["good"] * 12, "Answer: Paris", "Answer: Paris", "Answer: Paris")
    markscheme.mark(judge=JUDGE)
    sit(exam, *["good"] * 12, "Answer: Paris", LYON, LYON, LYON)
    refer(q14=True, q15=True, q16=True)
    for item_id in ("q13", "q14", "q15"):
        overrule(item_id, False)
    found = markscheme.agreement()
    assert (found.name, found.n) == ("doubtful marks", 2)
    assert "no random sample" in found.warnings[0]

    with Store(Path("results"), write=True) as store:
        hand_marking = HandMarking(store)
        for answer in hand_marking.assigned("Ana", 100):
            hand_marking.save("Ana", answer, PersonInput(correct=True))
    (pair,) = markscheme.agreement().pairs
    assert [(each.name, each.n) for each in pair.dimensions] == [
        ("right or wrong", 12),
        ("doubtful marks", 2),
    ]
    corrected = score().metrics["accuracy_corrected"]
    assert (corrected.value, corrected.n) == (13 / 16, 12)
    assert "No person has checked 1 doubtful mark" in score().warnings[-1]


def test_a_check_that_names_no_answer_type_loses_none():
    exam = write(
        "quiz.csv",
        "id,question,A,B,answer,percent_correct,percent_A,percent_B\n"
        "q1,One?,x,y,A,60,60,40\nq2,Two?,x,y,A,60,60,40\n",
    )
    sit(exam, "B", "Bananas")
    percentile = score().metrics["percentile"]
    assert percentile.least == percentile.value < percentile.most
    overrule("q1", False)
    overrule("q2", True)
    found = markscheme.compare().exams[0].entries[0].against_students
    assert [error.id for error in found.errors] == ["q1"]
    assert [kind.correct for kind in found.items[1].types if kind.attempts] == [True]
