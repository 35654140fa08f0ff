"""Models in this process: the real SmolVLM, and tiny random ones of other architectures."""

import asyncio
from pathlib import Path

import pytest
import tiny_models
from helpers import drawing_exam, exam_file, jsonl, picture, rows, write

import markscheme
from markscheme.models.base import Role
from markscheme.models.providers import make_model
from markscheme.schema.calls import Blob, Picture, Request

pytestmark = pytest.mark.full
SMOLVLM = f"hf/{tiny_models.SMOLVLM}"


def test_the_demo(cli):
    ended = cli("demo")
    assert ended.code == 0
    assert "weak judge" in ended.out
    assert "made-up" in Path("demo-results/report.html").read_text(encoding="utf-8")
    questions, drawings = markscheme.score("demo-results").runs
    assert (
        questions.counts["marked"],
        drawings.counts["marked"],
        drawings.judge_mode,
    ) == (10, 3, "probability")


def test_the_real_model_sees_each_picture_and_reusing_features_changes_nothing():
    model = make_model(SMOLVLM, {}, Role("judge"))

    async def yes(colour, question):
        request = Request(parts=(Picture(image=colour), question), task="yes_no")
        return (
            await model.send(request, [Blob("image/png", picture(colour)), question])
        ).reply.yes

    async def ask():
        await model.open()
        red, blue = (
            f"Is this picture {colour}? Answer yes or no." for colour in ("red", "blue")
        )
        return [
            await yes(*pair)
            for pair in (("red", blue), ("red", red), ("blue", red), ("red", red))
        ]

    _, reused, other, fresh = asyncio.run(ask())
    assert reused == pytest.approx(fresh, abs=1e-4)
    assert reused > other


def test_a_batch_gives_the_replies_that_single_calls_give(monkeypatch):
    from markscheme.models.hf import Transformers

    sizes, generate = [], Transformers._generate
    monkeypatch.setattr(
        Transformers,
        "_generate",
        lambda *given: sizes.append(len(given[3])) or generate(*given),
    )
    write("exam/a.png", picture("green"))
    questions = (
        "What is the capital of France?",
        "![](a.png) What colour is this?",
        "Say yes.",
    )
    exam = exam_file(
        *({"question": text, "answer": "x", "instruction": ""} for text in questions)
    )
    for size in (3, 1):
        markscheme.run(
            exam,
            model=SMOLVLM,
            model_options={"batch_size": size, "max_tokens": 12},
            out=f"by{size}",
        )
    assert sizes[-3:] == [1, 1, 1] and len(sizes) < 6
    assert rows("reply", "outcome", folder="by3") == rows(
        "reply", "outcome", folder="by1"
    )


@pytest.mark.parametrize("save", [tiny_models.save_gemma, tiny_models.save_qwen])
def test_other_architectures_sit_and_judge(save):
    import torch

    torch.manual_seed(1)
    save("weights")
    write("questions/figure.png", picture())
    exam = exam_file(
        {"question": "![](figure.png) What?", "answer": "7"}, name="questions/exam.yaml"
    )

    def replies(out):
        markscheme.run(
            exam,
            model="hf/weights",
            repeats=3,
            model_options={"max_tokens": 4},
            out=out,
        )
        return [(row.outcome, row.reply) for row in markscheme.export(out)]

    first = replies("one")
    assert {outcome for outcome, _ in first} == {"truncated"}
    assert len(set(first)) == 3
    assert replies("two") == first
    assert (
        markscheme.run(drawing_exam(2), answers="drawn", judge="hf/weights")
        .runs[0]
        .complete
    )

    torch.manual_seed(2)
    save("weights")
    assert replies("one")[3:] not in ([], first), (
        "new weights in the same folder are another model"
    )


@pytest.mark.parametrize("chats", [True, False])
def test_a_text_only_model_sits_alone_and_in_batches(chats):
    tiny_models.save_llama("weights", chats)
    exam = exam_file({"answer": "x"}, {"question": "A longer question?", "answer": "x"})
    for size in (1, 2):
        options = {"batch_size": size, "max_tokens": 4}
        markscheme.run(exam, model="hf/weights", model_options=options, out=f"by{size}")
    alone = rows("status", "reply", folder="by1")
    assert all(status == "marked" and reply for status, reply in alone)
    assert rows("status", "reply", folder="by2") == alone


def test_a_text_only_model_is_never_given_a_picture():
    tiny_models.save_llama("weights")
    write("questions/figure.png", picture())
    question = {"question": "![](figure.png) Where?"}
    exam = exam_file(
        {**question, "answer": "Paris"},
        {**question, "conditions": "It is sound."},
        name="questions/exam.yaml",
    )
    replies = jsonl(
        "a.jsonl", [{"id": f"q{n}", "reply": "Answer: Lyon"} for n in (1, 2)]
    )
    for asked in ({"model": "hf/weights"}, {"answers": replies, "judge": "hf/weights"}):
        with pytest.raises(markscheme.InputError, match=r"only text.*--no-images"):
            markscheme.run(exam, **asked)
    with pytest.raises(markscheme.InputError, match="cannot mark the drawings"):
        markscheme.run(drawing_exam(1), answers="drawn", judge="hf/weights")
    assert not Path("results").exists()

    markscheme.run(exam, answers=replies, out="with-figures")
    with pytest.raises(markscheme.InputError, match="only text"):
        markscheme.mark("with-figures", judge="hf/weights")
    (run,) = markscheme.run(
        exam, answers=replies, judge="hf/weights", images=False
    ).runs
    assert (run.complete, run.judge_mode) == (True, "probability")
    assert run.usage["judge"].calls == 2


def test_a_model_that_cannot_be_loaded(tmp_path):
    write("empty/README", "")
    with pytest.raises(markscheme.InputError, match="could not be loaded"):
        markscheme.run("sample-questions", model="hf/empty")
    assert markscheme.score().runs == []


def test_a_diffusers_pipeline_draws_real_prompts_from_its_seed(genexam_data, caplog):
    tiny_models.save_diffusion("weights")

    def drawings(out, **options):
        run = {
            "data": genexam_data,
            "subset": "mini",
            "limit": 2,
            "repeats": 2,
            "out": out,
        }
        markscheme.run(
            "genexam",
            model="diffusers/weights",
            model_options={"steps": 2, **options},
            **run,
        )
        return [row.image for row in markscheme.export(out)]

    first = drawings("one")
    assert len(set(first) - {None}) == 4
    assert drawings("two") == first
    assert not set(drawings("three", seed=1)) & set(first)
    assert "only the first 77 tokens" in caplog.text
    with pytest.raises(markscheme.InputError, match="Did you mean 'height'"):
        drawings("four", hieght=8)


@pytest.mark.parametrize("model", [SMOLVLM, "hf/HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_real_model_reads_the_system_message(model):
    exam = exam_file({"answer": "x"})
    for words in (1, 41):
        how = {"system": " ".join(["yes"] * words), "model_options": {"max_tokens": 1}}
        markscheme.run(exam, model=model, **how)
    short, long = (
        run.usage["candidate"].input_tokens for run in markscheme.score().runs
    )
    assert long - short == 40
