"""The kinds of server, and how each confines a reply to labels."""

import json
from contextlib import nullcontext
from typing import Any

import numpy as np
from pydantic import field_validator

from curiogym.agents.base import Players, Resources
from curiogym.agents.servers.chat import Dialect, ServerChat, draw_seed
from curiogym.agents.servers.endpoint import Connection, Endpoint
from curiogym.agents.servers.options import ServerOptions
from curiogym.envs.core.turn import Reply


class OpenAIAgent(ServerOptions):
    """Any OpenAI-compatible server. `choice` mode asks for JSON whose schema lists the labels.

    With no `base_url` it follows `OPENAI_BASE_URL` and `OPENAI_API_KEY`. A `base_url` receives
    only the key in the variable that `api_key_env` names.
    """

    def skip_draws(self, rng: np.random.Generator, reply: Reply) -> None:
        draw_seed(rng)

    async def open(self, resources: Resources) -> Players:
        connection = Connection(
            *self.address(),
            headers=tuple(self.headers().items()),
            secrets=frozenset(self.secrets()),
            is_default=self.base_url is None and self.api_key_env is None,
            timeout=self.timeout,
            retries=self.retries,
        )
        endpoint = await resources.once(connection, lambda: Endpoint(connection, resources))
        dialect = Dialect()
        return lambda study: nullcontext(ServerChat(self, endpoint, dialect))


class VllmAgent(OpenAIAgent):
    """A vLLM server, by default on its usual port. `choice` mode uses its structured outputs."""

    default_url = "http://127.0.0.1:8000/v1"

    @field_validator("extra_body")
    @classmethod
    def _no_hidden_sampling(cls, body: dict[str, Any]) -> dict[str, Any]:
        """vLLM would take these from the model's generation config, which no record shows."""
        off = {"top_k": -1, "min_p": 0, "repetition_penalty": 1}
        return {k: v for k, v in (off | body).items() if v is not None or k not in off}

    def constraint(self, choices: tuple[str, ...]) -> dict[str, Any]:
        return {"structured_outputs": {"choice": list(choices)}}

    def constrained(self, label: str) -> str:
        return label


class LlamaCppAgent(OpenAIAgent):
    """`llama-server`, by default on its usual port. `choice` mode sends a grammar."""

    default_url = "http://127.0.0.1:8080/v1"

    def constraint(self, choices: tuple[str, ...]) -> dict[str, Any]:
        labels = (json.dumps(label, ensure_ascii=False) for label in choices)
        return {"grammar": f"root ::= {' | '.join(labels)}"}

    def constrained(self, label: str) -> str:
        return label
