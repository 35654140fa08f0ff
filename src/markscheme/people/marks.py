"""A person's name, and the mark that they give."""

import unicodedata
from collections.abc import Iterable

from markscheme.errors import InputError
from markscheme.marking.methods import method_of
from markscheme.marking.methods.forms import PersonInput
from markscheme.schema.attempts import KEY, PANEL, PEOPLE, SETTLED, AttemptRecord
from markscheme.schema.base import storable
from markscheme.schema.marks import Mark, RightOrWrongMark, RubricMark

ANONYMOUS = "anonymous"
"""The marker of a sheet that names none."""

_RESERVED = (KEY, PANEL, PEOPLE, SETTLED, "known", "imported")
_LONGEST_NAME = 60
_LONGEST_NOTE = 10_000


def person_named(typed: str, known: Iterable[str] = ()) -> str:
    """The person whom a typed name means. `ANA` is `Ana`, if that is known already."""
    name = " ".join(unicodedata.normalize("NFKC", typed).split())
    if (
        not 0 < len(name) <= _LONGEST_NAME
        or not name.isprintable()
        or set(name) & set("/+,")
        or name.casefold() in _RESERVED
    ):
        raise InputError(
            f"A marker's name has 1 to {_LONGEST_NAME} characters, no / + or comma, "
            f"and is not {', '.join(_RESERVED)}."
        )
    for other in known:
        if other.casefold() == name.casefold():
            return other
    return name


def _depends_on_worth(mark: Mark) -> bool:
    """Whether it would need a second look if its item's marks were corrected."""
    if isinstance(mark, RubricMark):
        return bool(mark.total)
    return isinstance(mark, RightOrWrongMark) and mark.share > 0


def mark_by(person: str, attempt: AttemptRecord, given: PersonInput) -> Mark:
    """The person's mark. Raises InputError unless it is whole and fits the item."""
    if len(given.note) > _LONGEST_NOTE:
        raise InputError(f"The note is over {_LONGEST_NOTE:,} characters. Shorten it.")
    mark: Mark = method_of(attempt.item).from_person(given)
    # "Not correct" costs a penalty only where there was an answer to be wrong.
    gave_none = attempt.answer.outcome != "answered" and given.marks is None
    if gave_none and isinstance(mark, RightOrWrongMark) and mark.penalised:
        mark = mark.model_copy(update={"penalised": False})
    if _depends_on_worth(mark):
        mark = mark.model_copy(update={"out_of": attempt.item.marks})
    return mark.model_copy(
        update={"reason": storable(given.note).strip(), "by": person}
    )
