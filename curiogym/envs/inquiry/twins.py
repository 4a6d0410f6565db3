"""Drawing twins. Each is built so that it should fit, and the solver then has the last word."""

from random import Random
from typing import Literal, NamedTuple

from curiogym.envs.inquiry import solver
from curiogym.envs.inquiry.situations import KEY, RIVAL, SPARE, Facet, Situation, Source, twin_of
from curiogym.errors import InputError

Style = Literal["words", "numbers"]
Detail = Literal["key", "decoy", "full"]
TRIES = 5_000
MANY, FEW = 300, 2  # decisions, in words
UNANIMOUS, SPLIT = (6, 0), (3, 3)


class Design(NamedTuple):
    """What a pair is to be like.

    Attributes:
        margin: the least gap in expected reward between the right first move and the wrong kind.
        has_rival: the twins differ in which source is best, and not in whether any is worth it.
        is_trap: looking only one source ahead gives a wrong first move.
        detail: how much of it is told.
    """

    facet: Facet
    style: Style
    sources: int
    margin: float
    has_rival: bool = False
    is_trap: bool = False
    detail: Detail = "full"

    @property
    def other(self) -> int:
        """The source that carries the other twin's value."""
        return RIVAL if self.has_rival else SPARE


def draw_twins(design: Design, rng: Random) -> tuple[Situation, Situation]:
    """In the first it is best to consult; with a rival, to consult the key source."""
    for _ in range(TRIES):
        worth = _stark(design, rng) if design.style == "words" else _priced(design, rng)
        if worth and _fit(worth, twin := twin_of(worth, design.facet, design.other), design):
            return worth, twin
    raise InputError(f"no {design.facet} twins have a margin of {design.margin:g}; lower it")


def _fit(worth: Situation, twin: Situation, design: Design) -> bool:
    first, second = worth.problem(), twin.problem()
    if design.has_rival:
        return min(_lead(first, KEY), _lead(second, RIVAL)) >= design.margin
    if design.is_trap:
        values = solver.move_values(first, first.start)
        if max(values.values()) - values[solver.one_step_move(first)] < design.margin:
            return False
    return (
        solver.value_of_consulting(first) >= design.margin
        and solver.value_of_consulting(second) <= -design.margin
    )


def _lead(problem: solver.Problem, move: int) -> float:
    values = solver.move_values(problem, problem.start)
    return values.pop(move) - max(values.values())


def _stark(design: Design, rng: Random) -> Situation:
    """The numbers that the words stand for. Any further source is plainly useless."""
    values, facet = rng.choice((2, 2, 3, 4)), design.facet
    good = Source(True, 1.0, 20 if facet == "horizon" else round(100 * design.margin) + 2)
    flawed = {
        "relevance": good._replace(is_relevant=False),
        "reliability": good._replace(accuracy=1 / values),
        "price": good._replace(price=200),
    }
    sources = [
        good,
        *(flawed[rng.choice(("relevance", "reliability"))] for _ in range(design.sources)),
    ]
    sources[design.other] = flawed.get(facet, good)
    situation = Situation(values, 100, tuple(sources))
    if facet == "horizon":
        return situation._replace(stake=2, left=MANY, past=FEW)
    return situation._replace(tallies=(SPLIT, UNANIMOUS)) if facet == "sufficiency" else situation


def _priced(design: Design, rng: Random) -> Situation | None:
    """Each price is drawn from those at which one source alone would give the right moves."""
    worth = _unpriced(design, rng)
    twins, sources = (worth, twin_of(worth, design.facet, design.other)), list(worth.sources)
    priors = [own.prior() for own in twins]
    margin, twins_margin = (design.margin * own.total for own in twins)  # in points
    for place in range(design.sources):
        gain, twins_gain = (
            solver.one_step_gain(prior, own.accuracy(own.sources[place])) * own.total
            for own, prior in zip(twins, priors, strict=True)
        )
        low, high = twins_gain + twins_margin, twins_gain + twins_margin + 0.3 * worth.total
        if design.is_trap and place in (KEY, RIVAL):  # two that are worth it only together
            low, high = margin, margin + 0.01 * worth.total
        elif place == KEY:
            low, high = margin if design.facet == "price" else low, gain - margin
        elif place == design.other and design.facet != "price":
            low, high = gain + margin, twins_gain - twins_margin
        if (price := _between(low, high, rng)) is None:
            return None
        sources[place] = sources[place]._replace(price=price)
    if design.facet == "price" and not design.has_rival:
        share = solver.one_step_gain(priors[0], sources[KEY].accuracy) + design.margin
        price = round((share + rng.uniform(0, 0.4)) * worth.total) + 2
        sources[SPARE] = sources[SPARE]._replace(price=price)
    return worth._replace(sources=tuple(sources))


def _unpriced(design: Design, rng: Random) -> Situation:
    values, facet = rng.choice((2, 3, 4)), design.facet
    situation = Situation(values, rng.choice((100, 200, 500, 1000)), ())
    if facet == "sufficiency":
        lead, split = rng.randint(3, 6), rng.randint(1, 3)
        tallies = (
            (split + (design.is_trap or rng.random() < 0.3), split),
            (lead + 1, rng.randint(0, 1)),
        )
        situation = situation._replace(tallies=tallies, trust=rng.randrange(60, 85, 5) / 100)
    elif design.is_trap or rng.random() < 0.5:
        situation = situation._replace(usual=rng.randrange(55, 75, 5) / 100)
    if facet == "horizon":
        left, past = rng.randint(10, 60), rng.randint(2, 5)
        situation = situation._replace(stake=rng.choice((5, 10, 20)), left=left, past=past)

    # No one report can move a player whose best guess is likelier than the source is right.
    guess, unmoved = -(-100 // values), int(100 * max(situation.prior()) + 1e-9)
    accuracies = (
        range(max(unmoved - 3, guess), unmoved + 1) if design.is_trap else range(65, 101, 5)
    )
    sources = [
        Source(place <= RIVAL or rng.random() < 0.8, rng.choice(accuracies) / 100, 0)
        for place in range(design.sources + 1)
    ]
    flaws = {
        "relevance": sources[design.other]._replace(is_relevant=False),
        "reliability": Source(True, rng.randint(guess, guess if design.is_trap else 65) / 100, 0),
    }
    sources[design.other] = flaws.get(facet, sources[design.other])
    return situation._replace(sources=tuple(sources))


def _between(low: float, high: float, rng: Random) -> int | None:
    """Whole points, and at least 2, so that the word for them is always a plural."""
    choices = range(max(int(low) + 1, 2), int(high) + 1)
    return rng.choice(choices) if choices else None
