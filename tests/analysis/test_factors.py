"""Sweeps: a row for each condition, figures and tables over factors, and interactions."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import play
from support.players import seeker

from curiogym import InputError
from curiogym.analysis.stats.contrasts import difference
from curiogym.analysis.stats.intervals import mean_estimate

EAGERNESS = "params.eagerness"


class Diver:
    """A persona stops its eagerness from mattering."""

    def __init__(self, eagerness=0.5):
        self.eagerness = eagerness

    def __call__(self, turn):
        return seeker(0.5 if turn.messages[0]["role"] == "system" else self.eagerness)(turn)


class Steady(Diver):
    def __call__(self, turn):
        return seeker(self.eagerness)(turn)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    sweep = {EAGERNESS: [0.9, 0.1, 0.5], "persona": ["none", "curious"]}
    studies, agents = {"submarine": {"controls": True, "sets": 0}}, {"a": Diver, "b": Steady}
    out = tmp_path_factory.mktemp("swept")
    return play(out, studies, agents | {"random": {}}, repeats=20, sweep=sweep)


@pytest.fixture(scope="module")
def means(swept):
    """Each condition's selectivity, straight from the trials."""
    (measure,) = (own for own in swept.groups[0].measures.values() if own.primary)
    return swept.trials["submarine"].groupby(["agent", "persona", EAGERNESS])[measure.column].mean()


def test_every_table_has_a_row_for_each_condition_and_none_has_their_mean(swept, means, cli):
    card = swept.scorecard.set_index(["agent", "condition"])["value"]
    passed = swept.headline.set_index(["agent", "condition"])["passed"]
    for (agent, persona, eagerness), mean in means.items():
        key = agent, f"{EAGERNESS} {eagerness}, persona {persona}"
        assert card[key] == approx(mean) and (passed[key] == 1) == (mean > 0.5)
    assert len(card) == len(passed) == 13
    out = cli("report", folder := next(iter(swept.manifests))).out
    assert out.startswith(
        "a seeks information selectively in 1 of 6 conditions of 1 controlled test."
    )
    assert out.count("\n  a (") == 6 and "mean of" not in out
    table = pd.read_csv(folder / "tables" / "primary-measures.csv").dropna(subset="persona")
    found = table.set_index(["agent", "persona", EAGERNESS])["submarine: selectivity"]
    assert found.to_dict() == approx(means.to_dict())
    assert (folder / "tables" / "primary-measures.tex").read_text().count("curious &") == 6
    assert (
        "persona curious" in (folder / "figures/submarine-selectivity-over-factors.svg").read_text()
    )


def test_a_figure_draws_each_condition_and_gives_a_third_factor_panels(swept, means):
    figure = swept.figure("submarine", x=EAGERNESS, hue="persona")
    assert [axes.get_title() for axes in figure.axes] == ["agent a", "agent b"]
    for axes, agent in zip(figure.axes, "ab", strict=True):
        assert [tick.get_text() for tick in axes.get_xticklabels()] == ["0.1", "0.5", "0.9"]
        lines = {line.get_label(): line.get_ydata() for line in axes.lines}
        for persona in ("none", "curious"):
            assert lines[f"persona {persona}"] == approx(means[agent, persona].to_numpy())
    table = swept.table("submarine", x=EAGERNESS, hue="persona")
    assert table.shape == (6, 2)
    assert table.at[("b", "0.9"), "persona none"].startswith(f"{means['b', 'none', 0.9]:.2f} [")


@pytest.mark.parametrize(
    ("x", "hue", "message"),
    [("persnoa", None, "did you mean 'persona'"), ("persona", "persona", "different factors")],
)
def test_a_wrong_factor_is_named(swept, x, hue, message):
    with pytest.raises(InputError, match=message):
        swept.figure("submarine", x=x, hue=hue)


def test_an_interaction_is_a_difference_of_differences(swept, means):
    effects = swept.effects.set_index(["agent", "factor", "level"])
    for agent, verdict in (("a", "higher"), ("b", "no difference shown")):
        own, row = means[agent], effects.loc[agent, f"{EAGERNESS} × persona", "0.1 × curious"]
        gaps = [own[persona, 0.1] - own[persona, 0.9] for persona in ("curious", "none")]
        assert (row["value"], row["verdict"]) == (approx(gaps[0] - gaps[1]), verdict)
    by_agent = means.groupby(["agent", EAGERNESS]).mean()
    gaps = [by_agent["b", level] - by_agent["a", level] for level in (0.1, 0.9)]
    assert effects["value"]["b", f"agent × {EAGERNESS}", "b × 0.1"] == approx(gaps[0] - gaps[1])


@pytest.mark.parametrize(("units", "shared"), [(6, 0), (30, 0), (30, 3)])
def test_an_interaction_covers_the_truth(units, shared):
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        scores = shared * rng.normal(size=units) + rng.normal(size=(4, units)) + np.c_[[3, 1, 1, 0]]
        a, b, c, d = (mean_estimate(own, range(units)) for own in scores)
        found = difference(difference(a, b), difference(c, d))
        covered.append(found.low < 1 < found.high)
    assert 0.92 <= np.mean(covered) < 1
