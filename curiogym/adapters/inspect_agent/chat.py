"""Calling one of Inspect's models, with our own retries and our own reading of its errors."""

import asyncio
import re
from contextvars import Context
from dataclasses import dataclass, field, replace
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.tool import ToolInfo

from curiogym.adapters.inspect_agent.messages import reply_of, to_inspect
from curiogym.agents.servers import failures
from curiogym.agents.servers.chat import BLANK, BLANK_FILLED, is_blank, offer
from curiogym.agents.servers.completions import as_refused_call
from curiogym.agents.servers.endpoint import SERVERS_FAULT, Retries
from curiogym.agents.servers.options import RemoteAgent
from curiogym.agents.servers.truncation import TruncationWatch
from curiogym.envs.core.turn import Reply, Turn
from curiogym.errors import InputError
from curiogym.redaction import Redactor

# The run has its own retries and its own limit on requests at once.
DEFAULTS = {"max_retries": 0, "max_connections": 1024, "parallel_tool_calls": False}


def load(agent: RemoteAgent, generate: dict[str, Any], model_args: dict[str, Any]) -> Model:
    arguments: Any = {"base_url": agent.base_url, "api_key": agent.named_key(), **model_args}
    try:
        config = GenerateConfig.model_validate(DEFAULTS | agent.settings() | generate)
        model = get_model(agent.target, config=config, memoize=False, **arguments)
    except Exception as error:  # each provider raises its own kinds
        said = failures.cleaned(re.sub(r"\[/?(bold|blue)\]", "", str(error)), agent.secrets())
        raise InputError(f"Inspect cannot load {agent.target}: {said}") from None
    if check := getattr(model.api, "on_response", None):
        # Its `openrouter` would take a malformed call for a passing fault, and keep no trace of it.
        vars(model.api)["on_response"] = lambda r: failures.is_malformed(_choice(r)) or check(r)
    return model


@dataclass
class InspectChat:
    """The policy for one episode."""

    agent: RemoteAgent
    model: Model
    retries: Retries
    truncation: TruncationWatch = field(default_factory=TruncationWatch)

    async def __call__(self, turn: Turn) -> Reply:
        # Inspect logs each call in its context. A new one holds only this call, and is then freed.
        reply = await self.retries.answer(
            lambda: asyncio.create_task(self._ask(turn), context=Context())
        )
        reply.served["server"] = self.agent.server() or self.agent.target.partition("/")[0]
        if any(map(is_blank, turn.messages)):
            reply.adaptations += (BLANK_FILLED,)
        offered = (turn.choices, str(turn.tools)) if self.agent.mode == "tools" else ()
        kind = (*offered, *reply.served.values())
        self.truncation.see(turn.messages, reply.usage.get("prompt_tokens", 0), kind)
        # Now, before another seat can see it.
        return replace(reply, text=Redactor(self._keys(), environment=False)(reply.text))

    async def _ask(self, turn: Turn) -> Reply:
        offered = offer(turn) if self.agent.mode == "tools" else {}
        tools = [ToolInfo(**tool["function"]) for tool in offered.get("tools") or ()]
        chat = to_inspect([m | {"content": BLANK} if is_blank(m) else m for m in turn.messages])
        try:
            async with asyncio.timeout(self.agent.timeout):
                output = await self.model.generate(chat, tools, offered.get("tool_choice"))
        except Exception as error:
            failure = self._meaning(error)
            if isinstance(failure, failures.MalformedCallError):
                return as_refused_call(Reply(""), turn, str(failure))
            if isinstance(failure, failures.OutputLimitError):
                spent = {"completion_tokens": self.agent.max_tokens or 0}
                return Reply("", finish_reason="length", usage=spent)
            raise failure from None
        reply, choice = reply_of(output), _raw_choice()
        if reason := output.stop_reason == "unknown" and choice.get("finish_reason"):
            reply.finish_reason, reply.adaptations = reason, ()
        if failures.is_malformed(choice):
            return as_refused_call(reply, turn)
        if reply.finish_reason in SERVERS_FAULT:
            raise failures.TransientError(f"it interrupted its reply, with {reply.finish_reason!r}")
        return reply

    def _meaning(self, error: Exception) -> Exception:
        """What the provider's own error means, which Inspect wraps in one of its own."""
        if isinstance(error, TimeoutError):
            return failures.TransientError("it timed out")
        cause, agent = error.__cause__ or error, self.agent
        status = getattr(cause, "status_code", None) or getattr(cause, "code", None)
        if not isinstance(status, int):
            status = 503 if self.model.should_retry(cause) else 400
        headers = getattr(getattr(cause, "response", None), "headers", {})
        body = getattr(cause, "body", None) or f"{type(cause).__name__}: {cause}"
        failure = failures.meaning(status, body, headers, agent.model, agent.target, self._clean)
        if isinstance(failure, failures.TransientError):
            failure.unreachable = "Connect" in type(cause).__name__
        if isinstance(failure, failures.RejectedError) and not self.retries.answers:
            said = str(failure).partition("(")[2]
            if re.search(r"\bstream", said, re.I) and not self.model.model_args.get("stream"):
                return failures.only_streams(agent.model, said.removesuffix(")"))
            if re.search(r"\bstream|tool choice", said, re.IGNORECASE) or any(
                name in said for name in self.model.config.model_dump(exclude_none=True)
            ):
                return InputError(f"{failure}; change its options, `generate` or `model_args`")
        return failure

    def _keys(self) -> set[str]:
        return {self.model.api.api_key or "", *self.agent.secrets()}

    def _clean(self, text: str) -> str:
        return failures.cleaned(text, self._keys())


def _raw_choice() -> dict[str, Any]:
    """The reply as an OpenAI-compatible server sent it. Inspect drops most finish reasons."""
    calls = [event.call for event in transcript().events if event.event == "model" and event.call]
    return _choice(calls[-1].response if calls else None)


def _choice(response: Any) -> dict[str, Any]:
    return dict(((response or {}).get("choices") or [{}])[0])
