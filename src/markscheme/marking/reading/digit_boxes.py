"""Reading a number that an answer sheet takes digit by digit, in boxes such as ①.②."""

import re

from markscheme.notation.plain import fold_width

_BOX = re.compile("[①-⑳]")
# The parts of "1,①②③ kcal": printed digits, the boxes, and the printed unit
_LAYOUT = re.compile("([^①-⑳]*)(.*[①-⑳])(.*)")
# What follows a box in "①2", "①：2" or "① = 2", where no other digit does
_ONE_DIGIT = r" ?[:：=＝は]? ?([0-9０-９])(?![0-9０-９])"
_BETWEEN_BOXES = r"[\s,、，.．]{0,4}"
# The question's boxes, copied out empty: ①②.③
_EMPTY_BOXES = re.compile(r"[①-⑳](?:[.．]?[①-⑳])+(?![0-9０-９.])")


def digits_for(key: str, layout: str) -> str:
    """What the boxes hold when they are filled in with the key, as 21 is for 2.1."""
    return re.sub(r"\D", "", key)[-len(_BOX.findall(layout)) :]


def without_boxes(reply: str, layout: str) -> str:
    """The reply with "①2 ②1" written as 2.1, and without the boxes and their unit.

    Folding widths would turn a box into a digit, and "①26" into 126.
    """
    parts = _LAYOUT.fullmatch(layout)
    if parts is None:
        return reply
    lead, boxes, unit = parts.groups()
    names = _BOX.findall(boxes)

    def number(filled: re.Match[str]) -> str:
        digits = dict(zip(names, filled.groups(), strict=True))
        return lead + _BOX.sub(lambda box: digits[box[0]], boxes)

    each_filled = _BETWEEN_BOXES.join(name + _ONE_DIGIT for name in names)
    copied_lead = f"(?:{re.escape(lead)} ?)?" if lead else ""
    reply = re.sub(copied_lead + each_filled, number, reply)
    # "1, ①130" is one number.
    if lead:
        reply = re.sub(f"{re.escape(lead)} ?{names[0]}", lead, reply)
    reply = fold_width(_BOX.sub("", _EMPTY_BOXES.sub("", reply)))
    if unit := fold_width(unit).strip():
        printed = rf"(?<=\d) ?{re.escape(unit)}(?![A-Za-z/])"
        reply = re.sub(printed, "", reply, flags=re.I)
    return reply
