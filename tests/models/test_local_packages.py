"""Real models that need more than transformers, and what is said when something lacks."""

import json
from pathlib import Path

import pytest
import tiny_models
from helpers import drawing_exam, exam_file, picture, rows, write

import markscheme
from markscheme.exams.catalog import load_exam

pytestmark = pytest.mark.full


def test_siglip_prefers_each_prompts_own_reference(genexam_data):
    exam = load_exam("genexam", genexam_data)
    by_subject = {item.subject: item for item in exam.items if item.reference.image}
    items = list(by_subject.values())[:4]
    scores = {}
    for folder, sources in (("right", items), ("wrong", items[1:] + items[:1])):
        for item, source in zip(items, sources, strict=True):
            reference = exam.root / source.reference.path
            write(f"{folder}/{item.id}.png", reference.read_bytes())
        markscheme.run(
            "genexam",
            data=genexam_data,
            only={"id": [item.id for item in items]},
            answers=folder,
            judge=f"clip/{tiny_models.SIGLIP}",
            name=folder,
        )
        found = rows("score", run=folder)
        scores[folder] = [score for (score,) in found if score is not None]
    pairs = list(zip(scores["right"], scores["wrong"], strict=True))
    assert len(pairs) == 4 and all(right > wrong for right, wrong in pairs)


def test_smolvlm2_sees_a_figure():
    questions = []
    for colour in ("red", "blue"):
        write(f"exam/{colour}.png", picture(colour))
        text = f"![]({colour}.png) What colour is this?"
        questions.append({"question": text, "answer": colour, "instruction": ""})
    markscheme.run(
        exam_file(*questions),
        model=f"hf/{tiny_models.SMOLVLM2}",
        model_options={"max_tokens": 16},
    )
    (red,), (blue,) = rows("reply")
    assert "red" in red.lower() and "blue" in blue.lower()


@pytest.mark.parametrize(
    ("package", "spec"),
    [
        ("sentencepiece", f"clip/{tiny_models.SIGLIP}"),
        ("num2words", f"hf/{tiny_models.SMOLVLM2}"),
    ],
)
def test_a_missing_package_is_named(package, spec, start):
    hidden = f"import sys; sys.modules['{package}'] = None"
    command = ("run", drawing_exam(1), "--answers", "drawn", "--judge", spec)
    _, said = start(*command, before=hidden).communicate()
    assert f"Run: pip install {package}" in said and "Traceback" not in said


def test_weights_that_a_checkpoint_lacks_are_warned_of(caplog):
    tiny_models.save_llama("weights")
    config = json.loads(Path("weights/config.json").read_bytes())
    write("weights/config.json", json.dumps({**config, "num_hidden_layers": 2}))
    exam = exam_file({"answer": "x"})
    markscheme.run(exam, model="hf/weights", model_options={"max_tokens": 1})
    assert "Some weights are missing from weights, and random" in caplog.text
