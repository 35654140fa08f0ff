"""Answers and earlier marks, as the marking pages are sent them."""

from dataclasses import asdict
from typing import Any

from markscheme.marking.methods import method_of
from markscheme.marking.methods.forms import PersonInput
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.people.assignments import AnswerToMark
from markscheme.people.overruling import key_guide
from markscheme.report.items import picture_address
from markscheme.report.markup import to_html
from markscheme.schema.attempts import SETTLED
from markscheme.schema.exam import Figure
from markscheme.store.people import MarkChange


def _address(figure: Figure | None) -> str | None:
    if figure is None or figure.image is None:
        return None
    return picture_address(figure.image, figure.rotate)


def _prompt_part(part: str | Figure) -> dict[str, str | None]:
    if isinstance(part, str):
        return {"html": to_html(part)}
    return {"image": _address(part)}


def shown_answer(answer: AnswerToMark) -> dict[str, Any]:
    """An answer and its form, as the page shows them.

    Nothing here tells the run, the candidate, a judge's verdict or how students did.
    """
    item = answer.attempt.item
    form = method_of(item).form()
    guide, types = form.guide, item.types
    if answer.attempt.key_mark:
        # Whoever checks the key says only right or wrong.
        guide, types = key_guide(item), ()
    shown: dict[str, Any] = {
        "token": answer.token,
        "id": item.id,
        "prompt": [_prompt_part(part) for part in item.prompt],
        "guide": [(title, to_html(text)) for title, text in guide],
        "types": [
            {"id": kind.id, "html": to_html(kind.text), "correct": kind.correct}
            for kind in types
        ],
    }
    if form.points:
        shown["points"] = [point.model_dump() for point in form.points]
        shown["scales"] = [asdict(scale) for scale in form.scales]
    given = answer.attempt.answer
    if given.image:
        shown["drawing"] = picture_address(given.image)
        shown["reference"] = _address(item.reference)
    elif answer.attempt.key_mark:
        # The key may have erred about where the reasoning ends.
        shown["reply"] = given.reply or ""
    else:
        shown["reply"] = without_reasoning(given.reply or "").text
    return shown


def shown_change(change: MarkChange) -> dict[str, Any]:
    """An earlier mark, in the fields of the form that it was given on."""
    mark = change.mark.model_dump()
    return {
        **{name: mark.get(name) for name in PersonInput.model_fields},
        "note": change.mark.reason,
        "by": change.mark.by,
        "settles": change.marker == SETTLED,
        "when": change.when,
        "undone": change.undone,
    }
