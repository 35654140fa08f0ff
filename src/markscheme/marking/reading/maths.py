"""Reading a mathematical answer out of a reply."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, ReplyText, Stance
from markscheme.marking.reading.final_answer import pick
from markscheme.marking.reading.labels import joining
from markscheme.marking.reading.shapes import ShortShape
from markscheme.notation import values
from markscheme.notation.values import DECIMAL, NAME, NUMBER, SIMPLE

_ATOM = rf"\(?[-±]?(?:√?{DECIMAL}(?:[a-wyzπ](?![a-z])|x(?![a-z]| ?\d)|√\d{{1,9}})?|(?<![A-Za-z])[a-z](?![A-Za-z]))\)?(?:\^-?\d{{1,3}})?"
_OPERATOR = r"(?: ?(?:[-+×*·・/÷xX]|times|かける) ?|\s?= ?|(?=\())"
_EXPRESSION = re.compile(rf"(?<![A-Za-z\d.]){_ATOM}(?:{_OPERATOR}{_ATOM}){{0,60}}")
_GOES_ON = r"(?![\d^]|\.\d| ?[-+×*·/÷=] ?[\d(a-z√]|[a-zπ√(](?![a-z]))"
_UNIT = (
    r" ?(?:%|°(?: ?[CFNSEW](?![a-z]))?|(?:square |cubic |degrees )?"
    r"(?!(?:is|are|or|and|because|since|as|so|not|but|if|in|to|for|of|which|was|with|then)\b)"
    r"[A-Za-zΩμ]{1,14}(?:/[A-Za-z]{1,4})?(?:\^?[23])?|[ァ-ー一-鿿]{1,6}(?<!又)(?<!以外))"
)
_AMOUNT = re.compile(
    rf"(?<![A-Za-z\d.^√±]){NUMBER}(?![\d^]|\.\d)(?P<unit>{_UNIT})?(?P<more>[π√]|:\d)?"
)
_WORKING_BEFORE = re.compile(
    r"(?:[\w.()√^ ]{1,12}[-+×*·/÷] ?){1,9}[\w.()√^]{1,12} ?= ?$|(?<![A-Za-z])[A-Za-z] ?= ?$"
)
_LOOSE = rf"{SIMPLE}[a-z]?"
_TUPLE = re.compile(
    rf"(?:\(? ?(?P<names>{NAME}(?: ?[,、] ?{NAME}){{1,9}}) ?\)? ?= ?|(?<![A-Za-z])点?[A-Z] ?[=:]? ?(?=\())?"
    rf"(?:[(\[] ?(?P<inner>{_LOOSE}(?: ?[,、;] ?{_LOOSE}){{1,9}}) ?[)\]]"
    rf"|(?<![\d.=(,])(?<![=,] )(?P<open>{SIMPLE}(?:[,、] ?{SIMPLE}){{1,9}}){_GOES_ON})"
)
_NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]


def _joined(reply: ReplyText, claims: list[Claim], lists: bool = False) -> list[Claim]:
    """'3 or 4' is one claim with two values. With `lists`, so is '3, 4'."""
    merged: list[Claim] = []
    for claim in claims:
        how = joining(reply, merged[-1].end, claim.start) if merged else None
        gap = reply.text[merged[-1].end : claim.start] if how else ""
        if how and "から" not in gap and (how == "either" or (lists and gap.strip())):
            both = tuple(dict.fromkeys(merged[-1].values[:4] + claim.values))
            merged[-1] = replace(
                merged[-1],
                end=claim.end,
                values=both,
                weak=claim.weak and merged[-1].weak,
            )
        else:
            merged.append(claim)
    return merged


def _settle(
    reply: ReplyText, claims: list[Claim], lists: bool = False
) -> tuple[str, ...]:
    weighed = reply.weigh(_joined(reply, claims, lists))
    # A lone number on a line of working does not outrank a result of the kind that was asked for.
    if any(not claim.weak for claim in weighed):
        weighed = [
            claim
            for claim in weighed
            if not claim.weak or claim.stance == Stance.STATED
        ]
    chosen = pick(reply, weighed, working=True)
    return chosen.values if chosen else ()


def _numbers(reply: ReplyText, question: str) -> Iterator[Claim]:
    given = set(re.findall(DECIMAL, question))
    for match in _AMOUNT.finditer(reply.text):
        before = reply.before(match.start())[-60:]
        if (
            re.match(r" ?[-+×*·/÷=] ?[\d(a-z√]", reply.after(match.end()))
            and "\n" not in match[0]
        ):
            continue
        if re.search(r"[\d)] ?[-+×*·/÷] ?\(?$", before) or (
            match[0][0] in "-+" and re.search(r"[\d)] ?$", before)
        ):
            continue
        working = _WORKING_BEFORE.search(before)
        start = match.start() - (len(working[0].lstrip()) if working else 0)
        if working and (words := re.match(r"(?:[A-Za-z]{2,} )+", working[0].lstrip())):
            start += words.end()
        sign = re.search(r"(?<![\d)] )\b(?:minus|negative) $", before, re.I)
        start -= len(sign[0]) if sign else 0
        currency = next(
            filter(
                None, map(reply.currencies.get, range(match.start(), match.end() + 1))
            ),
            "",
        )
        amount = values.priced(("-" if sign else "") + match[0], currency)
        bound = re.search(
            r"(?:[<>≤≥]|(?:more|less|fewer|greater) than|at (?:least|most)) ?$", before
        )
        value = f"{bound[0]}{amount}" if bound else amount
        echoed = not working and match[0].removesuffix(match["unit"] or "") in given
        yield Claim(
            start,
            match.end(),
            (value,),
            weak=echoed
            and not phrases.AFTER_ENDS_SENTENCE.match(reply.after(match.end())),
        )


def _read_number(reply: ReplyText, shape: ShortShape) -> tuple[str, ...]:
    reply = ReplyText(reply.source, lift_money=True)
    claims = list(_numbers(reply, shape.question))
    if not claims:
        for word in re.finditer(
            rf"(?<![\w-])({'|'.join(_NUMBER_WORDS)})(?=[.!]?$)", reply.text, re.I
        ):
            claims.append(
                Claim(
                    *word.span(),
                    (str(_NUMBER_WORDS.index(word[0].lower())),),
                    weak=True,
                )
            )
    return _settle(reply, claims, lists=True)


def _tuples(reply: ReplyText) -> Iterator[tuple[Claim, list[str]]]:
    for match in _TUPLE.finditer(reply.text):
        members = [
            member.strip()
            for member in re.split("[,、;]", match["inner"] or match["open"])
        ]
        names = re.findall(NAME, match["names"] or "")
        yield (
            Claim(
                *match.span(), tuple(members), weak=bool(match["open"]) and not names
            ),
            names,
        )


def _read_values(reply: ReplyText, shape: ShortShape) -> tuple[str, ...]:
    """Each unknown is read by itself, since working often finds them paragraphs apart."""
    names = list(shape.unknowns)
    if shape.kind == "tuple":
        names = ["x", "y", "z"][: len(names)]
    found: list[tuple[Claim, dict[str, str]]] = []
    for claim, given in _tuples(reply):
        order = given or names
        if len(order) == len(claim.values) and sorted(order) == sorted(names):
            found.append((claim, dict(zip(order, claim.values, strict=True))))
    named = re.compile(
        rf"(?<![A-Za-z\d)/^])(?<![\w)][-+×*])\(?(?P<name>{'|'.join(names)})(?:の値|座標|-coordinate)? ?(?:=|:|は| is )\)? ?"
        rf"(?:(?:[-+×*·/÷()\d. ]|[a-z](?![a-z])){{1,40}}= ?){{0,4}}?(?P<value>±?{SIMPLE}){_GOES_ON}",
        re.I if len({name.lower() for name in names}) == len(names) else 0,
    )
    for match in named.finditer(reply.text):
        bulleted = reply.starts_line(match.start())
        if bulleted or not re.search(r"[-+×*/=] ?$", reply.before(match.start())):
            name = next(
                name
                for name in names
                if name.lower() == match["name"].lower() or name == match["name"]
            )
            found.append((Claim(*match.span(), ()), {name: match["value"]}))
    for match in named.finditer(reply.text):
        if (
            other := re.match(
                rf" ?,? ?{phrases.EITHER} ?({SIMPLE})", reply.after(match.end())
            )
        ) and "から" not in other[0]:
            end = match.end() + other.end()
            found.append(
                (
                    Claim(match.end() + other.start(1), end, ()),
                    {match["name"]: other[1]},
                )
            )
    found.sort(key=lambda pair: pair[0].start)

    runs: list[tuple[Claim, dict[str, tuple[str, ...]]]] = []
    for claim, assigned in found:
        if runs and claim.start < runs[-1][0].end:
            continue
        how = joining(reply, runs[-1][0].end, claim.start) if runs else None
        gap = reply.text[runs[-1][0].end : claim.start] if runs else ""
        fresh = bool(runs) and not set(assigned) & set(runs[-1][1])
        if (how == "either" and "から" not in gap) or (
            fresh and (how or re.fullmatch(r"[,、]?\n[-*・ ]{0,3}", gap))
        ):
            last, held = runs.pop()
            for name, value in assigned.items():
                held[name] = tuple(dict.fromkeys((*held.get(name, ())[:4], value)))
            runs.append((replace(last, end=claim.end), held))
        else:
            runs.append((claim, {name: (value,) for name, value in assigned.items()}))
    weighed = {
        claim.start: claim for claim in reply.weigh([claim for claim, _ in runs])
    }

    answer = {}
    for name in names:
        about = [
            replace(weighed[c.start], values=held[name])
            for c, held in runs
            if name in held and c.start in weighed
        ]
        chosen = pick(reply, about, working=True, elsewhere=list(weighed.values()))
        passing = [
            claim
            for claim in about
            if claim.stance >= Stance.PASSING and not claim.weak
        ]
        if (
            chosen is None
            and passing
            and len({c.values for c in about}) == 1
            and not _withdrawn(reply, passing[-1])
        ):
            chosen = passing[-1]
        if chosen and len(chosen.values) > 1:
            return tuple(f"{name}={value}" for value in chosen.values)
        if chosen:
            answer[name] = chosen.values[0].replace(" ", "")
    if shape.kind == "tuple":
        return (f"({', '.join(answer.values())})",) if len(answer) == len(names) else ()
    return (
        (", ".join(f"{name}={value}" for name, value in answer.items()),)
        if answer
        else ()
    )


def _withdrawn(reply: ReplyText, claim: Claim) -> bool:
    rest = reply.text[claim.end :]
    return reply.refuses or bool(
        phrases.RETRACTS.search(rest)
        or phrases.RETRACTS_LAST.search(rest)
        or reply.unmet_cues([claim])
    )


def _read_arithmetic(reply: ReplyText, shape: ShortShape) -> tuple[str, ...]:
    given = {values.number(found) for found in re.findall(DECIMAL, shape.question)}
    shown = shape.question.replace(" ", "")
    claims = []
    for match in _EXPRESSION.finditer(reply.text):
        text = re.sub(r"\s", "", match[0])
        text = (
            text[1:] if text.count("(") > text.count(")") and text[0] == "(" else text
        )
        text = (
            text[:-1] if text.count(")") > text.count("(") and text[-1] == ")" else text
        )
        text = text[1:-1] if re.fullmatch(r"\([^()]+\)", text) else text
        numeric = [
            (piece, side) for piece in text.split("=") if (side := values.side(piece))
        ]
        if not re.search(r"\d", text):
            continue
        worked = [(piece, side) for piece, side in numeric if not values.is_lone(side)]
        totals = {values.total(side) for _, side in numeric}
        if shape.kind == "product":
            # A product of some number that the question does not name is a step on the way.
            weak = not worked or (
                bool(given) and not totals & given and len(numeric) > 1
            )
            text = worked[-1][0] if worked and len(totals) == 1 else text
        else:
            weak = (
                not worked
                or text in shown
                or not any(len(side) > 1 for _, side in worked)
            )
            text = "=".join(piece for piece, _ in numeric) if len(numeric) > 1 else text
        claims.append(Claim(*match.span(), (text,), weak=weak))
    return _settle(
        reply,
        claims,
        lists=all(claim.weak for claim in claims)
        or (reply.text.count("\n") == 0 and len(reply.text) < 30),
    )


def read_maths(reply: ReplyText, shape: ShortShape) -> tuple[str, ...]:
    """The mathematical answer that a reply gives: one, none, or several for a hedge."""
    if shape.kind == "number":
        return _read_number(reply, shape)
    if shape.kind in ("tuple", "values"):
        return _read_values(reply, shape)
    return _read_arithmetic(reply, shape)
