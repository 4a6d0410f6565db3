"""What distillation trains on: at each turn, the best moves and their tokens."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from curiogym.agents.base import opening
from curiogym.agents.local.engine import Engine
from curiogym.agents.local.options import LocalOptions
from curiogym.agents.local.passes import shared_length
from curiogym.agents.local.template import ChatTemplate
from curiogym.agents.local.text_calls import listed_calls
from curiogym.agents.local.tool_format import with_calls
from curiogym.envs.core.game import Game
from curiogym.envs.core.study import Study
from curiogym.envs.core.tools import ANSWER
from curiogym.envs.core.turn import Reply, Turn
from curiogym.envs.reader.calls import find_calls
from curiogym.errors import InputError
from curiogym.training.tree import Query
from curiogym.training.values import best_of


class Lesson(NamedTuple):
    """One turn. Its `best` moves share its probability equally. `queries` has those to score."""

    turn: Turn
    moves: list[str]
    best: list[str]
    queries: dict[str, Query]
    is_among_labels: bool


class Teacher:
    """Plays a study's best moves, and writes each as the model would in its own mode.

    With `shuffles`, each turn's values are dealt out at random, as a control.
    """

    def __init__(self, model: Any, tokenizer: Any, agent: LocalOptions, shuffles: bool) -> None:
        self._template = ChatTemplate(Engine(model, tokenizer), agent)
        self._tokenizer, self._agent, self._shuffles = tokenizer, agent, shuffles
        if self._template.thinks_in:
            raise InputError(
                f"distill teaches a model to answer at once, and {agent.model} thinks first; "
                "set agent.chat_template_kwargs: {enable_thinking: false}"
            )

    def play(self, study: Study, task: int, seed: int) -> Iterator[Lesson]:
        game, rng = Game(study, task, seed), np.random.default_rng([seed, task])
        while not game.over:
            turn = game.turn(rng)
            turn.messages[:0] = opening(self._agent.system_prompt())
            yield (lesson := self.lesson(study, turn))
            chosen = lesson.best[rng.integers(len(lesson.best))]
            if game.step(self._reply(turn, chosen)).answer is None:
                raise InputError(
                    f"{study.name}'s action_values has {chosen!r:.80}, which is no move"
                )

    def lesson(self, study: Study, turn: Turn) -> Lesson:
        values = study.action_values(turn)
        if self._shuffles:
            values = dict(zip(values, turn.rng.permutation([*values.values()]), strict=True))
        best, is_among_labels = best_of(values), self._agent.mode == "choice" and bool(turn.choices)
        lesson = Lesson(turn, list(values), best, {}, is_among_labels)
        self.add(lesson, [*turn.choices * is_among_labels, *best])
        return lesson

    def add(self, lesson: Lesson, moves: Iterable[str]) -> None:
        """Have these scored too."""
        for move in (move for move in moves if move not in lesson.queries):
            lesson.queries[move] = self._query(lesson.turn, move)

    def _reply(self, turn: Turn, move: str) -> Reply:
        text = turn.prefix + move if move in turn.choices else move
        if self._agent.mode != "tools":
            return Reply(text)
        schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in turn.tools}
        calls = [{"name": call.name, "arguments": call.named} for call in find_calls(move, schemas)]
        if move in turn.choices:
            calls = [{"name": ANSWER, "arguments": {"label": move}}]
        reply = with_calls(
            Reply(text), {"tool_calls": calls}, turn.tools_with_answer(), len(turn.messages)
        )
        reply.sent_back = {}  # so the template writes the call in its own format
        return reply

    def _query(self, turn: Turn, move: str) -> Query:
        mode, reply = self._agent.mode, self._reply(turn, move)
        tools = turn.tools_with_answer() if mode == "tools" else []
        prompt = self._template.render(turn.messages, tools)
        if mode == "choice" and (turn.choices or (not turn.or_text and listed_calls(turn.tools))):
            written = reply.text  # it is drawn from a list, and so has no end token
        else:
            calls = {"tool_calls": reply.tool_calls} if reply.tool_calls else {}
            message = {"role": "assistant", "content": reply.text, **calls}
            written = self._template.written(turn.messages, message, tools)
        given = prompt + turn.prefix.rstrip() * (mode == "choice")
        before, tokens = self._tokenizer(
            [given, prompt + written], add_special_tokens=False
        ).input_ids
        start = shared_length(before, tokens)
        ends = (
            at + 1 for at in range(start, len(tokens)) if tokens[at] in self._template.end_tokens
        )
        tokens = tokens[: next(ends, len(tokens))]
        return Query(tokens[:-1], list(enumerate(tokens))[start:])
