"""The report's addresses, its search, and how it is printed and read on a phone."""

import json
import re

import pytest
from helpers import essays, exam_file, expect, picture, quiz, write
from pages import listed

import markscheme


@pytest.fixture
def topics():
    exam = exam_file(
        {"answer": "1", "subject": "social_studies", "taxonomy": "Life/Cell_Biology"},
        {"answer": "1", "subject": "art", "taxonomy": "Life/Cell_Biology"},
        {"answer": "1", "subject": "art", "taxonomy": "Life/Photosynthesis"},
        {"answer": "1", "subject": "art", "taxonomy": "Earth/Geomorphology"},
    )
    for name, replies in (("one", "1112"), ("two", "1222")):
        answers = {f"q{n}": reply for n, reply in enumerate(replies, 1)}
        markscheme.run(exam, answers=answers, name=name)


def printed(page):
    """The text of each A4 page, and the first page as a picture."""
    import pypdfium2

    pages = pypdfium2.PdfDocument(page.pdf(format="A4", print_background=True))
    texts = [each.get_textpage().get_text_bounded() for each in pages]
    return texts, pages[0].render().to_pil()


def test_an_item_and_a_filter_have_addresses_that_survive_reload_and_back(topics, show):
    page = show()
    page.select_option("[name=subject]", "art")
    page.locator("[data-id=q3] > summary").click()
    assert page.url.endswith("#subject=art&item=q3")
    page.reload()
    expect(page.locator(".item[open] > summary > b")).to_have_text("q3")
    assert listed(page) == ["q2", "q3", "q4"]
    page.go_back()
    expect(page.locator(".item[open]")).to_have_count(0)
    page.go_back()
    expect(page.locator(".item")).to_have_count(4)
    page.goto(page.url.partition("#")[0] + "#item=q9")
    expect(page.locator(".tally")).to_contain_text("There is no item “q9”")


def test_topics_and_cells_lead_to_their_items(topics, show):
    page = show()
    page.locator("[data-topic=Life]").click()
    expect(page.locator(".item > summary > b")).to_have_text(["q1", "q2", "q3"])
    page.reload()
    assert listed(page) == ["q1", "q2", "q3"]
    page.locator("a[href*='subject=social_studies']").first.click()
    expect(page.locator(".item > summary > b")).to_have_text(["q1"])


def test_search_finds_names_as_shown_and_a_judges_reasons(topics, server, show):
    page = show()
    for typed, ids in (("social studies", ["q1"]), ("Cell Biology", ["q1", "q2"])):
        page.fill("[name=text]", typed)
        assert listed(page) == ids

    def reason(call):
        return "It is circular." if "bad 2" in call.text else "Fine."

    server.respond = lambda call: json.dumps(
        {"reasoning": reason(call), "correct": True}
    )
    markscheme.run(essays(3), answers="essays.jsonl", judge="openai/j", name="essays")
    page = show(run="essays")
    page.fill("[name=text]", "circular")
    assert listed(page) == ["q2"]


def test_print_has_every_column_item_and_the_end_of_a_reply_on_white(show):
    subjects = [f"Subject{letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    choice = {"options": ["w", "x"], "answer": "A", "percent": {"A": 60, "B": 40}}
    exam = exam_file(*({**choice, "subject": subjects[n % 20]} for n in range(80)))
    for name in ("one", "two"):
        answers = {f"q{n}": "A" for n in range(1, 81)}
        answers["q1"] = "A line of thought.\n" * 150 + "Answer: A\nTheLastWord"
        markscheme.run(exam, answers=answers, name=name)
    page = show()
    page.emulate_media(color_scheme="dark")
    page.locator("[data-id=q1] > summary").click()
    expect(page.locator(".version")).to_be_visible()
    headers = page.locator(".scroll thead th").all_text_contents()
    texts, first_page = printed(page)
    before_items, _, items = "\n".join(texts).partition("80 of 80 items.")
    squeezed = re.sub(r"\s", "", before_items)
    assert len(headers) > 100 and set(subjects) <= set(headers)
    assert [each for each in headers if re.sub(r"\s", "", each) not in squeezed] == []
    assert all(f"Question {n}?" in items for n in range(1, 81))
    assert items.count("TheLastWord") == 2 and "printed only if it is open" in items
    grey = first_page.convert("L")
    assert sum(grey.tobytes()) / (grey.width * grey.height) > 220
    assert len(listed(page)) == 50


def test_on_a_phone_a_figure_grows_and_topics_keep_their_words_whole(show):
    write("exam/a.png", picture(size=(1400, 900)))
    exam = quiz(2, images=["a.png"], taxonomy="Thermodynamics/Electromagnetism")
    markscheme.run(exam, answers={"q1": "A", "q2": "A"})
    page = show()
    page.set_viewport_size({"width": 360, "height": 700})
    lines = page.get_by_text("Thermodynamics", exact=True).first.evaluate(
        """(node) => {
            const range = document.createRange();
            range.selectNodeContents(node);
            return new Set([...range.getClientRects()].map((box) => box.top)).size;
        }"""
    )
    assert lines == 1
    page.locator(".item summary").first.click()
    page.locator(".item .picture").click()
    assert page.locator("#zoom img").bounding_box()["width"] > 800


def test_previews_keep_lines_of_maths_apart_and_chips_have_heads(show):
    exam = exam_file({"question": "Solve $$x=1$$\n$$2y=4$$", "answer": "2"})
    markscheme.run(exam, answers={"q1": "2"}, name="one")
    page = show()
    expect(page.locator(".item .clip")).to_contain_text("x=1; 2y=4")
    expect(page.locator(".heads .chips")).to_have_text("1")
    expect(page.locator(".items .legend")).to_contain_text("1 one")


def test_maths_is_rendered_among_the_rare_errors(show):
    types = [
        {
            "id": 1,
            "text": "$\\frac{1}{2}$",
            "answers": ["1/2"],
            "correct": True,
            "percent": 80,
        },
        {"id": 2, "text": "$\\frac{1}{3}$", "answers": ["1/3"], "percent": 0.5},
        {"id": 99, "role": "other", "percent": 19.5},
    ]
    markscheme.run(exam_file({"answer": "1/2", "types": types}), answers={"q1": "1/3"})
    page = show()
    expect(page.locator("td math mfrac").first).to_be_attached()
    assert "\\frac" not in page.locator("main").inner_text()
