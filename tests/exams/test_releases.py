"""Gakucho and GenExam, on their real data."""

import json
import shutil
from collections import Counter

import pytest
from conftest import DATA
from helpers import CASES, jsonl, picture, write
from services import verdict

import markscheme
from markscheme.exams.catalog import load_exam
from markscheme.marking.prompts import candidate_request


@pytest.mark.parametrize(
    ("as_released", "means"), [(False, (71.5, 52.0, 49.7)), (True, (71.5, 53.6, 50.85))]
)
def test_student_means(gakucho_data, as_released, means):
    found = markscheme.check("gakucho", data=gakucho_data, as_released=as_released)
    assert [100 * mean for mean in found.student_means.values()] == pytest.approx(
        means, abs=0.04
    )
    assert bool(found.corrections) != as_released
    assert not found.differs


def test_every_correction_finds_its_place_and_agrees_with_the_audit(
    gakucho, gakucho_data
):
    assert {
        p.kind for p in markscheme.check("gakucho", data=gakucho_data).problems
    } == {
        "distribution_sum",
        "image_unused",
    }
    assert sum(item.shares_unreliable for item in gakucho.values()) == 5
    audit = DATA.parent / "cases" / "gakucho-audit.json"
    if not audit.exists():
        pytest.skip("needs ../shared/cases/gakucho-audit.json")
    for record in json.loads(audit.read_bytes()):
        item = gakucho[f"{record['subject']}/{record['question_id']}"]
        assert item.format == record["format"]
        assert 100 * item.student_correct_rate == pytest.approx(
            record["audited_correct_rate"]
        )
        assert [kind.id for kind in item.types if kind.correct] == record[
            "correct_type_ids"
        ]
        if item.format == "choice":
            assert ([o.label for o in item.scheme.options], item.scheme.key) == (
                record["labels"],
                (record["key"],),
            )


def test_figures_are_where_they_belong(gakucho, gakucho_data):
    def pages(item):
        return [
            figure.path.rpartition("_p")[2].removesuffix(".png")
            for figure in item.figures
        ]

    released = {
        item.id: item
        for item in load_exam("gakucho", gakucho_data, as_released=True).items
    }
    assert pages(gakucho["science/Q6-3"]) == ["17_1", "17_2", "19_1"]
    assert pages(released["science/Q6-3"]) == ["17_1", "17_2"]
    assert "19_1" not in pages(gakucho["science/Q6-2"])
    assert [figure.rotate for figure in gakucho["japanese/Q2-三"].figures] == [
        90,
        90,
        90,
    ]
    assert not any(
        figure.rotate for item in released.values() for figure in item.figures
    )
    assert "生物Xに気付き" in gakucho["science/Q8-3"].text
    assert "生物X" not in gakucho["science/Q8-2"].text


def test_prompts_hold_no_file_name_markup_or_key(gakucho):
    for item in gakucho.values():
        text = "".join(
            part for part in candidate_request(item, 0).parts if isinstance(part, str)
        )
        assert not any(
            word in text
            for word in (".png", "22mondai", "<ruby", "<rt>", "</ref>", "<sub>", "![")
        )
        if item.format == "short":
            assert item.scheme.key not in text


def test_a_copy_that_differs_is_used_and_said_to(gakucho_data, cli):
    copy = shutil.copytree(gakucho_data, "copy", copy_function=shutil.copyfile)
    math = write(
        f"{copy}/jsonl/22m_math.jsonl",
        (gakucho_data / "jsonl/22m_math.jsonl").read_bytes().replace(b"38.7", b"11.1"),
    )
    answers = jsonl("a.jsonl", [{"id": "math/Q4", "reply": "ア"}])
    ended = cli(
        "run",
        "gakucho",
        "--data",
        copy,
        "--answers",
        answers,
        "--only",
        "id=math/Q4",
        "--json",
    )
    assert math.name in ended.err
    (run,) = ended.json["runs"]
    assert (run["differs"], run["metrics"]["student_accuracy"]["value"]) == (
        True,
        0.111,
    )


def test_a_judge_sees_the_scheme_and_figures_but_not_the_students(gakucho_data, server):
    server.respond = lambda call: '{"reasoning": "No reason is given.", "type_id": 9}'
    answers = CASES / "gakucho-written-replies.jsonl"
    markscheme.run(
        "gakucho",
        data=gakucho_data,
        answers=answers,
        judge="openai/j",
        only={"id": "math/Q6-2"},
    )
    call = server.calls[0]
    assert len(call.images) == 3
    assert all(
        words in call.text
        for words in (
            "Type 9 (incorrect)",
            "Type 4 (correct)",
            "# Conditions",
            "8n$ (type 99)",
        )
    )
    assert not any(share in call.text for share in ("18.6", "0.186", "49.6"))
    assert {(row.correct, row.type_id, row.reason) for row in markscheme.export()} == {
        (False, 9, "No reason is given.")
    }


