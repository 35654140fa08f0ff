"""Picking the result from among the numbers or expressions in a reply's working."""

from dataclasses import replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, Reading, Stance, weigh
from markscheme.marking.reading.final_answer import pick
from markscheme.marking.reading.joins import MOST_HEDGED, joining
from markscheme.marking.reading.reply_text import ReplyText

FROM = "から"
"""Between labels it offers a range. Between numbers it is a step: 5から3を引く."""


def _joined(reply: ReplyText, claims: list[Claim], lists: bool) -> list[Claim]:
    """Makes "3 or 4" one claim with two values. With `lists`, "3, 4" too."""
    merged = claims[:1]
    for claim in claims[1:]:
        last = merged[-1]
        join = joining(reply, last.end, claim.start)
        gap = reply.text[last.end : claim.start]
        # In "12 (4 rows of 3)", the brackets explain.
        explains = "(" in gap and not reply.ends_sentence(claim.end)
        is_listed = bool(lists and join and gap.strip()) and not explains
        # "Answer: 3 4" and "Answer: 3 to 4"
        if gap in (" ", " to ") and reply.is_cued(last.start):
            is_listed = True
        if (join == "either" or is_listed) and FROM not in gap:
            both = tuple(dict.fromkeys(last.values[:MOST_HEDGED] + claim.values))
            weak = claim.weak and last.weak
            merged[-1] = replace(last, end=claim.end, values=both, weak=weak)
        else:
            merged.append(claim)
    return merged


def result_of(reply: ReplyText, claims: list[Claim], lists: bool) -> Reading:
    """The value that the working ends in: one, none, or several for a hedge."""
    weighed = weigh(reply, _joined(reply, claims, lists))
    # A lone number on a line of working does not outrank a result of the right kind.
    if not all(claim.weak for claim in weighed):
        weighed = [
            claim
            for claim in weighed
            if not claim.weak or claim.stance == Stance.STATED
        ]
    weighed = _with_closing_result(reply, weighed)
    chosen = pick(reply, weighed, working=True)
    if chosen:
        return Reading.of(chosen)
    return _in_passing(reply, weighed)


def _in_sentence(reply: ReplyText, claims: list[Claim], one: Claim) -> list[Claim]:
    """The claims that share a sentence with this one, unless that sentence guesses."""
    start, end = reply.sentence_at(one.start)
    sentence = reply.text[start:end]
    if sentence.endswith("?") or phrases.GUESSES.search(sentence):
        return []
    found = []
    for claim in claims:
        if start <= claim.start < end and claim.stance >= Stance.PASSING:
            found.append(claim)
    return found


def _with_closing_result(reply: ReplyText, claims: list[Claim]) -> list[Claim]:
    """Takes the one value in a last sentence as a result: "So 12 apples are left."."""
    if not claims or claims[-1].weak or not reply.is_last(claims[-1].end):
        return claims
    closing = _in_sentence(reply, claims, claims[-1])
    if len({claim.values for claim in closing}) != 1 or closing[-1] != claims[-1]:
        return claims
    start, end = reply.sentence_at(closing[-1].start)
    sentence = reply.text[start:end]
    cue = reply.cue_before(closing[-1].start + 1)
    if phrases.NEGATES.search(sentence) or phrases.PONDERS.match(sentence.strip()):
        return claims
    if cue and cue["heading"] and cue.end() >= start:
        stance = Stance.STATED
    elif phrases.OPENS_THEREFORE.match(sentence):
        stance = Stance.THEREFORE
    elif sentence.endswith((".", "。")):
        stance = Stance.CONCLUDED
    else:
        return claims
    last = claims[-1]
    return [*claims[:-1], replace(last, stance=max(last.stance, stance))]


def _in_passing(reply: ReplyText, claims: list[Claim]) -> Reading:
    """The values of a reply that puts none forward, but opens or closes with some."""
    is_withdrawn = reply.refuses or phrases.RETRACTS.search(reply.text)
    if not claims or is_withdrawn or phrases.RETRACTS_LAST.search(reply.text):
        return Reading()
    if any(cue["heading"] for cue in reply.cues):
        return Reading()
    found = []
    if reply.is_last(claims[-1].end):
        found = _in_sentence(reply, claims, claims[-1])
    if not found:
        found = _in_sentence(reply, claims, claims[0])
    values = [claim.values[0] for claim in found if len(claim.values) == 1]
    return Reading(passing=tuple(dict.fromkeys(values))[:MOST_HEDGED])
