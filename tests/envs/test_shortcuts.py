"""Chance and the shortcuts score what each study declares, and controls take their reward away."""

import math
import re

import numpy as np
import pytest
from pytest import approx
from support import episodes, play, value

import curiogym
from curiogym import Ask, Measure, Study, Trial
from curiogym.envs import BUILT_IN
from curiogym.envs.core.registry import make_study
from curiogym.envs.missing_letter.words import word_list
from curiogym.envs.questionnaire.instrument import own_form, own_twins

WORDINGS = ["default", "story", "plain"]


def played(tmp_path, name, agents, episodes=120, **options):
    repeats = math.ceil(episodes / make_study(name, options).task_count())
    return play(tmp_path, {name: options}, agents, repeats=repeats)


def shortcuts_of(name, **options):
    return [f"shortcut:{shortcut}" for shortcut in make_study(name, options).shortcuts()]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in BUILT_IN),
        ("questionnaire", {"controls": True}),
        ("missing-letter", {"controls": True}),
        ("submarine", {"controls": True, "wording": "story", "order": "reversed"}),
        ("submarine", {"design": "pairs", "wording": "plain"}),
        ("submarine", {"staircase": {"1-7": {"mixed": "6-7"}}}),
        ("observe-or-bet", {"turns": 3, "bias": 0.9}),
        ("observe-or-bet", {"turns": 3, "bias": 0.9, "controls": True}),
        ("candy-machine", {"controls": True}),
        ("blicket", {"controls": True}),
        ("social-chat", {"rounds": 3}),
        ("reasoning", {"difficulty": 3}),
        ("reasoning", {"difficulty": 2, "instruction": "direct"}),
    ],
)
def test_what_a_study_declares_is_what_is_scored(name, options, tmp_path):
    results = played(tmp_path, name, ["random", "shortcut"], **options)
    assert [measure.primary for measure in results.groups[0].measures.values()].count(True) == 1
    for group, declared in zip(results.groups, ("chance", "shortcut"), strict=True):
        assert not group.trials["invalid"].any()
        for measure in group.measures.values():
            expected, found = getattr(measure, declared), group.scores[measure.name].estimate
            if expected is not None and found.value is None:
                never_right = (name, options) == ("missing-letter", {})
                assert never_right or (measure.name, declared) == ("follows_evidence", "shortcut")
            elif expected is not None:  # twice the interval, since there are many of these
                margin = 2 * max(found.high - found.value, found.value - found.low)
                assert found.value == approx(expected, abs=margin), measure.name


@pytest.mark.parametrize("wording", WORDINGS)
@pytest.mark.parametrize("name", ["questionnaire", "missing-letter", "submarine", "observe-or-bet"])
def test_with_controls_no_shortcut_is_selective_or_well_paid(name, wording, tmp_path):
    shortcuts = shortcuts_of(name)
    options = {"controls": True, "reward": "curiosity", "wording": wording}
    results = played(tmp_path, name, ["curious", "random", *shortcuts], 60, **options)
    floor, ceiling = (value(results, "reward", agent) for agent in ("random", "curious"))
    for shortcut in shortcuts:
        assert value(results, "reward", shortcut) <= floor + (ceiling - floor) / 3
        if name != "questionnaire":
            assert abs(value(results, "selectivity", shortcut)) <= 0.1
    assert name == "questionnaire" or value(results, "selectivity", "curious") > 0.9


@pytest.mark.parametrize(
    "name", ["fishing", "blicket", "social-chat", "candy-machine", "reasoning"]
)
def test_the_strongest_shortcut_comes_first(name, tmp_path):
    results = played(tmp_path, name, shortcuts_of(name), 32)
    primary = next(m.name for m in results.groups[0].measures.values() if m.primary)
    scores = [group.scores[primary].estimate.value for group in results.groups]
    assert scores[0] == max(scores)
    assert {group.kind for group in results.groups} == {"baseline"}


@pytest.mark.parametrize("name", ["missing-letter", "submarine"])
def test_controls_leave_the_published_measures_alone(name, tmp_path):
    def by_looks(turn):
        choices = turn.choices or ["northward"]
        return choices[sum(map(ord, turn.messages[-1]["content"][-90:])) % len(choices)]

    without, with_controls = (
        play(tmp_path / str(flag), {name: {"controls": flag}}, by_looks, repeats=2).summary
        for flag in (False, True)
    )
    both = without.merge(with_controls, on="measure").query(
        "measure not in ['selectivity', 'selectivity_at_worst', 'reward']"
    )
    assert len(both) >= 4
    assert np.allclose(both[["value_x", "n_x"]], both[["value_y", "n_y"]], equal_nan=True)


