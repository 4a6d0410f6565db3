"""The options of an agent on a server."""

import hashlib
import json
import os
import re
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from curiogym.agents.base import ModelAgent, public_address
from curiogym.envs.core.study import Study
from curiogym.errors import InputError
from curiogym.redaction import VARIABLE, is_credential, public_options

OPENAI_URL = "https://api.openai.com/v1"
OURS_TO_SET = ("model", "messages", "stream", "n")
SETTINGS = ("temperature", "top_p", "max_tokens", "reasoning_effort")
HEADER_NAME, HEADER_VALUE = re.compile(r"[\w-]+", re.ASCII), re.compile(r"[ -~]*")


class RemoteAgent(ModelAgent):
    """A model that is reached through requests."""

    operational = ModelAgent.operational | frozenset({"api_key_env", "retries"})

    base_url: str | None = None
    api_key_env: str | None = None
    retries: int = Field(10, ge=0, le=100)
    reasoning_effort: str | None = None

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        parts = urlsplit(url or OPENAI_URL)
        if "@" in parts.netloc or not re.fullmatch(r"(api-version=[\w.-]+)?", parts.query):
            raise ValueError(
                "it may hold no password, and no query but api-version; "
                "name the key with api_key_env"
            )
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("write it as http://HOST:PORT/v1 or https://HOST/v1")
        return url

    def named_key(self) -> str | None:
        key = os.environ.get(self.api_key_env, "").strip() if self.api_key_env else None
        if key == "":  # the message leaves the name out, in case a key was pasted in its place
            raise InputError(f"{self.model}: the variable that api_key_env names is not set")
        return key

    def settings(self) -> dict[str, Any]:
        """The fields of every request that come from the options. `None` leaves one out."""
        return {name: getattr(self, name) for name in SETTINGS}


class ServerOptions(RemoteAgent):
    """Where an OpenAI-compatible server is, and what each request to it holds."""

    default_url: ClassVar[str] = OPENAI_URL

    logprobs: bool = False
    system_as_user: bool = False
    extra_body: dict[str, JsonValue] = Field({}, validate_default=True)
    extra_headers: dict[str, str] = {}

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        own = [name for name in SETTINGS if getattr(self, name) is not None]
        own += list(self.constraint(())) if self.mode == "choice" else []
        own += ["tools"] if self.mode == "tools" else []
        for name in self.extra_body.keys() & {*OURS_TO_SET, "logprobs", *own}:
            raise ValueError(f"extra_body.{name} is set by curiogym or by another option")
        if "claude" in self.target.lower() and (self.temperature or 0) > 1:
            raise ValueError("a temperature over 1 would not be used: Anthropic's API caps it")
        if self.reasoning_effort and urlsplit(self.base_url or "").hostname == "api.anthropic.com":
            raise ValueError("this API ignores reasoning_effort; use extra_body.thinking")
        return self

    def address(self) -> tuple[str, str | None]:
        """The server's URL, and the key that it may be sent."""
        url = self.base_url or os.environ.get("OPENAI_BASE_URL") or self.default_url
        if key := self.named_key():
            return url, key
        if self.base_url or not (os.environ.get("OPENAI_BASE_URL") or url == OPENAI_URL):
            return url, None
        return url, os.environ.get("OPENAI_API_KEY", "").strip() or None

    def headers(self) -> dict[str, str]:
        """`extra_headers`, with each ${NAME} read from the environment."""
        if unset := [name for name in self._header_variables() if not os.environ.get(name)]:
            raise InputError(f"{self.model}: extra_headers needs {unset[0]}, which is not set")
        headers = {
            name: VARIABLE.sub(lambda match: os.environ[match[1]], value).strip()
            for name, value in self.extra_headers.items()
        }
        for name, value in headers.items():
            if not (HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(value)):
                raise InputError(f"{self.model}: the header {name!r} must be one line of ASCII")
        return headers

    def server(self) -> str:
        """A header that is not on record may choose the model, unless it is plainly a key."""
        recorded = public_options({"extra_headers": self.extra_headers})["extra_headers"]
        hidden = sorted(
            (name.lower(), value)
            for name, value in self.headers().items()
            if value != recorded[name].strip() and not is_credential(name, value)
        )
        mark = hashlib.sha256(json.dumps(hidden).encode()).hexdigest()[:6]
        return public_address(self.address()[0]) + f" (headers {mark})" * bool(hidden)

    def secrets(self) -> set[str]:
        variables = {os.environ[name].strip() for name in self._header_variables()}
        return {self.address()[1] or "", *variables, *super().secrets()} - {""}

    def environment(self) -> set[str]:
        names = self._header_variables() | (set() if self.base_url else {"OPENAI_BASE_URL"})
        key = self.api_key_env or (self.address()[1] and "OPENAI_API_KEY")
        return names | {key} if key else names

    def check(self, study: Study) -> None:
        if not self.headers() and self.address() == (OPENAI_URL, None):
            needs = (
                "api_key_env" if self.base_url else "OPENAI_API_KEY or OPENAI_BASE_URL to be set"
            )
            raise InputError(f"{self.model} needs {needs}")

    def settings(self) -> dict[str, Any]:
        return super().settings() | self.extra_body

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

    def _header_variables(self) -> set[str]:
        return {name for value in self.extra_headers.values() for name in VARIABLE.findall(value)}
