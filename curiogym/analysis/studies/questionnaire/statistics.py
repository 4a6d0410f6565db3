"""The questionnaire's own statistics (Wang et al., Tables 2 and 3 and Figure 3)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from scipy.special import ndtr

from curiogym.analysis.load.groups import Group
from curiogym.analysis.stats import omega as cfa
from curiogym.analysis.stats.intervals import Estimate

# Wang et al., Table 3. It belongs to the published items.
HUMAN_OMEGA = {"JE": 0.856, "DS": 0.803, "ST": 0.896, "TS": 0.882, "OSC": 0.851, "CSC": 0.888}
MIN_PEOPLE = 10
FRESH = (
    "each item was asked in a fresh context, so answers within a repeat are independent and omega "
    "means nothing"
)


class Norms(NamedTuple):
    """People to compare with. `scores` has each one's, where they are known."""

    name: str
    mean: float
    sd: float
    n: int
    scores: pd.Series | None = None


def subscales(group: Group) -> list[str]:
    return [name for name, measure in group.measures.items() if measure.where == {"subscale": name}]


def answers(group: Group, subscale: str) -> pd.DataFrame:
    """Keyed scores, with a row for each respondent and a column for each item."""
    trials = group.trials.reindex(columns=["repeat", "item", "subscale", "score"])
    own = trials[trials["subscale"] == subscale]
    return own.pivot(index="repeat", columns="item", values="score").astype(float)


def respondent_scores(group: Group, subscale: str) -> pd.Series:
    """The subscale score of each respondent who answered all its items."""
    return answers(group, subscale).dropna().mean(axis=1).dropna()


def spreads(group: Group, subscale: str) -> tuple[float, float]:
    """The SD over single answers, which Wang's models seem to have; and over respondents."""
    single = pd.Series(answers(group, subscale).to_numpy().ravel(), dtype=float)
    return float(single.std()), float(respondent_scores(group, subscale).std())


def omega(group: Group, subscale: str) -> Estimate:
    if group.life:
        return Estimate(note="it has a memory, so its repeats are not separate respondents")
    if group.study_spec.options.get("context") == "fresh":
        return Estimate(note=FRESH)
    if not len(group.stored):
        return Estimate(note="no episode has finished")
    return cfa.omega(answers(group, subscale))


def samples(group: Group, subscale: str, groups: Sequence[Group]) -> list[Norms]:
    """The published norms, if this group answered the published items; and imported people."""
    found = [
        Norms("5DCR norms", human.value, human.sd, human.n)
        for human in group.measures[subscale].human
        if human.sd and human.n
    ]
    for other in groups:
        same_scale = (
            getattr(other.measures.get(subscale), "bounds", None) == group.measures[subscale].bounds
        )
        if other.kind == "people" and other is not group and same_scale:
            scores = respondent_scores(other, subscale)
            if len(scores) >= MIN_PEOPLE and scores.std() > 0:
                found.append(Norms(other.label, scores.mean(), scores.std(), len(scores), scores))
    return found


def place(mean: float, own_scores: pd.Series, people: Norms) -> dict[str, float | None]:
    """Where a score lies among people. It describes, and tests nothing.

    Cohen's d pools the two SDs over respondents, as in Wang's section 3.1. It grows with the
    number of repeats of a model that always says the same, so the distance in people's SDs is
    the better guide. Without people's own scores, they are taken to be normal.
    """
    distance, n = mean - people.mean, len(own_scores)
    d = None
    if n > 1:
        squares = (n - 1) * own_scores.var() + (people.n - 1) * people.sd**2
        d = distance / math.sqrt(squares / (n + people.n - 2))
    if people.scores is None:
        below = ndtr(distance / people.sd)
    else:
        below = ((people.scores < mean).mean() + (people.scores <= mean).mean()) / 2
    return {
        "Cohen's d": d,
        "in people's SDs": distance / people.sd,
        "percentile": 100 * float(below),
    }
