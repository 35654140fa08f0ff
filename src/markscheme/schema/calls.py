"""What is asked of a model, and what comes back."""

import base64
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from markscheme.schema.base import Frozen, storable

Ending = Literal["done", "truncated", "refused"]
Task = Literal["text", "image", "yes_no", "similarity"]
Recipe = Literal["figure", "judge", "judge-raw"]
Tokens = Annotated[int, AfterValidator(lambda count: min(max(count, 0), 1 << 40))]
ModelText = Annotated[
    str, BeforeValidator(lambda text: storable(text) if isinstance(text, str) else text)
]


class Picture(Frozen):
    """An image by content, and how to prepare it. Together they fix the bytes that are sent."""

    image: str
    recipe: Recipe = "figure"
    rotate: int = 0


class Request(Frozen):
    parts: tuple[str | Picture, ...]
    task: Task = "text"
    json_schema: dict[str, Any] | None = None
    item: str = ""
    repeat: int = 0
    retry: int = 0
    """How many unusable replies came before this request."""
    ceiling: int | None = None
    """A limit on the reply's tokens that the cost cap set. It is added after the digest is taken."""

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(part for part in self.parts if isinstance(part, Picture))


@dataclass(frozen=True, slots=True)
class Blob:
    """A prepared image."""

    mime: str
    data: bytes

    @property
    def data_url(self) -> str:
        return f"data:{self.mime};base64,{base64.b64encode(self.data).decode()}"


class Usage(Frozen):
    """Tokens. `input` includes both cache counts, and `output` includes `reasoning` and `image`."""

    input: Tokens = 0
    output: Tokens = 0
    cached: Tokens = 0
    cache_written: Tokens = 0
    reasoning: Tokens = 0
    image: Tokens = 0


class Reply(Frozen):
    text: ModelText = ""
    reasoning: ModelText = ""
    image: str | None = None
    ending: Ending = "done"
    yes: float | None = None
    """For a yes/no task, the probability of yes against no."""
    similarity: float | None = None
    usage: Usage | None = None
    served_by: ModelText | None = None
    """The model's name as the service gave it, which may be a dated snapshot."""


@dataclass(eq=False)
class Batch:
    token: str
    """Our own name for it, chosen before it is submitted."""
    service: str
    created: float
    requests: dict[str, Request]
    """By digest, in the order submitted."""
    remote: str | None = None
    missed: bool = False
    """An earlier command did not find it at the service."""
    not_ours: set[str] = field(default_factory=set)
    """Batches at the service that looked like this one and were not."""
