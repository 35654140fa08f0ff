"""Text without its markup and width variants. Every step takes time in proportion to the length."""

import re
import unicodedata
from dataclasses import dataclass

from markscheme.notation import money

Span = tuple[int, int]

_BOLD_ON, _BOLD_OFF, _BOX_ON, _BOX_OFF = "\x01\x02\x03\x04"
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|[\x00-\x08\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0e\ufe0f\ufeff]"
)
# NFKC would make the blank ① look like the label 1, and 2² like 22, and … like the end of a sentence.
_KEPT = re.compile("([①-⑳…]+)")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SIGNS = str.maketrans("−‐‑–‒﹣⁄✕✖⋅∙“”‘’\r\t", "------/××··\"\"''\n ")

_LATEX = re.compile(r"\\([a-zA-Z]+)\*? ?(\{)?|([\^_])\{|\\([^a-zA-Z])|(\}\{|[{}])")
_COMMANDS = {
    "times": "×", "cdot": "·", "div": "÷", "pm": "±", "to": "→", "rightarrow": "→", "Rightarrow": "→",
    "longrightarrow": "→", "implies": "→", "therefore": "∴", "pi": "π", "circ": "°", "degree": "°",
    "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "approx": "≈", "sqrt": "√",
    "angle": "∠", "triangle": "△", "quad": " ", "qquad": " ", "left": "", "right": "", "displaystyle": "",
}  # fmt: skip
_WRAPPERS = re.compile(r"text\w*|math\w+|operatorname|mbox|bm|boldsymbol|underline|ce")
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr]{1,9}\})?")
_TAG = re.compile(r"</?(?:su[bp]|p|br|i|em|u|span|div|code|ruby|rb) ?/?>", re.I)
_BOLD = re.compile(r"(?<![0-9)])\*\*(?=\S)([^*\n]{1,300})\*\*|__([^_\n]{1,300})__")
_ITALIC = re.compile(
    r"(?<![0-9A-Za-z)])([*_])([^*_\s][^*_\n]{0,100})\1(?![0-9A-Za-z(])"
)
_SYMBOLIC = re.compile(
    r"\d|[+=^]|(?<![A-Za-z])[A-Za-z] ?[-/*(] ?[A-Za-z(](?![A-Za-z])|[A-Za-z]-$|^-[A-Za-z]$"
)


@dataclass(frozen=True)
class Plain:
    text: str
    stressed: tuple[Span, ...]
    boxed: tuple[Span, ...]
    """What stood in `\\boxed` or between answer tags."""
    currencies: dict[int, str]
    """The signs that were lifted out of the text, by where they stood."""


def fold_width(text: str) -> str:
    text = _INVISIBLE.sub("", text.replace("\r\n", "\n"))
    text = _SUPERSCRIPT.sub(lambda match: "^" + match[0], text)
    pieces = _KEPT.split(re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text))
    pieces[::2] = [unicodedata.normalize("NFKC", piece) for piece in pieces[::2]]
    return "".join(pieces).translate(_SIGNS)


def _without_latex(text: str) -> str:
    closers: list[str] = []

    def opened(before: str, closer: str) -> str:
        closers.append(closer)
        return before

    def replace(match: re.Match[str]) -> str:
        command, brace, script, escaped, bare = match.groups()
        if script:
            return opened("^(", ")") if script == "^" else opened("", "")
        if escaped:
            return {
                "\\": "\n",
                "%": "%",
                "$": "",
                "(": "",
                ")": "",
                "[": "",
                "]": "",
                "!": "",
            }.get(escaped, " ")
        if bare == "{":
            return opened("", "")
        if bare:
            closer = closers.pop() if closers else ""
            if bare == "}":
                return closer.removesuffix("/")
            return opened(")/(", ")") if closer == ")/" else opened(closer, "")
        if not brace:
            return _COMMANDS.get(
                command, "" if _WRAPPERS.fullmatch(command) else command
            )
        if command in ("boxed", "fbox"):
            return opened(_BOX_ON, _BOX_OFF)
        if command in ("frac", "dfrac", "tfrac"):
            return opened("(", ")/")
        if _WRAPPERS.fullmatch(command):
            return opened("", "")
        return opened(_COMMANDS.get(command, command) + "(", ")")

    text = _LATEX.sub(replace, _ENVIRONMENT.sub("", text).replace("&=", "="))
    text = re.sub(
        r"\((-?[\w.]{1,20})\)/\(([\w.]{1,20})\)",
        r"\1/\2",
        re.sub(r"(?<=\d)(?=\(\d+\)/\()", " ", text),
    )
    return (
        re.sub(r"([\^√])\((-?[\w°]{1,20})\)", r"\1\2", text)
        .replace("^°", "°")
        .replace("$", "")
    )


