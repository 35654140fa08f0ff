"""`python/`, and providers that other packages add: a function from a prompt to text or an image."""

import asyncio
import hashlib
import importlib
import importlib.util
import inspect
import os
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import redirect_stdout
from functools import partial, reduce
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import Any

from PIL import Image

from markscheme import images
from markscheme.errors import InputError
from markscheme.models.base import CallError, Model, Parts, Response, Role, first_line
from markscheme.schema.calls import Reply, Request
from markscheme.schema.prompt import Prompt

_imported_as: dict[str, str] = {}


def _in_thread(work: Callable[[], Any]) -> asyncio.Future[Any]:
    """A daemon thread, so that a function that never returns cannot keep the command from ending."""
    result: Future[Any] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except BaseException as error:
                # An exit or a StopIteration would break the event loop that awaits this.
                plain = isinstance(error, Exception) and not isinstance(
                    error, StopIteration
                )
                result.set_exception(error if plain else RuntimeError(repr(error)))

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)


class Function(Model):
    tasks = frozenset({"text", "image"})
    _call: Callable[[Prompt], Any]

    def _adopt(self, function: Any, threads: int | None) -> None:
        self._call = function
        plain = not any(
            map(inspect.iscoroutinefunction, (function, type(function).__call__))
        )
        # A plain function may hold a model that is not safe to share between threads.
        self.at_once = threads or (1 if plain else None)
        self.in_process = plain

    def _take_threads(self) -> int | None:
        self.whole_number("threads", least=1)
        threads: int | None = self.options.pop("threads", None)
        return threads

    def _prompt(self, request: Request, parts: Parts) -> Prompt:
        prompt = Prompt("\n\n".join(part for part in parts if isinstance(part, str)))
        prompt.parts = [
            part if isinstance(part, str) else images.view(part.data) for part in parts
        ]
        prompt.wants_image, prompt.schema = request.task == "image", request.json_schema
        prompt.id, prompt.repeat, prompt.seed = (
            request.item,
            request.repeat,
            self.seed(request),
        )
        return prompt

    async def send(self, request: Request, parts: Parts) -> Response:
        try:
            result = await _in_thread(lambda: self._call(self._prompt(request, parts)))
            result = await result if inspect.isawaitable(result) else result
            if isinstance(result, str):
                return Response(Reply(text=str(result)))
            if isinstance(result, Image.Image):
                return Response(
                    Reply(),
                    images.encode(
                        result.convert("RGB") if result.mode == "CMYK" else result
                    ).data,
                )
            if isinstance(result, bytes | os.PathLike):
                return Response(
                    Reply(),
                    result if isinstance(result, bytes) else Path(result).read_bytes(),
                )
        except Exception as error:  # the user's code may raise anything, and one item must not stop the rest
            raise CallError(
                "rejected",
                f"{self.spec} raised {type(error).__name__}: {first_line(error)}",
            ) from None
        kind = type(result).__name__
        raise CallError(
            "rejected",
            f"{self.spec} returned {kind}. Return text, a PIL image, an image's bytes or a Path.",
        )


def _import_module(name: str) -> ModuleType:
    if name.endswith(".py"):
        path = Path(name).expanduser().resolve(strict=True)
        folder, name = str(path.parent), path.stem
    else:
        folder, path = str(Path.cwd()), None
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    module = importlib.import_module(name)
    # In a notebook the module may have been edited since it was imported, and its old code would answer.
    source = _source_digest(module, None)
    if _imported_as.setdefault(name, source) != source and name != "__main__":
        module, _imported_as[name] = importlib.reload(module), source
    if path and Path(module.__file__ or "").resolve() != path:
        raise ImportError(f"another module is named '{name}', so rename the file")
    return module


class PythonFunction(Function):
    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        where, _, attribute = self.name.rpartition(":")
        if not where or not attribute:
            raise InputError(
                f"'{spec}' must be python/module:function or python/file.py:function."
            )
        threads = self._take_threads()
        given = {name: value for name, value in self.options.items() if name != "draw"}
        try:
            with redirect_stdout(sys.stderr):
                module = _import_module(where)
            function: Any = reduce(getattr, attribute.split("."), module)
            if "seed" not in inspect.signature(function).parameters:
                given.pop("seed", None)
            inspect.signature(function).bind("", **given)
        except Exception as error:
            raise InputError(
                f"{spec} cannot be used ({type(error).__name__}: {first_line(error)}). It must name a function, "
                "importable from this folder, that takes a prompt and each option."
            ) from None
        self._adopt(function, threads)
        self._call = partial(function, **given)
        self.endpoint = f"source {_source_digest(module, function)}"
        self.module, self.attribute = module, attribute


def _source_digest(module: ModuleType, function: Any) -> str:
    """Edited code is another candidate. A notebook has no file, so there the function's own text counts."""
    for thing in (module, function):
        try:
            return hashlib.sha256(inspect.getsource(thing).encode()).hexdigest()[:12]
        except (OSError, TypeError):
            continue
    code = getattr(function, "__code__", None)
    return hashlib.sha256(
        repr(code and (code.co_code, code.co_consts)).encode()
    ).hexdigest()[:12]


class Plugin(Function):
    """The entry point is called with the model's name and its options, and returns the function."""

    def __init__(
        self, spec: str, options: Mapping[str, Any], role: Role, entry: EntryPoint
    ) -> None:
        super().__init__(spec, options, role)
        threads = self._take_threads()
        try:
            function = entry.load()(
                self.name,
                **{name: v for name, v in self.options.items() if name != "draw"},
            )
        except Exception as error:
            raise InputError(
                f"{spec} could not be set up ({type(error).__name__}: {first_line(error)})."
            ) from None
        self.options.pop("api_key", None)
        self._adopt(function, threads)
