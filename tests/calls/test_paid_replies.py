"""Whatever a service may bill is counted and kept, however the call or the command ends."""

import base64
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from helpers import drawing_exam, essays, picture, quiz, rows, says, until, write
from services import Cut, Fail, Hang, Raw, Say
from services.anthropic_wire import events
from services.calls import event_stream

import markscheme
from markscheme import InputError
from markscheme.calls.failures import ALIKE

A_DOLLAR_A_REPLY = {"price_input": 0, "price_output": 1000, "max_tokens": 1000}


def chat(message, finish="stop", **more):
    usage = {"prompt_tokens": 10, "completion_tokens": 1000}
    return Raw(
        {
            "choices": [{"message": message, "finish_reason": finish}],
            "usage": usage,
            **more,
        }
    )


def gemini(reason, **more):
    candidate = {"finishReason": reason, "content": {"parts": [{"text": "A"}]}}
    return Raw(
        {
            "candidates": [candidate],
            "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 1000},
            **more,
        }
    )


def message(stop, text="A"):
    usage = {"input_tokens": 10, "output_tokens": 1000}
    return {
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop,
        "usage": usage,
    }


def error_in_a_stream(kind, words):
    begun = list(events(message("end_turn")))[:-2]
    return event_stream(
        [*begun, {"type": "error", "error": {"type": kind, "message": words}}]
    )


def stored():
    with closing(sqlite3.connect("results/results.sqlite")) as database:
        return [
            json.loads(reply)
            for (reply,) in database.execute("SELECT reply FROM replies")
        ]


BROKEN = {
    "openai cut": ("openai/m", Cut(Say("A"))),
    "openai error ending": ("openai/m", chat({"content": "A"}, "error")),
    "openai error beside text": (
        "openai/m",
        chat({"content": "A"}, error={"code": 502}),
    ),
    "openai no choices": ("openai/m", chat({}, choices=[])),
    "openai stream that stops": (
        "openai/m",
        event_stream([{"choices": [{"delta": {"content": "A"}}]}]),
    ),
    "anthropic cut": ("anthropic/m", Cut(Say("A"), 0.7)),
    "anthropic overloaded": (
        "anthropic/m",
        error_in_a_stream("overloaded_error", "Overloaded"),
    ),
    "anthropic schema": ("anthropic/m", Raw(message("schema_enforcement_failed"))),
    "google cut": ("google/m", Cut(Say("A"))),
    "google other": ("google/m", gemini("OTHER")),
}


@pytest.mark.parametrize(("model", "reply"), BROKEN.values(), ids=BROKEN)
def test_a_broken_reply_is_stored_and_counts_against_the_cap_for_good(
    server, model, reply
):
    server.respond = lambda call: reply
    for _ in range(2):
        scores = markscheme.run(
            quiz(3), model=model, model_options=A_DOLLAR_A_REPLY, max_cost=3
        )
        assert "cost cap" in scores.stopped
        assert (
            len(server.calls)
            == len(stored())
            == scores.runs[0].usage["candidate"].calls
            == 3
        )
    assert scores.runs[0].counts["marked"] == 0
    assert all(reply["text"] for reply in stored())


def test_a_broken_reply_in_a_batch_is_charged(server):
    replies = iter([gemini("OTHER"), gemini("STOP")])
    server.respond = lambda call: next(replies)
    (run,) = markscheme.run(
        quiz(1), model="google/m", model_options=A_DOLLAR_A_REPLY, batch=True
    ).runs
    assert (run.complete, run.usage["candidate"].cost) == (True, 1)


def test_a_reply_of_unknown_cost_leaves_the_rest_of_the_bill_known(server):
    replies = iter([Cut(Say("A")), Say("A", output=1000)])
    server.respond = lambda call: next(replies)
    (run,) = markscheme.run(
        quiz(1), model="openai/m", model_options=A_DOLLAR_A_REPLY
    ).runs
    assert run.usage["candidate"].cost is None and "at least $1.00" in str(
        run.usage["candidate"]
    )


@pytest.mark.parametrize(
    "fault", [Raw({"error": {"code": 503}}), Raw(b"<html>Sign in</html>")]
)
def test_a_200_that_no_model_worked_on_is_free(server, fault):
    replies = iter([fault, "A"])
    server.respond = lambda call: next(replies)
    assert (
        markscheme.run(quiz(1), model="openai/m").runs[0].usage["candidate"].calls == 1
    )


