"""Talking to an OpenAI-compatible server, with one retry policy."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import urlsplit

import openai

from curiogym.agents.base import Resources, public_address
from curiogym.agents.servers.failures import (
    TransientError,
    cleaned,
    is_malformed,
    meaning,
    only_streams,
)
from curiogym.errors import EpisodeError, RunStoppedError
from curiogym.redaction import Redactor

LONGEST_WAIT = 120.0  # seconds
TRIES_TO_CONNECT = 4  # for a server that has never answered, whose address is probably wrong
SERVERS_FAULT = ("error", "abort", "aborted", "insufficient_system_resource")  # finish reasons
Answer = TypeVar("Answer")


class Connection(NamedTuple):
    """Agents with the same one share a client. Only the default gets the account's own headers."""

    url: str
    key: str | None
    headers: tuple[tuple[str, str], ...]
    secrets: frozenset[str]
    is_default: bool
    timeout: float
    retries: int


class Retries:
    """The retry policy for one server."""

    def __init__(self, name: str, most: int, resources: Resources) -> None:
        self._name, self._most, self._resources = name, most, resources
        self.answers = 0

    async def answer(self, ask: Callable[[], Awaitable[Answer]]) -> Answer:
        """What `ask` gives, after as many tries as it takes, within bounds."""
        answers_before = self.answers
        for tries in count(1):
            try:
                await self._resources.pace()
                answer = await ask()
                break
            except TransientError as failure:
                if self._is_hopeless(failure, tries):
                    # If nothing else got through meanwhile, the other episodes would fail too.
                    kind = EpisodeError if self.answers > answers_before else RunStoppedError
                    raise kind(f"gave up on {self._name}: {failure}") from None
                self._resources.on_retry(str(failure))
                await asyncio.sleep(max(failure.retry_after, backoff(tries)))
        self.answers += 1
        return answer

    def _is_hopeless(self, failure: TransientError, tries: int) -> bool:
        never_reached = failure.unreachable and self.answers == 0
        return (
            tries > self._most
            or failure.retry_after > LONGEST_WAIT
            or (never_reached and tries >= TRIES_TO_CONNECT)
        )


class Endpoint:
    """Chat completions from one server. Nothing that leaves here holds its keys."""

    def __init__(self, connection: Connection, resources: Resources) -> None:
        self.address = public_address(connection.url)
        self._connection = connection
        self._redact = Redactor(connection.secrets, environment=False)
        self._turnstile = asyncio.Semaphore(4)
        parts = urlsplit(connection.url)
        self._name = f"the server at {parts.netloc.rpartition('@')[2]}"
        self._retries = Retries(self._name, connection.retries, resources)
        self._url = parts._replace(path=f"{parts.path.rstrip('/')}/chat/completions").geturl()
        # The SDK's HTTP client alone: its other layers take a third of the time of a request.
        self._client = openai.DefaultAioHttpClient(timeout=openai.Timeout(None, connect=10))
        self._client.headers.update(
            {
                "Content-Type": "application/json",
                "Authorization": f"Bearer {connection.key or 'none'}",
            }
        )
        if connection.is_default:
            account = openai.AsyncOpenAI(api_key="none", http_client=self._client).default_headers
            self._client.headers.update({k: v for k, v in account.items() if isinstance(v, str)})
        if connection.key and "api-version=" in parts.query:  # Azure's older URLs
            self._client.headers["api-key"] = connection.key
        self._client.headers.update(dict(connection.headers))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._client.aclose()

    async def complete(self, request: dict[str, Any]) -> dict[str, Any]:
        """A completion that has a choice."""
        return await self._retries.answer(lambda: self._post(request))

    async def _post(self, request: dict[str, Any]) -> dict[str, Any]:
        model = request["model"]
        # A few at a time, so that they are on their way while the next are built. Otherwise all
        # episodes move in step, and the server idles while their requests are made.
        async with self._turnstile:
            await asyncio.sleep(0)
        content = json.dumps(request).encode()
        try:
            # The client's own limit is for each read, which a server that drips bytes never meets.
            async with asyncio.timeout(self._connection.timeout):
                response = await self._client.post(self._url, content=content)
        except TimeoutError:
            raise TransientError("it timed out") from None
        except Exception as error:  # of two libraries, with no common base
            cause, unreachable = self._clean(str(error)), "Connect" in type(error).__name__
            raise TransientError(f"no connection ({cause})", unreachable=unreachable) from None
        if not response.is_success:
            said = response.text.strip() or response.reason_phrase
            with suppress(ValueError):
                said = response.json()
            raise meaning(
                response.status_code, said, response.headers, self._name, model, self._clean
            )
        return self._completion(response.content, model)

    def _completion(self, body: bytes, model: str) -> dict[str, Any]:
        """A 200 may hold an error, an interrupted reply, or nothing."""
        if b"\ndata:" in b"\n" + body:
            raise only_streams(model, "it sent events")
        try:
            completion = json.loads(body)
            completion = dict(completion[0] if isinstance(completion, list) else completion)
            choice = dict((completion.get("choices") or [{}])[0])
        except (ValueError, LookupError, TypeError):
            completion = choice = {}
        if not is_malformed(choice):  # which is the model's doing, and no fault
            if error := choice.get("error") or (not choice and completion.get("error")):
                raise meaning(200, error, {}, self._name, model, self._clean)
            if (reason := choice.get("finish_reason")) in SERVERS_FAULT:
                raise TransientError(f"it interrupted its reply, with {reason!r}")
            if not isinstance(choice.get("message"), dict) and reason in (None, "stop"):
                raise TransientError("its reply had no choices")
        # Now, before another seat can see it.
        choice["message"] = self._redact(choice.get("message") or {})
        return {**completion, "choices": [choice]}

    def _clean(self, text: str) -> str:
        return cleaned(text, self._connection.secrets)


def backoff(tries: int) -> float:
    """Seconds to wait after so many tries."""
    return min(0.25 * 2.0 ** (tries - 1), 30) * random.uniform(0.5, 1)
