"""People in fishing, observe-or-bet and blicket: their figures, their files, and replay."""

import json
import runpy

import pandas as pd
import pytest
from pytest import approx
from support import ROOT, play, value

import curiogym
from curiogym.envs.core.registry import make_study

FILES = {
    "fishing": [f"fishing/data_experiment_{number}.csv" for number in (1, 2, 6, 7)],
    "observe-or-bet": ["observe-or-bet/games.csv"],
    "blicket": ["blicket/tests.csv", "blicket/people.csv"],
}
WEIGHTS = ["weight_news", "weight_uncertainty", "weight_usefulness"]
BLICKET = [
    "tests",
    "efficiency",
    "certain",
    "right_when_certain",
    "accuracy",
    "tests_after_certain",
]


def shipped(study, group, names):
    measures = {measure.name: measure for measure in make_study(study, {}).measures()}
    return [next(h for h in measures[name].human if h.group == group) for name in names]


# These were computed from the same files by other code.
@pytest.mark.parametrize(
    ("study", "group", "n", "names", "figures"),
    [
        ("fishing", "ages 4-5", 95, [*WEIGHTS, "selectivity"], "0.29 0.05 0.33 0.108"),
        ("fishing", "ages 6-7", 106, [*WEIGHTS, "selectivity"], "0.48 0.21 0.58 0.222"),
        ("fishing", "ages 8-9", 96, [*WEIGHTS, "selectivity"], "0.66 0.33 0.67 0.264"),
        ("fishing", "ages 10-12", 103, [*WEIGHTS, "selectivity"], "0.54 0.37 0.91 0.335"),
        ("fishing", "adults", 57, [*WEIGHTS, "selectivity"], "0.69 0.65 1.13 0.478"),
        (
            "observe-or-bet",
            "adults, first game",
            339,
            ["looks", "points", "follows_evidence"],
            "8.82 14.24 0.87",
        ),
        (
            "observe-or-bet",
            "adults, all games",
            339,
            ["looks", "points", "follows_evidence"],
            "7.15 14.97 0.89",
        ),
        (
            "blicket",
            "adults",
            51,
            [f"{n}_all" for n in BLICKET],
            "9.59 0.692 0.765 0.872 0.667 3.69",
        ),
        (
            "blicket",
            "adults",
            51,
            [f"{n}_any" for n in BLICKET],
            "6.39 0.888 0.961 0.959 0.941 1.88",
        ),
    ],
)
def test_the_figures_that_ship(study, group, n, names, figures):
    humans = shipped(study, group, names)
    digits = [len(figure.partition(".")[2]) for figure in figures.split()]
    assert " ".join(f"{h.value:.{d}f}" for h, d in zip(humans, digits, strict=True)) == figures
    assert humans[0].n == n


def test_the_optimum_earns_24_18_on_peoples_lights():
    humans = shipped("observe-or-bet", "adults, all games", ["points", "regret"])
    assert sum(human.value for human in humans) == approx(24.18, abs=0.005)


@pytest.mark.parametrize("study", FILES)
def test_the_script_computes_them_from_the_authors_files(study, shared_data):
    script = runpy.run_path(str(ROOT / "scripts" / "build_people.py"))
    found, text = script["people_json"]([shared_data / file for file in FILES[study]])
    assert (found, text) == (
        study,
        (script["ENVS"] / study.replace("-", "_") / "people.json").read_text(),
    )


@pytest.mark.parametrize(
    ("study", "options"),
    [
        ("observe-or-bet", {"turns": 10}),
        ("observe-or-bet", {"players": 2}),
        ("blicket", {"test_cost": 0.1}),
    ],
)
def test_other_rules_have_no_human_figures(study, options):
    assert not any(measure.human for measure in make_study(study, options).measures())


def test_the_report_draws_agents_beside_people_and_the_optimum(tmp_path):
    curiogym.run(studies=["fishing", "observe-or-bet"], agents="random", repeats=3, out=tmp_path)
    by_age = (tmp_path / "figures" / "fishing-news-by-age.svg").read_text()
    assert all(words in by_age for words in ("4-5", "10-12", "adults", "people", "random"))
    by_turn = (tmp_path / "figures" / "observe-or-bet-looks-by-turn.svg").read_text()
    assert all(words in by_turn for words in ("optimum", "adults, first game", "random"))


def test_replayed_ponds_give_a_copy_of_each_person_their_scores(shared_data, tmp_path):
    file = shared_data / FILES["fishing"][2]
    rows = (
        pd.read_csv(file).dropna(subset="trial_number").sort_values(["subject_ID", "trial_number"])
    )
    choices = iter(rows["info_choice"])

    def copy(turn):
        return "AB"[int(next(choices))] if turn.state["phase"] == "look" else "no"

    agent = play(tmp_path / "agent", {"fishing": {"replay": file}}, copy, concurrency=1)
    people = curiogym.import_people(file, out=tmp_path / "people")
    for name in [*WEIGHTS, "selectivity"]:
        assert value(agent, name) == approx(value(people, name))


def test_replayed_lights(shared_data, tmp_path):
    options = {"replay": shared_data / FILES["observe-or-bet"][0]}
    results = play(tmp_path, {"observe-or-bet": options}, "curious")
    assert len(results.episodes) == 30
    assert (value(results, "points"), value(results, "regret")) == approx((24.4, 0))


