r"""LaTeX turned into the text that a person would type: `\frac{1}{2}` gives `1/2`."""

import re

BOX_ON = "\x03"
BOX_OFF = "\x04"
"""With `BOX_ON`, encloses what stood in a box while other markup is taken off."""

_TOKEN = re.compile(
    r"\\([a-zA-Z]+)\*? ?(\{)?"  # a command, with its brace if any: \times, \frac{
    r"|([\^_])\{"  # a superscript or a subscript: ^{
    r"|\\([^a-zA-Z])"  # an escaped sign: \%
    r"|(\}\{|[{}])"  # braces: the }{ of \frac{1}{2}
)
_COMMANDS = {
    "times": "×", "cdot": "·", "div": "÷", "pm": "±", "to": "→",
    "rightarrow": "→", "Rightarrow": "→", "longrightarrow": "→", "implies": "→",
    "therefore": "∴", "pi": "π", "circ": "°", "degree": "°",
    "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠",
    "approx": "≈", "sqrt": "√", "angle": "∠", "triangle": "△",
    "quad": " ", "qquad": " ", "left": "", "right": "", "displaystyle": "",
}  # fmt: skip
# Any other escaped sign is a space, as \, and \; are.
_ESCAPED = {"\\": "\n", "%": "%", "$": "", "(": "", ")": "", "[": "", "]": "", "!": ""}
# Commands that only change how their contents look: \textbf, \mathrm
_WRAPPERS = re.compile(r"text\w*|math\w+|operatorname|mbox|bm|boldsymbol|underline|ce")
# \begin{array}{cc}
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr]{1,9}\})?")
_END_OF_NUMERATOR = ")/"

# Between the 2 and the fraction of "2(1)/(3)"
_AFTER_WHOLE_PART = re.compile(r"(?<=\d)(?=\(\d+\)/\()")
# (1)/(3)
_SIMPLE_FRACTION = re.compile(r"\((-?[\w.]{1,20})\)/\(([\w.]{1,20})\)")
# ^(2), √(2)
_SIMPLE_ARGUMENT = re.compile(r"([\^√])\((-?[\w°]{1,20})\)")


class _Translator:
    """Gives the text for each token in turn, and keeps track of open braces."""

    def __init__(self) -> None:
        self._closers: list[str] = []
        """For each open brace, the text that its closing brace becomes."""

    def translate(self, token: re.Match[str]) -> str:
        command, opens_brace, script, escaped, braces = token.groups()
        if script == "^":
            return self._open("^(", ")")
        if script == "_" or braces == "{":
            return self._open("", "")
        if escaped:
            return _ESCAPED.get(escaped, " ")
        if braces:
            return self._close(another_opens=braces == "}{")
        if opens_brace:
            return self._open_command(command)
        if _WRAPPERS.fullmatch(command):
            return ""
        return _COMMANDS.get(command, command)

    def _open(self, opener: str, closer: str) -> str:
        self._closers.append(closer)
        return opener

    def _open_command(self, command: str) -> str:
        if command in ("boxed", "fbox"):
            return self._open(BOX_ON, BOX_OFF)
        if command in ("frac", "dfrac", "tfrac"):
            return self._open("(", _END_OF_NUMERATOR)
        if _WRAPPERS.fullmatch(command):
            return self._open("", "")
        return self._open(_COMMANDS.get(command, command) + "(", ")")

    def _close(self, another_opens: bool) -> str:
        closer = self._closers.pop() if self._closers else ""
        if not another_opens:
            # A numerator with no denominator divides nothing.
            return closer.removesuffix("/")
        if closer == _END_OF_NUMERATOR:
            return self._open(")/(", ")")
        return self._open(closer, "")


def without_latex(text: str) -> str:
    """The text with its LaTeX spelt out, and each box between the two box marks."""
    text = _ENVIRONMENT.sub("", text).replace("&=", "=")
    if "\\" in text or "{" in text or "}" in text:
        text = _TOKEN.sub(_Translator().translate, text)
    # Brackets round a single number or name are not needed.
    if ")/(" in text:
        text = _AFTER_WHOLE_PART.sub(" ", text)
        text = _SIMPLE_FRACTION.sub(r"\1/\2", text)
    if "^(" in text or "√(" in text:
        text = _SIMPLE_ARGUMENT.sub(r"\1\2", text)
    return text.replace("^°", "°").replace("$", "")
