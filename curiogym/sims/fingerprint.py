"""Telling one version of the user's code from another, so that a run never mixes the two.

In doubt, two versions count as different: the user can say that they are the same.
"""

import hashlib
from typing import Any, TypedDict

from curiogym.agents.bindings import Walk
from curiogym.sims.plan import digest
from curiogym.sims.sources import sources


class Fingerprint(TypedDict):
    """`values` has a digest from before playing and, if playing changed it, one from after."""

    source: str
    values: list[str]


def fingerprint(code: Any) -> Fingerprint:
    """Digests of the source of a function, class or object, and of all that it is bound to."""
    walk = Walk(code)
    values = hashlib.sha256()
    for _, text in walk.described():
        values.update(f"{len(text)}:{text}".encode(errors="backslashreplace"))
    source = digest(sources(walk.names_by_file, walk.is_own))
    return {"source": f"{source:012x}", "values": [values.hexdigest()[:12]]}


def differ(old: Any, new: Any) -> bool:
    """Whether code has changed. What it did to its own state while playing is no change."""
    if not (old and new and "source" in old and "source" in new):
        return bool(old != new)
    return bool(old["source"] != new["source"] or set(old["values"]).isdisjoint(new["values"]))


def followed_by(first: Fingerprint, later: Fingerprint) -> Fingerprint:
    """The fingerprint of code that was `first` when a folder met it, and has become `later`."""
    return {**first, "values": list(dict.fromkeys([first["values"][0], later["values"][-1]]))}