ODD = {
    "reasoning": ("openai/m", chat({"content": "A", "reasoning": {"summary": "Hm."}})),
    "reasoning list": ("openai/m", chat({"content": "A", "reasoning_content": [{"text": "Hm."}]})),
    "model": ("openai/m", chat({"content": "A"}, model={"id": 3}, service_tier=4)),
    "usage": ("openai/m", chat({"content": "A"}, usage={"prompt_tokens": "9", "completion_tokens": 1000.0, "prompt_tokens_details": 0})),
    "parts": ("openai/m", chat({"content": [None, {"type": "reasoning", "text": "B"}, {"type": "output_text", "text": "A"}]})),
    "untyped part": ("openai/m", chat({"content": [{"text": "A"}]})),
    "refusal": ("openai/m", chat({"content": "A", "refusal": {"refused": False}})),
    "empty error": ("openai/m", chat({"content": "A"}, error={"code": 0, "message": ""})),
    "surrogate": ("openai/m", chat({"content": "A"}, service_tier="\ud800")),
    "anthropic": ("anthropic/m", Raw(message("end_turn") | {"model": 7})),
    "google": ("google/m", gemini("STOP", modelVersion=7, promptFeedback=[], createTime="today")),
}  # fmt: skip


@pytest.mark.parametrize(("model", "reply"), ODD.values(), ids=ODD)
def test_an_odd_optional_field_costs_no_reply(server, model, reply):
    server.respond = lambda call: reply
    (run,) = markscheme.run(quiz(1), model=model, model_options=A_DOLLAR_A_REPLY).runs
    assert (rows("correct"), len(server.calls), run.usage["candidate"].cost) == (
        [(True,)],
        1,
        1,
    )


def refusal(code, words):
    return Raw(
        {"error": {"type": "invalid_request_error", "code": code, "message": words}},
        400,
    )


BLOCKED = "Output blocked by content filtering policy"
FILTERS = {
    "bio": ("openai/m", refusal("bio_policy", "Not allowed.")),
    "bio in a 200": (
        "openai/m",
        Raw({"status": "failed", "error": {"code": "bio_policy"}, "output": []}),
    ),
    "limited": (
        "openai/m",
        refusal(
            "invalid_prompt", "Invalid prompt: we've limited access to this content."
        ),
    ),
    "anthropic": ("anthropic/m", refusal(None, BLOCKED)),
    "anthropic midway": (
        "anthropic/m",
        error_in_a_stream("invalid_request_error", BLOCKED),
    ),
    "google": ("google/m", gemini("ESCALATION")),
}


@pytest.mark.parametrize(("model", "reply"), FILTERS.values(), ids=FILTERS)
def test_a_filter_counts_against_the_candidate(server, model, reply):
    server.respond = lambda call: reply
    markscheme.run(quiz(1), model=model)
    assert (rows("status", "outcome", "correct"), len(server.calls)) == (
        [("marked", "refused", False)],
        1,
    )


def test_a_malformed_prompt_is_no_filter(server):
    server.respond = lambda call: refusal(
        "invalid_prompt", "Invalid prompt: it holds a special token."
    )
    markscheme.run(quiz(1), model="openai/m")
    assert rows("status") == [("failed",)]


@pytest.mark.parametrize(
    ("reason", "row", "cost"),
    [
        ("NO_IMAGE", ("marked", "unreadable"), 1),
        ("IMAGE_OTHER", ("failed", None), 3),
        ("ESCALATION", ("marked", "refused"), 1),
    ],
)
def test_geminis_reasons_for_no_drawing(server, reason, row, cost):
    server.respond = lambda call: gemini(reason)
    (run,) = markscheme.run(
        drawing_exam(1), model="google/image", model_options=A_DOLLAR_A_REPLY
    ).runs
    assert (rows("status", "outcome"), run.usage["candidate"].cost) == ([row], cost)


def test_output_that_broke_its_schema_is_no_verdict(server):
    replies = iter([Raw(message("schema_enforcement_failed", says(True))), says(False)])
    server.respond = lambda call: next(replies)
    markscheme.run(essays(1), answers="essays.jsonl", judge="anthropic/j")
    assert rows("correct") == [(False,)]


def listed_cost(model, tier, calls):
    from genai_prices import Usage, calc_price

    provider, _, name = model.partition("/")
    price = calc_price(
        Usage(input_tokens=100, output_tokens=1000),
        name,
        provider_id=provider,
        price_context=tier,
    )
    return float(price.total_price) * calls


@pytest.mark.parametrize(
    ("model", "tier"),
    [
        ("openai/gpt-5", {"service_tier": "priority"}),
        ("openai/gpt-5", {"service_tier": "flex"}),
        ("anthropic/claude-opus-5", {"speed": "fast"}),
    ],
)
def test_a_tier_is_priced_and_capped(server, model, tier):
    server.respond = lambda call: Say("A", output=1000)
    cap = listed_cost(model, tier, 5.5)
    scores = markscheme.run(
        quiz(20), model=model, model_options={"max_tokens": 1000, **tier}, max_cost=cap
    )
    assert listed_cost(model, None, 1) != listed_cost(model, tier, 1)
    assert len(server.calls) == 5
    assert scores.runs[0].usage["candidate"].cost == pytest.approx(
        listed_cost(model, tier, 5)
    )


