"""Taking replies from an earlier run, wherever an agent would be asked the very same thing."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from curiogym.agents.base import PromptedAgent
from curiogym.envs.core.study import SUBJECT
from curiogym.envs.core.turn import NO_SYSTEM_ROLE, Message, Reply
from curiogym.sims.folder import EPISODES, read_lines, read_record
from curiogym.sims.manifest import AgentSpec, Manifest, read_manifest
from curiogym.sims.plan import Cell, Job
from curiogym.sims.records import SeatRecord, seats_of
from curiogym.sims.resuming import spec_changes

Views = dict[str, SeatRecord]  # each seat's part of an episode's record


class EarlierRun:
    """A run folder to reuse. An episode's id and the run's seed decide its sampling seeds."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifest = read_manifest(folder)
        self._offsets = {record["id"]: offset for offset, record in read_lines(folder / EPISODES)}
        self._seats: dict[Cell, list[str]] = {}

    def match(
        self, cells: Sequence[Cell], now: Manifest, same_policy: bool, say: Callable[[str], None]
    ) -> None:
        """Find the seats that hold the same agent as they did, and say why any other does not."""
        reasons: dict[str, None] = {}
        for cell in cells:
            self._seats[cell] = []
            for seat in (s for s, agent in cell.seats.items() if isinstance(agent, PromptedAgent)):
                name = cell.agent.name if seat == SUBJECT else f"{cell.study.name}.{seat}"
                if reason := next(self._differences(cell, seat, name, now, same_policy), None):
                    reasons[f"Not reused from {self._folder}: {reason}."] = None
                else:
                    self._seats[cell].append(seat)
        for reason in list(reasons)[:10]:
            say(reason)

    def views(self, job: Job) -> Views:
        if not self._seats[job.cell] or job.id not in self._offsets:
            return {}
        views = seats_of(read_record(self._folder, self._offsets[job.id]))
        return {seat: views[seat] for seat in self._seats[job.cell] if seat in views}

    def _differences(
        self, cell: Cell, seat: str, name: str, now: Manifest, vouched: bool
    ) -> Iterator[str]:
        if cell.agent.made.repeats_a_life:
            yield f"{name}: it has a life, so a reply rests on earlier episodes too"
        if (seed := self._manifest.config["seed"]) != cell.run_seed:
            yield f"{name}: that run's seed was {seed}"
        old, new = (_entry(manifest, cell, seat) for manifest in (self._manifest, now))
        if old and new:
            changes = spec_changes(old, new, name)
            yield from (c.words for c in changes if not (vouched and c.may_be_harmless))
        else:
            yield f"{name}: it did not play {cell.study.key} there as {cell.agent.key}"


def _entry(manifest: Manifest, cell: Cell, seat: str) -> AgentSpec | None:
    study, agent = manifest.studies.get(cell.study.key), manifest.agents.get(cell.agent.key)
    if not (study and agent):
        return None
    return study.seated(agent).get(seat)


class StoredReplies:
    """One seat's replies in one earlier episode."""

    def __init__(self, view: SeatRecord) -> None:
        self._view = view
        self._messages: list[Message] = view["messages"]
        self._replies = [
            n for n, message in enumerate(self._messages) if message["role"] == "assistant"
        ]

    def reply(self, number: int, messages: list[Message]) -> Reply | None:
        """The seat's reply of this number, if it was to exactly these messages."""
        if number >= len(self._replies) or not self._was_sent(number, messages):
            return None
        turn, served = self._view["turns"][number], self._view.get("served") or [{}]
        reply = Reply(
            self._messages[self._replies[number]]["content"],
            turn.get("reasoning", ""),
            turn.get("tool_calls", []),
            turn.get("finish_reason"),
            self._usage(number),
            turn.get("label_probabilities", {}),
            served[turn.get("served", 0)],
            tuple(self._view.get("adaptations", ())),
        )
        return reply if reply.is_complete or reply.is_cut_off else None

    def _was_sent(self, number: int, messages: list[Message]) -> bool:
        before = self._messages[: self._replies[number]]
        if NO_SYSTEM_ROLE in self._view.get("adaptations", ()) and messages[0]["role"] == "system":
            opening, question = f"{messages[0]['content']}\n\n", before[0]["content"]
            if not question.startswith(opening):
                return False
            before[:1] = [messages[0], {"role": "user", "content": question[len(opening) :]}]
        if context := self._view["turns"][number].get("context"):
            before = [message for message in before[:1] if message["role"] == "system"] + before[
                -context:
            ]
        return before == messages

    def _usage(self, number: int) -> dict[str, int]:
        """Release 0.1.0 stored only an episode's total, which is shared out by length."""
        turns = self._view["turns"]
        if any("usage" in turn for turn in turns):
            return dict(turns[number].get("usage", {}))
        lengths = [
            len(self._messages[at]["content"]) + len(turn.get("reasoning", "")) + 1
            for at, turn in zip(self._replies, turns, strict=True)
        ]
        tokens = int(self._view["usage"].get("completion_tokens", 0))
        ends = [round(tokens * end / sum(lengths)) for end in accumulate(lengths, initial=0)]
        start, end = list(pairwise(ends))[number]
        return {"completion_tokens": end - start} if tokens else {}
