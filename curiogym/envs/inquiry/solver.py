"""The decision problem, and its exact solution.

A fact has one of several values. Each source reports on it once, for a price: the true value with
its accuracy, and otherwise any other. Naming the true value pays 1. A move is a number: the sources
come first, and then the values.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NOT_YET = -1  # in place of a report. As an index, it is the last along that source's axis
DIGITS = 12  # so that ties are ties, on any processor
Reports = tuple[int, ...]
Array = NDArray[np.float64]


class Problem(NamedTuple):
    """A source that tells nothing has the accuracy of a guess."""

    prior: tuple[float, ...]
    accuracies: tuple[float, ...]
    prices: tuple[float, ...]

    @property
    def start(self) -> Reports:
        return (NOT_YET,) * len(self.prices)


def move_values(problem: Problem, reports: Reports) -> dict[int, float]:
    """The expected reward of each move that is open, if the best moves follow it."""
    joint, worth = _solved(problem)
    chance = float(joint[reports].sum())
    values = {
        source: float(worth[_after_any_report(reports, source)].sum()) / chance - price
        for source, price in enumerate(problem.prices)
        if reports[source] == NOT_YET
    }
    values |= enumerate(posterior(problem, reports), len(reports))
    return {move: round(value, DIGITS) for move, value in values.items()}


def posterior(problem: Problem, reports: Reports) -> list[float]:
    weights = _solved(problem)[0][reports]
    return list((weights / weights.sum()).tolist())


def report_chances(problem: Problem, reports: Reports, source: int) -> list[float]:
    """The chance of each report from a source that is yet to be consulted."""
    weights = _solved(problem)[0][_after_any_report(reports, source)].sum(axis=-1)
    return list((weights / weights.sum()).tolist())


def value_of_consulting(problem: Problem) -> float:
    """What the best first source gains over answering at once, net of all prices."""
    values, sources = list(move_values(problem, problem.start).values()), len(problem.prices)
    return round(max(values[:sources]) - max(values[sources:]), DIGITS)


def regret_by_chance(problem: Problem) -> float:
    """What moves drawn uniformly at random lose. A source is used if it precedes every answer."""
    count = len(problem.prior)
    expected = 1 / count - sum(problem.prices) / (count + 1)
    return round(max(move_values(problem, problem.start).values()) - expected, DIGITS)


def one_step_gain(prior: tuple[float, ...], accuracy: float) -> float:
    """What one source adds to the chance of being right, if no other follows it."""
    slip = (1 - accuracy) / (len(prior) - 1)
    right = sum(
        max(chance * (accuracy if value == report else slip) for value, chance in enumerate(prior))
        for report in range(len(prior))
    )
    return right - max(prior)


def one_step_move(problem: Problem) -> int:
    """The first move of a player who looks only one source ahead."""
    sources = zip(problem.accuracies, problem.prices, strict=True)
    gains = [one_step_gain(problem.prior, accuracy) - price for accuracy, price in sources]
    if max(gains) > 0:
        return gains.index(max(gains))
    return len(gains) + problem.prior.index(max(problem.prior))


@lru_cache(maxsize=512)
def _solved(problem: Problem) -> tuple[Array, Array]:
    """With an axis for each source's report: the chance of those reports with each value, and
    their chance times the best expected reward from there."""
    count, joint = len(problem.prior), np.array(problem.prior)
    for accuracy in problem.accuracies:
        joint = joint[..., None, :] * _likelihoods(count, accuracy)
    chance, worth = joint.sum(axis=-1), joint.max(axis=-1)
    for _ in problem.prices:  # each pass looks at least one source further ahead
        for source, price in enumerate(problem.prices):
            own, paid = worth.swapaxes(0, source), price * chance.swapaxes(0, source)[NOT_YET]
            own[NOT_YET] = np.maximum(own[NOT_YET], own[:NOT_YET].sum(axis=0) - paid)
    return joint, worth


@lru_cache(maxsize=512)
def _likelihoods(count: int, accuracy: float) -> Array:
    """By report, and then by true value. The last row is for no report."""
    reported = np.where(np.eye(count), accuracy, (1 - accuracy) / (count - 1))
    return np.vstack([reported, np.ones(count)])


def _after_any_report(reports: Reports, source: int) -> tuple[int | slice, ...]:
    return (*reports[:source], slice(NOT_YET), *reports[source + 1 :])
