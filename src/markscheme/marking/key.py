"""Marking by the key: read the reply first, then compare what was read."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from markscheme.marking.reading import maths, words
from markscheme.marking.reading.claims import ReplyText
from markscheme.marking.reading.labels import FOREIGN, read_choice
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.marking.reading.slots import Filled, read_slots
from markscheme.notation.plain import bare, plain
from markscheme.notation.values import parses_as
from markscheme.schema.calls import Ending
from markscheme.schema.exam import (
    WILDCARD,
    Choice,
    Drawing,
    Item,
    Short,
    Slots,
    Written,
)
from markscheme.schema.marks import Answer, Mark, Outcome

_WHY: dict[Outcome, str] = {
    "blank": "The reply is empty.",
    "refused": "The candidate declined to answer.",
    "truncated": "The reply was cut off before it ended.",
    "unreadable": "No answer could be read from the reply.",
}


@dataclass(frozen=True)
class _Reading:
    read: str | None
    mark: Mark | None
    """None leaves the answer to a judge."""
    exact: bool = False


def char_f1(given: str, reference: str) -> float:
    """F1 over the two texts' characters, counted with their repeats, in the normal form of `bare`."""
    ours, theirs = Counter(bare(given)), Counter(bare(reference))
    shared = (ours & theirs).total()
    return 2 * shared / (ours.total() + theirs.total()) if shared else 0.0


def no_marks(item: Item, outcome: Outcome, reason: str = "") -> Mark:
    """The mark for an attempt that gave nothing to judge."""
    reason = reason or _WHY[outcome]
    if isinstance(item.scheme, Drawing):
        return Mark(
            reason=reason, points=(0,) * len(item.scheme.points), scales=(0, 0, 0)
        )
    role = {"blank": "blank", "unreadable": "other"}.get(outcome, "")
    return Mark(reason=reason, correct=False, type_id=item.type_with_role(role))


def mark_reply(
    item: Item, reply: str, ending: Ending = "done"
) -> tuple[Answer, Mark | None]:
    """What was read from a reply to a question, and its mark, or None where it needs a judge."""
    scheme = item.scheme
    visible = without_reasoning(reply)
    outcome: Outcome = "answered"
    reading = _Reading(None, None)
    if ending != "done":
        outcome = ending
    elif visible.cut_off:
        outcome = "truncated"
    elif not plain(visible.text):
        outcome = "blank"
    elif item.has_key:
        passage = ReplyText(
            words.own_part(visible.text, scheme)
            if isinstance(scheme, Short)
            else visible.text
        )
        reading = _read(item, passage)
        if reading.read is None and not isinstance(scheme, Written):
            outcome = "refused" if passage.refuses else "unreadable"
    mark = reading.mark
    if outcome != "answered" and (mark is None or outcome == "refused"):
        mark = no_marks(item, outcome)

    overlap = None
    if isinstance(scheme, Short):
        overlap = max(
            char_f1(reading.read or "", form) for form in (scheme.key, *scheme.accept)
        )
    elif isinstance(scheme, Written) and scheme.model_answer:
        overlap = (
            char_f1(_final_text(visible.text), scheme.model_answer)
            if outcome == "answered"
            else 0.0
        )
    exact = None if isinstance(scheme, Written) else reading.exact
    return Answer(
        outcome=outcome, reply=reply, read=reading.read, exact=exact, char_f1=overlap
    ), mark


def _final_text(reply: str) -> str:
    passage = ReplyText(reply)
    headings = [cue for cue in passage.cues if cue["heading"]]
    return passage.text[headings[-1].end() :] if headings else passage.text


def _read(item: Item, passage: ReplyText) -> _Reading:
    scheme = item.scheme
    if isinstance(scheme, Choice):
        return _choice(item, scheme, read_choice(passage, scheme.options))
    if isinstance(scheme, Slots):
        return _slots(item, scheme, read_slots(passage, scheme))
    if isinstance(scheme, Short):
        return _short(item, scheme, passage)
    labels = (
        read_choice(passage, scheme.options)
        if isinstance(scheme, Written) and scheme.options
        else ()
    )
    return _Reading(labels[0] if len(labels) == 1 else None, None)


