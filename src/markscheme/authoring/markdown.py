"""Booklets that were transcribed to Markdown, with a heading for each question."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from markscheme import images
from markscheme.authoring.drafts import Draft, Drafts
from markscheme.authoring.options import ASKS, find_options, set_labels
from markscheme.errors import InputError, count, some
from markscheme.exams.figures import REFERENCE, Folder, references
from markscheme.exams.schemes import Defect
from markscheme.files.text import read_text
from markscheme.notation.numbering import Label, label_at

_POINTS_DOWN = re.compile(r"[下次左右]の|below|following")
_NEEDS_FIGURE = re.compile(r"[A-ZＡ-Ｚ]\s*に当てはまる|下線部|図|figure|diagram|graph|table", re.I)
_RIDER = re.compile(r"\s*(?:条件|※|なお|ただし|また|（注|Note)")


@dataclass
class _Part:
    label: Label
    line: int
    lines: list[str]
    parts: list["_Part"] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def _cleaned(text: str) -> str:
    """Comments go, and ruby that was written over several lines comes onto one. Line numbers hold."""

    def ruby(match: re.Match[str]) -> str:
        return re.sub(r"\n|</?rb>", "", match[0]) + "\0" * match[0].count("\n")

    text = re.sub(r"<!--(?:(?!-->).)*+-->", lambda comment: "\0" * comment[0].count("\n"), text, flags=re.S)
    text = re.sub(r"(?:(?<=[^\n#\0])\n)?<ruby>.{1,600}?</ruby>(?:\n(?![\n#]))?", ruby, text, flags=re.S)
    return re.sub(r"</?ref\b[^<>]{0,80}>", "", text)


def _outline(path: Path, notes: list[str]) -> list[_Part]:
    """A heading's numbering says how deep it is, since the number of its # signs is often mistyped."""
    sections: list[_Part] = []
    current: _Part | None = None
    before: list[str] = []
    number, top, depth = 0, "", 0
    for line in _cleaned(read_text(path)).split("\n"):
        here, number = number + 1, number + 1 + line.count("\0")
        line = line.replace("\0", "").rstrip()
        heading = re.fullmatch(r"\s{0,3}([#＃]{1,6})\s*\**(.+?)\**\s*#*", line)
        label = heading and label_at(heading[2])
        if not (heading and label):
            (current.lines if current else before).append(line)
            continue
        current = _Part(label, here, [heading[2][label.end :]])
        top, depth = top or label.style, depth or len(heading[1])
        subs = sections[-1].parts if sections else []
        follows = label.number == len(subs) + 1 and (not subs or subs[-1].label.style == label.style)
        if sections and (len(heading[1]) > depth if label.style == top else follows or len(heading[1]) > depth):
            subs.append(current)
            if len(heading[1]) <= depth:
                current.flags.append("Its heading is as high as a section's, and was read as a sub-question's.")
        else:
            sections.append(current)
    if not sections:
        raise InputError(f"{path} has no numbered headings. Start each question with one, such as '# 1' or '## (2)'.")
    if words := [line for line in before if line.strip()]:
        notes.append(f"{path.name}: left out {count(len(words), 'line')} before the first question: {words[0][:60]}")
    return sections


def _figures(lines: list[str]) -> list[str]:
    return [line for line in lines if REFERENCE.search(line)]


def _end_of(lines: list[str]) -> int:
    """Where a question ends, and what follows can only lead into the next."""
    if (options := find_options(lines)) and not any(map(ASKS.search, lines[options.last + 1 :])):
        rest = enumerate(lines[options.last + 1 :], options.last + 1)
        return next((n for n, line in rest if not line.strip() or REFERENCE.search(line)), len(lines))
    asking = [n for n, line in enumerate(lines) if ASKS.search(line) or _RIDER.match(line)]
    if not asking or _POINTS_DOWN.search(lines[asking[-1]]):
        return len(lines)
    return asking[-1] + 1 if _figures(lines[asking[-1] + 1 :]) else len(lines)


