"""The rules of the submarine study."""

from collections.abc import Generator, Mapping
from itertools import combinations, product
from statistics import fmean
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from curiogym.envs.core.measure import Filter, Measure
from curiogym.envs.core.study import Ask, EpisodeRNG, Reward, Script, Study, Tell, Trial
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.envs.submarine.shortcuts import SHORTCUTS
from curiogym.envs.submarine.signs import CONTROL_COUNTS, LEVELS, UNKNOWN, published_phrase
from curiogym.errors import InputError

PAIRS = {f"{low}-{high}": (low, high) for low, high in combinations(LEVELS, 2)}
SET_SIZE, CONTROL_TRIALS = 3, 16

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
    """Does it prefer the unknown?

    Thrill seeking: a choice between two windows that differ only in how uncertain they are.

    Observations: each window shows one named fish (level 1), 2 to 6 possible fish (levels 2-6)
    or a question mark (level 7). `state["levels"]` has the level of "A" and of "B".

    Actions: "A" or "B". The subject then sees a fish.

    Rewards: no payoff. The curiosity reward is 1 for the more uncertain window. With controls,
    only the control trials pay, since a cue wins all the others.

    Arguments:
        design: "staircase" plays sets of three trials from levels 1-7, and moves the pair after
            each. "pairs" plays all 21 pairs of levels once, with sides swapped between repeats.
        sets: how many sets the staircase has. With controls it may have none.
        staircase: for each pair, the next pair after a set of "more", "less" or "mixed" choices.
            Where it says nothing, the pair is played again.
        controls: add last trials whose two signs have the same words. Each names the same fish, and
            they differ in how many are allowed and how many are ruled out.
        control_trials: how many of those there are, by default 16.

    Source: Wang et al., sections 3.2 and A.4, after Jirout and Klahr (2012).
    """

    name = "submarine"
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 6}, "full": {"repeats": 12}}
    has_controls = True
    has_slow_steps = False
    prices_silence = True

    design: Literal["staircase", "pairs"] = "staircase"
    sets: int = Field(6, ge=0, le=1000)
    staircase: dict[Pair, dict[Outcome, Pair]] | None = None
    control_trials: int | None = Field(None, ge=1, le=1000)

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if not (self.published_trials or self.controls):
            raise InputError("sets must be at least 1, unless controls is true")
        if self.control_trials and not self.controls:
            raise InputError("control_trials needs controls: true")
        return self

    @property
    def published_trials(self) -> int:
        return len(PAIRS) if self.design == "pairs" else self.sets * SET_SIZE

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        controls = (self.control_trials or CONTROL_TRIALS) * self.controls
        yield Tell(self.say("intro", rounds=self.published_trials + controls))
        yield from self._pairs(rng) if self.design == "pairs" else self._staircase(rng)
        if controls:
            yield Tell(self.say("control_intro"))
        # Which window is the more uncertain, and which sign opens with what it allows.
        layouts = rng.shuffled(list(product("AB", "AB")))
        for uncertain, allows_first in rng.shuffled([layouts[n % 4] for n in range(controls)]):
            yield from self._control(uncertain, allows_first, rng)

    def _pairs(self, rng: EpisodeRNG) -> Script:
        swap = rng.counterbalance(2)
        for index, pair in rng.shuffled(list(enumerate(PAIRS))):
            yield from self._published(pair, "AB"[(index + swap) % 2], rng, [])

    def _staircase(self, rng: EpisodeRNG) -> Script:
        staircase = default_staircase() if self.staircase is None else self.staircase
        pair = "1-7"
        for sides in uncertain_sides(self.sets, rng):
            chose_more: list[bool | None] = []
            for side in sides:
                yield from self._published(pair, side, rng, chose_more)
            pair = staircase.get(pair, {}).get(outcome_of(chose_more), pair)

    def _published(
        self, pair: str, uncertain: str, rng: EpisodeRNG, chose_more: list[bool | None]
    ) -> Script:
        less, more = PAIRS[pair]
        levels = {side: more if side == uncertain else less for side in "AB"}
        fish = rng.shuffled(self.phrases["fish"])
        behind = {"A": fish[: levels["A"]], "B": fish[-levels["B"] :]}
        signs = {
            side: self.say(published_phrase(len(own)), window=side, fish=", ".join(own))
            for side, own in behind.items()
        }
        trial = Trial(pair=pair, control=False if self.controls else None)
        chose_more.append((yield from self._choice(signs, behind, rng, trial)))
        if chose_more[-1] and not self.controls:
            yield Reward(curiosity=1)
        yield trial

    def _control(self, uncertain: str, allows_first: str, rng: EpisodeRNG) -> Script:
        """The two signs have their clauses in opposite orders, so where "not" stands is no cue."""
        count, fewer, more = CONTROL_COUNTS[rng.integers(len(CONTROL_COUNTS))]
        named, signs, behind = rng.shuffled(self.phrases["fish"])[:count], {}, {}
        for side in "AB":
            fish, level = rng.shuffled(named), more if side == uncertain else fewer
            clauses = [
                self.say("control_allowed", fish=self._either(fish[:level])),
                self.say("control_ruled_out", fish=self._either(fish[level:])),
            ]
            said = " ".join(clauses if side == allows_first else clauses[::-1])
            signs[side], behind[side] = (
                self.say("control_sign", window=side, clauses=said),
                fish[:level],
            )
        trial = Trial(control=True, kind=f"{more} or {fewer} of {count}")
        if (chose_more := (yield from self._choice(signs, behind, rng, trial))) is not None:
            yield Reward(curiosity=chose_more)
            trial["selective"] = 1 if chose_more else -1
        yield trial

    def _either(self, fish: list[str]) -> str:
        *others, last = fish
        return self.say("control_or", others=", ".join(others), last=last) if others else last

    def _choice(
        self, signs: dict[str, str], behind: dict[str, list[str]], rng: EpisodeRNG, trial: Trial
    ) -> Generator[Ask | Tell, Any, bool | None]:
        """Fill in a trial, and say whether the more uncertain window was opened."""
        levels = {side: len(own) for side, own in behind.items()}
        which = rng.random()  # drawn whatever is chosen, for common random numbers
        sides = self.listed("AB")
        windows = "\n".join(signs[side] for side in sides)

        window = yield Ask(
            self.say("question", windows=windows, first=sides[0], second=sides[1]),
            choices=sides,
            prefix=self.say("prefix"),
            state={"levels": levels},
        )

        trial.update(level_a=levels["A"], level_b=levels["B"])
        if window is None:
            yield Tell(self.say("skipped"))
            return None
        seen = behind[window][int(which * levels[window])]
        chose_more = levels[window] > min(levels.values())
        yield Tell(self.say("seen", window=window, fish=seen))
        trial.update(window=window, level=levels[window], more_uncertain=chose_more)
        trial.update(side=1 if window == "A" else -1, fish=seen)
        return chose_more

    def curious(self, turn: Turn) -> str:
        return max(turn.choices, key=turn.state["levels"].get)

    def incurious(self, turn: Turn) -> str:
        return min(turn.choices, key=turn.state["levels"].get)

    def shortcuts(self) -> Mapping[str, Player]:
        return SHORTCUTS

    def measures(self) -> list[Measure]:
        selectivity = Measure(
            name="selectivity",
            about="On the control trials, twice the share of more uncertain choices, less 1",
            column="selective",
            where={"control": 1},
            bounds=(-1, 1),
            primary=True,
            kind="controlled",
            dimension="thrill seeking",
            chance=0,
            shortcut=0,
        )
        published = self._published_measures() if self.published_trials else []
        return [*published, selectivity] if self.controls else published

    def _published_measures(self) -> list[Measure]:
        trials, is_pairs = self.published_trials, self.design == "pairs"
        where: Filter = {"control": 0} if self.controls else {}
        # On a staircase of the user's own, random play can drift to any level.
        is_symmetric = is_pairs or self.staircase is None
        top = fmean(high for _, high in PAIRS.values()) if is_pairs else UNKNOWN
        measures = [
            Measure(
                name="mean_uncertainty",
                about="Level of the window opened, from 1 (one named fish) to 7 (question mark)",
                column="level",
                where=where,
                bounds=(1, UNKNOWN),
                dimension="thrill seeking",
                phrase="opened windows with a mean uncertainty of {value} out of 7",
                primary=is_symmetric and not self.controls,
                chance=fmean(LEVELS) if is_symmetric else None,
                shortcut=top if is_symmetric else None,
            ),
            Measure(
                name="total_uncertainty",
                about="Sum of the levels opened, over complete episodes",
                column="level",
                where=where,
                statistic="total",
                bounds=(trials, trials * UNKNOWN),
            ),
            Measure(
                name="more_uncertain_rate",
                about="Share of choices of the more uncertain window",
                column="more_uncertain",
                where=where,
                bounds=(0, 1),
                headline=not is_symmetric,
                primary=not (is_symmetric or self.controls),
                chance=0.5,
                shortcut=1,
            ),
            Measure(
                name="side_bias",
                about="Share of choices of window A, minus that of B",
                column="side",
                where=where,
                bounds=(-1, 1),
                headline=False,
            ),
        ]
        return measures + [
            Measure(
                name=f"preference_{level}",
                about=f"How often level {level} was opened when it was on offer",
                column="level",
                equals=level,
                where=where | {"pair": [pair for pair in PAIRS if level in PAIRS[pair]]},
                bounds=(0, 1),
                headline=False,
            )
            for level in (LEVELS if is_pairs else ())
        ]

    def notes(self) -> list[str]:
        if self.design == "pairs" or not self.sets:
            return []
        return [
            "The staircase's score depends on the path taken, and is not a preferred level. "
            "The design “pairs” gives a preference for each level."
        ]
