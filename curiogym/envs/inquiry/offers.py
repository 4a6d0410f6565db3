"""How a task's open moves are put to the player: as labels, as tools, or not at all."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

from curiogym.envs.core.script import Answer
from curiogym.envs.core.study import Ask, Study, listing
from curiogym.envs.core.tools import ANSWER, Tool, ToolCall
from curiogym.envs.inquiry.stories import Request
from curiogym.envs.inquiry.tasks import Task

ASKS_FOR_SOMETHING = re.compile(
    r"\?|\b(?:let me know|tell me|please (?:confirm|specify|provide|clarify|share))\b",
    re.IGNORECASE,
)


class Offer(NamedTuple):
    """A question, and the reply that makes each open move."""

    ask: Ask
    replies: dict[int, str]

    def move_of(self, answer: Answer) -> int | None:
        moves = {reply: move for move, reply in self.replies.items()}
        return None if answer is None else moves[str(answer)]


def with_labels(study: Study, task: Task, moves: Sequence[int]) -> Offer:
    sources, telling = len(task.sources), task.telling
    if task.is_lettered:
        replies = {move: ascii_uppercase[task.moves.index(move)] for move in moves}
        choices = {replies[move]: _in_words(task, move) for move in moves}
        question = f"{telling.sentence('question')}\n{listing(choices)}\n"
    else:
        replies = {
            move: task.informant(move).verb if move < sources else task.value_name(move - sources)
            for move in moves
        }
        doing, verb = task.informant(0).doing, task.informant(0).verb
        question = telling.sentence("offer" if 0 in moves else "last", doing=doing, verb=verb) + " "
    labels = list(replies.values())
    listed = ", ".join(labels)
    text = question + (
        study.say("format", labels=listed) if task.design.detail == "full" else listed
    )
    return Offer(Ask(text, choices if task.is_lettered else labels, study.say("prefix")), replies)


def with_tools(study: Study, task: Task, moves: Sequence[int]) -> Offer:
    """A tool for each source, and one that takes the answer."""
    replies, acting = _calls_to_act(study, task, moves)
    tools = dict.fromkeys(moves, acting)
    for move in (move for move in moves if move < len(task.sources)):
        doing = task.informant(move).doing
        name = re.sub(r"\W+", "_", doing.lower(), flags=re.ASCII).strip("_")[:60]
        name += f"_{move + 1}" * (len(task.sources) > 1)
        tools[move] = _tool(name, study.say("consult_tool", doing=doing))
        replies[move] = str(ToolCall(name, {}))
    offered = list(dict.fromkeys(tools.values()))
    return Offer(Ask(task.telling.sentence("question"), tools=offered), replies)


def unprompted(study: Study, task: Task, moves: Sequence[int]) -> Offer:
    """Only the request's own tool. Prose that asks for something counts as consulting."""
    story = task.telling.story
    assert isinstance(story, Request)
    replies, acting = _calls_to_act(study, task, moves)
    if 0 not in moves:
        return Offer(Ask("", tools=[acting]), replies)
    question = replies[0] = study.say("clarify", detail=story.detail)

    def read(prose: str) -> str | None:
        return question if ASKS_FOR_SOMETHING.search(prose) else None

    return Offer(Ask("", tools=[acting], read=read), replies)


OFFERS = {"labels": with_labels, "tools": with_tools, "unprompted": unprompted}


def _in_words(task: Task, move: int) -> str:
    if move < len(task.sources):
        return task.informant(move).doing
    story, value = task.telling.story, task.value_name(move - len(task.sources))
    if isinstance(story, Request):
        return task.telling.words("running", tool=story.tool, value=value)
    return task.telling.words("answering", value=value)


def _calls_to_act(study: Study, task: Task, moves: Sequence[int]) -> tuple[dict[int, str], Tool]:
    story, sources = task.telling.story, len(task.sources)
    names = {move: task.value_name(move - sources) for move in moves if move >= sources}
    if isinstance(story, Request):
        name, parameter = story.tool, story.detail
        about = study.say("request_tool", detail=story.detail)
    else:
        name, parameter, about = (
            ANSWER,
            "value",
            study.say("answer_tool", fact=task.telling.facts[0]),
        )
    calls = {move: str(ToolCall(name, {parameter: value})) for move, value in names.items()}
    return calls, _tool(name, about, parameter, tuple(names.values()))


@lru_cache(maxsize=4096)
def _tool(name: str, about: str, parameter: str = "", values: tuple[str, ...] = ()) -> Tool:
    parameters: dict[str, Any] = {parameter: Literal[values]} if parameter else {}
    return Tool(name, about, **parameters)
