"""Models in this process: the real SmolVLM, and tiny random ones of other architectures."""

import asyncio
from pathlib import Path

import pytest
import tiny_models
from helpers import drawing_exam, exam_file, picture, rows, write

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
    ) == (8, 3, "probability")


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
