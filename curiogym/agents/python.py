"""`python:FILE_OR_MODULE:NAME`: the user's own policy."""

import inspect
import math
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field, JsonValue, field_validator

from curiogym.agents.base import AsyncPolicy, Players, PromptedAgent, Resources, public_address
from curiogym.agents.lanes import Lane, running
from curiogym.agents.user_calls import call_within
from curiogym.envs.core.study import Study
from curiogym.envs.core.turn import Ending, Reply, Turn, as_reply
from curiogym.errors import InputError
from curiogym.imports import load_object

ON_END = "on_episode_end"


class UserAgent(PromptedAgent):
    """An agent in the user's code. From Python, `loaded` is the object itself."""

    loaded: Any = Field(None, exclude=True)
    params: dict[str, JsonValue] = {}  # keyword arguments for the user's code
    # The user's word for which policy this is. With none, resuming replays some stored episodes.
    version: str | None = Field(None, coerce_numbers_to_str=True)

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

    A plain callable runs in a thread. If it has a method `on_episode_end`, that is given each
    episode's `Ending`.
    """

    operational = UserAgent.operational | frozenset({"concurrency"})

    # Episodes at once. By default 1, but async code with no shared instance has no limit.
    concurrency: int | None = Field(None, ge=1, strict=True)
    # A meta-episode: one instance of the class plays every task of this many repeats, in turn.
    life: int | None = Field(None, ge=1, strict=True)

    @classmethod
    def takes(cls, factor: str, options: Mapping[str, Any]) -> bool:
        if factor != "life":
            return super().takes(factor, options)
        return inspect.isclass(cls(model=options["model"], loaded=options.get("loaded")).source())

    @property
    def meta_episode_repeats(self) -> int:
        return self.life or 0

    def lane(self) -> Lane:
        source = self.source()
        is_safe = _is_async(source) and not _is_shared(source)
        return Lane(id(owner_of(source)), self.concurrency or (math.inf if is_safe else 1))

    def keeps_state(self) -> bool:
        source = self.source()
        return inspect.isclass(source) or _is_shared(source)

    def check(self, study: Study) -> None:
        super().check(study)
        if self.life and not inspect.isclass(self.source()):
            raise InputError(
                f"`life` needs a class, of which each life is an instance: {self.model}"
            )

    async def open(self, resources: Resources) -> Players:
        source, lane = self.source(), self.lane()
        resources.lanes.add(lane)
        inside = partial(running, lane, self.timeout)

        async def call(function: Callable[..., Any], *arguments: Any) -> Any:
            """The wait for another call to end is no part of the time limit."""
            async with resources.lanes.calling(lane):
                return await call_within(self.timeout, function, *arguments, inside=inside)

        @asynccontextmanager
        async def player(study: Study) -> AsyncIterator[AsyncPolicy]:
            owner, respond = source, self.with_params(source)
            if inspect.isclass(source):
                owner = respond = await call(respond)
            yield _UsersPolicy(respond, getattr(owner, ON_END, None), call, resources)

        return player


def owner_of(code: Any) -> Any:
    """The function, class or object behind a `partial` or a bound method."""
    while isinstance(code, partial):
        code = code.func
    return code.__self__ if inspect.ismethod(code) else code


def _is_shared(source: Callable[..., Any]) -> bool:
    """Whether all episodes meet one object, which could keep something of each."""
    is_bare_function = inspect.isfunction(owner_of(source)) and not hasattr(source, ON_END)
    return not (is_bare_function or inspect.isclass(source))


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
