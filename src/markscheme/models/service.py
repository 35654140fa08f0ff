"""The way to a service over HTTP: its address, its key, and what its errors mean."""

import os
import re
from collections.abc import Mapping
from typing import Any, ClassVar

from markscheme.errors import InputError
from markscheme.models import http_errors
from markscheme.models.address import Address
from markscheme.models.base import CallError, Model, Role
from markscheme.models.http_client import proxies

_SHORTEST_SECRET = 6
"""Anything shorter is not hidden in messages, where it could be an ordinary word."""
_QUOTED_CHARS = 400
"""The most of a service's own words that a message quotes."""


class Refused(Exception):
    """The service's filter turned the prompt away."""


class Service(Model):
    """A model that is reached at an address, perhaps with a key."""

    home: ClassVar[str]
    """The service's own address, which cannot be used without a key."""
    url_variable: ClassVar[str]
    """The environment variable that puts another address in the place of `home`."""
    key_variables: ClassVar[tuple[str, ...]]
    """The environment variables that may hold the key. The first that is set counts."""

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
        self._secrets = []
        passwords = re.findall(r"//[^:/]*:(\S+)@", " ".join(proxies()))
        for secret in (self.key, *self.address.secrets(), *passwords):
            if secret and len(secret) >= _SHORTEST_SECRET:
                self._secrets.append(secret)

    def _checked_address(self) -> Address:
        try:
            return Address(self.url)
        except ValueError:
            raise InputError(
                f"The address for {self.spec} is not a URL such as "
                "http://localhost:8000/v1. "
                f"Correct {self.role.flag} base_url or {self.url_variable}."
            ) from None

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

    def without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    def scrubbed(self, text: str) -> str:
        """A service's words made fit to quote: one short line, with no secret in it."""
        return " ".join(self.without_secrets(text).split())[:_QUOTED_CHARS]

    def failure(self, status: int, body: str, headers: Mapping[str, str]) -> Exception:
        """The error to raise for an HTTP response that is not a success."""
        if status in (400, 403) and http_errors.is_filtered(body):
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