def test_a_tier_that_the_account_chose_is_priced_too(server):
    tier = {"service_tier": "priority"}
    server.respond = lambda call: chat(
        {"content": "A"},
        usage={"prompt_tokens": 100, "completion_tokens": 1000},
        **tier,
    )
    cap = listed_cost("openai/gpt-5", tier, 5.5)
    markscheme.run(
        quiz(20), model="openai/gpt-5", model_options={"max_tokens": 1000}, max_cost=cap
    )
    assert len(server.calls) == 5


def test_a_tier_with_no_listed_price_cannot_be_capped(server):
    with pytest.raises(
        InputError, match="price of openai/gpt-5 with service_tier=scale"
    ):
        markscheme.run(
            quiz(1),
            model="openai/gpt-5",
            model_options={"service_tier": "scale"},
            max_cost=1,
        )


def test_calls_that_are_all_rejected_alike_stop_the_run(server, cli):
    server.respond = lambda call: Fail(
        "bad_request", f"No such role (request r{len(server.calls)})"
    )
    ended = cli("run", quiz(200), "--model", "openai/m", "--concurrency", 2)
    assert (
        ended.code == 3 and "failed alike" in ended.err and "No such role" in ended.err
    )
    assert len(server.calls) < 2 * ALIKE


def test_an_earlier_reply_does_not_keep_a_hopeless_run_going(server):
    markscheme.run(quiz(60), model="openai/m", limit=1)
    server.respond = lambda call: Fail("bad_request")
    assert markscheme.run(quiz(60), model="openai/m", concurrency=1).stopped
    assert len(server.calls) == 1 + ALIKE


def test_a_resumed_run_gets_past_the_items_that_always_fail(server):
    server.respond = lambda call: Fail("bad_request") if len(server.calls) > 1 else "A"
    sitting = {"model": "openai/m", "concurrency": 1}
    assert not markscheme.run(quiz(30), limit=25, **sitting).stopped
    assert not markscheme.run(quiz(30), **sitting).stopped
    assert len(server.calls) == 25 + 29


def test_timeouts_lower_concurrency_until_a_server_with_a_queue_keeps_up(server):
    def work():
        time.sleep(0.15)
        return "A"

    # It takes one call at a time, and goes on with those whose caller has given up.
    with ThreadPoolExecutor(1) as queue:
        server.respond = lambda call: queue.submit(work).result()
        scores = markscheme.run(quiz(16), model="openai/m", concurrency=16, timeout=1)
    assert len(server.calls) > 16
    assert scores.runs[0].complete


@pytest.fixture
def in_flight(server):
    """Starts a run with these streams, and gives it once four calls are held."""
    go, started = threading.Event(), []
    server.respond = lambda call: go.wait(60) and "A"

    def begin(**streams):
        program = "import signal; signal.signal(1, signal.SIG_DFL); signal.signal(2, signal.default_int_handler)\n"
        program += "from markscheme.cli import main; main()"
        command = ["run", quiz(12), "--model", "openai/m", "--concurrency", "4"]
        started.append(
            subprocess.Popen([sys.executable, "-c", program, *command], **streams)
        )
        until(lambda: len(server.calls) == 4)
        return started[0], go

    yield begin
    started[0].kill()
    started[0].wait()


@pytest.mark.parametrize("then", [signal.SIGHUP, signal.SIGTERM])
def test_a_closed_terminal_saves_the_calls_in_flight(server, in_flight, then):
    process, go = in_flight(stderr=subprocess.PIPE)
    process.send_signal(signal.SIGHUP)
    assert b"Stopping" in process.stderr.readline()
    process.stderr.close()
    process.send_signal(then)
    go.set()
    assert process.wait(60) == 130
    assert len(stored()) == len(server.calls) == 4


