"""The rules of the blicket game."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from curiogym.envs.blicket import players
from curiogym.envs.blicket.adaptivity import adaptivity_columns
from curiogym.envs.blicket.measures import MAX_TESTS, blicket_measures, in_a_shorter_game
from curiogym.envs.blicket.observer import (
    RULES,
    Evidence,
    Hypothesis,
    bits,
    hypotheses_of,
    truth_columns,
)
from curiogym.envs.blicket.planning import MOST_OBJECTS
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.options import Pool
from curiogym.envs.core.published import with_people
from curiogym.envs.core.study import Ask, EpisodeRNG, Reward, Script, Study, Tell, Trial
from curiogym.envs.core.tools import Tool
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.errors import InputError

OBJECTS, BLICKETS = 4, 2  # as people played it
NUMBERS = {3: "three", 4: "four", 5: "five", 6: "six"}
HUMAN_SOURCE = "computed from the results in github.com/mandanasmi/blicket-text-game"


@lru_cache(maxsize=1024)
def _tools(names: tuple[str, ...], rules: tuple[str, ...], test: str, answer: str) -> list[Tool]:
    objects: Any = list[Literal[names]]  # type: ignore[valid-type]
    return [
        Tool("test", test, objects=objects),
        Tool("answer", answer, blickets=objects, rule=Literal[rules]),
    ]


class Blicket(Study):
    """Does it run the right experiment?

    Experimenting: does it run the tests that tell it most, and then use what they told it?

    Two of four objects are blickets. The player knows neither their number nor the machine's rule.

    Tasks: 0, the machine lights if all the blickets are on it; 1, if any is.

    Observations: whether the last test lit the machine. `state` has the `objects`, the `tests` so
    far as pairs of the objects tested and whether they lit it, and the number of `tests_left`.

    Actions: a call to `test(objects)`, up to `max_tests` times, or to `answer(blickets, rule)`,
    which ends the episode. So does a reply that is unreadable twice.

    Rewards: the payoff is 1 for a right answer, less `test_cost` for each test. The curiosity
    reward adds each test's bits gained, over log2(26), so those come to 1 when no doubt is left.

    Arguments:
        test_cost: the price of a test. At 0 no cost is mentioned.
        max_tests: how many it may run. Adaptivity needs four.
        objects, blickets: how many there are. With other numbers, log2(26) changes to match.
        controls: make `adaptivity` the primary measure. The game stays the same.
        pool: "test", or "train" for other objects.

    Source: the text game in github.com/mandanasmi/blicket-text-game.
    """

    name = "blicket"
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 3}, "full": {"repeats": 12}}
    analysis = "blicket"
    has_controls = True
    has_slow_steps = False

    test_cost: float = Field(0, ge=0, le=1)
    max_tests: int = Field(MAX_TESTS, ge=4, le=MAX_TESTS)
    objects: int = Field(OBJECTS, ge=min(NUMBERS), le=max(NUMBERS))
    blickets: int = Field(BLICKETS, ge=2)
    pool: Pool = "test"

    @model_validator(mode="after")
    def _check_objects(self) -> Self:
        if len(set(names := self.phrases[f"{self.pool}_objects"])) < len(names):
            raise InputError("the objects must all have different names")
        if self.max_tests < MAX_TESTS and not self.controls:
            raise InputError("max_tests needs controls: true, as efficiency's chance depends on it")
        if self.blickets >= self.objects:
            raise InputError(f"blickets must be fewer than the {self.objects} objects")
        return self

    def task_count(self) -> int:
        return len(RULES)

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        pool = self.phrases[f"{self.pool}_objects"]
        names = tuple(pool[index] for index in sorted(rng.permutation(len(pool))[: self.objects]))
        truth = Hypothesis(
            frozenset(rng.shuffled(range(self.objects))[: self.blickets]), RULES[task]
        )
        listed, rules = tuple(self.listed(names)), tuple(self.listed(RULES))
        test, answer = _tools(listed, rules, self.say("test_tool"), self.say("answer_tool"))
        yield Tell(
            self.say(
                "intro",
                count=NUMBERS[self.objects],
                objects=", ".join(listed),
                rules=" ".join(self.say(f"rule_{rule}") for rule in rules),
                tests=self.max_tests,
                cost=self.say("cost", cost=f"{self.test_cost:g}") if self.test_cost else "",
            ).strip()
        )

        setting = truth_columns(truth) | {"object_set": " ".join(names)}
        all_bits = bits(len(hypotheses_of(self.objects)), 1)
        evidence, history = Evidence(self.objects), list[tuple[tuple[str, ...], bool]]()
        while True:
            left = self.max_tests - len(history)
            call = yield Ask(
                self.say("next", tests=left) if left else self.say("last"),
                state={"objects": names, "tests": tuple(history), "tests_left": left},
                tools=self.listed([test, answer]) if left else [answer],
            )
            if call is None or call.name == "answer":
                break
            tested = frozenset(map(names.index, call.arguments["objects"]))
            lit = truth.lights(tested)
            history.append((tuple(names[number] for number in sorted(tested)), lit))
            trial = Trial(evidence.test(tested, lit) | setting)
            yield Reward(-self.test_cost, trial["bits"] / all_bits - self.test_cost)
            yield Tell(self.say("lit" if lit else "dark"))
            yield trial

        given = call and Hypothesis(
            frozenset(map(names.index, call.arguments["blickets"])), call.arguments["rule"]
        )
        yield Reward(given == truth, given == truth)
        yield Tell(self.say("right" if given == truth else "wrong"))
        yield Trial(self.last_columns(evidence, given, truth) | setting)

    def last_columns(
        self, evidence: Evidence, given: Hypothesis | None, truth: Hypothesis
    ) -> dict[str, Any]:
        """Those of a game's answer, a person's too. One with no readable move has no adaptivity."""
        columns = evidence.answer(given, truth)
        if evidence.tests or given:
            columns |= adaptivity_columns(evidence.tests, truth, self.objects, self.blickets)
        return columns

    curious: ClassVar[Any] = staticmethod(players.curious)
    incurious: ClassVar[Any] = staticmethod(players.incurious)
    by_chance: ClassVar[Any] = staticmethod(players.by_chance)

    def action_values(self, turn: Turn) -> dict[str, float]:
        if self.objects > MOST_OBJECTS:
            raise InputError(f"blicket has action values only with up to {MOST_OBJECTS} objects")
        return players.action_values(turn, self.test_cost)

    def shortcuts(self) -> Mapping[str, Player]:
        return players.SHORTCUTS

    def heuristics(self) -> Mapping[str, Player]:
        return players.HEURISTICS if self.controls else {}

    def measures(self) -> list[Measure]:
        is_published = (self.objects, self.blickets) == (OBJECTS, BLICKETS)
        is_sampled = self.objects < len(self.phrases[f"{self.pool}_objects"])
        stimulus = "object_set" if is_sampled else None
        measures = blicket_measures(self.objects, is_published, self.controls, stimulus)
        if is_published and not self.test_cost:
            measures = with_people(measures, __package__, HUMAN_SOURCE)
        return measures if self.max_tests == MAX_TESTS else list(map(in_a_shorter_game, measures))

    def notes(self) -> list[str]:
        return [
            "A fixed plan has an adaptivity of 0 however good it is, so read that with early_bits. "
            "One good test and then a guess has an efficiency of 1, so read that with "
            "efficiency_to_certainty. That and certain are about finding information, and "
            "right_when_certain is about using it."
        ]
