import json
import random
import shutil
from pathlib import Path

import pytest
from helpers import drawing_exam, exam_file, jsonl, picture, rows, write
from PIL import Image
from services import Say, verdict

import markscheme
from markscheme import InputError


def scores_from_files(folder):
    """The published formulas, applied to the files alone."""
    strict, relaxed = [], []
    for path in Path(folder).rglob("*.json"):
        result = json.loads(path.read_bytes())
        met = [answer["answer"] for answer in result["answers"]]
        scales = [scale["score"] for scale in result["global_evaluation"].values()]
        semantic = round(
            sum(
                point["score"] * yes
                for point, yes in zip(result["scoring_points"], met, strict=True)
            ),
            4,
        )
        strict.append(all(met) and scales == [2, 2, 2])
        relaxed.append(0.7 * semantic + 0.1 * sum(scales) / 2)
    return sum(strict) / len(strict), sum(relaxed) / len(relaxed)


@pytest.fixture
def mini(genexam_data, server):
    def respond(call):
        dice = random.Random(call.text)
        if call.draws:
            return (
                Say(ending="refused") if dice.random() < 0.05 else Say(image=picture())
            )
        return verdict(
            [int(dice.random() < 0.9) for _ in call.points],
            dice.choices([0, 1, 2], [1, 1, 8], k=3),
        )

    server.respond = respond
    (run,) = markscheme.run(
        "genexam",
        data=genexam_data,
        subset="mini",
        model="openai/gpt-image",
        judge="openai/j",
    ).runs
    markscheme.export(format="genexam", to="files")
    server.calls = []
    return run


@pytest.mark.full
def test_a_mini_run_goes_out_and_comes_back_the_same(mini, server, genexam_data):
    assert mini.outcomes["refused"] > 0 and 0 < mini.metrics["strict"].value < 1
    assert scores_from_files("files") == pytest.approx(
        (mini.metrics["strict"].value, mini.metrics["relaxed"].value), abs=5e-4
    )
    result = json.loads(Path("files/Biology_7.json").read_bytes())
    lines = (
        (genexam_data / "data/annotations/All_Subjects.jsonl").read_bytes().splitlines()
    )
    annotation = next(
        record for record in map(json.loads, lines) if record["id"] == "Biology_7"
    )
    del annotation["image_path"]
    assert annotation.items() <= result.items()
    assert set(result) - set(annotation) == {
        "description",
        "answers",
        "global_evaluation",
        "gen_img_path",
        "gt_img_path",
    }

    (back,) = markscheme.import_results("files", out="back").runs
    assert (back.metrics, back.by, back.outcomes, back.judge, back.edition) == (
        mini.metrics,
        mini.by,
        mini.outcomes,
        mini.judge,
        mini.edition,
    )

    Path("files/.markscheme").unlink()
    (bare,) = markscheme.import_results("files", out="bare", data=genexam_data).runs
    assert (bare.metrics, bare.complete, bare.subset, server.calls) == (
        mini.metrics,
        True,
        "mini",
        [],
    )
    (again,) = markscheme.mark("bare", judge="openai/second").runs
    assert again.counts["marked"] == len(server.calls) == mini.outcomes["answered"]


@pytest.mark.full
def test_invalid_files_are_named_and_a_partial_folder_is_incomplete(
    mini, genexam_data, cli
):
    Path("files/.markscheme").unlink()
    gone, cut, five, other = sorted(Path("files").glob("*.json"))[:4]
    gone.unlink()
    cut.write_text(cut.read_text()[:200])
    for path, change in (
        (five, lambda r: r["global_evaluation"]["Spelling"].update(score=5)),
        (other, lambda r: r["scoring_points"].reverse()),
    ):
        record = json.loads(path.read_text())
        change(record)
        path.write_text(json.dumps(record))
    ended = cli("import", "files", "--out", "back", "--data", genexam_data, "--json")
    (run,) = ended.json["runs"]
    assert (ended.code, run["complete"], run["counts"]) == (
        3,
        False,
        {"marked": 246, "pending": 0, "failed": 3, "missing": 1},
    )
    assert all(path.name in ended.err for path in (cut, five, other))


