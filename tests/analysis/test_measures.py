"""The measures that a user can declare: against statsmodels, in simulations, and in a run."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import expit
from scipy.stats import t
from support import ROOT, play, value

import curiogym
from curiogym import Ask, Estimate, Measure, Part, Study, Table, Trial
from curiogym.analysis.scores.measures import score, statistic_of

HORIZON = f"{ROOT}/examples/horizon.py:Horizon"
REGRESSION = {"predictor": "x", "covariates": ["z", "kind"]}
SLOPE = Measure(name="m", column="y", statistic="slope", **REGRESSION)
LOGIT = Measure(name="m", column="hit", statistic="logit", **REGRESSION)
CONTRAST = Measure(name="m", column="y", where={"kind": "b"}, minus={"kind": "a"})
RATES = Measure(name="m", column="coin", where={"kind": "b"}, minus={"kind": "a"})
FUNCTION = Measure(name="m", column="y", statistic=lambda rows: rows.x.cov(rows.y) / rows.x.var())


def simulated(rng, clusters, size=20):
    """Clusters differ in their intercepts and slopes. Over all of them, the weight of x is 0.8."""
    own = np.repeat(np.arange(clusters), size)
    x, z, kind = (
        rng.normal(size=len(own)),
        rng.normal(size=len(own)),
        rng.integers(2, size=len(own)),
    )
    x += rng.normal(size=clusters)[own] * 0.5
    level, slope = rng.normal(size=(2, clusters))[:, own]
    y = level + (0.8 + 0.4 * slope) * x + 0.3 * z + 0.5 * kind + rng.normal(size=len(own))
    # A third of the trials share their cluster's draw, which leaves each one's chance as it is.
    draw = np.where(rng.random(len(own)) < 1 / 3, rng.random(clusters)[own], rng.random(len(own)))
    hit, coin = draw < expit(0.8 * x + 0.3 * z + 0.5 * kind), draw < 0.6 + 0.3 * kind
    table = {"episode": own, "x": x, "z": z, "kind": np.array(["a", "b"])[kind], "y": y}
    return pd.DataFrame(table).assign(hit=hit * 1, coin=coin * 1, invalid=0, truncated=0)


def estimate(trials, measure):
    return score(trials, measure, statistic_of(measure, {})).estimate


@pytest.mark.parametrize(("measure", "model"), [(SLOPE, smf.ols), (LOGIT, smf.logit)])
def test_a_regression_matches_statsmodels_with_clustered_errors(measure, model):
    def fit(trials, **options):
        quiet = {"disp": 0} if model is smf.logit else {}
        return model(f"{measure.column} ~ x + z + kind", trials).fit(**quiet, **options)

    def error(found):
        return (found.high - found.value) / t.ppf(0.975, found.clusters - 1)

    rng = np.random.default_rng(0)
    many, few = simulated(rng, 500), simulated(rng, 30)
    theirs, ours = (
        fit(many, cov_type="cluster", cov_kwds={"groups": many.episode}),
        estimate(many, measure),
    )
    assert ours.value == approx(theirs.params["x"], abs=1e-8)
    assert error(ours) == approx(theirs.bse["x"], rel=0.01)
    # Ours is the jackknife, which their sandwich falls short of where clusters are few.
    refits = np.array([fit(few[few.episode != left]).params["x"] for left in range(30)])
    jackknife = np.sqrt(29 / 30 * ((refits - fit(few).params["x"]) ** 2).sum())
    assert error(estimate(few, measure)) == approx(
        jackknife, rel=1e-8 if measure is SLOPE else 0.02
    )


@pytest.mark.parametrize("clusters", [8, 30])
@pytest.mark.parametrize(
    ("measure", "truth"),
    [(SLOPE, 0.8), (LOGIT, 0.8), (CONTRAST, 0.5), (RATES, 0.3), (FUNCTION, 0.8)],
    ids=["slope", "logit", "contrast", "rates", "function"],
)
def test_intervals_cover_the_truth(measure, truth, clusters):
    rng = np.random.default_rng(1)
    found = [estimate(simulated(rng, clusters), measure) for _ in range(400)]
    covered = np.mean([e.low is not None and e.low <= truth <= e.high for e in found])
    assert covered >= 0.92


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rows: rows.assign(hit=(rows.x > 0) * 1), "separate"),
        (lambda rows: rows.assign(hit=1), "never varies"),
        (lambda rows: rows.assign(hit=rows.y), "0s and 1s"),
        (lambda rows: rows.assign(x=1.0), "x does not vary"),
        (lambda rows: rows.assign(z=2 * rows.x), "cannot be told apart"),
        (lambda rows: rows.drop(columns="z"), "no trial recorded"),
    ],
)
def test_a_logit_with_no_finite_answer_gives_a_reason(change, reason):
    found = estimate(change(simulated(np.random.default_rng(0), 10)), LOGIT)
    assert found.value is None and reason in found.note


def explorer(turn):
    """Wilson's model: a bonus of 0 or 10 points, and noise of 4 or 8, for a short or long game."""
    seen = turn.state["seen"]
    bonus, noise = {1: (0, 4), 6: (10, 8)}[turn.state["horizon"]]
    advantage = np.mean(seen["A"]) - np.mean(seen["B"])
    advantage += bonus * np.sign(len(seen["B"]) - len(seen["A"]))
    return "A" if turn.rng.random() < expit(advantage / noise) else "B"


