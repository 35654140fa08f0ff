"""Finding the one verdict in a judge's reply, among prose, drafts and broken JSON."""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Protocol, TypeVar

from markscheme.marking.judges.loose_json import Found, objects
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.schema.calls import UnusableReply, without_invisible


class Decision(Protocol):
    """What a judge's reply comes to, such as a mark."""

    @property
    def verdict(self) -> Hashable:
        """What was decided, without the reasons."""


M = TypeVar("M", bound=Decision)

_DEEPEST_WRAPPER = 3

# Distances in characters.
_PAST_BREAK = 20
_NEAR_DRAFT = 100
_NEAR_NEW_START = 300

# Draft: {...}
_SUPERSEDED = re.compile(
    r"\b(?:draft|example|template|format|schema|preliminary)\b", re.I
)
# {...} Corrected: {...}
_SUPERSEDES = re.compile(
    r"\b(?:final|correct(?:ed|ion)|revised|updated|actual(?:ly)?)\b|訂正|最終", re.I
)
# A broken object is closed, and words lead to the next: "...} Let me redo that: ".
_NEW_START = re.compile(r"\}[^{]*[^\s,:\[{\"']\W*$")


class InvalidVerdict(UnusableReply):
    """A judge's reply that is no verdict. The message says what is wrong with it."""


def fields_of(value: Any) -> dict[str, Any]:
    """An object's fields by plain names: "Type ID" and "type_id" are both "typeid"."""
    if not isinstance(value, dict):
        return {}
    fields = {}
    for name, member in value.items():
        fields[re.sub(r"[\W_]", "", name).casefold()] = member
    if len(fields) < len(value):
        raise InvalidVerdict("it gives a field twice")
    return fields


def one_verdict(
    reply: str, names: tuple[str, ...], read: Callable[[dict[str, Any]], M]
) -> M:
    """The mark in the last object of a reply that has one of the named fields.

    Raises InvalidVerdict if that is broken, or disagrees with one that still stands.
    """
    text = _without_thoughts(without_invisible(reply))
    known_field = re.compile(
        rf"[\"'“]?(?:description|reasoning|{'|'.join(names)})[\"'”]?\s?:", re.I
    )
    verdict: M | InvalidVerdict = InvalidVerdict("it holds no verdict in JSON")
    place = Found(0, 0, None)
    broken: Found | None = None
    for found in objects(text):
        if found.value is None:
            if known_field.search(text, found.start, found.end + _PAST_BREAK):
                verdict = InvalidVerdict("its JSON is cut off or broken")
                broken = found
        for fields in _holders(found.value, names):
            if broken and _is_piece_of(text, broken, found):
                continue
            earlier = verdict
            try:
                verdict = read(fields)
            except InvalidVerdict as error:
                verdict = error
            if _disagree(earlier, verdict) and not _replaces(text, place, found):
                raise InvalidVerdict("it holds two verdicts that disagree")
            place = found
            broken = None
    if isinstance(verdict, InvalidVerdict):
        raise verdict
    return verdict


def _is_one_object(reply: str) -> bool:
    """Whether the reply is one JSON object, perhaps in a code fence, and no more."""
    opening = reply.lstrip("` \n").removeprefix("json").lstrip()
    if not (opening.startswith("{") and reply.rstrip("` \n").endswith("}")):
        return False
    return len(list(objects(reply))) == 1


def _without_thoughts(reply: str) -> str:
    visible = without_reasoning(reply)
    # A verdict's own text may quote a reasoning tag.
    if visible.text != reply.strip() and _is_one_object(reply):
        return reply
    if visible.cut_off:
        raise InvalidVerdict("it ends inside a reasoning block")
    return visible.text


def _holders(
    value: Any, names: tuple[str, ...], depth: int = 0
) -> Iterator[dict[str, Any]]:
    """The objects with one of these fields, also in a wrapper like {"result": ...}."""
    fields = fields_of(value)
    if any(name in fields for name in names):
        yield fields
    elif isinstance(value, dict | list) and depth < _DEEPEST_WRAPPER:
        members = value.values() if isinstance(value, dict) else value
        for member in members:
            yield from _holders(member, names, depth + 1)


def _is_piece_of(text: str, broken: Found, found: Found) -> bool:
    between = text[broken.end : found.start]
    return not _NEW_START.search(between[-_NEAR_NEW_START:])


def _disagree(one: Decision | InvalidVerdict, other: Decision | InvalidVerdict) -> bool:
    if isinstance(one, InvalidVerdict) or isinstance(other, InvalidVerdict):
        return False
    return one.verdict != other.verdict


def _replaces(text: str, earlier: Found, later: Found) -> bool:
    """Whether the judge says that the later verdict takes the earlier one's place."""
    if _SUPERSEDES.search(text, earlier.end, later.start):
        return True
    return bool(_SUPERSEDED.search(text[: earlier.start][-_NEAR_DRAFT:]))
