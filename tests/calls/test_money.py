import signal
import time
from pathlib import Path

import pytest
from helpers import drawing_exam, exam_file, picture, quiz, rows
from services import Hang, Raw, Say, verdict

import markscheme
from markscheme import InputError
from markscheme.store.replies import Replies

PRICES = {"price_input": 2, "price_output": 10}
CALL = (100 * 2 + 20 * 10) / 1e6


def cost(role="candidate"):
    return markscheme.score().runs[0].usage[role].cost


def test_a_listed_price_counts_cached_tokens_at_their_own_rate(server, cli):
    from genai_prices import Usage, calc_price

    server.respond = lambda call: Say(
        "A", input=1000, cached=600, output=300, thought=200
    )
    ended = cli("run", quiz(2), "--model", "openai/gpt-5")
    listed = calc_price(
        Usage(input_tokens=1000, cache_read_tokens=600, output_tokens=300),
        "gpt-5",
        provider_id="openai",
    )
    assert cost() == pytest.approx(2 * float(listed.total_price))
    assert "2 calls, 2,000 tokens in, 600 out, $0.0" in ended.err
    assert "2 calls, 2,000 tokens in, 600 out, $0.0" in cli("score").out


def test_an_unknown_price_is_unknown_until_it_is_given(server, cli):
    markscheme.run(quiz(3), model="openai/m")
    assert cost() is None and "cost unknown" in cli("score").out
    markscheme.run(quiz(3), model="openai/m", model_options=PRICES)
    assert (cost(), len(server.calls)) == (pytest.approx(3 * CALL), 3)


def test_a_reply_with_no_usage_has_no_cost(server):
    server.respond = lambda call: Raw({"choices": [{"message": {"content": "A"}}]})
    markscheme.run(quiz(1), model="openai/gpt-5")
    assert cost() is None


def test_ctrl_c_stops_a_dry_run_where_it_is(server, cli, monkeypatch):
    looked_up = []

    def interrupted(replies, digest, run, own):
        looked_up.append(digest)
        signal.raise_signal(signal.SIGINT)

    exam = quiz(20)
    markscheme.run(exam, model="openai/m", limit=1)
    monkeypatch.setattr(Replies, "look_up", interrupted)
    assert cli("run", exam, "--model", "openai/m", "--dry-run").code == 130
    assert len(looked_up) == 1


def test_a_dry_run_counts_what_is_still_needed_and_touches_nothing(server, cli):
    exam = exam_file({"answer": "1"}, {"answer": "2"}, {"conditions": "Any."})
    command = (
        "run",
        exam,
        "--model",
        "openai/gpt-5",
        "--judge",
        "openai/gpt-5",
        "--repeats",
        2,
    )
    planned = cli(*command, "--dry-run", "--json").json
    assert [(need["role"], need["calls"]) for need in planned["needed"]] == [
        ("model", 6),
        ("judge", 2),
    ]
    assert (server.seen_headers, Path("results").exists()) == ([], False)
    assert cli(*command, "--dry-run", "--batch", "--json").json[
        "high"
    ] == pytest.approx(planned["high"] / 2)

    server.respond = lambda call: Say(
        '{"reasoning": "", "correct": true}' if call.schema else "Answer: 1",
        input=len(call.text) // 4,
        output=150,
    )
    cli(*command, "--limit", 1)
    assert cli(*command, "--dry-run", "--json").json["calls"] == 6
    cli(*command)
    assert planned["low"] < cost() + cost("judge") < planned["high"]
    assert "Still needed: 0 calls" in cli(*command, "--dry-run").out
    assert (
        "2 calls, cost unknown"
        in cli("mark", "--judge", "openai/other", "--dry-run").out
    )


def test_a_cap_is_refused_where_the_price_is_unknown(server):
    with pytest.raises(InputError, match="price_input"):
        markscheme.run(quiz(1), model="openai/m", max_cost=5)
    assert server.calls == []


