"""What belongs to a boxed number, though it stands after the box."""

import re

from markscheme.notation import units
from markscheme.notation.plain import plain

# "\boxed{2}" or "\boxed{v = 2 \times 10^{3}}", and the rest of its line up to a box
_BOXED_NUMBER = re.compile(
    r"\\boxed ?\{(?P<inside>(?:[^{}\n]|\{[^{}\n]{0,40}\}){0,100}?(?:\d|\d\})) ?\}"
    r"(?P<tail>(?:(?!\\boxed)[^\n]){1,80})"
)
_POWER_OF_TEN = re.compile(r" ?[×·*x] ?10\^\(?[-+]?\d+\)?")
_END_OF_CLAUSE = re.compile(r"[,;:.](?!\d)|[\]<]")
# After a number these are far more often words than inches or seconds.
_ALSO_WORDS = ("in", "second")
_MOST_WORDS_IN_UNIT = 3


def _unit_opening(text: str) -> str:
    """The longest known unit that the text starts with, or nothing."""
    words = _END_OF_CLAUSE.split(text)[0].split()[:_MOST_WORDS_IN_UNIT]
    for end, word in enumerate(words):
        if word in _ALSO_WORDS:
            words = words[:end]
            break
    while words:
        unit = units.read_unit(" ".join(words))
        if unit and units.is_known(unit):
            break
        words.pop()
    return " ".join(words)


def _rejoined(box: re.Match[str]) -> str:
    tail = plain(box["tail"])
    power = _POWER_OF_TEN.match(tail)
    factor = power[0] if power else ""
    unit = _unit_opening(tail.removeprefix(factor))
    if not (factor or unit):
        return box[0]
    rest = tail.removeprefix(factor).strip().removeprefix(unit)
    return f"\\boxed{{{box['inside']}{factor} {unit}}}{rest}"


def with_tails_boxed(text: str) -> str:
    """The text, with the power of ten and the unit after a boxed number in its box."""
    return _BOXED_NUMBER.sub(_rejoined, text)
