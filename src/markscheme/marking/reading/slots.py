"""Reading an answer that fills several blanks with labels."""

import re
from dataclasses import dataclass, replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, ReplyText, Stance
from markscheme.marking.reading.final_answer import pick
from markscheme.marking.reading.labels import FOREIGN, Mention, find_mentions, joining
from markscheme.marking.reading.shapes import SlotsShape
from markscheme.notation.plain import plain
from markscheme.schema.exam import Option

Filled = tuple[tuple[str, ...], ...]
"""For each slot, what the reply put there: one label, none, or several."""

_LINK = (
    r"[ )\]」】\"']{0,3}(?:に(?:[当あ]てはまる|入る)[^\s。、,は]{0,8}|の答え|に|の方)?"
    r"(?: ?(?:[:=→…]|-(?= )|[はがも]|is\b|are\b|should be|must be)[、,]?)?"
    r"(?: ?(?:どちらも|ともに|共に|両方とも|いずれも|both|それぞれ))?[\s(「『\[\"']{0,4}"
)
_ANY_NAME = re.compile(
    r"(?:^|[\n。.,、;] ?)[-*・ ]{0,3}[^\n。.,、;:]{1,24}(?::|=|→) ?[(「]?$"
)
_NEXT_SLOT = re.compile(
    r"[ )」』\]\"']{0,3}(?:\([^()\n]{0,60}\)| [^\n。,、;]{1,30}(?=[\n,、]))?(?:です|で)?[\s,、;.。/]{0,4}(?:and )?[-*・ ]{0,3}"
    r"(?P<name>[^\n。.,、;:]{1,24}(?::|=|→|は| is) ?)?[(「]?"
)


@dataclass(frozen=True)
class _SlotMention:
    mention: Mention
    start: int
    """Where its names begin, if it has any."""
    slots: tuple[int, ...]
    hedged: bool


def _names_before(
    reply: ReplyText, position: int, names: list[str]
) -> tuple[int, tuple[int, ...]]:
    one = "|".join(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])" for name in names)
    before = reply.before(position)[-60:]
    match = re.search(
        rf"(?:both |空欄)?[(\[「【\"]?((?:(?:{one})(?:も|と|[,、・=] ?| and | = )?){{1,6}}){_LINK}$",
        before,
        re.I,
    )
    if match is None:
        return position, ()
    folded = [name.casefold() for name in names]
    slots = tuple(
        folded.index(name.casefold()) for name in re.findall(one, match[1], re.I)
    )
    return position - len(match[0]), slots


def _runs(reply: ReplyText, shape: SlotsShape) -> list[list[_SlotMention]]:
    """Mentions that follow one another as the parts of one answer."""
    names = [plain(slot.name) for slot in shape.slots]
    options = list(
        dict.fromkeys(option for slot in shape.slots for option in slot.options)
    )
    mentions = [
        mention
        for mention in find_mentions(reply, options)[-2000:]
        if reply.text[mention.start : mention.end] not in names
        or _is_label(options, reply, mention)
    ]
    runs: list[list[_SlotMention]] = []
    for mention in mentions:
        start, slots = _names_before(reply, mention.start, names)
        last = runs[-1][-1].mention if runs else None
        if last and start < last.end:
            start, slots = mention.start, ()
        how = joining(reply, last.end, start) if last else None
        follows = bool(how)
        if (
            last
            and not how
            and (gap := _NEXT_SLOT.fullmatch(reply.text, last.end, start))
        ):
            after = reply.after(mention.end)
            if slots or gap["name"]:
                follows = not phrases.AFTER_SUBJECT.match(after) or bool(
                    phrases.AFTER_ENDS_SENTENCE.match(after)
                )
                follows &= not re.search(r"\n\n", gap[0]) and not reply.is_cued(start)
            else:
                follows = "\n\n" not in gap[0] and bool(
                    phrases.AFTER_ENDS_LINE.match(after)
                )
        # A slash lists the labels of different blanks as often as it offers a choice.
        hedged = (
            last is not None
            and how == "either"
            and "/" not in reply.text[last.end : start]
        )
        entry = _SlotMention(mention, start, slots, hedged)
        if follows:
            runs[-1].append(entry)
        else:
            runs.append([entry])
    return runs


def _is_label(options: list[Option], reply: ReplyText, mention: Mention) -> bool:
    offered = reply.text[mention.start : mention.end] in [
        plain(option.label) for option in options
    ]
    return offered and not re.match(r" ?[:=]", reply.after(mention.end))


