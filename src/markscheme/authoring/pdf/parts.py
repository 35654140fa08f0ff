"""The parts of a booklet, and how a question is split into its sub-questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from markscheme.authoring.options import any_asks
from markscheme.authoring.pdf.endings import start_of_lead_in
from markscheme.authoring.pdf.headings import Chain, Heading, ends_of, label_of
from markscheme.authoring.pdf.layout import Line

_SETS_TASKS = re.compile(
    # "次の式を計算しなさい"
    r"次の.{0,20}(?:計算|解き|答え|求め|書き)"
    # "Solve each equation"
    r"|^(?:Solve|Simplify|Calculate|Evaluate|Work out|Factori?[sz]?e?)\b"
    r".*(?:each|following)"
)
# "Which of these", "正しいのはどれか", "一つ選べ"
ASKS_WHICH = re.compile(r"\bwhich\b|どれか|選[べび]", re.I)

_OPTION_SCRIPTS = ("ア", "A")
"""The scripts in which labels are options, and never sub-questions."""


@dataclass
class Part:
    """A question, a sub-question or a passage, as the lines that it is printed on."""

    number: tuple[int, ...]
    name: str
    lines: list[Line]
    label_length: int = 0
    """How many characters of its heading are its number."""
    group: str | None = None
    """The name of the passage that it shares with others."""
    flags: list[str] = field(default_factory=list)
    heading: int = 0
    """Which of its lines is the heading. A lead-in may come before it."""

    def unnumbered_lines(self) -> list[Line]:
        """Its lines, without the number at the start of its heading."""
        lines = list(self.lines)
        if self.label_length and self.heading < len(lines):
            heading = lines[self.heading]
            lines[self.heading] = replace(
                heading, text=heading.text[self.label_length :]
            )
        return lines


def _chains_from_one(lines: Sequence[Line]) -> list[Chain]:
    """For each style of label, the lines that count 1, 2, 3 in it, if two or more."""
    by_style: dict[str, Chain] = {}
    for index, line in enumerate(lines):
        label = label_of(line)
        if label is None or label.style.endswith(_OPTION_SCRIPTS):
            continue
        if label.number == len(by_style.get(label.style, ())) + 1:
            heading = Heading(index, label, line.indent)
            by_style.setdefault(label.style, []).append(heading)
    return [chain for chain in by_style.values() if len(chain) > 1]


def _are_subquestions(chain: Chain, texts: Sequence[str]) -> bool:
    """Whether a chain within a question numbers its tasks, and not its options."""
    stem = " ".join(texts[: chain[0].index])
    if ASKS_WHICH.search(stem) and not chain[0].label.style.startswith("word"):
        return False
    if _SETS_TASKS.search(stem):
        return True
    asking = 0
    for heading, end in zip(chain, ends_of(chain, len(texts)), strict=True):
        own = texts[heading.index : end]
        body = " ".join([own[0][heading.label.end :], *own[1:]])
        if any_asks([body, *own, *body.split(". ")]):
            asking += 1
    return asking > len(chain) / 2


def _split(question: Part, chain: Chain) -> list[Part]:
    """Makes a sub-question of the lines under each of the chain's headings."""
    parts = []
    for heading, end in zip(chain, ends_of(chain, len(question.lines)), strict=True):
        label = heading.label
        label_length = label.end
        if heading.index == 0:
            # Both numbers stand on one line, as in "3 (a) Find".
            label_length += question.label_length
        parts.append(
            Part(
                number=(*question.number, label.number),
                name=f"{question.name}-{label.sign}",
                lines=question.lines[heading.index : end],
                label_length=label_length,
                group=question.name,
            )
        )
    return parts


def _move_lead_ins(parts: Sequence[Part]) -> None:
    """Gives each sub-question what follows the options of the one before."""
    for part, following in pairwise(parts):
        start = start_of_lead_in(part.lines)
        if lead_in := part.lines[start:]:
            part.lines = part.lines[:start]
            following.lines = lead_in + following.lines
            following.heading = len(lead_in)
            following.flags.append("The text before it was taken to be its lead-in.")


def subquestions(question: Part) -> list[Part]:
    """A question's sub-questions, or none if it is a single question."""
    lines = question.unnumbered_lines()
    texts = [line.text for line in lines]
    for chain in _chains_from_one(lines):
        if _are_subquestions(chain, texts):
            parts = _split(question, chain)
            _move_lead_ins(parts)
            return parts
    return []
