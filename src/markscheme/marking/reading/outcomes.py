"""Whether a reply holds anything to read."""

from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.notation.plain import plain
from markscheme.schema.calls import Ending
from markscheme.schema.marks import Outcome


def screen(reply: str, ending: Ending) -> tuple[Outcome, str]:
    """The reply's outcome as far as can be told unread, and the text to be read."""
    visible = without_reasoning(reply)
    if ending != "done":
        return ending, visible.text
    if visible.cut_off:
        return "truncated", visible.text
    if not plain(visible.text):
        return "blank", visible.text
    return "answered", visible.text
