"""Showing how a run is going: a live bar on a terminal, and a line now and then in a log."""

import time
from datetime import timedelta
from typing import Self

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from curiogym.errors import printable
from curiogym.sims.config.plan import Cell
from curiogym.sims.run.jobs import Outcome
from curiogym.sims.run.latest import LatestScore

SECONDS_BETWEEN_LINES = 15.0
REASONS_SHOWN = 10
SLOW_EPISODE, SLOW_IN_ALL = 0.02, 1.0  # seconds, from which more episodes at once are worth it


class Progress:
    """Counts one stage of a run at a time, on standard error."""

    def __init__(self, quiet: bool = False, latest: LatestScore | None = None) -> None:
        self.latest = None if quiet else latest
        self._console = Console(stderr=True, quiet=quiet)
        self._reasons: set[str] = set()
        self._title = ""
        self.failed = self._total = self._done = self._retries = self._trials = self._invalid = 0
        self.reused, self._slow_seconds, self._hint = 0, 0.0, ""
        self._started = self._printed = time.monotonic()
        self._live = Live(console=self._console, get_renderable=self._bar, transient=True)
        self._is_live = self._console.is_terminal and not quiet

    def __enter__(self) -> Self:
        if self._is_live:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._live.stop()

    def open_stage(self, title: str, episodes: int) -> None:
        self._title, self._total, self._hint = title, episodes, ""
        self._done = self._retries = self._trials = self._invalid = 0
        if self.latest:
            self.latest.clear()

    def start_clock(self) -> None:
        """Call this once the models are loaded, which says nothing about the time left."""
        self._started = self._printed = time.monotonic()

    def played_alone(self, cell: Cell, seconds: float) -> None:
        """Take note of an episode that no other of its lane could play beside."""
        if seconds < SLOW_EPISODE:
            return
        self._slow_seconds += seconds
        for seat, agent in cell.seats.items() if self._slow_seconds > SLOW_IN_ALL else ():
            if (lane := agent.lane()) and lane.width == 1 and not agent.model_dump()["concurrency"]:
                is_subject, (study, name) = agent is cell.agent.made, cell.names
                path = f"agents.{name}" if is_subject else f"studies.{study}.{seat}"
                self._hint = f"; one at a time: if it is thread-safe, set {path}.concurrency"

    def finished(self, outcome: Outcome) -> None:
        self._done += outcome.episodes
        self._trials += outcome.trials
        self._invalid += outcome.invalid
        self.reused += outcome.reused
        if outcome.error is not None:
            self.failed += len(outcome.line.splitlines())
            self._say_once(f"An episode failed: {outcome.error}")
        overdue = time.monotonic() - self._printed > SECONDS_BETWEEN_LINES
        if self._done == self._total or (overdue and not self._is_live):
            self._printed = time.monotonic()
            self.say(f"{self._title}: {self._status()}")

    def retrying(self, reason: str) -> None:
        self._retries += 1
        self._say_once(f"Retrying a request: {reason}")

    def say(self, line: str) -> None:
        self._console.print(Text(printable(line)), soft_wrap=True)

    def _say_once(self, line: str) -> None:
        if line not in self._reasons and len(self._reasons) < REASONS_SHOWN:
            self._reasons.add(line)
            self.say(line[:300])

    def _status(self) -> str:
        parts = [f"{self._done}/{self._total} episodes"]
        if self._done and self._done >= min(
            self._total / 50, 20
        ):  # the first few say little about the rest
            left = (time.monotonic() - self._started) * (self._total - self._done) / self._done
            parts.append(f"{timedelta(seconds=round(left))} left")
        if self._trials:
            parts.append(f"{self._invalid / self._trials:.1%} invalid")
        counts = {"failed": self.failed, "retries": self._retries, "reused": self.reused}
        parts += [f"{count} {word}" for word, count in counts.items() if count]
        score = self.latest.words if self.latest and self._done < self._total else ""
        return "; ".join(filter(None, [", ".join(parts), score])) + self._hint

    def _bar(self) -> RenderableType:
        row = Table.grid(padding=(0, 1))
        if self._done < self._total:
            bar = ProgressBar(self._total, self._done, width=16)
            row.add_row(Text(self._title.rpartition("/")[2]), bar, Text(self._status()))
        return row
