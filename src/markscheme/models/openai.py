"""`openai/`: chat completions and image generation, at OpenAI or any compatible server."""

import asyncio
import base64
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

from markscheme.errors import InputError
from markscheme.limits import MEGABYTE
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.hosted import (
    CONNECT_SECONDS,
    Hosted,
    ImageLimits,
    Refused,
    capped_client,
)
from markscheme.models.openai_batches import OpenAIBatches
from markscheme.schema.calls import Ending, Reply, Request, Usage

_MODERATED = re.compile(
    r"moderation_blocked|requires moderation|content_policy|content_filter|ResponsibleAIPolicy|(?:input|prompt|content) was flagged",
    re.I,
)
_ENDINGS: dict[str, Ending] = {"length": "truncated", "content_filter": "refused"}


class OpenAI(Hosted):
    home = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)
    batch_api = OpenAIBatches
    tasks = frozenset({"text", "image", "yes_no"})
    draws_from_figures = False
    # The service's earlier, lower limits, which gateways in front of it may still have.
    image_limits = ImageLimits(count=500, each=20 * MEGABYTE, total=48 * MEGABYTE)

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        host = urlsplit(self.url).hostname or ""
        newer = host.endswith(("openai.com", "azure.com")) or re.match(
            r"gpt-[5-9]|o\d", self.name
        )
        for name in ("n", "stream"):
            if name in self.options:
                raise InputError(
                    f"{role.flag} {name} is not supported. For several attempts, use --repeats."
                )
        self._limit_field = "max_completion_tokens" if newer else "max_tokens"

    async def open(self) -> None:
        import openai

        # Azure's older deployment addresses take the key only in a header of their own.
        azure = self.key and (
            "/openai/deployments/" in self.url or ".azure.com" in self.endpoint
        )
        headers: dict[str, Any] = self.withheld_headers(
            "OPENAI_CUSTOM_HEADERS", openai.omit
        )
        headers |= {"api-key": self.key} if azure else {}
        self.client = openai.AsyncOpenAI(
            default_headers=headers,
            api_key=self.key or "none",
            base_url=self.url.partition("?")[0],
            default_query=dict(parse_qsl(urlsplit(self.url).query)),
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            http_client=capped_client(openai.DefaultAioHttpClient),
        )

        if not self.is_usual:
            self.client.organization = self.client.project = None

    async def close(self) -> None:
        await self.client.close()

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        if request.task == "image":
            return self.settings(request) | {
                "model": self.name,
                "prompt": "\n\n".join(map(str, parts)),
            }
        content: list[dict[str, Any]] = []
        for part in parts:
            if isinstance(part, str):
                content.append({"type": "text", "text": part})
            else:
                content.append(
                    {
                        "type": "image_url",
                        "image_url": {"url": part.data_url, "detail": "high"},
                    }
                )
        # Servers for text-only models may not take a list.
        message = {
            "role": "user",
            "content": parts[0]
            if len(parts) == 1 and isinstance(parts[0], str)
            else content,
        }
        body = self.settings(request) | {"model": self.name, "messages": [message]}
        if request.task == "yes_no":
            body = {"logprobs": True, "top_logprobs": 5, "max_tokens": 16} | body
        if "max_tokens" in body:
            body[self._limit_field] = body.pop("max_tokens")
        if request.json_schema and self.sends_schema:
            schema = {"name": "verdict", "strict": True, "schema": request.json_schema}
            body.setdefault(
                "response_format", {"type": "json_schema", "json_schema": schema}
            )
        return body

    def path(self, request: Request) -> str:
        return "/images/generations" if request.task == "image" else "/chat/completions"

    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        import openai

        headers = {} if self.key else {"Authorization": openai.omit}
        data = self.decoded(
            await self.client.post(
                self.path(request), body=body, cast_to=str, options={"headers": headers}
            )
        )
        if request.task == "image":
            await self._fetch_linked(data)
        return data

    async def _fetch_linked(self, data: Any) -> None:
        """Some compatible servers answer with a link. It is followed without the key."""
        import httpx2

        try:
            picture = data["data"][0]
            link = "" if picture.get("b64_json") else urljoin(self.url, picture["url"])
        except (KeyError, IndexError, TypeError, AttributeError):
            return
        if link.startswith("data:"):
            picture["b64_json"] = link.partition(",")[2]
        elif link.startswith("https:") or (
            link and urlsplit(link).hostname == urlsplit(self.url).hostname
        ):
            for wait in (0, 1, 4):
                await asyncio.sleep(wait)
                with suppress(httpx2.HTTPError):
                    async with capped_client(
                        httpx2.AsyncClient,
                        method="GET",
                        timeout=60,
                        follow_redirects=True,
                    ) as client:
                        picture["b64_json"] = base64.b64encode(
                            (await client.get(link)).raise_for_status().content
                        )
                        return
            mend = f"Try {self.role.flag} response_format=b64_json."
            raise CallError(
                "fatal",
                f"{self.spec} gave a link to its image that cannot be fetched. {mend}",
            )

    def translated(self, error: Exception) -> Exception:
        import openai

        if isinstance(error, openai.APIStatusError):
            return self.failure(
                error.status_code, error.response.text, error.response.headers
            )
        return (
            self.connection_error(error)
            if isinstance(error, openai.APIConnectionError)
            else error
        )

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        if status in (400, 403) and _MODERATED.search(body):
            return Refused()
        return super().failure(status, body, headers)

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        if "prompt" in body and error.fault == "fatal" and error.status:
            raise CallError(
                "fatal", f"{error} A text model draws with --model-option draw=svg."
            )
        if "max_tokens" in body and "max_completion_tokens" in str(error):
            self._limit_field = "max_completion_tokens"
            return "messages" in body
        return False

    def raise_inner_error(self, data: Any) -> None:
        """Gateways report a failure upstream inside a 200."""
        if not isinstance(data, dict):
            return
        choices = data.get("choices")
        choice = (
            choices[0]
            if isinstance(choices, list) and choices and isinstance(choices[0], dict)
            else {}
        )
        error = data.get("error") or choice.get("error")
        if (
            error
            or data.get("object") == "error"
            or choice.get("finish_reason") in ("error", "abort")
        ):
            error = error or {name: data.get(name) for name in ("code", "message")}
            code = str(error.get("code")) if isinstance(error, dict) else ""
            raise self.failure(
                int(code) if re.fullmatch(r"[45]\d\d", code) else 502,
                json.dumps({"error": error}),
                {},
            )

    def parse(self, request: Request, data: Any) -> Response:
        self.raise_inner_error(data)
        if request.task == "image":
            used = data.get("usage") or {}
            counted = {
                name: used[f"{name}_tokens"]
                for name in ("input", "output")
                if f"{name}_tokens" in used
            }
            usage = (
                Usage(**counted, image=counted.get("output", 0)) if counted else None
            )
            return Response(
                Reply(usage=usage), base64.b64decode(data["data"][0]["b64_json"])
            )
        choice = data["choices"][0]
        message = choice["message"]
        text, thoughts = _texts(message.get("content"))
        refusal = message.get("refusal")
        if not (text or refusal or choice.get("finish_reason")):
            raise self.garbled()
        reply = Reply(
            text=text or refusal or "",
            reasoning=thoughts
            or message.get("reasoning")
            or message.get("reasoning_content")
            or "",
            ending="refused"
            if refusal
            else _ENDINGS.get(choice.get("finish_reason"), "done"),
            yes=_probability_of_yes(choice) if request.task == "yes_no" else None,
            usage=_usage(data.get("usage")),
            served_by=data.get("model"),
        )
        return Response(reply)


def _texts(content: Any) -> tuple[str, str]:
    """The answer and the reasoning, from content that may be a list of typed parts."""
    if not isinstance(content, list):
        return content or "", ""
    answer = "".join(part["text"] for part in content if part.get("type") == "text")
    return answer, "".join(
        _texts(part["thinking"])[0]
        for part in content
        if part.get("type") == "thinking"
    )


def _usage(usage: Any) -> Usage | None:
    if not isinstance(usage, dict) or not isinstance(usage.get("prompt_tokens"), int):
        return None
    read, written = (
        usage.get("prompt_tokens_details") or {},
        usage.get("completion_tokens_details") or {},
    )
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
