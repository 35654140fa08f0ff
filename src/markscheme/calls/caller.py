"""Gets the reply to a request: from the folder if it is there, or else from the model, and then stores it."""

import asyncio
import contextlib
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from markscheme import images
from markscheme.calls import pacing
from markscheme.calls.pacing import Gate
from markscheme.models.base import CallError, Model, Parts, Response
from markscheme.schema.calls import Blob, Picture, Reply, Request
from markscheme.store.folder import Marker, Run, Store

DEFAULT_TIMEOUT = 240.0


class NotNow(Exception):
    """The call was not made, and the attempt stays as it was."""


@dataclass(frozen=True)
class Account:
    """Whom a call is made for."""

    model: Model
    run: Run
    marker: Marker | None = None


class Caller:
    def __init__(self, store: Store, concurrency: int, timeout: float | None) -> None:
        self.store, self.concurrency, self._timeout = store, concurrency, timeout
        self.made: set[str] = set()
        """Digests of the requests that this command has paid for."""
        self.stopped: str | None = None
        self._stopping = asyncio.Event()
        self._gates: dict[object, Gate] = {}
        self._opening: dict[Model, asyncio.Task[None]] = {}
        self._under_way: dict[str, asyncio.Event] = {}
        self._threads = ThreadPoolExecutor(min(8, os.cpu_count() or 1))

    def stop(self, why: str) -> None:
        """No further call starts. Those in flight finish and are stored."""
        self.stopped = self.stopped or why
        self._stopping.set()

    async def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for model, opening in self._opening.items():
            if not opening.cancel() and not opening.cancelled() and opening.exception() is None:
                await model.close()

    async def ask(self, account: Account, request: Request) -> Reply:
        """Raises CallError where this call fails for good, and NotNow where the command is stopping."""
        name = account.model.digest(request)
        while twin := self._under_way.get(name):
            await twin.wait()
        if (stored := self.store.reply(name, account.run)) is not None:
            return stored
        done = self._under_way[name] = asyncio.Event()
        try:
            return await self.fetch(account, request, name)
        except CallError as error:
            if error.fault != "fatal":
                raise
            self.stop(str(error))
            raise NotNow from None
        finally:
            del self._under_way[name]
            done.set()

    def _check(self) -> None:
        if self.stopped:
            raise NotNow

    async def opened(self, model: Model) -> None:
        if model not in self._opening:
            self._opening[model] = asyncio.create_task(model.open())
        await asyncio.shield(self._opening[model])

    async def prepared(self, model: Model, request: Request) -> Parts:
        def prepare() -> Parts:
            if self.stopped:
                return []
            return model.fit([self._blob(part) if isinstance(part, Picture) else part for part in request.parts])

        return await asyncio.get_running_loop().run_in_executor(self._threads, prepare)

    def _blob(self, picture: Picture) -> Blob:
        try:
            return images.prepare(self.store.pictures.read(picture.image), picture)
        except images.BadImage as error:
            raise CallError("rejected", f"The image {picture.image} in {self.store.folder} {error}.") from None

    async def fetch(self, account: Account, request: Request, name: str) -> Reply:
        model = account.model
        self._check()
        if objection := model.objection(request):
            raise CallError("rejected", objection)
        parts = await self.prepared(model, request)
        self._check()
        await self.opened(model)
        # Models in this process share the machine, so they take turns.
        place = "process" if model.at_once == 1 else model if model.at_once else model.endpoint or model.spec
        gate = self._gates.setdefault(place, Gate(model.at_once or self.concurrency))
        began = time.monotonic()
        tries: Counter[str] = Counter()
        while True:
            async with gate:
                self._check()
                sent = time.monotonic()
                try:
                    response = await self._send(model, request, parts)
                except CallError as error:
                    failure = error
                    if error.fault == "rate_limit":
                        gate.throttled(sent)
                    elif error.fault == "fatal":
                        self.stop(str(error))
                else:
                    gate.succeeded()
                    return self.keep(account, name, response)
            tries[failure.fault] += 1
            self._give_up_if_due(model, failure, tries[failure.fault], gate, began)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), pacing.pause(failure, tries.total()))

    def _give_up_if_due(self, model: Model, error: CallError, tries: int, gate: Gate, began: float) -> None:
        if (error.wait or 0) > pacing.LONGEST_HINT:
            raise CallError("fatal", f"{model.spec} asks for a wait of {(error.wait or 0) / 60:.0f} minutes. {error}")
        if error.fault == "unreachable" and gate.last_success is None and tries >= 2:
            raise CallError("fatal", str(error))
        if tries >= (1 if model.in_process else pacing.TRIES[error.fault]):
            down = error.fault == "unreachable" and (gate.last_success or 0) < began
            raise CallError("fatal", str(error)) if down else error

    async def _send(self, model: Model, request: Request, parts: Parts) -> Response:
        seconds = self._timeout or (None if model.in_process else DEFAULT_TIMEOUT)
        try:
            async with asyncio.timeout(seconds):
                return await model.send(request, parts)
        except TimeoutError:
            raise CallError(
                "timeout", f"{model.spec} gave no reply in {seconds:g} s. Raise --timeout if it is slow."
            ) from None

    def keep(self, account: Account, name: str, response: Response) -> Reply:
        reply = response.reply
        if response.image is not None:
            reply = reply.model_copy(update={"image": self.store.pictures.add(response.image, only_copy=True)})
        self.store.add_reply(name, account.run, account.marker, account.model.spec, reply, None)
        self.made.add(name)
        return reply
