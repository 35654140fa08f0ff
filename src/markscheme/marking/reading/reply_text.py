"""A reply in plain text, and what can be asked about a position in it."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from markscheme.marking.reading import phrases
from markscheme.marking.reading.layout import json_answer, untabled
from markscheme.notation.plain import Span, to_plain

_WINDOW = 160
"""How many characters the rules see on each side of a position."""

_SENTENCE_END = re.compile(r"[。\n!?]|\.(?!\d)")
# "I hope this helps! Do you have other questions?", or nothing at all
_PLEASANTRIES = re.compile(
    r"(?:\s*(?:I hope|Hope|Let me know|Please let me know|Feel free|Do you have"
    r"|Is there anything)\b[^.!?\d\n]{0,100}[.!?]){0,3}\s*"
)


def _last_starting_by(spans: Sequence[Span], position: int) -> int:
    """The index of the last span that starts at or before the position, or -1."""
    return bisect_right(spans, (position, sys.maxsize)) - 1


def _touches(spans: Sequence[Span], start: int, end: int) -> bool:
    index = _last_starting_by(spans, start + 1)
    if index < 0:
        return False
    span_start, span_end = spans[index]
    return start < span_end and end > span_start


class ReplyText:
    """A reply in plain text, with the places where it announces an answer."""

    def __init__(
        self, source: str, question: str = "", lift_money: bool = False
    ) -> None:
        plain = to_plain(json_answer(source) or untabled(source), lift_money)
        self.source = source
        self.question = question
        self.text = plain.text
        self.currencies = plain.currencies
        self.stressed = plain.stressed
        self.boxed = plain.boxed
        self.cues = list(phrases.CUE.finditer(self.text))
        # One on, so that a span takes in the position just after its cue.
        self._cue_spans = [(cue.start() + 1, cue.end() + 1) for cue in self.cues]

    @cached_property
    def refuses(self) -> bool:
        return bool(phrases.REFUSES.search(self.text))

    @cached_property
    def only_refuses(self) -> bool:
        """It declines, and no "but" follows, as in "I can't be sure, but it's B"."""
        refusal = phrases.REFUSES.search(self.text)
        if refusal is None:
            return False
        return not phrases.CONTRASTS.search(self.rest_of_line(refusal.end()))

    def before(self, position: int) -> str:
        return self.text[max(0, position - _WINDOW) : position]

    def after(self, position: int) -> str:
        rest = self.text[position : position + _WINDOW]
        # The window's end must not be taken for the reply's.
        return rest + "…" if len(rest) == _WINDOW else rest

    def rest_of_line(self, position: int) -> str:
        return self.after(position).partition("\n")[0]

    def is_cued(self, position: int) -> bool:
        """Whether a cue announces what starts here, as "Answer: B" does B."""
        index = _last_starting_by(self._cue_spans, position)
        if index < 0 or position >= self._cue_spans[index][1]:
            return False
        # A cue's own words, such as the A of "Answer", are not what it announces.
        cue_end = self.cues[index].end()
        return bool(phrases.BEFORE_LINE.fullmatch(self.text, position, cue_end))

    def cue_before(self, position: int) -> re.Match[str] | None:
        """The last cue that starts before this position."""
        index = bisect_left(self._cue_spans, (position, 0)) - 1
        return self.cues[index] if index >= 0 else None

    def has_heading(self, position: int) -> bool:
        """Whether "Answer:" or a heading like it announces what starts here."""
        cue = self.cue_before(position + 1)
        return cue is not None and bool(cue["heading"]) and self.is_cued(position)

    def is_boxed(self, position: int) -> bool:
        return _touches(self.boxed, position - 1, position + 1)

    def box_at(self, position: int) -> Span | None:
        if not self.is_boxed(position):
            return None
        return self.boxed[_last_starting_by(self.boxed, position)]

    def is_stressed(self, start: int, end: int) -> bool:
        return _touches(self.stressed, start - 1, end)

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def starts_line(self, position: int) -> bool:
        line_so_far = self.before(position).rpartition("\n")[2]
        return bool(phrases.BEFORE_LINE.fullmatch(line_so_far))

    def ends_sentence(self, position: int) -> bool:
        return bool(phrases.AFTER_ENDS_SENTENCE.match(self.after(position)))

    def ends_subject(self, position: int) -> bool:
        """Whether what ends here is the subject of a remark, as in "B is a metal"."""
        return bool(phrases.AFTER_SUBJECT.match(self.after(position)))

    def echo(self, phrase: str) -> float:
        """The share of the phrase's words that are in the question."""
        words = re.findall(r"\w{3,}", phrase.casefold())
        if not words:
            return 0
        question = self.question.casefold()
        return sum(word in question for word in words) / len(words)

    def sentence_at(self, position: int) -> Span:
        """The sentence that holds this position."""
        index = bisect_right(self._sentence_starts, position) - 1
        return self._sentence_starts[index], self._sentence_starts[index + 1]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        ends = [end.end() for end in _SENTENCE_END.finditer(self.text)]
        return [0, *ends, len(self.text) + 1]

    def is_last(self, position: int) -> bool:
        """Whether nothing but a pleasantry follows the sentence at this position."""
        end = _SENTENCE_END.search(self.text, position)
        return end is None or bool(_PLEASANTRIES.fullmatch(self.text, end.end()))
