"""What a server's error means: try again, fail this episode, or stop the run."""

import json
import re
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from curiogym.errors import EpisodeError, InputError, RunStoppedError
from curiogym.redaction import Redactor

MODERATED = re.compile(
    r"content_filter|invalid_prompt|moderation|flagged|safety system|(content|usage) polic", re.I
)
BAD_KEY = re.compile(r"API_KEY_INVALID|valid API key|API key (not valid|expired)", re.I)
SPENT = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance|(key|budget) limit exceeded"
    r"|\blimit: 0\b|PerDay|per day",
    re.I,
)
# Gemini says this of a minute's limit too, but then with a delay.
QUOTA = re.compile(r"exceeded your current quota", re.I)
DELAY = re.compile(r"(?:retryDelay\W+|retry in )(\d+(?:\.\d+)?)s\b")
TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long", re.I)
OUTPUT_LIMIT = re.compile(r"max_tokens or model output limit was reached", re.I)
NO_SYSTEM = re.compile(
    r"system (role|message|prompt)|support 'system'|roles must alternate|developer instruction",
    re.I,
)
MALFORMED = re.compile(
    r"tool_use_failed|MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL|tool call validation failed"
    r"|failed to call a function|(error parsing|failed to parse) tool call",
    re.I,
)
ECHOES = ("input", "flagged_input")  # these quote the request, whose words say nothing of the error
MASKED_KEY = re.compile(r"[\w-]+(?:\*{3,}|(?<=-)\.{3})[\w-]{2,4}\b")  # as in sk-ab****wxyz


class TransientError(Exception):
    """A failure that another try may mend."""

    def __init__(self, reason: str, retry_after: float = 0.0, unreachable: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.unreachable = unreachable


class RejectedError(EpisodeError):
    """The server will not take this request as it is."""


class OutputLimitError(Exception):
    """The token limit ended the reply, and the server sent an error in its place."""


class MalformedCallError(Exception):
    """The server would not pass on the model's call. The message is what it wrote, if known."""


def is_malformed(choice: Mapping[str, Any]) -> bool:
    """Whether a completion ended on a call that the server could not parse."""
    ends = [choice.get(name) for name in ("finish_reason", "native_finish_reason", "error")]
    return bool(MALFORMED.search(str(ends)))


def only_streams(model: str, said: str) -> InputError:
    return InputError(
        f"the server of {model} only streams its replies; play it as "
        f"inspect:openai-api/NAME/MODEL, with `model_args: {{stream: true}}` ({said})"
    )


def meaning(
    status: int,
    body: Any,
    headers: Mapping[str, str],
    server: str,
    model: str,
    clean: Callable[[str], str],
) -> Exception:
    """The exception for an error's body. Its message keeps the cause, passed through `clean`."""
    error = _without_echoes(_unwrapped(body))
    whole = json.dumps(error)
    said = f"HTTP {status}: {clean(_cause(error))}"
    if status == 200:  # an error inside a reply has a status of its own, or else is the server's
        code = str(error.get("code")) if isinstance(error, dict) else ""
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
        said = f"an error in its reply: {clean(_cause(error))}"
    delay = _retry_after(headers, whole)

    if MALFORMED.search(whole):  # first, since the model's own words could match any other
        written = error.get("failed_generation") if isinstance(error, dict) else None
        return MalformedCallError(written if isinstance(written, str) else "")
    if status == 402 or SPENT.search(whole) or (QUOTA.search(whole) and not delay):
        return RunStoppedError(f"the quota on {server} is spent ({said})")
    if status == 401 or BAD_KEY.search(whole):
        return InputError(f"{server} refused the key, or wants one ({said})")
    if status != 429 and MODERATED.search(whole):
        return EpisodeError(f"the content filter of {server} blocked the request ({said})")
    if status == 403:
        return InputError(f"{server} refused the key for this request ({said})")
    if status in (404, 405) or re.search("model_not_found|Model Not Exist", whole):
        return InputError(f"{server} has no model {model!r}, or the URL is wrong ({said})")
    if OUTPUT_LIMIT.search(whole):
        return OutputLimitError()
    if status != 429 and TOO_LONG.search(whole):
        return EpisodeError(f"the conversation has outgrown the model's context ({said})")
    # A chat template's complaint is the request's fault, though llama-server sends it as a 500.
    is_templates = "Jinja Exception" in whole or NO_SYSTEM.search(whole)
    if (status in (408, 409, 429) or status >= 500) and not is_templates:
        return TransientError(said, delay)
    return RejectedError(f"{server} rejected the request ({said})")


def cleaned(text: str, secrets: Collection[str]) -> str:
    """An error's words on one line, with no key in them, however short or half hidden."""
    text = MASKED_KEY.sub("[key]", Redactor(secrets, environment=False)(text))
    for secret in filter(None, secrets):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", text)
    return " ".join(text.split())[:500]


def _unwrapped(body: Any) -> Any:
    """Gemini sends its error in a list."""
    if isinstance(body, list) and body:
        body = body[0]
    return body["error"] if isinstance(body, dict) and body.get("error") else body


def _without_echoes(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_echoes(item) for key, item in value.items() if key not in ECHOES}
    return [_without_echoes(item) for item in value] if isinstance(value, list) else value


def _cause(error: Any) -> str:
    """An error's own words, with those of the provider behind it if it passes them on."""
    if isinstance(error, str):
        with suppress(ValueError):
            return _cause(_unwrapped(inner)) if (inner := json.loads(error)) != error else error
        return error
    if not isinstance(error, dict) or not error.get("message"):
        return json.dumps(error, ensure_ascii=False)
    metadata = error.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    return ": ".join(_cause(part) for part in (error["message"], raw) if part)


def _retry_after(headers: Mapping[str, str], body: str) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return max(map(float, DELAY.findall(body)), default=0.0)
