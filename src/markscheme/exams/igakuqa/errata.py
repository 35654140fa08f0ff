"""The kinds of change in `errata.yaml`, whose head explains each."""

import re
from typing import Any

from markscheme.exams.editions import Record

_STARTS_A_CASE = "次の文を読み"
_EARLIER = "［症例と、これより前の問い。前の問いには答えなくてよい。］"
_THIS_ONE = "［答える問い］"
# 解答：①②.③/人口1,000対
_BOXES = re.compile(r"解答：([0-9, ]*①.*)")
_NUMBERED = re.compile(r"(\d{3}[A-F])(\d+)")


def change(items: dict[str, Record], item: Record, name: str, _: Any) -> bool:
    """Makes one change. Returns whether the item held what the change looks for."""
    if name == "with_its_case":
        return _add_case(items, item)
    if name != "with_boxes":
        raise KeyError(name)
    boxes = _BOXES.search(item["question"])
    if boxes:
        item["boxes"] = boxes[1].replace(" ", "")
    return boxes is not None


def _add_case(items: dict[str, Record], item: Record) -> bool:
    """Puts the question before it in front, which by now has any before that."""
    numbered = _NUMBERED.fullmatch(item["id"])
    earlier = numbered and items.get(f"{numbered[1]}{int(numbered[2]) - 1}")
    if not earlier or _STARTS_A_CASE not in earlier["question"]:
        return False
    so_far = earlier["question"].removeprefix(f"{_EARLIER}\n")
    so_far = so_far.replace(f"\n{_THIS_ONE}", "")
    item["question"] = f"{_EARLIER}\n{so_far}\n\n{_THIS_ONE}\n{item['question']}"
    item["group"] = earlier.setdefault("group", earlier["id"])
    return True
