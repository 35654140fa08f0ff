"""Replies that give an answer, and then offer a second."""

from collections.abc import Sequence
from dataclasses import replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim
from markscheme.marking.reading.reply_text import ReplyText

# Distances in characters.
_NEAR_ALSO = 80
_CLOSING = 8
"""Room for "かもしれません。" after a second answer."""


def hedge(one: Claim, other: Claim) -> Claim:
    """One claim with the values of both."""
    return replace(one, values=tuple(dict.fromkeys(one.values + other.values)))


def with_second_answer(
    reply: ReplyText, chosen: Claim, claims: Sequence[Claim], free_text: bool
) -> Claim:
    """Makes a hedge of "Answer: B. C is also correct." and "B. Or maybe C."."""
    if offer := phrases.AFTER_OFFERS.match(reply.after(chosen.end)):
        offered_at = chosen.end + offer.start("other")
        for other in claims:
            if other.start == offered_at and other.end >= len(reply.text) - _CLOSING:
                return hedge(chosen, other)
        if free_text and offer["other"][0].isupper():
            return replace(chosen, values=(*chosen.values, offer["other"]))

    for other in claims:
        if other.start <= chosen.start - _NEAR_ALSO:
            continue
        also_after = phrases.AFTER_ALSO.match(reply.after(other.end))
        if not (also_after or phrases.BEFORE_ALSO.search(reply.before(other.start))):
            continue
        rivals = [claim for claim in claims if claim.values != other.values]
        if rivals:
            return hedge(other, rivals[-1] if other.values == chosen.values else chosen)
    return chosen
