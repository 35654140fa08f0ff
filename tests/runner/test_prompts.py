"""System messages, prompt styles, templates and examples."""

import json
import re

import pytest
from helpers import drawing_exam, exam_file, item, picture, quiz, write

import markscheme
from markscheme.marking.prompts import candidate_request
from markscheme.schema.base import digest

WHERE = {
    "openai/m": lambda body: body["messages"][0],
    "anthropic/m": lambda body: body["system"],
    "google/m": lambda body: body["systemInstruction"],
}


def test_the_usual_request_is_stored_under_the_name_that_it_had():
    request = candidate_request(item(options=["w", "x"], answer="A"), 0)
    text = "Question 1?\n\nA. w\nB. x\n\nEnd your reply with one line in this form:\nAnswer: <one of A, B>"
    assert digest(request) == digest({"parts": [text], "item": "q1"})


@pytest.mark.parametrize("model", WHERE)
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    "how", [{"system": "Be brief."}, {"model_options": {"system": "Be brief."}}]
)
def test_a_system_message_is_sent_as_one(model, batch, how, server):
    assert markscheme.run(quiz(1), model=model, batch=batch, **how).finished
    (call,) = server.calls
    assert (
        "Be brief." in json.dumps(WHERE[model](call.body)) and "brief" not in call.text
    )


def test_a_system_message_reaches_the_responses_api_and_a_function_but_no_judge(server):
    how = {"system": "Be brief.", "model_options": {"api": "responses"}}
    markscheme.run(quiz(1), model="openai/m", **how)
    assert server.calls.pop().body["instructions"] == "Be brief."
    essay = exam_file({"conditions": "It is sound."}, name="essay/exam.yaml")
    markscheme.run(
        essay, model=lambda p: p.system[::-1], system="Be brief.", judge="openai/j"
    )
    assert ".feirb eB" in server.calls[0].text and "brief" not in str(
        server.calls[0].body
    )


def test_an_image_model_that_takes_no_system_message_is_refused(server):
    with pytest.raises(markscheme.InputError, match="takes no system message"):
        markscheme.run(drawing_exam(1), model="openai/m", system="Be neat.")


def test_each_condition_is_a_run_of_its_own_and_a_contrast(server, cli):
    server.respond = lambda call: (
        "Answer: A" if "step by step" in call.text else "Answer: B"
    )
    write("mine.txt", "Q: {question}")
    conditions = [[], ["--system", "Hello."], ["--prompt", "answer-only"], ["--prompt", "step-by-step"],
                  ["--prompt", "mine.txt"], ["--shots", 2]]  # fmt: skip
    for _ in range(2):
        shown = [
            cli(
                "run", quiz(10), "--limit", 8, "--model", "openai/m", *flags, "--full"
            ).out
            for flags in conditions
        ]
    assert len(server.calls) == 8 * 6
    assert (
        "system     Hello." in shown[1]
        and "prompt     2 shots, from q10, q9" in shown[5]
    )
    names = ["", "-system", "-answer-only", "-step-by-step", "-mine", "-2-shot"]
    assert [run.name for run in markscheme.runs()] == [
        f"exam-m{name}" for name in names
    ]
    (board,) = markscheme.compare().exams
    against_usual = {
        c.first: (c.kind, c.difference.value)
        for c in board.contrasts
        if c.second == "exam-m"
    }
    assert against_usual == {
        "exam-m-system": ("system", 0),
        "exam-m-answer-only": ("prompt", 0),
        "exam-m-step-by-step": ("prompt", 1),
        "exam-m-mine": ("prompt", 0),
        "exam-m-2-shot": ("shots", 0),
    }
    change = "Asking with the step-by-step prompt instead of with the usual prompt"
    assert change in cli("compare", "--full").said


def test_runs_of_other_checkpoints_make_no_contrast(server):
    markscheme.run(quiz(2), model="openai/m", labels={"step": 1})
    markscheme.run(quiz(2), model="openai/m", labels={"step": 2}, system="Hello.")
    assert markscheme.compare().exams[0].contrasts == []


@pytest.mark.parametrize(
    ("template", "wanted"),
    [
        ("{options}\n{question} ({labels})", "A. w\nB. x\nIs {options} {0}? (A, B)"),
        (r"{question} \boxed{{}}", "Is {options} {0}?\n\nA. w\nB. x \\boxed{}"),
        (
            r'{{ question }} \boxed{answer} {"a": {"b": 1}}',
            'Is {options} {0}?\n\nA. w\nB. x \\boxed{answer} {"a": {"b": 1}}',
        ),
    ],
)
def test_a_template_is_filled_once(template, wanted):
    exam = exam_file(
        {"question": "Is {options} {0}?", "options": ["w", "x"], "answer": "A"}
    )
    (shown,) = markscheme.load_exam(exam, prompt=write("t.txt", template)).items
    assert shown.prompt == wanted


def test_a_template_keeps_the_figures_in_their_places():
    write("exam/a.png", picture())
    exam = exam_file({"question": "See ![](a.png) here.", "answer": "1"})
    (shown,) = markscheme.load_exam(
        exam, prompt=write("t.txt", "Q: {question} Go.")
    ).items
    assert [part if isinstance(part, str) else 0 for part in shown.prompt.parts] == [
        "Q: See",
        0,
        "here. Go.",
    ]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--prompt", "step-by-stop"], "Did you mean 'step-by-step'"),
        (["--prompt", "x" * 300], "none of those"),
        (["--prompt", "bare.txt"], "has no {question}"),
        (["--prompt", "typo.txt"], "Did you mean 'options'"),
        (["--shots", 3], "too few"),
        (["--shots", -1], "from 0"),
        (["--system", "a", "--model-option", "system=b"], "Give only one"),
    ],
)
def test_bad_prompts_cost_nothing(flags, words, server, cli):
    write("bare.txt", "Answer well.")
    write("typo.txt", "{question} {optoins}")
    ended = cli("run", quiz(3), "--model", "openai/m", *flags)
    assert (ended.code, server.calls) == (2, []) and words in ended.err


def test_supplied_answers_take_no_prompt():
    with pytest.raises(markscheme.InputError, match="Supplied answers"):
        markscheme.run(quiz(2), answers={"q1": "A"}, shuffle_options=True)


def test_no_scored_item_is_an_example_however_the_run_grows(server, caplog):
    items = [
        {"question": f"Question {n}?", "answer": str(n)} for n in (1, 2, 3, 6, 5, 6)
    ]
    exam = exam_file(*items)
    for how in ({"limit": 2}, {}, {"only": {"id": ["q5", "q6"]}}):
        markscheme.run(exam, model="openai/m", shots=2, **how)
    first, second = markscheme.score().runs
    assert (first.examples, first.items) == (["q6", "q5"], 3)
    assert (second.examples, second.items) == (["q3", "q2"], 2)
    assert "q4, q5, q6" in caplog.text and len(server.calls) == 5
    for call in server.calls:
        *examples, asked = re.findall(r"Question (\d)", call.text)
        assert asked not in examples and all(
            f"{n}?\n\nAnswer: {n}" in call.text for n in examples
        )


def test_an_example_does_not_answer_a_scored_question_with_other_options(server):
    asked = {"question": "Capital of France?", "answer": "Paris"}
    exam = exam_file(
        asked | {"options": ["Rome", "Paris"]},
        {"answer": "2"},
        asked | {"options": ["Paris", "Bonn"]},
    )
    markscheme.run(exam, model="openai/m", shots=1)
    assert [row.id for row in markscheme.export()] == ["q2"]
