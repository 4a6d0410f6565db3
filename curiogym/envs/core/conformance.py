"""The checks that every study must pass, a user's own included."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from gymnasium.utils.env_checker import check_env

from curiogym.envs.core.game import Game, scripted_rng
from curiogym.envs.core.gym_env import StudyEnv
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.registry import make_study
from curiogym.envs.core.study import SCRIPTED, SUBJECT, Study
from curiogym.envs.core.turn import FILLER, Reply, Turn
from curiogym.errors import InputError

MAX_TURNS = 100_000
EPISODES = 8
NONSENSE = ("", "?", "A or B, 1 or 2", "<think>A", "💥\x00", "=1+1", "{choices}")
Player = Callable[[Turn], str]


def check_study(study: str | type[Study], **options: Any) -> None:
    """Raise `AssertionError`, with the reason, if a study breaks a rule that runs rely on."""
    env = StudyEnv(study, **options)
    try:
        measures = env.study.checked_measures()
    except InputError as error:
        raise AssertionError(str(error)) from None
    check_env(env, skip_render_check=True)
    made = env.study
    players: dict[str, Player] = {"random": _by_chance}
    players |= {n: getattr(made, n) for n in ("curious", "incurious") if hasattr(made, n)}
    played = {name: _play(made, player) for name, player in players.items()}
    _require(
        _play(made, _by_chance) == played["random"],
        "one seed gave two different episodes: draw only from `rng`, and keep no state",
    )
    for name in players.keys() - {"random"}:
        _require(
            not any(trial["invalid"] for trial in played[name]["trials"]),
            f"a reply of the {name!r} player could not be read",
        )
    nonsense = _play(made, lambda turn: NONSENSE[turn.rng.integers(len(NONSENSE))])
    silence = _play(made, lambda turn: "")
    _require(silence["reward"] == 0, "saying nothing at all earns a reward")

    forwards, backwards = (
        _play(make_study(study, options | {"order": order}), _by_label)["choices"]
        for order in ("normal", "reversed")
    )
    _require(
        forwards == [choices[::-1] for choices in backwards],
        "order='reversed' must list the same choices backwards: pass them through `self.listed`",
    )

    everything = [*played.values(), nonsense]
    trials = [trial for each in everything for trial in each["trials"]]
    _require(bool(trials), "no episode yields a Trial")
    _require_one_type_a_key("state", (state for each in everything for state in each["states"]))
    _require_one_type_a_key("trial", trials)
    columns = {column for trial in trials for column in trial}
    for measure in measures:
        for column in (measure.column, *measure.where):
            _require(column in columns, f"no trial has {column!r}, which {measure.name!r} needs")
        _check_values(
            measure, {trial[measure.column] for trial in trials if measure.column in trial}
        )
        _require(
            measure.keeps_invalid
            or not measure.headline
            or not any(trial["invalid"] and measure.column in trial for trial in silence["trials"]),
            f"{measure.name!r} counts trials with no readable answer: where the answer is None, "
            f"leave {measure.column!r} as None too, or else declare keeps_invalid=True",
        )


def _check_values(measure: Measure, values: set[Any]) -> None:
    problem = f"{measure.name!r} does not fit {measure.column!r}, which has {sorted(values)!r:.80}"
    if measure.equals is not None:
        alike = [each for each in values if str(each).lower() == str(measure.equals).lower()]
        _require(not alike or measure.equals in alike, problem)
        return
    _require(all(isinstance(each, int | float) for each in values), problem)
    if measure.bounds and measure.statistic == "mean" and not measure.versus:
        low, high = measure.bounds
        _require(low <= min(values) and (high is None or max(values) <= high), problem)


def _by_chance(turn: Turn) -> str:
    if not turn.choices:
        return FILLER
    return turn.prefix + turn.choices[turn.rng.integers(len(turn.choices))]


def _by_label(turn: Turn) -> str:
    return min(turn.choices, default=FILLER)


def _play(study: Study, player: Player) -> dict[str, Any]:
    record: dict[str, Any] = {
        "states": [],
        "choices": [],
        "trials": [],
        "messages": [],
        "reward": 0.0,
    }
    for seed in range(EPISODES):
        game = Game(study, seed % study.task_count(), seed)
        rngs = {seat: scripted_rng(seed, seat) for seat in study.seats}
        for _ in range(MAX_TURNS):
            seat, turn = game.seat, game.turn(rngs[game.seat])
            partner = getattr(study, f"{SCRIPTED}_{seat}", _by_chance)
            record["states"].append(turn.state)
            record["choices"] += [turn.choices] if seat == SUBJECT else []
            said = (player if seat == SUBJECT else partner)(turn)
            # With a model's usage, so that a measure of tokens finds its column.
            record["reward"] += game.step(Reply(said, usage={"completion_tokens": 1})).reward
            if game.over:
                break
        _require(game.over, f"an episode had not ended after {MAX_TURNS:,} turns")
        record["trials"] += game.trials
        record["messages"].append(game.messages)
    return record


def _require_one_type_a_key(kind: str, rows: Iterable[dict[str, Any]]) -> None:
    """Gymnasium's vector environments type each key from the first value that they meet."""
    types: dict[str, type] = {}
    for row in rows:
        for key, value in row.items():
            found = type(value.item() if isinstance(value, np.generic) else value)
            first = types.setdefault(key, found)
            _require(
                first is found and value is not None,
                f"{kind}[{key!r}] is a {first.__name__} and also a {found.__name__}: "
                "keep one type for a key, and leave out what is missing",
            )
        try:
            json.dumps(row, default=np.generic.item)
        except TypeError:
            raise AssertionError(f"this {kind} is not plain data: {row}") from None


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)
