"""What `compare` and the report say of changed items and of lost images."""

import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import drawing_exam, exam_file, expect, jsonl, picture, write

import markscheme


def choice(figure="a.png", option="b.png", **fields):
    options = [f"![]({option})", "x"]
    return {
        "question": f"Which? ![]({figure})",
        "options": options,
        "answer": "A",
        **fields,
    }


def sit_both(first, second):
    for name, colour in (("a", "red"), ("a2", "red"), ("b", "blue"), ("b2", "blue")):
        write(f"exam/{name}.png", picture(colour))
    for name, fields in (("one", first), ("two", second)):
        answers = jsonl(f"{name}.jsonl", [{"id": "q1", "reply": "Answer: A"}])
        markscheme.run(exam_file(fields), answers=answers, name=name)


def page_items():
    page = markscheme.write_report().read_text("utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])[0]["items"]


@pytest.mark.parametrize(
    ("changed", "what"),
    [
        (choice(instruction="Think hard."), "instruction"),
        (choice(language="ja"), "instruction"),
        (choice(figure="b.png"), "prompt or key"),
        (choice(option="a.png"), "prompt or key"),
        (choice(answer="B"), "prompt or key"),
        (choice(figure="a2.png", option="b2.png"), None),
        (choice(subject="art", difficulty="hard"), None),
    ],
)
def test_an_item_counts_as_changed_only_if_the_candidate_or_marker_could_tell(
    changed, what
):
    sit_both(choice(), changed)
    warnings = [f"These runs differ in the {what} of 1 item: q1."] if what else []
    assert markscheme.compare().exams[0].warnings == warnings
    assert len(page_items()[0]["versions"]) == (2 if what else 1)


def test_the_report_gives_each_instruction():
    sit_both(choice(instruction="Be brief."), choice(instruction="Think hard."))
    versions = page_items()[0]["versions"]
    assert [each["instruction"] for each in versions] == ["Be brief.", "Think hard."]
    assert "differ in the instruction" in Path("results/report.html").read_text("utf-8")


def test_lost_and_damaged_images_are_counted_and_the_mend_works(cli):
    exam = drawing_exam(3)
    markscheme.run(exam, answers="drawn")
    assert "lacks" not in cli("report").err
    lost, damaged, *_ = Path("results/images").glob("*/*")
    lost.unlink()
    damaged.write_bytes(b"")
    said = cli("report").err
    assert "lacks 1 image" in said
    assert "lacks 1 damaged image" in said
    shutil.rmtree("results/images")
    said = cli("report").err
    assert "lacks 4 images" in said
    assert "Restore the folder" in said
    markscheme.run(exam, answers="drawn")
    assert "lacks" not in cli("report").err


def test_the_figure_of_an_unanswered_item_is_not_lost(cli):
    write("exam/a.png", picture())
    exam = exam_file({"answer": "1"}, {"answer": "2", "images": ["a.png"]})
    markscheme.run(exam, answers=jsonl("a.jsonl", [{"id": "q1", "reply": "1"}]))
    assert "lacks" not in cli("report").err


def test_the_page_says_so_in_place_of_a_lost_image(browser):
    markscheme.run(drawing_exam(1), answers="drawn")
    shutil.rmtree("results/images")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(markscheme.write_report().resolve().as_uri())
        page.locator(".item > summary").click()
        expect(page.get_by_text("This image is missing")).to_have_count(2)
        expect(page.locator(".item img")).to_have_count(0)
