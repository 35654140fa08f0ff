"""The format of OpenAI's Responses API, which is the only way to some models."""

from typing import Any

from markscheme.models import fields
from markscheme.models.base import Parts
from markscheme.models.openai_chat import probability_of_yes
from markscheme.schema.calls import Ending, Reply, Usage

_ENDINGS: dict[str | None, Ending] = {
    "max_output_tokens": "truncated",
    "reasoning_deadline_exceeded": "truncated",
    "content_filter": "refused",
}
_NESTED = {
    "reasoning_effort": ("reasoning", "effort"),
    "verbosity": ("text", "verbosity"),
}
"""The options that this API wants inside a group, with their group and field."""


def body(
    settings: dict[str, Any], parts: Parts, schema: dict[str, Any] | None
) -> dict[str, Any]:
    """A request, from settings that have their names in chat completions."""
    # Unlike a chat, a response is kept by the service unless it is told otherwise.
    made: dict[str, Any] = {"store": False, **settings}
    for name, (group, field) in _NESTED.items():
        if name in made:
            made[group] = {**fields.mapping(made.get(group)), field: made.pop(name)}
    if "max_tokens" in made:
        made["max_output_tokens"] = made.pop("max_tokens")
    if made.pop("logprobs", None):
        made["include"] = ["message.output_text.logprobs"]
    if schema:
        wanted = {"type": "json_schema", **schema}
        made["text"] = {"format": wanted, **fields.mapping(made.get("text"))}
    content = []
    for part in parts:
        if isinstance(part, str):
            content.append({"type": "input_text", "text": part})
        else:
            url = part.data_url
            content.append({"type": "input_image", "image_url": url, "detail": "high"})
    made["input"] = [{"role": "user", "content": content}]
    return made


def joined(events: list[dict[str, Any]]) -> dict[str, Any]:
    """The response as a stream's last word on it has it, which is whole."""
    whole: dict[str, Any] = {}
    for event in events:
        if event.get("type") == "error":
            whole["error"] = event.get("error") or event
        whole |= fields.mapping(event.get("response"))
    return whole


def ending_of(data: Any) -> Ending | None:
    """How the response ended, or None where it broke off."""
    if data.get("status", "completed") == "completed":
        return "done"
    details = fields.mapping(data.get("incomplete_details"))
    return _ENDINGS.get(fields.name(details.get("reason")))


def reply_in(data: Any, ending: Ending, yes_no: bool) -> Reply:
    """The reply in a response. Raises an ordinary error if there is none."""
    text = ""
    refusal = ""
    thoughts = []
    logprobs = []
    for output in data["output"]:
        content = fields.objects(output.get("content"))
        if output["type"] == "reasoning":
            for part in content or fields.objects(output.get("summary")):
                thoughts.append(fields.words(part.get("text")))
        elif output["type"] == "message":
            for part in content:
                refusal += fields.words(part.get("refusal"))
                text += part.get("text") or ""
                logprobs += fields.objects(part.get("logprobs"))
    return Reply(
        text=text or refusal,
        reasoning="\n\n".join(thoughts),
        ending="refused" if refusal else ending,
        yes=probability_of_yes(logprobs) if yes_no else None,
        usage=usage_in(data),
        served_by=fields.name(data.get("model")),
    )


def usage_in(data: Any) -> Usage | None:
    """The tokens of a response, or None where the server does not count them."""
    usage = fields.mapping(data.get("usage"))
    given = fields.tokens(usage.get("input_tokens"))
    made = fields.tokens(usage.get("output_tokens"))
    if given is None and made is None:
        return None
    read = fields.mapping(usage.get("input_tokens_details"))
    written = fields.mapping(usage.get("output_tokens_details"))
    return Usage(
        input=given or 0,
        output=made or 0,
        cached=fields.tokens(read.get("cached_tokens")) or 0,
        cache_written=fields.tokens(read.get("cache_write_tokens")) or 0,
        reasoning=fields.tokens(written.get("reasoning_tokens")) or 0,
        service_tier=fields.name(data.get("service_tier")),
    )
