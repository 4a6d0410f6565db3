"""Speed and memory, each as a ratio measured side by side. `make benchmarks` runs them all."""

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
