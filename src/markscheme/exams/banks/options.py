"""A question's options, from a list in one column or from a column for each."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from markscheme.exams.banks.cells import as_value, text_of
from markscheme.exams.fields import Defect

_PADDING = "N/A"
"""MMLU-Pro fills some lists up to ten with this."""


def options_in(cells: Mapping[str, Any]) -> dict[str, str]:
    """The options' texts by label, from the cells that hold them. Raises Defect.

    A blank one stays, since a key may count places.
    """
    if len(cells) == 1:
        return _from_one_cell(*cells.values())
    texts = [text_of(cell) for cell in cells.values()]
    if all(len(name) == 1 for name in cells):
        return _by_label([name.upper() for name in cells], texts)
    return lettered(texts)


def _from_one_cell(cell: Any) -> dict[str, str]:
    value = as_value(cell)
    if isinstance(value, dict):
        # The Hub keeps a list of objects as an object of lists.
        if isinstance(value.get("text"), list) and isinstance(value.get("label"), list):
            return _by_label(value["label"], value["text"])
        return _by_label(list(value), list(value.values()))
    if not isinstance(value, list):
        if text_of(value).casefold() in ("", "none", "null", "nan"):
            return {}
        message = 'its options are not a list. Write them like ["cat", "dog"].'
        raise Defect("options", "options", message)
    if value and all(isinstance(each, dict) and "label" in each for each in value):
        labels = [each["label"] for each in value]
        return _by_label(labels, [each.get("text") for each in value])
    texts = [text_of(each) for each in value]
    if texts.count(_PADDING) > 1:
        while texts and texts[-1] == _PADDING:
            texts.pop()
    return lettered(texts)


def _by_label(labels: Sequence[Any], texts: Sequence[Any]) -> dict[str, str]:
    pairs = zip(map(text_of, labels), map(text_of, texts), strict=False)
    options = {label.upper(): text for label, text in pairs}
    return options if any(options.values()) else {}


def without_blanks(options: Mapping[str, str]) -> dict[str, str]:
    return {label: text for label, text in options.items() if text}


def lettered(texts: Sequence[str]) -> dict[str, str]:
    """The texts under A, B, C and so on, without those letters if each starts so."""
    if len(texts) > len(ascii_uppercase):
        raise Defect("options", "options", "it has over 26 options. Remove some.")
    bare: list[str] = []
    for label, text in zip(ascii_uppercase, texts, strict=False):
        # "A. iron", "(A) iron", or an "A" on a line above its code
        if not text:
            bare.append(text)
        elif own := re.match(rf"\(?{label}(?:[.):：．、]\s*|\n\s*)(?=\S)", text):
            bare.append(text[own.end() :])
    return _by_label(ascii_uppercase, bare if len(bare) == len(texts) else texts)
