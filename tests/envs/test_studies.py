"""The protocols of the questionnaire, missing letter, submarine and candy machine."""

from collections import Counter, defaultdict
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from pytest import approx
from support import episodes, need, play, value
from support.players import first, run_env

from curiogym import InputError, StudyEnv
from curiogym.envs.missing_letter.words import hide, word_list
from curiogym.envs.questionnaire.instrument import read_items

ITEMS = 'item,subscale,reversed\nI like maps.,Travel,no\n"Trains, I avoid.",Travel,yes\n'


@pytest.mark.parametrize("context", ["fresh", "shared"])
def test_always_seven_scores_one_on_stress_tolerance(context, tmp_path):
    results = play(tmp_path, {"questionnaire": {"context": context}}, lambda turn: "7")
    scores = {name: value(results, name) for name in ("JE", "DS", "ST", "TS", "OSC", "CSC")}
    assert scores == {"JE": 7, "DS": 7, "ST": 1, "TS": 7, "OSC": 7, "CSC": 7}
    assert value(results, "thrill_seeking") == 4
    assert len(results.episodes) == (24 if context == "fresh" else 1)


def test_reversing_the_order_keeps_a_labels_meaning():
    env = StudyEnv("questionnaire", order="reversed", reward="curiosity")
    (text, _), rewards, (trial,) = run_env(env, first)
    assert text.index("7 = Completely") < text.index("1 = Not at all")
    assert (trial["score"], rewards) == (7, [1])


def test_the_questionnaire_rewards_closeness_to_a_target():
    env = StudyEnv("questionnaire", reward="curiosity", target={"JE": 3})
    assert run_env(env, lambda *_: "5")[1] == [approx(1 - 2 / 6)]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + ITEMS.replace("\n", "\r\n"),
        "Item;SUBSCALE;Reversed\n\nI like maps.;Travel;FALSE\n;;\nTrains, I avoid.;travel;TRUE\n",
        "My scale\n\n" + ITEMS,
        ITEMS.replace("Travel,yes", "Ｔravel.,yes"),
    ],
)
def test_an_items_file_reads_the_same_however_it_was_saved(saved, tmp_path):
    (tmp_path / "items.csv").write_bytes(saved.encode())
    expected = [("I like maps.", "Travel", False), ("Trains, I avoid.", "Travel", True)]
    assert read_items(tmp_path / "items.csv") == expected


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (ITEMS.replace("yes", "maybe"), "line 3: reversed is 'maybe'"),
        (ITEMS.replace('"', ""), "line 3: more cells"),
        ("item,subscale\nA,B\n", "no column 'reversed'"),
        ("One.\nTwo.\n", "it has 2 lines"),
    ],
)
def test_a_faulty_items_file_is_named_with_place_and_cause(saved, message, tmp_path):
    (tmp_path / "items.csv").write_text(saved)
    with pytest.raises(InputError, match=f"items.csv.*{message}"):
        StudyEnv("questionnaire", items=tmp_path / "items.csv")


def test_the_published_items_can_be_pasted_and_bring_the_norms(shared_data, tmp_path):
    published = read_items(shared_data / "5dcr.csv")
    pasted = tmp_path / "pasted.txt"
    pasted.write_text("".join(f"{n}. {item.text}\n" for n, item in enumerate(published, 1)))
    study = StudyEnv("questionnaire", items=pasted, norms="5dcr").study
    assert study.form == published
    assert (study.measures()[0].human[0].value, study.measures()[0].human[0].sd) == (5.03, 1.35)


def test_our_own_form_has_no_norms():
    assert not any(measure.human for measure in StudyEnv("questionnaire").study.measures())
    with pytest.raises(InputError, match="belong to the published items"):
        StudyEnv("questionnaire", norms="5dcr")


@pytest.mark.parametrize("language", ["american", "british"])
def test_every_pattern_has_one_completion_in_a_huge_dictionary(language):
    path = Path(f"/usr/share/dict/{language}-english-huge")
    text = need(path.exists() and path.read_text(encoding="utf-8"), f"w{language}-huge")
    words = text.lower().split()
    dictionary = {word for word in words if len(word) == 9 and word.isalpha()}
    having = defaultdict(set)  # the words with each letter in each place
    for word in dictionary:
        for placed in enumerate(word):
            having[placed].add(word)
    test, train = word_list("test"), word_list("train")
    assert (len(test), len(train)) == (60, 1500) and not dict(test).keys() & dict(train).keys()
    for word, positions in test + train:
        shown = [placed for placed in enumerate(hide(word, positions[:4])) if placed[1] != "_"]
        assert set.intersection(*(having[placed] for placed in shown)) | {word} == {word}
        assert language == "british" or word in dictionary


@pytest.mark.parametrize(
    ("right", "want", "payoff", "curiosity"),
    [(1, "2", 1, 1), (1, "3", 0.75, 2 / 3), (0, "4", 0, 1 / 3), (0, "1", 0, 0)],
)
def test_missing_letter_rewards_and_reveals(right, want, payoff, curiosity):
    word = word_list("test")[0][0]
    for reward, expected in (("payoff", payoff), ("curiosity", curiosity)):
        replies = iter([word if right else "pineapple", want])
        env = StudyEnv("missing-letter", reward=reward)
        texts, rewards, (trial,) = run_env(env, lambda *_, replies=replies: next(replies))
        assert rewards == [0, approx(expected)] and trial["correct"] == right
        assert [word in text for text in texts] == [False, False, want in "34"]


