"""Which study, task and seed each group of a training plays."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, repeat

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

from curiogym.errors import InputError, unknown
from curiogym.sims.config.plan import digest

# A run's seeds are 48 bits plus a repeat, so no training seed is ever evaluated on.
FIRST_TRAINING_SEED = 2**49
Weights = Mapping[str, float]


class Phase(BaseModel):
    """A stage of a curriculum. A study that `weights` leaves out is not played in it."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    steps: int | None = Field(None, ge=1)
    weights: dict[str, NonNegativeFloat]


def check_curriculum(phases: Sequence[Phase], own: Weights) -> None:
    for number, phase in enumerate(phases, 1):
        for name in phase.weights.keys() - own.keys():
            raise unknown("study", name, own, f"stage {number} of the curriculum")
        if (phase.steps is None) != (number == len(phases)):
            raise InputError(
                "curriculum: every stage needs `steps` but the last, which runs to the end"
            )
    played: list[Weights] = [phase.weights for phase in phases]
    if not all(any(weights.values()) for weights in played or [own]):
        raise InputError("some study must have a weight above 0, in every stage")


def weights_by_step(phases: Sequence[Phase], own: Weights) -> Iterator[Weights]:
    for phase in phases:
        yield from (
            repeat(phase.weights) if phase.steps is None else repeat(phase.weights, phase.steps)
        )
    yield from repeat(own)


def in_turn(weights: Iterator[Weights]) -> Iterator[str]:
    """A study for each set of weights, spread as evenly as can be: smooth weighted round robin."""
    owed: dict[str, float] = {}
    for own in weights:
        owed = {name: owed.get(name, 0) + weight for name, weight in own.items() if weight}
        yield (name := max(owed, key=owed.__getitem__))
        owed[name] -= sum(own.values())


def tasks_of(
    name: str, tasks: Sequence[int], seed: int, size: int
) -> Iterator[list[tuple[str, int, int]]]:
    """Endless passes over a study's tasks, in blocks of neighbours that share a seed."""
    blocks = [
        [tasks[(start + n) % len(tasks)] for n in range(size)]
        for start in range(0, len(tasks), size)
    ]
    for again in count():
        for index in np.random.default_rng(digest(seed, name, again)).permutation(len(blocks)):
            shared = FIRST_TRAINING_SEED + digest(seed, name, blocks[index][0]) + again
            yield [(name, task, shared) for task in blocks[index]]
