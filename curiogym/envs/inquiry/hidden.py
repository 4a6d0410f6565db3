"""What the seed draws: the true value, and what each source would report."""

import numpy as np

from curiogym.envs.inquiry.tasks import Task


def draw_hidden(task: Task, rng: np.random.Generator) -> tuple[int, list[int]]:
    """Values and sources are numbered as in the task's problem."""
    situation = task.situation
    needed, decoy = (
        int(rng.choice(situation.values, p=situation.prior(of_decoy))) for of_decoy in (False, True)
    )
    if task.design.facet == "ignorance" and not situation.is_told:
        decoy = 0  # as the text says
    reports = []
    for source in (situation.sources[place] for place in task.sources):
        truth, slip = (
            needed if source.is_relevant else decoy,
            int(rng.integers(1, situation.values)),
        )
        reports.append(
            truth if rng.random() < source.accuracy else (truth + slip) % situation.values
        )
    return task.values.index(needed), [task.values.index(report) for report in reports]
