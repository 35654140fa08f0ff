"""LaTeX formulas in an exam's text, as MathML with nothing else in it."""

import html
import re
from xml.etree.ElementTree import Element

from markscheme import limits

FORMULA = re.compile(
    r"\$\$(?P<block>.{1,2000}?)\$\$"
    r"|\\\[(?P<bracketed_block>.{1,2000}?)\\\]"
    r"|\\\((?P<bracketed>.{1,500}?)\\\)"
    # As in $x + 1$, and not as in "$5 or $10".
    r"|(?<!\\)\$(?!\s)(?P<inline>[^$\n]{1,500})(?<!\s)\$(?![0-9]+(?:[\s.,]|$))",
    re.S,
)
_ELEMENTS = frozenset({
    "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "ms", "mfrac", "msqrt",
    "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable",
    "mtr", "mtd", "mstyle", "mpadded", "mphantom",
})  # fmt: skip
_ATTRIBUTES = frozenset({
    "display", "mathvariant", "stretchy", "fence", "accent", "columnalign",
    "linethickness",
})  # fmt: skip


def _allowed_mathml(element: Element, depth: int = 0) -> str:
    """The element with only the tags and attributes on our lists.

    The converter passes through whatever `\\text` or `\\href` holds.
    """
    if depth > limits.NESTING:
        raise RecursionError
    if element.tag == "menclose" and "strike" in element.get("notation", ""):
        raise ValueError("Browsers would show what is struck out as if it stood.")
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = ""
    for name, value in element.attrib.items():
        if name in _ATTRIBUTES:
            attributes += f' {name}="{html.escape(value)}"'
    inner = html.escape(html.unescape(element.text or ""))
    for child in element:
        inner += _allowed_mathml(child, depth + 1)
    return f"<{tag}{attributes}>{inner}</{tag}>"


def to_mathml(formula: re.Match[str]) -> str:
    """A match of FORMULA as MathML, or as text where that would not be true to it."""
    from latex2mathml.converter import convert_to_element

    kind = formula.lastgroup or ""
    source = formula[kind].strip()
    has_line_breaks = "\\\\" in source
    if has_line_breaks and "\\begin" not in source:
        source = rf"\begin{{array}}{{l}}{source}\end{{array}}"
    # To LaTeX, the "%" of "50% + 2" starts a comment, which would hide the rest.
    source = re.sub(r"(?<!\\)%", r"\\%", source)
    display = "block" if kind.endswith("block") else "inline"
    try:
        return _allowed_mathml(convert_to_element(source, display=display))
    except Exception:  # the converter has an error class for each way of being broken
        return html.escape(formula[0])


def shortened(text: str, most: int) -> str:
    """The text cut to about so many characters, and never within a formula."""
    for formula in FORMULA.finditer(text):
        if formula.start() < most < formula.end():
            most = formula.end()
    return text if len(text) <= most else f"{text[:most]}…"
