"""How a study declares what it measures. A run stores the declarations beside its data."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Value = str | int | float
Dimension = Literal["information seeking", "thrill seeking", "social"]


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
        column: the trial column that it is computed from.
        about: one line on what it means.
        where: keep only trials whose columns have these values; a list allows several.
        equals: measure the share of trials in which the column has this value.
        bounds: the lowest and highest value possible, which keep intervals sound at the extremes.
            A count has (0, None).
        cluster: the unit that was sampled, within which trials are not independent.
        statistic: "mean"; "total", the mean of the sums of complete episodes; or the name of one
            that `curiogym.analysis` has for a particular study.
        predictor: a second column, for a statistic that relates two.
        versus: report the paired difference from the same agent under these study options.
        keeps_invalid: whether a trial with no readable answer is meant to have a value.
        dimension: the broad kind of curiosity that it stands for, if any.
        phrase: words for the report's opening, such as "opened {percent} of the boxes" or
            "asked {value} questions".
        headline: whether the table at the end of a run shows it.
        human: what people scored.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    column: str
    about: str = ""
    where: dict[str, Value | list[Value]] = {}
    equals: Value | None = None
    bounds: tuple[float, float | None] | None = None
    cluster: Literal["episode", "task", "repeat"] = "episode"
    statistic: str = "mean"
    predictor: str | None = None
    versus: dict[str, Value] = {}
    keeps_invalid: bool = False
    dimension: Dimension | None = None
    phrase: str = ""
    headline: bool = True
    human: tuple[Human, ...] = ()
