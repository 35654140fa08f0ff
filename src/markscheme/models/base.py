"""What every adapter offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from markscheme.errors import InputError
from markscheme.schema.attempts import JudgeMode, ModelConfig
from markscheme.schema.base import digest, storable
from markscheme.schema.calls import Blob, Reply, Request, Task

YES_NO_TOKENS = 16
"""The limit on a reply of which only the first word is read."""
QUOTED_CHARS = 300
"""The most of an error's own words that a message quotes."""

_PRICES = ("price_input", "price_output", "price_cached", "price_call")
_SYSTEM_OPTIONS = {"system", "system_message", "system_instruction", "instructions"}
_MAX_TOKENS_ALIASES = ("max_completion_tokens", "max_output_tokens", "max_new_tokens")

Parts = Sequence[str | Blob]
"""A request's text and prepared pictures, in order."""
Fault = Literal[
    "transient", "broken", "timeout", "rate_limit", "unreachable", "rejected", "fatal"
]
"""`rejected` fails one call, `fatal` would fail every call, and the rest may pass.

`broken` is a reply that is paid for and cannot be used.
"""


class CallError(Exception):
    """A call that failed.

    `wait` is the seconds that the service asked for before another try. `status` is
    the HTTP status, given only where something was not found.
    """

    def __init__(
        self,
        fault: Fault,
        message: str,
        wait: float | None = None,
        status: int | None = None,
    ) -> None:
        super().__init__(storable(message))
        self.fault = fault
        self.wait = wait
        self.status = status
        self.billed: Reply | None = None
        """What came all the same, where the service will charge for the call."""


def first_line(error: BaseException) -> str:
    """The first line of an error's message, or the name of its class if it has none."""
    for line in str(error).splitlines():
        if line.strip():
            return line[:QUOTED_CHARS]
    return type(error).__name__[:QUOTED_CHARS]


def text_of(parts: Parts) -> str:
    """The text of a prompt, without its pictures."""
    return "\n\n".join(part for part in parts if isinstance(part, str))


@dataclass(frozen=True)
class Response:
    """A model's reply, with the bytes of its drawing if it made one."""

    reply: Reply
    image: bytes | None = None


@dataclass(frozen=True)
class Role:
    """Whether a model sits or judges, which decides the flag that messages name."""

    name: Literal["model", "judge"]
    repeats: int = 1

    @property
    def flag(self) -> str:
        return f"--{self.name}-option"


