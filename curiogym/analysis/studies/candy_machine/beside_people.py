"""Each agent's candy-machine weights, beside those of real children and adults."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.figures.points import MAX_ROWS
from curiogym.analysis.liquin import TRIGGERS
from curiogym.analysis.load.groups import Group
from curiogym.analysis.load.people.published import is_published, published_name
from curiogym.analysis.report.blocks import Part, Table
from curiogym.analysis.scores.beside_people import in_words, side
from curiogym.analysis.scores.paired import contenders
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.intervals import Estimate, reclustered
from curiogym.analysis.studies.candy_machine import statistics as candy
from curiogym.analysis.studies.candy_machine.profiles import (
    PARTS,
    Profile,
    profile,
    published_people,
)

TITLE = "Beside children and adults"


def people_part(groups: Sequence[Group], epsilon: float, is_audit: bool) -> Part:
    people = {name: reference.profile for name, reference in published_people(epsilon).items()}
    if not people:
        return Part(TITLE, ["Human weights ship only for an epsilon of 1/3 or 0.3."])
    own = [group for group in contenders(groups) if not is_published(group)]
    gap_measure = groups[0].measures["possibility_gap"]
    players: list[tuple[str, Profile | str, Estimate]] = []
    for label, trials in list(_players(own, is_audit).items())[:MAX_ROWS]:
        seeds = trials.groupby("episode")["seed"].first() if is_audit else None
        try:
            found: Profile | str = profile(trials, seeds)
        except CannotComputeError as why:
            found = str(why)
        rated = trials.reindex(columns=["episode", "condition", "candy", "curiosity"]).dropna()
        gap = candy.possibility_gap(rated, gap_measure)
        gap = gap if seeds is None else reclustered(gap, seeds, gap_measure.bounds)
        players.append((label, found, gap))
    gaps = {
        human.group: Estimate(human.value, human.low, human.high) for human in gap_measure.human
    }
    players += [(published_name(name, groups), own, gaps[name]) for name, own in people.items()]
    weights, patterns = zip(*(_rows(*player) for player in players), strict=True)
    study, agents, humans = groups[0].study, weights[: -len(people)], weights[-len(people) :]
    theirs = {
        part: {row["agent"]: row[part] for row in humans} for part in (*PARTS, "possibility_gap")
    }
    standings = [
        {"agent": row["agent"]} | {part: standing(row[part], own) for part, own in theirs.items()}
        for row in agents
    ]
    tables = [
        Table(
            f"{study}-weights",
            "Weights",
            pd.DataFrame(list(weights)),
            "The first three come from one regression, and are standardised.",
        ),
        Table(
            f"{study}-standing",
            "Where each weight stands",
            pd.DataFrame(standings),
            "By the 95% interval of each difference, not corrected for their number. Noise alone "
            "lowers a weight, and a small run can be told from nobody.",
        ),
        Table(
            f"{study}-pattern",
            "Strength and pattern",
            pd.DataFrame(list(patterns)),
            "Strength is the length of the three weights, and the pattern is each over that "
            "length. Noise lowers the strength and leaves the pattern.",
        ),
    ]
    return Part(TITLE, tables=[table for table in tables if len(table.rows)])


def standing(own: Estimate, people: Mapping[str, Estimate]) -> str:
    """Which groups a weight is above, below, or not distinguishable from."""
    if own.low is None:
        return "it has no interval"
    return in_words({name: side(own, theirs) for name, theirs in people.items()})


def _players(groups: Sequence[Group], is_audit: bool) -> Mapping[str, pd.DataFrame]:
    """An audit's wordings and orders are pooled. Each game is still z-scored by itself."""
    pooled: dict[str, list[pd.DataFrame]] = {}
    for number, group in enumerate(groups):
        trials = candy.participants(group)
        if is_audit:
            seed = trials["task" if group.study_spec.options.get("replay") else "repeat"]
            trials = trials.assign(seed=seed, episode=seed * len(groups) + number)
        label = group.label_without("wording", "order") if is_audit else group.label
        pooled.setdefault(label, []).append(trials)
    return {label: pd.concat(tables, ignore_index=True) for label, tables in pooled.items()}


def _rows(label: str, found: Profile | str, gap: Estimate) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its weights, and their strength and pattern. `found` may say why there are none."""
    if isinstance(found, str):
        weights = pattern = [Estimate(note=found)] * 4
    else:
        weights = [*map(found.estimate, np.eye(4)[:3]), found.slope]
        pattern = [found.strength(), *found.pattern()]
    return (
        {"agent": label, **dict(zip(PARTS, weights, strict=True)), "possibility_gap": gap},
        {"agent": label, **dict(zip(("strength", *TRIGGERS), pattern, strict=True))},
    )