@pytest.mark.full
def test_the_mini_subset_through_a_loopback_judge(genexam_data, server):
    items = {item.id: item for item in load_exam("genexam", genexam_data).items}
    mini = (genexam_data / "data/mini_sample_ids.txt").read_text().split()
    for name in mini:
        write(f"drawn/{name}.png", picture())
    server.respond = lambda call: verdict(
        [1] * len(call.points), (2, 2, 2 if len(call.points) % 2 else 0)
    )
    (run,) = markscheme.run(
        "genexam", data=genexam_data, subset="mini", answers="drawn", judge="openai/j"
    ).runs

    passed = Counter(
        items[name].subject for name in mini if len(items[name].scheme.points) % 2
    )
    sizes = Counter(items[name].subject for name in mini)
    assert (run.complete, run.judge_prompt, len(server.calls)) == (
        True,
        "markscheme",
        250,
    )
    assert run.metrics["strict"].value == pytest.approx(passed.total() / 250)
    assert run.metrics["relaxed"].value == pytest.approx(
        0.9 + 0.1 * passed.total() / 250
    )
    assert run.metrics["strict_macro"].value == pytest.approx(
        sum(passed[s] / sizes[s] for s in sizes) / 10
    )
    assert {
        "subject",
        "difficulty",
        "image_type",
        "format",
        "taxonomy_1",
        "taxonomy_4",
    } <= set(run.by)


@pytest.fixture
def small_genexam(genexam_data):
    """A copy with one item, whose reference has labels only in its alpha channel."""
    lines = (
        (genexam_data / "data/annotations/All_Subjects.jsonl").read_bytes().splitlines()
    )
    write(
        "copy/data/annotations/All_Subjects.jsonl",
        next(line for line in lines if b'"Biology_76"' in line),
    )
    write(
        "copy/data/images/Biology/Biology_76.png",
        (genexam_data / "data/images/Biology/Biology_76.png").read_bytes(),
    )
    write("drawn/Biology_76.png", picture((0, 0, 0, 0), mode="RGBA"))
    return {"exam": "genexam", "data": "copy", "answers": "drawn", "judge": "openai/j"}


def test_the_releases_prompt_is_read_and_never_run(small_genexam, server, tmp_path):
    source = (
        'open("ran", "w")\n'
        'prompt_for_eval = """Judge {{this}}: {prompt}\n{scoring_points}"""\n'
    )
    write("copy/eval_prompt.py", source)
    server.respond = lambda call: verdict([1] * len(call.points))
    (run,) = markscheme.run(**small_genexam).runs
    (item,) = load_exam("genexam", tmp_path / "copy").items
    (call,) = server.calls
    questions = [point.question for point in item.scheme.points]
    assert call.parts[0] == f"Judge {{this}}: {item.text}\n{questions}"
    assert [image.size == (40, 30) for image in call.images] == [True, False]
    assert run.judge_prompt == "release"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "source",
    [
        'prompt_for_eval = "{prompt.__class__}{scoring_points}"',
        "prompt_for_eval = f(1)",
        "(",
    ],
)
def test_a_prompt_file_that_cannot_be_used_is_named(small_genexam, source):
    write("copy/eval_prompt.py", source)
    with pytest.raises(markscheme.InputError, match=r"eval_prompt\.py"):
        markscheme.run(**small_genexam)


@pytest.mark.parametrize(
    ("as_released", "shade", "edition"),
    [(False, 255, "corrected"), (True, 0, "as-released")],
)
def test_transparency_by_edition(small_genexam, server, as_released, shade, edition):
    server.respond = lambda call: verdict([1] * len(call.points))
    (run,) = markscheme.run(**small_genexam, as_released=as_released).runs
    assert (server.calls[0].images[0].getpixel((1, 1))[0], run.edition) == (
        shade,
        edition,
    )


def test_an_absent_reference_stops_the_run_before_any_call(genexam_data, server):
    write("drawn/Biology_1.png", picture())
    with pytest.raises(markscheme.InputError, match=r"lacks 1 image.*Biology_1\.png"):
        markscheme.run("genexam", data=genexam_data, answers="drawn", judge="openai/j")
    assert server.calls == []
