"""The ways in which a tidy text can be read, and the words that can be left out."""

import re
import unicodedata
from collections.abc import Callable

from markscheme.marking.comparing.meaning.expressions import is_word
from markscheme.notation.formulas import depths

# 12,500 or 12 500, but not the end of 1,2,300 or of \log_2 100
_GROUPED_DIGITS = re.compile(
    r"(?<![\d.^_])(?<!\d,)[1-9]\d{0,2}([, ])\d{3}(?:\1\d{3})*(?!\d|,\d)"
    r"(?<! \d{3}(?=/))"  # nor the mixed number 2 100/101
)
_OTHER_READINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # 2e-1 may hold Euler's number.
    (r"(?<=\d)e(?=[-+]\d)", "*e"),
    # 1/2x, e^2x and √2x
    (
        r"([/^√]) ?(-?\d+ ?(?:[a-zα-ω]|√\d+|√\{\d+\})|[a-zα-ω]{2})(?![A-Za-z])",
        r"\1(\2)",
    ),
    # The logarithm with no base is the natural one to many.
    (r"log(?! ?_)", "ln"),
    # P(1, 2) may be a point with its name.
    (r"(?<![A-Za-z])[A-Z](?=\([^()]*,)", ""),
    # 5 (cm) and "Width: 5"
    (r"(?<=[\d}]) ?\(([A-Za-z][A-Za-z ]*)\)", r" \1"),
    (r"(?<=[A-Za-z]): (?=[-\d\\√])", "="),
    # Statements ②③ are statements 2 and 3.
    (r"(?<=[①-⑨]) ?(?=[①-⑨])", ","),
    (r"[①-⑨]", lambda circled: str(unicodedata.digit(circled[0]))),
]
_REMARKS = re.compile(
    # "for all x ∈ ℝ" and "for any integer k"
    r",? ?\(?\bfor (?:all|any|every|each|some) "
    r"(?:(?:positive|real|natural|numbers?|integers?|constants?)\b ?)*"
    r"(?:[a-z](?:, ?[a-z])?\b(?: ?∈ ?[ℤℝℕℚ](?:\^\{?[+*]\}?)?| ?[>≥] ?[01]\b)?)?\)?"
    # ", k ∈ ℤ" and "(k ∈ ℤ)"
    r"|(?:[,;]|,? ?\b(?:where|with|for)\b| ?\() ?[a-zA-Z](?:, ?[a-z])* ?∈ ?[ℤℝℕ]"
    r"(?:\^\{?[+*]\}?)?\)?(?![ ]?[|:∖-])"
    # "where c is a constant"
    r"|,? ?\(?\bwhere \w is (?:an?|any) (?:\w+ )?(?:constant|integer|number)\)?"
    # "The largest value is" and "... is the only solution"
    r"|^(?:(?!not?\b)[a-z]+ ){0,5}[a-z]{3,} (?:is|are)\b:?"
    r"|\b(?:is|are) the (?:only )?(?:answer|solution|root)s?$"
    # The (A) of "240 yuan (A)"
    r"|(?<=[a-z]{3}) \((?-i:[A-Z])\)"
    r"|\b(?:only|exactly|respectively|approximately|about)\b",
    re.I,
)
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
_FEWEST_WORDS = 5
"""In a sentence. Fewer may be a number and its unit."""
# A sentence with one of these does not state the numbers that are in it.
_QUALIFIES = re.compile(
    r"\b(?:no|not|never|except|least|most|than|between|from|if|unless|multiples?"
    r"|divisible|powers?|mod|all|any|every|odd|even|times|up to)\b|n't",
    re.I,
)


def with_digits_joined(text: str) -> str:
    """`12,500` as `12500`. The comma of the pair `(1,100)` stays."""
    depth_at = depths(re.sub(r"\\frac ?\{[^{}]*\}\{[^{}]*\}", _blanked, text))

    def joined(digits: re.Match[str]) -> str:
        is_bracketed = depth_at[digits.start()] > 0
        if is_bracketed and digits[1] == "," and ",0" not in digits[0]:
            return digits[0]
        return digits[0].replace(digits[1], "")

    return _GROUPED_DIGITS.sub(joined, text)


def _blanked(match: re.Match[str]) -> str:
    return " " * len(match[0])


def second_reading(text: str) -> str:
    """The text as someone else may have meant it: `2,100` as the list `2, 100`."""

    def parted(digits: re.Match[str]) -> str:
        if re.search("[, ]0", digits[0]):
            return digits[0]
        return digits[0].replace(digits[1], ", ")

    text = with_digits_joined(_GROUPED_DIGITS.sub(parted, text))
    for pattern, replacement in _OTHER_READINGS:
        text = re.sub(pattern, replacement, text)
    return text


def without_remarks(text: str) -> tuple[str, list[str]]:
    """The text without remarks such as "for all x", and those remarks."""
    remarks = []
    for remark in _REMARKS.findall(text):
        remarks.append(re.sub(r"[ ,;()]|where|with|for", "", remark))
    rest = _REMARKS.sub("", text).strip(" ,")
    if not rest:
        return text, []
    return rest, remarks


def formulas_of_sentence(text: str) -> str | None:
    """What a sentence states, as a list: "Pens cost 5 and books 7" gives `5, 7`."""
    if len(text.split()) < _FEWEST_WORDS or _QUALIFIES.search(text):
        return None
    parted = _WORD.sub(lambda run: "\n" if is_word(run[0]) else run[0], text)
    formulas = []
    for piece in parted.split("\n"):
        if re.search(r"(?<![_{\d])\d|\\frac|[π√]", piece):
            formulas.append(piece.strip(" ,.:;"))
    if "\n" not in parted or not formulas:
        return None
    return ", ".join(formulas)
