"""`openai/`: chat completions, at OpenAI or any compatible server."""

import base64
import json
import math
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.hosted import CONNECT_SECONDS, Hosted
from markscheme.schema.calls import Ending, Reply, Request, Usage

_MODERATED = re.compile(r"moderation|content_policy|content_filter|ResponsibleAIPolicy|flagged", re.I)
_ABOUT_SCHEMA = re.compile(r"response_format|schema|structured|grammar|guided", re.I)
_ENDINGS: dict[str, Ending] = {"length": "truncated", "content_filter": "refused"}


class Refused(Exception):
    """The service's filter turned the prompt away."""


class OpenAIChat(Hosted):
    home = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)
    tasks = frozenset({"text", "yes_no"})

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        self._sends_schema = self.options.get("schema", True) is not False
        host = urlsplit(self.url).hostname or ""
        newer = host.endswith(("openai.com", "azure.com")) or re.match(r"gpt-[5-9]|o\d", self.name)
        self._limit_field = "max_completion_tokens" if newer else "max_tokens"

    async def open(self) -> None:
        import openai

        self.client = openai.AsyncOpenAI(
            api_key=self.key or "none",
            base_url=self.url.partition("?")[0],
            default_query=dict(parse_qsl(urlsplit(self.url).query)),
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(),
        )

    async def close(self) -> None:
        await self.client.close()

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        content: list[dict[str, Any]] = []
        for part in parts:
            if isinstance(part, str):
                content.append({"type": "text", "text": part})
            else:
                url = f"data:{part.mime};base64,{base64.b64encode(part.data).decode()}"
                content.append({"type": "image_url", "image_url": {"url": url, "detail": "high"}})
        # Servers for text-only models may not take a list.
        message = {
            "role": "user",
            "content": parts[0] if len(parts) == 1 and isinstance(parts[0], str) else content,
        }
        body = {name: value for name, value in self.options.items() if name != "schema"}
        body |= {"model": self.name, "messages": [message]}
        if request.task == "yes_no":
            body = {"logprobs": True, "top_logprobs": 5, "max_tokens": 16} | body
        if "max_tokens" in body:
            body[self._limit_field] = body.pop("max_tokens")
        if "seed" in body:
            # One seed for all would make every repeat, and every second asking, the same.
            body["seed"] += request.repeat + 1000 * request.retry
        if request.json_schema and self._sends_schema:
            schema = {"name": "verdict", "strict": True, "schema": request.json_schema}
            body.setdefault("response_format", {"type": "json_schema", "json_schema": schema})
        return body

    async def post(self, path: str, body: dict[str, Any]) -> Any:
        import openai

        headers = {} if self.key else {"Authorization": openai.omit}
        try:
            text = await self.client.post(path, body=body, cast_to=str, options={"headers": headers})
        except openai.APIStatusError as error:
            raise self.failure(error.status_code, error.response.text, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise self.connection_error(error) from None
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise CallError("transient", f"{self.endpoint} answered with something that is not JSON.") from None

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        if status in (400, 403) and _MODERATED.search(body):
            return Refused()
        return self.status_error(status, body, headers)

    async def send(self, request: Request, parts: Parts) -> Response:
        body = self.body(request, parts)
        try:
            return self.parse(request, await self.post("/chat/completions", body))
        except Refused:
            return Response(Reply(ending="refused", usage=Usage()))
        except CallError as error:
            if not self._adapt(request, body, error):
                raise
        return await self.send(request, parts)

    def _adapt(self, request: Request, body: dict[str, Any], error: CallError) -> bool:
        """Learns what this server will not take. Each lesson can be learnt once, so asking again ends."""
        if error.fault == "rate_limit":
            return False
        if "response_format" in body and "response_format" not in self.options and _ABOUT_SCHEMA.search(str(error)):
            self._sends_schema = False
            return True
        if "max_tokens" in body and "max_completion_tokens" in str(error):
            self._limit_field = "max_completion_tokens"
            return True
        return False

    def raise_inner_error(self, data: Any) -> None:
        """Gateways report a failure upstream inside a 200."""
        if not isinstance(data, dict):
            return
        choices = data.get("choices")
        choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
        error = data.get("error") or choice.get("error")
        if error or data.get("object") == "error" or choice.get("finish_reason") in ("error", "abort"):
            error = error or {name: data.get(name) for name in ("code", "message")}
            code = str(error.get("code")) if isinstance(error, dict) else ""
            raise self.failure(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, json.dumps({"error": error}), {})

    def parse(self, request: Request, data: Any) -> Response:
        self.raise_inner_error(data)
        try:
            choice = data["choices"][0]
            message = choice["message"]
            text, thoughts = _texts(message.get("content"))
            refusal = message.get("refusal")
            reply = Reply(
                text=text or refusal or "",
                reasoning=thoughts or message.get("reasoning") or message.get("reasoning_content") or "",
                ending="refused" if refusal else _ENDINGS.get(choice.get("finish_reason"), "done"),
                yes=_probability_of_yes(choice) if request.task == "yes_no" else None,
                usage=_usage(data.get("usage")),
                served_by=data.get("model"),
            )
        except (KeyError, IndexError, TypeError, AttributeError, ValueError):
            raise CallError("transient", f"{self.endpoint} answered with no chat completion in it.") from None
        return Response(reply)


def _texts(content: Any) -> tuple[str, str]:
    """The answer and the reasoning, from content that may be a list of typed parts."""
    if not isinstance(content, list):
        return content or "", ""
    answer = "".join(part["text"] for part in content if part.get("type") == "text")
    return answer, "".join(_texts(part["thinking"])[0] for part in content if part.get("type") == "thinking")


def _usage(usage: Any) -> Usage | None:
    if not isinstance(usage, dict) or not isinstance(usage.get("prompt_tokens"), int):
        return None
    read, written = usage.get("prompt_tokens_details") or {}, usage.get("completion_tokens_details") or {}
    # Some servers leave reasoning out of completion_tokens, and count it only in the total.
    beyond_input = (usage.get("total_tokens") or 0) - usage["prompt_tokens"]
    return Usage(
        input=usage["prompt_tokens"],
        output=max(usage.get("completion_tokens") or 0, beyond_input),
        cached=read.get("cached_tokens") or 0,
        cache_written=read.get("cache_write_tokens") or 0,
        reasoning=written.get("reasoning_tokens") or 0,
    )


def _probability_of_yes(choice: dict[str, Any]) -> float | None:
    mass = {"yes": 0.0, "no": 0.0}
    for token in ((choice.get("logprobs") or {}).get("content") or [])[:1]:
        for rival in token.get("top_logprobs") or []:
            if (word := rival["token"].strip().casefold()) in mass:
                mass[word] += math.exp(min(rival["logprob"], 0))
    total = sum(mass.values())
    return mass["yes"] / total if total > 0.01 else None
