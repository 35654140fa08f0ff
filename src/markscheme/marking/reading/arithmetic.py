"""Reading an answer whose form is tested: a product, or an equation of numbers."""

import re
from dataclasses import replace
from fractions import Fraction

from markscheme.marking.reading.claims import Claim, Reading
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.marking.reading.shapes import ShortShape
from markscheme.marking.reading.working import result_of
from markscheme.notation import values
from markscheme.notation.values import DECIMAL, Side

_LONGEST_BARE_LIST = 30
"""In a reply of one line and fewer characters than this, "2×3, 1×6" is a hedge."""

_TERM = (
    # "-3", "√2" and "2a". The x of "2x3" is an operator.
    rf"\(?[-±]?(?:√?{DECIMAL}(?:[a-wyzπ](?![a-z])|x(?![a-z]| ?\d)|√\d{{1,9}})?"
    # "n", and a power of any of these.
    r"|(?<![A-Za-z])[a-z](?![A-Za-z]))\)?(?:\^-?\d{1,3})?"
)
_OPERATOR = r"(?: ?(?:[-+×*·・/÷xX]|times|かける) ?|\s?= ?|(?=\())"
# 42 = 2 × 3 × 7
_EXPRESSION = re.compile(rf"(?<![A-Za-z\d.]){_TERM}(?:{_OPERATOR}{_TERM}){{0,60}}")


def read_arithmetic(reply: ReplyText, shape: ShortShape) -> Reading:
    """The expression that a reply gives: one, none, or several for a hedge."""
    in_question = set(map(values.number, re.findall(DECIMAL, shape.question)))
    question = shape.question.replace(" ", "")
    claims = []
    for match in _EXPRESSION.finditer(reply.text):
        text = _without_outer_brackets(re.sub(r"\s", "", match[0]))
        if not re.search(r"\d", text):
            continue
        claim = Claim(*match.span(), (text,))
        if shape.kind == "product":
            claims.append(_as_product(claim, in_question))
        else:
            claims.append(_as_equation(claim, question))

    is_bare = "\n" not in reply.text and len(reply.text) < _LONGEST_BARE_LIST
    lists = is_bare or all(claim.weak for claim in claims)
    return result_of(reply, claims, lists)


def _without_outer_brackets(text: str) -> str:
    """Drops brackets that belong to the sentence, as in "the product (2×3)"."""
    if text.count("(") > text.count(")"):
        text = text.removeprefix("(")
    if text.count(")") > text.count("("):
        text = text.removesuffix(")")
    if re.fullmatch(r"\([^()]+\)", text):
        return text[1:-1]
    return text


def _numeric_sides(text: str) -> list[tuple[str, Side]]:
    """The sides of an equation that hold only numbers, as written and as parsed."""
    sides = []
    for written in text.split("="):
        if side := values.side(written):
            sides.append((written, side))
    return sides


def _as_product(claim: Claim, in_question: set[Fraction | None]) -> Claim:
    """Takes "42 = 2×21 = 2×3×7" as its last product."""
    sides = _numeric_sides(claim.values[0])
    products = [written for written, side in sides if not values.is_lone(side)]
    if not products:
        return replace(claim, weak=True)
    totals = {values.total(side) for _, side in sides}
    # "21 = 3×7", where the question asks about 42, is a step on the way.
    is_step = len(sides) > 1 and bool(in_question) and totals.isdisjoint(in_question)
    if len(totals) > 1:
        return replace(claim, weak=is_step)
    return replace(claim, values=(products[-1],), weak=is_step)


def _as_equation(claim: Claim, question: str) -> Claim:
    """Takes "n = 4+2 = 6" as its sides that are numbers."""
    (text,) = claim.values
    sides = _numeric_sides(text)
    has_sum = any(len(side) > 1 for _, side in sides)
    weak = not has_sum or text in question
    if len(sides) > 1:
        text = "=".join(written for written, _ in sides)
    return replace(claim, values=(text,), weak=weak)
