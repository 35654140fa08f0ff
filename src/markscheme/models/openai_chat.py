"""The format of OpenAI's chat completions, as the servers that speak it really do."""

import math
import re
from contextlib import suppress
from typing import Any

from markscheme.models import fields
from markscheme.models.base import Parts
from markscheme.schema.calls import Ending, Reply, Usage, without_invisible

# Gateways pass on the words of the service behind them.
_WORDS_BY_ENDING: dict[Ending | None, str] = {
    "done": "stop stop_sequence end_turn eos eos_token complete completed tool_calls",
    "truncated": (
        "length model_length max_tokens max_output_tokens model_context_window_exceeded"
    ),
    "refused": (
        "content_filter content_filtered guardrail_intervened refusal safety sensitive "
        "recitation prohibited_content image_safety blocklist spii"
    ),
    None: (
        "error abort aborted canceled cancelled timeout network_error "
        "insufficient_system_resource"
    ),
}
ENDINGS = {
    word: ending for ending, words in _WORDS_BY_ENDING.items() for word in words.split()
}
"""What each finish_reason means. None is for a reply that broke off."""
_STREAMED_TEXTS = ("content", "refusal", "reasoning", "reasoning_content")
_THOUGHT = re.compile("think|thought|reason")
_LEAST_YES_OR_NO = 0.01
"""Where "yes" and "no" together are no likelier than this, the model said neither."""


def messages(parts: Parts) -> list[dict[str, Any]]:
    """The parts as a chat of one message."""
    # Servers for text-only models may not take a list.
    if len(parts) == 1 and isinstance(parts[0], str):
        return [{"role": "user", "content": parts[0]}]
    content: list[dict[str, Any]] = []
    for part in parts:
        if isinstance(part, str):
            content.append({"type": "text", "text": part})
        else:
            image = {"url": part.data_url, "detail": "high"}
            content.append({"type": "image_url", "image_url": image})
    return [{"role": "user", "content": content}]


def joined(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    """A stream's chunks as one completion. If they stop short, it ends in an error."""
    whole: dict[str, Any] = {}
    texts: dict[str, list[str]] = {name: [] for name in _STREAMED_TEXTS}
    logprobs = []
    finish_reason = "error"
    for chunk in chunks:
        whole |= {name: value for name, value in chunk.items() if value}
        for choice in fields.objects(chunk.get("choices"))[:1]:
            delta = dict(fields.mapping(choice.get("delta")))
            delta["content"], thoughts = _texts(delta.get("content"))
            texts["reasoning"].append(thoughts)
            for name, pieces in texts.items():
                pieces.append(fields.words(delta.get(name)))
            logprobs += _logprobs(choice)
            finish_reason = choice.get("finish_reason") or finish_reason
    message = {name: "".join(pieces) for name, pieces in texts.items()}
    choice = {
        "message": message,
        "finish_reason": finish_reason,
        "logprobs": {"content": logprobs},
    }
    began = any(message.values()) or not whole.get("error")
    return whole | {"choices": [choice] if began else []}


def finish_reason_of(choice: dict[str, Any]) -> str:
    """Why the reply ended, in lower case, or "" if the server does not say."""
    return (fields.name(choice.get("finish_reason")) or "").casefold()


def reply_in(data: Any, yes_no: bool) -> Reply:
    """The reply in a completion. Raises an ordinary error if there is none."""
    choice = data["choices"][0]
    message = choice["message"]
    text, thoughts = _texts(message.get("content"))
    refusal = fields.name(message.get("refusal")) or ""
    finish_reason = finish_reason_of(choice)
    if not (text or refusal or finish_reason):
        raise ValueError("the completion is empty")
    reasoning = thoughts or message.get("reasoning") or message.get("reasoning_content")
    return Reply(
        text=text or refusal,
        reasoning=fields.words(reasoning),
        ending="refused" if refusal else ENDINGS.get(finish_reason) or "done",
        yes=probability_of_yes(_logprobs(choice)) if yes_no else None,
        usage=usage_in(data),
        served_by=fields.name(data.get("model")),
    )


def _texts(content: Any) -> tuple[str, str]:
    """The answer and the reasoning, from content that may be a list of typed parts."""
    if not isinstance(content, list):
        return content or "", ""
    answers = []
    thoughts = []
    for part in content:
        if isinstance(part, str):
            answers.append(part)
            continue
        part = fields.mapping(part)
        # Servers name these parts in many ways, such as "output_text" and "reasoning".
        if not _THOUGHT.search(str(part.get("type"))):
            answers.append(part.get("text") or "")
            continue
        thought = part.get("thinking") or part.get("text")
        # Thinking may itself be a list of parts.
        if isinstance(thought, list):
            thought, _ = _texts(thought)
        thoughts.append(fields.words(thought))
    return "".join(answers), "".join(thoughts)


def usage_in(data: Any) -> Usage | None:
    """The tokens of a completion, or None where the server does not count them."""
    usage = fields.mapping(data.get("usage"))
    prompt = fields.tokens(usage.get("prompt_tokens"))
    if prompt is None:
        return None
    read = fields.mapping(usage.get("prompt_tokens_details"))
    written = fields.mapping(usage.get("completion_tokens_details"))
    # Some servers leave reasoning out of completion_tokens, and count it only in the
    # total.
    beyond_input = (fields.tokens(usage.get("total_tokens")) or 0) - prompt
    return Usage(
        input=prompt,
        output=max(fields.tokens(usage.get("completion_tokens")) or 0, beyond_input),
        cached=fields.tokens(read.get("cached_tokens")) or 0,
        cache_written=fields.tokens(read.get("cache_write_tokens")) or 0,
        reasoning=fields.tokens(written.get("reasoning_tokens")) or 0,
        service_tier=fields.name(data.get("service_tier")),
    )


def _logprobs(choice: dict[str, Any]) -> list[dict[str, Any]]:
    return fields.objects(fields.mapping(choice.get("logprobs")).get("content"))


def probability_of_yes(logprobs: list[dict[str, Any]]) -> float | None:
    """The probability of "yes" against "no" as the first token, if either is likely."""
    if not logprobs:
        return None
    mass = {"yes": 0.0, "no": 0.0}
    for rival in fields.objects(logprobs[0].get("top_logprobs")):
        word = without_invisible(str(rival.get("token"))).strip().casefold()
        if word in mass:
            # JSON has no minus infinity, so some servers write null.
            with suppress(TypeError, KeyError):
                mass[word] += math.exp(min(rival["logprob"], 0))
    total = sum(mass.values())
    return mass["yes"] / total if total > _LEAST_YES_OR_NO else None
