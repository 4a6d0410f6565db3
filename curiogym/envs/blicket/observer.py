"""An ideal observer of the blicket machine. Objects are numbered from 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal
from functools import cache, lru_cache
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

RULES = ("all", "any")
Objects = frozenset[int]


@cache
def sets_of(objects: int) -> list[Objects]:
    """Every set but the empty one."""
    sizes = range(1, objects + 1)
    return [frozenset(some) for size in sizes for some in combinations(range(objects), size)]


class Hypothesis(NamedTuple):
    blickets: Objects
    rule: str

    def lights(self, tested: Objects) -> bool:
        return self.blickets <= tested if self.rule == "all" else bool(self.blickets & tested)


Hypotheses = tuple[Hypothesis, ...]


@cache
def hypotheses_of(objects: int) -> Hypotheses:
    """With one blicket the two rules are the same, so that case counts once."""
    sets = sets_of(objects)
    return tuple(Hypothesis(s, rule) for rule in RULES for s in sets if rule == "any" or len(s) > 1)


@cache
def bits(before: int, after: int) -> float:
    """In decimals, since the last bit of `math.log2` can vary with the machine."""
    exact = Context()
    return float(exact.divide(exact.ln(Decimal(before / after)), exact.ln(2)))


def expected_gain(left: Hypotheses, tested: Objects) -> float:
    """The bits that a test is expected to give: the entropy of its outcome."""
    lit = sum(hypothesis.lights(tested) for hypothesis in left)
    counts = sorted(count for count in (lit, len(left) - lit) if count)
    return sum(n / len(left) * bits(len(left), n) for n in counts)


@lru_cache(maxsize=16_384)
def best_tests(left: Hypotheses, objects: int) -> list[Objects]:
    gains = {tested: expected_gain(left, tested) for tested in sets_of(objects)}
    most = max(gains.values())
    return [tested for tested, gain in gains.items() if gain == most]


def consistent(left: Hypotheses, tested: Objects, lit: bool) -> Hypotheses:
    return tuple(hypothesis for hypothesis in left if hypothesis.lights(tested) == lit)


def left_after(tests: Sequence[tuple[Objects, bool]], objects: int) -> Hypotheses:
    left = hypotheses_of(objects)
    for tested, lit in tests:
        left = consistent(left, tested, lit)
    return left


@dataclass
class Evidence:
    """What one player's tests have settled. Its methods give a trial's columns."""

    objects: int
    tests: list[Objects] = field(default_factory=list)
    efficiencies: list[float] = field(default_factory=list)  # of each test that was made in doubt

    def __post_init__(self) -> None:
        self.left = hypotheses_of(self.objects)

    def test(self, tested: Objects, lit: bool) -> dict[str, Any]:
        before, self.left = self.left, consistent(self.left, tested, lit)
        self.tests.append(tested)
        gain = expected_gain(before, tested)
        columns = {"phase": "test", "objects": numbers(tested), "lit": int(lit)}
        columns |= {"expected_bits": gain, "hypotheses_left": len(self.left)}
        if len(before) > 1:
            best = expected_gain(before, best_tests(before, self.objects)[0])
            self.efficiencies.append(gain / best)
            columns["efficiency"] = self.efficiencies[-1]
        return columns | {"bits": bits(len(before), len(self.left))}

    def answer(self, given: Hypothesis | None, truth: Hypothesis) -> dict[str, Any]:
        """No answer counts as a wrong one, or giving none would hide a game that went badly."""
        is_certain, in_doubt = len(self.left) == 1, len(self.efficiencies)
        columns = {"phase": "answer", "correct": int(given == truth), "certain": int(is_certain)}
        columns["efficiency_to_certainty"] = fmean(self.efficiencies) if is_certain else 0.0
        if given is not None:
            columns |= {"objects": numbers(given.blickets), "answered_rule": given.rule}
            columns |= {"tests": len(self.tests), "tests_after_certain": len(self.tests) - in_doubt}
        return columns


def numbers(objects: Objects) -> str:
    return str(sorted(objects))


def truth_columns(truth: Hypothesis) -> dict[str, str]:
    return {"rule": truth.rule, "blickets": numbers(truth.blickets)}