def _link(parts: list[_Part]) -> None:
    """What stands between two sub-questions belongs to the later one, which may share it with the one after."""
    led_in: list[str] = []
    for part, following in pairwise(parts):
        end = _end_of(part.lines)
        moved = [line for line in part.lines[end:] if line.strip()]
        lacks = not _figures(following.lines[: _end_of(following.lines)]) and _NEEDS_FIGURE.search(
            "".join(following.lines)
        )
        if moved and (
            lacks
            or len(_figures(moved)) < len(moved)
            or find_options(part.lines[:end])
            or not _figures(following.lines)
        ):
            moved, part.lines = part.lines[end:], part.lines[:end]
            following.flags.append("What stood after the previous sub-question was moved here. Check that it belongs.")
        elif lacks:
            asked = max((n for n, line in enumerate(part.lines) if ASKS.search(line)), default=0)
            moved = _figures(part.lines[asked:])[1:] or _figures(part.lines[asked:]) or led_in
            following.flags += ["It speaks of a figure, and was given the previous sub-question's."] * bool(moved)
        else:
            moved = []
        following.lines[:0], led_in = [*moved, ""], _figures(moved)


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _draft(name: str, number: tuple[int, ...], part: _Part, source: str) -> Draft:
    lines = _joined(part.lines).split("\n")
    draft = Draft(number, {"id": name, "question": "\n".join(lines)})
    draft.review.update(source=f"{source}, line {part.line}", text=draft.fields["question"])
    for flag in part.flags:
        draft.flag(flag)
    options = find_options(lines)
    if options and sum(map(bool, map(ASKS.search, options.texts.values()))) == len(options.texts):
        options = None
    if options and options.last == len(lines) - 1 and all(label_at(line) for line in lines[options.first :] if line):
        draft.fields |= {"question": _joined(lines[: options.first]), "options": options.texts}
    set_labels(draft, "\n".join(lines), list(options.texts) if options else [])
    return draft


def read_booklet(path: Path, drafts: Drafts, prefix: str) -> list[Draft]:
    folder, used = Folder(path.parent, {}), set()

    def copied(part: _Part) -> None:
        def copy(match: re.Match[str]) -> str:
            (given,) = references(match[0])
            try:
                found = folder.root / folder.figure(given, "").path
                images.verify(data := images.read_file(found))
            except (Defect, images.BadImage) as error:
                why = "is outside the booklet's folder" if isinstance(error, Defect) else error
                part.flags.append(f"Its figure {given} {why}, and is left out.")
                return "[figure missing]"
            used.add(found.name)
            return f"![]({drafts.add_file(f'figures/{found.name}', data)})"

        part.lines = [REFERENCE.sub(copy, line) for line in part.lines]

    made: list[Draft] = []
    for section in _outline(path, drafts.notes):
        name = f"{prefix}Q{section.label.number if section.label.style[-1] in '1一①' else section.label.sign}"
        for part in (section, *section.parts):
            copied(part)
        _link(section.parts)
        if not section.parts:
            made.append(_draft(name, (section.label.number,), section, path.name))
            continue
        while name in drafts.groups:
            name += "'"
        drafts.groups[name] = _joined(section.lines)
        for part in section.parts:
            part.flags += section.flags
            part.lines = [line for line in part.lines if line not in _figures(section.lines)]
            made.append(_draft(f"{name}-{part.label.sign}", (section.label.number, part.label.number), part, path.name))
            made[-1].fields["group"] = name
    unused = [
        p.name for p in sorted(path.parent.iterdir()) if p.suffix.casefold() in images.EXTENSIONS and p.name not in used
    ]
    if unused:
        drafts.notes.append(f"{path.name} does not show {count(len(unused), 'image')} beside it: {some(unused, 20)}.")
    return made
