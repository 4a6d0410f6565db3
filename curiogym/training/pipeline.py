"""From a config to a trained model: SFT, distillation and GRPO. Running it again resumes."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from curiogym.envs.core.registry import study_class
from curiogym.envs.core.worked import WorkedStudy
from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.config.run_config import study_entries
from curiogym.training.chats import Chat, read_chats, split_chats
from curiogym.training.config import TrainingConfig
from curiogym.training.curriculum import training_keys, with_controls
from curiogym.training.folder import claimed, recipe_of, state_of, update_state
from curiogym.training.rollouts import Rollouts

if TYPE_CHECKING:
    from curiogym.training.monitor import Evaluate
    from curiogym.training.stages import Stages


def evaluation_config(config: TrainingConfig) -> dict[str, Any]:
    """The run that compares the model before and after, on seeds and pools that training lacks."""
    assert config.evaluation is not None
    studies = {}
    for name, entry in study_entries(config.evaluation.studies or config.studies).items():
        kind = study_class(entry.get("source", name))
        for_training = (
            () if config.evaluation.studies else (*training_keys(kind), *kind.training_options)
        )
        own = {option: value for option, value in entry.items() if option not in for_training}
        studies[name] = with_controls(kind, own)
    agents = {"before": config.agent} if config.evaluation.before else {}
    agents["after"] = {**config.agent, "model": f"hf:{config.out}"}
    sizes = config.evaluation.model_dump(include={"repeats", "tasks", "concurrency"})
    run = {"studies": studies, "agents": agents, **sizes}
    held_out = [entry["hold_out"] for entry in config.studies.values() if entry.get("hold_out")]
    if held_out and not config.evaluation.studies:
        trained = [entry.get("wording", "default") for entry in studies.values()]
        run["sweep"] = {"wording": list(dict.fromkeys(trained + held_out))}
    return run


def rollouts_of(config: TrainingConfig) -> Rollouts:
    options = config.player.model_dump(include={"mode", "persona", "system", "cache_gb"})
    rollouts = Rollouts(config.studies, config.grpo.reward if config.grpo else None, **options)
    rollouts.follow(config.curriculum or ())
    return rollouts


def sft_chats(config: TrainingConfig, rollouts: Rollouts) -> list[Chat]:
    """SFT's share of its data. This may also narrow the tasks that later stages play."""
    if not config.sft:
        return []
    chats, rest = split_chats(read_chats(config.sft.data), config.sft.share, config.seed)
    _keep_to_problems(rollouts, chats, rest)
    return chats


def check_training(config: TrainingConfig) -> None:
    """Raise `InputError` if the training could not start on this machine. It loads no model."""
    _prepared(config, print)


def _prepared(
    config: TrainingConfig, say: Callable[[str], None]
) -> tuple["Stages", Any, Rollouts, list[Chat]]:
    chats = sft_chats(config, rollouts := rollouts_of(config))

    from accelerate import PartialState

    from curiogym.training.stages import Stages

    # The processes meet now, before any trainer could pass its `ddp_timeout` on.
    used = [own.args for own in (config.sft, config.distill, config.grpo) if own]
    waits = [own["ddp_timeout"] for own in used if isinstance(own.get("ddp_timeout"), int | float)]
    meeting = {"timeout": timedelta(seconds=max(waits))} if waits else {}
    state = PartialState(config.player.device == "cpu", **meeting)
    stages = Stages(
        config, rollouts, chats, state, say if state.is_main_process else lambda _: None
    )
    return stages, state, rollouts, chats


def train_model(
    config: TrainingConfig,
    say: Callable[[str], None],
    same_policy: bool,
    evaluate: "Evaluate | None" = None,
) -> bool:
    """Train, unless that is done. Under `accelerate launch`, only the main process gets `True`."""
    stages, state, rollouts, chats = _prepared(config, say)
    recipe = recipe_of(config, rollouts, chats)
    with ExitStack() as stack:
        if state.is_main_process:
            stack.enter_context(claimed(config.out, recipe, rollouts, same_policy))
        state.wait_for_everyone()
        if not state_of(config.out)["finished"]:
            try:
                stages.run(evaluate)
            except OSError as error:
                raise RunStoppedError(f"training stopped: {error}") from error
            if state.is_main_process:
                update_state(config.out, finished=True)
    if state.is_main_process:
        say(f"The trained model is hf:{config.out}")
    return bool(state.is_main_process)


def _keep_to_problems(rollouts: Rollouts, chats: list[Chat], rest: list[Chat]) -> None:
    """After traces, GRPO plays the problems that have a trace and were not in SFT's share."""
    for name, study in rollouts.studies.items():
        if isinstance(study, WorkedStudy) and all("problem" in chat for chat in chats + rest):
            tasks = {problem: task for task, problem in enumerate(study.problem_ids())}
            if any(chat["problem"] not in tasks for chat in chats + rest):
                raise InputError(
                    f"sft.data has traces of problems that are not in the training split of "
                    f"studies.{name}; give it the options that the traces were made with"
                )
            rollouts.tasks[name] = sorted(tasks[chat["problem"]] for chat in rest or chats)