def test_drawings_go_out_as_png_and_an_id_cannot_make_a_path(server, tmp_path):
    points = {"points": [{"question": "Is it?"}]}
    exam = exam_file({"id": "../up", **points}, {"id": "plain", **points})
    server.respond = lambda call: Say(
        image=picture(kind="PNG" if "2" in call.text else "JPEG")
    )
    markscheme.run(exam, model="openai/gpt-image")
    markscheme.export(format="drawings", to="out")
    assert {
        path.name: Image.open(path).format for path in Path("out").glob("*.png")
    } == {
        "%2E.%2Fup.png": "PNG",
        "plain.png": "PNG",
    }
    assert Path("out/plain.png").read_bytes() == picture()
    assert markscheme.run(exam, answers="out").runs[0].counts["pending"] == 2


def test_an_export_never_mixes_with_other_files(server):
    server.respond = lambda call: verdict([1, 1])
    markscheme.run(drawing_exam(2), answers="drawn", judge=["openai/a", "openai/b"])
    with pytest.raises(InputError, match="--marker"):
        markscheme.export(format="genexam", to="files")
    for marker in ("openai/a", "openai/b"):
        markscheme.export(format="genexam", to="files", marker=marker)
    with pytest.raises(InputError, match="empty folder"):
        markscheme.export(format="drawings", to="drawn")


def test_verdicts_without_their_drawings_are_scored_but_not_marked_again(server):
    server.respond = lambda call: verdict([1, 1])
    markscheme.run(drawing_exam(2), answers="drawn", judge="openai/a")
    markscheme.export(format="genexam", to="files")
    shutil.rmtree("results")
    assert markscheme.import_results("files").runs[0].metrics["strict"].value == 1
    with pytest.raises(InputError, match="lacks the drawing"):
        markscheme.mark(judge="openai/b")


def predictions(folder, *pairs):
    return jsonl(
        f"{folder}/preds.jsonl",
        [{"question_id": name, "prediction": reply} for name, reply in pairs],
    ).parent


def test_gakucho_run_folders(gakucho_data):
    predictions("runs/a", ("Q3", "ウ"), ("Q7-2", "ア"))
    predictions("runs/b", ("Q1-1", "イ"), ("Q7-2", "ア"))
    maths, science = markscheme.import_results("runs", data=gakucho_data).runs
    assert (maths.name, maths.items, science.items, maths.complete) == (
        "gakucho-a",
        14,
        21,
        False,
    )
    assert [row for row in rows("id", "correct") if row[1] is not None] == [
        ("math/Q3", True), ("math/Q7-2", True), ("science/Q1-1", True), ("science/Q7-2", False),
    ]  # fmt: skip


def test_ambiguous_ids_ask_for_the_subject(gakucho_data):
    folder = predictions("run", ("Q7-2", "イ"))
    with pytest.raises(InputError, match="--subject"):
        markscheme.import_results(folder, data=gakucho_data)
    assert (
        markscheme.import_results(folder, data=gakucho_data, subject="science")
        .runs[0]
        .metrics["accuracy"]
        .value
        == 1
    )


def test_a_folder_with_nothing_to_import():
    with pytest.raises(InputError, match="holds no"):
        markscheme.import_results(write("empty/notes.txt", "").parent)


def test_an_import_keeps_its_name_its_failures_and_its_paid_verdicts(server):
    server.respond = lambda call: verdict([1, 0])
    exam = drawing_exam(3)
    write("drawn/q2.png", "not an image")
    before = markscheme.run(exam, answers="drawn", judge="openai/j", name="mine").runs[
        0
    ]
    markscheme.export(format="genexam", to="out")
    after = markscheme.import_results("out", out="other").runs[0]
    assert (after.name, after.counts) == ("mine", before.counts)
    assert markscheme.mark("other", judge="openai/j", dry_run=True).needed[0].calls == 0
    markscheme.mark("other", judge="openai/j")
    assert len(server.calls) == 2


def test_an_export_does_not_replace_another_runs(server):
    exam = drawing_exam(1)
    for name in "ab":
        markscheme.run(exam, answers="drawn", name=name)
    markscheme.export(format="drawings", to="out", run="a")
    with pytest.raises(InputError, match="new or empty folder"):
        markscheme.export(format="drawings", to="out", run="b")


def test_an_export_under_two_judges_gives_each_answer_once(server):
    server.respond = lambda call: '{"correct": true}'
    exam = exam_file({"conditions": "Says why."})
    markscheme.run(
        exam,
        answers=jsonl("a.jsonl", [{"id": "q1", "reply": "Because."}]),
        judge=["openai/j", "openai/k"],
    )
    markscheme.export(to="all.jsonl")
    assert (
        markscheme.run(exam, answers="all.jsonl", out="other").runs[0].counts["pending"]
        == 1
    )
