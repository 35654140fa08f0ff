"""Answers and marks as JSON in columns.

Their long texts have a column of their own, which scoring never reads.
"""

import json
from typing import Any

from pydantic import BaseModel

from markscheme.schema.marks import Answer, Mark, mark_from_fields

_TEXTS = {"reply", "reasoning", "reason", "point_reasons", "scale_reasons"}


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
    return Answer.model_validate(_fields(brief, texts))


def mark_in(brief: str, texts: str | None = None) -> Mark:
    return mark_from_fields(_fields(brief, texts))


def is_stale(mark: Mark, key_mark: str | None) -> bool:
    """Whether the mark is the referral of some other mark than the key's stored one."""
    if mark.settles is None:
        return False
    return key_mark is None or mark_in(key_mark).fingerprint != mark.settles
