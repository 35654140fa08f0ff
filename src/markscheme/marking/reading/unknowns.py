"""Reading the values of several unknowns, such as "x = 2, y = 3" or "(2, 3)"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, Reading, Stance, unmet_cues, weigh
from markscheme.marking.reading.final_answer import pick
from markscheme.marking.reading.joins import MOST_HEDGED, joining
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.marking.reading.shapes import ShortShape
from markscheme.marking.reading.working import FROM
from markscheme.notation.values import NAME, SIMPLE

_COORDINATES = ["x", "y", "z"]
_POINT = re.compile(r"coordinates|ordered pair|座標|坐标", re.I)
_INTERVAL = re.compile(r"interval|range|domain|inequalit|範囲|変域|区间|范围", re.I)

# The 2 of "x = 2y" and "x = 2 + 1" is not the whole value.
_VALUE_ENDS = r"(?![\d^]|\.\d| ?[-+×*·/÷=] ?[\d(a-z√]|[a-zπ√(](?![a-z]))"
_MEMBER = rf"{SIMPLE}[a-z]?"
_TUPLE = re.compile(
    # It may be named, as in "(x, y) = (2, 3)" and "P(2, 3)".
    rf"(?:\(? ?(?P<names>{NAME}(?: ?[,、] ?{NAME}){{1,9}}) ?\)? ?= ?"
    r"|(?<![A-Za-z])点?[A-Z] ?[=:]? ?(?=\())?"
    # (2, 3)
    rf"(?:[(\[] ?(?P<inner>{_MEMBER}(?: ?[,、;] ?{_MEMBER}){{1,9}}) ?[)\]]"
    # 2, 3
    rf"|(?<![\d.=(,])(?<![=,] )(?P<open>{SIMPLE}(?:[,、] ?{SIMPLE}){{1,9}})"
    rf"{_VALUE_ENDS})"
)
# "2 + x = 5" does not say that x is 5.
_OPERATOR_BEFORE = re.compile(r"[-+×*/=] ?$")
# The end of "x = 2 or 3".
_OR_ANOTHER = re.compile(rf" ?,? ?{phrases.EITHER} ?({SIMPLE})")
_NEXT_LINE = re.compile(r"[,、]?\n[-*・ ]{0,3}")


@dataclass(frozen=True)
class _Assignment:
    """A stretch of a reply that gives values to some of the unknowns."""

    claim: Claim
    values: dict[str, tuple[str, ...]]
    """By unknown. There are several where the reply hedges."""


def read_unknowns(reply: ReplyText, shape: ShortShape) -> Reading:
    """The values that a reply gives, as one answer, none, or several for a hedge.

    Each unknown is read by itself, since working often finds them paragraphs apart.
    """
    names = list(shape.unknowns)
    if shape.kind == "tuple":
        names = _COORDINATES[: len(names)]
    found = [*_tuples(reply, names), *_equations(reply, names)]
    found.sort(key=lambda each: each.claim.start)
    assignments = _joined(reply, found)
    claims = weigh(reply, [each.claim for each in assignments])
    weighed = {claim.start: claim for claim in claims}

    answer = {}
    sure = True
    for name in names:
        about = []
        for each in assignments:
            if name in each.values and each.claim.start in weighed:
                about.append(
                    replace(weighed[each.claim.start], values=each.values[name])
                )
        chosen = pick(reply, about, working=True, elsewhere=list(weighed.values()))
        chosen = chosen or _only_value(reply, about)
        if chosen and len(chosen.values) > 1:
            return Reading(tuple(f"{name}={value}" for value in chosen.values))
        if chosen:
            answer[name] = chosen.values[0].replace(" ", "")
        sure = sure and chosen is not None and chosen.sure

    if shape.kind == "tuple" and len(answer) == len(names):
        return Reading((_in_its_brackets(reply, list(answer.values())),), sure)
    if shape.kind == "tuple" or not answer:
        return Reading()
    named = ", ".join(f"{name}={value}" for name, value in answer.items())
    return Reading((named,), sure)


def asks_for_point(question: str) -> bool:
    """Whether a pair of numbers that answers this question cannot be an interval."""
    return bool(_POINT.search(question)) and not _INTERVAL.search(question)


def _in_its_brackets(reply: ReplyText, members: list[str]) -> str:
    """A tuple in the brackets that it last had, since [0, 3] is not (0, 3)."""
    opening, closing = "()"
    if asks_for_point(reply.question):
        return opening + ", ".join(members) + closing
    for match in _TUPLE.finditer(reply.text):
        inner = (match["inner"] or "").replace(" ", "")
        if re.split("[,、;]", inner) == members:
            opening = match[0][: match.start("inner") - match.start()].rstrip()[-1]
            closing = match[0][-1]
    return opening + ", ".join(members) + closing


def _tuples(reply: ReplyText, names: list[str]) -> Iterator[_Assignment]:
    """Finds "(2, 3)" and "(y, x) = (3, 2)"."""
    for match in _TUPLE.finditer(reply.text):
        members = re.split("[,、;]", match["inner"] or match["open"])
        own_names = re.findall(NAME, match["names"] or "")
        order = own_names or names
        if len(order) != len(members) or sorted(order) != sorted(names):
            continue
        values: dict[str, tuple[str, ...]] = {}
        for name, member in zip(order, members, strict=True):
            values[name] = (member.strip(),)
        weak = bool(match["open"]) and not own_names
        yield _Assignment(Claim(*match.span(), (), weak=weak), values)


def _equation_pattern(names: list[str]) -> re.Pattern[str]:
    differ_by_case = len(set(map(str.lower, names))) < len(names)
    return re.compile(
        # "x =" or "xの値は", but not "2x ="
        rf"(?<![A-Za-z\d)/^])(?<![\w)][-+×*])\(?(?P<name>{'|'.join(names)})"
        r"(?:の値|座標|-coordinate)? ?(?:=|:|は| is )\)? ?"
        # Steps may come before the value, as in "x = 6 ÷ 3 = 2".
        r"(?:(?:[-+×*·/÷()\d. ]|[a-z](?![a-z])){1,40}= ?){0,4}?"
        rf"(?P<value>±?{SIMPLE}){_VALUE_ENDS}",
        re.NOFLAG if differ_by_case else re.I,
    )


def _equations(reply: ReplyText, names: list[str]) -> list[_Assignment]:
    """Finds "x = 2", and both values of "x = 2 or 3"."""
    found = []
    alternatives = []
    for match in _equation_pattern(names).finditer(reply.text):
        start, end = match.span()
        # At the start of a line, a dash is a bullet.
        if reply.starts_line(start) or not _OPERATOR_BEFORE.search(reply.before(start)):
            same = [name for name in names if name.lower() == match["name"].lower()]
            found.append(
                _Assignment(Claim(start, end, ()), {same[0]: (match["value"],)})
            )
        other = _OR_ANOTHER.match(reply.after(end))
        if other and FROM not in other[0]:
            claim = Claim(end + other.start(1), end + other.end(), ())
            alternatives.append(_Assignment(claim, {match["name"]: (other[1],)}))
    return found + alternatives


def _goes_with(reply: ReplyText, last: _Assignment, following: _Assignment) -> bool:
    """As in "x = 2 or x = 3", and in "x = 2, y = 3" on one line or two."""
    join = joining(reply, last.claim.end, following.claim.start)
    gap = reply.text[last.claim.end : following.claim.start]
    if join == "either" and FROM not in gap:
        return True
    is_about_others = last.values.keys().isdisjoint(following.values)
    return is_about_others and bool(join or _NEXT_LINE.fullmatch(gap))


def _joined(reply: ReplyText, found: list[_Assignment]) -> list[_Assignment]:
    merged = found[:1]
    for each in found[1:]:
        last = merged[-1]
        if each.claim.start < last.claim.end:
            continue
        if not _goes_with(reply, last, each):
            merged.append(each)
            continue
        values = dict(last.values)
        for name, given in each.values.items():
            earlier = values.get(name, ())[:MOST_HEDGED]
            values[name] = tuple(dict.fromkeys(earlier + given))
        merged[-1] = _Assignment(replace(last.claim, end=each.claim.end), values)
    return merged


def _only_value(reply: ReplyText, about: list[Claim]) -> Claim | None:
    """An unknown's one value, given in passing: "Putting x = 2 in gives y = 3"."""
    passing = []
    for claim in about:
        if claim.stance >= Stance.PASSING and not claim.weak:
            passing.append(claim)
    if not passing or len({claim.values for claim in about}) > 1 or reply.refuses:
        return None
    last = passing[-1]
    rest = reply.text[last.end :]
    if phrases.RETRACTS.search(rest) or phrases.RETRACTS_LAST.search(rest):
        return None
    return None if unmet_cues(reply, [last]) else last
