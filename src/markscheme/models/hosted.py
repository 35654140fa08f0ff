"""What services reached over HTTP have in common: addresses, keys and errors."""

import json
import os
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from markscheme.errors import InputError, log
from markscheme.limits import REPLY_CHARS
from markscheme.models import http_errors, streams
from markscheme.models.address import Address
from markscheme.models.base import CallError, Model, Parts, Response, Role
from markscheme.models.http_client import proxies, receiving
from markscheme.models.image_limits import ImageLimits
from markscheme.schema.calls import Reply, Request, Usage

if TYPE_CHECKING:
    from markscheme.models.batching import Batches

_SHORTEST_SECRET = 6
"""Anything shorter is not hidden in messages, where it could be an ordinary word."""
_QUOTED_CHARS = 400
"""The most of a service's own words that a message quotes."""
_SEEDS_PER_RETRY = 1000
"""A retry moves the seed this far, past those that repeats use."""
_BYTES_AROUND_THE_PARTS = 16_000
"""Allowed for a request's schema, options and JSON, under a limit on its size."""
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
"""What reading an answer raises where it is not of the shape that it should be."""


class Refused(Exception):
    """The service's filter turned the prompt away."""


REFUSAL = Response(Reply(ending="refused", usage=Usage()))
"""A refusal that came as an HTTP error, and so is not billed."""


