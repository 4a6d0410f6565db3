"""An ideal observer of the blicket machine. Objects are numbered from 0."""

from dataclasses import dataclass, field
from decimal import Context, Decimal
from functools import cache
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

OBJECTS = 4
RULES = ("all", "any")
Objects = frozenset[int]
SETS = [
    frozenset(some) for size in range(1, OBJECTS + 1) for some in combinations(range(OBJECTS), size)
]


class Hypothesis(NamedTuple):
    blickets: Objects
    rule: str

    def lights(self, tested: Objects) -> bool:
        return self.blickets <= tested if self.rule == "all" else bool(self.blickets & tested)


# With one blicket the two rules are the same, so that case counts once.
HYPOTHESES = tuple(
    Hypothesis(s, rule) for rule in RULES for s in SETS if rule == "any" or len(s) > 1
)


@cache
def _bits(before: int, after: int) -> float:
    """In decimals, since the last bit of `math.log2` can vary with the machine."""
    exact = Context()
    return float(exact.divide(exact.ln(Decimal(before / after)), exact.ln(2)))


ALL_BITS = _bits(len(HYPOTHESES), 1)


@cache
def expected_gains(left: tuple[Hypothesis, ...]) -> dict[Objects, float]:
    """The bits that each test is expected to give: the entropy of its outcome."""
    gains = {}
    for tested in (*SETS, frozenset[int]()):
        lit = sum(hypothesis.lights(tested) for hypothesis in left)
        counts = sorted(count for count in (lit, len(left) - lit) if count)
        gains[tested] = sum(n / len(left) * _bits(len(left), n) for n in counts)
    return gains


@dataclass
class Inquiry:
    """What one player's tests have settled. Its methods give a trial's columns."""

    left: tuple[Hypothesis, ...] = HYPOTHESES
    efficiencies: list[float] = field(default_factory=list)  # of each test that was made in doubt
    tests: int = 0

    def test(self, tested: Objects, lit: bool) -> dict[str, Any]:
        before, gains = self.left, expected_gains(self.left)
        self.left = tuple(hypothesis for hypothesis in before if hypothesis.lights(tested) == lit)
        self.tests += 1
        columns = {"phase": "test", "objects": numbers(tested), "lit": int(lit)}
        columns |= {"expected_bits": gains[tested], "hypotheses_left": len(self.left)}
        if len(before) > 1:
            self.efficiencies.append(gains[tested] / max(gains.values()))
            columns["efficiency"] = self.efficiencies[-1]
        return columns | {"bits": _bits(len(before), len(self.left))}

    def answer(self, given: Hypothesis | None, truth: Hypothesis) -> dict[str, Any]:
        """No answer counts as a wrong one, or giving none would hide a game that went badly."""
        is_certain, in_doubt = len(self.left) == 1, len(self.efficiencies)
        columns = {"phase": "answer", "correct": int(given == truth), "certain": int(is_certain)}
        columns["efficiency_to_certainty"] = fmean(self.efficiencies) if is_certain else 0.0
        if given is not None:
            columns |= {"objects": numbers(given.blickets), "answered_rule": given.rule}
            columns |= {"tests": self.tests, "tests_after_certain": self.tests - in_doubt}
        return columns


def numbers(objects: Objects) -> str:
    return str(sorted(objects))


def truth_columns(truth: Hypothesis) -> dict[str, str]:
    return {"rule": truth.rule, "blickets": numbers(truth.blickets)}
