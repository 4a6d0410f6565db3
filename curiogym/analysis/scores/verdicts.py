"""What a score shows, in words: how it stands to chance, and what went wrong on the way."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from curiogym.analysis.formats import percent
from curiogym.analysis.load.groups import Group
from curiogym.analysis.stats.crossed import shows_a_taste, variance_parts
from curiogym.analysis.stats.intervals import MIN_CLUSTERS, Estimate, margins_of
from curiogym.envs.core.measure import Bounds, Measure

ABOVE, BELOW = "above chance", "below chance"
NO_DIFFERENCE, TOO_FEW = "no difference shown", "too few repeats"
FEW_STIMULI = "too few stimuli"
NO_SCORE, NO_INTERVAL, NO_CHANCE = "no score", "no interval", "chance is not known"
HIGH_RATE = 0.05
FEW_UNITS = 10
HIGHER, LOWER = "higher", "lower"  # of a difference
AGAINST = {
    NO_DIFFERENCE: "{} from {}",
    **dict.fromkeys((TOO_FEW, FEW_STIMULI), "{} to tell it from {}"),
    **dict.fromkeys((HIGHER, LOWER), "{} than {}"),
}


def against(reading: str, other: str = "chance") -> str:
    """A verdict in words that say what it is against."""
    return AGAINST.get(reading, "{}").format(reading, other)


def verdict(estimate: Estimate, level: float | None, bounds: Bounds) -> str:
    """How an estimate stands to a level, such as chance.

    An interval that has the level is no null result if it also reaches halfway to an end of the
    scale. Where the scale has no ends, the number of independent units must decide.
    """
    if estimate.value is None:
        return NO_SCORE
    if level is None:
        return NO_CHANCE
    too_few = FEW_STIMULI if _lacks_stimuli(estimate) else TOO_FEW
    if estimate.low is None or estimate.high is None:
        return too_few if estimate.clusters < MIN_CLUSTERS else NO_INTERVAL
    if not estimate.low <= level <= estimate.high:
        return ABOVE if estimate.low > level else BELOW
    if bounds is None or bounds[1] is None:
        return too_few if estimate.clusters < FEW_UNITS else NO_DIFFERENCE
    sides = [(level - estimate.low, level - bounds[0]), (estimate.high - level, bounds[1] - level)]
    return too_few if any(0 < room <= 2 * reach for reach, room in sides) else NO_DIFFERENCE


def _lacks_stimuli(estimate: Estimate) -> bool:
    """Whether it is the stimuli that keep its interval wide, so that repeats would not help."""
    if (crossing := estimate.crossing) is None or crossing.units.clusters < MIN_CLUSTERS:
        return False
    shrinking, lasting = variance_parts(estimate)
    if crossing.stimuli.clusters < MIN_CLUSTERS or (
        lasting > shrinking and shows_a_taste(estimate)
    ):
        return True
    stimuli, units = map(margins_of, (crossing.stimuli, crossing.units))
    return bool(stimuli and units and np.max(stimuli) > 2 * np.max(units))


def scale_of(measure: Measure) -> Bounds:
    """From chance to its optimum, each way, or else its range.

    With neither, its shortcut's score stands for an end, or people's for halfway.
    """
    chance = measure.chance or 0
    if measure.optimum is not None:
        return chance - abs(measure.optimum - chance), chance + abs(measure.optimum - chance)
    if measure.range and measure.range[1] is not None:
        return measure.range
    reach = abs(measure.shortcut - chance) if measure.shortcut is not None else 0
    if not reach and measure.chance is not None:
        reach = 2 * max((abs(people.value - chance) for people in measure.human), default=0)
    return (chance - reach, chance + reach) if reach else measure.range


def faults(groups: Sequence[Group], measure: Measure) -> dict[str, float]:
    """The shares of invalid and truncated trials, and of failed episodes, behind a score."""
    scores = [group.scores[measure.name] for group in groups]
    failed = sum(group.failed for group in groups)
    return {
        "invalid": fmean(score.invalid_rate or 0 for score in scores),
        "truncated": fmean(score.truncated_rate or 0 for score in scores),
        "failed": failed and failed / (failed + sum(len(group.episodes) for group in groups)),
    }


def fault_texts(rates: Mapping[str, float]) -> dict[str, str]:
    """Words for those that are high."""
    return {kind: f"{percent(rate)} {kind}" for kind, rate in rates.items() if rate >= HIGH_RATE}
