"""Text without its markup and width variants.

Every step takes time in proportion to the length of the text. A pattern opens with its
sign and then looks behind it, because `re` can then skip from sign to sign.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from markscheme.notation import money
from markscheme.notation.latex import BOX_OFF, BOX_ON, without_latex

Span = tuple[int, int]
"""Where a stretch of text starts, and where it ends."""

# Control characters can serve as marks, because `fold_width` removes the text's own.
_BOLD_ON = "\x01"
_BOLD_OFF = "\x02"
_OPENED_BY = {_BOLD_OFF: _BOLD_ON, BOX_OFF: BOX_ON}
_ANY_MARK = f"[{_BOLD_ON}-{BOX_OFF}]"

# Width

# A terminal's colour code: ESC[31m
_COLOUR = re.compile("\x1b\\[[0-9;]{0,20}m")
# Control characters, soft hyphens, zero-width spaces and the like
_INVISIBLE = re.compile(
    "[\x00-\x08\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0e\ufe0f\ufeff]"
)
# NFKC would make the blank ① look like the label 1, and … like the end of a sentence.
_KEPT = re.compile("([①-⑳…]+)")
# NFKC would make 2² look like 22.
_RAISED = "[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]{0,9}"
_SUPERSCRIPT = re.compile(f"(?P<lettered>{_RAISED}[ⁿˣ]{_RAISED})|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
# NFKC would make 1½ look like 11/2.
_BEFORE_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
# NFKC would make 101₂ look like 1012.
_BEFORE_BASE = re.compile("(?<=[0-9])(?=[₀-₉])")
# Each kind of dash, cross, dot and quote becomes one: "−3" gives "-3".
_SIGNS = dict(zip("−‐‑–‒﹣⁄✕✖⋅∙“”‘’\r\t", "------/××··\"\"''\n ", strict=True))
# What the three rules for raised, fractional and lowered digits act on
_SMALL_DIGIT = re.compile("[⁰¹²³⁴-⁹⁻ⁿˣ¼-¾⅐-⅞₀-₉]")

# Markup

# <answer> and </answer>
_ANSWER_OPENS = re.compile(r"<(?:final_)?answer>|<\|begin_of_box\|>", re.I)
_ANSWER_CLOSES = re.compile(r"</(?:final_)?answer>|<\|end_of_box\|>", re.I)
# <b>
_BOLD_TAG = re.compile(r"</?(?:b|strong)>")
# <br/>
_TAG = re.compile(r"</?(?:su[bp]|p|br|i|em|u|span|div|code|ruby|rb) ?/?>", re.I)
# The backticks of `x`, and the line that opens a block of code
_CODE_MARK = re.compile(r"```[a-z]{0,12}\n|`")
# The _ of "H_2O"
_SUBSCRIPT_MARK = re.compile(r"_(?=\d)")
# "**B**" or "__B__", but not the stars of "2**3**2"
_BOLD = re.compile(r"\*(?<![0-9)]\*)\*(?=\S)([^*\n]{1,300})\*\*|__([^_\n]{1,300})__")
# The ** of "2**3"
_POWER = re.compile(r"\*\*(?<=\d\*\*)(?=\d)")
# "*B*" or "_B_", but not the stars of "2*3*4"
_ITALIC = re.compile(
    r"([*_])(?<![0-9A-Za-z)].)([^*_\s][^*_\n]{0,100})\1(?![0-9A-Za-z(])"
)

# Words with single spaces and no sign of any markup, as most labels and options are
_PLAIN_WORD = r"[A-Za-z0-9.,;:'?!%=+()-]++"
_ALREADY_PLAIN = re.compile(f"{_PLAIN_WORD}(?: {_PLAIN_WORD})*+")
_SPACES = re.compile("  +")
_BLANK_LINES = re.compile("\n\n\n+")

# Forms for comparing

_MEANINGLESS_SIGN = re.compile(
    r"(?<!\d)[./]|[./](?!\d)"  # a stop or a slash outside a number: "and/or"
    r"|-(?![\d.a-z])"  # a dash that is no minus: "yes - no"
    r"|(?<=[a-z]{2})-(?=[a-z]{2})"  # a hyphen: "well-known"
)
_MEANINGFUL_SIGNS = "-./%#"
# Unicode's punctuation, separators and control characters
_DROPPED_CATEGORIES = "PZC"
_SYMBOLIC = re.compile(
    r"\d|[+=^]"  # "3:4", "a+b"
    r"|(?<![A-Za-z])[A-Za-z] ?[-/*(] ?[A-Za-z(](?![A-Za-z])"  # "a/b", "f(x)"
    r"|[A-Za-z]-$"  # "Cl-"
    r"|^-[A-Za-z]$"  # "-x"
)
# Any kana or kanji: the "組" of "2組"
_JAPANESE = re.compile("[ぁ-ヶ一-鿿]")
# The ", " of "1, 2", which must not come to read as 12
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)(?:, ?| )(?=\d)")
_MEANINGLESS_IN_FORMULA = re.compile(
    r"(?<=[a-z]{2})-(?=[a-z]{2})"  # the second hyphen of "2-methyl-propane"
    r"|\^(?=\d?[-+]$)"  # the ^ before an ion's charge: "Cu^2+"
    r"|\.(?!\d)|!$"  # the end of a sentence: "x=2!"
    r"|[\s\"]"
)


@dataclass(frozen=True)
class Plain:
    """A text with its markup taken off, and where the markup that matters stood."""

    text: str
    stressed: tuple[Span, ...]
    """What stood in bold."""
    boxed: tuple[Span, ...]
    """What stood in `\\boxed` or between answer tags."""
    currencies: dict[int, str]
    """The signs that were lifted out of the text, by where they stood."""


def _as_power(raised: re.Match[str]) -> str:
    return f"^({raised[0]})" if raised["lettered"] else f"^{raised[0]}"


def fold_width(text: str) -> str:
    """Each character in its usual form: `Ａ１` gives `A1`, `2²` gives `2^2`."""
    text = _COLOUR.sub("", text.replace("\r\n", "\n"))
    text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text.replace("\r", "\n").replace("\t", " ")
    if _SMALL_DIGIT.search(text):
        text = _SUPERSCRIPT.sub(_as_power, text)
        text = _BEFORE_FRACTION.sub(" ", text)
        text = _BEFORE_BASE.sub("_", text)
    pieces = _KEPT.split(text)
    # Every second piece is one to keep as it is.
    for index in range(0, len(pieces), 2):
        pieces[index] = unicodedata.normalize("NFKC", pieces[index])
    text = "".join(pieces)
    for sign, usual in _SIGNS.items():
        text = text.replace(sign, usual)
    return text


def _without_html(text: str) -> str:
    """The text with answer tags as box marks, and bold tags as Markdown's stars."""
    if "<" not in text:
        return text
    text = _ANSWER_OPENS.sub(BOX_ON, text)
    text = _ANSWER_CLOSES.sub(BOX_OFF, text)
    text = _BOLD_TAG.sub("**", text).replace("<sup>", "^")
    return _TAG.sub("", text)


