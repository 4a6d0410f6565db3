"""Draw the candy machine's controlled games.

    python scripts/build_candy_games.py

They come as twins, which have the same outcomes, rate the same two trials, and have pulled each
machine as often before each. They differ only in which machine gave which earlier outcome, and that
reverses which trial has more to teach. So each cue below points to the right trial in just one.
"""

import random
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from curiogym.envs import observer
from curiogym.envs.candy_machine.pairs import (
    LEAST_GAP,
    Pair,
    features_at,
    pairs_in,
    squirrel_could_have_acted,
)

DATA = Path(__file__).parents[1] / "curiogym" / "envs" / "candy_machine"
GAMES = {"test": 96, "train": 384}
# Within the 20 trials of the published game, there are only a handful of kinds of twin.
TRIALS, BATCH, TRIES = 30, 200_000, 30
# In nats. A rater by surprise would round a smaller gap away, and so escape the game that misleads.
LEAST_SURPRISE_GAP = 0.15
# Of a thief's empty tray, by the machine's earlier candies and empty trays.
FEATURES = observer.features("thief", np.arange(TRIALS)[:, None], np.arange(TRIALS), 0)


def cues_at(pair, trial):
    """What a rater could go by, short of weighing what there is to learn."""
    doubtful = [squirrel_could_have_acted(pair.condition, got) for got in pair.candy[:trial]]
    own = [
        was for was, m in zip(doubtful, pair.machines, strict=False) if m == pair.machines[trial]
    ]
    return {
        "trial": trial,
        "machine": pair.machines[trial] == "B",
        "pulls": len(own),
        "last outcome": doubtful[-1] if doubtful else 0.5,
        "streak": len(list(takewhile(bool, reversed(doubtful)))),
        "count": sum(doubtful),
        "other count": trial - sum(doubtful),
        "surprise": round(features_at(*pair[:3], trial)["surprise_it"], 9),
        "switch": trial > 0 and pair.machines[trial - 1] != pair.machines[trial],
        "machine's last outcome": own[-1] if own else 0.5,
        "machine's count": sum(own),
        "machine's other count": len(own) - sum(own),
    }


def cue_signs(pair):
    """For each cue, 1 if it is greater at the trial with the higher EIG, and -1 if less."""
    higher, lower = cues_at(pair, pair.higher), cues_at(pair, pair.lower)
    return {cue: int(np.sign(float(higher[cue]) - float(lower[cue]))) for cue in higher}


def drawn_counts(rng):
    """Twins as counts, with a thief. The first rated trial is on A; the second, if `is_on_a`.

    Before each is a stretch with so many trials, `pulls` of A and `candy`, of which A gives `own`.
    """
    lengths = rng.integers(0, TRIALS - 1, (2, BATCH))
    lengths = lengths[:, lengths.sum(axis=0) <= TRIALS - 2]
    pulls, candy = rng.integers(0, lengths + 1, (2, *lengths.shape))
    fewest, most = np.maximum(pulls + candy - lengths, 0), np.minimum(pulls, candy)
    own = rng.integers(fewest, most + 1, (2, *lengths.shape))  # by twin, then by stretch
    is_on_a = rng.random(lengths.shape[1]) < 0.5
    first = own[:, 0], pulls[0] - own[:, 0]
    of_a, of_b = own.sum(axis=1), candy.sum(axis=0) - own.sum(axis=1)
    on_a, on_b = (of_a, pulls.sum(axis=0) - of_a + 1), (of_b, (lengths - pulls).sum(axis=0) - of_b)
    second = tuple(np.where(is_on_a, on_a, on_b))
    eig, surprise = (FEATURES[f][first] - FEATURES[f][second] for f in ("value_eig", "surprise_it"))
    gap = LEAST_GAP * observer.max_value_eig()
    fits = (eig[0] >= gap) & (eig[1] <= -gap) & (surprise[0] * surprise[1] > 0)
    for n in np.flatnonzero(fits & (np.abs(surprise).min(axis=0) >= LEAST_SURPRISE_GAP)):
        yield lengths[:, n], pulls[:, n], candy[:, n], own[:, :, n], is_on_a[n]


def drawn_twins(condition, counts, rng):
    """Two games with these counts, in a random order of trials."""
    lengths, pulls, candy, own, is_on_a = counts
    outcomes, machines, (a, b) = [], ["", ""], rng.sample("AB", 2)
    for n, rated in enumerate((a, a if is_on_a else b)):
        stretch = rng.sample([1] * candy[n] + [0] * (lengths[n] - candy[n]), lengths[n])
        for twin in range(2):
            of_a = {1: own[twin, n], 0: pulls[n] - own[twin, n]}
            givers = {}
            for got, share in of_a.items():
                total = stretch.count(got)
                givers[got] = rng.sample([a] * share + [b] * (total - share), total)
            machines[twin] += "".join(givers[got].pop() for got in stretch) + rated
        outcomes += [*stretch, 0]
    shown = tuple(got if condition == "thief" else 1 - got for got in outcomes)
    rated = int(lengths[0]), len(shown) - 1
    return Pair(condition, machines[0], shown, *rated), Pair(
        condition, machines[1], shown, *rated[::-1]
    )


def line_of(pair):
    candy = "".join(map(str, pair.candy))
    return f"{pair.condition} {pair.machines} {candy} {pair.higher} {pair.lower}\n"


def mirrored_twins(condition, counts, rng):
    for _ in range(TRIES):
        one, other = drawn_twins(condition, counts, rng)
        assert all(pair in pairs_in(*pair[:3]) for pair in (one, other))
        if cue_signs(one) == {cue: -sign for cue, sign in cue_signs(other).items()}:
            return rng.sample([one, other], 2)
    return []


def main():
    rng, numbers, used = random.Random(0), np.random.default_rng(0), set()
    counts = (found for _ in count() for found in drawn_counts(numbers))
    for pool, size in GAMES.items():
        games = []
        while len(games) < size:
            twins = mirrored_twins(("donor", "thief")[len(games) // 2 % 2], next(counts), rng)
            if used.isdisjoint(twins):
                used.update(twins)
                games += twins
        (DATA / f"games_{pool}.txt").write_text("".join(map(line_of, games)), encoding="utf-8")


if __name__ == "__main__":
    main()
