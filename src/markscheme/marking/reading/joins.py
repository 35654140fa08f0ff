"""How a reply joins two things that it mentions one after the other."""

import re
from typing import Literal

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import says_final
from markscheme.marking.reading.reply_text import ReplyText

Join = Literal["either", "both", "comma"]

MOST_HEDGED = 4
"""How many values a hedge keeps when it takes in another. More would tell nothing."""

_LONGEST_JOIN = 70
_LONGEST_CUE = 200
# What stands between the labels in "(A) or option (B)" and in "A (iron), B".
_JOIN = re.compile(
    r"[ )\]」』\"'番번]{0,3}(?:\([^()\n]{0,40}\))?(?P<comma>[,、;])? ?\(?"
    rf"(?:(?P<either>{phrases.EITHER})|(?P<both>{phrases.BOTH}))?"
    r"[,、]? ?(?:option |choice |選択肢)?[(\[「『\"']?",
    re.I,
)
_ONLY_EITHER = re.compile(rf"(?:{phrases.EITHER}|the){{1,2}}", re.I)


def _words_beside_cues(between: str) -> str:
    return re.sub(r"\W|です", "", phrases.CUE.pattern.sub("", between))


def only_joins(between: str) -> bool:
    """Whether this text between two stated answers sets them side by side.

    In "Answer: A or Answer: B" it does. In "Answer: A. Final answer: B" it does not.
    """
    if len(between) > _LONGEST_CUE:
        return False
    if says_final(between) or "最終" in between or "正しくは" in between:
        return False
    words = _words_beside_cues(between)
    return not words or bool(_ONLY_EITHER.fullmatch(words))


def starts_answer_line(between: str) -> bool:
    """Whether this text between two stated answers is a new line and "Answer:"."""
    cue = phrases.CUE.search(between)
    if cue is None or not cue["heading"] or _words_beside_cues(between):
        return False
    return "\n" in between[: cue.start()]


def joining(reply: ReplyText, end: int, start: int) -> Join | None:
    """How the text from one mention's end to the next one's start joins them.

    "A or B" is `either`, "A and B" is `both`, and "A, B" and "A B" are `comma`.
    """
    if start - end >= _LONGEST_JOIN:
        return None
    match = _JOIN.fullmatch(reply.text, end, start)
    if match is None:
        return None
    if match["either"]:
        return "either"
    if match["both"] and not match["comma"]:
        return "both"
    return "comma"
