"""Differences and averages of estimates, which may rest on the same units."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
import pandas as pd

from curiogym.analysis.stats.crossed import crossed, crossing_of
from curiogym.analysis.stats.intervals import (
    NO_SPREAD,
    Crossing,
    Estimate,
    Margins,
    agreement,
    margins_of,
)


def difference(first: Estimate, second: Estimate, *, is_score: bool = False) -> Estimate:
    """`first` minus `second`. Units with the same label in both `jackknife_deltas` are paired.

    The interval is built from the two scores' own and their correlation (MOVER: Zou and Donner
    2008), so it stays sound at the bounds. As Newcombe (1998) does for paired rates, we shrink a
    positive correlation: a few units that all agree do not show that every unit would.

    Unseen units count as far as the paired differences agree, or in full if it `is_score` itself.
    """
    if first.value is None or second.value is None:
        return Estimate(note=first.note if first.value is None else second.note)
    if (one := crossing_of(first)) and (other := crossing_of(second)):
        units, stimuli, cells = map(partial(difference, is_score=is_score), one[:3], other[:3])
        limits = one.lowest - other.highest, one.highest - other.lowest
        return crossed(Crossing(units, stimuli, cells, *limits))
    value, n = first.value - second.value, min(first.n, second.n)
    clusters = min(first.clusters, second.clusters)
    ours, theirs = first.jackknife_deltas, second.jackknife_deltas
    is_paired = not (ours is None or theirs is None or first.crossing or second.crossing)
    deltas = ours.sub(theirs, fill_value=0) if is_paired else None
    if not (mine := margins_of(first)) or not (its := margins_of(second)):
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

    seen = margin(mine.seen[0], its.seen[1]), margin(mine.seen[1], its.seen[0])
    share = 1.0 if is_score or deltas is None else agreement(deltas)
    below, above = (share * np.hypot(mine.unseen, its.unseen[::-1])).tolist()
    found = Estimate(value, n=n, clusters=clusters, jackknife_deltas=deltas)
    return found.within(Margins(seen, (below, above)))


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The plain mean of the conditions that have a value, paired as in `difference`.

    Their margins average out only as far as their errors do, and never further than independent
    ones would. The margin of a condition that does not vary is kept whole, as is that for unseen
    units, since all conditions lack the same ones.
    """
    known = [estimate for estimate in estimates if estimate.value is not None]
    if len(estimates) == 1 or not known:
        return estimates[0]
    notes = [own.note for own in known if own.note][:1]
    if len(known) < len(estimates):
        notes.append(f"only {len(known)} of the {len(estimates)} conditions have a score")
    crossings = [crossing for own in known if (crossing := crossing_of(own))]
    if len(crossings) < len(known):
        return replace(_average(known), note="; ".join(notes))
    units, stimuli, cells, lowest, highest = zip(*crossings, strict=True)
    ways = _average(units), _average(stimuli), _average(cells)
    return replace(crossed(Crossing(*ways, min(lowest), max(highest))), note="; ".join(notes))


def _average(known: Sequence[Estimate]) -> Estimate:
    value, n = fmean(own.value or 0 for own in known), sum(own.n for own in known)
    found = Estimate(value, None, None, n, min(own.clusters for own in known))
    deltas = [None if own.crossing else own.jackknife_deltas for own in known]
    sizes = np.array([0 if own is None else np.linalg.norm(own) for own in deltas])
    kept, varies = np.ones(len(known)), sizes > NO_SPREAD
    if given := [own for own in deltas if own is not None]:
        summed = pd.concat(given, axis=1).sum(axis=1)
        if len(given) == len(known) and np.isfinite(sizes).all():
            found = replace(found, jackknife_deltas=summed / len(known))
        if varies.any():
            kept[varies] = max(np.linalg.norm(summed), np.linalg.norm(sizes)) / sizes.sum()
    margins = np.array([margin for own in known if (margin := margins_of(own))])
    if len(margins) < len(known):
        return found
    seen, unseen = kept @ margins[:, 0] / len(known), margins[:, 1].mean(axis=0)
    return found.within(Margins(tuple(seen.tolist()), tuple(unseen.tolist())))
