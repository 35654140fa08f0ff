"""Reading a file's bytes within a limit, and turning them into text."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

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

_NULL_IN_FIRST_LINE = re.compile(rb"[^\n\x00]*+\x00")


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
    return as_utf8(data, path).decode()


def as_utf8(data: bytes, path: Path) -> bytes:
    """A file's bytes in UTF-8, with every line ending in a plain line feed.

    A large file is best kept so. As one string, a single emoji would quadruple it.
    """
    if not _is_utf8(data):
        data = _from_other_encoding(data, path).encode()
    if _NULL_IN_FIRST_LINE.match(data):
        raise _not_text(path)
    while data.startswith(codecs.BOM_UTF8):
        data = data.removeprefix(codecs.BOM_UTF8)
    # Old Windows programs end a file with Ctrl-Z.
    data = data.removesuffix(b"\x1a")
    for line_end in (b"\r\r\n", b"\r\n", b"\r"):
        data = data.replace(line_end, b"\n")
    return data


def lines_of(utf8: bytes) -> Iterator[str]:
    """Each line of what `as_utf8` gave, with its line feed."""
    return map(bytes.decode, io.BytesIO(utf8))


def _is_utf8(data: bytes) -> bool:
    try:
        for _ in lines_of(data):
            pass
    except UnicodeDecodeError:
        return False
    return True


def _not_text(path: Path) -> InputError:
    return InputError(
        f"{path}: the encoding is mixed or unknown, or it is not a text file. "
        "Save it as UTF-8 (in Excel, 'CSV UTF-8')."
    )


def _from_other_encoding(data: bytes, path: Path) -> str:
    """The text of a file that is not in UTF-8, after a warning of how it was read."""
    from charset_normalizer import from_bytes

    # The library rates maths as messy text, so mess rules no encoding out.
    match = from_bytes(
        data,
        cp_isolation=list(_ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\x00" in str(match).partition("\n")[0]:
        raise _not_text(path)
    text = str(match).lstrip("\ufeff")
    log.warning(
        f"{path} is not UTF-8 and was read as {_ENCODINGS[match.encoding]}"
        f"{_sample(text)}. If that is wrong, save it as UTF-8."
    )
    return text


def _sample(text: str) -> str:
    """Words that quote the first text beyond ASCII, where a wrong encoding shows."""
    found = re.search(r"[^\x00-\x7f].{0,20}", text)
    return f", which gives {found[0]!r}" if found else ""
