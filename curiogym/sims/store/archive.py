"""The episodes that a folder holds, and the replies in them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path

from curiogym.agents.base import Players, PromptedAgent, Resources
from curiogym.envs.core.turn import NO_SYSTEM_ROLE, Message, Reply, Turn
from curiogym.sims.config.dotted import without
from curiogym.sims.config.plan import Job
from curiogym.sims.store.folder import EPISODES, read_lines, read_record
from curiogym.sims.store.manifest import read_manifest
from curiogym.sims.store.records import SeatRecord, offer_of, seats_of

Views = dict[str, SeatRecord]  # each seat's part of an episode's record
Stored = dict[str, Views]  # by the episode's id


class Archive:
    """A run folder's episodes. An episode's id and the run's seed decide its sampling seeds."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest = folder, read_manifest(folder)
        # By a cell's keys, and then by task and repeat.
        self.offsets: dict[tuple[str, str], dict[tuple[int, int], int]] = defaultdict(dict)
        for offset, record in read_lines(folder / EPISODES):
            if record["seed"] is not None:  # as it is for imported people
                cell = record["study_variant"], record["agent_variant"]
                self.offsets[cell][record["task"], record["repeat"]] = offset

    def views(self, job: Job) -> Views:
        offset = self.offsets[job.cell.keys].get((job.task, job.repeat))
        return {} if offset is None else seats_of(read_record(self.folder, offset))


class Recorded(PromptedAgent):
    """Stands in for an agent. Whatever it is asked, it says what that one did, then nothing."""

    async def open(self, resources: Resources) -> Players:
        async def silent(turn: Turn) -> Reply:
            return Reply("")

        return lambda study: nullcontext(silent)


def compared(old: SeatRecord, new: SeatRecord) -> Iterator[tuple[bool, bool]]:
    """For each turn that both have: whether the question is the same, and whether the reply is."""
    before, now = old.get("messages", []), new["messages"]
    spans = pairwise([-1, *_places_of_replies(now)])
    for (last, at), was, turn in zip(spans, old.get("turns", ()), new["turns"], strict=False):
        is_offered = was.get("offer", turn["offer"]) == turn["offer"]
        is_asked = before[last + 1 : at] == now[last + 1 : at]
        yield is_offered and is_asked, before[at : at + 1] == [now[at]]


def first_turns(view: SeatRecord, count: int) -> SeatRecord:
    end = _places_of_replies(view["messages"])[count]
    return {**view, "messages": view["messages"][:end], "turns": view["turns"][:count]}


def _places_of_replies(messages: list[Message]) -> list[int]:
    return [n for n, message in enumerate(messages) if message["role"] == "assistant"]


class StoredReplies:
    """One seat's replies in one earlier episode."""

    def __init__(self, view: SeatRecord) -> None:
        self._view = view
        self._messages: list[Message] = view["messages"]
        self._replies = _places_of_replies(self._messages)

    def reply(self, number: int, to: Turn | None = None) -> Reply | None:
        """The seat's reply of this number. Given a turn, only if it was to exactly that."""
        if number >= len(self._replies) or (to and not self._was_asked(number, to)):
            return None
        turn, served = self._view["turns"][number], self._view.get("served") or [{}]
        message = self._messages[self._replies[number]]
        reply = Reply(
            message["content"],
            turn.get("reasoning", ""),
            turn.get("tool_calls", []),
            turn.get("finish_reason"),
            dict(turn.get("usage", {})),
            turn.get("label_probabilities", {}),
            served[turn.get("served", 0)],
            tuple(self._view.get("adaptations", ())),
            without(message, "role", "content", "tool_calls"),
        )
        return reply if reply.is_complete or reply.is_cut_off else None

    def _was_asked(self, number: int, turn: Turn) -> bool:
        stored, messages, offer = self._view["turns"][number], turn.messages, offer_of(turn)
        # Older folders have no `offer`, and only some of their turns have the prefix.
        if (stored.get("offer", offer), stored.get("prefix", turn.prefix)) != (offer, turn.prefix):
            return False
        if "usage" not in stored and self._view["usage"].get("completion_tokens"):
            return False  # the measure `tokens` would lose its count
        before = self._messages[: self._replies[number]]
        if NO_SYSTEM_ROLE in self._view.get("adaptations", ()) and messages[0]["role"] == "system":
            opening, question = f"{messages[0]['content']}\n\n", before[0]["content"]
            if not question.startswith(opening):
                return False
            before[:1] = [messages[0], {"role": "user", "content": question[len(opening) :]}]
        if context := stored.get("context"):
            before = [message for message in before[:1] if message["role"] == "system"] + before[
                -context:
            ]
        return before == messages
