"""Text files in whatever encoding and line endings they were saved with."""

import codecs
import re
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, log

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_KANA_OR_WIDE = re.compile("[\u3000-\u30ff\uff01-\uff5e\u2460-\u2473]")
_NOT_JAPANESE = re.compile("[\x80\ue000-\uf8ff]")
# Two-byte text read as Windows-1252 gives long runs of accents, or signs that no word has.
_NOT_WESTERN = re.compile("[^\x00-\x7f]{4}|[ƒˆ‰‹˜›†‡ŠŒŽ‚][^\x00-\x7f]|[ƒˆ˜]")


def read_bytes(path: Path, most: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        size = path.stat().st_size
        if size > most:
            raise InputError(
                f"{path} is {size / limits.MEGABYTE:,.0f} MB; the limit for such a file is "
                f"{most // limits.MEGABYTE} MB. Split it or make it smaller."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path, most: int = limits.EXAM_FILE_BYTES) -> str:
    return decode(read_bytes(path, most), path)


def decode(data: bytes, path: Path) -> str:
    text = _decode(data, path).lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _attempt(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _decode(data: bytes, path: Path) -> str:
    wide = next((name for bom, name in _BOMS if data.startswith(bom)), None)
    if wide is None and data[:200].count(0) > len(data[:200]) // 8:
        wide = (
            "utf-16-le"
            if data[1:200:2].count(0) > data[:200:2].count(0)
            else "utf-16-be"
        )
    if wide:
        text = _attempt(data, wide)
        if text is None or "\x00" in text[:200]:
            raise InputError(
                f"{path} is not a text file, or is cut off. Save it again as UTF-8."
            )
        return text
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        before = data[: error.start]
    # Much valid UTF-8 before the bad byte means damage, not another encoding.
    if (
        len(before) - len(before.decode("utf-8")) < 3
        and (text := _legacy(data, path)) is not None
    ):
        return text
    raise InputError(
        f"{path}, line {line}: the encoding is mixed or unknown. Save the file as UTF-8 (in Excel, 'CSV UTF-8')."
    )


def _legacy(data: bytes, path: Path) -> str | None:
    japanese = _attempt(data, "cp932")
    if japanese is not None and _NOT_JAPANESE.search(japanese):
        japanese = None
    if japanese is not None and _KANA_OR_WIDE.search(japanese):
        return japanese
    western = _attempt(data, "cp1252")
    if western is not None and not _NOT_WESTERN.search(western):
        text, name = western, "Windows-1252"
    elif japanese is not None and not re.search("[\uff61-\uff9f]", japanese):
        text, name = japanese, "Shift_JIS"
    else:
        from charset_normalizer import from_bytes

        guess = from_bytes(data).best()
        if guess is None or guess.coherence < 0.1:
            return None
        text, name = str(guess), guess.encoding
    log.warning(
        f"{path} is not UTF-8 and was read as {name}. If that is wrong, save it as UTF-8."
    )
    return text
