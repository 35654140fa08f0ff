"""Passing on the warnings of transformers and diffusers that bear on a score."""

import logging
import re
from typing import Any

from markscheme.errors import log
from markscheme.models.base import QUOTED_CHARS

# transformers' table and diffusers' sentence on weights that a checkpoint lacks
_RANDOM_WEIGHTS = re.compile(r"MISSING|newly initialized")
# "\x1b[1mLlamaModel LOAD REPORT\x1b[0m from: FOLDER"
_LOADED_FROM = re.compile(r"(?:REPORT\S* from:|checkpoint at) (.+?)(?: and are|\n|$)")
_BESIDE_THE_POINT = re.compile(
    # The adapter says once that prompts are cut. This quotes each, for each encoder.
    r"input was truncated"
    # Said of any pipeline that was published without one.
    r"|disabled the safety checker"
)


class _Relay(logging.Handler):
    """Takes a library's warnings, and logs each of those that matter once."""

    def __init__(self, library: str, passes_all: bool) -> None:
        super().__init__()
        self._library = library
        self._passes_all = passes_all
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = self._message(record)
        if message and message not in self._said:
            self._said.add(message)
            log.warning(message)

    def _message(self, record: logging.LogRecord) -> str | None:
        text = record.getMessage()
        if _RANDOM_WEIGHTS.search(text):
            source = _LOADED_FROM.search(text)
            return (
                f"Some weights are missing from {source[1] if source else 'a model'}, "
                "and random ones stand in for them. Check the checkpoint."
            )
        matters = self._passes_all or record.levelno >= logging.ERROR
        if not matters or _BESIDE_THE_POINT.search(text):
            return None
        return f"{self._library} says: {' '.join(text.split())[:QUOTED_CHARS]}"


def _relay(library: str, its_logging: Any, passes_all: bool) -> None:
    its_logging.set_verbosity_warning()
    its_logging.disable_progress_bar()
    its_logging.disable_default_handler()
    logger = logging.getLogger(library)
    for handler in list(logger.handlers):
        if isinstance(handler, _Relay):
            logger.removeHandler(handler)
    logger.addHandler(_Relay(library, passes_all))


def relay_transformers() -> None:
    """Passes on errors and missing weights. The rest is advice to programmers."""
    import transformers

    _relay("transformers", transformers.logging, passes_all=False)


def relay_diffusers() -> None:
    """Passes on nearly all, since it is how a pipeline says it ignores an option."""
    import diffusers

    _relay("diffusers", diffusers.utils.logging, passes_all=True)
