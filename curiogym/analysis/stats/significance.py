"""P-values that agree with intervals, and their correction for being many."""

import numpy as np
from scipy.special import stdtr, stdtrit

from curiogym.analysis.stats.intervals import NO_SPREAD, TAIL, Estimate, Floats


def p_above(estimate: Estimate, level: float) -> float:
    """Two-sided, and 1 unless the value is above the level.

    It is read off the interval (Altman and Bland 2011), and so allows for all that that does.
    """
    if estimate.value is None or estimate.low is None or estimate.value <= level:
        return 1.0
    degrees = max(estimate.clusters - 1, 1)
    error = max(estimate.value - estimate.low, NO_SPREAD) / stdtrit(degrees, 1 - TAIL)
    return float(2 * stdtr(degrees, (level - estimate.value) / error))


def holm(p: Floats) -> Floats:
    """Adjusted by Holm's (1979) method, in the order given."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(np.asarray(p)[order] * np.arange(len(p), 0, -1))
    return adjusted
