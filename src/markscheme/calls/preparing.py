"""A request's pictures, made ready on other threads while earlier calls are in flight."""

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


def _lower_priority() -> None:
    """These threads work ahead, so the one that sends calls and stores replies goes first."""
    if sys.platform == "linux":  # elsewhere the priority is the whole process's
        with suppress(OSError):
            os.nice(5)


class Preparer:
    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._threads = ThreadPoolExecutor(
            min(8, os.cpu_count() or 1), initializer=_lower_priority
        )
        self.stopped = False
        # The items of a group show the same figures, one after another.
        self._figure = lru_cache(16)(self._prepared)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    async def parts(self, model: Model, request: Request) -> Parts:
        if objection := model.objection(request):
            raise CallError("rejected", objection)
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, self._parts, model, request
        )

    def _parts(self, model: Model, request: Request) -> Parts:
        if self.stopped:
            return []
        # A judge's first picture is the drawing. Its others are references, which every run shows again.
        reused = [
            picture for picture in request.pictures[1:] if picture.recipe != "figure"
        ]
        return model.fit(
            [
                part if isinstance(part, str) else self._blob(part, part in reused)
                for part in request.parts
            ]
        )

    def _prepared(self, picture: Picture) -> Blob:
        return images.prepare(self._pictures.read(picture.image), picture)

    def _blob(self, picture: Picture, reused: bool) -> Blob:
        if reused and (blob := self._pictures.prepared(picture)):
            return blob
        try:
            blob = (
                self._figure(picture)
                if picture.recipe == "figure"
                else self._prepared(picture)
            )
        except images.BadImage as error:
            raise CallError("rejected", f"The image {picture.image} {error}.") from None
        if reused:
            self._pictures.keep_prepared(picture, blob)
        return blob
