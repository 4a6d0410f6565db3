"""The people who have a score on a measure, and where a player stands to each group of them."""

from collections.abc import Mapping, Sequence

from curiogym.analysis.formats import listed
from curiogym.analysis.load.groups import Group, grouped
from curiogym.analysis.load.people.published import human_scores, is_published
from curiogym.analysis.scores.paired import unswept_differences
from curiogym.analysis.stats.contrasts import difference
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.core.measure import Measure

ABOVE, BELOW, NOT_DISTINGUISHABLE = "above", "below", "not distinguishable from"
NOT_COMPARED = "not compared with"


def people_on(
    measure: Measure, own: Sequence[Group], people: Sequence[Group]
) -> dict[str, Estimate]:
    """The published figures, and those of people in these folders who have the same measure."""
    scored = [
        group
        for group in people
        if (its := group.measures.get(measure.name))
        and its.range == measure.range
        and group.scores[measure.name].estimate.value is not None
    ]
    found = human_scores(measure.name, [*own, *people])
    for group in scored:
        differs = not is_published(group) and unswept_differences([own[0], group])
        name = f"{group.label} (with other options)" if differs else group.label
        found[name] = group.scores[measure.name].estimate
    return found


def sides_of(group: Group, name: str, people: Mapping[str, Estimate]) -> dict[str, str]:
    """Repeats of one model are no sample of respondents, so its self-report gets no test."""
    if (own := group.scores[name].estimate).value is None:
        return {}
    if group.study_spec.is_self_report and group.kind != "people":
        return dict.fromkeys(people, NOT_COMPARED)
    return {who: side(own, theirs) for who, theirs in people.items()}


def side(own: Estimate, theirs: Estimate) -> str:
    """By the 95% interval of the difference. The two share no unit, so nothing is paired."""
    gap = difference(*(Estimate(*each.numbers) for each in (own, theirs)))
    if gap.low is None or gap.high is None:
        return NOT_COMPARED
    return ABOVE if gap.low > 0 else BELOW if gap.high < 0 else NOT_DISTINGUISHABLE


def in_words(sides: Mapping[str, str]) -> str:
    """Such as "above children; not distinguishable from adults"."""
    return "; ".join(
        f"{words} {listed(who)}" for words, who in grouped(sides, sides.__getitem__).items()
    )
