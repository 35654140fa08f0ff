"""A function or an object that a program hands over as a model."""

import dis
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from markscheme.errors import InputError
from markscheme.models.base import Model, Role, first_line
from markscheme.models.function import Function
from markscheme.models.providers import make_model
from markscheme.schema.base import digest

AnyCallable = Callable[..., Any]
PROVIDER = "callable"


class Callables:
    """The callables of one command, each under a spec of its own."""

    def __init__(self) -> None:
        self._by_spec: dict[str, AnyCallable] = {}

    def __bool__(self) -> bool:
        return bool(self._by_spec)

    def specs(self, models: Sequence[str | AnyCallable]) -> list[str]:
        """A spec for each model, whether it is named or given."""
        return [each if isinstance(each, str) else self._add(each) for each in models]

    def _add(self, function: AnyCallable) -> str:
        if not callable(function):
            raise InputError(
                "A model is 'provider/name' or a function, "
                f"not {type(function).__name__}."
            )
        named = function.func if isinstance(function, partial) else function
        name = getattr(named, "__name__", type(named).__name__).strip("<>")
        spec = f"{PROVIDER}/{name}"
        number = 1
        while self._by_spec.setdefault(spec, function) != function:
            number += 1
            spec = f"{PROVIDER}/{name}-{number}"
        return spec

    def make(self, spec: str, options: Mapping[str, Any], role: Role) -> Model:
        """The same as `make_model`, for these specs too."""
        if spec not in self._by_spec:
            return make_model(spec, options, role)
        return make_model(spec, options, role, partial(_Given, self._by_spec[spec]))


class _Given(Function):
    """A callable, which may hold weights that are still being trained."""

    keeps_state = True

    def __init__(
        self, function: AnyCallable, spec: str, options: Mapping[str, Any], role: Role
    ) -> None:
        super().__init__(spec, options, role)
        threads = self._take_threads()
        try:
            arguments = self._arguments_for(function)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{spec} cannot be used ({first_line(error)}). "
                "It must take a prompt, and each option."
            ) from None
        self._adopt(function, threads)
        self._call = partial(function, **arguments)
        self.endpoint = f"code {digest(_traits(function, depth=4))[:12]}"


def _traits(thing: Any, depth: int) -> Any:
    """What tells one callable from another: its code, and the plain values it holds.

    Two that are told apart wrongly only lose a resume. Two that are taken for one would
    share a run, so the values count too, as `label` does in `Bot(label)`.
    """
    if isinstance(thing, str | int | float):
        return repr(thing)
    if not depth:
        return None
    held: Sequence[Any] = ()
    if isinstance(thing, tuple):
        held = thing
    elif isinstance(thing, partial):
        held = [thing.func, *thing.args, *thing.keywords.items()]
    elif inspect.ismethod(thing):
        held = [thing.__func__, *_attributes(thing.__self__, thing.__func__)]
    elif inspect.isfunction(thing):
        code = thing.__code__
        held = [code.co_code.hex(), code.co_names, code.co_consts]
        held += [thing.__defaults__, *_enclosed(thing)]
    elif callable(thing) and not inspect.isbuiltin(thing):
        call = type(thing).__call__
        held = [call, *_attributes(thing, call)]
    return [_traits(each, depth - 1) for each in held] or None


def _changed_by(function: Any) -> set[str]:
    """The names that a function assigns to, such as that of a count of its calls."""
    steps = dis.get_instructions(function) if inspect.isfunction(function) else ()
    return {s.argval for s in steps if s.opname in ("STORE_DEREF", "STORE_ATTR")}


def _attributes(thing: object, method: Any) -> list[object]:
    """An object's plain attributes, less those that calling it changes."""
    changed = _changed_by(method)
    plain: list[object] = []
    for name, value in getattr(thing, "__dict__", {}).items():
        if isinstance(value, str | int | float) and name not in changed:
            plain.append(value)
    return plain


def _enclosed(function: Any) -> list[object]:
    """The values that a function takes from around it, less those that it changes."""
    changed = _changed_by(function)
    values = []
    cells = function.__closure__ or ()
    for name, cell in zip(function.__code__.co_freevars, cells, strict=True):
        # A cell is empty until its name is first given a value.
        with suppress(ValueError):
            if name not in changed:
                values.append(cell.cell_contents)
    return values
