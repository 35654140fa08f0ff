"""Finding where a model runs on into a question of its own making."""

import re

from markscheme.notation.plain import bare

# A line that opens "Question:", "**Q2.**", "User:" or "問題："
_NEXT_QUESTION = re.compile(
    r"^[#* ]{0,6}(?:(?:next |new )?(?:question|problem|exercise)|q|human|user"
    r"|問題?|问题|题目|質問|문제|질문|frage|aufgabe|pregunta|pergunta|questão)"
    r"(?: ?\d{0,3}\** ?[:：]| ?\d{1,3}\.(?!\d))\**\s*(?P<asked>[^\n]*)",
    re.I | re.M,
)
_COMPARED = 40
"""How many characters of a question show whether it is the item's own."""


def before_run_on(reply: str, question: str) -> str | None:
    """The reply up to a further question, or None if it asks none.

    A reply that only repeats the item's own question has not run on.
    """
    own_question = None
    for heading in _NEXT_QUESTION.finditer(reply):
        before = reply[: heading.start()]
        if not before.strip():
            continue
        own_question = own_question or bare(question)
        asked = bare(heading["asked"])[:_COMPARED]
        if asked not in own_question:
            return before.strip()
    return None
