"""`openai/`: chat completions and image generation, at OpenAI or a server like it."""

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
from markscheme.models.base import YES_NO_TOKENS, CallError, Parts, Response, Role
from markscheme.models.hosted import Hosted, Refused
from markscheme.models.http_client import CONNECT_SECONDS, capped_client
from markscheme.models.image_limits import ImageLimits
from markscheme.models.openai_batches import OpenAIBatches
from markscheme.schema.calls import Ending, Reply, Request, Usage, without_invisible

_MODERATED = re.compile(
    r"moderation_blocked|requires moderation|content_policy|content_filter"
    r"|ResponsibleAIPolicy|(?:input|prompt|content) was flagged",
    re.I,
)
_ENDINGS: dict[str, Ending] = {"length": "truncated", "content_filter": "refused"}
_YES_NO_SETTINGS = {"logprobs": True, "top_logprobs": 5, "max_tokens": YES_NO_TOKENS}
_LEAST_YES_OR_NO = 0.01
"""Where "yes" and "no" together are no likelier than this, the model said neither."""
_DOWNLOAD_WAITS = (0, 1, 4)
"""Seconds before each try at fetching a drawing that came as a link."""
_DOWNLOAD_SECONDS = 60


class OpenAI(Hosted):
    """A model at OpenAI, or at any server that speaks its API."""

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
        for name in ("n", "stream"):
            if name in self.options:
                raise InputError(
                    f"{role.flag} {name} is not supported. "
                    "For several attempts, use --repeats."
                )
        # OpenAI's own hosts and newer models have another name for the limit.
        host = urlsplit(self.url).hostname or ""
        is_own_host = host.endswith(("openai.com", "azure.com"))
        if is_own_host or re.match(r"gpt-[5-9]|o\d", self.name):
            self._limit_field = "max_completion_tokens"
        else:
            self._limit_field = "max_tokens"

    async def open(self) -> None:
        import openai

        headers = self.withheld_headers("OPENAI_CUSTOM_HEADERS", openai.omit)
        # Azure's older deployment addresses take the key only in a header of their own.
        is_azure = "/openai/deployments/" in self.url or ".azure.com" in self.endpoint
        if is_azure and self.key:
            headers["api-key"] = self.key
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
            # The SDK took these from the environment, for the usual address.
            self.client.organization = None
            self.client.project = None

    async def close(self) -> None:
        await self.client.close()

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        body = self.settings(request)
        body["model"] = self.name
        if request.task == "image":
            body["prompt"] = "\n\n".join(map(str, parts))
            return body
        body["messages"] = [{"role": "user", "content": _content(parts)}]
        if request.task == "yes_no":
            body = _YES_NO_SETTINGS | body
        if "max_tokens" in body:
            body[self._limit_field] = body.pop("max_tokens")
        if request.json_schema and self.sends_schema:
            schema = {"name": "verdict", "strict": True, "schema": request.json_schema}
            body.setdefault(
                "response_format", {"type": "json_schema", "json_schema": schema}
            )
        return body

    def path(self, request: Request) -> str:
        """Where the request goes, after the base address."""
        return "/images/generations" if request.task == "image" else "/chat/completions"

    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        import openai

        headers = {} if self.key else {"Authorization": openai.omit}
        text = await self.client.post(
            self.path(request), body=body, cast_to=str, options={"headers": headers}
        )
        data = self.decoded(text)
        if request.task == "image":
            await self._fetch_linked(data)
        return data

    async def _fetch_linked(self, data: Any) -> None:
        """Puts the drawing itself into an answer that has only a link to it.

        Some compatible servers answer so.
        """
        try:
            picture = data["data"][0]
            if picture.get("b64_json"):
                return
            link = urljoin(self.url, picture["url"])
        except (KeyError, IndexError, TypeError, AttributeError):
            return
        if link.startswith("data:"):
            picture["b64_json"] = link.partition(",")[2]
        elif link.startswith("https:") or _same_host(link, self.url):
            picture["b64_json"] = base64.b64encode(await self._download(link))

    async def _download(self, link: str) -> bytes:
        """Fetches a linked drawing, without sending the key."""
        import httpx2

        for wait in _DOWNLOAD_WAITS:
            await asyncio.sleep(wait)
            with suppress(httpx2.HTTPError):
                client = capped_client(
                    httpx2.AsyncClient,
                    method="GET",
                    timeout=_DOWNLOAD_SECONDS,
                    follow_redirects=True,
                )
                async with client:
                    response = await client.get(link)
                    return response.raise_for_status().content
        raise CallError(
            "fatal",
            f"{self.spec} gave a link to its image that cannot be fetched. "
            f"Try {self.role.flag} response_format=b64_json.",
        )

    def translated(self, error: Exception) -> Exception:
        import openai

        if isinstance(error, openai.APIStatusError):
            response = error.response
            return self.failure(error.status_code, response.text, response.headers)
        if isinstance(error, openai.APIConnectionError):
            return self.connection_error(error)
        return error

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        if status in (400, 403) and _MODERATED.search(body):
            return Refused()
        return super().failure(status, body, headers)

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        was_not_found = error.fault == "fatal" and error.status
        if "prompt" in body and was_not_found:
            raise CallError(
                "fatal", f"{error} A text model draws with --model-option draw=svg."
            )
        if "max_tokens" in body and "max_completion_tokens" in str(error):
            self._limit_field = "max_completion_tokens"
            # Only a chat's body uses that field.
            return "messages" in body
        return False

    def raise_inner_error(self, data: Any) -> None:
        """Raises the failure that a gateway may report inside a 200."""
        if not isinstance(data, dict):
            return
        choice = {}
        choices = data.get("choices")
        if isinstance(choices, list) and choices and isinstance(choices[0], dict):
            choice = choices[0]
        error = data.get("error") or choice.get("error")
        if not error:
            broke_off = choice.get("finish_reason") in ("error", "abort")
            if data.get("object") != "error" and not broke_off:
                return
            error = {"code": data.get("code"), "message": data.get("message")}
        code = str(error.get("code")) if isinstance(error, dict) else ""
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        raise self.failure(status, json.dumps({"error": error}), {})

    def parse(self, request: Request, data: Any) -> Response:
        self.raise_inner_error(data)
        if request.task == "image":
            return _drawing(data)
        choice = data["choices"][0]
        message = choice["message"]
        text, thoughts = _texts(message.get("content"))
        refusal = message.get("refusal")
        finish_reason = choice.get("finish_reason")
        if not (text or refusal or finish_reason):
            raise self.garbled()
        reasoning = (
            thoughts or message.get("reasoning") or message.get("reasoning_content")
        )
        reply = Reply(
            text=text or refusal or "",
            reasoning=reasoning or "",
            ending="refused" if refusal else _ENDINGS.get(finish_reason, "done"),
            yes=_probability_of_yes(choice) if request.task == "yes_no" else None,
            usage=_usage(data.get("usage")),
            served_by=data.get("model"),
        )
        return Response(reply)


