"""Which of its weighed claims a reply stands by, if any. This never sees the key."""

import re
from collections.abc import Sequence
from dataclasses import replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.certainty import is_sure
from markscheme.marking.reading.claims import Claim, Stance, says_final, unmet_cues
from markscheme.marking.reading.enumerations import is_bare_line, without_enumeration
from markscheme.marking.reading.hedges import hedge, with_second_answer
from markscheme.marking.reading.joins import only_joins, starts_answer_line
from markscheme.marking.reading.reply_text import ReplyText

# Distances in characters.
_NEAR_OPENING = 3
_LONGEST_PLAIN_SENTENCE = 120

_SENTENCE_ENDINGS = (".", "。", "!", "です", "ます")


def pick(
    reply: ReplyText,
    claims: Sequence[Claim],
    *,
    working: bool = False,
    free_text: bool = False,
    elsewhere: Sequence[Claim] = (),
) -> Claim | None:
    """The weighed claim that the reply stands by.

    Args:
        working: The reply may show its working, so later steps replace earlier ones.
        free_text: The values are any phrases. They have no order, and mean little in
            passing.
        elsewhere: The claims about every blank, where `claims` are about one.
    """
    live = [claim for claim in claims if _is_live(claim, working)]
    live = _after_retraction(reply, live, claims)
    if not (free_text or working):
        live = without_enumeration(reply, live)

    chosen: Claim | None
    if _having(live, Stance.STATED):
        chosen = _last_stated(reply, live)
    elif working:
        chosen = _end_of_working(reply, live)
    else:
        chosen = _unannounced(reply, live)
    if chosen is None and len(claims) == 1 and not free_text:
        chosen = _only_mention(reply, live)
    if chosen is None:
        return None

    # A box after a stated answer is part of its explanation.
    boxes = chosen.stance != Stance.STATED
    for unmet in unmet_cues(reply, elsewhere or claims, boxes):
        if unmet.start > chosen.end:
            return None
    chosen = with_second_answer(reply, chosen, claims, free_text)
    sure = is_sure(reply, chosen, live, claims, working, free_text)
    return replace(chosen, sure=sure)


def _is_live(claim: Claim, working: bool) -> bool:
    """Whether the claim is put firmly enough to be weighed against the others."""
    if not claim.weak:
        return claim.stance >= Stance.PASSING
    if claim.stance == Stance.CHOSEN:
        return not working
    return claim.stance >= Stance.ALONE


def _having(claims: Sequence[Claim], stance: Stance) -> list[Claim]:
    return [claim for claim in claims if claim.stance == stance]


def _agreed(claims: Sequence[Claim]) -> Claim | None:
    """The last of the claims, if there are some and they all say the same."""
    said = {claim.values for claim in claims}
    return claims[-1] if len(said) == 1 else None


def _closes(reply: ReplyText, claim: Claim) -> bool:
    """As in a last sentence "So it is B"."""
    return claim.stance == Stance.THEREFORE and reply.is_last(claim.end)


def _after_retraction(
    reply: ReplyText, live: list[Claim], everything: Sequence[Claim]
) -> list[Claim]:
    """The claims that come after the reply last takes something back."""
    firm = [claim for claim in live if claim.stance >= Stance.CONCLUDED]
    if not firm:
        return live
    text = reply.text
    first, last = firm[0], firm[-1]
    cuts = [0]

    # "It is A. My mistake."
    for words in phrases.RETRACTS.finditer(text, first.end):
        cuts.append(words.end())
    # "It is A. Wait, it is B." A "wait" with no new answer takes nothing back.
    for words in phrases.RECONSIDERS.finditer(text, first.end):
        if words.end() <= last.start:
            cuts.append(words.end())
    # "It is A. That is wrong."
    later = [claim for claim in everything if claim.start >= last.end]
    next_start = later[0].start if later else len(text)
    if denial := phrases.RETRACTS_LAST.search(text, last.end, next_start):
        cuts.append(denial.end())
    # "It is A. Wait, A is wrong."
    for claim in _having(later, Stance.REJECTED):
        if claim.values != last.values:
            continue
        if phrases.RECONSIDERS.search(text, last.end, claim.start):
            cuts.append(claim.end)
            break

    cut = max(cuts)
    return [claim for claim in live if claim.start >= cut]


def _up_to_answer_line(reply: ReplyText, stated: list[Claim]) -> list[Claim]:
    """The stated claims, without those that only remark on an "Answer:" line.

    As in "Answer: B. Note that in the old edition the answer is A."
    """
    lines = [claim for claim in stated if reply.has_heading(claim.start)]
    if not lines:
        return stated
    since = reply.text[lines[-1].end : stated[-1].start]
    if says_final(since) or phrases.CONTRASTS.search(since) or only_joins(since):
        return stated
    return stated[: stated.index(lines[-1]) + 1]


def _stated_together(reply: ReplyText, stated: list[Claim]) -> list[Claim]:
    """The last stated claim, and those that lead up to it with no word between."""
    together = stated[-1:]
    for claim in reversed(stated[:-1]):
        if not only_joins(reply.text[claim.end : together[-1].start]):
            break
        together.append(claim)
    return together[::-1]


