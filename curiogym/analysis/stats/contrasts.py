"""The difference between two estimates, which may rest on the same units."""

import numpy as np

from curiogym.analysis.stats.intervals import NO_SPREAD, Estimate


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`. Units with the same label in both `jackknife_deltas` are paired.

    The interval is built from the two scores' own and their correlation (MOVER: Zou and Donner
    2008), so it stays sound at the bounds. As Newcombe (1998) does for paired rates, we shrink a
    positive correlation: a few units that all agree do not show that every unit would.
    """
    if first.value is None or second.value is None:
        return Estimate(note=first.note if first.value is None else second.note)
    value, n = first.value - second.value, min(first.n, second.n)
    clusters = min(first.clusters, second.clusters)
    ours, theirs = first.jackknife_deltas, second.jackknife_deltas
    deltas = None if ours is None or theirs is None else ours.sub(theirs, fill_value=0)
    if first.low is None or first.high is None or second.low is None or second.high is None:
        note = first.note if first.low is None else second.note
        return Estimate(value, None, None, n, clusters, note, deltas)
    r = 0.0
    if (
        deltas is not None
        and min(sizes := [np.linalg.norm(ours), np.linalg.norm(theirs)]) > NO_SPREAD
    ):
        r = float((ours * theirs).sum() / (sizes[0] * sizes[1]))
        r = min(r, max(r - 2 / clusters, 0))

    def margin(one: float, other: float) -> float:
        return float(np.sqrt(max(one**2 + other**2 - 2 * r * one * other, 0)))

    low = value - margin(first.value - first.low, second.high - second.value)
    high = value + margin(first.high - first.value, second.value - second.low)
    return Estimate(value, low, high, n, clusters, jackknife_deltas=deltas)
