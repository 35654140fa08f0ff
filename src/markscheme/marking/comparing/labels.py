"""Comparing the labels that a reply gives with the key's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from markscheme.marking.comparing.matches import (
    KeyMatch,
    compared,
    no_answer,
    several_answers,
)
from markscheme.marking.reading.claims import Reading
from markscheme.marking.reading.mentions import FOREIGN
from markscheme.marking.reading.slots import Filled
from markscheme.schema.exam import WILDCARD, Choice, Item, Slots


def compare_choice(reading: Reading, item: Item, scheme: Choice) -> KeyMatch:
    """Compares the labels that were read from a reply to a choice."""
    labels = reading.values
    if not labels:
        return no_answer(item)
    if len(labels) > 1:
        return several_answers(item, labels)
    (label,) = labels
    is_key = label in scheme.key
    match = compared(
        item, label, is_key=is_key, exact=is_key, fits=lambda form: form == label
    )
    return match if reading.sure else match.doubted("reading")


def _fits(given: Sequence[str | None], form: str, ordered: bool) -> bool:
    """Whether the labels are a listed form such as "A,?", where ? is any label."""
    wanted = form.split(",")
    if ordered:
        pairs = zip(wanted, given, strict=True)
        return all(label in (WILDCARD, held) for label, held in pairs)
    named = Counter(label for label in wanted if label != WILDCARD)
    return len(wanted) == len(given) and named <= Counter(given)


def _half_answer(given: Sequence[str | None], item: Item, scheme: Slots) -> KeyMatch:
    """The match of a reply that fills some blanks and not others."""
    match = no_answer(item, "The reply does not give exactly one label for each blank.")
    # A type such as "first blank right, second wrong" may or may not have taken in
    # a half answer, so no type is named for one that fits it.
    for kind in item.types:
        for form in kind.answers:
            names_a_label = set(form.split(",")) != {WILDCARD}
            if names_a_label and _fits(given, form, scheme.ordered):
                return replace(match, type_id=None)
    return match


def compare_slots(filled: Filled, item: Item, scheme: Slots) -> KeyMatch:
    """Compares the labels that were read for several blanks."""
    given: list[str | None] = []
    for reading in filled:
        in_slot = reading.values
        is_one_offered_label = len(in_slot) == 1 and FOREIGN not in in_slot[0]
        given.append(in_slot[0] if is_one_offered_label else None)
    labels = [label for label in given if label is not None]
    if not labels:
        return no_answer(item)
    if len(labels) < len(given):
        return _half_answer(given, item, scheme)

    def fits(form: str) -> bool:
        return _fits(given, form, scheme.ordered)

    if scheme.ordered:
        pairs = zip(scheme.slots, labels, strict=False)
        answer = ", ".join(f"{slot.name}: {label}" for slot, label in pairs)
    else:
        answer = ", ".join(labels)
    is_key = fits(",".join(scheme.key))
    match = compared(item, answer, is_key=is_key, exact=is_key, fits=fits)
    is_sure = all(reading.sure for reading in filled)
    return match if is_sure else match.doubted("reading")
