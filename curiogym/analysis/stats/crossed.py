"""Intervals where stimuli are a sample, as well as the units that meet them (Clark 1973)."""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc, stdtr

from curiogym.analysis.stats.intervals import (
    MIN_CLUSTERS,
    NO_SPREAD,
    Crossing,
    Estimate,
    t_estimate,
)

TASTE_ALPHA = 0.01


def crossed(crossing: Crossing) -> Estimate:
    """The value with an interval that spans the units' own, the stimuli's, and the two-way one."""
    units, stimuli = crossing.units, crossing.stimuli
    if units.value is None:
        return units
    fewest = min(units.clusters, stimuli.clusters)
    found = replace(units, clusters=fewest, crossing=crossing, margins=None)
    if stimuli.clusters < MIN_CLUSTERS <= units.clusters:
        note = f"no interval: it needs {MIN_CLUSTERS} stimuli, and has {stimuli.clusters}"
        return replace(found, low=None, high=None, note=note)
    error, degrees = standard_error(found)
    both = t_estimate(units.value, error, units.n, found.clusters, degrees)
    spanned = [*_ways(crossing), both]
    ends = [end for own in spanned for end in (own.low, own.high) if end is not None]
    if not ends or found.clusters < MIN_CLUSTERS or not np.isfinite(error):
        return replace(found, low=None, high=None, note=both.note)
    low, high = max(min(ends), crossing.lowest), min(max(ends), crossing.highest)
    return replace(found, low=low, high=high, note=units.note * (units.low is not None))


def crossing_of(estimate: Estimate) -> Crossing | None:
    """Its crossing, if it can be paired, with the units named as the estimate now names them."""
    if (crossing := estimate.crossing) is None or estimate.jackknife_deltas is None:
        return None
    return crossing._replace(
        units=replace(crossing.units, jackknife_deltas=estimate.jackknife_deltas)
    )


def standard_error(estimate: Estimate) -> tuple[float, float]:
    """With its degrees of freedom, which for a crossing are Satterthwaite's.

    The two-way variance is Cameron, Gelbach and Miller's (2011). As MacKinnon, Nielsen and Webb
    (2024) advise, it is never taken to be less than either way's alone.
    """
    fewest = max(estimate.clusters - 1, 1)
    if (crossing := estimate.crossing) is None:
        return float(np.sqrt(_variance(estimate))), fewest
    ways = _ways(crossing)
    variances = [_variance(way) for way in ways]
    variance = np.max([*variances, sum(variances) - _variance(crossing.cells) * (len(ways) - 1)])
    noise = sum(_variance(way) ** 2 / max(way.clusters - 1, 1) for way in ways)
    degrees = max(variance**2 / noise, fewest) if noise > 0 else fewest
    return float(np.sqrt(variance)), float(degrees)


def variance_parts(estimate: Estimate) -> tuple[float, float]:
    """The part that further units would shrink, and the part that lasts while the stimuli do.

    The second is unbiased, and so can be below 0.
    """
    if (crossing := estimate.crossing) is None:
        return _variance(estimate), 0.0
    return _variance(crossing.units), _variance(crossing.stimuli) - _variance(crossing.cells)


def shows_a_taste(estimate: Estimate) -> bool:
    """Whether its stimuli differ by more than their trials' noise would make them, by an F test."""
    if (crossing := estimate.crossing) is None:
        return False
    stimuli, cells = crossing.stimuli, crossing.cells
    ratio = _variance(stimuli) / max(_variance(cells), NO_SPREAD**2)
    if not ratio > 1 or cells.clusters <= stimuli.clusters:
        return False
    between, within = stimuli.clusters - 1, cells.clusters - stimuli.clusters
    # The cells' variance has the stimuli's in it.
    noise = max(between + within - between * ratio, NO_SPREAD) / within
    return bool(fdtrc(between, within, ratio / noise) < TASTE_ALPHA)


def p_value(estimate: Estimate, null: float = 0) -> float:
    """A t test of its being `null`. Units that all agree on another value give 0."""
    error, degrees = standard_error(estimate)
    if estimate.value is None or estimate.clusters < MIN_CLUSTERS or not np.isfinite(error):
        return 1.0
    return float(2 * stdtr(degrees, -abs(estimate.value - null) / max(error, NO_SPREAD)))


def _ways(crossing: Crossing) -> list[Estimate]:
    """Where each unit has one stimulus, clustering by stimulus covers both. So does the reverse."""
    coarser = [way for way in crossing[:2] if way.clusters < crossing.cells.clusters]
    return coarser or [crossing.stimuli]


def _variance(estimate: Estimate) -> float:
    deltas = estimate.jackknife_deltas
    return np.nan if deltas is None else float(np.linalg.norm(deltas)) ** 2
