"""The report's last section: who played what, with which options and libraries."""

import json
from typing import Any

import pandas as pd

from curiogym.analysis.report.blocks import Part, ReportSection, Table
from curiogym.analysis.results import Results
from curiogym.analysis.stats.intervals import MIN_CLUSTERS

MAX_SERVED = 500
HOW = [
    "An unreadable reply was asked for once more, and then its trial was recorded as invalid. "
    "Nothing was guessed or filled in. n counts the trials that a score rests on. Every task "
    "weighs the same, however many repeats it has.",
    "Intervals are 95%, and are clustered by the unit that was sampled: the episode, the task, or "
    "the respondent, or for an agent with a memory its whole meta-episode. Bounded means have "
    "Korn-Graubard intervals, counts have gamma intervals, and regressions have "
    f"jackknife t intervals. With fewer than {MIN_CLUSTERS} units there is none. They cover "
    "sampling only, and not what another wording would change.",
]


def method_section(results: Results) -> ReportSection:
    groups = results.subjects
    agents = pd.DataFrame(
        {"agent": group.player, "options": _written(group.agent_spec.options)} for group in groups
    )
    studies = pd.DataFrame(
        {
            "study": group.study,
            "version": group.study_spec.version,
            "folder": group.folder.resolve().name,
            "options": _written(group.study_spec.options),
            "analysed with": _written(
                {name: group.analysis.options.get(name) for name in group.analysis.takes}
            ),
        }
        for group in groups
    )
    played = pd.DataFrame(
        {
            "study": group.study,
            "agent": group.label,
            "episodes": len(group.episodes),
            "missing": group.missing,
            "failed": group.failed,
            "calls": int(group.episodes["calls"].sum()),
            "reused replies": int(group.episodes["reused"].sum()),
            "tokens in": int(group.episodes["prompt_tokens"].sum()),
            "tokens out": int(group.episodes["completion_tokens"].sum()),
            "cost, all seats": float(group.episodes["cost"].astype(float).sum(min_count=1)),
            "label mass": float(group.episodes["label_mass"].astype(float).clip(upper=1).mean()),
        }
        for group in groups
    )
    runs = pd.DataFrame(
        {
            "folder": folder.resolve().name,
            "seed": manifest.config["seed"],
            "versions": _written(release),
        }
        for folder, manifest in results.manifests.items()
        for release in manifest.versions
    )
    tables = [
        Table("agents", "Agents", agents.drop_duplicates()),
        Table("studies", "Studies", studies.drop_duplicates()),
        Table("versions", "Seeds and versions", runs),
    ]
    if len(served := results.served):
        caption = (
            "As each server named itself. Adaptations are how requests differed from the options."
        )
        tables.append(Table("served", "What answered", served.head(MAX_SERVED), caption))
    mass = "Label mass is the probability that a model gave the valid labels, where that is known."
    parts = [
        Part(text=HOW, tables=tables),
        Part(
            "Episodes and tokens", tables=[Table("episodes", "Played", played, mass)], folded=True
        ),
    ]
    if len(results.errors):
        reasons = results.errors.assign(error=results.errors["error"].str[:300])
        counts = reasons.value_counts(["study", "agent", "error"]).head(50).reset_index()
        caption = "These are in no score. Running the same command plays them again."
        parts.append(Part(tables=[Table("failures", "Episodes that failed", counts, caption)]))
    return ReportSection("method", "Method", "", parts)


def _written(options: dict[str, Any]) -> str:
    return "; ".join(
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in options.items()
        if value not in (None, "", {})
    )
