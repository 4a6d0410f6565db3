"""The results of one or more run folders, as pandas tables."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from curiogym.analysis.figures.canvas import house_style
from curiogym.analysis.figures.factors import factor_figure, factor_table, layout_of
from curiogym.analysis.figures.points import colours_of, measure_figure
from curiogym.analysis.formats import with_interval
from curiogym.analysis.load.folders import ROWS_AT_A_TIME, Studies, read_groups
from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.load.served import mixed_models, served_table
from curiogym.analysis.scores import paired, pooling
from curiogym.analysis.scores.audit.findings import findings
from curiogym.analysis.scores.headline import (
    Headline,
    by_player,
    headline_table,
    headlines,
    sentence_on,
)
from curiogym.analysis.scores.measures import score_table
from curiogym.analysis.scores.scorecard import Scorecard, scorecard
from curiogym.analysis.scores.transfer import transfer_table
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.study import SUBJECT
from curiogym.errors import unknown
from curiogym.sims.cost.usage import Spend, episode_spend, read_unfinished, total
from curiogym.sims.store.folder import ERRORS, TRAINING, read_lines
from curiogym.sims.store.manifest import read_manifest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCORE_COLUMNS = ["measure", "value", "low", "high", "n", "invalid_rate", "truncated_rate"]


class Results:
    """Everything is computed from the episodes, when it is first asked for.

    Attributes:
        headline: a row for each agent and condition, with the controlled tests that it passed.
        scorecard: a row for each study, agent and condition, with its primary measure and verdict.
        effects: on each primary measure, each agent against the first, each factor's main effect,
            and the two-way interactions.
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
        groups = read_groups(self.manifests, studies, options, paired.score_of)
        order = list(dict.fromkeys(group.study for group in groups))
        kinds = ["agent", "people", "baseline"]
        self.groups = sorted(
            groups, key=lambda g: (order.index(g.study), g.seat != SUBJECT, kinds.index(g.kind))
        )
        self.by_study = grouped(self.groups, lambda group: group.study)
        self.subjects = [group for group in self.groups if group.seat == SUBJECT]
        configs = [manifest.config for manifest in self.manifests.values()]
        self.factors = list(dict.fromkeys(factor for c in configs for factor in c["sweep"]))
        self.is_audit = any(config.get("audit") for config in configs)
        self.failed = self.reused = 0

    @cached_property
    def summary(self) -> pd.DataFrame:
        rows = [
            [*self._identity(g).values(), name, *found.numbers, *rates, g.failed, found.note]
            for g in self.groups
            for name, (found, *rates) in g.scores.items()
        ]
        return score_table(
            rows, ["study", "agent", *self._conditions, *SCORE_COLUMNS, "failed", "note"]
        )

    @cached_property
    def trials(self) -> dict[str, pd.DataFrame]:
        return {
            study: pd.concat(self.trial_batches(study), ignore_index=True).infer_objects()
            for study in self.by_study
        }

    def trial_batches(self, study: str) -> Iterator[pd.DataFrame]:
        """A study's `trials` in parts, for a run too large to hold them all."""
        groups, tables = list[Group](), list[pd.DataFrame]()
        for group in self.by_study[study]:
            for chunk in group.stored.chunks():
                if len(chunk) and sum(map(len, tables)) >= ROWS_AT_A_TIME:
                    yield self._stacked(groups, tables, "trial").drop(columns="study")
                    groups, tables = [], []
                groups.append(group)
                tables.append(chunk)
        yield self._stacked(groups, tables, "trial").drop(columns="study")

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

    @cached_property
    def headline(self) -> pd.DataFrame:
        return headline_table(self.headlines)

    @cached_property
    def scorecard(self) -> pd.DataFrame:
        return self.card.table()

    @cached_property
    def effects(self) -> pd.DataFrame:
        return pooling.effect_table([*self.main_effects, *self.interactions])

    @cached_property
    def card(self) -> Scorecard:
        return scorecard(self.subjects)

    @cached_property
    def headlines(self) -> list[Headline]:
        return headlines(self.card)

    @cached_property
    def interactions(self) -> list[pooling.Effect]:
        return pooling.interactions(self.by_study)

    @cached_property
    def main_effects(self) -> list[pooling.Effect]:
        return pooling.main_effects(self.by_study)

    def compare(self, study: str, measure: str, agent: str, minus: str) -> Estimate:
        """One agent's score minus another's, paired on seeds. Name each as the report does.

        A name that leaves a swept factor out stands for the mean over its values.
        """
        groups, sides = self._scored(study, measure), []
        for name in (agent, minus):
            sides.append(pooling.named(groups, name))
            if not sides[-1]:
                known = {known: None for g in groups for known in (g.agent, g.label)}
                raise unknown("agent", name, known, study)
        held = pooling.held_by(agent, sides[0][0]) | pooling.held_by(minus, sides[1][0])
        return pooling.pooled_difference(sides[0], sides[1], measure, held)

    def figure(
        self, study: str, measure: str | None = None, x: str | None = None, hue: str | None = None
    ) -> "Figure":
        """A measure's Matplotlib figure. By default, the primary measure's, with a row a group.

        `x` and `hue` are swept factors, or "agent". Any other factor gets a panel for each level.
        """
        measure, colours = measure or self._primary(study), colours_of(self.groups)
        groups = self._scored(study, measure)
        with house_style():
            if x or hue:
                figure = factor_figure(layout_of(measure, groups, x, hue), colours)
            else:
                figure = measure_figure(measure, groups, colours)
        figure.set_layout_engine("constrained")  # so that it still fits once it is restyled
        return figure

    def table(
        self, study: str, measure: str | None = None, x: str | None = None, hue: str | None = None
    ) -> pd.DataFrame:
        """That figure's scores with their intervals, as text: `x` in rows, `hue` in columns."""
        measure = measure or self._primary(study)
        layout = layout_of(measure, self._scored(study, measure), x, hue)
        return factor_table(layout).set_index([*layout.rest, layout.x]).map(with_interval)

    @cached_property
    def errors(self) -> pd.DataFrame:
        rows = [(g.study, g.agent, *pair) for g in self.subjects for pair in g.errors.items()]
        return pd.DataFrame(rows, columns=["study", "agent", "episode", "error"])

    @cached_property
    def spent(self) -> Spend:
        """The tokens and cost of all seats, with those of episodes that failed or were cut off."""
        spends = [
            episode_spend(record, manifest)
            for folder, manifest in self.manifests.items()
            for _, record in read_lines(folder / ERRORS)
        ]
        spends += map(read_unfinished, self.manifests)
        for group in self.subjects:
            costs = group.episodes["cost"].dropna()
            cost = float(costs.sum()) if len(costs) else None
            spends.append(Spend(int(group.episodes["tokens"].sum()), cost))
        return total(spends)

    @property
    def overrides(self) -> list[str]:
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
        overrides = [f"Run with --same-policy, after this change: {c}." for c in self.overrides]
        return [*overrides, *mixed_models(self.served)]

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

    def _repr_html_(self) -> str:
        """For a notebook."""
        players = by_player(self.headlines).items()
        said = [f"<p><b>{escape(sentence_on(*own))}</b></p>" for own in list(players)[:60]]
        said += [f"<p>{escape(line)}</p>" for line in (*self.cautions, repr(self)[1:-1])]
        rows = pd.DataFrame(
            {"study": row.name, "measure": row.measure.name, "agent": cell.group.label}
            | {"score": with_interval(cell.estimate)}
            | {"verdict": "; ".join([cell.words, *cell.warnings]), "people": cell.to_people}
            for row in self.card.parted()[0].every_row
            for cell in row.cells
        )
        return "".join(said) + str(rows.to_html(index=False, max_rows=100))

    def _primary(self, study: str) -> str:
        primaries = (group.primary for group in self.by_study.get(study, ()))
        return next((primary.name for primary in primaries if primary), "reward")

    @property
    def _conditions(self) -> list[str]:
        """There is a column for the seat only if a partner has scores of its own."""
        return ["seat"] * (len(self.subjects) < len(self.groups)) + self.factors

    def _scored(self, study: str, measure: str) -> list[Group]:
        """A study's groups that have a measure, or `InputError`."""
        if study not in self.by_study:
            raise unknown("study", study, self.by_study)
        groups = self.by_study[study]
        if not (scored := [group for group in groups if measure in group.measures]):
            raise unknown("measure", measure, {n: None for g in groups for n in g.measures}, study)
        return scored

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
