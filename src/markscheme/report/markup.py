"""An exam's text as HTML: maths, ruby and bold are rendered, and everything else stays text."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from markscheme import limits

_MATHS = re.compile(
    r"\$\$(.{1,2000}?)\$\$|\\\[(.{1,2000}?)\\\]|\\\((.{1,500}?)\\\)|(?<!\\)\$(?!\s)([^$\n]{1,500})(?<!\s)\$(?![0-9]+[\s.,])",
    re.S,
)
_ELEMENTS = frozenset({
    "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "ms", "mfrac", "msqrt", "mroot", "msub", "msup", "msubsup",
    "munder", "mover", "munderover", "mtable", "mtr", "mtd", "mstyle", "mpadded", "mphantom",
})  # fmt: skip
_ATTRIBUTES = frozenset(
    {
        "display",
        "mathvariant",
        "stretchy",
        "fence",
        "accent",
        "columnalign",
        "linethickness",
    }
)


def _mathml(element: Element, depth: int = 0) -> str:
    """Written out here, since the converter passes through whatever `\\text` or `\\href` holds."""
    if depth > limits.NESTING:
        raise RecursionError
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = "".join(
        f' {name}="{html.escape(value)}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES
    )
    inner = html.escape(html.unescape(element.text or "")) + "".join(
        _mathml(child, depth + 1) for child in element
    )
    return f"<{tag}{attributes}>{inner}</{tag}>"


def _formula(match: re.Match[str]) -> str:
    source, block = match[match.lastindex or 1].strip(), (match.lastindex or 1) <= 2
    if "\\\\" in source and "\\begin" not in source:
        source = rf"\begin{{array}}{{l}}{source}\end{{array}}"
    try:
        return _mathml(
            convert_to_element(source, display="block" if block else "inline")
        )
    except (
        Exception
    ):  # the converter has an error class for each way that LaTeX can be broken
        return html.escape(match[0])


def _prose(text: str) -> str:
    text = re.sub(
        r"\n?(<ruby>.{1,600}?</ruby>)\n?",
        lambda ruby: re.sub(r"\n|</?rb>", "", ruby[1]),
        text,
        flags=re.S,
    )
    text = re.sub(r"&lt;(/?(?:ruby|rt|rp|sub|sup|u))&gt;", r"<\1>", html.escape(text))
    return re.sub(r"\*\*([^*\n]{1,300})\*\*", r"<b>\1</b>", text)


def to_html(text: str) -> str:
    pieces, position = [], 0
    text = re.sub(r"\n\s*\n", "\n\n", text)
    for match in _MATHS.finditer(text):
        pieces += [_prose(text[position : match.start()]), _formula(match)]
        position = match.end()
    joined = "".join([*pieces, _prose(text[position:])])
    # A displayed formula makes its own line breaks.
    return re.sub(
        r'\s*(<math display="block">.*?</math>)\s*', r"\1", joined, flags=re.S
    )
