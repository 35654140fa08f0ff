import base64
import json
import re

from services.calls import Call, Raw, checked_image, require

_ERRORS = {
    "bad_request": (400, "INVALID_ARGUMENT"),
    "key": (400, "INVALID_ARGUMENT"),
    "model": (404, "NOT_FOUND"),
    "quota": (429, "RESOURCE_EXHAUSTED"),
    "rate_limit": (429, "RESOURCE_EXHAUSTED"),
    "server": (500, "INTERNAL"),
}
_FINISHES = {"done": "STOP", "truncated": "MAX_TOKENS", "refused": "SAFETY"}


def route(server, method, path, headers, data):
    from services import google_wire

    require(
        headers.get("x-goog-api-key") == server.key,
        "API key not valid. Please pass a valid API key.",
        "key",
    )
    require(len(data) <= 20 << 20, "Request payload size exceeds the limit")
    require(path.startswith("/v1beta/"), "Not found for this API version", "model")
    path = re.sub(r"^/v1beta/|\?.*", "", path)
    if path == "batches":
        return Raw(
            {
                "operations": [
                    describe(server, batch) for batch in server.batches.values()
                ]
            }
        )
    if path.startswith("batches/"):
        return Raw(
            describe(server, server.settle(google_wire, path.removeprefix("batches/")))
        )
    found = re.fullmatch(r"models/([^:]+):(generateContent|batchGenerateContent)", path)
    require(found, "Not found", "model")
    if found[2] == "generateContent":
        return server.answer(google_wire, _call(found[1], json.loads(data)))
    batch = json.loads(data)["batch"]
    calls = {
        r["metadata"]["key"]: _call(found[1], r["request"])
        for r in batch["inputConfig"]["requests"]["requests"]
    }
    return server.submit(google_wire, calls, batch["displayName"])


def describe(server, batch):
    def entry(result):
        if result is None or result.status != 200:
            return {
                "error": {
                    "code": {400: 3, 429: 8}.get(result and result.status, 13),
                    "message": "failed",
                }
            }
        return {"response": result.body}

    about = {"displayName": batch.label, "state": "BATCH_STATE_RUNNING"}
    if batch.results is not None and not any(batch.results.values()):
        about["state"] = "BATCH_STATE_EXPIRED"
    elif batch.results is not None:
        entries = [
            {**entry(result), "metadata": {"key": key}}
            for key, result in batch.results.items()
        ]
        about |= {
            "state": "BATCH_STATE_SUCCEEDED",
            "output": {"inlinedResponses": {"inlinedResponses": entries}},
        }
    return {"name": f"batches/{batch.id}", "metadata": about}


def _call(model, body):
    config, parts = body.get("generationConfig", {}), []
    for part in body["contents"][0]["parts"]:
        if "text" in part:
            parts.append(part["text"])
        else:
            blob = part["inlineData"]
            parts.append(
                checked_image(
                    base64.urlsafe_b64decode(blob["data"]),
                    blob.get("mimeType") or blob["mime_type"],
                )
            )
    schema = config.get("responseJsonSchema")
    require(
        not schema or config.get("responseMimeType") == "application/json",
        "a schema needs the JSON mime type",
    )
    draws = "IMAGE" in config.get("responseModalities", ())
    require(
        not draws or "image" in model,
        "Model does not support the requested response modalities: image,text",
    )
    return Call(model, parts, body, schema, config.get("maxOutputTokens"), draws)


def say(call, said):
    parts = []
    if said.reasoning:
        parts.append({"text": said.reasoning, "thought": True})
    if said.text:
        parts.append({"text": said.text})
    usage = {
        "promptTokenCount": said.input,
        "cachedContentTokenCount": said.cached,
        "candidatesTokenCount": said.output - said.thought,
        "thoughtsTokenCount": said.thought,
    }
    if said.image:
        parts.append(
            {
                "inlineData": {
                    "mimeType": "image/png",
                    "data": base64.b64encode(said.image).decode(),
                }
            }
        )
        usage["candidatesTokensDetails"] = [
            {"modality": "IMAGE", "tokenCount": said.output}
        ]
    candidate = {
        "finishReason": _FINISHES[said.ending],
        **({"content": {"role": "model", "parts": parts}} if parts else {}),
    }
    return Raw(
        {
            "candidates": [candidate],
            "usageMetadata": usage,
            "modelVersion": said.served_by or call.model,
        }
    )


def fail(failure):
    status, name = _ERRORS[failure.kind]
    details = {
        "key": [
            {
                "@type": "type.googleapis.com/google.rpc.ErrorInfo",
                "reason": "API_KEY_INVALID",
            }
        ],
        "quota": [
            {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}
        ],
    }.get(failure.kind, [])
    if failure.wait is not None:
        details.append(
            {
                "@type": "type.googleapis.com/google.rpc.RetryInfo",
                "retryDelay": f"{failure.wait}s",
            }
        )
    return Raw(
        {
            "error": {
                "code": status,
                "message": failure.message,
                "status": name,
                "details": details,
            }
        },
        status,
    )
