"""The settings in an Inspect log that shaped its replies, with no secret among them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from markscheme.schema.base import digest

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog

_OF_DELIVERY = (
    "adaptive_connections",
    "attempt_timeout",
    "batch",
    "cache",
    "cache_prompt",
    "extra_headers",
    "max_connections",
    "max_retries",
    "stream_idle_timeout",
    "timeout",
)
"""These only say how a call is made. A setting that Inspect adds later is kept."""

_KEPT_BY_EARLIER_IMPORTS = (
    "max_tokens",
    "reasoning_effort",
    "reasoning_tokens",
    "seed",
    "system_message",
    "temperature",
    "top_k",
    "top_p",
)

# "api_key", "accessToken" and "X-Auth", but not "max_tokens"
_SECRET_NAME = re.compile(
    r"(key|token)$|secret|passw|auth|credential|cookie|header", re.IGNORECASE
)
# A value such as "high" or "enabled", which is too plain to be a key
_PLAIN_WORD = re.compile(r"[a-z_]{0,12}")


def settings_of(eval_log: EvalLog) -> dict[str, Any]:
    """The candidate's settings. As in Inspect, the task's override the model's own."""
    given: dict[str, Any] = {}
    for config in (eval_log.eval.model_generate_config, eval_log.plan.config):
        given |= config.model_dump(mode="json", exclude_none=True)
    settings = {}
    for name, value in given.items():
        if name == "extra_body":
            value = _without_secrets(value) or None
        if name in _OF_DELIVERY or _SECRET_NAME.search(name) or value is None:
            continue
        settings[name] = value
    return settings


def settings_of_earlier_import(eval_log: EvalLog) -> dict[str, Any]:
    """What an earlier markscheme stored of the log, by which its run is known."""
    given = eval_log.plan.config.model_dump(exclude_none=True)
    given |= eval_log.eval.model_generate_config.model_dump(exclude_none=True)
    return {name: given[name] for name in _KEPT_BY_EARLIER_IMPORTS if name in given}


def _without_secrets(value: Any) -> Any:
    """A part of `extra_body`, in which a gateway may take its key under any name.

    So text that could be a key is kept as a digest, which still tells runs apart.
    """
    if isinstance(value, dict):
        kept = {}
        for name, inner in value.items():
            if not _SECRET_NAME.search(name):
                kept[name] = _without_secrets(inner)
        return kept
    if isinstance(value, list):
        return [_without_secrets(inner) for inner in value]
    if isinstance(value, str) and not _PLAIN_WORD.fullmatch(value):
        return f"digest {digest(value)[:8]}"
    return value
