"""`openai:`, `vllm:` and `llamacpp:`: a model behind an OpenAI-compatible server."""

import json
import os
import re
from contextlib import nullcontext
from typing import Any, ClassVar
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from curiogym.agents.base import ModelAgent, Players, Resources, public_address, without_system_role
from curiogym.agents.endpoint import TEMPLATE_COMPLAINT, Endpoint, RejectedError
from curiogym.envs.reader import split_reasoning
from curiogym.envs.study import Study
from curiogym.envs.turn import Reply, Turn, token_counts
from curiogym.errors import EpisodeError, InputError

OPENAI_URL = "https://api.openai.com/v1"
TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long", re.I)
SETTINGS = (
    "temperature",
    "top_p",
    "response_format",
    "json_schema",
    "grammar",
    "structured_outputs",
)


class OpenAIAgent(ModelAgent):
    """Any OpenAI-compatible server. `choice` mode asks for JSON whose schema lists the labels.

    With no `base_url` it follows `OPENAI_BASE_URL` and `OPENAI_API_KEY`. A `base_url` receives
    only the key in the variable that `api_key_env` names.
    """

    operational = ModelAgent.operational | frozenset({"api_key_env", "retries"})
    default_url: ClassVar[str] = OPENAI_URL

    base_url: str | None = None
    api_key_env: str | None = None
    retries: int = Field(10, ge=0, le=100)

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        parts = urlsplit(url or OPENAI_URL)
        if "@" in parts.netloc or parts.query:
            raise ValueError("it may hold no password or query; name the key with api_key_env")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("write it as http://HOST:PORT/v1 or https://HOST/v1")
        return url

    def address(self) -> tuple[str, str | None]:
        """The server's URL, and the key that it may be sent."""
        url = self.base_url or os.environ.get("OPENAI_BASE_URL") or self.default_url
        if self.api_key_env:
            # The message leaves the name out, in case a key was pasted in its place.
            if not (key := os.environ.get(self.api_key_env, "").strip()):
                raise InputError(f"{self.model}: the variable that api_key_env names is not set")
            return url, key
        if self.base_url or not (os.environ.get("OPENAI_BASE_URL") or url == OPENAI_URL):
            return url, None
        return url, os.environ.get("OPENAI_API_KEY", "").strip() or None

    def server(self) -> str:
        return public_address(self.address()[0])

    def secrets(self) -> set[str]:
        return {key} if (key := self.address()[1]) else set()

    def environment(self) -> set[str]:
        names = set() if self.base_url else {"OPENAI_BASE_URL"}
        key = self.api_key_env or (self.address()[1] and "OPENAI_API_KEY")
        return names | {key} if key else names

    def check(self, study: Study) -> None:
        if self.address() == (OPENAI_URL, None):
            needs = (
                "api_key_env" if self.base_url else "OPENAI_API_KEY or OPENAI_BASE_URL to be set"
            )
            raise InputError(f"{self.model} needs {needs}")

    async def open(self, resources: Resources) -> Players:
        is_default = self.base_url is None and self.api_key_env is None
        connection = (*self.address(), is_default, self.timeout, self.retries)
        endpoint = await resources.once(connection, lambda: Endpoint(*connection, resources))
        quirks: set[str] = set()
        return lambda study: nullcontext(_Chat(self, endpoint, quirks))

    def constraint(self, choices: tuple[str, ...]) -> dict[str, Any]:
        """The part of a request that confines the reply to the labels."""
        schema = {
            "type": "object",
            "properties": {"answer": {"type": "string", "enum": list(choices)}},
            "required": ["answer"],
            "additionalProperties": False,
        }
        wrapped = {"name": "answer", "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": wrapped}}

    def constrained(self, label: str) -> str:
        """How a label looks under the constraint, white space aside."""
        return json.dumps({"answer": label}, ensure_ascii=False)


class VllmAgent(OpenAIAgent):
    """A vLLM server, by default on its usual port. `choice` mode uses its structured outputs."""

    default_url = "http://127.0.0.1:8000/v1"

    def constraint(self, choices: tuple[str, ...]) -> dict[str, Any]:
        return {"structured_outputs": {"choice": list(choices)}}

    def constrained(self, label: str) -> str:
        return label


class LlamaCppAgent(VllmAgent):
    """`llama-server`, by default on its usual port. `choice` mode sends a grammar."""

    default_url = "http://127.0.0.1:8080/v1"

    def constraint(self, choices: tuple[str, ...]) -> dict[str, Any]:
        labels = (json.dumps(label, ensure_ascii=False) for label in choices)
        return {"grammar": f"root ::= {' | '.join(labels)}"}


