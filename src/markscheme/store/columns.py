"""Answers and marks as JSON in columns.

Their long texts have a column of their own, which scoring never reads.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel

from markscheme.errors import InputError
from markscheme.schema.marks import Answer, Mark, mark_from_fields

_TEXTS = {"reply", "reasoning", "reason", "point_reasons", "scale_reasons", "quotes"}

T = TypeVar("T", bound=BaseModel)


class DamagedRow(InputError):
    """A column does not hold what was written to it. `Store` adds the file's name."""


@contextmanager
def reading_rows() -> Iterator[None]:
    """Raises DamagedRow for whatever goes wrong in making sense of stored JSON."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError):
        raise DamagedRow("a stored row cannot be read") from None


def loaded(kind: type[T], text: str) -> T:
    """The value that `dump` stored."""
    with reading_rows():
        return kind.model_validate_json(text)


def dump(value: BaseModel, **which: Any) -> str:
    return value.model_dump_json(exclude_defaults=True, **which)


def brief_and_texts(value: Answer | Mark) -> tuple[str, str]:
    """The two columns of an answer or a mark."""
    return dump(value, exclude=_TEXTS), dump(value, include=_TEXTS)


def _fields(brief: str, texts: str | None) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(brief)
    if texts:
        fields |= json.loads(texts)
    return fields


def answer_in(brief: str, texts: str | None = None) -> Answer:
    with reading_rows():
        return Answer.model_validate(_fields(brief, texts))


def mark_in(brief: str, texts: str | None = None) -> Mark:
    with reading_rows():
        return mark_from_fields(_fields(brief, texts))


def is_stale(mark: Mark, key_mark: str | None) -> bool:
    """Whether the mark is the referral of some other mark than the key's stored one."""
    if mark.settles is None:
        return False
    return key_mark is None or mark_in(key_mark).fingerprint != mark.settles
