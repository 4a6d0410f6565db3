"""What a plan will take, worked out without calling a model."""

import time
from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from itertools import count
from typing import Any

from curiogym.agents.base import Agent, ModelAgent, PromptedAgent
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.script import Row
from curiogym.envs.core.study import SUBJECT, Study
from curiogym.sims.config.plan import Cell, digest
from curiogym.sims.cost.usage import cost_of

CHARACTERS_A_TOKEN = 3.6
TOKENS_AROUND_A_MESSAGE = 5
TOKENS_A_LABEL = 5
ROLLOUTS = 4
# Scripted rollouts of random play end at whichever of these comes first.
MOST_UNITS, MOST_TURNS, MOST_SECONDS = 800, 16_000, 8
ASSUMPTION = (
    "Tokens are estimates. They leave out hidden reasoning and questions asked again, and take a "
    "free reply to be as long as the study expects, or max_tokens if that is less."
)
# Of one question: tokens that the study wrote, earlier replies to labels and to free text, and
# whether it has labels itself.
Question = tuple[float, int, int, bool]


def estimate(cells: Sequence[Cell], done: Container[str]) -> list[dict[str, Any]]:
    """A row for each study and agent, over the episodes that are still to play."""

    @cache
    def rollouts(variant: Any, tasks: int) -> list[dict[str, list[Question]]]:
        return [_questions(variant.made, n * tasks // ROLLOUTS, n) for n in range(ROLLOUTS)]

    totals: dict[tuple[str, str], Counter[str]] = {}
    for cell in cells:
        total = totals.setdefault(cell.names, Counter())
        episodes = sum(job.id not in done for job in cell.jobs()) if done else cell.size
        total["episodes"] += episodes
        for questions in rollouts(cell.study, cell.tasks):
            for seat, agent in cell.seats.items():
                for column, amount in _usage(agent, cell.study.made, questions[seat]).items():
                    total[column] += amount * episodes / ROLLOUTS  # type: ignore[assignment]
    counts = ("episodes", "calls", "prompt_tokens", "completion_tokens")
    return [
        {"study": study, "agent": agent}
        | {column: round(total[column]) for column in counts}
        | {"cost": total.get("cost")}
        for (study, agent), total in totals.items()
    ]


def chance_trials(study: Study, tasks: int, unit: str) -> tuple[list[Row], list[Row]]:
    """The trials and episodes of enough random play to tell how noisy a score is.

    Where tasks are the `unit` that is sampled, each play of one counts as a task of its own.
    """
    trials, episodes, turns = list[Row](), list[Row](), 0
    deadline = time.monotonic() + MOST_SECONDS
    tasks = tasks if unit == "repeat" else min(tasks, MOST_UNITS)
    for number in count():
        repeat, task = divmod(number, tasks)
        is_enough = (repeat if unit == "repeat" else number) >= MOST_UNITS or turns >= MOST_TURNS
        if (is_enough and (unit == "task" or not task)) or time.monotonic() > deadline:
            break
        game = Game(study, task, digest("rehearsal", task) + repeat)
        turns += 2 + sum(1 for _ in scripted_rollout(game, study.by_chance))  # a start costs two
        place = (
            {"task": number, "repeat": 0} if unit == "task" else {"task": task, "repeat": repeat}
        )
        place["episode"], own = number, game.seats[SUBJECT]
        trials += [place | trial for trial in own.trials]
        episodes.append(place | {"reward": own.reward, "invalid": 0, "truncated": 0})
    return trials, episodes


def _questions(study: Study, task: int, seed: int) -> dict[str, list[Question]]:
    game = Game(study, task, seed)
    questions: dict[str, list[Question]] = {seat: [] for seat in study.seats}
    for seat, turn in scripted_rollout(game, study.curious):
        written = sum(
            len(message["content"]) for message in turn.messages if message["role"] != "assistant"
        )
        tokens = written / CHARACTERS_A_TOKEN + TOKENS_AROUND_A_MESSAGE * len(turn.messages)
        earlier = questions[seat][len(questions[seat]) - len(turn.messages) // 2 :]
        labelled = sum(question[3] for question in earlier)
        questions[seat].append((tokens, labelled, len(earlier) - labelled, bool(turn.choices)))
    return questions


def _usage(agent: Agent, study: Study, questions: list[Question]) -> dict[str, float]:
    if not isinstance(agent, PromptedAgent):
        return {}
    free = label = study.reply_tokens
    if isinstance(agent, ModelAgent):
        free = min(free, agent.max_tokens or free)
        label = TOKENS_A_LABEL if agent.mode != "text" else free
    system = len(agent.system_prompt()) / CHARACTERS_A_TOKEN
    usage: dict[str, Any] = {
        "calls": len(questions),
        "prompt_tokens": sum(system + t + a * label + b * free for t, a, b, _ in questions),
        "completion_tokens": sum(label if labelled else free for *_, labelled in questions),
    }
    return usage | ({"cost": cost_of(usage, agent.price.model_dump())} if agent.price else {})
