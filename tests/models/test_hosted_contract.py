"""What every hosted adapter must do, through its real SDK."""

import io
import json
import os
import sqlite3
from pathlib import Path

import pytest
from conftest import NOWHERE
from helpers import drawing_exam, exam_file, picture, quiz, rows, write
from PIL import Image
from services import KEY, Fail, Hang, Raw, Reset, Say, Server, verdict

import markscheme
from markscheme.calls import pacing

VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google": "GEMINI_API_KEY",
}


@pytest.fixture(params=VARIABLES)
def provider(request):
    return request.param


@pytest.fixture
def model(provider, server):
    return f"{provider}/m"


def test_text_and_images_arrive_in_order_with_nothing_unasked(model, server):
    write("exam/a.png", picture(kind="JPEG"))
    markscheme.run(
        exam_file({"question": "One ![](a.png) two", "answer": "7"}), model=model
    )
    (call,) = server.calls
    assert (call.parts[0], call.parts[1], call.parts[2][:3]) == (
        "One",
        picture(kind="JPEG"),
        "two",
    )
    assert not any(
        word in json.dumps(call.body).lower()
        for word in ("temperature", "top_p", "topp", "seed", "think")
    )


def test_reasoning_is_kept_apart_and_usage_is_counted_once(model, server):
    server.respond = lambda call: Say(
        "A", reasoning="Answer: B", input=100, cached=60, output=50, thought=30
    )
    markscheme.run(quiz(1), model=model)
    assert rows("reply", "reasoning", "correct") == [("A", "Answer: B", True)]
    stored = json.loads(
        sqlite3.connect("results/results.sqlite")
        .execute("SELECT reply FROM replies")
        .fetchone()[0]
    )
    assert stored["usage"] == {
        "input": 100,
        "cached": 60,
        "output": 50,
        "reasoning": 30,
    }


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        (Say("A", "truncated"), "truncated"),
        (Say("", "refused"), "refused"),
        (Say(""), "blank"),
    ],
)
def test_endings_become_outcomes(model, server, said, outcome):
    server.respond = lambda call: said
    markscheme.run(quiz(1), model=model)
    assert (rows("status", "outcome", "correct"), len(server.calls)) == (
        [("marked", outcome, False)],
        1,
    )


def test_options_reach_the_service_in_its_own_words(provider, model, server):
    markscheme.run(
        quiz(1),
        model=model,
        model_options={"max_tokens": 900, "reasoning_effort": "low"},
    )
    (call,) = server.calls
    effort = {
        "openai": '"reasoning_effort": "low"',
        "anthropic": '{"effort": "low"}',
        "google": 'level": "low"',
    }
    assert call.max_tokens == 900
    assert effort[provider] in json.dumps(call.body).lower()


def test_a_judge_is_given_a_schema_until_it_refuses_one(model, server):
    server.respond = lambda call: verdict([1, 0])
    markscheme.run(drawing_exam(1), answers="drawn", judge=model)
    assert "global_evaluation" in server.calls[0].schema["required"]
    assert [image.getpixel((0, 0))[2] > 200 for image in server.calls[0].images] == [
        False,
        True,
    ]

    server.calls = []
    server.respond = lambda call: (
        Fail("bad_request", "This model takes no JSON schema")
        if call.schema
        else verdict([1, 0])
    )
    assert (
        markscheme.run(drawing_exam(4), answers="drawn", judge=model, concurrency=1)
        .runs[0]
        .complete
    )
    assert [bool(call.schema) for call in server.calls] == [True, False, False, False]


@pytest.mark.parametrize(
    "fault",
    [Fail("server"), Fail("rate_limit"), Reset(), Hang(), Raw(b"<html>Bad gateway</html>", 502), Raw(b"<html>"), Raw({}),
     Raw({"error": {"code": 503, "message": "Answer: B"}})],
    ids=range(8),
)  # fmt: skip
def test_a_passing_fault_is_tried_again(model, server, fault):
    replies = iter([fault, "A"])
    server.respond = lambda call: next(replies)
    markscheme.run(quiz(1), model=model, timeout=2 if isinstance(fault, Hang) else None)
    assert (rows("reply"), len(server.calls)) == ([("A",)], 2)


def test_the_services_hint_sets_the_wait(model, server, monkeypatch):
    hints = []
    monkeypatch.setattr(
        pacing, "pause", lambda error, tries: hints.append(error.wait) or 0
    )
    replies = iter([Fail("rate_limit", wait=7), "A"])
    server.respond = lambda call: next(replies)
    markscheme.run(quiz(1), model=model)
    assert hints == [7]


@pytest.mark.parametrize(
    ("kind", "tries"), [("bad_request", 1), ("server", pacing.TRIES["transient"])]
)
def test_one_bad_item_fails_alone_after_bounded_tries(model, server, kind, tries):
    server.respond = lambda call: Fail(kind) if "Question 2" in call.text else "A"
    markscheme.run(quiz(3), model=model)
    assert (rows("status"), len(server.calls)) == (
        [("marked",), ("failed",), ("marked",)],
        2 + tries,
    )


def one_message(ended):
    assert (ended.code, ended.out, ended.err.count("\n")) == (2, "", 1)
    assert markscheme.score().runs == []
    return ended.err


