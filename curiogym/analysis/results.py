"""The results of one or more run folders, as pandas tables."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from curiogym.analysis import paired
from curiogym.analysis.audit.findings import findings
from curiogym.analysis.groups import Group
from curiogym.analysis.reading import Studies, read_groups
from curiogym.analysis.served import mixed_models, served_table
from curiogym.analysis.stats.intervals import Estimate
from curiogym.analysis.transfer import transfer_table
from curiogym.envs.core.study import SUBJECT
from curiogym.errors import unknown
from curiogym.sims.bills import Bill, bill, total
from curiogym.sims.folder import ERRORS, TRAINING, read_lines
from curiogym.sims.ledger import read_unfinished
from curiogym.sims.manifest import read_manifest

SCORE_COLUMNS = ["measure", "value", "low", "high", "n", "invalid_rate", "truncated_rate"]


class Results:
    """Everything is computed from the episodes, when it is first asked for.

    Attributes:
        summary: a row for each study, agent, swept condition and measure.
        trials: for each study, a row for each trial.
        episodes: a row for each episode.
        differences: the headline scores of each agent and condition, minus those of the first.
        findings: what an audit found.
        transfer: for a transfer experiment, what each arm changed in each primary measure.
        errors: a row for each episode that has failed and has not been played since.
        missing: how many planned episodes have not been played.
        failed: how many episodes failed in the call of `run` that returned this.
        reused: how many calls that `run` saved by reusing stored replies.
        served: which server and model answered for each agent, when, and with what adaptations.
        cautions: sentences on anything that mixes two things under one name.
    """

    def __init__(
        self, folders: Sequence[Path], options: Mapping[str, Any], studies: Studies
    ) -> None:
        distinct = {folder.resolve(): folder for folder in folders}.values()
        self.manifests = {folder: read_manifest(folder) for folder in distinct}
        groups = read_groups(self.manifests, studies, options)
        order = list(dict.fromkeys(group.study for group in groups))
        kinds = ["agent", "people", "baseline"]
        self.groups = sorted(
            groups, key=lambda g: (order.index(g.study), g.seat != SUBJECT, kinds.index(g.kind))
        )
        self.subjects = [group for group in self.groups if group.seat == SUBJECT]
        configs = [manifest.config for manifest in self.manifests.values()]
        self.factors = list(dict.fromkeys(factor for c in configs for factor in c["sweep"]))
        self.is_audit = any(config.get("audit") for config in configs)
        self.failed = self.reused = 0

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
                *(name, found.value, found.low, found.high, found.n, invalid, truncated),
                *(group.failed, found.note),
            ]
            for group in self.groups
            for name, (found, invalid, truncated) in group.scores.items()
        ]
        table = pd.DataFrame(
            rows, columns=["study", "agent", *self._conditions, *SCORE_COLUMNS, "failed", "note"]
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
        tables = [group.episodes.drop(columns="offset") for group in self.subjects]
        return self._stacked(self.subjects, tables, "episode")

    @cached_property
    def differences(self) -> pd.DataFrame:
        return paired.difference_table(self.by_study)

    @cached_property
    def findings(self) -> pd.DataFrame:
        return findings(self.subjects)

    @cached_property
    def transfer(self) -> pd.DataFrame:
        return transfer_table(self.manifests, self.subjects)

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

    @cached_property
    def errors(self) -> pd.DataFrame:
        rows = [(g.study, g.agent, *pair) for g in self.subjects for pair in g.errors.items()]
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
        for group in self.subjects:
            costs = group.episodes["cost"].dropna()
            cost = float(costs.sum()) if len(costs) else None
            bills.append(Bill(int(group.episodes["tokens"].sum()), cost))
        return total(bills)

    @cached_property
    def vouched(self) -> list[str]:
        """The changes that `same_policy` let through, in runs and in training."""
        changes = [change for manifest in self.manifests.values() for change in manifest.vouched]
        for path in (folder / TRAINING for folder in self.manifests):
            changes += json.loads(path.read_bytes()).get("vouched", []) if path.exists() else []
        return [f"{change['change']} ({change['time']})" for change in changes]

    @cached_property
    def served(self) -> pd.DataFrame:
        return served_table(self.subjects)

    @property
    def cautions(self) -> list[str]:
        vouched = [f"Resumed with --same-policy, after this change: {c}." for c in self.vouched]
        return [*vouched, *mixed_models(self.served)]

    @property
    def missing(self) -> int:
        return sum(group.missing for group in self.subjects)

    def episode(self, episode: str) -> dict[str, Any]:
        """The whole record of the episode with this id, messages included."""
        for group in self.groups:
            for offset in group.episodes["offset"][group.episodes["episode"] == episode]:
                return dict(group.record(offset))
        raise unknown("episode", episode, self.episodes["episode"][:10_000])

    def __repr__(self) -> str:
        played = sum(len(group.episodes) for group in self.subjects)
        return f"<Results: {played} episodes of {', '.join(self.by_study)}; {self.missing} missing>"

    @property
    def _conditions(self) -> list[str]:
        """There is a column for the seat only if a partner has scores of its own."""
        return ["seat"] * (len(self.subjects) < len(self.groups)) + self.factors

    def _identity(self, group: Group) -> dict[str, Any]:
        known = {"seat": group.seat, **group.factors}
        factors = {condition: known.get(condition) for condition in self._conditions}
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
