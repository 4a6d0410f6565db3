"""What every kind of agent has in common."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any, ClassVar, Literal, TypeVar
from urllib.parse import urlsplit

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from curiogym.agents.lanes import Lane, Lanes
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import Message, Reply, Turn
from curiogym.errors import unknown
from curiogym.redaction import secrets_among

AsyncPolicy = Callable[[Turn], Awaitable[Reply]]
# An opened agent: it makes one policy for each episode of a study.
Players = Callable[[Study], AbstractAsyncContextManager[AsyncPolicy]]
Shared = TypeVar("Shared")

PERSONAS = {
    "none": "",
    "curious": (
        "You are a curious student. New things delight you, and you always want to find out more."
    ),
    "emotionless": (
        "You are playing a person who has no emotions. Nothing excites, worries or interests you."
    ),
}


class Resources(AsyncExitStack):
    """What the agents that are open together share, such as a model's weights."""

    def __init__(
        self,
        on_retry: Callable[[str], None] | None = None,
        requests_per_minute: float | None = None,
    ) -> None:
        super().__init__()
        self.on_retry = on_retry or (lambda reason: None)
        self.lanes = Lanes()
        self._opened: dict[Hashable, Any] = {}
        self._gap = 60 / requests_per_minute if requests_per_minute else 0.0
        self._next_request = 0.0

    async def pace(self) -> None:
        """Wait until another request may go out. Under a cap, requests are evenly spaced."""
        if self._gap:
            start = max(self._next_request, time.monotonic())
            self._next_request = start + self._gap
            await asyncio.sleep(start - time.monotonic())

    async def once(
        self, key: Hashable, opener: Callable[[], AbstractAsyncContextManager[Shared]]
    ) -> Shared:
        """Open something the first time that its key is asked for."""
        if key not in self._opened:
            self._opened[key] = await self.enter_async_context(opener())
            self.callback(self._opened.pop, key)
        opened: Shared = self._opened[key]
        return opened


class Agent(BaseModel):
    """An agent's options. Making one is cheap and checks them; `open` loads what it needs."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # Options that change how a run goes and not what it finds, so a resumed run may change them.
    operational: ClassVar[frozenset[str]] = frozenset()

    # Whether it loads weights. Such models are played one at a time, and need no price.
    is_local: ClassVar[bool] = False

    model: str

    @property
    def target(self) -> str:
        """What follows the kind in `model`."""
        return self.model.partition(":")[2]

    def system_prompt(self) -> str:
        """What the episode loop puts before the conversation."""
        return ""

    def environment(self) -> set[str]:
        """The environment variables that it reads, which a remote worker must be sent."""
        return set()

    def secrets(self) -> set[str]:
        """The keys that it sends, which must be kept out of all that is stored."""
        return secrets_among(self.model_dump())

    def server(self) -> str | None:
        """Where its requests go, or may go. A run refuses to resume if that changes."""
        return None

    def materials(self) -> object:
        """What it loads from files, in brief. A run refuses to resume if that changes."""
        return None

    @classmethod
    def takes(cls, factor: str, options: Mapping[str, Any]) -> bool:
        """Whether a sweep over this factor multiplies an entry with these options."""
        return factor.partition(".")[0] in cls.model_fields

    @property
    def meta_episode_repeats(self) -> int:
        """For how many repeats one player keeps its memory. At 0, each episode has its own."""
        return 0

    def lane(self) -> Lane | None:
        """How many episodes it may play at once, if that has a limit of its own."""
        return None

    def keeps_state(self) -> bool:
        """Whether its reply can depend on more of the episode than the turn that it is given."""
        return False

    def skip_draws(self, rng: np.random.Generator, reply: Reply) -> None:
        """Move its generator past a reply that was reused, so that no draw serves twice."""
        rng.bit_generator.advance(2**64)  # type: ignore[attr-defined]

    def check(self, study: Study) -> None:
        """Raise `InputError` if this agent cannot play the study. It loads no model."""

    @abstractmethod
    async def open(self, resources: Resources) -> Players:
        """Get ready to play. Whatever must be closed afterwards goes into `resources`."""


class Price(BaseModel):
    """What a million tokens cost, in any one currency."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class PromptedAgent(Agent):
    """An agent that reads the messages. The persona comes first, then the user's own prompt."""

    operational = frozenset({"price", "timeout"})

    persona: str = "none"  # one that ships, or a sentence of the user's own
    system: str = ""
    price: Price | None = None
    timeout: float = Field(600, gt=0)  # seconds

    @field_validator("persona")
    @classmethod
    def _name_or_sentence(cls, persona: str) -> str:
        if persona not in PERSONAS and len(persona.split()) < 3:
            raise unknown("persona", persona, PERSONAS)
        return persona

    def system_prompt(self) -> str:
        return "\n\n".join(filter(None, [PERSONAS.get(self.persona, self.persona), self.system]))


class ModelAgent(PromptedAgent):
    """A language model. An option left at `None` takes the server's default."""

    mode: Literal["text", "choice", "tools"] = "text"
    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, gt=0, le=1)
    max_tokens: int | None = Field(None, ge=1)

    def skip_draws(self, rng: np.random.Generator, reply: Reply) -> None:
        rng.random(reply.usage.get("completion_tokens", 1))


def opening(system: str) -> list[Message]:
    """What comes before a conversation."""
    return [{"role": "system", "content": system}] if system else []


def without_system_role(messages: list[Message]) -> list[Message]:
    """The same words for a chat template with no system role: they open the first user turn."""
    if not messages[1:] or messages[0]["role"] != "system":
        return messages
    opening = f"{messages[0]['content']}\n\n{messages[1]['content']}"
    return [{"role": "user", "content": opening}, *messages[2:]]


def public_address(url: str) -> str:
    """A URL without the password or query that could hold a key."""
    parts = urlsplit(url.strip())
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