def _assign(
    reply: ReplyText, run: list[_SlotMention], shape: SlotsShape
) -> list[list[str]]:
    """Each label goes to the slot that names it, or that alone offers it, or that is next in order."""
    filled: list[list[str]] = [[] for _ in shape.slots]
    previous: tuple[int, ...] = ()
    in_order = len(run) == len(run[0].slots) > 1
    for position, entry in enumerate(run):
        labels = entry.mention.labels
        said = reply.text[entry.mention.start : entry.mention.end]
        offering = [
            i
            for i, slot in enumerate(shape.slots)
            if any(o.label in labels for o in slot.options)
        ]
        worded = [
            i
            for i, slot in enumerate(shape.slots)
            if any(
                o.text and plain(o.text).casefold() in said.casefold()
                for o in slot.options
            )
        ]
        if in_order:
            slots: tuple[int, ...] = (run[0].slots[position],)
        elif entry.slots:
            slots = entry.slots
        elif len(offering) == 1 or len(worded) == 1:
            slots = tuple(offering if len(offering) == 1 else worded)
        elif entry.hedged or (
            previous and run[0].slots and any(other.slots for other in run[position:])
        ):
            slots = previous
        elif len(run) > 1:
            slots = (min(previous[-1] + 1, len(filled) - 1) if previous else 0,)
        else:
            slots = ()
        for index in slots:
            crossed = len(worded) == 1 and worded != [index]
            filled[index] += [FOREIGN] if crossed else labels
        previous = slots
    return filled


def _claim(reply: ReplyText, run: list[_SlotMention]) -> Claim:
    named = bool(run[0].slots or _ANY_NAME.search(reply.before(run[0].start))) or any(
        e.slots for e in run
    )
    return Claim(
        run[0].start,
        run[-1].mention.end,
        (),
        weak=all(e.mention.weak for e in run),
        named=named,
    )


def read_slots(reply: ReplyText, shape: SlotsShape) -> Filled:
    runs = _runs(reply, shape)
    weighed = {
        claim.start: claim
        for claim in reply.weigh([_claim(reply, run) for run in runs])
    }
    runs = [run for run in runs if run[0].start in weighed]
    claims = [weighed[run[0].start] for run in runs]
    if not shape.ordered:
        return _read_set(
            reply, runs, claims, None if shape.pick_any else len(shape.slots)
        )
    assigned = [_assign(reply, run, shape) for run in runs]
    return tuple(
        _picked(
            reply, claims, [tuple(dict.fromkeys(filled[index])) for filled in assigned]
        )
        for index in range(len(shape.slots))
    )


def _picked(
    reply: ReplyText, claims: list[Claim], values: list[tuple[str, ...]]
) -> tuple[str, ...]:
    about = [
        replace(claim, values=value)
        for claim, value in zip(claims, values, strict=True)
        if value
    ]
    chosen = pick(reply, about, elsewhere=claims)
    return chosen.values if chosen else ()


def _read_set(
    reply: ReplyText,
    runs: list[list[_SlotMention]],
    claims: list[Claim],
    size: int | None,
) -> Filled:
    sets = [
        tuple(sorted({label for entry in run for label in entry.mention.labels}))
        for run in runs
    ]
    if any(
        entry.hedged
        for run, claim in zip(runs, claims, strict=True)
        for entry in run
        if claim.stance > Stance.CONCLUDED
    ):
        sets = [
            (*labels, FOREIGN) if any(e.hedged for e in run) else labels
            for run, labels in zip(runs, sets, strict=True)
        ]
    # The labels may be given apart, each under the name of its blank or with a verdict of its own.
    if not any(
        len(labels) > 1 and claim.stance > Stance.PASSING
        for labels, claim in zip(sets, claims, strict=True)
    ):
        for least in (Stance.STATED, Stance.CHOSEN):
            firm = {
                label
                for labels, claim in zip(sets, claims, strict=True)
                if claim.stance >= least
                for label in labels
            }
            if len(firm) == (size or max(2, len(firm))) and not phrases.RETRACTS.search(
                reply.text
            ):
                return tuple((label,) for label in sorted(firm))
    whole = [
        replace(claim, stance=Stance.ALONE)
        if claim.stance == Stance.LEADING and len(labels) > 1
        else claim
        for claim, labels in zip(claims, sets, strict=True)
    ]
    chosen = _picked(reply, whole, [(" ".join(labels),) for labels in sets])
    return (
        tuple((label,) for label in chosen[0].split(" "))
        if len(chosen) == 1
        else (chosen,) * bool(chosen)
    )
