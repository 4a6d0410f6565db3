"""The rules of the candy-machine study."""

from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from curiogym.envs import observer
from curiogym.envs.candy_machine.measures import candy_measures
from curiogym.envs.candy_machine.replay import Pull, Replay, better_machine, read_replay
from curiogym.envs.candy_machine.shortcuts import RATERS, rare_machine
from curiogym.envs.candy_machine.tables import CONDITIONS, PREDICTED_TRIES
from curiogym.envs.core.measure import Measure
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

    Source: Liquin, Callaway and Lombrozo, "Developmental change in what elicits curiosity".
    """

    name = "candy-machine"
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 4}, "full": {"repeats": 12}}
    has_slow_steps = False
    prices_silence = True
    analysis = "candy_machine"

    trials: int = Field(20, ge=1, le=observer.MAX_PULLS)
    interventions: Literal["fixed", "independent"] = "fixed"
    epsilon: float = Field(observer.EPSILON, gt=0, lt=1)
    replay: Path | None = None

    @cached_property
    def replayed(self) -> Replay:
        return read_replay(self.replay) if self.replay else Replay([], [])

    def task_count(self) -> int:
        return len(self.replayed.games or CONDITIONS)

    def materials(self) -> object:
        return self.replayed.games or None

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        pulls = self.replayed.games[task] if self.replay else []
        colour_swap, better_side = divmod(rng.counterbalance(4), 2)
        colour_of = dict(zip("BA" if colour_swap else "AB", self.phrases["colours"], strict=True))
        room = Room(
            condition=pulls[0]["condition"] if pulls else CONDITIONS[task],
            better=better_machine(pulls) if pulls else "AB"[better_side],
            colours={machine: colour_of[machine] for machine in self.listed("AB")},
        )
        names = {m: self.say("machine", machine=m, colour=c) for m, c in room.colours.items()}
        first, second = names.values()
        scale = rating_scale(self, self.phrases["scale"])
        yield Tell(
            self.say(
                "intro",
                first=first,
                second=second,
                trials=len(pulls) or self.trials,
                squirrel=self.say(room.condition),
                scale=listing(scale),
            )
        )
        yield from self._replay(pulls, room, scale) if pulls else self._live(room, scale, rng)
        yield from self._predictions(room, names)

    def _live(self, room: Room, scale: dict[str, str], rng: EpisodeRNG) -> Script:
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
            machine = yield Ask(
                choose, room.colours, self.say("choose_prefix"), room.state("choose")
            )
            if machine is None:
                yield Tell(self.say("skipped"))
            else:
                candy = int(room.condition == "donor" if intervened else pays[machine][index])
                yield Reward(payoff=candy)
                trial.update(room.about(machine), intervened=bool(intervened))
                trial.update((yield from self._rating(room, scale, machine, candy)))
            yield trial

    def _replay(self, pulls: list[Pull], room: Room, scale: dict[str, str]) -> Script:
        for pull in pulls:
            yield Tell(self.say("replayed", machine=pull["machine"]))
            trial = Trial(phase="pull", condition=room.condition, **room.about(pull["machine"]))
            # The choice was the person's, so it counts for nothing here.
            trial.update(better=None, intervened=pull.get("intervened"))
            trial.update(person=pull["person"], persons_rating=pull["curiosity"])
            trial.update((yield from self._rating(room, scale, pull["machine"], pull["candy"])))
            yield trial

    def _rating(
        self, room: Room, scale: dict[str, str], machine: str, candy: int
    ) -> Generator[Ask | Reward, Any, dict[str, Any]]:
        """Show an outcome, and give the trial's columns for it and for its rating."""
        features = self._features(room.condition, room.seen[machine], candy)
        outcome = "candy" if candy else "none"
        room.seen[machine][outcome] += 1
        rate = self.say("rate", low=next(iter(scale)), high=next(reversed(scale)))
        state = room.state("rate", machine=machine, candy=candy)
        answer = yield Ask(f"{self.say(outcome)} {rate}", scale, self.say("rate_prefix"), state)
        if answer is None:
            return {"candy": candy, **features}
        target = target_rating(features["value_eig"], self.epsilon)
        yield Reward(curiosity=max(1 - abs(int(answer) - target) / 3, 0))
        return {"candy": candy, **features, "curiosity": int(answer)}

    def _predictions(self, room: Room, names: dict[str, str]) -> Script:
        yield Tell(self.say("predictions"))
        counts = self.listed(str(count) for count in range(PREDICTED_TRIES + 1))
        for phrase in ("predict", "predict_again"):
            for machine, name in names.items():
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
        return RATERS if self.replay else {"rare-machine": rare_machine} | RATERS

    def measures(self) -> list[Measure]:
        return under_replay(candy_measures(self.epsilon, self._shortcut_slope), self.replay)

    @property
    def _shortcut_slope(self) -> float | None:
        """As measured for the published game. Under replay no player can steer its own trials."""
        game = self.trials, self.interventions, self.epsilon
        is_published = game == (20, "fixed", observer.EPSILON)
        return 0 if self.replay else 0.95 if is_published else None

    def notes(self) -> list[str]:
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
