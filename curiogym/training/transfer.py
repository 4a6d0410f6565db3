"""A transfer experiment: many trainings, each then tested on every study."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, field_validator

from curiogym.envs import BUILT_IN
from curiogym.errors import InputError, validated
from curiogym.sims.config.run_config import ConfigSource, read_config, with_settings
from curiogym.sims.store.folder import TRANSFER, replacing
from curiogym.training.config import Evaluation, Section, TrainingConfig, resolve_training
from curiogym.training.pipeline import evaluation_config

MODELS = "models"  # the folder, within the experiment's, that holds the trained ones
UNTRAINED = "untrained"
SHUFFLES = {"distill": "shuffle_targets", "grpo": "shuffle_rewards"}  # each stage's control
# What an arm takes from the top level.
SHARED = ("agent", "lora", "sft", "distill", "grpo", "report_to")


class TransferConfig(Section):
    """Each of the `arms` is a training config of its own, laid over what they share."""

    out: Path
    seeds: list[int] = Field([0, 1, 2], min_length=1)
    control_seeds: list[int] | None = None  # by default, the same
    arms: dict[str, dict[str, Any]] = Field(min_length=1)
    agent: Any
    lora: Any = None
    sft: Any = None
    distill: Any = None
    grpo: Any = None
    report_to: Any = None
    evaluation: Evaluation = Evaluation()

    @field_validator("arms", mode="before")
    @classmethod
    def _with_studies(cls, arms: Any) -> Any:
        """An arm may be a training config's file. With no `studies`, its name is its study."""
        if isinstance(arms, list) and all(isinstance(name, str) for name in arms):
            arms = dict.fromkeys(arms)
        if isinstance(arms, Mapping):
            arms = {n: _from_file(arm) if isinstance(arm, str) else arm for n, arm in arms.items()}
        if not isinstance(arms, Mapping) or not all(
            isinstance(a or {}, Mapping) for a in arms.values()
        ):
            raise ValueError("list some studies, or map each arm's name to its `studies`")
        for name in (name for name in arms if not re.fullmatch(r"\w[\w+-]*", str(name))):
            raise ValueError(f"an arm's name is letters, digits, + and hyphens, not {name!r}")
        return {
            n: {"studies": {n: {"reward": "curiosity"}}, **(arm or {})} for n, arm in arms.items()
        }


class Training(NamedTuple):
    arm: str
    seed: int
    is_control: bool
    config: TrainingConfig

    @property
    def name(self) -> str:
        return f"{self.arm}, {'shuffled, ' * self.is_control}seed {self.seed}"


def resolve_transfer(
    source: ConfigSource, settings: Mapping[str, Any] | None, out: object
) -> TransferConfig:
    raw, where = read_config(source)
    if "studies" in raw and "arms" not in raw:
        raise InputError(f"{where} has `studies` and no `arms`, so it is for `curiogym train`")
    if isinstance(raw.get("agent"), str):
        raw["agent"] = {"model": raw["agent"]}
    return validated(
        TransferConfig, with_settings(raw | ({"out": out} if out else {}), settings), where
    )


def trainings_of(config: TransferConfig) -> Iterator[Training]:
    """Seed by seed, so that an experiment which is cut short has every arm."""
    if config.evaluation.every:
        raise InputError(
            "evaluation.every is for `curiogym train`: a transfer tests only at the end"
        )
    controls = config.seeds if config.control_seeds is None else config.control_seeds
    shared = config.model_dump(include=set(SHARED), exclude_unset=True)
    for seed in dict.fromkeys([*config.seeds, *controls]):
        for arm, own in config.arms.items():
            if fixed := own.keys() & {"agent", "out", "seed", "evaluation"}:
                raise InputError(
                    f"arms.{arm}.{min(fixed)} must be alike for all; move it to the top"
                )
            raw = _merged(shared, own) | {"seed": seed, "evaluation": None}
            stages = [stage for stage in SHUFFLES if isinstance(raw.get(stage), Mapping)]
            for stage in (stage for stage in stages if raw[stage].get(SHUFFLES[stage])):
                raise InputError(
                    f"leave out {stage}.{SHUFFLES[stage]}: control_seeds adds the controls"
                )
            folder = config.out / MODELS / arm
            if seed in config.seeds:
                yield Training(arm, seed, False, resolve_training(raw, out=folder / f"seed-{seed}"))
            if seed in controls and stages:
                out, shuffled = (
                    folder / f"shuffled-{seed}",
                    {f"{s}.{SHUFFLES[s]}": True for s in stages},
                )
                yield Training(arm, seed, True, resolve_training(raw, shuffled, out=out))


def testing_config(config: TransferConfig, trainings: list[Training]) -> dict[str, Any]:
    """One run, in which the untrained model and each trained one meet the same episodes."""
    studies = config.evaluation.studies or list(BUILT_IN)
    first = trainings[0].config
    tested = first.model_copy(
        update={"evaluation": config.evaluation.model_copy(update={"studies": studies})}
    )
    trained = {own.name: {**first.agent, "model": f"hf:{own.config.out}"} for own in trainings}
    return evaluation_config(tested) | {"agents": {UNTRAINED: first.agent, **trained}}


def write_design(out: Path, trainings: list[Training]) -> None:
    """Tell the report which agents are seeds of one arm."""
    arms: dict[tuple[str, bool], list[str]] = {}
    for training in trainings:
        arms.setdefault((training.arm, training.is_control), []).append(training.name)
    listed = [{"name": name, "shuffled": flag, "agents": own} for (name, flag), own in arms.items()]
    with replacing(out / TRANSFER) as path:
        path.write_text(json.dumps({"untrained": UNTRAINED, "arms": listed}, indent=1))


def _from_file(path: str) -> dict[str, Any]:
    recipe = read_config(path)[0]
    return {
        key: recipe[key]
        for key in ("studies", "curriculum", "lora", "sft", *SHUFFLES)
        if key in recipe
    }


def _merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    return {**base, **{key: _merged(base.get(key), value) for key, value in over.items()}}
