"""A judge's verdict: read leniently, validated strictly."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from markscheme.marking.judges.loose_json import objects
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.notation.plain import fold_width
from markscheme.schema.base import storable
from markscheme.schema.calls import UnusableReply
from markscheme.schema.exam import Item
from markscheme.schema.marks import SCALE_NAMES, Mark, PointsMark, RightOrWrongMark

_SCALE_ALIASES = (
    ("spelling",),
    ("clarityandreadability", "clarityreadability", "readability"),
    ("logicalconsistency", "logic"),
)
_TYPE_FIELDS = ("typeid", "type", "answertype", "answertypeid")
_YES_NO = {"yes": 1, "true": 1, "1": 1, "no": 0, "false": 0, "0": 0}
_SUPERSEDED = re.compile(
    r"\b(?:draft|example|template|format|schema|preliminary)\b", re.I
)
_SUPERSEDES = re.compile(
    r"\b(?:final|correct(?:ed|ion)|revised|updated|actual(?:ly)?)\b|訂正|最終", re.I
)


class InvalidVerdict(UnusableReply):
    """A judge's reply that is no verdict. The message says what is wrong with it."""


def _fields(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    fields = {
        re.sub(r"[\W_]", "", name).casefold(): member for name, member in value.items()
    }
    if len(fields) < len(value):
        raise InvalidVerdict("it gives a field twice")
    return fields


def _pick(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if name in fields), None)


def _reason(
    value: Any, names: tuple[str, ...] = ("reasoning", "reason", "explanation")
) -> str:
    text = _pick(_fields(value), names)
    return storable(text) if isinstance(text, str) else ""


def _whole(value: Any) -> int | None:
    if isinstance(value, str) and re.fullmatch(
        r"\d{1,9}(\.0)?", text := fold_width(value).strip()
    ):
        return int(float(text))
    if (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and value == int(value)
    ):
        return int(value)
    return None


def _yes_no(value: Any, what: str) -> int:
    whole = _whole(value)
    answer = _YES_NO.get(str(value if whole is None else whole).strip().casefold())
    if answer is None:
        raise InvalidVerdict(f"{what} is {str(value)[:40]!r}, not 0 or 1")
    return answer


def _holders(
    value: Any, names: tuple[str, ...], depth: int = 0
) -> Iterator[dict[str, Any]]:
    """Objects with one of these fields, also inside a wrapper such as {"result": ...}."""
    if isinstance(value, dict) and any(name in _fields(value) for name in names):
        yield _fields(value)
    elif isinstance(value, dict | list) and depth < 3:
        for member in value.values() if isinstance(value, dict) else value:
            yield from _holders(member, names, depth + 1)


M = TypeVar("M", bound=Mark)


def _one_verdict(
    reply: str, names: tuple[str, ...], read: Callable[[dict[str, Any]], M]
) -> M:
    visible = without_reasoning(reply)
    # A verdict's own text may quote a reasoning tag, so a reply that is one object is taken whole.
    whole = (
        visible.text != reply.strip()
        and reply.lstrip("` \n\ufeff").removeprefix("json").lstrip().startswith("{")
        and (sum(1 for _ in objects(reply)) == 1 and reply.rstrip("` \n").endswith("}"))
    )
    if visible.cut_off and not whole:
        raise InvalidVerdict("it ends inside a reasoning block")
    text = reply if whole else visible.text
    begun = re.compile(
        rf"[\"'“]?(?:description|reasoning|{'|'.join(names)})[\"'”]?\s?:", re.I
    )
    verdict: M | InvalidVerdict = InvalidVerdict("it holds no verdict in JSON")
    start = end = broken_end = 0
    for found in objects(text):
        if found.value is None and begun.search(text, found.start, found.end + 20):
            verdict, broken_end = (
                InvalidVerdict("its JSON is cut off or broken"),
                found.end,
            )
        for fields in _holders(found.value, names):
            if broken_end and not re.search(
                r"\}[^{]*[^\s,:\[{\"']\W*$", text[broken_end : found.start][-300:]
            ):
                continue  # a piece of the broken object
            try:
                mark: M | InvalidVerdict = read(fields)
            except InvalidVerdict as error:
                mark = error
            if (
                not isinstance(verdict, InvalidVerdict)
                and not isinstance(mark, InvalidVerdict)
                and verdict.verdict != mark.verdict
            ):
                if not (
                    _SUPERSEDES.search(text, end, found.start)
                    or _SUPERSEDED.search(text[:start][-100:])
                ):
                    raise InvalidVerdict("it holds two verdicts that disagree")
            verdict, start, end, broken_end = mark, found.start, found.end, 0
    if isinstance(verdict, InvalidVerdict):
        raise verdict
    return verdict


def drawing_mark(verdict: Any, points: int) -> PointsMark:
    """From a verdict that is already parsed."""
    fields = _fields(verdict)
    answers = fields.get("answers")
    if not isinstance(answers, list) or len(answers) != points:
        given = len(answers) if isinstance(answers, list) else "no"
        raise InvalidVerdict(f"it has {given} answers for {points} scoring points")
    marks = [
        _yes_no(
            _fields(answer).get("answer") if isinstance(answer, dict) else answer,
            f"answer {number}",
        )
        for number, answer in enumerate(answers, 1)
    ]
    overall = [
        _pick(_fields(fields.get("globalevaluation")), names)
        for names in _SCALE_ALIASES
    ]
    scales = []
    for name, given_scale in zip(SCALE_NAMES, overall, strict=True):
        raw = (
            _fields(given_scale).get("score")
            if isinstance(given_scale, dict)
            else given_scale
        )
        score = _whole(raw)
        if score is None or score not in (0, 1, 2):
            raise InvalidVerdict(
                f"the score for {name} is {str(raw)[:40]!r}, not 0, 1 or 2"
            )
        scales.append(score)
    return PointsMark(
        reason=_reason(verdict, ("description",)),
        points=tuple(marks),
        scales=(scales[0], scales[1], scales[2]),
        point_reasons=tuple(map(_reason, answers)),
        scale_reasons=tuple(map(_reason, overall)),
    )


def read_drawing_verdict(reply: str, points: int) -> PointsMark:
    return _one_verdict(
        reply,
        ("answers", "globalevaluation"),
        lambda fields: drawing_mark(fields, points),
    )


def written_mark(verdict: Any, item: Item) -> RightOrWrongMark:
    """The mark in a parsed verdict. Where the item has answer types, the type decides."""
    fields = _fields(verdict)
    if not item.types:
        correct = _yes_no(fields.get("correct"), "'correct'")
        return RightOrWrongMark(correct=bool(correct), reason=_reason(fields))
    given = _pick(fields, _TYPE_FIELDS)
    for kind in item.types:
        if kind.id == _whole(given):
            return RightOrWrongMark(
                correct=kind.correct, type_id=kind.id, reason=_reason(fields)
            )
    raise InvalidVerdict(f"{str(given)[:40]!r} is not one of the item's answer types")


def read_written_verdict(reply: str, item: Item) -> RightOrWrongMark:
    """The mark in a judge's reply about a written answer."""
    names = _TYPE_FIELDS if item.types else ("correct",)
    return _one_verdict(reply, names, lambda fields: written_mark(fields, item))
