"""`anthropic/`: Claude, through the Messages API."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from markscheme.limits import MEGABYTE
from markscheme.models import anthropic_messages, fields, http_errors
from markscheme.models.anthropic_batches import AnthropicBatches
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.hosted import Hosted
from markscheme.models.http_client import client_for
from markscheme.models.image_limits import ImageLimits
from markscheme.schema.calls import Request, Usage

_ANSWER_TOKENS = 16384
"""The limit on a reply, apart from its thinking, where the user set none."""
_TOKENS_BY_EFFORT = {"high": 32_000, "xhigh": 64_000, "max": 64_000}
"""The limit on a reply with its thinking, where that has no budget of its own."""
_LEAST_THINKING = 1024
"""The smallest budget for thinking that the service takes, in tokens."""
_NO_STREAMS = re.compile(r"\bstream(?:ing)?\b", re.I)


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
        for_effort = _TOKENS_BY_EFFORT.get(self._effort(), 0)
        self.default_max_tokens = max(_ANSWER_TOKENS + budget, for_effort)
        self.least_max_tokens += budget
        # A connection that is silent for minutes is often cut on its way.
        self._streams = self.take_stream(usual=True)

    def _effort(self) -> str:
        """The effort that the options ask for, or that adaptive thinking implies."""
        options = self.options
        effort = (
            options.get("effort")
            or options.get("reasoning_effort")
            or fields.mapping(options.get("output_config")).get("effort")
        )
        thinking = options.get("thinking")
        if not effort and "adaptive" in (
            thinking,
            fields.mapping(thinking).get("type"),
        ):
            return "high"
        return str(effort)

    async def open(self) -> None:
        import anthropic

        api_key: str | None = self.key or "none"
        auth_token = None
        if self.key is not None and self.key == os.environ.get("ANTHROPIC_AUTH_TOKEN"):
            api_key = None
            auth_token = self.key
        headers = self.withheld_headers("ANTHROPIC_CUSTOM_HEADERS", anthropic.omit)
        if self.address.login and self.key:
            # The login takes the Authorization header, where the SDK puts the key.
            headers["X-Api-Key"] = self.key
        self.client = anthropic.AsyncAnthropic(
            api_key=api_key,
            auth_token=auth_token,
            base_url=self.address.base,
            default_headers=headers,
            max_retries=0,
            http_client=client_for(self.address, anthropic.DefaultAioHttpClient),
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

        content = [anthropic_messages.block(part) for part in parts]
        if request.system:
            body["system"] = request.system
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
        if self._streams:
            # The body itself is changed, so that `learn` sees what was sent.
            body["stream"] = True
        text = await self.client.post("/v1/messages", body=body, cast_to=str)
        return self.decoded(text)

    def join_events(self, events: list[dict[str, Any]]) -> Any:
        return anthropic_messages.joined(events)

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        """Stops streaming at a gateway that cannot, or takes the model's own limit."""
        if "stream" in body and error.fault == "rejected":
            if _NO_STREAMS.search(str(error)):
                self._streams = False
                return True
        # "max_tokens: 16384 > 8192, which is the maximum ..."
        too_many = re.search(r"max_tokens: \d+ > (\d+)", str(error))
        if not too_many or "max_tokens" in self.options:
            return False
        most = int(too_many[1])
        if not 0 < most < body["max_tokens"]:
            return False
        self.default_max_tokens = most
        return True

    def usage_in(self, data: Any) -> Usage | None:
        return anthropic_messages.usage_in(data)

    def parse(self, request: Request, data: Any) -> Response:
        if error := data.get("error"):
            body = json.dumps({"error": error})
            is_filtered = http_errors.FILTERED.search(body)
            status = 400 if is_filtered else anthropic_messages.status_of(error)
            raise self.failure(status, body, {})
        if data.get("stop_reason") in anthropic_messages.BROKEN_ENDINGS:
            raise self.broke_off(data.get("stop_reason"))
        return Response(anthropic_messages.reply_in(data))
