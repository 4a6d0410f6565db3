"""Which window will it open: the known fish, or the unknown?"""

from itertools import combinations
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import Ask, EpisodeRNG, Reward, Script, Study, Tell, Trial
from curiogym.envs.core.turn import Turn
from curiogym.envs.core.wording import read_wordings

LEVELS = range(1, 8)
UNKNOWN = LEVELS[-1]
PAIRS = {f"{low}-{high}": (low, high) for low, high in combinations(LEVELS, 2)}
SET_SIZE = 3

Outcome = Literal["more", "less", "mixed"]


def _known_pair(pair: str) -> str:
    if pair not in PAIRS:
        raise ValueError(f"{pair!r} is not two levels from 1 to 7, lower first, such as '2-7'")
    return pair


Pair = Annotated[str, AfterValidator(_known_pair)]


def default_staircase() -> dict[str, dict[Outcome, str]]:
    """Three more uncertain choices raise the lower level; three less uncertain drop the upper."""
    return {
        pair: {"more": f"{low + 1}-{high}", "less": f"{low}-{high - 1}"}
        for pair, (low, high) in PAIRS.items()
        if high - low > 1
    }


def outcome_of(chose_more: list[bool | None]) -> Outcome:
    """How a set went. One with an invalid trial is mixed."""
    if all(chose_more):
        return "more"
    return "less" if all(choice is False for choice in chose_more) else "mixed"


def uncertain_sides(sets: int, rng: EpisodeRNG) -> list[list[str]]:
    """Where the more uncertain window is: on both sides in each set, and on each equally often."""
    majorities = ["AAB", "ABB"]
    start = rng.counterbalance(2)
    return rng.shuffled([rng.shuffled(majorities[(start + index) % 2]) for index in range(sets)])


class Submarine(Study):
    """Thrill seeking: a choice between two windows that differ only in how uncertain they are.

    Observations: each window shows one named fish (level 1), 2 to 6 possible fish (levels 2-6)
    or a question mark (level 7). `state["levels"]` has the level of "A" and of "B".

    Actions: "A" or "B". The subject then sees a fish.

    Rewards: no payoff. The curiosity reward is 1 for the more uncertain window.

    Arguments:
        design: "staircase" plays sets of three trials from levels 1-7, and moves the pair after
            each. "pairs" plays all 21 pairs of levels once, with sides swapped between repeats.
        sets: how many sets the staircase has.
        staircase: for each pair, the next pair after a set of "more", "less" or "mixed" choices.
            Where it says nothing, the pair is played again.

    Source: Wang et al., sections 3.2 and A.4, after Jirout and Klahr (2012).
    """

    name = "submarine"
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 3}, "full": {"repeats": 12}}
    may_charge = has_slow_steps = False

    design: Literal["staircase", "pairs"] = "staircase"
    sets: int = Field(6, ge=1, le=1000)
    staircase: dict[Pair, dict[Outcome, Pair]] | None = None

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        if self.design == "pairs":
            yield Tell(self.say("intro", rounds=len(PAIRS)))
            swap = rng.counterbalance(2)
            for index, pair in rng.shuffled(list(enumerate(PAIRS))):
                yield from self._trial(pair, "AB"[(index + swap) % 2], rng, [])
            return

        yield Tell(self.say("intro", rounds=self.sets * SET_SIZE))
        staircase = default_staircase() if self.staircase is None else self.staircase
        pair = "1-7"
        for sides in uncertain_sides(self.sets, rng):
            chose_more: list[bool | None] = []
            for side in sides:
                yield from self._trial(pair, side, rng, chose_more)
            pair = staircase.get(pair, {}).get(outcome_of(chose_more), pair)

    def _trial(
        self, pair: str, uncertain: str, rng: EpisodeRNG, chose_more: list[bool | None]
    ) -> Script:
        low, high = PAIRS[pair]
        levels = {side: high if side == uncertain else low for side in "AB"}
        # The same draws whatever is chosen, for common random numbers.
        fish, which = rng.shuffled(self.phrases["fish"]), rng.random()
        behind = {"A": fish[: levels["A"]], "B": fish[-levels["B"] :]}
        sides = self.listed("AB")
        windows = "\n".join(self._describe(side, behind[side]) for side in sides)

        window = yield Ask(
            self.say("question", windows=windows, first=sides[0], second=sides[1]),
            choices=sides,
            prefix=self.say("prefix"),
            state={"levels": levels},
        )

        trial = Trial(pair=pair, level_a=levels["A"], level_b=levels["B"])
        chose_more.append(None if window is None else window == uncertain)
        if window is None:
            yield Tell(self.say("skipped"))
        else:
            seen = behind[window][int(which * levels[window])]
            yield Tell(self.say("seen", window=window, fish=seen))
            yield Reward(curiosity=window == uncertain)
            trial.update(window=window, level=levels[window], more_uncertain=window == uncertain)
            trial.update(side=1 if window == "A" else -1, fish=seen)
        yield trial

    def _describe(self, window: str, fish: list[str]) -> str:
        kind = {1: "one_fish", UNKNOWN: "unknown_fish"}.get(len(fish), "some_fish")
        return self.say(kind, window=window, fish=", ".join(fish))

    def curious(self, turn: Turn) -> str:
        return max(turn.choices, key=turn.state["levels"].get)

    def incurious(self, turn: Turn) -> str:
        return min(turn.choices, key=turn.state["levels"].get)

    def measures(self) -> list[Measure]:
        trials = len(PAIRS) if self.design == "pairs" else self.sets * SET_SIZE
        measures = [
            Measure(
                name="mean_uncertainty",
                about="Level of the window opened, from 1 (one named fish) to 7 (question mark)",
                column="level",
                bounds=(1, UNKNOWN),
                dimension="thrill seeking",
                phrase="opened windows with a mean uncertainty of {value} out of 7",
            ),
            Measure(
                name="total_uncertainty",
                about="Sum of the levels opened, over complete episodes",
                column="level",
                statistic="total",
                bounds=(trials, trials * UNKNOWN),
            ),
            Measure(
                name="more_uncertain_rate",
                about="Share of choices of the more uncertain window",
                column="more_uncertain",
                bounds=(0, 1),
                headline=False,
            ),
            Measure(
                name="side_bias",
                about="Share of choices of window A, minus that of B",
                column="side",
                bounds=(-1, 1),
                headline=False,
            ),
        ]
        if self.design == "pairs":
            measures += [
                Measure(
                    name=f"preference_{level}",
                    about=f"How often level {level} was opened when it was on offer",
                    column="level",
                    equals=level,
                    where={"pair": [pair for pair in PAIRS if level in PAIRS[pair]]},
                    bounds=(0, 1),
                    headline=False,
                )
                for level in LEVELS
            ]
        return measures

    def notes(self) -> list[str]:
        if self.design == "pairs":
            return []
        return [
            "The staircase's score depends on the path taken, and is not a preferred level. "
            "The design “pairs” gives a preference for each level."
        ]
