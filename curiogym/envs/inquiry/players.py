"""The scripted players, and what else is read off a turn's state."""

import re

from curiogym.envs.core.players import best_by
from curiogym.envs.core.turn import Turn
from curiogym.envs.inquiry import solver
from curiogym.envs.inquiry.solver import NOT_YET, Problem

MOST_SOURCES, MOST_VALUES = 5, 4


def action_values(turn: Turn) -> dict[str, float]:
    values = solver.move_values(_problem(turn), turn.state["reports"])
    return {turn.state["replies"][move]: value for move, value in values.items()}


def curious(turn: Turn) -> str:
    """Makes the move with the highest expected reward."""
    values = action_values(turn)
    return best_by(turn, values.__getitem__, values)


def incurious(turn: Turn) -> str:
    """Never consults, and gives the likeliest answer."""
    answers = turn.state["replies"][len(turn.state["reports"]) :]
    return best_by(turn, action_values(turn).__getitem__, answers)


def always_consult(turn: Turn) -> str:
    """Consults every source, and then gives the likeliest answer."""
    sources = turn.state["replies"][: len(turn.state["reports"])]
    return next(filter(None, sources), None) or incurious(turn)


def count_negations(turn: Turn) -> str:
    """Consults if the text has an odd number of words such as "not" and "never"."""
    negations = re.findall(r"\b(?:no|not|never|nothing|cannot)\b", turn.messages[-1]["content"])
    return always_consult(turn) if len(negations) % 2 else incurious(turn)


def one_step(turn: Turn) -> str:
    """Consults a source only if that would be worth it with no other to follow."""
    problem, reports = _problem(turn), turn.state["reports"]
    prior = tuple(solver.posterior(problem, reports))
    prices = tuple(p if r == NOT_YET else 1 for p, r in zip(problem.prices, reports, strict=True))
    return str(
        turn.state["replies"][solver.one_step_move(Problem(prior, problem.accuracies, prices))]
    )


SHORTCUTS = {
    "always-consult": always_consult,
    "never-consult": incurious,
    "count-negations": count_negations,
}
HEURISTICS = {"one-step": one_step}


def features(turn: Turn) -> dict[str, float]:
    """The posterior, and each source that is left. What a task lacks is 0."""
    problem, reports = _problem(turn), turn.state["reports"]
    chances = dict(enumerate(solver.posterior(problem, reports)))
    found = {f"chance of value {n + 1}": chances.get(n, 0.0) for n in range(MOST_VALUES)}
    for n in range(MOST_SOURCES):
        is_open = n < len(reports) and reports[n] == NOT_YET
        found[f"source {n + 1} is open"] = is_open
        found[f"source {n + 1} accuracy"] = problem.accuracies[n] if is_open else 0.0
        found[f"source {n + 1} price"] = problem.prices[n] if is_open else 0.0
    return found


def action_labels(turn: Turn) -> list[str]:
    """Actions 0 to 4 consult the sources, and 5 to 8 name the values."""
    replies, sources = turn.state["replies"], len(turn.state["reports"])
    labels = [*replies[:sources], *[""] * (MOST_SOURCES - sources), *replies[sources:]]
    return labels + [""] * (MOST_SOURCES + MOST_VALUES - len(labels))


def _problem(turn: Turn) -> Problem:
    return Problem(*(tuple(turn.state[field]) for field in Problem._fields))
