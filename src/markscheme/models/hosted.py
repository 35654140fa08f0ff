"""What services reached over HTTP have in common: endpoints, keys, and the meaning of their errors."""

import json
import os
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar
from urllib.parse import urlsplit

from markscheme.errors import InputError
from markscheme.models.base import CallError, Model, Role

CONNECT_SECONDS = 5.0

_NO_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit_exceeded|billing_hard_limit|PerDay"
    r"|credit balance is too low|specified (?:API |workspace API )?usage limits",
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|API key (?:not valid|expired)")
_NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|not a valid model|invalid model"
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


def retry_hint(headers: Mapping[str, str], body: str) -> float | None:
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        if given := headers.get("retry-after", "").strip():
            return float(given) if given[0].isdigit() else parsedate_to_datetime(given).timestamp() - time.time()
    except ValueError:
        pass
    delay = re.search(r"retryDelay\W{1,6}(\d+(?:\.\d+)?)s", body)
    return float(delay[1]) if delay else None


def _message(body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return re.sub(r"<[^>]{0,200}>", " ", body[:2000])
    for name in ("error", "detail", "message"):
        found = found.get(name) or found if isinstance(found, dict) else found
    return str(found)


class Hosted(Model):
    home: ClassVar[str]
    url_variable: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        usual = (os.environ.get(self.url_variable) or self.home).strip().rstrip("/")
        self.url = str(self.options.pop("base_url", usual)).strip().rstrip("/")
        try:
            address = urlsplit(self.url)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError(
                f"The address for {spec} is not a URL such as http://localhost:8000/v1. "
                f"Correct {role.flag} base_url or {self.url_variable}."
            )
        # A password or a query in the address may be a secret, so neither is kept or shown.
        self.endpoint = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}".rstrip("/")
        self.key = self._find_key(usual)
        queries = re.findall(r"=([^&]{12,})", address.query)
        self._secrets = [secret for secret in (self.key, address.password, *queries) if secret and len(secret) > 5]

    def _find_key(self, usual: str) -> str | None:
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
                raise InputError(f"The variable that {flag} api_key_env names is not set. Give its name, not the key.")
        elif key is None and self.url == usual:
            key = next(filter(None, map(os.environ.get, self.key_variables)), None)
            self.key_mend = f"Set {self.key_variables[0]} to a valid key."
        elif key is None:
            self.key_mend = (
                f"No key was sent, since {self.key_variables[0]} goes only to its own endpoint. "
                f"Name this one's variable with {flag} api_key_env=NAME."
            )
        if not key and self.url == self.home:
            raise InputError(f"{self.spec} needs a key. {self.key_mend} For another server, set {flag} base_url.")
        if key and not re.fullmatch(r"[!-~]+", str(key).strip()):
            raise InputError(f"The key for {self.spec} has a space or an odd character in it. {self.key_mend}")
        return str(key).strip() if key else None

    def scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return " ".join(text.split())[:400]

    def status_error(self, status: int, body: str, headers: Mapping[str, str]) -> CallError:
        said = f"{self.endpoint} answered {status}: {self.scrubbed(_message(body))}".rstrip(".: ") + "."
        if status == 402 or _NO_MONEY.search(body):
            return CallError("fatal", f"{self.spec} is out of quota or credit. {said} Add credit or raise the limit.")
        if status in (401, 403) or _BAD_KEY.search(body):
            # Services echo part of a wrong key, so their words are left out.
            words = f"{self.endpoint} answered {status}." if status != 403 else said
            return CallError("fatal", f"{self.spec} refused the key. {words} {self.key_mend}")
        if status in (404, 405, 410) or (status < 429 and _NO_MODEL.search(body)):
            mend = "Check the model's name, that it is not retired, and the address (it often ends in /v1)."
            return CallError("fatal", f"{self.spec} was not found. {said} {mend}")
        if status in (400, 422):
            for option in self.options:
                if re.search(rf"\b{re.escape(option)}\b", _message(body)) and not re.search("context|input", body):
                    return CallError(
                        "fatal", f"{self.spec} refused an option. {said} Change {self.role.flag} {option}."
                    )
        wanted = headers.get("x-should-retry")
        if wanted != "false" and (wanted == "true" or status in (408, 409, 429) or status >= 500):
            return CallError("rate_limit" if status in (429, 529) else "transient", said, retry_hint(headers, body))
        return CallError("rejected", said)

    def connection_error(self, error: BaseException) -> CallError:
        chain = [error]
        while len(chain) < 10 and (cause := chain[-1].__cause__ or chain[-1].__context__):
            chain.append(cause)
        why = self.scrubbed(next((str(link) for link in reversed(chain) if str(link)), type(error).__name__))
        if any(kind.__name__ in _UNREACHABLE for link in chain for kind in type(link).__mro__) and not any(
            type(link).__name__ in ("ServerDisconnectedError", "ClientOSError", "ClientPayloadError") for link in chain
        ):
            mend = f"Check that the server is up, and {self.role.flag} base_url or {self.url_variable}."
            return CallError("unreachable", f"{self.endpoint} cannot be reached ({why}). {mend}")
        return CallError("transient", f"The connection to {self.endpoint} broke ({why}).")