def _same_host(link: str, url: str) -> bool:
    return urlsplit(link).hostname == urlsplit(url).hostname


def _content(parts: Parts) -> str | list[dict[str, Any]]:
    """The parts as the content of a chat message."""
    # Servers for text-only models may not take a list.
    if len(parts) == 1 and isinstance(parts[0], str):
        return parts[0]
    content: list[dict[str, Any]] = []
    for part in parts:
        if isinstance(part, str):
            content.append({"type": "text", "text": part})
        else:
            image = {"url": part.data_url, "detail": "high"}
            content.append({"type": "image_url", "image_url": image})
    return content


def _drawing(data: Any) -> Response:
    """The response in an answer from the image API."""
    used = data.get("usage") or {}
    tokens = {}
    for name in ("input", "output"):
        if f"{name}_tokens" in used:
            tokens[name] = used[f"{name}_tokens"]
    usage = None
    if tokens:
        usage = Usage(**tokens, image=tokens.get("output", 0))
    return Response(Reply(usage=usage), base64.b64decode(data["data"][0]["b64_json"]))


def _texts(content: Any) -> tuple[str, str]:
    """The answer and the reasoning, from content that may be a list of typed parts."""
    if not isinstance(content, list):
        return content or "", ""
    answers = []
    thoughts = []
    for part in content:
        if part.get("type") == "text":
            answers.append(part["text"])
        elif part.get("type") == "thinking":
            # Thinking may itself be a list of parts.
            thought, _ = _texts(part["thinking"])
            thoughts.append(thought)
    return "".join(answers), "".join(thoughts)


def _usage(usage: Any) -> Usage | None:
    """The tokens of a chat completion, or None where the server does not count them."""
    if not isinstance(usage, dict) or not isinstance(usage.get("prompt_tokens"), int):
        return None
    read = usage.get("prompt_tokens_details") or {}
    written = usage.get("completion_tokens_details") or {}
    # Some servers leave reasoning out of completion_tokens, and count it only in the
    # total.
    beyond_input = (usage.get("total_tokens") or 0) - usage["prompt_tokens"]
    return Usage(
        input=usage["prompt_tokens"],
        output=max(usage.get("completion_tokens") or 0, beyond_input),
        cached=read.get("cached_tokens") or 0,
        cache_written=read.get("cache_write_tokens") or 0,
        reasoning=written.get("reasoning_tokens") or 0,
    )


def _probability_of_yes(choice: dict[str, Any]) -> float | None:
    """The probability of "yes" against "no" as the first token, if either is likely."""
    logprobs = choice.get("logprobs") or {}
    tokens = logprobs.get("content")
    if not tokens:
        return None
    mass = {"yes": 0.0, "no": 0.0}
    for rival in tokens[0].get("top_logprobs") or []:
        word = without_invisible(rival["token"]).strip().casefold()
        if word in mass:
            mass[word] += math.exp(min(rival["logprob"], 0))
    total = sum(mass.values())
    return mass["yes"] / total if total > _LEAST_YES_OR_NO else None
