"""`python:FILE_OR_MODULE:NAME`: the user's own policy."""

import inspect
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field, JsonValue, field_validator

from curiogym.agents.base import AsyncPolicy, Players, PromptedAgent, Resources, public_address
from curiogym.agents.bindings import uses_any
from curiogym.agents.user_calls import call_within
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import Ending, Reply, Turn, as_reply
from curiogym.errors import InputError
from curiogym.imports import load_object

ON_END = "on_episode_end"
# Stable-Baselines3, for one, keeps its last output on the network. Called from two threads, it
# gives one episode the other's action, and raises nothing.
NETWORK_PACKAGES = frozenset({"torch", "stable_baselines3", "sb3_contrib"})


class UserAgent(PromptedAgent):
    """An agent in the user's code. From Python, `loaded` is the object itself."""

    loaded: Any = Field(None, exclude=True)
    params: dict[str, JsonValue] = {}  # keyword arguments for the user's code

    @field_validator("params", mode="before")
    @classmethod
    def _plain(cls, params: Any) -> Any:
        """A sweep's values often come from NumPy."""
        if not isinstance(params, Mapping):
            return params
        return {
            k: v.tolist() if isinstance(v, np.generic | np.ndarray) else v
            for k, v in params.items()
        }

    @classmethod
    def takes(cls, factor: str, options: Mapping[str, Any]) -> bool:
        option, _, inner = factor.partition(".")
        if option != "params" or not inner:
            return super().takes(factor, options)
        try:
            own = cls(model=options["model"], loaded=options.get("loaded"))
            inspect.signature(own.source()).bind_partial(**{inner.partition(".")[0]: None})
        except TypeError:
            return False
        return True

    def source(self) -> Callable[..., Any]:
        found: Callable[..., Any] = load_object(self.target) if self.loaded is None else self.loaded
        if not callable(found):
            raise InputError(f"{self.model} is a {type(found).__name__}, which cannot be called")
        return found

    def with_params(self, source: Callable[..., Any]) -> Callable[..., Any]:
        """Each episode gets a copy of them, so that none can leave a mark on the next."""
        return partial(source, **deepcopy(self.params)) if self.params else source

    def server(self) -> str | None:
        """The user's own client follows this variable, as most do."""
        return public_address(url) if (url := os.environ.get("OPENAI_BASE_URL")) else None

    def keeps_state(self) -> bool:
        return True

    def check(self, study: Study) -> None:
        source = self.source()
        try:
            if self.params:
                inspect.signature(source).bind_partial(**self.params)
        except TypeError as error:
            raise InputError(f"the params do not fit {self.model}: it {error}") from None


class PythonAgent(UserAgent):
    """A callable from a `Turn` to a reply, plain or async. A class is made anew each episode.

    A plain callable runs in a thread, so one that blocks does not hold up other episodes. One that
    uses torch plays a turn at a time. If it has a method `on_episode_end`, that is given each
    episode's `Ending`.
    """

    # One instance of the class plays every task of this many repeats, one after another.
    life: int | None = Field(None, ge=1, strict=True)

    @classmethod
    def takes(cls, factor: str, options: Mapping[str, Any]) -> bool:
        if factor != "life":
            return super().takes(factor, options)
        return inspect.isclass(cls(model=options["model"], loaded=options.get("loaded")).source())

    @property
    def repeats_a_life(self) -> int:
        return self.life or 0

    def keeps_state(self) -> bool:
        source = self.source()
        return inspect.isclass(source) or hasattr(source, ON_END)

    def check(self, study: Study) -> None:
        super().check(study)
        if self.life and not inspect.isclass(self.source()):
            raise InputError(
                f"`life` needs a class, of which each life is an instance: {self.model}"
            )

    async def open(self, resources: Resources) -> Players:
        source = self.source()
        takes_turns = not _is_async(source) and uses_any(NETWORK_PACKAGES, source)

        async def call(function: Callable[..., Any], *arguments: Any) -> Any:
            """The wait for a network is no part of the time limit."""
            async with resources.network_in_use if takes_turns else nullcontext():
                return await call_within(self.timeout, function, *arguments)

        @asynccontextmanager
        async def player(study: Study) -> AsyncIterator[AsyncPolicy]:
            owner, respond = source, self.with_params(source)
            if inspect.isclass(source):
                owner = respond = await call(respond)
            yield _UsersPolicy(respond, getattr(owner, ON_END, None), call, resources)

        return player


def _is_async(source: Callable[..., Any]) -> bool:
    return any(map(inspect.iscoroutinefunction, (source, source.__call__)))  # type: ignore[operator]


@dataclass
class _UsersPolicy:
    respond: Callable[..., Any]
    on_end: Callable[..., Any] | None
    call: Callable[..., Awaitable[Any]]
    resources: Resources

    async def __call__(self, turn: Turn) -> Reply:
        await self.resources.pace()
        return as_reply(await self.call(self.respond, turn.with_own_messages()))

    async def on_episode_end(self, ending: Callable[[], Ending]) -> None:
        if self.on_end:
            await self.call(self.on_end, ending())