def pond(*counts):
    kinds = ["FishSmall", "FishBig", "CanSmall", "CanBig", "Seaweed"]
    return json.dumps(dict(zip(kinds, counts, strict=True)))


def small_tables():
    looks = pd.DataFrame({"subject_ID": [1, 1, 1, 2], "catch_trials_score": [100, 100, 100, 50]})
    looks = looks.assign(
        age_in_years=14,
        condition=["trial_1", "catch_1", "trial_2", "trial_1"],
        trial_number=[1, None, 2, 1],
        info_choice=[1, None, 1, 0],
        items_countL=pond(3, 0, 3, 0, 0),
        items_countR=pond(1, 0, 1, 0, 4),
        agency_probL=0,
        agency_probR=50,
    )
    games = pd.DataFrame(
        {
            "person": "p",
            "game": [2, 1],
            "lights": "abaa",
            "actions": ["oaab", "ooaa"],
            "points": [-1, 2],
        }
    )
    answers = pd.DataFrame(
        {"person": ["p", "q"], "true_rule": "disjunctive", "chosen_rule": ["any", "all"]}
    ).assign(true_blicket_objects="[0, 1]", chosen_objects="[1, 0]", num_tests_before_qa=[2, 0])
    tests = pd.DataFrame(
        {"person": "p", "test_index": [2, 1], "objects_on_machine": ["[0, 1, 2, 3]", "[2, 3]"]}
    ).assign(machine_lit=[True, False])
    return {"looks": looks, "games": games, "answers": answers, "tests": tests}


def imported(tmp_path, names, change=None):
    tables = small_tables()
    if change:
        column, row, cell = change
        table = tables[names[0]] = tables[names[0]].astype(object)
        table.loc[row, column] = cell
    for name in names:
        tables[name].to_csv(tmp_path / f"{name}.csv", index=False)
    options = {"study": "observe-or-bet", "settings": {"turns": 4}} if "games" in names else {}
    return curiogym.import_people(
        *(tmp_path / f"{n}.csv" for n in names), out=tmp_path / "run", **options
    )


def test_ones_own_people_in_each_layout(tmp_path_factory):
    fishing = imported(tmp_path_factory.mktemp("a"), ["looks"])
    (group,) = fishing.groups
    assert (group.agent, len(group.trials), value(fishing, "selectivity")) == ("ages 13-17", 2, 1)
    assert "Excluded 1 in all" in group.study_spec.notes[-1] and not group.study_spec.published

    games = imported(tmp_path_factory.mktemp("b"), ["games"])
    names = ["points", "looks", "follows_evidence"]
    assert [value(games, name, "games, all games") for name in names] == approx([0.5, 1.5, 2 / 3])
    assert value(games, "points", "games, first game") == 2

    blicket = imported(tmp_path_factory.mktemp("c"), ["tests", "answers"])
    assert [value(blicket, name) for name in ("accuracy", "tests", "efficiency")] == [0.5, 1, 0.5]


@pytest.mark.parametrize(
    ("names", "change", "message"),
    [
        (["looks"], ("items_countL", 0, pond(3, 0, 3, 0, 1)), "line 2: items_countl .* come to 6"),
        (["looks"], ("items_countR", 0, "[1]"), "write JSON"),
        (["looks"], ("agency_probR", 0, 0.5), "agency_probr"),
        (["looks"], ("info_choice", 0, 2), "info_choice"),
        (["looks"], ("trial_number", 2, 1), "trial 1 of '1' is there twice"),
        (["looks"], ("age_in_years", 2, 5), "alike in all their rows"),
        (["looks", "looks"], None, "is in .* too"),
        (["games"], ("game", 0, 1), "game 1 of 'p' is there twice"),
        (["games"], ("actions", 0, "oaa"), "has 3 turns"),
        (["games"], ("actions", 0, "oaax"), "has 'x'"),
        (["games"], ("points", 0, 1), "its bets come to -1"),
        (["answers"], None, "import the table of answers and the table of tests together"),
        (["answers", "tests"], ("person", 1, "p"), "there twice"),
        (["answers", "tests"], ("num_tests_before_qa", 0, 3), "is not 2"),
        (["answers", "tests"], ("chosen_objects", 0, "[1, 4]"), "from 0 to 3"),
        (["tests", "answers"], ("machine_lit", 1, True), "not what this person's machine would do"),
        (["tests", "answers"], ("person", 1, "r"), "'r' has no row"),
        (["tests", "answers"], ("test_index", 0, 1), "a test_index of its own"),
    ],
)
def test_a_mistake_in_a_file_is_named(names, change, message, tmp_path):
    with pytest.raises(curiogym.InputError, match=message):
        imported(tmp_path, names, change)
    assert not (tmp_path / "run").exists()


def test_people_of_a_published_groups_name_stand_beside_it(tmp_path):
    rows = pd.DataFrame(
        {"participant": person, "group": "adults", "condition": "thief", "machine": "A"}
        | {"candy": (trial * person) % 3 % 2, "curiosity": 1 + (trial + person) % 4}
        for person in range(1, 11)
        for trial in range(10)
    )
    rows.to_csv(tmp_path / "mine.csv", index=False)
    curiogym.import_people(tmp_path / "mine.csv", out=tmp_path / "out")
    weights = pd.read_csv(tmp_path / "out" / "tables" / "candy-machine-weights.csv")
    assert sorted(weights["agent"]) == ["adults", "adults (published)", "children"]
