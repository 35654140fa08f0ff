"""Reading the errors of HTTP services: their words, their hints and their causes."""

import json
import re
import ssl
import time
from collections.abc import Mapping, Sequence
from email.utils import parsedate_to_datetime

NO_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit_exceeded"
    r"|billing_hard_limit|PerDay|credit balance is too low"
    r"|specified (?:API |workspace API )?usage limits",
)
BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|API key (?:not valid|expired)")
NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|not a valid model|invalid model"
    # "Invalid value: 'm'. Supported values are: 'gpt-image-1' and ..."
    r"|Invalid value: .{1,80}Supported values are: .{1,3}(?:gpt-image|dall-e)"
    # "The model 'm' does not exist"
    r"|model\b[^.]{0,120}"
    r"(?:does not exist|not found|deprecated|retired|shut down|no longer)",
    re.I,
)
ABOUT_LENGTH = re.compile(
    r"context (?:length|window|limit|size)|input tokens|too long", re.I
)
ABOUT_SCHEMA = re.compile(
    r"response_format|schema|structured|grammar|guided|JSON mode|output.format", re.I
)
FILTERED = re.compile(
    r"moderation_blocked|requires moderation|content_policy|content_filter|bio_policy"
    r"|ResponsibleAIPolicy|(?:input|prompt|content) was flagged"
    r"|limited access to this content|blocked by content filtering"
    r"|misalignment_policy_violation|cyber_policy"
    r"|data_inspection_failed|Content Exists Risk",
    re.I,
)
"""A filter turned the prompt or the reply away, which counts against the candidate."""

# Classes go by name here, since they belong to libraries that may not be loaded.
_NEVER_CONNECTED = (
    "ConnectError",
    "ConnectTimeout",
    "ClientConnectorError",
    "ConnectionTimeoutError",
    "ConnectionRefusedError",
    "ProxyError",
)
_BROKE_MIDWAY = ("ServerDisconnectedError", "ClientOSError", "ClientPayloadError")

_PAGE_CHARS = 2000
"""How much is read of an error that is a web page, and not JSON."""
_LONGEST_CHAIN = 10
"""How many errors are followed from cause to cause."""


def is_filtered(body: str) -> bool:
    """Whether the service's own filter speaks, and not a proxy's page about a site."""
    return body.lstrip().startswith(("{", "[")) and FILTERED.search(body) is not None


def may_pass(status: int, headers: Mapping[str, str]) -> bool:
    """Whether another try could succeed, by the service's word or else its status."""
    should_retry = headers.get("x-should-retry")
    if should_retry in ("true", "false"):
        return should_retry == "true"
    return status in (408, 409, 429) or status >= 500


def retry_hint(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that the service asks for before another try, if it says."""
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        seconds_or_date = headers.get("retry-after", "").strip()
        if seconds_or_date[:1].isdigit():
            return float(seconds_or_date)
        if seconds_or_date:
            return parsedate_to_datetime(seconds_or_date).timestamp() - time.time()
    except ValueError:
        pass
    # Google's is in the body: "retryDelay": "7s"
    delay = re.search(r"retryDelay\W{1,6}(\d+(?:\.\d+)?)s", body)
    return float(delay[1]) if delay else None


def error_message(body: str) -> str:
    """The words of an error, out of the JSON or the HTML that they came in."""
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        return re.sub(r"<[^>]{0,200}>", " ", body[:_PAGE_CHARS])
    for name in ("error", "detail", "message"):
        if isinstance(message, dict) and message.get(name):
            message = message[name]
    return str(message)


def is_only_an_error(data: object) -> bool:
    """Whether an answer reports an error, and holds nothing that a model wrote."""
    if not isinstance(data, dict):
        return False
    is_error = data.get("error") or data.get("object") == "error"
    written = ("choices", "content", "output", "candidates")
    return bool(is_error) and not any(data.get(name) for name in written)


def names_option(option: str, body: str) -> bool:
    """Whether an error names this option as a parameter.

    An everyday word such as `size`, in a complaint about one item, does not count.
    """
    name = re.escape(option)
    if "_" in option or option in ("temperature", "verbosity"):
        pattern = rf"\b{name}\b"
    else:
        # "size: ...", "'size'" or "parameter: size"
        pattern = (
            rf"^{name}[:.]|['`]{name}['`.]|(?:parameter|argument supplied): {name}\b"
        )
    if re.search(pattern, error_message(body)):
        return True
    return re.search(rf'"param": ?"{name}"', body) is not None


def chain_of_causes(error: BaseException) -> list[BaseException]:
    """The error, then its cause, then the cause of that, and so on."""
    chain = [error]
    while len(chain) < _LONGEST_CHAIN:
        cause = chain[-1].__cause__ or chain[-1].__context__
        if cause is None:
            break
        chain.append(cause)
    return chain


def deepest_message(chain: Sequence[BaseException]) -> str:
    """The words of the deepest cause that has any, or else the error's class."""
    for error in reversed(chain):
        if str(error):
            return str(error)
    return type(chain[0]).__name__


def never_connected(chain: Sequence[BaseException]) -> bool:
    """Whether no connection was made at all, as against one that broke midway."""
    if any(type(error).__name__ in _BROKE_MIDWAY for error in chain):
        return False
    for error in chain:
        for kind in type(error).__mro__:
            if kind.__name__ in _NEVER_CONNECTED:
                return True
    return False


def is_untrusted(chain: Sequence[BaseException]) -> bool:
    """Whether the connection was given up over the server's certificate."""
    return any(isinstance(error, ssl.SSLCertVerificationError) for error in chain)
