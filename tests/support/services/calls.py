"""Calls and responses, in terms that no one service owns."""

import ast
import io
import json
import re
import threading
from dataclasses import dataclass, field

from PIL import Image


@dataclass
class Call:
    model: str
    parts: list
    body: dict
    schema: dict | None = None
    max_tokens: int | None = None
    draws: bool = False

    @property
    def text(self):
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self):
        return [
            Image.open(io.BytesIO(part))
            for part in self.parts
            if isinstance(part, bytes)
        ]

    @property
    def points(self):
        """The scoring points that a judge was asked about."""
        return ast.literal_eval(re.search(r"^\[['\"].*\]$", self.text, re.M)[0])


@dataclass
class Say:
    text: str = ""
    ending: str = "done"
    reasoning: str = ""
    image: bytes | None = None
    input: int = 100
    """Includes `cached`, as `output` includes `thought`."""
    output: int = 20
    cached: int = 0
    thought: int = 0
    served_by: str | None = None


@dataclass
class Fail:
    """`kind` is bad_request, key, model, quota, rate_limit or server."""

    kind: str
    message: str = "something went wrong"
    wait: float | None = None


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Cut:
    """A response whose connection breaks after this share of its body."""

    said: Say
    share: float = 0.9


@dataclass
class Batch:
    id: str
    calls: dict
    label: str | None
    results: dict | None = None
    lock: object = field(default_factory=threading.Lock)


class Reset:
    pass


class Hang:
    pass


class Refusal(Exception):
    pass


def event_stream(events):
    """Server-sent events, named as Anthropic and the Responses API name theirs."""
    text = ""
    for event in events:
        if isinstance(event, dict) and "type" in event:
            text += f"event: {event['type']}\n"
        text += f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
    return Raw(text.encode(), headers={"content-type": "text/event-stream"})


def pieces(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def require(condition, message, kind="bad_request"):
    if not condition:
        raise Refusal(Fail(kind, message))


def checked_image(data, mime):
    require(
        Image.open(io.BytesIO(data)).get_format_mimetype() == mime,
        "the image does not match its media type",
    )
    return data


def require_closed_schema(schema):
    if schema.get("type") == "object":
        require(
            schema.get("additionalProperties") is False,
            "objects must set additionalProperties to false",
        )
        require(
            set(schema["required"]) == set(schema["properties"]),
            "every property must be required",
        )
    for child in [
        *schema.get("properties", {}).values(),
        *filter(None, [schema.get("items")]),
    ]:
        require_closed_schema(child)


def verdict(points, scales=(2, 2, 2)):
    names = ("Spelling", "Clarity and Readability", "Logical Consistency")
    return json.dumps(
        {
            "description": "A drawing.",
            "answers": [{"reasoning": "Looked.", "answer": point} for point in points],
            "global_evaluation": {
                n: {"reasoning": "Seen.", "score": s}
                for n, s in zip(names, scales, strict=True)
            },
        }
    )
