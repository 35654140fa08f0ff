"""`anthropic/`: Claude, through the Messages API."""

import base64
import os
import re
from collections.abc import Mapping
from typing import Any

from markscheme.limits import MEGABYTE
from markscheme.models.anthropic_batches import AnthropicBatches
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.hosted import Hosted
from markscheme.models.http_client import CONNECT_SECONDS, capped_client
from markscheme.models.image_limits import ImageLimits
from markscheme.schema.calls import Blob, Ending, Reply, Request, Usage

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}
_ANSWER_TOKENS = 16384
"""The limit on a reply, apart from its thinking, where the user set none."""
_LEAST_THINKING = 1024
"""The smallest budget for thinking that the service takes, in tokens."""


class Anthropic(Hosted):
    """A model at Anthropic."""

    home = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    batch_api = AnthropicBatches
    # The lower of each figure that the service has given, since they vary by model.
    image_limits = ImageLimits(
        count=100, side=8000, each=5 * MEGABYTE, total=30 * MEGABYTE, many=(20, 2000)
    )

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        self.whole_number("thinking_budget", least=_LEAST_THINKING)
        budget = self.options.get("thinking_budget", 0)
        thinking = self.options.get("thinking")
        if not budget and isinstance(thinking, dict):
            budget = thinking.get("budget_tokens", 0)
        # The service requires a limit, and counts thinking within it.
        self.default_max_tokens = _ANSWER_TOKENS + budget
        self.least_max_tokens += budget

    async def open(self) -> None:
        import anthropic

        api_key: str | None = self.key or "none"
        auth_token = None
        if self.key is not None and self.key == os.environ.get("ANTHROPIC_AUTH_TOKEN"):
            api_key = None
            auth_token = self.key
        headers = self.withheld_headers("ANTHROPIC_CUSTOM_HEADERS", anthropic.omit)
        self.client = anthropic.AsyncAnthropic(
            api_key=api_key,
            auth_token=auth_token,
            base_url=self.url,
            default_headers=headers,
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=CONNECT_SECONDS),
            http_client=capped_client(anthropic.DefaultAioHttpClient),
        )

    async def close(self) -> None:
        await self.client.close()

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        body = {"max_tokens": self.default_max_tokens, **self.settings(request)}
        if request.ceiling:
            most = self.default_max_tokens or request.ceiling
            body["max_tokens"] = min(request.ceiling, most)

        if "thinking_budget" in body:
            budget = body.pop("thinking_budget")
            body["thinking"] = {"type": "enabled", "budget_tokens": budget}
        elif isinstance(body.get("thinking"), str):
            body["thinking"] = {"type": body["thinking"]}

        output = dict(body.pop("output_config", {}))
        for name in ("reasoning_effort", "effort"):
            if name in body:
                output["effort"] = body.pop(name)
        if request.json_schema and self.sends_schema:
            output["format"] = {"type": "json_schema", "schema": request.json_schema}
        if output:
            body["output_config"] = output

        content = [_block(part) for part in parts]
        body["model"] = self.name
        body["messages"] = [{"role": "user", "content": content}]
        return body

    def translated(self, error: Exception) -> Exception:
        import anthropic

        if isinstance(error, anthropic.APIStatusError):
            response = error.response
            return self.failure(error.status_code, response.text, response.headers)
        if isinstance(error, anthropic.APIConnectionError):
            return self.connection_error(error)
        return error

    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        text = await self.client.post("/v1/messages", body=body, cast_to=str)
        return self.decoded(text)

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        """Lowers the default limit to the model's own, where that is smaller."""
        # "max_tokens: 16384 > 8192, which is the maximum ..."
        too_many = re.search(r"max_tokens: \d+ > (\d+)", str(error))
        if not too_many or "max_tokens" in self.options:
            return False
        most = int(too_many[1])
        if not 0 < most < body["max_tokens"]:
            return False
        self.default_max_tokens = most
        return True

    def parse(self, request: Request, data: Any) -> Response:
        reply = Reply(
            text=_joined(data["content"], "text"),
            reasoning=_joined(data["content"], "thinking"),
            ending=_ENDINGS.get(data["stop_reason"], "done"),
            usage=_usage(data["usage"]),
            served_by=data.get("model"),
        )
        return Response(reply)


def _block(part: str | Blob) -> dict[str, Any]:
    """One part as a block of a message's content."""
    if isinstance(part, str):
        return {"type": "text", "text": part}
    data = base64.b64encode(part.data).decode()
    source = {"type": "base64", "media_type": part.mime, "data": data}
    return {"type": "image", "source": source}


def _joined(blocks: Any, kind: str) -> str:
    """The words of all the blocks of one kind."""
    return "".join(block[kind] for block in blocks if block["type"] == kind)


def _usage(usage: Any) -> Usage:
    """The tokens of a reply. The service counts the cache apart from the input."""
    cached = usage.get("cache_read_input_tokens") or 0
    cache_written = usage.get("cache_creation_input_tokens") or 0
    details = usage.get("output_tokens_details") or {}
    return Usage(
        input=usage["input_tokens"] + cached + cache_written,
        output=usage["output_tokens"],
        cached=cached,
        cache_written=cache_written,
        reasoning=details.get("thinking_tokens") or 0,
    )
