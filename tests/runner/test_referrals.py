"""Doubtful marks, referred to a judge."""

import json
from pathlib import Path

import pytest
from helpers import answer_in, exam_file, jsonl, says, write
from services import Fail

import markscheme
from markscheme.store.folder import Store

CHOICE = {"options": ["wren", "ox", "yak"], "answer": "B"}
SEVERAL = {"options": ["wren", "ox", "yak"], "answer": "A, C"}
BLANKS = {"slots": {"X": ["A", "B"], "Y": ["C", "D"]}, "answer": {"X": "B", "Y": "C"}}
CITY = {"answer": "Paris"}
NONE = "NO SINGLE ANSWER"
UNREAD = "Answer: Rome or Oslo"


def sit(*pairs, **options):
    """Runs an exam of these items with these replies, and returns the score."""
    exam = exam_file(*(fields for fields, _ in pairs))
    lines = [{"id": f"q{n}", "reply": pair[1]} for n, pair in enumerate(pairs, 1)]
    options = {"judge": "openai/j", **options}
    scores = markscheme.run(exam, answers=jsonl("a.jsonl", lines), **options)
    return scores.needed or scores.runs[0]


def judge(answer=None, same=None):
    """A judge that reads every reply as `answer`, and says `same` of every meaning."""

    def respond(call):
        if "# Accepted answers" in call.text:
            return says(same) if call.schema else "Yes" if same else "No"
        return json.dumps({"answer": answer}) if call.schema else f"{answer}\nBecause"

    return respond


def judges_marks():
    with Store(Path("results")) as store:
        (run,) = store.runs()
        return list(store.marks(run, store.markers(run)[0]).values())


@pytest.mark.parametrize("mode", ["verdict", "probability"])
@pytest.mark.parametrize(
    ("fields", "reply", "read", "same", "correct", "calls"),
    [
        (CHOICE, "Bananas", "B", None, True, 1),
        (CHOICE, "Bananas", "C", None, False, 1),
        (CHOICE, "Bananas", NONE, None, False, 1),
        (SEVERAL, "Bananas", "C, A", None, True, 1),
        (BLANKS, "Bananas", "X: B, Y: C", None, True, 1),
        (BLANKS, "Bananas", "X: B, Y: D", None, False, 1),
        (CITY, UNREAD, "Pa\u200bris", None, True, 1),
        (CITY, UNREAD, NONE, True, False, 1),
        (CITY, UNREAD, "Lutetia", True, True, 2),
        (CITY, "Answer: Lyon", None, True, True, 1),
        (CITY, "Answer: Lyon", None, False, False, 1),
    ],
)
def test_a_judge_settles_it(server, mode, fields, reply, read, same, correct, calls):
    server.respond = judge(read, same)
    run = sit((fields, reply), judge_options={"mode": mode})
    (mark,) = judges_marks()
    assert (mark.correct, mark.doubt, len(server.calls)) == (correct, None, calls)
    assert mark.reason.startswith("The judge")
    assert run.metrics["accuracy"].value == correct
    assert run.metrics["exact_match"].value == 0


def test_no_judge_can_credit_a_list_of_guesses(server):
    server.respond = judge("B", True)
    run = sit(
        (CHOICE, "Answer: A or B"),
        ({"answer": "12"}, "Answer: 12, 13"),
        (CITY, "Answer: Paris or Lyon"),
        (CITY, "Lyon, Nice, Paris"),
    )
    assert (run.metrics["accuracy"].value, run.doubtful, server.calls) == (0, 0, [])


@pytest.mark.parametrize(
    ("fields", "other_key"),
    [
        (CHOICE, {"answer": "C"}),
        (SEVERAL, {"answer": "A, B, C"}),
        (CITY, {"answer": "Bern", "accept": ["Berne"]}),
    ],
)
def test_what_a_reader_is_shown_does_not_depend_on_the_key(server, fields, other_key):
    server.respond = judge(NONE)
    reply = f"<think>Secret.</think>{UNREAD}"
    sit((fields, reply), out="one")
    sit((fields | other_key, reply), out="two")
    one, two = server.calls
    assert one.body == two.body
    assert answer_in(one) == UNREAD


def test_options_that_are_not_printed_are_shown_to_the_judge(server):
    server.respond = judge("B")
    sit((CHOICE | {"print_options": False}, "Bananas"))
    assert "B. ox" in server.calls[0].text


def test_only_doubtful_marks_are_referred_and_only_once(server, cli):
    server.respond = judge("B", True)
    pairs = (CHOICE, "Bananas"), (CHOICE, "Answer: A"), (CITY, "Answer: Lyon")
    assert sit(*pairs, refer=False).metrics["accuracy"].value == 0
    assert cli("mark", "--judge", "openai/j", "--no-refer").code == 2
    assert [need.calls for need in sit(*pairs, dry_run=True)] == [2]
    assert not server.calls

    ended = cli("mark", "--judge", "openai/j")
    assert "2 referrals settled a doubtful mark, and 2 changed it" in ended.err
    run = sit(*pairs)
    assert run.metrics["accuracy"].value == pytest.approx(2 / 3)
    assert run.usage["judge"].calls == len(server.calls) == 2
    assert [need.calls for need in sit(*pairs, dry_run=True)] == [0]


@pytest.mark.parametrize("fault", [Fail("bad_request"), says(True), '{"answer": "Z"}'])
def test_a_failed_referral_leaves_the_keys_mark_and_is_tried_afresh(
    server, caplog, fault
):
    server.respond = lambda call: fault
    run = sit((CHOICE, "Bananas"))
    assert (run.counts["marked"], run.metrics["accuracy"].value) == (1, 0)
    assert "1 referral failed" in caplog.text and "attempt failed" not in caplog.text
    server.respond = judge("B")
    assert sit((CHOICE, "Bananas")).metrics["accuracy"].value == 1


@pytest.mark.parametrize(
    ("said", "accuracy"),
    [
        ("<your answer only>", 0),
        ("<answer-1>\nParis\nor Oslo\n</answer-1>", 0),
        ("<answer-1>\nParis\n</answer-1>", 1),
    ],
)
def test_a_small_judge_that_echoes_its_prompt(server, said, accuracy):
    server.respond = judge(said, True)
    run = sit((CITY, UNREAD), judge_options={"mode": "probability"})
    assert run.metrics["accuracy"].value == accuracy


def test_both_questions_go_in_batches(server):
    server.respond = judge("Lutetia", True)
    run = sit((CITY, UNREAD), (CITY, UNREAD), batch=True)
    assert [len(batch.calls) for batch in server.batches.values()] == [2, 2]
    assert run.metrics["accuracy"].value == 1


def test_the_cap_holds_between_the_two_questions(server):
    server.respond = judge("Lutetia", True)
    priced = {"judge_options": {"price_call": 1}}
    assert sit((CITY, UNREAD), max_cost=1.5, **priced).metrics["accuracy"].value == 0
    assert len(server.calls) == 1
    assert sit((CITY, UNREAD), max_cost=2, **priced).metrics["accuracy"].value == 1
    assert len(server.calls) == 2


def test_a_python_judge():
    write("mine.py", "def judge(prompt):\n    return '{answer: B, correct: true}'")
    run = sit((CHOICE, "Bananas"), (CITY, "Answer: Lyon"), judge="python/mine:judge")
    assert run.metrics["accuracy"].value == 1
