"""10,000 scripted candy episodes against 1,000, and the observer on a million trials."""

import re
import tempfile
import time
from pathlib import Path

from benchmarks import Figure, in_a_new_process


def measure(episodes):
    """Seconds to play, peak megabytes while playing, seconds in all, and the report's megabytes."""
    from curiogym.api import runs

    played, report = [], runs.report

    def after_playing(out, **options):
        # Not `getrusage`, whose peak a new process inherits from its parent.
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        played.extend([time.perf_counter() - start, int(peak) / 1e3])
        return report(out, **options)

    runs.report = after_playing
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        runs.run(
            out=out, studies="candy-machine", agents="random", repeats=episodes // 2, quiet=True
        )
        return (
            *played,
            time.perf_counter() - start,
            (Path(out) / "report.html").stat().st_size / 1e6,
        )


def observe():
    import numpy as np

    from curiogym.envs import observer

    rng = np.random.default_rng(0)
    counts = rng.integers(20, size=(2, 10**6))
    trials = rng.choice(["donor", "thief"], 10**6), *counts, rng.integers(2, size=10**6)
    start = time.perf_counter()
    observer.features(*trials)
    return time.perf_counter() - start


def figures():
    yield Figure("A million trials observed, in seconds", "", in_a_new_process(observe), 1, False)
    small, large = (in_a_new_process(measure, episodes) for episodes in (1_000, 10_000))
    kinds = [
        ("time to play", "s", 11),
        ("memory while playing", "MB", 1.5),
        ("time with the report", "s", 11),
    ]
    for (kind, unit, target), few, many in zip(kinds, small, large, strict=False):
        detail = f"{many:.1f} and {few:.1f} {unit}"
        yield Figure(f"Ten times the episodes, {kind}", detail, many / few, target, at_least=False)
    yield Figure("Report on 10,000 episodes, in MB", "", large[3], 20, at_least=False)
