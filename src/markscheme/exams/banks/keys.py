"""How a bank's keys name an option: by its label, its text or its place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from markscheme.errors import InputError
from markscheme.exams.fields import Defect
from markscheme.notation.plain import plain

KeyKind = Literal["label", "text", "index", "number"]
IN_WORDS: dict[KeyKind, str] = {
    "label": "an option's label",
    "text": "an option's text",
    "index": "an option's place, from 0",
    "number": "an option's place, from 1",
}

_NEARLY_ALL = 0.8

# What parts the members of "A, C" or "1;3"
_BETWEEN = re.compile(r"\s*[,;、]\s*|\s+")


@dataclass(frozen=True)
class Keyed:
    """One question's options, and its key as the file has it."""

    options: dict[str, str]
    """Texts by label."""
    key: tuple[str, ...]
    """Its members, where the file has a list."""

    def labels(self, kind: KeyKind) -> list[str] | None:
        """The options that the key names in this way, or None unless all of it does."""
        pieces = list(self.key)
        if kind != "text" and len(pieces) == 1:
            pieces = _BETWEEN.split(pieces[0])
        if kind == "label" and len(pieces) == 1 and not self._named(pieces[0], kind):
            # "AC" is two labels, and "bad" is a word.
            if pieces[0].isupper():
                pieces = list(pieces[0])
        labels = [self._named(piece, kind) for piece in pieces]
        if not labels or len(set(labels)) < len(labels):
            return None
        named = [label for label in labels if label and self.options[label]]
        return named if len(named) == len(labels) else None

    def _named(self, piece: str, kind: KeyKind) -> str | None:
        labels = list(self.options)
        if kind == "text":
            for form in (str, plain, lambda text: plain(text).casefold()):
                for label, text in self.options.items():
                    if form(text) == form(piece):
                        return label
            return None
        sign = plain(piece).strip("().").casefold()
        if kind == "label":
            return next((each for each in labels if each.casefold() == sign), None)
        digits = sign.removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 4):
            return None
        place = int(digits) - (kind == "number")
        return labels[place] if 0 <= place < len(labels) else None


def kind_of_keys(
    path: Path, column: str, rows: Sequence[Keyed], usual: KeyKind | None
) -> KeyKind:
    """The way in which most of a file's keys name an option.

    `usual` is its layout's way. Raises InputError where two ways fit, and differ.
    """
    found = {kind: [row.labels(kind) for row in rows] for kind in get_args(KeyKind)}
    fitting = {kind: sum(map(bool, labels)) for kind, labels in found.items()}
    most = max(fitting.values())
    best: list[KeyKind] = [kind for kind in fitting if fitting[kind] == most]
    # Where the options are small numbers, one odd row must not decide for them all.
    if "text" in best or fitting["text"] > _NEARLY_ALL * most:
        near = [kind for kind in fitting if fitting[kind] > _NEARLY_ALL * most]
        best += [kind for kind in near if kind not in best]
    if usual in best:
        return usual
    if not most or "label" in best:
        return "label"
    rivals = [kind for kind in best[1:] if found[kind] != found[best[0]]]
    if usual == "index" and best[0] == "number":
        # One key that is out of range must not move all the others.
        rivals.append(usual)
    if rivals:
        first, second = best[0], rivals[0]
        raise InputError(
            f"{path}: the keys under '{column}' could each be {IN_WORDS[first]}, or "
            f"{IN_WORDS[second]}. Say which, with --column answer_{first}={column} or "
            f"--column answer_{second}={column}."
        )
    return best[0]


def key_labels(row: Keyed, kind: KeyKind, is_stated: bool) -> list[str]:
    """The labels of one row's key. Raises Defect if it names no option.

    Unless the kind `is_stated`, a file may mix labels with texts.
    """
    labels = row.labels(kind)
    if labels is None and not is_stated and kind in ("label", "text"):
        labels = row.labels("label") or row.labels("text")
    if labels is None:
        key = ", ".join(row.key)[:80]
        message = f"its key '{key}' is not {IN_WORDS[kind]}. Correct it."
        raise Defect("key_outside_options", "answer", message)
    return labels
