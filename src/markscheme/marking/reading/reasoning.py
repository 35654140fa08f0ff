"""Separating a reply from the reasoning block that some models put before it."""

import re
from dataclasses import dataclass

_NAMES = "think|thinking|thought|reasoning|reflection|scratchpad|seed:think"
_TAG = re.compile(
    rf"(?P<open><(?:{_NAMES})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis)"
    rf"|</(?:{_NAMES})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>"
    r"|<\|channel\|>final<\|message\|>",
    re.I,
)
_END_TOKENS = re.compile(
    r"<\|(?:im_end|endoftext|eot_id|end|return)\|>|<end_of_(?:turn|utterance)>|</s>"
)


@dataclass(frozen=True)
class Visible:
    """The part of a reply that is meant to be read."""

    text: str
    cut_off: bool
    """The reply ended inside a reasoning block."""


def without_reasoning(reply: str) -> Visible:
    """Drops a reply's reasoning: "<think>A?</think>B" gives "B"."""
    kept: list[str] = []
    position = 0
    inside = False
    for tag in _TAG.finditer(reply):
        if tag["open"]:
            if not inside:
                kept.append(reply[position : tag.start()])
        elif not inside:
            # "A?</think>B": chat templates often put the opening tag in the prompt.
            kept.clear()
        position = tag.end()
        inside = bool(tag["open"])
    if not inside:
        kept.append(reply[position:])
    return Visible(_END_TOKENS.sub("", "\n".join(kept)).strip(), inside)
