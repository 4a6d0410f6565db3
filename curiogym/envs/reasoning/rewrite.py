"""The study in which a teacher writes curious traces."""

from functools import cached_property
from typing import Any

from curiogym.envs.core.game import Game
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import SUBJECT, Ask, EpisodeRNG, Script, Study, Trial
from curiogym.envs.reasoning.study import Reasoning


class Rewrite(Study):
    """A teacher rewrites a worked solution, so that it asks itself questions."""

    reply_tokens = Reasoning.reply_tokens
    wordings = {
        "default": {
            "request": (
                "Here are a problem and its solution.\n\nProblem:\n{problem}\n\nSolution:\n"
                "{solution}\n\nRewrite the solution as a curious student would think it through: "
                "put questions to yourself (why, how, what if), and answer each. Keep every step "
                "right, and end with the same last line. Reply with the new solution only."
            )
        }
    }

    reasoning: dict[str, Any] = {}

    @cached_property
    def base(self) -> Reasoning:
        return Reasoning.for_traces("curious", self.reasoning)

    @cached_property
    def solved(self) -> list[int]:
        """The tasks of `base` that have a solution to rewrite."""
        return [task for task in range(self.base.task_count()) if self.base.worked_reply(task, 0)]

    def task_count(self) -> int:
        return len(self.solved)

    def materials(self) -> object:
        return self.base.materials()

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        task = self.solved[task]
        state = Game(self.base, task, rng.seed).waiting[SUBJECT].state
        options = [f"{label} = {text}" for label, text in state.get("options", {}).items()]
        state = {
            "problem": "\n".join([state["question"], *options]),
            "solution": self.base.worked_reply(task, rng.seed),
        }
        rewritten = yield Ask(self.say("request", **state), state=state, again=False)
        yield Trial(base_task=task, correct=self.base.is_right(task, rng.seed, rewritten or ""))

    def measures(self) -> list[Measure]:
        return [Measure(name="accuracy", column="correct", bounds=(0, 1), cluster="task")]