def _marked(item: Item, read: str, is_key: bool, fits: Callable[[str], bool]) -> Mark:
    listed = [kind for kind in item.types if any(map(fits, kind.answers))]
    if is_key:
        listed = [kind for kind in listed if kind.correct] or [
            kind for kind in item.types if kind.correct
        ]
    correct = is_key or bool(listed and listed[0].correct)
    type_id = (
        listed[0].id if listed else None if correct else item.type_with_role("other")
    )
    reason = (
        f"Read as {read}, which the key {'accepts' if correct else 'does not accept'}."
    )
    return Mark(correct=correct, type_id=type_id, reason=reason)


def _several(item: Item, answers: tuple[str, ...]) -> Mark:
    listed = ", ".join(answer.replace(FOREIGN, "") for answer in answers)
    return no_marks(
        item, "unreadable", f"The reply gives more than one answer: {listed}."
    )


def _choice(item: Item, scheme: Choice, labels: tuple[str, ...]) -> _Reading:
    if len(labels) != 1:
        return _Reading(None, _several(item, labels) if labels else None)
    mark = _marked(item, labels[0], labels[0] in scheme.key, labels[0].__eq__)
    return _Reading(labels[0], mark, labels[0] in scheme.key)


def _slots(item: Item, scheme: Slots, filled: Filled) -> _Reading:
    given = [
        labels[0] if len(labels) == 1 and FOREIGN not in labels[0] else None
        for labels in filled
    ]

    def fits(form: str) -> bool:
        wanted = form.split(",")
        if not scheme.ordered:
            return len(wanted) == len(given) and not Counter(wanted) - Counter(
                [*filter(None, given), *[WILDCARD] * len(given)]
            )
        return all(
            label in (WILDCARD, held) for label, held in zip(wanted, given, strict=True)
        )

    if given and None not in given:
        labels = list(filter(None, given))
        named = [
            f"{slot.name}: {label}"
            for slot, label in zip(scheme.slots, labels, strict=False)
        ]
        read = ", ".join(named if scheme.ordered else labels)
        is_key = fits(",".join(scheme.key))
        return _Reading(read, _marked(item, read, is_key, fits), is_key)
    if not any(given):
        return _Reading(None, None)
    mark = no_marks(
        item, "unreadable", "The reply does not give exactly one label for each blank."
    )
    # A type such as "first blank right, second wrong" may or may not have taken in a half answer.
    forms = [
        form
        for kind in item.types
        for form in kind.answers
        if set(form.split(",")) != {WILDCARD}
    ]
    return _Reading(
        None,
        mark.model_copy(update={"type_id": None}) if any(map(fits, forms)) else mark,
    )


def _short(item: Item, scheme: Short, passage: ReplyText) -> _Reading:
    accepted = (scheme.key, *scheme.accept)
    listed = (
        *accepted,
        *scheme.refer,
        *(form for kind in item.types for form in kind.answers),
    )
    question = plain(item.text)
    written = partial(words.writings, match_case=scheme.match_case)
    texts = [
        form
        for form in listed
        if scheme.kind == "text" or not parses_as(scheme.kind, form)
    ]
    known = {
        written(form)[0]: form in accepted or form in scheme.refer
        for form in reversed(texts)
    }
    # A listed phrase may itself look like a sentence or a hedge, so it is tried whole first.
    wholes = (
        words.opening_yes_or_no(whole, scheme.key)
        for whole in words.stated_whole(passage)
    )
    literal = next(
        (whole.strip("<>") for whole in wholes if written(whole)[0] in known), None
    )
    as_text = bool(literal) or scheme.kind == "text"
    answers = (
        (literal,)
        if literal
        else (words.read_words if as_text else maths.read_maths)(
            passage, scheme, question
        )
    )
    if not answers:
        return _Reading(None, None)
    read = answers[0]

    def fits(form: str) -> bool:
        return (
            written(form)[0] == writing
            if as_text
            else maths.same_maths(scheme, read, form, question)
        )

    hedged = len(answers) > 1
    if as_text:
        writings = written(read)
        writing = next((form for form in writings if form in known), writings[0])
        hedged = len({written(answer)[-1] for answer in answers}) > 1
        hedged |= writing not in known and words.is_hedge(read)
        hedged |= writing != writings[0] and any(
            known.get(written(gloss)[0]) is False for gloss in words.glosses(read)
        )
    if hedged:
        mark = _several(item, answers)
        return _Reading(
            None, mark.model_copy(update={"type_id": None}) if as_text else mark
        )
    is_key = any(map(fits, accepted))
    if not is_key and any(map(fits, scheme.refer)):
        return _Reading(read, None)
    exact = is_key and any(bare(read) == bare(form) for form in accepted)
    return _Reading(read, _marked(item, read, is_key, fits), exact)
