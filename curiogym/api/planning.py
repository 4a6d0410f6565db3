"""Before a run: what it would cost and could detect, and how large a pilot says it must be."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from curiogym.analysis.base import analysis_of
from curiogym.analysis.load.trials import trial_table
from curiogym.analysis.scores.power import pilot_of, power_table, recommendation
from curiogym.analysis.stats.computable import CannotComputeError
from curiogym.analysis.stats.power import POWER
from curiogym.api.reports import Folder, load
from curiogym.envs.core.measure import primary_of
from curiogym.envs.core.registry import study_class
from curiogym.errors import InputError, unknown
from curiogym.sims.config.plan import Cell, make_plan
from curiogym.sims.config.run_config import Config, ConfigSource, resolve_config
from curiogym.sims.cost.estimate import chance_trials, estimate
from curiogym.sims.store.describing import describe_run, describe_study
from curiogym.sims.store.folder import inspect_folder
from curiogym.sims.store.manifest import MANIFEST

DESIGN = ["measure", "detectable", "detectable_in_budget", "note"]


def dry_run(
    config: ConfigSource = None,
    *,
    out: Folder | None = None,
    same_policy: bool = False,
    power: bool = True,
    **choices: Any,
) -> pd.DataFrame:
    """A table of what `run` would take, given the same, and of what it could then detect.

    It calls no agent, and writes nothing. It checks all that `run` does, short of replaying stored
    episodes. `detectable` is the difference in the primary `measure` between two agents that 80% of
    such runs would show. With a budget, `covered` is the share of the episodes still to play that
    it pays for. `power=False` leaves out what it could detect, which takes most of the time.
    """
    choices = {
        name: value for name, value in choices.items() if name not in ("ray", "reuse", "quiet")
    }
    resolved = resolve_config(config, **choices)
    cells = make_plan(resolved)
    done = inspect_folder(Path(out), describe_run(resolved, cells), same_policy)[0] if out else ()
    table = pd.DataFrame(estimate(cells, done))
    table["covered"] = covered = _covered(resolved, table, out)
    if not power:
        return table
    left = table["episodes"].sum() / sum(cell.size for cell in cells)
    firsts = {cell.study.name: cell for cell in reversed(cells)}
    designs = {name: _design(cell, 1 - left * (1 - covered)) for name, cell in firsts.items()}
    return table.join(pd.DataFrame.from_dict(designs, "index", columns=DESIGN), on="study")


def power(
    *folders: Folder,
    difference: float | None = None,
    study: Any = None,
    measure: str | None = None,
    power: float = POWER,
) -> pd.DataFrame:
    """From a pilot's run folders: the tasks and repeats that it takes to show a difference.

    The table's `attrs["recommendation"]` has one size for each study, as a sentence.

    Args:
        difference: in the measure's own units. By default, a tenth of its range.
        study: only this one: its name, or your own study as `run` takes it.
        measure: by default, each study's primary one.
        power: the share of runs whose 95% interval should leave out 0.
    """
    if difference is not None and not 0 < abs(difference) < math.inf:
        raise InputError(f"the difference must be a number other than 0, not {difference}")
    if not 0.5 <= power <= 0.99:
        raise InputError(f"power is a share from 0.5 to 0.99, not {power}")
    is_name = study is None or (isinstance(study, str) and ":" not in study)
    results = load(*folders, studies=[] if is_name else [study])
    studies = results.by_study
    if study is not None:
        name = study if is_name else getattr(study, "name", None) or study_class(study).name
        if name not in studies:
            raise unknown("study", name, studies)
        studies = {name: studies[name]}
    known = {name: None for groups in studies.values() for g in groups for name in g.measures}
    if measure is not None and measure not in known:
        raise unknown("measure", measure, known)
    table = power_table(list(studies.values()), measure, difference and abs(difference), power)
    if table.empty:
        raise InputError("a pilot needs an agent that has played a study with measures")
    table.attrs["recommendation"] = recommendation(table, power)
    return table


def _covered(config: Config, table: pd.DataFrame, out: Folder | None) -> float:
    if config.budget is None and config.token_budget is None:
        return math.nan
    tokens, cost = load(out).spent if out and (Path(out) / MANIFEST).exists() else (0, None)
    needed = table[["prompt_tokens", "completion_tokens"]].sum(axis=None), table["cost"].sum()
    limits = zip((config.token_budget, config.budget), (tokens, cost or 0), needed, strict=True)
    shares = [(limit - spent) / need for limit, spent, need in limits if limit is not None and need]
    return max(min([1.0, *shares]), 0.0)


def _design(cell: Cell, affordable: float) -> Sequence[Any]:
    """A row of `DESIGN`, from a scripted rollout in which the subject plays at random."""
    spec = describe_study(cell.study, cell.partners)
    if (measure := primary_of(spec.measures)) is None:
        return None, np.nan, np.nan, "it has no primary measure"
    analysis = analysis_of(cell.study.made)([spec], {})
    trials, episodes = chance_trials(cell.study.made, cell.tasks, measure.cluster)
    rows = pd.DataFrame(episodes if measure.per == "episode" else trials)
    try:
        pilot = pilot_of([analysis.derived(trial_table(rows, rows))], measure, analysis)
    except CannotComputeError as reason:
        return measure.name, np.nan, np.nan, f"random play cannot show it: {reason}"

    def detectable(share: float) -> float:
        """A run that stops early has played its first repeats of every task."""
        episodes = int(share * cell.size)
        size = min(episodes, cell.tasks) if measure.cluster == "task" else episodes // pilot.tasks
        return pilot.detectable(size, two_agents=True)

    gaps = detectable(1), detectable(affordable) if affordable < 1 else np.nan
    return measure.name, *gaps, "too few repeats for an interval" * (np.inf in gaps)
