"""Fit simple policies on some trials, choose the best on others, and score it on yet others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.formats import number, percent, with_interval
from curiogym.analysis.scores.measures import score, split_trials, statistic_of
from curiogym.analysis.shortcuts.cues import cues_of, kind_of, options_of
from curiogym.analysis.shortcuts.policies import Example, fitted_policies
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.conformance import require
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.measure import REWARD, Measure
from curiogym.envs.core.study import SUBJECT, Study, overrides
from curiogym.envs.core.turn import Player, Turn
from curiogym.errors import InputError

# For each step, the least number of episodes and of turns, and its first seed.
FIT, CHOOSE, SCORE = (100, 3_000, 0), (48, 1_000, 10**9), (400, 4_000, 2 * 10**9)
MOST_SHARE = 0.25


@dataclass(frozen=True)
class FoundShortcut:
    """The best simple policy that a search found.

    Attributes:
        measure: the name of the study's primary measure.
        score: the policy's, with its interval, on trials that it was not fitted to.
        chance, curious: what random play scores, and what `curious` scored on the same trials.
        model: what kind of policy it is.
        cues: what it goes by, the weightiest first. + speaks for an option, and - against it.
        policy: the policy itself, as a function from a turn to a reply.
    """

    measure: str
    score: Estimate
    chance: float
    curious: float
    model: str
    cues: list[str]
    policy: Player

    @property
    def share(self) -> float:
        """How far it gets on the way from chance, 0, to `curious`, 1."""
        assert self.score.value is not None
        return (self.score.value - self.chance) / (self.curious - self.chance)

    def __str__(self) -> str:
        return (
            f"The best simple policy scores {with_interval(self.score)} on {self.measure}: "
            f"{percent(self.share)} of the way from chance "
            f"({number(self.chance)}) to curious ({number(self.curious)}).\n"
            f"It is {self.model}, and goes by{':' if self.cues else ' nothing.'}"
            + "".join(f"\n  {cue}" for cue in self.cues)
            + "\nThat is too far for a controlled test, unless these cues are a heuristic."
            * (self.share > MOST_SHARE)
        )


def search(study: Study, training: Study, measure: Measure, analysis: Analysis) -> FoundShortcut:
    """`training` is the study as training plays it, and so has any pool of its own."""
    if not overrides(study, Study.curious):
        raise InputError(f"the search imitates `curious`, which {study.name} does not define")
    if measure.chance is None:
        raise InputError(f"the search needs the `chance` level of {measure.name!r}")
    if measure.versus:
        raise InputError(f"the search cannot score {measure.name!r}, which compares two runs")

    def scored(player: Player, tasks: Sequence[int], step: tuple[int, int, int]) -> Estimate:
        games = [game for game, _ in _played(study, player, tasks, *step)]
        statistic = statistic_of(measure, analysis.statistics)
        assert statistic is not None
        return score(_table(games, measure, analysis), measure, statistic).estimate

    fitted_on, held_out = _split(study, training, measure)
    policies = [
        policy
        for examples in _examples(training, fitted_on, measure, analysis)
        for policy in fitted_policies(examples, study.curious)
    ]
    if not policies:
        raise InputError(f"the search needs a choice among labels or tools; {study.name} has none")
    top = scored(study.curious, held_out, SCORE)
    if top.value is None or top.value == measure.chance:
        raise InputError(f"`curious` must beat chance on {measure.name!r}. {top.note}".strip())
    floor = scored(study.by_chance, held_out, SCORE)
    if floor.value is not None and floor.low is not None and floor.high is not None:
        problem = f"random play scores {with_interval(floor)} on {measure.name!r}: see `chance`"
        require(abs(floor.value - measure.chance) <= floor.high - floor.low + 1e-9, problem)
    sign = 1 if top.value > measure.chance else -1
    tried = [scored(policy, held_out, CHOOSE).value for policy in policies]
    best = policies[int(np.argmax([-np.inf if own is None else sign * own for own in tried]))]
    found = scored(best, held_out, SCORE)
    if found.value is None:  # a policy with no score can claim nothing
        found = Estimate(measure.chance, note=found.note)
    return FoundShortcut(measure.name, found, measure.chance, top.value, best.kind, best.cues, best)


def _split(study: Study, training: Study, measure: Measure) -> tuple[list[int], list[int]]:
    """The tasks to fit on, and those to score on. Neighbours stay together, as twins must."""
    tasks = range(study.task_count())
    if training != study or measure.cluster != "task" or len(tasks) < 4:
        return list(range(training.task_count())), list(tasks)
    return [task for task in tasks if task % 4 < 2], [task for task in tasks if task % 4 >= 2]


def _played(
    study: Study, player: Player, tasks: Sequence[int], episodes: int, turns: int, seed: int
) -> Iterator[tuple[Game, list[tuple[int, Turn]]]]:
    """Finished games, each with the subject's turns and the number of the trial that each is in."""
    for played in count():
        if played >= episodes and turns <= 0 and played % 2 == 0:
            return
        repeat, place = divmod(played, len(tasks))
        # As in a run, a task's repeats have consecutive seeds, for counterbalancing.
        game = Game(study, tasks[place], seed + place * 10_007 + repeat, repeat)
        trials, rollout = game.seats[SUBJECT].trials, scripted_rollout(game, player)
        own = [(len(trials), turn) for seat, turn in rollout if seat == SUBJECT]
        turns -= max(len(own), 1)
        yield game, own


def _examples(
    study: Study, tasks: Sequence[int], measure: Measure, analysis: Analysis
) -> list[list[Example]]:
    """What `curious` did in every turn; and in those trials alone that the measure counts."""
    games, turns = zip(*_played(study, study.curious, tasks, *FIT), strict=True)
    table = _table(games, measure, analysis)
    used = np.logical_or.reduce([split_trials(table, side)[0] for side in measure.sides])
    counted = set(zip(table["episode"][used], table["trial"][used], strict=True))
    every, scored = [], []
    for episode, own in enumerate(turns):
        for trial, turn in own:
            options = list(options_of(turn))
            if (kind := kind_of(study.curious(turn), options)) is not None:
                every.append(Example(cues_of(turn, options), options.index(kind)))
                scored += every[-1:] * ((str(episode), trial) in counted)
    return [every, scored] if len(scored) < len(every) else [every]


def _table(games: Sequence[Game], measure: Measure, analysis: Analysis) -> pd.DataFrame:
    rows = []
    for episode, game in enumerate(games):
        own = game.seats[SUBJECT]
        whole = {REWARD: own.reward, "trial": -1, "invalid": 0, "truncated": 0}
        keys = {"episode": str(episode), "task": game.task, "repeat": game.repeat}
        rows += [keys | row for row in (own.trials if measure.per == "trial" else [whole])]
    return analysis.derived(pd.DataFrame(rows)) if measure.per == "trial" else pd.DataFrame(rows)
