"""What the tests share, beyond fixtures."""

import json
import os
import shutil
from pathlib import Path

import pytest

import curiogym

ROOT = Path(__file__).parents[2]


def need(found, what):
    """Skip where a program or file is not installed. CI, which installs them all, fails instead."""
    if not found:
        (pytest.fail if os.environ.get("CURIOGYM_NO_SKIPS") else pytest.skip)(f"no {what}")
    return found


def program(name):
    return need(shutil.which(name), name)


def episodes(folder):
    """A run folder's episodes by id, without their times. No id may be there twice."""
    records = [json.loads(line) for line in (folder / "episodes.jsonl").read_bytes().splitlines()]
    by_id = {record["id"]: {**record, "time": None} for record in records}
    assert len(by_id) == len(records)
    return by_id


def play(out, studies, agents, **options):
    """Play a run and load it, without the report, which takes longer than most tests."""
    from curiogym.sims.config.plan import make_plan
    from curiogym.sims.config.run_config import resolve_config
    from curiogym.sims.run.progress import Progress
    from curiogym.sims.run.runner import play_missing
    from curiogym.sims.store.describing import describe_run
    from curiogym.sims.store.folder import RunFolder
    from curiogym.sims.store.reuse import EarlierRun

    ray, same_policy = options.pop("ray", None), options.pop("same_policy", False)
    earlier = EarlierRun(options.pop("reuse")) if "reuse" in options else None
    config = resolve_config(({"repeats": 1} if studies else {}) | options, studies, agents)
    cells = make_plan(config)
    with RunFolder(out, describe_run(config, cells), same_policy) as folder:
        play_missing(config, cells, folder, Progress(quiet=True), ray, earlier)
    return curiogym.load(out)


def value(results, measure, agent=None):
    """The one value of a measure in the summary."""
    rows = results.summary[results.summary["measure"] == measure]
    return (rows if agent is None else rows[rows["agent"] == agent])["value"].item()