class _ContextWatch:
    """Some servers drop old turns in silence. Their count of prompt tokens then stops growing."""

    SMALLEST_CONTEXT = 1500  # tokens; below this, a count that stalls has some other cause
    UNCOUNTED = 600  # characters, more than any template or schema can account for

    def __init__(self) -> None:
        self._first = self._peak = self._characters_at_peak = 0

    def see(self, turn: Turn, tokens: int) -> None:
        characters = sum(len(message["content"]) for message in turn.messages)
        if len(turn.messages) <= 2:
            self._first = tokens
        if tokens > self._peak or len(turn.messages) <= 2:
            self._peak, self._characters_at_peak = tokens, characters
        elif (
            tokens
            and self._peak > max(self._first, self.SMALLEST_CONTEXT)
            and characters - self._characters_at_peak > self.UNCOUNTED
        ):
            raise EpisodeError(
                "the conversation has outgrown the model's context: the server reads no more "
                f"than {self._peak} tokens of it, and drops the rest"
            )


class _Chat:
    """The policy for one episode. `quirks`, shared by all, is what the server has asked for."""

    def __init__(self, agent: OpenAIAgent, endpoint: Endpoint, quirks: set[str]) -> None:
        self._agent = agent
        self._endpoint = endpoint
        self._quirks = quirks
        self._context = _ContextWatch()

    async def __call__(self, turn: Turn) -> Reply:
        seed = int(turn.rng.integers(2**31))
        while True:
            request = self._request(turn, seed)
            try:
                completion = await self._endpoint.complete(request)
                break
            except RejectedError as rejection:
                self._quirks.add(self._quirk(rejection, request))
        reply = _reply(completion)
        try:
            if reply.finish_reason == "content_filter":
                raise EpisodeError("the server's content filter blocked the reply")
            self._context.see(turn, reply.usage.get("prompt_tokens", 0))
        except EpisodeError as error:
            error.usage = reply.usage
            raise
        refused = completion["choices"][0]["message"].get("refusal")
        if self._agent.mode == "choice" and turn.choices and not refused:
            self._unwrap_label(reply, turn.choices)
        return reply

    def _request(self, turn: Turn, seed: int) -> dict[str, Any]:
        agent, quirks = self._agent, self._quirks
        messages = without_system_role(turn.messages) if "no system" in quirks else turn.messages
        limit = "max_completion_tokens" if "max_completion_tokens" in quirks else "max_tokens"
        request = {
            "model": agent.target,
            # Some servers reject an empty message, which is what a silent model leaves behind.
            "messages": [
                each if each["content"] else {**each, "content": "…"} for each in messages
            ],
            "temperature": agent.temperature,
            "top_p": agent.top_p,
            "seed": None if "no seed" in quirks else seed,
            limit: agent.max_tokens,
        }
        if agent.mode == "choice" and turn.choices:
            request |= agent.constraint(turn.choices)
        return {key: value for key, value in request.items() if value is not None}

    def _quirk(self, rejection: RejectedError, request: dict[str, Any]) -> str:
        """Another way to say the same thing. What would change the results is never dropped."""
        complaint = str(rejection)
        if TOO_LONG.search(complaint):
            raise EpisodeError(f"the conversation has outgrown the model's context: {complaint}")
        if "max_tokens" in request and "max_completion_tokens" in complaint:
            return "max_completion_tokens"
        if "seed" in request and re.search(r"\bseed\b", complaint):
            return "no seed"
        has_system = request["messages"][0]["role"] == "system"
        if has_system and (TEMPLATE_COMPLAINT.search(complaint) or "system" in complaint.lower()):
            return "no system"
        for setting in SETTINGS:
            if setting in complaint and setting in json.dumps({**request, "messages": None}):
                option = setting if setting in ("temperature", "top_p") else "mode: choice"
                raise InputError(f"{self._agent.model} does not take this {option}: {complaint}")
        raise rejection

    def _unwrap_label(self, reply: Reply, choices: tuple[str, ...]) -> None:
        said, reasoning = split_reasoning(reply.text)
        written = "".join(said.split())
        forms = {"".join(self._agent.constrained(label).split()): label for label in choices}
        if written in forms:
            reply.text, reply.reasoning = forms[written], reply.reasoning or reasoning
        elif reply.finish_reason == "length" and any(form.startswith(written) for form in forms):
            reply.text, reply.reasoning = "", reply.reasoning or reasoning
        else:
            raise InputError(
                f"the server ignored the choice constraint of {self._agent.model}, and replied "
                f"{said[:60]!r}; use mode text, or the kind of agent that is made for this server"
            )


def _reply(completion: dict[str, Any]) -> Reply:
    choice = completion["choices"][0]
    message = choice["message"]
    content = message.get("content") or message.get("refusal") or ""
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    if isinstance(content, list):  # typed parts, of which only the text ones are the answer
        thoughts = [part for part in content if part.get("type") != "text"]
        reasoning = reasoning or (json.dumps(thoughts, ensure_ascii=False) if thoughts else "")
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    usage = token_counts(completion["usage"]) if isinstance(completion.get("usage"), dict) else {}
    return Reply(
        text=content,
        reasoning=str(reasoning),
        tool_calls=message.get("tool_calls") or [],
        finish_reason=choice.get("finish_reason"),
        usage={key: usage[key] for key in ("prompt_tokens", "completion_tokens") if usage.get(key)},
    )
