"""Picking the result from among the numbers or expressions in a reply's working."""

from dataclasses import replace

from markscheme.marking.reading.claims import Claim, Stance, weigh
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
        is_listed = lists and join and gap.strip()
        if (join == "either" or is_listed) and FROM not in gap:
            both = tuple(dict.fromkeys(last.values[:MOST_HEDGED] + claim.values))
            weak = claim.weak and last.weak
            merged[-1] = replace(last, end=claim.end, values=both, weak=weak)
        else:
            merged.append(claim)
    return merged


def result_of(reply: ReplyText, claims: list[Claim], lists: bool) -> tuple[str, ...]:
    """The value that the working ends in: one, none, or several for a hedge."""
    weighed = weigh(reply, _joined(reply, claims, lists))
    # A lone number on a line of working does not outrank a result of the right kind.
    if not all(claim.weak for claim in weighed):
        weighed = [
            claim
            for claim in weighed
            if not claim.weak or claim.stance == Stance.STATED
        ]
    chosen = pick(reply, weighed, working=True)
    return chosen.values if chosen else ()
