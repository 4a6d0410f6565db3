"""The options of `inspect:PROVIDER/MODEL`. Only opening it imports Inspect."""

import os
from contextlib import nullcontext
from typing import Literal, Self

from pydantic import JsonValue, model_validator

from curiogym.agents.base import Players, Resources, public_address
from curiogym.agents.servers.endpoint import Retries
from curiogym.agents.servers.options import SETTINGS, RemoteAgent
from curiogym.envs.core.study import Study
from curiogym.errors import require_extra

# One seed or a cache would give the same reply as several, since episodes share prompts.
OURS_TO_SET = {*SETTINGS, "seed", "cache", "num_choices", "system_message", "max_retries"}


class InspectAgent(RemoteAgent):
    """Its provider finds its own key and address, unless `api_key_env` or `base_url` gives one."""

    mode: Literal["text", "tools"] = "text"
    generate: dict[str, JsonValue] = {}  # further fields of Inspect's `GenerateConfig`
    model_args: dict[str, JsonValue] = {}  # as after Inspect's -M

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        if "/" not in self.target:
            raise ValueError("write it as inspect:PROVIDER/MODEL")
        for name in self.generate.keys() & OURS_TO_SET:
            raise ValueError(f"generate.{name} is set by curiogym or by another option")
        if self.model_args.keys() & {"api_key", "base_url"}:
            raise ValueError("give `api_key_env` and `base_url` as options, not as model_args")
        return self

    def server(self) -> str | None:
        urls = (os.environ[name] for name in sorted(self.environment()) if name.endswith("_URL"))
        return public_address(url) if (url := self.base_url or next(urls, "")) else None

    def secrets(self) -> set[str]:
        keys = (name for name in self.environment() if not name.endswith("_URL"))
        return {os.environ[name].strip() for name in keys} | super().secrets()

    def environment(self) -> set[str]:
        """Inspect names a provider's variables after it."""
        provider = self.target.removeprefix("openai-api/").partition("/")[0]
        prefix = provider.upper().replace("-", "_")
        key = self.api_key_env or f"{prefix}_API_KEY"
        return {key, f"{prefix}_BASE_URL", "INSPECT_EVAL_MODEL_BASE_URL"} & os.environ.keys()

    def check(self, study: Study) -> None:
        require_extra("inspect", "inspect:", "inspect_ai")
        self.named_key()

    async def open(self, resources: Resources) -> Players:
        from curiogym.adapters.inspect_agent.chat import InspectChat, load

        model = await resources.enter_async_context(load(self, self.generate, self.model_args))
        retries = Retries(self.model, self.retries, resources)
        return lambda study: nullcontext(InspectChat(self, model, retries))
