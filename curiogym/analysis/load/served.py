"""What really answered for each agent, and how its requests were adapted."""

from collections.abc import Iterator, Sequence

import pandas as pd

from curiogym.analysis.formats import counted
from curiogym.analysis.load.groups import Group, Serving
from curiogym.envs.core.study import SELF
from curiogym.sims.store.records import Episode, seats_of

FIELDS = ("server", "model", "fingerprint", "provider")


def servings(record: Episode) -> Iterator[Serving]:
    for seat, view in seats_of(record).items():
        adaptations = "; ".join(view.get("adaptations", ()))
        for served in view.get("served") or [{}] * bool(adaptations):
            server, model, fingerprint, provider = (str(served.get(f, "")) for f in FIELDS)
            yield Serving(seat, server, model, fingerprint, provider, adaptations)


def served_table(groups: Sequence[Group]) -> pd.DataFrame:
    """A row for each agent or partner and each way that it was served, with when that was."""
    rows = [
        (_holder(group, serving.seat), *serving[1:], len(times), min(times), max(times))
        for group in groups
        for serving, times in group.servings.items()
    ]
    keys = ["agent", *FIELDS, "adaptations"]
    table = pd.DataFrame(rows, columns=[*keys, "episodes", "first", "last"])
    totals = {"episodes": "sum", "first": "min", "last": "max"}
    return table.groupby(keys, as_index=False, sort=False).agg(totals)


def mixed_models(served: pd.DataFrame) -> Iterator[str]:
    """A sentence for each agent whose scores mix models."""
    for agent, rows in served[served["model"] != ""].groupby("agent", sort=False):
        episodes = rows.groupby("model", sort=False)["episodes"].sum()
        if len(episodes) > 1:
            shares = [f"{model} ({counted(n, 'episode')})" for model, n in episodes.head(6).items()]
            yield f"{agent} was served by more than one model: {', '.join(shares)}."


def _holder(group: Group, seat: str) -> str:
    partner = group.study_spec.partners.get(seat)
    if partner is None or partner.model == SELF:
        return group.label_without(*group.study_spec.factors)
    swept = [f"{k} {v}" for k, v in group.factors.items() if k.partition(".")[0] == seat]
    return f"{group.study}'s {', '.join(swept) or seat}"
