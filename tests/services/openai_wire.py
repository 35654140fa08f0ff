import base64
import json

from services.calls import Call, Raw, checked_image, require, require_closed_schema

_CHAT_FIELDS = {
    "model", "messages", "max_tokens", "max_completion_tokens", "temperature", "top_p", "seed", "response_format",
    "reasoning_effort", "verbosity", "logprobs", "top_logprobs",
}  # fmt: skip
_ERRORS = {
    "bad_request": (400, "invalid_request_error", None),
    "key": (401, "invalid_request_error", "invalid_api_key"),
    "model": (404, "invalid_request_error", "model_not_found"),
    "quota": (429, "insufficient_quota", "insufficient_quota"),
    "rate_limit": (429, "requests", "rate_limit_exceeded"),
    "server": (500, "server_error", None),
}


def route(server, method, path, headers, data):
    from services import openai_wire

    given = headers.get("authorization", "")
    require(not server.key or given == f"Bearer {server.key}", f"Incorrect API key provided: {given[7:]}", "key")
    path = path.partition("?")[0]
    return server.answer(openai_wire, _call(path, json.loads(data)))


def _call(path, body):
    if path == "/v1/images/generations":
        for name in body:
            require(name in ("model", "prompt", "size", "quality"), f"Unknown parameter: '{name}'.")
        return Call(body["model"], [body["prompt"]], body, draws=True)
    require(path == "/v1/chat/completions", "Invalid URL", "model")
    return _chat(body)


def _chat(body):
    for name in body:
        require(name in _CHAT_FIELDS, f"Unrecognized request argument supplied: {name}")
    if body["model"].startswith(("gpt-5", "reasoner")):
        require("max_tokens" not in body, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        require("temperature" not in body, "Unsupported value: 'temperature' is not supported with this model.")
    (message,) = body["messages"]
    content = message["content"]
    parts = []
    for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if part["type"] == "text":
            parts.append(part["text"])
        else:
            mime, encoded = part["image_url"]["url"].removeprefix("data:").split(";base64,")
            parts.append(checked_image(base64.b64decode(encoded), mime))
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if schema:
        require_closed_schema(schema)
    return Call(body["model"], parts, body, schema, body.get("max_completion_tokens", body.get("max_tokens")))


def say(call, said):
    refused = said.ending == "refused"
    if call.draws and refused:
        return Raw({"error": {"message": "Rejected by the safety system.", "code": "moderation_blocked"}}, 400)
    if call.draws:
        usage = {"input_tokens": said.input, "output_tokens": said.output, "total_tokens": said.input + said.output}
        return Raw({"created": 1, "data": [{"b64_json": base64.b64encode(said.image).decode()}], "usage": usage})
    message = {"role": "assistant", "content": None if refused else said.text, "refusal": "No." if refused else None}
    if said.reasoning:
        message["reasoning"] = said.reasoning
    usage = {
        "prompt_tokens": said.input,
        "completion_tokens": said.output,
        "total_tokens": said.input + said.output,
        "prompt_tokens_details": {"cached_tokens": said.cached},
        "completion_tokens_details": {"reasoning_tokens": said.thought},
    }
    choice = {"index": 0, "message": message, "finish_reason": "length" if said.ending == "truncated" else "stop"}
    return Raw(
        {"id": "c", "object": "chat.completion", "created": 1, "model": call.model, "choices": [choice], "usage": usage}
    )


def fail(failure):
    status, kind, code = _ERRORS[failure.kind]
    headers = {} if failure.wait is None else {"retry-after-ms": int(failure.wait * 1000)}
    return Raw({"error": {"message": failure.message, "type": kind, "param": None, "code": code}}, status, headers)
