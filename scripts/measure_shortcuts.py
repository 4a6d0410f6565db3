"""What each shortcut and heuristic scores and earns, and what the search for shortcuts finds.

    python scripts/measure_shortcuts.py [STUDY ...]

These are the figures on each study's page. Controls are on, and the reward is the curiosity reward.
"""

import math
import sys
import tempfile

import curiogym
from curiogym.envs import BUILT_IN
from curiogym.envs.core.registry import make_study

EPISODES = 1_000  # at least, for each policy


def table(name, out):
    options = {"controls": True, "reward": "curiosity"}
    study = make_study(name, options)
    agents = ["curious", "random", "incurious", *(f"shortcut:{n}" for n in study.shortcuts())]
    agents += [f"heuristic:{n}" for n in study.heuristics()]
    repeats = math.ceil(EPISODES / study.task_count())
    results = curiogym.run(
        {"studies": {name: options}}, agents=agents, repeats=repeats, out=out, quiet=True
    )
    scores = results.summary.pivot(index="agent", columns="measure", values="value").loc[agents]
    primary = next(measure.name for measure in study.measures() if measure.primary)
    gain = scores["reward"] - scores.at["random", "reward"]
    return scores[[primary]].assign(share=gain / gain["curious"]).round(2)


def found(name):
    try:
        return curiogym.check_study(name, search_shortcuts=True, controls=True)
    except curiogym.InputError as reason:
        return reason


if __name__ == "__main__":
    for name in sys.argv[1:] or BUILT_IN:
        with tempfile.TemporaryDirectory() as out:
            print(name, table(name, out), found(name), sep="\n", end="\n\n", flush=True)
