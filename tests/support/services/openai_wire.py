import base64
import json

from services import responses_wire
from services.calls import (
    Call,
    Raw,
    checked_image,
    event_stream,
    pieces,
    require,
    require_closed_schema,
)

_CHAT_FIELDS = {
    "model", "messages", "max_tokens", "max_completion_tokens", "temperature", "top_p", "seed", "response_format",
    "reasoning_effort", "verbosity", "logprobs", "top_logprobs", "service_tier", "stream", "stream_options", "prompt_cache_key",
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
    require(
        not server.key or given == f"Bearer {server.key}",
        f"Incorrect API key provided: {given[7:]}",
        "key",
    )
    path = path.partition("?")[0]
    if path.startswith("/download/"):
        return Raw(server.files[path.removeprefix("/download/")])
    if path == "/v1/files":
        require(
            len(data) <= 200 << 20 and b"\r\n\r\nbatch\r\n" in data, "not a batch file"
        )
        name = f"file-{len(server.files)}"
        server.files[name] = [
            json.loads(line)
            for line in data.splitlines()
            if line.startswith(b'{"custom_id"')
        ]
        return Raw({"id": name})
    if path == "/v1/batches" and method == "POST":
        body = json.loads(data)
        lines = server.files[body["input_file_id"]]
        require(
            all(line["url"] == body["endpoint"] for line in lines),
            "mismatched endpoint",
        )
        require(
            len({line["custom_id"] for line in lines}) == len(lines),
            "duplicate custom_id",
        )
        calls = {line["custom_id"]: _call(line["url"], line["body"]) for line in lines}
        return server.submit(openai_wire, calls, body["metadata"]["markscheme"])
    if path == "/v1/batches":
        return Raw(
            {
                "data": [
                    describe(server, batch)
                    for batch in reversed(server.batches.values())
                ],
                "has_more": False,
            }
        )
    if path.startswith("/v1/batches/"):
        return Raw(
            describe(server, server.settle(openai_wire, path.rpartition("/")[2]))
        )
    if path.startswith("/v1/files/"):
        return Raw(_file(server, *path.split("/")[3].split("-")))
    return server.answer(openai_wire, _call(path, json.loads(data)))


def describe(server, batch):
    found = {
        "id": batch.id,
        "status": "in_progress",
        "metadata": {"markscheme": batch.label},
    }
    if batch.results is not None:
        found["status"] = "expired" if None in batch.results.values() else "completed"
        found |= {
            "output_file_id": f"out-{batch.id}",
            "error_file_id": f"errors-{batch.id}",
        }
    return found


def _file(server, kind, name):
    lines = []
    for key, result in reversed(server.batches[name].results.items()):
        if (kind == "out") == bool(result and result.status == 200):
            response = result and {"status_code": result.status, "body": result.body}
            lines.append(
                {
                    "custom_id": key,
                    "response": response,
                    "error": None if result else {"code": "batch_expired"},
                }
            )
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def _call(path, body):
    if path == "/v1/images/generations":
        for name in body:
            require(
                name in ("model", "prompt", "size", "quality"),
                f"Unknown parameter: '{name}'.",
            )
        return Call(body["model"], [body["prompt"]], body, draws=True)
    if path == "/v1/responses":
        return responses_wire.call_in(body)
    require(path == "/v1/chat/completions", "Invalid URL", "model")
    require(
        not body["model"].endswith("-pro"),
        "This model is only supported in v1/responses and not in v1/chat/completions.",
        "model",
    )
    return _chat(body)


def _chat(body):
    for name in body:
        require(name in _CHAT_FIELDS, f"Unrecognized request argument supplied: {name}")
    if body["model"].startswith(("gpt-5", "reasoner")):
        require(
            "max_tokens" not in body,
            "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
        )
        require(
            "temperature" not in body,
            "Unsupported value: 'temperature' is not supported with this model.",
        )
    *before, message = body["messages"]
    require([each["role"] for each in before] in ([], ["system"]), "Invalid roles.")
    content = message["content"]
    parts = []
    for part in (
        [{"type": "text", "text": content}] if isinstance(content, str) else content
    ):
        if part["type"] == "text":
            parts.append(part["text"])
        else:
            mime, encoded = (
                part["image_url"]["url"].removeprefix("data:").split(";base64,")
            )
            parts.append(checked_image(base64.b64decode(encoded), mime))
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if schema:
        require_closed_schema(schema)
    return Call(
        body["model"],
        parts,
        body,
        schema,
        body.get("max_completion_tokens", body.get("max_tokens")),
    )


def say(call, said):
    if "input" in call.body:
        return responses_wire.say(call, said)
    refused = said.ending == "refused"
    if call.draws and refused:
        return Raw(
            {
                "error": {
                    "message": "Rejected by the safety system.",
                    "code": "moderation_blocked",
                }
            },
            400,
        )
    if call.draws:
        usage = {
            "input_tokens": said.input,
            "output_tokens": said.output,
            "total_tokens": said.input + said.output,
        }
        return Raw(
            {
                "created": 1,
                "data": [{"b64_json": base64.b64encode(said.image).decode()}],
                "usage": usage,
            }
        )
    message = {
        "role": "assistant",
        "content": None if refused else said.text,
        "refusal": "No." if refused else None,
    }
    if said.reasoning:
        message["reasoning"] = said.reasoning
    usage = {
        "prompt_tokens": said.input,
        "completion_tokens": said.output,
        "total_tokens": said.input + said.output,
        "prompt_tokens_details": {"cached_tokens": said.cached},
        "completion_tokens_details": {"reasoning_tokens": said.thought},
    }
    choice = {
        "index": 0,
        "message": message,
        "finish_reason": "length" if said.ending == "truncated" else "stop",
    }
    about = {"id": "c", "created": 1, "model": said.served_by or call.model}
    about["service_tier"] = call.body.get("service_tier")
    if call.body.get("stream"):
        counted = (
            usage if call.body.get("stream_options", {}).get("include_usage") else None
        )
        return event_stream(_chunks(about, choice, counted))
    return Raw(
        about | {"object": "chat.completion", "choices": [choice], "usage": usage}
    )


def _chunks(about, choice, usage):
    for name in ("reasoning", "content", "refusal"):
        for piece in pieces(choice["message"].get(name) or ""):
            yield about | {
                "choices": [{"delta": {name: piece}, "finish_reason": None}],
                "usage": None,
            }
    yield about | {"choices": [{"delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield about | {"choices": [], "usage": usage}
    yield "[DONE]"


def fail(failure):
    status, kind, code = _ERRORS[failure.kind]
    headers = (
        {} if failure.wait is None else {"retry-after-ms": int(failure.wait * 1000)}
    )
    return Raw(
        {
            "error": {
                "message": failure.message,
                "type": kind,
                "param": None,
                "code": code,
            }
        },
        status,
        headers,
    )
