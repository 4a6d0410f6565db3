"""How a study declares what it measures. A run stores the declarations beside its data."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_serializer

Value = str | int | float
Filter = dict[str, Value | list[Value]]
Bounds = tuple[float, float | None] | None
REGRESSIONS = ("slope", "logit")
MEANS = ("mean", "episode_mean")
STATISTICS = (*MEANS, "total", *REGRESSIONS)  # those that need no code of the study's
OWN_FUNCTION = "own function"  # what a run folder calls a statistic that was given as one
CONTROLLED, PUBLISHED, PERFORMANCE = "controlled", "published", "performance"
REWARD = "reward"
AT_WORST, BY_PROBABILITY = "_at_worst", "_by_probability"  # these end derived names
# For a measure that is derived from another.
MINOR: dict[str, Any] = {"primary": False, "headline": False, "by_probability": False}
MINOR |= {"dimension": None, "phrase": "", "human": (), "title": "", "parts": {}}
LIFE = "life_number"  # numbers the meta-episodes of an agent that has a memory; also a cluster


class Human(BaseModel):
    """What a group of people scored: `low` and `high` bound a 95% interval, `sd` is over people."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    group: str
    value: float
    source: str
    n: int | None = None
    sd: float | None = None
    low: float | None = None
    high: float | None = None


class Measure(BaseModel):
    """One number computed from a study's trials.

    Attributes:
        name: its name in the summary.
        title: what a figure calls it. By default, its name as words.
        column: the trial column that it is computed from.
        about: one line on what it means.
        where: keep only trials whose columns have these values; a list allows several.
        minus: a second filter. The measure is then its value under `where`, less that under this.
        within: with `minus`, compare the two sides within each value of this column, which then
            cannot serve as a cue. A value with n1 and n2 trials weighs n1 x n2 / (n1 + n2).
        equals: take, in place of the column, whether it has this value.
        bounds: the lowest and highest value possible, which keep intervals sound at the extremes.
            A count has (0, None). With `minus`, they may be those of each side.
        cluster: the unit that was sampled, within which trials are not independent.
        stimulus: a column that names a trial's item, sign or story, where the same ones come up in
            many units. Intervals then treat those as a sample too.
        statistic: "mean"; "episode_mean", the mean of each episode's mean; "total", the mean of
            the sums of complete episodes; "slope" or "logit", the weight of `predictor` in a linear
            or logistic regression; a function from a pandas table of the trials to a number; or
            the name of one that the study's analysis has.
        predictor: the column whose weight a regression gives.
        covariates: further columns in the regression. One that holds text is a factor.
        versus: report the paired difference from the same agent under these study options.
        keeps_invalid: whether a trial with no readable answer is meant to have a value.
        at_worst: count a trial with no readable answer as the worst that `bounds` allow.
        by_probability: where a trial is one turn in a fresh context, and the reply has label
            probabilities, also give NAME_by_probability: the measure's expectation under those.
        dimension: the broad kind of curiosity that it stands for, such as "information seeking".
        phrase: words for the report, such as "opened {percent} of the boxes" or
            "asked {value} questions".
        headline: whether it gets a figure in the report, and differences between agents.
        primary: whether it is the one measure that answers the study's question.
        kind: what a primary measure can show. "controlled" is a test whose control works by
            construction, and so can support a claim of curiosity. "published" is shown beside
            people, and claims nothing. "performance" is not about curiosity, nor on the scorecard.
        parts: for a controlled primary measure, the names of other measures, each under a short
            label. The headline counts each of those as a test, in its place.
        chance: what random play scores on average. A primary measure needs it.
        shortcut: what the study's strongest shortcut, which tracks no information, scores.
        heuristic: what its strongest heuristic, an imperfect guide to information, scores.
        optimum: what the best play scores on average, if that is not the top of `bounds`.
        human: what people scored.
        per: "episode" takes the column from the table of episodes, which has their `reward`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    column: str
    about: str = ""
    title: str = ""
    where: Filter = {}
    minus: Filter | None = None
    within: str | None = None
    equals: Value | None = None
    bounds: Bounds = None
    cluster: Literal["episode", "task", "repeat", "life_number"] = "episode"
    stimulus: str | None = None
    statistic: str | Callable[[Any], float] = "mean"
    predictor: str | None = None
    covariates: list[str] = []
    versus: dict[str, Value] = {}
    keeps_invalid: bool = False
    at_worst: bool = False
    by_probability: bool = False
    dimension: str | None = None
    phrase: str = ""
    headline: bool = True
    primary: bool = False
    kind: Literal["controlled", "published", "performance"] = "published"
    parts: dict[str, str] = {}
    chance: float | None = None
    shortcut: float | None = None
    heuristic: float | None = None
    optimum: float | None = None
    human: tuple[Human, ...] = ()
    per: Literal["trial", "episode"] = "trial"

    @field_serializer("statistic")
    def _named(self, statistic: Any) -> str:
        return statistic if isinstance(statistic, str) else OWN_FUNCTION

    @property
    def columns(self) -> list[str]:
        """All that it reads."""
        read = [self.column, *self.where, *(self.minus or ()), self.within]
        read += [self.predictor, *self.covariates]
        return list(dict.fromkeys(filter(None, read)))

    @property
    def sides(self) -> list["Measure"]:
        """The two measures that a contrast is the difference of; or else the measure itself."""
        if self.minus is None:
            return [self]
        bounds = self.bounds if self.bounds and self.bounds[0] >= 0 else None
        plain = {"minus": None, "bounds": bounds}
        return [self.model_copy(update=plain | {"where": w}) for w in (self.where, self.minus)]

    @property
    def worst_case(self) -> "Measure | None":
        """A worst-case bound, which skipping hard trials cannot raise. `None` if it has none."""
        bounds = self.sides[0].bounds
        if self.statistic not in MEANS or self.keeps_invalid or not bounds or bounds[1] is None:
            return None
        about = f"{self.name}, with each trial that has no readable answer counted at its worst"
        changed = {"name": self.name + AT_WORST, "about": about, "at_worst": True}
        return self.model_copy(update=changed | MINOR)

    @property
    def expected_column(self) -> str:
        return self.column + f"_{self.equals}" * (self.equals is not None) + BY_PROBABILITY

    @property
    def expected(self) -> "Measure | None":
        """The same measure from label probabilities, if it is to have that."""
        about = f"{self.name}, from the probability of each label in place of the one drawn"
        changed = {"name": self.name + BY_PROBABILITY, "about": about, "equals": None}
        changed["column"] = self.expected_column
        return self.model_copy(update=changed | MINOR) if self.by_probability else None

    @property
    def range(self) -> Bounds:
        """The lowest and highest that its value can be."""
        if self.minus is None or self.bounds is None or self.bounds[0] < 0:
            return self.bounds
        low, high = self.bounds
        return None if high is None else (low - high, high - low)


def primary_of(measures: Iterable[Measure]) -> Measure | None:
    """The measure that answers a study's question. By default, its first headline."""
    headlines = [measure for measure in measures if measure.primary or measure.headline]
    return max(headlines, key=lambda measure: measure.primary, default=None)
