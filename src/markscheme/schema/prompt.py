"""What a `python/` function is given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image


class Prompt(str):
    """The prompt's text, with the rest of the request as attributes."""

    parts: list[str | Image]
    """Text and pictures in reading order."""
    system: str = ""
    """The system message, which is no part of the text."""
    wants_image: bool
    schema: dict[str, Any] | None
    """For a judge, the JSON schema of the verdict."""
    id: str
    repeat: int
    seed: int
    """Fixed for each attempt, and different between attempts."""

    @property
    def text(self) -> str:
        return str(self)

    @property
    def images(self) -> list[Image]:
        return [part for part in self.parts if not isinstance(part, str)]
