"""Exams from Markdown, sheets and images, their review, and what `check` finds."""

import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import built_items, exam_file, expect, picture, write
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from services import verdict

import markscheme
from markscheme.exams.catalog import load_exam
from markscheme.files.yamlfile import read_yaml, to_yaml
from markscheme.notation.numbering import number_of

BOOKLET = """Class test
# 1
Look at the map. ![](map.png)
## (1)
Which way is north?
A. up
B. down
## (2)
Explain how you know.
# 2
What is $2+3$?
"""


@pytest.fixture
def booklet():
    write("source/map.png", picture())
    return write("source/test.md", BOOKLET)


def test_the_real_booklets_give_every_released_item(gakucho_data):
    built = markscheme.build(gakucho_data / "markdown", to="exam")
    ours, corrected = (
        {item.id: item for item in exam.items}
        for exam in (load_exam("exam"), load_exam("gakucho", gakucho_data))
    )
    released = load_exam("gakucho", gakucho_data, as_released=True).items
    assert len(released) == 44 and built.items == built.keyed == 49
    for item in released:
        made, right = ours[item.id], corrected[item.id]
        assert {f.image for f in made.figures} in [
            {f.image for f in each.figures} for each in (item, right)
        ], item.id
        assert all(
            a.id == b.id and b.share in (None, a.share)
            for a, b in zip(made.types, item.types, strict=True)
        )
        if right.format in ("choice", "slots", "choice+reason"):
            assert (made.format, made.scheme.key) == (right.format, right.scheme.key), (
                item.id
            )
    assert (
        "条件２" in ours["japanese/Q1-三"].text
        and "heading" in built.flags["japanese/Q1-三"][0]
    )
    assert "<ruby>偶<rt>ぐう</rt>数<rt>すう</rt></ruby>の和" in ours["math/Q6-1"].text


def test_what_does_not_join_is_listed(booklet):
    key = write("key.csv", "Question;Key;percent_correct\n1(1);Z;\nQ2;5;61,5\n7;A;\n")
    built = markscheme.build(booklet, key=key, to="exam")
    notes = "\n".join(built.notes)
    assert all(
        said in notes
        for said in (
            "Class test",
            "no entry for Q1-2",
            "key.csv, line 4",
            "Q1-1: its entry",
        )
    )
    assert [
        (i.id, i.key, i.student_correct_rate) for i in markscheme.check("exam").items
    ][::2] == [
        ("Q1-1", None, None),
        ("Q2", "5", 0.615),
    ]


def test_building_again_never_overwrites_a_persons_edit(booklet):
    markscheme.build(booklet, to="exam")
    file = Path("exam/exam.yaml")
    edited = file.read_text("utf-8").replace(
        "question: Explain how you know.", "question: Say why.  # clearer"
    )
    write(
        file,
        re.sub(r"  - id: Q1-1\n(    .*\n|\n)+", "", edited).replace(
            "Look at the map", "Study the map"
        ),
    )
    write(
        booklet,
        BOOKLET.replace("you know", "one knows")
        .replace("2+3", "2+4")
        .replace("Look at", "See")
        + "# 3\nWhy?",
    )
    built = markscheme.build(booklet, to="exam")
    assert [item.text for item in load_exam("exam").items] == [
        "Study the map.\nSay why.",
        "What is $2+4$?",
        "Why?",
    ]
    assert built.kept == ["Q1-2"] and "# clearer" in next(
        Path("exam/build/earlier").iterdir()
    ).read_text("utf-8")
    with pytest.raises(markscheme.InputError, match="--subject"):
        markscheme.build(write("source/other.md", BOOKLET), to="exam")
    assert markscheme.build("source/other.md", to="exam", subject="maps").items == 6
    file.unlink()
    assert markscheme.build(booklet, to="exam").items == 4


def test_a_sheet_becomes_drafts_with_its_pictures():
    write("in/pics/a b.png", picture())
    markscheme.build(
        write(
            "in/q.csv", "id,question,A,B,answer,image\n1,Red?,yes,no,A,pics/a b.png\n"
        ),
        to="exam",
    )
    (item,) = markscheme.check("exam").items
    assert (item.key, item.images, item.draft) == ("A", ["figures/a-b.png"], True)


def test_a_booklet_cannot_pull_in_a_file_from_outside_its_folder(booklet):
    write("private.png", picture("green"))
    built = markscheme.build(
        write(booklet, "# 1\n![](../private.png) What?"), to="exam"
    )
    assert "outside" in built.flags["Q1"][0] and not Path("exam/figures").exists()


@given(
    st.dictionaries(
        st.text("ab1:#", min_size=1, max_size=4),
        st.lists(
            st.text(st.sampled_from("a 1:#-~'\"\n\tあ\\[{%!&*"), max_size=12),
            max_size=3,
        ),
        min_size=1,
    )
)
def test_yaml_is_read_back_as_it_was_written(tmp_path_factory, value):
    assert (
        read_yaml(write(tmp_path_factory.getbasetemp() / "x.yaml", to_yaml(value)))
        == value
    )


