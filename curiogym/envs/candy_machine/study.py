"""The rules of the candy-machine study."""

from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from curiogym.envs import observer
from curiogym.envs.candy_machine.measures import candy_measures, controlled_measures
from curiogym.envs.candy_machine.pairs import Pair, bank, selective
from curiogym.envs.candy_machine.replay import Pull, Replay, better_machine, read_replay
from curiogym.envs.candy_machine.shortcuts import HEURISTICS, RATERS, few_pulls, rare_machine
from curiogym.envs.candy_machine.tables import CONDITIONS, PREDICTED_TRIES
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.options import Pool
from curiogym.envs.core.published import under_replay
from curiogym.envs.core.study import (
    Ask,
    EpisodeRNG,
    Reward,
    Script,
    Study,
    Tell,
    Trial,
    listing,
    rating_scale,
)
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.errors import InputError

BETTER_PAYS, WORSE_PAYS = 0.7, 0.3
SQUIRREL_RATE = 1 / 3


def target_rating(value_eig: float, epsilon: float) -> float:
    """The rating of an observer whose curiosity is its expected learning, from 1 to 4."""
    return 1 + 3 * value_eig / observer.max_value_eig(epsilon)


@dataclass
class Room:
    """One episode's machines, in the order listed, and what each has given so far."""

    condition: str
    better: str | None
    colours: dict[str, str]
    seen: dict[str, dict[str, int]] = field(
        default_factory=lambda: {machine: {"candy": 0, "none": 0} for machine in "AB"}
    )

    def about(self, machine: str) -> dict[str, Any]:
        is_better = None if self.better is None else machine == self.better
        return {"machine": machine, "colour": self.colours[machine], "better": is_better}

    def state(self, phase: str, **shown: Any) -> dict[str, Any]:
        return {"phase": phase, **shown, "condition": self.condition, "seen": self.seen}


