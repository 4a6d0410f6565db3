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

MOST_CUES, MOST_ALIKE = 5, 4  # to name
# The simplest first.
MODELS = [
    DecisionTreeClassifier(max_depth=2, random_state=0),
    LogisticRegression(C=0.01, l1_ratio=1, solver="liblinear", random_state=0, tol=0.01),
    DecisionTreeClassifier(max_depth=4, random_state=0),
    LogisticRegression(C=0.3, l1_ratio=1, solver="liblinear", random_state=0, tol=0.01),
]


class Example(NamedTuple):
    """A turn: each option's cues, and the place of the one that was chosen."""

    cues: list[Cues]
    chosen: int


class Column(NamedTuple):
    """Cues that always came together, and so cannot be told apart. The first stands for all."""

    names: list[str]
    scale: float
    is_for: bool  # whether more of it went with an option's being chosen

    def __str__(self) -> str:
        # A word that every turn has says only which option this is.
        names = [name for name in self.names if name.startswith("being")] or self.names
        return f"{'+' if self.is_for else '−'} {' / '.join(names[:MOST_ALIKE])}"


@dataclass(eq=False)
class FittedPolicy:
    """Takes the option that its model rates highest. `fallback` writes any free text."""

    model: Any
    columns: list[Column]
    fallback: Player

    def __call__(self, turn: Turn) -> str:
        if not (options := options_of(turn)):
            return self.fallback(turn)
        table = np.zeros((len(options), len(self.columns)))
        for row, cues in zip(table, cues_of(turn, list(options)), strict=True):
            for name in cues.keys() & self._used.keys():
                row[self._used[name]] = cues[name] / self.columns[self._used[name]].scale
        merits = self.model.predict_proba(table)[:, 1].round(9)
        replies = list(options.values())[turn.rng.choice(np.flatnonzero(merits == merits.max()))]
        return str(replies[turn.rng.integers(len(replies))])

    @property
    def kind(self) -> str:
        return "a decision tree" if self._is_tree else "a logistic regression"

    @property
    def cues(self) -> list[str]:
        return [str(self.columns[place]) for place in self._used.values()][:MOST_CUES]

    @property
    def _is_tree(self) -> bool:
        return isinstance(self.model, DecisionTreeClassifier)

    @cached_property
    def _used(self) -> dict[str, int]:
        """The place of each column that has any weight, the heaviest first."""
        weights = self.model.feature_importances_ if self._is_tree else abs(self.model.coef_[0])
        ranked = np.argsort(-weights, kind="stable").tolist()
        return {self.columns[place].names[0]: place for place in ranked if weights[place]}


def fitted_policies(examples: Sequence[Example], fallback: Player) -> Iterator[FittedPolicy]:
    chosen = np.array([n == each.chosen for each in examples for n in range(len(each.cues))])
    if len(set(chosen)) < 2:
        return
    vectorizer = DictVectorizer(dtype=np.float32)
    table = vectorizer.fit_transform([cues for each in examples for cues in each.cues]).tocsc()
    table.eliminate_zeros()
    found: dict[bytes, tuple[int, Column]] = {}
    for place, name in enumerate(vectorizer.feature_names_):
        span = slice(*table.indptr[place : place + 2])
        rows, values = table.indices[span], table.data[span]
        if scale := float(np.sqrt(values @ values / len(chosen))):
            new = Column([], scale, bool(values @ (chosen[rows] - chosen.mean()) > 0))
            pattern = rows.tobytes() + (values / scale).round(3).tobytes()
            _, column = found.setdefault(pattern, (place, new))
            column.names.append(name)
    places, columns = map(list, zip(*found.values(), strict=True))
    table = table[:, places].multiply([1 / column.scale for column in columns]).tocsr()
    table.indices, table.indptr = table.indices.astype(np.int32), table.indptr.astype(np.int32)
    for model in MODELS:
        yield FittedPolicy(clone(model).fit(table, chosen), columns, fallback)
