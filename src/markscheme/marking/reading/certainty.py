"""Whether the answer that was picked from a reply is its answer beyond doubt."""

import re
from collections.abc import Sequence

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, Stance, says_final
from markscheme.marking.reading.joins import only_joins
from markscheme.marking.reading.languages import is_understood
from markscheme.marking.reading.reply_text import ReplyText

_NEAR_CONTRAST = 400
"""How many characters before a rival are searched for a "but"."""
_RESTATES = 0.7
"""The share of a sentence's words that the question must have too."""


def is_sure(
    reply: ReplyText,
    chosen: Claim,
    live: Sequence[Claim],
    claims: Sequence[Claim],
    working: bool,
    free_text: bool,
) -> bool:
    """Whether a careful marker would take the chosen claim without a second look.

    `live` are the claims that it was picked from, and `claims` are all of them.
    """
    if len(chosen.values) > 1 or _is_shaken(reply, chosen, claims):
        return False
    rivals = [claim for claim in live if claim.values != chosen.values]
    if chosen.stance == Stance.STATED:
        return not any(_contests(reply, chosen, rival) for rival in rivals)

    prose = reply.text[: chosen.start] + " " + reply.text[chosen.end :]
    if not re.search(r"\w|\?", prose):
        return True
    if free_text:
        # A title in quotation marks is no rival if it comes from the question.
        rivals = [rival for rival in rivals if reply.echo(rival.values[0]) < _RESTATES]
        stands_out = not rivals and _is_all_that_is_said(reply, chosen, prose)
    elif working:
        stands_out = _ends_working(reply, chosen, rivals)
    else:
        stands_out = _outranks(reply, chosen, rivals)
    return stands_out and is_understood(prose, reply.question)


def _is_shaken(reply: ReplyText, chosen: Claim, claims: Sequence[Claim]) -> bool:
    """As in "Answer: B. Hmm, B does not float, though."."""
    if phrases.RECONSIDERS.search(reply.text, chosen.end):
        if not any(_repeats(chosen, claim) for claim in claims):
            return True
    for claim in claims:
        if claim.start > chosen.end and claim.values == chosen.values:
            if claim.stance == Stance.REJECTED and chosen.stance < Stance.ALONE:
                return True
    return False


def _repeats(chosen: Claim, claim: Claim) -> bool:
    """Whether a later claim firmly gives the same answer again."""
    is_later = claim.start > chosen.end
    return is_later and claim.values == chosen.values and claim.stance >= Stance.CHOSEN


def _contests(reply: ReplyText, stated: Claim, rival: Claim) -> bool:
    """Whether another claim casts doubt on a stated answer."""
    is_asked_form = reply.has_heading(stated.start)
    if rival.start < stated.start:
        if rival.stance != Stance.STATED or len(rival.values) > 1:
            return False
        between = reply.text[rival.end : stated.start]
        if only_joins(between):
            return True
        # Only a final line that we asked for wins over an earlier answer in silence.
        is_final = is_asked_form or reply.is_boxed(stated.start)
        was_final = reply.has_heading(rival.start)
        return (was_final or not is_final) and not says_final(between)

    # "The answer is A, but it could be B."
    _, end = reply.sentence_at(stated.end - 1)
    if rival.start < end and phrases.GUESSES.search(reply.text, stated.end, end):
        return True
    # The line that we asked for wins over an explanation that does not turn against it.
    if _has_last_word(reply, rival) or _goes_on_working(reply, stated, rival):
        return True
    if is_asked_form and rival.stance != Stance.STATED:
        since = max(stated.end, rival.start - _NEAR_CONTRAST)
        if not phrases.CONTRASTS.search(reply.text, since, rival.start):
            return False
    return rival.stance >= Stance.CHOSEN


def _has_last_word(reply: ReplyText, rival: Claim) -> bool:
    """As in a last sentence "So it is C", or a last line "13"."""
    if not reply.is_last(rival.end):
        return False
    if rival.stance == Stance.CONCLUDED:
        return rival.has_label and not reply.is_boxed(rival.start)
    return rival.stance in (Stance.CHOSEN, Stance.THEREFORE, Stance.ALONE)


def _goes_on_working(reply: ReplyText, stated: Claim, rival: Claim) -> bool:
    """As in "Answer: 5 × 4 = 20. 20 - 8 = 12", where the first is only a step."""
    is_step = phrases.STEP.search(reply.text, stated.start, stated.end)
    return bool(is_step) and rival.stance >= Stance.PASSING


def _is_all_that_is_said(reply: ReplyText, chosen: Claim, prose: str) -> bool:
    """Whether a phrase has a line to itself, or the rest only restates the question.

    As in "The capital of France is Paris.", where that capital was asked for.
    """
    if chosen.stance == Stance.ALONE:
        return True
    if chosen.stance < Stance.CONCLUDED or not reply.is_last(chosen.end):
        return False
    if phrases.NEGATES.search(prose) or phrases.GUESSES.search(prose):
        return False
    return reply.echo(prose) >= _RESTATES


def _outranks(reply: ReplyText, chosen: Claim, rivals: Sequence[Claim]) -> bool:
    """Whether an option that is not announced is still plainly the one chosen."""
    if chosen.stance == Stance.PASSING:
        return False
    if chosen.stance < Stance.CHOSEN:
        return not rivals and not reply.refuses
    return all(rival.stance == Stance.PASSING for rival in rivals)


def _ends_working(reply: ReplyText, chosen: Claim, rivals: Sequence[Claim]) -> bool:
    """Whether a result that is not announced is the only one, or plainly the last."""
    if chosen.stance == Stance.PASSING or reply.refuses:
        return False
    start, end = reply.sentence_at(chosen.start)
    if phrases.GUESSES.search(reply.text[start:end]):
        return False
    if not rivals:
        return True
    if chosen.stance not in (Stance.THEREFORE, Stance.ALONE):
        return False
    # "She has 12 left. So she ate 8." ends on what was not asked for.
    if chosen.stance == Stance.THEREFORE and _restates_for_rival(reply, chosen, rivals):
        return False
    return all(rival.start < start for rival in rivals)


def _restates_for_rival(
    reply: ReplyText, chosen: Claim, rivals: Sequence[Claim]
) -> bool:
    """Whether the last sentence has none of the question's words, and another has."""

    def echo(claim: Claim) -> float:
        start, end = reply.sentence_at(claim.start)
        return reply.echo(reply.text[start:end])

    return echo(chosen) == 0 and echo(rivals[-1]) > 0
