"""The manual's commands run, and its links and flags exist."""

import json
import re
import shlex
from pathlib import Path

import booklets
import pytest
import typer
from conftest import ROOT, shared_data
from helpers import jsonl, picture, write
from rubrics import decided
from services import Say, verdict
from tiny_models import SMOLVLM, save_clip, save_diffusion, save_gemma

import markscheme
from markscheme.cli import app
from markscheme.exams.catalog import SAMPLES
from markscheme.web.server import Server

PAGES = {
    page.name: page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
COMMANDS = typer.main.get_command(app).commands


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def commands_in(text):
    lines = [
        line.strip()
        for block in blocks(text, "sh")
        for line in block.replace("\\\n", " ").splitlines()
    ]
    return [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if line.startswith("markscheme ")
    ]


EXAMPLES = [
    shlex.split(line)[1:]
    for command in COMMANDS.values()
    for line in command.help.splitlines()
    if line.strip().startswith("markscheme ")
]
SCRIPTS = {
    name: found
    for name, page in PAGES.items()
    if (found := commands_in(page.read_text("utf-8")))
} | {"--help": EXAMPLES}


def stand_in(call):
    fields = (call.schema or {}).get("properties", {})
    drafted = {
        "prompt": "Draw.",
        "scoring_points": [{"question": "Is it?", "weight": 1}] * 3,
        "taxonomy": "Art",
        "image_type": "plot",
        "difficulty": "easy",
    }
    known = {
        "reasoning": "",
        "type_id": 1,
        "correct": True,
        "keywords": ["a"],
        **drafted,
    }
    if call.draws:
        return Say(image=picture())
    if any(name.startswith(("criterion_", "level_")) for name in fields):
        return decided(call, [0] * len(fields))
    if "answers" in fields:
        return verdict([1] * len(call.points))
    return (
        json.dumps(
            {name: known.get(name, {"reason": "Fine.", "ok": True}) for name in fields}
        )
        if fields
        else "Answer: A"
    )


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for name, save in (
        ("clip", save_clip),
        ("vqa", save_gemma),
        ("diffusers", save_diffusion),
    ):
        save(folder / name)
    return folder


@pytest.fixture
def desk(server, browser, monkeypatch):
    """The files that the manual speaks of, and a results folder with a drawing run that a judge and a person marked."""
    server.respond = stand_in
    Path("gakucho-benchmark").symlink_to(shared_data("gakucho"))
    for path in sorted((shared_data("genexam") / "data/images/Music").iterdir())[:2]:
        for folder in ("my-drawings", "pictures"):
            write(f"{folder}/{path.name}", path.read_bytes())
    booklets.printed(browser, booklets.TWO_COLUMNS, "booklet.pdf")
    booklets.printed(
        browser,
        "<table cellpadding=14><tr><td>No.<td>1<td>2<td>3<tr><td>Key<td>B<td><td>B</table>",
        "answers.pdf",
    )
    write("my-exam.csv", blocks(PAGES["exams.md"].read_text("utf-8"), "csv")[0])
    write("mine.py", blocks(PAGES["models.md"].read_text("utf-8"), "python")[0])
    write("topics.txt", "Art")
    write(
        "experiment.yaml", blocks(PAGES["experiments.md"].read_text("utf-8"), "yaml")[0]
    )
    Path("marketing.parquet").symlink_to(
        shared_data("banks") / "mmmu_marketing_dev.parquet"
    )
    jsonl(
        "quiz.jsonl", [{"stem": "Which?", "opa": "w", "opb": "x", "opc": "y", "cop": 0}]
    )
    write("ratings.csv", "rater_1,rater_2,score\n1,2,1\n2,2,3\n4,5,4\n")
    jsonl("labelled.jsonl", [{"id": "math/Q6-2", "reply": "4", "correct": False}])
    jsonl("runs/my-model/preds.jsonl", [{"question_id": "Q3", "prediction": "ウ"}])
    markscheme.run(
        "sample-drawings",
        answers=SAMPLES["sample-drawings"] / "answers",
        judge="openai/JUDGE",
        name="NAME",
    )
    marks = "id,marker,points,spelling,readability,logic\n" + "".join(
        f"{row.id},NAME,{' '.join(map(str, row.points))},2,1,2\n"
        for row in markscheme.export()
    )
    markscheme.import_results(write("marked.csv", marks))
    markscheme.export(format="genexam", to="eval_results", marker="openai/JUDGE")
    markscheme.export(format="drawings", to="gen_imgs")
    wait = Server.wait
    monkeypatch.setattr(
        Server, "wait", lambda self: self._server.should_exit and wait(self)
    )
    for name in ("OPENROUTER_API_KEY", "AZURE_OPENAI_API_KEY"):
        monkeypatch.setenv(name, server.key)


def here(words, server, tiny):
    """The same command on the stand-in server, the copies of the data, and two items."""
    words = [local_word(word, server, tiny) for word in words]
    command = words[0]
    if words[1:2] in (["gakucho"], ["genexam"]):
        words += ["--data", shared_data(words[1]), "--limit", 2]
    if words[1:2] in (["hipho"], ["igakuqa"], ["enem"], ["naep"]):
        words += ["--data", shared_data(words[1])]
    if command == "run" and words[1] in ("igakuqa", "enem", "naep"):
        words += ["--limit", 2]
    if words[1:2] == ["genexam"]:
        words += ["--subset", "mini", "--only", "subject=Music"]
    if "runs/my-model" in words:
        words += ["--data", shared_data("gakucho")]
    if "--config" in words:
        words += ["--model-option", "price_call=0.01"]
    if "--max-cost" in words:
        words += ["--judge-option", "price_call=0.01"]
        if "--model" in words:
            words += ["--model-option", "price_call=0.01"]
    if command == "serve":
        words += ["--port", 0]
    if f"hf/{SMOLVLM}" in words:
        words += ["--limit", 1]
    return words


def local_word(word, server, tiny):
    """One word of a command, with a placeholder or an address made real."""
    if word.startswith("base_url="):
        return f"base_url={server.url}/openai/v1"
    if word.endswith("/ORG/MODEL"):
        provider = word.removesuffix("/ORG/MODEL")
        return f"{provider}/{tiny / provider}"
    return word.replace("IMAGE-MODEL", "some-image-model")


@pytest.mark.full
@pytest.mark.parametrize("page", SCRIPTS)
def test_the_commands_run(page, desk, server, tiny, cli):
    for words in SCRIPTS[page]:
        COMMANDS[words[0]].make_context(words[0], words[1:])
        # These have tests of their own, which need a cluster, Inspect's logs or minutes.
        if "--ray" in words or words in (["demo"], ["import", "logs"]):
            continue
        ended = cli(*here(words, server, tiny))
        # Only two of the subset's drawings, and one of the subject's replies, are supplied.
        assert ended.code == 0 or (
            ended.code == 3 and " missing, and left out" in ended.err
        ), (words, ended.err)


@pytest.mark.parametrize("page", ["partial-credit.md", "papers.md"])
def test_the_exam_files_with_marks(page):
    text = blocks(PAGES[page].read_text("utf-8"), "yaml")[0]
    found = markscheme.check(write("exam.yaml", text))
    assert (found.problems, len(found.papers)) == ([], 1)


def test_the_exam_file_and_the_python_example(server):
    assert markscheme.check(
        write("exam.yaml", blocks(PAGES["exams.md"].read_text("utf-8"), "yaml")[0])
    ).usable
    names = {}
    exec(blocks(PAGES["python.md"].read_text("utf-8"), "python")[0], names)
    assert names["accuracy"].n and names["wrong"]


def recipe(number):
    names = {}
    exec(blocks(PAGES["training.md"].read_text("utf-8"), "python")[number], names)
    return names


def test_the_examples_of_marking_in_memory():
    write("my-exam.csv", blocks(PAGES["exams.md"].read_text("utf-8"), "csv")[0])
    assert recipe(0)["marked"].value == 1
    assert recipe(3)["scores"].runs[0].metrics["accuracy"].value == 0.75


@pytest.mark.full
def test_the_recipe_for_trl_trains():
    write("my-exam.csv", blocks(PAGES["exams.md"].read_text("utf-8"), "csv")[0])
    names = recipe(1)
    steps = names["trainer"].state
    assert steps.global_step == 3 and 0 <= steps.log_history[-1]["reward"] <= 1
    chats = [[{"role": "assistant", "content": text}] for text in ("B", "A")]
    assert names["reward"](completions=chats, id=["1", "1"], prompts=None) == [1, 0]


@pytest.mark.full
def test_the_recipe_for_flow_grpo(server):
    import torch

    def judge(call):
        is_red = call.images[0].getpixel((0, 0))[0] > 200
        return verdict([1] * len(call.points)) if is_red else "No idea."

    server.respond = judge
    names = recipe(2)
    images = torch.zeros(2, 3, 16, 24, dtype=torch.bfloat16)
    images[0, 0] = 1
    scores = names["exam_score"](images, names["prompts"][:2], names["metadata"][:2])
    assert scores == ([1, None], {})


def test_every_command_has_an_example_and_every_flag_in_the_manual_exists():
    assert {words[0] for words in EXAMPLES} == set(COMMANDS)
    flags = {
        flag
        for command in COMMANDS.values()
        for option in command.params
        for flag in option.opts
    } | {
        "--help",
        "--tenfold",
        "--no-compile",
    }
    for name, page in PAGES.items():
        assert (
            set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", page.read_text("utf-8")))
            <= flags
        ), name


def test_every_link_leads_somewhere():
    for page in PAGES.values():
        for target, anchor in re.findall(
            r"\]\((?!https?:|path\))([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")
        ):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            headings = (
                re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
                if anchor
                else []
            )
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], (
                page.name,
                anchor,
            )
