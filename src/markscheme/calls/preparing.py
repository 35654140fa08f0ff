"""A request's pictures, made ready on other threads while earlier calls are out."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache

from markscheme import images
from markscheme.models.base import CallError, Model, Parts
from markscheme.schema.calls import Blob, Picture, Request
from markscheme.store.pictures import Pictures
from markscheme.threads import thread_count

_NICENESS = 5
"""How far the threads' priority is lowered."""
_FIGURES_REMEMBERED = 16
"""The items of a group show the same figures, one after another."""


def _lower_priority() -> None:
    """Lets the thread that sends calls and stores replies go before this one."""
    if sys.platform == "linux":  # elsewhere the priority is the whole process's
        with suppress(OSError):
            os.nice(_NICENESS)


class Preparer:
    """Turns the pictures that requests name into the bytes that models are sent."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._threads = ThreadPoolExecutor(thread_count(), initializer=_lower_priority)
        self.stopped = False
        """No more calls will be made, so the work that is queued can be skipped."""
        self._prepare_figure = lru_cache(_FIGURES_REMEMBERED)(self._prepare)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    async def parts(self, model: Model, request: Request) -> Parts:
        """The request's parts, ready for this model. Raises CallError."""
        if objection := model.objection(request):
            raise CallError("rejected", objection)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._parts, model, request)

    def _parts(self, model: Model, request: Request) -> Parts:
        if self.stopped:
            return []
        # A judge's first picture is the drawing. Its others are references, which
        # every run shows again.
        references = [
            picture for picture in request.pictures[1:] if picture.recipe != "figure"
        ]
        parts: list[str | Blob] = []
        for part in request.parts:
            if isinstance(part, str):
                parts.append(part)
            else:
                parts.append(self._blob(part, is_reference=part in references))
        return model.fit(parts)

    def _prepare(self, picture: Picture) -> Blob:
        return images.prepare(self._pictures.read(picture.image), picture)

    def _blob(self, picture: Picture, is_reference: bool) -> Blob:
        """One picture's bytes. A reference is prepared once, and kept in the folder."""
        if is_reference:
            if kept := self._pictures.prepared(picture):
                return kept
        prepare = self._prepare_figure if picture.recipe == "figure" else self._prepare
        try:
            blob = prepare(picture)
        except images.BadImage as error:
            raise CallError("rejected", f"The image {picture.image} {error}.") from None
        if is_reference:
            self._pictures.keep_prepared(picture, blob)
        return blob
