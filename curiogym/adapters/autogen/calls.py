"""The model calls behind AutoGen's messages, which carry no finish reason and no model's name."""

import sys
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import openai
from autogen_agentchat.base import ChatAgent, Team
from autogen_core import BaseAgent
from autogen_core.models import ChatCompletionClient, CreateResult, RequestUsage
from autogen_core.tools import BaseTool, Workbench

from curiogym.agents.base import public_address
from curiogym.agents.servers.chat import BLANK
from curiogym.agents.servers.failures import MalformedCallError, cleaned, is_malformed, meaning
from curiogym.envs.core.tools import has_json_arguments
from curiogym.envs.core.turn import token_counts
from curiogym.errors import InputError


@dataclass
class Call:
    """One request to a model. `result` is None until it has returned."""

    caller: str
    result: CreateResult | None = None
    finish_reason: str | None = "unknown"
    usage: dict[str, int] = field(default_factory=dict)
    served: dict[str, str] = field(default_factory=dict)
    failure: Exception | None = None  # what the server's error means, which a team would hide
    refused: str | None = None  # what the model wrote, if the server took it for a malformed call

    def hear(self, response: Any) -> None:
        """Take in an OpenAI completion, or one chunk of it."""
        for choice in (response.choices or [])[:1]:
            # A whole completion may give no reason, but a stream that gives none has broken off.
            if choice.finish_reason or not hasattr(choice, "delta"):
                self.finish_reason = choice.finish_reason
            if is_malformed(dict(choice)):
                self.failure = MalformedCallError()
        self.usage = token_counts(response.usage) or self.usage
        named = {
            "model": response.model,
            "fingerprint": response.system_fingerprint,
            "provider": getattr(response, "provider", None),
        }
        self.served |= {key: str(name) for key, name in named.items() if name}

    @contextmanager
    def heard_out(self) -> Iterator[None]:
        """A call that the server refused becomes a blank message, so that the agent can go on."""
        try:
            yield
        except Exception:
            if not isinstance(self.failure, MalformedCallError):
                raise
        if isinstance(self.failure, MalformedCallError):
            nothing = RequestUsage(prompt_tokens=0, completion_tokens=0)
            self.result = CreateResult(
                finish_reason="stop", content=BLANK, usage=nothing, cached=False
            )
            self.refused, self.failure, self.finish_reason = str(self.failure), None, None

    def finish(self, result: CreateResult) -> None:
        self.result = result
        self.usage = self.usage or token_counts(vars(result.usage))
        if self.finish_reason == "unknown":
            self.finish_reason = result.finish_reason


def members(runner: Any) -> list[Any]:
    """The runner and each agent or team in it, be that a participant, an inner team or a tool."""
    seen: dict[int, Any] = {}
    waiting = [runner]
    while waiting:
        if id(each := waiting.pop()) in seen:
            continue
        seen[id(each)] = each
        if isinstance(each, list | tuple | dict):
            waiting += each.values() if isinstance(each, dict) else each
        elif isinstance(each, ChatAgent | Team | BaseAgent | BaseTool | Workbench):
            waiting += vars(each).values()
            if getattr(each, "_embedded_runtime", False):  # `load_state` starts a team's manager
                waiting += vars(each)["_runtime"]._instantiated_agents.values()
    return [member for member in seen.values() if isinstance(member, ChatAgent | Team | BaseAgent)]


def watch(runner: Any) -> list[Call]:
    """A list that the runner's calls will join. Its clients may be shared, so none is changed."""
    calls: list[Call] = []
    for member in members(runner):
        held = vars(member)
        caller = held.get("_group_chat_manager_name") or held.get("_name", "")
        for attribute, client in list(held.items()):
            if isinstance(client, _Watched):
                raise InputError(
                    f"the AutoGen agent {caller!r} has been in another episode, which it would "
                    "carry into this one; build every agent inside the function"
                )
            if isinstance(client, ChatCompletionClient):
                held[attribute] = _Watched(client, caller, calls)
    return calls


