"""A run's score is of its own candidate's answers, or says whose they are."""

import re
import shutil
import threading
from pathlib import Path

import pytest
from helpers import (
    drawing_exam,
    essays,
    exam_file,
    jsonl,
    picture,
    quiz,
    rows,
    says,
    until,
    write,
)
from services import Fail, Say, verdict

import markscheme
from markscheme import InputError

CHOICE = {"options": ["w", "x"], "answer": "A"}


def accuracies():
    return {run.name: run.metrics["accuracy"].value for run in markscheme.score().runs}


def test_reuse_is_told_and_fresh_asks_the_new_checkpoint(server, cli):
    command = ("run", quiz(4), "--model", "openai/m", "--name")
    assert "reused" not in cli(*command, "step1000").err
    server.respond = lambda call: "B"
    told = r"4 replies of openai/m that the run 'step1000' got \w+ \d{4}-\d\d-\d\d.*--fresh"
    assert re.search("would reuse " + told, cli(*command, "step2000", "--dry-run").err)
    assert re.search("reused " + told, cli(*command, "step2000").err)
    assert "reuses 4 replies that the run 'step1000'" in cli("score").err
    assert (
        cli(*command, "step2000", "--fresh", "--dry-run", "--json").json["calls"] == 4
    )

    cli(*command, "step2000", "--fresh")
    assert accuracies() == {"step1000": 1, "step2000": 0}
    assert "reuses" not in cli("score").err
    assert (
        "reused 4 replies of openai/m that this run got"
        in cli(*command, "step2000", "--fresh").err
    )
    assert len(server.calls) == 8


def test_a_fresh_run_that_stops_halfway_holds_nothing_borrowed_and_stays_fresh(server):
    for name in ("old", "new"):
        markscheme.run(quiz(4), model="openai/m", name=name)
    server.respond = lambda call: "B"
    (run,) = markscheme.run(
        quiz(4), model="openai/m", name="new", fresh=True, limit=1
    ).runs
    assert (run.counts["marked"], run.counts["missing"]) == (1, 3)
    markscheme.run(quiz(4), model="openai/m", name="new")
    assert accuracies() == {"old": 1, "new": 0}


@pytest.mark.parametrize("batch", [False, True])
def test_fresh_asks_the_judge_anew_too(server, batch):
    server.respond = lambda call: says(True)
    asked = {"answers": "essays.jsonl", "judge": "openai/j", "batch": batch}
    for name, fresh, calls in (
        ("a", False, 2),
        ("b", False, 2),
        ("c", True, 4),
        ("c", True, 4),
    ):
        markscheme.run(essays(2), name=name, fresh=fresh, **asked)
        assert len(server.calls) == calls


def preds(folder, *replies):
    return jsonl(
        f"{folder}/preds.jsonl",
        [{"id": f"q{n}", "reply": r} for n, r in enumerate(replies, 1)],
    )


@pytest.mark.parametrize("only", [None, {"id": "q1"}])
def test_another_models_file_of_the_same_name_is_another_run(only):
    markscheme.run(quiz(2), answers=preds("modelA", "A", "A"))
    Path("modelA").rename("archive")
    markscheme.run(quiz(2), answers=preds("modelB", "A", "B"), only=only)
    assert rows("run", "reply")[:3] == [
        ("exam-preds", "A"),
        ("exam-preds", "A"),
        ("exam-preds-modelB", "A"),
    ]


def test_a_file_or_folder_that_has_only_moved_is_the_same_run():
    markscheme.run(quiz(2), answers=preds("here", "A", "B"))
    Path("here").rename("there")
    markscheme.run(quiz(2), answers="there/preds.jsonl", limit=1)
    assert accuracies() == {"exam-preds": 0.5}

    markscheme.run(drawing_exam(2), answers="drawn", out="pictures")
    shutil.move("drawn", "there")
    markscheme.run("exam", answers="there/drawn", out="pictures")
    assert len(markscheme.score("pictures").runs) == 1


