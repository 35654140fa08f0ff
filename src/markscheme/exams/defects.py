"""General rules that find what is wrong with an exam, though it can be sat."""

import re
from collections.abc import Iterator, Sequence

from markscheme import images
from markscheme.errors import count, some
from markscheme.exams.assemble import shares_total
from markscheme.notation.numbering import is_series, label_at, ranges_in, selection_in
from markscheme.notation.plain import plain
from markscheme.schema.base import digest
from markscheme.schema.exam import (
    Choice,
    Drawing,
    Exam,
    Item,
    Option,
    Problem,
    Short,
    Written,
)

_ASKS_WHY = re.compile(
    r"(?:理由|根拠)を[^。]{0,60}(?:書き|説明し|述べ)なさい|(?:explain|justify|give a reason for) your (?:choice|answer)",
    re.I,
)
_PAIRS = ("TF", "YN", "○×", "〇×", "正誤", "+-")
_CATCH_ALL = re.compile(r"上記以外の解答\W*$|^any other answer", re.I)


def option_fault(options: Sequence[Option]) -> str | None:
    labels = [option.label for option in options]
    if (
        all(len(label) == 1 for label in labels)
        and not is_series(labels)
        and "".join(labels).upper() not in _PAIRS
    ):
        return f"The options' labels ({', '.join(labels)}) are not a series, so the options may be garbled."
    for option in options:
        if option.text.rstrip().endswith(("、", "，")):
            return f"Option {option.label} is cut off, so the options may be garbled."
    texts = [
        plain(option.text)
        for option in options
        if option.text and "![" not in option.text
    ]
    return (
        "Two options have the same text, so the options may be garbled."
        if len(set(texts)) < len(texts)
        else None
    )


def _mistyped(item: Item) -> Iterator[tuple[str, str]]:
    scheme, named = (
        item.scheme,
        [kind for kind in item.types if kind.role in ("named", "broad")],
    )
    selected = [kind for kind in named if selection_in(kind.text)]
    if (
        isinstance(scheme, Choice)
        and _ASKS_WHY.search(plain(item.text))
        and not selected
    ):
        yield (
            "reason_not_marked",
            "It asks for a reason too, but is typed as a plain choice. Make it choice+reason.",
        )
    if item.format not in ("written", "short") or not item.has_key:
        return
    key = (
        scheme.key
        if isinstance(scheme, Short)
        else scheme.model_answer
        if isinstance(scheme, Written)
        else ""
    )
    printed = [
        label.sign for line in item.text.splitlines() if (label := label_at(line))
    ]
    offered = {
        *(sign for labels in ranges_in(item.text) for sign in labels),
        *(printed if len(printed) > 2 else ()),
    }
    keys = [
        selection_in(text)
        for text in (key, *(kind.text for kind in named if kind.correct))
    ]
    if any(found and offered.issuperset(sign for _, sign in found) for found in keys):
        yield (
            "selection_typed_as_open",
            "It asks for a selection but is typed as open. Give it options or slots.",
        )
    elif ranges_in(item.text) and _ASKS_WHY.search(plain(item.text)):
        yield (
            "selection_typed_as_open",
            "It asks for a selection and a reason but is typed as open. Make it choice+reason.",
        )