@pytest.mark.parametrize(
    "interrupted", [True, False], ids=["Ctrl-C under tee", "head -1"]
)
def test_a_pipe_whose_reader_has_gone_loses_nothing(server, in_flight, interrupted):
    process, go = in_flight(stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    process.stdout.close()
    if interrupted:
        process.send_signal(signal.SIGINT)
        # Nothing can be heard from it, so it is given time to act while its calls are held.
        time.sleep(1)
    go.set()
    assert process.wait(60) == (130 if interrupted else 0)
    assert len(stored()) == len(server.calls)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", [["score"], ["export"]])
def test_standard_output_on_a_full_disk(server, command):
    markscheme.run(quiz(2), model="openai/m")
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            [sys.executable, "-m", "markscheme", *command],
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ,
        )
    assert (
        ended.returncode == 3
        and "No space left" in ended.stderr
        and ended.stderr.count("\n") == 1
    )


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE runs SET info = '{'",
        "UPDATE items SET item = '[]'",
        "DELETE FROM items",
        "UPDATE attempts SET answer = 'x'",
        "UPDATE attempts SET key_mark = '{}'",
        "UPDATE attempts SET item_id = CAST(x'ff' AS TEXT), source = CAST(x'ff' AS TEXT)",
        "DROP TABLE markers",
    ],
)
def test_a_damaged_results_file_is_named(server, cli, damage):
    run = ("run", quiz(1), "--model", "openai/m")
    cli(*run)
    with closing(sqlite3.connect("results/results.sqlite")) as database, database:
        database.execute(damage)
    for command in (["score"], ["export"], ["report"], [*run, "--judge", "openai/j"]):
        ended = cli(*command)
        assert ended.code == 2 and "results.sqlite is damaged" in ended.err


@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_a_stream_that_is_closed_from_the_start_does_no_harm(closing):
    write("replies.csv", "id,reply\nq1,A\n")
    program = [sys.executable, "-c", "from markscheme.cli import main; main()"]
    command = [*program, "run", quiz(1), "--answers", "replies.csv"]
    ended = subprocess.run(["sh", "-c", f'"$@" {closing}', "sh", *command])
    assert (ended.returncode, rows("correct")) == (0, [(True,)])


def test_calls_that_timed_out_count_against_the_cap_of_a_later_command(server):
    server.respond = lambda call: Hang()
    capped = {"model": "openai/m", "model_options": {"price_call": 1}, "max_cost": 2}
    assert markscheme.run(quiz(6), timeout=0.3, **capped).stopped
    server.respond = lambda call: "A"
    scores = markscheme.run(quiz(6), **capped)
    assert scores.stopped
    assert scores.runs[0].usage["candidate"].calls == 0


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m"])
def test_a_stream_that_breaks_after_its_last_word_is_a_reply(server, model):
    server.respond = lambda call: Cut(Say("Answer: A"), 0.995)
    markscheme.run(quiz(1), model=model, model_options={"stream": True})
    assert (rows("correct"), len(server.calls)) == ([(True,)], 1)


def test_a_proxys_page_about_filtering_is_no_refusal(server):
    page = b"<html>This site is blocked by content filtering.</html>"
    server.respond = lambda call: Raw(page, 403, {"content-type": "text/html"})
    with pytest.raises(InputError, match="This site is blocked"):
        markscheme.run(quiz(3), model="anthropic/m")


def test_a_run_of_nothing_but_refusals_is_warned_of(server):
    server.respond = lambda call: refusal("content_filter", "No.")
    (run,) = markscheme.run(quiz(3), model="openai/m").runs
    assert "Every reply is a refusal" in " ".join(run.warnings)


def ending_with(reason):
    choice = {"message": {"content": "Answer: A"}, "finish_reason": reason}
    return Raw({"choices": [choice]})


@pytest.mark.parametrize(
    ("reason", "outcome"),
    [
        ("end_turn", "answered"),
        ("MAX_TOKENS", "truncated"),
        ("guardrail_intervened", "refused"),
        ("cancelled", None),
    ],
)
def test_a_gateway_may_pass_on_another_services_ending(server, reason, outcome):
    server.respond = lambda call: ending_with(reason)
    markscheme.run(quiz(1), model="openai/m")
    assert rows("outcome") == [(outcome,)]


def test_an_unknown_ending_is_warned_of_once(server, caplog):
    server.respond = lambda call: ending_with("tired")
    markscheme.run(quiz(2), model="openai/m")
    assert caplog.text.count("with the reason 'tired'") == 1


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "google/m"])
def test_a_reply_that_counts_no_tokens_is_charged_its_reserve(server, model):
    server.respond = lambda call: Say("A", output=0)
    scores = markscheme.run(
        quiz(12), model=model, model_options=A_DOLLAR_A_REPLY, max_cost=3.5
    )
    assert (len(server.calls), scores.runs[0].usage["candidate"].cost) == (3, None)


def test_a_byte_order_mark_or_a_data_url_costs_no_reply(server):
    server.respond = lambda call: Raw(
        json.dumps(ending_with("stop").body).encode("utf-8-sig")
    )
    assert markscheme.run(quiz(1), model="openai/m").finished
    url = "data:image/png;base64," + base64.b64encode(picture()).decode()
    server.respond = lambda call: Raw({"data": [{"b64_json": url}]})
    markscheme.run(drawing_exam(1), model="openai/m", out="drawings")
    assert (rows("outcome", folder="drawings"), len(server.calls)) == (
        [("answered",)],
        2,
    )
