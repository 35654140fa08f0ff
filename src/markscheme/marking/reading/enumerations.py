"""Telling a reply that goes through the options from one that chooses among them."""

import re
from dataclasses import replace
from itertools import pairwise

from markscheme.marking.reading.claims import Claim, Stance
from markscheme.marking.reading.reply_text import ReplyText

# "A. Iron sinks", with "B." on the very next line
_OPTION_LINE = re.compile(r"[-*• ]{0,3}\(?\w[.):] [^\n]{1,300}\n[-*• ]{0,3}\(?\w[.):] ")


def _heads_line(reply: ReplyText, claim: Claim) -> bool:
    """As in "A) Iron sinks", but not "Answer: A" or "A is a metal"."""
    if claim.named:
        return False
    # A line "Answer:" may be followed by a line for each option.
    if claim.stance == Stance.STATED:
        starts_list = _OPTION_LINE.match(reply.text, reply.line_start(claim.start))
        return bool(starts_list) and not reply.is_boxed(claim.start)
    if not reply.starts_line(claim.start):
        return False
    return claim.stance == Stance.ALONE or not reply.ends_subject(claim.end)


def without_enumeration(reply: ReplyText, live: list[Claim]) -> list[Claim]:
    """Lines that go through the options in order choose none of them.

    A bare label on a line of its own, before or after such lines, is still an answer.
    """
    heads = [claim for claim in live if _heads_line(reply, claim)]
    listed = set()
    for one, other in pairwise(heads):
        if one.values >= other.values:
            continue
        if is_bare_line(one) and other.stance != Stance.ALONE:
            continue
        listed.add(one.start)
        if not is_bare_line(other) or one.length == 1:
            listed.add(other.start)

    claims = []
    by_position = (Stance.STATED, Stance.ALONE, Stance.LEADING, Stance.PASSING)
    for claim in live:
        if claim.start in listed and claim.stance in by_position:
            claims.append(replace(claim, stance=Stance.PASSING, stressed=False))
        else:
            claims.append(claim)
    return claims


def is_bare_line(claim: Claim) -> bool:
    """As in a line "B" or "A, C"."""
    return claim.stance == Stance.ALONE and (claim.labels_only or claim.length == 1)
