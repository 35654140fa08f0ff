"""Local models on a Ray cluster: one actor for each replica, fed by the driver."""

import asyncio
import os
import signal
import site
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from markscheme import limits
from markscheme.errors import InputError, count, log, missing_extra
from markscheme.models.base import CallError, Model, Parts, Response, Role, first_line
from markscheme.models.function import PythonFunction
from markscheme.models.local import Local
from markscheme.models.providers import make_model
from markscheme.models.replica import Replica
from markscheme.schema.calls import Request

try:
    import ray
except ImportError:
    raise missing_extra("--ray", "ray") from None

PROVIDERS = ("hf", "diffusers", "clip", "vqa", "python")
PLACING_SECONDS = 300
_GRACE_SECONDS, _MOST_LOSSES, _CHUNK_BYTES = 30, 3, 32 * limits.MEGABYTE


@dataclass(frozen=True)
class Cluster:
    replicas: int
    gpus: float
    threads: int

    def make(self, spec: str, options: Mapping[str, Any], role: Role) -> Model:
        if spec.partition("/")[0] not in PROVIDERS:
            return make_model(spec, options, role)
        device = "cpu" if not self.gpus else "cuda" if self.gpus <= 1 else "auto"
        options = (
            {"device": device, **options} if not spec.startswith("python/") else options
        )
        return Remote(make_model(spec, options, role), options, self)


def _connect(address: str) -> None:
    if address not in ("local", "auto"):
        try:
            place = urlsplit(address if "://" in address else f"//{address}")
            # Ray itself would keep trying for minutes.
            socket.create_connection(
                (place.hostname or "", place.port or 0), 10
            ).close()
        except (OSError, ValueError):
            raise InputError(
                f"No Ray cluster answers at {address}. Give its HOST:PORT, or auto, or local."
            ) from None
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ending = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(
            address,
            logging_level="ERROR",
            log_to_driver=False,
            **({"include_dashboard": False} if address == "local" else {}),
        )
    except (
        Exception
    ) as error:  # versions, ports and addresses each fail in their own way
        raise InputError(f"Ray could not join {address}: {first_line(error)}") from None
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, ending)


