"""A bank in Markdown: a heading for each question, and a tick in the right box."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markscheme.exams.banks.options import lettered, without_blanks
from markscheme.exams.banks.questions import Question, Questions
from markscheme.exams.fields import Defect
from markscheme.exams.figures import with_paths
from markscheme.files.text import read_text

SUFFIXES = (".md", ".markdown")

# "- [x] git --version", and the same with its spaces slipped
_BOX = re.compile(r"\s{0,3}(?:[-*+]|\d{1,2}[.)])\s*\[(\s?[xX✓✔]?\s?)\](?!\()\s*(.*)")
# "#### Q12. Which ...?"
_HEADING = re.compile(r"\s{0,3}(#{1,6})\s*(.*)")
_NUMBER = re.compile(
    r"\**(?:(?:Q|Question|問)\s*(\d+)\s*[.):]?|(\d+)[.):])\**\s*", re.I
)
_FENCE = re.compile(r"\s*(```|~~~)(?!.*\1)")
_EXPLAINS = re.compile(
    r"[\s*_\[>`-]*(?:explanation|reference|source|solution|answer|correct answer|note"
    r"|reasoning|解説)\b(?:[^\n]{0,20}\]\(|[\s*_]*(?:[:：]|$))",
    re.I,
)
_SECOND_TICK = re.compile(
    r"\s*(?:[✅✔✓☑❌]\ufe0f?|\((?:in)?correct(?: answer)?\))$", re.I
)
# Code, which is kept, or a comment, which a reader of the page never sees
_CODE_OR_COMMENT = re.compile(r"(```.*?```|`[^`\n]*`)|<!--(?:(?!-->|\n#).)*+-->", re.S)
_BLANKS = " \t\n\u2800\u200b\u00a0"
"""A box above a block of code is followed by one of these, so that GitHub draws it."""
_READING = (
    "read as Markdown with ticked boxes\n"
    "  question: a heading, and what stands before its first box\n"
    "  answer: the ticked boxes\n"
    "  never shown to the candidate: the ticks, and what follows the last option"
)


@dataclass
class _Section:
    """A heading and the lines under it."""

    line_number: int
    title: str
    lines: list[str] = field(default_factory=list)
    """Those before the first box."""
    boxes: list[tuple[bool, list[str]]] = field(default_factory=list)
    """Whether each box is ticked, and its own line with those that follow."""


def _without_comments(text: str) -> str:
    """The text without its comments, and with its lines where they were."""
    return _CODE_OR_COMMENT.sub(
        lambda found: found[1] or "\n" * found[0].count("\n"), text
    )


def _sections(text: str) -> Iterator[_Section]:
    section = _Section(1, "")
    in_code = False
    for number, line in enumerate(text.split("\n"), 1):
        heading = _HEADING.fullmatch(line)
        box = _BOX.fullmatch(line)
        # A block of code that is never closed must not swallow the next question.
        if heading and len(heading[1]) > 1 and re.match(r"Q\d+\.", heading[2]):
            in_code = False
        if heading and not in_code:
            yield section
            section = _Section(number, heading[2])
        elif box and not in_code:
            section.boxes.append((bool(box[1].strip()), [box[2]]))
            in_code = bool(_FENCE.match(box[2]))
        else:
            in_code ^= bool(_FENCE.match(line))
            (section.boxes[-1][1] if section.boxes else section.lines).append(line)
    yield section


def _blocks(lines: list[str]) -> list[str]:
    """The paragraphs and blocks of code in these lines, up to any explanation."""
    blocks = [""]
    in_code = False
    for line in lines:
        is_fence = bool(_FENCE.match(line))
        is_first_line = blocks == [""]
        explains = _EXPLAINS.match(line) or line.lstrip().startswith(">")
        if explains and not (in_code or is_first_line):
            break
        if not in_code and (is_fence or not line.strip()):
            blocks.append("")
        blocks[-1] += f"{line}\n"
        in_code ^= is_fence
        if is_fence and not in_code:
            blocks.append("")
    return [block.strip(_BLANKS) for block in blocks]


def _option_texts(boxes: list[tuple[bool, list[str]]]) -> list[str]:
    """Each option's text. What follows the last one explains the answer."""
    options = [_blocks(lines) for _, lines in boxes]
    below = [[block for block in blocks[1:] if block] for blocks in options]
    # Blocks under the boxes are part of the options only where the others have them.
    usual = min(map(len, below[:-1]), default=0)
    texts = []
    for number, (blocks, under) in enumerate(zip(options, below, strict=True), 1):
        own_line = _SECOND_TICK.sub("", blocks[0]) or blocks[0]
        if not own_line or not usual:
            under = under[: usual or (not own_line)]
        elif number == len(options):
            under = under[:usual]
        texts.append("\n".join(filter(None, [own_line, *under])))
    return texts


def _question(
    path: Path, section: _Section, from_root: Callable[[str], str]
) -> Question:
    question = Question(f"{path}, line {section.line_number}")
    title = section.title
    if number := _NUMBER.match(title):
        question.fields["id"] = f"Q{number[1] or number[2]}"
        title = title[number.end() :]
    text = "\n".join([title, *section.lines]).strip()
    question.fields["question"] = with_paths(text, from_root)
    try:
        texts = [with_paths(each, from_root) for each in _option_texts(section.boxes)]
        question.fields["options"] = options = without_blanks(lettered(texts))
    except Defect as defect:
        question.fault = defect
        return question
    labels = lettered(["box"] * len(texts))
    ticked = [label for label, box in zip(labels, section.boxes, strict=True) if box[0]]
    if ticked and len(ticked) < len(options):
        question.fields["answer"] = ticked if ticked[1:] else ticked[0]
        longer = [label for label, text in options.items() if "\n" in text]
        if longer == ticked and "```" not in "".join(texts):
            message = (
                "only the ticked option has a second line, which may give it away. "
                "Join the lines, or put a blank line between them."
            )
            question.fault = Defect("key_shown", "options", message)
        return question
    how_many = "every" if ticked else "no"
    message = f"{how_many} box is ticked. Tick the right one alone, as in '- [x]'."
    question.fault = Defect("no_key", "answer", message)
    if options:
        question.fields |= {"format": "choice", "review": {"status": "draft"}}
    return question


def read_ticks(path: Path, from_root: Callable[[str], str] = str) -> Questions | None:
    """The file's questions, or None where it is not such a bank.

    `from_root` gives the path of a picture that the file names.
    """
    sections = list(_sections(_without_comments(read_text(path))))
    numbered = [each for each in sections if _NUMBER.match(each.title)]
    keyed = [each for each in sections if any(ticked for ticked, _ in each.boxes)]
    if not keyed or 2 * len(keyed) < len(numbered):
        return None
    questions: list[Question] = []
    seen: Counter[str] = Counter()
    for section in sections:
        if not (section.boxes or _NUMBER.match(section.title)):
            continue
        question = _question(path, section, from_root)
        # People who add a question often give it a number that is taken.
        name = question.fields.setdefault("id", f"Q{len(questions) + 1}")
        seen[name] += 1
        if seen[name] > 1:
            question.fields["id"] = f"{name}~{seen[name]}"
        questions.append(question)
    return Questions(questions, _READING)
