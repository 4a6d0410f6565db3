"""Talking to an OpenAI-compatible server: one retry policy, and what each failure means."""

import asyncio
import json
import random
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self

import openai
import tenacity

from curiogym.agents.base import Resources
from curiogym.errors import EpisodeError, InputError, RunStoppedError
from curiogym.redaction import Redactor

LONGEST_WAIT = 120.0  # seconds
TRIES_TO_CONNECT = 4  # for a server that has never answered, whose address is probably wrong
SPENT_QUOTA = re.compile(
    r"insufficient_quota|exceeded your current quota|billing_hard_limit|credit balance", re.I
)
# A chat template's complaint is the request's fault, though llama-server sends it as a 500.
TEMPLATE_COMPLAINT = re.compile(r"system (role|message)|roles must alternate", re.I)


class RejectedError(EpisodeError):
    """The server will not take this request as it is."""


class _PassingError(Exception):
    """A failure that another try may mend."""

    def __init__(self, reason: str, retry_after: float = 0.0, unreachable: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.unreachable = unreachable


class Endpoint:
    """Chat completions from one server. No error that leaves here holds the key."""

    def __init__(
        self,
        url: str,
        key: str | None,
        is_default: bool,
        timeout: float,
        retries: int,
        resources: Resources,
    ) -> None:
        """Only the default server gets the account headers that are in the environment."""
        self._key = key
        self._redact = Redactor([key] if key else [], environment=False)
        self._timeout = timeout
        self._retries = retries
        self._resources = resources
        self._answers = 0
        self._turnstile = asyncio.Semaphore(4)
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=key or "none",
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
            http_client=openai.DefaultAioHttpClient(),
        )
        if not is_default:
            self._client.organization = self._client.project = None
            self._client._custom_headers = {}
        base = self._client.base_url
        self._url = str(base.join("chat/completions"))
        self._name = f"the server at {base.host}" + (f":{base.port}" if base.port else "")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._client.close()

    async def complete(self, request: dict[str, Any]) -> dict[str, Any]:
        """A completion that has a choice, after as many tries as it takes, within bounds."""
        answers_before = self._answers
        try:
            try:
                completion = await self._post(request)
            except _PassingError as failure:
                completion = await self._retry(request, failure)
        except _PassingError as error:
            # If nothing else got through meanwhile, the other episodes would only fail too.
            alone = self._answers > answers_before
            kind = EpisodeError if alone else RunStoppedError
            raise kind(f"gave up on {self._name}: {error}") from None
        self._answers += 1
        return completion

    async def _retry(self, request: dict[str, Any], first: _PassingError) -> dict[str, Any]:
        """Tenacity takes over only after a failure: it costs a tenth of a request's time."""
        failures = [first]

        async def attempt() -> dict[str, Any]:
            if failures:
                raise failures.pop()
            return await self._post(request)

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            stop=self._should_stop,
            wait=_wait,
            before_sleep=lambda state: self._resources.on_retry(str(_failure(state))),
            reraise=True,
        )
        return await retrying(attempt)

    def _should_stop(self, state: tenacity.RetryCallState) -> bool:
        failure = _failure(state)
        never_reached = failure.unreachable and self._answers == 0
        return (
            state.attempt_number > self._retries
            or failure.retry_after > LONGEST_WAIT
            or (never_reached and state.attempt_number >= TRIES_TO_CONNECT)
        )

    async def _post(self, request: dict[str, Any]) -> dict[str, Any]:
        await self._resources.pace()
        # A few at a time, so that they are on their way while the next are built. Otherwise all
        # episodes move in step, and the server idles while their requests are made.
        async with self._turnstile:
            await asyncio.sleep(0)
        try:
            # `post` skips the SDK's walk over every message, which would halve the request rate.
            # A whole URL and ready-made bytes spare it more still.
            content = json.dumps(request).encode()
            # The SDK's own limit is for each read, which a server that drips bytes never meets.
            async with asyncio.timeout(self._timeout):
                body = await self._client.post(self._url, cast_to=bytes, content=content)
        except openai.APIStatusError as error:
            raise self._meaning(error, request["model"]) from None
        except (openai.APITimeoutError, TimeoutError):
            raise _PassingError("it timed out") from None
        except openai.APIConnectionError as error:
            cause = self._clean(str(error.__cause__ or error))
            unreachable = "Connect" in type(error.__cause__).__name__
            raise _PassingError(f"no connection ({cause})", unreachable=unreachable) from None
        try:
            completion: dict[str, Any] = json.loads(body)
            choice = completion["choices"][0]
            answered = isinstance(choice["message"], dict)
        except (ValueError, LookupError, TypeError):
            answered = False
        if not answered or choice.get("finish_reason") in ("error", "abort"):
            raise _PassingError("its reply had no choices")
        choice["message"] = self._redact(choice["message"])  # before another seat can see it
        return completion

    def _meaning(self, error: openai.APIStatusError, model: str) -> Exception:
        status = error.status_code
        detail = error.body.get("message") if isinstance(error.body, dict) else None
        said = f"HTTP {status}: {self._clean(str(detail or error.body or error.message))}"
        if status == 402 or SPENT_QUOTA.search(str(error.body)):
            return RunStoppedError(f"the quota on {self._name} is spent ({said})")
        if status in (401, 403):
            # Its message may quote part of the key, so it is left out.
            problem = "refused the key" if self._key else "wants a key, and none was given"
            return InputError(f"{self._name} {problem} (HTTP {status})")
        if status in (404, 405) or error.code == "model_not_found":
            return InputError(f"{self._name} has no model {model!r}, or the URL is wrong ({said})")
        if (status in (408, 409, 429) or status >= 500) and not TEMPLATE_COMPLAINT.search(said):
            return _PassingError(said, _retry_after(error.response.headers))
        return RejectedError(f"{self._name} rejected the request ({said})")

    def _clean(self, text: str) -> str:
        return " ".join(self._redact(text).split())[:500]


def _failure(state: tenacity.RetryCallState) -> _PassingError:
    failure = state.outcome.exception() if state.outcome else None
    assert isinstance(failure, _PassingError)
    return failure


def _wait(state: tenacity.RetryCallState) -> float:
    backoff = min(0.25 * 2.0 ** (state.attempt_number - 1), 30) * random.uniform(0.5, 1)
    return max(_failure(state).retry_after, backoff)


def _retry_after(headers: Any) -> float:
    value = headers.get("retry-after", "0")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0.0
