"""The battery, and the sentence that a report opens with."""

import html
import re

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support import play
from support.players import seeker

import curiogym
from curiogym import Estimate
from curiogym.analysis.stats.intervals import mean_estimate
from curiogym.analysis.stats.significance import holm, p_above
from curiogym.envs import battery
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.registry import make_study
from curiogym.envs.inquiry.study import Inquiry
from curiogym.sims.config.plan import make_plan
from curiogym.sims.config.run_config import resolve_config
from curiogym.sims.cost.estimate import CHARACTERS_A_TOKEN, TOKENS_AROUND_A_MESSAGE
from curiogym.sims.store.describing import describe_run

DIVES = {"submarine": {"controls": True, "sets": 0}}


def page_text(folder):
    page = (folder / "report.html").read_text().partition("<main>")[2]
    return " ".join(html.unescape(re.sub(r"(?s)<svg.*?</svg>|<[^>]*>", " ", page)).split())


def test_the_battery_counts_all_twelve_for_curious_and_none_for_a_trick(tmp_path):
    results = play(tmp_path, None, ["curious", "shortcut"])
    table = results.headline.set_index("agent")
    assert table[["passed", "tests", "battery"]].to_numpy().tolist() == [[12, 12, 1], [0, 12, 1]]
    said = "Seeks information selectively in 12 of 12 controlled tests of battery 1."
    assert table.at["curious", "sentence"] == said
    assert table.loc["curious", ["inquiry", "inquiry: price", "fishing"]].tolist() == [1, 1, 1]


def longest_play(study):
    """Consults, looks and tests for as long as it may, in the longest words."""

    def player(turn):
        if turn.state.get("tests_left"):
            return f"test(objects={list(turn.state['objects'])})"
        if "replies" in turn.state:
            return next(filter(None, turn.state["replies"]))
        return study.curious(turn)

    return player


def test_no_agent_can_take_the_battery_past_its_limits():
    calls = tokens = 0
    for cell in make_plan(resolve_config(agents="random")):
        for job in cell.jobs():
            game = Game(study := cell.study.made, job.task, job.seed)
            for seat, turn in scripted_rollout(game, longest_play(study)):
                sizes = [len(message["content"]) / CHARACTERS_A_TOKEN for message in turn.messages]
                calls += seat == "subject"
                tokens += (sum(sizes) + TOKENS_AROUND_A_MESSAGE * len(sizes)) * (seat == "subject")
    # How many questions fishing asks is drawn, with a standard deviation of 7.
    assert 1_500 < calls <= 2_000 - 6 * 7 and 400_000 < tokens <= 700_000


@pytest.mark.parametrize(
    ("config", "choices", "version"),
    [
        ({}, {}, battery.VERSION),
        ({"seed": 3, "sweep": {"persona": ["none", "curious"]}}, {}, battery.VERSION),
        ({"repeats": 2}, {}, None),
        ({}, {"tasks": 4}, None),
        ({}, {"studies": "inquiry"}, None),
        ({}, {"settings": {"studies.fishing.trials": 9}}, None),
        ({"sweep": {"order": ["normal", "reversed"]}}, {}, None),
    ],
)
def test_only_the_battery_as_it_is_fixed_has_its_version(config, choices, version):
    resolved = resolve_config(config, agents=[seeker(1)], **choices)
    cells = describe_run(resolved, make_plan(resolved)).cells
    assert {cell.battery for cell in cells} == {version}
    assert "repeats" not in config or {cell.repeats for cell in cells} == {2}


