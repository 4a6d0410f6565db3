"""own_scores.json: scores that take the user's code, kept so that a report can do without it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from curiogym.analysis.load.groups import Group
from curiogym.analysis.stats.intervals import Crossing, Estimate, Margins, Score
from curiogym.envs.core.measure import STATISTICS, Measure
from curiogym.sims.config.plan import digest

OWN_SCORES = "own_scores.json"
NEEDS_CODE = "it takes the study's own code: name the study, as in `report --study FILE:CLASS`"


def save_scores(groups: Sequence[Group], out: Path) -> None:
    saved = {}
    for group in groups:
        for name, measure in group.measures.items():
            is_users = group.study_spec.code and measure.statistic not in STATISTICS
            estimate, *rates = group.scores[name]
            if is_users and not measure.versus and estimate.note != NEEDS_CODE:
                saved[_key(group, measure)] = [_as_json(estimate), *rates]
    if saved:
        (out / OWN_SCORES).write_text(json.dumps(saved))


def saved_score(group: Group, measure: Measure, episodes: pd.Series | None) -> Score:
    """The score of the last report, if that had the very same episodes."""
    path = group.folder / OWN_SCORES
    saved = json.loads(path.read_bytes()).get(_key(group, measure)) if path.exists() else None
    if saved is None or (episodes is not None and len(episodes) < len(group.episodes)):
        return Score(Estimate(note=NEEDS_CODE))
    return Score(_from_json(saved[0]), *saved[1:])


def _as_json(estimate: Estimate) -> dict[str, Any]:
    deltas, crossing = estimate.jackknife_deltas, estimate.crossing
    return vars(estimate) | {
        "jackknife_deltas": None if deltas is None else [deltas.index.tolist(), deltas.tolist()],
        "crossing": crossing and [*map(_as_json, crossing[:3]), *crossing[3:]],
    }


def _from_json(saved: dict[str, Any]) -> Estimate:
    pairs, ways = saved["jackknife_deltas"], saved.get("crossing")
    return replace(
        Estimate(**saved),
        jackknife_deltas=pd.Series(pairs[1], pairs[0]) if pairs else None,
        margins=Margins(*saved["margins"]) if saved.get("margins") else None,
        crossing=Crossing._make([*map(_from_json, ways[:3]), *ways[3:]]) if ways else None,
    )


def _key(group: Group, measure: Measure) -> str:
    played = digest(group.episodes["episode"].tolist())
    return f"{group.cell.study}/{group.cell.agent}/{group.seat}/{measure.name}/{played:012x}"
