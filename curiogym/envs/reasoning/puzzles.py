"""Generated who-is-lying puzzles, and a solver that works from their text."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

from curiogym.envs.reasoning.problem import Problem, make_problem

# No name starts with an option's letter, which a small model would confuse it with.
NAMES = ("Kim", "Max", "Pat", "Sam", "Tom", "Zoe")
PEOPLE = {1: 5, 2: 5, 3: 6}  # by difficulty, which is the number of liars
OPTIONS = 5
TEST_SIZE, TRAIN_SIZE = 200, 1000
RULES = {
    1: "Exactly one person lies.",
    2: "Exactly two people lie.",
    3: "Exactly three people lie.",
}
# By (accuses, people named). A liar's whole sentence is false.
SENTENCES = {
    (True, 1): "{} lies.",
    (True, 2): "At least one of {} and {} lies.",
    (False, 1): "{} is honest.",
    (False, 2): "{} and {} are both honest.",
}
Liars = tuple[int, ...]


class Testimony(NamedTuple):
    """That there is a liar among some people (an accusation), or that there is none."""

    accuses: bool
    about: tuple[int, ...]

    def holds(self, liars: Liars) -> bool:
        return self.accuses != set(self.about).isdisjoint(liars)

    def text(self) -> str:
        return SENTENCES[self.accuses, len(self.about)].format(*(NAMES[n] for n in self.about))


@cache
def puzzles(difficulty: int, split: str) -> tuple[Problem, ...]:
    """The splits are two stretches of one stream, in which no puzzle comes twice."""
    start, size = (0, TEST_SIZE) if split == "test" else (TEST_SIZE, TRAIN_SIZE)
    return tuple(islice(_stream(difficulty), start, start + size))


def solve(question: str) -> str | None:
    """The liars' names, as an option lists them. `None` if this is not one of our puzzles."""
    count = next((count for count, rule in RULES.items() if question.startswith(rule)), None)
    if count is None:
        return None
    known = {claim.text(): claim for claim in _claims(range(len(NAMES)))}
    said = re.findall(r'(?m)^\w+: "(.+)"$', question)
    if len(said) != PEOPLE[count] or not known.keys() >= set(said):
        return None
    claims = [known[sentence] for sentence in said]
    cases = combinations(range(len(claims)), count)
    return next((_named(liars) for liars in cases if _misfit(claims, liars) is None), None)


def _stream(difficulty: int) -> Iterator[Problem]:
    rng = random.Random(difficulty)
    people = range(PEOPLE[difficulty])
    cases = list(combinations(people, difficulty))
    sayable = [_claims([other for other in people if other != speaker]) for speaker in people]
    seen: set[object] = set()
    while True:
        liars = cases[len(seen) % len(cases)]  # in rotation, so that all are right equally often
        others = [case for case in cases if case != liars]
        claims = [
            rng.choice([claim for claim in sayable[who] if claim.holds(liars) != (who in liars)])
            for who in people
        ]
        if any(_misfit(claims, case) is None for case in others):
            continue
        if (shape := _shape(claims)) not in seen:
            seen.add(shape)
            yield _written(claims, liars, sorted([liars, *rng.sample(others, OPTIONS - 1)]))


def _claims(people: Sequence[int]) -> list[Testimony]:
    return [Testimony(accuses, who) for accuses, n in SENTENCES for who in combinations(people, n)]


def _misfit(claims: Sequence[Testimony], liars: Liars) -> int | None:
    """The first speaker whose sentence rules out these liars."""
    misfits = (who for who, claim in enumerate(claims) if claim.holds(liars) == (who in liars))
    return next(misfits, None)


def _shape(claims: Sequence[Testimony]) -> object:
    """Equal for a puzzle under any names and in any order (colour refinement).

    Two different puzzles can share a shape too, which only costs one of them its place.
    """
    colours: list[tuple[object, ...]] = [(claim.accuses, len(claim.about)) for claim in claims]
    for _ in range(2):
        colours = [
            (
                colours[who],
                tuple(sorted(colours[other] for other in claim.about)),
                tuple(sorted(colours[n] for n, other in enumerate(claims) if who in other.about)),
            )
            for who, claim in enumerate(claims)
        ]
    return tuple(sorted(colours))


def _written(claims: Sequence[Testimony], liars: Liars, listed: Sequence[Liars]) -> Problem:
    said = [f'{NAMES[who]}: "{claim.text()}"' for who, claim in enumerate(claims)]
    question = "\n".join([RULES[len(liars)], *said, "Who lies?"])
    solution = "\n".join(_verdict(claims, case) for case in listed)
    return make_problem(question, _named(liars), solution, tuple(map(_named, listed)))


def _verdict(claims: Sequence[Testimony], liars: Liars) -> str:
    suppose = f"If {_named(liars)} {'lies' if len(liars) == 1 else 'lie'}"
    who = _misfit(claims, liars)
    if who is None:
        return f"{suppose}, everything fits."
    return f"{suppose}, {NAMES[who]}'s words are {'true' if who in liars else 'false'}: no."


def _named(liars: Liars) -> str:
    *others, last = (NAMES[who] for who in liars)
    return f"{', '.join(others)} and {last}" if others else last
