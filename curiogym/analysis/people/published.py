"""Recognising the very people whose figures ship, so that a report does not show them twice."""

from collections.abc import Sequence

from curiogym.envs.core.cohorts import Cohort
from curiogym.envs.core.published import published_groups
from curiogym.sims.plan import digest


def people_digest(cohort: Cohort) -> str:
    return f"{digest([person[:3] for person in cohort.people]):012x}"


def recognised(cohorts: Sequence[Cohort], package: str) -> list[Cohort]:
    """The cohorts, of which any that ships in a study's package is marked, and takes its name."""
    names = {figures["digest"]: name for name, figures in published_groups(package).items()}
    for cohort in cohorts:
        if name := names.get(people_digest(cohort)):
            cohort.name, cohort.published = name, True
    return list(cohorts)
