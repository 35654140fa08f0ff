"""What a call costs, and what it could cost before it is made."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from markscheme.models.base import Model
from markscheme.schema.calls import Request, Usage

LONGEST_REPLY = 16_384
"""Tokens allowed for a reply where a cap needs a bound and the user set none."""

# Tokens, at the least and at the most. A judge's images are small, and services shrink larger ones.
_PICTURE_TOKENS = {
    "judge": (250, 1_600),
    "judge-raw": (250, 1_600),
    "figure": (250, 5_000),
}
_DRAWING_TOKENS = (250, 8_192)


@cache
def _find_listing(name: str, provider: str, endpoint: str) -> Any:
    """The service at the endpoint comes first. At an address that the list does not know, the maker's price stands."""
    from genai_prices import Usage as Tokens
    from genai_prices import calc_price

    places: tuple[dict[str, Any], ...] = (
        {"provider_api_url": endpoint},
        {"provider_id": provider},
    )
    for place in places:
        try:
            found = calc_price(
                Tokens(input_tokens=1000, output_tokens=1000), name, **place
            )
        except LookupError:
            continue
        # A model that is listed with no price by the token is not thereby free.
        return found if found.total_price else None
    return None


@dataclass(frozen=True)
class Price:
    model: Model
    batch: bool = False

    @property
    def _listing(self) -> Any:
        model = self.model
        return (
            _find_listing(model.name, model.spec.partition("/")[0], model.endpoint)
            if model.counts_tokens
            else None
        )

    @property
    def known(self) -> bool:
        return bool(self.model.prices) or self._listing is not None

    @property
    def by_token(self) -> bool:
        return "price_output" in self.model.prices or not self.model.prices

    def of(self, usage: Usage | None) -> float | None:
        """In US dollars, or None where the price or the usage is unknown."""
        given, half = self.model.prices, 0.5 if self.batch else 1
        if not self.by_token:
            return given["price_call"] * half
        if usage is None or not self.known:
            return None
        cached = min(usage.cached, usage.input)
        if given:
            read = (usage.input - cached) * given["price_input"] + cached * given.get(
                "price_cached", given["price_input"]
            )
            return (
                (read + usage.output * given["price_output"]) / 1e6
                + given.get("price_call", 0)
            ) * half
        from genai_prices import Usage as Tokens

        tokens = Tokens(
            input_tokens=usage.input,
            output_tokens=usage.output,
            cache_read_tokens=cached,
            cache_write_tokens=min(usage.cache_written, usage.input - cached),
            output_image_tokens=min(usage.image, usage.output),
        )
        return (
            float(
                self._listing.model.calc_price(
                    tokens, self._listing.provider
                ).total_price
            )
            * half
        )

    def longest(self, request: Request) -> int:
        """The most tokens that the reply can have, given a ceiling where the user set no limit."""
        if request.task == "image":
            return _DRAWING_TOKENS[1]
        usual = (
            16
            if request.task == "yes_no"
            else self.model.default_max_tokens or LONGEST_REPLY
        )
        return int(self.model.options.get("max_tokens") or request.ceiling or usual)

    def between(self, request: Request) -> tuple[float, float]:
        """The least and the most that one call is likely to cost. The price must be known."""
        text = "".join(
            part for part in request.parts if isinstance(part, str)
        ) + json.dumps(request.json_schema)
        size, drawn = len(text.encode()), request.task == "image"
        shortest = _DRAWING_TOKENS[0] if drawn else 100 if request.json_schema else 1
        costs = []
        # No tokenizer makes more than one token of a byte.
        for end, (read, written) in enumerate(
            ((size // 6, shortest), (size + 50, self.longest(request)))
        ):
            read += sum(
                _PICTURE_TOKENS[picture.recipe][end] for picture in request.pictures
            )
            costs.append(
                self.of(Usage(input=read, output=written, image=written * drawn)) or 0
            )
        return min(costs), max(costs)
