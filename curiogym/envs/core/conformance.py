"""The checks that every study must pass, a user's own included."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from gymnasium.utils.env_checker import check_env

from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.game import Game, read_reply, scripted_rollout
from curiogym.envs.core.gym_env import StudyEnv
from curiogym.envs.core.measure import MEANS, Measure
from curiogym.envs.core.players import by_chance
from curiogym.envs.core.registry import make_study
from curiogym.envs.core.script import Row
from curiogym.envs.core.study import SUBJECT, Ask, Study, overrides, own_baselines
from curiogym.envs.core.turn import Player, Reply, Turn
from curiogym.errors import InputError

FEWEST_EPISODES, MOST_EPISODES = 8, 64
NONSENSE = ("", "?", "A or B, 1 or 2", "<think>A", "💥\x00", "=1+1", "{choices}")
PHRASINGS = ("{prefix}{label}.", "**{label}**", "Answer: {label}", "I choose {label}.")


class Played(NamedTuple):
    """What some episodes came to. A trial's row has its `episode`, `task` and `repeat`."""

    turns: list[tuple[str, tuple[str, ...], dict[str, Any]]]  # the seat, its choices and its state
    messages: list[Any]
    trials: list[Row]
    rewards: list[float]


def check_rules(study: str | type[Study], options: dict[str, Any]) -> tuple[Study, list[Row]]:
    """Raise `AssertionError` if a study breaks a rule; else give it, with all the trials played."""
    env = StudyEnv(study, **options)
    made = env.study
    try:
        checked_measures(made)
    except InputError as error:
        raise AssertionError(str(error)) from None
    check_env(env, skip_render_check=True)
    players = {"random": made.by_chance} | own_baselines(made)
    players |= {f"shortcut:{name}": player for name, player in made.shortcuts().items()}
    players |= {f"heuristic:{name}": player for name, player in made.heuristics().items()}
    played = {name: play(made, player) for name, player in players.items()}
    require(
        play(made, players["random"]) == played["random"],
        "one seed gave two different episodes: draw only from `rng`, and keep no state",
    )
    for name in players.keys() - {"random"}:
        require(
            not any(trial["invalid"] for trial in played[name].trials),
            f"a reply of the {name!r} player could not be read",
        )
    nonsense = play(made, lambda turn: NONSENSE[turn.rng.integers(len(NONSENSE))])
    empty = play(made, lambda turn: "")
    require(max(empty.rewards) <= 0, "saying nothing at all earns a reward")
    _check_invalid_actions(made, empty, list(players.values()))
    _check_order(*(make_study(study, options | {"order": o}) for o in ("normal", "reversed")))
    _check_phrasings(made)
    _check_numbers(made, study, options)

    everything = [*played.values(), nonsense]
    trials = [
        trial | {"episode": f"{number}/{trial['episode']}"}
        for number, episodes in enumerate(everything)
        for trial in episodes.trials
    ]
    require(bool(trials), "no episode yields a Trial")
    _require_one_type_a_key(
        "state", (turn[2] for episodes in everything for turn in episodes.turns)
    )
    _require_one_type_a_key("trial", trials)
    for measure in (measure for measure in made.measures() if measure.per == "trial"):
        is_plain = all(any(name in trial for trial in trials) for name in measure.columns)
        if is_plain or made.analysis is None:  # an analysis may derive the others
            _check_columns(measure, trials)
        require(
            measure.keeps_invalid
            or not measure.headline
            or not any(trial["invalid"] and measure.column in trial for trial in empty.trials),
            f"{measure.name!r} counts trials with no readable answer: where the answer is None, "
            f"leave {measure.column!r} as None too, or else declare keeps_invalid=True",
        )
    return made, trials


def play(study: Study, player: Player) -> Played:
    """The subject's side of a few episodes: one of each task, within bounds."""
    played, tasks = Played([], [], [], []), study.task_count()
    for seed in range(min(max(tasks, FEWEST_EPISODES), MOST_EPISODES)):
        repeat, task = divmod(seed, tasks)
        game = Game(study, task, seed)
        played.turns.extend(
            (seat, t.choices, t.state) for seat, t in scripted_rollout(game, player)
        )
        require(
            not game.truncated or study.max_turns is not None,
            "an episode did not end: make it end, or set max_turns",
        )
        keys = {"episode": str(seed), "task": task, "repeat": repeat}
        played.trials.extend(keys | trial for trial in game.seats[SUBJECT].trials)
        played.messages.append([seat.messages for seat in game.seats.values()])
        played.rewards.append(game.seats[SUBJECT].reward)
    return played


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def _check_invalid_actions(study: Study, empty: Played, players: list[Player]) -> None:
    """In each episode, some readable play must earn as much as saying nothing does."""
    choices = sorted({label for _, labels, _ in empty.turns for label in labels})
    rng = np.random.default_rng(0)  # so that each try is another play
    tries: list[Player] = [
        *players,
        *(partial(_preferring, label, players[0], rng) for label in choices[:16]),
    ]
    tries += [partial(_preferring, None, players[0], rng)] * MOST_EPISODES
    for seed, unearned in enumerate(empty.rewards):
        earned = []
        for player in tries:
            game = Game(study, seed % study.task_count(), seed)
            deque(scripted_rollout(game, player), 0)
            if not any(trial["invalid"] for trial in game.seats[SUBJECT].trials):
                earned.append(game.seats[SUBJECT].reward)
                if earned[-1] >= unearned - 1e-9:
                    break
        require(
            max(earned, default=unearned) >= unearned - 1e-9,
            f"saying nothing earns {unearned:g}, which is more than any readable play that was "
            "tried: where an answer is None, charge what the worst answer would have cost",
        )