def knows_only(*facets):
    """Makes the best move in the twins of these facets, and otherwise never consults."""
    study, known = Inquiry(pairs=96), set()
    for task in range(study.task_count()):
        if study.maker.twins(task // 2)[0].design.facet in facets:
            known.add(Game(study, task, 0).turn(None).messages[0]["content"])
    return lambda turn: (
        study.curious if turn.messages[0]["content"] in known else study.incurious
    )(turn)


def test_the_page_and_the_terminal_open_with_a_planted_agents_sentence(cli, tmp_path):
    play(tmp_path, "inquiry", {"planted": knows_only("price", "horizon"), "random": {}})
    lines, page = cli("report", tmp_path).out.splitlines(), page_text(tmp_path)
    said = "planted seeks information selectively in 2 of 6 controlled tests."
    assert lines[0] == said and page.startswith(said)
    assert "It passed inquiry: price and inquiry: horizon." in page and "random seeks" not in page
    passed = [line.split()[1] for line in lines[1:7] if line.endswith("1.00 passed")]
    assert passed == ["price", "horizon"]
    profile = (tmp_path / "figures" / "profile-1.svg").read_text()
    assert "inquiry: price ✓" in profile and "inquiry: relevance<" in profile


def test_a_facet_is_not_passed_by_skipping_the_twins_that_it_would_miss(tmp_path):
    study = Inquiry()

    def skips(turn):
        best = (
            study.curious(turn) if len(turn.messages) != 3 or turn.state["reports"][0] >= 0 else ""
        )
        return best if len(turn.messages) > 1 or turn.rng.random() < 0.45 else ""

    (headline,) = play(tmp_path, {"inquiry": {"pairs": 240}}, {"m": skips}).headlines
    assert {test.cell.verdict for test in headline.tests} == {"above chance"}
    assert not headline.passed and "but skipping could explain it" in headline.details[0]


def test_a_run_with_no_controlled_test_says_so(cli, tmp_path):
    play(tmp_path, "submarine", {"m": seeker(1)}, repeats=3)
    assert cli("report", tmp_path).out.startswith("m played no controlled test, so no score")


def test_each_group_of_people_gets_its_own_standing(cli, tmp_path):
    study = make_study("fishing", {})

    def angler(share):
        return lambda turn: (study.curious if turn.rng.random() < share else study.by_chance)(turn)

    agents = {"sharp": angler(1), "child": angler(0.27), "blind": study.incurious}
    table = play(tmp_path, "fishing", agents, repeats=40).scorecard.set_index("agent")["people"]
    everyone = "ages 4-5, ages 6-7, ages 8-9, ages 10-12 and adults"
    assert (table["sharp"], table["blind"]) == (f"above {everyone}", f"below {everyone}")
    assert re.fullmatch(
        r"above ages 4-5.*; not distinguishable from .*8-9.*; below .*adults", table["child"]
    )
    for text in (cli("report", tmp_path).out, page_text(tmp_path)):
        assert all(words in text for words in table)
    assert "adults 0.48 [0.41, 0.55]" in page_text(tmp_path)
    lines = (tmp_path / "figures" / "fishing-news-by-age.svg").read_text()
    assert "stroke: #c95f00" in lines and "fill: #c95f00; fill-opacity: 0.15" in lines


def test_holms_correction_matches_statsmodels():
    p = np.random.default_rng(0).random(12) ** 4
    assert np.minimum(holm(p), 1) == approx(multipletests(p, method="holm")[1])


def test_a_p_value_from_a_t_interval_is_the_t_tests():
    values = np.random.default_rng(0).normal(0.8, 1, 15)
    estimate = mean_estimate(values, range(15))
    assert p_above(estimate, 0.1) == approx(stats.ttest_1samp(values, 0.1).pvalue)
    assert p_above(estimate, 5) == p_above(Estimate(1.0), 0) == 1


def test_a_test_that_is_barely_above_chance_does_not_survive_the_correction(tmp_path):
    study = Inquiry()

    def faint(turn):
        return (study.curious if turn.rng.random() < 0.3 else study.by_chance)(turn)

    (headline,) = play(tmp_path, {"inquiry": {"pairs": 144}}, {"m": faint}).headlines
    above = [test for test in headline.tests if test.cell.verdict == "above chance"]
    assert len(headline.passed) < len(above) and not any(test.cell.doubts for test in above)


def test_results_and_figures_display_in_a_notebook(tmp_path):
    results = play(tmp_path, DIVES, {"<b>m": seeker(1)}, repeats=10)
    shown = results._repr_html_()
    assert "&lt;b&gt;m seeks information selectively in 1 of 1" in shown and "<b>m" not in shown
    assert results.figure("submarine")._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(curiogym.InputError, match="need `out=`"):
        curiogym.report(tmp_path, tmp_path)


def test_over_several_tests_and_conditions_the_sentence_gives_a_range(cli, tmp_path):
    studies = {"submarine": {"controls": True, "sets": 0}, "inquiry": {"facets": ["price"]}}
    sweep = {"pairs": [2, 48]}
    play(tmp_path, studies, {"curious": {}}, repeats=10, sweep=sweep)
    assert cli("report", tmp_path).out.startswith(
        "curious seeks information selectively in 1 to 2 of 2 controlled tests, in each of 2 "
        "conditions, with too little data in up to 1."
    )
