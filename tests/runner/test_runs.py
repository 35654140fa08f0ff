"""Sitting, judging and resuming, through the real SDK and a loopback server."""

import asyncio
import shutil
import sqlite3
from pathlib import Path

import pytest
from helpers import drawing_exam, exam_file, jsonl, picture, quiz, rows, write
from services import KEY, Fail, Raw, Say, verdict

import markscheme
from markscheme import InputError


def test_images_stand_where_the_text_has_them(server):
    write("exam/key-is-7.png", picture())
    exam = exam_file(
        {"question": "Look.\n![seven](key-is-7.png)\nHow many?", "answer": "7"}
    )
    markscheme.run(exam, model="openai/m")
    markscheme.run(exam, model="openai/m", images=False)
    seen, blind = server.calls
    ask = "How many?\n\nEnd your reply with one line in this form:\nAnswer: <your answer only>"
    assert seen.parts == ["Look.", picture(), ask]
    assert blind.parts == [f"Look.\n\n[figure not shown]\n\n{ask}"]
    assert [(run.name, run.images) for run in markscheme.score().runs] == [
        ("exam-m", True),
        ("exam-m-no-images", False),
    ]


def test_a_japanese_question_asks_in_japanese(server):
    markscheme.run("sample-questions", model="openai/m", only={"id": "diary"})
    assert server.calls[0].text.endswith("答え：<ア, イ, ウ, エ から1つ>")


def test_the_same_command_makes_only_the_calls_still_needed(server, cli):
    command = ("run", quiz(4), "--model", "openai/m")
    server.respond = lambda call: (
        Fail("bad_request") if "Question 3" in call.text else "A"
    )
    assert cli(*command).code == 3
    assert rows("status", "correct")[2] == ("failed", None)
    assert markscheme.score().runs[0].metrics["accuracy"].value == 1

    server.respond, server.calls = lambda call: "B", []
    assert (cli(*command).code, len(server.calls)) == (0, 1)
    assert (cli(*command).code, len(server.calls)) == (0, 1)
    assert markscheme.score().runs[0].metrics["accuracy"].value == 0.75


def test_a_run_grows_and_never_shrinks(server):
    for limit, repeats, calls in (
        (2, None, 2),
        (None, None, 4),
        (1, None, 4),
        (None, 2, 8),
    ):
        (run,) = markscheme.run(
            quiz(4), model="openai/m", limit=limit, repeats=repeats
        ).runs
        assert (len(server.calls), run.counts["marked"]) == (calls, calls)
    assert len(markscheme.score().runs) == 1


def test_repeats_are_separate_calls_even_with_a_seed(server):
    markscheme.run(quiz(1), model="openai/m", repeats=3, model_options={"seed": 5})
    assert sorted(call.body["seed"] for call in server.calls) == [5, 6, 7]
    assert rows("repeat") == [(0,), (1,), (2,)]


def test_a_changed_option_is_another_run(server):
    markscheme.run(quiz(2), model="openai/m")
    server.respond = lambda call: "B"
    markscheme.run(quiz(2), model="openai/m", model_options={"temperature": 1})
    assert [
        (run.name, run.metrics["accuracy"].value) for run in markscheme.score().runs
    ] == [
        ("exam-m", 1),
        ("exam-m-temperature=1", 0),
    ]


def test_a_named_run_cannot_be_given_to_another_model(server):
    markscheme.run(quiz(1), model="openai/m", name="mine")
    with pytest.raises(InputError, match="another --name"):
        markscheme.run(quiz(1), model="openai/other", name="mine")


def test_a_changed_question_is_asked_again_and_a_changed_key_is_not(server):
    same = {"options": ["w", "x"], "answer": "A"}
    markscheme.run(exam_file(same, same), model="openai/m")
    markscheme.run(
        exam_file({**same, "question": "New?"}, {**same, "answer": "B"}),
        model="openai/m",
    )
    assert len(server.calls) == 3
    assert rows("correct") == [(True,), (False,)]


def test_a_changed_drawing_loses_every_judges_mark(server):
    exam = drawing_exam(2)
    server.respond = lambda call: verdict([1, 1])
    markscheme.run(exam, answers="drawn", judge=["openai/one", "openai/two"])
    write("drawn/q2.png", picture("green"))
    server.respond, server.calls = lambda call: verdict([0, 1], (2, 1, 0)), []
    markscheme.run(exam, answers="drawn", judge="openai/one")
    assert len(server.calls) == 1
    assert rows("marker", "status", "points", "relaxed") == [
        ("openai/one", "marked", [1, 1], 1),
        ("openai/one", "marked", [0, 1], 0.675),
        ("openai/two", "marked", [1, 1], 1),
        ("openai/two", "pending", None, None),
    ]


def test_an_invalid_verdict_is_asked_for_again_then_fails_then_is_tried_afresh(
    server, cli
):
    command = ("run", drawing_exam(1), "--answers", "drawn", "--judge", "openai/j")
    server.respond = lambda call: verdict([1, 1], (5, 2, 2))
    ended = cli(*command)
    assert (ended.code, len(server.calls), rows("status", "strict")) == (
        3,
        3,
        [("failed", None)],
    )
    assert "not 0, 1 or 2" in ended.err

    replies = iter([Say(verdict([1, 1])[:50], "truncated"), verdict([1, 1])])
    server.respond = lambda call: next(replies)
    assert (cli(*command).code, len(server.calls), rows("status", "strict")) == (
        0,
        5,
        [("marked", 1)],
    )
    assert (cli(*command).code, len(server.calls)) == (0, 5)


