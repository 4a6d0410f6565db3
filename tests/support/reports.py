"""A report with every kind of figure and table, and with names that are hard to set."""

import curiogym
from curiogym.envs import BUILT_IN
from curiogym.envs.core.players import by_chance

LONG = "hf:meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8_with_a_very_long_suffix"
ODD = r"通义 $x^2$ 50%_é\ß 🙂 WWWWWWWWWWWWWWWWWWWWWWWW"


def erratic(turn):
    return "" if turn.rng.random() < 0.3 else by_chance(turn)


def write_hard_report(out):
    sizes = {"missing-letter": 8, "reasoning": 8, "social-chat": 2}
    studies = {name: {"controls": True, "tasks": sizes.get(name)} for name in BUILT_IN}
    studies["candy-machine"]["controls"] = False  # the published game has more tables
    studies["questionnaire"]["context"] = "shared"
    studies["observe-or-bet"] |= {"turns": 6, "players": 2}
    agents = {LONG: by_chance, ODD: erratic, "random": {}, "curious": {}}
    return curiogym.run(studies=studies, agents=agents, repeats=5, out=out, quiet=True)
