"""Levels, criteria and scans on the marking pages and in the report, in a real browser."""

from helpers import NASTY, exam_file, expect, jsonl, picture, rows, write
from rubrics import CHOICE, CRITERIA, LEVELS, decided, sit

import markscheme


def opened(visit, app, path):
    page = visit(app.url + path)
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.type("Ana\n")
    expect(page.locator("#tally")).to_be_visible()
    return page


def mark_all(page, keys):
    """Types the keys for each answer, by its id, in the order that the page shows them."""
    for done in range(1, len(keys) + 1):
        item_id = page.get_by_role("heading", name="Question").inner_text().split()[-1]
        page.keyboard.type(keys[item_id])
        expect(page.locator("#tally")).to_contain_text(f"{done} of {len(keys)}")


def test_the_sample_exams_criteria_and_levels_are_marked_by_keyboard(visit):
    lines = [
        {"id": "fair-test", "reply": "Time it, hot and cold."},
        {"id": "seasons", "reply": "Longer days."},
    ]
    markscheme.run(
        "sample-questions",
        answers=jsonl("a.jsonl", lines),
        only={"id": "fair-test,seasons"},
    )
    with markscheme.serve(port=0) as app:
        page = opened(visit, app, "mark")
        mark_all(page, {"fair-test": "yny", "seasons": "1"})
        assert rows("marks", "awarded") == [(2, [1, 0, 1]), (1, [1])]
        page.keyboard.type("u")
        expect(page.locator("#tally")).to_contain_text("1 of 2")
        expect(page.locator("#fields [aria-pressed=true]").first).to_be_visible()


def test_part_marks_alternatives_and_totals_are_typed(visit):
    bands = [{"marks": marks, "text": NASTY} for marks in (10, 1.5, 1)]
    exam = exam_file(
        {"criteria": [CRITERIA[1] | {"partial": True}, CRITERIA[0]]},
        {"criteria": CRITERIA, "alternatives": [{"levels": LEVELS}]},
        {"levels": bands},
        {"levels": bands},
        {"conditions": "Sound.", "marks": 6},
    )
    sit(exam, *"abcde")
    with markscheme.serve(port=0) as app:
        page = opened(visit, app, "pending")
        mark_all(
            page,
            {"q1": "0.5\ny", "q2": "yn\n", "q3": "1\n", "q4": "710", "q5": "7\n4,5\n"},
        )
        assert page.title() != "owned"
    assert rows("marks") == [(1.5,), (1,), (1,), (10,), (4.5,)]


def test_a_scan_is_shown_and_a_misquoted_mark_is_settled(visit, server):
    write("scans/q1.png", picture("blue"))
    server.respond = lambda call: decided(call, [1, 1], NASTY)
    sit(
        exam_file({"criteria": CRITERIA}, {"criteria": CRITERIA}),
        "scans/q1.png",
        "Oxygen",
        judge="openai/j",
    )
    with markscheme.serve(port=0) as app:
        report = visit(app.url)
        for item in report.locator("details.item > summary").all():
            item.click()
        expect(report.get_by_alt_text("The answer")).to_be_visible()
        expect(report.get_by_text("not in the answer", exact=True)).to_have_count(2)
        assert report.title() != "owned"

        expect(
            opened(visit, app, "doubtful").get_by_text("misquotes the answer: 1")
        ).to_be_visible()
        mark_all(opened(visit, app, "pending"), {"q2": "yn"})
        assert markscheme.score().runs[0].papers[0].marks == 4
        page = opened(visit, app, "mark")
        expect(page.get_by_alt_text("The answer")).to_have_js_property(
            "naturalWidth", 40
        )


def test_the_keys_doubts_are_settled_in_marks(visit):
    finals = [{"marks": 1, "answer": "12"}, {"marks": 2, "answer": "B"}]
    sit(
        exam_file({"criteria": finals}, CHOICE | {"penalty": 0.25}),
        "Twelve, then C",
        "The second, I suppose",
    )
    with markscheme.serve(port=0) as app:
        mark_all(opened(visit, app, "doubtful"), {"q1": "m1\n", "q2": "m-0.25\n"})
    assert markscheme.score().runs[0].papers[0].marks == 0.75
