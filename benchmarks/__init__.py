"""Speed and memory, each as a ratio measured side by side. `make benchmarks` runs them all."""

import statistics
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple


class Figure(NamedTuple):
    work: str
    detail: str
    value: float
    target: float
    at_least: bool = True


def in_a_new_process(function, *arguments):
    """So that no measurement inherits another's imports, caches or memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def spread(values, digits=0):
    """The median, and the range."""
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})"
