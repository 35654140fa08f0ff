"""Replies that come as a stream of events."""

import json
from contextlib import suppress
from typing import Any


def is_stream(text: str) -> bool:
    """Whether a response is server-sent events. A server may ignore `stream`."""
    return text.lstrip().startswith(("data:", "event:", "id:", ":"))


def events_in(text: str) -> list[dict[str, Any]]:
    """Each event's object, in order. Raises ValueError if one is garbled.

    The last may be cut short, or be a mere "[DONE]", and is then left out.
    """
    import httpx2

    headers = {"content-type": "text/event-stream"}
    request = httpx2.Request("POST", "/")
    response = httpx2.Response(200, headers=headers, text=text, request=request)
    source = httpx2.EventSource(response, max_event_size=None)
    texts = [event.data for event in source if event.data.strip() not in ("", "[DONE]")]
    events = [json.loads(each) for each in texts[:-1]]
    with suppress(ValueError):
        events += [json.loads(each) for each in texts[-1:]]
    return [event for event in events if isinstance(event, dict)]
