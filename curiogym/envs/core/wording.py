"""Wording is data: named sets of phrases, any of which a config can replace."""

import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import yaml

from curiogym.errors import InputError, unknown

Phrases = Mapping[str, Any]
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")

SHARED_PHRASES = {
    "again_choice": "I could not read your answer: {why}. Reply with one of these lines:\n{labels}",
    "again_text": "I could not read your answer: {why}. Please reply again, with your answer only.",
    "end": "That is the end. Thank you!",
}
TOOL_PHRASES = {
    "tools": "End your reply with one call, on a line of its own, to one of these tools:\n{calls}",
    "tools_or_text": "You can use these tools, one call at a time:\n{calls}",
    "again_tools": "I could not use your reply: {why}. Make one call, in this form:\n{calls}",
    "again_tools_or_text": "I could not use your reply: {why}. Use words, or one call:\n{calls}",
}


def read_wordings(module: str) -> dict[str, Phrases]:
    """The wordings in the wording.yaml that lies beside a module of a package."""
    source = files(module.rpartition(".")[0]) / "wording.yaml"
    return dict(yaml.safe_load(source.read_text(encoding="utf-8")))


def choose(wordings: Mapping[str, Phrases], name: str, replacements: Phrases) -> Phrases:
    """The phrases of one wording. It takes what it lacks from "default"."""
    if name not in wordings:
        raise unknown("wording", name, wordings)
    phrases = {**SHARED_PHRASES, **TOOL_PHRASES, **wordings.get("default", {}), **wordings[name]}
    for key, new in replacements.items():
        if key not in phrases:
            raise unknown("phrase", key, phrases)
        old = phrases[key]
        if isinstance(old, str) != isinstance(new, str):
            raise InputError(f"{key!r} must be {'text' if isinstance(old, str) else 'a list'}")
        if isinstance(old, list) and len(old) != len(new):
            raise InputError(f"{key!r} must have {len(old)} entries, not {len(new)}")
        allowed = PLACEHOLDER.findall(str(old))
        for placeholder in PLACEHOLDER.findall(str(new)):
            if placeholder not in allowed:
                raise unknown("placeholder", placeholder, allowed, f"phrase {key!r}")
        phrases[key] = new
    return phrases


def fill(phrase: str, values: Mapping[str, object]) -> str:
    """Fill each `{name}`. Unlike `str.format`, this leaves other braces, such as JSON's, alone."""
    return PLACEHOLDER.sub(lambda found: str(values[found[1]]), phrase) if values else phrase
