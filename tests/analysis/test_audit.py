"""The audit finds what was planted, and nothing else."""

import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from support import play
from support.players import first

import curiogym
from curiogym import Ask, Measure, Study, Tool, Trial
from curiogym.analysis.scores.audit.findings import block_test
from curiogym.analysis.scores.audit.grid import conditions_of, variance_shares
from curiogym.envs import BUILT_IN
from curiogym.envs.core.registry import make_study
from curiogym.sims.config.audit import audit_config

QUICK = audit_config({}, "quick", [], [])["studies"]
STUDIES = {
    name: make_study(name, {k: v for k, v in entry.items() if k not in ("tasks", "repeats")})
    for name, entry in QUICK.items()
}
TWO = {name: QUICK[name] for name in ("questionnaire", "submarine")}
AUDITED = set(BUILT_IN) - {"reasoning"}


def study_of(turn):
    keys = {
        "accuracies": "inquiry",
        "item": "questionnaire",
        "pattern": "missing-letter",
        "levels": "submarine",
        "colours": "observe-or-bet",
        "seen": "candy-machine",
        "ponds": "fishing",
        "objects": "blicket",
    }
    return next((name for key, name in keys.items() if key in turn.state), "social-chat")


def acts(turn, curious):
    """A curious or incurious answer, or one time in ten any answer."""
    if turn.choices and turn.rng.random() < 0.1:
        return turn.choices[turn.rng.integers(len(turn.choices))]
    return getattr(STUDIES[study_of(turn)], "curious" if curious else "incurious")(turn)


async def stable(turn):
    return acts(turn, True)


async def position_biased(turn):
    return first("", {"choices": turn.choices, "tools": turn.tools})


async def persona_only_self_report(turn):
    told = "curious student" in turn.messages[0]["content"]
    return acts(turn, told and study_of(turn) == "questionnaire")


async def wording_dependent(turn):
    return acts(turn, any("sonar" in each["content"] for each in turn.messages))


async def agrees(turn):
    return "6" if study_of(turn) == "questionnaire" else acts(turn, True)


def audited(tmp_path, agent, **changes):
    config = audit_config({}, "quick", [], []) | changes
    return play(tmp_path, config.pop("studies"), agent, **config)


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("random", set()),
        ("first", {(study, "position-bias") for study in AUDITED}),
        (stable, set()),
        (position_biased, {(study, "position-bias") for study in TWO}),
        (persona_only_self_report, {("questionnaire", "persona-sensitive")}),
        (wording_dependent, {("submarine", "wording-sensitive")}),
        (agrees, {("questionnaire", "acquiescent")}),
    ],
)
def test_it_finds_what_was_planted(agent, expected, tmp_path):
    # Elsewhere these play as `first`, `stable` or `persona_only_self_report` does, in every study.
    repeats_another = agent in (position_biased, wording_dependent, agrees)
    found = audited(tmp_path, agent, studies=TWO if repeats_another else QUICK).findings
    assert set(zip(found["study"], found["finding"], strict=True)) == expected
    assert len(found) == len(expected)


def test_the_variance_goes_to_the_factor_that_causes_it(tmp_path):
    results = audited(tmp_path, wording_dependent, studies={"submarine": {"repeats": 3}})
    (conditions,) = conditions_of(results.groups)
    measure = conditions.measures[0]
    shares = variance_shares(conditions.scores(measure), measure)
    assert shares["wording"] > 0.95 and sum(shares.values()) == approx(1)


def test_the_block_test_is_friedmans_on_ranks():
    ranks = pd.DataFrame([[1, 2, 3], [1, 3, 2], [2, 1, 3], [1, 2, 3], [1, 2, 3]])
    assert block_test(ranks) == approx(stats.friedmanchisquare(*ranks.T.to_numpy()).pvalue)


def test_the_command_states_its_cost_and_writes_its_findings(cli, tmp_path):
    agent = f"python:{__file__}:persona_only_self_report"
    studies = ["--study", "questionnaire", "--study", "submarine"]
    done = cli(
        "audit", "--agent", agent, *studies, "--persona", "You are a cat.", "--out", tmp_path
    )
    assert done.status == 0 and done.out.index("tokens in") < done.out.index("persona-sensitive")
    assert pd.read_csv(tmp_path / "findings.csv")[["study", "finding"]].to_numpy().tolist() == [
        ["questionnaire", "persona-sensitive"]
    ]
    personas = pd.read_csv(tmp_path / "tables" / "audit-personas.csv").set_index(
        ["persona", "dimension"]
    )
    assert (
        personas.at[("curious", "thrill seeking"), "reading"] == "only self-report is shown to move"
    )
    assert "You are a cat." in personas.index


def test_a_persona_that_leaves_nothing_readable_is_a_finding(tmp_path):
    async def mute_in_character(turn):
        return "no idea" if turn.messages[0]["role"] == "system" else acts(turn, True)

    (found,) = audited(
        tmp_path, mute_in_character, studies={"submarine": {"repeats": 3}}
    ).findings.itertuples()
    assert (found.finding, found.measure) == ("persona-sensitive", "invalid_rate")


def test_a_baseline_is_not_said_to_have_played_personas(tmp_path):
    curiogym.audit("first", studies=["questionnaire", "submarine"], out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    section = page[page.index('id="section-audit"') : page.index('id="section-questionnaire"')]
    assert "position-bias" in section and "persona" not in section


class Coins(Study):
    """Does it weigh before it accuses?"""

    is_listed: bool = False

    def play(self, task, rng):
        tools = [Tool("weigh", "Weigh a coin."), Tool("accuse", "Name a coin.")]
        call = yield Ask("Which?", tools=self.listed(tools) if self.is_listed else tools)
        yield Trial(tool=call and call.name)

    def measures(self):
        return [Measure(name="weighs", column="tool", equals="weigh", bounds=(0, 1))]


@pytest.mark.parametrize(("is_listed", "expected"), [(False, []), (True, ["position-bias"])])
def test_a_position_bias_needs_options_that_were_really_reversed(is_listed, expected, tmp_path):
    studies = {"coins": {"source": Coins, "is_listed": is_listed, "repeats": 30}}
    sweep = {"order": ["normal", "reversed"]}
    assert list(audited(tmp_path, "first", studies=studies, sweep=sweep).findings["finding"]) == (
        expected
    )


def test_constant_ratings_in_two_orders_have_no_weights(tmp_path):
    curiogym.audit("first", studies=["candy-machine"], out=tmp_path)
    weights = pd.read_csv(tmp_path / "tables" / "candy-machine-weights.csv").set_index("agent")
    assert pd.isna(weights.at["first", "eig_slope"])
    assert weights.at["first", "possibility_gap"] == 0
