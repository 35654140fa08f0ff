"""What every type here has in common."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_FIELD_SETS: dict[frozenset[str], set[str]] = {}


class Frozen(BaseModel):
    """A type that is checked when it is made, and cannot be changed afterwards."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def model_post_init(self, _: object, /) -> None:
        self._share_field_set()

    def model_copy(
        self, *, update: Mapping[str, Any] | None = None, deep: bool = False
    ) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        copy._share_field_set()
        return copy

    def _share_field_set(self) -> None:
        # pydantic gives every value its own set of the fields that were given, which
        # is larger than most values. Nothing changes a frozen one's, so they share.
        given = self.__pydantic_fields_set__
        shared = _FIELD_SETS.setdefault(frozenset(given), given)
        object.__setattr__(self, "__pydantic_fields_set__", shared)


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        # Defaults are left out, so that a new field does not change stored digests.
        return value.model_dump(mode="json", exclude_defaults=True)
    raise TypeError(f"cannot digest {type(value).__name__}")


def digest(*values: object) -> str:
    """A stable fingerprint of JSON-like values and frozen types."""
    text = json.dumps(values, sort_keys=True, separators=(",", ":"), default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()


def storable(text: str) -> str:
    """Text without the lone surrogates that JSON can carry and UTF-8 cannot."""
    if text.isascii() or not _SURROGATE.search(text):
        return text  # and not a copy, since replies are most of a run's memory
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
