"""Our tasks under the real `inspect` command, and its logs brought back."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import shared_data
from helpers import cases, essays, exam_file, quiz, rows, says, write
from rubrics import CHOICE, CRITERIA, as_it_says
from services import Fail, Say, verdict

import markscheme

pytestmark = pytest.mark.full


def inspect(task, *arguments):
    """Returns the log's scores, each with its metrics and how many samples it left unscored."""
    from inspect_ai.log import read_eval_log

    command = [
        sys.executable,
        "-m",
        "inspect_ai._cli.main",
        "eval",
        f"markscheme/{task}",
        "--display",
        "none",
        *map(str, arguments),
    ]
    settings = {
        "LOCAL_BASE_URL": os.environ["OPENAI_BASE_URL"],
        "LOCAL_API_KEY": os.environ["OPENAI_API_KEY"],
        "XDG_DATA_HOME": str(Path.cwd()),
    }
    done = subprocess.run(command, capture_output=True, env=os.environ | settings)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    log = read_eval_log(max(Path("logs").iterdir()))
    assert log.status == "success", log.error
    return {
        score.name: (next(iter(score.metrics.values())).value, score.unscored_samples)
        for score in log.results.scores
    }


def test_the_task_names_resolve():
    from inspect_ai._util.registry import registry_lookup

    assert all(
        registry_lookup("task", f"markscheme/{name}")
        for name in ("gakucho", "genexam", "hipho", "igakuqa", "enem", "naep", "exam")
    )


def test_gakucho_gets_our_prompts_and_our_score(server, gakucho_data, gakucho):
    replies = {
        case["id"]: case["reply"]
        for case in cases("gakucho-replies.jsonl")
        if case["correct"] or case["id"] < "math/Q3"
    }
    maths = {
        item.text[-60:]: replies.get(name, "わかりません")
        for name, item in gakucho.items()
        if item.subject == "math"
    }
    server.respond = lambda call: next(
        (
            reply
            for ending, reply in maths.items()
            if ending.split("\n")[-1] in call.text
        ),
        "ア",
    )
    (ours,) = markscheme.run(
        "gakucho",
        data=gakucho_data,
        model="openai/m",
        only={"subject": "math"},
        out="ours",
    ).runs
    sent, server.calls = server.calls, []
    scores = inspect(
        "gakucho",
        "-T",
        f"data={gakucho_data}",
        "-T",
        "subject=math",
        "--model",
        "openai-api/local/m",
    )
    assert sorted(call.parts for call in server.calls) == sorted(
        call.parts for call in sent
    )
    assert scores["questions"] == (
        pytest.approx(ours.metrics["accuracy"].value),
        ours.counts["pending"],
    )
    assert 0 < ours.metrics["accuracy"].value < 1 and ours.counts["pending"] == 5
    (imported,) = markscheme.import_results("logs").runs
    assert (imported.name, imported.metrics, imported.counts) == (
        "gakucho-m",
        ours.metrics,
        ours.counts,
    )


def test_partial_credit_is_scored_in_marks_and_comes_back(server):
    exam = exam_file(
        {"criteria": CRITERIA},
        CHOICE | {"marks": 5},
        CHOICE | {"marks": 2, "answer": "B", "penalty": 1},
    )

    def respond(call):
        if call.model == "j":
            return as_it_says(call)
        return "Oxygen [0, 1]" if "Question 1" in call.text else "Answer: A"

    server.respond = respond
    models = ("-T", "judge=openai-api/local/j", "--model", "openai-api/local/m")
    scores = inspect("exam", "-T", f"path={exam}", *models, "--epochs", 2)
    assert scores == {"marks": (pytest.approx((2 + 5 - 1) / 10), 0)}
    (run,) = markscheme.import_results("logs").runs
    assert [paper.marks for paper in run.papers] == [6, 6]


