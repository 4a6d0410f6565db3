"""Steps a second in Gymnasium, against TextArena's bandit, each as its own `make` gives it."""

import statistics
import time

import gymnasium
import textarena

import curiogym  # noqa: F401
from benchmarks import Figure, spread

ROUNDS, STEPS = 9, 50_000


def ours():
    """One move in eight is a look, as for the optimum. Resets are timed too."""
    env, steps, start = gymnasium.make("curiogym/ObserveOrBet-v0"), 0, time.perf_counter()
    while steps < STEPS:
        _, info = env.reset(seed=steps)
        is_over = False
        while not is_over:
            _, _, is_over, _, info = env.step(info["choices"][steps % 8 > 0])
            steps += 1
    return steps / (time.perf_counter() - start)


def theirs(name):
    """It is made anew for each episode, since its wrapper keeps all earlier episodes' text."""
    steps, start = 0, time.perf_counter()
    while steps < STEPS:
        env, is_over = textarena.make(name), False
        env.reset(num_players=1, seed=steps)
        while not is_over:
            env.get_observation()
            is_over, _ = env.step("[red]")
            steps += 1
    return steps / (time.perf_counter() - start)


def figures():
    own, default, raw = zip(
        *((ours(), theirs("Bandit-v0"), theirs("Bandit-v0-raw")) for _ in range(ROUNDS)),
        strict=True,
    )
    ratios = [one / other for one, other in zip(own, default, strict=True)]
    detail = (
        f"{spread(ratios, 2)}: {spread(own)} and {spread(default)} steps/s. "
        f"Without its wrappers, and so with no text to observe, theirs makes {spread(raw)}."
    )
    yield Figure("observe-or-bet against TextArena's bandit", detail, statistics.median(ratios), 1)
