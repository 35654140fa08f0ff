"""Numbers, tuples, named values and arithmetic, parsed so that equal writings compare equal."""

import math
import re
from fractions import Fraction

from markscheme.notation.money import CURRENCIES, SIGN
from markscheme.notation.plain import bare, plain, to_plain
from markscheme.schema.exam import WILDCARD, ShortKind

DECIMAL = r"(?:\d{1,40}(?:\.\d{1,40})?|\.\d{1,40})"
SIMPLE = rf"(?:[-+] ?)?{DECIMAL}(?: ?/ ?{DECIMAL})?"
NUMBER = (
    rf"(?:[-+] ?)?(?:\d{{1,9}} \d{{1,9}}/\d{{1,9}}|\d{{1,3}}(?:,\d{{3}}){{1,12}}(?!\d)(?:\.\d{{1,40}})?"
    rf"|{DECIMAL}(?: ?/ ?{DECIMAL}|[eE][-+]?\d{{1,3}}| ?[×x*·] ?10\^[-+]?\d{{1,3}})?)"
)
NAME = r"[A-Za-zα-ω]\d?"
MORE = "..."

Term = tuple[str, ...]
Side = tuple[Term, ...]
"""A sum of products, each sorted, so that order does not matter."""
Values = dict[str, Fraction | None]
"""By name or position. None is the wildcard."""

_UNITS = {
    "percent": "%", "パーセント": "%", "degree": "°", "度": "°", "deg": "°", "degreecelsius": "°c",
    "degreescelsius": "°c", "metre": "m", "meter": "m", "centimetre": "cm", "centimeter": "cm",
    "millimetre": "mm", "millimeter": "mm", "kilometre": "km", "kilometer": "km", "gram": "g",
    "kilogram": "kg", "second": "s", "sec": "s", "秒": "s", "minute": "min", "分": "min", "hour": "h",
    "hr": "h", "時間": "h", "litre": "l", "liter": "l", "millilitre": "ml", "milliliter": "ml",
    "newton": "n", "volt": "v", "amp": "a", "ampere": "a", "ohm": "ω", "joule": "j", "watt": "w",
    "degreesfahrenheit": "°f", "円": "yen", **CURRENCIES,
}  # fmt: skip
_MULTIPLES = {
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
    "万": 10**4,
    "億": 10**8,
}
_ONE_AMOUNT = re.compile(
    r"(?:%|° ?[CFNSEW]?|(?:(?:square|cubic|degrees|hundred|thousand|[mb]illion|trillion) )?[A-Za-zΩμ]{1,14}(?:/[A-Za-z]{1,4})?(?:\^?[23])?"
    r"|[ァ-ー一-鿿]{1,6})?"
)
_NOT_AMOUNT = re.compile(
    r"\d ?[a-fi-knp-rt-z](?:\^?\d)?$|^0\d|^\d{3}0s$|\d(?:st|nd|rd|th)$"
    r"|(?i:\d ?(?:[ap]m|bce?|ad|ce|jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|aug(?:ust)?|(?:sept|octo|nov|dec)\w*ber)$)"
)


def number(text: str) -> Fraction | None:
    text = text.strip()
    if not re.fullmatch(NUMBER, text):
        return None
    if mixed := re.fullmatch(r"([-+]?) ?(\d+) (\d+/\d+)", text):
        part = number(mixed[3])
        return (
            None
            if part is None
            else (int(mixed[2]) + part) * (-1 if mixed[1] == "-" else 1)
        )
    top, _, bottom = re.sub(r"[×x*·]10\^", "e", re.sub("[ ,]", "", text)).partition("/")
    divisor = Fraction(bottom or 1)
    return Fraction(top) / divisor if divisor else None


def unit(text: str) -> str:
    name = (
        re.sub(r"^M(?=(?:[WJVNΩA]|Pa|Hz|eV|Wh)$)", "mega", text.strip())
        .casefold()
        .replace(" ", "")
        .rstrip(".")
    )
    if power := re.fullmatch(r"(square|sq|cubic)(.+)", name):
        return unit(power[2]) + ("3" if power[1] == "cubic" else "2")
    name = (
        name.removesuffix("s")
        if len(name) > 2 and "/" not in name and name not in _UNITS
        else name
    )
    return _UNITS.get(name, name).replace("^", "")


def priced(amount: str, sign: str) -> str:
    return f"-{sign}{amount[1:]}" if amount.startswith("-") else sign + amount


def plain_amount(form: str) -> str:
    """The plain text of a listed number, with its currency sign, if any, in front."""
    lifted = to_plain(form, lift_money=True)
    return priced(lifted.text.strip(), "".join(lifted.currencies.values()))


def currency(amount: str) -> str:
    match = re.match(f"-?({SIGN})", amount)
    return match[1] if match else ""


