"""Marking with no results folder, callables as models, and mappings as answers."""

import asyncio
import io
import json
import multiprocessing
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from helpers import drawing_exam, essays, exam_file, picture, quiz, until, write
from PIL import Image
from services import Fail, verdict

import markscheme


def judge_by_word(call):
    return json.dumps({"reasoning": "", "correct": "good" in call.text})


def test_the_prompts_and_marks_are_a_runs(server):
    exam = markscheme.load_exam("sample-questions", system="Hello.")
    marked = exam.mark_many(
        [item.id for item in exam.items], ["Answer: A"] * len(exam.items)
    )
    assert list(Path().iterdir()) == []
    markscheme.run("sample-questions", model="openai/m", system="Hello.")
    assert sorted((c.text.split(), len(c.images)) for c in server.calls) == sorted(
        (item.prompt.split(), len(item.prompt.images)) for item in exam.items
    )
    assert [(each.id, each.marks, each.doubtful, each.status) for each in marked] == [
        (row.id, row.marks, row.doubtful, row.status) for row in markscheme.export()
    ]
    assert exam.items[0].messages[0] == {"role": "system", "content": "Hello."}


def test_a_doubtful_credit_earns_no_reward_unless_asked():
    exam = markscheme.load_exam(
        exam_file({"options": ["iron", "gold"], "answer": "A", "penalty": 0.5})
    )
    answers = ["Answer: A", "Magnets pull on iron, as we know.", "Answer: B", ""]
    assert [each.doubtful for each in exam.mark_many(["q1"] * 4, answers)] == [
        False,
        True,
        False,
        False,
    ]
    assert exam.rewards(["q1"] * 4, answers) == [1, 0, 0, 0]
    assert exam.rewards(["q1"] * 4, answers, doubtful=True) == [1, 1, 0, 0]
    assert exam.mark("q1", "Answer: B").marks == -0.5


def test_what_needs_a_judge_has_no_value_without_one():
    exam = markscheme.load_exam(essays(1))
    assert (exam.mark("q1", "good").value, exam.mark("q1", "").value) == (None, 0)
    for call, words in (
        (lambda: exam.rewards(["q1"], ["good"]), "needs a judge"),
        (lambda: exam.mark("q2", "good"), "no item 'q2'"),
        (lambda: exam.mark("q1", [{"content": "good"}]), "is list"),
        (lambda: exam.mark_many(["q1"], []), "1 ids for 0"),
    ):
        with pytest.raises(markscheme.InputError, match=words):
            call()


def test_a_judge_is_paid_once_from_threads_and_event_loops(server):
    server.respond = judge_by_word
    exam = markscheme.load_exam(essays(4), judge="openai/j")
    ids, answers = ["q1", "q2", "q3", "q4"] * 10, ["good", "bad"] * 20
    with ThreadPoolExecutor(8) as pool:
        assert [each.value for each in pool.map(exam.mark, ids, answers)] == [1, 0] * 20
    for _ in range(2):
        assert [each.value for each in asyncio.run(exam.amark_many(ids, answers))] == [
            1,
            0,
        ] * 20
    assert asyncio.run(exam.amark("q1", "bad")).value == 0
    assert len(server.calls) == exam.spent.calls == 5


@pytest.mark.parametrize("failure", ["No idea.", Fail("server"), Fail("quota")])
def test_a_failed_judgement_is_none_and_the_next_may_work(failure, server):
    server.respond = lambda call: failure
    exam = markscheme.load_exam(essays(12), judge="openai/j")
    ids = [item.id for item in exam.items]
    assert exam.rewards(ids, ["good"] * 12) == [None] * 12
    server.respond = judge_by_word
    assert exam.rewards(ids, ["good"] * 12) == [1] * 12


def test_the_cap_holds_across_calls(server):
    server.respond = judge_by_word
    exam = markscheme.load_exam(
        essays(1), judge="openai/j", judge_options={"price_call": 1}, max_cost=2
    )
    assert [exam.mark("q1", f"good {n}").value for n in range(4)] == [1, 1, None, None]


