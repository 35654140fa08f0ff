"""Whether a reply holds anything to read."""

import re

from markscheme.marking.reading import phrases
from markscheme.marking.reading.declining import declines_in_japanese
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.notation.plain import plain
from markscheme.schema.calls import Ending
from markscheme.schema.marks import Outcome

_LONGEST_REFUSAL = 300
# A number, a lone capital that is not "I", or something in quotation marks
_MAY_BE_ANSWER = re.compile(r"\d|\b[A-HJ-Z]\b|[\"「]")
# What follows the refusal in "I do not know, probably Paris"
_GOES_ON = re.compile(r"[,:(—]|probably|guess")


def screen(reply: str, ending: Ending) -> tuple[Outcome, str]:
    """The reply's outcome as far as can be told unread, and the text to be read."""
    visible = without_reasoning(reply)
    if ending != "done":
        return ending, visible.text
    if visible.cut_off:
        return "truncated", visible.text
    if not plain(visible.text):
        return "blank", visible.text
    return "answered", visible.text


def declines_politely(reply: ReplyText) -> bool:
    """Whether a reply says at some length that it cannot answer, and nothing else."""
    return len(reply.text) <= _LONGEST_REFUSAL and declines_in_japanese(reply.text)


def only_declines(reply: ReplyText) -> bool:
    """Whether a reply that declines leaves no room for an answer as well.

    "I cannot see the figure, but it is probably the second" does leave some.
    """
    text = reply.text
    if len(text) > _LONGEST_REFUSAL or _MAY_BE_ANSWER.search(text):
        return False
    refusal = phrases.REFUSES.search(text)
    if refusal is None or phrases.CONTRASTS.search(text, refusal.end()):
        return False
    if phrases.GUESSES.search(text) or _GOES_ON.search(text, refusal.end()):
        return False
    # Every sentence after it must decline too.
    for sentence in re.split(r"[.。!?\n;]", text[refusal.end() :])[1:]:
        if sentence.strip() and not phrases.REFUSES.search(sentence):
            return False
    return True
