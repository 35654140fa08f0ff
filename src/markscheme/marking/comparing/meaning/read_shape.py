"""Reading a tidy text as a shape, from its loosest signs to its tightest."""

import re
from itertools import product

from markscheme.marking.comparing.meaning.read_value import read_value, without_unit
from markscheme.marking.comparing.meaning.shapes import (
    Combined,
    Listed,
    Named,
    Ordered,
    Ratio,
    Relation,
    Restated,
    Shape,
    Unread,
    Unsure,
    Value,
    Within,
)
from markscheme.notation.formulas import is_enclosed, split_outside_brackets

_JOINERS = [
    (",", re.compile(r";")),
    ("or", re.compile(r",? ?\bor\b")),
    ("and", re.compile(r",? ?\band\b")),
    (",", re.compile(r",")),
]
_COMMA = re.compile("[,;]")
_MEMBERSHIP = re.compile(r"[∈∉]|(?<=^[a-z]) in (?=[\[(⦃{])")
_RELATION = re.compile("[=≈<>≤≥≠]")
_SET_SIGNS = [
    # The minus of "ℝ - {1}", and the backslash of "ℝ \ {1}", which is a space by now
    ("∖", re.compile(r"∖|(?<=[ℝ⦄\])]) ?- ?(?=⦃)|(?<=ℝ) ?[- ] ?(?=[{⦃(\[])")),
    ("∪", re.compile("∪")),
    ("∩", re.compile("∩")),
]
# <1, 2>
_ASCII_VECTOR = re.compile("^<([^<>]*,[^<>]*)>$")
_COLON = re.compile(":")
# {x ∈ ℝ | x > 2}
_SET_BUILDER = re.compile(r"([A-Za-zα-ω]) ?(?:∈ ?ℝ)? ?[|:] ?(.*[=<>≤≥≠∈].*)")
_LETTER = r"[A-Za-zΑ-Ωα-ορ-ω]"
_NAME = re.compile(
    rf"{_LETTER}(?: ?_ ?(?:\{{[^{{}}]*\}}|\w+)|\d)?"  # x, a_{n} or x1
    r"(?:'+|\^\{?-1\}?)?(?: ?\([^()]*\))?"  # and then as in f'(x) or P(A)
    r"|(?:m? ?∠ ?|Δ ?)\w{1,3}|[A-Z]{2,4}|\|\w\w?\|"  # ∠ABC, AB or |z|
    r"|\\(?:overline|vec|hat|overrightarrow) ?\{\w+\}"  # \vec{v}
    r"|\\?(?:sin|cos|tan) ?(?:∠ ?)?[A-Zα-ορ-ω]{1,3}"  # sin A
    r"|d\w/d\w|\\frac\{d ?\w\}\{d ?\w\}"  # dy/dx
    r"|(?!not )[A-Za-z]{3,}(?: [A-Za-z]{2,}){0,3}"  # Total area
)
_PHRASES = [
    (r"ℝ|(?:all|any) real(?: number| value)?s?", "(-∞,∞)"),
    (r"ℝ ?[\^_] ?\{?\+\}?|(?:all )?positive real(?: number)?s", "(0,∞)"),
    (r"infinitely many|infinite", "∞"),
]
_NOTHING = re.compile(
    r"∅|\{\}|(?:the )?empty set|no (?:real )?(?:solution|root)s?", re.I
)
# \frac{1}{2}⟨2,4⟩
_SCALED_MATRIX = re.compile(r"([^⟨]+?) ?\*? ?(⟨.*⟩)")
_MOST_PLUS_MINUS = 3
_MOST_SIDES = 12


def _split(text: str, sign: re.Pattern[str]) -> list[str]:
    return split_outside_brackets(text, sign)[::2]


def _plain_name(name: str) -> str:
    return re.sub("[ {}_]", "", name)


