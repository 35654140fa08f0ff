"""How exams number their questions and label their options."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from markscheme.notation.plain import fold_width

SERIES = (
    "アイウエオ", "カキクケコ", "サシスセソ", "アイウエオカキクケコ", "ABCDEFGHIJ", "abcdefghij", "123456789", "①②③④⑤⑥⑦⑧⑨",
)  # fmt: skip
_KANJI = "一二三四五六七八九"
_NUMBER = rf"\d{{1,3}}|[{_KANJI}]?十[{_KANJI}]?|[{_KANJI}]"
_SIGN = rf"{_NUMBER}|[A-Ja-j]|[アイウエオカキクケコ]"
_STYLES = {
    "word": rf"(?:問題|設問|大問|問|(?i:question|problem|exercise)|Q\.?)\s?({_NUMBER})(?!\d)[.:)]?",
    "ordinal": rf"第\s?({_NUMBER})\s?問",
    "square": rf"[【\[〔]\s?(?:問\s?)?({_SIGN})\s?[】\]〕]",
    "round": rf"\(\s?({_SIGN})\s?\)",
    "dot": rf"({_SIGN})\s?(?:．|[.、:](?!\d))",
    "bracket": rf"({_SIGN})\)",
    "circled": r"([①-⑳])",
    "bare": rf"({_SIGN})(?=\s|$)",
}
_PATTERNS = {
    style: re.compile(rf"\s*{pattern}\s*") for style, pattern in _STYLES.items()
}
_ONE = r"[ア-ソA-Ja-j1-9①-⑨]"
_RANGE = re.compile(
    rf"({_ONE})\s?(?:から|[〜~～])\s?({_ONE})(?:まで|の(?:中|うち)から|から)|({_ONE})[,、]({_ONE})の中から"
)


@dataclass(frozen=True)
class Label:
    style: str
    """Its punctuation and its script."""
    sign: str
    number: int
    end: int
    """Where the words after it start."""


def value_of(sign: str) -> int:
    if sign.isdecimal() or "①" <= sign <= "⑳":
        return int(unicodedata.normalize("NFKC", sign))
    if sign[0] in f"{_KANJI}十":
        tens, ten, units = sign.rpartition("十")
        return (_KANJI.index(tens) + 1 if tens else 1) * 10 * bool(ten) + (
            _KANJI.index(units) + 1 if units else 0
        )
    return next(series.index(sign) + 1 for series in SERIES[3:] if sign in series)


def _script(sign: str) -> str:
    if sign.isdecimal():
        return "1"
    return (
        "一"
        if sign[0] in f"{_KANJI}十"
        else next((series[0] for series in SERIES[3:] if sign in series), "①")
    )


def label_at(line: str) -> Label | None:
    """The number or letter that a line starts with."""
    # One character for each, so that positions hold. A full-width stop is never a decimal point.
    text = "".join(
        chr(ord(c) - 0xFEE0) if "！" <= c <= "～" and c != "．" else c
        for c in line[:80]
    )
    for style, pattern in _PATTERNS.items():
        if found := pattern.match(text):
            return Label(
                f"{style} {_script(found[1])}",
                found[1],
                value_of(found[1]),
                found.end(),
            )
    return None


def number_of(name: str) -> tuple[int, ...]:
    """`6(1)`, `Q6-1`, `問６の一` and `6a` are one question."""
    name = re.sub(r"(?<=\d)\.0+$", "", name.strip().rpartition("/")[2])
    signs = re.findall(
        rf"[①-⑳]|{_NUMBER}|(?<=[\d(（.-])[a-j](?![a-z])",
        re.sub(r"(?<!\d)0+(?=\d)", "", name),
    )
    return tuple(map(value_of, signs))


def is_series(labels: Sequence[str]) -> bool:
    return any("".join(labels) in series for series in SERIES) or list(labels) == [
        str(n + 1) for n in range(len(labels))
    ]


def ranges_in(question: str) -> list[list[str]]:
    """The labels that a question offers in words, as in "from ア to エ"."""
    found = []
    for match in _RANGE.finditer(
        fold_width(question) if re.search("選|並べ", question) else ""
    ):
        first, last = match[1] or match[3], match[2] or match[4]
        if series := next(
            (s for s in SERIES if first in s and last in s[s.index(first) + 1 :]), None
        ):
            found.append(list(series[series.index(first) : series.index(last) + 1]))
    return found


def selection_in(answer: str) -> list[tuple[str, str]] | None:
    """Where an answer is nothing but labels: each with the name of its blank, if it has one."""
    pieces = re.split(
        r"\s*(?:[,、→]|と(?=[ア-ソA-J])| and )\s*", fold_width(answer).strip()
    )
    found = [
        re.fullmatch(rf"(?:([^:]{{1,20}}):\s*)?\(?({_ONE})\)?", piece)
        for piece in pieces
    ]
    return (
        [((match[1] or "").strip(), match[2]) for match in found if match]
        if all(found)
        else None
    )
