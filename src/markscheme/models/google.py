"""`google/`: Gemini, through the Gemini Developer API."""

import base64
import json
import os
import re
import warnings
from collections.abc import Mapping
from typing import Any

from markscheme.errors import InputError
from markscheme.limits import MEGABYTE
from markscheme.models import fields
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.google_batches import GoogleBatches
from markscheme.models.hosted import Hosted
from markscheme.models.http_client import client_for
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
    "ESCALATION": "refused",
    # No filter is behind this one: the model wrote, or did nothing, and did not draw.
    "NO_IMAGE": "done",
}
"""Any other reason, such as OTHER or IMAGE_OTHER, is the service's own failure."""
# The "/v1beta" at the end of an address
_VERSION_IN_ADDRESS = re.compile(r"(.*)/(v\d+(?:alpha|beta)?\d*)")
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
    draws_with_system = True
    image_limits = ImageLimits(count=3000, each=7 * MEGABYTE, total=18 * MEGABYTE)

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        from pydantic import ValidationError

        # The SDK would use v1, which lacks many models and most gateways.
        usual_version = os.environ.get("GOOGLE_GENAI_API_VERSION") or "v1beta"
        self._version = "v1beta" if usual_version == "beta" else usual_version
        self._base = self.address.base
        if found := _VERSION_IN_ADDRESS.fullmatch(self._base):
            self._base, self._version = found.groups()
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
        from google import genai
        from google.genai import types

        self._http = client_for(self.address)
        http = types.HttpOptions(
            base_url=self._base,
            api_version=self._version,
            retry_options=types.HttpRetryOptions(attempts=1),
            httpx_async_client=self._http,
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
            elif name == "system":
                config["system_instruction"] = str(value)
            else:
                config[name] = value
        if request.system:
            config["system_instruction"] = request.system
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
            # The SDK would give up on the whole answer over one odd field.
            "should_return_http_response": True,
        }
        warnings.filterwarnings("ignore", module="google.genai")
        answer = await self.client.models.generate_content(
            model=self.name,
            contents=body["contents"],
            config=body["config"].model_copy(update=manual),
        )
        response = answer.sdk_http_response
        if response is None or not response.body:
            raise self.garbled()
        return self.decoded(response.body)

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        if body["config"].response_modalities and "modalities" in str(error):
            raise CallError(
                "fatal",
                f"{self.spec} has no image output. "
                "Add --model-option draw=svg to have it draw in SVG.",
            )
        return False

    def usage_in(self, data: Any) -> Usage | None:
        """The tokens of a reply. The service counts thoughts apart from the output."""
        used = fields.mapping(data.get("usageMetadata"))
        if not used:
            return None

        def number(name: str) -> int:
            return fields.tokens(used.get(name)) or 0

        image = 0
        for detail in fields.objects(used.get("candidatesTokensDetails")):
            if detail.get("modality") == "IMAGE":
                image += fields.tokens(detail.get("tokenCount")) or 0
        return Usage(
            input=number("promptTokenCount"),
            output=number("candidatesTokenCount") + number("thoughtsTokenCount"),
            cached=number("cachedContentTokenCount"),
            reasoning=number("thoughtsTokenCount"),
            image=image,
            service_tier=fields.name(used.get("serviceTier")),
        )

    def parse(self, request: Request, data: Any) -> Response:
        usage = self.usage_in(data)
        if fields.mapping(data.get("promptFeedback")).get("blockReason"):
            return Response(Reply(ending="refused", usage=usage))
        candidate = data["candidates"][0]
        reason = candidate.get("finishReason")
        if reason == "PUP_LIMITED_DISABLED":
            raise CallError(
                "fatal",
                f"Google has limited or disabled the account that calls {self.spec}. "
                "Take that up with Google, or use another key.",
            )
        if reason not in _ENDINGS:
            raise self.broke_off(reason)
        text = ""
        reasoning = ""
        last_drawing = None
        for part in fields.mapping(candidate.get("content")).get("parts") or []:
            if part.get("thought"):
                reasoning += fields.words(part.get("text"))
                continue
            text += part.get("text") or ""
            if picture := part.get("inlineData") or part.get("inline_data"):
                # This reads both alphabets of base64, and batches have the other.
                last_drawing = base64.urlsafe_b64decode(picture["data"])
        reply = Reply(
            text=text,
            reasoning=reasoning,
            ending=_ENDINGS[reason],
            usage=usage,
            served_by=fields.name(data.get("modelVersion")),
        )
        return Response(reply, last_drawing)
