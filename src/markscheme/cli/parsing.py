"""The values of the options that take NAME=VALUE."""

import json
from collections.abc import Sequence
from typing import Any

from markscheme.errors import InputError

_ALWAYS_TEXT = ("api_key", "api_key_env", "base_url", "revision")
"""A key or a revision can be all digits, and is still no number."""


def _pairs(given: Sequence[str] | None, flag: str) -> list[tuple[str, str]]:
    pairs = []
    for text in given or ():
        name, equals, value = text.partition("=")
        if not name.strip() or not equals:
            # The value is not echoed, since it may be a key.
            raise InputError(f"{flag} takes NAME=VALUE, with no space round the sign.")
        pairs.append((name.strip(), value))
    return pairs


def filters(only: Sequence[str] | None, flag: str = "--only") -> dict[str, list[str]]:
    """By field, the values that were given with --only, or another such flag."""
    found: dict[str, list[str]] = {}
    for field, value in _pairs(only, flag):
        found.setdefault(field, []).append(value)
    return found


def _value(name: str, text: str) -> Any:
    # An option for one model has that model's spec in front, as in SPEC:api_key.
    if name.rpartition(":")[2] in _ALWAYS_TEXT:
        return text
    if text in ("True", "False"):
        return text == "True"
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def key_values(given: Sequence[str] | None, flag: str) -> dict[str, Any]:
    """A model's options by name. A value is read as JSON if it can be, or is text."""
    return {name: _value(name, text) for name, text in _pairs(given, flag)}
