"""The values of the options that take NAME=VALUE."""

from collections.abc import Sequence
from typing import Any

from markscheme.errors import InputError
from markscheme.files.option_values import option_value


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


def labels(given: Sequence[str] | None) -> dict[str, str]:
    return dict(_pairs(given, "--label"))


def key_values(given: Sequence[str] | None, flag: str) -> dict[str, Any]:
    """A model's options by name. A value is read as JSON if it can be, or is text."""
    return {name: option_value(name, text) for name, text in _pairs(given, flag)}


def share(text: str, flag: str) -> float:
    """A fraction of 1, from "0.02" or "2%"."""
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise InputError(
            f"{flag} is a share of the score, such as 0.02 or 2%."
        ) from None
