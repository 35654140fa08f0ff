"""What services reached over HTTP have in common: endpoints, keys, and the meaning of their errors."""

import json
import os
import re
import time
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from markscheme import images, limits
from markscheme.errors import InputError, log
from markscheme.models.base import CallError, Model, Parts, Response, Role
from markscheme.schema.calls import Blob, Reply, Request, Usage

if TYPE_CHECKING:
    from markscheme.models.batching import Batches

CONNECT_SECONDS = 5.0

T = TypeVar("T")

_NO_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit_exceeded|billing_hard_limit|PerDay"
    r"|credit balance is too low|specified (?:API |workspace API )?usage limits",
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|API key (?:not valid|expired)")
_NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|not a valid model|invalid model"
    r"|Invalid value: .{1,80}Supported values are: .{1,3}(?:gpt-image|dall-e)"
    r"|model\b[^.]{0,120}(?:does not exist|not found|deprecated|retired|shut down|no longer)",
    re.I,
)
_UNREACHABLE = (
    "ConnectError",
    "ConnectTimeout",
    "ClientConnectorError",
    "ConnectionTimeoutError",
    "ConnectionRefusedError",
)


_ABOUT_LENGTH = re.compile(
    r"context (?:length|window|limit|size)|input tokens|too long", re.I
)
_ABOUT_SCHEMA = re.compile(
    r"response_format|schema|structured|grammar|guided|JSON mode|output.format", re.I
)


@dataclass(frozen=True)
class ImageLimits:
    """`each` and `total` are bytes of base64."""

    count: int
    each: int
    total: int
    side: int = 1 << 16
    many: tuple[int, int] | None = None
    """Past this many images, this is the longest side."""


class Refused(Exception):
    """The service's filter turned the prompt away."""


REFUSAL = Response(Reply(ending="refused", usage=Usage()))


def capped_client(kind: Callable[..., T], method: str = "POST", **settings: Any) -> T:
    """An HTTP client that gives up on a model's response once it is over the limit, before it fills the memory."""
    import httpx2

    class Capped(httpx2.AsyncByteStream):
        def __init__(self, inner: Any) -> None:
            self.inner = inner

        async def __aiter__(self) -> AsyncIterator[bytes]:
            size = 0
            async for chunk in self.inner:
                size += len(chunk)
                if size > limits.RESPONSE_BYTES:
                    raise CallError(
                        "rejected",
                        f"The response is over the limit of {limits.RESPONSE_BYTES // limits.MEGABYTE} MB.",
                    )
                yield chunk

        async def aclose(self) -> None:
            await self.inner.aclose()

    async def cap(response: httpx2.Response) -> None:
        # A batch's results, which are fetched with GET, hold many replies.
        if response.request.method == method:
            response.stream = Capped(response.stream)

    return kind(event_hooks={"response": [cap]}, **settings)


def retry_hint(headers: Mapping[str, str], body: str) -> float | None:
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        if given := headers.get("retry-after", "").strip():
            return (
                float(given)
                if given[0].isdigit()
                else parsedate_to_datetime(given).timestamp() - time.time()
            )
    except ValueError:
        pass
    delay = re.search(r"retryDelay\W{1,6}(\d+(?:\.\d+)?)s", body)
    return float(delay[1]) if delay else None


