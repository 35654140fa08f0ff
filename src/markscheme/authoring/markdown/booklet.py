"""Booklets that were transcribed to Markdown, with a heading for each question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from markscheme import images
from markscheme.authoring.drafts import Draft, Drafts
from markscheme.authoring.options import ASKS, choices_in, find_options, set_labels
from markscheme.errors import InputError, count, some
from markscheme.exams.figures import REFERENCE, Folder, path_in
from markscheme.exams.schemes import Defect
from markscheme.files.text import read_text
from markscheme.notation.numbering import Label, label_at

_POINTS_DOWN = re.compile(r"[下次左右]の|below|following")
_NEEDS_FIGURE = re.compile(
    r"[A-ZＡ-Ｚ]\s*に当てはまる|下線部|図|figure|diagram|graph|table", re.I
)
_KEYS = re.compile(
    r"(?:answer key|answers?|key|solutions?|mark scheme|正答|正解|解答例?|解説)\W*",
    re.I,
)
_RIDER = re.compile(r"\s*(?:条件|※|なお|ただし|また|（注|Note)")


@dataclass
class _Part:
    label: Label
    line: int
    depth: int
    lines: list[str]
    parts: list["_Part"] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def _cleaned(text: str) -> str:
    """Comments go, and ruby that was written over several lines comes onto one. Line numbers hold."""

    def ruby(match: re.Match[str]) -> str:
        return re.sub(r"\n|</?rb>", "", match[0]) + "\0" * match[0].count("\n")

    text = re.sub(
        r"<!--(?:(?!-->).)*+-->",
        lambda comment: "\0" * comment[0].count("\n"),
        text,
        flags=re.S,
    )
    text = re.sub(
        r"(?:(?<=[^\n#\0])\n)?<ruby>.{1,600}?</ruby>(?:\n(?![\n#]))?",
        ruby,
        text,
        flags=re.S,
    )
    return re.sub(r"</?ref\b[^<>]{0,80}>", "", text)


def _plain_label(line: str) -> str:
    """An option may be written as a list item, or with its label in bold."""
    bare = re.sub(
        r"^\s*(?:[-*+]\s+)?(?:(\*\*|__)([^\s*_]{1,4})\1)?",
        lambda found: found[2] or "",
        line,
    )
    label = label_at(bare)
    return bare if label and bare != line.lstrip() and label.style != "bare A" else line


def _place(part: _Part, sections: list[_Part]) -> None:
    """A heading's numbering says how deep it is, since the number of its # signs is often mistyped."""
    siblings = sections
    while siblings:
        last = siblings[-1]
        first_under = (
            part.label.style != last.label.style
            and not last.parts
            and part.label.number == 1
        )
        next_under = bool(last.parts) and (part.label.style, part.label.number - 1) == (
            last.parts[-1].label.style,
            len(last.parts),
        )
        if not (
            part.depth > last.depth
            or first_under
            or (next_under and part.label.style != last.label.style)
        ):
            break
        if part.depth <= last.depth:
            part.flags.append(
                "Its heading is as high as a section's, and was read as a sub-question's."
            )
            part.depth = last.depth + 1
        siblings = last.parts
    siblings.append(part)


def _outline(path: Path, notes: list[str]) -> list[_Part]:
    sections: list[_Part] = []
    current: _Part | None = None
    loose: list[str] = []
    """Lines under no numbered heading."""
    number, fenced = 0, False
    for line in _cleaned(read_text(path)).split("\n"):
        here, number = number + 1, number + 1 + line.count("\0")
        line = line.replace("\0", "").rstrip()
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        heading = (
            None
            if fenced
            else re.fullmatch(r"\s{0,3}([#＃]{1,6})\s*\**(.+?)\**\s*#*", line)
        )
        if (
            heading
            and (label := label_at(heading[2]))
            and not _in_key(loose, len(heading[1]))
        ):
            current = _Part(label, here, len(heading[1]), [heading[2][label.end :]])
            if (
                sections
                and not _in_key(loose, 7)
                and any(
                    text.strip() and not text.lstrip().startswith("#") for text in loose
                )
            ):
                current.lines[:0], loose = [*loose, ""], []
                current.flags.append(
                    "The text under the heading before it was taken to be its passage."
                )
            _note_loose(path, loose, notes)
            _place(current, sections)
            loose = []
            continue
        if (
            heading
            and current
            and (len(heading[1]) <= current.depth or _KEYS.fullmatch(heading[2]))
        ):
            current = None
        (current.lines if current else loose).append(
            line if fenced else _plain_label(line)
        )
    if not sections:
        raise InputError(
            f"{path} has no numbered headings. Start each question with one, such as '# 1' or '## (2)'."
        )
    _note_loose(path, loose, notes)
    return sections


def _in_key(loose: list[str], depth: int) -> bool:
    """Whether a heading this deep would be under one such as "Answers", whose lines no candidate may see."""
    found = (re.fullmatch(r"\s*(#+)\s*\**(.+?)\**", line) for line in loose)
    return any(
        heading and _KEYS.fullmatch(heading[2]) and len(heading[1]) < depth
        for heading in found
    )


def _note_loose(path: Path, loose: list[str], notes: list[str]) -> None:
    if words := [line for line in loose if line.strip()]:
        notes.append(
            f"{path.name}: left out {count(len(words), 'line')} in no question, from: {words[0][:60]}"
        )


