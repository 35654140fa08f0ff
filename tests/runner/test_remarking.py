"""Stored replies, marked again by the present rules."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import exam_file, jsonl, quiz, rows, says
from services import Say

import markscheme
from markscheme.marking.rules import RULES_VERSION

FILE = Path("results/results.sqlite")


def change(sql):
    with closing(sqlite3.connect(FILE)) as database, database:
        database.execute(sql)


def as_if_old_rules_gave_zero(outcome="unreadable"):
    change(
        f"""UPDATE attempts SET key_mark = '{{"correct": false}}',
        answer = '{{"outcome": "{outcome}"}}'"""
    )


def accuracy(scores):
    return scores.runs[0].metrics["accuracy"].value


def test_it_needs_no_exam_and_no_model_and_says_what_changed(cli):
    replies = ["Answer: A", "Answer: B", "Bananas"]
    lines = [{"id": f"q{n}", "reply": text} for n, text in enumerate(replies, 1)]
    markscheme.run(quiz(3), answers=jsonl("exam/a.jsonl", lines))
    shutil.rmtree("exam")
    as_if_old_rules_gave_zero("refused")
    assert "1 mark would change" in cli("mark", "--dry-run").err
    assert accuracy(markscheme.score()) == 0

    ended = cli("mark")
    assert ended.code == 0
    assert "1 mark changed, and the key has 1 doubtful mark" in ended.err
    assert rows("correct", "answer") == [(True, "A"), (False, "B"), (False, None)]
    assert "0 marks changed" in cli("mark").err


@pytest.mark.parametrize("outcome", ["truncated", "refused"])
def test_how_the_service_says_that_a_reply_ended_still_holds(server, outcome):
    server.respond = lambda call: Say(
        "Answer: A", outcome if "Question 1" in call.text else "done"
    )
    markscheme.run(quiz(2), model="openai/m")
    as_if_old_rules_gave_zero(outcome)
    markscheme.mark()
    assert rows("outcome", "correct") == [(outcome, False), ("answered", True)]

    # An imported reply has no stored call to tell its ending.
    as_if_old_rules_gave_zero(outcome)
    change("UPDATE attempts SET imported = 1, source = ''")
    assert accuracy(markscheme.mark()) == 0


def test_a_resumed_run_marks_all_its_attempts_again(server):
    markscheme.run(quiz(2), model="openai/m")
    as_if_old_rules_gave_zero()
    assert accuracy(markscheme.run(quiz(2), model="openai/m", limit=1)) == 1
    assert len(server.calls) == 2


def test_marks_by_newer_rules_are_kept(server, caplog):
    markscheme.run(quiz(1), model="openai/m")
    newer = f'{{"correct": false, "rules": {RULES_VERSION + 1}}}'
    change(f"UPDATE attempts SET key_mark = '{newer}'")
    assert accuracy(markscheme.mark()) == 0
    assert "newer rules" in caplog.text


def test_a_referral_counts_only_while_the_mark_that_it_settled_stands(server):
    server.respond = lambda call: '{"answer": "NO SINGLE ANSWER", "correct": true}'
    exam = exam_file({"answer": "Paris"})
    answers = jsonl("a.jsonl", [{"id": "q1", "reply": "Answer: Lyon"}])
    assert accuracy(markscheme.run(exam, answers=answers, judge="openai/j")) == 1
    assert accuracy(markscheme.mark()) == 1

    change("UPDATE attempts SET key_mark = json_set(key_mark, '$.doubt', 'reading')")
    assert accuracy(markscheme.score()) == 0
    assert accuracy(markscheme.mark(judge="openai/j")) == 1
    assert len(server.calls) == 1


def test_a_judge_gets_what_only_the_present_rules_doubt(server):
    server.respond = lambda call: says(True)
    answers = jsonl("a.jsonl", [{"id": "q1", "reply": "Answer: Lyon"}])
    markscheme.run(exam_file({"answer": "Paris"}), answers=answers)
    as_if_old_rules_gave_zero()
    assert markscheme.mark(judge="openai/j", dry_run=True).needed[0].calls == 1
    assert accuracy(markscheme.mark(judge="openai/j")) == 1
