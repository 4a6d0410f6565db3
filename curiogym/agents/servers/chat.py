"""A server's side of one episode: the request for each turn, and the checks on its reply."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curiogym.agents.base import without_system_role
from curiogym.agents.servers.completions import as_refused_call, label_probabilities, reply_of
from curiogym.agents.servers.endpoint import Endpoint
from curiogym.agents.servers.failures import (
    NO_SYSTEM,
    MalformedCallError,
    OutputLimitError,
    RejectedError,
    is_malformed,
    only_streams,
)
from curiogym.agents.servers.options import ServerOptions
from curiogym.agents.servers.truncation import TruncationWatch
from curiogym.envs.core.tools import Tool
from curiogym.envs.core.turn import NO_SYSTEM_ROLE, Message, Reply, Turn
from curiogym.envs.reader import split_reasoning
from curiogym.errors import EpisodeError, InputError

TOP_LOGPROBS = 20  # the most that OpenAI and vLLM give
BLANK = "…"  # some servers reject a message of white space, which is what a silent model leaves
BLANK_FILLED = f"a blank message is sent as {BLANK}"
NO_SEED = "no seed is sent"
LIMIT_RENAMED = "max_tokens is sent as max_completion_tokens"
NO_PARALLEL = "parallel_tool_calls is not sent"
THOUGHT_FILLED = "a reply with no call is sent back with a blank reasoning_content"
MODE_FIELDS = ("response_format", "grammar", "structured_outputs", "tools", "tool_choice")
SYSTEM = "system role"


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


@dataclass
class Dialect:
    """What all the episodes of an agent have learned of its server.

    A field is adapted only if the server has never `accepted` it, so that all are asked alike.
    No such adaptation changes the prompt, or the distribution that is sampled from.
    """

    adaptations: set[str] = field(default_factory=set)
    accepted: set[str] = field(default_factory=set)


class ServerChat:
    """The policy for one episode."""

    def __init__(self, agent: ServerOptions, endpoint: Endpoint, dialect: Dialect) -> None:
        self._agent = agent
        self._endpoint = endpoint
        self._dialect = dialect
        self._settings = agent.settings()
        self._truncation = TruncationWatch()

    async def __call__(self, turn: Turn) -> Reply:
        seed = draw_seed(turn.rng)
        while True:
            request, adaptations = self._request(turn, seed)
            try:
                completion = await self._endpoint.complete(request)
                break
            except OutputLimitError:
                completion = self._cut_off()
                break
            except MalformedCallError as call:
                reply = Reply("", served={"server": self._endpoint.address})
                reply.adaptations = adaptations
                return as_refused_call(reply, turn, str(call))
            except RejectedError as rejection:
                self._dialect.adaptations.add(self._adaptation(rejection, request))
        self._dialect.accepted |= _fields(request)
        reply = reply_of(completion, self._endpoint.address)
        reply.adaptations = adaptations
        if is_malformed(completion["choices"][0]):
            reply = as_refused_call(reply, turn)
        try:
            self._check(reply, completion["choices"][0], turn)
        except EpisodeError as error:
            error.usage = reply.usage
            raise
        return reply

    def _request(self, turn: Turn, seed: int) -> tuple[dict[str, Any], tuple[str, ...]]:
        agent, messages, adaptations = self._agent, turn.messages, set(self._dialect.adaptations)
        if agent.system_as_user and messages[0]["role"] == "system":
            messages = without_system_role(messages)
            adaptations.add(NO_SYSTEM_ROLE)
        if any(map(is_blank, messages)):
            adaptations.add(BLANK_FILLED)
        messages = list(map(_not_blank, messages))
        if THOUGHT_FILLED in adaptations:
            messages = [
                m | {"reasoning_content": " "} if _lacks_thought(m) else m for m in messages
            ]
        request: dict[str, Any] = {"model": agent.target, "messages": messages}
        if NO_SEED not in adaptations:
            request["seed"] = seed
        if agent.logprobs and turn.choices:
            request |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        if agent.mode == "choice" and turn.choices:
            request |= agent.constraint(turn.choices)
        request |= self._settings
        if agent.mode == "tools":
            if NO_PARALLEL not in adaptations:
                request.setdefault("parallel_tool_calls", False)
            request |= offer(turn)
        if LIMIT_RENAMED in adaptations:
            request["max_completion_tokens"] = request.pop("max_tokens")
        if "logprobs" not in request:
            request.pop("top_logprobs", None)
        sent = {name: value for name, value in request.items() if value is not None}
        return sent, tuple(sorted(adaptations))

    def _adaptation(self, rejection: RejectedError, request: dict[str, Any]) -> str:
        """Another way to say the same thing. What would change the results is never dropped."""
        complaint, model = str(rejection), self._agent.model
        untried = _fields(request) - self._dialect.accepted
        named = {
            name
            for name in untried - {"model", "messages", SYSTEM}
            if re.search(rf"\b{re.escape(name)}\b", complaint.partition("(")[2], re.IGNORECASE)
        }
        if "max_tokens" in untried and "max_completion_tokens" in complaint:
            return LIMIT_RENAMED
        if "seed" in named and "seed" not in self._settings:
            return NO_SEED
        if "parallel_tool_calls" in named - self._settings.keys():
            return NO_PARALLEL
        is_thoughtless = "tools" in request and any(map(_lacks_thought, request["messages"]))
        if is_thoughtless and "reasoning_content" in complaint:
            return THOUGHT_FILLED
        if "model" in untried and re.search(r"\bstream", complaint, re.IGNORECASE):
            raise only_streams(model, complaint)
        if SYSTEM in untried and NO_SYSTEM.search(complaint):
            raise InputError(
                f"{model} seems to take no system message; `system_as_user: true` puts it at the "
                f"start of the first question: {complaint}"
            )
        if "json_schema" in complaint:
            named |= untried & {"response_format"}
        if "tool choice" in complaint:  # vLLM, started with no parser for calls
            named |= untried & {"tools"}
        for name in sorted(named):
            is_modes = name in MODE_FIELDS and name not in self._settings
            option = f"mode: {self._agent.mode}" if is_modes else name
            raise InputError(f"{model} does not take this {option}: {complaint}")
        raise rejection

    def _cut_off(self) -> dict[str, Any]:
        """The completion that the server's error stands for: the whole limit, and no words."""
        limit = self._settings["max_tokens"] or self._settings.get("max_completion_tokens")
        choice = {"message": {}, "finish_reason": "length"}
        return {"choices": [choice], "usage": {"completion_tokens": limit}}

    def _check(self, reply: Reply, choice: dict[str, Any], turn: Turn) -> None:
        agent = self._agent
        if str(reply.finish_reason).startswith("content_filter"):
            raise EpisodeError(
                f"the server's content filter blocked the reply ({reply.finish_reason})"
            )
        is_constrained = agent.mode == "choice" and bool(turn.choices)
        offered = (turn.choices, str(turn.tools)) if agent.mode != "text" else ()
        kind = (*offered, *reply.served.values())
        self._truncation.see(turn.messages, reply.usage.get("prompt_tokens", 0), kind)
        is_refused = choice["message"].get("refusal") or is_malformed(choice)
        if is_refused or not (reply.is_complete or reply.is_cut_off):
            return
        if is_constrained:
            self._unwrap_label(reply, turn.choices)
        if agent.logprobs and turn.choices and reply.text:
            if not (tokens := (choice.get("logprobs") or {}).get("content")):
                raise InputError(f"the server of {agent.model} ignored logprobs; leave it out")
            reply.label_probabilities = label_probabilities(tokens, reply, turn.choices)

    def _unwrap_label(self, reply: Reply, choices: tuple[str, ...]) -> None:
        said, reasoning = split_reasoning(reply.text)
        reply.reasoning = reply.reasoning or reasoning
        written, thought = "".join(said.split()), "".join(reply.reasoning.split())
        forms = {"".join(self._agent.constrained(label).split()): label for label in choices}
        if written in forms:
            reply.text = forms[written]
        elif not written and thought in forms and reply.is_complete:
            # llama.cpp applies a grammar inside the block that a thinking model's template opens.
            reply.text, reply.reasoning = forms[thought], ""
            reply.adaptations += ("the label was given inside the reasoning block",)
        elif reply.is_cut_off and any(form.startswith(written) for form in forms):
            reply.text = ""
        else:
            raise InputError(
                f"the server ignored the choice constraint of {self._agent.model}, and replied "
                f"{said[:60]!r}; use mode text, or the kind of agent that is made for this server"
            )


def is_blank(message: Message) -> bool:
    return not (message["content"].strip() or "tool_calls" in message)


def _lacks_thought(message: Message) -> bool:
    return message["role"] == "assistant" and "reasoning_content" not in message


def _not_blank(message: Message) -> Message:
    if message["content"].strip():
        return message
    return {**message, "content": None if "tool_calls" in message else BLANK}


def offer(turn: Turn) -> dict[str, Any]:
    """The study's tools and the labels, as function tools. None is forced: thinking forbids it."""
    if tools := turn.tools_with_answer():
        return {"tools": tools}
    # Some servers refuse a history with calls unless the request names their tools.
    calls = (call for message in turn.messages for call in message.get("tool_calls", ()))
    earlier = [Tool(name).schema for name in sorted({call["function"]["name"] for call in calls})]
    choice = "none" if earlier else None
    return {"tools": earlier or None, "tool_choice": choice, "parallel_tool_calls": None}


def _fields(request: dict[str, Any]) -> set[str]:
    return {*request, SYSTEM} if request["messages"][0]["role"] == "system" else {*request}
