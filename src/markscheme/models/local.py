"""What models that run in this process have in common."""

import asyncio
import contextlib
import hashlib
import importlib.util
import re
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

# A fingerprint reads about this many pieces of each file, of this size.
_SAMPLES_PER_FILE = 256
_SAMPLE_BYTES = 1 << 16

_JOINING_SECONDS = 0.05
"""How long a call waits for others that are on their way, to go as one batch."""
_LOADING = threading.Lock()
"""Models load one at a time, as transformers imports lazily and sets global state."""
_NAMES_A_PACKAGE = (
    # "Install it with `pip install num2words`."
    re.compile(r"pip install (\w[\w-]*)"),
    # "SiglipTokenizer requires the SentencePiece library"
    re.compile(r"requires the (\w+) library"),
)


def model_files(folder: Path) -> list[Path]:
    """The files in a model's folder, in order, apart from hidden ones."""
    files = []
    for path in sorted(folder.rglob("*")):
        names = path.relative_to(folder).parts
        is_hidden = any(name.startswith(".") for name in names)
        if path.is_file() and not is_hidden:
            files.append(path)
    return files


def fingerprint(folder: Path) -> str:
    """A short digest of a model's folder, made without reading all its weights.

    It tells a checkpoint from one that was trained further in the same folder.
    """
    digest = hashlib.sha256()
    for path in model_files(folder):
        size = path.stat().st_size
        digest.update(f"{path.relative_to(folder).as_posix()}:{size}".encode())
        step = max(_SAMPLE_BYTES, size // _SAMPLES_PER_FILE)
        with path.open("rb") as file:
            for offset in range(0, size, step):
                file.seek(offset)
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:12]


def source_of(name: str) -> str:
    """A model's name on the hub, or its folder, as the libraries take it."""
    return str(Path(name).expanduser()) if name.startswith("~") else name


def _missing_package(error: ImportError) -> str | None:
    """The package that an error says is not installed, where it names one."""
    for pattern in _NAMES_A_PACKAGE:
        if found := pattern.search(str(error)):
            return found[1].lower()
    return None


def _best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if torch.backends.mps.is_available():
        return "mps"
    return "cpu"


@dataclass(frozen=True)
class Turn:
    """One call that waits for the model's thread."""

    request: Request
    parts: Parts
    given_up: threading.Event
    """Set once nobody waits for the result any more."""
    result: Future[Response]


class Local(Model):
    """A model that is loaded into this process, and computes on a thread of its own.

    A subclass sets `extra` and `package`, and implements `load` and `respond`.
    """

    in_process = True
    at_once = 1
    extra: ClassVar[str]
    """The extra of markscheme that installs what it needs."""
    package: ClassVar[str]
    """The package that it needs, beside torch."""

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        for package in ("torch", self.package):
            if not importlib.util.find_spec(package):
                raise missing_extra(spec, self.extra)
        self.prices = self.prices or {"price_call": 0}
        import torch

        self.device = str(self.options.pop("device", _best_device()))
        dtype = self.options.setdefault("dtype", self._usual_dtype())
        if not isinstance(getattr(torch, str(dtype), None), torch.dtype):
            raise InputError(
                f"{role.flag} dtype must be float32, float16 or bfloat16, "
                f"not '{dtype}'."
            )
        self.source = source_of(self.name)
        if Path(self.source).is_dir():
            self.endpoint = f"weights {fingerprint(Path(self.source))}"

    @property
    def on_cuda(self) -> bool:
        """Whether it runs on one CUDA device, or is spread over several."""
        return self.device.startswith(("cuda", "auto"))

    def _usual_dtype(self) -> str:
        if self.device == "cpu":
            # On a CPU, bfloat16 is five times slower.
            return "float32"
        return "bfloat16" if self.on_cuda else "float16"

    async def open(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[Turn] = deque()
        loop = asyncio.get_running_loop()
        try:
            await loop.run_in_executor(self._thread, self._load_alone)
        except CallError:
            raise
        except ImportError as error:
            raise CallError("fatal", self._why_not_imported(error)) from None
        except Exception as error:
            # The hub, the file system and each architecture fail in their own ways.
            raise CallError(
                "fatal",
                f"{self.spec} could not be loaded: {first_line(error)}\n"
                f"Check the name or folder, {self.role.flag} device, "
                "and for a gated model 'hf auth login'.",
            ) from None

    def _why_not_imported(self, error: ImportError) -> str:
        """What to install. Each architecture may need packages of its own."""
        if package := _missing_package(error):
            return (
                f"{self.spec} needs the package {package}, which is not installed. "
                f"Run: pip install {package}"
            )
        return (
            f"{self.spec} needs a package that is missing or broken: "
            f"{first_line(error)}\n{missing_extra(self.spec, self.extra)}"
        )

    def _load_alone(self) -> None:
        with _LOADING:
            self.load()

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def send(self, request: Request, parts: Parts) -> Response:
        turn = Turn(request, parts, threading.Event(), Future())
        self._waiting.append(turn)
        await asyncio.sleep(0 if self.at_once == 1 else _JOINING_SECONDS)
        self._thread.submit(self._serve)
        try:
            return await asyncio.wrap_future(turn.result)
        finally:
            turn.given_up.set()

    def _serve(self) -> None:
        """Answers every call that is waiting, on the model's thread."""
        taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
        # Calls that were cancelled while they waited drop out here.
        turns = [turn for turn in taken if turn.result.set_running_or_notify_cancel()]
        if len(turns) > 1:
            # A batch can fail, above all for memory, where each call alone would not.
            with contextlib.suppress(Exception):
                for turn, response in self.respond_together(turns):
                    turn.result.set_result(response)
        for turn in turns:
            if turn.result.done():
                continue
            try:
                response = self.respond(turn.request, turn.parts, turn.given_up)
                turn.result.set_result(response)
            except Exception as error:
                kind = type(error).__name__
                message = f"{self.spec} failed: {kind}: {first_line(error)}"
                turn.result.set_exception(CallError("rejected", message))

    def respond_together(
        self, turns: Sequence[Turn]
    ) -> Iterable[tuple[Turn, Response]]:
        """Answers the calls that gain from going as a batch. The rest go one by one."""
        return ()

    @abstractmethod
    def load(self) -> None:
        """Loads the weights, on the model's thread."""

    @abstractmethod
    def respond(
        self, request: Request, parts: Parts, given_up: threading.Event
    ) -> Response:
        """Answers one call on the model's thread, stopping once `given_up` is set."""
