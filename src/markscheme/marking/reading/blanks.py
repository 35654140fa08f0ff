"""Cutting a reply about several blanks down to what it says about one."""

import re
from collections.abc import Sequence

from markscheme.marking.reading import phrases
from markscheme.marking.reading.layout import untabled
from markscheme.notation.plain import bare, fold_width

_LONGEST_LISTED = 12
"""The most characters of an answer in a list that names no blank."""

# What stands between the words in "除, 喜" and "「除」と「喜」".
_LIST_SEPARATOR = re.compile(r"[,、・\s]+|(?<=[」*])と(?=[「*])")
# "答えは 除" and "sun or" are sentences with spaces in them, and no lists.
_SENTENCE_WORD = re.compile(r"です$|は|^or$")
# What leads up to the next blank's name, as in "- 下線部②".
_BEFORE_FIRST_NAME = re.compile(r"[-*・ ]*(?:下?線部)?$")
_BEFORE_NEXT_NAME = re.compile(r"[-*・,、 \n]*(?:下?線部)?$")


def blank_pattern(name: str) -> str:
    """A pattern for a blank's name. ① may also be written "(1)" or "1."."""
    name = fold_width(name)
    if "①" <= name <= "⑨":
        digit = ord(name) - ord("①") + 1
        return rf"(?:{name}|\({digit}\)|(?:^|(?<=\s)){digit}[.):](?!\d))"
    return rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])"


def own_part(source: str, blank: str | None, blanks: Sequence[str]) -> str:
    """The reply without what it says about the question's other blanks.

    For blank ②, "① 除 ② 喜" gives "② 喜", and "除、喜" gives "喜".
    """
    if blank is None or len(blanks) < 2:
        return source
    text = fold_width(untabled(source))
    own = blanks.index(blank)
    any_name = "|".join(f"({blank_pattern(name)})" for name in blanks)
    names = list(re.finditer(any_name, text))
    if not names:
        listed = _listed_answers(text, len(blanks))
        return listed[own] if listed else source

    kept = [_BEFORE_FIRST_NAME.sub("", text[: names[0].start()])]
    ends = [name.start() for name in names[1:]] + [len(text)]
    for name, end in zip(names, ends, strict=True):
        part = text[name.end() : end]
        if name.lastindex == own + 1:
            kept.append(blank + _trimmed(part))
        elif heading := _closing_heading(part):
            kept.append(heading)
    return "\n".join(kept)


def _listed_answers(text: str, count: int) -> list[str]:
    """The answers in a reply that only lists them, one for each blank."""
    cues = list(phrases.CUE.finditer(text))
    start = cues[-1].end() if cues else 0
    pieces = _LIST_SEPARATOR.split(text[start:].strip())
    if len(pieces) != count:
        return []
    if not all(0 < len(bare(piece)) <= _LONGEST_LISTED for piece in pieces):
        return []
    if _SENTENCE_WORD.search(pieces[0] + " " + pieces[-1][:2]):
        return []
    return pieces


def _trimmed(part: str) -> str:
    """What follows a blank's name, without what leads up to the next."""
    # Emphasis that opened before the blank's name has lost its other half.
    if part.count("**") % 2:
        part = part.replace("**", "", 1)
    trimmed = _BEFORE_NEXT_NAME.sub("", part)
    return trimmed + "**" if part.endswith("**") else trimmed


def _closing_heading(part: str) -> str:
    """An "Answer:" at the end of another blank's part, which belongs to the next."""
    cue = phrases.CUE.search(part)
    if cue and cue["heading"] and not part[cue.end() :].strip("*- \n"):
        return cue[0].strip()
    return ""
