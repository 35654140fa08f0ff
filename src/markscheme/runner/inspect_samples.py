"""An Inspect sample as an attempt, the same for the scorer and for `import`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from markscheme import images
from markscheme.runner.answers import UnusableReply, failed, with_text
from markscheme.runner.supplied import read_supplied
from markscheme.schema.calls import Ending, Reply
from markscheme.schema.exam import Exam, Item
from markscheme.schema.marks import Answer
from markscheme.store.folder import IMPORTED, AttemptRecord

if TYPE_CHECKING:
    from inspect_ai.model import ModelOutput

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "truncated",
    "model_length": "truncated",
    "content_filter": "refused",
}


def reply_of(output: ModelOutput) -> Reply:
    return Reply(
        text=output.completion,
        ending=_ENDINGS.get(output.stop_reason, "done") if output.choices else "done",
    )


def drawings_in(folder: Path | None, exam: Exam) -> dict[str, Path]:
    supplied = read_supplied(folder, exam) if folder else {}
    return {
        name: given[0] for name, given in supplied.items() if isinstance(given[0], Path)
    }


def sat(
    item: Item, repeat: int, output: ModelOutput, drawing: Path | None
) -> AttemptRecord:
    attempt = AttemptRecord(item, repeat, IMPORTED)
    try:
        if item.format != "drawing":
            return (
                with_text(attempt, reply_of(output))
                if output.choices
                else failed(attempt, output.error or "No reply came.")
            )
        if drawing is None:
            return attempt
        images.verify(data := images.read_file(drawing))
    except (UnusableReply, images.BadImage) as error:
        return failed(attempt, f"{drawing.name} {error}." if drawing else error)
    return replace(
        attempt, answer=Answer(outcome="answered", image=images.content_name(data))
    )
