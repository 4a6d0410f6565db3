"""The three kinds of thinking data (Wang et al., section 3.3). Teachers play them as a run."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

from pydantic import Field, create_model

from curiogym.envs import BUILT_IN
from curiogym.envs.core.game import Game
from curiogym.envs.core.registry import study_class, study_targets
from curiogym.envs.core.study import SUBJECT
from curiogym.envs.core.turn import Reply
from curiogym.envs.core.worked import WorkedStudy
from curiogym.errors import InputError, validated
from curiogym.sims.config.run_config import ConfigSource, read_config, with_settings
from curiogym.sims.store.folder import EPISODES, read_lines
from curiogym.sims.store.outputs import writing
from curiogym.sims.store.records import Episode
from curiogym.training.chats import Chat, write_chats
from curiogym.training.config import Section


class TracesConfig(Section):
    """`refined` and `curious` are the teachers. One more key is the study, with its options."""

    out: Path
    refined: Any = None
    curious: Any = None
    attempts: int = Field(1, ge=1)  # at each problem; the first good trace is kept
    run: dict[str, Any] = {}  # further top-level options of a run, such as concurrency or budget

    @property
    def section(self) -> tuple[str, dict[str, Any]]:
        """The study's name and options."""
        return next((key, value) for key, value in self if key not in TracesConfig.model_fields)

    def study_for(self, kind: str) -> WorkedStudy:
        name, options = self.section
        return cast(type[WorkedStudy], study_class(name)).for_traces(kind, options)


class Traces(NamedTuple):
    """`dropped` has, for each kind, how many problems were lost for each reason."""

    problems: int
    kept: int
    dropped: dict[str, Counter[str]]
    files: list[Path]


def resolve_traces(
    source: ConfigSource, settings: Mapping[str, Any] | None, out: object
) -> TracesConfig:
    """The study is the one with worked problems that the config names, or else the built-in one."""
    raw, where = read_config(source)
    raw = with_settings(raw | ({"out": out} if out else {}), settings)
    names = [*(name for name in study_targets() if name in raw), *BUILT_IN]
    name = next(name for name in names if issubclass(study_class(name), WorkedStudy))
    section: dict[str, Any] = {name: (dict[str, Any], {})}
    return validated(create_model("TracesConfig", __base__=TracesConfig, **section), raw, where)


def teacher_runs(config: TracesConfig) -> list[dict[str, Any]]:
    """The config of each teacher's run. All go into one folder."""
    (name, options), base = config.section, config.study_for("curious")
    if not any(base.worked_reply(task, 0) for task in range(base.task_count())):
        raise InputError("no training problem has a worked solution, so there is no vanilla trace")
    studies = {
        "refined": {name: config.study_for("refined").model_dump()},
        "curious": {study_class(base.rewriter): {name: options}},
    }
    return [
        {**config.run, "repeats": config.attempts, "studies": study, "agents": {kind: teacher}}
        for kind, study in studies.items()
        if (teacher := getattr(config, kind)) is not None
    ]


def collect(config: TracesConfig) -> Traces:
    """Write KIND.jsonl for each kind, with the problems that have a good trace of all kinds."""
    kinds = ["vanilla", *(kind for kind in ("refined", "curious") if getattr(config, kind))]
    studies = {kind: config.study_for(kind) for kind in kinds}
    problems = studies["vanilla"].problem_ids()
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
                    messages = game.seats[SUBJECT].messages
                    good[kind][task] = {"problem": problem, "messages": messages}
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
