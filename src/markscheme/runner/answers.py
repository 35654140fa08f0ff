"""From a candidate's reply or file to the answer that is stored and marked."""

from dataclasses import replace
from pathlib import Path

from markscheme import images, limits, svg
from markscheme.marking.methods import method_of
from markscheme.marking.reading import phrases
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.calls import Reply, UnusableReply
from markscheme.schema.marks import Answer, Outcome
from markscheme.store.pictures import Pictures


def take_drawing(drawing: Path | bytes, pictures: Pictures | None) -> Answer:
    """Checks a drawing, and has it kept in `pictures` if that is given.

    Every drawing comes in this way. Raises BadImage for one that cannot be shown.
    """
    data = images.read_file(drawing) if isinstance(drawing, Path) else drawing
    name = images.content_name(data)
    if pictures is None:
        images.verify(data)
    elif isinstance(drawing, bytes):
        images.verify(data)
        pictures.add(data, name)
    elif not pictures.has(name, len(data)):
        # A file that the folder holds already was checked when it came in.
        images.verify(data)
        pictures.add_file(data, name, drawing)
    return Answer(outcome="answered", image=name)


def with_file(
    attempt: AttemptRecord, path: Path, pictures: Pictures | None
) -> AttemptRecord:
    """The attempt, answered by a drawing or a scan in a file. A bad file fails it."""
    try:
        if not attempt.item.wants_picture and images.pages(images.read_file(path)) > 1:
            raise images.BadImage("has several pages. Join them into one picture")
        attempt = replace(attempt, answer=take_drawing(path, pictures))
    except images.BadImage as error:
        return attempt.failed(f"{path.name} {error}.")
    if attempt.item.withdrawn:
        # Every answer gets the same mark, so no judge need read it.
        _, mark = method_of(attempt.item).mark_text("")
        return replace(attempt, key_mark=mark)
    return attempt


def _check_length(reply: Reply) -> None:
    length = len(reply.text)
    if length > limits.REPLY_CHARS:
        raise UnusableReply(
            f"The reply has {length:,} characters; the limit is {limits.REPLY_CHARS:,}."
        )


def with_text(attempt: AttemptRecord, reply: Reply) -> AttemptRecord:
    """The attempt, answered in text and marked by the key. Raises UnusableReply."""
    _check_length(reply)
    answer, mark = method_of(attempt.item).mark_text(reply.text, reply.ending)
    if reply.reasoning:
        answer = answer.model_copy(update={"reasoning": reply.reasoning})
    return replace(attempt, answer=answer, key_mark=mark)


def _why_no_drawing(reply: Reply) -> Outcome | None:
    """The outcome of a reply that plainly holds no drawing, or None if it may."""
    if reply.ending != "done":
        return reply.ending
    if reply.image:
        return None
    visible = without_reasoning(reply.text)
    if not visible.text:
        return "truncated" if visible.cut_off else "blank"
    text = visible.text.replace("’", "'")
    if "<svg" not in text and phrases.REFUSES.search(text):
        return "refused"
    return None


def with_drawing(
    attempt: AttemptRecord, reply: Reply, by_code: bool, pictures: Pictures
) -> AttemptRecord:
    """The attempt, answered by a model's picture or, with `by_code`, by its SVG.

    Raises UnusableReply.
    """
    _check_length(reply)
    # On resuming, a drawing is neither rendered nor checked again.
    stored = attempt.answer.image
    if stored and reply.image in (None, stored) and pictures.has(stored):
        return attempt

    texts = {"reply": reply.text or None, "reasoning": reply.reasoning}

    def worth_nothing(outcome: Outcome, reason: str = "") -> AttemptRecord:
        answer = Answer(outcome=outcome).model_copy(update=texts)
        mark = method_of(attempt.item).zero(outcome, reason)
        return replace(attempt, answer=answer, key_mark=mark)

    if outcome := _why_no_drawing(reply):
        return worth_nothing(outcome)
    if not (reply.image or by_code):
        return worth_nothing("unreadable", "The reply is text, with no drawing.")
    try:
        if reply.image:
            data = pictures.read(reply.image)
        else:
            data = svg.render(without_reasoning(reply.text).text)
        answer = take_drawing(data, pictures)
    except images.BadImage as error:
        raise UnusableReply(f"The image that came back {error}.") from None
    except svg.BrokenSvg as error:
        return worth_nothing("unreadable", f"The SVG cannot be drawn: {error}.")
    except svg.CannotRender as error:
        why = f"The SVG is stored, but this machine cannot draw it: {error}."
        return attempt.failed(why)
    return replace(attempt, answer=answer.model_copy(update=texts), key_mark=None)
