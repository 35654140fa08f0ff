"""Runs that are left alone: faults, kills, full disks and other commands."""

import asyncio
import random
import signal
import sqlite3
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from helpers import drawing_exam, jsonl, picture, quiz, rows, until
from services import Fail, Hang, Raw, Reset, Say, verdict

import markscheme
from markscheme import InputError, images, limits
from markscheme.calls import pacing
from markscheme.models.base import CallError
from markscheme.models.http_errors import retry_hint
from markscheme.store import database
from markscheme.store.folder import Store

MARKS = ("id", "status", "outcome", "points", "spelling", "readability", "logic")


def honest(call):
    dice = random.Random(call.text)
    if call.draws:
        return Say(image=picture((dice.randrange(256), 0, 0)))
    return Say(verdict(dice.choices([0, 1], k=2), dice.choices([0, 1, 2], k=3)))


def stored_replies():
    return (
        sqlite3.connect("results/results.sqlite")
        .execute("SELECT count(*) FROM replies")
        .fetchone()[0]
    )


@pytest.mark.parametrize("batch", [False, True], ids=["live", "batch"])
@pytest.mark.parametrize("judge", ["openai/j", "anthropic/j", "google/j"])
@pytest.mark.full
def test_faults_and_kills_end_with_the_clean_runs_marks(server, start, judge, batch):
    exam = drawing_exam(40)
    server.respond = honest
    markscheme.run(exam, model="openai/img", judge=judge, out="clean")
    tries, whole = Counter(), Counter()

    def faulty(call):
        tries[call.text] += 1
        dice = random.Random(f"{call.text}{tries[call.text]}")
        time.sleep(0.01)
        if tries[call.text] > 2 or dice.random() < 0.4:
            whole[call.text] += 1
            return honest(call)
        cut = Fail("server") if call.draws else Say(honest(call).text[:90], "truncated")
        hang = Hang() if tries[call.text] == 1 else Reset()
        return dice.choice(
            [
                Fail("rate_limit"),
                Fail("server"),
                Reset(),
                hang,
                cut,
                Raw({"error": {"code": 502}}),
            ]
        )

    server.respond, server.calls = faulty, []
    command = (
        "run",
        exam,
        "--model",
        "openai/img",
        "--judge",
        judge,
        "--concurrency",
        4,
        "--timeout",
        2,
        *["--batch"] * batch,
    )
    for calls in (15, 55, 95):
        process = start(*command)
        until(lambda: len(server.calls) >= calls or process.poll() is not None)  # noqa: B023
        process.kill()
        process.wait()
        assert markscheme.score().runs
    process = start(*command)
    assert process.wait(120) == 0, process.stderr.read()
    assert rows(*MARKS) == rows(*MARKS, folder="clean")
    # Each kill may lose the four calls in flight to each of two endpoints, and a batch loses none.
    assert whole.total() - 80 <= (0 if batch else 3 * 8)


def held_after(server, answered):
    """Answers that many calls, and keeps the rest waiting until the returned event is set."""
    go, tickets = threading.Event(), iter(range(10_000))
    server.respond = lambda call: (
        "A" if next(tickets) < answered or go.wait(60) else Reset()
    )
    return go


def test_a_kill_loses_only_the_calls_in_flight_and_leaves_no_lock(server, start):
    go = held_after(server, 10)
    process = start("run", quiz(30), "--model", "openai/m", "--concurrency", 4)
    until(lambda: len(server.calls) == 14)
    with pytest.raises(InputError, match="another command"):
        markscheme.run(quiz(30), model="openai/m")
    process.kill()
    process.wait()
    assert stored_replies() == 10
    go.set()
    assert markscheme.run(quiz(30), model="openai/m").runs[0].complete
    assert len(server.calls) == 34


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_saves_the_calls_in_flight(server, start, stop):
    go = held_after(server, 0)
    process = start(
        "run",
        quiz(30),
        "--model",
        "openai/m",
        "--concurrency",
        4,
        before="import signal; signal.signal(2, signal.default_int_handler)",
    )
    until(lambda: len(server.calls) == 4)
    process.send_signal(stop)
    assert "Stopping" in process.stderr.readline()
    go.set()
    assert process.wait(60) == 130
    assert "resume" in (said := process.stderr.read()) and "Traceback" not in said
    assert markscheme.score().runs[0].counts["marked"] == len(server.calls) == 4


def test_a_second_interrupt_abandons_them(server, start):
    server.respond = lambda call: Hang()
    process = start("run", quiz(3), "--model", "openai/m")
    until(lambda: len(server.calls) == 3)
    process.terminate()
    process.stderr.readline()
    process.terminate()
    assert process.wait(25) == 130
    assert "Traceback" not in process.stderr.read()


def test_two_writers_and_a_reader_share_a_folder(server, start):
    server.respond = lambda call: time.sleep(0.01) or "A"
    exam = quiz(150)
    writers = [
        start("run", exam, "--model", f"openai/{name}") for name in ("one", "two")
    ]
    until(Path("results/results.sqlite").exists)
    while any(writer.poll() is None for writer in writers):
        assert all(sum(run.counts.values()) == 150 for run in markscheme.score().runs)
        time.sleep(0.05)
    assert [writer.returncode for writer in writers] == [0, 0]
    assert [run.complete for run in markscheme.score().runs] == [True, True]


