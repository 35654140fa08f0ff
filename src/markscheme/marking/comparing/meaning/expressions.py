r"""An expression, rewritten so that the LaTeX parser can be given it safely.

The parser hands numbers to `sympify`, which runs Python. It also reads `2(3)` as 5,
`\gamma+1` as 1 and `dx` as one name. So it never sees an answer's own text. It sees a
template made of the words in this file, with every product and argument spelt out,
and with a placeholder for each number and letter.
"""

import re
from dataclasses import dataclass
from fractions import Fraction

from markscheme import limits
from markscheme.marking.comparing.meaning.numerals import NUMERAL, read_number
from markscheme.notation.latex import without_latex

CONSTANTS = ("π", "e", "i")
LONE_LEAF = r"\variable{v0}"
"""The template of a single number or letter."""
FUNCTION = (
    r"(?:arc)?(?:sin|cos|tan)h?|(?:arc)?(?:cot|sec|csc)"
    r"|log|ln|lg|exp|abs|floor|ceil|max|min"
)
"""A pattern for the name of a function."""

_LETTER = "[A-Za-zΑ-ω]"
_TOKEN = re.compile(rf"{NUMERAL}|\\?(?:{FUNCTION})|\\[A-Za-z]+|\S")
_LETTERS = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,}")
_SHORT_WORDS = re.compile(
    "or|and|if|is|no|of|to|in|on|as|be|it|the|for|all|any|are|not|yes|odd|one|two"
    "|six|ten|mod|gcd|lcm|nor|but|per|nan",
    re.I,
)
# The _{n+1} of a_{n+1}
_SUBSCRIPT = re.compile(r"_ ?(?:\{[^{}]*\}|\d+|\w)")
_CLOSER_OF = {"(": ")", "[": "]", "{": "}", "|": "|", "⌊": "⌋", "⌈": "⌉"}
_TEMPLATE_OF = {
    "(": "(%s)", "[": "(%s)", "{": "(%s)", "|": "(|%s|)", "abs": "(|%s|)",
    "⌊": r"\lfloor %s\rfloor ", "floor": r"\lfloor %s\rfloor ",
    "⌈": r"\lceil %s\rceil ", "ceil": r"\lceil %s\rceil ",
}  # fmt: skip
_OPERATORS = {"+": "+", "-": "-", "*": r"\cdot ", "/": "/", "÷": "/"}
_END = ""


@dataclass(frozen=True)
class Expression:
    template: str
    r"""LaTeX in which `\variable{v0}` stands for the first leaf, and so on."""
    leaves: tuple[Fraction | str, ...]
    """The numbers and the names of letters."""
    is_ambiguous: bool = False
    """Whether people read it in two ways, as they do `1/2x`."""

    @property
    def variables(self) -> set[str]:
        names = {leaf for leaf in self.leaves if isinstance(leaf, str)}
        return names.difference(CONSTANTS)


class _NotAnExpression(Exception):
    pass


def is_word(letters: str) -> bool:
    """Whether a run of letters is a word, and no product such as `mgh` or `xsinx`."""
    if _SHORT_WORDS.fullmatch(letters):
        return True
    if re.fullmatch(rf"[a-z]?(?:(?:{FUNCTION})[a-dnt-z]?)+", letters):
        return False
    if len(letters) <= 3:
        return False
    # "abcd" and "wxyz", or "GMmr" with no vowel
    is_alphabet = letters in "abcdefghijklmnopqrstuvwxyz"
    return not is_alphabet and re.search("[aeiouy]", letters, re.I) is not None


