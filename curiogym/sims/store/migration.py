"""Bringing the run.json of an earlier format up to today's. Episodes need no change."""

from functools import cache
from pathlib import Path
from typing import Any

from curiogym.files.yaml_files import read_yaml
from curiogym.redaction import public_options

Stored = dict[str, Any]


def migrated(stored: Stored) -> Stored:
    for step in STEPS[stored["format"] - 1 :]:
        stored = step(stored)
    return stored | {"format": FORMAT}


def _from_format_1(stored: Stored) -> Stored:
    former = _facts()["format 1"]
    for study in stored["studies"].values():
        study["is_self_report"] = study["analysis"] in former["self-reports"]
        study["analysis"] = former["analyses"].get(study["analysis"])
        study.setdefault("partners", {})
    return stored


def _from_format_2(stored: Stored) -> Stored:
    """Its measures name no stimuli and no kind, and its options may hold a key."""
    studies = stored["studies"].values()
    for study in studies:
        study["options"] = _facts()["options"].get(study["name"], {}) | study["options"]
        for measure in study["measures"]:
            known = study["options"] | measure | {"study": study["name"]}
            rules = (rule for rule in _facts()["format 2"] if rule["if"].items() <= known.items())
            measure |= next((rule["then"] for rule in rules), {})
    partners = [partner for study in studies for partner in study["partners"].values()]
    for spec in (*studies, *partners, *stored["agents"].values()):
        spec |= {
            part: public_options(spec[part]) for part in ("options", "factors") if part in spec
        }
    return stored | {"config": public_options(stored["config"])}


@cache
def _facts() -> Stored:
    return read_yaml(Path(__file__).with_suffix(".yaml"))


STEPS = (_from_format_1, _from_format_2)
FORMAT = len(STEPS) + 1
