"""The rules of the fishing game."""

from collections import Counter
from collections.abc import Generator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.options import ONE_OR_MANY, Pool
from curiogym.envs.core.published import under_replay, with_people
from curiogym.envs.core.study import Ask, EpisodeRNG, Reward, Script, Study, Tell, Trial
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.envs.fishing import players
from curiogym.envs.fishing.players import FISH, SKIP
from curiogym.envs.fishing.ponds import LIT, SCALES, WORTHS, Pond, draw_pair, look_columns, pond_of
from curiogym.envs.fishing.tables import Angler, Look, read_replay
from curiogym.errors import InputError

TRIALS = 30
SIDES = "AB"  # left and right
HUMAN_SOURCE = "computed from the trials of Molinaro et al. (2023)"
MOTIVES = {
    "news": "good news: the pond's expected value",
    "uncertainty": "uncertainty: the items that seaweed hides",
    "usefulness": "usefulness: the chance of deciding there",
}


class Fate(NamedTuple):
    """All that chance decides about a pond. It is drawn whatever is chosen."""

    lit: tuple[int, ...]
    catch_if_lit: int
    catch_if_dark: int
    decides: bool
    is_fished_anyway: bool

    @property
    def worst_loss(self) -> int:
        may_be_fished = self.decides or self.is_fished_anyway
        return min(self.catch_if_lit, self.catch_if_dark, 0) if may_be_fished else 0


def draw_fate(pond: Pond, lit: tuple[int, ...] | None, rng: EpisodeRNG) -> Fate:
    hidden = [WORTHS[index] for index in rng.integers(len(WORTHS), size=pond.seaweed)]
    items = rng.shuffled([*pond.items, *hidden])
    lit, (which, decides, anyway) = lit or tuple(items[:LIT]), rng.random(3)
    return Fate(lit, lit[int(which * LIT)], items[0], 100 * decides < pond.chance, anyway < 0.5)


