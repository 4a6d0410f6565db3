"""`hf:MODEL`: a transformers model in this process. Only opening it imports torch."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from curiogym.agents.base import AsyncPolicy, ModelAgent, Players, Resources
from curiogym.envs.core.study import Study
from curiogym.errors import require_extra

TRAINED_BASE = "base"  # where an adapter's folder keeps the model under it, if that was trained too
SAMPLE = 2**16  # bytes
MAX_TOKENS = 512
MAX_TOKENS_THINKING = 8192
# Arguments of `apply_chat_template` that decide what it returns, and not what the template says.
RESERVED_KWARGS = {"conversation", "tokenize", "add_generation_prompt", "continue_final_message"}


class LocalAgent(ModelAgent):
    """A hub name, a folder or an adapter's folder; or, from Python, `loaded=(model, tokenizer)`.

    It samples as the options say, whatever the model's own generation config says.
    """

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
    def _placed_one_way(self) -> Self:
        if self.device_map and self.device != "auto":
            raise ValueError("give `device` or `device_map`, not both")
        return self

    @property
    def thinking(self) -> bool | None:
        """Whether `chat_template_kwargs` asks for thinking; `None` if it does not say."""
        kwargs = self.chat_template_kwargs
        asked = kwargs.get("enable_thinking", kwargs.get("thinking"))
        return None if asked is None else bool(asked)

    def materials(self) -> object:
        """Samples of a folder's weights, which tell one training's from another's."""
        sample = hashlib.sha256()
        files = sorted(Path(self.target).expanduser().glob("*.safetensors"))
        for path in files:
            with path.open("rb") as file:
                for sixteenth in range(16):
                    file.seek(path.stat().st_size * sixteenth // 16)
                    sample.update(file.read(SAMPLE))
        return sample.hexdigest()[:12] if files else None

    def check(self, study: Study) -> None:
        require_extra("local", "hf:", "torch", "transformers")

    async def open(self, resources: Resources) -> Players:
        from curiogym.agents.local.conversation import Conversation
        from curiogym.agents.local.engine import Engine
        from curiogym.agents.local.loading import load
        from curiogym.agents.local.template import ChatTemplate

        devices = (self.device, str(self.device_map))
        weights = (self.model, devices, self.dtype, self.revision, self.trust_remote_code)
        engine = await resources.once(
            id(self.loaded[0]) if self.loaded else weights,
            lambda: Engine(*(self.loaded or load(self)), self.cache_gb, self.timeout),
        )
        ChatTemplate(engine, self)  # a template that cannot be used stops the run at once

        @asynccontextmanager
        async def player(study: Study) -> AsyncIterator[AsyncPolicy]:
            with engine.cache() as cache:
                yield Conversation(engine, self, cache)

        return player