def error_message(body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return re.sub(r"<[^>]{0,200}>", " ", body[:2000])
    for name in ("error", "detail", "message"):
        found = found.get(name) or found if isinstance(found, dict) else found
    return str(found)


def names_option(option: str, body: str) -> bool:
    """As a parameter, and not as a word such as `size` in a complaint about one item."""
    name = re.escape(option)
    anywhere = "_" in option or option in ("temperature", "verbosity")
    pattern = (
        rf"\b{name}\b"
        if anywhere
        else rf"^{name}[:.]|['`]{name}['`.]|(?:parameter|argument supplied): {name}\b"
    )
    return bool(
        re.search(pattern, error_message(body))
        or re.search(rf'"param": ?"{name}"', body)
    )


class Hosted(Model):
    home: ClassVar[str]
    url_variable: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]
    image_limits: ClassVar[ImageLimits]
    batch_api: ClassVar["type[Batches] | None"] = None
    """The class that speaks to the service's batch API, if it has one."""
    counts_tokens = True

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        usual = (os.environ.get(self.url_variable) or self.home).strip().rstrip("/")
        self.url = str(self.options.pop("base_url", usual)).strip().rstrip("/")
        try:
            address = urlsplit(self.url)
            usable = (
                address.scheme in ("http", "https")
                and address.hostname
                and address.port != 0
            )
        except ValueError:
            usable = False
        if not usable:
            raise InputError(
                f"The address for {spec} is not a URL such as http://localhost:8000/v1. "
                f"Correct {role.flag} base_url or {self.url_variable}."
            )
        # A password or a query in the address may be a secret, so neither is kept or shown.
        self.endpoint = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}".rstrip(
            "/"
        )
        self.is_usual = self.url == usual
        self.key = self._find_key()
        self.sends_schema = self.options.get("schema", True) is not False
        self._has_shrunk = False
        queries = re.findall(r"=([^&]{12,})", address.query)
        self._secrets = [
            secret
            for secret in (self.key, address.password, *queries)
            if secret and len(secret) > 5
        ]

    @property
    def has_batch_api(self) -> bool:
        return self.batch_api is not None

    def _find_key(self) -> str | None:
        """The usual variable's key goes only to the usual address."""
        flag, named = self.role.flag, self.options.pop("api_key_env", None)
        key = self.options.pop("api_key", None)
        self.key_mend = f"Check {flag} api_key."
        if key is None and named is not None:
            key, self.key_mend = (
                os.environ.get(str(named)),
                f"Check the variable that {flag} api_key_env names.",
            )
            if not key:
                raise InputError(
                    f"The variable that {flag} api_key_env names is not set. Give its name, not the key."
                )
        elif key is None and self.is_usual:
            variables = [name for name in self.key_variables if os.environ.get(name)]
            key = os.environ[variables[0]] if variables else None
            self.key_mend = f"Set {' or '.join(variables[:1] or self.key_variables)} to a valid key."
        elif key is None:
            self.key_mend = (
                f"No key was sent, since {self.key_variables[0]} goes only to its own endpoint. "
                f"Name this one's variable with {flag} api_key_env=NAME."
            )
        if not key and self.url == self.home:
            self.unready = f"{self.spec} needs a key. {self.key_mend} For another server, set {flag} base_url."
        if key and not re.fullmatch(r"[!-~]+", str(key).strip()):
            raise InputError(
                f"The key for {self.spec} has a space or an odd character in it. {self.key_mend}"
            )
        return str(key).strip() if key else None

    def withheld_headers(self, variable: str, omit: object) -> dict[str, Any]:
        """The SDKs add headers from the environment, which are meant for the usual address as its key is."""
        names = (
            line.partition(":")[0].strip()
            for line in os.environ.get(variable, "").splitlines()
        )
        own = {"authorization": f"Bearer {self.key}"} if self.key else {}
        return (
            {}
            if self.is_usual
            else {name: own.get(name.lower(), omit) for name in names if name}
        )

    def settings(self, request: Request) -> dict[str, Any]:
        """The options that are for the service. Nothing is added that the user did not ask for."""
        settings = {
            name: value
            for name, value in self.options.items()
            if name not in ("schema", "draw")
        }
        if request.ceiling:
            settings["max_tokens"] = request.ceiling
        if "seed" in settings:
            # One seed for all would make every repeat, and every second asking, the same.
            settings["seed"] += request.repeat + 1000 * request.retry
        return settings

    def objection(self, request: Request) -> str | None:
        if len(request.pictures) > self.image_limits.count:
            most = self.image_limits.count
            return f"{self.spec} takes {most} images at most, not {len(request.pictures)}. Join some, or split the item."
        return super().objection(request)

    def fit(self, parts: Parts) -> Parts:
        most, blobs = (
            self.image_limits,
            [part for part in parts if isinstance(part, Blob)],
        )
        side = most.many[1] if most.many and len(blobs) > most.many[0] else most.side
        each, total = most.each * 3 // 4, most.total * 3 // 4
        if sum(min(len(blob.data), each) for blob in blobs) > total:
            each = min(each, total // len(blobs))
        fitted = [
            images.within(part, side, each) if isinstance(part, Blob) else part
            for part in parts
        ]
        if not self._has_shrunk and any(
            new is not old for new, old in zip(fitted, parts, strict=True)
        ):
            self._has_shrunk = True
            log.warning(
                f"Some images are over the limits of {self.spec}, and are made smaller for it."
            )
        return fitted

    @abstractmethod
    def body(self, request: Request, parts: Parts) -> dict[str, Any]: ...

    @abstractmethod
    async def post(self, request: Request, body: dict[str, Any]) -> Any: ...

    @abstractmethod
    def parse(self, request: Request, data: Any) -> Response: ...

    @abstractmethod
    def translated(self, error: Exception) -> Exception:
        """The SDK's error as a CallError or Refused. Any other comes back as it is."""

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (ours := self.translated(error)) is error:
                raise
            raise ours from None

    async def send(self, request: Request, parts: Parts) -> Response:
        while True:
            body, with_schema = (
                self.body(request, parts),
                bool(request.json_schema) and self.sends_schema,
            )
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
        """Takes note of what this server will not accept. Returns whether the request would now differ."""
        if error.fault == "rate_limit":
            return False
        if with_schema and _ABOUT_SCHEMA.search(str(error)):
            # The prompt describes the verdict too, and every verdict is validated here.
            self.sends_schema = False
            return True
        return self.learn(body, error)

    def read(self, request: Request, data: Any) -> Response:
        try:
            return self.parse(request, data)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError):
            raise self.garbled() from None

    def learn(self, body: dict[str, Any], error: CallError) -> bool:
        """The part of `adapt` that is one service's own."""
        return False

    def decoded(self, text: str | bytes) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise self.garbled() from None

    def garbled(self) -> CallError:
        return CallError(
            "transient",
            f"{self.endpoint} answered with something that is not a model's reply.",
        )

    def scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return " ".join(text.split())[:400]

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        said = (
            f"{self.endpoint} answered {status}: {self.scrubbed(error_message(body))}".rstrip(
                ".: "
            )
            + "."
        )
        if status == 402 or _NO_MONEY.search(body):
            return CallError(
                "fatal",
                f"{self.spec} is out of quota or credit. {said} Add credit or raise the limit.",
            )
        if status in (401, 403) or _BAD_KEY.search(body):
            # Services echo part of a wrong key, so their words are left out.
            words = f"{self.endpoint} answered {status}." if status != 403 else said
            return CallError(
                "fatal", f"{self.spec} refused the key. {words} {self.key_mend}"
            )
        if status in (404, 405, 410) or (status < 429 and _NO_MODEL.search(body)):
            mend = "Check the model's name, that it is not retired, and the address (it often ends in /v1)."
            return CallError(
                "fatal", f"{self.spec} was not found. {said} {mend}", status=status
            )
        if status in (400, 422):
            for option in self.options:
                if names_option(option, body) and not _ABOUT_LENGTH.search(body):
                    return CallError(
                        "fatal",
                        f"{self.spec} refused an option. {said} Change {self.role.flag} {option}.",
                    )
        wanted = headers.get("x-should-retry")
        if wanted != "false" and (
            wanted == "true" or status in (408, 409, 429) or status >= 500
        ):
            return CallError(
                "rate_limit" if status in (429, 529) else "transient",
                said,
                retry_hint(headers, body),
            )
        return CallError("rejected", said)

    def connection_error(self, error: BaseException) -> CallError:
        chain = [error]
        while len(chain) < 10 and (
            cause := chain[-1].__cause__ or chain[-1].__context__
        ):
            chain.append(cause)
        if ours := next((link for link in chain if isinstance(link, CallError)), None):
            return ours
        why = self.scrubbed(
            next(
                (str(link) for link in reversed(chain) if str(link)),
                type(error).__name__,
            )
        )
        if any(
            kind.__name__ in _UNREACHABLE
            for link in chain
            for kind in type(link).__mro__
        ) and not any(
            type(link).__name__
            in ("ServerDisconnectedError", "ClientOSError", "ClientPayloadError")
            for link in chain
        ):
            mend = f"Check that the server is up, and {self.role.flag} base_url or {self.url_variable}."
            return CallError(
                "unreachable", f"{self.endpoint} cannot be reached ({why}). {mend}"
            )
        return CallError(
            "transient", f"The connection to {self.endpoint} broke ({why})."
        )
