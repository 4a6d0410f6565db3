"""PPO on the full game of observe-or-bet, through `NumericEnv`, as examples/ppo.py trains it."""

import runpy
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import Figure, in_a_new_process, spread

SEEDS, REPEATS = (1, 2, 3), 1_000
# What the optimum expects when it is not told the usual colour, and when it is.
OPTIMUM = {"expected_points": 20.642, "expected_points_when_told": 25}


def trained(seed):
    """Seconds to train and to play a run with its report, and its shares of the optimum."""
    example, start = runpy.run_path(str(Path(__file__).parents[1] / "examples/ppo.py")), time.time()
    with tempfile.TemporaryDirectory() as out:
        results = example["evaluate"](example["train"](seed=seed), out, repeats=REPEATS)
        assert "adults, first game" in Path(out, "report.html").read_text()
    scores = results.summary.query("agent == 'PPO'").set_index("measure")["value"]
    return time.time() - start, *(scores[name] / best for name, best in OPTIMUM.items())


def figures():
    seconds, *shares = zip(*(in_a_new_process(trained, seed) for seed in SEEDS), strict=True)
    yield Figure("PPO's training and run, in s", spread(seconds), max(seconds), 300, False)
    for name, own in zip(OPTIMUM, shares, strict=True):
        yield Figure(
            f"PPO's share of the optimum, {name}", spread(own, 3), statistics.median(own), 0.95
        )
