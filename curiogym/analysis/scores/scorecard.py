"""Is it curious? Each agent's primary measure in each study, beside chance, shortcut and people."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.scores import verdicts
from curiogym.analysis.scores.beside_people import in_words, people_on, sides_of
from curiogym.analysis.scores.measures import score_table
from curiogym.analysis.scores.paired import score_group, unswept_differences
from curiogym.analysis.scores.pooling import AGENT, split
from curiogym.analysis.scores.verdicts import ABOVE, fault_texts, faults, scale_of, verdict
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import AT_WORST, CONTROLLED, PERFORMANCE, PUBLISHED, Measure

LIKE_A_SHORTCUT = "a shortcut may match it"
NO_EVIDENCE = "no evidence of curiosity"
BY_SKIPPING = "skipping could explain it"
HEADINGS = {
    CONTROLLED: "Controlled tests, which can show that it seeks information",
    PUBLISHED: "Published measures, which claim nothing",
    PERFORMANCE: "Performance, which is not about curiosity",
}


class Standing(NamedTuple):
    """One group's score. `doubts` qualify "above chance", and `sides` set it beside people."""

    group: Group
    estimate: Estimate
    verdict: str
    doubts: list[str]
    faults: dict[str, float]
    sides: dict[str, str]

    @property
    def words(self) -> str:
        return verdicts.against(self.verdict)

    @property
    def to_people(self) -> str:
        return in_words(self.sides)

    @property
    def reason(self) -> str:
        """Why the score or its interval is missing, where the verdict does not say it."""
        return self.estimate.note * (self.verdict in (verdicts.NO_SCORE, verdicts.NO_INTERVAL))

    @property
    def warnings(self) -> list[str]:
        return [*self.doubts, *fault_texts(self.faults).values()]


class StudyRow(NamedTuple):
    """The cells of a study that share their primary measure, chance and shortcut.

    Attributes:
        options: those that set it apart from the study's other rows, unless they are swept.
        no_people: what to say if there are none.
    """

    study: str
    options: str
    question: str
    measure: Measure
    people: dict[str, Estimate]
    no_people: str
    cells: list[Standing]

    @property
    def is_controlled(self) -> bool:
        return self.measure.kind == CONTROLLED

    @property
    def name(self) -> str:
        return f"{self.study} ({self.options})" if self.options else self.study

    @property
    def by_condition(self) -> dict[str, dict[str, Standing]]:
        """Each player's cell in each condition of a sweep, or in the one condition ""."""
        conditions = grouped(self.cells, lambda cell: cell.group.condition)
        return {name: {c.group.player: c for c in own} for name, own in conditions.items()}

    def condition_of(self, cell: Standing) -> str:
        return ", ".join(filter(None, [self.options, cell.group.condition]))


class Scorecard(NamedTuple):
    """`players` has a group of each column. People are columns only where no one else played."""

    players: dict[str, Group]
    every_row: list[StudyRow]

    @property
    def rows(self) -> list[StudyRow]:
        """Those about curiosity."""
        return [row for row in self.every_row if row.measure.kind != PERFORMANCE]

    @property
    def by_kind(self) -> dict[str, list[StudyRow]]:
        return by_kind(self.rows)

    def parted(self) -> tuple["Scorecard", "Scorecard"]:
        """The agents' card, and the baselines'. With no agent, the first has the baselines."""
        baselines = {name for name, group in self.players.items() if group.kind == "baseline"}
        others = self.players.keys() - baselines
        return (self._of(others), self._of(baselines)) if others else (self, Scorecard({}, []))

    def table(self) -> pd.DataFrame:
        rows = [
            [
                *(row.study, row.condition_of(cell), row.measure.name, cell.group.player),
                *(*cell.estimate.numbers, row.measure.chance, row.measure.shortcut, cell.verdict),
                *("; ".join(cell.doubts), *cell.faults.values(), cell.estimate.note),
                *(row.measure.kind, cell.to_people),
            ]
            for row in self.rows
            for cell in row.cells
        ]
        rates = ["invalid_rate", "truncated_rate", "failed_rate"]
        columns = ["study", "condition", "measure", "agent", "value", "low", "high", "n"]
        columns += ["chance", "shortcut", "verdict", "doubts", *rates, "note", "kind", "people"]
        return score_table(rows, columns, "chance", "shortcut", "failed_rate")

    def _of(self, players: set[str]) -> "Scorecard":
        """A row that only people have stays with the agents."""
        rows = [
            row._replace(cells=own)
            for row in self.every_row
            if (own := [cell for cell in row.cells if cell.group.player in players])
            or (not row.cells and next(iter(self.players)) in players)
        ]
        return Scorecard({n: group for n, group in self.players.items() if n in players}, rows)