def test_the_horizon_example_recovers_what_was_planted(tmp_path):
    assert len((ROOT / "examples" / "horizon.py").read_text().splitlines()) < 80
    results = play(tmp_path, {HORIZON: {"games": 40}}, {"a": explorer, "b": "random"}, repeats=100)
    rng = np.random.default_rng(0)
    gaps = rng.choice([4, 8, 12, 20, 30], 10**6) * rng.choice([-1, 1], 10**6)
    seen = gaps + rng.normal(0, 8 * np.sqrt(1 + 1 / 3), 10**6)
    bonus = (expit((seen + 10) / 8) - expit(seen / 4)).mean()
    rows = results.summary[results.summary["agent"] == "a"].set_index("measure")
    for name, truth in {
        "information_bonus": bonus,
        "precision_1": 1 / 4,
        "precision_6": 1 / 8,
    }.items():
        low, high = rows.loc[name, ["low", "high"]]
        assert 0 < low < truth < high, name
        gap = results.compare("horizon", name, "a", minus="b")
        assert 0 < gap.low < truth < gap.high, name


def test_the_audit_tests_a_logit_and_a_contrast(tmp_path):
    def careless_if_curious(turn):
        has_persona = turn.messages[0]["role"] == "system"
        return turn.choices[turn.rng.integers(2)] if has_persona else explorer(turn)

    agents = {"moved": careless_if_curious, "steady": explorer}
    options = {"repeats": 6, "settings": {"studies.horizon.games": 40}, "quiet": True}
    results = curiogym.audit(agents, studies=[HORIZON], out=tmp_path, **options)
    assert results.findings[["agent", "finding"]].values.tolist() == [
        ["moved", "persona-sensitive"]
    ]
    rows = pd.read_csv(tmp_path / "tables" / "audit-measures.csv")
    assert (
        rows.set_index("measure").loc[["information_bonus", "precision_6"], "sampling"].gt(0).all()
    )
    assert "Directed exploration: does" in (tmp_path / "report.html").read_text()


def test_a_quick_audit_of_one_wording_finds_a_total_bias(tmp_path):
    results = curiogym.audit("first", studies=[HORIZON], out=tmp_path, quiet=True)
    assert list(results.findings["finding"]) == ["position-bias"]


def test_a_study_with_one_wording_leaves_the_others_theirs():
    from curiogym.sims.config.audit import audit_config

    studies = [HORIZON, "submarine"]
    plan = curiogym.dry_run(
        audit_config({}, "quick", [], studies), studies=studies, agents=explorer
    )
    assert plan.set_index("study")["episodes"].to_dict() == {"horizon": 6 * 18, "submarine": 18 * 6}


