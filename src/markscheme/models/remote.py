"""A local model on a Ray cluster: one actor for each replica, fed by the driver."""

import asyncio
import site
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray

from markscheme import limits
from markscheme.errors import InputError, log
from markscheme.models.base import QUOTED_CHARS, CallError, Model, Parts, Response
from markscheme.models.cluster import Cluster
from markscheme.models.function import PythonFunction
from markscheme.models.local import Local, model_files
from markscheme.models.replica import Replica
from markscheme.schema.calls import Request

PLACING_SECONDS = 300
"""How long a call waits while the cluster has room for no replica at all."""
_GRACE_SECONDS = 30
"""How long opening waits for a replica to be placed, before it goes on without."""
_TIDYING_SECONDS = 10
"""How long closing waits for the replicas to delete the files that they were sent."""
_MOST_LOSSES = 3
"""How many replicas may be lost over one call, or fail to start in a row."""
_CHUNK_BYTES = 32 * limits.MEGABYTE
"""Files are sent to a worker in pieces of this size."""


def _own_code(function: PythonFunction) -> tuple[Path, list[Path]] | None:
    """The folder that the function is imported from, and its files for the workers.

    Those are the Python files in the folder and in its packages. Returns None where
    the function is installed, and so is on the workers already.
    """
    module = function.module
    if module.__name__ == "__main__" or not module.__file__:
        raise InputError(
            f"With --ray, {function.spec} must be in a module of its own. "
            "Move it to one."
        )
    path = Path(module.__file__).resolve()
    for place in (*site.getsitepackages(), site.getusersitepackages()):
        if path.is_relative_to(Path(place).resolve()):
            return None

    depth = module.__name__.count(".")
    if path.stem == "__init__":
        depth += 1
    root = path.parents[depth]
    packages = {marker.parent for marker in root.glob("*/__init__.py")}
    # The function's own package counts even if it has no __init__.py.
    packages.add(root / module.__name__.partition(".")[0])
    files = list(root.glob("*.py"))
    for package in packages:
        files.extend(package.rglob("*.py"))
    return root, files


async def _ship(actor: Any, root: Path, files: list[Path]) -> str:
    """Copies files under `root` to an actor's machine. Returns their folder there."""
    folder = ""
    for path in files:
        name = path.relative_to(root).as_posix()
        with path.open("rb") as file:
            # Even an empty file takes one piece.
            pieces = path.stat().st_size // _CHUNK_BYTES + 1
            for _ in range(pieces):
                piece = await asyncio.to_thread(file.read, _CHUNK_BYTES)
                folder = await actor.receive.remote(name, piece)
    return folder