def test_missing_and_unreadable_drawings_are_not_scored(server, cli):
    exam = drawing_exam(4)
    Path("drawn/q1.png").unlink()
    write("drawn/q2.png", picture()[:60])
    Path("drawn/q3.png").rename("drawn/Q3.JPG")
    write("drawn/q99.png", picture())
    server.respond = lambda call: verdict([1, 1])
    ended = cli("run", exam, "--answers", "drawn", "--judge", "openai/j", "--json")
    (run,) = ended.json["runs"]
    assert (ended.code, run["complete"]) == (3, False)
    assert run["counts"] == {"marked": 2, "pending": 0, "failed": 1, "missing": 1}
    assert [
        run["metrics"]["strict"][name] for name in ("value", "n", "least", "most")
    ] == [1, 2, 0.5, 1]
    assert all(name in ended.err for name in ("q1", "q2.png", "q99.png"))


WRITTEN = {"options": ["yes", "no"], "answer": "B", "conditions": "Says why."}


def test_without_a_judge_the_rest_is_scored_and_a_moved_folder_can_be_marked_later(
    server, cli
):
    write("exam/figure.png", picture())
    exam = exam_file(
        {"answer": "7"}, {**WRITTEN, "images": ["figure.png"]}, WRITTEN, WRITTEN
    )
    replies = ("7", "<think>hidden</think>B. Because.", "A. Because.", "")
    ended = cli(
        "run",
        exam,
        "--answers",
        jsonl(
            "a.jsonl", [{"id": f"q{n}", "reply": r} for n, r in enumerate(replies, 1)]
        ),
    )
    assert ended.code == 0
    assert rows("marker", "status", "correct") == [
        ("key", "marked", True), (None, "pending", None), (None, "pending", None), ("key", "marked", False),
    ]  # fmt: skip

    shutil.move("results", "moved")
    shutil.rmtree("exam")
    server.respond = lambda call: '{"reasoning": "Fine.", "correct": true}'
    assert cli("mark", "moved", "--judge", "openai/j").code == 0
    assert sorted(len(call.images) for call in server.calls) == [0, 1]
    assert not any("hidden" in call.text for call in server.calls)
    # The judge credits both, but A is not the key.
    assert rows("correct", folder="moved") == [(True,), (True,), (False,), (False,)]


def test_one_question_at_a_time_from_token_probabilities(server):
    def respond(call):
        yes = -0.1 if "red" in call.text or "most" in call.text else -3.0
        rivals = [{"token": " Yes", "logprob": yes}, {"token": "no", "logprob": -1.0}]
        return Raw(
            {
                "choices": [
                    {
                        "message": {"content": "Hm"},
                        "logprobs": {"content": [{"top_logprobs": rivals}]},
                    }
                ]
            }
        )

    server.respond = respond
    (run,) = markscheme.run(
        drawing_exam(1),
        answers="drawn",
        judge="openai/j",
        judge_options={"mode": "probability"},
    ).runs
    assert rows("points", "spelling", "readability", "logic") == [([0, 1], 1, 1, 1)]
    assert run.judge_mode == "probability"


def test_truncated_replies_name_the_option_to_raise(server, cli):
    server.respond = lambda call: Say("Let me", "truncated")
    ended = cli("run", quiz(2), "--model", "openai/m", "--json")
    assert (ended.code, ended.json["runs"][0]["outcomes"]["truncated"]) == (0, 2)
    assert "--model-option max_tokens" in ended.err
    assert "--model-option max_tokens" in cli("score").err


def test_no_key_is_stored_or_shown(server, cli):
    server.respond = lambda call: (
        Fail("bad_request", f"Bad call with {KEY}") if "2" in call.text else "A"
    )
    ended = cli(
        "run", quiz(2), "--model", "openai/m", "--model-option", f"api_key={KEY}"
    )
    stored = b"".join(
        path.read_bytes() for path in Path("results").rglob("*") if path.is_file()
    )
    assert ended.code == 3
    assert KEY not in ended.out + ended.err + stored.decode("latin-1")


def test_from_a_running_event_loop(server):
    async def notebook_cell():
        return markscheme.run(quiz(1), model="openai/m")

    assert asyncio.run(notebook_cell()).runs[0].complete


def test_a_newer_or_damaged_folder_is_refused(server):
    markscheme.run(quiz(1), model="openai/m")
    database = sqlite3.connect("results/results.sqlite")
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(InputError, match="Upgrade markscheme"):
        markscheme.score()
    write("results/results.sqlite", b"rubbish" * 200)
    with pytest.raises(InputError, match="damaged"):
        markscheme.score()


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        ("gakuchou --model openai/m", "Did you mean 'gakucho'"),
        ("sample-questions", "--model or --answers"),
        ("sample-questions --model gpt-5", "provider/name"),
        (
            "sample-questions --model openai/m --only subject=maths",
            "Did you mean 'math'",
        ),
        ("sample-questions --model openai/m --only colour=red", "subject"),
        ("sample-questions --model openai/m --subset mini", "no subset"),
        ("sample-questions --model openai/m --limit 0", "at least 1"),
        (
            "sample-questions --model openai/m --model-option max_tokens=lots",
            "whole number",
        ),
        ("sample-questions --model openai/m --model-option max_tokens", "NAME=VALUE"),
        (
            "sample-questions --model openai/m --model-option base_url=localhost:80",
            "not a URL",
        ),
        ("sample-questions --model openai/m --model-option hf_token=abc", "secret"),
        ("sample-questions --answers gone.jsonl", "gone.jsonl does not exist"),
        ("gakucho --model openai/m --data .", "not a copy of gakucho"),
        ("gakucho --model openai/m", "git clone"),
    ],
)
def test_bad_input_ends_with_2_and_the_mend(server, cli, arguments, mend):
    ended = cli("run", *arguments.split())
    assert (ended.code, ended.out, server.calls) == (2, "", [])
    assert mend in ended.err
    assert not Path("results").exists()