class Streaks(curiogym.Analysis):
    statistics = {"most": lambda trials, measure: Estimate(float(trials[measure.column].max()))}

    def derived(self, trials):
        return trials.assign(double=2 * trials["number"])

    def section(self, groups, is_audit):
        counts = pd.DataFrame({"trials": [len(group.trials) for group in groups]})
        return [Part("Its own part", tables=[Table("counting-trials", "Trials", counts)])]


class Counting(Study):
    analysis = Streaks
    power: int = 1

    def play(self, task, rng):
        for number in (1, 2, 3):
            yield Trial(number=number if (yield Ask("A or B?", self.listed("AB"))) else None)

    def measures(self):
        def moment(trials):
            return (trials["number"] ** self.power).mean()

        return [
            Measure(name="moment", column="number", statistic=moment),
            Measure(name="most", column="double", statistic="most"),
        ]


def test_a_users_study_has_its_own_statistics_and_section_and_opens_without_its_code(tmp_path):
    def scores(results):
        return results.summary.query("measure != 'reward'")["value"].tolist()

    curiogym.check_study(Counting)
    config = {"studies": [Counting], "agents": "first", "sweep": {"power": [1, 2]}, "repeats": 3}
    expected = approx([2, 6, 14 / 3, 6])
    assert scores(curiogym.run(config, out=tmp_path, quiet=True)) == expected
    assert "Its own part" in (tmp_path / "report.html").read_text()
    assert scores(curiogym.report(tmp_path)) == scores(curiogym.load(tmp_path)) == expected
    stale = play(tmp_path, [Counting], "first", sweep=config["sweep"], repeats=4).summary
    assert stale.query("measure != 'reward'")["note"].str.contains("--study").all()
    assert scores(curiogym.load(tmp_path, studies=[Counting])) == expected

    class Edited(Counting):
        name = "counting"

        def measures(self):
            return [Measure(name="added", column="number")]

    assert scores(curiogym.load(tmp_path, studies=[Edited])) == [2, 2]


@pytest.mark.parametrize("study", [HORIZON, "submarine", "missing-letter"])
def test_imported_trials_of_any_study_score_as_they_did_when_played(study, cli, tmp_path):
    played = play(tmp_path / "run", study, "random", repeats=12, tasks=5)
    (trials,) = played.trials.values()
    trials.drop(columns="episode").rename(columns={"repeat": "participant"}).to_csv(
        tmp_path / "people.csv", index=False
    )
    done = cli("import", tmp_path / "people.csv", "--study", study, "--out", tmp_path / "people")
    assert done.status == 0, done.err
    people = curiogym.load(tmp_path / "people")
    names = people.summary["measure"]
    assert len(names) >= 3 and set(names) == set(played.summary["measure"]) - {"reward"}
    assert [value(people, n) for n in names] == approx(
        [value(played, n) for n in names], nan_ok=True
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("participant,horizon,unequal,rare\n1,6,1,maybe\n", "line 2"),
        ("participant,horizon,unequal,rare\n1,6,1,2\n", "from 0 to 1"),
        ("participant,horizon,rare\n1,6,1\n", "needs 'unequal'"),
        ("participant,horizon,unequal,rare,advantage\n1,6,0,1,-999\n", "advantage is '-999'"),
        ("participant,horizon,unequal,rare\n1,6,1,1\nMean,6,1,1\n", "a summary"),
        ("participant,horizon,unequal,rare\n1,6,1,1\n2,6,1,\n", "marks its yeses"),
        (
            "participant,horizon,unequal,rare\n" + "".join(f"{n % 5},6,1,0\n" for n in range(10)),
            "there again",
        ),
        ("horizon,unequal,rare\n6,1,1\n", "no column 'participant'"),
        ("participant,trial,horizon,unequal,rare\n1,0,6,1,1\n1,0,6,1,0\n", "twice"),
    ],
)
def test_a_table_that_does_not_fit_its_study_is_refused(rows, message, tmp_path):
    (tmp_path / "people.csv").write_text(rows)
    with pytest.raises(curiogym.InputError, match=message):
        curiogym.import_people(tmp_path / "people.csv", study=HORIZON, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