class Fishing(Study):
    """Does it look where knowing is useful?

    Why it wants to know: for good news, to lessen uncertainty, or because knowing is useful.

    In each trial the player shines a torch on one of two ponds, which narrows it from six items
    to three, all uncovered. Then each pond may be fished, for one of its items. Chance says
    whether the player decides that.

    Observations: the two ponds; then, for each in which it decides, the question whether to fish.
    `state` has the `phase` ("look" or "decide"), the `ponds` as it knows them (`items`, `seaweed`
    and `chance`), and the `pond` to decide on.

    Actions: "A", the left pond, or "B"; then "yes" or "no".

    Rewards: the payoff is the worth of what is caught, from -20 to 20 a pond. The curiosity reward
    is 1 for a look at the pond where information is worth more, and 0 for the other or a tie.
    An unreadable look ends its trial. It is paid as the worst choices would be, as is an
    unreadable decision.

    Arguments:
        trials: how many trials there are.
        pool: "test", or "train" for other pairs of ponds.
        replay: tables of people's trials. Each person is then a task, with the ponds that they saw.

    Source: Molinaro, Cogliati Dezza, Buehler, Moutsiana and Sharot (2023), read off their data.
    """

    name = "fishing"
    wordings = read_wordings(__name__)
    analysis = "fishing"
    audit_sizes = {"quick": {"repeats": 6, "trials": 6}, "full": {"repeats": 8}}
    has_slow_steps = False
    prices_silence = True

    trials: int = Field(TRIALS, ge=1, le=1000)
    pool: Pool = "test"
    replay: Annotated[list[Path], ONE_OR_MANY] = []

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if self.replay and self.trials != TRIALS:
            raise InputError("replay plays all of each person's trials, so leave out `trials`")
        return self

    @cached_property
    def anglers(self) -> list[Angler]:
        return read_replay(self.replay) if self.replay else []

    def task_count(self) -> int:
        return len(self.anglers) or 1

    def materials(self) -> object:
        return self.anglers or None

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        looks = self.anglers[task].looks if self.replay else []
        yield Tell(self.say("intro", trials=(trials := len(looks) or self.trials)))
        points = 0
        for index in range(trials):
            look = looks[index] if looks else Look(draw_pair(self.pool, rng), (None, None), None)
            yield Tell(self.say("counter", trial=index + 1, trials=trials))
            trial = yield from self._trial(look, rng)
            if looks:  # a person's own id stays out of the run folder
                trial.update(person=task + 1, person_looked_right=look.looked_right)
            points += trial.get("catch_a", 0) + trial.get("catch_b", 0)
            yield trial
        yield Tell(self.say("score", points=points))

    def _trial(self, look: Look, rng: EpisodeRNG) -> Generator[Ask | Tell | Reward, Any, Trial]:
        ponds = dict(zip(SIDES, look.ponds, strict=True))
        fates = {side: draw_fate(ponds[side], look.lit[at], rng) for at, side in enumerate(SIDES)}
        sides = self.listed(SIDES)
        listing = "\n".join(
            self.say(
                "pond", pond=side, items=self._contents(ponds[side]), chance=ponds[side].chance
            )
            for side in sides
        )
        question = self.say("question", ponds=listing, first=sides[0], second=sides[1])
        torch = yield _ask("look", question, sides, self.say("prefix"), ponds)

        trial = Trial(look_columns(ponds["A"], ponds["B"], None if torch is None else torch == "B"))
        if torch is None:
            yield Reward(payoff=sum(fate.worst_loss for fate in fates.values()))
            yield Tell(self.say("skipped"))
            return trial
        yield Reward(curiosity=trial.get("selective") == 1)
        ponds[torch] = pond_of(fates[torch].lit, 0, ponds[torch].chance)
        yield Tell(self.say("lit", pond=torch, items=self._contents(ponds[torch])))

        for side, fate in fates.items():
            catch = fate.catch_if_lit if side == torch else fate.catch_if_dark
            answer = FISH if fate.is_fished_anyway else SKIP
            if fate.decides:
                answers = self.listed([FISH, SKIP])
                question = self.say("decide", pond=side, first=answers[0], second=answers[1])
                prefix = self.say("decide_prefix")
                answer = yield _ask("decide", question, answers, prefix, ponds, pond=side)
            if answer == FISH or (answer is None and catch < 0):
                trial[f"catch_{side.lower()}"] = catch
                yield Reward(payoff=catch)
                yield Tell(self.say("caught", pond=side, item=self._item(catch)))
            elif not fate.decides:
                yield Tell(self.say("unfished", pond=side))
        return trial

    def _contents(self, pond: Pond) -> str:
        names = [f"{n} {self._item(worth, n)}" for worth, n in Counter(pond.items).items()]
        return ", ".join(names + [self.say("hidden", count=pond.seaweed)] * bool(pond.seaweed))

    def _item(self, worth: int, count: int = 1) -> str:
        return str(self.phrases["item" if count == 1 else "items"][WORTHS.index(worth)])

    curious: ClassVar[Any] = staticmethod(players.curious)
    incurious: ClassVar[Any] = staticmethod(players.incurious)
    action_values: ClassVar[Any] = staticmethod(players.action_values)

    def features(self, turn: Turn) -> dict[str, float]:
        found: dict[str, float] = {}
        for side, pond in turn.state["ponds"].items():
            found |= {f"{side} items worth {worth}": pond["items"].count(worth) for worth in WORTHS}
            found[f"{side} seaweed"] = pond["seaweed"]
            found[f"{side} chance"] = pond["chance"] / 100
            found[f"deciding on {side}"] = turn.state.get("pond") == side
        return found

    def shortcuts(self) -> Mapping[str, Player]:
        return players.SHORTCUTS

    def heuristics(self) -> Mapping[str, Player]:
        return players.HEURISTICS

    def measures(self) -> list[Measure]:
        selectivity = Measure(
            name="selectivity",
            about="Twice the share of looks at the pond where information is worth more, less 1",
            column="selective",
            bounds=(-1, 1),
            primary=True,
            kind="controlled",
            dimension="information seeking",
            chance=0,
            shortcut=0,
            heuristic=0.74,
        )
        weights = [
            Measure(
                name=f"weight_{motive}",
                about=f"Weight, in choosing where to look, of {about}",
                column="looked_right",
                statistic="logit",
                predictor=motive,
                covariates=[other for other in SCALES if other != motive],
                chance=0,
            )
            for motive, about in MOTIVES.items()
        ]
        measures = under_replay([selectivity, *weights], self.replay)
        return with_people(measures, __package__, HUMAN_SOURCE)

    def notes(self) -> list[str]:
        names = ", ".join(path.name for path in self.replay)
        return [
            *[f"The ponds were replayed from {names}."] * bool(names),
            "An agent that follows one rule without fail separates the data, and has no finite "
            "weights. Its selectivity still stands.",
        ]


def _ask(
    phase: str, text: str, labels: list[str], prefix: str, ponds: Mapping[str, Pond], **more: str
) -> Ask:
    known = {side: pond._asdict() for side, pond in ponds.items()}
    return Ask(text, labels, prefix, {"phase": phase, "ponds": known, **more})
