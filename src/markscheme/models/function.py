"""`python/`, and providers that other packages add.

Either is a function from a prompt to text or an image.
"""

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
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import Any

from PIL import Image

from markscheme import images
from markscheme.errors import InputError
from markscheme.models.base import (
    CallError,
    Model,
    Parts,
    Response,
    Role,
    first_line,
    text_of,
)
from markscheme.schema.calls import Reply, Request
from markscheme.schema.prompt import Prompt

_imported_as: dict[str, str] = {}
"""By a module's name, the digest that its source had when it was last imported."""


def _in_thread(work: Callable[[], Any]) -> asyncio.Future[Any]:
    """Does the work on a new thread.

    It is a daemon, so that a function that never returns cannot keep the command
    from ending.
    """
    result: Future[Any] = Future()

    def run() -> None:
        if not result.set_running_or_notify_cancel():
            return
        try:
            result.set_result(work())
        except BaseException as error:
            if isinstance(error, Exception) and not isinstance(error, StopIteration):
                result.set_exception(error)
            else:
                # An exit or a StopIteration would break the event loop that awaits it.
                result.set_exception(RuntimeError(repr(error)))

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)


def _is_async(function: Any) -> bool:
    """Whether this is an async function, or an object with an async `__call__`."""
    if inspect.iscoroutinefunction(function):
        return True
    return inspect.iscoroutinefunction(type(function).__call__)


def _as_response(result: object) -> Response | None:
    """What a function returned, as a response. None where it is of no known kind."""
    if isinstance(result, str):
        return Response(Reply(text=str(result)))
    if isinstance(result, Image.Image):
        return Response(Reply(), images.as_png(result))
    if isinstance(result, bytes):
        return Response(Reply(), result)
    if isinstance(result, os.PathLike):
        return Response(Reply(), Path(result).read_bytes())
    return None


def as_prompt(request: Request, parts: Parts, seed: int) -> Prompt:
    """A request, with its pictures prepared, as a user's code is given it."""
    prompt = Prompt(text_of(parts))
    prompt.parts = [
        part if isinstance(part, str) else images.view(part.data) for part in parts
    ]
    prompt.system = request.system
    prompt.wants_image = request.task == "image"
    prompt.schema = request.json_schema
    prompt.id = request.item
    prompt.repeat = request.repeat
    prompt.seed = seed
    return prompt


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {first_line(error)}"


class Function(Model):
    """A model that is a Python function, plain or async."""

    tasks = frozenset({"text", "image"})
    draws_with_system = True
    _call: Callable[[Prompt], Any]

    def _adopt(self, function: Any, threads: int | None) -> None:
        """Takes this function as the model, and sets how many calls it gets at once."""
        self._call = function
        if _is_async(function):
            self.at_once = threads
            self.in_process = False
        else:
            # A plain function may hold a model that threads cannot safely share.
            self.at_once = threads or 1
            self.in_process = True

    def _take_threads(self) -> int | None:
        """Removes the option `threads`, which does not shape the replies."""
        self.whole_number("threads", least=1)
        threads: int | None = self.options.pop("threads", None)
        return threads

    def _arguments(self) -> dict[str, Any]:
        """The options that are for the user's code."""
        arguments = dict(self.options)
        arguments.pop("draw", None)
        return arguments

    def _arguments_for(self, function: Any) -> dict[str, Any]:
        """The same. Raises TypeError unless the function takes them, and a prompt."""
        arguments = self._arguments()
        signature = inspect.signature(function)
        if "seed" not in signature.parameters:
            arguments.pop("seed", None)
        signature.bind("", **arguments)
        return arguments

    def _prompt(self, request: Request, parts: Parts) -> Prompt:
        return as_prompt(request, parts, self.seed(request))

    async def send(self, request: Request, parts: Parts) -> Response:
        try:
            result = await _in_thread(lambda: self._call(self._prompt(request, parts)))
            if inspect.isawaitable(result):
                result = await result
            response = _as_response(result)
        except Exception as error:
            # The user's code may raise anything, and one item must not stop the rest.
            raise CallError(
                "rejected", f"{self.spec} raised {_described(error)}"
            ) from None
        if response is None:
            raise CallError(
                "rejected",
                f"{self.spec} returned {type(result).__name__}. "
                "Return text, a PIL image, an image's bytes or a Path.",
            )
        return response


def _import_module(name: str) -> ModuleType:
    """Imports a module by its name or its file, afresh if it has been edited."""
    if name.endswith(".py"):
        path = Path(name).expanduser().resolve(strict=True)
        folder = str(path.parent)
        name = path.stem
    else:
        path = None
        folder = str(Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    module = importlib.import_module(name)

    # In a notebook the module may have been edited since it was imported, and its old
    # code would answer.
    source = _source_digest(module, None)
    imported_source = _imported_as.setdefault(name, source)
    if imported_source != source and name != "__main__":
        module = importlib.reload(module)
        _imported_as[name] = source
    if path and Path(module.__file__ or "").resolve() != path:
        raise ImportError(f"another module is named '{name}', so rename the file")
    return module


class PythonFunction(Function):
    """The user's own function, named as `python/module:function`."""

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        module_name, _, attribute = self.name.rpartition(":")
        if not module_name or not attribute:
            raise InputError(
                f"'{spec}' must be python/module:function or python/file.py:function."
            )
        threads = self._take_threads()
        try:
            with redirect_stdout(sys.stderr):
                module = _import_module(module_name)
            function: Any = module
            for name in attribute.split("."):
                function = getattr(function, name)
            arguments = self._arguments_for(function)
        except Exception as error:
            raise InputError(
                f"{spec} cannot be used ({_described(error)}). It must name a "
                "function, importable from this folder, that takes a prompt and each "
                "option."
            ) from None
        self._adopt(function, threads)
        self._call = partial(function, **arguments)
        self.endpoint = f"source {_source_digest(module, function)}"
        self.module = module
        self.attribute = attribute


def _source_digest(module: ModuleType, function: Any) -> str:
    """A short digest of the module's code, so that edited code is another candidate.

    A notebook has no file, so there the function's own text counts, or failing that
    its bytecode.
    """
    for thing in (module, function):
        try:
            return _short_digest(inspect.getsource(thing))
        except (OSError, TypeError):
            continue
    code = getattr(function, "__code__", None)
    bytecode = (code.co_code, code.co_consts) if code else None
    return _short_digest(repr(bytecode))


def _short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


class Plugin(Function):
    """A model from a provider that another package adds.

    The entry point is called with the model's name and its options, and returns the
    function.
    """

    def __init__(
        self, spec: str, options: Mapping[str, Any], role: Role, entry: EntryPoint
    ) -> None:
        super().__init__(spec, options, role)
        threads = self._take_threads()
        try:
            make_function = entry.load()
            function = make_function(self.name, **self._arguments())
        except Exception as error:
            raise InputError(
                f"{spec} could not be set up ({_described(error)})."
            ) from None
        # The options that are left are stored.
        self.options.pop("api_key", None)
        self._adopt(function, threads)