def test_a_file_that_is_overwritten_never_mixes_with_what_it_held(caplog):
    markscheme.run(quiz(3), answers=preds("out", "A", "A", "A"))
    markscheme.run(quiz(3), answers=preds("out", "B", "B", "A"), limit=1)
    assert rows("id", "reply") == [("q1", "B"), ("q3", "A")]
    assert "1 supplied answer changed" in caplog.text and "left it: q2" in caplog.text


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "google/m"])
def test_addresses_that_differ_in_their_query_share_nothing(server, model):
    provider = model.partition("/")[0]
    base = f"{server.url}/{provider}" + "/v1" * (provider == "openai")
    for query, calls in (
        ("v=a&x=1", 1),
        ("v=b&x=1", 2),
        ("x=1&v=a&api-key=rotated-1234", 2),
    ):
        options = {"base_url": f"{base}?{query}", "api_key": server.key}
        markscheme.run(quiz(1), model=model, model_options=options)
        assert len(server.calls) == calls
    assert [path.partition("?")[2] for path in server.seen_paths] == [
        "v=a&x=1",
        "v=b&x=1",
    ]
    assert len(accuracies()) == 2


def test_two_commands_at_once_pay_for_each_request_once(server, start):
    go = threading.Event()
    server.respond = lambda call: go.wait(60) and "A"
    command = ("run", quiz(6), "--model", "openai/m", "--name")
    first = start(*command, "one")
    until(lambda: len(server.calls) == 6)
    second = start(*command, "two")
    assert "Another command" in second.stderr.readline()
    go.set()
    assert (first.wait(60), second.wait(60), len(server.calls)) == (0, 0, 6)
    assert accuracies() == {"one": 1, "two": 1}


def with_figure(name, **fields):
    write(f"exam/{name}", picture())
    return exam_file({"conditions": "Sound.", "images": [name], **fields}, CHOICE)


@pytest.mark.parametrize("limit", [None, 1])
@pytest.mark.parametrize(
    "sitter", [{"model": "openai/m"}, {"answers": "out/preds.jsonl"}]
)
def test_a_renamed_figure_keeps_peoples_marks(server, sitter, limit):
    preds("out", "Because.", "A")
    markscheme.run(with_figure("a.png"), **sitter)
    markscheme.export(format="sheet", marker="Ana", to="sheet.csv")
    markscheme.import_results(write("marks.csv", "id,marker,correct\nq1,Ana,1\n"))
    calls = len(server.calls)
    Path("exam/a.png").unlink()
    (run,) = markscheme.run(
        with_figure("b.png", subject="Art"), limit=limit, **sitter
    ).runs
    assert (run.counts["marked"], len(server.calls)) == (2, calls)
    assert rows("marker", "correct", "subject")[0] == ("Ana", True, "Art")


@pytest.mark.parametrize(
    "sitter", [{"model": "openai/m"}, {"answers": "out/preds.jsonl"}]
)
def test_attempts_outside_a_limit_follow_new_tags_and_keys_but_not_a_new_question(
    server, sitter
):
    preds("out", *"AAAA")
    markscheme.run(exam_file(*[CHOICE] * 4), **sitter)
    tagged = CHOICE | {"subject": "Art"}
    exam = exam_file(
        tagged, tagged, tagged | {"answer": "B"}, tagged | {"options": ["y", "z"]}
    )
    markscheme.run(exam, limit=1, **sitter)
    assert rows("id", "subject", "correct") == [
        ("q1", "Art", True),
        ("q2", "Art", True),
        ("q3", "Art", False),
    ]


