"""Applies `errata.yaml`, whose head explains each kind of change."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from markscheme.files.yamlfile import read_yaml
from markscheme.notation.plain import fold_width
from markscheme.schema.exam import Correction, Problem

Fields = dict[str, Any]


def _rewrite(item: Fields, change: Callable[[str], str]) -> bool:
    """Changes the question, options and examples. Returns whether anything changed."""
    before = repr(item)
    item["question"] = change(item["question"])
    if "options" in item:
        item["options"] = {
            label: change(text) for label, text in item["options"].items()
        }
    for example in item["examples"]:
        example["text"] = change(example["text"])
    return repr(item) != before


def _without_ruby(text: str) -> str:
    def base(match: re.Match[str]) -> str:
        return re.sub(r"<rt>.*?</rt>|</?rb>|\n", "", match[1])

    return re.sub(r"\n?<ruby>(.*?)</ruby>\n?", base, text, flags=re.S)


def _options_from_text(item: Fields, labels: list[str]) -> bool:
    lines = [line.strip() for line in item["question"].split("\n")]
    found = {
        fold_width(line[0]): line[1:].strip() for line in lines if line[1:2].isspace()
    }
    if not set(labels) <= set(found):
        return False
    item["options"] = {label: found[label] for label in labels}
    return True


def _replace(item: Fields, old: str, new: str) -> bool:
    return _rewrite(item, lambda text: text.replace(old, new))


def _change(items: dict[str, Fields], item: Fields, name: str, value: Any) -> bool:
    """Returns whether the item held what the change looks for."""
    if name == "set":
        item.update(value)
    elif name == "replace":
        # Every pair is tried, even after one has missed.
        hits = [_replace(item, old, new) for old, new in value]
        return all(hits)
    elif name == "move_last_line":
        kept, _, line = item["question"].rpartition("\n\n")
        if "![" in line or value["to"] not in items:
            return False
        item["question"] = kept
        return _replace(
            items[value["to"]], value["before"], f"{line}\n\n{value['before']}"
        )
    elif name == "append":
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
        types = {str(kind["id"]): kind for kind in item["types"]}
        for type_id in value.keys() & types.keys():
            types[type_id].update(value[type_id])
        return set(value) <= set(types)
    else:
        raise KeyError(name)
    return True


def apply_errata(exam: Fields) -> tuple[list[Correction], list[Problem]]:
    """Corrects the exam's fields in place. A copy that differs may lack what a correction looks for."""
    items = {item["id"]: item for item in exam["items"]}
    corrections, problems = [], []
    for entry in read_yaml(Path(__file__).with_name("errata.yaml")):
        changes = entry.pop("change", {})
        correction = Correction.model_validate(entry)
        corrections.append(correction)
        exam.setdefault("rotate", {}).update(changes.pop("rotate", {}))
        for item in (items[name] for name in correction.items if name in items):
            hits = [
                _change(items, item, name, value) for name, value in changes.items()
            ]
            if not all(hits):
                message = f"This copy lacks what the correction '{correction.kind}' looks for. Check the item."
                problems.append(
                    Problem(id=item["id"], kind="correction_missed", message=message)
                )
    return corrections, problems