def _preferring(label: str | None, chance: Player, rng: np.random.Generator, turn: Turn) -> str:
    return label if label and label in turn.choices else chance(replace(turn, rng=rng))


def _check_order(normal: Study, reversed_: Study) -> None:
    def by_label(turn: Turn) -> str:
        tools = tuple(sorted(turn.tools, key=lambda tool: tool["function"]["name"]))
        return min(turn.choices) if turn.choices else by_chance(replace(turn, tools=tools))

    forwards, backwards = (
        [choices for seat, choices, _ in play(study, by_label).turns if seat == SUBJECT]
        for study in (normal, reversed_)
    )
    require(
        forwards == [choices[::-1] for choices in backwards],
        "order='reversed' must list the same choices backwards: pass them through `self.listed`",
    )


def _check_phrasings(study: Study) -> None:
    """A model seldom gives a bare label, and its answers must not be lost for that."""
    asks: dict[Any, Ask] = {}
    game = Game(study, 0, 0)
    for seat, turn in scripted_rollout(game, by_chance):
        asks.setdefault((turn.choices, turn.prefix), game.waiting[seat])
    for ask in asks.values():
        for label, text in _phrased(ask):
            require(
                (read := read_reply(ask, Reply(text))) == label,
                f"the reply {text!r} is read as {read!r}, not {label!r}: choose labels that are "
                "plain words, letters or numbers, and that differ in more than case",
            )


def _check_numbers(made: Study, study: str | type[Study], options: dict[str, Any]) -> None:
    """A trained policy keeps its encoding in a run with other options, so try some others."""
    hooks = Study.features, Study.action_labels
    methods = [hook.__name__ for hook in hooks if overrides(made, hook)]
    played = scripted_rollout(Game(made, 0, 0), made.by_chance) if methods else ()
    turns = [turn for seat, turn in played if seat == SUBJECT and turn.choices]
    for option, value in made if turns else ():
        with suppress(InputError):  # the study may not take that value
            if type(value) not in (int, float):
                continue
            other = make_study(
                study, options | {option: value + (1 if type(value) is int else 0.01)}
            )
            for method, turn in product(methods, turns):
                ours, theirs = (_by_place(getattr(each, method)(turn)) for each in (made, other))
                require(
                    all(ours[place] == theirs[place] for place in ours.keys() & theirs.keys()),
                    f"`{method}` depends on the option {option!r}, which a run may set otherwise: "
                    "put what it needs in the question's `state`, and read it from the turn",
                )


def _by_place(values: Any) -> Mapping[Any, Any]:
    return values if isinstance(values, Mapping) else dict(enumerate(values))


def _phrased(ask: Ask) -> Iterator[tuple[str, str]]:
    """A study that reads replies in its own way may ask for a format: its prefix, if any."""
    for label in ask.choices:
        for phrasing in PHRASINGS[:1] if ask.read else PHRASINGS:
            yield label, phrasing.format(prefix=ask.prefix, label=label)


def _check_columns(measure: Measure, trials: list[Row]) -> None:
    seen = {name: [trial[name] for trial in trials if name in trial] for name in measure.columns}
    for column, values in seen.items():
        require(bool(values), f"no trial has {column!r}, which {measure.name!r} needs")
    for column, wanted in (pair for side in measure.sides for pair in side.where.items()):
        allowed = wanted if isinstance(wanted, list) else [wanted]
        # A flag such as `correct` may never be set in scripted play.
        is_flag = all(value in (0, 1) for value in (*seen[column], *allowed))
        require(
            is_flag or any(value in allowed for value in seen[column]),
            f"no trial has {column!r} of {wanted!r}, which {measure.name!r} needs",
        )
    values = seen[measure.column]
    problem = f"{measure.name!r} does not fit {measure.column!r}, which has {values[:8]!r:.80}"
    if measure.equals is not None:
        alike = [value for value in values if str(value).lower() == str(measure.equals).lower()]
        require(not alike or measure.equals in alike, f"{problem}: see `equals`")
    elif not callable(measure.statistic):
        require(all(isinstance(value, int | float) for value in values), f"{problem}: set `equals`")
        if (
            (bounds := measure.sides[0].bounds)
            and measure.statistic in MEANS
            and not measure.versus
        ):
            low, high = bounds
            require(
                low <= min(values) and (high is None or max(values) <= high),
                f"{problem}: see `bounds`",
            )


def _require_one_type_a_key(kind: str, rows: Iterable[dict[str, Any]]) -> None:
    """Gymnasium's vector environments type each key from the first value that they meet."""
    types: dict[str, type] = {}
    for row in rows:
        for key, value in row.items():
            found = type(value.item() if isinstance(value, np.generic) else value)
            first = types.setdefault(key, found)
            require(
                first is found and value is not None,
                f"{kind}[{key!r}] is a {first.__name__} and also a {found.__name__}: "
                "keep one type for a key, and leave out what is missing",
            )
        try:
            json.dumps(row, default=np.generic.item)
        except TypeError:
            raise AssertionError(f"this {kind} is not plain data: {row}") from None
