"""A quick look at the start of a file, to tell what kind it is before it is read."""

import re
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError

_OPENING_BYTES = limits.MEGABYTE

# The name in "reply": "A"
_FIELD_NAME = re.compile(r'"([\w -]{1,60})"\s*:')


def opening(path: Path) -> str:
    """The start of the file as rough text, in which at least ASCII is right."""
    if not path.is_file():
        return ""
    try:
        with path.open("rb") as file:
            data = file.read(_OPENING_BYTES)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    # Without its zeros, ASCII in UTF-16 is plain ASCII.
    return data.replace(b"\0", b"").decode(errors="replace")


def json_field_names(path: Path) -> set[str]:
    """The names of the JSON fields near the file's start, even in damaged JSON."""
    return set(_FIELD_NAME.findall(opening(path)))
