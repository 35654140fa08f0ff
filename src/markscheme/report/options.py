"""What shuffled options, or options alone, show of a run, in sentences."""

from collections.abc import Iterator

from markscheme.errors import count, some
from markscheme.marking.methods.right_or_wrong import ACCURACY
from markscheme.report.numbers import percent
from markscheme.schema.results import OptionsOnly, RunScore, Shuffling

_ITEMS_NAMED = 8


def _of_shuffling(name: str, found: Shuffling) -> Iterator[str]:
    if not found.shuffled:
        return
    if found.left_alone:
        yield f"For {name}, options were {shuffled_items(found)}."
    for position in found.positions:
        if position.label == found.lean:
            yield (
                f"{name} leans toward position {position.label}: it chooses what "
                f"stands there {percent(position.chosen)} of the time, where "
                f"{percent(position.even)} would be even."
            )
    if found.positions and not found.lean:
        yield f"{name} shows no clear lean toward a position."
    consistency = found.consistency
    if consistency.n:
        yield (
            f"{name} gives the same answer in every order on "
            f"{percent(consistency.value)} of {count(consistency.n, 'item')} "
            "(its consistency)."
        )
    else:
        yield "To learn how consistent its answers are, add --repeats."


def _of_options_alone(name: str, found: OptionsOnly, accuracy: float | None) -> str:
    side = "above" if found.above_chance else "not clearly above"
    sentence = (
        f"{name} scores {percent(accuracy)} with no question, {side} the "
        f"{percent(found.chance)} of guessing."
    )
    if found.always_right:
        sentence += (
            f" It is always right on {count(len(found.always_right), 'item')}, where "
            f"luck would give {found.by_luck:.1f}: "
            f"{some(found.always_right, _ITEMS_NAMED)}."
        )
    return sentence


def option_findings(name: str, score: RunScore) -> list[str]:
    """The sentences about one run, which is called `name` in them."""
    found = []
    if score.options_only:
        accuracy = score.metrics[ACCURACY.name].value
        found.append(_of_options_alone(name, score.options_only, accuracy))
    if score.shuffle_options:
        found += _of_shuffling(name, score.shuffle_options)
    return found


def shuffled_items(found: Shuffling) -> str:
    items = count(found.shuffled, "item")
    return f"shuffled in {items}, left alone in {found.left_alone:,}"
