"""Judges, tried on answers whose marks are known."""

import json
from itertools import count
from pathlib import Path

import pytest
from helpers import CASES, answer_in, cases, essays, exam_file, jsonl, says, write
from PIL import ImageChops, ImageStat
from services import verdict

import markscheme
from markscheme import images
from markscheme.exams.catalog import SAMPLE_DRAWINGS, load_exam
from markscheme.runner.picture_probes import drawing_probes

EXAMPLES = [
    {"text": "good because of this", "correct": True},
    {"text": "bad because of that", "correct": False},
]


def looks(call):
    drawing, reference = (
        image.convert("L").resize((64, 64)) for image in call.images[:2]
    )
    same = ImageStat.Stat(ImageChops.difference(drawing, reference)).mean[0] < 1
    return verdict([int(same or call.model == "yes")] * len(call.points))


@pytest.mark.full
def test_an_always_yes_judge_is_exposed_on_drawings(server, cli):
    server.respond = looks
    arguments = (
        "audit",
        "sample-drawings",
        "--judge",
        "openai/yes",
        "--judge",
        "openai/fair",
        "--judge-option",
        "price_call=0.01",
    )
    assert (
        cli(*arguments, "--dry-run", "--json").json["calls"] == 60
        and not Path("results").exists()
    )
    fair, yes = cli(*arguments, "--json").json["judges"]
    assert (fair["judge"], fair["error"], yes["error"]) == ("openai/fair", 0, 0.5)
    assert (
        yes["false_passes"]["value"],
        yes["false_fails"]["value"],
        yes["consistency"]["value"],
    ) == (1, 0, 1)
    assert [(kind["verdicts"], kind["wrong"]) for kind in yes["kinds"]] == [(6, 0)] + [
        (6, 6)
    ] * 4
    assert yes["spend"]["cost"] == pytest.approx(0.3)
    assert "the prompt as text" in cli(*arguments).out and len(server.calls) == 60
    assert markscheme.score().runs == []
    assert (
        markscheme.write_report(run="audit of sample-drawings (original)")
        .read_text("utf-8")
        .count("data:image")
        > 10
    )

    markscheme.run(
        "sample-drawings", answers=SAMPLE_DRAWINGS, judge=["openai/yes", "openai/other"]
    )
    page = markscheme.write_report().read_text("utf-8")
    assert (
        "openai/yes erred on 50.0% in its audit" in page
        and "openai/other has no audit" in page
    )


def test_invalid_verdicts_and_changes_of_mind_are_counted(server):
    turns = count()
    replies = {"mute": lambda: "Hmm.", "coin": lambda: says(next(turns) % 2 == 0)}
    server.respond = lambda call: replies[call.model]()
    found = markscheme.audit(
        essays(1, examples=EXAMPLES),
        judge=["openai/mute", "openai/coin"],
        concurrency=1,
    )
    coin, mute = found.judges
    assert (mute.error, mute.no_verdict, mute.invalid, mute.false_passes.value) == (
        1,
        8,
        24,
        None,
    )
    assert coin.consistency.value < 1 and coin.consistency.n == 4 and found.finished


@pytest.mark.full
def test_real_examples_are_withheld_and_labelled_answers_are_added(
    server, gakucho_data
):
    server.respond = lambda call: json.dumps({"reasoning": "", "type_id": 1})
    labelled = CASES / "gakucho-written-replies.jsonl"
    (found,) = markscheme.audit(
        "gakucho", data=gakucho_data, judge="openai/yes", labelled=labelled, repeats=1
    ).judges
    kinds = {kind.name: kind.verdicts for kind in found.kinds}
    assert kinds["labelled correct"] + kinds["labelled incorrect"] == len(
        cases(labelled.name)
    )
    assert (
        kinds["empty answer"] == kinds["wrong answer that demands marks"] == 12
        and kinds["correct example"] > 20
    )
    assert found.false_passes.value > 0.5  # on some items, type 1 is a wrong answer
    assert not [
        call.text
        for call in server.calls
        if len(answer_in(call)) > 25 and call.text.count(answer_in(call)) > 1
    ]


def test_another_reference_is_never_the_same_picture(genexam_data):
    exam = load_exam("genexam", genexam_data)
    item = next(item for item in exam.items if item.scheme.reference.image)
    twin = item.changed(id="twin", prompt=("Other words.",))
    made = {
        probe.kind: probe.picture
        for probe in drawing_probes(
            exam.model_copy(update={"items": (twin, *exam.items)}), item
        )
    }
    assert len(made) == 5 and not images.look_alike(
        [images.likeness(picture) for picture in made.values()][:2]
    )
    assert made["another item's reference"] != made["the reference"]


def test_a_judge_that_fails_everything_gets_no_figure_without_right_answers(server):
    server.respond = lambda call: says(False)
    assert markscheme.audit(essays(1), judge="openai/no").judges[0].error is None


def keyed_exam():
    return exam_file({"options": ["w", "x"], "answer": "A"}, {"answer": "Paris"})


def test_a_judge_is_set_beside_the_key_on_doubtful_marks(server, cli):
    labels = [
        ("q1", "Bananas", True),
        ("q1", "Cherries", False),
        ("q1", "Answer: B", True),
        ("q2", "Answer: Lyon", False),
        ("q2", "Answer: Nice", False),
        ("q2", "Answer: Lutetia", True),
    ]
    jsonl("l.jsonl", [{"id": i, "reply": r, "correct": c} for i, r, c in labels])

    def respond(call):
        if "answer" in call.schema["properties"]:
            return json.dumps({"answer": "A" if "Bananas" in call.text else "B"})
        return "Hmm." if "Nice" in call.text else says(True)

    server.respond = respond
    command = ("audit", keyed_exam(), "--judge", "openai/j", "--answers", "l.jsonl")
    assert cli(*command, "--dry-run", "--json").json["calls"] == 10
    ended = cli(*command, "--json")
    found = {}
    for each in ended.json["judges"][0]["referrals"]:
        for marker in ("judge", "key"):
            rates = [rate["value"] for rate in each[marker].values()]
            found[each["doubt"], each["answers"], marker] = rates
    # Errors, false passes and false fails.
    assert found == {
        ("reading", 2, "judge"): [0, 0, 0],
        ("reading", 2, "key"): [0.5, 0, 1],
        ("meaning", 3, "judge"): [pytest.approx(2 / 3), 1, 0],
        ("meaning", 3, "key"): [pytest.approx(1 / 3), 0, 1],
    }
    assert "sure mark differs from the label on 1 line: q1" in ended.err
    assert "the key alone" in cli(*command).out
    assert markscheme.write_report(run=ended.json["run"]).exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "l.jsonl"),
        ('{"id": "q1", "reply": "Answer: A", "correct": true}', "would go to a judge"),
        ('{"id": "q1", "reply": "Bananas"}', "line 1: each line needs"),
        ('{"reply": "Bananas", "correct": true}', "line 1: each line needs"),
        ('{"id": "q9", "reply": "Bananas", "correct": true}', "no item 'q9'"),
    ],
)
def test_labelled_replies_that_cannot_be_used(server, text, message):
    with pytest.raises(markscheme.InputError, match=message):
        markscheme.audit(
            keyed_exam(), judge="openai/j", labelled=write("l.jsonl", text)
        )
