"""Trait or prompt: the audit and the logit lens."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from curiogym.agents.base import PERSONAS
from curiogym.analysis.report.lens import write_lens
from curiogym.analysis.results import Results
from curiogym.api.reports import Folder
from curiogym.api.runs import run
from curiogym.envs import BUILT_IN
from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.registry import study_class
from curiogym.sims.config.audit import audit_config
from curiogym.sims.config.plan import make_plan
from curiogym.sims.config.run_config import ConfigSource, resolve_config
from curiogym.sims.run.lens import read_layers
from curiogym.sims.store.outputs import writing


def audit(
    agents: Any = None,
    *,
    out: Folder,
    config: ConfigSource = None,
    size: str = "quick",
    personas: Sequence[str] = (),
    studies: Sequence[Any] = (),
    **options: Any,
) -> Results:
    """Play every wording, option order and persona. `Results.findings` has what that shows.

    `size` is "quick" or "full". `personas` are sentences to add to the three that ship. `agents`,
    `studies`, the `config` and further `options` are as for `run`. What the config says of sizes,
    or of one of the three factors, replaces the audit's own.
    """
    whole = audit_config(config, size, personas, studies)
    return run(whole, out=out, agents=agents, studies=studies, **options)


def lens(
    agent: Any,
    *,
    out: Folder,
    personas: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The expected self-report at each layer of a local model, by subscale and persona.

    It writes the table that it returns as lens.csv, and draws it as lens.svg.
    """
    config = {
        "studies": [next(name for name in BUILT_IN if study_class(name).is_self_report)],
        "agents": {agent if isinstance(agent, str) else "agent": agent},
        "sweep": {"persona": [*PERSONAS, *personas]},
    }
    cells = make_plan(resolve_config(config, settings=settings))
    rows, points = read_layers(cells)
    by_layer = pd.DataFrame(rows).groupby(
        ["persona", "subscale", "layer", "adaptations"], sort=False
    )
    table = by_layer[["rating", "label_mass"]].mean().reset_index()
    titles = {measure.name: measure.about for measure in checked_measures(cells[0].study.made)}
    with writing(Path(out), "lens") as staging:
        write_lens(table, points, titles, staging)
    return table
