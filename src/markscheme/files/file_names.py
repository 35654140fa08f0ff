"""The rule by which an item's id becomes the name of a file."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote

_LONGEST_BYTES = 240
"""File systems take 255 bytes, and a suffix is still to come."""
_KEPT_BYTES = 120
"""How much of an id stands before its tag."""
_TAG_CHARS = 12
_PLAIN_SIGNS = "-_. +()"
# Windows takes "aux.png" and "COM1.a.png" for devices.
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """For each id, the name of its file in one folder, without the suffix.

    Most are the id itself. Signs that could make a path are written as in a URL, so
    `math/Q1` gives `math%2FQ1`. A name that is too long, or that some file system
    would take for another of these, ends in a tag that is made from the whole id.
    """
    plain = {item_id: "".join(_pieces(item_id)) for item_id in ids}
    uses = Counter(_folded(stem) for stem in plain.values())
    stems = {}
    for item_id, stem in plain.items():
        is_too_long = len(stem.encode()) > _LONGEST_BYTES
        if is_too_long or uses[_folded(stem)] > 1 or _DEVICE.match(stem):
            stem = _tagged(item_id)
        stems[item_id] = stem
    return stems


def ids_by_tagged_stem(ids: Iterable[str]) -> dict[str, str]:
    """Each id by its name with a tag. Any other name is undone by `unquote`."""
    return {_tagged(item_id): item_id for item_id in ids}


def _pieces(item_id: str) -> list[str]:
    """Each character of the id, as it stands in a name."""
    pieces = []
    for char in item_id:
        pieces.append(char if _is_plain(char) else quote(char, safe=""))
    if item_id.startswith("."):
        # The file would be hidden, or be the folder above.
        pieces[0] = "%2E"
    return pieces


def _is_plain(char: str) -> bool:
    try:
        os.fsencode(char)
    except UnicodeEncodeError:
        # In an ASCII locale, no file can have a kanji in its name.
        return False
    return char.isalnum() or char in _PLAIN_SIGNS


def _folded(stem: str) -> str:
    """A name without what macOS or Windows passes over: case and composition."""
    return unicodedata.normalize("NFD", stem.upper().casefold())


def _tagged(item_id: str) -> str:
    """The start of the id, and a digest of all of it. An id's own `@` is escaped."""
    start = ""
    for piece in _pieces(item_id):
        if len((start + piece).encode()) > _KEPT_BYTES:
            break
        start += piece
    # "aux.1@tag" would still be a device.
    start = start.replace(".", "_")
    tag = hashlib.sha256(item_id.encode()).hexdigest()[:_TAG_CHARS]
    return f"{start}@{tag}"
