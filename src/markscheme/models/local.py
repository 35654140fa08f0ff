"""What models that run in this process have in common."""

import asyncio
import contextlib
import hashlib
import importlib.util
import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from markscheme.errors import InputError, missing_extra
from markscheme.models.base import CallError, Model, Parts, Response, Role, first_line
from markscheme.schema.calls import Request

_SAMPLE_BYTES = 1 << 16
_LOADING = threading.Lock()
"""transformers imports lazily and sets global state while it loads, so two models cannot load at once."""


def fingerprint(folder: Path) -> str:
    """Tells a checkpoint from one trained further in the same folder, without reading all its weights."""
    found = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(
            part.startswith(".") for part in path.relative_to(folder).parts
        ):
            size = path.stat().st_size
            found.update(f"{path.relative_to(folder).as_posix()}:{size}".encode())
            with path.open("rb") as file:
                for offset in range(0, size, max(_SAMPLE_BYTES, size // 256)):
                    file.seek(offset)
                    found.update(file.read(_SAMPLE_BYTES))
    return found.hexdigest()[:12]


@dataclass(frozen=True)
class Turn:
    request: Request
    parts: Parts
    given_up: threading.Event
    result: Future[Response]


class Local(Model):
    in_process = True
    at_once = 1
    extra: ClassVar[str]
    package: ClassVar[str]

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        if not all(importlib.util.find_spec(name) for name in ("torch", self.package)):
            raise missing_extra(spec, self.extra)
        self.prices = self.prices or {"price_call": 0}
        import torch

        best = (
            "cuda"
            if torch.cuda.is_available()
            else "mps"
            if torch.backends.mps.is_available()
            else "cpu"
        )
        self.device = str(self.options.pop("device", best))
        # On a CPU, bfloat16 is five times slower.
        half = "bfloat16" if self.device.startswith(("cuda", "auto")) else "float16"
        dtype = self.options.setdefault(
            "dtype", "float32" if self.device == "cpu" else half
        )
        if not isinstance(getattr(torch, str(dtype), None), torch.dtype):
            raise InputError(
                f"{role.flag} dtype must be float32, float16 or bfloat16, not '{dtype}'."
            )
        self.source = (
            str(Path(self.name).expanduser())
            if self.name.startswith("~")
            else self.name
        )
        if Path(self.source).is_dir():
            self.endpoint = f"weights {fingerprint(Path(self.source))}"

    async def open(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[Turn] = deque()
        try:
            await asyncio.get_running_loop().run_in_executor(
                self._thread, self._load_alone
            )
        except CallError:
            raise
        except Exception as error:  # the hub, the file system and each architecture fail in their own ways
            raise CallError(
                "fatal",
                f"{self.spec} could not be loaded: {first_line(error)}\nCheck the name or folder, "
                f"{self.role.flag} device, and for a gated model 'hf auth login'.",
            ) from None

    def _load_alone(self) -> None:
        with _LOADING:
            self.load()

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def send(self, request: Request, parts: Parts) -> Response:
        turn = Turn(request, parts, threading.Event(), Future())
        self._waiting.append(turn)
        # Calls that are already on their way get the moment that they need to join this one.
        await asyncio.sleep(0.05 if self.at_once != 1 else 0)
        self._thread.submit(self._serve)
        try:
            return await asyncio.wrap_future(turn.result)
        finally:
            turn.given_up.set()

    def _serve(self) -> None:
        turns = [self._waiting.popleft() for _ in range(len(self._waiting))]
        turns = [turn for turn in turns if turn.result.set_running_or_notify_cancel()]
        if len(turns) > 1:
            # A batch can fail, above all for memory, where each call alone would not.
            with contextlib.suppress(Exception):
                for turn, response in self.respond_together(turns):
                    turn.result.set_result(response)
        for turn in (turn for turn in turns if not turn.result.done()):
            try:
                turn.result.set_result(
                    self.respond(turn.request, turn.parts, turn.given_up)
                )
            except Exception as error:
                turn.result.set_exception(
                    CallError(
                        "rejected",
                        f"{self.spec} failed: {type(error).__name__}: {first_line(error)}",
                    )
                )

    def respond_together(
        self, turns: Sequence[Turn]
    ) -> Iterable[tuple[Turn, Response]]:
        """Answers those calls that gain from going as a batch. The rest go one by one."""
        return ()

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def respond(
        self, request: Request, parts: Parts, given_up: threading.Event
    ) -> Response:
        """Runs in the model's own thread, and stops early once `given_up` is set."""
