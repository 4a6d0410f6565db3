"""Is it curious? Each agent's primary measure in each study, beside chance, shortcut and people."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from curiogym.analysis.formats import number
from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.load.people.published import human_scores, is_published
from curiogym.analysis.scores import verdicts
from curiogym.analysis.scores.measures import score_table
from curiogym.analysis.scores.paired import unswept_differences
from curiogym.analysis.scores.pooling import AGENT, pooled_score, split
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
    """One agent's score, as a mean over its `conditions`. `doubts` qualify "above chance"."""

    estimate: Estimate
    verdict: str
    doubts: list[str]
    faults: dict[str, float]
    conditions: list[float | None]  # the score in each

    @property
    def pooling(self) -> str:
        if len(self.conditions) == 1 or self.estimate.value is None:
            return ""
        known = [value for value in self.conditions if value is not None]
        some = f"{len(known)} of " * (len(known) < len(self.conditions))
        spread = f"from {number(min(known))} to {number(max(known))}"
        return f"mean of {some}{len(self.conditions)} conditions, {spread}"

    @property
    def reason(self) -> str:
        """Why the score or its interval is missing, where the verdict does not say it."""
        return self.estimate.note * (self.verdict in (verdicts.NO_SCORE, verdicts.NO_INTERVAL))

    @property
    def warnings(self) -> list[str]:
        return [*self.doubts, *fault_texts(self.faults).values()]


class StudyRow(NamedTuple):
    """A study has several rows only if a sweep changes its primary measure, chance or shortcut."""

    study: str
    condition: str
    question: str
    measure: Measure
    people: dict[str, Estimate]
    no_people: str  # what to say if there are none
    cells: dict[str, Standing]

    @property
    def is_controlled(self) -> bool:
        return self.measure.kind == CONTROLLED

    @property
    def name(self) -> str:
        return f"{self.study} ({self.condition})" if self.condition else self.study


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

    def table(self) -> pd.DataFrame:
        rows = [
            [
                *(row.study, row.condition, row.measure.name, agent, *cell.estimate.numbers),
                *(row.measure.chance, row.measure.shortcut, cell.verdict, "; ".join(cell.doubts)),
                *(*cell.faults.values(), cell.estimate.note, row.measure.kind),
            ]
            for row in self.rows
            for agent, cell in row.cells.items()
        ]
        rates = ["invalid_rate", "truncated_rate", "failed_rate"]
        columns = ["study", "condition", "measure", "agent", "value", "low", "high", "n"]
        columns += ["chance", "shortcut", "verdict", "doubts", *rates, "note", "kind"]
        return score_table(rows, columns, "chance", "shortcut", "failed_rate")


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
        cells = {name: _cell(its, measure) for name, its in split(own, AGENT).items() if columns}
        condition = _condition(own, columns or people) if len(alike) > 1 else ""
        humans = _people(measure, own, people), _no_people(groups)
        yield StudyRow(spec.name, condition, spec.about, measure, *humans, cells)


def _cell(groups: Sequence[Group], measure: Measure) -> Standing:
    estimate, bounds = pooled_score(groups, measure.name), scale_of(measure)
    reading, doubts = verdict(estimate, measure.chance, bounds), []
    rates = faults(groups, measure)
    if reading == ABOVE:
        if not _holds_at_worst(groups, measure, rates["failed"]):
            doubts.append(BY_SKIPPING)
        if measure.kind == PUBLISHED:
            doubts.append(NO_EVIDENCE)
        elif measure.shortcut is not None and verdict(estimate, measure.shortcut, bounds) != ABOVE:
            doubts.append(LIKE_A_SHORTCUT)
    conditions = [group.scores[measure.name].estimate.value for group in groups]
    return Standing(estimate, reading, doubts, rates, conditions)


def _holds_at_worst(groups: Sequence[Group], measure: Measure, failed: float) -> bool:
    """Whether it stays above chance if lost trials, and failed episodes, scored the least."""
    bound = measure.name + AT_WORST
    low = pooled_score(
        groups, bound if all(bound in g.measures for g in groups) else measure.name
    ).low
    if low is not None and measure.range:
        low -= failed * (low - measure.range[0])
    return low is not None and low > (measure.chance or 0)


def _people(measure: Measure, own: Sequence[Group], people: Sequence[Group]) -> dict[str, Estimate]:
    """The published figures, and those of people in these folders who have the same measure."""
    scored = [
        group
        for group in people
        if (its := group.measures.get(measure.name))
        and its.range == measure.range
        and group.scores[measure.name].estimate.value is not None
    ]
    found = human_scores(measure.name, [*own, *people])
    for group in scored:
        differs = not is_published(group) and unswept_differences([own[0], group])
        name = f"{group.label} (with other options)" if differs else group.label
        found[name] = group.scores[measure.name].estimate
    return found


def _no_people(groups: Sequence[Group]) -> str:
    if all(group.kind == "people" for group in groups):
        return "those shown here"
    have_others = (g.kind == "people" or any(m.human for m in g.measures.values()) for g in groups)
    return "only on other measures" if any(have_others) else "no human data"


def _condition(own: Sequence[Group], groups: Sequence[Group]) -> str:
    """The options that set some of a study's groups apart from the rest."""

    def values(among: Sequence[Group], option: str) -> list[str]:
        known = ((g.study_spec.options | g.study_spec.factors).get(option) for g in among)
        return list(dict.fromkeys(map(str, known)))

    varied = [*own[0].study_spec.factors, *unswept_differences(groups)]
    apart = [option for option in varied if len(values(own, option)) < len(values(groups, option))]
    named = (f"{option} {' or '.join(values(own, option))}" for option in apart)
    return ", ".join(named) or own[0].folder.resolve().name
