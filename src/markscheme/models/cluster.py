"""Joining a Ray cluster, and sharing it out among a command's local models."""

import os
import signal
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from markscheme.errors import InputError, count, missing_extra
from markscheme.models.base import Model, Role, first_line
from markscheme.models.providers import make_model

try:
    import ray
except ImportError:
    raise missing_extra("--ray", "ray") from None

PROVIDERS = ("hf", "diffusers", "clip", "vqa", "python")
"""The providers whose models run on a cluster."""
_MOST_REPLICAS = 1000
_CONNECT_SECONDS = 10


def _runs_on_cluster(spec: str) -> bool:
    return spec.partition("/")[0] in PROVIDERS


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """Each model's share of the cluster: its replicas, and what each of them gets."""

    replicas: int
    gpus: float
    threads: int

    def make(self, spec: str, options: Mapping[str, Any], role: Role) -> Model:
        """Makes a model as `make_model` does, but a local one runs on the cluster."""
        # That module imports this one, and Ray.
        from markscheme.models.remote import Remote

        if not _runs_on_cluster(spec):
            return make_model(spec, options, role)
        if not spec.startswith("python/"):
            options = {"device": self._device(), **options}
        return Remote(make_model(spec, options, role), options, self)

    def _device(self) -> str:
        if not self.gpus:
            return "cpu"
        return "cuda" if self.gpus <= 1 else "auto"


def _check_reachable(address: str) -> None:
    """Fails quickly where nothing answers. Ray itself would keep trying for minutes."""
    url = address if "://" in address else f"//{address}"
    try:
        place = urlsplit(url)
        host_and_port = (place.hostname or "", place.port or 0)
        socket.create_connection(host_and_port, _CONNECT_SECONDS).close()
    except (OSError, ValueError):
        raise InputError(
            f"No Ray cluster answers at {address}. "
            "Give its HOST:PORT, or auto, or local."
        ) from None


def _connect(address: str) -> None:
    """Joins the cluster at this address, or with "local" starts one."""
    if address not in ("local", "auto"):
        _check_reachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    settings: dict[str, Any] = {"logging_level": "ERROR", "log_to_driver": False}
    if address == "local":
        settings["include_dashboard"] = False
    # Ray puts in a handler of its own, so the one that was there is put back.
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, **settings)
    except Exception as error:
        # Versions, ports and addresses each fail in their own way.
        raise InputError(f"Ray could not join {address}: {first_line(error)}") from None
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_terminate)


def _check_sizes(replicas: int | None, gpus: float | None) -> None:
    good_replicas = replicas is None or 1 <= replicas <= _MOST_REPLICAS
    good_gpus = gpus is None or 0 <= gpus <= 1 or (gpus > 0 and gpus % 1 == 0)
    if not (good_replicas and good_gpus):
        raise InputError(
            f"--replicas must be from 1 to {_MOST_REPLICAS}, "
            "and --gpus a whole number or a fraction of 1."
        )


def _share_out(models: int, replicas: int | None, gpus: float | None) -> Cluster:
    """Divides the cluster's living nodes among this many models."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    node_gpus = [node.get("GPU", 0) for node in nodes]
    if gpus is None:
        gpus = min(1, sum(node_gpus))
    if gpus:
        # The tiny extra keeps a fraction's rounding from costing a replica.
        room = sum(int(available / gpus + 1e-9) for available in node_gpus)
        needed = (replicas or 1) * models
        if room < needed:
            raise InputError(
                f"The cluster has room for {count(room, 'replica')} with {gpus:g} GPUs "
                f"each, and this needs {needed}. Lower --replicas or --gpus, or sit "
                "and mark in two commands."
            )
        replicas = replicas or room // models
    else:
        replicas = replicas or len(nodes)
    cpus = int(sum(node.get("CPU", 0) for node in nodes))
    return Cluster(replicas=replicas, gpus=gpus, threads=max(1, cpus // replicas))


@contextmanager
def joined(
    address: str, replicas: int | None, gpus: float | None, specs: list[str]
) -> Iterator[Cluster]:
    """Joins a cluster for the length of the block, for the local models in `specs`.

    By default each replica has one GPU, and the models share all there are. With no
    GPU, each node has a replica.
    """
    local_specs = [spec for spec in specs if _runs_on_cluster(spec)]
    if not local_specs:
        raise InputError(
            f"--ray is for {', '.join(PROVIDERS)} models, and there is none. "
            "Leave it out."
        )
    _check_sizes(replicas, gpus)
    # A connection that the user made is theirs to end.
    already_joined = ray.is_initialized()
    if not already_joined:
        _connect(address)
    try:
        yield _share_out(len(local_specs), replicas, gpus)
    finally:
        if not already_joined:
            ray.shutdown()