@pytest.mark.parametrize("options", [{"max_tokens": 200}, {}])
@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "google/m"])
def test_the_cap_holds_at_concurrency_64_and_over_a_resume(server, model, options):
    """Every reply is as long as it is allowed to be."""
    billed = []

    def respond(call):
        time.sleep(0.05)
        billed.append((50 * 2 + call.max_tokens * 10) / 1e6)
        return Say("A", input=50, output=call.max_tokens)

    server.respond, cap = respond, 0.25 if options else 15
    run = {
        "exam": quiz(200),
        "model": model,
        "model_options": PRICES | options,
        "concurrency": 64,
    }
    for _ in range(2):
        scores = markscheme.run(**run, max_cost=cap)
        assert "cost cap" in scores.stopped and not scores.finished
        assert 0.9 * cap < sum(billed) <= cap
    assert server.most_in_flight > 16
    assert cost() == pytest.approx(sum(billed))
    assert markscheme.run(**run, max_cost=100).finished
    assert len(server.calls) == 200


def test_a_service_that_bills_beyond_the_estimate_is_believed(server):
    server.respond = lambda call: time.sleep(0.02) or Say("A", input=50_000, output=10)
    markscheme.run(
        quiz(100),
        model="openai/m",
        model_options={**PRICES, "max_tokens": 10},
        concurrency=64,
        max_cost=1,
    )
    assert 0.8 < cost() <= 1


def test_a_reply_that_the_cap_cut_short_is_not_held_against_the_candidate(server, cli):
    server.respond = lambda call: (
        Say("A", output=3000)
        if call.max_tokens is None
        else Say("Let", "truncated", output=call.max_tokens)
    )
    command = ("run", quiz(1), "--model", "openai/gpt-5")
    assert cli(*command, "--max-cost", 0.02).code == 3
    assert rows("status") == [("missing",)] and 0 < cost() <= 0.02
    assert (cli(*command).code, rows("correct")) == (0, [(True,)])


def test_a_cap_that_buys_nothing_ends_with_3(server, cli):
    ended = cli("run", quiz(1), "--model", "openai/gpt-5", "--max-cost", 0)
    assert (ended.code, server.calls) == (3, [])


def test_one_cap_covers_drawing_and_judging(server):
    server.respond = lambda call: (
        Say(image=picture()) if call.draws else verdict([1, 1])
    )
    options = {
        "model_options": {"price_call": 0.04},
        "judge_options": {"price_call": 0.01},
    }
    markscheme.run(
        drawing_exam(30), model="openai/img", judge="openai/j", max_cost=0.5, **options
    )
    assert 0.45 < cost() + cost("judge") <= 0.5 + 1e-9


def test_a_reply_longer_than_the_caps_usual_limit_fails_and_names_the_option(server):
    server.respond = lambda call: (
        Say("A") if (call.max_tokens or 1e9) > 20_000 else Say("Let", "truncated")
    )
    markscheme.run(quiz(1), model="openai/gpt-5", max_cost=100)
    assert "max_tokens" in rows("error")[0][0]
    markscheme.run(
        quiz(1),
        model="openai/gpt-5",
        max_cost=100,
        model_options={"max_completion_tokens": 60_000},
        out="more",
    )
    assert (rows("correct", folder="more"), server.calls[-1].max_tokens) == (
        [(True,)],
        60_000,
    )


def test_the_cap_allows_for_a_thinking_budget(server):
    scores = markscheme.run(
        quiz(1),
        model="anthropic/m",
        model_options={**PRICES, "thinking_budget": 9000},
        max_cost=0.01,
    )
    assert ("cost cap" in scores.stopped, server.calls) == (True, [])


def test_calls_of_unknown_cost_count_against_the_cap(server):
    run = {
        "exam": quiz(10),
        "model": "openai/m",
        "model_options": {**PRICES, "max_tokens": 100_000},
        "max_cost": 3.5,
    }
    server.respond = lambda call: Hang()
    markscheme.run(**run, timeout=0.5, out="silent")
    assert len(server.calls) <= 3
    server.respond, server.calls = (
        lambda call: Raw({"choices": [{"message": {"content": "A"}}]}),
        [],
    )
    for _ in range(2):
        markscheme.run(**run)
    assert len(server.calls) == 3


def test_a_mistyped_price_can_be_corrected(server):
    for price in (20, 2):
        scores = markscheme.run(
            quiz(2),
            model="openai/m",
            model_options={"price_input": price, "price_output": 0},
        )
    assert (len(server.calls), scores.runs[0].usage["candidate"].cost) == (
        2,
        pytest.approx(400 / 1e6),
    )


def test_a_whole_number_is_one_option_however_it_is_typed(server, cli):
    for value in ("0", "0.0"):
        cli(
            "run",
            quiz(2),
            "--model",
            "openai/m",
            "--model-option",
            f"temperature={value}",
        )
    assert len(server.calls) == 2
