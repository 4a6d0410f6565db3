"""How long `curiogym report` takes, start-up included, and what it needs for 100,000 episodes."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import Figure, spread

DEMO = Path(__file__).parents[1] / "configs" / "demo.yaml"
ROUNDS, LARGE = 3, 100_000
BASELINES = ["random", "first", "last", "curious", "incurious", "shortcut"]


def guesser(turn):
    """Stands in for a model: a report treats agents more fully than baselines."""
    from curiogym.envs.core.players import by_chance

    return by_chance(turn)


def command(*arguments):
    """Its seconds and its peak megabytes."""
    start = time.perf_counter()
    line = [sys.executable, "-m", "curiogym", *map(str, arguments)]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{line} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e3


def play(out, *arguments, baselines=("random",)):
    agents = [f"python:{__file__}:guesser", *baselines]
    command("run", *arguments, *(f"--agent={agent}" for agent in agents), "--out", out)


def enlarge(folder):
    """Copy a run's episodes under further repeats, which is much quicker than playing them."""
    manifest = json.loads((folder / "run.json").read_bytes())
    lines = (folder / "episodes.jsonl").read_bytes().splitlines()
    sizes = {cell["study"]: cell["repeats"] for cell in manifest["cells"]}
    copies = -(-LARGE // len(lines))
    with (folder / "episodes.jsonl").open("a") as file:
        for record in map(json.loads, lines):
            repeats = sizes[record["study_variant"]]
            for _ in range(1, copies):
                record["repeat"] += repeats
                record["seed"] += repeats
                record["id"] = f"{record['id'].rpartition('/')[0]}/{record['repeat']}"
                print(json.dumps(record), file=file)
    for cell in manifest["cells"]:
        cell["repeats"] *= copies
    (folder / "run.json").write_text(json.dumps(manifest))


def timed(folder):
    return [command("report", folder)[0] for _ in range(ROUNDS)]


def figures():
    from curiogym.envs import BUILT_IN

    with tempfile.TemporaryDirectory() as scratch:
        play(out := Path(scratch, "demo"), DEMO, baselines=BASELINES)
        seconds = timed(out)
        yield Figure(
            "The demo's report, in s", spread(seconds, 1), statistics.median(seconds), 20, False
        )
        for study in BUILT_IN:
            play(out := Path(scratch, study), "--study", study)
            seconds = timed(out)
            work = f"The report of {study}, in s"
            yield Figure(work, spread(seconds, 1), statistics.median(seconds), 3, False)
    large = {
        "the battery": [],
        **{study: ["--study", study] for study in ("submarine", "candy-machine", "observe-or-bet")},
    }
    for name, arguments in large.items():
        with tempfile.TemporaryDirectory() as scratch:
            play(out := Path(scratch), *arguments)
            enlarge(out)
            seconds, memory = command("report", out)
            work = f"The report on 100,000 episodes of {name}"
            yield Figure(f"{work}, in s", "", seconds, 60, False)
            yield Figure(f"{work}, peak MB", "", memory, 500, False)
            size = (out / "report.html").stat().st_size / 1e6
            yield Figure(f"{work}, MB of page", "", size, 20, False)