@pytest.mark.parametrize(
    "name", ["6(1)", "Q6-1", "問６の一", "6a", "math/Q06-①", "第六問(1)"]
)
def test_numberings(name):
    assert number_of(name) == (6, 1)


def drafter(call):
    if "keywords" in call.schema["properties"]:
        return json.dumps({"keywords": ["=cell diagram"]})
    if "text_amount" in call.schema["properties"]:
        plain = call.images[0].size == (40, 30)
        return json.dumps(
            {
                name: {"reason": "Only one colour.", "ok": not plain}
                for name in call.schema["properties"]
            }
        )
    if "answers" in call.schema["properties"]:
        return verdict([1, 1, int(call.images[0].width > call.images[0].height)])
    points = [{"question": f"Is part {n} there?", "weight": 1} for n in range(3)]
    return json.dumps(
        {
            "prompt": "Draw it.",
            "scoring_points": points,
            "taxonomy": "Biology/Cells",
            "image_type": "diagram",
            "difficulty": "Easy",
        }
    )


def test_real_references_go_through_drafting_review_and_a_run(
    server, genexam_data, visit, cli
):
    references = sorted((genexam_data / "data/images").glob("*/*.png"))[::25][:10]
    for path in references:
        write(f"pictures/{path.name}", path.read_bytes())
    first = Image.open(references[0]).convert("RGB")
    first.resize((first.width // 2, first.height // 2)).save("pictures/copy.jpg")
    write("pictures/plain.png", picture())
    write("pictures/broken.png", b"nothing")
    server.respond = drafter
    command = (
        "build",
        "pictures",
        "--model",
        "openai/m",
        "--to",
        "exam",
        "--model-option",
        "price_call=1",
        "--json",
    )
    command += ("--taxonomy", write("topics.yaml", "Biology: [Cells, Plants]"))
    assert cli(*command, "--max-cost", 12).code == 3 and len(server.calls) == 12
    built = cli(*command).json
    assert (built["items"], built["coverage"], len(server.calls)) == (
        10,
        {"Biology/Cells": 10, "Biology/Plants": 0},
        31,
    )
    assert all(
        said in " ".join(built["notes"])
        for said in (
            "copy.jpg is left out: it is a near-dup",
            "Only one colour",
            "broken.png",
        )
    )
    assert (
        0
        < sum("fails point 3" in " ".join(flags) for flags in built["flags"].values())
        < 10
    )

    with markscheme.serve("exam", port=0) as app:
        page = visit(app.url)
        page.get_by_label("Your name").fill("Ana")
        page.keyboard.press("Enter")
        edited = page.locator(".review").get_attribute("data-id")
        page.get_by_label("Weight").first.fill("0.9")
        page.get_by_role("button", name="Accept").click()
        expect(page.get_by_role("status")).to_contain_text("weights add up")
        page.get_by_role("button", name="Scale to 1").click()
        page.get_by_label("Question").fill("Draw a cell.")
        page.keyboard.press("Escape")
        for done, key in enumerate("ar" + "a" * 8, 1):
            page.keyboard.press(key)
            expect(page.locator("#tally")).to_have_text(f"{done} of 10 reviewed")
    assert cli(*command).json["drafts"] == 0 and len(server.calls) == 31
    item = built_items("exam")[edited]
    assert (
        item["question"] == "Draw a cell." and float(item["points"][0]["weight"]) > 0.5
    )
    assert [
        item["review"][name] for name in ("drafted_by", "accepted_by", "edited_by")
    ] == ["openai/m", "Ana", ["Ana"]]
    (run,) = markscheme.run("exam", answers="pictures", judge="openai/j").runs
    assert (run.counts["marked"], run.warnings) == (9, [])
    markscheme.build("exam", format="genexam", to="layout")
    assert [i.scheme.points for i in load_exam("genexam", Path("layout")).items] == [
        i.scheme.points for i in load_exam("exam").items
    ]


def test_keywords_come_from_a_taxonomy(server):
    server.respond = drafter
    markscheme.build(
        write("topics.txt", "Biology / Cells\r\n\r\nBiology/Plants"),
        model="openai/m",
        to="out",
    )
    assert (
        Path("out/keywords.csv").read_text("utf-8-sig").splitlines()[1]
        == "Biology/Cells,'=cell diagram"
    )


def test_keys_and_figures_are_edited_in_review(booklet, visit):
    markscheme.build(booklet, key=write("k.csv", "id,answer\nQ1-1,A"), to="exam")
    with markscheme.serve("exam", port=0) as app:
        page = visit(app.url)
        page.get_by_label("Your name").fill("Ana")
        page.keyboard.press("Enter")
        expect(page.locator(".review")).to_have_attribute("data-id", "Q1-2")
        page.keyboard.press("a")
        expect(page.get_by_role("status")).to_contain_text("nothing to be marked by")
        page.get_by_label("Conditions").fill("It names the arrow.")
        page.get_by_label("from a file").set_input_files(
            write("new.png", picture("green"))
        )
        expect(page.get_by_role("button", name="Remove")).to_have_count(2)
        page.get_by_label("Move to", exact=True).last.select_option("Q2")
        page.get_by_label("Move to: do it").last.click()
        expect(page.get_by_role("button", name="Remove")).to_have_count(1)
        page.keyboard.press("a")
        expect(page.locator(".review")).to_have_attribute("data-id", "Q2")
        write(
            "exam/exam.yaml",
            Path("exam/exam.yaml").read_text("utf-8").replace("What is", "Work out"),
        )
        page.get_by_label("Answer", exact=True).fill("5")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("status")).to_contain_text("changed elsewhere")
        assert page.request.get(f"{app.url}figure/0?path=../new.png").status == 404
    items = {item.id: item for item in load_exam("exam").items}
    assert (items["Q1-2"].draft, items["Q1-2"].scheme.conditions) == (
        False,
        "It names the arrow.",
    )
    assert [figure.path for figure in items["Q2"].figures] == [
        "figures/new.png"
    ] and "Work out" in items["Q2"].text


def kinds(found):
    result = {}
    for problem in found.problems:
        result.setdefault(problem.kind, set()).add(
            (problem.id or "").replace("science/", "")
        )
    return result


def test_check_finds_the_releases_defects_without_the_errata(gakucho_data):
    found = kinds(markscheme.check("gakucho", data=gakucho_data, as_released=True))
    assert found["distribution_sum"] == {"math/Q7-1", "Q4-1", "Q5-3", "Q8-1", "Q8-2"}
    assert found["garbled_options"] == {"Q2-1", "Q6-1", "japanese/Q4-一"}
    assert found["selection_typed_as_open"] == {
        "math/Q4",
        "Q1-2",
        "Q2-2",
        "Q4-2",
        "Q5-1",
        "Q5-2",
        "Q6-1",
        "Q7-1",
        "Q8-3",
    }
    assert (found["reason_not_marked"], found["same_prompt_other_key"]) == (
        {"math/Q7-1"},
        {"japanese/Q2-二②"},
    )
    assert set(kinds(markscheme.check("gakucho", data=gakucho_data))) == {
        "distribution_sum",
        "image_unused",
    }


def test_check_finds_repeats_spare_images_and_harmful_transparency():
    inked = Image.new("RGBA", (60, 60), (0, 0, 0, 0))
    ImageDraw.Draw(inked).line((0, 0, 60, 60), "black", 3)
    write("exam/white.png", picture((255, 255, 255, 0), mode="RGBA"))
    inked.save("exam/inked.png")
    shutil.copy("exam/inked.png", "exam/spare.png")
    drawing = {"points": [{"question": "Line?"}], "reference": "inked.png"}
    same = {"question": "2+2?", "images": ["white.png"]}
    found = kinds(
        markscheme.check(
            exam_file(drawing, drawing, same | {"answer": "4"}, same | {"answer": "5"})
        )
    )
    assert found == {
        "repeated_reference": {"q2"},
        "same_prompt_other_key": {"q4"},
        "transparency": {"q1"},
        "image_unused": {""},
    }


def test_markdown_as_people_write_it():
    lines = [
        "# Quiz", "## Question 1", "Which gas? Choose two.",
        "- A. neon", "- B. iron", "- C. argon",
        "## Reading", "Tom has five apples.",
        "## Question 2", "```", "# 3 is a comment", "```",
        "Which is right?", "**A.** 5", "**B.** 6",
        "## Question 3", "### (1)", "Look.", "#### a)", "Say why.",
        "## Answer key", "1. A", "2. B",
    ]  # fmt: skip
    built = markscheme.build(
        write("t.md", "\r\n".join(lines)),
        key=write("k.csv", "No,Key\n1,A\n2,A"),
        to="exam",
    )
    items = {item.id: item for item in load_exam("exam").items}
    assert [(name, item.format, item.has_key) for name, item in items.items()] == [
        ("Q1", "slots", False), ("Q2", "choice", True), ("Q3-1-a", "written", False),
    ]  # fmt: skip
    assert (
        "Tom" in items["Q2"].text
        and "comment" in items["Q2"].text
        and "Tom" not in items["Q1"].text
    )
    assert (
        items["Q3-1-a"].text.split() == ["Look.", "Say", "why."]
        and "several options" in built.flags["Q1"][0]
    )


def test_another_years_file_of_the_same_name_does_not_replace_the_first(booklet):
    markscheme.build(booklet, to="exam")
    shutil.copytree("source", "moved")
    markscheme.build("moved/test.md", to="exam")
    with pytest.raises(markscheme.InputError, match="same ids"):
        markscheme.build(write("2025/test.md", "# 2\nWhy?"), to="exam")
