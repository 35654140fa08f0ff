"""Lines into questions, sub-questions and shared passages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from markscheme.authoring.pdf.endings import (
    BACK_MATTER,
    NEW_PART,
    PASSAGE_OPENING,
    QUESTION_RANGE,
    TOP_LINES,
    end_of_question,
    is_back_matter,
)
from markscheme.authoring.pdf.headings import (
    SIGNPOST,
    Heading,
    ends_of,
    find_headings,
    with_section_numbers,
)
from markscheme.authoring.pdf.layout import Line
from markscheme.authoring.pdf.parts import Part, subquestions
from markscheme.errors import count, some
from markscheme.notation.plain import fold_width

# "Question 3 continued"
_CONTINUED = re.compile(r"question \d+ continued", re.I)

_RANGE_LINES = 3
"""How many of a passage's first lines are searched for the questions that it names."""
_NO_LAST_QUESTION = 1000
"""A number above any question's, for a passage that does not say where it stops."""
_LISTED_PAGES = 20
"""How many pages a note lists."""


def _start_of_passage(lines: Sequence[Line]) -> int | None:
    """Which line opens a passage in so many words, which may wrap to the next."""
    for index in range(len(lines)):
        opening = "".join(line.text for line in lines[index : index + 2])
        if PASSAGE_OPENING.match(fold_width(opening)):
            return index
    return None


def _has_break(lines: Sequence[Line]) -> bool:
    """Whether a new part of the booklet, or back matter, starts among the lines."""
    for line in lines:
        if NEW_PART.match(line.text) or BACK_MATTER.match(line.text):
            return True
    return False


class _Divider:
    """Shares a booklet's lines out among its questions and passages, in order."""

    def __init__(
        self, lines: list[Line], continued: set[int], notes: list[str]
    ) -> None:
        self.questions: list[Part] = []
        self.passages: dict[str, list[Part]] = {}
        self._lines = lines
        self._continued = continued
        self._notes = notes
        self._left_out: list[Line] = []
        # How many of the lines have been shared out
        self._done = 0
        self._previous_number = 0
        # The passage in force, and the number of the last question that shares it
        self._passage: Part | None = None
        self._passage_until = 0

    def add_question(self, heading: Heading, limit: int, section: int | None) -> None:
        """Adds the question under a heading, whose lines end by `limit` at the latest.

        `section` is its part of the booklet, if several are numbered from 1.
        """
        label = heading.label
        name = f"Q{label.number}"
        number: tuple[int, ...] = (label.number,)
        if section is not None:
            name = f"P{section}-{name}"
            number = (section, *number)
        self._read_before(self._lines[self._done : heading.index], name, label.number)
        self._note_missing(name, label.number)
        self._previous_number = label.number

        lines = self._lines[heading.index : limit]
        length = end_of_question(lines, limit == len(self._lines), self._continued)
        self._done = heading.index + length
        question = Part(number, name, lines[:length], label_length=label.end)
        if self._passage:
            question.group = self._passage.name
        self._keep(question)

    def _read_before(self, before: list[Line], name: str, number: int) -> None:
        """Finds a question's passage, given the lines between it and the last one."""
        start = _start_of_passage(before)
        if start is not None:
            self._left_out += before[:start]
            self._open_passage(before[start:], name, _NO_LAST_QUESTION)
        elif before and self.questions and not _has_break(before):
            passage = self._open_passage(before, name, number)
            passage.flags.append("The text before it was taken to be its passage.")
            self.questions[-1].flags.append(
                f"What follows its options was given to {name}. "
                "Check that it is not this one's."
            )
        else:
            self._left_out += before
            starts_again = number < self._previous_number
            if before or starts_again or number > self._passage_until:
                self._passage = None

    def _open_passage(self, lines: list[Line], name: str, until: int) -> Part:
        """Starts a passage, for the questions that it names or else up to `until`."""
        opening = " ".join(line.text for line in lines[:_RANGE_LINES])
        named = QUESTION_RANGE.search(fold_width(opening))
        self._passage_until = int(named[2]) if named else until
        self._passage = Part((), f"{name}-passage", lines)
        return self._passage

    def _note_missing(self, name: str, number: int) -> None:
        """Reports any numbers that were skipped before this question."""
        skipped = range(self._previous_number + 1, number)
        if not skipped:
            return
        missing = some([str(each) for each in skipped])
        self._notes.append(f"No question {missing} was found before {name}.")
        if self.questions:
            self.questions[-1].flags.append(
                f"Question {missing} was not found, and may be inside this one."
            )

    def _keep(self, question: Part) -> None:
        """Keeps a question, or else its sub-questions with its stem as a passage."""
        parts = subquestions(question)
        if not parts:
            self.questions.append(question)
            if self._passage:
                self.passages[self._passage.name] = [self._passage]
            return
        self.questions += parts
        shared = []
        if self._passage:
            shared.append(self._passage)
        stem_length = question.lines.index(parts[0].lines[0])
        if stem_length:
            shared.append(replace(question, lines=question.lines[:stem_length]))
        self.passages[question.name] = shared

    def report_left_out(self) -> None:
        """Reports the lines that are in no question, once all have been added."""
        rest = self._lines[self._done :]
        if rest and not any(is_back_matter(line) for line in rest[:TOP_LINES]):
            self.questions[-1].flags.append(
                f"What follows it, from page {rest[0].page.number}, was left out. "
                "Check that it is whole."
            )
        left_out = self._left_out + rest
        if left_out:
            pages = dict.fromkeys(str(line.page.number) for line in left_out)
            self._notes.append(
                f"Left out {count(len(left_out), 'line')} in no question, such as "
                f"covers and instructions, on page {some(list(pages), _LISTED_PAGES)}."
            )


def find_questions(
    lines: Sequence[Line], notes: list[str]
) -> tuple[list[Part], dict[str, list[Part]]]:
    """Returns the questions, and by group the passages that they share.

    What seems to be missing, and what is left out, is added to `notes`.
    """
    continued = {line.page.index for line in lines if _CONTINUED.match(line.text)}
    lines = [line for line in lines if not SIGNPOST.match(line.text)]
    lines = with_section_numbers(lines)
    chains = find_headings(lines)
    if not chains:
        return [], {}
    divider = _Divider(lines, continued, notes)
    chain_ends = ends_of([chain[0] for chain in chains], len(lines))
    for index, chain in enumerate(chains):
        section = index + 1 if len(chains) > 1 else None
        limits = ends_of(chain, chain_ends[index])
        for heading, limit in zip(chain, limits, strict=True):
            divider.add_question(heading, limit, section)
    divider.report_left_out()
    return divider.questions, divider.passages
