"""A real Ollama, serving a small text-only model in OpenAI's and Anthropic's formats."""

import os
import shutil
import socket
import subprocess

import pytest
from conftest import ROOT
from helpers import essays, exam_file, picture, quiz, rows, says, until, write

import markscheme

pytestmark = pytest.mark.full
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 1024
ASKED = (
    f"<|im_start|>user\nCopy this JSON: {says(True)}<|im_end|>\n<|im_start|>assistant\n"
)
PRIMER = "{{ .Prompt }}<|im_end|>\n" + f"{ASKED}{says(True)}<|im_end|>\n" * 3 + ASKED
"""A chat template that gives the model a verdict to copy, since it can write none unaided."""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The address of a server that has the models `smol` and `primed`."""
    program = shutil.which("ollama", path=ROOT / ".ollama/bin") or shutil.which(
        "ollama"
    )
    if not program:
        pytest.skip("needs the program ollama")
    from huggingface_hub import snapshot_download

    home = tmp_path_factory.mktemp("ollama")
    wanted = ["*.json", "*.safetensors", "*.txt"]
    weights = snapshot_download(MODEL, allow_patterns=wanted, ignore_patterns=["*/*"])
    # Ollama does not follow the cache's links.
    shutil.copytree(weights, home / "weights")
    write(home / "smol", "FROM ./weights\n")
    write(home / "primed", f'FROM ./weights\nTEMPLATE """{PRIMER}"""\n')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
    }
    with (home / "log").open("wb") as log:
        place = {"env": settings, "cwd": home, "stdout": log, "stderr": log}
        server = subprocess.Popen([program, "serve"], **place)
        try:
            until(lambda: is_listening(port))
            for name in ("smol", "primed"):
                command = [program, "create", name, "--file", name]
                subprocess.run(command, check=True, **place)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.wait()


WAYS = {
    "openai": ("openai/smol", "/v1", {}),
    "openai, streamed": ("openai/smol", "/v1", {"stream": True}),
    "openai, responses": ("openai/smol", "/v1", {"api": "responses"}),
    "anthropic": ("anthropic/smol", "", {}),
}


def way_in(ollama, name):
    """The model's spec, and the options that reach it this way."""
    spec, path, options = WAYS[name]
    usual = {"base_url": ollama + path, "temperature": 0, "max_tokens": 8}
    return spec, usual | options


def sit(ollama, way, exam):
    spec, options = way_in(ollama, way)
    (run,) = markscheme.run(exam, model=spec, model_options=options).runs
    return run


def says_of_the_service(run):
    return [text for text in run.warnings if " seems " in text or "answered as" in text]


@pytest.mark.parametrize("way", WAYS)
def test_answers(ollama, way):
    run = sit(ollama, way, quiz(2))
    assert (run.counts["marked"], says_of_the_service(run)) == (2, [])
    assert all(reply.strip() for (reply,) in rows("reply"))
    spent = run.usage["candidate"]
    assert spent.calls == 2
    assert spent.input_tokens > 60 and 2 <= spent.output_tokens <= 16


def judged(spec, options):
    (run,) = markscheme.run(
        essays(1), answers="essays.jsonl", judge=spec, judge_options=options
    ).runs
    return run


# Ollama holds a reply to the schema in OpenAI's format, and ignores it in Anthropic's.
@pytest.mark.parametrize(
    ("way", "model"), [("openai", "smol"), ("anthropic", "primed")]
)
def test_a_written_verdict(ollama, way, model):
    _, options = way_in(ollama, way)
    run = judged(f"{way}/{model}", options | {"max_tokens": 400})
    assert (run.counts["marked"], says_of_the_service(run)) == (1, [])
    assert rows("correct") in ([(True,)], [(False,)])


def test_a_reply_that_is_no_verdict_gives_no_mark(ollama):
    run = judged(*way_in(ollama, "anthropic"))
    assert (run.counts["failed"], rows("correct")) == (1, [(None,)])


def test_a_verdict_by_probability(ollama):
    spec, options = way_in(ollama, "openai")
    run = judged(spec, options | {"mode": "probability"})
    assert (run.counts["marked"], run.judge_mode) == (1, "probability")


@pytest.mark.parametrize("way", ["openai", "anthropic"])
def test_a_dropped_figure_is_warned_of(ollama, way):
    write("exam/figure.png", picture(size=(400, 300)))
    question = "What colour is this? ![](figure.png)"
    run = sit(ollama, way, exam_file({"question": question, "answer": "red"}))
    (warning,) = says_of_the_service(run)
    assert "seems not to have seen the images" in warning


@pytest.mark.parametrize("way", ["openai", "anthropic"])
def test_a_cut_prompt_is_warned_of(ollama, way):
    question = "The river rose in the night. " * 400 + "What rose?"
    run = sit(ollama, way, exam_file({"question": question, "answer": "the river"}))
    (warning,) = says_of_the_service(run)
    assert f"cut 1 prompt of the candidate to {CONTEXT:,} tokens" in warning
