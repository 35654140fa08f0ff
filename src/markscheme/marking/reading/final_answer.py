"""Which of its weighed claims a reply stands by, if any. This never sees the key."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, ReplyText, Stance


def pick(
    reply: ReplyText,
    claims: Sequence[Claim],
    *,
    working: bool = False,
    free_text: bool = False,
    elsewhere: Sequence[Claim] = (),
) -> Claim | None:
    """The weighed claim that the reply stands by.

    With `working`, later steps replace earlier ones. `free_text` says that the values are any phrases,
    which have no order and mean little in passing. `elsewhere` holds the claims about every blank, where
    these are about one.
    """
    live = [
        claim
        for claim in claims
        if claim.stance >= (Stance.ALONE if claim.weak else Stance.PASSING)
        or (claim.weak and claim.stance == Stance.CHOSEN and not working)
    ]
    live = _after_retraction(reply, live, claims)
    if not (free_text or working):
        live = _without_enumeration(reply, live)
    if any(claim.stance == Stance.STATED for claim in live):
        chosen: Claim | None = _last_stated(reply, live)
    else:
        chosen = _end_of_working(reply, live) if working else _unannounced(reply, live)
    if chosen is None and len(claims) == 1 and not free_text:
        chosen = _only_mention(reply, live)
    if chosen is None:
        return None
    if any(void.start > chosen.end for void in reply.unmet_cues(elsewhere or claims)):
        return None
    for other in claims:
        also = phrases.AFTER_ALSO.match(
            reply.after(other.end)
        ) or phrases.BEFORE_ALSO.search(reply.before(other.start))
        if (
            also
            and other.start > chosen.start - 80
            and (rivals := [c for c in claims if c.values != other.values])
        ):
            return _both(other, rivals[-1] if other.values == chosen.values else chosen)
    return chosen


def _both(one: Claim, other: Claim) -> Claim:
    return replace(one, values=tuple(dict.fromkeys(one.values + other.values)))


def _agreed(claims: Sequence[Claim]) -> Claim | None:
    return claims[-1] if len({claim.values for claim in claims}) == 1 else None


def _after_retraction(
    reply: ReplyText, live: list[Claim], everything: Sequence[Claim]
) -> list[Claim]:
    firm = [claim for claim in live if claim.stance >= Stance.CONCLUDED]
    if not firm:
        return live
    text, cut = reply.text, 0
    for pattern in (phrases.RETRACTS, phrases.RECONSIDERS):
        for word in pattern.finditer(text, firm[0].end):
            if pattern is phrases.RETRACTS or word.end() <= firm[-1].start:
                cut = max(cut, word.end())
    last = firm[-1]
    others = [claim for claim in everything if claim.start >= last.end]
    if word_ := phrases.RETRACTS_LAST.search(
        text, last.end, others[0].start if others else len(text)
    ):
        cut = max(cut, word_.end())
    for claim in others:
        denied = claim.stance == Stance.REJECTED and claim.values == last.values
        if denied and phrases.RECONSIDERS.search(text, last.end, claim.start):
            cut = max(cut, claim.end)
            break
    return [claim for claim in live if claim.start >= cut]


def _without_enumeration(reply: ReplyText, live: list[Claim]) -> list[Claim]:
    """Lines that go through the options in order choose none of them."""
    heads = [
        claim
        for claim in live
        if claim.stance != Stance.STATED
        and not claim.named
        and reply.starts_line(claim.start)
        and (
            claim.stance == Stance.ALONE
            or not phrases.AFTER_SUBJECT.match(reply.after(claim.end))
        )
    ]
    listed = set()
    for one, other in pairwise(heads):
        if one.values < other.values and (
            one.end - one.start > 1
            or one.stance != Stance.ALONE
            or other.stance == Stance.ALONE
        ):
            listed.add(one.start)
            if (
                other.end - other.start > 1
                or other.stance != Stance.ALONE
                or one.end - one.start == 1
            ):
                listed.add(other.start)
    return [
        replace(claim, stance=Stance.PASSING, stressed=False)
        if claim.start in listed
        and claim.stance in (Stance.ALONE, Stance.LEADING, Stance.PASSING)
        else claim
        for claim in live
    ]


def _last_stated(reply: ReplyText, live: list[Claim]) -> Claim:
    stated = [claim for claim in live if claim.stance == Stance.STATED]
    last = stated[-1]
    if len(stated) > 1 and stated[-2].values != last.values:
        between = reply.text[stated[-2].end : last.start]
        words = re.sub(r"\W|です", "", phrases.CUE.sub("", between))
        if (
            "inal" not in between
            and "最終" not in between
            and "正しくは" not in between
            and (
                not words
                or re.fullmatch(rf"(?:{phrases.EITHER}|the){{1,2}}", words, re.I)
            )
        ):
            return _both(last, stated[-2])
    end = live[-1]
    if end.values != last.values and not end.weak and reply.is_last(end.end):
        if end.stance in (Stance.THEREFORE, Stance.CHOSEN) and phrases.CONTRASTS.search(
            reply.text, last.end, end.start
        ):
            return end
        if end.stance == Stance.ALONE and end.end - end.start == 1:
            return _both(last, end)
    return last


def _unannounced(reply: ReplyText, live: list[Claim]) -> Claim | None:
    def having(stance: Stance) -> list[Claim]:
        return [claim for claim in live if claim.stance == stance]

    alone, therefore, chosen = (
        having(Stance.ALONE),
        having(Stance.THEREFORE),
        having(Stance.CHOSEN),
    )
    closing = therefore[-1] if therefore and reply.is_last(therefore[-1].end) else None
    if alone:
        if closing and closing.values != alone[-1].values:
            return (
                closing
                if phrases.CONTRASTS.search(reply.text, alone[-1].end)
                else _both(closing, alone[-1])
            )
        return _agreed(alone) or _both(
            alone[-1], next(c for c in alone if c.values != alone[-1].values)
        )
    if closing or chosen or therefore:
        return closing or _agreed(chosen or therefore)
    if reply.refuses:
        return None
    opening = [
        claim
        for claim in having(Stance.LEADING)
        if not re.search(r"\w\n", reply.text[: claim.start])
    ]
    concluded = having(Stance.CONCLUDED)
    if (
        concluded
        and reply.is_last(concluded[-1].end)
        and (not opening or phrases.CONTRASTS.search(reply.text))
    ):
        return _agreed([claim for claim in concluded if reply.is_last(claim.end)])
    stressed = [
        c
        for c in live
        if c.stressed and not phrases.AFTER_SUBJECT.match(reply.after(c.end))
    ]
    return (
        _agreed(opening)
        or _agreed(stressed)
        or _agreed(concluded)
        or _agreed(having(Stance.LEADING))
    )


def _end_of_working(reply: ReplyText, live: list[Claim]) -> Claim | None:
    firm = [
        claim
        for claim in live
        if claim.stance >= Stance.CONCLUDED
        and (
            claim.stance != Stance.LEADING
            or phrases.AFTER_ENDS_SENTENCE.match(reply.after(claim.end))
        )
    ]
    if firm and (check := phrases.ASIDES.search(reply.text, firm[0].end)):
        ending = [
            c
            for c in firm[-1:]
            if c.stance == Stance.THEREFORE and reply.is_last(c.end)
        ]
        firm = [claim for claim in firm if claim.start < check.start()] + ending
    if stressed := [claim for claim in live if claim.stressed]:
        if (
            not firm
            or firm[-1].stance != Stance.THEREFORE
            or firm[-1].start <= stressed[-1].start
        ):
            return stressed[-1] if stressed[-1] in firm else _agreed(stressed)
    if not firm:
        return (
            None
            if reply.refuses
            else _agreed([c for c in live if c.stance == Stance.LEADING])
        )
    first = firm[0]
    headline = (
        first.stance == Stance.ALONE
        and first.start < 3
        and re.match(r"[^\n]*\n\n", reply.after(first.end))
    )
    if headline and not (
        firm[-1].stance == Stance.THEREFORE and reply.is_last(firm[-1].end)
    ):
        return first
    return firm[-1]


def _only_mention(reply: ReplyText, live: list[Claim]) -> Claim | None:
    """One plain, finished sentence that names one thing, such as 'Iron rusts.'"""
    text = reply.text.strip()
    if not live or reply.refuses or reply.cues or len(text) > 120 or "\n" in text:
        return None
    rest = text[: live[0].start] + text[live[0].end :]
    finished = (
        text.endswith((".", "。", "!", "です", "ます")) or live[0].end >= len(text) - 1
    )
    return (
        live[0]
        if finished
        and not (phrases.NEGATES.search(rest) or phrases.PONDERS.search(rest))
        else None
    )
