"""What training on one study changed in each of the others."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from curiogym.analysis.load.groups import Group
from curiogym.analysis.scores.measures import score_table
from curiogym.analysis.scores.paired import compare
from curiogym.analysis.stats.intervals import MIN_CLUSTERS, Estimate, t_estimate
from curiogym.sims.store.folder import TRANSFER

COLUMNS = ["trained_on", "shuffled", "tested_on", "measure", "kind"]
COLUMNS += ["change", "low", "high", "seeds", "note"]


def over_seeds(changes: Sequence[Estimate]) -> Estimate:
    """The mean of each training's change, with an interval for another training and other episodes.

    All the trainings are set against one play of the untrained model, on the same episodes, so
    that error never shows as spread between them. A single training's margin is added for it.
    """
    values = [change.value for change in changes if change.value is not None]
    if len(values) < len(changes):  # the seeds that are left would be no fair sample
        return Estimate(note=next(change.note for change in changes if change.value is None))
    mean, count = float(np.mean(values)), len(values)
    ends = np.array([(change.low, change.high) for change in changes], float)
    if count < MIN_CLUSTERS or np.isnan(ends).any():
        few = f"no interval: it needs {MIN_CLUSTERS} training seeds, and has {count}"
        note = few if count < MIN_CLUSTERS else next(c.note for c in changes if c.low is None)
        return Estimate(mean, n=count, note=note)
    spread = t_estimate(mean, float(np.std(values, ddof=1) / np.sqrt(count)), count, count)
    between = 0.0 if spread.high is None else spread.high - mean
    below, above = np.hypot(ends.mean(axis=0) - mean, between)
    return Estimate(mean, mean - float(below), mean + float(above), count, count)


def transfer_table(folders: Iterable[Path], subjects: Sequence[Group]) -> pd.DataFrame:
    """A row for each arm or control, and each study that it was tested on."""
    rows = []
    for folder in (folder for folder in folders if (folder / TRANSFER).exists()):
        design = json.loads((folder / TRANSFER).read_bytes())
        groups = {(g.agent_spec.name, g.cell.study): g for g in subjects if g.folder == folder}
        untrained = [group for (name, _), group in groups.items() if name == design["untrained"]]
        for arm in design["arms"]:
            for before in untrained:
                if (measure := before.primary) is None:
                    continue
                after = (groups.get((name, before.cell.study)) for name in arm["agents"])
                changes = [compare(group, before, measure) for group in after if group]
                found = over_seeds(changes) if changes else Estimate(note="it has not been tested")
                kind = "saying" if before.study_spec.is_self_report else "doing"
                names = arm["name"], arm["shuffled"], before.study, measure.name, kind
                rows.append([*names, *found.numbers, found.note])
    return score_table(rows, COLUMNS, "change")
