"""The people whose figures ship. Their own files are recognised, so that none is shown twice."""

from collections.abc import Sequence

from curiogym.analysis.load.groups import Group
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.cohorts import Cohort
from curiogym.envs.core.published import published_groups
from curiogym.sims.config.plan import digest


def people_digest(cohort: Cohort) -> str:
    return f"{digest([person[:3] for person in cohort.people]):012x}"


def recognised(cohorts: Sequence[Cohort], package: str) -> list[Cohort]:
    """The cohorts, of which any that ships in a study's package is marked, and takes its name."""
    names = {figures["digest"]: name for name, figures in published_groups(package).items()}
    for cohort in cohorts:
        if name := names.get(people_digest(cohort)):
            cohort.name, cohort.published = name, True
    return list(cohorts)


def human_scores(measure: str, groups: Sequence[Group]) -> dict[str, Estimate]:
    """The published human figures, less any whose own trials are among the groups."""
    present = published_among(groups)
    scores = {
        human.group: Estimate(human.value, human.low, human.high, human.n or 0)
        for group in groups
        if measure in group.measures
        for human in group.measures[measure].human
        if human.group not in present
    }
    return {published_name(name, groups): score for name, score in scores.items()}


def published_name(name: str, groups: Sequence[Group]) -> str:
    """What to call published people, so that no other group of these results has their name."""
    namesakes = (group for group in groups[0].peers if group.label.lower() == name.lower())
    return name if all(map(is_published, namesakes)) else f"{name} (published)"


def published_among(groups: Sequence[Group]) -> set[str]:
    return {group.agent_spec.name for group in groups if is_published(group)}


def is_published(group: Group) -> bool:
    """Whether these people give the figures that ship under their name, which anyone may have."""
    agree = [
        (value := group.scores[name].estimate.value) is not None and abs(value - human.value) < 1e-4
        for name, measure in (group.measures.items() if group.is_imported else ())
        for human in measure.human
        if human.group == group.agent_spec.name
    ]
    return bool(agree) and all(agree)
