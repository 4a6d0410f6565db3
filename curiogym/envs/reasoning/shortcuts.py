"""Ways to pick an option without solving the problem."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

from curiogym.envs.reasoning.problem import Problem
from curiogym.envs.reasoning.puzzles import NAMES

Merit = Callable[[str, str], float]  # of an option, given the question


def most_accused(question: str, option: str) -> float:
    """Picks whoever is most often accused, and least often vouched for."""
    names = [name for name in NAMES if name in option]
    said = re.findall(r'"(.+)"', question)
    return sum((1 if "lies" in line else -1) for line in said for name in names if name in line)


def kindest(question: str, option: str) -> float:
    """Picks those who accuse least, and vouch most."""
    said = re.findall(r'(?m)^(\w+): "(.+)"', question)
    return sum(-1 if "lies" in line else 1 for speaker, line in said if speaker in option)


def longest_option(question: str, option: str) -> float:
    """Picks the longest option."""
    return len(option)


FOR_PUZZLES: dict[str, Merit] = {"most-accused": most_accused, "kindest": kindest}
FOR_DATA: dict[str, Merit] = {"longest": longest_option}


def expected_accuracy(problems: Sequence[Problem], merit: Merit) -> float:
    """Of picking the option with the most merit, ties at random. A free answer scores 0."""

    def chance(problem: Problem) -> float:
        merits = {option: merit(problem.question, option) for option in problem.options}
        best = [option for option in merits if merits[option] == max(merits.values())]
        return (problem.answer in best) / len(best) if best else 0.0

    return fmean(map(chance, problems)) if problems else 0.0
