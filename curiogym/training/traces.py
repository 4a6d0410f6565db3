"""The three kinds of thinking data (Wang et al., section 3.3). Teachers play them as a run."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from curiogym.envs.core.game import Game
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.study import SUBJECT, Ask, EpisodeRNG, Script, Study, Trial
from curiogym.envs.core.turn import Reply
from curiogym.envs.reasoning import Reasoning
from curiogym.errors import InputError, validated
from curiogym.sims.config.run_config import ConfigSource, read_config, with_settings
from curiogym.sims.store.folder import EPISODES, read_lines
from curiogym.sims.store.outputs import writing
from curiogym.sims.store.records import Episode
from curiogym.training.chats import Chat, write_chats
from curiogym.training.config import Section

INSTRUCTIONS = {"vanilla": "vanilla-cot", "refined": "refined-cot", "curious": "curious-coq"}


class TracesConfig(Section):
    """`reasoning` has that study's options. `refined` and `curious` are the teachers."""

    out: Path
    reasoning: dict[str, Any] = {}
    refined: Any = None
    curious: Any = None
    attempts: int = Field(1, ge=1)  # at each problem; the first good trace is kept
    run: dict[str, Any] = {}  # further top-level options of a run, such as concurrency or budget


class Traces(NamedTuple):
    """`dropped` has, for each kind, how many problems were lost for each reason."""

    problems: int
    kept: int
    dropped: dict[str, Counter[str]]
    files: list[Path]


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
        return reasoning_for("curious", self.reasoning)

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


def resolve_traces(
    source: ConfigSource, settings: Mapping[str, Any] | None, out: object
) -> TracesConfig:
    raw, where = read_config(source)
    return validated(
        TracesConfig, with_settings(raw | ({"out": out} if out else {}), settings), where
    )


def reasoning_for(kind: str, options: Mapping[str, Any]) -> Reasoning:
    """The training problems, under the instruction that goes with one kind of trace."""
    fixed = {"instruction": INSTRUCTIONS[kind], **Reasoning.training_options}
    if taken := options.keys() & fixed.keys():
        raise InputError(f"reasoning.{min(taken)} is set for each kind of trace; leave it out")
    return validated(Reasoning, {**options, **fixed}, "reasoning")


def teacher_runs(config: TracesConfig) -> list[dict[str, Any]]:
    """The config of each teacher's run. All go into one folder."""
    if not Rewrite(reasoning=config.reasoning).solved:
        raise InputError("no training problem has a worked solution, so there is no vanilla trace")
    studies = {
        "refined": {"reasoning": reasoning_for("refined", config.reasoning).model_dump()},
        "curious": {Rewrite: {"reasoning": config.reasoning}},
    }
    return [
        {**config.run, "repeats": config.attempts, "studies": study, "agents": {kind: teacher}}
        for kind, study in studies.items()
        if (teacher := getattr(config, kind)) is not None
    ]


def collect(config: TracesConfig) -> Traces:
    """Write KIND.jsonl for each kind, with the problems that have a good trace of all kinds."""
    kinds = [kind for kind in INSTRUCTIONS if kind == "vanilla" or getattr(config, kind)]
    studies = {kind: reasoning_for(kind, config.reasoning) for kind in kinds}
    problems = studies["vanilla"].problems
    # For each kind and task: its attempts, each a seed and a reply.
    attempts: dict[str, dict[int, list[tuple[int, int, Reply]]]] = {kind: {} for kind in kinds}
    for task in range(len(problems)):
        if worked := studies["vanilla"].worked_reply(task, task):
            attempts["vanilla"][task] = [(0, task, Reply(worked))]
    for _, episode in read_lines(config.out / EPISODES):
        if (kind := episode["agent"]) in kinds:
            task = episode["trials"][0].get("base_task", episode["task"])
            attempt = (episode["repeat"], episode["seed"] or 0, _trace(kind, episode))
            attempts[kind].setdefault(task, []).append(attempt)

    good: dict[str, dict[int, Chat]] = {kind: {} for kind in kinds}
    dropped: dict[str, Counter[str]] = {kind: Counter() for kind in kinds}
    for kind, study in studies.items():
        for task, problem in enumerate(problems):
            fault: str | None = "no solution to start from"
            for _, seed, reply in sorted(attempts[kind].get(task, []), key=lambda each: each[0]):
                game = Game(study, task, seed)
                if (fault := _fault(kind, game, reply)) is None:
                    good[kind][task] = {
                        "problem": problem.id,
                        "messages": game.seats[SUBJECT].messages,
                    }
                    break
            dropped[kind].update([fault] if fault else [])

    shared = sorted(set.intersection(*(set(kept) for kept in good.values())))
    files = [config.out / f"{kind}.jsonl" for kind in kinds]
    with writing(config.out, "traces") as staging:
        for kind, path in zip(kinds, files, strict=True):
            write_chats((good[kind][task] for task in shared), staging / path.name)
    return Traces(len(problems), len(shared), dropped, files)


def _trace(kind: str, episode: Episode) -> Reply:
    """A reasoning model's own thinking is the trace. A rewriter's is only about the rewriting."""
    turn, said = episode["turns"][0], episode["messages"][-1]["content"]
    thinking = turn.get("reasoning", "") if kind == "refined" else ""
    return Reply(f"{thinking}\n\n{said}".strip(), finish_reason=turn.get("finish_reason"))


def _fault(kind: str, game: Game, reply: Reply) -> str | None:
    """Play a trace as the reply, and say why it is no good."""
    step = game.step(reply)
    trial = step.trials.get(SUBJECT)
    if not reply.is_complete:
        return "cut off"
    if trial is None or trial["unanswered"] or len(reply.text.splitlines()) < 2:
        return "wrong format"
    if not step.reward:
        return "wrong answer"
    return "no self-question" if kind == "curious" and not trial["self_questions"] else None
