"""What every adapter offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from markscheme.errors import InputError
from markscheme.schema.attempts import JudgeMode, ModelConfig
from markscheme.schema.base import digest, storable
from markscheme.schema.calls import Blob, Reply, Request, Task

_PRICES = ("price_input", "price_output", "price_cached", "price_call")

Parts = Sequence[str | Blob]
Fault = Literal[
    "transient", "timeout", "rate_limit", "unreachable", "rejected", "fatal"
]


class CallError(Exception):
    """`rejected` fails this call alone, `fatal` would fail every call, and the rest may pass."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        wait: float | None = None,
        status: int | None = None,
    ) -> None:
        super().__init__(storable(message))
        self.fault, self.wait, self.status = fault, wait, status


def first_line(error: BaseException) -> str:
    return next(
        (line for line in str(error).splitlines() if line.strip()), type(error).__name__
    )[:300]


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
    in_process = False
    """It computes here, so a call has no default timeout and is not tried twice."""
    at_once: int | None = None
    """The most calls that it can take together, where that is not the user's to say."""
    draws_from_figures: ClassVar[bool] = True
    counts_tokens: ClassVar[bool] = False
    default_max_tokens: int | None = None
    least_max_tokens = 256
    """The lowest limit that a cost cap may set."""
    unready: str | None = None
    """Why no call can be made yet, though one can be planned."""
    tasks: frozenset[Task] = frozenset({"text"})
    judge_mode: JudgeMode | None = None
    """Set where the model can only mark, and in one way."""

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        self.spec, self.role = spec, role
        self.name = spec.partition("/")[2]
        self.options = dict(options)
        """What is left here once the adapter is built shapes the replies, and is stored."""
        self.endpoint = ""
        self.prices = self._take_prices()
        for alias in ("max_completion_tokens", "max_output_tokens", "max_new_tokens"):
            if alias in self.options and not spec.startswith("python/"):
                self.options["max_tokens"] = self.options.pop(alias)
        self.whole_number("max_tokens", least=1)
        self.whole_number("seed", least=0)
        if self.options.get("draw", "svg") != "svg":
            raise InputError(
                f"{role.flag} draw can only be svg. Leave it out for the model's own image output."
            )

    def _take_prices(self) -> dict[str, float]:
        prices = {
            name: self.options.pop(name) for name in _PRICES if name in self.options
        }
        for name, price in prices.items():
            if (
                isinstance(price, bool)
                or not isinstance(price, int | float)
                or price < 0
            ):
                raise InputError(
                    f"{self.role.flag} {name} must be an amount in US dollars, such as 1.25."
                )
        if set(prices) - {"price_call"} and not (
            self.counts_tokens and {"price_input", "price_output"} <= set(prices)
        ):
            both = "both price_input and price_output, or " * self.counts_tokens
            raise InputError(
                f"For {self.spec}, {self.role.flag} takes {both}price_call."
            )
        return prices

    @property
    def is_free(self) -> bool:
        return bool(self.prices) and not any(self.prices.values())

    @property
    def has_batch_api(self) -> bool:
        """Whether `--batch` sends this model's calls in batches, at half price."""
        return False

    @property
    def service(self) -> str:
        return f"{self.spec} at {self.endpoint}"

    def whole_number(self, option: str, least: int) -> None:
        value = self.options.get(option, least)
        if not isinstance(value, int) or isinstance(value, bool) or value < least:
            raise InputError(
                f"{self.role.flag} {option} must be a whole number of at least {least}, not '{value}'."
            )

    @property
    def config(self) -> ModelConfig:
        return ModelConfig(spec=self.spec, endpoint=self.endpoint, options=self.options)

    def digest(self, request: Request) -> str:
        return digest(self.config, request)

    def seed(self, request: Request) -> int:
        """Fixed by the attempt alone, so that order and resuming change nothing."""
        return int(
            digest(
                self.options.get("seed", 0), request.item, request.repeat, request.retry
            )[:8],
            16,
        )

    def objection(self, request: Request) -> str | None:
        """Why the model cannot take this request on, and what to do about it."""
        if request.task == "image" and "image" not in self.tasks:
            return f"{self.spec} has no image output. Add --model-option draw=svg to have it draw in SVG."
        if request.task not in self.tasks:
            return f"{self.spec} only draws. Add --only format=drawing, or choose another model."
        if request.task == "image" and request.pictures and not self.draws_from_figures:
            return (
                f"{self.spec} cannot be shown figures when it draws. Add --no-images."
            )
        return None

    def fit(self, parts: Parts) -> Parts:
        """The prepared parts, brought within the service's limits."""
        return parts

    async def open(self) -> None:  # noqa: B027
        """Called once before the first call, and not at all where every reply is already stored."""

    async def close(self) -> None:  # noqa: B027
        """Called once, if `open` was."""

    @abstractmethod
    async def send(self, request: Request, parts: Parts) -> Response:
        """One try at one call. `parts` is the request's, with its pictures prepared. Raises CallError."""