def test_any_exam_with_a_judge_repeats_and_failures(server):
    def respond(call):
        if call.model == "j":
            return Fail("bad_request") if "Question 2" in call.text else says(True)
        return (
            Fail("bad_request")
            if "Question 3" in call.text
            else Say("cut", "truncated")
            if "Question 4" in call.text
            else "Because."
        )

    server.respond = respond
    arguments = (
        "-T",
        f"path={essays(4)}",
        "-T",
        "judge=openai-api/local/j",
        "--model",
        "openai-api/local/m",
    )
    scores = inspect(
        "exam", *arguments, "--epochs", 2, "--no-fail-on-error", "--log-format", "json"
    )
    (run,) = markscheme.import_results("logs").runs
    assert scores["questions"][0] == run.metrics["accuracy"].value == 0.5
    assert rows("status", "outcome")[::2] == [
        ("marked", "answered"),
        ("failed", "answered"),
        ("failed", None),
        ("marked", "truncated"),
    ]
    assert run.judge == "inspect/openai-api/local/j" and markscheme.import_results(
        "logs"
    ).runs == [run]
    essays(4, conditions="Something else.")
    with pytest.raises(markscheme.InputError, match="changed in"):
        markscheme.import_results("logs")


def test_doubtful_marks_are_referred_and_imported(server):
    def respond(call):
        if call.model == "m":
            return "Bananas"
        return '{"answer": "A"}' if "Question 1" in call.text else Fail("bad_request")

    server.respond = respond
    arguments = ("-T", f"path={quiz(2)}", "-T", "judge=openai-api/local/j")
    arguments += ("--model", "openai-api/local/m")
    assert inspect("exam", *arguments)["questions"] == (0.5, 0)
    (run,) = markscheme.import_results("logs").runs
    assert (run.metrics["accuracy"].value, run.counts["marked"]) == (0.5, 2)
    assert inspect("exam", *arguments, "-T", "refer=false")["questions"] == (0, 0)


def test_genexam_marks_a_folder_of_drawings(server, genexam_data):
    for path in sorted((genexam_data / "data/images/Music").iterdir())[:3]:
        write(f"drawn/{path.name}", path.read_bytes())
    server.respond = lambda call: verdict(
        [n % 3 > 0 for n, _ in enumerate(call.points)], (2, 1, len(call.points) % 3)
    )
    which = {"data": genexam_data, "subset": "mini", "only": {"subject": "Music"}}
    (ours,) = markscheme.run(
        "genexam", answers="drawn", judge="openai/j", out="ours", **which
    ).runs
    options = [
        f"data={genexam_data}",
        "subset=mini",
        "subject=Music",
        "drawings=drawn",
        "judge=openai-api/local/j",
    ]
    scores = inspect(
        "genexam",
        *(word for option in options for word in ("-T", option)),
        "--model",
        "none",
    )
    for name in ("strict", "relaxed", "semantic", "logic"):
        assert scores[name] == (
            pytest.approx(ours.metrics[name].value),
            ours.counts["missing"],
        )
    assert (
        markscheme.import_results("logs").runs[0].metrics == ours.metrics
        and len(server.calls) == 6
    )


def test_enem_with_descriptions_comes_back_with_its_official_score(server):
    data = shared_data("enem")
    server.respond = lambda call: "Resposta: C"
    sat = {"data": data, "subset": "CN", "descriptions": True}
    (ours,) = markscheme.run("enem", model="openai/m", out="ours", **sat).runs
    settings = [word for pair in sat.items() for word in ("-T", "{}={}".format(*pair))]
    scores = inspect("enem", *settings, "--model", "openai-api/local/m")
    assert not any(call.images for call in server.calls)
    assert scores["questions"][0] == pytest.approx(ours.metrics["accuracy"].value)
    (imported,) = markscheme.import_results("logs").runs
    assert (imported.described, imported.papers) == (True, ours.papers)


@pytest.mark.parametrize(
    ("task", "setting"), [("igakuqa", "subset=2022"), ("naep", "subject=economics")]
)
def test_the_exams_of_real_students_are_tasks(server, task, setting):
    server.respond = lambda call: "Answer: C"
    settings = ("-T", f"data={shared_data(task)}", "-T", setting, "--limit", 4)
    (score,) = inspect(task, *settings, "--model", "openai-api/local/m").values()
    (imported,) = markscheme.import_results("logs").runs
    assert imported.counts["marked"] == 4
    assert score == (pytest.approx(imported.metrics["marks"].value), 0)