class _Rewriter:
    """Goes through the tokens once. The parser is left to apply precedence."""

    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)
        self._position = 0
        self._depth = 0
        self.leaves: list[Fraction | str] = []
        self.is_ambiguous = False

    def _peek(self) -> str:
        if self._position < len(self._tokens):
            return str(self._tokens[self._position])
        return _END

    def _take(self) -> str:
        token = self._peek()
        self._position += 1
        return token

    def _accept(self, token: str) -> bool:
        if self._peek() != token:
            return False
        self._position += 1
        return True

    def _leaf(self, leaf: Fraction | str) -> str:
        self.leaves.append(leaf)
        return rf"\variable{{v{len(self.leaves) - 1}}}"

    def until(self, closer: str) -> str:
        """Factors with signs between them, as far as the closer, which is taken."""
        template = self._signed()
        sign = ""
        while not self._accept(closer):
            if self._peek() in _OPERATORS:
                sign = self._take()
                template += _OPERATORS[sign] + self._signed()
                continue
            # "2 3" is no product, and "x2" may be a name or a power.
            is_after_word = self._tokens[self._position - 1][-1].isalnum()
            if is_after_word and read_number(self._peek()) is not None:
                raise _NotAnExpression
            if sign in ("/", "÷"):
                self.is_ambiguous = True
            template += r"\cdot " + self._factor()
        return template

    def _signed(self) -> str:
        if self._accept("-"):
            return "-" + self._factor()
        self._accept("+")
        return self._factor()

    def _factor(self) -> str:
        """An atom with what follows it: `x^2`, `n!` or `30°`."""
        template = self._atom()
        if self._accept("!"):
            if self._peek() == "!":
                raise _NotAnExpression
            template = f"({template}!)"
        if self._accept("^"):
            template = f"{template}^{{{self._exponent()}}}"
        if self._accept("°"):
            degree = rf"\frac{{{self._leaf('π')}}}{{{self._leaf(Fraction(180))}}}"
            template = rf"({template}\cdot {degree})"
        return template

    def _exponent(self) -> str:
        """What follows a `^`. Powers go from right to left: `2^3^2` is 2^9."""
        sign = "-" if self._accept("-") else ""
        was_bracketed = self._peek() in _CLOSER_OF
        template = self._argument()
        if self._accept("^"):
            template = f"({template})^{{{self._exponent()}}}"
        # e^2x, but not x^2y
        if not was_bracketed and "e" in self.leaves[-2:-1] and self._peek().isalpha():
            self.is_ambiguous = True
        return sign + template

    def _argument(self) -> str:
        """One atom, without its brackets. The parser is slow on each further pair."""
        if self._peek() in ("(", "{"):
            return self.until(_CLOSER_OF[self._take()])
        return self._atom()

    def _atom(self) -> str:
        """A number, a letter, or a bracket or function with all that it holds."""
        # Some things nest without brackets, as in √√√2.
        if self._depth > limits.MATHS_NESTING:
            raise _NotAnExpression
        self._depth += 1
        template = self._atom_from(self._take())
        self._depth -= 1
        return template

    def _atom_from(self, token: str) -> str:
        name = token.removeprefix("\\")
        if token in _CLOSER_OF:
            return _TEMPLATE_OF[token] % self.until(_CLOSER_OF[token])
        if token in (r"\frac", r"\binom"):
            return f"{token}{{{self._argument()}}}{{{self._argument()}}}"
        if token == "√":
            index = f"[{self.until(']')}]" if self._accept("[") else ""
            sign = "-" if self._accept("-") else ""
            return rf"\sqrt{index}{{{sign}{self._argument()}}}"
        if re.fullmatch(FUNCTION, name):
            return self._function(name)
        if re.fullmatch(_LETTER, token):
            return self._leaf(self._name(token))
        number = read_number(token)
        if number is None:
            raise _NotAnExpression
        return self._leaf(number)

    def _text_of_argument(self) -> str:
        """The text of the next token, or of what the next brackets hold."""
        if self._peek() not in ("(", "{"):
            return self._take()
        self._take()
        text = ""
        depth = 1
        while token := self._take():
            depth += (token in "({") - (token in ")}")
            if depth == 0:
                return text
            text += token
        raise _NotAnExpression

    def _name(self, letter: str) -> str:
        """A letter with its subscript. The unknown `f(x+1)` is one name too."""
        if self._accept("_"):
            letter += "_" + self._text_of_argument()
        if letter in ("f", "g", "h") and self._peek() == "(":
            return f"{letter}({without_latex(self._text_of_argument())})"
        return letter

    def _function(self, name: str) -> str:
        if name in ("max", "min"):
            if not self._accept("("):
                raise _NotAnExpression
            return rf"(\{name}({self.until(',')},{self.until(')')}))"
        base = self._argument() if name == "log" and self._accept("_") else ""
        power = ""
        if self._accept("^"):
            power = self._exponent()
            # sin^{-1} is arcsin.
            if re.fullmatch(r"-\\variable\{\w+\}", power) and self.leaves[-1] == 1:
                if name not in ("sin", "cos", "tan", "cot", "sec", "csc"):
                    raise _NotAnExpression
                name, power = "arc" + name, ""
        argument = self._argument_of_function()
        if name in _TEMPLATE_OF:
            template = _TEMPLATE_OF[name] % argument
        elif name in ("log", "lg"):
            base = base or self._leaf(Fraction(10))
            template = rf"\frac{{\ln({argument})}}{{\ln({base})}}"
        else:
            template = rf"(\{name}({argument}))"
        return f"({template}^{{{power}}})" if power else template

    def _argument_of_function(self) -> str:
        """What is in brackets, or else the `2x` of `sin 2x cos x`."""
        if self._peek() in ("(", "{"):
            return self._argument()
        template = self._signed()
        while re.fullmatch(_LETTER, self._peek()):
            template += r"\cdot " + self._factor()
        # sin π/3
        if self._peek() == "/":
            self.is_ambiguous = True
        return template


def read_expression(text: str) -> Expression | None:
    """The expression that a tidy text is, or None if any of it is not understood."""
    if any(map(is_word, _LETTERS.findall(_SUBSCRIPT.sub(" ", text)))):
        return None
    rewriter = _Rewriter(text)
    try:
        template = rewriter.until(_END)
    except _NotAnExpression:
        return None
    # 30° + 360°k may be set against 30 + 360k, and sin(30) may be in degrees.
    has_angle = re.search("sin|cos|tan|cot|sec|csc", text) is not None
    is_in_degrees = re.search(r"(?:sin|cos|tan) ?\(?\d\d+(?![\d°A-Za-zΑ-ω])", text)
    mixes_measures = bool(is_in_degrees) or ("°" in text and not has_angle)
    is_ambiguous = rewriter.is_ambiguous or mixes_measures
    return Expression(template, tuple(rewriter.leaves), is_ambiguous)