def _last_stated(reply: ReplyText, live: list[Claim]) -> Claim:
    """The answer of a reply that announces one or more."""
    stated = _up_to_answer_line(reply, _having(live, Stance.STATED))
    together = _stated_together(reply, stated)
    last = together[-1]
    others = [claim for claim in together if claim.values != last.values]
    if others:
        between = reply.text[others[-1].end : last.start]
        # A second line "Answer: B" corrects a first. A third makes it a list.
        corrects = len({claim.values for claim in others}) == 1
        if not (corrects and starts_answer_line(between)):
            return hedge(last, others[-1])

    ending = live[-1]
    if ending.values == last.values or ending.weak or not reply.is_last(ending.end):
        return last
    # "The answer is A. But it floats, so it is B."
    if ending.stance in (Stance.THEREFORE, Stance.CHOSEN):
        if phrases.CONTRASTS.search(reply.text, last.end, ending.start):
            return ending
    # "Answer: A", and then a last line "B".
    if is_bare_line(ending):
        return hedge(last, ending)
    return last


def _unannounced(reply: ReplyText, live: list[Claim]) -> Claim | None:
    """The answer of a reply that has neither "Answer:" nor a box."""
    therefore = _having(live, Stance.THEREFORE)
    closing = None
    if therefore and _closes(reply, therefore[-1]):
        closing = therefore[-1]
    if alone := _having(live, Stance.ALONE):
        return _on_its_own_line(reply, alone, closing)
    if closing:
        return closing
    # "I pick B."
    if picked := _having(live, Stance.CHOSEN) or therefore:
        return _agreed(picked)
    if reply.only_refuses:
        return None
    return _implied(reply, live)


def _on_its_own_line(
    reply: ReplyText, alone: list[Claim], closing: Claim | None
) -> Claim:
    last = alone[-1]
    # A line "A", and then "But it floats, so it is B." With no "but", it is a hedge.
    if closing and closing.values != last.values:
        if phrases.CONTRASTS.search(reply.text, last.end):
            return closing
        return hedge(closing, last)
    # A line "A" and a line "B".
    for claim in alone:
        if claim.values != last.values:
            return hedge(last, claim)
    return last


def _implied(reply: ReplyText, live: list[Claim]) -> Claim | None:
    """The answer of a reply that shows it only by its place, or by stress."""
    leading = _having(live, Stance.LEADING)
    # "B) It floats", on the first line.
    opening = []
    for claim in leading:
        if not re.search(r"\w\n", reply.text[: claim.start]):
            opening.append(claim)
    # "The metal is B", in the last sentence.
    concluded = _having(live, Stance.CONCLUDED)
    if concluded and reply.is_last(concluded[-1].end):
        if not opening or phrases.CONTRASTS.search(reply.text):
            return _agreed([claim for claim in concluded if reply.is_last(claim.end)])
    # "The picture shows **B** at the top."
    stressed = []
    for claim in live:
        if claim.stressed and not reply.ends_subject(claim.end):
            stressed.append(claim)

    for claims in (opening, stressed, concluded, leading):
        if agreed := _agreed(claims):
            return agreed
    return None


def _results(reply: ReplyText, live: list[Claim]) -> list[Claim]:
    """The claims that end a step of the working."""
    results = []
    for claim in live:
        goes_on = claim.stance == Stance.LEADING and not reply.ends_sentence(claim.end)
        if claim.stance >= Stance.CONCLUDED and not goes_on:
            results.append(claim)
    if not results:
        return []
    # In "x = 3. Check: 2 × 3 = 6", the 6 is no result.
    aside = phrases.ASIDES.search(reply.text, results[0].end)
    if aside is None:
        return results
    kept = [claim for claim in results if claim.start < aside.start()]
    if _closes(reply, results[-1]):
        kept.append(results[-1])
    return kept


def _end_of_working(reply: ReplyText, live: list[Claim]) -> Claim | None:
    """The result of working that announces no answer."""
    results = _results(reply, live)
    # "The area is **12**", unless a later "so" goes on from it.
    if stressed := [claim for claim in live if claim.stressed]:
        goes_on = (
            results
            and results[-1].stance == Stance.THEREFORE
            and results[-1].start > stressed[-1].start
        )
        if not goes_on:
            return stressed[-1] if stressed[-1] in results else _agreed(stressed)
    if not results:
        return None if reply.refuses else _agreed(_having(live, Stance.LEADING))
    if _is_headline(reply, results[0]) and not _closes(reply, results[-1]):
        return results[0]
    return results[-1]


def _is_headline(reply: ReplyText, claim: Claim) -> bool:
    """As in a first line "12", then an empty line, and then the working."""
    if claim.stance != Stance.ALONE or claim.start >= _NEAR_OPENING:
        return False
    return bool(re.match(r"[^\n]*\n\n", reply.after(claim.end)))


def _only_mention(reply: ReplyText, live: list[Claim]) -> Claim | None:
    """One plain, finished sentence that names one thing, such as "Iron rusts."."""
    text = reply.text.strip()
    if not live or reply.refuses or reply.cues:
        return None
    if len(text) > _LONGEST_PLAIN_SENTENCE or "\n" in text:
        return None
    claim = live[0]
    if not (text.endswith(_SENTENCE_ENDINGS) or claim.end >= len(text) - 1):
        return None
    rest = text[: claim.start] + text[claim.end :]
    if phrases.NEGATES.search(rest) or phrases.PONDERS.search(rest):
        return None
    return claim
