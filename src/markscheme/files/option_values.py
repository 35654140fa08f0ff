"""The value of a model's option, from the text that a user typed."""

import json
from typing import Any

_ALWAYS_TEXT = ("api_key", "api_key_env", "base_url", "revision")
"""A key or a revision can be all digits, and is still no number."""


def option_value(name: str, text: str) -> Any:
    """The text as JSON if it can be read so, or else as it is."""
    # An option for one model has that model's spec in front, as in SPEC:api_key.
    if name.rpartition(":")[2] in _ALWAYS_TEXT:
        return text
    if text in ("True", "False"):
        return text == "True"
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
