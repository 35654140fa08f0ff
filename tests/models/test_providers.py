"""What is particular to one way of bringing a model."""

import importlib.util
import sys
import threading
from pathlib import Path

import pytest
from helpers import drawing_exam, exam_file, picture, quiz, rows, write
from PIL import Image
from services import KEY, Raw, Say

import markscheme
from markscheme import InputError


def completion(finish="stop", **message):
    return Raw(
        {
            "choices": [
                {"message": {"role": "assistant", **message}, "finish_reason": finish}
            ]
        }
    )


@pytest.mark.parametrize(
    ("reply", "row"),
    [
        (completion(content="A", reasoning_content="B?"), ("answered", "A", "B?")),
        (
            completion("length", content="", reasoning="Answer: A"),
            ("truncated", None, "Answer: A"),
        ),
        (completion(content=None, reasoning="Answer: A"), ("blank", None, "Answer: A")),
        (
            completion(
                content=[
                    {"type": "thinking", "thinking": "B?"},
                    {"type": "text", "text": "A"},
                ]
            ),
            ("answered", "A", "B?"),
        ),
        (completion("content_filter", content=None), ("refused", None, None)),
        (
            Raw(
                {
                    "error": {
                        "code": "content_filter",
                        "message": "The response was filtered",
                    }
                },
                400,
            ),
            ("refused", None, None),
        ),
        (
            Raw({"error": {"code": 403, "message": "Your input was flagged"}}),
            ("refused", None, None),
        ),
        (completion("error", content="A"), (None, None, None)),
        (completion(None, content=None), (None, None, None)),
        (Raw({"error": {"message": "Cut emoji \ud83d"}}, 400), (None, None, None)),
    ],
    ids=[
        "vllm",
        "ollama-length",
        "ollama-empty",
        "parts",
        "azure-out",
        "azure-in",
        "openrouter-403",
        "openrouter-error",
        "empty",
        "surrogate",
    ],
)
def test_compatible_servers_as_they_behave(server, reply, row):
    server.respond = lambda call: reply
    markscheme.run(quiz(1), model="openai/m")
    assert rows("outcome", "answer", "reasoning") == [row]


def test_no_credit_inside_a_200_stops_the_run(server):
    server.respond = lambda call: Raw(
        {"error": {"code": 402, "message": "Insufficient credits"}}
    )
    with pytest.raises(InputError, match="credit"):
        markscheme.run(quiz(1), model="openai/m")


def test_a_flagged_account_is_not_the_candidates_refusal(server):
    server.respond = lambda call: Raw(
        {"error": {"message": "Your account has been flagged for review"}}, 403
    )
    with pytest.raises(InputError, match="flagged for review"):
        markscheme.run(quiz(1), model="openai/m")


def test_an_options_name_in_one_items_error_fails_that_item_alone(server):
    refusal = Raw({"error": {"message": "The prompt's size exceeds the limit"}}, 400)
    server.respond = lambda call: refusal if "1" in call.text else Say(image=picture())
    markscheme.run(
        drawing_exam(2),
        model="openai/img",
        model_options={"size": "1024x1024"},
        concurrency=1,
    )
    assert rows("status") == [("failed",), ("pending",)]


def test_a_drawing_that_comes_as_a_link_is_fetched_without_the_key(server):
    server.key, server.files["picture"] = None, picture()
    server.respond = lambda call: Raw({"data": [{"url": "/openai/download/picture"}]})
    markscheme.run(drawing_exam(1), model="openai/img")
    assert (Path("results") / markscheme.export()[0].image).read_bytes() == picture()
    assert "authorization" not in server.seen_headers[1]


def test_a_model_that_changes_under_its_name_is_warned_of(server):
    server.respond = lambda call: Raw(
        {**completion(content="A").body, "model": call.text[:10]}
    )
    assert (
        "several models"
        in markscheme.run(quiz(2), model="openai/m").runs[0].warnings[0]
    )


def test_a_local_server_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.key = None
    assert markscheme.run(quiz(1), model="openai/org/name:7b").runs[0].complete
    assert (server.calls[0].model, server.seen_headers[0].get("authorization")) == (
        "org/name:7b",
        None,
    )


@pytest.mark.parametrize(
    ("model", "options", "sent"),
    [("openai/reasoner", {"max_tokens": 9}, 9), ("anthropic/haiku", {}, 8192)],
)
def test_the_token_limit_is_sent_as_the_model_takes_it(server, model, options, sent):
    assert markscheme.run(quiz(3), model=model, model_options=options).runs[0].complete
    assert {call.max_tokens for call in server.calls} == {sent}


@pytest.mark.parametrize("model", ["openai/gpt-5", "anthropic/m"])
def test_an_option_that_the_service_refuses_is_named(server, model):
    with pytest.raises(InputError, match="Change --model-option temperature"):
        markscheme.run(quiz(20), model=model, model_options={"temperature": 0})


