"""Bringing the run.json of an earlier format up to today's. Episodes need no change."""

from typing import Any

from curiogym.redaction import public_options

Stored = dict[str, Any]


def migrated(stored: Stored) -> Stored:
    for step in STEPS[stored["format"] - 1 :]:
        stored = step(stored)
    return stored | {"format": FORMAT}


def _from_format_1(stored: Stored) -> Stored:
    analyses = {
        "candy": "candy_machine",
        "questionnaire": "questionnaire",
        "reasoning": "reasoning",
    }
    for study in stored["studies"].values():
        study["is_self_report"] = study["analysis"] == "questionnaire"
        study["analysis"] = analyses.get(study["analysis"])
        study.setdefault("partners", {})
    return stored


def _from_format_2(stored: Stored) -> Stored:
    """Its measures name no stimuli, and its options may hold a key."""
    studies = stored["studies"].values()
    for study in studies:
        for measure in study["measures"]:
            measure |= _sampling(study["name"], study["options"], measure)
    partners = [partner for study in studies for partner in study["partners"].values()]
    for spec in (*studies, *partners, *stored["agents"].values()):
        spec |= {
            part: public_options(spec[part]) for part in ("options", "factors") if part in spec
        }
    return stored | {"config": public_options(stored["config"])}


def _sampling(study: str, options: Stored, measure: Stored) -> Stored:
    """What today's study declares, wherever the old trials have the column for it."""
    if study == "questionnaire":
        unit = "task" if options["context"] == "fresh" else "episode"
        return {"cluster": unit, "stimulus": "item_pair"}
    if study == "missing-letter" and options.get("controls"):
        return {"stimulus": "word"}
    if study == "submarine" and measure["column"] == "selective":
        return {"stimulus": "kind"}
    return {"stimulus": "type"} if study == "social-chat" else {}


STEPS = (_from_format_1, _from_format_2)
FORMAT = len(STEPS) + 1
