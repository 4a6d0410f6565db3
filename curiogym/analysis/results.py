"""The results of one or more run folders, as pandas tables."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from curiogym.analysis import paired
from curiogym.analysis.audit.findings import findings
from curiogym.analysis.groups import Group, read_groups, tell_apart
from curiogym.analysis.served import mixed_models, served_table
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.stats.ordinal import OrdinalFit, fit_ordinal
from curiogym.analysis.studies.candy_machine import statistics as candy
from curiogym.envs.candy_machine.measures import candy_measures
from curiogym.envs.observer import EPSILON
from curiogym.errors import InputError, SamplingError, unknown
from curiogym.sims.bills import Bill, bill, total
from curiogym.sims.folder import ERRORS, TRAINING, read_lines, read_manifest
from curiogym.sims.ledger import read_unfinished

SCORE_COLUMNS = ["measure", "value", "low", "high", "n", "invalid_rate", "truncated_rate"]


class Results:
    """Everything is computed from the episodes, when it is first asked for.

    Attributes:
        summary: a row for each study, agent, swept condition and measure.
        trials: for each study, a row for each trial.
        episodes: a row for each episode.
        differences: the headline scores of each agent and condition, minus those of the first.
        findings: what an audit found.
        errors: a row for each episode that has failed and has not been played since.
        missing: how many planned episodes have not been played.
        failed: how many episodes failed in the call of `run` that returned this.
        reused: how many calls that `run` saved by reusing stored replies.
        served: which server and model answered for each agent, when, and with what adaptations.
        cautions: sentences on anything that mixes two things under one name.
        epsilon: what the candy machine's observer assumes, for every group alike.
    """

    def __init__(self, folders: Sequence[Path], epsilon: float | None = None) -> None:
        distinct = {folder.resolve(): folder for folder in folders}.values()
        self.manifests = {folder: read_manifest(folder) for folder in distinct}
        groups = [each for pair in self.manifests.items() for each in read_groups(*pair)]
        tell_apart(groups)
        studies = list(dict.fromkeys(group.study for group in groups))
        kinds = ["agent", "people", "baseline"]
        self.groups = sorted(groups, key=lambda g: (studies.index(g.study), kinds.index(g.kind)))
        sweeps = (manifest["config"]["sweep"] for manifest in self.manifests.values())
        self.factors = list(dict.fromkeys(factor for sweep in sweeps for factor in sweep))
        self.failed = self.reused = 0
        self.epsilon = self._share_observer(epsilon)
        self.is_audit = any(each["config"].get("audit") for each in self.manifests.values())
        self.ordinal: dict[Group, OrdinalFit] = {}
        for group in self.groups:
            for measure in (each for each in group.measures.values() if each.versus):
                group.scores[measure.name] = paired.score_versus(group, measure, self.groups)

    @cached_property
    def by_study(self) -> dict[str, list[Group]]:
        found: dict[str, list[Group]] = {}
        for group in self.groups:
            found.setdefault(group.study, []).append(group)
        return found

    @cached_property
    def summary(self) -> pd.DataFrame:
        rows = [
            [
                *self._identity(group).values(),
                *(name, each.value, each.low, each.high, each.n, invalid, truncated),
                *(group.failed, each.note),
            ]
            for group in self.groups
            for name, (each, invalid, truncated) in group.scores.items()
        ]
        table = pd.DataFrame(
            rows, columns=["study", "agent", *self.factors, *SCORE_COLUMNS, "failed", "note"]
        )
        return table.astype(dict.fromkeys(set(SCORE_COLUMNS) - {"measure", "n"}, float))

    @cached_property
    def trials(self) -> dict[str, pd.DataFrame]:
        return {
            study: self._stacked(groups, [group.trials for group in groups], "trial").drop(
                columns="study"
            )
            for study, groups in self.by_study.items()
        }

    @cached_property
    def episodes(self) -> pd.DataFrame:
        tables = [group.episodes.drop(columns="offset") for group in self.groups]
        return self._stacked(self.groups, tables, "episode")

    @cached_property
    def differences(self) -> pd.DataFrame:
        return paired.difference_table(self.by_study)

    @cached_property
    def findings(self) -> pd.DataFrame:
        return findings(self.groups)

    def compare(self, study: str, measure: str, agent: str, minus: str) -> Estimate:
        """One agent's score minus another's, paired on seeds. Name each as the report does."""
        groups = {group.label: group for group in self.by_study.get(study, [])}
        if not groups:
            raise unknown("study", study, self.by_study)
        for label in (agent, minus):
            if label not in groups:
                raise unknown("agent", label, groups, study)
            if measure not in groups[label].measures:
                raise unknown("measure", measure, groups[label].measures, study)
        return paired.compare(groups[agent], groups[minus], groups[agent].measures[measure])

    def fit_ordinal(self, draws: int) -> None:
        """Fit the hierarchical model to each group's candy ratings, for the report to show."""
        candy_groups = [group for group in self.groups if group.study_spec["analysis"] == "candy"]
        if not candy_groups:
            raise InputError("the ordinal model needs the candy machine, which was not played")
        for group in paired.contenders(candy_groups):
            try:
                self.ordinal[group] = fit_ordinal(group.participants, draws=draws)
            except SamplingError as error:
                raise SamplingError(f"{group.label}: {error}") from None

    @cached_property
    def errors(self) -> pd.DataFrame:
        rows = [(g.study, g.agent, *each) for g in self.groups for each in g.errors.items()]
        return pd.DataFrame(rows, columns=["study", "agent", "episode", "error"])

    @cached_property
    def spent(self) -> Bill:
        """The tokens and cost of all seats, with those of episodes that failed or were cut off."""
        bills = [
            bill(record, manifest)
            for folder, manifest in self.manifests.items()
            for _, record in read_lines(folder / ERRORS)
        ]
        bills += map(read_unfinished, self.manifests)
        for group in self.groups:
            costs = group.episodes["cost"].dropna()
            cost = float(costs.sum()) if len(costs) else None
            bills.append(Bill(int(group.episodes["tokens"].sum()), cost))
        return total(bills)

    @cached_property
    def vouched(self) -> list[str]:
        """The changes that `same_policy` let through, in runs and in training."""
        trainings = [f / TRAINING for f in self.manifests if (f / TRAINING).exists()]
        records = [*self.manifests.values(), *(json.loads(t.read_bytes()) for t in trainings)]
        return [
            f"{each['change']} ({each['time']})"
            for record in records
            for each in record.get("vouched", [])
        ]

    @cached_property
    def served(self) -> pd.DataFrame:
        return served_table(self.groups)

    @property
    def cautions(self) -> list[str]:
        vouched = [f"Resumed with --same-policy, after this change: {c}." for c in self.vouched]
        return [*vouched, *mixed_models(self.served)]

    @property
    def missing(self) -> int:
        return sum(group.missing for group in self.groups)

    def episode(self, episode: str) -> dict[str, Any]:
        """The whole record of the episode with this id, messages included."""
        for group in self.groups:
            for offset in group.episodes["offset"][group.episodes["episode"] == episode]:
                return group.record(offset)
        raise unknown("episode", episode, self.episodes["episode"][:10_000])

    def __repr__(self) -> str:
        played = sum(len(group.episodes) for group in self.groups)
        return f"<Results: {played} episodes of {', '.join(self.by_study)}; {self.missing} missing>"

    def _identity(self, group: Group) -> dict[str, Any]:
        factors = {factor: group.factors.get(factor) for factor in self.factors}
        return {"study": group.study, "agent": group.agent, **factors}

    def _stacked(
        self, groups: list[Group], tables: list[pd.DataFrame], prefix: str
    ) -> pd.DataFrame:
        """One table for all groups. A column with a factor's name gets the prefix."""
        labelled = []
        for group, table in zip(groups, tables, strict=True):
            identity = self._identity(group)
            table = table.rename(columns={name: f"{prefix}_{name}" for name in identity})
            labelled.append(table.assign(**identity)[[*identity, *table.columns]])
        filled = [table for table in labelled if len(table)] or labelled[:1]
        return pd.concat(filled, ignore_index=True).infer_objects()

    def _share_observer(self, epsilon: float | None) -> float:
        """One epsilon for all: the one asked for, or that all were run with, or else 1/3."""
        if epsilon is not None and not 0 < epsilon < 1:
            raise InputError(f"epsilon must be between 0 and 1, not {epsilon}")
        groups = [group for group in self.groups if group.study_spec["analysis"] == "candy"]
        own = {group.study_spec["options"]["epsilon"] for group in groups}
        epsilon = epsilon or (own.pop() if len(own) == 1 else EPSILON)
        people = {measure.name: measure.human for measure in candy_measures(epsilon)}
        for group in groups:
            group.trials = candy.with_features(group.trials, epsilon)
            for name in group.measures.keys() & people.keys():
                group.measures[name] = group.measures[name].model_copy(
                    update={"human": people[name]}
                )
        return epsilon
