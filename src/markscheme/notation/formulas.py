r"""One spelling for a formula, whether it was typed as LaTeX, ASCII or Unicode.

Unlike `plain`, this flattens nothing: `\frac{a+b}{2}` keeps its braces. Each sign
becomes one character, so `\leq`, `<=` and `⩽` all give `≤`.
"""

import re
import unicodedata
from collections.abc import Callable

from markscheme.notation import money
from markscheme.notation.plain import fold_width

OPENERS = "([{⦃⟨⌊⌈"
CLOSERS = ")]}⦄⟩⌋⌉"
r"""The braces of a set, `\{` and `\}`, are spelt `⦃` and `⦄`."""
GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε",
    "varepsilon": "ε", "zeta": "ζ", "eta": "η", "theta": "θ", "vartheta": "θ",
    "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "pi": "π",
    "rho": "ρ", "sigma": "σ", "tau": "τ", "phi": "φ", "varphi": "φ", "chi": "χ",
    "psi": "ψ", "omega": "ω", "Delta": "Δ", "Omega": "Ω", "Phi": "Φ",
}  # fmt: skip

_COMMANDS = {
    **GREEK,
    "times": "*", "cdot": "*", "ast": "*", "div": "÷", "pm": "±", "mp": "∓",
    "le": "≤", "leq": "≤", "leqslant": "≤", "leqq": "≤", "lt": "<",
    "ge": "≥", "geq": "≥", "geqslant": "≥", "geqq": "≥", "gt": ">",
    "ne": "≠", "neq": "≠", "approx": "≈", "in": "∈", "notin": "∉",
    "cup": "∪", "bigcup": "∪", "cupdot": "∪", "sqcup": "∪", "cap": "∩",
    "setminus": "∖", "backslash": "∖", "triangle": "Δ", "textcirc": "°",
    "infty": "∞", "emptyset": "∅", "varnothing": "∅", "colon": ":",
    "circ": "°", "degree": "°", "textdegree": "°", "prime": "'", "angle": "∠",
    "mid": "|", "vert": "|", "lvert": "|", "rvert": "|", "ell": "l",
    "langle": "⟨", "rangle": "⟩", "lbrace": "⦃", "rbrace": "⦄",
    "lbrack": "[", "rbrack": "]", "euro": "€", "yen": "¥",
    "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉",
    "dots": "…", "ldots": "…", "cdots": "…", "quad": " ", "qquad": " ",
    "lor": " or ", "vee": " or ", "land": " and ", "wedge": " and ",
    "forall": " for all ", "sqrt": "√", "surd": "√",
    "dfrac": r"\frac", "tfrac": r"\frac", "cfrac": r"\frac",
    "dbinom": r"\binom", "tbinom": r"\binom", "bar": r"\overline",
    "{": "⦃", "}": "⦄", "%": "%", ",": " ", ";": " ", ":": " ", " ": " ",
    "!": "", "(": "", ")": "", "[": "", "]": "",
}  # fmt: skip
# Other spellings of a sign, in the order in which they are replaced
_SPELLINGS = {
    "**": "^", "<=": "≤", ">=": "≥", "=/=": "≠", "+/-": "±", "...": "…",
    "×": "*", "·": "*", "∗": "*", "⩽": "≤", "≦": "≤", "⩾": "≥", "≧": "≥",
    "∣": "|", "∶": ":", "∘": "°", "′": "'", "、": ",", "~": " ", "⦃⦄": "∅",
    "∛": "√[3]", "∜": "√[4]", "〈": "⟨", "〉": "⟩",
    "または": " or ", "或": " or ",
}  # fmt: skip
_NUMBER_SETS = {"R": "ℝ", "Z": "ℤ", "N": "ℕ", "Q": "ℚ", "C": "ℂ"}

# JSON reads the \f of \frac as a form feed, and the \t of \times as a tab.
_EATEN_BACKSLASH = re.compile(
    "\f(?=rac|orall)|\t(?=imes|ext|heta|an|frac)|\x08(?=oxed|inom|egin|eta|ar)"
    "|\r(?=ight|ceil|floor|angle|ho)|\n(?=eq\\b)"
)
_LETTER_OF_CONTROL = {"\f": "f", "\t": "t", "\x08": "b", "\r": "r", "\n": "n"}
# What `fold_width` would flatten: 2ⁿ would look like 2n, and ½x like 1/2x.
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱˣʸᵃᵇᵏᵐᵗ]+")
_LOWERED = re.compile("[₀-₉₊₋ₙₖₘᵢ]+")
_ONE_CHARACTER_FRACTION = re.compile("[¼-¾⅐-⅞]")

