"""Which of the things that a reply mentions it gives as its answer.

Each format finds its own candidates (labels, numbers, phrases). This module weighs the words round
them and picks one, or none. It never sees the key.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

from markscheme.marking import phrases
from markscheme.notation.plain import Span, to_plain

_WINDOW = 160
# In a very long reply, the passing mentions between its opening and its close decide nothing.
_FIRST, _LAST = 100, 1000
_ANSWER_FIELD = re.compile(r"(?:final[ _]?)?(?:answers?|choice)|答え?|解答|回答", re.I)
_SENTENCE_END = re.compile(r"[。\n!?]|\.(?!\d)")


class Stance(IntEnum):
    REJECTED = 0
    DOUBTED = 1
    PASSING = 2
    CONCLUDED = 3
    """Ends a sentence such as 'it is B'."""
    LEADING = 4
    """Opens a line that goes on."""
    CHOSEN = 5
    """'B is correct', 'I pick B'."""
    THEREFORE = 6
    ALONE = 7
    """Is all of a line."""
    STATED = 8
    """Follows 'Answer:' or the like, or is boxed."""


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    values: tuple[str, ...]
    """More than one where the reply hedges; none where it names something that is not on offer."""
    weak: bool = False
    """Likely to be an ordinary word or working, unless the reply says otherwise."""
    named: bool = False
    """Follows the name of its blank."""
    stance: Stance = Stance.PASSING
    stressed: bool = False


def _json_answer(source: str) -> str | None:
    start, end = source.find("{"), source.rfind("}")
    if start < 0 or source[end + 1 :].strip("`\n "):
        return None
    try:
        data = json.loads(source[start : end + 1], strict=False, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None
    given = next((value for name, value in data.items() if _ANSWER_FIELD.fullmatch(name)), None)
    if isinstance(given, dict):
        return "Answer: " + ", ".join(f"{name}: {value}" for name, value in given.items())
    if isinstance(given, list):
        return "Answer: " + ", ".join(map(str, given))
    return None if given is None else f"Answer: {given}"


def _within(spans: Sequence[Span], start: int, end: int) -> bool:
    index = bisect_right(spans, (start + 1, 1 << 62)) - 1
    return index >= 0 and start < spans[index][1] and end > spans[index][0]


class Passage:
    """A reply in plain text, with the places where it announces an answer."""

    def __init__(self, source: str) -> None:
        plain = to_plain(_json_answer(source) or source)
        self.text, self.stressed, self.boxed = plain.text, plain.stressed, plain.boxed
        self.cues = list(phrases.CUE.finditer(self.text))
        self._cue_spans = [(cue.start() + 1, cue.end() + 1) for cue in self.cues]
        self.refuses = bool(phrases.REFUSES.search(self.text))

    def before(self, position: int) -> str:
        return self.text[max(0, position - _WINDOW) : position]

    def after(self, position: int) -> str:
        rest = self.text[position : position + _WINDOW]
        return rest + "…" if len(rest) == _WINDOW else rest

    def is_cued(self, position: int) -> bool:
        index = bisect_right(self._cue_spans, (position, 1 << 62)) - 1
        if index >= 0 and position < self._cue_spans[index][1]:
            # A cue's own words, such as the A of "Answer", are not what it announces.
            return bool(phrases.BEFORE_LINE.fullmatch(self.text, position, self.cues[index].end()))
        return False

    def is_boxed(self, position: int) -> bool:
        return _within(self.boxed, position - 1, position + 1)

    def starts_line(self, position: int) -> bool:
        return bool(phrases.BEFORE_LINE.fullmatch(self.before(position).rpartition("\n")[2]))

    def is_last(self, position: int) -> bool:
        """Whether nothing follows the sentence that holds this position."""
        end = _SENTENCE_END.search(self.text, position)
        return end is None or not self.text[end.end() :].strip()

    def weigh(self, claims: Sequence[Claim]) -> list[Claim]:
        chosen = [
            claim
            for index, claim in enumerate(claims)
            if not _FIRST <= index < len(claims) - _LAST or self.is_cued(claim.start) or self.is_boxed(claim.start)
        ][-3 * _LAST :]
        return [
            replace(claim, stance=self._stance(claim), stressed=_within(self.stressed, claim.start - 1, claim.end))
            for claim in chosen
        ]

    def _stance(self, claim: Claim) -> Stance:
        before, after = self.before(claim.start), self.after(claim.end)
        if phrases.BEFORE_REJECTED.search(before) or phrases.AFTER_REJECTED.match(after):
            return Stance.REJECTED
        if phrases.BEFORE_DOUBT.search(before) or phrases.AFTER_DOUBT.match(after):
            return Stance.DOUBTED
        chosen, closed = phrases.AFTER_CHOSEN.match(after), phrases.AFTER_ENDS_SENTENCE.match(after)
        subject = not closed and phrases.AFTER_SUBJECT.match(after)
        if self.is_boxed(claim.start) or (self.is_cued(claim.start) and (chosen or not subject)):
            return Stance.STATED
        if closed and self._ends_cued_sentence(claim.start):
            return Stance.STATED
        starts_line = self.starts_line(claim.start)
        if starts_line and phrases.AFTER_ENDS_LINE.match(after):
            return Stance.ALONE
        picked = chosen or (not subject and phrases.BEFORE_CHOSEN.search(before))
        linked = closed and phrases.BEFORE_COPULA.search(before)
        therefore = phrases.BEFORE_THEREFORE.search(before)
        if therefore and (picked or linked or (closed and len(therefore[0]) < 16)):
            return Stance.THEREFORE
        if picked or (claim.named and not subject):
            return Stance.CHOSEN
        if starts_line and not subject and phrases.AFTER_OPENS.match(after):
            return Stance.LEADING
        own_sentence = closed and re.search(r"(?:[.。!] ?|[,、] ?(?=$))[(「]?$", before)
        return Stance.CONCLUDED if linked or own_sentence else Stance.PASSING

    def _ends_cued_sentence(self, position: int) -> bool:
        """As in 'Answer: the metal is iron'."""
        index = bisect_left(self._cue_spans, (position, 0)) - 1
        if index < 0 or not self.cues[index]["heading"] or position - self.cues[index].end() > 60:
            return False
        between = self.text[self.cues[index].end() : position]
        return bool(
            not re.search(r"[.。\n,;(]|because|since", between)
            and phrases.BEFORE_COPULA.search(between)
            and not phrases.NEGATES.search(between)
        )

    def unmet_cues(self, claims: Sequence[Claim]) -> list[Claim]:
        """'Final answer: 150', where 150 is not on offer, overrules what came before it."""
        starts = [claim.start for claim in claims]
        spans = [(cue.start(), cue.end()) for cue in self.cues[-_LAST:] if cue["heading"] or "inal" in cue[0]]
        unmet = []
        for start, end in [*spans, *((start, start) for start, _ in self.boxed[-_LAST:])]:
            line = self.after(end).partition("\n")[0]
            index = bisect_left(starts, start - 1)
            met = index < len(starts) and starts[index] <= end + len(line)
            if not met and line and len(line) <= 40 and self.is_last(end):
                unmet.append(Claim(end, end + len(line), (), stance=Stance.STATED))
        return unmet


def pick(
    passage: Passage,
    claims: Sequence[Claim],
    *,
    working: bool = False,
    enumerates: bool = True,
    elsewhere: Sequence[Claim] = (),
) -> Claim | None:
    """The weighed claim that the reply stands by.

    With `working`, later steps replace earlier ones. `enumerates` says that the values are labels,
    which a reply may go through in order. `elsewhere` holds the claims about every blank, where these
    are about one.
    """
    live = [
        claim
        for claim in claims
        if claim.stance >= (Stance.ALONE if claim.weak else Stance.PASSING)
        or (claim.weak and claim.stance == Stance.CHOSEN and not working)
    ]
    live = _after_retraction(passage, live, claims)
    if enumerates and not working:
        live = _without_enumeration(passage, live)
    if any(claim.stance == Stance.STATED for claim in live):
        chosen: Claim | None = _last_stated(passage, live)
    else:
        chosen = _end_of_working(passage, live) if working else _unannounced(passage, live)
    if chosen is None and len(claims) == 1:
        chosen = _only_mention(passage, live)
    if chosen is None:
        return None
    if any(void.start > chosen.end for void in passage.unmet_cues(elsewhere or claims)):
        return None
    for other in claims:
        if other.values != chosen.values and phrases.AFTER_ALSO.match(passage.after(other.end)):
            return _both(chosen, other)
    return chosen


def _both(one: Claim, other: Claim) -> Claim:
    return replace(one, values=tuple(dict.fromkeys(one.values + other.values)))


def _agreed(claims: Sequence[Claim]) -> Claim | None:
    return claims[-1] if len({claim.values for claim in claims}) == 1 else None


def _after_retraction(passage: Passage, live: list[Claim], everything: Sequence[Claim]) -> list[Claim]:
    firm = [claim for claim in live if claim.stance >= Stance.CONCLUDED]
    if not firm:
        return live
    text, cut = passage.text, 0
    for pattern in (phrases.RETRACTS, phrases.RECONSIDERS):
        for word in pattern.finditer(text, firm[0].end):
            if pattern is phrases.RETRACTS or word.end() <= firm[-1].start:
                cut = max(cut, word.end())
    last = firm[-1]
    others = [claim for claim in everything if claim.start >= last.end]
    if word_ := phrases.RETRACTS_LAST.search(text, last.end, others[0].start if others else len(text)):
        cut = max(cut, word_.end())
    for claim in others:
        denied = claim.stance == Stance.REJECTED and claim.values == last.values
        if denied and phrases.RECONSIDERS.search(text, last.end, claim.start):
            cut = max(cut, claim.end)
            break
    return [claim for claim in live if claim.start >= cut]


def _without_enumeration(passage: Passage, live: list[Claim]) -> list[Claim]:
    """Lines that go through the options in order choose none of them."""
    heads = [claim for claim in live if claim.stance != Stance.STATED and passage.starts_line(claim.start)]
    listed = set()
    for one, other in pairwise(heads):
        if one.values < other.values and (
            one.end - one.start > 1 or one.stance != Stance.ALONE or other.stance == Stance.ALONE
        ):
            listed.add(one.start)
            if other.end - other.start > 1 or other.stance != Stance.ALONE or one.end - one.start == 1:
                listed.add(other.start)
    return [
        replace(claim, stance=Stance.PASSING, stressed=False)
        if claim.start in listed and claim.stance in (Stance.ALONE, Stance.LEADING, Stance.PASSING)
        else claim
        for claim in live
    ]


def _last_stated(passage: Passage, live: list[Claim]) -> Claim:
    stated = [claim for claim in live if claim.stance == Stance.STATED]
    last = stated[-1]
    if len(stated) > 1 and stated[-2].values != last.values:
        between = passage.text[stated[-2].end : last.start]
        words = re.sub(r"\W|です", "", phrases.CUE.sub("", between))
        if (
            "inal" not in between
            and "最終" not in between
            and "正しくは" not in between
            and (not words or re.fullmatch(rf"(?:{phrases.EITHER}|the){{1,2}}", words, re.I))
        ):
            return _both(last, stated[-2])
    end = live[-1]
    if end.values != last.values and not end.weak and passage.is_last(end.end):
        if end.stance in (Stance.THEREFORE, Stance.CHOSEN) and phrases.CONTRASTS.search(
            passage.text, last.end, end.start
        ):
            return end
        if end.stance == Stance.ALONE and end.end - end.start == 1:
            return _both(last, end)
    return last


def _unannounced(passage: Passage, live: list[Claim]) -> Claim | None:
    def having(stance: Stance) -> list[Claim]:
        return [claim for claim in live if claim.stance == stance]

    alone, therefore, chosen = having(Stance.ALONE), having(Stance.THEREFORE), having(Stance.CHOSEN)
    closing = therefore[-1] if therefore and passage.is_last(therefore[-1].end) else None
    if alone:
        if closing and closing.values != alone[-1].values:
            return closing if phrases.CONTRASTS.search(passage.text, alone[-1].end) else _both(closing, alone[-1])
        return _agreed(alone) or _both(alone[-1], next(c for c in alone if c.values != alone[-1].values))
    if closing or chosen or therefore:
        return closing or _agreed(chosen or therefore)
    if passage.refuses:
        return None
    opening = [claim for claim in having(Stance.LEADING) if not re.search(r"\w\n", passage.text[: claim.start])]
    concluded = having(Stance.CONCLUDED)
    if concluded and passage.is_last(concluded[-1].end) and (not opening or phrases.CONTRASTS.search(passage.text)):
        return _agreed([claim for claim in concluded if passage.is_last(claim.end)])
    stressed = [c for c in live if c.stressed and not phrases.AFTER_SUBJECT.match(passage.after(c.end))]
    return _agreed(opening) or _agreed(stressed) or _agreed(concluded) or _agreed(having(Stance.LEADING))


def _end_of_working(passage: Passage, live: list[Claim]) -> Claim | None:
    firm = [claim for claim in live if claim.stance >= Stance.CONCLUDED and claim.stance != Stance.LEADING]
    if firm and (check := phrases.CHECKS.search(passage.text, firm[0].end)):
        firm = [c for c in firm if c.start < check.start() or (c.stance == Stance.THEREFORE and passage.is_last(c.end))]
    if stressed := [claim for claim in live if claim.stressed]:
        if not firm or firm[-1].stance != Stance.THEREFORE or firm[-1].start <= stressed[-1].start:
            return stressed[-1] if stressed[-1] in firm else _agreed(stressed)
    if not firm:
        return None if passage.refuses else _agreed([c for c in live if c.stance == Stance.LEADING])
    first = firm[0]
    headline = first.stance == Stance.ALONE and first.start < 3 and re.match(r"[^\n]*\n\n", passage.after(first.end))
    if headline and not (firm[-1].stance == Stance.THEREFORE and passage.is_last(firm[-1].end)):
        return first
    return firm[-1]


def _only_mention(passage: Passage, live: list[Claim]) -> Claim | None:
    """One plain, finished sentence that names one thing, such as 'Iron rusts.'"""
    text = passage.text.strip()
    if not live or passage.refuses or passage.cues or len(text) > 120 or "\n" in text:
        return None
    rest = text[: live[0].start] + text[live[0].end :]
    finished = text.endswith((".", "。", "!", "です", "ます")) or live[0].end >= len(text) - 1
    return live[0] if finished and not phrases.NEGATES.search(rest) else None
