"""Telling what may be a key, so that it is never stored or shown."""

import re
from typing import Any

# These hold a secret whatever their value: "key", "x-api-key" and "client_secret".
_SURE_NAME = re.compile(
    r"^(?:keys?|token|auth|sig)$|(?:^|_)(?:secret|password|passwd|authorization|bearer"
    r"|credential|cookie|signature|(?:api|access|secret|subscription|virtual)_?key"
    r"|(?:access|api|auth|hf)_?token)s?$"
)
# These may: "gateway_key" can, but "answer_key" and a template's "eos_token" do not.
_UNSURE_NAME = re.compile(r"_(?:keys?|token|auth|sig)$|^code$")
_HARMLESS_NAMES = ("prompt_cache_key", "cache_key")
_HOLDS_SECRETS = re.compile(r"(?:^|[_-])(?:headers|http_options)$", re.I)
_SHOWS_A_SECRET = re.compile(
    # How the best-known services' keys start: "sk-proj-...", "AIza...", "hf_..."
    r"\b(?:(?:sk-|AIza|gsk_|xai-|Bearer )[\w-]{16}|hf_[A-Za-z0-9]{30})"
    # "http://ana:password@host"
    r"|://[^/\s:]{0,100}:[^/\s]{1,200}@"
)
# A field of a mapping that was given as text: {'api_key': 'abc'}
_QUOTED_FIELD = re.compile(r"""["']([\w.-]{1,40})["'] ?: ?["']([^"']{1,500})["']""")
_KEY_CHARS = re.compile(r"[A-Za-z0-9_.+=:~-]+|[A-Za-z0-9+/]{20,}=*")

# A word, a number, or a short mix such as "4o" or "v1beta1".
_PLAIN_PIECE = re.compile(r"[A-Z]?[a-z]{1,15}|\d{1,8}|[A-Za-z\d]{0,6}|v\d[a-z]+\d?")
_KEY_PIECES = {"sk", "pk", "key", "secret", "token"}
_SHORTEST_KEY = 8


def _snake_case(name: str) -> str:
    """The name with its words parted by "_", as "auth_token" is for "authToken"."""
    return re.sub(r"[.-]|(?<=[a-z])(?=[A-Z])", "_", name).casefold()


def surely_names_a_secret(name: str) -> bool:
    """Whether a field of this name, such as `api_key`, is meant for a secret."""
    return _SURE_NAME.search(_snake_case(name)) is not None


def names_a_secret(name: str) -> bool:
    """Whether a field of this name, such as `hf_token`, may hold a secret."""
    name = _snake_case(name)
    if name in _HARMLESS_NAMES:
        return False
    return surely_names_a_secret(name) or _UNSURE_NAME.search(name) is not None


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
    if value is None or isinstance(value, bool):
        return False
    text = str(value)
    if surely_names_a_secret(name) or _SHOWS_A_SECRET.search(text):
        return True
    for inner_name, inner in _QUOTED_FIELD.findall(text):
        if holds_a_secret(inner_name, inner, nested=True):
            return True
    if not nested and _snake_case(name).endswith("_token"):
        return True
    looks_like_a_key = bool(_KEY_CHARS.fullmatch(text)) and may_be_a_key(text)
    return names_a_secret(name) and looks_like_a_key
