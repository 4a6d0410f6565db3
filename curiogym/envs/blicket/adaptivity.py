"""Whether a player's tests suit the outcomes that it saw better than those that it might have seen.

A plan that ignores outcomes is the same plan on every machine, so it averages exactly 0.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean

from curiogym.envs.blicket.observer import (
    Hypotheses,
    Hypothesis,
    Objects,
    best_tests,
    bits,
    expected_gain,
    hypotheses_of,
    left_after,
)

FIRST_TESTS = 4
Tests = tuple[Objects, ...]
Outcomes = tuple[tuple[Objects, bool], ...]


def adaptivity_columns(
    tests: Sequence[Objects], truth: Hypothesis, objects: int, blickets: int
) -> dict[str, float]:
    """Nothing, if the machine is not one that the study draws."""
    machines, first = machines_of(objects, blickets), tuple(tests[:FIRST_TESTS])
    if truth not in machines:
        return {}
    suited = sum(_advantage(first[:n], truth, machines, objects) for n in range(1, len(first) + 1))
    left = left_after(_outcomes(first, truth), objects)
    # Giving up where a fixed plan goes badly would raise its score. No test can lose over a bit.
    skipped, divisor = (
        (FIRST_TESTS - len(first)) * (len(left) > 1),
        greedy_advantage(objects, blickets),
    )
    return {
        "adaptivity": round(suited / divisor, 12),
        "adaptivity_at_worst": round((suited - skipped) / divisor, 12),
        "early_bits": bits(len(hypotheses_of(objects)), len(left)),
    }


@cache
def machines_of(objects: int, blickets: int) -> Hypotheses:
    return tuple(own for own in hypotheses_of(objects) if len(own.blickets) == blickets)


@cache
def greedy_advantage(objects: int, blickets: int) -> float:
    """What a player expects who always runs a test with the most expected gain."""
    machines = machines_of(objects, blickets)

    def from_here(tests: Tests, truth: Hypothesis) -> float:
        left = left_after(_outcomes(tests, truth), objects)
        if len(tests) == FIRST_TESTS or len(left) == 1:
            return 0.0
        plans = ((*tests, best) for best in best_tests(left, objects))
        return fmean(_advantage(p, truth, machines, objects) + from_here(p, truth) for p in plans)

    # Objects are interchangeable, so one machine of each rule stands for the rest.
    return fmean(from_here((), own) for own in machines if own.blickets == machines[0].blickets)


def _advantage(tests: Tests, truth: Hypothesis, machines: Hypotheses, objects: int) -> float:
    """The last test's expected gain after the true outcomes, less its mean after each machine's."""
    gains = {own: _gain(_outcomes(tests[:-1], own), tests[-1], objects) for own in machines}
    return gains[truth] - fmean(gains.values())


def _outcomes(tests: Tests, machine: Hypothesis) -> Outcomes:
    return tuple((tested, machine.lights(tested)) for tested in tests)


@lru_cache(maxsize=65_536)
def _gain(earlier: Outcomes, tested: Objects, objects: int) -> float:
    return expected_gain(left_after(earlier, objects), tested)
