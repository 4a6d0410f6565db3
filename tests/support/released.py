"""A released run folder, for tests of its format and not of the prompts that have since changed."""

import json
import shutil

from curiogym.sims.config.plan import make_plan
from curiogym.sims.config.run_config import resolve_config
from curiogym.sims.store.describing import describe_run
from support import ROOT


def format_1_in_todays_words(place):
    """A copy of the folder of format 1 whose submarine was asked as it is now."""
    folder = shutil.copytree(ROOT / "tests" / "data" / "format-1", place)
    config = resolve_config(None, {"submarine": {"sets": 1}}, "first")
    today = describe_run(config, make_plan(config)).studies["submarine"]
    manifest = json.loads((folder / "run.json").read_text())
    manifest["studies"]["submarine"]["materials"] = today.materials
    (folder / "run.json").write_text(json.dumps(manifest))
    then, now = "open, A or B?", r"open? End with the line \"Answer: A\" or \"Answer: B\"."
    lines = (folder / "episodes.jsonl").read_text().replace(then, now)
    (folder / "episodes.jsonl").write_text(lines.replace('"I choose window "', '"Answer: "'))
    return folder
