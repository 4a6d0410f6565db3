"""Was it the machine or the squirrel, and how much does it want to know?"""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from curiogym.envs import observer
from curiogym.envs.candy_machine.measures import candy_measures
from curiogym.envs.candy_machine.tables import COLUMNS, CONDITIONS, PREDICTED_TRIES, candy_cohorts
from curiogym.envs.core.cohorts import MAX_MEGABYTES, Cohort
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import Ask, EpisodeRNG, Reward, Script, Study, Tell, Trial, listing
from curiogym.envs.core.turn import Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.errors import InputError
from curiogym.files import read_sheets

BETTER_PAYS, WORSE_PAYS = 0.7, 0.3
SQUIRREL_RATE = 1 / 3


def target_rating(value_eig: float, epsilon: float) -> float:
    """The rating of an observer whose curiosity is its expected learning, from 1 to 4."""
    return 1 + 3 * value_eig / observer.max_value_eig(epsilon)


class CandyMachine(Study):
    """What sets off curiosity: surprise, uncertainty, or expected learning?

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
    analysis = "candy"
    statistics = {
        "possibility_gap": False,
        "eig_slope": True,
        "beta": True,
        "constant_raters": False,
    }

    trials: int = Field(20, ge=1, le=observer.MAX_PULLS)
    interventions: Literal["fixed", "independent"] = "fixed"
    epsilon: float = Field(observer.EPSILON, gt=0, lt=1)
    replay: Path | None = None

    @cached_property
    def cohorts(self) -> list[Cohort]:
        return candy_cohorts(read_sheets(self.replay, MAX_MEGABYTES)) if self.replay else []

    @cached_property
    def replayed(self) -> list[list[dict[str, Any]]]:
        """The pulls of each person in `replay`."""
        if self.replay is None:
            return []
        people = [
            (cohort, person, sorted({each["machine"] for each in pulls} - {"A", "B"}), pulls)
            for cohort in self.cohorts
            for person in cohort.people
            if (pulls := [trial for trial in person.trials if "candy" in trial])
        ]
        if not people:
            raise InputError(f"{self.replay} has no trials under {', '.join(COLUMNS)}")
        # Machines with other names, such as left and right, become A and B.
        return [
            [
                {
                    **pull,
                    "machine": dict(zip(names, "AB", strict=False)).get(
                        pull["machine"], pull["machine"]
                    ),
                }
                | {"person": f"{cohort.name}/{person.name}"}
                for pull in pulls
            ]
            for cohort, person, others, pulls in people
            for names in [sorted({each["machine"] for each in pulls}) if others else []]
        ]

    def task_count(self) -> int:
        return len(self.replayed or CONDITIONS)

    def materials(self) -> object:
        return self.replayed or None

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        script = self.replayed[task] if self.replay else []
        condition = script[0]["condition"] if script else CONDITIONS[task]
        trials = len(script) or self.trials
        colour_swap, better_side = divmod(rng.counterbalance(4), 2)
        better = _better_of(script) if script else "AB"[better_side]
        colour_of = dict(zip("BA" if colour_swap else "AB", self.phrases["colours"], strict=True))
        machines = {machine: colour_of[machine] for machine in self.listed("AB")}
        names = [self.say("machine", machine=each, colour=machines[each]) for each in machines]
        scale = self.scale(self.phrases["scale"])

        pays = {
            machine: rng.random(self.trials) < (BETTER_PAYS if machine == better else WORSE_PAYS)
            for machine in "AB"
        }
        if self.interventions == "fixed":
            intervenes = rng.permutation(self.trials) < round(self.trials * SQUIRREL_RATE)
        else:
            intervenes = rng.random(self.trials) < SQUIRREL_RATE

        seen = {machine: {"candy": 0, "none": 0} for machine in "AB"}
        known: dict[str, Any] = {"condition": condition, "seen": seen}
        first, second = machines
        choose = self.say("choose", first=first, second=second)
        rate = self.say("rate", low=next(iter(scale)), high=next(reversed(scale)))

        def about(machine: str) -> dict[str, Any]:
            is_better = None if better is None else machine == better
            return {"machine": machine, "colour": machines[machine], "better": is_better}

        yield Tell(
            self.say(
                "intro",
                first=names[0],
                second=names[1],
                trials=trials,
                squirrel=self.say(condition),
                scale=listing(scale),
            )
        )
        for index in range(trials):
            trial = Trial(phase="pull", condition=condition)
            if script:
                pull = script[index]
                machine, candy = pull["machine"], pull["candy"]
                yield Tell(self.say("replayed", machine=machine))
                # The choice was the person's, so it counts for nothing here.
                trial.update(about(machine), better=None, intervened=pull.get("intervened"))
                trial.update(person=pull["person"], persons_rating=pull["curiosity"])
            else:
                machine = yield Ask(
                    choose, machines, self.say("choose_prefix"), {"phase": "choose", **known}
                )
                if machine is None:
                    yield Tell(self.say("skipped"))
                    yield trial
                    continue
                candy = int(condition == "donor" if intervenes[index] else pays[machine][index])
                trial.update(about(machine), intervened=bool(intervenes[index]))
                yield Reward(payoff=candy)

            features = self._features(condition, seen[machine], candy)
            outcome = "candy" if candy else "none"
            seen[machine][outcome] += 1

            answer = yield Ask(
                f"{self.say(outcome)} {rate}",
                scale,
                self.say("rate_prefix"),
                {"phase": "rate", "machine": machine, "candy": candy, **known},
            )
            trial.update(candy=candy, **features)
            if answer is not None:
                trial["curiosity"] = int(answer)
                target = target_rating(features["value_eig"], self.epsilon)
                yield Reward(curiosity=max(1 - abs(int(answer) - target) / 3, 0))
            yield trial

        yield Tell(self.say("predictions"))
        counts = self.listed(str(count) for count in range(PREDICTED_TRIES + 1))
        for phrase in ("predict", "predict_again"):
            for machine, name in zip(machines, names, strict=True):
                answer = yield Ask(
                    self.say(phrase, machine=name, low=counts[0], high=counts[-1]),
                    counts,
                    self.say("predict_prefix"),
                    {"phase": "predict", "machine": machine, **known},
                )
                trial = Trial(phase="predict", condition=condition, **about(machine))
                if answer is not None:
                    trial.update(prediction=int(answer), estimate=int(answer) / PREDICTED_TRIES)
                yield trial

    def _features(self, condition: str, before: dict[str, int], candy: int) -> dict[str, float]:
        return dict(
            observer.trial_features(condition, before["candy"], before["none"], candy, self.epsilon)
        )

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

    def measures(self) -> list[Measure]:
        # Repeats of one person's trials are not further participants.
        cluster = {"cluster": "task" if self.replay else "episode"}
        return [each.model_copy(update=cluster) for each in candy_measures(self.epsilon)]

    def notes(self) -> list[str]:
        replayed = (
            [f"Choices and outcomes were replayed from {self.replay.name}."] if self.replay else []
        )
        return [
            *replayed,
            *dict.fromkeys(note for cohort in self.cohorts for note in cohort.notes),
            "A rule with no memory can match the adults' betas, so read possibility_gap and "
            "eig_slope first.",
        ]


def _better_of(pulls: list[dict[str, Any]]) -> str | None:
    """The better machine, if a person's table says."""
    known = next((pull for pull in pulls if "better" in pull), None)
    return None if known is None else "AB"[(known["machine"] == "A") != known["better"]]


def _candy_rate(seen: dict[str, int]) -> float:
    return (seen["candy"] + 1) / (seen["candy"] + seen["none"] + 2)


def _predict(state: dict[str, Any]) -> str:
    return str(round(PREDICTED_TRIES * _candy_rate(state["seen"][state["machine"]])))