def to_plain(source: str, lift_money: bool = False) -> Plain:
    """With `lift_money`, currency signs leave the text, so that a sum of prices reads as any other sum does."""
    text = fold_width(source)
    if lift_money:
        text = money.with_dollars_marked(text)
    text = re.sub(r"<(?:final_)?answer>|<\|begin_of_box\|>", _BOX_ON, text, flags=re.I)
    text = re.sub(r"</(?:final_)?answer>|<\|end_of_box\|>", _BOX_OFF, text, flags=re.I)
    text = re.sub(r"</?(?:b|strong)>", "**", text).replace("<sup>", "^")
    text = re.sub(r"```[a-z]{0,12}\n|`", "", _TAG.sub("", text))
    text = re.sub(r"_(?=\d)", "", _without_latex(text)).replace("***", "**")
    text = _BOLD.sub(lambda match: _BOLD_ON + (match[1] or match[2]) + _BOLD_OFF, text)
    text = _ITALIC.sub(r"\2", re.sub(r"(?<=\d)\*\*(?=\d)", "^", text).replace("**", ""))
    text = re.sub(
        r"\n{3,}", "\n\n", re.sub(r" ?\n ?", "\n", re.sub(r" +", " ", text))
    ).strip()

    kept: list[str] = []
    length = 0
    starts: dict[str, int] = {}
    spans: dict[str, list[Span]] = {_BOLD_OFF: [], _BOX_OFF: []}
    currencies: dict[int, str] = {}
    lifted = f"|{money.BESIDE_NUMBER}|{money.DOLLAR}" if lift_money else ""
    for index, piece in enumerate(re.split(f"([\x01-\x04]{lifted})", text)):
        if piece in (_BOLD_ON, _BOX_ON):
            starts[chr(ord(piece) + 1)] = length
        elif piece in spans:
            if piece in starts:
                spans[piece].append((starts.pop(piece), length))
        elif index % 2:
            currencies[length] = money.sign_of(piece)
        else:
            kept.append(piece)
            length += len(piece)
    return Plain(
        "".join(kept), tuple(spans[_BOLD_OFF]), tuple(spans[_BOX_OFF]), currencies
    )


def plain(source: str) -> str:
    return to_plain(source).text.strip()


def bare(source: str) -> str:
    """The normal form for exact match and character F1: no markup, case, spaces or punctuation.

    Signs that change a number's meaning stay: a minus, a decimal point, a slash, a percent sign.
    """
    text = plain(source).casefold()
    text = re.sub(
        r"(?<!\d)[./]|[./](?!\d)|-(?![\d.a-z])|(?<=[a-z]{2})-(?=[a-z]{2})", "", text
    )
    return "".join(
        c for c in text if c in "-./%#" or unicodedata.category(c)[0] not in "PZC"
    )


def comparable(source: str, match_case: bool = False) -> str:
    """What must agree between a short answer and its key. In a formula, a ratio or a date, the signs count too."""
    text = plain(source).strip("\"'<> .。")
    symbolic = _SYMBOLIC.search(text) and not re.search("[ぁ-ヶ一-鿿]", text)
    if not (symbolic or match_case):
        return bare(text)
    text = re.sub(
        r"(?<=\d)(?:, ?| )(?=\d)", ";", text if match_case else text.casefold()
    )
    text = re.sub(
        r"(?<=[a-z]{2})-(?=[a-z]{2})|\^(?=\d?[-+]$)|\.(?!\d)|!$|[\s\"]",
        "",
        re.sub(r"[*·]", "×", text),
    )
    return text if re.search(r"[(\[]", text) else text.replace(",", "")
