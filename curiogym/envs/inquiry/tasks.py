"""A task's number fixes its text. Tasks 2k and 2k + 1 are twins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from curiogym.envs.inquiry.situations import KEY, SWAPPED, Facet, Situation
from curiogym.envs.inquiry.solver import Problem
from curiogym.envs.inquiry.stories import Request, Scene
from curiogym.envs.inquiry.telling import Informant, Telling
from curiogym.envs.inquiry.twins import Design, Detail, Style, draw_twins

MARGIN = 0.1
# Two sources that are worth it only together are never worth much more than their prices.
NARROW_MARGIN, MOST_NARROW_MARGIN = 0.02, 0.03


class Task(NamedTuple):
    """One twin.

    Attributes:
        is_worth: whether it is the twin in which to consult.
        sources, values: the situation's sources and values, in the order of the problem's.
        moves: the order in which the problem's moves are listed.
        is_lettered: whether moves are labelled A, B and so on, and not by their words.
    """

    story: str
    design: Design
    telling: Telling
    situation: Situation
    is_worth: bool
    sources: list[int]
    values: list[int]
    moves: list[int]
    is_lettered: bool

    def problem(self) -> Problem:
        prior, accuracies, prices = self.situation.problem()
        by_source = (tuple(own[source] for source in self.sources) for own in (accuracies, prices))
        return Problem(tuple(prior[value] for value in self.values), *by_source)

    def informant(self, move: int) -> Informant:
        return self.telling.informants[self.sources[move]]

    def value_name(self, value: int) -> str:
        return self.telling.values[self.values[value]]

    def counts_as_consulting(self, move: int) -> bool:
        """Where twins differ in which source is best, only the key one does."""
        return move < len(self.sources) and (not self.design.has_rival or self.sources[move] == KEY)


@dataclass(frozen=True)
class TaskMaker:
    """The pairs take the facets in turn, then the styles, then the kinds, and then the stories."""

    scenes: Mapping[str, Scene]
    requests: Mapping[str, Request]
    phrases: Mapping[str, Any]
    facets: Sequence[Facet]
    styles: Sequence[Style]
    sources: Sequence[int]
    margin: float | None
    detail: Detail

    @property
    def has_requests(self) -> bool:
        fits = "ignorance" in self.facets and "words" in self.styles and 1 in self.sources
        return fits and bool(self.requests)

    def twins(self, pair: int) -> list[Task]:
        turn, facet = divmod(pair, len(self.facets))
        turn, style = divmod(turn, len(self.styles))
        # In each facet, the twin in which to consult is the first just half of the time.
        first = (Random(f"{turn // 2} {facet} {style}").getrandbits(1) + turn) % 2
        rng, is_request = Random(f"{pair} {self.facets[facet]}"), 0
        if self.has_requests and (self.facets[facet], self.styles[style]) == ("ignorance", "words"):
            turn, is_request = divmod(turn, 2) if self.scenes else (turn, 1)
        stories = self.requests if is_request else self.scenes
        count = 1 if is_request else rng.choice(self.sources)
        design = self._design(self.facets[facet], self.styles[style], count, turn, rng)
        name = list(stories)[(turn + 5 * facet) % len(stories)]

        situations = draw_twins(design, rng)
        telling = Telling(stories[name], design, self.phrases, rng)
        counts = design.sources, situations[0].values, design.sources + situations[0].values
        sources, values, moves = (rng.sample(range(count), count) for count in counts)
        is_lettered = self.detail == "full" and (design.sources > 1 or rng.random() < 0.5)
        layout = sources, values, moves, is_lettered
        return [
            Task(name, design, telling, situations[twin], not twin, *layout)
            for twin in (first, 1 - first)
        ]

    def _design(self, facet: Facet, style: Style, sources: int, turn: int, rng: Random) -> Design:
        is_subtle = sources > 1 and style == "numbers"
        # Every other pair, and not always of the same stories.
        is_trap = is_subtle and (turn + turn // max(len(self.scenes), 2)) % 2 == 1
        has_rival = sources > 1 and facet in SWAPPED and not is_trap and rng.random() < 0.5
        margin = self.margin or (NARROW_MARGIN if is_subtle else MARGIN)
        return Design(facet, style, sources, margin, has_rival, is_trap, self.detail)
