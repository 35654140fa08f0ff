"""`google/`: Gemini, through the Gemini Developer API."""

import json
import warnings
from collections.abc import Mapping
from typing import Any

from markscheme.errors import InputError
from markscheme.limits import MEGABYTE
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.google_batches import GoogleBatches
from markscheme.models.hosted import CONNECT_SECONDS, Hosted, ImageLimits, capped_client
from markscheme.schema.calls import Ending, Reply, Request, Usage

_REFUSALS = (
    "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "IMAGE_SAFETY",
    "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "IMAGE_OTHER", "NO_IMAGE",
)  # fmt: skip
_ENDINGS: dict[str | None, Ending] = {
    None: "done",
    "STOP": "done",
    "MAX_TOKENS": "truncated",
    "CONTINUATION": "truncated",
    **dict.fromkeys(_REFUSALS, "refused"),
}
_NESTED = {
    "reasoning_effort": ("thinking_config", "thinking_level"),
    "thinking_level": ("thinking_config", "thinking_level"),
    "thinking_budget": ("thinking_config", "thinking_budget"),
    "include_thoughts": ("thinking_config", "include_thoughts"),
    "aspect_ratio": ("image_config", "aspect_ratio"),
    "image_size": ("image_config", "image_size"),
}


class Google(Hosted):
    home = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    batch_api = GoogleBatches
    tasks = frozenset({"text", "image"})
    image_limits = ImageLimits(count=3000, each=7 * MEGABYTE, total=18 * MEGABYTE)

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        from pydantic import ValidationError

        try:
            self.body(Request(parts=()), [])
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"{role.flag} {fault['loc'][-1]} does not suit google/ ({fault['msg']}). Change it."
            ) from None

    async def open(self) -> None:
        import httpx2
        from google import genai
        from google.genai import types

        async def connect_quickly(request: httpx2.Request) -> None:
            # The SDK sets one timeout for everything, and none by default.
            request.extensions["timeout"] = httpx2.Timeout(
                None, connect=CONNECT_SECONDS
            ).as_dict()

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

    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        from google.genai import types

        config: dict[str, Any] = {}
        for name, value in self.settings(request).items():
            if name in _NESTED:
                group, field = _NESTED[name]
                config[group] = {
                    **config.get(group, {}),
                    field: value if "thinking" in group else str(value),
                }
            else:
                config["max_output_tokens" if name == "max_tokens" else name] = value
        if request.task == "image":
            config.setdefault("response_modalities", ["TEXT", "IMAGE"])
        if request.json_schema and self.sends_schema:
            config |= {
                "response_mime_type": "application/json",
                "response_json_schema": request.json_schema,
            }
        content = [
            types.Part(text=part)
            if isinstance(part, str)
            else types.Part.from_bytes(data=part.data, mime_type=part.mime)
            for part in parts
        ]
        return {
            "contents": [types.Content(role="user", parts=content)],
            "config": types.GenerateContentConfig(**config),
        }

    def translated(self, error: Exception) -> Exception:
        import httpx2
        from google.genai import errors

        if isinstance(error, errors.APIError):
            headers = {
                name.lower(): value
                for name, value in getattr(error.response, "headers", {}).items()
            }
            return self.failure(error.code, json.dumps(error.details), headers)
        if isinstance(error, httpx2.HTTPError | OSError):
            return self.connection_error(error)
        return (
            self.garbled()
            if isinstance(error, ValueError | TypeError | AttributeError)
            else error
        )

    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        from google.genai import types

        # Left on, the SDK would send and bill further requests that no cap or store knows of.
        manual = {
            "automatic_continuation": False,
            "automatic_function_calling": types.AutomaticFunctionCallingConfig(
                disable=True
            ),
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
                f"{self.spec} has no image output. Add --model-option draw=svg to have it draw in SVG.",
            )
        return False

    def parse(self, request: Request, data: Any) -> Response:
        usage = None
        if used := data.usage_metadata:
            thought = used.thoughts_token_count or 0
            usage = Usage(
                input=used.prompt_token_count or 0,
                output=(used.candidates_token_count or 0) + thought,
                cached=used.cached_content_token_count or 0,
                reasoning=thought,
                image=sum(
                    d.token_count or 0
                    for d in used.candidates_tokens_details or ()
                    if d.modality == "IMAGE"
                ),
            )
        if data.prompt_feedback and data.prompt_feedback.block_reason:
            return Response(Reply(ending="refused", usage=usage))
        candidate = data.candidates[0]
        reason = candidate.finish_reason and candidate.finish_reason.value
        if reason not in _ENDINGS:
            raise CallError(
                "transient", f"{self.spec} broke off with the reason {reason}."
            )
        parts = (candidate.content and candidate.content.parts) or []
        drawn = [
            part.inline_data.data
            for part in parts
            if part.inline_data and not part.thought
        ]
        reply = Reply(
            text="".join(part.text or "" for part in parts if not part.thought),
            reasoning="".join(part.text or "" for part in parts if part.thought),
            ending=_ENDINGS[reason],
            usage=usage,
            served_by=data.model_version,
        )
        return Response(reply, drawn[-1] if drawn else None)
