"""`google/`: Gemini, through the Gemini Developer API."""

import json
import warnings
from collections.abc import Mapping
from typing import Any

from markscheme.errors import InputError
from markscheme.limits import MEGABYTE
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.google_batches import GoogleBatches
from markscheme.models.hosted import Hosted
from markscheme.models.http_client import CONNECT_SECONDS, capped_client
from markscheme.models.image_limits import ImageLimits
from markscheme.schema.calls import Ending, Reply, Request, Usage

_ENDINGS: dict[str | None, Ending] = {
    None: "done",
    "STOP": "done",
    "MAX_TOKENS": "truncated",
    "CONTINUATION": "truncated",
    "SAFETY": "refused",
    "RECITATION": "refused",
    "LANGUAGE": "refused",
    "BLOCKLIST": "refused",
    "PROHIBITED_CONTENT": "refused",
    "SPII": "refused",
    "MODEL_ARMOR": "refused",
    "IMAGE_SAFETY": "refused",
    "IMAGE_PROHIBITED_CONTENT": "refused",
    "IMAGE_RECITATION": "refused",
    "IMAGE_OTHER": "refused",
    "NO_IMAGE": "refused",
}
_NESTED = {
    "reasoning_effort": ("thinking_config", "thinking_level"),
    "thinking_level": ("thinking_config", "thinking_level"),
    "thinking_budget": ("thinking_config", "thinking_budget"),
    "include_thoughts": ("thinking_config", "include_thoughts"),
    "aspect_ratio": ("image_config", "aspect_ratio"),
    "image_size": ("image_config", "image_size"),
}
"""The options that the service wants inside a group, with their group and field."""


class Google(Hosted):
    """A model at Google."""

    home = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    batch_api = GoogleBatches
    tasks = frozenset({"text", "image"})
    image_limits = ImageLimits(count=3000, each=7 * MEGABYTE, total=18 * MEGABYTE)

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        from pydantic import ValidationError

        # The SDK checks the options as it builds a request, so an empty one tries them.
        try:
            self.body(Request(parts=()), [])
        except ValidationError as error:
            fault = error.errors()[0]
            option = fault["loc"][-1]
            raise InputError(
                f"{role.flag} {option} does not suit google/ ({fault['msg']}). "
                "Change it."
            ) from None

    async def open(self) -> None:
        import httpx2
        from google import genai
        from google.genai import types

        async def connect_quickly(request: httpx2.Request) -> None:
            # The SDK sets one timeout for everything, and none by default.
            timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
            request.extensions["timeout"] = timeout.as_dict()

        self._http = capped_client(
            httpx2.AsyncClient, limits=httpx2.Limits(max_connections=None)
        )
        self._http.event_hooks["request"] = [connect_quickly]
        retries = types.HttpRetryOptions(attempts=1)
        http = types.HttpOptions(
            base_url=self.url, retry_options=retries, httpx_async_client=self._http
        )
        self._whole_client = genai.Client(
            vertexai=False, api_key=self.key or "none", http_options=http
        )
        self.client = self._whole_client.aio

    async def close(self) -> None:
        await self.client.aclose()
        await self._http.aclose()

    def _generation_config(self, request: Request) -> dict[str, Any]:
        """The settings for one request, under the service's names for them."""
        config: dict[str, Any] = {}
        for name, value in self.settings(request).items():
            if name in _NESTED:
                group, field = _NESTED[name]
                if group == "image_config":
                    value = str(value)
                config[group] = {**config.get(group, {}), field: value}
            elif name == "max_tokens":
                config["max_output_tokens"] = value
            else:
                config[name] = value
        if request.task == "image":
            config.setdefault("response_modalities", ["TEXT", "IMAGE"])
        if request.json_schema and self.sends_schema:
            config["response_mime_type"] = "application/json"
            config["response_json_schema"] = request.json_schema
        return config

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        from google.genai import types

        config = self._generation_config(request)
        content = []
        for part in parts:
            if isinstance(part, str):
                content.append(types.Part(text=part))
            else:
                image = types.Part.from_bytes(data=part.data, mime_type=part.mime)
                content.append(image)
        return {
            "contents": [types.Content(role="user", parts=content)],
            "config": types.GenerateContentConfig(**config),
        }

    def translated(self, error: Exception) -> Exception:
        import httpx2
        from google.genai import errors

        if isinstance(error, errors.APIError):
            given = getattr(error.response, "headers", {})
            headers = {name.lower(): value for name, value in given.items()}
            return self.failure(error.code, json.dumps(error.details), headers)
        if isinstance(error, httpx2.HTTPError | OSError):
            return self.connection_error(error)
        # This SDK parses the answer itself, and so trips over a garbled one.
        if isinstance(error, ValueError | TypeError | AttributeError):
            return self.garbled()
        return error

    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        from google.genai import types

        # Left on, these have the SDK send further requests, which are billed and which
        # no cap or store knows of.
        no_function_calls = types.AutomaticFunctionCallingConfig(disable=True)
        manual = {
            "automatic_continuation": False,
            "automatic_function_calling": no_function_calls,
        }
        warnings.filterwarnings("ignore", module="google.genai")
        return await self.client.models.generate_content(
            model=self.name,
            contents=body["contents"],
            config=body["config"].model_copy(update=manual),
        )

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        if body["config"].response_modalities and "modalities" in str(error):
            raise CallError(
                "fatal",
                f"{self.spec} has no image output. "
                "Add --model-option draw=svg to have it draw in SVG.",
            )
        return False

    def parse(self, request: Request, data: Any) -> Response:
        usage = _usage(data.usage_metadata)
        if data.prompt_feedback and data.prompt_feedback.block_reason:
            return Response(Reply(ending="refused", usage=usage))
        candidate = data.candidates[0]
        reason = candidate.finish_reason.value if candidate.finish_reason else None
        if reason not in _ENDINGS:
            raise CallError(
                "transient", f"{self.spec} broke off with the reason {reason}."
            )
        parts = candidate.content.parts if candidate.content else None
        text = ""
        reasoning = ""
        last_drawing = None
        for part in parts or []:
            if part.thought:
                reasoning += part.text or ""
                continue
            text += part.text or ""
            if part.inline_data:
                last_drawing = part.inline_data.data
        reply = Reply(
            text=text,
            reasoning=reasoning,
            ending=_ENDINGS[reason],
            usage=usage,
            served_by=data.model_version,
        )
        return Response(reply, last_drawing)


def _usage(used: Any) -> Usage | None:
    """The tokens of a reply. The service counts thoughts apart from the output."""
    if not used:
        return None
    thought = used.thoughts_token_count or 0
    image = 0
    for detail in used.candidates_tokens_details or ():
        if detail.modality == "IMAGE":
            image += detail.token_count or 0
    return Usage(
        input=used.prompt_token_count or 0,
        output=(used.candidates_token_count or 0) + thought,
        cached=used.cached_content_token_count or 0,
        reasoning=thought,
        image=image,
    )
