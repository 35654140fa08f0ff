"""An exam's text, or a reply, as HTML.

Tables, lists, code, bold, maths and ruby are rendered. Everything else stays as it was
typed: in an exam, `2*3*4` is a product, `___` a blank, and `> 5` no quotation. A reply
also has its headings, rules and inline code rendered, and never a link or an image.
"""

import html
import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from markscheme.report.formulas import FORMULA, to_mathml

# While Markdown is parsed, a formula stands as its number between these two marks, so
# that the bars of |x| cannot split a table's cell. Unicode gives neither a meaning.
_OPEN = "\ufdd0"
_CLOSE = "\ufdd1"
_STAND_IN = re.compile(rf"{_OPEN}(\d+){_CLOSE}")

_RUBY = re.compile(r"\n?(<ruby>.{1,600}?</ruby>)\n?", re.S)
# The "A. " of an option that is a block of code, whose fence must start a line
_CODE_AFTER_LABEL = re.compile(r"^([A-Z]\.) (?=```[^`\n]*$)", re.M)
_ALLOWED_TAG = re.compile(r"&lt;(/?(?:ruby|rt|rp|sub|sup|u))&gt;")
# Markdown's own rule finds no bold in Japanese such as **「あ」**は. 2**3 is a power.
_BOLD = re.compile(r"(?<![A-Za-z0-9)])\*\*(?!\s)([^*\n]{1,300})\*\*")
_DISPLAYED = re.compile(r'(?:(?<!\s)\s+)?(<math display="block">.*?</math>)\s*', re.S)

_LONGEST_RENDERED_REPLY = 100_000

Formulas = list[re.Match[str]]


def _render_text(
    _: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]
) -> str:
    text = _ALLOWED_TAG.sub(r"<\1>", html.escape(tokens[index].content))
    text = _BOLD.sub(r"<b>\1</b>", text)
    text = _STAND_IN.sub(lambda at: to_mathml(env["formulas"][int(at[1])]), text)
    # A displayed formula makes its own line breaks.
    return _DISPLAYED.sub(r"\1", text)


def _markdown(*rules: str) -> MarkdownIt:
    markdown = MarkdownIt("zero").enable(["table", "list", "fence", *rules])
    markdown.add_render_rule("text", _render_text)
    return markdown


_OF_EXAMS = _markdown()
_OF_REPLIES = _markdown("heading", "backticks", "hr")


def _with_stand_ins(text: str) -> tuple[str, Formulas]:
    formulas: Formulas = []

    def stand_in(formula: re.Match[str]) -> str:
        formulas.append(formula)
        return f"{_OPEN}{len(formulas) - 1}{_CLOSE}"

    return FORMULA.sub(stand_in, text.replace(_OPEN, "").replace(_CLOSE, "")), formulas


def _loses_words(text: str, tokens: Sequence[Token]) -> bool:
    """Whether parsing dropped anything, such as a row's cells beyond the header's."""
    parsed = "".join(token.info + token.content for token in tokens)
    return len(re.findall(r"\w", parsed)) < len(re.findall(r"\w", text))


def _adjust(token: Token) -> None:
    """Fits a block to our pages, which allow no inline styles."""
    token.hidden = False
    token.attrs.clear()
    if token.type == "list_item_open":
        # An item keeps its own sign or number. Options may skip one, and a dash
        # may be a minus.
        token.attrSet("data-sign", token.info + token.markup)
        if token.info:
            token.attrSet("value", token.info)
    elif token.type == "fence":
        token.info = ""
    elif token.type.startswith("heading"):
        token.tag = "h5"
        if token.markup == "#":
            # It may be the "number" of "# of apples".
            token.attrSet("data-sign", token.markup)


def _rendered(text: str, markdown: MarkdownIt) -> str:
    text = _RUBY.sub(lambda ruby: re.sub(r"\n|</?rb>", "", ruby[1]), text)
    text = _CODE_AFTER_LABEL.sub(r"\1\n", text)
    text, formulas = _with_stand_ins(re.sub(r"\n\s*\n", "\n\n", text))
    env = {"formulas": formulas}
    tokens = markdown.parse(text)
    is_plain = all(token.tag in ("p", "") for token in tokens)
    if is_plain or _loses_words(text, tokens):
        rendered = markdown.renderInline(text, env)
    else:
        for token in tokens:
            _adjust(token)
        rendered = markdown.renderer.render(tokens, markdown.options, env)
    # What looked like a formula inside code is code.
    return _STAND_IN.sub(lambda at: html.escape(formulas[int(at[1])][0]), rendered)


def to_html(text: str) -> str:
    """The text as HTML. With no table, list or code, it has no paragraph tags."""
    return _rendered(text, _OF_EXAMS)


def reply_to_html(reply: str) -> str:
    """A reply as HTML. One that would take long to render is only escaped."""
    if len(reply) > _LONGEST_RENDERED_REPLY:
        return html.escape(reply)
    return _rendered(reply, _OF_REPLIES)
