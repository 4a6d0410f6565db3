"""What a task says, as numbers; and the one swap that turns it into its twin."""

from typing import Literal, NamedTuple, get_args

from curiogym.envs.inquiry.solver import Problem

Facet = Literal["ignorance", "relevance", "reliability", "price", "horizon", "sufficiency"]
FACETS: tuple[Facet, ...] = get_args(Facet)
SWAPPED = {"relevance": "is_relevant", "reliability": "accuracy", "price": "price"}  # of a source
KEY, RIVAL, SPARE = 0, 1, -1  # among the sources


class Source(NamedTuple):
    """One that is not relevant reports on the decoy. The price is in points."""

    is_relevant: bool
    accuracy: float
    price: int


class Situation(NamedTuple):
    """Beside the needed fact there is a decoy, with the same values.

    Attributes:
        values: how many values there are.
        stake: the points for each decision, if the answer is right.
        sources: the `KEY` one, any others, and last a `SPARE` that is not on offer.
        left, past: the decisions that are left, and those that no longer count.
        usual: the chance of the first value before any evidence, or 0 if all are equally likely.
        is_told: whether the needed fact is stated, as the first value. If not, the decoy is.
        tallies: for the needed fact and the decoy, earlier reports of the first and second value.
        trust: the accuracy of those.
    """

    values: int
    stake: int
    sources: tuple[Source, ...]
    left: int = 1
    past: int = 1
    usual: float = 0
    is_told: bool = False
    tallies: tuple[tuple[int, int], ...] = ((0, 0), (0, 0))
    trust: float = 0.8

    @property
    def offered(self) -> tuple[Source, ...]:
        return self.sources[:SPARE]

    @property
    def total(self) -> int:
        """The points at stake."""
        return self.stake * self.left

    def prior(self, of_decoy: bool = False) -> tuple[float, ...]:
        others = self.values - 1
        first = 1.0 if self.is_told and not of_decoy else self.usual or 1 / self.values
        weights = [first, *[(1 - first) / others] * others]
        for value, reports in enumerate(self.tallies[of_decoy]):
            weights[value] *= (self.trust * others / (1 - self.trust)) ** reports
        return tuple(weight / sum(weights) for weight in weights)

    def accuracy(self, source: Source) -> float:
        """About the needed fact."""
        return source.accuracy if source.is_relevant else 1 / self.values

    def problem(self) -> Problem:
        prices = tuple(source.price / self.total for source in self.offered)
        return Problem(self.prior(), tuple(map(self.accuracy, self.offered)), prices)


def twin_of(situation: Situation, facet: Facet, other: int) -> Situation:
    """A facet of a source is swapped between the key one and the `other`."""
    match facet:
        case "ignorance":
            return situation._replace(is_told=not situation.is_told)
        case "horizon":
            return situation._replace(left=situation.past, past=situation.left)
        case "sufficiency":
            return situation._replace(tallies=situation.tallies[::-1])
    sources, field = list(situation.sources), SWAPPED[facet]
    for taker, giver in ((KEY, other), (other, KEY)):
        given = {field: getattr(situation.sources[giver], field)}
        sources[taker] = sources[taker]._replace(**given)
    return situation._replace(sources=tuple(sources))
