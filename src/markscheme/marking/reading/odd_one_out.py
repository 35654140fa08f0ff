"""Reading a reply to a question that asks which option is wrong.

There "C is false" chooses C, and "A is correct" rules A out.
"""

import re
from dataclasses import replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, Stance
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.notation.searching import Searcher

_ASKS_FOR_WRONG = Searcher(
    # Which statement is false?    All of these float EXCEPT
    r"\b(?:which|what|select|choose|identify)\b[^.?\n]{0,80}"
    r"\b(?:incorrect|false|wrong|untrue|not)\b|\bexcept\b[ :.?]*(?m:$)"
    # 誤っているもの    下列说法错误的是    옳지 않은 것
    r"|誤っている|誤りはどれ|(?:ない|不適[切当]な)(?:もの|の)[はを]"
    r"|错误的|錯誤的|不正[确確]|않은 것|틀린 것"
    r"|\b(?:incorre[ct]t?a|falsa|falsch|fausse)\b[^\n]{0,30}\?"
)
# "The wrong one is C", but not "It is not C"
_CALLED_WRONG_BEFORE = re.compile(
    r"(?:wrong|incorrect|false|誤|間違)[^.。\n]{0,16}$", re.I
)
# "C is not the answer" and "C is the correct answer" mean what they always do.
_SPEAKS_OF_ANSWER = re.compile(r"[^.。,、，\n]{0,20}(?:answer|choice|option|正解|答)")
_SPEAKS_OF_STATEMENT = re.compile("statement|正しい|正确的", re.I)


def asks_for_wrong_one(question: str) -> bool:
    return bool(_ASKS_FOR_WRONG.search(question))


def turned_round(reply: ReplyText, claims: list[Claim]) -> list[Claim]:
    """The claims with the stances that they have under such a question.

    "A is correct" may also mean that A is the answer, unless another is called wrong.
    """
    has_wrong_one = any(_is_called_wrong(reply, claim) for claim in claims)
    turned = []
    for claim in claims:
        if _is_called_wrong(reply, claim):
            is_cued = reply.is_cued(claim.start)
            stance = Stance.STATED if is_cued else Stance.CHOSEN
            claim = replace(claim, stance=stance, turned=not is_cued)
        elif _is_called_true(reply, claim):
            stance = Stance.PASSING if has_wrong_one else claim.stance
            claim = replace(claim, stance=stance, turned=True)
        turned.append(claim)
    return turned


def _is_called_wrong(reply: ReplyText, claim: Claim) -> bool:
    after = reply.after(claim.end)
    if claim.stance != Stance.REJECTED or _SPEAKS_OF_ANSWER.match(after):
        return False
    before = _CALLED_WRONG_BEFORE.search(reply.before(claim.start))
    return bool(before or phrases.AFTER_REJECTED.match(after))


def _is_called_true(reply: ReplyText, claim: Claim) -> bool:
    """As in "A is correct" and "The correct statement is A"."""
    cue = reply.cue_before(claim.start + 1)
    if cue and reply.is_cued(claim.start):
        return bool(_SPEAKS_OF_STATEMENT.search(cue["words"]))
    after = reply.after(claim.end)
    is_called_right = phrases.AFTER_CHOSEN.match(after)
    return bool(is_called_right) and not _SPEAKS_OF_ANSWER.match(after)
