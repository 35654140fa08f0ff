"""How a reply joins two things that it mentions one after the other."""

import re
from typing import Literal

from markscheme.marking.reading import phrases
from markscheme.marking.reading.reply_text import ReplyText

Join = Literal["either", "both", "comma"]

MOST_HEDGED = 4
"""How many values a hedge keeps when it takes in another. More would tell nothing."""

_LONGEST_JOIN = 70
# What stands between the labels in "(A) or option (B)" and in "A (iron), B".
_JOIN = re.compile(
    r"[ )\]」』\"'番]{0,3}(?:\([^()\n]{0,40}\))?(?P<comma>[,、;])? ?\(?"
    rf"(?:(?P<either>{phrases.EITHER})|(?P<both>{phrases.BOTH}))?"
    r"[,、]? ?(?:option |choice |選択肢)?[(\[「『\"']?",
    re.I,
)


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
