"""The kinds of change in `errata.yaml`, whose head explains each."""

import re
from collections.abc import Callable
from typing import Any

from markscheme.exams.editions import Record
from markscheme.notation.plain import fold_width

# A word with its reading above it: <ruby><rb>漢</rb><rt>かん</rt></ruby>
_RUBY = re.compile(r"\n?<ruby>(.*?)</ruby>\n?", re.S)
# All of that but the 漢
_READING = re.compile(r"<rt>.*?</rt>|</?rb>|\n")


def change(items: dict[str, Record], item: Record, name: str, value: Any) -> bool:
    """Makes one change. Returns whether the item held what the change looks for."""
    if name == "replace":
        # Every pair is tried, even after one has missed.
        hits = [_replace(item, old, new) for old, new in value]
        return all(hits)
    if name == "move_last_line":
        return _move_last_line(item, items.get(value["to"]), value["before"])
    if name == "append":
        for field, text in value.items():
            item[field] = f"{item[field]}\n\n{text}".strip()
    elif name == "drop_ruby":
        return _rewrite(item, _without_ruby)
    elif name == "options_from_text":
        return _options_from_text(item, value)
    elif name == "null_as_zero":
        for kind in item["types"]:
            kind["percent"] = kind["percent"] or 0
    elif name == "types":
        return _update_types(item, value)
    else:
        raise KeyError(name)
    return True


def _rewrite(item: Record, change: Callable[[str], str]) -> bool:
    """Changes the question, options and examples. Returns whether anything changed."""
    before = repr(item)
    item["question"] = change(item["question"])
    if "options" in item:
        options = item["options"]
        item["options"] = {label: change(text) for label, text in options.items()}
    for example in item["examples"]:
        example["text"] = change(example["text"])
    return repr(item) != before


def _replace(item: Record, old: str, new: str) -> bool:
    return _rewrite(item, lambda text: text.replace(old, new))


def _without_ruby(text: str) -> str:
    return _RUBY.sub(lambda ruby: _READING.sub("", ruby[1]), text)


def _move_last_line(item: Record, target: Record | None, before: str) -> bool:
    """Moves a question's last line to the target item, in front of the words given."""
    kept, _, line = item["question"].rpartition("\n\n")
    if "![" in line or target is None:
        return False
    item["question"] = kept
    return _replace(target, before, f"{line}\n\n{before}")


def _options_from_text(item: Record, labels: list[str]) -> bool:
    """Takes the options from the question's lines, such as `ア 増える`."""
    printed = {}
    for line in item["question"].split("\n"):
        line = line.strip()
        if line[1:2].isspace():
            printed[fold_width(line[0])] = line[1:].strip()
    if not set(labels).issubset(printed):
        return False
    item["options"] = {label: printed[label] for label in labels}
    return True


def _update_types(item: Record, changes: dict[str, Record]) -> bool:
    types = {str(kind["id"]): kind for kind in item["types"]}
    for type_id, fields in changes.items():
        if type_id in types:
            types[type_id].update(fields)
    return set(changes).issubset(types)
