"""An exam's text as HTML: what is rendered, and what stays as it was typed."""

import html
from xml.etree import ElementTree

import pytest

from markscheme.report.markup import reply_to_html, to_html

TABLE = "| Metal | Density |\n| --- | ---: |\n| Iron | 7.9 |\n| Lead | 11.3 |"


def parsed(text):
    return ElementTree.fromstring(f"<div>{to_html(text)}</div>")


def words(element):
    return "".join(element.itertext()).strip()


def cells(page):
    return [[words(cell) for cell in row] for row in page.iter("tr")]


def test_a_table_is_a_table_between_its_paragraphs():
    page = parsed(f"Read the table.\n\n{TABLE}\n\nWhich is denser?")
    assert [child.tag for child in page] == ["p", "table", "p"]
    assert cells(page) == [["Metal", "Density"], ["Iron", "7.9"], ["Lead", "11.3"]]
    assert [words(header) for header in page.iter("th")] == ["Metal", "Density"]


def test_a_table_has_no_inline_style_which_the_served_pages_forbid():
    assert "style" not in to_html(TABLE)


def test_the_bars_of_a_formula_do_not_split_a_cell():
    page = parsed("| f | g |\n| --- | --- |\n| $|x|$ | 2 |")
    assert cells(page) == [["f", "g"], ["|x|", "2"]]
    assert page.find(".//td/math") is not None


def test_a_row_with_more_cells_than_its_header_loses_nothing():
    text = "| a | b |\n| --- | --- |\n| 1 | 2 | extra |"
    assert to_html(text) == text


def test_a_list_is_a_list_and_may_hold_another():
    page = parsed("Take:\n\n- iron\n- lead\n  - molten")
    iron, lead = page.findall("ul/li")
    assert words(iron) == "iron"
    assert words(lead.find("ul/li")) == "molten"


def test_a_numbered_list_keeps_its_own_numbers():
    options = parsed("2) iron\n4) lead").findall("ol/li")
    assert [words(option) for option in options] == ["iron", "lead"]
    assert [option.get("data-sign") for option in options] == ["2)", "4)"]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<a href="https://example.org">here</a>',
        "<img src=x onerror=alert(1)>",
        '<u onclick="alert(1)">',
        "<!-- a comment -->",
        "[here](https://example.org)",
        "[here](javascript:alert(1))",
        "[here]: https://example.org",
        "<https://example.org>",
        "https://example.org",
        "![a cat](https://example.org/cat.png)",
    ],
)
def test_html_links_and_images_stay_text(text):
    assert to_html(text) == html.escape(text)

    in_a_cell = parsed(f"| a |\n| --- |\n| {text} |").find(".//td")
    in_a_list = parsed(f"- {text}").find(".//li/p")
    for element in (in_a_cell, in_a_list):
        assert element.text == text
        assert list(element) == []


@pytest.mark.parametrize("text", ["2*3*4", "Fill in: ___", "> 5", "# of sides"])
def test_signs_that_mean_something_else_in_an_exam_stay_as_typed(text):
    assert to_html(text) == html.escape(text)


def test_options_that_are_blocks_of_code():
    page = parsed("A. ```sh\ngit pull\n```\nB. ```sh\ngit push\n```")
    assert [words(code) for code in page.iter("pre")] == ["git pull", "git push"]


@pytest.mark.parametrize(
    "reply",
    ["2**3 + 3**2", "x ** 2 + y ** 2", r"$\cancel{5} 6$", r"$\sout{5}$", "costs $3-$4"],
)
def test_a_reply_that_rendering_would_falsify_stays_as_written(reply):
    assert reply_to_html(reply) == reply


def test_a_reply_keeps_the_sign_of_a_number():
    assert 'data-sign="#"' in reply_to_html("# of apples = 3")
