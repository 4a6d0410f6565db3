"""A training run's config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, field_validator

from curiogym.agents.hf import LocalAgent
from curiogym.agents.registry import make_agent
from curiogym.envs.core.options import ONE_OR_MANY
from curiogym.errors import InputError, validated
from curiogym.sims.config.run_config import ConfigSource, read_config, study_entries, with_settings
from curiogym.training.mixing import Phase

DEFAULT_LORA = {"r": 8, "lora_alpha": 16, "target_modules": "all-linear"}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Sft(Section):
    """Supervised training on a `share` of a JSONL file of chats. `args` go to TRL's `SFTConfig`."""

    data: Path
    share: float = Field(0.3, gt=0, le=1)
    full: bool = False  # train every weight, whatever `lora` says
    args: dict[str, Any] = {}


class Distill(Section):
    """Imitating the best moves by a study's `action_values`. `args` go to TRL's `SFTConfig`."""

    steps: int = Field(ge=1)
    episodes: int = Field(16, ge=2, multiple_of=2)  # a step
    own_share: float = Field(0, ge=0, le=1)  # of those, played by the model and not the teacher
    contrast: float = Field(0, ge=0, lt=1)  # the share of the loss that tells twins apart
    contrast_steps: int | None = Field(None, ge=1)  # after so many, the share is 0
    shuffle_targets: bool = False  # a control, from which nothing should be learned
    args: dict[str, Any] = {}


class Objective(Section):
    """How rewards become a loss.

    Attributes:
        credit: "episode" gives all of an episode's replies one advantage. "turn" gives each its
            own, from the reward still to come. "exact" does so from the study's `action_values`.
        label_bonus: in choice mode, the weight of a term that raises the mean log-probability of
            the labels, which keeps each of them in play. Two numbers are its first and last
            weight, between which it moves geometrically.
        shuffle_rewards: a control, from which nothing should be learned.
    """

    credit: Literal["episode", "turn", "exact"] = "episode"
    label_bonus: tuple[PositiveFloat, PositiveFloat] | NonNegativeFloat = 0
    shuffle_rewards: bool = False

    @field_validator("label_bonus", mode="wrap")
    @classmethod
    def _one_or_two(cls, value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValueError:
            raise ValueError(f"give a number from 0, or two above 0, not {value!r:.40}") from None

    def bonus_at(self, progress: float) -> float:
        if not isinstance(self.label_bonus, tuple):
            return self.label_bonus
        first, last = self.label_bonus
        return float(first * (last / first) ** progress)


class Grpo(Objective):
    """GRPO on whole episodes. `args` go to TRL's `GRPOConfig`."""

    steps: int | None = Field(None, ge=1)  # by default, enough for `epochs`
    epochs: float = Field(1, gt=0)  # passes over the tasks
    groups: int = Field(6, ge=1)  # a step
    group_size: int = Field(4, ge=2)
    reward: Any = None  # a function of the episode, or its FILE_OR_MODULE:NAME
    generation: Literal["episodes", "trl"] = "episodes"
    patience: int = Field(10, ge=1)  # opening steps with no spread in reward, before giving up
    args: dict[str, Any] = {}


class Evaluation(Section):
    """The run on held-out seeds. By default it plays the studies that were trained on."""

    repeats: int = Field(10, ge=1)
    tasks: int | None = Field(None, ge=1)
    concurrency: int = Field(16, ge=1)
    before: bool = True
    studies: Any = None
    every: int | None = Field(None, ge=1)  # steps, for a learning curve


class TrainingConfig(Section):
    out: Path
    seed: int = Field(0, ge=0, lt=2**32, strict=True)
    agent: Any
    studies: dict[str, dict[str, Any]]
    lora: dict[str, Any] | None = DEFAULT_LORA  # for PEFT's `LoraConfig`; null trains every weight
    sft: Sft | None = None
    distill: Distill | None = None
    grpo: Grpo | None = None
    curriculum: list[Phase] | None = None
    report_to: Annotated[list[Literal["tensorboard", "wandb", "mlflow"]], ONE_OR_MANY] = []
    evaluation: Evaluation | None = Evaluation()

    @property
    def player(self) -> LocalAgent:
        agent = make_agent(self.agent, "agent")
        if not isinstance(agent, LocalAgent):
            raise InputError(
                f"only a local model can be trained: write hf:MODEL, not {agent.model}"
            )
        return agent


def resolve_training(
    source: ConfigSource, settings: Mapping[str, Any] | None = None, **top_level: Any
) -> TrainingConfig:
    """A config with `top_level` values and then dotted `settings` laid over it."""
    raw, where = read_config(source)
    if "arms" in raw:
        raise InputError(f"{where} has `arms`, so it is for `curiogym transfer`")
    raw |= {key: value for key, value in top_level.items() if value is not None}
    raw["studies"] = study_entries(raw.get("studies") or {})
    if isinstance(raw.get("agent"), str):
        raw["agent"] = {"model": raw["agent"]}
    # A name replaces the model alone, so that the config's mode and persona stay in force.
    settings = {
        "agent.model" if path == "agent" and isinstance(value, str) else path: value
        for path, value in (settings or {}).items()
    }
    raw = with_settings(raw, settings)
    raw["studies"] = study_entries(raw["studies"])
    if isinstance(raw.get("lora"), Mapping):
        raw["lora"] = DEFAULT_LORA | dict(raw["lora"])
    config = validated(TrainingConfig, raw, where)
    if not config.studies or not (config.sft or config.distill or config.grpo):
        raise InputError(f"{where} needs `studies`, and `grpo`, `distill` or `sft`")
    is_played = config.distill or config.grpo
    if not is_played and (config.curriculum or (config.evaluation and config.evaluation.every)):
        raise InputError(f"{where}: `curriculum` and `evaluation.every` need `grpo` or `distill`")
    return config