def item_defects(item: Item) -> Iterator[tuple[str, str]]:
    if (total := shares_total(item.types)) is not None:
        yield (
            "distribution_sum",
            f"The students' shares add up to {total:g}%, so those of wrong answers are unreliable.",
        )
    credited = [
        kind.share for kind in item.types if kind.correct and kind.share is not None
    ]
    if credited and abs(sum(credited) - (item.student_correct_rate or 0)) > 0.01:
        yield (
            "rate_against_types",
            f"The correct answers' shares add up to {sum(credited):.1%}, which is not percent_correct.",
        )
    if isinstance(item.scheme, Choice):
        for kind in item.types:
            for label in kind.answers:
                if kind.correct != (label in item.scheme.key):
                    yield (
                        "key_against_types",
                        f"The key and answer type {kind.id} disagree on whether {label} is right.",
                    )
    if isinstance(item.scheme, Drawing) and item.scheme.reference is None:
        yield (
            "no_reference",
            "It has no reference image, so a judge sees the drawing alone.",
        )
    if not item.has_key:
        yield "no_key", "It is a draft with no key, so only a person can mark it."
    if (
        isinstance(item.scheme, Choice | Written)
        and item.scheme.options
        and (fault := option_fault(item.scheme.options))
    ):
        yield "garbled_options", fault
    for kind in item.types:
        if kind.correct and (
            kind.role in ("other", "blank") or _CATCH_ALL.search(kind.text)
        ):
            yield (
                "key_against_types",
                f"Answer type {kind.id} takes any other answer, or none, and yet earns the mark.",
            )
    yield from _mistyped(item)


def _key(item: Item) -> object:
    """What the right answer is, whichever label it has."""
    scheme = item.scheme
    if isinstance(scheme, Choice):
        return sorted(
            plain(option.text) or option.label
            for option in scheme.options
            if option.label in scheme.key
        )
    return (
        scheme.points
        if isinstance(scheme, Drawing)
        else scheme.model_answer
        if isinstance(scheme, Written)
        else scheme.key
    )


def _repeats(items: Sequence[Item]) -> Iterator[Problem]:
    prompts: dict[str, Item] = {}
    references: dict[str, Item] = {}
    for item in items:
        first = prompts.setdefault(
            digest([plain(p) if isinstance(p, str) else p.image for p in item.prompt]),
            item,
        )
        if first is not item:
            same = _key(first) == _key(item)
            message = f"It has the same prompt as {first.id}" + (
                ", and the same key." if same else ", but another key."
            )
            yield Problem(
                id=item.id,
                kind="repeated_prompt" if same else "same_prompt_other_key",
                message=message,
            )
        reference = item.scheme.reference if isinstance(item.scheme, Drawing) else None
        if (
            reference
            and reference.image
            and (first := references.setdefault(reference.image, item)) is not item
        ):
            yield Problem(
                id=item.id,
                kind="repeated_reference",
                message=f"It has the same reference image as {first.id}.",
            )


def _pictures(exam: Exam) -> Iterator[Problem]:
    figures = {
        figure.path: (item, figure)
        for item in reversed(exam.items)
        for figure in item.all_figures
    }
    for item, figure in reversed(figures.values()):
        try:
            if figure.image:
                images.verify(data := images.read_file(exam.root / figure.path))
                if images.needs_its_transparency(data):
                    message = f"{figure.path} loses content in a tool that drops transparency. Save it on white."
                    yield Problem(id=item.id, kind="transparency", message=message)
        except images.BadImage as error:
            message = f"{exam.root / figure.path} {error}. Replace it."
            yield Problem(
                id=item.id, kind="image_unreadable", message=message, blocking=True
            )
    # Only the folders that its pictures are in, since a sheet may lie among anything.
    folders = {(exam.root / path).parent for path in figures} | {
        exam.root / name for name in ("images", "figures")
    }
    present = (
        path
        for folder in folders
        if folder.is_dir()
        for path in sorted(folder.iterdir())
    )
    names = [
        path.relative_to(exam.root).as_posix()
        for path in present
        if path.suffix.casefold() in images.EXTENSIONS
    ]
    unused = sorted(
        name
        for name in names
        if name not in figures
        and name not in exam.kept_images
        and "/." not in f"/{name}"
    )
    if unused and not any(problem.blocking for problem in exam.problems):
        yield Problem(
            id=None,
            kind="image_unused",
            message=f"No item uses {count(len(unused), 'image')}: {some(unused, 10)}.",
        )


def defects(exam: Exam) -> Iterator[Problem]:
    for item in exam.items:
        yield from (
            Problem(id=item.id, kind=kind, message=message)
            for kind, message in item_defects(item)
        )
    yield from _repeats(exam.items)
    yield from _pictures(exam)
