"""The scorecard's words for planted agents, and scores that are pooled over a sweep."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import ROOT, play
from support.players import seeker

import curiogym
from curiogym import Estimate, InputError
from curiogym.analysis.formats import interval, with_interval
from curiogym.analysis.scores.verdicts import scale_of, verdict
from curiogym.analysis.stats.contrasts import average
from curiogym.analysis.stats.intervals import mean_estimate
from curiogym.envs import BUILT_IN, battery
from curiogym.envs.core.players import by_chance
from curiogym.envs.core.registry import make_study
from curiogym.envs.submarine.study import Submarine

SHORT = {"submarine": {"sets": 2}}


def half_failing(turn):
    if len(turn.messages) == 1 and turn.rng.random() < 0.5:
        raise RuntimeError("out of air")
    return seeker(0.9)(turn)


def skipping(turn):
    """Answers only where window A is the more uncertain."""
    return "A" if seeker(1)(turn) == "A" else ""


def cell_words(folder):
    """Each agent's cell in the page's only row, as a reader sees it."""
    page = (folder / "report.html").read_text()
    cells = re.findall(r'(?s)<td class="score[^>]*data-column="([^"]*)"[^>]*>(.*?)</td>', page)
    return {
        html.unescape(name): " ".join(html.unescape(re.sub("<[^>]*>", " ", text)).split())
        for name, text in cells
    }


def test_a_planted_agent_gets_the_right_words(cli, tmp_path):
    study = {"submarine": {"controls": True, "sets": 0}}
    agents = {"up": seeker(0.85), "down": seeker(0.15), "level": seeker(0.5), "trick": "shortcut"}
    play(tmp_path, study, agents | {"flaky": half_failing}, repeats=30)
    play(tmp_path, study, {"perfect": seeker(1)}, repeats=3)
    lines, cells = cli("report", tmp_path).out.splitlines(), cell_words(tmp_path)
    for agent, words in [
        ("up", r"0\.\d\d +\[0\.\d\d, 0\.\d\d\] +above chance$"),
        ("down", r"−0\.\d\d +\[.*\] +below chance$"),
        ("level", r"\] +no difference shown from chance$"),
        ("trick", r"0\.00 +\[.*\] +no difference shown from chance$"),
        ("perfect", r"1\.00 +\[.*\] +too few repeats to tell it from chance$"),
        ("flaky", r"\] +above chance,? skipping could explain it,? [3-6]\d% failed$"),
    ]:
        (line,) = (line for line in lines if line.startswith(f"  {agent} "))
        assert re.search(words, line) and re.search(words, cells[agent]), agent


class WeakControl(Submarine):
    def measures(self):
        return [own.model_copy(update={"kind": "controlled"}) for own in super().measures()[:1]]


def test_a_score_that_a_trick_earns_says_so(cli, tmp_path):
    play(tmp_path / "cue", "submarine", {"m": "shortcut"}, repeats=10)
    play(
        tmp_path / "skip", {"submarine": {"controls": True, "sets": 0}}, {"m": skipping}, repeats=20
    )
    play(tmp_path / "weak", WeakControl, {"m": "shortcut"}, repeats=10)
    doubts = {"cue": "no evidence of curiosity", "skip": "skipping could explain it"}
    doubts["weak"] = "a shortcut may match it"
    for name, doubt in doubts.items():
        assert f"above chance, {doubt}" in cli("report", tmp_path / name).out
        assert f"above chance {doubt}" in cell_words(tmp_path / name)["m"]
    assert "50% invalid" in cell_words(tmp_path / "skip")["m"]


@pytest.mark.parametrize(
    ("estimate", "level", "bounds", "words"),
    [
        (Estimate(0.0, 0.0, 0.26, 12, 12), 0.2, (0, 1), "too few repeats"),
        (Estimate(0.2, 0.15, 0.26, 200, 200), 0.2, (0, 1), "no difference shown"),
        (Estimate(0.0, 0.0, 0.02, 200, 200), 0.0, (0, 1), "no difference shown"),
        (Estimate(0.1, -0.5, 0.7, 80, 4), 0, None, "too few repeats"),
        (Estimate(0.1, -0.1, 0.3, 80, 20), 0, None, "no difference shown"),
        (Estimate(1.0, clusters=2), 0, (0, 1), "too few repeats"),
        (Estimate(5.0, clusters=20), 0, None, "no interval"),
        (Estimate(1.0, 0.9, 1.0, 20, 20), None, (0, 1), "chance is not known"),
        (Estimate(), 0, (0, 1), "no score"),
    ],
)
def test_a_wide_interval_is_no_null_result(estimate, level, bounds, words):
    assert verdict(estimate, level, bounds) == words


@pytest.mark.parametrize(
    ("high", "words"), [(0.3, "too few repeats"), (0.2, "no difference shown")]
)
def test_without_a_shortcut_a_null_result_must_rule_out_what_people_score(high, words):
    (slope,) = (m for m in make_study("candy-machine", {"trials": 12}).measures() if m.primary)
    assert slope.shortcut is None  # the adults' slope is 0.22
    assert verdict(Estimate(0.05, -0.1, high, 200, 20), 0, scale_of(slope)) == words


def test_random_plays_at_each_studys_own_chance(tmp_path):
    repeats = {"questionnaire": 8, "missing-letter": 3, "social-chat": 8, "reasoning": 2}
    repeats |= {"candy-machine": 3, "inquiry": 2}
    studies = {name: {"controls": True, "repeats": repeats.get(name, 60)} for name in BUILT_IN}
    card = play(tmp_path, studies, "random").scorecard.set_index("study")
    margins = (card["high"] - card["low"]) / 2
    assert set(card.index) == BUILT_IN.keys() - {"reasoning"} and (card["invalid_rate"] == 0).all()
    assert ((card["value"] - card["chance"]).abs() < 1.4 * margins).all()  # 99.4% each


def test_an_agent_at_chance_is_not_said_to_differ_though_random_was_not_run(cli, tmp_path):
    def guesses(turn):
        return f"Answer: {turn.rng.choice(list(turn.state['options']))}"

    assert play(tmp_path, "reasoning", guesses).scorecard.empty
    heading, question, score = cli("report", tmp_path).out.splitlines()[1:4]
    assert "not about curiosity" in heading and "chance 0.20" in question
    assert score.endswith("no difference shown from chance")


def test_every_agent_has_a_column_and_people_are_in_the_row(cli, tmp_path):
    agents = {f"agent-{n}": by_chance for n in range(12)}
    play(tmp_path, {"fishing": {"trials": 4}}, agents, repeats=3)
    done = cli("report", tmp_path)
    assert list(cell_words(tmp_path)) == list(agents) and "adults 0.48" in done.out
    table = pd.read_csv(tmp_path / "tables" / "primary-measures.csv").set_index("agent")
    assert list(table.index[:12]) == list(agents)
    assert table.at["people: adults", "fishing: selectivity"] == approx(0.478, abs=1e-3)
    assert table.at["shortcut level", "fishing: selectivity"] == 0


def test_the_demos_closing_table_is_short(cli, tmp_path):
    agents = [f"--agent={name}" for name in ("random", "first", "last", "curious", "incurious")]
    agents += ["--agent=shortcut", "--agent=python:curiogym.envs.core.players:by_chance"]
    config = ROOT / "configs" / "demo.yaml"
    done = cli("run", config, *agents, "--repeats", 1, "--tasks", 2, "--out", tmp_path)
    assert len(done.out.splitlines()) < 40
    assert all(f"{name}: " in done.out for name in battery.STUDIES)


def test_a_report_of_people_alone_opens_with_them(tmp_path):
    rows = [f"p{n},{trial},{7 if (n + trial) % 5 else 1}" for n in range(12) for trial in range(6)]
    (tmp_path / "divers.csv").write_text("\n".join(["participant,trial,level", *rows]))
    curiogym.import_people(tmp_path / "divers.csv", study="submarine", out=tmp_path / "run")
    (words,) = cell_words(tmp_path / "run").values()
    assert "above chance" in words


def moved_by_persona(turn):
    return seeker(0.9 if turn.messages[0]["role"] == "system" else 0.4)(turn)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    sweep = {"persona": ["none", "curious"], "order": ["normal", "reversed"]}
    agents = {"a": moved_by_persona, "b": seeker(0.1)}
    return play(tmp_path_factory.mktemp("swept"), SHORT, agents, repeats=25, sweep=sweep)


def test_each_factor_has_its_main_effect(swept, cli):
    levels = swept.trials["submarine"].query("agent == 'a'").groupby("persona")["level"].mean()
    effects = swept.effects[~swept.effects["factor"].str.contains("×")].set_index(
        ["agent", "factor"]
    )
    assert effects["value"]["a", "persona"] == approx(levels["curious"] - levels["none"])
    assert effects["verdict"].to_dict() == {
        ("b", "agent"): "lower",
        ("a", "persona"): "higher",
        **dict.fromkeys([("a", "order"), ("b", "persona"), ("b", "order")], "no difference shown"),
    }
    folder = next(iter(swept.manifests))
    for text in (cli("report", folder).out, (folder / "report.html").read_text()):
        assert "a, with persona curious against none: higher in submarine" in text
        assert "b against a: lower in submarine" in text and "a mean over the other factors" in text


def test_compare_pools_over_what_a_name_leaves_out(swept):
    def gap(agent, minus):
        return swept.compare("submarine", "mean_uncertainty", agent, minus)

    means = swept.trials["submarine"].groupby(["agent", "persona"])["level"].mean()
    pooled = gap("a (persona curious)", "a (persona none)")
    single = gap("a (order normal, persona curious)", "a (order normal, persona none)")
    assert pooled.value == approx(means["a", "curious"] - means["a", "none"])
    assert pooled.high - pooled.low < single.high - single.low
    assert gap("a", "b").value == approx(means["a"].mean() - means["b"].mean())
    assert gap("a (persona none)", "b").value == approx(means["a", "none"] - means["b"].mean())
    with pytest.raises(InputError, match="agent"):
        gap("a (persona cat)", "b")


def test_a_condition_with_no_score_says_so_and_leaves_the_others_alone(cli, tmp_path):
    def touchy(turn):
        return 1 / 0 if turn.messages[0]["role"] == "system" else seeker(1)(turn)

    sweep = {"persona": ["none", "curious"]}
    play(tmp_path, SHORT, {"m": touchy, "n": seeker(0)}, repeats=3, sweep=sweep)
    out = cli("report", tmp_path).out
    assert re.search(r"m \(persona none\) +7.00", out) and "m had 50% failed" in out
    assert re.search(r"m \(persona curious\) +– +no score, .*100% failed", out)
    assert "100\\% failed" in (tmp_path / "tables" / "primary-measures.tex").read_text()


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(-0.0012, -0.002, -0.0004), "−0.0012 [−0.0020, −0.0004]"),
        (Estimate(0.2034, 0.2011, 0.2057), "0.2034 [0.2011, 0.2057]"),
        (Estimate(0.001, -0.3, 0.3), "0.00 [−0.30, 0.30]"),
        (Estimate(-0.23, -0.44, -0.004), "−0.23 [−0.44, −0.004]"),
        (Estimate(0.1, 0.0, 0.3), "0.10 [0.00, 0.30]"),
        (Estimate(0.001), "0.0010"),
        (Estimate(1e-17), "0.00"),
    ],
)
def test_a_small_number_keeps_its_digits(estimate, text):
    assert with_interval(estimate) == text


def test_an_end_just_above_chance_does_not_look_like_it():
    assert interval(Estimate(0.3, 0.2004, 0.4), level=0.2) == "[0.2004, 0.40]"


def test_conditions_with_another_primary_measure_get_a_row_of_their_own(tmp_path):
    results = play(tmp_path, SHORT, "curious", repeats=3, sweep={"controls": [False, True]})
    assert results.scorecard[["condition", "measure", "chance"]].to_numpy().tolist() == [
        ["controls True", "selectivity", 0],
        ["controls False", "mean_uncertainty", 4],
    ]


@pytest.mark.parametrize("units", [5, 30])
@pytest.mark.parametrize("shared", [0, 1, 5], ids=["apart", "half shared", "shared"])
def test_a_mean_over_conditions_covers_the_truth(units, shared):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1_000):
        scores = shared * rng.normal(size=units) + rng.normal(size=(4, units)) + np.c_[[0, 1, 2, 3]]
        found = average([mean_estimate(own, range(units)) for own in scores])
        covered.append(found.low < 1.5 < found.high)
    assert 0.92 <= np.mean(covered) < 1
