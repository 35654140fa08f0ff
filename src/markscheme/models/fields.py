"""Optional fields of a service's answer. An odd one must not cost a paid reply."""

import json
import math
from typing import Any

from markscheme.schema.base import storable

_TOO_MANY_TOKENS = 10**12


def mapping(value: Any) -> dict[str, Any]:
    """The field if it is an object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a field that should be a list of them."""
    if not isinstance(value, list):
        return []
    return [each for each in value if isinstance(each, dict)]


def tokens(value: Any) -> int | None:
    """A count of tokens, which some servers write as 12.0 or "12"."""
    try:
        number = math.ceil(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < _TOO_MANY_TOKENS else None


def name(value: Any) -> str | None:
    """A field that should be a word, such as a model's name."""
    return storable(value) if isinstance(value, str) and value else None


def words(value: Any) -> str:
    """A field that is kept but never marked, such as reasoning, whatever its shape."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False) if value else ""
