"""Reading a file's bytes within a limit, and turning them into text."""

import math
import re
from pathlib import Path

from charset_normalizer import from_bytes

from markscheme import limits
from markscheme.errors import InputError, log

_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_32": "UTF-32",
    "cp932": "Shift_JIS",
    "cp1252": "Windows-1252",
}
"""What a file may be saved in, with the names that users know them by."""


def read_bytes(path: Path, most: int) -> bytes:
    """The file's contents, if it has no more than `most` bytes."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        size = path.stat().st_size
        if size > most:
            raise InputError(
                f"{path} is {size / limits.MEGABYTE:,.0f} MB; "
                f"the limit for such a file is {most // limits.MEGABYTE} MB. "
                "Split it or make it smaller."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path, most: int = limits.EXAM_FILE_BYTES) -> str:
    return decode(read_bytes(path, most), path)


def decode(data: bytes, path: Path) -> str:
    """A file's bytes as text, with every line ending in a plain line feed."""
    # The library rates maths as messy text. So mess rules no encoding out, and UTF-8
    # wins wherever it fits.
    matches = from_bytes(
        data,
        cp_isolation=list(_ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None or "\x00" in str(match).partition("\n")[0]:
        raise InputError(
            f"{path}: the encoding is mixed or unknown, or it is not a text file. "
            "Save it as UTF-8 (in Excel, 'CSV UTF-8')."
        )
    # Old Windows programs end a file with Ctrl-Z.
    text = str(match).lstrip("\ufeff").removesuffix("\x1a")
    if match.encoding != "utf_8":
        log.warning(
            f"{path} is not UTF-8 and was read as {_ENCODINGS[match.encoding]}"
            f"{_sample(text)}. If that is wrong, save it as UTF-8."
        )
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _sample(text: str) -> str:
    """Words that quote the first text beyond ASCII, where a wrong encoding shows."""
    found = re.search(r"[^\x00-\x7f].{0,20}", text)
    return f", which gives {found[0]!r}" if found else ""
