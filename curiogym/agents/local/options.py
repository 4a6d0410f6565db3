"""The options of a local model. Reading them needs no torch."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from curiogym.agents.base import ModelAgent

TRAINED_BASE = "base"  # where an adapter's folder keeps the model under it, if that was trained too
MAX_TOKENS = 512
MAX_TOKENS_THINKING = 8192
# Arguments of `apply_chat_template` that decide what it returns, and not what the template says.
RESERVED_KWARGS = {"conversation", "tokenize", "add_generation_prompt", "continue_final_message"}


class LocalOptions(ModelAgent):
    """How to load a model, and how to sample from it."""

    operational = ModelAgent.operational | frozenset(
        {"device", "device_map", "trust_remote_code", "cache_gb"}
    )

    temperature: float = Field(1.0, ge=0)
    top_p: float = Field(1.0, gt=0, le=1)
    chat_template_kwargs: dict[str, Any] = {}
    device: str = "auto"
    device_map: str | dict[str, int | str] | None = None
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    revision: str | None = None
    trust_remote_code: bool = False
    cache_gb: float | None = Field(None, gt=0)
    loaded: tuple[Any, Any] | None = Field(None, exclude=True)

    @field_validator("chat_template_kwargs")
    @classmethod
    def _only_the_templates_own(cls, kwargs: dict[str, Any]) -> dict[str, Any]:
        if reserved := RESERVED_KWARGS & kwargs.keys():
            raise ValueError(f"curiogym sets `{min(reserved)}` itself; leave it out")
        return kwargs

    @model_validator(mode="after")
    def _said_one_way(self) -> Self:
        if self.device_map and self.device != "auto":
            raise ValueError("give `device` or `device_map`, not both")
        if self.mode == "tools" and "tools" in self.chat_template_kwargs:
            raise ValueError("`mode: tools` sets `tools` itself; leave it out")
        return self

    @property
    def source(self) -> str:
        """The hub name or the folder, as transformers takes it."""
        return str(Path(self.target).expanduser()) if self.target.startswith("~") else self.target

    @property
    def is_adapter(self) -> bool:
        return Path(self.source, "adapter_config.json").exists()

    @property
    def trained_base(self) -> Path | None:
        """The model under an adapter, if the adapter's folder holds it."""
        base = Path(self.source, TRAINED_BASE)
        return base if self.is_adapter and base.is_dir() else None

    @property
    def thinking(self) -> bool | None:
        """Whether `chat_template_kwargs` asks for thinking; `None` if it does not say."""
        kwargs = self.chat_template_kwargs
        asked = kwargs.get("enable_thinking", kwargs.get("thinking"))
        return None if asked is None else bool(asked)