# Commands that only change sizes or fonts: \left, \bigl, \displaystyle
_ONLY_LOOKS = re.compile(
    r"\\(?:left|right)\.|\\(?:left|right|middle|[bB]igg?[lr]?|displaystyle"
    r"|textstyle|rm|bf|limits)(?![A-Za-z])"
)
# The opening of \boxed{..} or \text{..}, or any other brace
_BRACE = re.compile(
    r"(\\(?:boxed|fbox|text(?:bf|it|rm|normal|sf|tt)?|math(?:rm|bf|it|sf)|mbox|bm"
    r"|boldsymbol|operatorname) ?\{)|\\.|[{}]"
)
# \alpha or \%. A line break, \\, is matched so that it is passed over whole.
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
# \begin{pmatrix} 1 \\ 2 \end{pmatrix}
_ENVIRONMENT = re.compile(
    r"\\begin\{([pb]?matrix|array|cases|aligned)\}(?:\{[lcr ]+\})?(.*?)\\end\{\1\}"
)
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # \mathbb{R}
    (
        r"\\mathbb ?(?:\{ ?([RZNQC]) ?\}|([RZNQC]))",
        lambda m: _NUMBER_SETS[m[1] or m[2]],
    ),
    # 1{,}000 and 1, 000
    (r"\{,\}", ","),
    (r"(?<=\d), (?=000(?!\d))", ","),
    (r" ?([\^_]) ?", r"\1"),
    # 30^{°}
    (r"\^(?:°|\{ ?° ?\})", "°"),
    # 4^{th}
    (r"(?<=\d)\^\{? ?(st|nd|rd|th)\b ?\}?", r"\1"),
    # {a \over b} and {n \choose k}
    (r"\{([^{}]*)\\over\b([^{}]*)\}", r"\\frac{\1}{\2}"),
    (r"\{([^{}]*)\\choose\b([^{}]*)\}", r"\\binom{\1}{\2}"),
    # \frac23, \frac2{x} and \frac{x}3
    (r"\\frac ?(\w) ?(\w)", r"\\frac{\1}{\2}"),
    (r"\\frac ?(\w) ?\{", r"\\frac{\1}{"),
    (r"(\\frac ?\{[^{}]*\}) ?(\w)", r"\1{\2}"),
    # 0.\overline3, 0.\dot{1}2\dot{3} and 0.(3)
    (r"\\overline ?(\d)", r"\\overline{\1}"),
    (r"\\dot ?\{?(\d)\}?(?:(\d*)\\dot ?\{?(\d)\}?)?", r"\\overline{\1\2\3}"),
    (r"(?<=\d\.)\((\d+)\)", r"\\overline{\1}"),
    # The words of plain ASCII
    (r"(?<![A-Za-z])(?:math\.|np\.)?(?:sqrt|Sqrt|SQRT)", "√"),
    (r"(?<![A-Za-z])cbrt", "√[3]"),
    (r"(?<![A-Za-z])(?:math\.|np\.)?(?:pi|Pi|PI)(?![A-Za-z])", "π"),
    (r"(?<![A-Za-z\\])(theta|alpha|beta|lambda)(?![A-Za-z])", lambda m: GREEK[m[1]]),
    (r"(?i)(?<![A-Za-z\\])(?:infinity|inf|oo)(?![A-Za-z])", "∞"),
    (r"(?<=[\])]) ?U ?(?=[\[(])", "∪"),
    (r" != ", "≠"),
    # Spaces just inside brackets, and between braces
    (r"(?<=[(\[{⦃⟨]) | (?=[)\]}⦄⟩])", ""),
    (r"\} \{", "}{"),
]
# Any space but those of "1 1/2" and "m s"
_IDLE_SPACE = re.compile(r"(?<![\dA-Za-z]) | (?![\dA-Za-z])")
# The braces of x^{2}
_IDLE_BRACES = re.compile(r"(?<=[\^_√])\{(\w)\}(?![\d.])")


