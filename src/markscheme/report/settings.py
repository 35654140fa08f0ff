"""Runs' labels and settings, in a few words."""

from collections.abc import Mapping, Sequence

from markscheme.report.tables.table import one_line
from markscheme.schema.results import RunListing, RunScore

_LONGEST_VALUE = 40


def in_words(settings: Mapping[str, str]) -> str:
    """Settings as in "step=2000, shots=5", each cut to a length that suits a table."""
    shown = []
    for name, value in settings.items():
        value = one_line(value)
        if len(value) > _LONGEST_VALUE:
            value = value[: _LONGEST_VALUE - 1] + "…"
        shown.append(f'{name}="{value}"' if " " in value else f"{name}={value}")
    return ", ".join(shown)


def _all_of(run: RunScore | RunListing) -> list[tuple[str, str]]:
    return [*run.labels.items(), *run.settings.items()]


def shared(runs: Sequence[RunScore], but: Sequence[str] = ()) -> str:
    """What every one of the runs has, `but` for the settings of these names."""
    first, *others = map(_all_of, runs)
    common = [pair for pair in first if all(pair in other for other in others)]
    return in_words({name: value for name, value in common if name not in but})


def differences(runs: Sequence[RunScore]) -> list[str]:
    """For each run, its labels and settings that some other run does not share."""
    settings = [_all_of(run) for run in runs]
    common = set(settings[0]).intersection(*settings)
    return [in_words(dict(p for p in own if p not in common)) for own in settings]


def of_one(run: RunListing) -> str:
    return in_words(dict(_all_of(run)))
