"""Units as products of powers, so that `m/s` and `m s^-1` are one unit."""

import re
from collections import Counter

from markscheme.notation import values
from markscheme.notation.money import CODES, CURRENCIES

Unit = frozenset[tuple[str, int]]
"""Each name with its power: `m/s` is {("m", 1), ("s", -1)}. It is empty for no unit."""

NO_UNIT: Unit = frozenset()
DEGREE: Unit = frozenset({("°", 1)})
PERCENT: Unit = frozenset({("%", 1)})
RADIAN: Unit = frozenset({("rad", 1)})

# Case counts in a symbol: "2 N" is a force, and "2 n" is twice n.
_SYMBOLS = """
    m cm mm km dm nm μm in ft yd mi g kg mg μg lb lbs oz s ms μs ns min h hr hrs
    l L ml mL N kN J kJ MJ W kW MW mW V kV mV A mA Ω kΩ Pa kPa MPa atm Hz kHz MHz
    GHz K mol mmol eV keV MeV cal kcal Wh kWh dB rad ha cc mmHg rpm ppm μF μC Wb
    kB KB MB GB TB % ° °C °F
""".split()  # noqa: SIM905
# What `values.unit` does not know, after it has taken off a plural's s
_OTHER_NAMES = {
    "inch": "in", "inche": "in", "foot": "ft", "feet": "ft", "yard": "yd",
    "mile": "mi", "lb": "pound", "ounce": "oz", "milligram": "mg", "mole": "mol",
    "radian": "rad", "kelvin": "k", "pascal": "pa", "hertz": "hz", "hectare": "ha",
    "calorie": "cal", "kilowatt": "kw", "kilojoule": "kj", "millisecond": "ms",
    "decimetre": "dm", "decimeter": "dm", "nanometre": "nm", "nanometer": "nm",
    "day": "day", "week": "week", "month": "month", "year": "year", "yr": "year",
    "gallon": "gallon", "cc": "ml", "unit": "unit", "th": "th",
}  # fmt: skip
_KNOWN = {*map(values.unit, _SYMBOLS), *_OTHER_NAMES.values(), *CURRENCIES.values()}
_PHRASES = [
    (r"(?i)(?:degrees?|°) ?(?:celsius|centigrade|C\b)", "°C"),
    (r"(?i)(?:degrees?|°) ?(?:fahrenheit|F\b)", "°F"),
    (r"(?i)\bper cent\b", "%"),
    (r"\bmph\b", "mi/h"),
    (r"\b(?:kph|kmph)\b", "km/h"),
    (r"\b(N)([ms])\b", r"\1 \2"),
    # ms^-1 is a speed, and has no milliseconds in it.
    (r"\b(k?m)([sh])(?=\^[{(]?-)", r"\1 \2"),
    (r"(?<=[kμ]) (?=Ω)|(?<=μ) ", ""),
    (r"\bper\b", "/"),
    (r"\b(?:square|sq\.?) (\w+)", r"\1^2"),
    (r"\b(?:cubic|cu\.?) (\w+)", r"\1^3"),
    (r"(?<=\w) squared\b", "^2"),
    (r"(?<=\w) cubed\b", "^3"),
    (r"(?<=[ck]m)(?=[23]\b)", "^"),
]
# "/ s^{2}": a sign, a name and a power
_FACTOR = re.compile(
    r" ?([/*]?) ?(°[CF]?|%|[^\W\d_]+|[$¢£€¥₹₩])\.?"
    r"(?: ?\^ ?[{(]?(-?\d)[})]?)?"
)
# "2 mod" is not 2, and "2 xy" is a product.
_SHORTEST_WORD = 3
CHANGES_VALUE = re.compile(
    r"(?:dozen|ten|hundred|thousand|[mb]illion|trillion|lakh|crore)(?:th)?s?"
    r"|pairs?|divided|mil|mille|mio|mrd|tausend|milh\w*|mill[oi][nóo]\w*"
    r"|hal(?:f|ves)|(?:third|quarter|fourth|fifth|sixth|seventh|eighth|ninth)s?"
    r"|not|than|less|least|most|plus|minus|over|under|above|below|mod"
    r"|squared|cubed|factorial|root|power|negative|repeating|recurring|maybe|except"
    r"|wrong|incorrect|impossible|(?:arc)?(?:sin|cos|tan|cot|csc)|log|exp"
    r"|.*(?:[百千万億兆割]|以[上下]|未満|ない).*",
    re.I,
)


def _name(word: str) -> str | None:
    """One spelling for a unit or a counted thing. None for any other word."""
    name = values.unit(CODES.get(word, word))
    name = _OTHER_NAMES.get(name, name)
    if word in _SYMBOLS or word in CURRENCIES:
        return name
    if CHANGES_VALUE.fullmatch(word):
        return None
    if re.fullmatch("[A-Za-zΑ-ω]+", word) and len(word) < _SHORTEST_WORD:
        return None
    # "xyz" and "abc" are products.
    is_product = re.fullmatch("[b-df-hj-np-tv-z]+|abcd?", word, re.I)
    if is_product and name not in _KNOWN:
        return None
    return name


def read_unit(text: str) -> Unit | None:
    """The unit that a tidy text is, or None. Counted things, as `red cars`, are too."""
    for pattern, replacement in _PHRASES:
        text = re.sub(pattern, replacement, text)
    text = " ".join(text.split())
    # J/(kg K)
    text = re.sub(r"/ ?\((.*)\)$", r"/\1", text)
    powers: Counter[str] = Counter()
    direction = 1
    position = 0
    while position < len(text):
        factor = _FACTOR.match(text, position)
        if factor is None or (position == 0 and factor[1]):
            return None
        name = _name(factor[2])
        if name is None:
            return None
        if factor[1] == "/":
            direction = -1
        powers[name] += direction * int(factor[3] or 1)
        position = factor.end()
    return frozenset(powers.items())


def names(unit: Unit) -> set[str]:
    """The unit's names, without their powers."""
    return {name for name, _ in unit}


def is_known(unit: Unit) -> bool:
    """Whether it is made of units of measure alone, as `km/h` is and `cars` is not."""
    return names(unit) <= _KNOWN