def _flattened(parts: list[_Part]) -> Iterator[tuple[list[Label], _Part]]:
    """A sub-question that has parts of its own gives each its text."""
    _link(parts)
    for part in parts:
        for labels, leaf in _flattened(part.parts):
            leaf.lines[:0] = [*part.lines, ""]
            yield [part.label, *labels], leaf
        if not part.parts:
            yield [part.label], part


def _figures(lines: list[str]) -> list[str]:
    return [line for line in lines if REFERENCE.search(line)]


def _end_of(lines: list[str]) -> int:
    """Where a question ends, and what follows can only lead into the next."""
    if (options := find_options(lines)) and not any(
        map(ASKS.search, lines[options.last + 1 :])
    ):
        rest = enumerate(lines[options.last + 1 :], options.last + 1)
        return next(
            (n for n, line in rest if not line.strip() or REFERENCE.search(line)),
            len(lines),
        )
    asking = [
        n for n, line in enumerate(lines) if ASKS.search(line) or _RIDER.match(line)
    ]
    if not asking or _POINTS_DOWN.search(lines[asking[-1]]):
        return len(lines)
    return asking[-1] + 1 if _figures(lines[asking[-1] + 1 :]) else len(lines)


def _link(parts: list[_Part]) -> None:
    """What stands between two sub-questions belongs to the later one, which may share it with the one after."""
    led_in: list[str] = []
    for part, following in pairwise(parts):
        end = _end_of(part.lines)
        moved = [line for line in part.lines[end:] if line.strip()]
        lacks = not _figures(
            following.lines[: _end_of(following.lines)]
        ) and _NEEDS_FIGURE.search("".join(following.lines))
        if moved and (
            lacks
            or len(_figures(moved)) < len(moved)
            or find_options(part.lines[:end])
            or not _figures(following.lines)
        ):
            moved, part.lines = part.lines[end:], part.lines[:end]
            following.flags.append(
                "What stood after the previous sub-question was moved here. Check that it belongs."
            )
        elif lacks:
            asked = max(
                (n for n, line in enumerate(part.lines) if ASKS.search(line)), default=0
            )
            moved = (
                _figures(part.lines[asked:])[1:]
                or _figures(part.lines[asked:])
                or led_in
            )
            following.flags += [
                "It speaks of a figure, and was given the previous sub-question's."
            ] * bool(moved)
        else:
            moved = []
        following.lines[:0], led_in = [*moved, ""], _figures(moved)


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _draft(name: str, number: tuple[int, ...], part: _Part, source: str) -> Draft:
    lines = _joined(part.lines).split("\n")
    draft = Draft(number, {"id": name, "question": "\n".join(lines)})
    draft.review.update(
        source=f"{source}, line {part.line}", text=draft.fields["question"]
    )
    for flag in part.flags:
        draft.flag(flag)
    options = choices_in(lines)
    if (
        options
        and options.last == len(lines) - 1
        and all(label_at(line) for line in lines[options.first :] if line)
    ):
        draft.fields |= {
            "question": _joined(lines[: options.first]),
            "options": options.texts,
        }
    set_labels(draft, "\n".join(lines), list(options.texts) if options else [])
    return draft


def read_booklet(path: Path, drafts: Drafts, prefix: str) -> list[Draft]:
    folder, used = Folder(path.parent, {}), set()

    def copied(part: _Part) -> None:
        def copy(match: re.Match[str]) -> str:
            given = path_in(match)
            try:
                found = folder.root / folder.figure(given, "").path
                images.verify(data := images.read_file(found))
            except (Defect, images.BadImage) as error:
                why = (
                    "is outside the booklet's folder"
                    if isinstance(error, Defect)
                    else error
                )
                part.flags.append(f"Its figure {given} {why}, and is left out.")
                return "[figure missing]"
            used.add(found.name)
            return f"![]({drafts.add_file(f'figures/{found.name}', data)})"

        part.lines = [REFERENCE.sub(copy, line) for line in part.lines]
        for under in part.parts:
            copied(under)

    made: list[Draft] = []
    for section in _outline(path, drafts.notes):
        name = f"{prefix}Q{section.label.number if section.label.style[-1] in '1一①' else section.label.sign}"
        copied(section)
        if not section.parts:
            made.append(_draft(name, (section.label.number,), section, path.name))
            continue
        while name in drafts.groups:
            name += "'"
        drafts.groups[name] = _joined(section.lines)
        for labels, part in _flattened(section.parts):
            part.flags += section.flags
            number = (section.label.number, *(label.number for label in labels))
            part.lines = [
                line for line in part.lines if line not in _figures(section.lines)
            ]
            made.append(
                _draft(
                    "-".join([name, *(label.sign for label in labels)]),
                    number,
                    part,
                    path.name,
                )
            )
            made[-1].fields["group"] = name
    unused = [
        p.name
        for p in sorted(path.parent.iterdir())
        if p.suffix.casefold() in images.EXTENSIONS and p.name not in used
    ]
    if unused:
        drafts.notes.append(
            f"{path.name} does not show {count(len(unused), 'image')} beside it: {some(unused, 20)}."
        )
    return made
