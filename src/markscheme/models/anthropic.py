"""`anthropic/`: Claude, through the Messages API."""

import base64
import os
import re
from collections.abc import Mapping
from typing import Any

from markscheme.limits import MEGABYTE
from markscheme.models.anthropic_batches import AnthropicBatches
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.hosted import CONNECT_SECONDS, Hosted, ImageLimits, capped_client
from markscheme.schema.calls import Ending, Reply, Request, Usage

_ENDINGS: dict[str, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}


class Anthropic(Hosted):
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
        self.whole_number("thinking_budget", least=1024)
        # The service requires a limit, and counts thinking within it.
        thinking = self.options.get("thinking")
        budget = self.options.get("thinking_budget") or (
            thinking.get("budget_tokens", 0) if isinstance(thinking, dict) else 0
        )
        self.default_max_tokens = 16384 + budget
        self.least_max_tokens += budget

    async def open(self) -> None:
        import anthropic

        bearer = self.key is not None and self.key == os.environ.get(
            "ANTHROPIC_AUTH_TOKEN"
        )
        self.client = anthropic.AsyncAnthropic(
            api_key=None if bearer else self.key or "none",
            auth_token=self.key if bearer else None,
            base_url=self.url,
            default_headers=self.withheld_headers(
                "ANTHROPIC_CUSTOM_HEADERS", anthropic.omit
            ),
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=CONNECT_SECONDS),
            http_client=capped_client(anthropic.DefaultAioHttpClient),
        )

    async def close(self) -> None:
        await self.client.close()

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        content = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {
                "type": "image",
                "source": {
                    "type": "base64",
                    "media_type": part.mime,
                    "data": base64.b64encode(part.data).decode(),
                },
            }
            for part in parts
        ]
        body = {"max_tokens": self.default_max_tokens, **self.settings(request)}
        if request.ceiling:
            body["max_tokens"] = min(
                request.ceiling, self.default_max_tokens or request.ceiling
            )
        output = dict(body.pop("output_config", {}))
        for name in ("reasoning_effort", "effort"):
            if name in body:
                output["effort"] = body.pop(name)
        if "thinking_budget" in body:
            body["thinking"] = {
                "type": "enabled",
                "budget_tokens": body.pop("thinking_budget"),
            }
        elif isinstance(body.get("thinking"), str):
            body["thinking"] = {"type": body["thinking"]}
        if request.json_schema and self.sends_schema:
            output["format"] = {"type": "json_schema", "schema": request.json_schema}
        body |= {"output_config": output} if output else {}
        return body | {
            "model": self.name,
            "messages": [{"role": "user", "content": content}],
        }

    def translated(self, error: Exception) -> Exception:
        import anthropic

        if isinstance(error, anthropic.APIStatusError):
            return self.failure(
                error.status_code, error.response.text, error.response.headers
            )
        return (
            self.connection_error(error)
            if isinstance(error, anthropic.APIConnectionError)
            else error
        )

    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        return self.decoded(
            await self.client.post("/v1/messages", body=body, cast_to=str)
        )

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        most = re.search(r"max_tokens: \d+ > (\d+)", str(error))
        if (
            most
            and "max_tokens" not in self.options
            and 0 < int(most[1]) < body["max_tokens"]
        ):
            self.default_max_tokens = int(most[1])
            return True
        return False

    def parse(self, request: Request, data: Any) -> Response:
        def joined(kind: str) -> str:
            return "".join(
                block[kind] for block in data["content"] if block["type"] == kind
            )

        usage = data["usage"]
        cached, written = (
            usage.get("cache_read_input_tokens") or 0,
            usage.get("cache_creation_input_tokens") or 0,
        )
        return Response(
            Reply(
                text=joined("text"),
                reasoning=joined("thinking"),
                ending=_ENDINGS.get(data["stop_reason"], "done"),
                usage=Usage(
                    input=usage["input_tokens"] + cached + written,
                    output=usage["output_tokens"],
                    cached=cached,
                    cache_written=written,
                    reasoning=(usage.get("output_tokens_details") or {}).get(
                        "thinking_tokens"
                    )
                    or 0,
                ),
                served_by=data.get("model"),
            )
        )
