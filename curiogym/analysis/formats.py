"""How numbers are written for people to read."""

from collections.abc import Iterable

import pandas as pd

from curiogym.analysis.stats.intervals import Estimate

MISSING = "–"


def number(value: float | None, digits: int = 2) -> str:
    if value is None or value != value:
        return MISSING
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def interval(estimate: Estimate) -> str:
    if estimate.low is None:
        return ""
    return f"[{number(estimate.low)}, {number(estimate.high)}]"


def with_interval(estimate: Estimate) -> str:
    return f"{number(estimate.value)} {interval(estimate)}".strip()


def percent(share: float | None) -> str:
    """A share that is neither none nor all is never rounded to look so."""
    if share is None or share != share:
        return MISSING
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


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