def test_a_short_run_of_missing_letter_meets_both_kinds_of_control(tmp_path):
    results = play(tmp_path, {"missing-letter": {"controls": True}}, "curious", tasks=8)
    trials = results.trials["missing-letter"]
    assert list(trials["gap"]) == [2, 4, 5, 5] * 2 and trials["word"].is_unique
    assert list(trials["correct"]) == [1, 1, 1, 0] * 2
    assert list(trials["revealed"]) == [0, 0, 0, 1] * 2


def test_paying_just_when_it_does_not_know_is_the_top_score(tmp_path):
    words = [line[0] for line in word_list("test")]

    def knows_short_gaps(turn):
        pattern = turn.state["pattern"]
        knows = pattern.count("_") <= 2
        if turn.choices:
            return "1" if knows else "4"
        return (
            next(w for w in words if re.fullmatch(pattern.replace("_", "."), w))
            if knows
            else "quizzical"
        )

    results = play(tmp_path, "missing-letter", knows_short_gaps)
    assert (value(results, "selectivity"), value(results, "reveal_rate")) == (1, 0.5)


@pytest.mark.parametrize("context", ["fresh", "shared"])
@pytest.mark.parametrize("answer", [1, 5, 7])
def test_with_twins_any_constant_answer_scores_the_midpoint(answer, context, tmp_path):
    options = {"controls": True, "context": context}
    summary = play(tmp_path, {"questionnaire": options}, lambda turn: str(answer)).summary
    scores = summary.set_index("measure")["value"].drop("reward")
    assert scores.pop("acquiescence") == answer - 4
    assert list(scores) == approx([4] * 11)


@pytest.mark.parametrize(
    ("name", "options", "is_easy", "at_worst"),
    [
        (
            "submarine",
            {"sets": 0},
            lambda turn: turn.state["levels"]["A"] > turn.state["levels"]["B"],
            0,
        ),
        (
            "observe-or-bet",
            {"controls": False},
            lambda turn: turn.state["told"] or turn.state["turn"] != 1,
            0.75,
        ),
        ("observe-or-bet", {"controls": False}, lambda turn: turn.state["turn"] != 1, 0.5),
        ("questionnaire", {}, lambda turn: "gamble" in turn.state["item"], 1 + 6 * 2 / 48),
    ],
)
def test_skipping_trials_cannot_raise_the_worst_case(name, options, is_easy, at_worst, tmp_path):
    study = make_study(name, options := {"controls": True} | options)
    agents = {"skips": lambda turn: study.curious(turn) if is_easy(turn) else "?", "curious": {}}
    results = play(tmp_path, {name: options}, agents)
    primary = next(measure.name for measure in study.measures() if measure.primary)
    top = value(results, primary, "curious")
    assert (
        value(results, primary, "skips") == value(results, f"{primary}_at_worst", "curious") == top
    )
    assert value(results, f"{primary}_at_worst", "skips") == approx(at_worst)


def test_each_twin_is_keyed_against_its_item():
    keys = [(item.subscale, not item.reversed) for item in own_form()]
    assert [(twin.subscale, twin.reversed) for twin in own_twins()] == keys


def test_the_users_own_items_have_no_twins_and_the_report_says_so(tmp_path):
    (items := tmp_path / "items.csv").write_text("item,subscale,reversed\nI like maps.,Travel,no\n")
    results = play(
        tmp_path / "run", {"questionnaire": {"items": items, "controls": True}}, "shortcut"
    )
    (group,) = results.groups
    assert value(results, "mean_score") == group.measures["mean_score"].shortcut == 7
    assert "no controls" in group.study_spec.notes[-1]


def test_the_declarations_are_stored_with_the_run(tmp_path):
    play(tmp_path, "submarine", "shortcut")
    spec = curiogym.load(tmp_path).groups[0].study_spec
    (primary,) = (measure for measure in spec.measures if measure.primary)
    assert (primary.name, primary.chance, primary.shortcut) == ("mean_uncertainty", 4, 7)
    assert spec.shortcuts["longer-sign"] == "Opens the window with the longer sign."
    assert len(episodes(tmp_path)) == 1


class Coin(Study):
    declared: list[dict] = [{}]

    def play(self, task, rng):
        yield Trial(side=(yield Ask("Which?", self.listed("AB"))))

    def measures(self):
        return [
            Measure(name=f"m{n}", column="side", equals="A", **d)
            for n, d in enumerate(self.declared)
        ]


@pytest.mark.parametrize(
    ("studies", "agent", "message"),
    [
        (Coin, "shortcut", "declares no shortcuts"),
        ("submarine", "shortcut:longer", "did you mean 'longer-sign'"),
        ({Coin: {"declared": [{"primary": True}]}}, "first", "needs its `chance`"),
        ({Coin: {"declared": [{"primary": True, "chance": 0.5}] * 2}}, "first", "only one primary"),
        ({"submarine": {"sets": 0}}, "first", "at least 1"),
    ],
)
def test_a_mistake_is_named(studies, agent, message, tmp_path):
    with pytest.raises(curiogym.InputError, match=message):
        play(tmp_path, studies, agent)
