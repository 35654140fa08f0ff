"""A Markdown booklet's questions as drafts, with their figures and shared passages."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from markscheme import images
from markscheme.authoring.drafts import Draft, Drafts, image_link
from markscheme.authoring.markdown.lead_ins import figure_lines, move_lead_ins
from markscheme.authoring.markdown.outline import OutlineEntry, read_outline
from markscheme.authoring.options import Options, choices_in, is_numeral, set_labels
from markscheme.errors import count, some
from markscheme.exams.fields import Defect
from markscheme.exams.figures import REFERENCE, Folder, path_in
from markscheme.exams.lacking import MISSING_FIGURE
from markscheme.notation.numbering import Label, label_at

_SUFFIXES = (".md", ".markdown")
_NOT_BOOKLETS = ("readme", "license", ".")
"""How the names of Markdown files that hold no questions start."""
_LISTED_IMAGES = 20
"""How many unused images a note lists."""


def find_booklets(source: Path, drafts: Drafts) -> list[Path]:
    """The source if it is Markdown, or the booklets under it if it is a folder.

    One is taken from each folder, since a second there is most often another version
    of the first.
    """
    if source.is_file():
        return [source] if source.suffix.casefold() in _SUFFIXES else []
    by_folder: dict[Path, Path] = {}
    for path in sorted(source.rglob("*")):
        if path.suffix.casefold() not in _SUFFIXES:
            continue
        if path.name.casefold().startswith(_NOT_BOOKLETS):
            continue
        if path.resolve().is_relative_to(drafts.folder.resolve()):
            continue
        if first := by_folder.get(path.parent):
            drafts.notes.append(
                f"{path.name} is left out, since {first.name} is beside it. "
                "Build it by name."
            )
        else:
            by_folder[path.parent] = path
    return list(by_folder.values())


class _FigureCopier:
    """Copies the figures that a booklet shows into the drafts' files."""

    def __init__(self, booklet: Path, drafts: Drafts) -> None:
        self._booklet = booklet
        self._drafts = drafts
        self._folder = Folder(booklet.parent, {})
        self._used: set[str] = set()

    def copy_figures(self, entry: OutlineEntry) -> None:
        """Copies the figures of an entry and its children, and links to the copies."""
        link_to_copy = partial(self._copy, entry)
        entry.lines = [REFERENCE.sub(link_to_copy, line) for line in entry.lines]
        for child in entry.children:
            self.copy_figures(child)

    def _copy(self, entry: OutlineEntry, reference: re.Match[str]) -> str:
        """Copies one figure, and returns what is to stand in place of its link."""
        given = path_in(reference)
        try:
            path = self._folder.root / self._folder.figure(given, "").path
            data = images.read_file(path)
            images.verify(data)
        except Defect:
            trouble = "is outside the booklet's folder"
        except images.BadImage as error:
            trouble = str(error)
        else:
            self._used.add(path.name)
            return image_link(self._drafts.add_file(f"figures/{path.name}", data))
        entry.flags.append(f"Its figure {given} {trouble}, and is left out.")
        return MISSING_FIGURE

    def note_unused(self) -> None:
        """Notes the images beside the booklet that it does not show."""
        unused = []
        for path in sorted(self._booklet.parent.iterdir()):
            is_image = path.suffix.casefold() in images.EXTENSIONS
            if is_image and path.name not in self._used:
                unused.append(path.name)
        if unused:
            self._drafts.notes.append(
                f"{self._booklet.name} does not show {count(len(unused), 'image')} "
                f"beside it: {some(unused, _LISTED_IMAGES)}."
            )


def _leaves(entries: list[OutlineEntry]) -> Iterator[tuple[list[Label], OutlineEntry]]:
    """The sub-questions that have no parts, each after the labels that lead to it.

    A sub-question that has parts gives each of them its text.
    """
    move_lead_ins(entries)
    for entry in entries:
        if not entry.children:
            yield [entry.label], entry
        for labels, leaf in _leaves(entry.children):
            leaf.lines = [*entry.lines, "", *leaf.lines]
            yield [entry.label, *labels], leaf


def _as_text(lines: list[str]) -> str:
    """Joins lines, with at most one blank line in a row."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _ends_with_options(lines: list[str], options: Options) -> bool:
    """Whether there is nothing but options from the first of them to the last line."""
    if options.last != len(lines) - 1:
        return False
    return all(label_at(line) for line in lines[options.first :] if line)


def _draft(
    name: str, number: tuple[int, ...], entry: OutlineEntry, file_name: str
) -> Draft:
    text = _as_text(entry.lines)
    draft = Draft(number, {"id": name, "question": text})
    draft.review.update(source=f"{file_name}, line {entry.line_number}", text=text)
    for flag in entry.flags:
        draft.flag(flag)
    lines = text.split("\n")
    options = choices_in(lines)
    if options and _ends_with_options(lines, options):
        draft.fields["question"] = _as_text(lines[: options.first])
        draft.fields["options"] = options.texts
    set_labels(draft, text, list(options.texts) if options else [])
    return draft


def _subquestion_drafts(
    section: OutlineEntry, group: str, file_name: str
) -> list[Draft]:
    """A draft for each sub-question of a section, whose own text is their passage."""
    shared_figures = figure_lines(section.lines)
    made = []
    for labels, leaf in _leaves(section.children):
        leaf.flags += section.flags
        leaf.lines = [line for line in leaf.lines if line not in shared_figures]
        name = group
        number = [section.label.number]
        for label in labels:
            name += f"-{label.sign}"
            number.append(label.number)
        draft = _draft(name, tuple(number), leaf, file_name)
        draft.fields["group"] = group
        made.append(draft)
    return made


def _section_name(label: Label) -> str:
    """A name such as "Q2" for a section numbered 2, 二 or ②, or "QB" for section B."""
    if is_numeral(label) or label.style.endswith("①"):
        return f"Q{label.number}"
    return f"Q{label.sign}"


def read_booklet(path: Path, drafts: Drafts, prefix: str) -> list[Draft]:
    """Makes a draft of each question, and adds passages and figures to `drafts`."""
    copier = _FigureCopier(path, drafts)
    made = []
    for section in read_outline(path, drafts.notes):
        name = prefix + _section_name(section.label)
        copier.copy_figures(section)
        if not section.children:
            made.append(_draft(name, (section.label.number,), section, path.name))
            continue
        while name in drafts.groups:
            name += "'"
        drafts.groups[name] = _as_text(section.lines)
        made += _subquestion_drafts(section, name, path.name)
    copier.note_unused()
    return made