def _without_emphasis(text: str) -> str:
    """The text with what was bold between bold marks, and with no italics."""

    def marked(bold: re.Match[str]) -> str:
        return _BOLD_ON + (bold[1] or bold[2]) + _BOLD_OFF

    if "*" not in text and "_" not in text:
        return text
    text = _BOLD.sub(marked, text.replace("***", "**"))
    text = _POWER.sub("^", text).replace("**", "")
    return _ITALIC.sub(r"\2", text)


def _without_spare_space(text: str) -> str:
    """The text with single spaces, none at a line's ends, and single blank lines."""
    text = _SPACES.sub(" ", text)
    text = text.replace(" \n", "\n").replace("\n ", "\n")
    return _BLANK_LINES.sub("\n\n", text).strip()


def _lift_marks(text: str, lift_money: bool) -> Plain:
    """Takes the marks, and perhaps currencies, out of the text and notes where."""
    lifted = _ANY_MARK
    if lift_money:
        lifted += f"|{money.BESIDE_NUMBER}|{money.DOLLAR}"
    kept: list[str] = []
    length = 0
    opened_at: dict[str, int] = {}
    spans: dict[str, list[Span]] = {_BOLD_ON: [], BOX_ON: []}
    currencies: dict[int, str] = {}
    for index, piece in enumerate(re.split(f"({lifted})", text)):
        # The pieces alternate between text and what is lifted out of it.
        if index % 2 == 0:
            kept.append(piece)
            length += len(piece)
        elif piece in (_BOLD_ON, BOX_ON):
            opened_at[piece] = length
        elif piece in (_BOLD_OFF, BOX_OFF):
            opener = _OPENED_BY[piece]
            if opener in opened_at:
                spans[opener].append((opened_at.pop(opener), length))
        else:
            currencies[length] = money.sign_of(piece)
    return Plain(
        text="".join(kept),
        stressed=tuple(spans[_BOLD_ON]),
        boxed=tuple(spans[BOX_ON]),
        currencies=currencies,
    )


@lru_cache(maxsize=32)  # marking one reply asks for the same texts several times
def to_plain(source: str, lift_money: bool = False) -> Plain:
    """The text with no HTML, LaTeX or Markdown, and where it was bold or boxed.

    With `lift_money`, currency signs leave the text, so that a sum of prices reads as
    any other sum does.
    """
    text = fold_width(source)
    if lift_money:
        text = money.with_dollars_marked(text)
    text = _without_html(text)
    text = _CODE_MARK.sub("", text)
    text = without_latex(text)
    text = _SUBSCRIPT_MARK.sub("", text)
    text = _without_emphasis(text)
    text = _without_spare_space(text)
    return _lift_marks(text, lift_money)


def plain(source: str) -> str:
    """The text with no markup: `**$x^{2}$**` gives `x^2`."""
    if _ALREADY_PLAIN.fullmatch(source):
        return source
    return to_plain(source, False).text.strip()


def bare(source: str) -> str:
    """The normal form for exact match and character F1.

    It has no markup, case, spaces or punctuation. Signs that change a number's meaning
    stay: a minus, a decimal point, a slash, a percent sign. So `About -1.5%, I think.`
    gives `about-1.5%ithink`.
    """
    text = _MEANINGLESS_SIGN.sub("", plain(source).casefold())
    kept = []
    for character in text:
        category = unicodedata.category(character)[0]
        if character in _MEANINGFUL_SIGNS or category not in _DROPPED_CATEGORIES:
            kept.append(character)
    return "".join(kept)


def comparable(source: str, match_case: bool = False) -> str:
    """What must agree between a short answer and its key.

    For words, that is their `bare` form. In a formula, a ratio or a date the signs
    count too, so `3:4` is not `34`.
    """
    text = plain(source).strip("\"'<> .。")
    if not match_case:
        if not _SYMBOLIC.search(text) or _JAPANESE.search(text):
            return bare(text)
        text = text.casefold()
    text = _BETWEEN_NUMBERS.sub(";", text)
    text = text.replace("*", "×").replace("·", "×")
    text = _MEANINGLESS_IN_FORMULA.sub("", text)
    # Between brackets a comma counts: (a, b) is not (ab).
    if "(" in text or "[" in text:
        return text
    return text.replace(",", "")
