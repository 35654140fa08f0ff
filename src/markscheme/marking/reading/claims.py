"""How firmly a reply puts forward each thing that it mentions.

Each format finds its own claims (labels, numbers, phrases), and this module weighs the
words round them. It never sees the key.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from markscheme.marking.reading import phrases
from markscheme.marking.reading.reply_text import ReplyText

# In a very long reply, passing mentions between its opening and close decide nothing.
_OPENING_CLAIMS = 100
_CLOSING_CLAIMS = 1000
_MOST_CLAIMS = 3000

# Distances in characters.
_NEAR_THEREFORE = 16
_NEAR_HEADING = 60
_LONGEST_UNMET_LINE = 40

# The gas is most likely イ.
_VERB_AND_ADVERBS = re.compile(r"\b(?:is|are)(?: [a-z]+){1,2} $")
# It floats. B.
_SENTENCE_START = re.compile(r"(?:[.。!] ?|[,、] ?(?=$))[(「]?$")
_OPERATOR = re.compile(r"[=+×·/^√]")
_CLAUSE_BREAK = re.compile(r"[.。\n,;(]|because|since")


class Stance(IntEnum):
    """How a reply treats a thing that it mentions, from least to most firm."""

    REJECTED = 0
    """As in "It is not B"."""
    DOUBTED = 1
    """As in "At first I took it for B"."""
    PASSING = 2
    """As in "B shows a lever"."""
    CONCLUDED = 3
    """It ends a sentence, as in "The metal is B"."""
    LEADING = 4
    """It opens a line that goes on, as in "B) It floats"."""
    CHOSEN = 5
    """As in "B is correct" and "I pick B"."""
    THEREFORE = 6
    """As in "So it is B"."""
    ALONE = 7
    """It is all of a line."""
    STATED = 8
    """It follows "Answer:" or the like, or is boxed."""


@dataclass(frozen=True)
class Claim:
    """A stretch of a reply that may be its answer."""

    start: int
    end: int
    values: tuple[str, ...]
    """Several where the reply hedges, and none where what it names is not on offer."""
    weak: bool = False
    """Likely to be an ordinary word or working, unless the reply says otherwise."""
    named: bool = False
    """Follows the name of its blank."""
    has_label: bool = False
    """It names an option by its label, with or without its text."""
    labels_only: bool = False
    """It is labels, and none of an option's text."""
    stance: Stance = Stance.PASSING
    stressed: bool = False
    turned: bool = False
    """What the reply says of it means the opposite, if a wrong option is asked for."""
    sure: bool = False
    """It is the reply's answer beyond doubt."""

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Reading:
    """What a reply answers: one value, none, or several for a hedge."""

    values: tuple[str, ...] = ()
    sure: bool = False
    """Otherwise it is only the best reading."""
    passing: tuple[str, ...] = ()
    """Stretches of the reply that probably hold its answer, among other things."""

    @classmethod
    def of(cls, chosen: Claim | None) -> "Reading":
        return cls(chosen.values, chosen.sure) if chosen else cls()


def weigh(reply: ReplyText, claims: Sequence[Claim]) -> list[Claim]:
    """The claims that could matter, each with its stance and stress filled in."""
    middle = range(_OPENING_CLAIMS, len(claims) - _CLOSING_CLAIMS)
    kept = []
    for index, claim in enumerate(claims):
        start = claim.start
        if index not in middle or reply.is_cued(start) or reply.is_boxed(start):
            kept.append(claim)
    weighed = []
    for claim in kept[-_MOST_CLAIMS:]:
        stressed = reply.is_stressed(claim.start, claim.end)
        weighed.append(replace(claim, stance=_stance(reply, claim), stressed=stressed))
    return weighed