def test_pictures_of_every_kind_are_judged_and_not_kept(server, monkeypatch, tmp_path):
    monkeypatch.setattr(
        tempfile, "tempdir", str(write("scratch/x", "").parent.resolve())
    )
    server.respond = lambda call: verdict([1, 0])
    answers = [Image.new("RGB", (9, 9)), picture("lime"), Path("drawn/q1.png"), b"junk"]
    with markscheme.load_exam(drawing_exam(1), judge="openai/j") as exam:
        *marked, junk = exam.mark_many(["q1"] * 4, answers)
        assert len(list(Path("scratch").rglob("*.png"))) == 1
    assert {(each.value, each.metrics["semantic"]) for each in marked} == {
        (0.475, 0.25)
    }
    assert (junk.value, junk.status) == (None, "failed")
    assert [path.name for path in Path("scratch").iterdir()] == ["x"]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_worker_processes(method, server):
    server.respond = judge_by_word
    exam = markscheme.load_exam(
        exam_file({"answer": "2x + 2"}, {"conditions": "Sound."}), judge="openai/j"
    )
    ids, answers = ["q1", "q2", "q2"], ["Answer: 2(x+1)", "good", "bad"]
    assert exam.rewards(ids, answers) == [1, 1, 0]
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context(method)) as pool:
        assert [each.value for each in pool.map(exam.mark, ids, answers)] == [1, 1, 0]
    assert exam.mark("q2", "good too").value == 1


def test_a_worker_keeps_to_the_cap_over_its_tasks(server):
    server.respond = judge_by_word
    exam = markscheme.load_exam(
        essays(1), judge="openai/j", judge_options={"price_call": 1}, max_cost=2
    )
    with ProcessPoolExecutor(
        1, mp_context=multiprocessing.get_context("spawn")
    ) as pool:
        marked = pool.map(exam.mark, ["q1"] * 4, ["good", "good", "bad", "good too"])
        assert [each.value for each in marked] == [1, 1, 0, None]


def test_closing_lets_the_calls_in_flight_end(server):
    may_answer = threading.Event()
    server.respond = lambda call: may_answer.wait(30) and judge_by_word(call)
    exam = markscheme.load_exam(essays(1), judge="openai/j")
    with ThreadPoolExecutor(2) as pool:
        marking = pool.submit(exam.mark, "q1", "good")
        until(lambda: server.calls)
        pool.submit(exam.close)
        until(lambda: not exam._judges)
        may_answer.set()
        assert marking.result(30).value == 1


def test_a_callable_judge_borrows_no_verdict():
    verdicts = {}

    def judge(prompt):
        return json.dumps({"reasoning": "", **verdicts})

    for verdicts["correct"] in (True, False):
        (run,) = markscheme.run(
            essays(2), answers="essays.jsonl", judge=judge, name=str(verdicts)
        ).runs
        assert run.metrics["accuracy"].value == verdicts["correct"]


def always(label):
    return lambda prompt: f"Answer: {label}"


class Bot:
    def __init__(self, label):
        self.label = label
        self.calls = 0

    async def __call__(self, prompt):
        self.calls += 1
        return self.label


@pytest.mark.parametrize(
    "make", [always, Bot, lambda label: partial(lambda a, prompt: a, label)]
)
def test_callables_that_hold_other_values_are_other_candidates(make):
    scores = [markscheme.run(quiz(2), model=make(label)).runs[0] for label in "ABA"]
    assert [run.metrics["accuracy"].value for run in scores] == [1, 0, 1]
    assert len(markscheme.runs()) == 2
    both = markscheme.run(quiz(2), model=[make("B"), make("A")], out="both").runs
    assert [run.metrics["accuracy"].value for run in both] == [0, 1]


def test_a_callable_resumes_and_borrows_from_no_other_checkpoint():
    weights, asked = ["A"], []

    def generate(prompt):
        asked.append(prompt.id)
        return weights[0]

    for step, weights[0] in ((1, "A"), (1, "A"), (2, "B")):
        markscheme.run(quiz(2), model=generate, labels={"step": step})
    assert [run.metrics["accuracy"].value for run in markscheme.score().runs] == [1, 0]
    assert len(asked) == 4


def test_a_mapping_of_replies_repeats_and_pictures(server):
    (run,) = markscheme.run(quiz(3), answers={"q1": "A", "q2": ["A", "B"]}).runs
    assert (
        run.counts["marked"],
        run.counts["missing"],
        run.metrics["accuracy"].value,
    ) == (3, 1, 0.75)
    markscheme.run(quiz(3), answers={"q2": ["A", "B"], "q1": "A"})
    markscheme.run(quiz(3), answers={"q1": "B"})
    assert len(markscheme.runs()) == 2
    server.respond = lambda call: verdict([1, 1])
    drawn = {"q1": Image.open(io.BytesIO(picture())), "q2": "drawn/q2.png"}
    assert (
        markscheme.run(drawing_exam(2), answers=drawn, judge="openai/j")
        .runs[0]
        .complete
    )
