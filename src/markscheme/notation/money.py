"""Currency signs, and telling a price's dollar sign from those that enclose LaTeX."""

import re

DOLLAR = "\x05"
"""Stands for a price's `$` while markup is taken off."""

CURRENCIES = {
    "$": "dollar", "¢": "cent", "£": "pound", "€": "euro", "¥": "yen", "₹": "rupee", "₩": "won", "₽": "rouble",
    "₺": "lira", "₪": "shekel", "₫": "dong", "฿": "baht", "₱": "peso", "₦": "naira",
}  # fmt: skip
CODES = {"USD": "$", "GBP": "£", "EUR": "€", "JPY": "¥", "INR": "₹", "KRW": "₩"}
SIGN = f"[{''.join(CURRENCIES)}]"

_FORMULA = re.compile(r"(?<!\$)\$([^\s$](?:[^$]*[^\s$])?)\$(?![\d$])")
_WRITTEN = (
    rf"(?:(?:\bUS)?{DOLLAR}|{SIGN}|(?<![A-Za-z])(?:{'|'.join(CODES)})(?![A-Za-z]))"
)
BESIDE_NUMBER = rf"{_WRITTEN} ?(?=[-.]?\d)|(?:(?<=\d)|(?<=illion)) ?{_WRITTEN}(?! ?\d)"


def sign_of(written: str) -> str:
    return "$" if DOLLAR in written else CODES.get(written.strip(), written.strip())


def _prices(line: str) -> str:
    line = _FORMULA.sub(r"\1", line)
    first, *rest = line.split("$")
    if len(rest) == 1:
        priced = bool(
            re.match(r" ?[-.]?\d", rest[0]) or re.search(r"\d ?$", first[-2:])
        )
    else:
        # In `$2 + 3 =$5` the second sign closes a formula.
        priced = all(re.match(r"\d", piece) for piece in rest) and not (
            len(rest) == 2 and rest[0].endswith("=")
        )
    return line.replace("$", DOLLAR) if priced else line


def with_dollars_marked(text: str) -> str:
    text = re.sub(
        r"\\(?:pounds|textsterling)(?![A-Za-z])", "£", text.replace("\\$", DOLLAR)
    )
    return "\n".join(map(_prices, text.split("\n")))
