"""Reading a short answer of any kind."""

from dataclasses import dataclass

from markscheme.marking.reading.arithmetic import read_arithmetic
from markscheme.marking.reading.claims import Reading
from markscheme.marking.reading.numbers import read_number
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.marking.reading.shapes import ShortShape
from markscheme.marking.reading.statement import (
    Statement,
    closing_formula,
    read_statement,
)
from markscheme.marking.reading.unknowns import read_unknowns
from markscheme.marking.reading.words import read_words, stated_whole

_READERS = {
    "text": read_words,
    "number": read_number,
    "tuple": read_unknowns,
    "values": read_unknowns,
    "product": read_arithmetic,
    "equation": read_arithmetic,
}


@dataclass(frozen=True)
class ShortReading:
    """What a reply gives as a short answer, taken in several ways."""

    picked: Reading
    """What the rules pick out of it: one answer, none, or several for a hedge."""
    statements: tuple[str, ...]
    """What it states as its answer, left whole.

    An answer such as "To be or not to be" looks like a hedge once it is taken apart.
    """
    written: Statement | None
    """What it states as its answer, with its LaTeX."""
    closing_formula: str | None


def read_short(reply: ReplyText, shape: ShortShape) -> ShortReading:
    """Reads the kind of answer that was asked for."""
    picked = _READERS[shape.kind](reply, shape)
    return ShortReading(
        picked=picked,
        statements=tuple(stated_whole(reply)),
        written=read_statement(reply.source),
        closing_formula=closing_formula(reply.source),
    )


def final_text(source: str) -> str:
    """What follows a reply's last heading such as "Answer:", or else all of it."""
    reply = ReplyText(source)
    headings = [cue for cue in reply.cues if cue["heading"]]
    if not headings:
        return reply.text
    return reply.text[headings[-1].end() :]
