"""An experiment's file, and stored runs written out as one."""

from pathlib import Path

import pytest
from helpers import exam_file, jsonl, quiz, write
from services import KEY

import markscheme

EXPERIMENT = """
exam: ../exam
models: [openai/a, anthropic/b]
model-options: {max_tokens: 500}
labels: {trial: 1.10}
out: kept
runs:
  - prompt: mine.txt
  - {model: openai/a, no_images: yes, only: {id: q1}, model_options: {temperature: 0.5}}
"""


def test_a_file_holds_several_runs_and_a_flag_overrides_it(server, cli):
    quiz(3)
    write("plans/mine.txt", "Go: {question}")
    ended = cli(
        "run", "--config", write("plans/e.yaml", EXPERIMENT), "--limit", 2, "--json"
    )
    runs = ended.json["runs"]
    assert [(run["name"], run["items"]) for run in runs] == [
        ("exam-a-mine-trial=1.10", 2),
        ("exam-b-mine-trial=1.10", 2),
        ("exam-a-no-images-trial=1.10", 1),
    ]
    assert runs[2]["candidate_options"] == {"max_tokens": 500, "temperature": 0.5}
    assert len(markscheme.runs("plans/kept")) == 3


def test_the_runs_share_one_cap(server):
    quiz(4)
    text = "exam: exam\nmodel: openai/m\nmodel_options: {price_call: 1}\nmax_cost: 5\nruns: [{system: a}, {system: b}]"
    assert (
        markscheme.run(config=write("e.yaml", text)).stopped and len(server.calls) == 5
    )


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("repeat: 2", "line 3: 'repeat' is not a setting. Did you mean 'repeats'?"),
        ("shots: many", "line 3: shots"),
        ("only: math", "line 3: only"),
        ("model_options: {api_key: abc}", "api_key_env"),
        ("runs: [{}, {max_cost: 1}]", "Move it to the top"),
        ("runs: [{}, {subset: none}]", "no subset"),
        ("runs: [{}, {}]", "Two runs"),
        ("runs: 3", "is a list"),
    ],
)
def test_a_faulty_file_costs_nothing(lines, words, server, cli):
    quiz(1)
    ended = cli(
        "run", "--config", write("e.yaml", f"exam: exam\nmodel: openai/m\n{lines}\n")
    )
    assert (ended.code, server.calls) == (2, []) and words in ended.err


def test_stored_runs_written_out_make_the_same_runs_and_hold_no_key(server):
    choice = {"options": ["w", "x", "y"], "answer": "A"}
    exam = exam_file(*[choice] * 5, {"conditions": "It is sound."})
    server.respond = lambda call: (
        '{"reasoning": "", "correct": true}' if call.schema else "Answer: A"
    )
    template = write("t.txt", "no\n\n{question}: {{yes}} #1")
    options = {"api_key": KEY, "temperature": 0.5, "prompt_cache_key": "12"}
    markscheme.run(exam, model="openai/m", model_options=options, judge="anthropic/j", shots=1, system="null",
                   prompt=template, shuffle_options=True, repeats=2, labels={"step": "010"})  # fmt: skip
    markscheme.run(
        exam, model="google/m", limit=2, images=False, fresh=True, name="other"
    )
    markscheme.run(
        exam, answers=jsonl("a.jsonl", [{"id": "q1", "reply": "A"}]), limit=1
    )
    paid, rows = len(server.calls), markscheme.export()
    template.unlink()
    markscheme.export(format="config", to="plans/again.yaml")
    assert KEY not in Path("plans/again.yaml").read_text()
    markscheme.run(config="plans/again.yaml")
    assert (len(server.calls), markscheme.export()) == (paid, rows)
    markscheme.run(config="plans/again.yaml", out="elsewhere")
    assert markscheme.export("elsewhere") == rows
    with pytest.raises(markscheme.InputError, match="exists"):
        markscheme.export(format="config", to="plans/again.yaml", run="other")


def test_a_flag_overrides_the_file_even_with_its_usual_value(server, cli):
    quiz(3)
    config = write("e.yaml", "exam: exam\nmodel: openai/m\nshots: 1\nout: elsewhere")
    cli("run", "--config", config, "--shots", 0, "--out", "results")
    assert markscheme.score().runs[0].shots == 0


def test_a_run_that_referred_nothing_is_written_out_so(server):
    server.respond = lambda call: "Hmm, the first one, probably."
    markscheme.run(quiz(2), model="openai/m", judge="openai/j", refer=False)
    markscheme.export(format="config", to="again.yaml")
    markscheme.run(config="again.yaml")
    assert len(server.calls) == 2 == markscheme.score().runs[0].doubtful


def test_a_function_is_found_beside_the_file():
    quiz(1)
    write("plans/beside_a_plan.py", "def answer(prompt):\n    return 'A'")
    config = write(
        "plans/e.yaml", "exam: ../exam\nmodel: python/beside_a_plan.py:answer"
    )
    assert markscheme.run(config=config).runs[0].metrics["accuracy"].value == 1