def quantity(text: str) -> tuple[Fraction, str] | None:
    """A number and its unit, which may be empty."""
    text = re.sub(f"^-({SIGN})", r"\1-", text.strip())
    match = re.fullmatch(
        rf"({SIGN})? ?({NUMBER}) ?([^\d\s,;=+×√π.(:/-][^,;=+×]{{0,24}})?", text
    )
    if match is None or (value := number(match[2])) is None:
        return None
    rest = re.sub(r"(?i)^(?:each|apiece|total|altogether)$", "", match[3] or "")
    multiple = next(
        (word for word in _MULTIPLES if rest.casefold().startswith(word)), ""
    )
    return value * _MULTIPLES.get(multiple, 1), unit(
        rest[len(multiple) :].strip() or match[1] or ""
    )


def values(text: str) -> Values | None:
    """`x = -1, y = 3` by name, or `(5, 37.8)` by position."""
    found: Values = {}
    for position, piece in enumerate(
        re.split(r"[,;、]", text.strip().removeprefix("(").removesuffix(")"))
    ):
        match = re.fullmatch(rf" ?(?:({NAME}) ?= ?)?({SIMPLE}|\?) ?", piece)
        if match is None or (match[2] != WILDCARD and number(match[2]) is None):
            return None
        name = match[1] or str(position)
        if name in found:
            return None
        found[name] = number(match[2])
    return found


def side(text: str) -> Side | None:
    """Sums of products of numbers, with powers written out. Nothing is evaluated: 6×7 stays 6×7."""
    text = re.sub(
        r"[x*·・]|times|かける",
        "×",
        text.replace(" ", "").replace("…", MORE),
        flags=re.I,
    )
    text = re.sub(r"(?<=[\d)])\(", "×(", text)
    text = re.sub(r"\(([\d.×^]+)\)(?!\^)", r"\1", re.sub(r"\((\d+)\)", r"\1", text))
    terms = []
    for term in re.split(r"\+|(?<=\d)(?=-)", text):
        factors: list[str] = []
        for factor in term.split("×"):
            match = re.fullmatch(rf"(-?{DECIMAL}|\?|\.\.\.)(?:\^(\d{{1,2}}))?", factor)
            if match is None:
                return None
            factors += [str(number(match[1]) or match[1])] * int(match[2] or 1) or ["1"]
        terms.append(tuple(sorted(factors)))
    return tuple(sorted(terms))


def total(expression: Side) -> Fraction:
    return sum(
        (math.prod(map(Fraction, term), start=Fraction(1)) for term in expression),
        Fraction(),
    )


def sides(text: str) -> tuple[Side, ...] | None:
    parsed = [side(piece) for piece in text.split("=")]
    return (
        None
        if None in parsed
        else tuple(piece for piece in parsed if piece is not None)
    )


def is_lone(expression: Side) -> bool:
    return len(expression) == 1 and len(expression[0]) == 1


def parses_as(kind: ShortKind, form: str) -> bool:
    text = plain(form)
    if kind == "number":
        return quantity(plain_amount(form)) is not None
    if kind in ("tuple", "values"):
        parsed = values(text)
        return parsed is not None and all(
            name.isdigit() == (kind == "tuple") for name in parsed
        )
    if kind in ("product", "equation"):
        return sides(text) is not None
    return bool(bare(form))


def infer_kind(key: str) -> ShortKind:
    text = plain(key)
    # `2x`, `4 July`, `1990s` and `2組の辺` start with a digit but are not amounts.
    amount = plain_amount(key)
    after = re.sub(rf"^(?:-?{SIGN})? ?{NUMBER} ?", "", amount)
    if (
        quantity(amount)
        and _ONE_AMOUNT.fullmatch(after)
        and not _NOT_AMOUNT.search(amount)
    ):
        return "number"
    if parses_as("values", key):
        return "values"
    if parses_as("tuple", key) and "," in text:
        return "tuple"
    if (parsed := sides(text)) and WILDCARD not in text:
        last = parsed[-1]
        if len(last) == 1 and len(last[0]) > 1 and all(map(is_lone, parsed[:-1])):
            return "product"
        if len(parsed) > 1:
            return "equation"
    return "text"


def case_matters(key: str) -> bool:
    """In a chemical formula or a genotype: Co is not CO, nor Aa AA."""
    letters = re.sub(r"[\d+^()-]", "", plain(key))
    if not (letters.isascii() and letters.isalpha()) or letters.casefold() in (
        "no",
        "ok",
    ):
        return False
    if len(letters) == 2:
        return not letters.islower() or letters[0] == letters[1]
    pairs = re.fullmatch(r"(?:([a-z])\1)+", letters, re.I)
    return bool(
        pairs or (re.fullmatch(r"(?:[A-Z][a-z]?)+", letters) and not letters.isupper())
    )
