"""Finding where a model runs on into a question of its own making."""

import re
from dataclasses import dataclass

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import says_final
from markscheme.notation.plain import bare

# A line that opens "Question:", "**Q2.**", "User:" or "問題："
_NEXT_QUESTION = re.compile(
    r"^[#* ]{0,6}(?P<name>(?:next |new )?(?:question|problem|exercise)|q|human|user"
    r"|practice (?:question|problem)|follow-up|instruction|вопрос"
    r"|問題?|问题|题目|質問|문제|질문|frage|aufgabe|pregunta|pergunta|questão)"
    r"(?: ?\d{0,3}\** ?[:：]| ?\d{1,3}\.(?!\d)|(?<=user)$)\**\s*(?P<asked>[^\n]*)",
    re.I | re.M,
)
# A line that asks something
_BARE_QUESTION = re.compile(r"(?<=\n)[^\n]{8,300}(?:[?？]|か。)$", re.M)
_ABOUT_ITSELF = re.compile(r"(?:I|we|my|our|this|that)\b[^?]*$", re.I)
_MOST_HEADINGS = 50
_COMPARED = 40
"""How many characters of a question show whether it is the item's own."""


@dataclass(frozen=True)
class OwnTurn:
    """A reply up to a further question."""

    text: str
    sure: bool
    """What follows is plainly about something else."""


def before_run_on(reply: str, question: str) -> OwnTurn | None:
    """The reply up to a further question, or None if it asks none.

    Repeating the item's own question is not running on. Nor is reasoning by questions.
    """
    own_question = None
    for heading in list(_NEXT_QUESTION.finditer(reply))[:_MOST_HEADINGS]:
        own_question = own_question or bare(question)
        if bare(heading["asked"])[:_COMPARED] in own_question:
            continue
        # "Problem: I forgot to double it."
        if _ABOUT_ITSELF.match(heading["asked"]):
            continue
        before = reply[: heading.start()].strip()
        rest = reply[heading.start() :]
        if not before:
            return None
        concludes = says_final(rest) and not says_final(before)
        is_plain = heading["name"].casefold() != "problem" or "?" in heading["asked"]
        return OwnTurn(before, sure=is_plain and not concludes)
    return _before_bare_question(reply, question)


def _before_bare_question(reply: str, question: str) -> OwnTurn | None:
    """The same for a question with no heading, between two lines "Answer:"."""
    if not ("?" in reply or "？" in reply or "か。" in reply):
        return None
    headings = [cue for cue in phrases.CUE.finditer(reply) if cue["heading"]]
    if len(headings) < 2:
        return None
    first, second = headings[:2]
    asked = _BARE_QUESTION.search(reply, first.end(), second.start())
    if asked is None or bare(asked[0])[:_COMPARED] in bare(question):
        return None
    between = reply[first.end() : second.start()]
    for words in (phrases.RECONSIDERS, phrases.RETRACTS, phrases.CONTRASTS):
        if words.search(between):
            return None
    return OwnTurn(reply[: asked.start()].strip(), sure=False)