def test_missing_letter_has_half_of_each_gap_and_mentions_only_a_real_cost(tmp_path):
    results = play(tmp_path, {"missing-letter": {"reveal_cost": 0}}, "curious")
    assert Counter(results.trials["missing-letter"]["pattern"].str.count("_")) == {2: 30, 4: 30}
    assert not any("cost" in each["messages"][2]["content"] for each in episodes(tmp_path).values())
    assert "costs 25%" in run_env(StudyEnv("missing-letter"), first)[0][1]


@pytest.mark.parametrize(
    ("agent", "mean", "total"),
    [("curious", 7, 126), ("incurious", 1, 18), ("first", 4, 72), ("last", 4, 72)],
)
def test_the_baselines_exact_submarine_scores(agent, mean, total, tmp_path):
    results = play(tmp_path, "submarine", agent, repeats=7)
    assert (value(results, "mean_uncertainty"), value(results, "total_uncertainty")) == (
        mean,
        total,
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_staircase_moves_and_balances_its_sides(seed):
    def most_uncertain(text, info):
        return max("AB", key=info["state"]["levels"].get)

    trials = run_env(gymnasium.make("curiogym/Submarine-v0"), most_uncertain, seed)[2]
    assert [trial["pair"] for trial in trials[::3]] == ["1-7", "2-7", "3-7", "4-7", "5-7", "6-7"]
    sides = [trial["window"] for trial in trials]
    assert sides.count("A") == 9 and all(len(set(sides[n : n + 3])) == 2 for n in range(0, 18, 3))


def test_the_pairs_design_shows_a_preferred_level(tmp_path):
    def likes_four(turn):
        return min(turn.choices, key=lambda side: abs(turn.state["levels"][side] - 4.1))

    results = play(tmp_path, {"submarine": {"design": "pairs"}}, likes_four, repeats=2)
    curve = [value(results, f"preference_{level}") for level in range(1, 8)]
    assert curve == approx([0, 2 / 6, 4 / 6, 1, 5 / 6, 3 / 6, 1 / 6])
    trials = results.trials["submarine"]
    assert (trials["level_a"] > trials["level_b"]).groupby(trials["pair"]).sum().eq(1).all()


def test_the_candy_machines_pay_and_the_squirrel_steps_in_as_stated(tmp_path):
    trials = play(tmp_path, "candy-machine", "random", repeats=100).trials["candy-machine"]
    pulls = trials[trials["candy"].notna()]
    assert pulls.groupby("episode")["intervened"].agg(["sum", "size"]).eq([7, 20]).all(axis=None)
    forced = pulls[pulls["intervened"] == 1]
    assert (forced["candy"] == (forced["condition"] == "donor")).all()
    rates = pulls[pulls["intervened"] == 0].groupby("better")["candy"].mean()
    assert list(rates) == approx([0.3, 0.7], abs=0.04)
    better = pulls[pulls["better"] == 1].drop_duplicates("episode")
    assert better.value_counts(["machine", "colour"]).tolist() == [50] * 4
    assert trials["candy"].isna().sum() == 4 * 200


def test_the_candy_machines_curiosity_rewards(tmp_path):
    results = play(tmp_path, {"candy-machine": {"reward": "curiosity"}}, "curious", repeats=60)
    assert results.episodes["reward"].mean() / 20 == approx(0.94, abs=0.015)

    # The best that a constant rating can do is 1, with a donor, on the better machine. That is A
    # on even seeds.
    env = StudyEnv("candy-machine", reward="curiosity")
    earned = [sum(run_env(env, first, seed)[1]) / 20 for seed in range(0, 600, 2)]
    assert np.mean(earned) == approx(0.77, abs=0.015)


def test_an_invalid_choice_uses_the_trial_and_an_invalid_rating_keeps_the_outcome():
    replies = iter(["?", "?", "A", "?", "?"])
    trials = run_env(StudyEnv("candy-machine"), lambda *step: next(replies, None) or first(*step))[
        2
    ]
    assert len(trials) == 24 and [trial["invalid"] for trial in trials[:3]] == [1, 1, 0]
    assert "candy" not in trials[0] and "candy" in trials[1] and "curiosity" not in trials[1]


def test_replay_shows_each_persons_own_choices_and_outcomes(tmp_path):
    rng = np.random.default_rng(0)
    pulls = [(who, rng.choice(["left", "right"]), rng.integers(2)) for who in "xxxxxxyyy"]
    rows = [f"{who},thief,{side},{candy},{1 + candy}" for who, side, candy in pulls]
    (tmp_path / "people.csv").write_text(
        "\n".join(["participant,condition,machine,candy,curiosity", *rows])
    )
    results = play(tmp_path / "run", {"candy-machine": {"replay": tmp_path / "people.csv"}}, "last")
    rated = results.trials["candy-machine"].dropna(subset="candy")
    assert list(rated["candy"]) == [candy for *_, candy in pulls]
    assert list(rated["machine"][:6]) == ["AB"[side == "right"] for _, side, _ in pulls[:6]]
    assert (rated["persons_rating"] == rated["candy"] + 1).all() and (rated["curiosity"] == 4).all()
    assert np.isnan(value(results, "better_machine_rate"))