def _with_scripts_spelt_out(text: str) -> str:
    r"""`x²`, `a₁` and `½` as `x^{2}`, `a_{1}` and `\frac{1}{2}`."""

    def fraction(match: re.Match[str]) -> str:
        top, bottom = unicodedata.normalize("NFKC", match[0]).split("⁄")
        return rf"\frac{{{top}}}{{{bottom}}}"

    text = _RAISED.sub(lambda m: f"^{{{unicodedata.normalize('NFKC', m[0])}}}", text)
    text = _LOWERED.sub(r"_{\g<0>}", text)
    text = _ONE_CHARACTER_FRACTION.sub(fraction, text)
    for letter, sign in _NUMBER_SETS.items():
        text = text.replace(sign, rf"\mathbb{{{letter}}}")
    return text.replace("º", "°").replace("˚", "°")


def _unwrapped(text: str) -> str:
    r"""The text without `\boxed{..}`, `\text{..}` and the like, but with their insides.

    A space takes the command's place, so that `5\text{m}` is not the product `5m`.
    """
    opened_by_wrapper: list[bool] = []

    def replace(token: re.Match[str]) -> str:
        if token[1] and text.endswith(("^", "_"), 0, token.start()):
            # The braces of x_\text{max} hold the subscript together.
            opened_by_wrapper.append(False)
            return "{"
        if token[1]:
            opened_by_wrapper.append(True)
            return " "
        if token[0] == "{":
            opened_by_wrapper.append(False)
        elif token[0] == "}" and opened_by_wrapper and opened_by_wrapper.pop():
            next_character = text[token.end() : token.end() + 1]
            return " " if next_character.isalnum() else ""
        return token[0]

    return _BRACE.sub(replace, text)


def _as_brackets(environment: re.Match[str]) -> str:
    """A matrix as `⟨⟨1,2⟩,⟨3,4⟩⟩`, a column as `⟨1,2⟩`, and equations as a list."""
    rows = []
    for row in environment[2].split("\\\\"):
        if row.strip():
            rows.append(row.strip(" ,"))
    if "=" in environment[2] or environment[1] in ("cases", "aligned"):
        return ", ".join(rows).replace("&=", "=")
    if "&" in environment[2]:
        rows = ["⟨" + row.replace("&", ",") + "⟩" for row in rows]
    return "⟨" + ",".join(rows) + "⟩"


def tidy(text: str) -> str:
    r"""A formula in its one spelling: `$\dfrac12 \leq x²$.` is `\frac{1}{2} ≤ x^{2}`.

    A `$` that is left is a currency sign.
    """
    text = _EATEN_BACKSLASH.sub(lambda m: "\\" + _LETTER_OF_CONTROL[m[0]], text)
    text = fold_width(_with_scripts_spelt_out(text))
    text = money.with_dollars_marked(text).replace("$", "").replace(money.DOLLAR, "$")
    text = " ".join(text.split())
    text = _unwrapped(_ONLY_LOOKS.sub("", text))
    text = _ENVIRONMENT.sub(_as_brackets, text)
    text = _COMMAND.sub(lambda m: _COMMANDS.get(m[1], m[0]), text)
    for spelling, sign in _SPELLINGS.items():
        text = text.replace(spelling, sign)
    text = " ".join(text.split())
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text.rstrip(" .,;。")


def squeezed(text: str) -> str:
    """A tidy text without the spaces and braces that say nothing."""
    return _IDLE_BRACES.sub(r"\1", _IDLE_SPACE.sub("", text))


def depths(text: str) -> list[int]:
    """How many brackets enclose each character. A bracket is outside itself.

    Any closer closes any opener, as in the interval `[0, 1)`.
    """
    found = []
    depth = 0
    for character in text:
        if character in CLOSERS:
            depth -= 1
        found.append(depth)
        if character in OPENERS:
            depth += 1
    return found


def split_outside_brackets(text: str, sign: re.Pattern[str]) -> list[str]:
    """The pieces between signs, with the signs between them, as `re.split` gives."""
    depth_at = depths(text)
    pieces = []
    start = 0
    for match in sign.finditer(text):
        if depth_at[match.start()] == 0:
            pieces += [text[start : match.start()].strip(), match[0].strip()]
            start = match.end()
    return [*pieces, text[start:].strip()]


def is_enclosed(text: str) -> bool:
    """Whether one pair of brackets holds it all: `(1, 2)`, but not `(1)(2)`."""
    if len(text) < 2 or text[0] not in OPENERS or text[-1] not in CLOSERS:
        return False
    *inside, last = depths(text)[1:]
    return last == 0 and 0 not in inside
