"""Noticing that every call to a model fails alike, so that going on is pointless."""

import re
from collections import defaultdict

from markscheme.models.base import CallError, Model

ALIKE = 10
"""How many items must fail in one way, with no reply at all, to stop the command."""

# A word with a digit in it, such as a size or a request's id.
_PARTICULARS = re.compile(r"\b\w*\d\w*")


class Failures:
    """The calls that failed for good, by model."""

    def __init__(self) -> None:
        self._items: dict[tuple[Model, str], set[str]] = defaultdict(set)
        self._failed_before: set[tuple[Model, str]] = set()

    def expect(self, model: Model, item: str) -> None:
        """Notes that the item failed in an earlier command.

        A resumed run meets such items first, and must get past them.
        """
        self._failed_before.add((model, item))

    def are_alike(self, model: Model, item: str, error: CallError) -> bool:
        """Notes a failure, and returns whether enough items have now met its kind."""
        if (model, item) in self._failed_before:
            return False
        items = self._items[model, _PARTICULARS.sub("", str(error))]
        items.add(item)
        return len(items) >= ALIKE
