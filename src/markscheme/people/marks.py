"""What a person must give for a mark, and what they may be called."""

import unicodedata
from collections.abc import Iterable, Sequence

from markscheme.errors import InputError, count, some
from markscheme.schema.base import Frozen, storable
from markscheme.schema.exam import Drawing, Item, Short, Written
from markscheme.schema.marks import KEY, PANEL, PEOPLE, SETTLED, Mark

_KEPT = (KEY, PANEL, PEOPLE, SETTLED, "known", "imported")
_LONGEST_NAME, _LONGEST_NOTE = 60, 10_000


class PersonInput(Frozen):
    correct: bool | None = None
    type_id: int | None = None
    points: Sequence[int] = ()
    scales: Sequence[int] = ()
    note: str = ""


def guide(item: Item) -> list[tuple[str, str]]:
    """What a person marks a written answer by, under titles, apart from its answer types."""
    scheme = item.scheme
    parts = (
        [("Accepted answers", "\n".join((scheme.key, *scheme.accept)))]
        if isinstance(scheme, Short)
        else []
    )
    if isinstance(scheme, Written):
        parts = [
            ("Choices that can earn the mark", ", ".join(scheme.key)),
            ("Model answer", scheme.model_answer),
        ]
        parts += [("Conditions", scheme.conditions)]
        for correct, title in (
            (True, "Correct examples"),
            (False, "Incorrect examples"),
        ):
            examples = (
                example for example in scheme.examples if example.correct == correct
            )
            parts += [
                (
                    title,
                    "\n".join(
                        f"• {e.text}" + f" (type {e.type_id})" * (e.type_id is not None)
                        for e in examples
                    ),
                )
            ]
    return [(title, text) for title, text in parts if text]


def person_named(typed: str, known: Iterable[str] = ()) -> str:
    """`ANA` and `Ana` are one person, spelt as they first were."""
    name = " ".join(unicodedata.normalize("NFKC", typed).split())
    if (
        not 0 < len(name) <= _LONGEST_NAME
        or not name.isprintable()
        or set(name) & set("/+,")
        or name.casefold() in _KEPT
    ):
        raise InputError(
            f"A marker's name has 1 to {_LONGEST_NAME} characters, no / + or comma, and is not {', '.join(_KEPT)}."
        )
    return next((other for other in known if other.casefold() == name.casefold()), name)


def mark_by(person: str, item: Item, given: PersonInput) -> Mark:
    """Raises InputError unless the mark is whole, and fits the item."""
    if len(given.note) > _LONGEST_NOTE:
        raise InputError(f"The note is over {_LONGEST_NOTE:,} characters. Shorten it.")
    note = storable(given.note).strip()
    if isinstance(item.scheme, Drawing):
        wanted = len(item.scheme.points)
        if len(given.points) != wanted or not set(given.points) <= {0, 1}:
            raise InputError(
                f"{item.id} has {count(wanted, 'scoring point')}. Give each 1 or 0."
            )
        if len(given.scales) != 3 or not set(given.scales) <= {0, 1, 2}:
            raise InputError("Give each of spelling, readability and logic 0, 1 or 2.")
        spelling, readability, logic = given.scales
        return Mark(
            points=tuple(given.points),
            scales=(spelling, readability, logic),
            reason=note,
            by=person,
        )
    if given.points or given.scales:
        raise InputError(
            f"{item.id} is not a drawing, so it has no points or scales. Clear them."
        )
    correct = given.correct
    if given.type_id is not None:
        types = {kind.id: kind.correct for kind in item.types}
        if given.type_id not in types:
            raise InputError(
                f"{item.id} has no answer type {given.type_id}. It has: {some(list(map(str, types)), 30) or 'none'}."
            )
        if correct not in (None, types[given.type_id]):
            raise InputError(
                f"Type {given.type_id} is {'in' * (not types[given.type_id])}correct. Change the type or the mark."
            )
        correct = types[given.type_id]
    if correct is None:
        raise InputError("Say whether the answer is correct, or give its type.")
    return Mark(correct=correct, type_id=given.type_id, reason=note, by=person)
