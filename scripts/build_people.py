"""Compute the human figures that ship with fishing, observe-or-bet or blicket.

    python scripts/build_people.py FILE ...

Each study's page says where its files are. Their columns say which study they belong to.
"""

import json
import sys
import tempfile
from pathlib import Path

import curiogym
from curiogym.analysis.studies.observe_or_bet.section import look_curve

ENVS = Path(__file__).parents[1] / "curiogym" / "envs"
NAMES = {
    "observe-or-bet": ["adults, first game", "adults, all games"],
    "blicket": ["adults"],
}


def figures(group):
    scores = {
        name: {end: round(getattr(estimate, end), 6) for end in ("value", "low", "high")}
        | {"n": estimate.clusters}
        for name, (estimate, *_) in group.scores.items()
        if estimate.low is not None and not group.measures[name].at_worst
    }
    found = {"digest": group.study_spec.imported, "scores": scores}
    if group.study == "observe-or-bet":
        found["look_curve"] = look_curve(group).round(4).tolist()
    return found


def people_json(files):
    """The study that the files are of, and the text of its people.json."""
    with tempfile.TemporaryDirectory() as folder:
        ((study, groups),) = curiogym.import_people(*files, out=folder).by_study.items()
        names = NAMES.get(study, [group.agent for group in groups])
        lines = [
            f"{json.dumps(name)}: {json.dumps(figures(group))}"
            for name, group in zip(names, groups, strict=True)
        ]
    return study, "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    study, text = people_json(sys.argv[1:])
    (ENVS / study.replace("-", "_") / "people.json").write_text(text, encoding="utf-8")
