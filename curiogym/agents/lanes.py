"""Keeping each policy to as many episodes at once as it may play.

All the policies that play one episode at a time share a lane, since two of them can share
something, such as a network, that nobody has declared.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import NamedTuple

from curiogym.errors import EpisodeError

SECONDS_OF_GRACE = 3.0  # the least that a call is waited for, after its time has run out


class Lane(NamedTuple):
    """Room for `width` episodes at once of the object whose `id` is `owner`."""

    owner: int
    width: float


ALONE = Lane(0, 1)
# Each running call's owner, and until when it is waited for. A call can outlive its run.
_running: dict[object, tuple[int, float]] = {}


class Lanes:
    """The lanes of the policies that are open together."""

    def __init__(self) -> None:
        self._widths: dict[int, float] = {}
        self._room: dict[Lane, asyncio.Semaphore] = {}
        self._one_call = asyncio.Lock()  # two seats of one episode can move at once

    def add(self, *asked: Lane | None) -> None:
        """Where several agents have one object, the narrowest lane holds for all."""
        for owner, width in filter(None, asked):
            self._widths[owner] = min(width, self._widths.get(owner, math.inf))

    def needed(self, *asked: Lane | None) -> tuple[Lane, ...]:
        """The lanes of an episode's seats. All take them in this order, so none can deadlock."""
        lanes = (Lane(lane.owner, self._widths[lane.owner]) for lane in asked if lane)
        return tuple(sorted({ALONE if n.width == 1 else n for n in lanes if n.width < math.inf}))

    @asynccontextmanager
    async def playing(self, *asked: Lane | None) -> AsyncIterator[None]:
        """Wait until all of an episode's seats have room."""
        async with AsyncExitStack() as stack:
            for lane in self.needed(*asked):
                room = self._room.setdefault(lane, asyncio.Semaphore(int(lane.width)))
                await stack.enter_async_context(room)
            yield

    @asynccontextmanager
    async def calling(self, lane: Lane) -> AsyncIterator[None]:
        """Wait until a call may start. It must run inside `running`."""
        if self._widths[lane.owner] > 1:
            yield
            return
        async with self._one_call:
            while late := [t for owner, t in [*_running.values()] if self._widths.get(owner) == 1]:
                if time.monotonic() > min(late):
                    raise EpisodeError(
                        "a call that timed out is still running, and no other may run beside it"
                    )
                await asyncio.sleep(0.01)
            yield


@contextmanager
def running(lane: Lane, timeout: float) -> Iterator[None]:
    """Mark a call until it really ends, which may be long after it has timed out."""
    last_hope = time.monotonic() + timeout + max(timeout, SECONDS_OF_GRACE)
    _running[call := object()] = lane.owner, last_hope
    try:
        yield
    finally:
        del _running[call]
