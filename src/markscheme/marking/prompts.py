"""What a candidate is shown."""

from markscheme.marking.methods import method_of
from markscheme.marking.wording import LANGUAGES, wording_for
from markscheme.schema.calls import Request, Task, joined
from markscheme.schema.exam import Figure, Item


def candidate_request(
    item: Item, repeat: int, images: bool = True, by_code: bool = False
) -> Request:
    """The item's prompt, followed by how to answer it.

    Without `images`, a note stands in for each figure. With `by_code`, a picture is
    asked for as SVG.
    """
    wording = wording_for(item) or LANGUAGES["en"]
    note = item.figure_note or wording.no_figure
    parts: list[str | Figure] = []
    for part in item.prompt:
        is_hidden = isinstance(part, Figure) and not images
        parts.append(note if is_hidden else part)
    if item.images_absent:
        parts.append(note)

    if item.instruction is None:
        parts.append(method_of(item).instruction(wording))
    else:
        parts.append(item.instruction)

    task: Task = "text"
    if item.wants_picture and by_code:
        parts.append(wording.svg)
    elif item.wants_picture:
        task = "image"
    return Request(parts=joined(parts), task=task, item=item.id, repeat=repeat)
