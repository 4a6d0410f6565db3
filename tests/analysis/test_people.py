"""Importing people, and comparing agents with them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from support import play, value

import curiogym
from curiogym import InputError
from curiogym.analysis import liquin
from curiogym.analysis.scores.paired import score_group
from curiogym.analysis.studies.candy_machine.profiles import profile, published_people

CANDY = """\
participant,condition,trial,machine,candy,curiosity
p1,thief,1,A,0,4
p1,thief,2,B,1,1
p1,thief,3,A,0,3
p2,donor,1,B,1,3
p2,donor,2,B,0,2
p2,donor,3,A,1,
"""
HEADER, *ROWS = CANDY.splitlines()


def imported(tmp_path, text, name="run", **options):
    (tmp_path / "pupils.csv").write_bytes(text.encode())
    return curiogym.import_people(tmp_path / "pupils.csv", out=tmp_path / name, **options)


@pytest.mark.parametrize(
    "saved",
    [
        CANDY,
        "\ufeff" + CANDY.replace("\n", "\r\n").replace(",", ";").upper(),
        "\n".join([HEADER, *ROWS[::-1], ",,,,,", ""])
        .replace("1,\n", "1,NA\n")
        .replace(",4", ",4.0"),
    ],
    ids=["clean", "spreadsheet", "sorted backwards"],
)
def test_a_users_table_gives_the_same_however_it_was_saved(saved, tmp_path):
    results = imported(tmp_path, saved)
    assert value(results, "possibility_gap", "pupils") == approx((2.5 + 1) / 2)
    trials = results.trials["candy-machine"]
    # A flat prior expects no candy from a thief's machine 2 times in 3.
    first = trials[(trials["condition"] == "thief") & (trials["trial"] == 0)]
    assert first["surprise_it"].item() == approx(-np.log(2 / 3)) and first["curiosity"].item() == 4
    assert trials["invalid"].sum() == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A,0,4", "A,0,5", "line 2: curiosity is '5'"),
        ("p1,thief,2", "p1,theif,2", "line 3; did you mean 'thief'"),
        ("p1,thief,2", "p1,thief,1", "line 3: trial 1 of 'p1' is there twice"),
        ("p2,donor", "p1,donor", "in both conditions"),
        ("participant", "who", "no column 'participant'"),
        ("curiosity", "rating", "has no column 'curiosity'"),
    ],
)
def test_a_faulty_table_is_refused_with_place_and_cause(old, new, message, tmp_path):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, CANDY.replace(old, new))
    assert not (tmp_path / "run").exists()


def test_importing_again_adds_nothing_and_other_data_is_refused(tmp_path):
    imported(tmp_path, CANDY)
    assert len(imported(tmp_path, CANDY).episodes) == 2
    with pytest.raises(InputError, match="imported from other data"):
        imported(tmp_path, CANDY.replace("A,0,4", "A,0,2"))


@pytest.mark.parametrize("study", ["candy-machine", "questionnaire"])
def test_our_own_trial_table_imports_to_the_same_scores(study, tmp_path):
    played = curiogym.run(out=tmp_path / "a", studies=study, agents="random", repeats=4, quiet=True)
    people = curiogym.import_people(tmp_path / "a" / "trials" / f"{study}.csv", out=tmp_path / "b")
    columns = ["measure", "value", "low", "high", "n"]
    expected = played.summary.query("measure != 'reward'")[columns]
    if study == "questionnaire":  # a model's items are a sample, and people's respondents are
        (group,) = played.groups
        by_respondent = {"cluster": "repeat", "stimulus": None}
        measures = (group.measures[n].model_copy(update=by_respondent) for n in expected["measure"])
        found = [score_group(group, measure).estimate for measure in measures]
        expected = expected.assign(low=[e.low for e in found], high=[e.high for e in found])
    pd.testing.assert_frame_equal(people.summary[columns], expected)


def test_a_model_is_placed_among_people_and_never_tested_against_them(tmp_path):
    rng = np.random.default_rng(0)
    answers = np.clip(np.round(4 + rng.normal(size=(200, 1)) + rng.normal(size=(200, 4))), 1, 7)
    rows = [f"{who},{item},JE,no,{answer}" for (who, item), answer in np.ndenumerate(answers)]
    imported(tmp_path, "\n".join(["participant,item,subscale,reversed,answer", *rows]))
    play(tmp_path / "model", "questionnaire", {"five": lambda turn: "5"}, repeats=3)
    results = curiogym.report(tmp_path / "model", tmp_path / "run", out=tmp_path / "both")
    assert results.compare("questionnaire", "JE", "five", "pupils").value is None

    def table(name):
        return pd.read_csv(tmp_path / "both" / "tables" / f"questionnaire-{name}.csv").set_index(
            "agent"
        )

    scores, place = answers.mean(axis=1), table("place").loc["five"]
    assert place["percentile"] == approx(stats.percentileofscore(scores, 5, "mean"))
    t = stats.ttest_ind_from_stats(5, 0, 3, scores.mean(), scores.std(ddof=1), 200).statistic
    assert place["Cohen's d"] == approx(t * (1 / 3 + 1 / 200) ** 0.5)
    people = table("subscales").loc["pupils"]
    assert people["SD over single answers"] == approx(answers.std(ddof=1))
    assert (people["SD over respondents"], people["rank"]) == approx((scores.std(ddof=1), 2))
    omega = table("omega")
    assert omega.at["pupils", "JE"] == approx(0.79, abs=0.05)
    assert np.isnan(omega.at["five", "JE"]) and "fresh context" in omega.at["five", "JE note"]


@pytest.fixture(scope="module")
def authors(shared_data, tmp_path_factory):
    files = sorted((shared_data / "liquin2021").glob("studySI2_*.csv"))
    return curiogym.import_people(*files, out=tmp_path_factory.mktemp("people"), epsilon=0.3)


def test_the_authors_exclusions_and_the_figures_that_ship(authors):
    assert authors.episodes["agent"].value_counts().to_dict() == {"children": 55, "adults": 55}
    assert [value(authors, "possibility_gap", who) for who in ("children", "adults")] == approx(
        [0.67, 1.34], abs=0.005
    )
    usual = curiogym.load(*authors.manifests, epsilon=1 / 3)
    assert [value(usual, "eig_slope", who) for who in ("children", "adults")] == approx(
        [0.07, 0.22], abs=0.005
    )
    for group in authors.groups:
        assert published_people(0.3)[group.agent].profile.weights == approx(
            profile(group.trials).weights
        )
        for name, measure in group.measures.items():
            shipped = [each.value for each in measure.human if each.group == group.agent]
            assert name == "constant_raters" or shipped == [
                approx(group.scores[name].estimate.value, abs=1e-6)
            ]


def test_eig_slope_is_that_of_a_regression_with_both_fixed_effects(authors):
    import statsmodels.formula.api as smf

    for group in authors.groups:
        rows = group.trials.dropna(subset="curiosity")
        rows = rows.assign(z=rows.groupby("episode")["curiosity"].transform(stats.zscore, ddof=1))
        rows = rows.assign(x=rows["value_eig"] / rows["value_eig"].std())
        rows = rows[(rows["condition"] == "donor") == (rows["candy"] == 1)]
        fit = smf.ols("z ~ x + C(episode) + C(trial)", rows).fit()
        assert group.scores["eig_slope"].estimate.value == approx(fit.params["x"])


def test_the_report_says_where_each_weight_stands(tmp_path):
    agents = {"curious": "curious", "random": "random"}
    curiogym.run(out=tmp_path, studies="candy-machine", agents=agents, repeats=28, quiet=True)
    table = pd.read_csv(tmp_path / "tables" / "candy-machine-standing.csv", index_col="agent")
    assert table.at["curious", "eig_slope"] == "above children and adults"
    assert table.at["random", "possibility_gap"] == "below children and adults"
    assert table.at["random", "eig_slope"].startswith("not distinguishable from children")


def test_replaying_people_more_often_does_not_make_more_of_them(tmp_path):
    curiogym.run(
        out=tmp_path / "people", studies="candy-machine", agents="random", repeats=3, quiet=True
    )
    study = {"candy-machine": {"replay": tmp_path / "people" / "trials" / "candy-machine.csv"}}
    once, often = (
        play(tmp_path / str(repeats), study, "curious", repeats=repeats).groups[0].scores
        for repeats in (1, 5)
    )
    for name in ("possibility_gap", "rating_thief_none"):
        assert often[name].estimate.low == approx(once[name].estimate.low)
    assert often["eig_slope"].estimate.clusters == 6


def test_a_slope_has_one_clustered_interval_wherever_it_is_shown(tmp_path):
    (group,) = play(tmp_path, "candy-machine", "curious", repeats=4).groups
    for feature, found in liquin.single_regressions(group.trials).items():
        summary = group.scores[f"beta_{feature}"].estimate
        assert (summary.low, summary.high) == approx((found.clustered.low, found.clustered.high))
