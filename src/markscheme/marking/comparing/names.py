"""What an answer such as "x = 7" calls its value, beside what the question asks for."""

import re

from markscheme.notation.plain import plain

# The y of "Find y if", and the a+b of "What is the value of a+b?"
_ASKED = re.compile(
    r"\b(?:[Ff]ind|[Ww]hat is|[Cc]ompute|[Cc]alculate|[Ss]olve for)(?: the value of)? "
    r"(?P<name>[A-Za-z](?:\^\d| ?[-+] ?[A-Za-z](?:\^\d)?){0,5})"
    r"(?= ?[.,?]| (?:if|when|for|given)\b|$)"
)


def _asked_for(question: str) -> str | None:
    names = _ASKED.findall(plain(question))
    return names[0].replace(" ", "") if len(names) == 1 else None


def _name_in(answer: str) -> str | None:
    sides = plain(answer).replace(" ", "").split("=")
    return sides[0] if len(sides) == 2 else None


def without_asked_name(answer: str, question: str) -> str:
    """Gives "25" for "r^2 = 25", where the question asks for r^2."""
    name = _name_in(answer)
    if name and len(name) > 1 and name == _asked_for(question):
        return plain(answer).partition("=")[2].strip()
    return answer


def names_another_unknown(answer: str, key: str, question: str) -> bool:
    """As "x = 7" does, where the question asks for y."""
    name = _name_in(answer)
    if name is None or len(name) > 1 or "=" in key:
        return False
    return _asked_for(question) not in (None, name)
