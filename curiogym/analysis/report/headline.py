"""What the page opens with: a sentence for each agent, and its profile."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import Point, interval_plot
from curiogym.analysis.figures.points import MAX_ROWS, Colours
from curiogym.analysis.report.blocks import Figure, Part, Table
from curiogym.analysis.scores.headline import Headline, Test, by_player, sentence_on
from curiogym.analysis.stats.intervals import Estimate

MOST_SENTENCES, MOST_PROFILES, MOST_CONDITIONS = 60, 8, 600
PASSED = "✓"
RULE = (
    "A test counts if its score is above chance after Holm's correction for the number of tests, "
    "and neither a shortcut nor skipping hard trials could explain it."
)


def answers(found: Sequence[Headline], colours: Colours, with_profiles: bool) -> list[Part]:
    """A part for each agent, whose title is its sentence."""
    players, parts = by_player(found), list[Part]()
    for player, own in list(players.items())[:MOST_SENTENCES]:
        part = Part(sentence_on(player, own), own[0].details * (len(own) == 1))
        tests = sum(len(headline.tests) for headline in own)
        if with_profiles and len(players) <= MOST_PROFILES and 0 < tests <= MAX_ROWS:
            drawing = _profile(player, own, colours[own[0].group])
            part.figures.append(
                Figure(f"profile-{len(parts) + 1}", drawing, f"{PASSED} is a pass.")
            )
        parts.append(part)
    return parts


def headline_rows(found: Sequence[Headline]) -> Table:
    rows = pd.DataFrame(
        {"agent": own.group.player, "condition": own.condition}
        | {"tests passed": f"{len(own.passed)} of {len(own.tests)}", "which": ", ".join(own.passed)}
        for own in found[:MOST_CONDITIONS]
    )
    caption = "Each condition is corrected by itself."
    caption += " headline.csv has the other rows." * (len(found) > MOST_CONDITIONS)
    return Table("headline", "Controlled tests passed, in each condition", rows, caption)


def above_chance(test: Test) -> Estimate:
    """Its score less chance, so that tests can share an axis."""
    own, chance = test.cell.estimate, test.measure.chance or 0
    value, low, high = (None if end is None else end - chance for end in own.numbers[:3])
    return replace(own, value=value, low=low, high=high)


def _profile(player: str, conditions: Sequence[Headline], colour: str) -> object:
    points = [
        Point(
            ", ".join(filter(None, [test.name, own.condition])) + f" {PASSED}" * test.is_passed,
            above_chance(test),
            colour,
        )
        for own in conditions
        for test in own.tests
    ]
    labels = Labels(f"Profile of {player}", "Score less chance", "Controlled test")
    return interval_plot(labels, points, (-1, 1), {"chance": 0})
