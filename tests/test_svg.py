import io

import numpy as np
import pytest
from helpers import drawing_exam, picture, rows, write
from PIL import Image

import markscheme
from markscheme import limits, svg


def drawn(inner, root='viewBox="0 0 200 100"'):
    return np.asarray(
        Image.open(
            io.BytesIO(
                svg.render(f"Here is an <svg>:\n```svg\n<svg {root}>{inner}</svg>\n```")
            )
        ).convert("L")
    )


def ink(inner, **root):
    return int((drawn(inner, **root) < 128).sum())


@pytest.mark.parametrize(
    "style",
    [
        "",
        'font-family="Arial"',
        'font-family="serif"',
        'font-family="monospace"',
        "style=\"font: italic bold 16px 'No Such'\"",
    ],
)
def test_labels_are_drawn_in_any_font(style):
    assert (
        ink(f'<text x="9" y="50" {style}>cell wall α</text>')
        > 2 * ink(f'<text x="9" y="50" {style}>cell</text>')
        > 0
    )


def test_html_entities_and_embedded_html_keep_their_words():
    assert np.array_equal(
        drawn('<text y="50">90&deg; &lt; x</text>'),
        drawn('<text y="50">90° &#60; x</text>'),
    )
    assert (
        ink('<foreignObject width="200" height="100"><div>label</div></foreignObject>')
        > 0
    )


def test_sizes_in_any_unit():
    assert (
        drawn("<rect width='5' height='5'/>", root='width="4cm" height="8cm"').shape[0]
        == svg.SIDE
    )


def test_no_file_or_address_is_read(tmp_path, server):
    secret = write(tmp_path / "secret.png", picture("black"))
    for target in (secret, secret.as_uri(), f"{server.url}/openai/x.png"):
        assert (
            ink(
                f'<image href="{target}" width="99" height="99"/><g><image xlink:href="{target}" width="99" height="99"/></g>'
            )
            == 0
        )
        assert (
            ink(
                f'<filter id="f"><feImage href="{target}"/></filter><rect width="99" height="99" fill="white" filter="url(#f)"/>'
            )
            == 0
        )
    with pytest.raises(svg.BrokenSvg):
        svg.render(
            f'<!DOCTYPE svg [<!ENTITY x_y SYSTEM "{secret}">]><svg><text>&x_y;</text></svg>'
        )
    assert server.seen_headers == []


@pytest.mark.parametrize(
    "inner", ["<g>", "<text>a & b</text>", "<g>" * 500 + "</g>" * 500], ids=range(3)
)
def test_broken_svg(inner):
    with pytest.raises(svg.BrokenSvg):
        drawn(inner)


def test_a_drawing_that_never_ends_is_cut_short(monkeypatch):
    monkeypatch.setattr(limits, "SVG_SECONDS", 1)
    with pytest.raises(svg.BrokenSvg):
        drawn(
            '<filter id="f"><feTurbulence baseFrequency="9" numOctaves="99999"/></filter><rect width="200" height="100" filter="url(#f)"/>'
        )


def test_broken_svg_is_unreadable_but_a_missing_font_is_not_the_candidates_fault(
    server, monkeypatch
):
    monkeypatch.setattr(svg, "_system_has", lambda char: False)
    server.respond = lambda call: (
        "<svg><rect"
        if "1" in call.text[:11]
        else '<svg viewBox="0 0 9 9"><text y="5">水</text></svg>'
    )
    run = {
        "exam": drawing_exam(2),
        "model": "openai/m",
        "model_options": {"draw": "svg"},
    }
    markscheme.run(**run)
    assert rows("status", "outcome", "relaxed") == [
        ("marked", "unreadable", 0),
        ("failed", None, None),
    ]
    monkeypatch.setattr(svg, "_system_has", lambda char: True)
    markscheme.run(**run)
    assert (rows("status")[1], len(server.calls)) == (("pending",), 2)


def test_labels_are_drawn_in_a_system_font_where_dejavu_is_absent(monkeypatch):
    monkeypatch.setattr(svg, "_fonts", list)
    assert drawn('<text x="5" y="30" font-family="Nosuch">Label</text>').min() < 50
