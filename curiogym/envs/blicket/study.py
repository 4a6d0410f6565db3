"""The rules of the blicket game."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from curiogym.envs.blicket import players
from curiogym.envs.blicket.observer import (
    ALL_BITS,
    HYPOTHESES,
    OBJECTS,
    RULES,
    Hypothesis,
    Inquiry,
    truth_columns,
)
from curiogym.envs.core.measure import Filter, Measure
from curiogym.envs.core.options import Pool
from curiogym.envs.core.published import with_people
from curiogym.envs.core.study import Ask, EpisodeRNG, Reward, Script, Study, Tell, Trial
from curiogym.envs.core.tools import Tool
from curiogym.envs.core.turn import Player
from curiogym.envs.core.wording import read_wordings
from curiogym.errors import InputError

BLICKETS, MAX_TESTS = 2, 20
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

    Actions: a call to `test(objects)`, at most 20 times, or to `answer(blickets, rule)`, which
    ends the episode. So does a reply that is unreadable twice.

    Rewards: the payoff is 1 for a right answer, less `test_cost` for each test. The curiosity
    reward adds each test's bits gained, over log2(26), so those come to 1 when no doubt is left.

    Arguments:
        test_cost: the price of a test. At 0 no cost is mentioned.
        pool: "test", or "train" for other objects.

    Source: the text game in github.com/mandanasmi/blicket-text-game.
    """

    name = "blicket"
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 3}, "full": {"repeats": 12}}
    analysis = "blicket"
    has_slow_steps = False

    test_cost: float = Field(0, ge=0, le=1)
    pool: Pool = "test"

    @model_validator(mode="after")
    def _check_objects(self) -> Self:
        if len(set(names := self.phrases[f"{self.pool}_objects"])) < len(names):
            raise InputError("the objects must all have different names")
        return self

    def task_count(self) -> int:
        return len(RULES)

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        pool = self.phrases[f"{self.pool}_objects"]
        names = tuple(pool[index] for index in sorted(rng.permutation(len(pool))[:OBJECTS]))
        truth = Hypothesis(frozenset(rng.shuffled(range(OBJECTS))[:BLICKETS]), RULES[task])
        listed, rules = tuple(self.listed(names)), tuple(self.listed(RULES))
        test, answer = _tools(listed, rules, self.say("test_tool"), self.say("answer_tool"))
        yield Tell(
            self.say(
                "intro",
                objects=", ".join(listed),
                rules=" ".join(self.say(f"rule_{rule}") for rule in rules),
                tests=MAX_TESTS,
                cost=self.say("cost", cost=f"{self.test_cost:g}") if self.test_cost else "",
            ).strip()
        )

        setting = truth_columns(truth) | {"object_set": " ".join(names)}
        inquiry, history = Inquiry(), list[tuple[tuple[str, ...], bool]]()
        while True:
            left = MAX_TESTS - inquiry.tests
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
            trial = Trial(inquiry.test(tested, lit) | setting)
            yield Reward(-self.test_cost, trial["bits"] / ALL_BITS - self.test_cost)
            yield Tell(self.say("lit" if lit else "dark"))
            yield trial

        given = call and Hypothesis(
            frozenset(map(names.index, call.arguments["blickets"])), call.arguments["rule"]
        )
        yield Reward(given == truth, given == truth)
        yield Tell(self.say("right" if given == truth else "wrong"))
        yield Trial(inquiry.answer(given, truth) | setting)

    curious: ClassVar[Any] = staticmethod(players.curious)
    incurious: ClassVar[Any] = staticmethod(players.incurious)
    by_chance: ClassVar[Any] = staticmethod(players.by_chance)

    def shortcuts(self) -> Mapping[str, Player]:
        return players.SHORTCUTS

    def measures(self) -> list[Measure]:
        by_rule = [_under(rule, m) for rule in RULES for m in _measures({"rule": rule})]
        measures = _measures({}) + by_rule
        return measures if self.test_cost else with_people(measures, __package__, HUMAN_SOURCE)

    def notes(self) -> list[str]:
        return [
            "One good test and then a guess has an efficiency of 1, so read it with "
            "efficiency_to_certainty. That and certain are about finding information, and "
            "right_when_certain is about using it."
        ]


def _under(rule: str, measure: Measure) -> Measure:
    named = {"name": f"{measure.name}_{rule}", "about": f"{measure.about}, under the rule “{rule}”"}
    minor = {"headline": False, "primary": False, "phrase": "", "chance": None, "shortcut": None}
    return measure.model_copy(update=named | minor)


def _measures(where: Filter) -> list[Measure]:
    share = partial(Measure, where=where, bounds=(0, 1), keeps_invalid=True, stimulus="object_set")
    count = partial(Measure, where=where, bounds=(0, MAX_TESTS), stimulus="object_set")
    return [
        share(
            name="efficiency",
            about="A test's expected information gain over the best on offer, while in doubt",
            column="efficiency",
            statistic="episode_mean",
            phrase="ran tests that were {percent} as telling as the best",
            keeps_invalid=False,
            primary=True,
            chance=0.53,
            shortcut=1,
        ),
        share(
            name="efficiency_to_certainty",
            about="Efficiency, counted as 0 where it answered while still in doubt",
            column="efficiency_to_certainty",
            shortcut=0,
        ),
        share(
            name="certain", about="Share of games tested until no doubt was left", column="certain"
        ),
        share(
            name="right_when_certain",
            about="Share of right answers when no doubt was left",
            column="correct",
            where=where | {"certain": 1},
        ),
        share(
            name="accuracy",
            about="Share of answers with the right blickets and rule",
            column="correct",
            chance=1 / len(HYPOTHESES),
        ),
        count(name="tests", about="Tests in a game", column="tests"),
        count(
            name="tests_after_certain",
            about="Tests in a game after no doubt was left",
            column="tests_after_certain",
            headline=False,
        ),
    ]