def test_lost_drawings_are_not_bought_again(server, cli):
    server.respond = lambda call: (
        Say(image=picture((len(server.calls), 0, 0))) if call.draws else verdict([1, 1])
    )
    command = ("run", drawing_exam(2), "--model", "openai/img", "--judge", "openai/j")
    cli(*command)
    shutil.rmtree("results/images")
    ended = cli(*command)
    assert (ended.code, len(server.calls), rows("strict")) == (0, 4, [(1,), (1,)])
    assert "lacks 2 drawings" in ended.err

    assert cli(*command, "--name", "copy").code == 3
    assert (cli(*command, "--name", "anew", "--fresh").code, len(server.calls)) == (
        0,
        8,
    )


# Answers files


@pytest.mark.parametrize("column", ["candidate", "Student", "model", "Student ID"])
def test_each_candidate_in_a_file_is_a_run(column):
    file = write(
        "class.csv", f"{column},id,reply\nAna,q1,A\nBen,q1,B\n Ana ,q2,A\nBen,q2,A\n"
    )
    for _ in range(2):
        markscheme.run(quiz(2), answers=file)
        assert accuracies() == {"Ana": 1, "Ben": 0.5}
    markscheme.run(quiz(2), answers=file, images=False)
    markscheme.run(quiz(2), answers=file, name="mock")
    assert list(accuracies())[2:] == [
        "exam-Ana-no-images",
        "exam-Ben-no-images",
        "mock-Ana",
        "mock-Ben",
    ]


def test_a_files_one_candidate_keeps_the_run_that_was_made_without_its_name():
    markscheme.run(quiz(1), answers=write("a.csv", "id,reply\nq1,A\n"))
    markscheme.run(quiz(1), answers=write("a.csv", "id,reply,model\nq1,A,m\n"))
    assert accuracies() == {"exam-a": 1}


@pytest.mark.parametrize("first", [0, 1])
def test_a_repeat_column_places_each_reply(first):
    lines = [("q1", 2, "C"), ("q1", 0, "A"), ("q2", 0, "B")]
    markscheme.run(
        quiz(2),
        answers=jsonl(
            "a.jsonl", [{"id": i, "repeat": n + first, "reply": r} for i, n, r in lines]
        ),
    )
    assert rows("id", "repeat", "reply") == [
        ("q1", 0, "A"),
        ("q1", 1, None),
        ("q1", 2, "C"),
        ("q2", 0, "B"),
    ]


def test_no_column_is_passed_over_in_silence(caplog):
    markscheme.run(
        quiz(1),
        answers=write(
            "a.csv", "id,reply,student,model,finish reason\nq1,A,Ana,m,length\n"
        ),
    )
    assert "not read: model, finish_reason" in caplog.text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,reply,candidate\nq1,A,Ana\nq1,B\n", "line 3: the candidate is empty"),
        ("id,reply,repeat\nq1,A,0\nq1,B,0\n", "line 3: q1 has a reply for repeat 0"),
        ("id,reply,repeat\nq1,A,first\n", "line 2: the repeat must be a whole number"),
        (
            "id,reply,repeat\nq1,A,99999999999\n",
            "line 2: the repeat must be a whole number",
        ),
    ],
)
def test_an_unclear_line_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        markscheme.run(quiz(1), answers=write("a.csv", text))
    assert not Path("results").exists()


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_our_own_export_gives_the_same_attempts(server, kind):
    replies = [
        Fail("bad_request"),
        Say("Answer: 7", "truncated"),
        Say("", "refused"),
        "",
        "-7",
        "'7",
    ]
    server.respond = lambda call: replies[int(call.text[9]) - 1]
    exam = exam_file(*[{"answer": "7"}] * 4, {"answer": "-7"}, {"answer": "7"})
    markscheme.run(exam, model="openai/m")
    markscheme.export(format=kind, to=f"out.{kind}")
    markscheme.run(exam, answers=f"out.{kind}", out="again")
    markscheme.mark("again")
    fields = ("status", "outcome", "reply", "correct", "error")
    assert rows(*fields, folder="again") == rows(*fields)


