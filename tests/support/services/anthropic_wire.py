import base64
import datetime
import json
import re

from services.calls import (
    Call,
    Raw,
    checked_image,
    event_stream,
    pieces,
    require,
    require_closed_schema,
)

_FIELDS = {
    "model",
    "messages",
    "max_tokens",
    "thinking",
    "output_config",
    "system",
    "stop_sequences",
    "stream",
    "speed",
}
_ERRORS = {
    "bad_request": (400, "invalid_request_error"),
    "key": (401, "authentication_error"),
    "model": (404, "not_found_error"),
    "quota": (429, "rate_limit_error"),
    "rate_limit": (429, "rate_limit_error"),
    "server": (500, "api_error"),
}
_STOPS = {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"}


def route(server, method, path, headers, data):
    from services import anthropic_wire

    given = headers.get("x-api-key") or headers.get("authorization", "").removeprefix(
        "Bearer "
    )
    require(given == server.key, "invalid x-api-key", "key")
    require(headers.get("anthropic-version"), "anthropic-version: header is required")
    path = path.partition("?")[0]
    if path == "/v1/messages/batches" and method == "POST":
        requests = json.loads(data)["requests"]
        require(
            all(
                re.fullmatch(r"[\w-]{1,64}", request["custom_id"])
                for request in requests
            ),
            "custom_id: invalid",
        )
        require(
            not any("stream" in request["params"] for request in requests),
            "stream: not supported in a batch",
        )
        return server.submit(
            anthropic_wire,
            {request["custom_id"]: _call(request["params"]) for request in requests},
        )
    if path == "/v1/messages/batches":
        return Raw(
            {
                "data": [
                    describe(server, batch)
                    for batch in reversed(server.batches.values())
                ],
                "has_more": False,
            }
        )
    if path.startswith("/v1/messages/batches/"):
        batch = server.settle(anthropic_wire, path.split("/")[4])
        return Raw(
            _results(batch) if path.endswith("/results") else describe(server, batch)
        )
    require(path == "/v1/messages", "Not found", "model")
    require(len(data) <= 32 << 20, "Request exceeds the maximum size")
    return server.answer(anthropic_wire, _call(json.loads(data)))


def describe(server, batch):
    return {
        "id": batch.id,
        "type": "message_batch",
        "created_at": datetime.datetime.now(datetime.UTC).isoformat(),
        "processing_status": "in_progress" if batch.results is None else "ended",
        "request_counts": {
            "processing": len(batch.calls),
            "succeeded": 0,
            "errored": 0,
            "canceled": 0,
            "expired": 0,
        },
        "results_url": f"{server.url}/anthropic/v1/messages/batches/{batch.id}/results",
    }


def _results(batch):
    def outcome(result):
        if result is None:
            return {"type": "expired"}
        return (
            {"type": "succeeded", "message": result.body}
            if result.status == 200
            else {"type": "errored", "error": result.body}
        )

    lines = (
        {"custom_id": key, "result": outcome(result)}
        for key, result in reversed(batch.results.items())
    )
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def _call(body):
    for name in body:
        require(name in _FIELDS, f"{name}: Extra inputs are not permitted")
    require("max_tokens" in body, "max_tokens: Field required")
    if "haiku" in body["model"]:
        require(
            body["max_tokens"] <= 8192,
            f"max_tokens: {body['max_tokens']} > 8192, which is the maximum allowed",
        )
    require(
        body.get("thinking", {}).get("budget_tokens", 0) < body["max_tokens"],
        "max_tokens must exceed the budget",
    )
    parts = []
    for block in body["messages"][0]["content"]:
        if block["type"] == "text":
            require(block["text"].strip(), "text content blocks must be non-empty")
            parts.append(block["text"])
        else:
            require(
                len(block["source"]["data"]) <= 5 << 20, "image exceeds 5 MB maximum"
            )
            parts.append(
                checked_image(
                    base64.b64decode(block["source"]["data"]),
                    block["source"]["media_type"],
                )
            )
    call = Call(
        body["model"],
        parts,
        body,
        body.get("output_config", {}).get("format", {}).get("schema"),
        body["max_tokens"],
    )
    side = 2000 if len(call.images) > 20 else 8000
    require(
        len(call.images) <= 100 and all(max(i.size) <= side for i in call.images),
        "images exceed the limits",
    )
    if call.schema:
        require_closed_schema(call.schema)
    return call


def say(call, said):
    content = []
    if said.reasoning:
        thinking = {"type": "thinking", "thinking": said.reasoning, "signature": "s"}
        content.append(thinking)
    if said.text:
        content.append({"type": "text", "text": said.text})
    usage = {
        "input_tokens": said.input - said.cached,
        "cache_read_input_tokens": said.cached,
        "cache_creation_input_tokens": 0,
        "output_tokens": said.output,
        "output_tokens_details": {"thinking_tokens": said.thought},
    }
    message = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": said.served_by or call.model,
        "content": content,
    }
    if "speed" in call.body:
        usage["speed"] = call.body["speed"]
    message |= {"stop_reason": _STOPS[said.ending], "usage": usage}
    return event_stream(events(message)) if call.body.get("stream") else Raw(message)


def events(message):
    """A message as the service streams it."""
    usage = message["usage"]
    start = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | start}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        kind = block["type"]
        yield {
            "type": "content_block_start",
            "index": index,
            "content_block": {"type": kind, kind: ""},
        }
        deltas = [
            {"type": f"{kind}_delta", kind: piece} for piece in pieces(block[kind])
        ]
        if kind == "thinking":
            deltas.append({"type": "signature_delta", "signature": "s"})
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    counted = {"input_tokens": None, "output_tokens": usage["output_tokens"]}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": counted,
    }
    yield {"type": "message_stop"}


def fail(failure):
    status, kind = _ERRORS[failure.kind]
    error = {"type": kind, "message": failure.message}
    if failure.kind == "quota":
        error["details"] = {"error_code": "enforced_spend_limit_reached"}
    return Raw(
        {"type": "error", "error": error},
        status,
        {} if failure.wait is None else {"retry-after": failure.wait},
    )
