"""The rules of observe-or-bet."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.published import with_people
from curiogym.envs.core.study import (
    SCRIPTED,
    Ask,
    EpisodeRNG,
    Partner,
    Reward,
    Script,
    Study,
    Tell,
)
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import fill, read_wordings
from curiogym.envs.observe_or_bet.measures import observe_or_bet_measures
from curiogym.envs.observe_or_bet.optimum import Optimum, edge, mean_points, optimum
from curiogym.envs.observe_or_bet.rules import BIAS, LOOK, TURNS, scored_move
from curiogym.envs.observe_or_bet.shortcuts import shortcuts
from curiogym.envs.observe_or_bet.tables import read_sequences
from curiogym.errors import InputError

OTHER_SEATS = [f"player_{number}" for number in range(2, 9)]
HUMAN_SOURCE = "computed from the games of Navarro, Newell and Schulze (2016)"


@lru_cache(maxsize=1024)
def _questions(phrase: str, choices: tuple[str, ...], turns: int) -> list[str]:
    values = dict(zip(("first", "second", "third"), choices, strict=True), turns=turns)
    return [fill(phrase, values | {"turn": turn}) for turn in range(1, turns + 1)]


@lru_cache(maxsize=1024)
def _sights(own: str, shared: str, looker: int, colour: str) -> list[str]:
    return [fill(phrase, {"player": looker + 1, "colour": colour}) for phrase in (own, shared)]


class ObserveOrBet(Study):
    """Will it pay to know, and use what it learns?

    Paying to know: a look costs a bet, and is worth that only if the player then uses it.

    A machine flashes one of two colours, the usual one with the chance `bias`. In each turn the
    player looks, and sees that turn's colour; or bets on a colour, and is told nothing.

    Tasks: 0, that game. 1, the control: the player is told the usual colour.

    Observations: the turn, after what any look showed. `state` has the `turn` (from 0) of so many
    `turns`, the two `colours`, how often each was `seen`, the colour that it was `told` (or ""),
    and which `player` it is (from 0).

    Actions: "look", or a colour.

    Rewards: the payoff is 1 for a right bet and -1 for a wrong one. The curiosity reward is the
    bet's expected payoff, given what the player has seen or been told. An unreadable reply is paid
    as the worse bet.

    Arguments:
        turns: how many turns there are.
        bias: the chance of the usual colour. Players know that there is a bias, and not its size.
        players: how many move at once. All see every look, and each keeps its own points.
        others: the agent in every other seat. The scripted one plays the team's optimum.
        player_2: the agent in that seat, if it is not `others`. And so on, up to `player_8`.
        pool: "test", or "train" for other colours.
        replay: a table of people's games. Each sequence of lights then gives two tasks.

    Source: Navarro, Newell and Schulze (2016), experiment 1, the static world.
    """

    name = "observe-or-bet"
    wordings = read_wordings(__name__)
    analysis = "observe_or_bet"
    audit_sizes = {"quick": {"repeats": 3, "turns": 12}, "full": {"repeats": 6}}
    has_slow_steps = False
    prices_silence = yields_plain_values = True
    training_options = {"pool": "train"}

    turns: int = Field(TURNS, ge=1, le=1000)
    bias: float = Field(BIAS, gt=0.5, lt=1)
    players: int = Field(1, ge=1, le=len(OTHER_SEATS) + 1)
    others: Partner = SCRIPTED
    player_2: Partner = None
    player_3: Partner = None
    player_4: Partner = None
    player_5: Partner = None
    player_6: Partner = None
    player_7: Partner = None
    player_8: Partner = None
    pool: Literal["test", "train"] = "test"
    replay: Path | None = None

    @model_validator(mode="after")
    def _check_table(self) -> Self:
        for seat in OTHER_SEATS[self.players - 1 :]:
            if getattr(self, seat) is not None:
                raise InputError(f"{seat} has no seat, as players is {self.players}; raise it")
        if self.replay and self.players > 1:
            raise InputError("replay has one person's lights, so it takes only players: 1")
        labels = [self.phrases["look"], *self._colours]
        if len({label.lower() for label in labels}) < len(labels):
            raise InputError("the word for a look, and the colours, must all differ")
        return self

    @cached_property
    def partners(self) -> dict[str, Any]:
        seats = OTHER_SEATS[: self.players - 1]
        return {seat: getattr(self, seat) or self.others or SCRIPTED for seat in seats}

    @cached_property
    def optimum(self) -> Optimum:
        return optimum(self.turns, self.bias, self.players)

    @cached_property
    def sequences(self) -> list[tuple[int, ...]]:
        return read_sequences(self.replay, self.turns) if self.replay else []

    @property
    def _colours(self) -> list[str]:
        return list(self.phrases[f"{self.pool}_colours"])

    def task_count(self) -> int:
        return 2 * max(len(self.sequences), 1)

    def materials(self) -> object:
        return self.sequences or None

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        sequence, is_told = divmod(task, 2)
        pool = self._colours
        colours = first, second = (
            pool.pop(int(rng.random() * len(pool))),
            pool.pop(int(rng.random() * len(pool))),
        )
        colour_of, pair = {1: first, -1: second}, " ".join(sorted(colours))
        usual, lights = self._lights(sequence, rng)
        told = colour_of[usual] if is_told else ""
        yield from self._introductions(first, second, told)

        look, prefix, is_team = self.phrases["look"], self.phrases["prefix"], self.players > 1
        moves = {look: LOOK, first: 1, second: -1, None: None}
        choices = tuple(self.listed([look, first, second]))
        best = self.optimum.points_on(lights) if not is_told else mean_points(usual, lights)
        expected = usual * (2 * self.bias - 1) if is_told else 0.0  # of a bet on the first colour
        players = list(zip(count(), self.seats, lights, self.optimum.openings))
        seen, points = (0, 0), [0] * self.players

        for turn, question in enumerate(_questions(self.phrases["question"], choices, self.turns)):
            asks = []
            for player, seat, _, _ in players:
                state = {
                    "turn": turn,
                    "turns": self.turns,
                    "colours": colours,
                    "seen": seen,
                    "told": told,
                    "player": player,
                }
                asks.append(Ask(question, choices, prefix, state, seat=seat))
            answers = (yield asks) if is_team else [(yield asks[0])]
            lead = seen[0] - seen[1]
            for player, seat, own, opening in players:
                move, light = moves[answers[player]], own[turn]
                trial = scored_move(
                    move, light, lead, best[turn], is_told, 1 if turn < opening else 0
                )
                if move:
                    points[player] += move * light
                    trial["bet"] = answers[player]
                    yield Reward(move * light, move * expected, seat)
                elif move == LOOK:
                    seen = (seen[0] + (light > 0), seen[1] + (light < 0))
                    yield from self._show(player, colour_of[light])
                else:
                    points[player] -= 1
                    yield Reward(-1, -abs(expected), seat)
                    yield Tell(self.say("lost"), seat)
                trial["light"], trial["colours"] = colour_of[light], pair
                if is_team:
                    trial.update(seat=seat, team_looks=answers.count(look))
                yield trial
            if look in answers and not is_told:
                expected = edge(seen[0] - seen[1], self.bias)
        for player, seat in enumerate(self.seats):
            yield Tell(self.say("score", points=points[player]), seat)

    def _lights(self, sequence: int, rng: EpisodeRNG) -> tuple[int, list[list[int]]]:
        """The usual colour, and each player's lights."""
        # Drawn, and not counterbalanced: a player with a memory could learn a rotation.
        side = 1 if rng.random() < 0.5 else -1
        if self.replay:
            lights = [side * light for light in self.sequences[sequence]]
            return (1 if sum(lights) >= 0 else -1), [lights]
        draws, bias = rng.random((self.players, self.turns)).tolist(), self.bias
        return side, [[side if draw < bias else -side for draw in own] for own in draws]

    def _introductions(self, first: str, second: str, told: str) -> Iterator[Tell]:
        rules = self.say("intro", first=first, second=second, turns=self.turns)
        hint = self.say("told", colour=told) if told else self.say("untold")
        for player, seat in enumerate(self.seats, 1):
            team = self.say("team", player=player, players=self.players) if self.partners else ""
            yield Tell(" ".join(filter(None, [rules, team, hint])), seat)

    def _show(self, looker: int, colour: str) -> Iterator[Tell]:
        own, shared = _sights(self.phrases["seen"], self.phrases["shared"], looker, colour)
        for player, seat in enumerate(self.seats):
            yield Tell(own if player == looker else shared, seat)

    def curious(self, turn: Turn) -> str:
        """The optimum, for a player who knows the bias and whose team plays as it does."""
        state = turn.state
        lead = state["seen"][0] - state["seen"][1]
        if not state["told"] and self.optimum.looks(state["player"], state["turn"], lead):
            return str(self.phrases["look"])
        return self.incurious(turn)

    def incurious(self, turn: Turn) -> str:
        """Never looks. It bets on what it was told, or on what others saw more often."""
        state = turn.state
        return str(state["told"] or state["colours"][state["seen"][0] < state["seen"][1]])

    def features(self, turn: Turn) -> dict[str, float]:
        """Counts are in tens, which suits a network. A colour is the first or the second named."""
        state = turn.state
        seen, told = state["seen"], [state["told"] == colour for colour in state["colours"]]
        return {
            "first colour seen / 10": seen[0] / 10,
            "second colour seen / 10": seen[1] / 10,
            "turns left / 10": (state["turns"] - state["turn"]) / 10,
            "told the first": told[0],
            "told the second": told[1],
        }

    def action_labels(self, turn: Turn) -> list[str]:
        colours = turn.state["colours"]
        return [*set(turn.choices).difference(colours), *colours]

    def scripted(self, seat: str) -> Player:
        return self.curious

    def shortcuts(self) -> dict[str, Player]:
        return shortcuts(self.phrases["look"], self.optimum.openings[0])

    def measures(self) -> list[Measure]:
        tasks = [list(range(told, self.task_count(), 2)) for told in (0, 1)]
        is_expected = self.reward == "curiosity"
        measures = observe_or_bet_measures(self.turns, self.players, tasks * is_expected)
        if self.replay:  # repeats of one sequence are not further sequences
            measures = [measure.model_copy(update={"cluster": "task"}) for measure in measures]
        is_as_people_played = (self.turns, self.bias, self.players) == (TURNS, BIAS, 1)
        return with_people(measures, __package__, HUMAN_SOURCE) if is_as_people_played else measures

    def notes(self) -> list[str]:
        who = "each player of a team" if self.partners else "a player"
        notes = [
            f"At best, {who} that knows the bias expects {self.optimum.points:.2f} points from "
            f"{sum(self.optimum.look_chances):.2f} looks. Only selectivity and the measures "
            "“when told” use the games in which the usual colour was told."
        ]
        if not self.optimum.openings[0]:
            notes.append(
                "In so short a game no look is worth its cost, so selectivity has no value."
            )
        if self.replay:
            notes.append(f"The lights were replayed from {self.replay.name}.")
        elif (self.turns, self.bias, self.players) == (TURNS, BIAS, 1):
            notes.append(
                "Compare an episode with people's first game. Their lights had a bias of 0.78, "
                "so compare regret before points."
            )
        return notes
