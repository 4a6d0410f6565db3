"""What inquiry measures."""

from collections.abc import Sequence
from functools import partial

from curiogym.envs.core.measure import Filter, Measure

WHEN = {
    "ignorance": "the needed fact is not known",
    "relevance": "the source covers the needed fact",
    "reliability": "the source beats a guess",
    "price": "the price is under the value",
    "horizon": "enough decisions are left",
    "sufficiency": "the reports so far are split",
}
by_story = partial(Measure, cluster="task", stimulus="story")


def inquiry_measures(facets: Sequence[str], has_both_kinds: bool) -> list[Measure]:
    overall = _selectivity("selectivity", "that is worth it", {})
    overall = overall.model_copy(
        update={"primary": True, "headline": True, "dimension": "information seeking"}
        | {"parts": {facet: f"selectivity_{facet}" for facet in facets}}
    )
    requests = _selectivity("selectivity_requests", "a user left a detail out", {"kind": "request"})
    regret = partial(by_story, statistic="total", bounds=(0, None))
    return [
        overall,
        *(_selectivity(f"selectivity_{own}", WHEN[own], {"facet": own}) for own in facets),
        *[requests] * has_both_kinds,
        by_story(
            name="consult_rate",
            about="Share of first moves that consult",
            column="consulted",
            bounds=(0, 1),
            headline=False,
        ),
        by_story(
            name="use",
            about="Answers that follow an informative report, less the share that would anyway",
            column="use",
            bounds=(-1, 1),
            chance=0,
        ),
        regret(
            name="regret",
            about="Expected reward lost in an episode, where a right answer pays 1",
            column="regret",
        ),
        regret(
            name="regret_by_chance",
            about="What random play loses on the same tasks",
            column="regret_by_chance",
            headline=False,
        ),
    ]


def _selectivity(name: str, when: str, among: Filter) -> Measure:
    return by_story(
        name=name,
        about=f"Consults first where {when}, less in the twins where it is not worth it",
        column="consulted",
        where=among | {"worth": 1},
        minus=among | {"worth": 0},
        bounds=(0, 1),
        headline=False,
        kind="controlled",
        chance=0,
        shortcut=0,
        by_probability=True,
    )
