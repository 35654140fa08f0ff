"""Scores as text. A missing one is a dash."""

from markscheme.schema.results import Metric

_SMALLEST_P = 0.001
"""The least p-value that three decimal places can show."""


def number(value: float | None, top: int = 1) -> str:
    """A fraction of 1 as in "42.5", or a value on a longer scale as in "1.75"."""
    if value is None:
        return "-"
    if top == 1:
        return f"{value * 100:.1f}"
    return f"{value:.2f}"


def percent(value: float | None) -> str:
    """A fraction of 1, as in "42.5%"."""
    return "-" if value is None else f"{number(value)}%"


def span(low: float | None, high: float | None, top: int = 1) -> str:
    """An interval, as in "31.0 to 54.2", or nothing where there is none."""
    if low is None:
        return ""
    return f"{number(low, top)} to {number(high, top)}"


def with_interval(metric: Metric) -> str:
    """A fraction of 1, as in "42.5 (31.0 to 54.2)"."""
    if not metric.n:
        return number(metric.value)
    return f"{number(metric.value)} ({span(metric.low, metric.high)})"


def points(difference: Metric) -> str:
    """A difference in percentage points, as in "+4.0 (-1.5 to +9.5)"."""
    if difference.value is None:
        return "-"
    text = f"{difference.value * 100:+.1f}"
    if difference.low is not None and difference.high is not None:
        text += f" ({difference.low * 100:+.1f} to {difference.high * 100:+.1f})"
    return text


def open_points(difference: Metric) -> str:
    """The range that doubtful marks leave a difference, as in "-1.5 to +9.5"."""
    if difference.least is None or difference.most is None:
        return ""
    return f"{difference.least * 100:+.1f} to {difference.most * 100:+.1f}"


def p_value(p: float) -> str:
    return f"<{_SMALLEST_P}" if p < _SMALLEST_P else f"{p:.3f}"