def test_a_wrong_key(provider, model, server, cli, monkeypatch):
    monkeypatch.setenv(VARIABLES[provider], "sk-wrong-0123456789")
    message = one_message(cli("run", quiz(30), "--model", model))
    assert VARIABLES[provider] in message and "sk-wrong" not in message
    assert len(server.seen_headers) <= 8


def test_no_key_for_the_real_service(provider, model, cli, monkeypatch):
    from markscheme.models.base import Role
    from markscheme.models.providers import make_model

    adapter = type(make_model(model, {}, Role("model")))
    monkeypatch.delenv(VARIABLES[provider])
    monkeypatch.setattr(adapter, "home", os.environ[adapter.url_variable])
    ended = cli("run", quiz(1), "--model", model)
    assert (
        ended.code == 2
        and "needs a key" in ended.err
        and VARIABLES[provider] in ended.err
    )


def test_an_unknown_model(model, server, cli):
    server.respond = lambda call: Fail("model")
    assert "not retired" in one_message(cli("run", quiz(30), "--model", model))


def test_an_unreachable_endpoint(model, cli):
    assert "server is up" in one_message(
        cli("run", quiz(30), "--model", model, "--model-option", f"base_url={NOWHERE}")
    )


def test_running_out_of_quota_stops_at_once_and_resumes(model, server, cli):
    command = ("run", quiz(10), "--model", model, "--concurrency", 1)
    server.respond = lambda call: Fail("quota") if len(server.calls) > 3 else "A"
    ended = cli(*command)
    assert (ended.code, len(server.calls)) == (3, 4)
    assert "quota" in ended.err and "resume" in ended.err
    server.respond = lambda call: "A"
    assert (cli(*command).code, len(server.calls)) == (0, 11)


def test_each_endpoint_gets_only_its_own_key(provider, model, server, monkeypatch):
    other = Server()
    other.key, other.respond = (
        "sk-other-9876543210",
        lambda call: '{"reasoning": "", "correct": true}',
    )
    monkeypatch.setenv("OTHER_KEY", other.key)
    monkeypatch.setenv(
        f"{provider.upper()}_CUSTOM_HEADERS",
        f"X-Gateway: {KEY}\nAuthorization: Bearer {KEY}",
    )
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    path = "openai/v1" if provider == "openai" else provider
    address = {"base_url": f"{other.url}/{path}"}
    run = {"exam": exam_file({"conditions": "Any."}), "model": model, "judge": model}
    try:
        assert "api_key_env" in markscheme.run(**run, judge_options=address).stopped
        assert (
            markscheme.run(**run, judge_options={**address, "api_key_env": "OTHER_KEY"})
            .runs[0]
            .complete
        )
    finally:
        other.close()
    assert not any(KEY in str(headers) for headers in other.seen_headers)
    assert not any(other.key in str(headers) for headers in server.seen_headers)


@pytest.mark.full
def test_a_large_image_is_brought_within_the_limits(model, server):
    noise, out = (
        Image.frombytes("RGB", (8100, 900), os.urandom(8100 * 900 * 3)),
        io.BytesIO(),
    )
    noise.save(out, "PNG", compress_level=0)
    write("exam/big.png", out.getvalue())
    markscheme.run(exam_file({"images": ["big.png"], "answer": "7"}), model=model)
    assert server.calls[0].images[0].width > 3000
    assert len(server.calls[0].parts[1]) < 15 << 20


def test_any_text_model_can_draw_in_svg(model, server):
    server.respond = lambda call: (
        '<svg viewBox="0 0 4 2"><rect width="4" height="2" fill="red"/></svg>'
    )
    (run,) = markscheme.run(
        drawing_exam(1), model=model, model_options={"draw": "svg"}
    ).runs
    assert "SVG" in server.calls[0].text and not server.calls[0].draws
    assert (run.drawn_by_code, run.name) == (True, "exam-m-svg")
    assert Image.open(Path("results") / markscheme.export()[0].image).size == (
        1024,
        512,
    )


@pytest.mark.parametrize("drawer", ["openai/gpt-image", "google/gemini-image"])
def test_drawings_keep_their_bytes_and_refusals_are_marked(drawer, server):
    drawn = picture((0, 0, 0, 0), mode="RGBA", kind="WEBP")
    replies = {
        "1": Say(image=drawn),
        "2": Say(ending="refused"),
        "3": Say(image=drawn[:20]),
    }
    server.respond = lambda call: (
        replies[call.text[9]] if call.draws else verdict([1, 1])
    )
    markscheme.run(drawing_exam(3), model=drawer, judge="openai/j")
    assert rows("status", "outcome", "relaxed") == [
        ("marked", "answered", 1),
        ("marked", "refused", 0),
        ("failed", None, None),
    ]
    assert (Path("results") / markscheme.export()[0].image).read_bytes() == drawn
    assert sorted(call.text for call in server.calls if call.draws) == [
        f"Question {n}?" for n in "123"
    ]

    replies["3"], server.calls = Say(image=drawn), []
    assert (
        markscheme.run(drawing_exam(3), model=drawer, judge="openai/j").runs[0].complete
    )
    assert len(server.calls) == 2
