"""The conformance check, for the tests of a study."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from curiogym.analysis.base import analysis_of
from curiogym.analysis.scores.measures import (
    CUT_OFF,
    INCOMPLETE,
    NONE_OF_THIS_KIND,
    ONE_SIDED,
    UNREAD,
    score,
    statistic_of,
)
from curiogym.envs.core.conformance import check_rules, require
from curiogym.envs.core.measure import primary_of
from curiogym.envs.core.registry import make_study
from curiogym.envs.core.study import Study
from curiogym.errors import InputError
from curiogym.sims.config.plan import Variant
from curiogym.sims.store.describing import describe_study

if TYPE_CHECKING:
    from curiogym.analysis.shortcuts.search import FoundShortcut

MAY_PASS = (CUT_OFF, NONE_OF_THIS_KIND, ONE_SIDED, UNREAD, INCOMPLETE, "separate")


def check_study(
    study: str | type[Study], *, search_shortcuts: bool = False, **options: Any
) -> "FoundShortcut | None":
    """Raise `AssertionError`, with the reason, if a study breaks a rule that runs rely on.

    With `search_shortcuts`, also fit simple policies to its text, and return the best.
    """
    made, trials = check_rules(study, options)
    spec = describe_study(Variant(made.name, {}, made), {})
    analysis = analysis_of(made)([spec], {})
    table = analysis.derived(pd.DataFrame(trials))
    for measure in (measure for measure in made.measures() if measure.per == "trial"):
        if statistic := statistic_of(measure, analysis.statistics):
            found = score(table, measure, statistic).estimate
            absent = sorted({*measure.columns, measure.stimulus or measure.column} - set(table))
            require(not absent, f"no trial has {absent}, which {measure.name!r} needs")
            require(
                found.value is not None or any(words in found.note for words in MAY_PASS),
                f"{measure.name!r} cannot be computed from scripted play: {found.note}",
            )
    if not search_shortcuts:
        return None
    from curiogym.analysis.shortcuts.search import search  # scikit-learn is slow to import

    if (primary := primary_of(made.measures())) is None:
        raise InputError(f"the search needs a primary measure, and {made.name} has none")
    return search(made, make_study(study, {**options, **made.training_options}), primary, analysis)