@pytest.mark.parametrize("way", ["both", "inside", "named"])
def test_a_mixed_exam_takes_text_and_drawings_in_one_run(way):
    exam = exam_file(CHOICE, {"points": [{"question": "Red?", "weight": 1}]})
    write("drawn/q2.png", picture())
    answers = {
        "both": lambda: [preds(".", "A"), "drawn"],
        "inside": lambda: preds("drawn", "A").parent,
        "named": lambda: preds(".", "A", "drawn/q2.png"),
    }[way]()
    markscheme.run(exam, answers=answers)
    assert rows("status", "outcome") == [
        ("marked", "answered"),
        ("pending", "answered"),
    ]


def test_a_drawings_path_cannot_leave_the_files_folder():
    with pytest.raises(InputError, match="is no file in"):
        markscheme.run(drawing_exam(1), answers=preds("class", "../drawn/q1.png"))


def test_fresh_under_the_same_name_says_that_it_only_resumes(server, cli):
    command = ("run", quiz(2), "--model", "openai/m")
    cli(*command)
    assert "Warning: exam-m: reused 2 replies" in cli(*command, "--fresh").err


def test_a_renamed_picture_of_an_option_keeps_peoples_marks(server):
    def exam(name):
        write(f"exam/{name}", picture())
        write("exam/z.png", picture("blue"))
        return exam_file({"options": [f"![]({name})", "![](z.png)"], "answer": "B"})

    markscheme.run(exam("a.png"), model="openai/m")
    markscheme.import_results(write("marks.csv", "id,marker,correct\nq1,Ana,1\n"))
    markscheme.run(exam("b.png"), model="openai/m")
    assert rows("marker", "correct") == [("key", False), ("Ana", True)]
    assert len(server.calls) == 1


def marked_by_ana(replies):
    """Has Ana give the mark to the first of two replies, and returns their exam."""
    exam = exam_file({"conditions": "Sound."})
    markscheme.run(exam, answers=write("a.csv", replies))
    marks = "id,repeat,marker,correct\nq1,0,Ana,1\nq1,1,Ana,0\n"
    markscheme.import_results(write("marks.csv", marks))
    return exam


def test_peoples_marks_follow_replies_that_change_places():
    exam = marked_by_ana("id,reply\nq1,good\nq1,bad\n")
    markscheme.run(exam, answers=write("a.csv", "id,reply,repeat\nq1,good,1\nq1,bad,0"))
    assert rows("reply", "correct") == [("bad", False), ("good", True)]


def test_peoples_marks_follow_a_pooled_run_into_its_candidates_runs(caplog):
    exam = marked_by_ana("id,reply\nq1,good\nq1,bad\n")
    answers = write("a.csv", "id,reply,student\nq1,good,S1\nq1,bad,S2\n")
    markscheme.run(exam, answers=answers)
    assert "'exam-a' pools" in caplog.text
    assert rows("run", "correct", run=["S1", "S2"]) == [("S1", True), ("S2", False)]


def test_a_batch_and_a_direct_command_pay_for_each_request_once(server, start):
    go = threading.Event()
    server.respond = lambda call: go.wait(60) and "A"
    server.batches_end = False
    command = ("run", quiz(6), "--model", "openai/m", "--name")
    direct = start(*command, "one", "--concurrency", 1)
    until(lambda: server.calls)
    batched = start(*command, "two", "--batch")
    until(lambda: server.batches)
    go.set()
    assert "in a batch of the run 'two'" in direct.communicate(timeout=60)[1]
    server.batches_end = True
    assert (batched.wait(60), len(server.calls)) == (0, 6)


def test_a_few_short_answers_in_common_do_not_make_a_file_the_one_that_moved():
    markscheme.run(quiz(2), answers=preds("a", "A", "A"), limit=1)
    Path("a").rename("old")
    markscheme.run(quiz(2), answers=preds("b", "A", "B"))
    assert accuracies() == {"exam-preds": 1, "exam-preds-b": 0.5}
