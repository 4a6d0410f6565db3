"""Checking the measures that a study declares, and adding those that every study gets."""

from curiogym.envs.core.measure import CONTROLLED, MEANS, REGRESSIONS, REWARD, STATISTICS, Measure
from curiogym.envs.core.study import Study, analysis_class
from curiogym.errors import InputError, unknown


def checked_measures(study: Study) -> list[Measure]:
    """A study's measures, with those that every study gets; or `InputError`, if one is faulty."""
    measures = list(study.measures())
    names = {measure.name for measure in measures}
    if len(names) < len(measures):
        raise InputError(f"{study.name} needs a different name for each measure")
    if sum(measure.primary for measure in measures) > 1:
        raise InputError(f"{study.name} may have only one primary measure")
    for measure in measures:
        _check(study, measure)
        controlled = [own.name for own in measures if own.kind == CONTROLLED and own != measure]
        for part in (part for part in measure.parts.values() if part not in controlled):
            raise unknown("controlled measure", part, controlled, f"the parts of {measure.name}")
    reward = Measure(
        name=REWARD,
        column=REWARD,
        about=f"An episode's {'payoff' if study.reward == 'payoff' else 'curiosity reward'}",
        cluster=measures[0].cluster if measures else "episode",
        stimulus=measures[0].stimulus if measures else None,
        per="episode",
        keeps_invalid=True,
        headline=False,
    )
    added = [*(measure.worst_case for measure in measures if measure.primary), reward]
    added += [measure.expected for measure in measures]
    return measures + [measure for measure in added if measure and measure.name not in names]


def _check(study: Study, measure: Measure) -> None:
    where, statistic = f"the measure {measure.name!r} of {study.name}", measure.statistic
    if statistic in REGRESSIONS and measure.predictor is None:
        raise InputError(f"{where}: the statistic {statistic!r} needs a predictor")
    if measure.within and (measure.minus is None or statistic != "mean"):
        raise InputError(f"{where}: `within` needs `minus`, and the statistic 'mean'")
    if measure.by_probability and (statistic not in (*MEANS, "slope") or measure.per != "trial"):
        raise InputError(f"{where}: `by_probability` needs a mean or a slope, over trials")
    if measure.kind == CONTROLLED and measure.chance is None:
        raise InputError(f"{where} is a controlled test, so it needs its `chance` level")
    if measure.primary and measure.chance is None:
        raise InputError(f"{where} is primary, so it needs its `chance` level")
    if statistic in (*MEANS, "total") or callable(statistic):
        if measure.predictor or measure.covariates:
            raise InputError(f"{where}: the statistic {statistic!r} takes no predictor")
    elif statistic not in STATISTICS:
        own = analysis_class(study.analysis).statistics if study.analysis else {}
        if statistic not in own:
            raise unknown("statistic", statistic, [*STATISTICS, *own], where)
    for option in measure.versus.keys() - type(study).model_fields.keys():
        raise unknown("option", option, type(study).model_fields, f"`versus` of {where}")