def scorecard(subjects: Sequence[Group]) -> Scorecard:
    """Controlled tests come first."""
    played = [group for group in subjects if group.kind != "people"] or subjects
    by_player = split(sorted(played, key=lambda group: group.kind == "baseline"), AGENT)
    players = {name: own[0] for name, own in by_player.items()}
    studies = grouped((group for group in subjects if group.primary), lambda group: group.study)
    rows = [row for own in studies.values() for row in _rows(own, players)]
    return Scorecard(players, sorted(rows, key=lambda row: list(HEADINGS).index(row.measure.kind)))


def by_kind(rows: Sequence[StudyRow]) -> dict[str, list[StudyRow]]:
    """Under a heading that says what they can show."""
    return grouped(rows, lambda row: HEADINGS[row.measure.kind])


def standing(group: Group, name: str, people: Mapping[str, Estimate]) -> Standing:
    measure, estimate = group.measures[name], group.scores[name].estimate
    bounds, rates = scale_of(measure), faults([group], measure)
    reading, doubts = verdict(estimate, measure.chance, bounds), []
    if reading == ABOVE:
        if any(rates.values()) or name + AT_WORST in group.measures:
            doubts += [BY_SKIPPING] * (not _holds_at_worst(group, measure, rates["failed"]))
        if measure.kind == PUBLISHED:
            doubts.append(NO_EVIDENCE)
        elif measure.shortcut is not None and verdict(estimate, measure.shortcut, bounds) != ABOVE:
            doubts.append(LIKE_A_SHORTCUT)
    return Standing(group, estimate, reading, doubts, rates, sides_of(group, name, people))


def _rows(groups: Sequence[Group], players: dict[str, Group]) -> Iterator[StudyRow]:
    columns = [group for group in groups if group.player in players]
    people = [group for group in groups if group.player not in players]
    alike: dict[Any, tuple[Measure, list[Group]]] = {}
    for group in columns or people:
        measure = group.primary
        assert measure is not None
        key = measure.name, measure.kind, measure.range, measure.chance, measure.shortcut
        alike.setdefault(key, (measure, []))[1].append(group)
    for measure, own in alike.values():
        spec = own[0].study_spec
        # People's figures hold for some options only, so each condition has its own.
        cells = [
            standing(group, measure.name, people_on(measure, [group], people))
            for group in own * bool(columns)
        ]
        options = _options(own, columns or people) if len(alike) > 1 else ""
        humans = people_on(measure, own, people), _no_people(groups)
        yield StudyRow(spec.name, options, spec.about, measure, *humans, cells)


def _holds_at_worst(group: Group, measure: Measure, failed: float) -> bool:
    """Whether it stays above chance if lost trials, and failed episodes, scored the least."""
    if (bound := group.scores.get(measure.name + AT_WORST)) is None:
        worst = measure.worst_case
        bound = score_group(group, worst) if worst else group.scores[measure.name]
    if (low := bound.estimate.low) is not None and measure.range:
        low -= failed * (low - measure.range[0])
    return low is not None and low > (measure.chance or 0)


def _no_people(groups: Sequence[Group]) -> str:
    if all(group.kind == "people" for group in groups):
        return "those shown here"
    have_others = (g.kind == "people" or any(m.human for m in g.measures.values()) for g in groups)
    return "only on other measures" if any(have_others) else "no human data"


def _options(own: Sequence[Group], groups: Sequence[Group]) -> str:
    """Those that set some of a study's groups apart from the rest, and that no condition shows."""

    def values(among: Sequence[Group], option: str) -> list[str]:
        return list(dict.fromkeys(str(group.study_spec.options.get(option)) for group in among))

    swept = own[0].study_spec.factors
    varied = [option for option in unswept_differences(groups) if option not in swept]
    apart = [option for option in varied if len(values(own, option)) < len(values(groups, option))]
    named = (f"{option} {' or '.join(values(own, option))}" for option in apart)
    return ", ".join(named) or own[0].folder.resolve().name * (not swept)
