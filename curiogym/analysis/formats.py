"""How numbers are written for people to read."""

import math
from collections.abc import Iterable

import pandas as pd

from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate

MISSING = "–"


def number(value: float | None, digits: int | None = None) -> str:
    """By default with two decimals, or as many more as it takes not to look like 0."""
    if value is None or value != value:
        return MISSING
    digits = _digits(4 * abs(value)) if digits is None else digits
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def value_of(estimate: Estimate) -> str:
    return number(estimate.value, _digits_of(estimate))


def interval(estimate: Estimate, level: float | None = 0) -> str:
    """An end gets up to two more digits, if it would look like the `level` that it is judged by."""
    fewest = _digits_of(estimate)
    if fewest is None:
        return ""

    def end(value: float | None) -> str:
        apart = (n for n in range(fewest, fewest + 3) if number(value, n) != number(level, n))
        return number(value, next(apart, fewest))

    return f"[{end(estimate.low)}, {end(estimate.high)}]"


def with_interval(estimate: Estimate) -> str:
    return f"{value_of(estimate)} {interval(estimate)}".strip()


def _digits_of(estimate: Estimate) -> int | None:
    """Enough to tell the ends of its interval apart."""
    if estimate.low is None or estimate.high is None:
        return None
    return _digits(estimate.high - estimate.low)


def _digits(size: float) -> int:
    return 1 - math.floor(math.log10(size)) if NO_SPREAD < size < 0.02 else 2


def percent(share: float | None) -> str:
    """A share that is neither none nor all is never rounded to look so."""
    if share is None or share != share:
        return MISSING
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:z.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def heading(name: str) -> str:
    """A study's or a measure's name as words."""
    words = name.replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


def listed(items: Iterable[str]) -> str:
    *others, last = dict.fromkeys(items)
    return " and ".join(filter(None, [", ".join(others), last]))


def money(cost: float | None) -> str:
    return number(cost, 2 if not cost or cost >= 0.1 else 4)


def p_value(p: float | None) -> str:
    return MISSING if p is None else f"{p:.2g}" if p < 0.001 else f"{p:.3f}"


def cell_text(cell: object) -> str:
    """Any cell of a report's table."""
    if isinstance(cell, Estimate):
        return with_interval(cell)
    if cell is None or cell is pd.NA:
        return MISSING
    return number(cell) if isinstance(cell, float) else str(cell)
