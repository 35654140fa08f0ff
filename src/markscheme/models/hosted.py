"""What the models behind HTTP services share: how a call is sent and its reply read."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from markscheme.errors import InputError, log
from markscheme.limits import REPLY_CHARS
from markscheme.models import http_errors, streams
from markscheme.models.base import CallError, Parts, Response, Role
from markscheme.models.http_client import receiving
from markscheme.models.image_limits import ImageLimits
from markscheme.models.service import Refused, Service
from markscheme.schema.calls import Reply, Request, Usage

if TYPE_CHECKING:
    from markscheme.models.batching import Batches

_SEEDS_PER_RETRY = 1000
"""A retry moves the seed this far, past those that repeats use."""
_BYTES_AROUND_THE_PARTS = 16_000
"""Allowed for a request's schema, options and JSON, under a limit on its size."""
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
"""What reading an answer raises where it is not of the shape that it should be."""


REFUSAL = Response(Reply(ending="refused", usage=Usage()))
"""A refusal that came as an HTTP error, and so is not billed."""


def _usage_is_untrue(response: Response) -> bool:
    """Whether it counts no tokens for what was read or made, as some gateways do."""
    reply = response.reply
    if reply.usage is None or reply.ending == "refused":
        return False
    if response.image:
        return not reply.usage.output
    return bool(reply.text) and not (reply.usage.input and reply.usage.output)


