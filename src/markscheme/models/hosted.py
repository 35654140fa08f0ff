"""What services reached over HTTP have in common: addresses, keys and errors."""

import json
import os
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import SplitResult, urlsplit

from markscheme.errors import InputError, log
from markscheme.models import http_errors
from markscheme.models.base import CallError, Model, Parts, Response, Role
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


class Refused(Exception):
    """The service's filter turned the prompt away."""


REFUSAL = Response(Reply(ending="refused", usage=Usage()))


class Hosted(Model):
    """A model behind an HTTP service.

    A subclass sets the first four attributes below. It implements `body`, `post`,
    `parse` and `translated`, and makes its client in `open`.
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
        address = self._checked_address()
        # A password or a query in the address may be a secret, so neither is kept or
        # shown.
        host = address.netloc.rpartition("@")[2]
        self.endpoint = f"{address.scheme}://{host}{address.path}".rstrip("/")
        self.is_usual = self.url == usual
        key, self.key_advice = self._find_key()
        self.key = self._checked_key(key)
        if not key and self.url == self.home:
            self.unready = (
                f"{spec} needs a key. {self.key_advice} "
                f"For another server, set {role.flag} base_url."
            )
        self.sends_schema = self.options.get("schema", True) is not False
        self._has_shrunk = False
        long_query_values = re.findall(r"=([^&]{12,})", address.query)
        self._secrets = []
        for secret in (self.key, address.password, *long_query_values):
            if secret and len(secret) >= _SHORTEST_SECRET:
                self._secrets.append(secret)

    @property
    def has_batch_api(self) -> bool:
        return self.batch_api is not None

    def _checked_address(self) -> SplitResult:
        try:
            address = urlsplit(self.url)
            is_http = address.scheme in ("http", "https")
            # Reading a port that is not a number raises ValueError.
            if is_http and address.hostname and address.port != 0:
                return address
        except ValueError:
            pass
        raise InputError(
            f"The address for {self.spec} is not a URL such as "
            "http://localhost:8000/v1. "
            f"Correct {self.role.flag} base_url or {self.url_variable}."
        )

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
        fitted = self.image_limits.fit(parts)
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
                with self.errors():
                    data = await self.post(request, body)
                return self.read(request, data)
            except Refused:
                return REFUSAL
            except CallError as error:
                if not self.adapt(body, with_schema, error):
                    raise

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
        except (KeyError, IndexError, TypeError, AttributeError, ValueError):
            raise self.garbled() from None

    def decoded(self, text: str | bytes) -> Any:
        """Reads JSON. Anything else is a fault that may pass."""
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise self.garbled() from None

    def garbled(self) -> CallError:
        """The error for an answer that cannot be read."""
        return CallError(
            "transient",
            f"{self.endpoint} answered with something that is not a model's reply.",
        )

    def scrubbed(self, text: str) -> str:
        """A service's words made fit to quote: one short line, with no secret in it."""
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return " ".join(text.split())[:_QUOTED_CHARS]

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        """The error to raise for an HTTP response that is not a success."""
        words = self.scrubbed(http_errors.error_message(body))
        report = f"{self.endpoint} answered {status}: {words}".rstrip(".: ") + "."
        if fatal := self._fatal_failure(status, body, report):
            return fatal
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
            return CallError(
                "fatal", f"{self.spec} refused the key. {report} {self.key_advice}"
            )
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
        if http_errors.never_connected(chain):
            return CallError(
                "unreachable",
                f"{self.endpoint} cannot be reached ({why}). Check that the server is "
                f"up, and {self.role.flag} base_url or {self.url_variable}.",
            )
        return CallError(
            "transient", f"The connection to {self.endpoint} broke ({why})."
        )