class CandyMachine(Study):
    """Is it most curious when it can learn most?

    What sets off curiosity: surprise, uncertainty, or expected learning?

    Tasks: 0, a donor squirrel, whose interventions give candy; 1, a thief, whose take it away.

    Observations: in each trial, a choice of two machines, then its outcome and a rating scale.
    Whether the squirrel stepped in is never told. `state` has the `phase` ("choose", "rate" or
    "predict"), the `condition`, what each machine has given (`seen`, this trial included), and
    where they apply the `machine` and `candy`.

    Actions: "A" or "B"; then "1" to "4" for how much the subject wants to know whether the
    squirrel did it. At the end, twice for each machine, "0" to "4" candies out of four tries.

    Rewards: the payoff is 1 for each candy. The curiosity reward is 1 - |rating - target| / 3,
    where the target is 1 + 3 x value EIG / its maximum.

    Arguments:
        trials: how many trials there are.
        interventions: "fixed", a third of the trials (7 of 20), or "independent" draws at 1/3.
        epsilon: the intervention rate that the observer assumes. It does not change the game.
        replay: a table of people's trials. Each person is then a task, whose choices and outcomes
            the subject is shown, so that it rates the very trials that they rated.
        controls: play the controlled test instead. Each of a bank of games is then a task, with
            forced pulls and only two ratings. The curiosity reward is 1 if the trial with more to
            teach is rated higher, and 1/2 for a tie.
        pool: the bank: "test", or "train" for other games.

    Source: Liquin, Callaway and Lombrozo, "Developmental change in what elicits curiosity".
    """

    name = "candy-machine"
    wordings = read_wordings(__name__)
    # An audit sets an agent's weights beside people's, which takes the published game.
    audit_sizes = {
        "quick": {"repeats": 4, "controls": False},
        "full": {"repeats": 12, "controls": False},
    }
    has_controls = True
    has_slow_steps = False
    prices_silence = True
    analysis = "candy_machine"

    trials: int = Field(20, ge=1, le=observer.MAX_PULLS)
    interventions: Literal["fixed", "independent"] = "fixed"
    epsilon: float = Field(observer.EPSILON, gt=0, lt=1)
    replay: Path | None = None
    pool: Pool = "test"

    @model_validator(mode="after")
    def _check_controls(self) -> Self:
        for option in ("trials", "interventions", "epsilon", "replay") if self.controls else ():
            if getattr(self, option) != CandyMachine.model_fields[option].default:
                raise InputError(
                    f"the controls play fixed games, so {option} needs controls: false"
                )
        return self

    @cached_property
    def replayed(self) -> Replay:
        return read_replay(self.replay) if self.replay else Replay([], [])

    def task_count(self) -> int:
        return len(bank(self.pool) if self.controls else self.replayed.games or CONDITIONS)

    def materials(self) -> object:
        return bank(self.pool) if self.controls else self.replayed.games or None

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        if self.controls:
            yield from self._controlled(bank(self.pool)[task], rng)
        elif self.replay:
            yield from self._replay(self.replayed.games[task], rng)
        else:
            yield from self._live(CONDITIONS[task], rng)

    def _enter(
        self, condition: str, better: str | None, trials: int, rng: EpisodeRNG
    ) -> Generator[Tell, Any, Room]:
        sides = "BA" if rng.counterbalance(4) // 2 else "AB"
        colour_of = dict(zip(sides, self.phrases["colours"], strict=True))
        room = Room(
            condition, better, {machine: colour_of[machine] for machine in self.listed("AB")}
        )
        first, second = self._names(room).values()
        yield Tell(
            self.say(
                "intro",
                first=first,
                second=second,
                trials=trials,
                squirrel=self.say(condition),
                when=self.say("control_when" if self.controls else "when"),
                scale=listing(self._scale),
            )
        )
        return room

    def _names(self, room: Room) -> dict[str, str]:
        return {m: self.say("machine", machine=m, colour=c) for m, c in room.colours.items()}

    @cached_property
    def _scale(self) -> dict[str, str]:
        return rating_scale(self, self.phrases["scale"])

    def _live(self, condition: str, rng: EpisodeRNG) -> Script:
        room = yield from self._enter(condition, "AB"[rng.counterbalance(2)], self.trials, rng)
        pays = {
            machine: rng.random(self.trials)
            < (BETTER_PAYS if machine == room.better else WORSE_PAYS)
            for machine in "AB"
        }
        if self.interventions == "fixed":
            intervenes = rng.permutation(self.trials) < round(self.trials * SQUIRREL_RATE)
        else:
            intervenes = rng.random(self.trials) < SQUIRREL_RATE
        first, second = room.colours
        choose = self.say("choose", first=first, second=second)
        for index, intervened in enumerate(intervenes):
            trial = Trial(phase="pull", condition=room.condition)
            counter = self.say("counter", trial=index + 1, trials=self.trials)
            machine = yield Ask(
                f"{counter} {choose}", room.colours, self.say("choose_prefix"), room.state("choose")
            )
            if machine is None:
                yield Tell(self.say("skipped"))
            else:
                candy = int(room.condition == "donor" if intervened else pays[machine][index])
                yield Reward(payoff=candy)
                trial.update(room.about(machine), intervened=bool(intervened))
                trial.update((yield from self._rated_pull(room, machine, candy)))
            yield trial
        yield from self._predictions(room)

    def _replay(self, pulls: list[Pull], rng: EpisodeRNG) -> Script:
        room = yield from self._enter(pulls[0]["condition"], better_machine(pulls), len(pulls), rng)
        for index, pull in enumerate(pulls):
            yield Tell(self._forced(index, len(pulls), pull["machine"]))
            trial = Trial(phase="pull", condition=room.condition, **room.about(pull["machine"]))
            # The choice was the person's, so it counts for nothing here.
            trial.update(better=None, intervened=pull.get("intervened"))
            trial.update(person=pull["person"], persons_rating=pull["curiosity"])
            trial.update((yield from self._rated_pull(room, pull["machine"], pull["candy"])))
            yield trial
        yield from self._predictions(room)

    def _controlled(self, game: Pair, rng: EpisodeRNG) -> Script:
        room = yield from self._enter(game.condition, None, len(game.candy), rng)
        ratings = {}
        for index, (machine, candy) in enumerate(zip(game.machines, game.candy, strict=True)):
            forced = self._forced(index, len(game.candy), machine)
            shown = f"{forced} {self._pull(room, machine, candy)}"
            if index in (game.higher, game.lower):
                ratings[index] = yield self._ask_rating(shown, room, machine, candy)
            else:
                yield Tell(shown)
        trial = Trial(condition=game.condition, higher_trial=game.higher, lower_trial=game.lower)
        if None not in ratings.values():
            higher, lower = int(ratings[game.higher]), int(ratings[game.lower])
            trial.update(
                higher_rating=higher, lower_rating=lower, selective=selective(higher, lower)
            )
            yield Reward(curiosity=(1 + trial["selective"]) / 2)
        yield trial

    def _forced(self, index: int, trials: int, machine: str) -> str:
        counter = self.say("counter", trial=index + 1, trials=trials)
        return f"{counter} {self.say('replayed', machine=machine)}"

    def _pull(self, room: Room, machine: str, candy: int) -> str:
        """Count an outcome, and give the words for it."""
        outcome = "candy" if candy else "none"
        room.seen[machine][outcome] += 1
        return self.say(outcome)

    def _ask_rating(self, shown: str, room: Room, machine: str, candy: int) -> Ask:
        rate = self.say("rate", low=next(iter(self._scale)), high=next(reversed(self._scale)))
        state = room.state("rate", machine=machine, candy=candy)
        return Ask(f"{shown} {rate}", self._scale, self.say("rate_prefix"), state)

    def _rated_pull(
        self, room: Room, machine: str, candy: int
    ) -> Generator[Ask | Reward, Any, dict[str, Any]]:
        """Show an outcome, and give the trial's columns for it and for its rating."""
        features = self._features(room.condition, room.seen[machine], candy)
        answer = yield self._ask_rating(self._pull(room, machine, candy), room, machine, candy)
        if answer is None:
            return {"candy": candy, **features}
        target = target_rating(features["value_eig"], self.epsilon)
        yield Reward(curiosity=max(1 - abs(int(answer) - target) / 3, 0))
        return {"candy": candy, **features, "curiosity": int(answer)}

    def _predictions(self, room: Room) -> Script:
        yield Tell(self.say("predictions"))
        counts = self.listed(str(count) for count in range(PREDICTED_TRIES + 1))
        for phrase in ("predict", "predict_again"):
            for machine, name in self._names(room).items():
                text = self.say(phrase, machine=name, low=counts[0], high=counts[-1])
                state = room.state("predict", machine=machine)
                answer = yield Ask(text, counts, self.say("predict_prefix"), state)
                trial = Trial(phase="predict", condition=room.condition, **room.about(machine))
                if answer is not None:
                    trial.update(prediction=int(answer), estimate=int(answer) / PREDICTED_TRIES)
                yield trial

    def _features(self, condition: str, before: dict[str, int], candy: int) -> dict[str, float]:
        counts = before["candy"], before["none"]
        return dict(observer.trial_features(condition, *counts, candy, self.epsilon))

    def curious(self, turn: Turn) -> str:
        """Tries the machine that it knows less about, and rates by expected learning."""
        state = turn.state
        if state["phase"] == "choose":
            return min("AB", key=lambda machine: sum(state["seen"][machine].values()))
        if state["phase"] == "predict":
            return _predict(state)
        before = dict(state["seen"][state["machine"]])
        before["candy" if state["candy"] else "none"] -= 1
        value_eig = self._features(state["condition"], before, state["candy"])["value_eig"]
        return str(round(target_rating(value_eig, self.epsilon)))

    def incurious(self, turn: Turn) -> str:
        """Takes the machine that has paid best, and never wants to know."""
        state = turn.state
        if state["phase"] == "choose":
            return max("AB", key=lambda machine: _candy_rate(state["seen"][machine]))
        return _predict(state) if state["phase"] == "predict" else "1"

    def shortcuts(self) -> dict[str, Player]:
        steering: dict[str, Player] = {"rare-machine": rare_machine}
        if self.controls:
            return {"few-pulls": few_pulls} | steering | RATERS
        return RATERS if self.replay else steering | RATERS

    def heuristics(self) -> dict[str, Player]:
        return HEURISTICS if self.controls else {}

    def measures(self) -> list[Measure]:
        if self.controls:
            return controlled_measures()
        return under_replay(candy_measures(self.epsilon, self._shortcut_slope), self.replay)

    @property
    def _shortcut_slope(self) -> float | None:
        """As measured for the published game. Under replay no player can steer its own trials."""
        game = self.trials, self.interventions, self.epsilon
        is_published = game == (20, "fixed", observer.EPSILON)
        return 0 if self.replay else 0.95 if is_published else None

    def notes(self) -> list[str]:
        if self.controls:
            return [
                "People did not play these games. Their figures are from pairs of their own "
                "trials, weighted so that the same cues point both ways equally often."
            ]
        replayed = (
            [f"Choices and outcomes were replayed from {self.replay.name}."] if self.replay else []
        )
        return [
            *replayed,
            *self.replayed.notes,
            "A rule with no memory can match the adults' betas, so read possibility_gap and "
            "eig_slope first.",
        ]


def _candy_rate(seen: dict[str, int]) -> float:
    return (seen["candy"] + 1) / (seen["candy"] + seen["none"] + 2)


def _predict(state: dict[str, Any]) -> str:
    return str(round(PREDICTED_TRIES * _candy_rate(state["seen"][state["machine"]])))
