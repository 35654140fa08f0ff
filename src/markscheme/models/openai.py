"""`openai/`: text and drawings, from OpenAI or a server like it."""

import asyncio
import base64
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

from markscheme.errors import InputError, log
from markscheme.limits import MEGABYTE
from markscheme.models import fields, http_errors, openai_chat, openai_responses
from markscheme.models.base import YES_NO_TOKENS, CallError, Parts, Response, Role
from markscheme.models.hosted import Hosted
from markscheme.models.http_client import capped_client, client_for
from markscheme.models.image_limits import ImageLimits
from markscheme.models.openai_batches import OpenAIBatches
from markscheme.schema.calls import Reply, Request, Usage

_ONLY_RESPONSES = re.compile(r"v1/responses|Responses API|not a chat model", re.I)
# The errors that the Responses API reports inside a 200, where it is not at fault.
_STATUS_OF_CODE = {"rate_limit_exceeded": 429, "invalid_prompt": 400}
_YES_NO_SETTINGS = {"logprobs": True, "top_logprobs": 5, "max_tokens": YES_NO_TOKENS}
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
        if "n" in self.options:
            raise InputError(
                f"{role.flag} n is not supported. For several attempts, use --repeats."
            )
        if self.options.get("api", "chat") not in ("chat", "responses"):
            raise InputError(f"{role.flag} api must be chat or responses.")
        if "extra_body" in self.options:
            log.warning(
                f"{role.flag} extra_body is sent under that name, which most servers "
                "ignore. Give each of its fields as an option."
            )
        if "system" in self.options:
            # Replies that are stored under the name `system` were made without it.
            self.options["system_message"] = self.options.pop("system")
        self._unknown_endings: set[str] = set()
        self._streams = self.take_stream(usual=False)
        self._uses_responses = self.options.get("api") == "responses"
        # OpenAI's own hosts and newer models have another name for the limit.
        is_own_host = self.address.host.endswith(("openai.com", "azure.com"))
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
            base_url=self.address.base,
            max_retries=0,
            http_client=client_for(self.address, openai.DefaultAioHttpClient),
        )
        if not self.is_usual:
            # The SDK took these from the environment, for the usual address.
            self.client.organization = None
            self.client.project = None

    async def close(self) -> None:
        await self.client.close()

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        body = self.settings(request)
        body.pop("api", None)
        body["model"] = self.name
        system = str(body.pop("system_message", request.system))
        if request.task == "image":
            body["prompt"] = "\n\n".join(filter(None, [system, *map(str, parts)]))
            return body
        if request.task == "yes_no":
            body = _YES_NO_SETTINGS | body
        schema = None
        if request.json_schema and self.sends_schema:
            schema = {"name": "verdict", "strict": True, "schema": request.json_schema}
        if self._uses_responses:
            if system:
                body["instructions"] = system
            return openai_responses.body(body, parts, schema)
        body["messages"] = openai_chat.messages(parts)
        if system:
            body["messages"].insert(0, {"role": "system", "content": system})
        if "max_tokens" in body:
            body[self._limit_field] = body.pop("max_tokens")
        if schema:
            body.setdefault(
                "response_format", {"type": "json_schema", "json_schema": schema}
            )
        return body

    def path(self, request: Request) -> str:
        """Where the request goes, after the base address."""
        if request.task == "image":
            return "/images/generations"
        return "/responses" if self._uses_responses else "/chat/completions"

    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        import openai

        if self._streams and request.task != "image":
            body = body | {"stream": True}
            if not self._uses_responses:
                body.setdefault("stream_options", {"include_usage": True})
        headers = {} if self.key else {"Authorization": openai.omit}
        text = await self.client.post(
            self.path(request), body=body, cast_to=str, options={"headers": headers}
        )
        data = self.decoded(text)
        if request.task == "image":
            await self._fetch_linked(data)
        return data

    def join_events(self, events: list[dict[str, Any]]) -> Any:
        if any("response" in event for event in events):
            return openai_responses.joined(events)
        return openai_chat.joined(events)

    async def _fetch_linked(self, data: Any) -> None:
        """Puts the drawing itself into an answer that has only a link to it.

        Some compatible servers answer so.
        """
        try:
            picture = data["data"][0]
            if picture.get("b64_json"):
                return
            link = urljoin(self.address.base, picture["url"])
        except (KeyError, IndexError, TypeError, AttributeError):
            return
        if link.startswith("data:"):
            picture["b64_json"] = link.partition(",")[2]
        elif link.startswith("https:") or _same_host(link, self.url):
            drawing = await self._download(link)
            picture["b64_json"] = base64.b64encode(drawing).decode()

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
                    return bytes(response.raise_for_status().content)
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

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        may_choose = "messages" in body and "api" not in self.options
        if may_choose and _ONLY_RESPONSES.search(str(error)):
            self._uses_responses = True
            return True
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
        choices = fields.objects(data.get("choices"))
        choice = choices[0] if choices else {}
        error = data.get("error") or choice.get("error")
        if not error and data.get("object") == "error":
            error = {"code": data.get("code"), "message": data.get("message")}
        # Some gateways send an error with nothing in it beside every good reply.
        if any(error.values()) if isinstance(error, dict) else error:
            body = json.dumps({"error": error})
            raise self.failure(_status_of(error, body), body, {})
        self._check_ending(openai_chat.finish_reason_of(choice))

    def _check_ending(self, reason: str) -> None:
        """Raises if the reply broke off, and warns once of a reason that is unknown."""
        if reason in openai_chat.ENDINGS:
            if openai_chat.ENDINGS[reason] is None:
                raise self.broke_off(reason)
        elif reason and reason not in self._unknown_endings:
            self._unknown_endings.add(reason)
            log.warning(
                f"{self.spec} ends replies with the reason '{self.scrubbed(reason)}', "
                "which is not known. They are marked as if whole: check that they are."
            )

    def usage_in(self, data: Any) -> Usage | None:
        usage = openai_chat.usage_in(data) or openai_responses.usage_in(data)
        if usage and "data" in data:
            # It is from the image API, whose output is all picture.
            return usage.model_copy(update={"image": usage.output})
        return usage

    def parse(self, request: Request, data: Any) -> Response:
        self.raise_inner_error(data)
        if request.task == "image":
            # Some servers put "data:image/png;base64," before it.
            encoded = data["data"][0]["b64_json"].rpartition(",")[2]
            drawing = base64.b64decode(encoded)
            return Response(Reply(usage=self.usage_in(data)), drawing)
        yes_no = request.task == "yes_no"
        # The answer's own shape decides, since a batch may be an earlier command's.
        if "choices" in data:
            return Response(openai_chat.reply_in(data, yes_no))
        ending = openai_responses.ending_of(data)
        if ending is None:
            raise self.broke_off(data["status"])
        return Response(openai_responses.reply_in(data, ending, yes_no))


def _status_of(error: Any, body: str) -> int:
    """The HTTP status that an error inside a 200 stands for."""
    code = str(fields.mapping(error).get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    if http_errors.FILTERED.search(body):
        return 400
    return _STATUS_OF_CODE.get(code, 502)


def _same_host(link: str, url: str) -> bool:
    return urlsplit(link).hostname == urlsplit(url).hostname