def test_a_bearer_token_for_anthropic(server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    markscheme.run(
        quiz(1), model="anthropic/m", model_options={"thinking_budget": 20000}
    )
    assert server.seen_headers[0]["authorization"] == f"Bearer {KEY}"


def test_many_images_are_shrunk_and_too_many_are_refused_before_any_call(server):
    write("exam/wide.png", picture(size=(2400, 10)))
    markscheme.run(
        exam_file({"images": ["wide.png"] * 21, "answer": "1"}), model="anthropic/m"
    )
    assert {image.width for image in server.calls[0].images} == {2000}
    with pytest.raises(InputError, match="100 images at most"):
        markscheme.run(
            exam_file({"answer": "1"}, {"images": ["wide.png"] * 101, "answer": "1"}),
            model="anthropic/m",
        )
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "refused"),
        ({"candidates": [{"finishReason": "CONTINUATION", "continuationToken": "YQ=="}]}, "truncated"),
    ],
)  # fmt: skip
def test_gemini_endings_cost_one_call(server, body, outcome):
    server.respond = lambda call: Raw(body)
    markscheme.run(quiz(1), model="google/m")
    assert (rows("outcome"), len(server.calls)) == ([(outcome,)], 1)


@pytest.mark.parametrize("model", ["anthropic/m", "google/m"])
def test_a_model_with_no_image_output_is_pointed_to_svg(server, model):
    with pytest.raises(InputError, match="draw=svg"):
        markscheme.run(drawing_exam(2), model=model)


def test_several_models_run_side_by_side_with_their_own_options(server, cli):
    together = threading.Barrier(3, timeout=30)
    server.respond = lambda call: Say(
        "A" if call.model == "one" else "B", output=together.wait()
    )
    models = [
        word
        for spec in ("openai/one", "anthropic/two", "google/three")
        for word in ("--model", spec)
    ]
    options = (
        "--model-option",
        "max_tokens=5",
        "--model-option",
        "google/three:max_tokens=7",
    )
    runs = cli("run", quiz(1), *models, *options, "--json").json["runs"]
    assert [(run["name"], run["metrics"]["accuracy"]["value"]) for run in runs] == [
        ("exam-one", 1),
        ("exam-two", 0),
        ("exam-three", 0),
    ]
    assert {call.model: call.max_tokens for call in server.calls} == {
        "one": 5,
        "two": 5,
        "three": 7,
    }


MODULE = """
import asyncio
from PIL import Image

def answer(prompt, say="A"):
    if "Question 2" in prompt:
        raise ValueError("no luck")
    return say

async def look(prompt):
    await asyncio.sleep(0)
    return f"{prompt.images[0].width + prompt.repeat}"

def draw(prompt):
    return {"q1": Image.new("RGB", (9, 9)), "q2": "I cannot draw that.", "q3": None}[prompt.id]

def provider(name, **options):
    return lambda prompt: name + options["suffix"]
"""


@pytest.fixture
def module(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield write("mine.py", MODULE)
    sys.modules.pop("mine", None)


def test_a_plain_function_with_options_and_a_failure(module):
    markscheme.run(quiz(3), model="python/mine:answer", model_options={"say": "B"})
    assert rows("answer", "error") == [
        ("B", None),
        (None, "python/mine:answer raised ValueError: no luck"),
        ("B", None),
    ]


def test_an_async_function_sees_the_images(module):
    write("exam/a.png", picture(size=(40, 30)))
    markscheme.run(
        exam_file({"images": ["a.png"], "answer": "40"}),
        model="python/mine.py:look",
        repeats=2,
    )
    assert rows("reply", "correct") == [("40", True), ("41", False)]


def test_a_function_that_draws(module):
    markscheme.run(drawing_exam(3), model="python/mine:draw")
    assert rows("status", "outcome") == [
        ("pending", "answered"),
        ("marked", "refused"),
        ("failed", None),
    ]
    assert Image.open(Path("results") / markscheme.export()[0].image).size == (9, 9)


def test_edited_code_is_not_served_old_replies(module):
    markscheme.run(quiz(1), model="python/mine:answer")
    write(module, MODULE.replace('say="A"', 'say="Answer: C"'))
    markscheme.run(quiz(1), model="python/mine:answer")
    assert rows("answer") == [("A",), ("C",)]


@pytest.mark.parametrize(
    ("spec", "options"),
    [("mine", {}), ("gone:f", {}), ("mine:gone", {}), ("mine:answer", {"x": 1})],
)
def test_a_function_that_cannot_be_used(module, spec, options):
    with pytest.raises(InputError, match="function"):
        markscheme.run(quiz(1), model=f"python/{spec}", model_options=options)


def test_another_package_adds_a_provider(module, monkeypatch, tmp_path):
    write(
        "acme-1.0.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n",
    )
    write(
        "acme-1.0.dist-info/entry_points.txt",
        "[markscheme.providers]\nacme = mine:provider\n",
    )
    monkeypatch.syspath_prepend(tmp_path)
    markscheme.run(quiz(1), model="acme/A", model_options={"suffix": "."})
    assert rows("reply", "correct") == [("A.", True)]


@pytest.mark.parametrize(
    ("model", "extra"), [("hf/x", "local"), ("diffusers/x", "diffusers")]
)
def test_a_missing_extra_names_its_install_command(model, extra, cli, monkeypatch):
    real = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util,
        "find_spec",
        lambda name: None if name == "torch" else real(name),
    )
    ended = cli("run", "sample-drawings", "--model", model)
    assert ended.code == 2 and f"pip install '.[{extra}]'" in ended.err


def test_what_a_function_prints_stays_out_of_the_results(cli):
    write(
        "noisy.py",
        "print('loading')\ndef answer(prompt):\n    print('thinking')\n    return 'A'\n",
    )
    ended = cli("run", quiz(1), "--model", "python/noisy.py:answer", "--json")
    assert ended.json["runs"][0]["complete"] and "thinking" in ended.err
