"""Calling the user's code within a time limit, away from the loop that plays the episodes."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from curiogym.agents.threads import start_loop
from curiogym.errors import EpisodeError

SECONDS_TO_RESPOND = 1.0
Around = Callable[[], AbstractContextManager[None]]


async def call_within(
    seconds: float, function: Callable[..., Any], *arguments: Any, inside: Around = nullcontext
) -> Any:
    """Call a function, plain or async. After `seconds` it is left behind, and its episode fails.

    `inside` is entered for as long as the function really runs.
    """
    loop = None
    try:
        async with asyncio.timeout(seconds) as limit:
            if inspect.iscoroutinefunction(function):
                result = function(*arguments)
            else:
                result = await asyncio.to_thread(_guarded, inside, function, *arguments)
            if inspect.isawaitable(result):
                loop = _users_loop()
                result, error = await _on(loop, inside, result)
                if error:
                    raise error
            return result
    except TimeoutError:
        if not limit.expired():
            raise
    problem = f"the policy gave no reply in {seconds:g} s, which is its `timeout`"
    if loop is None:
        raise EpisodeError(problem)
    await _replace_if_blocked(loop)
    raise EpisodeError(f"{problem}; if it blocks, it delays its other turns too: drop its `async`")


@cache
def _users_loop() -> asyncio.AbstractEventLoop:
    """One for the whole process, since an async client works only on the loop that it first met."""
    task, _ = start_loop(asyncio.Event().wait())
    return task.get_loop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_users_loop.cache_clear)


async def _replace_if_blocked(loop: asyncio.AbstractEventLoop) -> None:
    """An async function that hangs without awaiting takes its whole loop with it."""
    responded = threading.Event()
    loop.call_soon_threadsafe(responded.set)
    if not await asyncio.to_thread(responded.wait, SECONDS_TO_RESPOND) and loop is _users_loop():
        _users_loop.cache_clear()


def _on(
    loop: asyncio.AbstractEventLoop, inside: Around, awaitable: Awaitable[Any]
) -> asyncio.Future[Any]:
    async def outcome() -> tuple[Any, BaseException | None]:
        try:
            with inside():
                return await awaitable, None
        except (SystemExit, KeyboardInterrupt) as error:  # these would end the loop
            return None, error

    return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(outcome(), loop))


def _guarded(inside: Around, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        with inside():
            return function(*arguments)
    except (StopIteration, SystemExit) as error:  # a future cannot carry these back
        raise EpisodeError(f"the policy raised {error!r}") from error
