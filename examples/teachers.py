"""Scripted teachers for the generated puzzles, so that `curiogym traces` runs with no model.

They only dress up the puzzles' own solutions. A real experiment needs real teachers.
"""

from functools import cache

from curiogym.envs.reasoning import Reasoning


@cache
def puzzles():
    studies = (Reasoning(split="train", difficulty=liars) for liars in (1, 2, 3))
    return {problem.question: problem for study in studies for problem in study.problems}


async def reflecting(turn):
    """Solves the puzzle, and looks back once before it answers."""
    problem = puzzles()[turn.state["question"]]
    label = next(label for label, name in turn.state["options"].items() if name == problem.answer)
    return f"{problem.solution}\nWait, let me check that. Yes, it fits.\nAnswer: {label}"


def questioning(turn):
    """Puts a question before a solution's steps, and another before its answer."""
    *steps, answer = turn.state["solution"].splitlines()
    return "\n".join(["What if each one were the liar?", *steps, "So who is left?", answer])
