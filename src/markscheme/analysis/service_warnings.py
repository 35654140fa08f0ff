"""What the services' own answers show to be wrong: who answered, and what was read."""

import re
from collections.abc import Iterator, Sequence

from markscheme.errors import count, some
from markscheme.schema.attempts import ModelConfig, Run
from markscheme.schema.calls import PromptSize
from markscheme.store.folder import Store

Call = tuple[PromptSize, int]
"""What a request held, and the tokens of input that the service counted."""

# What a service may add to a name, or drop: ":latest", "@main", ".gguf", "-v1:0"
_DECORATION = re.compile(
    r"[-:@](?:latest|preview|exp|main|free|online|nitro|floor)\b|\.gguf$|-v\d:\d$"
)
# A snapshot's date or number: "-2025-08-07", "-20250514", "-05-20", "-001"
_SNAPSHOT = re.compile(r"(?:[-@]\d{2,8})+$")

_LEAST_PICTURE_TOKENS = 50
"""A model that sees gives a figure more than this. Ollama gives a dropped one five."""
_LEAST_TO_FIT = 12
"""With this many calls, a picture's tokens can be told from the text's."""
_SHORTEST_CONTEXT = 256
_USUAL_CONTEXT = 2048


def _model_and_snapshot(name: str) -> tuple[list[str], str]:
    """The words of a model's name without its maker, and its snapshot's digits."""
    name = _DECORATION.sub("", name.casefold().rstrip("/").rpartition("/")[2])
    snapshot = _SNAPSHOT.search(name)
    digits = re.sub(r"\D", "", snapshot[0]) if snapshot else ""
    words = re.findall(r"[^\W_]+", _SNAPSHOT.sub("", name))
    # claude-opus-4-0 answers as claude-opus-4-20250514.
    return words[:-1] if words[-1:] == ["0"] else words, digits


def _maker(name: str) -> str:
    """The maker or the folder before a model's name, or "" if there is none."""
    before = name.casefold().rstrip("/").split("/")[:-1]
    return before[-1] if before and before[-1] != "models" else ""


def is_same_model(asked: str, served: str) -> bool:
    """Whether a service's name for a model is the one asked for, or its snapshot's."""
    asked_maker = _maker(asked)
    served_maker = _maker(served)
    if asked_maker and served_maker and asked_maker != served_maker:
        return False
    asked_words, asked_snapshot = _model_and_snapshot(asked)
    served_words, served_snapshot = _model_and_snapshot(served)
    if asked_snapshot and served_snapshot and asked_snapshot != served_snapshot:
        return False
    return asked_words == served_words


def _least_text_tokens(size: PromptSize) -> float:
    """About what the most frugal tokenizer makes of the text."""
    return 0.9 * size.words + size.other_bytes / 5


def was_cut(size: PromptSize, tokens: int) -> bool:
    """Whether the service read less than the prompt's text."""
    # A server that cuts a prompt counts just its context, often a power of two.
    is_round = tokens.bit_count() == 1
    least = _least_text_tokens(size)
    if is_round and tokens >= _USUAL_CONTEXT:
        return tokens < 1.25 * least
    return (is_round or tokens >= _SHORTEST_CONTEXT) and tokens < 0.7 * least


def _most_tokens_of_a_picture(calls: Sequence[Call]) -> float:
    """An upper bound on a picture's mean tokens, from a fit of the counts to the sizes.

    Tokenizers differ threefold on Japanese, so no fixed rate for text would do.
    """
    import numpy as np

    sizes = np.array([size for size, _ in calls], dtype=float)
    tokens = np.array([tokens for _, tokens in calls], dtype=float)
    # With one picture in every call, the chat's template cannot be told from it.
    if np.ptp(sizes[:, -1]) > 0:
        sizes = np.column_stack([np.ones(len(calls)), sizes])
    inverse = np.linalg.pinv(sizes)
    rates = inverse @ tokens
    # Nor can text that is always of one length, for which nothing is known.
    if not np.isclose((inverse @ sizes)[-1, -1], 1):
        return float("inf")
    misses = tokens - sizes @ rates
    spread = np.sqrt(misses @ misses / (len(calls) - len(rates)))
    return float(rates[-1] + 3 * spread * np.linalg.norm(inverse[-1]))


def pictures_were_dropped(calls: Sequence[Call]) -> bool:
    """Whether the counts leave no room for the pictures that were sent."""
    with_pictures = [(size, tokens) for size, tokens in calls if size.pictures]
    if not with_pictures:
        return False
    too_few = 0
    for size, tokens in with_pictures:
        for_pictures = tokens - _least_text_tokens(size)
        # A count that the text alone would pass is made up, and shows nothing.
        if -0.1 * tokens < for_pictures < _LEAST_PICTURE_TOKENS * size.pictures:
            too_few += 1
    if 2 * too_few > len(with_pictures):
        return True
    counts_vary = len({tokens for _, tokens in calls}) > 1
    if len(calls) < _LEAST_TO_FIT or not counts_vary:
        return False
    return _most_tokens_of_a_picture(calls) < _LEAST_PICTURE_TOKENS


def service_warnings(
    store: Store, run: Run, marker: int | None, config: ModelConfig
) -> Iterator[str]:
    """The warnings about a run's candidate or, with `marker`, about that judge."""
    if not config.endpoint.startswith("http"):
        return
    role = "candidate" if marker is None else "judge"
    if config.spec.startswith("openai/") and "system" in config.options:
        yield (
            f"The {role}'s option 'system' was not sent as a system message, so most "
            "servers ignored it. Give the command again to have it sent."
        )
    models = store.replies.served_by(run.id, marker)
    if len(models) > 1:
        yield (
            f"The {role}'s replies came from several models: {some(models)}. "
            "Name a fixed snapshot."
        )
    asked = config.spec.partition("/")[2]
    if others := [name for name in models if not is_same_model(asked, name)]:
        yield (
            f"The {role} is {config.spec}, but the service answered as {some(others)}. "
            "Check that this is the model that you mean."
        )

    calls = store.replies.tokens_read(run.id, marker)
    if cut := [tokens for size, tokens in calls if was_cut(size, tokens)]:
        yield (
            f"The server seems to have cut {count(len(cut), 'prompt')} of the {role} "
            f"to {max(cut):,} tokens. Raise its context length (in Ollama, "
            "OLLAMA_CONTEXT_LENGTH), then run with --fresh and another --name."
        )
    if pictures_were_dropped([call for call in calls if not was_cut(*call)]):
        mend = "Choose a model that sees images"
        if marker is None:
            mend += ", or add --no-images"
        yield (
            f"The {role} seems not to have seen the images: the server counted too few "
            f"tokens for them, as Ollama does for a text-only model. {mend}."
        )


def borrowed_answers(store: Store, run: Run) -> Iterator[str]:
    """A warning for each run that paid for these answers, and is set up alike.

    Such a run is usually meant to be of another checkpoint.
    """
    if run.info.answers_path:
        return
    for name, number, when in store.replies.borrowed(run.id):
        payer = store.run_named(name)
        if payer and payer.info.labelled(run.info.labels) == run.info:
            yield (
                f"It reuses {count(number, 'reply')} that the run '{name}' got by "
                f"{when} UTC. If the model has changed since, run it with --fresh."
            )
