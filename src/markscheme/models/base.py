"""What every adapter offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from markscheme.errors import InputError
from markscheme.schema.base import digest
from markscheme.schema.calls import Blob, Reply, Request, Task
from markscheme.schema.marks import Agent

Parts = Sequence[str | Blob]
Fault = Literal["transient", "timeout", "rate_limit", "unreachable", "rejected", "fatal"]


class CallError(Exception):
    """`rejected` fails this call alone, `fatal` would fail every call, and the rest may pass."""

    def __init__(self, fault: Fault, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.fault, self.wait = fault, wait


@dataclass(frozen=True)
class Response:
    reply: Reply
    image: bytes | None = None


@dataclass(frozen=True)
class Role:
    """Whose model it is, which decides the flag that messages name."""

    name: Literal["model", "judge"]
    repeats: int = 1

    @property
    def flag(self) -> str:
        return f"--{self.name}-option"


class Model(ABC):
    in_process: ClassVar[bool] = False
    tasks: frozenset[Task] = frozenset({"text"})

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        self.spec, self.role = spec, role
        self.name = spec.partition("/")[2]
        self.options = dict(options)
        """What is left here once the adapter is built shapes the replies, and is stored."""
        self.endpoint = ""
        self.whole_number("max_tokens", least=1)
        self.whole_number("seed", least=0)

    def whole_number(self, option: str, least: int) -> None:
        value = self.options.get(option, least)
        if not isinstance(value, int) or isinstance(value, bool) or value < least:
            raise InputError(f"{self.role.flag} {option} must be a whole number of at least {least}, not '{value}'.")

    @property
    def agent(self) -> Agent:
        return Agent(spec=self.spec, endpoint=self.endpoint, options=self.options)

    def digest(self, request: Request) -> str:
        return digest(self.agent, request)

    def cannot(self, task: Task, item: str) -> str:
        """Why the model cannot take this on, and what to do."""
        if task == "image":
            return f"{item} asks for a drawing, and {self.spec} does not draw. Give drawings with --answers."
        return f"{self.spec} cannot give the {'text' if task == 'text' else 'probabilities'} that {item} needs."

    async def open(self) -> None:  # noqa: B027
        """Called once before the first call, and not at all where every reply is already stored."""

    async def close(self) -> None:  # noqa: B027
        """Called once, if `open` was."""

    @abstractmethod
    async def send(self, request: Request, parts: Parts) -> Response:
        """One try at one call. `parts` is the request's, with its pictures prepared. Raises CallError."""
