"""What a call costs, and what it could cost before it is made."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from markscheme.models.base import YES_NO_TOKENS, Model
from markscheme.schema.calls import Request, Usage

LONGEST_REPLY = 16_384
"""Tokens allowed for a reply where a cap needs a bound and the user set none."""


class _TokenRange(NamedTuple):
    """The tokens that something takes, at the least and at the most."""

    least: int
    most: int


# By recipe. A judge's images are small, and services shrink larger ones.
_PICTURE_TOKENS = {
    "judge": _TokenRange(250, 1_600),
    "judge-raw": _TokenRange(250, 1_600),
    "figure": _TokenRange(250, 5_000),
}
_DRAWING_TOKENS = _TokenRange(250, 8_192)
_SHORTEST_JSON_REPLY = 100
"""Tokens in the shortest likely reply that follows a schema, such as a verdict."""
_MOST_BYTES_PER_TOKEN = 6
"""Ordinary text packs no more than this into a token."""
_WRAPPING_TOKENS = 50
"""The most that a service adds around a prompt."""

_TOKENS_PER_PRICE = 1e6
"""The user gives prices for a million tokens."""
_BATCH_FACTOR = 0.5
"""Every batch API charges half."""

_TIER_OPTIONS = ("service_tier", "speed", "inference_geo")
"""The options that change what a token costs."""
_USUAL_TIERS = {
    "auto", "default", "standard", "standard_only", "unspecified", "on_demand",
    "batch", "global", "none",
}  # fmt: skip


def tier_of(model: Model, usage: Usage | None = None) -> dict[str, str]:
    """What sets a call apart from the usual price, such as {"speed": "fast"}.

    The service's word counts where it gave one, and otherwise what was asked for.
    """
    tier = {}
    for name in _TIER_OPTIONS:
        value = str(getattr(usage, name, None) or model.options.get(name)).casefold()
        if value not in _USUAL_TIERS:
            tier[name] = value
    return tier


@cache
def _find_listing(name: str, provider: str, endpoint: str) -> Any:
    """The model's entry in the price list, or None where it has no price there.

    The service at the endpoint comes first. At an address that the list does not
    know, the maker's price stands.
    """
    from genai_prices import Usage as Tokens
    from genai_prices import calc_price

    places: tuple[dict[str, Any], ...] = (
        {"provider_api_url": endpoint},
        {"provider_id": provider},
    )
    for place in places:
        sample = Tokens(input_tokens=1000, output_tokens=1000)
        try:
            listing = calc_price(sample, name, **place)
        except LookupError:
            continue
        # A model that is listed with no price by the token is not thereby free.
        return listing if listing.total_price else None
    return None


@dataclass(frozen=True)
class Price:
    """What one model charges, by the user's figures or else by the price list."""

    model: Model
    batch: bool = False

    @property
    def _listing(self) -> Any:
        model = self.model
        if not model.counts_tokens:
            return None
        provider = model.spec.partition("/")[0]
        return _find_listing(model.name, provider, model.endpoint)

    def _is_listed(self, usage: Usage | None) -> bool:
        """Whether the list has the model's price, at this call's tier."""
        if self._listing is None:
            return False
        variants = [each.when for each in self._listing.model.price_variants or ()]
        for name, value in tier_of(self.model, usage).items():
            if {name: value} not in variants:
                return False
        return True

    @property
    def known(self) -> bool:
        return bool(self.model.prices) or self._is_listed(None)

    @property
    def by_token(self) -> bool:
        """Whether tokens are charged for, and not only calls."""
        return "price_output" in self.model.prices or not self.model.prices

    def of(self, usage: Usage | None) -> float | None:
        """One call's cost in US dollars. None where its price or usage is unknown."""
        factor = _BATCH_FACTOR if self.batch else 1
        if not self.by_token:
            return self.model.prices["price_call"] * factor
        if usage is None:
            return None
        if self.model.prices:
            return self._at_given_prices(usage) * factor
        if not self._is_listed(usage):
            return None
        return self._at_list_prices(usage) * factor

    def _at_given_prices(self, usage: Usage) -> float:
        prices = self.model.prices
        cached = min(usage.cached, usage.input)
        for_fresh = (usage.input - cached) * prices["price_input"]
        for_cached = cached * prices.get("price_cached", prices["price_input"])
        for_output = usage.output * prices["price_output"]
        for_tokens = (for_fresh + for_cached + for_output) / _TOKENS_PER_PRICE
        return for_tokens + prices.get("price_call", 0)

    def _at_list_prices(self, usage: Usage) -> float:
        from genai_prices import Usage as Tokens

        cached = min(usage.cached, usage.input)
        tokens = Tokens(
            input_tokens=usage.input,
            output_tokens=usage.output,
            cache_read_tokens=cached,
            cache_write_tokens=min(usage.cache_written, usage.input - cached),
            output_image_tokens=min(usage.image, usage.output),
        )
        listing = self._listing
        tier = tier_of(self.model, usage)
        price = listing.model.calc_price(tokens, listing.provider, price_context=tier)
        return float(price.total_price)

    def longest(self, request: Request) -> int:
        """The most tokens that the reply can have.

        Where the user set no limit, this supposes that the request gets a ceiling.
        """
        if request.task == "image":
            return _DRAWING_TOKENS.most
        limit = self.model.options.get("max_tokens") or request.ceiling
        if limit:
            return int(limit)
        if request.task == "yes_no":
            return YES_NO_TOKENS
        return int(self.model.default_max_tokens or LONGEST_REPLY)

    def between(
        self, request: Request, served: Usage | None = None
    ) -> tuple[float, float]:
        """The least and the most that a call is likely to cost, at a known price.

        With `served`, that is at the tier which an earlier call was served at.
        """
        text = "".join(request.texts)
        size = len((text + json.dumps(request.json_schema)).encode())
        least_read = size // _MOST_BYTES_PER_TOKEN
        # No tokenizer makes more than one token of a byte.
        most_read = size + _WRAPPING_TOKENS
        for picture in request.pictures:
            least_read += _PICTURE_TOKENS[picture.recipe].least
            most_read += _PICTURE_TOKENS[picture.recipe].most

        if request.task == "image":
            shortest = _DRAWING_TOKENS.least
        elif request.json_schema:
            shortest = _SHORTEST_JSON_REPLY
        else:
            shortest = 1

        def cost(read: int, written: int) -> float:
            image = written if request.task == "image" else 0
            usage = Usage(input=read, output=written, image=image)
            if served:
                tier = {"service_tier": served.service_tier, "speed": served.speed}
                usage = usage.model_copy(update=tier)
            return self.of(usage) or 0

        costs = (cost(least_read, shortest), cost(most_read, self.longest(request)))
        return min(costs), max(costs)
