"""What every type here has in common."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """A type that is checked when it is made, and cannot be changed afterwards."""

    model_config = ConfigDict(frozen=True, extra="forbid")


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
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
