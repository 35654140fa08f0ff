"""The report, in a real browser."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import NASTY, drawing_exam, exam_file, expect, jsonl, picture, write
from hypothesis import given
from hypothesis import strategies as st
from pages import listed
from services import verdict

import markscheme
from markscheme.report.markup import to_html


@pytest.fixture
def questions():
    write("exam/a.png", picture())
    choice = {"options": ["w", "x"], "answer": "A", "percent": {"A": 60, "B": 40}}
    exam = exam_file(
        {
            **choice,
            "subject": "art",
            "question": "<ruby>雨<rt>あめ</rt></ruby>のとき $\\frac{1}{2}$ ![](a.png)",
        },
        {**choice, "subject": "art"},
        {**choice, "subject": "law"},
        {"conditions": "Any.", "subject": "law"},
        students={"made_up": True},
    )
    for name, replies in (
        ("one", ["A", "A", "B", "Zebras."]),
        ("two", ["A", "B", "", "Because."]),
    ):
        markscheme.run(
            exam,
            answers=jsonl(
                f"{name}.jsonl",
                [{"id": f"q{n}", "reply": r} for n, r in enumerate(replies, 1)],
            ),
            name=name,
        )


def test_filters_and_search(questions, show):
    page = show()
    assert listed(page) == ["q1", "q2", "q3", "q4"]
    for result, ids in (
        ("full", ["q1"]),
        ("split", ["q2"]),
        ("none", ["q3"]),
        ("unmarked", ["q4"]),
        ("lost", ["q2", "q3"]),
    ):
        page.select_option("[name=result]", result)
        assert listed(page) == ids
    page.select_option("[name=subject]", "art")
    assert listed(page) == ["q2"]
    page.select_option("[name=run]", label="one")
    assert listed(page) == []
    page.goto(page.url.partition("#")[0])
    page.fill("[name=text]", "ＺＥＢＲＡ")
    assert listed(page) == ["q4"]


def test_an_item_opens_by_keyboard_with_its_figure_maths_ruby_and_reasons(
    questions, show
):
    page = show()
    page.fill("[name=text]", "zebra")
    page.locator(".heatmap [data-item=q1]").focus()
    page.keyboard.press("Enter")
    item = page.locator(".item[open]")
    expect(item).to_contain_text("Read as A, which the key accepts.")
    expect(item).to_contain_text("made-up")
    assert (
        item.locator("[lang=ja] ruby rt").inner_text(),
        item.locator("math mfrac").count(),
    ) == ("あめ", 1)
    expect(item.locator("img")).to_have_js_property("naturalWidth", 40)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_visible()


def test_a_phone_needs_no_sideways_scrolling_and_dark_is_dark(questions, show):
    page = show()
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator(".item summary").first.click()
    expect(page.locator(".version")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_drawings_beside_their_references_with_thin_topics_flagged(server, show):
    exam = drawing_exam(60)
    write(
        exam,
        exam.read_text()
        .replace("subject: Art", "taxonomy: Art/Rare", 2)
        .replace("subject: Art", "taxonomy: Art/Common"),
    )
    server.respond = lambda call: verdict([1, 0], (2, 1, 2))
    markscheme.run(exam, answers="drawn", judge="openai/j")
    page = show()
    page.locator("summary.topic").click()
    assert [
        row.split() for row in page.locator("details > div.topic").all_inner_texts()
    ] == [
        ["Common", "58", "42.5"],
        ["Rare", "2", "42.5†"],
    ]
    expect(page.locator(".findings")).to_contain_text("weakest scale is readability")
    expect(page.locator(".losses").nth(1)).to_contain_text("31.5 of 42")
    page.click(".more")
    assert len(listed(page)) == 60
    page.keyboard.press("Enter")
    expect(page.locator(".item[open] .side img")).to_have_count(2)
    expect(page.locator(".item[open] tr", has_text="Is it red?")).to_contain_text(
        "✗Is it red?Looked."
    )


def test_html_from_anyone_stays_text(server, show):
    text = f"{NASTY} $\\text{{{NASTY}}}$ $\\href{{javascript:alert(1)}}{{x}}$".replace(
        "src=x", "alt=x"
    )
    types = [
        {"id": 1, "text": text, "correct": True, "percent": 50},
        {"id": 2, "text": text, "percent": 50},
    ]
    tags = {"id": text[:90], "subject": text, "taxonomy": text}
    exam = exam_file(
        {**tags, "question": text, "conditions": text, "types": types},
        title=text,
        credit=text,
    )
    server.respond = lambda call: (
        f'{{"reasoning": {NASTY!r}, "type_id": 2}}' if call.schema else NASTY
    )
    markscheme.run(exam, model="openai/m", judge="openai/j", name=NASTY)
    page = show()
    page.locator(".heatmap a").click()
    expect(page.locator(".item pre")).to_have_text(NASTY)
    assert page.title() != "owned"
    assert (
        page.locator("main img, main script, main [href^=java]").count(),
        page.locator("script").count(),
    ) == (0, 2)


@given(
    st.lists(
        st.sampled_from(
            [
                "$",
                "$$",
                "\\text{",
                "}",
                "<b ",
                "<ruby>",
                "x",
                "^",
                "\\frac",
                '"',
                "&lt;i",
                "**",
                "<img>",
                "\\style{a}{",
                "\n",
            ]
        ),
        max_size=9,
    )
)
def test_markup_lets_through_only_its_own_tags(pieces):
    import re

    assert all(
        re.fullmatch(r"m[a-z]+|ruby|b", tag)
        for tag in re.findall(r"</?([^\s>]*)", to_html("".join(pieces)))
    )


def test_prices_are_not_maths():
    assert to_html("It costs $5 or $10 each.") == "It costs $5 or $10 each."


@pytest.mark.full
def test_figures_and_tables_as_files(questions, server, cli):
    server.respond = lambda call: verdict([1, 0])
    exam = drawing_exam(2)
    write(exam, exam.read_text() + "name: art\n")
    markscheme.run(exam, answers="drawn", judge="openai/j", name="50% of_a|b $x$")
    assert (
        cli(
            "report", "--to", "out/r.html", "--figures", "svg", "--tables", "markdown"
        ).out.strip()
        == "out/r.html"
    )
    assert (
        cli(
            "report", "--to", "out/r.html", "--figures", "pdf", "--tables", "latex"
        ).code
        == 0
    )
    files = Path("out/r-files")
    pictures = {
        "exam-leaderboard",
        "exam-heatmap",
        "exam-difficulty",
        "exam-distributions",
        "art-leaderboard",
        "art-dimensions",
    }
    assert {
        path.stem
        for path in files.glob("*.svg")
        if ElementTree.parse(path).getroot().tag.endswith("svg")
    } == pictures
    assert {
        path.stem
        for path in files.glob("*.pdf")
        if path.read_bytes().startswith(b"%PDF")
    } == pictures
    assert (
        r"| 50% of\_a\|b \$x\$ | original |"
        in (files / "art-leaderboard.md").read_text()
    )
    assert (
        r"50\% of\_a\textbar{}b \$x\$ & original &"
        in (files / "art-leaderboard.tex").read_text()
    )
    assert "made-up" in (files / "exam-standing.md").read_text()


def test_a_run_with_nothing_marked_still_has_a_report(show):
    markscheme.run(drawing_exam(1), answers="drawn")
    expect(show(figures="svg").locator(".findings")).to_contain_text(
        "Nothing is marked yet"
    )
