"""The answer in one sentence: in how many controlled tests a player seeks information."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curiogym.analysis.formats import counted, listed, with_interval
from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.scores import verdicts
from curiogym.analysis.scores.scorecard import Scorecard, Standing, standing
from curiogym.analysis.stats.significance import holm, p_above
from curiogym.envs.core.measure import CONTROLLED, Measure

ALPHA = 0.05  # two-sided, as the intervals are
UNDECIDED = (verdicts.TOO_FEW, verdicts.FEW_STIMULI, verdicts.NO_INTERVAL)
UNCORRECTED = "not after the correction for the number of tests"
NONE_PLAYED = "Played no controlled test, so no score here is evidence of curiosity."


class Test(NamedTuple):
    """It is passed if it is above chance after Holm's correction, and with no doubt."""

    name: str
    measure: Measure
    cell: Standing
    is_passed: bool = False

    @property
    def why_not(self) -> str:
        """For a test that is not passed."""
        if self.cell.verdict != verdicts.ABOVE:
            return self.cell.words
        return f"above chance, but {listed(self.cell.doubts or [UNCORRECTED])}"


class Headline(NamedTuple):
    """One player in one condition.

    Attributes:
        cells: its standing in each study that it played.
        battery: the version, if it played the whole battery as that is fixed.
    """

    group: Group
    factors: dict[str, Any]
    cells: list[Standing]
    tests: list[Test]
    battery: int | None

    @property
    def condition(self) -> str:
        return ", ".join(f"{factor} {value}" for factor, value in self.factors.items())

    @property
    def passed(self) -> list[str]:
        return [test.name for test in self.tests if test.is_passed]

    @property
    def wholes(self) -> dict[str, Standing]:
        """The studies whose primary measure is counted by its parts."""
        primaries = ((cell, cell.group.primary) for cell in self.cells)
        return {f"{own.name} in {c.group.study}": c for c, own in primaries if own and own.parts}

    @property
    def sentence(self) -> str:
        return _sentence([self])

    @property
    def details(self) -> list[str]:
        """What a reader needs, so as not to take a test that was not passed for a null result."""

        def those(words: str, names: list[str]) -> list[str]:
            return [f"{words} {listed(names)}."] if names else []

        missed = [test for test in self.tests if not test.is_passed]
        return [
            *those("It passed", self.passed),
            *(
                f"In {listed(test.name for test in own)}, it is {why}."
                for why, own in grouped(missed, lambda test: test.why_not).items()
                if own[0].cell.verdict == verdicts.ABOVE
            ),
            *those(
                "The run is too small to tell in",
                [t.name for t in missed if t.cell.verdict in UNDECIDED],
            ),
            *those(
                "It has no score in",
                [t.name for t in missed if t.cell.verdict == verdicts.NO_SCORE],
            ),
            *(
                f"Its overall {name} is {with_interval(cell.estimate)}."
                for name, cell in self.wholes.items()
                if cell.estimate.value is not None
            ),
        ]


def headlines(card: Scorecard) -> list[Headline]:
    cells = grouped((c for row in card.every_row for c in row.cells), lambda c: c.group.player)
    return [
        Headline(group, factors, own, _corrected(list(_tests(own))), _battery(own))
        for player, group in card.players.items()
        for factors, own in _conditions(cells.get(player, []))
    ]


def by_player(found: Sequence[Headline]) -> dict[str, list[Headline]]:
    """Those of the agents; or, where there is none, everyone's."""
    agents = [own for own in found if own.group.kind == "agent"]
    return grouped(agents or found, lambda own: own.group.player)


def sentence_on(player: str, conditions: Sequence[Headline]) -> str:
    said = _sentence(conditions)
    return f"{player} {said[0].lower()}{said[1:]}"


def headline_table(found: Sequence[Headline]) -> pd.DataFrame:
    rows = [
        {"agent": own.group.player, "condition": own.condition, "passed": len(own.passed)}
        | {"tests": len(own.tests), "battery": own.battery, "sentence": own.sentence}
        | {"passed_tests": "; ".join(own.passed)}
        | {cell.group.study: cell.estimate.value for cell in own.wholes.values()}
        | {test.name: test.cell.estimate.value for test in own.tests}
        for own in found
    ]
    fixed = ["agent", "condition", "passed", "tests", "battery", "sentence", "passed_tests"]
    scores = dict.fromkeys((name for row in rows for name in row if name not in fixed), float)
    return pd.DataFrame(rows, columns=[*fixed, *scores]).astype(scores | {"battery": "Int64"})


def _sentence(conditions: Sequence[Headline]) -> str:
    """Over several conditions it gives a range, and never a mean."""

    def span(counts: list[int]) -> str:
        return " to ".join(map(str, sorted({min(counts), max(counts)})))

    passed, tests = ([len(getattr(own, n)) for own in conditions] for n in ("passed", "tests"))
    if not any(tests):
        return NONE_PLAYED
    undecided = [sum(test.cell.verdict in UNDECIDED for test in own.tests) for own in conditions]
    if len(conditions) == 1:
        count, short = f"{passed[0]} of {counted(tests[0], 'controlled test')}", f"{undecided[0]}"
    elif max(tests) == 1:
        count = f"{sum(passed):,} of {counted(sum(tests), 'condition')} of 1 controlled test"
        short = f"{sum(undecided):,}"
    else:
        count, short = (
            f"{span(passed)} of {span(tests)} controlled tests",
            f"up to {max(undecided)}",
        )
    versions = {own.battery for own in conditions}
    count += f" of battery {versions.pop()}" if len(versions) == 1 and all(versions) else ""
    count += f", in each of {len(conditions):,} conditions" * (min(len(conditions), max(tests)) > 1)
    count += f", with too little data in {short}" * any(undecided)
    return f"Seeks information selectively in {count}."


def _conditions(cells: Sequence[Standing]) -> Iterator[tuple[dict[str, Any], list[Standing]]]:
    """A study that does not take some factor counts in each of that factor's conditions."""
    levels: dict[str, dict[Any, None]] = {}
    for factor, value in (pair for cell in cells for pair in cell.group.setting.items()):
        levels.setdefault(factor, {})[value] = None
    by_setting = grouped(cells, lambda cell: frozenset(cell.group.setting.items()))
    shapes = dict.fromkeys(frozenset(cell.group.setting) for cell in cells)
    for values in product(*levels.values()):
        factors = dict(zip(levels, values, strict=True))
        keys = (frozenset((factor, factors[factor]) for factor in shape) for shape in shapes)
        if own := [cell for key in keys for cell in by_setting.get(key, ())]:
            yield factors, own


def _tests(cells: Sequence[Standing]) -> Iterator[Test]:
    for cell in cells:
        group, primary = cell.group, cell.group.primary
        if primary and primary.kind == CONTROLLED:
            for part, name in primary.parts.items():
                yield Test(
                    f"{group.study}: {part}", group.measures[name], standing(group, name, {})
                )
            yield from [Test(group.study, primary, cell)] * (not primary.parts)


def _corrected(tests: Sequence[Test]) -> list[Test]:
    p = np.array([p_above(test.cell.estimate, test.measure.chance or 0) for test in tests])
    return [
        test._replace(is_passed=bool(adjusted < ALPHA) and not test.cell.doubts)
        for test, adjusted in zip(tests, holm(p), strict=True)
    ]


def _battery(cells: Sequence[Standing]) -> int | None:
    versions = {cell.group.battery for cell in cells}
    return versions.pop() if len(versions) == 1 else None
