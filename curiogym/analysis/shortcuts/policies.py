"""Simple policies, fitted to imitate another player from cues alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from curiogym.analysis.shortcuts.cues import Cues, cues_of, options_of
from curiogym.envs.core.turn import Player, Turn

MOST_CUES = 5  # to name
MODELS = {
    "a decision tree of depth 2": DecisionTreeClassifier(max_depth=2, random_state=0),
    "a decision tree of depth 4": DecisionTreeClassifier(max_depth=4, random_state=0),
    **{
        name: LogisticRegression(
            C=freedom, l1_ratio=1, solver="liblinear", random_state=0, tol=0.01
        )
        for name, freedom in (
            ("a sparse logistic regression", 0.01),
            ("a logistic regression", 0.3),
        )
    },
}


class Example(NamedTuple):
    """A turn: each option's cues, and the place of the one that was chosen."""

    cues: list[Cues]
    chosen: int


@dataclass
class FittedPolicy:
    """Takes the option that its model rates highest. `fallback` writes any free text."""

    name: str
    model: Any
    names: list[str]  # of every cue that it was fitted to
    scales: np.ndarray
    fallback: Player

    def __call__(self, turn: Turn) -> str:
        if not (options := options_of(turn)):
            return self.fallback(turn)
        table, used = np.zeros((len(options), len(self.names))), self._used
        table[:, used] = [
            [own.get(self.names[n], 0) for n in used] for own in cues_of(turn, [*options])
        ]
        merits = self.model.predict_proba(table / self.scales)[:, 1].round(9)
        replies = list(options.values())[turn.rng.choice(np.flatnonzero(merits == merits.max()))]
        return str(replies[turn.rng.integers(len(replies))])

    @property
    def cues(self) -> list[str]:
        return [self.names[cue] for cue in self._used[:MOST_CUES]]

    @cached_property
    def _used(self) -> list[int]:
        """The cues that have any weight, the heaviest first."""
        is_tree = isinstance(self.model, DecisionTreeClassifier)
        weights = self.model.feature_importances_ if is_tree else np.abs(self.model.coef_[0])
        return [cue for cue in np.argsort(-weights, kind="stable").tolist() if weights[cue]]


def fitted_policies(examples: Sequence[Example], fallback: Player) -> Iterator[FittedPolicy]:
    chosen = [place == each.chosen for each in examples for place in range(len(each.cues))]
    if len(set(chosen)) < 2:
        return
    vectorizer = DictVectorizer(dtype=np.float32)
    table = vectorizer.fit_transform([cues for each in examples for cues in each.cues])
    spreads = np.sqrt(np.asarray(table.power(2).mean(axis=0)).ravel())
    scales = np.where(spreads > 0, spreads, 1)
    table = table.multiply(1 / scales).tocsr()
    table.indices, table.indptr = table.indices.astype(np.int32), table.indptr.astype(np.int32)
    cues = vectorizer.feature_names_
    for name, model in MODELS.items():
        yield FittedPolicy(name, clone(model).fit(table, chosen), cues, scales, fallback)
