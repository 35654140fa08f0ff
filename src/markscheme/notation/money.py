"""Currency signs, and telling a price's dollar sign from those that enclose LaTeX."""

import re

DOLLAR = "\x05"
"""Stands for a price's `$` while markup is taken off."""

CURRENCIES = {
    "$": "dollar", "¢": "cent", "£": "pound", "€": "euro", "¥": "yen",
    "₹": "rupee", "₩": "won", "₽": "rouble", "₺": "lira", "₪": "shekel",
    "₫": "dong", "฿": "baht", "₱": "peso", "₦": "naira",
}  # fmt: skip
CODES = {"USD": "$", "GBP": "£", "EUR": "€", "JPY": "¥", "INR": "₹", "KRW": "₩"}
SIGN = f"[{''.join(CURRENCIES)}]"
"""A pattern for one currency sign, such as `£`."""

_WRITTEN = (
    rf"(?:(?:\bUS)?{DOLLAR}"  # US$
    rf"|{SIGN}"  # £
    rf"|(?<![A-Za-z])(?:{'|'.join(CODES)})(?![A-Za-z]))"  # EUR
)
BESIDE_NUMBER = (
    rf"{_WRITTEN} ?(?=[-.]?\d)"  # the £ of "£5"
    rf"|(?:(?<=\d)|(?<=illion)) ?{_WRITTEN}(?! ?\d)"  # the EUR of "2 million EUR"
)
"""A pattern for a currency that stands before or after a number."""

# "$x + 1$", but not the "$5-$" of "$5-$10"
_FORMULA = re.compile(r"(?<!\$)\$([^\s$](?:[^$]*[^\s$])?)\$(?![\d$])")
# \pounds
_LATEX_POUND = re.compile(r"\\(?:pounds|textsterling)(?![A-Za-z])")


def sign_of(written: str) -> str:
    """The sign for a currency however it was written: `EUR` gives `€`."""
    if DOLLAR in written:
        return "$"
    return CODES.get(written.strip(), written.strip())


def _dollars_are_prices(line: str) -> bool:
    """Whether the dollar signs in a line belong to prices, and not to LaTeX."""
    before, *after = line.split("$")
    if len(after) == 1:
        number_follows = re.match(r" ?[-.]?\d", after[0])  # $ 5
        number_precedes = re.search(r"\d ?$", before[-2:])  # 5 $
        return bool(number_follows or number_precedes)
    # In `$2 + 3 =$5` the second sign closes a formula.
    if len(after) == 2 and after[0].endswith("="):
        return False
    # $5 or $10
    return all(re.match(r"\d", piece) for piece in after)


def with_dollars_marked(text: str) -> str:
    """The text with `DOLLAR` in place of each `$` that belongs to a price."""
    text = _LATEX_POUND.sub("£", text.replace("\\$", DOLLAR))
    lines = []
    for line in text.split("\n"):
        line = _FORMULA.sub(r"\1", line)
        if _dollars_are_prices(line):
            line = line.replace("$", DOLLAR)
        lines.append(line)
    return "\n".join(lines)