class Model(ABC):
    """An adapter: one model with its options, and the way to call it."""

    in_process = False
    """It computes here, so a call has no default timeout and is not tried twice."""
    at_once: int | None = None
    """The most calls that it can take together, where that is not the user's to say."""
    draws_from_figures: ClassVar[bool] = True
    """It can be shown pictures when it draws."""
    draws_with_system: ClassVar[bool] = False
    """It can be sent a system message when it draws."""
    counts_tokens: ClassVar[bool] = False
    """It can be priced by the token."""
    default_max_tokens: int | None = None
    """The limit that is sent where the service requires one and the user set none."""
    least_max_tokens = 256
    """The lowest limit that a cost cap may set."""
    unready: str | None = None
    """Why no call can be made yet, though one can be planned."""
    recorded_endpoint: str | None = None
    """What stands for `endpoint` in a folder that knows it by an older form."""
    keeps_state = False
    """Its replies may change with nothing to show it, so no run borrows another's."""
    tasks: frozenset[Task] = frozenset({"text"})
    judge_mode: JudgeMode | None = None
    """Set where the model can only mark, and in one way."""

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        self.spec = spec
        self.role = role
        self.name = spec.partition("/")[2]
        self.options = dict(options)
        """The options that shape the replies, which are stored with them.

        An adapter removes the others, such as keys and prices, while it is built.
        """
        self.endpoint = ""
        self.prices = self._take_prices()
        # A user's function gets its options under the names that they were given.
        if not spec.startswith("python/"):
            for alias in _MAX_TOKENS_ALIASES:
                if alias in self.options:
                    self.options["max_tokens"] = self.options.pop(alias)
        self.whole_number("max_tokens", least=1)
        self.whole_number("seed", least=0)
        if self.options.get("draw", "svg") != "svg":
            raise InputError(
                f"{role.flag} draw can only be svg. "
                "Leave it out for the model's own image output."
            )

    def _take_prices(self) -> dict[str, float]:
        """Removes the prices from the options, checks them and returns them."""
        flag = self.role.flag
        prices: dict[str, float] = {}
        for name in _PRICES:
            if name not in self.options:
                continue
            price = self.options.pop(name)
            is_number = isinstance(price, int | float) and not isinstance(price, bool)
            if not is_number or price < 0:
                raise InputError(
                    f"{flag} {name} must be an amount in US dollars, such as 1.25."
                )
            prices[name] = price

        by_token = prices.keys() - {"price_call"}
        if by_token and not self.counts_tokens:
            raise InputError(f"For {self.spec}, {flag} takes price_call.")
        if by_token and not by_token >= {"price_input", "price_output"}:
            raise InputError(
                f"For {self.spec}, {flag} takes both price_input and price_output, "
                "or price_call."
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
    def sees_pictures(self) -> bool:
        """False where it is known to read only text. Finding out can take a moment."""
        return True

    @property
    def service(self) -> str:
        """The model and its address, under which its batches are recorded."""
        return f"{self.spec} at {self.config.endpoint}"

    def whole_number(self, option: str, least: int) -> None:
        """Raises InputError if the option is not a whole number from `least` up."""
        value = self.options.get(option, least)
        if not isinstance(value, int) or isinstance(value, bool) or value < least:
            raise InputError(
                f"{self.role.flag} {option} must be a whole number of at least "
                f"{least}, not '{value}'."
            )

    @property
    def config(self) -> ModelConfig:
        """All that tells this model from another."""
        endpoint = self.recorded_endpoint or self.endpoint
        return ModelConfig(spec=self.spec, endpoint=endpoint, options=self.options)

    def digest(self, request: Request) -> str:
        """The name under which this model's reply to the request is stored."""
        return digest(self.config, request)

    def seed(self, request: Request) -> int:
        """A 32-bit seed fixed by the attempt, so order and resuming change nothing."""
        given = self.options.get("seed", 0)
        hex_digits = digest(given, request.item, request.repeat, request.retry)
        return int(hex_digits[:8], 16)

    def objection(self, request: Request) -> str | None:
        """Why the model cannot take this request on, and what to do about it."""
        if request.task == "image" and "image" not in self.tasks:
            return (
                f"{self.spec} has no image output. "
                "Add --model-option draw=svg to have it draw in SVG."
            )
        if request.task not in self.tasks:
            return (
                f"{self.spec} only draws. "
                "Add --only format=drawing, or choose another model."
            )
        if request.task == "image" and request.pictures and not self.draws_from_figures:
            return (
                f"{self.spec} cannot be shown figures when it draws. Add --no-images."
            )
        if request.task == "image" and request.system and not self.draws_with_system:
            return (
                f"{self.spec} takes no system message when it draws. "
                "Put those words in a template, and give that to --prompt."
            )
        if request.system and self.options.keys() & _SYSTEM_OPTIONS:
            return f"{self.spec} has a system message among its options. Give only one."
        if request.pictures and not self.sees_pictures:
            return (
                f"{self.spec} reads only text, so it cannot be shown figures. "
                "Add --no-images, or choose a model that sees pictures."
            )
        return None

    def fit(self, parts: Parts) -> Parts:
        """The prepared parts, brought within the service's limits."""
        return parts

    async def open(self) -> None:  # noqa: B027
        """Gets ready for the first call. It is skipped where every reply is stored."""

    async def close(self) -> None:  # noqa: B027
        """Lets go of what `open` took. It is called once, if `open` was."""

    @abstractmethod
    async def send(self, request: Request, parts: Parts) -> Response:
        """Makes one try at one call, or raises CallError.

        `parts` is the request's, with its pictures prepared.
        """
