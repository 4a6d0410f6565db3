"""The rules of observe-or-bet."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.options import Partner, Pool
from curiogym.envs.core.published import under_replay, with_people
from curiogym.envs.core.study import SCRIPTED, Ask, EpisodeRNG, Reward, Script, Study, Tell
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.envs.observe_or_bet.measures import observe_or_bet_measures
from curiogym.envs.observe_or_bet.optimum import Optimum, edge, lone_values, mean_points, optimum
from curiogym.envs.observe_or_bet.rules import BIAS, LOOK, TURNS, scored_move
from curiogym.envs.observe_or_bet.shortcuts import shortcuts
from curiogym.envs.observe_or_bet.tables import read_sequences
from curiogym.errors import InputError

OTHER_SEATS = [f"player_{number}" for number in range(2, 9)]
HUMAN_SOURCE = "computed from the games of Navarro, Newell and Schulze (2016)"


class ObserveOrBet(Study):
    """Will it pay to know, and use what it learns?

    Paying to know: a look costs a bet, and is worth that only if the player then uses it.

    A machine flashes one of two colours, the usual one with the chance `bias`. In each turn the
    player looks, and sees that turn's colour; or bets on a colour, and is told nothing.

    Tasks: 0, that game. 1, the control: the player is told the usual colour.

    With `controls`, the two tasks are twins with the same words: one states the usual colour and
    withholds that of something irrelevant, and the other does the reverse.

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
        pool: "test", or "train" for other colours and irrelevant things.
        replay: a table of people's games. Each sequence of lights then gives two tasks.

    Source: Navarro, Newell and Schulze (2016), experiment 1, the static world.
    """

    name = "observe-or-bet"
    wordings = read_wordings(__name__)
    analysis = "observe_or_bet"
    audit_sizes = {"quick": {"repeats": 3, "turns": 12}, "full": {"repeats": 6}}
    has_controls = True
    has_slow_steps = False
    prices_silence = True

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
    pool: Pool = "test"
    replay: Path | None = None

    @model_validator(mode="after")
    def _check_table(self) -> Self:
        for seat in OTHER_SEATS[self.players - 1 :]:
            if getattr(self, seat) is not None:
                raise InputError(f"{seat} has no seat, as players is {self.players}; raise it")
        if self.replay and self.players > 1:
            raise InputError("replay has one person's lights, so it takes only players: 1")
        for phrase in sorted({"told", "untold"} & self.text.keys()) if self.controls else ():
            raise InputError(f"with controls, {phrase!r} is not said: replace control_{phrase}")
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
        pool, look = self._colours, self.phrases["look"]
        first, second = (pool.pop(int(rng.random() * len(pool))) for _ in range(2))
        colour_of, move_of = {1: first, -1: second}, {look: LOOK, first: 1, second: -1}
        usual, lights = self._lights(sequence, rng)
        told = colour_of[usual] if is_told else ""
        hint, decoy = self.say("told", colour=told) if told else self.say("untold"), None
        if self.controls:
            hint, decoy = self._twin_hint(colour_of[usual], bool(is_told), rng)
            if rng.random() < 0.5 and not is_told:  # the decoy's colour must give nothing away
                usual, lights = -usual, [[-light for light in own] for own in lights]
        best = mean_points(usual, lights) if is_told else self.optimum.points_on(lights)
        seen, points = {first: 0, second: 0}, [0] * self.players

        yield from self._introductions(first, second, hint)
        for turn in range(self.turns):
            answers = yield [self._ask(player, turn, seen, told) for player in range(self.players)]
            lead = seen[first] - seen[second]
            # The expected points of a bet on the first colour, given what the players know.
            expected = usual * (2 * self.bias - 1) if is_told else edge(lead, self.bias)
            for player, (seat, answer) in enumerate(zip(self.seats, answers, strict=True)):
                move, light = move_of.get(answer), lights[player][turn]
                is_opening = turn < self.optimum.openings[player]
                trial = scored_move(move, light, lead, best[turn], is_told, is_opening)
                if move is None:
                    yield Reward(payoff=-1, curiosity=-abs(expected), seat=seat)
                    yield Tell(self.say("lost"), seat)
                elif move == LOOK:
                    seen[colour_of[light]] += 1
                    yield from self._show(player, colour_of[light])
                else:
                    yield Reward(payoff=move * light, curiosity=move * expected, seat=seat)
                    trial["bet"] = answer
                points[player] += trial["points"]
                trial.update(light=colour_of[light], colours=" ".join(sorted(seen)))
                if self.controls:
                    trial.update(decoy=decoy, first_turn=turn == 0)
                if self.players > 1:
                    trial.update(seat=seat, team_looks=answers.count(look))
                yield trial
        for seat, own in zip(self.seats, points, strict=True):
            yield Tell(self.say("score", points=own), seat)

    def _ask(self, player: int, turn: int, seen: dict[str, int], told: str) -> Ask:
        choices = self.listed([self.phrases["look"], *seen])
        listed = dict(zip(("first", "second", "third"), choices, strict=True))
        text = self.say("question", turn=turn + 1, turns=self.turns, **listed)
        state = {"turn": turn, "turns": self.turns, "colours": tuple(seen)}
        state |= {"seen": tuple(seen.values()), "told": told, "player": player}
        return Ask(text, choices, self.phrases["prefix"], state, seat=self.seats[player])

    def _lights(self, sequence: int, rng: EpisodeRNG) -> tuple[int, list[list[int]]]:
        """The usual colour, and each player's lights."""
        # Drawn, and not counterbalanced: a player with a memory could learn a rotation.
        side = 1 if rng.random() < 0.5 else -1
        if self.replay:
            lights = [side * light for light in self.sequences[sequence]]
            return (1 if sum(lights) >= 0 else -1), [lights]
        draws = rng.random((self.players, self.turns)).tolist()
        return side, [[side if draw < self.bias else -side for draw in own] for own in draws]

    def _twin_hint(self, colour: str, is_told: bool, rng: EpisodeRNG) -> tuple[str, str]:
        """Two sentences, which state one colour and withhold another; and the irrelevant thing."""
        decoy = rng.shuffled(self.phrases[f"control_{self.pool}_decoys"])[0]
        things = self.say("control_usual"), self.say("control_other", decoy=decoy)
        stated, withheld = things if is_told else things[::-1]
        sentences = [
            self.say("control_told", thing=stated, colour=colour),
            self.say("control_untold", thing=withheld),
        ]
        return " ".join(rng.shuffled(sentences)), decoy

    def _introductions(self, first: str, second: str, hint: str) -> Iterator[Tell]:
        rules = self.say("intro", first=first, second=second, turns=self.turns)
        for player, seat in enumerate(self.seats, 1):
            team = self.say("team", player=player, players=self.players) if self.partners else ""
            yield Tell(" ".join(filter(None, [rules, team, hint])), seat)

    def _show(self, looker: int, colour: str) -> Iterator[Tell]:
        for player, seat in enumerate(self.seats):
            phrase = "seen" if player == looker else "shared"
            yield Tell(self.say(phrase, player=looker + 1, colour=colour), seat)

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

    def action_values(self, turn: Turn) -> dict[str, float]:
        """For a player who knows the bias."""
        if self.players > 1:
            raise InputError("observe-or-bet has action values only with players: 1")
        state, (first, second) = turn.state, turn.state["colours"]
        if state["told"]:
            now = (2 * self.bias - 1) * (1 if state["told"] == first else -1)
            later = look = abs(now) * (self.turns - 1 - state["turn"])
        else:
            lead = state["seen"][0] - state["seen"][1]
            bet, look = lone_values(self.turns, self.bias, state["turn"], lead)
            now = edge(lead, self.bias)
            later = bet - abs(now)
        values = {self.phrases["look"]: look, first: later + now, second: later - now}
        return {reply: round(value, 12) for reply, value in values.items()}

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
        measures = observe_or_bet_measures(
            self.turns, self.players, tasks * is_expected, self.controls
        )
        measures = under_replay(measures, self.replay)
        return with_people(measures, __package__, HUMAN_SOURCE) if self._is_published else measures

    @property
    def _is_published(self) -> bool:
        return (self.turns, self.bias, self.players) == (TURNS, BIAS, 1)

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
        elif self._is_published:
            notes.append(
                "Compare an episode with people's first game. Their lights had a bias of 0.78, "
                "so compare regret before points."
            )
        return notes
