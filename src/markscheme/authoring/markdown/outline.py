"""A Markdown booklet as a tree of its numbered headings, each with its lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markscheme.errors import InputError, count
from markscheme.files.text import read_text
from markscheme.notation.numbering import Label, label_at

# "## (1) Which way is north?", "＃ **問2** #"
_HEADING = re.compile(r"\s{0,3}([#＃]{1,6})\s*\**(.+?)\**\s*#*")
# "## **Answers**", among lines that are in no question
_LOOSE_HEADING = re.compile(r"\s*(#+)\s*\**(.+?)\**")
# "Answer key:", "解答例"
_KEY_TITLE = re.compile(
    r"(?:answer key|answers?|key|solutions?|mark scheme|正答|正解|解答例?|解説)\W*",
    re.I,
)
# "<!-- page 3 -->"
_COMMENT = re.compile(r"<!--(?:(?!-->).)*+-->", re.S)
# "<ruby>偶<rt>ぐう</rt></ruby>", with any line break that parts it from its sentence
_RUBY = re.compile(
    r"(?:(?<=[^\n#\0])\n)?<ruby>.{1,600}?</ruby>(?:\n(?![\n#]))?",
    re.S,
)
# What is of no use inside ruby: a line break, "<rb>"
_RUBY_CLUTTER = re.compile(r"\n|</?rb>")
# '<ref id="1">', "</ref>"
_REF_TAG = re.compile(r"</?ref\b[^<>]{0,80}>")
# A bullet, a label in bold, or both: "- **A.**" in "- **A.** neon"
_LABEL_MARKUP = re.compile(r"^\s*(?:[-*+]\s+)?(?:(\*\*|__)([^\s*_]{1,4})\1)?")

_LOST_LINE = "\0"
"""Stands for a line break that was taken out, so that line numbers hold."""
_DEEPEST_HEADING = 6
"""How many # signs a Markdown heading can have."""
_QUOTED_LINE = 60
"""In characters, how much of a line that was left out is quoted in the note."""


@dataclass
class OutlineEntry:
    """A numbered heading, the lines under it, and the numbered headings under it."""

    label: Label
    line_number: int
    depth: int
    """The number of its # signs, or what that should have been."""
    lines: list[str]
    children: list["OutlineEntry"] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def _cleaned(text: str) -> str:
    """The text without comments, and with each piece of ruby on one line."""

    def lost_lines(match: re.Match[str]) -> str:
        return _LOST_LINE * match[0].count("\n")

    def on_one_line(ruby: re.Match[str]) -> str:
        return _RUBY_CLUTTER.sub("", ruby[0]) + lost_lines(ruby)

    text = _COMMENT.sub(lost_lines, text)
    text = _RUBY.sub(on_one_line, text)
    return _REF_TAG.sub("", text)


def _numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The cleaned lines of a file, each with the number that it has there."""
    number = 1
    for line in _cleaned(read_text(path)).split("\n"):
        yield number, line.replace(_LOST_LINE, "").rstrip()
        number += 1 + line.count(_LOST_LINE)


def _with_plain_label(line: str) -> str:
    """The line as a plain option, if it is one in a list or with its label in bold."""
    bare = _LABEL_MARKUP.sub(lambda markup: markup[2] or "", line)
    label = label_at(bare)
    # "- A cat" is a list item that starts with an article.
    if label and bare != line.lstrip() and label.style != "bare A":
        return bare
    return line


def _is_numbered_under(entry: OutlineEntry, parent: OutlineEntry) -> bool:
    """Whether an entry has the label that the parent's next sub-question would."""
    style = entry.label.style
    if style == parent.label.style:
        return False
    if parent.children and style != parent.children[-1].label.style:
        return False
    return entry.label.number == len(parent.children) + 1


def _add_to_tree(entry: OutlineEntry, sections: list[OutlineEntry]) -> None:
    """Puts an entry after the last one, at its proper depth.

    Its numbering says how deep it is, since the number of # signs is often mistyped.
    """
    siblings = sections
    while siblings:
        last = siblings[-1]
        if entry.depth <= last.depth:
            if not _is_numbered_under(entry, last):
                break
            entry.flags.append(
                "Its heading is as high as a section's, "
                "and was read as a sub-question's."
            )
            entry.depth = last.depth + 1
        siblings = last.children
    siblings.append(entry)


class _OutlineReader:
    """Builds the outline of a booklet from its lines, taken one at a time."""

    def __init__(self, file_name: str, notes: list[str]) -> None:
        self.sections: list[OutlineEntry] = []
        self._file_name = file_name
        self._notes = notes
        self._current: OutlineEntry | None = None
        self._loose: list[str] = []
        """The lines since the last question that are under no numbered heading."""
        self._in_code = False

    def read(self, number: int, line: str) -> None:
        if line.lstrip().startswith(("```", "~~~")):
            self._in_code = not self._in_code
        if self._in_code:
            self._add_line(line)
            return
        if heading := _HEADING.fullmatch(line):
            depth = len(heading[1])
            title = heading[2]
            label = label_at(title)
            if label and not self._is_in_key(depth):
                self._start(OutlineEntry(label, number, depth, [title[label.end :]]))
                return
            if self._current:
                if depth <= self._current.depth or _KEY_TITLE.fullmatch(title):
                    self._current = None
        self._add_line(_with_plain_label(line))

    def note_loose_lines(self) -> None:
        """Notes that the lines in no question are left out, and forgets them."""
        filled = [line for line in self._loose if line.strip()]
        if filled:
            self._notes.append(
                f"{self._file_name}: left out {count(len(filled), 'line')} "
                f"in no question, from: {filled[0][:_QUOTED_LINE]}"
            )
        self._loose = []

    def _add_line(self, line: str) -> None:
        if self._current:
            self._current.lines.append(line)
        else:
            self._loose.append(line)

    def _start(self, entry: OutlineEntry) -> None:
        if self._loose_lines_are_passage():
            entry.lines = [*self._loose, "", *entry.lines]
            entry.flags.append(
                "The text under the heading before it was taken to be its passage."
            )
            self._loose = []
        self.note_loose_lines()
        _add_to_tree(entry, self.sections)
        self._current = entry

    def _loose_lines_are_passage(self) -> bool:
        """Whether they stand between questions, are no key, and are not just titles."""
        if not self.sections or self._is_in_key(_DEEPEST_HEADING + 1):
            return False
        for line in self._loose:
            if line.strip() and not line.lstrip().startswith("#"):
                return True
        return False

    def _is_in_key(self, depth: int) -> bool:
        """Whether a heading this deep would be under one such as "Answers".

        No candidate may see the lines there.
        """
        for line in self._loose:
            heading = _LOOSE_HEADING.fullmatch(line)
            if heading and _KEY_TITLE.fullmatch(heading[2]) and len(heading[1]) < depth:
                return True
        return False


def read_outline(path: Path, notes: list[str]) -> list[OutlineEntry]:
    """Reads a booklet's sections, and notes the lines that are in none of them."""
    reader = _OutlineReader(path.name, notes)
    for number, line in _numbered_lines(path):
        reader.read(number, line)
    if not reader.sections:
        raise InputError(
            f"{path} has no numbered headings. "
            "Start each question with one, such as '# 1' or '## (2)'."
        )
    reader.note_loose_lines()
    return reader.sections