def test_a_full_disk_stops_the_run_and_the_spare_space_saves_what_is_in_flight(
    server, monkeypatch, cli
):
    """SQLite's own page limit stands in for the disk."""

    def fill(store):
        store.query(
            f"PRAGMA max_page_count = {store.query('PRAGMA page_count')[0][0] + 20}"
        )
        return spare_space(store)

    spare_space = Store.spare_space
    with monkeypatch.context() as patch:
        patch.setattr(Store, "spare_space", fill)
        patch.setattr(
            Store,
            "free_spare_space",
            lambda store: store.query("PRAGMA max_page_count = 1000000"),
        )
        server.respond = lambda call: "Well. " * 500 + "Answer: A"
        ended = cli("run", quiz(100), "--model", "openai/m")
    assert ended.code == 3 and "Free some disk space" in ended.err
    assert 0 < stored_replies() == len(server.calls) < 100
    assert (cli("run", quiz(100), "--model", "openai/m").code, len(server.calls)) == (
        0,
        100,
    )


def test_a_disk_that_stays_full_leaves_a_folder_that_opens(server, start):
    server.respond = lambda call: "Well. " * 2000 + "Answer: A"
    limit = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))"
    )
    process = start("run", quiz(100), "--model", "openai/m", before=limit)
    said = process.communicate(timeout=120)[1]
    assert process.returncode == 3 and "disk space" in said and "Traceback" not in said
    assert 0 < markscheme.score().runs[0].counts["marked"] < 100


def test_concurrency_backs_off_under_rate_limits_and_recovers(server):
    peaks = Counter()

    def respond(call):
        strict = len(server.calls) < 150
        peaks[strict] = max(peaks[strict], server.in_flight)
        if strict and server.in_flight > 3:
            peaks["refused"] += 1
            return Fail("rate_limit")
        time.sleep(0.04)
        return "A"

    server.respond = respond
    assert markscheme.run(quiz(300), model="openai/m", concurrency=16).runs[0].complete
    assert peaks["refused"] < 75
    assert 8 < peaks[False] <= server.most_in_flight <= 16


def test_a_gate_never_admits_more_than_its_limit():
    async def crowd():
        gate, inside, seen = pacing.Gate(8), [], []

        async def visit(number):
            async with gate:
                inside.append(number)
                seen.append(len(inside))
                await asyncio.sleep(0)
                if number == 8:
                    gate.throttled(time.monotonic())
                inside.remove(number)

        await asyncio.gather(*map(visit, range(40)))
        return seen

    seen = asyncio.run(crowd())
    assert (max(seen), max(seen[20:])) == (8, 4)


def test_waits_are_jittered_and_never_under_the_hint():
    waits = [pacing.pause(CallError("rate_limit", "", 3), 1) for _ in range(50)]
    assert min(waits) >= 3 and len(set(waits)) > 40
    assert (
        25
        < retry_hint(
            {
                "retry-after": time.strftime(
                    "%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 60)
                )
            },
            "",
        )
        <= 60
    )
    assert retry_hint({"retry-after": "soon"}, "") is None


def test_a_wait_of_hours_stops_the_run(server):
    server.respond = lambda call: Fail("rate_limit", wait=7200)
    with pytest.raises(InputError, match="120 minutes"):
        markscheme.run(quiz(3), model="openai/m")


def test_drawings_are_judged_while_others_are_being_drawn(server):
    judged = threading.Event()

    def respond(call):
        if not call.draws:
            judged.set()
        return (
            honest(call)
            if "Question 2" not in call.text or judged.wait(30)
            else Fail("bad_request")
        )

    server.respond = respond
    assert (
        markscheme.run(drawing_exam(2), model="openai/img", judge="openai/j")
        .runs[0]
        .complete
    )


def test_a_reference_is_prepared_once_for_a_folder(server, monkeypatch):
    prepared, prepare = Counter(), images.prepare
    monkeypatch.setattr(
        images,
        "prepare",
        lambda data, how: prepared.update([data]) or prepare(data, how),
    )
    server.respond = honest
    for judge in ("openai/a", "openai/b", "openai/b"):
        markscheme.run(drawing_exam(1), answers="drawn", judge=judge)
    assert (prepared[picture("blue")], prepared.total()) == (1, 3)


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "google/m"])
def test_a_response_over_the_limit_fails_alone(server, model, monkeypatch):
    monkeypatch.setattr(limits, "RESPONSE_BYTES", 50_000)
    server.respond = lambda call: "A" * (1 if "Question 1" in call.text else 500_000)
    markscheme.run(quiz(2), model=model)
    assert (rows("status"), len(server.calls)) == ([("marked",), ("failed",)], 2)


@pytest.mark.full
def test_a_supplied_reply_over_the_limit_fails_alone():
    replies = [
        {"id": "q1", "reply": "A" * (limits.REPLY_CHARS + 1)},
        {"id": "q2", "reply": "B is wrong. " * 80_000 + "Answer: A"},
    ]
    markscheme.run(quiz(2), answers=jsonl("a.jsonl", replies))
    assert rows("status", "correct") == [("failed", None), ("marked", True)]


def test_a_network_folder_does_without_the_write_ahead_log(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text(f"/dev/a / ext4 rw 0 0\nhost:/x {tmp_path}/shared nfs4 rw 0 0\n")
    assert database.on_network(tmp_path / "shared/results", mounts)
    assert not database.on_network(tmp_path / "shared-not/results", mounts)


def test_a_fault_of_our_own_still_saves_the_calls_in_flight(server, monkeypatch):
    def crash(*_):
        go.set()
        raise ZeroDivisionError

    go = held_after(server, 0)
    held = server.respond
    server.respond = lambda call: (
        until(lambda: len(server.calls) == 4) or "A"
        if "Question 1?" in call.text
        else held(call)
    )
    monkeypatch.setattr("markscheme.runner.work.with_text", crash)
    with pytest.raises(ZeroDivisionError):
        markscheme.run(quiz(4), model="openai/m")
    assert stored_replies() == 4
