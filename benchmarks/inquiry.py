"""How fast inquiry's twins are drawn, solved and put into words."""

import statistics
import time

from benchmarks import Figure, in_a_new_process, spread
from curiogym.envs.core.game import Game
from curiogym.envs.inquiry.study import Inquiry

ROUNDS = 5
# In numbers, since nearly every such problem is new to the solver's cache.
TARGETS = {1: 1_000, 5: 20}


def pairs_a_second(sources, pairs, first):
    """Both twins of each pair, as a run starts them, with the value of every first move."""
    study = Inquiry(style="numbers", sources=sources, pairs=first + pairs)
    start = time.perf_counter()
    for task in range(2 * first, 2 * (first + pairs)):
        study.action_values(Game(study, task, task).turn(None))
    return pairs / (time.perf_counter() - start)


def figures():
    for sources, target in TARGETS.items():
        pairs = 2 * max(target, 120)
        rates = [in_a_new_process(pairs_a_second, sources, pairs, n * pairs) for n in range(ROUNDS)]
        work = f"Pairs a second, with sources: {sources}"
        yield Figure(work, spread(rates), statistics.median(rates), target)
