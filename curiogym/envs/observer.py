"""The Bayesian observer of the candy machine (Liquin, Callaway and Lombrozo), in nats.

A machine gives candy with an unknown probability, which has a flat prior. With probability
`epsilon` the squirrel steps in and forces the outcome: candy if it is a donor, none if a thief.

The two conditions mirror each other, so the code works with `x`, the probability that the machine
by itself gives the *clear* outcome, the one that the squirrel cannot have caused. After `clear`
such outcomes and `ambiguous` others, the belief is proportional to

    x ** clear * (1 - (1 - epsilon) * x) ** ambiguous

which is the paper's sum over intervention sequences in closed form.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curiogym.envs.arithmetic import dot, exp2, log, log2
from curiogym.errors import InputError

Floats = NDArray[np.float64]

EPSILON = 1 / 3
PAPER_FEATURES = (
    "surprise_it",
    "surprise_full",
    "surprise_mean",
    "surprise_map",
    "value_uncertainty",
    "query_eig",
    "value_eig",
)
FEATURES = (*PAPER_FEATURES, "surprise_kl")
MAX_PULLS = 10_000  # past this the belief gets too narrow for the quadrature
_NODES = 400
_BLOCK = 100  # states integrated at once, to bound memory


def features(
    condition: ArrayLike,
    candy_before: ArrayLike,
    none_before: ArrayLike,
    candy: ArrayLike,
    epsilon: float = EPSILON,
) -> dict[str, Floats]:
    """Every feature of some trials. The arguments broadcast against each other.

    Args:
        condition: "donor" or "thief".
        candy_before: how often the chosen machine had given candy before this trial.
        none_before: how often it had not.
        candy: 1 if this trial gave candy, else 0.
        epsilon: how often the observer believes that the squirrel steps in.
    """
    condition, candy = np.asarray(condition), np.asarray(candy)
    candy_before, none_before = _counts(candy_before), _counts(none_before)
    thief = condition == "thief"
    if not np.all(thief | (condition == "donor")):
        raise InputError("condition must be 'donor' or 'thief'")
    if not np.all((candy == 0) | (candy == 1)):
        raise InputError("candy must be 0 or 1")
    if not 0 < epsilon < 1:
        raise InputError(f"epsilon must be between 0 and 1, not {epsilon}")

    # Features depend only on two counts and the outcome, so each such state is integrated once.
    clear = np.where(thief, candy_before, none_before)
    ambiguous = np.where(thief, none_before, candy_before)
    keys = (clear * (MAX_PULLS + 1) + ambiguous) * 2 + (thief == (candy == 1))
    states, index = np.unique(keys, return_inverse=True)
    table = np.empty((len(FEATURES), len(states)))
    for start in range(0, len(states), _BLOCK):
        counts, is_clear = np.divmod(states[start : start + _BLOCK], 2)
        block = _integrate(*np.divmod(counts, MAX_PULLS + 1), is_clear == 1, epsilon)
        table[:, start : start + _BLOCK] = [block[name] for name in FEATURES]
    return {name: row[index].reshape(keys.shape) for name, row in zip(FEATURES, table, strict=True)}


def observe(
    condition: str, machines: Sequence[Any], candy: Sequence[int], epsilon: float = EPSILON
) -> dict[str, Floats]:
    """Every feature of one participant's pulls, given in order. Each machine has its own belief."""
    tallies = {machine: [0, 0] for machine in machines}
    before = np.zeros((len(machines), 2), dtype=int)
    for pull, (machine, got) in enumerate(zip(machines, candy, strict=True)):
        before[pull] = tallies[machine]
        tallies[machine][0 if got else 1] += 1
    return features(condition, before[:, 0], before[:, 1], candy, epsilon)


@cache
def trial_features(
    condition: str, candy_before: int, none_before: int, candy: int, epsilon: float
) -> tuple[tuple[str, float], ...]:
    """`features` for a single trial, remembered."""
    found = features(condition, candy_before, none_before, candy, epsilon)
    return tuple((name, float(value)) for name, value in found.items())


@cache
def max_value_eig(epsilon: float = EPSILON) -> float:
    """The most that one answer about the squirrel can teach about a machine."""
    # The peak is at the first ambiguous outcome, after a run of clear ones.
    return float(features("thief", np.arange(MAX_PULLS // 10), 0, 0, epsilon)["value_eig"].max())


def _counts(values: ArrayLike) -> NDArray[np.int64]:
    counts = np.asarray(values)
    if not np.all((counts >= 0) & (counts <= MAX_PULLS) & (counts == np.round(counts))):
        raise InputError(f"counts must be whole numbers from 0 to {MAX_PULLS}")
    return counts.astype(np.int64)


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Gauss and Legendre's nodes, by Newton's method from a start too coarse to vary."""
    nodes = np.cos(np.pi * (np.arange(_NODES, 0, -1) - 0.25) / (_NODES + 0.5)).round(6)
    for _ in range(5):
        lower, value = np.ones(_NODES), nodes
        for n in range(2, _NODES + 1):
            lower, value = value, ((2 * n - 1) * nodes * value - (n - 1) * lower) / n
        slope = _NODES * (lower - nodes * value) / (1 - nodes * nodes)
        nodes = nodes - value / slope
    return (nodes + 1) / 2, 1 / ((1 - nodes * nodes) * slope * slope)


def _entropy(chance: Floats) -> Floats:
    return np.asarray(0 - chance * log(np.where(chance > 0, chance, 1)))


def _binary_entropy(chance: Floats) -> Floats:
    return _entropy(chance) + _entropy(1 - chance)


def _integrate(
    clear: NDArray[np.int64], ambiguous: NDArray[np.int64], is_clear: Any, epsilon: float
) -> dict[str, Floats]:
    x, weights = _quadrature()
    p_clear = (1 - epsilon) * x
    log_belief = np.outer(clear, log2(x)) + np.outer(ambiguous, log2(1 - p_clear))
    before = exp2(log_belief - log_belief.max(axis=1, keepdims=True))
    before /= dot(before, weights)[:, None]

    likelihood = np.where(is_clear[:, None], p_clear, 1 - p_clear)
    p_outcome = dot(before * likelihood, weights)
    after = before * likelihood / p_outcome[:, None]

    pulls = clear + ambiguous
    mode = np.where(pulls == 0, 0.5, np.minimum(clear / (np.maximum(pulls, 1) * (1 - epsilon)), 1))

    # Value EIG is the mutual information of the intervention and the machine's value. That equals
    # the entropy now minus the expected entropy; the paper's formula has the sign reversed.
    query_eig = _binary_entropy(np.where(is_clear, 0.0, epsilon / p_outcome).clip(0, 1))
    left_if_value_known = dot(after * _binary_entropy(epsilon / (1 - p_clear)), weights)
    return {
        "surprise_it": -log(p_outcome),
        "surprise_full": 1 - p_outcome,
        "surprise_mean": np.abs(is_clear - dot(before * x, weights)),
        "surprise_map": np.abs(is_clear - mode),
        "value_uncertainty": dot(_entropy(after), weights),
        "query_eig": query_eig,
        "value_eig": np.where(is_clear, 0.0, np.maximum(query_eig - left_if_value_known, 0.0)),
        "surprise_kl": dot(after * log(likelihood), weights) - log(p_outcome),
    }
