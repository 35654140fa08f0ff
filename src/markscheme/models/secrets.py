"""Telling what may be a key, so that it is never stored or shown."""

import re
from typing import Any

_SECRET_NAME = re.compile(
    r"(?:^|[_.-])(?:(?:api|access|secret)?key|secret|password|passwd|(?:access)?token"
    r"|auth|authorization|bearer|credentials?|cookie|sig|signature)$",
    re.I,
)
_HARMLESS_NAMES = ("prompt_cache_key", "cache_key")
_HOLDS_SECRETS = re.compile(r"(?:^|[_-])(?:headers|http_options)$", re.I)
# How the best-known services' keys start: "sk-proj-...", "AIza...", "hf_..."
_KNOWN_KEY = re.compile(r"\b(?:sk-|AIza|hf_|gsk_|xai-|Bearer )[\w-]{16}")

# A word, a number, or a short mix such as "4o" or "v1beta1".
_PLAIN_PIECE = re.compile(r"[A-Z]?[a-z]{1,15}|\d{1,8}|[A-Za-z\d]{0,6}|v\d[a-z]+\d?")
_KEY_PIECES = {"sk", "pk", "key", "secret", "token"}
_SHORTEST_KEY = 8


def names_a_secret(name: str) -> bool:
    """Whether a field of this name, such as `hf_token`, is likely to hold a secret."""
    return name not in _HARMLESS_NAMES and _SECRET_NAME.search(name) is not None


def may_be_a_key(text: str) -> bool:
    """Whether part of an address is other than plain words and numbers."""
    if len(text) < _SHORTEST_KEY:
        return False
    for piece in re.split(r"[-_.]", text):
        if piece.casefold() in _KEY_PIECES or not _PLAIN_PIECE.fullmatch(piece):
            return True
    return False


def holds_a_secret(name: str, value: Any, nested: bool = False) -> bool:
    """Whether an option may hold a secret, at any depth."""
    if _HOLDS_SECRETS.search(name):
        return True
    if isinstance(value, dict):
        # A schema may describe a field that is called "key".
        if not nested and names_a_secret(name):
            return True
        return any(holds_a_secret(*field, nested=True) for field in value.items())
    if isinstance(value, list):
        return any(holds_a_secret(name, each, nested) for each in value)
    return names_a_secret(name) or _KNOWN_KEY.search(str(value)) is not None
