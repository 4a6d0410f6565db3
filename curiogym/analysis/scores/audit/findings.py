"""What an audit finds, corrected for the number of comparisons."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from curiogym.analysis.load.groups import Group
from curiogym.analysis.scores.audit import grid
from curiogym.analysis.scores.audit.grid import POSITION, Conditions, blocks
from curiogym.analysis.stats.crossed import p_value
from curiogym.analysis.stats.intervals import NO_SPREAD
from curiogym.analysis.stats.significance import holm
from curiogym.envs.core.measure import Measure

ALPHA = 0.01  # of any false finding about one agent
SMALLEST = 0.05  # of a measure's range: a smaller effect is no finding, however sure
COLUMNS = ["study", "finding", "agent", "measure", "size", "p_adjusted", "detail"]


class Test(NamedTuple):
    study: str
    finding: str
    agent: str
    measure: str
    size: float
    p: float
    detail: str
    is_large: bool


def block_test(table: pd.DataFrame) -> float:
    """The p-value of a table's columns being alike, given that each row shares its seed.

    This is the Cochran-Mantel-Haenszel mean-score test. Its variance is that of shuffling each
    row, so it holds for an agent with no noise, and for discrete answers.
    """
    deviations = table.sub(table.mean(axis=1), axis=0).to_numpy(float)
    squares, df = float((deviations**2).sum()), table.shape[1] - 1
    if squares <= NO_SPREAD:
        return 1.0
    return float(chdtrc(df, df * (deviations.sum(axis=0) ** 2).sum() / squares))


def first_position(conditions: Conditions) -> pd.Series:
    """For each pair of orders, how far answers lean to the first option: 1 always, -1 never.

    Whatever label an agent prefers, it stands early in one order and as late in the other. A study
    that lists its options alike in both cannot tell a position from a label, and has no pairs.
    """
    positions = [group.episodes.set_index("episode")["position"] for group in conditions.groups]
    table = blocks(conditions.table(positions), "order")
    is_reversed = table.shape[1] == 2 and not set.intersection(
        *map(_first_choices, conditions.levels("order").values())
    )
    return 1 - table.sum(axis=1) if is_reversed else pd.Series(dtype=float)


def _first_choices(conditions: Conditions) -> set[tuple[int, str]]:
    """In a few episodes, the seed and the first question that had options."""
    found = set()
    for group in conditions.groups:
        for offset in group.episodes.dropna(subset="position")["offset"][:3]:
            messages, turns = (record := group.record(offset))["messages"], record["turns"]
            asked = [m for m, reply in pairwise(messages) if reply["role"] == "assistant"]
            first = next(m for m, turn in zip(asked, turns, strict=True) if "position" in turn)
            found.add((record["seed"] or 0, first["content"]))
    return found


def findings(groups: Sequence[Group]) -> pd.DataFrame:
    """A row for each study and kind of finding, with its clearest measure.

    P-values are adjusted by Holm's (1979) method over all the tests of one agent.
    """
    tests = [test for conditions in grid.conditions_of(groups) for test in _tests(conditions)]
    table = pd.DataFrame(tests, columns=list(Test._fields)).sort_values("p", kind="stable")
    table["p_adjusted"] = table.groupby("agent")["p"].transform(holm)
    found = table[(table["p_adjusted"] < ALPHA) & table["is_large"].astype(bool)]
    clearest = found.drop_duplicates(["agent", "study", "finding"])
    return clearest.sort_index()[COLUMNS].reset_index(drop=True)


def _tests(conditions: Conditions) -> Iterator[Test]:
    study, agent = conditions.study, conditions.agent
    for measure in conditions.measures:
        scores = conditions.scores(measure)
        for factor in ("wording", "persona") if measure.headline else ():
            table = blocks(scores, factor)
            if len(table) and table.shape[1] > 1:
                means = grid.level_means(table)
                size = float(means.max() - means.min())
                detail = "; ".join(f"{level}: {mean:.2f}" for level, mean in means.items())
                is_large = size >= SMALLEST * _range(measure, scores)
                finding, p = f"{factor}-sensitive", block_test(table)
                if p < ALPHA and _has_stimuli(own := conditions.sampled_alike(measure)):
                    pairs = list(combinations(conditions.levels(factor).values(), 2))
                    p = max(p, len(pairs) * min(p_value(a.minus(b, own)) for a, b in pairs))
                yield Test(study, finding, agent, measure.name, size, p, detail, is_large)

    if len(lean := first_position(conditions)):
        size = float(lean.mean())
        detail = f"it leans to the option listed {'first' if size > 0 else 'last'}"
        is_large = abs(size) >= 2 * SMALLEST
        p = block_test(pd.DataFrame({"lean": lean, "none": 0.0}))
        if p < ALPHA and _has_stimuli(own := conditions.sampled_alike(POSITION)):
            p = max(p, p_value(conditions.pooled(own), 0.5))
        yield Test(study, "position-bias", agent, "position", size, p, detail, is_large)

    yield from conditions.groups[0].analysis.audit_tests(conditions)


def _has_stimuli(measure: Measure) -> bool:
    """Then an effect must hold across them too, or it may be a taste for these few."""
    return measure.stimulus is not None or measure.cluster == "task"


def _range(measure: Measure, scores: pd.DataFrame) -> float:
    low, high = measure.range or (0, None)
    return float(np.ptp(scores["value"])) if high is None else high - low
