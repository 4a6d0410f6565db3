"""A group: the trials of one variant of a study, by one variant of an agent."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from curiogym.agents.baselines import is_baseline
from curiogym.analysis.base import Analysis
from curiogym.analysis.load.trials import FLAGS, SMALL, Trials
from curiogym.analysis.stats.intervals import Estimate, Score
from curiogym.envs.core.measure import STATISTICS, Measure, primary_of
from curiogym.envs.core.study import SCRIPTED
from curiogym.envs.core.turn import PEOPLE
from curiogym.sims.config.run_config import MODEL
from curiogym.sims.store.folder import TRAINING, read_record
from curiogym.sims.store.manifest import AgentSpec, CellSpec, StudySpec
from curiogym.sims.store.records import Episode

Item = TypeVar("Item")
Key = TypeVar("Key")


class Serving(NamedTuple):
    """One way in which a seat was served."""

    seat: str
    server: str
    model: str
    fingerprint: str
    provider: str
    adaptations: str


@dataclass(eq=False, frozen=True)
class Group:
    """One row of the results.

    Attributes:
        agent: what the results call it.
        seat: any but the subject's has a group only if it has trials or rewards of its own.
        errors: the last error of each episode that has failed, and has not been played since.
        servings: the times of the episodes that were served in each way.
        peers: all the groups of these results.
        scorer: what gives each of its `scores`, when that is first asked for.
        units: by measure, the episodes that have a value, kept here once they have been found.
        gaps: likewise, by measure and by another group, its difference from that.
    """

    folder: Path
    cell: CellSpec
    study_spec: StudySpec
    agent_spec: AgentSpec
    agent: str
    seat: str
    factors: dict[str, Any]
    measures: Mapping[str, Measure]
    analysis: Analysis
    stored: Trials
    episodes: pd.DataFrame
    errors: dict[str, str]
    servings: dict[Serving, list[str]]
    peers: Sequence["Group"] = field(repr=False)
    scorer: Callable[["Group", Measure], Score] = field(repr=False)
    units: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    gaps: dict[tuple[str, "Group"], Estimate] = field(default_factory=dict, repr=False)

    @property
    def trials(self) -> pd.DataFrame:
        """A table of its own for each reader."""
        return self.stored.table()

    @property
    def study(self) -> str:
        return self.study_spec.name

    @property
    def label(self) -> str:
        return self.label_without()

    @property
    def player(self) -> str:
        """The agent, or in a sweep over models, each of them."""
        return self.label_without(*self.factors.keys() - {MODEL})

    @property
    def setting(self) -> dict[str, Any]:
        """Its values of the swept factors, but for the model, which is part of its `player`."""
        return {factor: value for factor, value in self.factors.items() if factor != MODEL}

    @property
    def condition(self) -> str:
        return ", ".join(f"{factor} {value}" for factor, value in self.setting.items())

    def label_without(self, *factors: str) -> str:
        values = ", ".join(f"{k} {v}" for k, v in self.factors.items() if k not in factors)
        return f"{self.agent} ({values})" if values else self.agent

    def plays_as(self, other: "Group") -> bool:
        """Whether both have the same agent under the same name, whatever it cost.

        Only a folder checks that the user's code stays the same, so two folders need its `version`.
        """
        mine, theirs = (
            (group.seat, spec.name, spec.options, spec.materials, spec.server, spec.code)
            for group, spec in ((self, self.agent_spec), (other, other.agent_spec))
        )
        is_declared = not self.agent_spec.code or self.agent_spec.options.get("version") is not None
        return mine == theirs and (is_declared or self.folder == other.folder)

    @property
    def trained_from(self) -> str | None:
        """For the model that this group's folder holds, the one that its training started from."""
        if self.agent_spec.name != "after" or not (self.folder / TRAINING).exists():
            return None
        return str(json.loads((self.folder / TRAINING).read_bytes())["config"]["agent"]["model"])

    @property
    def kind(self) -> Literal["agent", "people", "baseline"]:
        if (model := self.agent_spec.model) == PEOPLE:
            return "people"
        return "baseline" if is_baseline(model) or model.startswith(SCRIPTED) else "agent"

    @property
    def primary(self) -> Measure | None:
        return primary_of(self.measures.values())

    @property
    def missing(self) -> int:
        """How many of the planned episodes have not been played."""
        tasks, repeats = self.cell.tasks, self.cell.repeats
        planned = (self.episodes["task"] < tasks) & (self.episodes["repeat"] < repeats)
        return tasks * repeats - int(planned.sum()) if self.kind != "people" else 0

    @property
    def battery(self) -> int | None:
        """The battery's version, if it has just the episodes that that asks for."""
        is_exact = len(self.episodes) == self.cell.tasks * self.cell.repeats and not self.missing
        return self.cell.battery if is_exact else None

    @property
    def failed(self) -> int:
        return len(self.errors)

    @property
    def life(self) -> int:
        """For how many repeats the agent keeps a memory; 0 if it has none."""
        return int(self.agent_spec.options.get("life") or 0)

    @property
    def is_imported(self) -> bool:
        return self.study_spec.imported is not None

    @cached_property
    def scores(self) -> Mapping[str, Score]:
        return _Scores(self)

    @cached_property
    def has_equal_repeats(self) -> bool:
        """Whether every episode has trials, and every task as many episodes."""
        with_trials = self.stored.table({"episode"})["episode"].nunique()
        return bool(
            with_trials == len(self.episodes) and self.episodes["task"].value_counts().nunique() < 2
        )

    def table_for(self, measure: Measure, *keys: str) -> pd.DataFrame:
        """The trials or episodes, with the columns that a measure may read, and any `keys`."""
        if measure.per == "episode":
            return self._with_stimuli(measure.stimulus) if measure.stimulus else self.episodes
        further = () if measure.statistic in STATISTICS else self.analysis.reads
        if further is None or callable(measure.statistic):
            return self.trials
        keys += (measure.cluster,)
        keys += (measure.stimulus, "task", "repeat") if measure.stimulus else ()
        table = self.stored.table({"episode", *keys, *FLAGS, *measure.columns, *further})
        return table if len(table) <= SMALL else table.astype(dict.fromkeys(FLAGS, "int8"))

    def record(self, offset: int) -> Episode:
        """The whole of the episode at an offset in episodes.jsonl."""
        return read_record(self.folder, offset)

    def _with_stimuli(self, column: str) -> pd.DataFrame:
        """The episodes, each with its stimulus. One that has several is a stimulus of its own."""
        if column in self.episodes:
            return self.episodes
        met = self.stored.table({"episode", column}).reindex(columns=["episode", column])
        only = met.dropna().drop_duplicates().drop_duplicates("episode", keep=False)
        named = self.episodes["episode"].map(only.set_index("episode")[column].astype(str))
        return self.episodes.assign(
            **{column: np.where(named.isna(), self.episodes["seed"].astype(str), named)}
        )


class _Scores(Mapping[str, Score]):
    def __init__(self, group: Group) -> None:
        self._names = group.measures
        self._score = cache(lambda name: group.scorer(group, group.measures[name]))

    def __getitem__(self, name: str) -> Score:
        return self._score(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items with each key, in the order in which they come."""
    found: dict[Key, list[Item]] = {}
    for item in items:
        found.setdefault(key(item), []).append(item)
    return found
