"""Separating a reply from a model's reasoning, and from its chat template's tokens."""

import re
from dataclasses import dataclass

from markscheme.notation.searching import Searcher

_THOUGHT = (
    r"(?:[a-z]{1,9}:)?"
    r"(?:think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|analysis)"
)
_OPENS = (
    # <think>, <|think|>, [THINK], ◁think▷
    rf"<\|?{_THOUGHT}(?: [^<>\n]{{0,40}})?\|?>|\[THINK\]|◁{_THOUGHT}▷",
    # <|begin_of_thought|>, <|START_THINKING|>
    rf"<\|?(?:begin|start)_(?:of_)?{_THOUGHT}\|?>",
    # <|channel|>analysis, <|channel>thought, <unused94>thought
    rf"<(?:\|channel\|?|unused\d+)>(?:commentary|{_THOUGHT})",
    r"<\|inner_prefix\|>",
)
# The same channels from a server that drops special tokens: "analysisWe need"
_OPENS_UNTAGGED = re.compile(r"\s*analysis(?=[A-Zぁ-鿿가-힣])")
_CLOSES = (
    # </think>, <|/think|>, [/THINK], ◁/think▷
    rf"<\|?/{_THOUGHT}\|?>|\[/THINK\]|◁/{_THOUGHT}▷",
    # <|end_of_thought|>, <|END_THINKING|>
    rf"<\|?end_(?:of_)?{_THOUGHT}\|?>",
    # The channel for the user opens, or the one for thought shuts.
    r"<\|channel\|>final(?:[^\n]{0,40}?<\|message\|>)?|(?-i:assistantfinal)",
    r"<channel\|>|<unused95>|\[BEGIN FINAL RESPONSE\]|<\|inner_suffix\|>",
    r"(?<=\n)\.\.\.done thinking\.",
)
_TAG = Searcher(f"(?P<open>{'|'.join(_OPENS)})|{'|'.join(_CLOSES)}")

_TOKEN = re.compile(
    # <|im_start|>assistant, and the header of a turn
    r"(?:<\|im_start\|>|<\|start\|>|<\|turn>|<start_of_turn>)(?:assistant|model)\b"
    r"|<\|start_header_id\|>assistant<\|end_header_id\|>"
    # <|eot_id|>, <turn|>, <｜end▁of▁sentence｜>. A box is an answer's, and stays.
    r"|<[|｜](?!(?:begin|end)_of_box)[A-Za-z_▁/][\w▁/]{1,40}[|｜]?>|<[a-z_]{2,20}\|>"
    # <end_of_turn>, <unused12>, </s>, [/INST]
    r"|<(?:(?:start|end)_of_[a-z]{1,12}|unused\d{1,4}|/?s|[be]os|pad|unk)>"
    r"|\[/?INST\]|\[END FINAL RESPONSE\]"
)
# The tokens after which the turn is over, or is someone else's.
_ENDS_TURN = re.compile(
    r"end(?!_header|_of_solution)|eo[stm]|return|user|turn\|>|</s>|\[INST", re.I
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
    """Drops a reply's reasoning and tokens: "<think>A?</think>B<eos>" gives "B"."""
    visible = _without_thoughts(reply)
    return Visible(_first_turn(visible.text), visible.cut_off)


def as_shown_to_judge(reply: str) -> str:
    """A written answer without its reasoning, and with only the commonest tokens gone.

    Stored verdicts are found by this text, so taking out more would buy them again.
    """
    return _END_TOKENS.sub("", _without_thoughts(reply).text).strip()


def _without_thoughts(reply: str) -> Visible:
    kept: list[str] = []
    position = 0
    inside = False
    if opening := _OPENS_UNTAGGED.match(reply):
        kept.append("")
        position = opening.end()
        inside = True
    for tag in _TAG.finditer(reply, position):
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
    return Visible("\n".join(kept), inside)


def _first_turn(text: str) -> str:
    """The text with no tokens: "B<|im_end|>user: And now?" gives "B"."""
    pieces = []
    has_text = False
    has_opened = False
    position = 0
    for token in _TOKEN.finditer(text):
        pieces.append(text[position : token.start()])
        has_text = has_text or bool(pieces[-1].strip())
        position = token.end()
        # <s>A</s> is also how HTML strikes text out.
        strikes_out = token[0] == "</s>" and has_opened
        has_opened = has_opened or token[0] == "<s>"
        if has_text and _ENDS_TURN.search(token[0]) and not strikes_out:
            break
    else:
        pieces.append(text[position:])
    return "\n".join(pieces).strip()