@contextmanager
def joined(
    address: str, replicas: int | None, gpus: float | None, specs: list[str]
) -> Iterator[Cluster]:
    """By default each replica has one GPU, and the models share all there are. With none, each node has a replica."""
    if not (models := sum(spec.partition("/")[0] in PROVIDERS for spec in specs)):
        raise InputError(
            f"--ray is for {', '.join(PROVIDERS)} models, and there is none. Leave it out."
        )
    if (replicas is not None and not 1 <= replicas <= 1000) or (
        gpus is not None and not (0 <= gpus <= 1 or gpus % 1 == 0 < gpus)
    ):
        raise InputError(
            "--replicas must be from 1 to 1000, and --gpus a whole number or a fraction of 1."
        )
    ours = not ray.is_initialized()
    if ours:
        _connect(address)
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        gpus = (
            min(1, sum(node.get("GPU", 0) for node in nodes)) if gpus is None else gpus
        )
        room = sum(
            int(node.get("GPU", 0) / gpus + 1e-9) if gpus else 1 for node in nodes
        )
        if gpus and room < (replicas or 1) * models:
            raise InputError(
                f"The cluster has room for {count(room, 'replica')} with {gpus:g} GPUs each, and this needs "
                f"{(replicas or 1) * models}. Lower --replicas or --gpus, or sit and mark in two commands."
            )
        replicas = replicas or (room // models if gpus else room)
        yield Cluster(
            replicas,
            gpus,
            max(1, int(sum(node.get("CPU", 0) for node in nodes)) // replicas),
        )
    finally:
        if ours:
            ray.shutdown()


def _own_code(function: PythonFunction) -> tuple[Path, list[Path]] | None:
    """The Python files beside the function's module and in packages there, unless it is installed."""
    module = function.module
    if module.__name__ == "__main__" or not module.__file__:
        raise InputError(
            f"With --ray, {function.spec} must be in a module of its own. Move it to one."
        )
    path = Path(module.__file__).resolve()
    if any(
        path.is_relative_to(Path(place).resolve())
        for place in (*site.getsitepackages(), site.getusersitepackages())
    ):
        return None
    root = path.parents[module.__name__.count(".") + (path.stem == "__init__")]
    packages = {marker.parent for marker in root.glob("*/__init__.py")} | {
        root / module.__name__.partition(".")[0]
    }
    return root, [
        *root.glob("*.py"),
        *(file for package in packages for file in package.rglob("*.py")),
    ]


class Remote(Model):
    """It has the local model's identity, so its replies are stored and resumed as that one's would be."""

    def __init__(
        self, local: Model, options: Mapping[str, Any], cluster: Cluster
    ) -> None:
        for name in (
            "spec",
            "role",
            "name",
            "options",
            "endpoint",
            "prices",
            "tasks",
            "judge_mode",
            "in_process",
        ):
            setattr(self, name, getattr(local, name))
        self._local, self._given_options, self._cluster = local, options, cluster
        self._code = _own_code(local) if isinstance(local, PythonFunction) else None
        self._calls_per_replica = local.at_once or 1
        self.at_once = self._calls_per_replica * cluster.replicas

    def objection(self, request: Request) -> str | None:
        return self._local.objection(request)

    async def _ship(self, actor: Any, root: Path, files: list[Path]) -> str:
        folder = ""
        for path in files:
            with path.open("rb") as file:
                for _ in range(path.stat().st_size // _CHUNK_BYTES + 1):
                    folder = await actor.receive.remote(
                        path.relative_to(root).as_posix(),
                        await asyncio.to_thread(file.read, _CHUNK_BYTES),
                    )
        return folder

    async def _start(self, actor: Any) -> None:
        spec, code, local = self.spec, None, self._local
        if isinstance(local, Local) and (root := Path(local.source).resolve()).is_dir():
            files = [
                p
                for p in root.rglob("*")
                if p.is_file() and "/." not in f"/{p.relative_to(root).as_posix()}"
            ]
            there = await actor.has.remote(
                str(root), local.endpoint.removeprefix("weights ")
            )
            spec = f"{spec.partition('/')[0]}/{root if there else await self._ship(actor, root, files)}"
        elif isinstance(local, PythonFunction):
            spec, code = (
                f"python/{local.module.__name__}:{local.attribute}",
                self._code and await self._ship(actor, *self._code),
            )
        if failure := await actor.start.remote(
            spec, self._given_options, self.role, code
        ):
            raise CallError(*failure)

    async def _keep_replica(self, settled: asyncio.Event) -> None:
        """Starts one replica, and another whenever it is lost."""
        failures = 0
        while failures < _MOST_LOSSES:
            # Ray places an actor that asks for nothing at random, whatever its strategy.
            needs = {
                "num_cpus": 0,
                "num_gpus": self._cluster.gpus,
                "memory": limits.MEGABYTE,
            }
            actor = (
                ray.remote(Replica)
                .options(**needs, scheduling_strategy="SPREAD")
                .remote(self._cluster.threads)
            )
            self._actors.append(actor)
            grace = asyncio.get_running_loop().call_later(_GRACE_SECONDS, settled.set)
            try:
                theirs = await actor.version.remote()
                grace.cancel()
                self._placed.add(actor)
                if theirs != version("markscheme"):
                    raise CallError(
                        "fatal",
                        f"A worker has markscheme {theirs}. Install the driver's version on every node.",
                    )
                await self._start(actor)
                failures, self._ready[actor] = 0, asyncio.Event()
                for _ in range(self._calls_per_replica):
                    self._free.put_nowait(actor)
                settled.set()
                await self._ready[actor].wait()
                log.warning(
                    f"A replica of {self.spec} was lost. Its attempts go to the others."
                )
            except CallError as error:
                failures, self._trouble = _MOST_LOSSES, str(error)
            except ray.exceptions.RayError as error:
                said = str(error).strip().splitlines() or [type(error).__name__]
                failures, self._trouble = (
                    failures + 1,
                    f"A replica of {self.spec} could not start: {said[-1][:300]}",
                )
            self._ready.pop(actor, None)
            self._placed.discard(actor)
            ray.kill(actor)
        settled.set()

    async def open(self) -> None:
        self._actors: list[Any] = []
        self._placed: set[Any] = set()
        self._ready: dict[Any, asyncio.Event] = {}
        self._free: asyncio.Queue[Any] = asyncio.Queue()
        self._trouble = f"The cluster has had no room for {self.spec} for {PLACING_SECONDS} seconds. Free some."
        settled = [asyncio.Event() for _ in range(self._cluster.replicas)]
        self._keepers = [
            asyncio.create_task(self._keep_replica(event)) for event in settled
        ]
        for event in settled:
            await event.wait()
        if len(self._ready) < len(settled) and self._ready:
            why = f" {self._trouble}" * any(keeper.done() for keeper in self._keepers)
            log.warning(
                f"Only {len(self._ready)} of the {len(settled)} replicas of {self.spec} have started.{why}"
            )

    async def close(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(
                asyncio.gather(
                    *(actor.tidy.remote() for actor in self._ready),
                    return_exceptions=True,
                ),
                10,
            )
        for actor in self._actors:
            ray.kill(actor)

    def _note_lost(self, actor: Any) -> None:
        if actor in self._ready:
            self._ready[actor].set()

    async def _is_alive(self, actor: Any) -> bool:
        """A replica that died while idle must not count against the call that finds it so."""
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
        unplaced = 0
        while (
            not all(keeper.done() for keeper in self._keepers)
            and unplaced < PLACING_SECONDS
        ):
            try:
                async with asyncio.timeout(1):
                    actor = await self._free.get()
                if actor in self._ready and await self._is_alive(actor):
                    return actor
            except TimeoutError:
                unplaced = 0 if self._placed else unplaced + 1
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
            f"{_MOST_LOSSES} replicas of {self.spec} were lost over this one call. Is it out of memory?",
        )
