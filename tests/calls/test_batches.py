import signal

import pytest
from helpers import drawing_exam, picture, quiz, rows, until
from services import Fail, Hang, Reset, Say, verdict
from services.calls import Batch, Call

import markscheme
from markscheme import InputError
from markscheme.calls import batches
from markscheme.calls.batches import SUBMISSIONS
from markscheme.models import batching
from markscheme.models.batching import Batches

PRICES = {"price_input": 2, "price_output": 10, "max_tokens": 20}


@pytest.fixture(params=["openai", "anthropic", "google"])
def model(request, server):
    return f"{request.param}/m"


def sizes(server):
    return [len(batch.calls) for batch in server.batches.values()]


def test_answers_at_half_price_joined_by_id_and_shared_with_live_runs(model, server):
    server.respond = lambda call: "ABC"[int(call.text[9]) - 1]
    (run,) = markscheme.run(quiz(3), model=model, model_options=PRICES, batch=True).runs
    assert (sizes(server), rows("answer")) == ([3], [("A",), ("B",), ("C",)])
    assert run.usage["candidate"].cost == pytest.approx(3 * 400e-6 / 2)
    markscheme.run(quiz(3), model=model, model_options=PRICES)
    assert len(server.calls) == 3


@pytest.mark.parametrize("drawer", ["openai/gpt-image", "google/gemini-image"])
def test_drawings_then_verdicts(drawer, server):
    server.respond = lambda call: (
        Say(image=picture(), ending="refused" if "2" in call.text else "done")
        if call.draws
        else verdict([1, 1])
    )
    markscheme.run(drawing_exam(3), model=drawer, judge="anthropic/j", batch=True)
    assert (sizes(server), rows("outcome", "strict")) == (
        [3, 2],
        [("answered", 1), ("refused", 0), ("answered", 1)],
    )


def test_split_to_the_limits(model, server, monkeypatch):
    monkeypatch.setattr(Batches, "most_requests", lambda self, drawn: 4)
    assert markscheme.run(quiz(10), model=model, batch=True).finished
    assert sizes(server) == [4, 4, 2]
    for kind in Batches.__subclasses__():
        monkeypatch.setattr(kind, "most_bytes", 1)
    markscheme.run(quiz(12), model=model, batch=True)
    assert sizes(server)[3:] == [1, 1]


def test_only_what_expired_or_failed_is_sent_again_and_not_for_ever(model, server):
    def respond(call):
        first = len(server.batches) == 1
        return {
            "2": Hang() if first else "A",
            "3": Fail("server") if first else "A",
            "4": Fail("bad_request"),
            "5": Hang(),
        }.get(call.text[9], "A")

    server.respond = respond
    markscheme.run(quiz(5), model=model, batch=True)
    assert sizes(server) == [5, 3] + [1] * (SUBMISSIONS - 2)
    assert rows("status") == [("marked",)] * 3 + [("failed",)] * 2


def test_a_schema_that_is_refused_in_a_batch_is_dropped(server):
    server.respond = lambda call: (
        Fail("bad_request", "no response_format here")
        if call.schema
        else verdict([1, 1])
    )
    assert (
        markscheme.run(drawing_exam(3), answers="drawn", judge="openai/j", batch=True)
        .runs[0]
        .complete
    )


def test_a_submission_whose_answer_is_lost_is_not_made_twice(model, server):
    server.on_submit = lambda batch: Reset()
    assert markscheme.run(quiz(3), model=model, batch=True).finished
    assert sizes(server) == [3]


@pytest.mark.parametrize("confirmed", [True, False])
def test_a_killed_command_picks_up_its_batch(model, server, start, confirmed):
    server.batches_end = False
    server.on_submit = lambda batch: None if confirmed else Hang()
    process = start("run", quiz(3), "--model", model, "--batch")
    until(
        lambda: (
            "Submitted" in process.stderr.readline() if confirmed else server.batches
        )
    )
    process.send_signal(signal.SIGKILL)
    process.wait()
    server.batches_end = True
    server.batches["theirs"] = Batch(
        "theirs", {f"x{n}": Call("m", ["?"], {}) for n in range(3)}, "other"
    )

    with pytest.raises(InputError, match="--batch"):
        markscheme.run(quiz(3), model=model)
    assert (
        markscheme.run(quiz(3), model=model, name="other").runs[0].counts["failed"] == 3
    )
    assert markscheme.run(quiz(3), model=model, batch=True).runs[0].complete
    assert sizes(server) == [3, 3]


def test_a_batch_that_the_service_has_lost_is_sent_again_only_after_a_warning(
    model, server
):
    lost = []
    server.on_submit = lambda batch: (
        None if lost else lost.append(server.batches.pop(batch.id))
    )
    assert (
        "b0, which may be paid for"
        in markscheme.run(quiz(2), model=model, batch=True).stopped
    )
    assert server.batches == {}
    assert markscheme.run(quiz(2), model=model, batch=True).runs[0].complete


def test_a_price_given_later_is_halved_for_batch_replies(server):
    markscheme.run(quiz(1), model="openai/m", batch=True)
    assert (
        markscheme.run(quiz(1), model="openai/m", model_options={"price_call": 1})
        .runs[0]
        .usage["candidate"]
        .cost
        == 0.5
    )


def test_a_direct_model_waits_for_money_that_a_batch_holds(server, monkeypatch):
    monkeypatch.setattr(
        batches,
        "batches_of",
        lambda model: None if model.name == "direct" else batching.batches_of(model),
    )
    server.respond = lambda call: verdict([1, 1])
    judges = {
        "judge": ["openai/batched", "openai/direct"],
        "judge_options": {"price_call": 1},
    }
    monkeypatch.setattr(batches.BatchCaller, "_wait_for_any", stop_waiting)
    markscheme.run(drawing_exam(2), answers="drawn", judge="openai/batched", batch=True)
    monkeypatch.setattr(batches.BatchCaller, "_wait_for_any", WAIT)
    assert (
        "cost cap"
        in markscheme.run(
            drawing_exam(2), answers="drawn", batch=True, max_cost=1.5, **judges
        ).stopped
    )
    assert {call.model for call in server.calls} == {"batched"}


WAIT = batches.BatchCaller._wait_for_any


async def stop_waiting(caller):
    caller.stop("Interrupted.")


def test_the_cap_holds(model, server):
    scores = markscheme.run(
        quiz(60), model=model, model_options=PRICES, batch=True, max_cost=0.005
    )
    assert "cost cap" in scores.stopped
    assert 0.004 < len(server.calls) * 200e-6 <= 0.005