def _list(members: list[Shape], joiner: str) -> Shape:
    """Members as one shape. Values for several names, `x = 1, y = 2`, are a tuple."""
    flat: list[Shape] = []
    for member in members:
        # "1, 2 or 3" is one list, but "x > 0 and x < 1 or x > 2" is not.
        if isinstance(member, Listed) and member.joiner != "{}":
            if not any(isinstance(each, Relation) for each in member.members):
                flat += member.members
                continue
        flat.append(member)
    named = [member for member in flat if isinstance(member, Named)]
    names = [member.name for member in named]
    size = len(set(names))
    if len(named) < len(flat) or size < 2 or joiner == "or":
        return Listed(tuple(flat), joiner)
    if size == len(names):
        shapes = tuple(member.shape for member in named)
        return Ordered(shapes, "", tuple(names))
    # x = 1, y = 2 and x = 3, y = 4
    if names == names[:size] * (len(names) // size):
        starts = range(0, len(flat), size)
        return Listed(tuple(_list(flat[at : at + size], ",") for at in starts), ",")
    return Listed(tuple(flat), joiner)


def _both_signs(text: str) -> Shape:
    """`1 ± √2` as a list of two."""
    count = text.count("±")
    if "∓" in text or count == 1:
        upper = text.replace("±", "+").replace("∓", "-")
        lower = text.replace("±", "-").replace("∓", "+")
        both = Listed((read_shape(upper), read_shape(lower)), ",")
        # 9.8 ± 0.1 is more likely a measurement.
        return Unsure(both) if re.search(r"\d ?± ?\d*\.\d", text) else both
    if count > _MOST_PLUS_MINUS:
        return Unread(text)
    members = []
    for signs in product("+-", repeat=count):
        chosen = text
        for sign in signs:
            chosen = chosen.replace("±", sign, 1)
        members.append(read_shape(chosen))
    # The signs of (±1, ±2) may or may not go together.
    return Unsure(Listed(tuple(members), ","))


def _set(inside: str) -> Shape:
    """What a set's braces hold."""
    if builder := _SET_BUILDER.fullmatch(inside):
        return Within(builder[1], read_shape(builder[2]))
    shape = read_shape(inside)
    if isinstance(shape, Listed) and shape.joiner != "{}":
        return Listed(shape.members, "{}")
    return Listed((shape,), "{}")


def _equation(sides: list[str]) -> Shape | None:
    """What is joined by `=` or `≈`, where it names or restates a value."""
    first, *rest = sides
    if is_enclosed(first) and len(rest) == 1:
        names = _split(first[1:-1], _COMMA)
        given = read_shape(rest[0])
        if len(names) > 1 and all(map(_NAME.fullmatch, names)):
            if isinstance(given, Ordered) and len(given.members) == len(names):
                plain_names = tuple(map(_plain_name, names))
                return Ordered(given.members, given.brackets, plain_names)
    if _NAME.fullmatch(first):
        name = _plain_name(first)
        shape = read_shape("=".join(rest))
        # x = y = 1
        if isinstance(shape, Named):
            return Ordered((shape.shape, shape.shape), "", (name, shape.name))
        if isinstance(shape, Ordered) and not shape.brackets:
            members = (shape.members[0], *shape.members)
            return Ordered(members, "", (name, *shape.names))
        # "x = 2x - 3" names nothing.
        if not (isinstance(shape, Value) and first in shape.variables):
            return Named(name, shape)
    forms = []
    for side in sides:
        value = read_value(side)
        if value is None or value.variables:
            return None
        forms.append(value)
    return Restated(tuple(forms))


def _relation(pieces: list[str], text: str) -> Shape:
    sides, signs = pieces[::2], pieces[1::2]
    if len(sides) > _MOST_SIDES:
        return Unread(text)
    if set(signs) <= {"=", "≈"}:
        # "≈ 3.14"
        if not sides[0]:
            return read_shape("=".join(sides[1:]))
        if shape := _equation(sides):
            return shape
    values = []
    for side in sides:
        value = without_unit(side)
        # The s of "2s < 5" is a variable, but "x > 5 cm" has a unit.
        amount = read_value(side)
        if amount and amount.unit and not re.fullmatch(" ?[A-Za-z]", amount.unit_text):
            value = amount
        if value is None:
            return Unread(text)
        values.append(value)
    return Relation(tuple(values), tuple(signs))


def _bracketed(text: str) -> Shape | None:
    """A tuple, an interval or a matrix. `(x + 1)` is none of them."""
    pieces = _split(text[1:-1], _COMMA)
    brackets = text[0] + text[-1]
    if len(pieces) > 1 or text[0] == "⟨":
        members = [read_shape(piece) for piece in pieces]
        # (x = 1, y = 2)
        if all(isinstance(member, Named) for member in members):
            return _list(members, ",")
        return Ordered(tuple(members), brackets)
    # The brackets round an array, or round one of several conditions
    if brackets in ("()", "[]") and re.search("[⟨=<>≤≥]", text):
        return read_shape(pieces[0])
    return None


def read_shape(text: str) -> Shape:
    """The shape of a tidy text. What is not understood is kept in it as `Unread`."""
    text = _ASCII_VECTOR.sub(r"⟨\1⟩", text.strip())
    for joiner, sign in _JOINERS:
        pieces = _split(text, sign)
        if len(pieces) > 1:
            return _list([read_shape(piece) for piece in pieces], joiner)
    if _NOTHING.fullmatch(text):
        return Listed((), "{}")
    for phrase, meaning in _PHRASES:
        if re.fullmatch(phrase, text, re.I):
            return read_shape(meaning)
    if is_enclosed(text) and text[0] in "⦃{":
        return _set(text[1:-1])

    pieces = split_outside_brackets(text, _MEMBERSHIP)
    if len(pieces) == 3:
        name, sign_text, where = pieces
        shape = read_shape(where)
        if sign_text == "∉":
            shape = Combined((read_shape("ℝ"), shape), "∖")
        return Within(_plain_name(name), shape)
    for name, sign in _SET_SIGNS:
        pieces = _split(text, sign)
        if len(pieces) > 1 and len(_split(pieces[0], _RELATION)) == 1:
            return Combined(tuple(map(read_shape, pieces)), name)
    if "±" in text or "∓" in text:
        return _both_signs(text)
    pieces = split_outside_brackets(text, _RELATION)
    if len(pieces) > 1:
        return _relation(pieces, text)
    pieces = _split(text, _COLON)
    if len(pieces) > 1:
        parts = [part for part in map(without_unit, pieces) if part]
        return Ratio(tuple(parts)) if len(parts) == len(pieces) else Unread(text)
    if is_enclosed(text) and (bracketed := _bracketed(text)):
        return bracketed
    if scaled := _SCALED_MATRIX.fullmatch(text):
        factor, matrix = scaled.groups()
        if without_unit(factor):
            entries = re.sub("[^⟨⟩,]+", lambda entry: f"({factor})({entry[0]})", matrix)
            return read_shape(entries)
    return read_value(text) or Unread(text)
