"""A training's folder: what it holds, and whether a config may go on in it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from curiogym.agents.local.options import TRAINED_BASE
from curiogym.envs.core.turn import name_of
from curiogym.errors import InputError
from curiogym.redaction import public_options
from curiogym.sims.config.plan import digest
from curiogym.sims.store.folder import RECORD, TRAINING, locked, replacing
from curiogym.sims.store.outputs import PRIVATE, REPORT, written_by
from curiogym.sims.store.resuming import Change, code_changes, option_changes, require_resumable
from curiogym.training.chats import Chat
from curiogym.training.config import TrainingConfig
from curiogym.training.replaying import SAMPLE, Sample
from curiogym.training.rollouts import Rollouts

VERSION = 2  # goes up when one config would learn differently, so that no training mixes the two
Recipe = dict[str, Any]


def recipe_of(config: TrainingConfig, rollouts: Rollouts, chats: list[Chat]) -> Recipe:
    """Everything that decides what is learned."""
    recipe = config.model_dump(exclude={"out", "evaluation", "agent", "studies", "report_to"})
    recipe["version"], agent = VERSION, config.player
    recipe["agent"] = agent.model_dump(exclude=set(agent.operational))
    recipe["studies"] = {name: study.model_dump() for name, study in rollouts.studies.items()}
    recipe["vary"] = {name: form.vary for name, form in rollouts.forms.items() if form.vary}
    recipe["mix"] = {name: form.mix for name, form in rollouts.forms.items() if form.mix} or None
    materials = [(study.phrases, study.materials()) for study in rollouts.studies.values()]
    recipe["data"] = f"{digest(chats, rollouts.tasks, materials, agent.materials()):012x}"
    plain = json.dumps(recipe, default=lambda x: name_of(x) if callable(x) else str(x))
    return dict(public_options(json.loads(plain)))


def changes_in(out: Path, recipe: Recipe, rollouts: Rollouts) -> list[Change] | None:
    """How a recipe differs from what a folder has learned by; `None` if it has learned nothing."""
    others = [path.name for path in out.glob("[!.]*")]
    if others and TRAINING not in others:
        raise InputError(f"{out} already holds {min(others)}; choose an empty folder")
    state = state_of(out)
    if not (
        state.get("finished") or [*out.glob("checkpoints/*/checkpoint-*"), *out.glob(TRAINED_BASE)]
    ):
        return None
    then, now = public_options(state["config"]), dict(recipe)
    if stage := _lengthened(then, recipe):
        now[stage] = recipe[stage] | {"steps": then[stage]["steps"]}
    changes = list(option_changes(then, now | {"data": then["data"]}, ""))
    if then["data"] != recipe.get("data", then["data"]):
        changes.append(Change("its data, wording or starting weights have changed"))
    for path, code in rollouts.fingerprints().items():
        changes += code_changes(state.get("code", {}).get(path), code, path)
    return changes


@contextmanager
def claimed(out: Path, recipe: Recipe, rollouts: Rollouts, same_policy: bool) -> Iterator[None]:
    """Hold a folder that is new, or that holds this very training, or fewer steps of it."""
    with locked(out):
        code, sample, state = rollouts.fingerprints(), Sample(out, rollouts), state_of(out)
        if (changes := changes_in(out, recipe, rollouts)) is None:
            shutil.rmtree(out / "checkpoints", ignore_errors=True)
            (out / SAMPLE).unlink(missing_ok=True)
            update_state(out, config=recipe, code=code, finished=False)
        else:
            if code and not changes and not sample.is_repeated():
                words = "a stored episode was played again, and came out differently"
                changes.append(Change(f"{' or '.join(code)}: {words}", True))
            vouched = state.get("vouched", []) + require_resumable(changes, same_policy)
            update_state(out, code=code, vouched=vouched)
            if stage := _lengthened(state["config"], recipe):
                _make_way(out, stage, state)
                update_state(out, config=recipe, finished=False)
        with sample.recording() if code else nullcontext():
            yield


def state_of(out: Path) -> dict[str, Any]:
    return json.loads((out / TRAINING).read_bytes()) if (out / TRAINING).exists() else {}


def update_state(out: Path, **fields: Any) -> None:
    state = state_of(out)
    with replacing(out / TRAINING) as path:
        path.write_text(json.dumps(state | fields, indent=1))


def _lengthened(then: Recipe, now: Recipe) -> str | None:
    """The last stage, if it now has more steps."""
    stage = "grpo" if now["grpo"] else "distill"
    before, after = ((own.get(stage) or {}).get("steps") for own in (then, now))
    return stage if before and after and after > before else None


def _make_way(out: Path, stage: str, state: dict[str, Any]) -> None:
    """The evaluation of the shorter training moves to a folder of its own."""
    if state["finished"] and not any(out.glob(f"checkpoints/{stage}/checkpoint-*")):
        raise InputError(f"more steps go on from {out}/checkpoints, which has none for {stage}")
    earlier = out / f"after-{state['config'][stage]['steps']}-steps"
    for name in (*written_by(out, REPORT), *RECORD, PRIVATE):
        if (out / name).exists():
            (earlier / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).replace(earlier / name)
            with suppress(OSError):  # unless it is now empty
                (out / name).parent.rmdir()
