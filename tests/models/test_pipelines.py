"""diffusers pipelines that need more than a name, on tiny random weights."""

import json
import shutil
from pathlib import Path

import pytest
import tiny_models
from helpers import drawing_exam, rows, write

import markscheme
from markscheme import InputError
from markscheme.models.base import Role
from markscheme.models.providers import make_model

pytestmark = pytest.mark.full


def draw(out, **options):
    options = {"steps": 2, "height": 32, "width": 32, **options}
    markscheme.run(
        drawing_exam(2), model="diffusers/weights", model_options=options, out=out
    )
    images = rows("image", folder=out)
    assert (None,) not in images, rows("error", folder=out)
    return images


def stored_options(**options):
    return make_model("diffusers/weights", options, Role("model")).options


def test_qwen_image_is_guided_unless_told_otherwise(caplog):
    tiny_models.save_qwen_image("weights")
    usual = draw("usual")
    assert "guidance" not in caplog.text
    assert usual == draw("spelt-out", true_cfg_scale=4, negative_prompt=" ")
    assert usual != draw("unguided", guidance=1)
    assert usual != draw("stronger", guidance=9)
    # So the unguided drawings that were stored with no such option are not reused.
    assert stored_options()["negative_prompt"] == " "


def test_a_pipelines_warning_is_passed_on_once(caplog):
    tiny_models.save_qwen_image("weights")
    draw("one", guidance_scale=3)
    assert caplog.text.count("diffusers says: guidance_scale is passed as 3") == 1
    draw("two", negative_prompt=None)
    assert "ignores true_cfg_scale without a negative prompt" in caplog.text


def test_other_pipelines_keep_their_options_and_are_quiet(caplog):
    tiny_models.save_diffusion("weights")
    given = {"guidance": 5, "dtype": "float32"}
    assert stored_options(**given) == given
    caplog.clear()
    draw("out")
    assert "diffusers says" not in caplog.text
    with pytest.raises(InputError, match="only for HiDream"):
        draw("other", text_encoder_4="x")


def test_hidream_draws_once_it_has_its_encoder(caplog):
    tiny_models.save_hidream("weights")
    whole = draw("whole")
    # As it is published: the index lists the encoder, and there is no such folder.
    for part in ("text_encoder_4", "tokenizer_4"):
        shutil.rmtree(f"weights/{part}")
    with pytest.raises(InputError, match="--model-option text_encoder_4=meta-llama"):
        draw("without")
    assert draw("given", text_encoder_4="weights-encoder") == whole

    before = stored_options(text_encoder_4="weights-encoder")
    tiny_models.save_llama("weights-encoder")
    assert stored_options(text_encoder_4="weights-encoder") != before


@pytest.mark.parametrize("name", ["CogVideoXPipeline", "NotYetPipeline"])
def test_a_pipeline_that_does_not_draw_from_text_is_refused(name):
    write(Path("weights/model_index.json"), json.dumps({"_class_name": name}))
    with pytest.raises(InputError, match=f"is a {name}.*from text alone"):
        draw("out")
