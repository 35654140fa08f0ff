"""Signs and fractions that are written in words: "minus 5" and "3分の1"."""

import re

_DIGITS = r"\d{1,40}(?:\.\d{1,40})?"
_REWRITTEN = [
    # マイナス5, 负5, 마이너스 5, and the long vowel mark that passes for a dash
    (r"(?:マイナス|[负負]|마이너스 ?|(?<![ぁ-ヺ])ー)(?=\d)", "-"),
    # "moins 5" and "menos 5", but not "8 moins 5" or "au moins 5"
    (r"(?<![\d)] )(?<!au )(?<!al )(?<!lo )\b(?:moins|menos) (?=\d)", "-"),
    (r"ルート(?=\d)|根号(?=\d)", "√"),
    # 3分の1, 3分之1, 3분의 1
    (rf"({_DIGITS})(?:分[の之]|분의 ?)({_DIGITS})", r"\2/\1"),
    (r"(?<=\d)만", "万"),
    # Brazil's currency, whose $ is no dollar and opens no formula
    (r"\bR\$ ?(?=\d)", ""),
]


def with_signs(text: str) -> str:
    """The text with such words as signs: "マイナス3分の1" gives "-1/3"."""
    for pattern, replacement in _REWRITTEN:
        text = re.sub(pattern, replacement, text)
    return text
