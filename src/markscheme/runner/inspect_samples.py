"""An Inspect sample as an attempt, the same for the scorer and for `import`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from markscheme.runner.answers import with_file, with_text
from markscheme.runner.supplied import read_drawings
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.calls import Ending, Reply, UnusableReply
from markscheme.schema.exam import Exam, Item
from markscheme.store.pictures import Pictures

if TYPE_CHECKING:
    from inspect_ai.model import ModelOutput

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "truncated",
    "model_length": "truncated",
    "content_filter": "refused",
}


def reply_of(output: ModelOutput) -> Reply:
    """What Inspect got from a model, in our terms."""
    ending: Ending = "done"
    if output.choices:
        ending = _ENDINGS.get(output.stop_reason, "done")
    return Reply(text=output.completion, ending=ending)


def drawings_in(folder: Path | None, exam: Exam) -> dict[str, Path]:
    """The drawings in the folder, if there is one, by item id."""
    drawings = {}
    if folder:
        for item_id, answers in read_drawings(folder, exam).items():
            if isinstance(answers[0], Path):
                drawings[item_id] = answers[0]
    return drawings


def attempt_of(
    item: Item,
    repeat: int,
    output: ModelOutput,
    drawing: Path | None,
    pictures: Pictures | None = None,
) -> AttemptRecord:
    """The attempt that a sample stands for. Its drawing goes to `pictures`, if any."""
    attempt = AttemptRecord(item, repeat, imported=True)
    if item.wants_picture:
        return with_file(attempt, drawing, pictures) if drawing else attempt
    if not output.choices:
        return attempt.failed(output.error or "No reply came.")
    try:
        return with_text(attempt, reply_of(output))
    except UnusableReply as error:
        return attempt.failed(error)
