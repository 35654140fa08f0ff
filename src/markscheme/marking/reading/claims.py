"""How firmly a reply puts forward each thing that it mentions.

Each format finds its own candidates (labels, numbers, phrases), and this module weighs the words
round them. It never sees the key.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from markscheme.marking.reading import phrases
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
        data = json.loads(
            source[start : end + 1], strict=False, parse_int=str, parse_float=str
        )
    except (ValueError, RecursionError):
        return None
    given = next(
        (value for name, value in data.items() if _ANSWER_FIELD.fullmatch(name)), None
    )
    if given is None and data and not start and all(len(name) <= 2 for name in data):
        given = data  # one field for each blank or unknown
    if isinstance(given, dict):
        return "Answer: " + ", ".join(
            f"{name}: {value}" for name, value in given.items()
        )
    if isinstance(given, list):
        return "Answer: " + ", ".join(map(str, given))
    return None if given is None else f"Answer: {given}"


def untabled(source: str) -> str:
    """Each row of a Markdown table as a line: its first cell names it, and its last is its result."""

    def line(row: re.Match[str]) -> str:
        name, *cells = (cell.strip() for cell in row[1].split("|"))
        return f"{name}: {' → '.join(cells)}" if cells else name

    source = re.sub(r"^\|[^\n]*\n\|[-:| ]+\n", "", source, flags=re.M)
    return re.sub(r"^\|([^\n]{1,500})\| *$", line, source, flags=re.M)


def _within(spans: Sequence[Span], start: int, end: int) -> bool:
    index = bisect_right(spans, (start + 1, 1 << 62)) - 1
    return index >= 0 and start < spans[index][1] and end > spans[index][0]


class ReplyText:
    """A reply in plain text, with the places where it announces an answer."""

    def __init__(self, source: str, lift_money: bool = False) -> None:
        plain = to_plain(_json_answer(source) or untabled(source), lift_money)
        self.source, self.currencies = source, plain.currencies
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
            return bool(
                phrases.BEFORE_LINE.fullmatch(
                    self.text, position, self.cues[index].end()
                )
            )
        return False

    def is_boxed(self, position: int) -> bool:
        return _within(self.boxed, position - 1, position + 1)

    def starts_line(self, position: int) -> bool:
        return bool(
            phrases.BEFORE_LINE.fullmatch(self.before(position).rpartition("\n")[2])
        )

    def is_last(self, position: int) -> bool:
        """Whether nothing follows the sentence that holds this position."""
        end = _SENTENCE_END.search(self.text, position)
        return end is None or not self.text[end.end() :].strip()

    def weigh(self, claims: Sequence[Claim]) -> list[Claim]:
        chosen = [
            claim
            for index, claim in enumerate(claims)
            if not _FIRST <= index < len(claims) - _LAST
            or self.is_cued(claim.start)
            or self.is_boxed(claim.start)
        ][-3 * _LAST :]
        return [
            replace(
                claim,
                stance=self._stance(claim),
                stressed=_within(self.stressed, claim.start - 1, claim.end),
            )
            for claim in chosen
        ]

    def _stance(self, claim: Claim) -> Stance:
        before, after = self.before(claim.start), self.after(claim.end)
        if phrases.BEFORE_REJECTED.search(before) or phrases.AFTER_REJECTED.match(
            after
        ):
            return Stance.REJECTED
        if phrases.BEFORE_DOUBT.search(before) or phrases.AFTER_DOUBT.match(after):
            return Stance.DOUBTED
        chosen, closed = (
            phrases.AFTER_CHOSEN.match(after),
            phrases.AFTER_ENDS_SENTENCE.match(after),
        )
        subject = not closed and phrases.AFTER_SUBJECT.match(after)
        if self.is_boxed(claim.start) or (
            self.is_cued(claim.start) and (chosen or not subject)
        ):
            return Stance.STATED
        if closed and self._ends_cued_sentence(claim.start):
            return Stance.STATED
        starts_line = self.starts_line(claim.start)
        if starts_line and phrases.AFTER_ENDS_LINE.match(after):
            return Stance.ALONE
        picked = chosen or (not subject and phrases.BEFORE_CHOSEN.search(before))
        # In an English sentence a kana label is never an ordinary word, so it may stand further from its verb.
        foreign = not self.text[claim.start].isascii() and re.search(
            r"\b(?:is|are)(?: [a-z]+){1,2} $", before
        )
        linked = closed and (foreign or phrases.BEFORE_COPULA.search(before))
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
        if (
            index < 0
            or not self.cues[index]["heading"]
            or position - self.cues[index].end() > 60
        ):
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
        spans = [
            (cue.start(), cue.end())
            for cue in self.cues[-_LAST:]
            if cue["heading"] or "inal" in cue[0]
        ]
        unmet = []
        for start, end in [
            *spans,
            *((start, start) for start, _ in self.boxed[-_LAST:]),
        ]:
            line = self.after(end).partition("\n")[0]
            index = bisect_left(starts, start - 1)
            met = index < len(starts) and starts[index] <= end + len(line)
            if not met and line and len(line) <= 40 and self.is_last(end):
                unmet.append(Claim(end, end + len(line), (), stance=Stance.STATED))
        return unmet
