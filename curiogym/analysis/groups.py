"""Reading run folders into groups: the trials of one variant of a study, by one of an agent."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from curiogym.agents.baselines import BASELINES
from curiogym.analysis.measures import Score, score, scored_episodes
from curiogym.analysis.served import Serving, servings
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.stats.weights import with_task_weights
from curiogym.analysis.studies.candy_machine.statistics import by_participant
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.turn import PEOPLE
from curiogym.sims.bills import bill
from curiogym.sims.fingerprint import differ
from curiogym.sims.folder import EPISODES, ERRORS, TRAINING, read_lines, read_record
from curiogym.sims.manifest import Manifest

TRIAL_KEYS = ["episode", "task", "repeat", "trial"]
EPISODE_COLUMNS = [
    *("episode", "task", "repeat", "seed", "total_reward", "invalid", "truncated", "calls"),
    *("prompt_tokens", "completion_tokens", "tokens", "cost", "label_mass", "position", "reused"),
    *("time", "offset"),
]
ROWS_AT_A_TIME = 5_000


@dataclass(eq=False)
class Group:
    """One row of the results. `design` and `player` are its entries in run.json.

    `errors` has the last error of each episode that has failed, and has not been played since.
    `servings` has the times of the episodes that were served in each way.
    """

    folder: Path
    study_spec: dict[str, Any]
    agent_spec: dict[str, Any]
    agent: str
    tasks: int
    repeats: int
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    episodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    errors: dict[str, str] = field(default_factory=dict)
    servings: dict[Serving, list[str]] = field(default_factory=dict)
    _units: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)

    @property
    def study(self) -> str:
        return str(self.study_spec["name"])

    @property
    def factors(self) -> dict[str, Any]:
        """The swept values, each as something that fits in a table's cell."""
        swept = self.study_spec["factors"] | self.agent_spec["factors"]
        return {factor: _cell_value(value) for factor, value in swept.items()}

    @property
    def label(self) -> str:
        return self.label_without()

    def plays_as(self, other: "Group") -> bool:
        """Whether both have the same agent under the same name, whatever it cost."""
        mine, theirs = (
            [each.get(key) for key in ("name", "options", "materials", "server")]
            for each in (self.agent_spec, other.agent_spec)
        )
        return mine == theirs and not differ(
            self.agent_spec.get("code"), other.agent_spec.get("code")
        )

    def label_without(self, *factors: str) -> str:
        values = ", ".join(f"{k} {v}" for k, v in self.factors.items() if k not in factors)
        return f"{self.agent} ({values})" if values else self.agent

    @property
    def trained_from(self) -> str | None:
        """For the model that this group's folder holds, the one that its training started from."""
        if self.agent_spec["name"] != "after" or not (self.folder / TRAINING).exists():
            return None
        return str(json.loads((self.folder / TRAINING).read_bytes())["config"]["agent"]["model"])

    @property
    def kind(self) -> Literal["agent", "people", "baseline"]:
        model = self.agent_spec["options"]["model"]
        return "baseline" if model in BASELINES else "people" if model == PEOPLE else "agent"

    @property
    def missing(self) -> int:
        """How many of the planned episodes have not been played."""
        planned = (self.episodes["task"] < self.tasks) & (self.episodes["repeat"] < self.repeats)
        return self.tasks * self.repeats - int(planned.sum()) if self.kind != "people" else 0

    @property
    def failed(self) -> int:
        return len(self.errors)

    @property
    def is_imported(self) -> bool:
        return "imported" in self.study_spec

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return {each["name"]: Measure.model_validate(each) for each in self.study_spec["measures"]}

    @cached_property
    def scores(self) -> dict[str, Score]:
        trials = self._weighted(self.trials)
        return {name: score(trials, measure) for name, measure in self.measures.items()}

    @cached_property
    def participants(self) -> pd.DataFrame:
        """The trials, with `episode` naming the unit that the study's measures cluster by."""
        return by_participant(self.trials, next(iter(self.measures.values())).cluster)

    def units(self, measure: Measure) -> pd.DataFrame:
        """The `episode`, `task` and `seed` of each episode that a measure can speak for."""
        if measure.name not in self._units:
            scored = scored_episodes(self.trials, measure)
            own = self.episodes[self.episodes["episode"].isin(scored)]
            self._units[measure.name] = own[["episode", "task", "seed"]]
        return self._units[measure.name]

    def paired_estimate(self, measure: Measure, episodes: pd.Series | None = None) -> Estimate:
        """A score on some episodes, or on all. Its units are named as another group's would be."""
        if episodes is None and not measure.versus:
            estimate = self.scores[measure.name].estimate
        else:
            plain = measure.model_copy(update={"versus": {}, "bounds": None})
            trials = self.trials
            if episodes is not None:
                trials = trials[trials["episode"].isin(episodes)]
            estimate = score(self._weighted(trials), plain if measure.versus else measure).estimate
        if estimate.jackknife_deltas is None or self.is_imported:
            return replace(estimate, jackknife_deltas=None)
        if measure.cluster == "task":
            return estimate
        played = self.episodes
        if episodes is not None:
            played = played[played["episode"].isin(episodes)]
        seeds = played.groupby(measure.cluster)["seed"].first()
        return replace(estimate, jackknife_deltas=estimate.jackknife_deltas.rename(seeds))

    def _weighted(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Imported people are a sample of people, and no repeats of a task: each counts once."""
        return trials if self.is_imported else with_task_weights(trials)

    def record(self, offset: int) -> dict[str, Any]:
        """The whole of the episode at an offset in episodes.jsonl."""
        return read_record(self.folder, offset)


def read_groups(folder: Path, manifest: Manifest) -> list[Group]:
    """A folder's groups, their rows in an order that does not depend on when each was played."""
    episodes: dict[tuple[str, str], list[list[Any]]] = defaultdict(list)
    rows: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    frames: dict[tuple[str, str], list[pd.DataFrame]] = defaultdict(list)
    served: dict[tuple[str, str], dict[Serving, list[str]]] = defaultdict(dict)
    seen = set()
    for offset, record in read_lines(folder / EPISODES):
        if record["id"] in seen:
            continue
        seen.add(record["id"])
        key = (record["study_variant"], record["agent_variant"])
        episodes[key].append(_episode_row(record, offset, manifest))
        for serving in dict.fromkeys(servings(record)):
            served[key].setdefault(serving, []).append(record["time"])
        identity = {"episode": record["id"], "task": record["task"], "repeat": record["repeat"]}
        rows[key] += [identity | trial for trial in record["trials"]]
        if len(rows[key]) >= ROWS_AT_A_TIME:
            frames[key].append(pd.DataFrame(rows.pop(key)))

    errors: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for _, record in read_lines(folder / ERRORS):
        if record["id"] not in seen:
            errors[record["study_variant"], record["agent_variant"]][record["id"]] = record["error"]

    groups = []
    for cell in manifest["cells"]:
        key = (cell["study"], cell["agent"])
        design, player = manifest["studies"][key[0]], manifest["agents"][key[1]]
        group = Group(folder, design, player, player["name"], cell["tasks"], cell["repeats"])
        played = pd.DataFrame(episodes[key], columns=EPISODE_COLUMNS)
        group.episodes = played.sort_values(["repeat", "task"], ignore_index=True)
        parts = frames.pop(key, []) + ([pd.DataFrame(rows.pop(key))] if rows.get(key) else [])
        group.trials = _in_order(pd.concat(parts) if parts else pd.DataFrame())
        group.errors, group.servings = errors[key], served[key]
        if len(played) or group.kind != "people":  # a person may leave before the end
            groups.append(group)
    return groups


def tell_apart(groups: Sequence[Group]) -> None:
    """Where folders use one name twice in a study, or for different agents, add their own."""
    folders = list(dict.fromkeys(group.folder for group in groups))
    names = Counter(folder.resolve().name for folder in folders)
    first_in_study: dict[tuple[str, str], Path] = {}
    first_named: dict[str, Group] = {}
    clashes = set()
    for group in groups:
        twin = first_named.setdefault(group.agent, group)
        repeated = (
            first_in_study.setdefault((group.study, group.agent), group.folder) != group.folder
        )
        if repeated or twin.agent_spec["options"]["model"] != group.agent_spec["options"]["model"]:
            clashes.add(group.agent)
    for group in groups:
        if group.agent in clashes:
            name = group.folder.resolve().name
            group.agent = f"{name if names[name] == 1 else group.folder}/{group.agent}"


def _episode_row(record: dict[str, Any], offset: int, manifest: Manifest) -> list[Any]:
    per_turn = [[t[key] for t in record["turns"] if key in t] for key in ("label_mass", "position")]
    return [
        *(record[key] for key in ("id", "task", "repeat", "seed", "reward")),
        *(sum(trial[flag] for trial in record["trials"]) for flag in ("invalid", "truncated")),
        *(record["usage"].get(key, 0) for key in ("calls", "prompt_tokens", "completion_tokens")),
        *bill(record, manifest),
        *(sum(each) / len(each) if each else np.nan for each in per_turn),
        *(record["usage"].get("reused", 0), record.get("time"), offset),
    ]


def _in_order(trials: pd.DataFrame) -> pd.DataFrame:
    flags = ["invalid", "truncated"]
    own = sorted(set(trials.columns) - {*TRIAL_KEYS, *flags})
    trials = trials.reindex(columns=[*TRIAL_KEYS, *own, *flags])
    return trials.sort_values(["repeat", "task", "trial"], ignore_index=True)


def _cell_value(value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return json.dumps(value) if isinstance(value, list | dict) else value
