"""Taking apart a stated answer that may be a list of guesses."""

import re
from dataclasses import dataclass

from markscheme.marking.reading.statement import read_statement
from markscheme.notation.plain import plain

_MOST_MEMBERS = 20
_OR = re.compile(r",? (?:or|oder|ou) |または|或者|또는")
_BETWEEN_MEMBERS = re.compile(rf"{_OR.pattern}|,? and |, |、")


@dataclass(frozen=True)
class Listing:
    """The members of a reply's last word, such as "Answer: 3, 4 or 5"."""

    members: tuple[str, ...] = ()
    has_or: bool = False


def listed_answers(source: str) -> Listing:
    """What the reply states as its answer, split wherever a list would be."""
    statement = read_statement(source)
    if statement is None or statement.rivals or not statement.closes:
        return Listing()
    text = plain(statement.text)
    members = _BETWEEN_MEMBERS.split(text)[:_MOST_MEMBERS]
    return Listing(tuple(members), has_or=bool(_OR.search(text)))
