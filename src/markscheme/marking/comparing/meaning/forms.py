"""Whether an answer that equals the key also does what the question asked."""

import re
from collections import Counter

from markscheme.marking.comparing.meaning.context import Context
from markscheme.marking.comparing.meaning.expressions import is_word
from markscheme.marking.comparing.meaning.likeness import Likeness
from markscheme.marking.comparing.meaning.numerals import read_number
from markscheme.marking.comparing.meaning.read_value import read_value
from markscheme.notation.latex import without_latex

# "Factor x² - 1", but not "the scale factor"
_ASKS_TO_FACTOR = (
    r"factori[sz]|factored|product of (?:\w+ )?(?:primes|factors)|因数分解"
    r"|(?:^|[.:,] |then |completely |fully )factor\b"
)
_ASKS_TO_EXPAND = r"\bexpand|multiply out|展開"
_ASKS_TO_REDUCE = r"simplif|simplest|lowest terms|\breduce|約分|簡単に"
_ASKS_FOR_FORM = (
    r"as an? (?:\w+ ){0,2}(?:decimal|fraction|mixed number|power|integer|percent)"
    r"|\bin (?:the |\w+ |\w+-\w+ )form\b|scientific notation|rationali[sz]"
    r"|complet\w+ the square|the subject|to an? (?:decimal|fraction)|有理化|[小分]数で"
)
# What parts one formula in a question from the next
_BETWEEN_FORMULAS = re.compile(r"[?:;,]|\.(?!\d)|[\u3000-\u9fff]+")
_LETTERS = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
# The (x + 1) of 2(x + 1)
_BRACKETED_SUM = re.compile(
    r"(?<![\^√A-Za-z]{2})(?<![\^√])\([^()]*\w[^()]*[-+][^()]*\)"
)
_TOKEN = re.compile(r"\d*\.\d+|\d+|[^\s()*+-]")


def _signature(formula: str) -> str:
    r"""What is left of a formula however it is typed: `\frac{1}{2}` is `1/2`."""
    text = without_latex(formula).replace("÷", "/")
    # 23 × 17 only repeats 17 × 23.
    if re.fullmatch(r"\d+(?: ?\* ?\d+)+", text.strip()):
        return "*".join(sorted(re.findall(r"\d+", text)))
    return re.sub(r"[\s()*]", "", text).rstrip("=")


def _formulas_in(question: str) -> set[str]:
    """The signature of each formula in a question, and of each side of one."""
    text = _LETTERS.sub(lambda run: ";" if is_word(run[0]) else run[0], question)
    found = set()
    for formula in _BETWEEN_FORMULAS.split(text):
        found.add(_signature(formula))
        found.update(map(_signature, formula.split("=")))
    return found


def _outline(formula: str) -> Counter[str]:
    """What a formula is made of, in any order. `x + 1` and `1 + x` have one outline."""
    text = without_latex(formula)
    # 4.50 is 4.5
    text = re.sub(r"(\.\d*?)0+\b", r"\1", text)
    outline = Counter(_TOKEN.findall(re.sub(r"\.(?!\d)|\b0(?=\.\d)", "", text)))
    outline["(+)"] = len(_BRACKETED_SUM.findall(text))
    return outline


def _is_reducible(formula: str) -> bool:
    """Whether it is a fraction such as `6/8`."""
    fraction = re.fullmatch(r"-?(\d+)/(\d+)", without_latex(formula))
    number = read_number(fraction[0]) if fraction else None
    return bool(fraction and number and number.denominator != int(fraction[2]))


def _result(text: str) -> str:
    """What follows the last `=`, without its unit."""
    last = text.split("=")[-1].strip()
    value = read_value(last)
    return value.text if value else last


def as_asked(answer: str, key: str, context: Context) -> Likeness:
    """The best that an answer equal to the key can be, given the question."""
    if "=" not in answer or "=" not in key:
        answer, key = _result(answer), _result(key)
    given, wanted = _outline(answer), _outline(key)
    if given == wanted:
        return "same"
    to_factor = context.asks(_ASKS_TO_FACTOR)
    to_expand = context.asks(_ASKS_TO_EXPAND)
    to_reduce = context.asks(_ASKS_TO_REDUCE)
    wants_form = to_factor or to_expand or to_reduce or context.asks(_ASKS_FOR_FORM)

    formulas = _formulas_in(context.question)
    if wants_form and _signature(answer) in formulas:
        return "probably_different"
    # With no form asked for, a plain number may stand in the question by chance.
    for text in (answer, _result(answer)):
        if read_number(text) is None and _signature(text) in formulas:
            return "probably_different"
    if not wants_form:
        return "same"
    if to_factor and (given["(+)"] < wanted["(+)"] or answer.isdigit()):
        return "probably_different"
    if to_expand and given["(+)"] > wanted["(+)"]:
        return "probably_different"
    if to_reduce and _is_reducible(answer):
        return "probably_different"
    return "probably_same"
