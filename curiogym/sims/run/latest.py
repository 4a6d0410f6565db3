"""Each cell's latest episodes, from which a run's progress gives a score."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from curiogym.sims.config.plan import Cell
from curiogym.sims.store.folder import read_record
from curiogym.sims.store.records import Episode

MOST_EPISODES = 200
SECONDS_BETWEEN_SCORES, MOST_OF_THE_TIME = 3.0, 0.01


class LatestScore:
    """The cells take turns to be shown. Only offsets are kept, so an episode costs nothing."""

    def __init__(self, folder: Path, scorer: Callable[[Cell, Sequence[Episode]], str]) -> None:
        self._folder, self._scorer = folder, scorer
        self.clear()

    def clear(self) -> None:
        self._offsets: dict[Cell, deque[int]] = defaultdict(partial(deque, maxlen=MOST_EPISODES))
        self._due, self._turn, self.words = time.monotonic() + SECONDS_BETWEEN_SCORES, 0, ""

    def add(self, cell: Cell, offset: int, lines: bytes) -> None:
        """`lines` were written at `offset`: one episode, or all those of a meta-episode."""
        for line in lines.split(b"\n"):
            self._offsets[cell].append(offset)
            offset += len(line) + 1
        if (started := time.monotonic()) >= self._due:
            self._score_next()
            took = time.monotonic() - started
            self._due = started + max(SECONDS_BETWEEN_SCORES, took / MOST_OF_THE_TIME)

    def _score_next(self) -> None:
        cell, offsets = list(self._offsets.items())[self._turn % len(self._offsets)]
        self._turn += 1
        # A user's analysis may fail. The report will say so, and the run must not be lost to it.
        with suppress(Exception):
            if score := self._scorer(cell, [read_record(self._folder, own) for own in offsets]):
                self.words = f"{'/'.join(cell.keys)}: {score} in its last {len(offsets)}"
