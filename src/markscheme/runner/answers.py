"""From a candidate's reply to the answer that is stored and marked."""

from dataclasses import replace

from markscheme import images, limits, svg
from markscheme.marking.key import mark_reply, no_marks
from markscheme.marking.reading import phrases
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.schema.calls import Reply
from markscheme.schema.marks import Answer, Outcome
from markscheme.store.folder import AttemptRecord
from markscheme.store.pictures import Pictures


class UnusableReply(Exception):
    """The reply is no answer at all, through no fault of the candidate's, so it is worth asking again."""


def failed(attempt: AttemptRecord, error: object) -> AttemptRecord:
    return replace(attempt, answer=Answer(error=str(error)), key_mark=None)


def _check_length(reply: Reply) -> None:
    if len(reply.text) > limits.REPLY_CHARS:
        raise UnusableReply(
            f"The reply has {len(reply.text):,} characters; the limit is {limits.REPLY_CHARS:,}."
        )


def with_text(attempt: AttemptRecord, reply: Reply) -> AttemptRecord:
    _check_length(reply)
    answer, mark = mark_reply(attempt.item, reply.text, reply.ending)
    return replace(
        attempt,
        answer=answer.model_copy(update={"reasoning": reply.reasoning}),
        key_mark=mark,
    )


def with_drawing(
    attempt: AttemptRecord, reply: Reply, by_code: bool, pictures: Pictures
) -> AttemptRecord:
    _check_length(reply)

    def answer(
        outcome: Outcome, image: str | None = None, reason: str = ""
    ) -> AttemptRecord:
        given = Answer(
            outcome=outcome,
            reply=reply.text or None,
            reasoning=reply.reasoning,
            image=image,
        )
        return replace(
            attempt,
            answer=given,
            key_mark=None if image else no_marks(attempt.item, outcome, reason),
        )

    # On resuming, a drawing is neither rendered nor checked again.
    before = attempt.answer
    if (
        before.image
        and reply.image in (None, before.image)
        and pictures.has(before.image)
    ):
        return attempt
    visible = without_reasoning(reply.text)
    if reply.ending != "done":
        return answer(reply.ending)
    if reply.image:
        try:
            images.verify(pictures.read(reply.image))
        except images.BadImage as error:
            raise UnusableReply(f"The image that came back {error}.") from None
        return answer("answered", reply.image)
    if not visible.text:
        return answer("truncated" if visible.cut_off else "blank")
    if "<svg" not in visible.text and phrases.REFUSES.search(
        visible.text.replace("’", "'")
    ):
        return answer("refused")
    if not by_code:
        return answer("unreadable", reason="The reply is text, with no drawing.")
    try:
        return answer("answered", pictures.add(svg.render(visible.text)))
    except svg.BrokenSvg as error:
        return answer("unreadable", reason=f"The SVG cannot be drawn: {error}.")
    except svg.CannotRender as error:
        return failed(
            attempt, f"The SVG is stored, but this machine cannot draw it: {error}."
        )