class Hosted(Service):
    """A model behind an HTTP service.

    A subclass sets the attributes of `Service`, and `image_limits`. It implements
    `body`, `post`, `parse` and `translated`, and makes its client in `open`. With
    `usage_in`, an answer that cannot be used is charged at its real cost.
    """

    image_limits: ClassVar[ImageLimits]
    batch_api: ClassVar["type[Batches] | None"] = None
    """The class that speaks to the service's batch API, if it has one."""
    counts_tokens = True

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        self.sends_schema = self.options.get("schema", True) is not False
        self._has_shrunk = False
        self.most_bytes = self._take_size_limit()
        """A gateway's limit on the size of a request, if the user gave one."""

    @property
    def has_batch_api(self) -> bool:
        return self.batch_api is not None

    def _take_size_limit(self) -> int | None:
        megabytes = self.options.pop("max_request_mb", None)
        if megabytes is None:
            return None
        if type(megabytes) not in (int, float) or megabytes <= 0:
            raise InputError(
                f"{self.role.flag} max_request_mb must be a size in megabytes, "
                "such as 4.5."
            )
        # Gateways differ on what a megabyte is, so the smaller is taken.
        return int(megabytes * 1_000_000)

    def take_stream(self, usual: bool) -> bool:
        """Removes the option `stream`, which does not shape the replies."""
        stream = self.options.pop("stream", usual)
        if not isinstance(stream, bool):
            raise InputError(f"{self.role.flag} stream must be true or false.")
        return stream

    def settings(self, request: Request) -> dict[str, Any]:
        """The options that are for the service, with the cost cap's ceiling.

        Nothing is added that the user did not ask for.
        """
        settings = dict(self.options)
        settings.pop("schema", None)
        settings.pop("draw", None)
        if request.ceiling:
            settings["max_tokens"] = request.ceiling
        if "seed" in settings:
            # One seed for all would make every repeat, and every retry, the same.
            settings["seed"] += request.repeat + _SEEDS_PER_RETRY * request.retry
        return settings

    def objection(self, request: Request) -> str | None:
        most = self.image_limits.count
        if len(request.pictures) > most:
            return (
                f"{self.spec} takes {most} images at most, not "
                f"{len(request.pictures)}. Join some, or split the item."
            )
        return super().objection(request)

    def fit(self, parts: Parts) -> Parts:
        limits = self.image_limits
        if self.most_bytes:
            text = json.dumps([part for part in parts if isinstance(part, str)])
            room = self.most_bytes - len(text) - _BYTES_AROUND_THE_PARTS
            limits = replace(limits, total=min(limits.total, max(room, 0)))
        fitted = limits.fit(parts)
        shrunk = any(new is not old for new, old in zip(fitted, parts, strict=True))
        if shrunk and not self._has_shrunk:
            self._has_shrunk = True
            log.warning(
                f"Some images are over the limits of {self.spec}, "
                "and are made smaller for it."
            )
        return fitted

    @abstractmethod
    def body(self, request: Request, parts: Parts) -> dict[str, Any]:
        """The request in the service's format, built on `settings`."""

    @abstractmethod
    async def post(self, request: Request, body: dict[str, Any]) -> Any:
        """Sends the body, and returns the service's answer for `parse`."""

    @abstractmethod
    def parse(self, request: Request, data: Any) -> Response:
        """The response that the service's answer holds."""

    @abstractmethod
    def translated(self, error: Exception) -> Exception:
        """The SDK's error as a CallError or Refused. Any other comes back as it is."""

    def usage_in(self, data: Any) -> Usage | None:
        """The tokens that an answer reports, however broken the rest of it is."""
        return None

    def join_events(self, events: list[dict[str, Any]]) -> Any:
        """The answer that a stream's events make, as if it had come whole."""
        raise ValueError("this service does not stream")

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turns the SDK's errors inside the block into ours."""
        try:
            yield
        except Exception as error:
            ours = self.translated(error)
            if ours is error:
                raise
            raise ours from None

    async def send(self, request: Request, parts: Parts) -> Response:
        # It is sent again at once whenever an error shows how to mend it.
        while True:
            body = self.body(request, parts)
            with_schema = bool(request.json_schema) and self.sends_schema
            try:
                return await self._send_once(request, body)
            except CallError as error:
                if error.billed or not self.adapt(body, with_schema, error):
                    raise

    async def _send_once(self, request: Request, body: dict[str, Any]) -> Response:
        with receiving() as received:
            try:
                with self.errors():
                    data = await self.post(request, body)
                return self.read(request, data)
            except (CallError, Refused) as error:
                text = None if received.headers is None else received.text
                if text and streams.is_stream(text):
                    # It may have broken off only after the reply's last word.
                    with suppress(CallError, Refused):
                        return self.read(request, self.decoded(text))
                return self.salvaged(error, text)

    def salvaged(self, error: CallError | Refused, text: str | None) -> Response:
        """Returns a refusal, or raises the error, either with what was paid for.

        `text` is what came with a status of 200, or None if the status was another.
        """
        billed = None if text is None else self._billed(text)
        if isinstance(error, Refused):
            if billed is None:
                return REFUSAL
            return Response(Reply(ending="refused", usage=billed.usage))
        error.billed = billed
        if billed and error.fault == "transient":
            error.fault = "broken"
        raise error

    def _billed(self, text: str) -> Reply | None:
        """A 200 that cannot be used, as it is stored. None if no model worked on it."""
        if text.lstrip().startswith("<"):
            # It is a web page, from a wrong address or a proxy.
            return None
        usage = None
        with suppress(CallError, *_WRONG_SHAPE):
            data = self.decoded(text)
            usage = self.usage_in(data)
            if usage is None and http_errors.is_only_an_error(data):
                return None
        return Reply(text=self.without_secrets(text[:REPLY_CHARS]), usage=usage)

    def adapt(self, body: dict[str, Any], with_schema: bool, error: CallError) -> bool:
        """Takes note of what this server will not accept.

        Returns whether the request would now differ.
        """
        if error.fault == "rate_limit":
            return False
        if with_schema and http_errors.ABOUT_SCHEMA.search(str(error)):
            # The prompt describes the verdict too, and every verdict is validated here.
            self.sends_schema = False
            return True
        return self.learn(body, error)

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        """The part of `adapt` that is one service's own."""
        return False

    def read(self, request: Request, data: Any) -> Response:
        """Parses an answer. One of the wrong shape is a fault that may pass."""
        try:
            response = self.parse(request, data)
        except _WRONG_SHAPE:
            raise self.garbled() from None
        if _usage_is_untrue(response):
            reply = response.reply.model_copy(update={"usage": None})
            return replace(response, reply=reply)
        return response

    def decoded(self, text: str | bytes) -> Any:
        """Reads JSON, or a stream of it. Anything else is a fault that may pass."""
        if isinstance(text, str):
            text = text.removeprefix("\ufeff")
        try:
            if isinstance(text, str) and streams.is_stream(text):
                return self.join_events(streams.events_in(text))
            return json.loads(text)
        except _WRONG_SHAPE:
            raise self.garbled() from None

    def garbled(self) -> CallError:
        """The error for an answer that cannot be read."""
        return CallError(
            "transient",
            f"{self.endpoint} answered with something that is not a model's reply.",
        )

    def broke_off(self, reason: object = None) -> CallError:
        """The error for a reply that the service did not finish."""
        why = f" with the reason {self.scrubbed(str(reason))}" if reason else ""
        return CallError("broken", f"{self.spec} broke off{why}.")
