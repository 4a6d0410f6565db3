"""How often the battery's headline counts a test, for `random` and for a mostly curious agent.

    python scripts/measure_battery.py [BATTERIES] [FIRST_SEED]

Each battery is a real run with a seed of its own. 200 take about 5 minutes on one core.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import curiogym
from curiogym.envs import battery
from curiogym.envs.core.registry import make_study
from curiogym.sims.config.plan import make_plan
from curiogym.sims.config.run_config import resolve_config
from curiogym.sims.run.progress import Progress
from curiogym.sims.run.runner import play_missing
from curiogym.sims.store.describing import describe_run
from curiogym.sims.store.folder import RunFolder

SHARE = 0.7


def mostly_curious(name):
    """In each turn it makes the best move with the chance `SHARE`, and otherwise any."""
    options = {k: v for k, v in battery.STUDIES[name].items() if k not in ("repeats", "tasks")}
    study = make_study(name, options)
    return lambda turn: (study.curious if turn.rng.random() < SHARE else study.by_chance)(turn)


def headline(seed, players):
    """A policy is not told its study, so each study is played by itself into the one folder."""
    with TemporaryDirectory() as folder:
        for name, player in players.items():
            agents = {"random": "random", "mostly": {"model": player, "version": "1"}}
            config = resolve_config({"seed": seed}, {name: battery.STUDIES[name]}, agents)
            cells = make_plan(config)
            with RunFolder(Path(folder), describe_run(config, cells), same_policy=True) as run:
                play_missing(config, cells, run, Progress(quiet=True), None)
        return {own.group.player: own for own in curiogym.load(folder).headlines}


def main(batteries=200, first_seed=0):
    players = {name: mostly_curious(name) for name in battery.STUDIES}
    players = {n: p for n, p in players.items() if n not in ("questionnaire", "social-chat")}
    false_alarms, passes = 0, Counter()
    for seed in range(first_seed, first_seed + batteries):
        found = headline(seed, players)
        false_alarms += bool(found["random"].passed)
        passes.update({test.name: int(test.is_passed) for test in found["mostly"].tests})
    print(f"random passed some test in {false_alarms} of {batteries} batteries.")
    for name, count in passes.items():
        print(f"The {SHARE:.0%} agent passed {name} in {count / batteries:.0%}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
