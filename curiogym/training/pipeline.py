"""From a config to a trained model: SFT, then GRPO. Running it again resumes."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curiogym.agents.local.options import TRAINED_BASE
from curiogym.envs.core.registry import study_class
from curiogym.envs.core.turn import name_of
from curiogym.envs.core.worked import WorkedStudy
from curiogym.errors import InputError, RunStoppedError
from curiogym.redaction import public_options
from curiogym.sims.config.plan import digest
from curiogym.sims.config.run_config import study_entries
from curiogym.sims.store.folder import TRAINING, locked, replacing
from curiogym.sims.store.resuming import Change, code_changes, option_changes, require_resumable
from curiogym.training.chats import Chat, read_chats, split_chats
from curiogym.training.config import TrainingConfig
from curiogym.training.curriculum import TRAINING_KEYS, with_controls
from curiogym.training.replaying import SAMPLE, Sample
from curiogym.training.rollouts import Rollouts

if TYPE_CHECKING:
    from curiogym.training.stages import Stages

VERSION = 2  # goes up when one config would learn differently, so that no training mixes the two


def evaluation_config(config: TrainingConfig) -> dict[str, Any]:
    """The run that compares the model before and after, on seeds and pools that training lacks."""
    assert config.evaluation is not None
    studies = {}
    for name, entry in study_entries(config.evaluation.studies or config.studies).items():
        kind = study_class(entry.get("source", name))
        for_training = () if config.evaluation.studies else (*TRAINING_KEYS, *kind.training_options)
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
    return Rollouts(config.studies, config.grpo.reward if config.grpo else None, **options)


def check_training(config: TrainingConfig) -> None:
    """Raise `InputError` if the training could not start on this machine. It loads no model."""
    _prepared(config, print)


def _prepared(
    config: TrainingConfig, say: Callable[[str], None]
) -> tuple["Stages", Any, Rollouts, list[Chat]]:
    rollouts, chats = rollouts_of(config), list[Chat]()
    if config.sft:
        chats, rest = split_chats(read_chats(config.sft.data), config.sft.share, config.seed)
        _keep_to_problems(rollouts, chats, rest)

    from accelerate import PartialState

    from curiogym.training.stages import Stages

    state = PartialState(cpu=config.player.device == "cpu")
    stages = Stages(
        config, rollouts, chats, state, say if state.is_main_process else lambda _: None
    )
    return stages, state, rollouts, chats


def train_model(config: TrainingConfig, say: Callable[[str], None], same_policy: bool) -> bool:
    """Train, unless that is done. Under `accelerate launch`, only the main process gets `True`."""
    stages, state, rollouts, chats = _prepared(config, say)
    recipe = _recipe(config, rollouts, chats)
    with ExitStack() as stack:
        if state.is_main_process:
            stack.enter_context(_claimed(config.out, recipe, rollouts, same_policy))
        state.wait_for_everyone()
        if not json.loads((config.out / TRAINING).read_bytes())["finished"]:
            try:
                stages.run()
            except OSError as error:
                raise RunStoppedError(f"training stopped: {error}") from error
            if state.is_main_process:
                _update_state(config.out, finished=True)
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


def _recipe(config: TrainingConfig, rollouts: Rollouts, chats: list[Chat]) -> dict[str, Any]:
    """Everything that decides what is learned."""
    recipe = config.model_dump(exclude={"out", "evaluation", "agent", "studies"})
    recipe["version"], agent = VERSION, config.player
    recipe["agent"] = agent.model_dump(exclude=set(agent.operational))
    recipe["studies"] = {name: study.model_dump() for name, study in rollouts.studies.items()}
    recipe["vary"] = {name: form.vary for name, form in rollouts.forms.items() if form.vary}
    materials = [(study.phrases, study.materials()) for study in rollouts.studies.values()]
    recipe["data"] = f"{digest(chats, rollouts.tasks, materials, agent.materials()):012x}"
    plain = json.dumps(recipe, default=lambda x: name_of(x) if callable(x) else str(x))
    return dict(public_options(json.loads(plain)))


def require_own_folder(out: Path) -> None:
    """Raise `InputError` unless `out` is new, is empty, or holds a training."""
    others = [path.name for path in out.glob("[!.]*")]
    if others and TRAINING not in others:
        raise InputError(f"{out} already holds {min(others)}; choose an empty folder")


@contextmanager
def _claimed(
    out: Path, recipe: dict[str, Any], rollouts: Rollouts, same_policy: bool
) -> Iterator[None]:
    """Hold a folder that is new, or that holds this very training."""
    with locked(out):
        code, sample = rollouts.fingerprints(), Sample(out, rollouts)
        if not (out / TRAINING).exists():
            require_own_folder(out)
            _update_state(out, config=recipe, code=code, finished=False)
        state = json.loads((out / TRAINING).read_bytes())
        earlier = state.get("code", {})
        progress = [*out.glob("checkpoints/*/checkpoint-*"), *out.glob(TRAINED_BASE)]
        if state["finished"] or progress:
            then = public_options(state["config"])
            changes = list(option_changes(then, recipe | {"data": then["data"]}, ""))
            if then["data"] != recipe["data"]:
                changes.append(Change("its data, wording or starting weights have changed"))
            changes += [
                c for path in code for c in code_changes(earlier.get(path), code[path], path)
            ]
            if code and not changes and not sample.is_repeated():
                words = "a stored episode was played again, and came out differently"
                changes.append(Change(f"{' or '.join(code)}: {words}", True))
            vouched = state.get("vouched", []) + require_resumable(changes, same_policy)
            _update_state(out, code=code, vouched=vouched)
        else:
            shutil.rmtree(out / "checkpoints", ignore_errors=True)
            (out / SAMPLE).unlink(missing_ok=True)
            _update_state(out, config=recipe, code=code, finished=False)
        with sample.recording() if code else nullcontext():
            yield


def _update_state(out: Path, **fields: Any) -> None:
    state = json.loads((out / TRAINING).read_bytes()) if (out / TRAINING).exists() else {}
    with replacing(out / TRAINING) as path:
        path.write_text(json.dumps(state | fields, indent=1))
