"""Keeping keys out of everything that is stored or printed."""

import json
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

SHORTEST = 12  # a stand-in such as "EMPTY" is no secret, and could be part of an answer
TELLING = 20  # characters: a key that was cut short is still known by so many
SECRET_NAME = re.compile(
    r"(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|(?<![A-Z])(?:AUTH|PASS|PAT))S?(?![A-Z])", re.I
)
# Any other variable, such as SORT_KEY or EOS_TOKEN, may just as well hold an ordinary name.
SURELY_SECRET_NAME = re.compile(r"API|ACCESS|AUTH|SECRET|PASS|PRIVATE|CREDENTIAL", re.I)
# No path, plain word or number.
SECRET_VALUE = re.compile(r"(?![/~])(?=.*[A-Za-z])(?=.*(?:[\d_-]|[a-z][A-Z]))\S+")
ORDINARY_NAME = re.compile(r"[a-z]{3,}(?:[_-](?:[a-z]{1,15}|\d{1,2}))+")
KNOWN_STARTS = ("sk-", "hf_", "gsk_", "AIza", "Bearer ")
KNOWN_SHAPES = (
    r"\b(?:sk-[\w-]{20,}|(?:hf|gsk)_[A-Za-z\d]{30,}|AIza[\w-]{35})|(?<=Bearer )[\w.~+/=-]{20,}"
)
VARIABLE = re.compile(r"\$\{(\w+)\}")  # in a header, it stands for the variable's value
SECRET_OPTION = re.compile(
    r"extra_headers\..*(auth|key|token|secret|cookie|pass|credential|signature)"
    r"|extra_body.*\.((\w*[_-])?(api[_-]?key|secret|password|access_token)|key|token|authorization)$"
    r"|\.params\..*(api[_-]?key|password|(access|auth|api)[_-]?token|authorization)$",
    re.IGNORECASE,
)
# Any other option, such as `key` or `eos_token`, is a secret only if its value looks like one too.
MAYBE_SECRET_OPTION = re.compile(rf"{SECRET_NAME.pattern}[\d_]*(\.|$)", re.IGNORECASE)
KEY_LIKE = re.compile(rf"(?!.*\.\w{{1,11}}$)[\w.~+/=:-]{{{SHORTEST},}}")  # and is no file's name
IN_A_URL = re.compile(
    r"(://[^/@:\s]*:(?=[^/@\s]+@)|[?&][\w-]*(?:key|token|secret|password|sig|signature)=)([^@&\s]+)",
    re.IGNORECASE,
)
RANDOM_LOOKING = re.compile(r"^(Bearer|Basic) |(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}")
_MAY_HIDE_A_KEY = re.compile(r"\\(?:u00[2-7]|/)|%[2-7][\dA-Fa-f]")


class Redactor:
    """Blanks out `keys`, and the values of environment variables that look like keys."""

    def __init__(self, keys: Iterable[str] = (), environment: bool = True) -> None:
        names = {
            part: name
            for name, value in (os.environ.items() if environment else ())
            if SECRET_NAME.search(name)
            for part in re.split(r"[,\s]+", value)
            if SECRET_VALUE.fullmatch(part)
        }
        names |= dict.fromkeys(keys, "key")
        secrets = sorted(
            (secret for secret in names if len(secret) >= SHORTEST), key=len, reverse=True
        )
        heads = [secret[:TELLING] for secret in secrets]
        self._marks = {*heads, *(json.dumps(head)[1:-1] for head in heads), *KNOWN_STARTS}
        self._names = [*(names[secret] for secret in secrets), "key"]
        forms = [*map(_any_spelling, secrets), KNOWN_SHAPES]
        self._pattern = re.compile("|".join(f"({form})" for form in forms))
        self._doubtful = {
            name for name in self._names if name != "key" and not SURELY_SECRET_NAME.search(name)
        }

    def __call__(self, value: Any) -> Any:
        """Text, or JSON data, without the keys. The names of fields are left alone."""
        if isinstance(value, dict):
            return {field: self(item) for field, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        return self._pattern.sub(self._blank, value) if self.may_find(value) else value

    def may_find(self, text: object) -> bool:
        """A quick look, which never misses a key in text or in its JSON."""
        return isinstance(text, str) and (
            any(mark in text for mark in self._marks) or bool(_MAY_HIDE_A_KEY.search(text))
        )

    def _blank(self, match: re.Match[str]) -> str:
        name = self._names[(match.lastindex or 0) - 1]
        is_label = name in self._doubtful and ORDINARY_NAME.fullmatch(match.string)
        return match[0] if is_label else f"[{name}]"


def public_options(options: Any) -> Any:
    """Options as a folder may hold them, with no secret in any of them."""
    return Redactor(secrets_among(options))(_map_secrets(options, "", lambda secret: "[secret]"))


def secrets_among(options: Any) -> set[str]:
    """The secrets that `public_options` leaves out, less any word such as "Bearer"."""
    found: dict[str, str] = {}
    _map_secrets(options, "", lambda secret: found.setdefault(secret, secret))
    return {words[-1] for secret in found if (words := secret.split())}


def is_credential(header: str, value: str) -> bool:
    """Whether a header only says who is asking, so that a new value changes no result."""
    return bool(
        SECRET_OPTION.search(f"extra_headers.{header}") or value.startswith(("Bearer ", "Basic "))
    )


def _map_secrets(value: Any, path: str, replace: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _map_secrets(item, f"{path}.{key}", replace) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_secrets(item, path, replace) for item in value]
    if not isinstance(value, str):
        return value
    if "extra_headers." in path:
        is_secret = RANDOM_LOOKING.search(value) or SECRET_OPTION.search(path)
        return replace(value) if is_secret and not VARIABLE.search(value) else value
    is_key_like = all(shape.fullmatch(value) for shape in (KEY_LIKE, SECRET_VALUE))
    is_key_like = is_key_like and not ORDINARY_NAME.fullmatch(value)
    if SECRET_OPTION.search(path) or (is_key_like and MAYBE_SECRET_OPTION.search(path)):
        return replace(value)
    return IN_A_URL.sub(lambda match: match[1] + replace(match[2]), value)


def _any_spelling(secret: str) -> str:
    """A pattern for a secret as it is, with JSON's or a URL's escapes, or cut short."""
    forms = [
        rf"(?:\\{{0,8}}{re.escape(character)}|(?i:\\{{1,8}}u{ord(character):04x}|%{ord(character):02x}))"
        for character in secret
    ]
    head, rest = "".join(forms[:TELLING]), "".join(forms[TELLING:])
    return rf"{head}(?:{rest}|[\w\\%/+=-]*)" if rest else head