def _last_line(error: Exception) -> str:
    """The last line of one of Ray's errors, which is where it gives the cause."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[-1][:QUOTED_CHARS]


class Remote(Model):
    """A model that forwards its calls to replicas of a local one.

    It has the local model's identity, so its replies are stored and resumed as that
    one's would be.
    """

    def __init__(
        self, local: Model, options: Mapping[str, Any], cluster: Cluster
    ) -> None:
        self.spec = local.spec
        self.role = local.role
        self.name = local.name
        self.options = local.options
        self.endpoint = local.endpoint
        self.prices = local.prices
        self.tasks = local.tasks
        self.judge_mode = local.judge_mode
        self.in_process = local.in_process
        self._local = local
        self._given_options = options
        self._cluster = cluster
        self._code = _own_code(local) if isinstance(local, PythonFunction) else None
        self._calls_per_replica = local.at_once or 1
        self.at_once = self._calls_per_replica * cluster.replicas

    @property
    def sees_pictures(self) -> bool:
        return self._local.sees_pictures

    def objection(self, request: Request) -> str | None:
        return self._local.objection(request)

    async def _weights_on(self, actor: Any, folder: Path) -> str:
        """The folder of weights on the actor's machine, sent if it is not there."""
        files = model_files(folder)
        fingerprint = self._local.endpoint.removeprefix("weights ")
        if await actor.has.remote(str(folder), fingerprint):
            return str(folder)
        return await _ship(actor, folder, files)

    async def _start(self, actor: Any) -> None:
        """Sends the actor the weights or code that it lacks, and has it load them."""
        local = self._local
        spec = self.spec
        code_folder = None
        if isinstance(local, Local):
            folder = Path(local.source).resolve()
            if folder.is_dir():
                provider = spec.partition("/")[0]
                spec = f"{provider}/{await self._weights_on(actor, folder)}"
        elif isinstance(local, PythonFunction):
            spec = f"python/{local.module.__name__}:{local.attribute}"
            if self._code:
                code_folder = await _ship(actor, *self._code)
        options = self._given_options
        failure = await actor.start.remote(spec, options, self.role, code_folder)
        if failure:
            raise CallError(*failure)

    def _new_actor(self) -> Any:
        """Asks Ray for an actor, which it places when there is room."""
        placement = ray.remote(Replica).options(
            num_cpus=0,
            num_gpus=self._cluster.gpus,
            # Ray places an actor that asks for nothing at random, whatever its
            # strategy.
            memory=limits.MEGABYTE,
            scheduling_strategy="SPREAD",
        )
        return placement.remote(self._cluster.threads)

    async def _keep_replica(self, settled: asyncio.Event) -> None:
        """Starts one replica, and another whenever it is lost.

        It sets `settled` once `open` need not wait for this replica any longer.
        """
        failures = 0
        while failures < _MOST_LOSSES:
            actor = self._new_actor()
            self._actors.append(actor)
            grace = asyncio.get_running_loop().call_later(_GRACE_SECONDS, settled.set)
            try:
                # The first answer comes only once the actor is placed.
                worker_version = await actor.version.remote()
                grace.cancel()
                self._placed.add(actor)
                if worker_version != version("markscheme"):
                    raise CallError(
                        "fatal",
                        f"A worker has markscheme {worker_version}. "
                        "Install the driver's version on every node.",
                    )
                await self._start(actor)
                failures = 0
                await self._serve_until_lost(actor, settled)
            except CallError as error:
                # Another actor would fail in the same way.
                failures = _MOST_LOSSES
                self._trouble = str(error)
            except ray.exceptions.RayError as error:
                failures += 1
                why = _last_line(error)
                self._trouble = f"A replica of {self.spec} could not start: {why}"
            self._ready.pop(actor, None)
            self._placed.discard(actor)
            ray.kill(actor)
        settled.set()

    async def _serve_until_lost(self, actor: Any, settled: asyncio.Event) -> None:
        """Offers a started replica to the calls, and returns when it is lost."""
        lost = asyncio.Event()
        self._ready[actor] = lost
        for _ in range(self._calls_per_replica):
            self._free.put_nowait(actor)
        settled.set()
        await lost.wait()
        log.warning(
            f"A replica of {self.spec} was lost. Its attempts go to the others."
        )

    async def open(self) -> None:
        self._actors: list[Any] = []
        """Every actor that was ever asked for."""
        self._placed: set[Any] = set()
        """Those that have a machine, though they may still be loading."""
        self._ready: dict[Any, asyncio.Event] = {}
        """Those that take calls, each with the event that is set when it is lost."""
        self._free: asyncio.Queue[Any] = asyncio.Queue()
        """An actor is in here once for each further call that it can take."""
        self._trouble = (
            f"The cluster has had no room for {self.spec} for {PLACING_SECONDS} "
            "seconds. Free some."
        )
        """What to tell the user if no replica is left."""
        wanted = self._cluster.replicas
        settled = [asyncio.Event() for _ in range(wanted)]
        self._keepers = [
            asyncio.create_task(self._keep_replica(event)) for event in settled
        ]
        for event in settled:
            await event.wait()
        started = len(self._ready)
        if 0 < started < wanted:
            warning = (
                f"Only {started} of the {wanted} replicas of {self.spec} have started."
            )
            if any(keeper.done() for keeper in self._keepers):
                warning += f" {self._trouble}"
            log.warning(warning)

    async def close(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        with suppress(TimeoutError):
            tidying = [actor.tidy.remote() for actor in self._ready]
            all_tidied = asyncio.gather(*tidying, return_exceptions=True)
            await asyncio.wait_for(all_tidied, _TIDYING_SECONDS)
        for actor in self._actors:
            ray.kill(actor)

    def _note_lost(self, actor: Any) -> None:
        """Tells the actor's keeper to replace it."""
        if actor in self._ready:
            self._ready[actor].set()

    async def _is_alive(self, actor: Any) -> bool:
        """Whether the actor answers a ping.

        A replica that died while idle must not count against the call that finds it
        so.
        """
        try:
            await actor.ping.remote()
        except ray.exceptions.RayError:
            self._note_lost(actor)
            return False
        except asyncio.CancelledError:
            self._free.put_nowait(actor)
            raise
        return True

    async def _take_replica(self) -> Any:
        """Waits for a free replica. Raises CallError where none is going to come."""
        seconds_unplaced = 0
        while seconds_unplaced < PLACING_SECONDS:
            if all(keeper.done() for keeper in self._keepers):
                break
            try:
                async with asyncio.timeout(1):
                    actor = await self._free.get()
                if actor in self._ready and await self._is_alive(actor):
                    return actor
            except TimeoutError:
                if self._placed:
                    seconds_unplaced = 0
                else:
                    seconds_unplaced += 1
        raise CallError("fatal", self._trouble)

    async def send(self, request: Request, parts: Parts) -> Response:
        for _ in range(_MOST_LOSSES):
            actor = await self._take_replica()
            call = actor.send.remote(request, parts)
            try:
                result = await call
            except asyncio.CancelledError:
                ray.cancel(call)
                raise
            except ray.exceptions.RayError:
                self._note_lost(actor)
                continue
            finally:
                self._free.put_nowait(actor)
            if isinstance(result, Response):
                return result
            raise CallError(*result)
        raise CallError(
            "rejected",
            f"{_MOST_LOSSES} replicas of {self.spec} were lost over this one call. "
            "Is it out of memory?",
        )