def _stance(reply: ReplyText, claim: Claim) -> Stance:
    before = reply.before(claim.start)
    after = reply.after(claim.end)
    if phrases.BEFORE_REJECTED.search(before) or phrases.AFTER_REJECTED.match(after):
        return Stance.REJECTED
    if phrases.BEFORE_DOUBT.search(before) or phrases.AFTER_DOUBT.match(after):
        return Stance.DOUBTED

    called_right = phrases.AFTER_CHOSEN.match(after)
    ends_sentence = reply.ends_sentence(claim.end)
    is_subject = not ends_sentence and reply.ends_subject(claim.end)
    if reply.is_boxed(claim.start) and not _is_part_of_formula(reply, claim):
        return Stance.STATED
    if reply.is_cued(claim.start) and (called_right or not is_subject):
        return Stance.STATED
    if ends_sentence and _follows_heading_and_verb(reply, claim):
        return Stance.STATED

    starts_line = reply.starts_line(claim.start)
    if starts_line and phrases.AFTER_ENDS_LINE.match(after):
        return Stance.ALONE

    picked = called_right or (not is_subject and phrases.BEFORE_CHOSEN.search(before))
    concludes = ends_sentence and _follows_verb(reply, claim)
    could_follow = picked or ends_sentence
    if could_follow and (therefore := phrases.BEFORE_THEREFORE.search(before)):
        if picked or concludes or len(therefore[0]) < _NEAR_THEREFORE:
            return Stance.THEREFORE
    if picked or (claim.named and not is_subject):
        return Stance.CHOSEN
    if starts_line and not is_subject and phrases.AFTER_OPENS.match(after):
        return Stance.LEADING
    if concludes or (ends_sentence and _SENTENCE_START.search(before)):
        return Stance.CONCLUDED
    return Stance.PASSING


def _is_part_of_formula(reply: ReplyText, claim: Claim) -> bool:
    """As the label C is in a box that holds "Q = C V"."""
    box = reply.box_at(claim.start)
    if box is None or not claim.labels_only:
        return False
    box_start, box_end = box
    beside = reply.text[box_start : claim.start] + reply.text[claim.end : box_end][:2]
    return bool(_OPERATOR.search(beside))


def _follows_verb(reply: ReplyText, claim: Claim) -> bool:
    """As in "The metal is B"."""
    before = reply.before(claim.start)
    # In English a kana label is no ordinary word, so it may stand further off.
    if not reply.text[claim.start].isascii() and _VERB_AND_ADVERBS.search(before):
        return True
    return bool(phrases.BEFORE_COPULA.search(before))


def _follows_heading_and_verb(reply: ReplyText, claim: Claim) -> bool:
    """As in "Answer: the metal is iron"."""
    cue = reply.cue_before(claim.start)
    if cue is None or not cue["heading"] or claim.start - cue.end() > _NEAR_HEADING:
        return False
    between = reply.text[cue.end() : claim.start]
    if _CLAUSE_BREAK.search(between) or phrases.NEGATES.search(between):
        return False
    return bool(phrases.BEFORE_COPULA.search(between))


def says_final(text: str) -> bool:
    """Whether the text has "Final" or "final" in it."""
    return "inal" in text


def unmet_cues(
    reply: ReplyText, claims: Sequence[Claim], boxes: bool = True
) -> list[Claim]:
    """Closing announcements of something that is none of the claims.

    "Final answer: 150", where 150 is not on offer, overrules what came before it.
    """
    announcements = []
    for cue in reply.cues[-_CLOSING_CLAIMS:]:
        if cue["heading"] or says_final(cue[0]):
            announcements.append(cue.span())
    if boxes:
        for box_start, _ in reply.boxed[-_CLOSING_CLAIMS:]:
            announcements.append((box_start, box_start))

    starts = [claim.start for claim in claims]
    unmet = []
    for start, end in announcements:
        line = reply.rest_of_line(end)
        line_end = end + len(line)
        next_claim = bisect_left(starts, start - 1)
        is_met = next_claim < len(starts) and starts[next_claim] <= line_end
        if not is_met and 0 < len(line) <= _LONGEST_UNMET_LINE and reply.is_last(end):
            unmet.append(Claim(end, line_end, (), stance=Stance.STATED))
    return unmet
