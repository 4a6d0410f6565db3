"""A group: the trials of one variant of a study, by one variant of an agent, and their scores."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from curiogym.agents.baselines import is_baseline
from curiogym.analysis.base import Analysis
from curiogym.analysis.load.packed import FLAGS, PackedTrials
from curiogym.analysis.load.served import Serving
from curiogym.analysis.scores.measures import Score, score, scored_episodes, statistic_of
from curiogym.analysis.scores.paired import score_versus
from curiogym.analysis.scores.saved_scores import saved_score
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.stats.weights import with_task_weights
from curiogym.envs.core.measure import STATISTICS, Measure, primary_of
from curiogym.envs.core.study import SCRIPTED
from curiogym.envs.core.turn import PEOPLE
from curiogym.sims.config.run_config import MODEL
from curiogym.sims.store.folder import TRAINING, read_record
from curiogym.sims.store.manifest import AgentSpec, CellSpec, StudySpec
from curiogym.sims.store.records import Episode


@dataclass(eq=False, frozen=True)
class Group:
    """One row of the results.

    Attributes:
        agent: what the results call it.
        seat: any but the subject's has a group only if it has trials or rewards of its own.
        errors: the last error of each episode that has failed, and has not been played since.
        servings: the times of the episodes that were served in each way.
        peers: all the groups of these results.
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
    packed: PackedTrials
    episodes: pd.DataFrame
    errors: dict[str, str]
    servings: dict[Serving, list[str]]
    peers: Sequence["Group"] = field(repr=False)
    _units: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)

    @property
    def trials(self) -> pd.DataFrame:
        """A table of its own for each reader."""
        return self.packed.table()

    @property
    def study(self) -> str:
        return self.study_spec.name

    @property
    def label(self) -> str:
        return self.label_without()

    @property
    def player(self) -> str:
        """Whose scores may be pooled: the agent, or in a sweep over models, each of them."""
        return self.label_without(*self.factors.keys() - {MODEL})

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
    def scores(self) -> dict[str, Score]:
        return {
            name: score_versus(self, measure) if measure.versus else self.score(measure)
            for name, measure in self.measures.items()
        }

    def score(self, measure: Measure, episodes: pd.Series | None = None) -> Score:
        """A measure's score on some episodes, or on all, and not against any other group."""
        if (statistic := statistic_of(measure, self.analysis.statistics)) is None:
            return saved_score(self, measure, episodes)
        # Imported people are a sample of people, and no repeats of a task: each counts once.
        is_even = self.is_imported or (episodes is None and self._has_equal_repeats)
        rows = self.table_for(measure, *() if is_even else ("task", "repeat"))
        rows = rows if episodes is None else rows[rows["episode"].isin(episodes)]
        found = score(rows if is_even else with_task_weights(rows), measure, statistic)
        return found._replace(estimate=self._by_first_episode(found.estimate, measure, episodes))

    def table_for(self, measure: Measure, *keys: str) -> pd.DataFrame:
        """The trials or episodes, with the columns that a measure may read, and any `keys`."""
        if measure.per == "episode":
            return self._with_stimuli(measure.stimulus) if measure.stimulus else self.episodes
        further = () if measure.statistic in STATISTICS else self.analysis.reads
        if further is None or callable(measure.statistic):
            return self.trials
        keys += (measure.cluster,)
        keys += (measure.stimulus, "task", "repeat") if measure.stimulus else ()
        table = self.packed.table({"episode", *keys, *FLAGS, *measure.columns, *further})
        return table.astype(dict.fromkeys(FLAGS, "int8"))

    def units(self, measure: Measure) -> pd.DataFrame:
        """The `episode`, `task` and `seed` of each episode that a measure can speak for."""
        if measure.name not in self._units:
            scored = scored_episodes(self.table_for(measure), measure)
            own = self.episodes[self.episodes["episode"].isin(scored)]
            self._units[measure.name] = own[["episode", "task", "seed"]]
        return self._units[measure.name]

    def paired_estimate(self, measure: Measure, episodes: pd.Series | None = None) -> Estimate:
        """A score on some episodes, or on all. Its units are named as another group's would be."""
        measure = self.measures[measure.name]
        if measure.versus:
            estimate = self.score(measure.model_copy(update={"bounds": None}), episodes).estimate
        else:
            estimate = (
                self.scores[measure.name] if episodes is None else self.score(measure, episodes)
            ).estimate
        if (deltas := estimate.jackknife_deltas) is None or self.is_imported:
            return replace(estimate, jackknife_deltas=None)
        names = self.episodes["task" if measure.cluster == "task" else "seed"].to_numpy()
        return replace(estimate, jackknife_deltas=deltas.set_axis(names[deltas.index]))

    def record(self, offset: int) -> Episode:
        """The whole of the episode at an offset in episodes.jsonl."""
        return read_record(self.folder, offset)

    def _with_stimuli(self, column: str) -> pd.DataFrame:
        """The episodes, each with its stimulus. One that has several is a stimulus of its own."""
        if column in self.episodes:
            return self.episodes
        met = self.packed.table({"episode", column}).reindex(columns=["episode", column])
        only = met.dropna().drop_duplicates().drop_duplicates("episode", keep=False)
        named = self.episodes["episode"].map(only.set_index("episode")[column].astype(str))
        return self.episodes.assign(
            **{column: np.where(named.isna(), self.episodes["seed"].astype(str), named)}
        )

    def _by_first_episode(
        self, estimate: Estimate, measure: Measure, episodes: pd.Series | None
    ) -> Estimate:
        """Each unit is labelled by the row of its first episode: names would fill the memory."""
        if (deltas := estimate.jackknife_deltas) is None:
            return estimate
        units = self.episodes[measure.cluster]
        units = units if episodes is None else units[self.episodes["episode"].isin(episodes)]
        firsts = units.drop_duplicates()
        places = pd.Index(firsts).get_indexer(deltas.index)
        # A user's statistic may have units of its own, which cannot be paired.
        labelled = deltas.set_axis(firsts.index[places]) if (places >= 0).all() else None
        return replace(estimate, jackknife_deltas=labelled)

    @cached_property
    def _has_equal_repeats(self) -> bool:
        """Whether every episode has trials, and every task as many episodes."""
        with_trials = self.packed.table({"episode"})["episode"].nunique()
        return bool(
            with_trials == len(self.episodes) and self.episodes["task"].value_counts().nunique() < 2
        )