class Hosted(Model):
    """A model behind an HTTP service.

    A subclass sets the first four attributes below. It implements `body`, `post`,
    `parse` and `translated`, and makes its client in `open`. With `usage_in`, an
    answer that cannot be used is charged at its real cost.
    """

    home: ClassVar[str]
    """The service's own address, which cannot be used without a key."""
    url_variable: ClassVar[str]
    """The environment variable that puts another address in the place of `home`."""
    key_variables: ClassVar[tuple[str, ...]]
    """The environment variables that may hold the key. The first that is set counts."""
    image_limits: ClassVar[ImageLimits]
    batch_api: ClassVar["type[Batches] | None"] = None
    """The class that speaks to the service's batch API, if it has one."""
    counts_tokens = True

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        usual = (os.environ.get(self.url_variable) or self.home).strip().rstrip("/")
        self.url = str(self.options.pop("base_url", usual)).strip().rstrip("/")
        self.address = self._checked_address()
        self.is_usual = self.url == usual
        key, self.key_advice = self._find_key()
        self.key = self._checked_key(key)
        self.endpoint = self.address.shown(self.key)
        if not key and self.url == self.home:
            self.unready = (
                f"{spec} needs a key. {self.key_advice} "
                f"For another server, set {role.flag} base_url."
            )
        self.sends_schema = self.options.get("schema", True) is not False
        self._has_shrunk = False
        self.most_bytes = self._take_size_limit()
        """A gateway's limit on the size of a request, if the user gave one."""
        self._secrets = []
        passwords = re.findall(r"//[^:/]*:(\S+)@", " ".join(proxies()))
        for secret in (self.key, *self.address.secrets(), *passwords):
            if secret and len(secret) >= _SHORTEST_SECRET:
                self._secrets.append(secret)

    @property
    def has_batch_api(self) -> bool:
        return self.batch_api is not None

    def _checked_address(self) -> Address:
        try:
            return Address(self.url)
        except ValueError:
            raise InputError(
                f"The address for {self.spec} is not a URL such as "
                "http://localhost:8000/v1. "
                f"Correct {self.role.flag} base_url or {self.url_variable}."
            ) from None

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

    def _find_key(self) -> tuple[object, str]:
        """The key, if there is one, and what to advise if it is missing or refused.

        The usual variable's key goes only to the usual address.
        """
        flag = self.role.flag
        named_variable = self.options.pop("api_key_env", None)
        key = self.options.pop("api_key", None)
        if key is not None:
            return key, f"Check {flag} api_key."
        if named_variable is not None:
            key = os.environ.get(str(named_variable))
            if not key:
                raise InputError(
                    f"The variable that {flag} api_key_env names is not set. "
                    "Give its name, not the key."
                )
            return key, f"Check the variable that {flag} api_key_env names."
        if not self.is_usual:
            return None, (
                f"No key was sent, since {self.key_variables[0]} goes only to its own "
                f"endpoint. Name this one's variable with {flag} api_key_env=NAME."
            )
        for variable in self.key_variables:
            if os.environ.get(variable):
                return os.environ[variable], f"Set {variable} to a valid key."
        return None, f"Set {' or '.join(self.key_variables)} to a valid key."

    def _checked_key(self, key: object) -> str | None:
        """The key as it goes in a header, which takes only printable ASCII."""
        if not key:
            return None
        text = str(key).strip()
        if not re.fullmatch(r"[!-~]+", text):
            raise InputError(
                f"The key for {self.spec} has a space or an odd character in it. "
                f"{self.key_advice}"
            )
        return text

    def withheld_headers(self, variable: str, omit: object) -> dict[str, Any]:
        """Headers that undo those which the SDK adds from an environment variable.

        Those are meant for the usual address, as its key is. `omit` is the SDK's
        value for leaving a header out.
        """
        if self.is_usual:
            return {}
        headers: dict[str, Any] = {}
        for line in os.environ.get(variable, "").splitlines():
            name = line.partition(":")[0].strip()
            if name.lower() == "authorization" and self.key:
                headers[name] = f"Bearer {self.key}"
            elif name:
                headers[name] = omit
        return headers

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
                was_accepted = received.headers is not None
                return self.salvaged(error, received.text if was_accepted else None)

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
        return Reply(text=self._without_secrets(text[:REPLY_CHARS]), usage=usage)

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
            return self.parse(request, data)
        except _WRONG_SHAPE:
            raise self.garbled() from None

    def decoded(self, text: str | bytes) -> Any:
        """Reads JSON, or a stream of it. Anything else is a fault that may pass."""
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

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def scrubbed(self, text: str) -> str:
        """A service's words made fit to quote: one short line, with no secret in it."""
        return " ".join(self._without_secrets(text).split())[:_QUOTED_CHARS]

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        """The error to raise for an HTTP response that is not a success."""
        if status in (400, 403) and http_errors.FILTERED.search(body):
            return Refused()
        words = self.scrubbed(http_errors.error_message(body))
        report = f"{self.endpoint} answered {status}: {words}".rstrip(".: ") + "."
        if fatal := self._fatal_failure(status, body, report):
            return fatal
        if status == 413:
            return CallError(
                "rejected",
                f"{report} The request is too large. Give the limit in megabytes as "
                f"{self.role.flag} max_request_mb=N, and images are made to fit it.",
            )
        if not http_errors.may_pass(status, headers):
            return CallError("rejected", report)
        wait = http_errors.retry_hint(headers, body)
        if status in (429, 529):
            return CallError("rate_limit", report, wait)
        return CallError("transient", report, wait)

    def _fatal_failure(self, status: int, body: str, report: str) -> CallError | None:
        """The error for a response that every other call would get too, or None."""
        if status == 402 or http_errors.NO_MONEY.search(body):
            return CallError(
                "fatal",
                f"{self.spec} is out of quota or credit. {report} "
                "Add credit or raise the limit.",
            )
        if status in (401, 403) or http_errors.BAD_KEY.search(body):
            if status != 403:
                # Services echo part of a wrong key, so their words are left out.
                report = f"{self.endpoint} answered {status}."
            advice = self.key_advice
            if self.address.login:
                advice = (
                    "Check the name and password in the address. They take the "
                    "Authorization header, so no key can be sent in it."
                )
            return CallError("fatal", f"{self.spec} refused the key. {report} {advice}")
        says_no_model = status < 429 and http_errors.NO_MODEL.search(body)
        if status in (404, 405, 410) or says_no_model:
            return CallError(
                "fatal",
                f"{self.spec} was not found. {report} Check the model's name, that it "
                "is not retired, and the address (it often ends in /v1).",
                status=status,
            )
        if status in (400, 422) and not http_errors.ABOUT_LENGTH.search(body):
            for option in self.options:
                if http_errors.names_option(option, body):
                    return CallError(
                        "fatal",
                        f"{self.spec} refused an option. {report} "
                        f"Change {self.role.flag} {option}.",
                    )
        return None

    def connection_error(self, error: BaseException) -> CallError:
        """The error to raise for a connection that was never made, or that broke."""
        chain = http_errors.chain_of_causes(error)
        # The SDKs wrap whatever is raised while a response is read, ours included.
        for cause in chain:
            if isinstance(cause, CallError):
                return cause
        why = self.scrubbed(http_errors.deepest_message(chain))
        if http_errors.is_untrusted(chain):
            return CallError(
                "fatal",
                f"The certificate of {self.endpoint} is not trusted ({why}). If a "
                "private authority signed it, set SSL_CERT_FILE to its PEM file.",
            )
        if http_errors.never_connected(chain):
            message = (
                f"{self.endpoint} cannot be reached ({why}). Check that the server is "
                f"up, and {self.role.flag} base_url or {self.url_variable}."
            )
            if proxies():
                message += " A proxy is set: check it too, or add the host to NO_PROXY."
            return CallError("unreachable", message)
        return CallError(
            "transient", f"The connection to {self.endpoint} broke ({why})."
        )
