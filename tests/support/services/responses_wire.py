"""OpenAI's Responses API."""

import base64

from services.calls import (
    Call,
    Raw,
    checked_image,
    event_stream,
    require,
    require_closed_schema,
)

_FIELDS = {
    "model",
    "input",
    "instructions",
    "max_output_tokens",
    "reasoning",
    "text",
    "store",
    "stream",
    "include",
    "top_logprobs",
}


def call_in(body):
    for name in body:
        require(name in _FIELDS, f"Unknown parameter: '{name}'.")
    parts = []
    for part in body["input"][0]["content"]:
        if part["type"] == "input_text":
            parts.append(part["text"])
        else:
            mime, encoded = part["image_url"].removeprefix("data:").split(";base64,")
            parts.append(checked_image(base64.b64decode(encoded), mime))
    schema = body.get("text", {}).get("format", {}).get("schema")
    if schema:
        require_closed_schema(schema)
    return Call(body["model"], parts, body, schema, body.get("max_output_tokens"))


def say(call, said):
    part = {"type": "output_text", "text": said.text}
    if said.ending == "refused":
        part = {"type": "refusal", "refusal": "No."}
    is_cut = said.ending == "truncated"
    response = {
        "object": "response",
        "model": call.model,
        "status": "incomplete" if is_cut else "completed",
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
        "output": [
            {
                "type": "reasoning",
                "summary": [{"type": "summary_text", "text": said.reasoning}],
            },
            {"type": "message", "role": "assistant", "content": [part]},
        ],
        "usage": {
            "input_tokens": said.input,
            "input_tokens_details": {"cached_tokens": said.cached},
            "output_tokens": said.output,
            "output_tokens_details": {"reasoning_tokens": said.thought},
        },
    }
    if not call.body.get("stream"):
        return Raw(response)
    begun = response | {"status": "in_progress", "output": [], "usage": None}
    return event_stream(
        [
            {"type": "response.created", "response": begun},
            {"type": "response.output_text.delta", "delta": said.text},
            {"type": f"response.{response['status']}", "response": response},
        ]
    )
