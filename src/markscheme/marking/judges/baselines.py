"""What a baseline is asked: one number for how well a picture fits its prompt."""

from markscheme.marking.judges import rubrics
from markscheme.marking.judges.inquiries import Inquiry, judge_request, only_reply
from markscheme.marking.judges.verdict_search import InvalidVerdict
from markscheme.schema.attempts import AttemptRecord, JudgeMode
from markscheme.schema.calls import Picture, Request
from markscheme.schema.marks import BaselineMark


def _mark(score: float | None, note: str = "") -> BaselineMark:
    if score is None:
        raise InvalidVerdict("it came with no probabilities")
    return BaselineMark(score=score, reason=note)


def baseline_inquiry(
    attempt: AttemptRecord, picture: Picture, mode: JudgeMode
) -> Inquiry[BaselineMark]:
    """Asks `clip` for a similarity, and `vqa` for the probability of a yes."""
    item = attempt.item
    if mode == "vqa":
        question = rubrics.VQA.format(item.text)
        request = judge_request(attempt, "yes_no", [picture, question])
        return Inquiry([request], lambda reply: _mark(reply.yes), only_reply)
    request = Request(
        parts=(picture, item.text),
        task="similarity",
        item=item.id,
        repeat=attempt.repeat,
    )
    return Inquiry(
        [request], lambda reply: _mark(reply.similarity, reply.text), only_reply
    )
