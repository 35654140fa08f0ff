"""Comparing a short answer with the forms that its item lists."""

from collections.abc import Sequence
from dataclasses import replace

from markscheme.marking.comparing import words
from markscheme.marking.comparing.matches import (
    Fits,
    KeyMatch,
    compared,
    no_answer,
    several_answers,
)
from markscheme.marking.comparing.maths import same_maths
from markscheme.marking.reading.short import ShortReading
from markscheme.notation.plain import bare
from markscheme.notation.values import parses_as
from markscheme.schema.exam import Item, Short


def compare_short(
    reading: ShortReading, item: Item, scheme: Short, question: str
) -> KeyMatch:
    """Compares what was read with the key. `question` is the item's plain text."""
    phrases = _listed_phrases(item, scheme)
    # A listed phrase may itself look like a sentence or a hedge, so what the reply
    # states is first tried whole.
    if statement := _listed_statement(reading, scheme, phrases):
        return _compare_words([statement], item, scheme, phrases)
    if not reading.answers:
        return no_answer(item)
    if scheme.kind == "text":
        return _compare_words(reading.answers, item, scheme, phrases)
    if len(reading.answers) > 1:
        return several_answers(item, reading.answers)
    (answer,) = reading.answers
    return _against_forms(
        answer, item, scheme, lambda form: same_maths(scheme, answer, form, question)
    )


def _normal(phrase: str, scheme: Short) -> str:
    return words.writings(phrase, scheme.match_case)[0]


def _listed_phrases(item: Item, scheme: Short) -> dict[str, bool]:
    """The item's forms in words, made normal, and whether each can earn the mark."""
    can_earn = [*scheme.accepted, *scheme.refer]
    forms = list(can_earn)
    for kind in item.types:
        forms += kind.answers
    phrases: dict[str, bool] = {}
    for form in forms:
        if scheme.kind == "text" or not parses_as(scheme.kind, form):
            phrases.setdefault(_normal(form, scheme), form in can_earn)
    return phrases


def _listed_statement(
    reading: ShortReading, scheme: Short, phrases: dict[str, bool]
) -> str | None:
    """The first of the reply's whole statements that the item lists."""
    for statement in reading.statements:
        phrase = words.opening_yes_or_no(statement, scheme.key)
        if _normal(phrase, scheme) in phrases:
            return phrase.strip("<>")
    return None


def _compare_words(
    answers: Sequence[str], item: Item, scheme: Short, phrases: dict[str, bool]
) -> KeyMatch:
    answer = answers[0]
    writings = words.writings(answer, scheme.match_case)
    listed = [writing for writing in writings if writing in phrases]
    writing = listed[0] if listed else writings[0]

    # "Paris or Lyon", read as two answers or as one.
    distinct = {words.writings(each, scheme.match_case)[-1] for each in answers}
    offers_two = len(distinct) > 1 or (not listed and words.is_hedge(answer))
    # "Paris (Lyon)", where the item lists Lyon as a wrong answer.
    glosses = [_normal(gloss, scheme) for gloss in words.glosses(answer)]
    has_wrong_gloss = any(phrases.get(gloss) is False for gloss in glosses)
    if offers_two or (writing != writings[0] and has_wrong_gloss):
        return replace(several_answers(item, answers), type_id=None)

    match = _against_forms(
        answer, item, scheme, lambda form: _normal(form, scheme) == writing
    )
    if match.result == "different" and not listed:
        return replace(match, doubt="meaning")
    return match


def _against_forms(answer: str, item: Item, scheme: Short, fits: Fits) -> KeyMatch:
    is_key = any(map(fits, scheme.accepted))
    if not is_key and any(map(fits, scheme.refer)):
        return KeyMatch(answer=answer, result="unsettled")
    exact = is_key and any(bare(answer) == bare(form) for form in scheme.accepted)
    return compared(item, answer, is_key=is_key, exact=exact, fits=fits)