def call_behind(message: Any, calls: Sequence[Call]) -> Call | None:
    """The call that produced a message, if it was seen."""
    ended = [(call, call.result) for call in reversed(calls) if call.result]
    same_usage = [call for call, result in ended if result.usage is message.models_usage]
    own = [(call, result.content) for call, result in ended if call.caller == message.source]
    same_text = [call for call, content in own if content == message.to_text()]
    return next(iter(same_usage or same_text or [call for call, _ in own]), None)


def tokens_used(calls: Sequence[Call], events: Sequence[Any] = ()) -> dict[str, int]:
    """The tokens of the calls, and of any message from a client that could not be watched."""
    total: Counter[str] = Counter()
    for call in calls:
        total.update(call.usage)
    for event in events:
        if event.models_usage and not call_behind(event, calls):
            total.update(token_counts(vars(event.models_usage)))
    return dict(total) if total.total() else {}  # AutoGen gives zeros where a server gave no count


class _Watched:
    """Stands in for a model client in one agent of one episode."""

    def __init__(self, client: ChatCompletionClient, caller: str, calls: list[Call]) -> None:
        self._watched = client
        self._caller = caller
        self._calls = calls

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_watched"), name)

    async def create(self, *arguments: Any, **options: Any) -> CreateResult | None:
        self._calls.append(call := Call(self._caller))
        with call.heard_out():
            call.finish(await _overheard(self._watched, call).create(*arguments, **options))
        return call.result

    async def create_stream(self, *arguments: Any, **options: Any) -> AsyncIterator[Any]:
        self._calls.append(call := Call(self._caller))
        with call.heard_out():
            async for part in _overheard(self._watched, call).create_stream(*arguments, **options):
                if isinstance(part, CreateResult):
                    call.finish(part)
                else:
                    yield part
        if call.result:
            yield call.result


def _overheard(client: Any, call: Call) -> Any:
    """A proxy of an OpenAI client, which shows `call` the server's own response.

    AutoGen drops the model's name and the total of tokens from it, and most finish reasons.
    """
    module = sys.modules.get("autogen_ext.models.openai")
    if not (module and isinstance(client, module.BaseOpenAIChatCompletionClient)):
        return client

    async def chunks(stream: Any, options: dict[str, Any]) -> AsyncIterator[Any]:
        try:
            async for chunk in stream:
                call.hear(chunk)
                yield chunk
        except openai.APIError as error:
            call.failure = failure(200, error.body or error.message, options)
            raise

    def failure(status: int, said: Any, options: dict[str, Any]) -> Exception:
        secrets, server = {sdk.api_key}, f"the server at {call.served['server']}"
        return meaning(
            status, said, {}, server, options["model"], lambda text: cleaned(text, secrets)
        )

    def heard(request: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        async def send(**options: Any) -> Any:
            for made in (c for sent in options["messages"] for c in sent.get("tool_calls") or ()):
                if not has_json_arguments(made):  # a server may refuse a history with broken JSON
                    made["function"]["arguments"] = "{}"
            try:
                response = await request(**options)
            except openai.APIStatusError as error:
                call.failure = failure(error.status_code, error.body or error.message, options)
                raise
            if (said := getattr(response, "error", None)) and not response.choices:
                call.failure = failure(200, said, options)
                raise call.failure
            if options.get("stream"):
                return chunks(response, options)
            call.hear(response)
            return response

        return send

    sdk = client._client
    call.served["server"] = public_address(str(sdk.base_url))
    proxy: Any = object.__new__(_proxy_class(client.__class__))
    proxy.__dict__ = vars(client)  # so that the user's client still adds up its own usage
    proxy._client = own = sdk.copy()
    own.chat.completions.create = heard(sdk.chat.completions.create)
    own.beta.chat.completions.parse = heard(sdk.beta.chat.completions.parse)
    return proxy


@cache
def _proxy_class(kind: type) -> type:
    """A slot keeps `_client` out of the `__dict__` that the proxies share."""
    return type(kind.__name__, (kind,), {"__slots__": ("_client",)})
