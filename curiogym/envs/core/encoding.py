"""A study's questions as numbers, and its labels as numbered actions."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.study import SUBJECT, Study, overrides
from curiogym.envs.core.turn import Turn
from curiogym.errors import InputError

# The labels and features are found by playing each task, and more episodes if those are few.
EPISODES, TURNS, MOST_TASKS = 128, 5_000, 50_000
MOST_VALUES = 40  # of a text in `state`. With more, it is a category only if no new ones turn up


class Encoding:
    """It reads only a `Turn`, so it knows nothing that a policy in a run would not.

    Unless the study overrides `features` and `action_labels`, the features come from
    `turn.state`, and the actions are all its labels.

    Attributes:
        features: the name of each number in an observation.
        action_count: how many actions there are.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self._labels: list[str] = []  # unless the study has its own
        labels, names, most = set[str](), dict[str, float](), 0
        for turn in _random_turns(study, 0):
            self._require_labels(turn)
            labels.update(turn.choices)
            names.update(self._read(turn))
            most = max(most, len(self.labels(turn)))
        self._labels, self.features = sorted(labels), list(names)
        self.action_count = most or len(labels)
        self._places = {name: place for place, name in enumerate(names)}
        if not overrides(study, Study.features):
            self._refuse_free_text()

    def labels(self, turn: Turn) -> Sequence[str]:
        """What each action says on this turn."""
        is_own = overrides(self._study, Study.action_labels)
        return self._study.action_labels(turn) if is_own else self._labels

    def mask(self, turn: Turn) -> NDArray[np.bool_]:
        """Which actions are valid."""
        self._require_labels(turn)
        labels = self.labels(turn)
        for label in set(turn.choices).difference(labels[: self.action_count]):
            raise self._needs(Study.action_labels, f"no action says {label!r}")
        mask = [label in turn.choices for label in labels] + [False] * self.action_count
        return np.array(mask[: self.action_count])

    def observe(self, turn: Turn) -> NDArray[np.float32]:
        observation = np.zeros(len(self.features), np.float32)
        for name, value in self._read(turn).items():
            if name not in self._places:
                raise self._needs(Study.features, f"{name} came up in no scripted rollout")
            if not math.isfinite(value):
                raise InputError(f"{self._study.name}: the feature {name!r} is {value}")
            observation[self._places[name]] = value
        return observation

    def reply(self, turn: Turn, action: Any) -> str:
        """An action's label. One that is not valid now says nothing, and so is unreadable."""
        if np.size(action) != 1 or (number := np.ravel(action).item()) not in range(
            self.action_count
        ):
            raise InputError(f"an action is one of 0 to {self.action_count - 1}, not {action!r}")
        return self.labels(turn)[int(number)] if self.mask(turn)[int(number)] else ""

    def _read(self, turn: Turn) -> Mapping[str, float]:
        if overrides(self._study, Study.features):
            if not isinstance(features := self._study.features(turn), Mapping):
                raise self._needs(Study.features, "it must return a dict from names to numbers")
            return features
        replies = sum(message["role"] == "assistant" for message in turn.messages)
        offered = {f"{label} is offered": 1.0 for label in turn.choices}
        return dict(_flattened(turn.state, "state")) | offered | {"replies so far": replies}

    def _refuse_free_text(self) -> None:
        values = Counter(name.partition(" = ")[0] for name in self.features)
        many = {path for path, count in values.items() if count > MOST_VALUES}
        for turn in _random_turns(self._study, MOST_TASKS) if many else ():
            for name in self._read(turn):
                if name not in self._places and (path := name.partition(" = ")[0]) in many:
                    raise self._needs(Study.features, f"{path} in its state is free text")

    def _require_labels(self, turn: Turn) -> None:
        if turn.tools or not turn.choices:
            kind = "tool calls with arguments" if turn.tools else "free text"
            raise InputError(
                f"{self._study.name} has no numeric form with these options, since it asks for "
                f"{kind}, and only labels can be numbered"
            )

    def _needs(self, hook: Callable[..., Any], why: str) -> InputError:
        needs = "must mend its" if overrides(self._study, hook) else "needs a"
        return InputError(f"{self._study.name} {needs} method `{hook.__name__}(turn)`: {why}")


def _random_turns(study: Study, first_seed: int) -> Iterator[Turn]:
    turns, tasks = 0, study.task_count()
    needed = tasks if tasks <= MOST_TASKS else EPISODES
    for number in range(max(needed, EPISODES)):
        game = Game(study, number % tasks, first_seed + number)
        for seat, turn in scripted_rollout(game, study.by_chance):
            turns += 1
            if seat == SUBJECT:
                yield turn
        if turns > TURNS and number >= needed:
            return


def _flattened(value: Any, path: str) -> Iterator[tuple[str, float]]:
    """A number stands for itself, and a text gets a feature for each value that it takes."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(inner, f"{path}.{key}")
    elif isinstance(value, list | tuple) or np.ndim(value):
        yield f"{path} length", len(value)
        yield from _flattened(dict(enumerate(value)), path)
    elif isinstance(value, int | float | np.number | np.bool_):
        yield path, float(value)
    else:
        yield f"{path} = {value}", 1.0
