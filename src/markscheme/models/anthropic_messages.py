"""The format of Anthropic's messages, whole or streamed."""

import base64
from typing import Any

from markscheme.models import fields
from markscheme.schema.calls import Blob, Ending, Reply, Usage

BROKEN_ENDINGS = (None, "schema_enforcement_failed")
"""A stream that stops short has none. The service says to discard the other."""
_ENDINGS: dict[str, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


def status_of(error: Any) -> int:
    """The HTTP status of an error that came inside a stream or a batch."""
    return _STATUSES.get(str(fields.mapping(error).get("type")), 500)


def block(part: str | Blob) -> dict[str, Any]:
    """One part as a block of a message's content."""
    if isinstance(part, str):
        return {"type": "text", "text": part}
    data = base64.b64encode(part.data).decode()
    source = {"type": "base64", "media_type": part.mime, "data": data}
    return {"type": "image", "source": source}


def joined(events: list[dict[str, Any]]) -> dict[str, Any]:
    """A stream's events as one message, with a block for each piece of text."""
    message: dict[str, Any] = {}
    content = []
    usage: dict[str, Any] = {}
    for event in events:
        kind = event.get("type")
        if kind == "message_start":
            message = dict(event["message"])
            usage = dict(fields.mapping(message.get("usage")))
        elif kind == "content_block_start":
            content.append(event["content_block"])
            # What it writes is counted only at the end, which may never come.
            usage.pop("output_tokens", None)
        elif kind == "content_block_delta":
            delta = event["delta"]
            content.append(delta | {"type": delta["type"].removesuffix("_delta")})
        elif kind == "message_delta":
            message |= event["delta"]
            for name, value in fields.mapping(event.get("usage")).items():
                if value is not None:
                    usage[name] = value
        elif kind == "error":
            message["error"] = event["error"]
    return message | {"content": content, "usage": usage}


def reply_in(message: Any) -> Reply:
    """The reply in a message. Raises an ordinary error if there is none."""
    texts = []
    thoughts = []
    for each in message["content"]:
        if each["type"] == "text":
            texts.append(each["text"])
        elif each["type"] == "thinking":
            thoughts.append(fields.words(each.get("thinking")))
    return Reply(
        text="".join(texts),
        reasoning="".join(thoughts),
        ending=_ENDINGS.get(message["stop_reason"], "done"),
        usage=usage_in(message),
        served_by=fields.name(message.get("model")),
    )


def usage_in(message: Any) -> Usage | None:
    """The tokens of a message. The service counts the cache apart from the input."""
    usage = fields.mapping(message.get("usage"))
    read = fields.tokens(usage.get("input_tokens"))
    written = fields.tokens(usage.get("output_tokens"))
    if read is None or written is None:
        return None
    cached = fields.tokens(usage.get("cache_read_input_tokens")) or 0
    cache_written = fields.tokens(usage.get("cache_creation_input_tokens")) or 0
    details = fields.mapping(usage.get("output_tokens_details"))
    return Usage(
        input=read + cached + cache_written,
        output=written,
        cached=cached,
        cache_written=cache_written,
        reasoning=fields.tokens(details.get("thinking_tokens")) or 0,
        service_tier=fields.name(usage.get("service_tier")),
        speed=fields.name(usage.get("speed")),
    )
