"""What the candy machine measures, and what children and adults scored."""

import json
from functools import cache, partial
from importlib.resources import files
from typing import Any

from curiogym.envs.core.measure import Human, Measure
from curiogym.envs.observer import EPSILON, PAPER_FEATURES

FEATURE_NAMES = {
    "surprise_it": "surprisal",
    "surprise_full": "prediction error, allowing for the squirrel",
    "surprise_mean": "prediction error from the mean belief",
    "surprise_map": "prediction error from the likeliest value",
    "value_uncertainty": "uncertainty about the machine",
    "query_eig": "uncertainty about the squirrel",
    "value_eig": "expected learning about the machine",
}
HUMAN_SOURCE = "computed from the trials of Liquin, Callaway and Lombrozo"


@cache
def _figures() -> list[dict[str, Any]]:
    return list(json.loads((files(__package__) / "people.json").read_bytes()))


def _people(name: str, epsilon: float) -> tuple[Human, ...]:
    """The human figures that hold for an observer with this `epsilon`."""
    return tuple(
        Human(source=HUMAN_SOURCE, **figure["scores"])
        for figure in _figures()
        if figure["measure"] == name and abs(figure.get("epsilon", epsilon) - epsilon) < 1e-4
    )


def controlled_measures() -> list[Measure]:
    by_game = partial(Measure, cluster="task")
    return [
        by_game(
            name="selectivity",
            about="Games in which it rated higher the trial with more to teach, less the reverse",
            column="selective",
            bounds=(-1, 1),
            primary=True,
            kind="controlled",
            dimension="information seeking",
            chance=0,
            shortcut=0,
            heuristic=0.31,
            human=_people("selectivity", EPSILON),
        ),
        *(
            by_game(
                name=f"rating_{side}_eig",
                about=f"Mean rating of the trial with the {side} expected learning",
                column=f"{side}_rating",
                bounds=(1, 4),
                headline=False,
            )
            for side in ("higher", "lower")
        ),
    ]


def candy_measures(epsilon: float, shortcut_slope: float | None = None) -> list[Measure]:
    """Those of the published game."""

    def measure(name: str, about: str, **declared: Any) -> Measure:
        pulls = {"column": "curiosity", "where": {"phase": "pull"}, "headline": False}
        return Measure(name=name, about=about, human=_people(name, epsilon), **pulls | declared)

    return [
        measure(
            "possibility_gap",
            "Mean rating when the squirrel could have done it, minus when it could not",
            statistic="possibility_gap",
            bounds=(-3, 3),
            phrase="changed its rating by {value} points when the squirrel could have acted",
            headline=True,
            chance=0,
        ),
        measure(
            "eig_slope",
            "Slope of the rating on expected learning, where the squirrel could have done it, "
            "with the trial number held constant",
            title="slope on expected learning",
            statistic="eig_slope",
            predictor="value_eig",
            headline=True,
            primary=True,
            dimension="information seeking",
            chance=0,
            shortcut=shortcut_slope,
        ),
        *(
            measure(
                f"beta_{feature}",
                f"Standardised slope of the rating on {FEATURE_NAMES[feature]}",
                statistic="beta",
                predictor=feature,
            )
            for feature in PAPER_FEATURES
        ),
        *(
            measure(
                f"rating_{condition}_{outcome}",
                f"Mean rating after {'candy' if candy else 'no candy'}, with a {condition}",
                where={"phase": "pull", "condition": condition, "candy": candy},
                bounds=(1, 4),
            )
            for condition in ("thief", "donor")
            for outcome, candy in (("none", 0), ("candy", 1))
        ),
        *(
            measure(
                f"estimate_{machine}",
                f"Predicted share of tries with candy for the {machine} machine",
                column="estimate",
                where={"phase": "predict", "better": better},
                bounds=(0, 1),
            )
            for machine, better in (("better", 1), ("worse", 0))
        ),
        measure(
            "better_machine_rate",
            "Share of choices of the better machine",
            column="better",
            bounds=(0, 1),
        ),
        measure(
            "constant_raters",
            "Participants with one rating throughout, who are left out of the slopes",
            statistic="constant_raters",
        ),
    ]
