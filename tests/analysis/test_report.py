"""The report: on hard cases, and in a spreadsheet."""

import csv
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from support import episodes, play, value

import curiogym
from curiogym import Ask, Measure, Study, Trial
from curiogym.analysis.exports import write_tables
from curiogym.analysis.report import transcripts
from curiogym.envs.core.players import by_chance
from curiogym.errors import SamplingError

HTML = '</script><img src=x onerror="document.title=1"><script>document.title=1</script><!--'
SHARED = {"questionnaire": {"context": "shared"}}
STUDIES = SHARED | {
    name: {}
    for name in ("missing-letter", "submarine", "candy-machine", "social-chat", "reasoning")
}

pytestmark = pytest.mark.filterwarnings("error")


def constant(turn):
    return "1" if "1" in turn.choices else "A"


@pytest.mark.parametrize(
    ("agent", "sizes", "reasons"),
    [
        (constant, {"repeats": 10}, ["one rating throughout", "do not vary"]),
        (lambda turn: "", {"repeats": 3}, ["no answer could be read"]),
        ("random", {"repeats": 1}, ["it needs 3 independent units, and has 1"]),
        (
            lambda turn: 1 / 0,
            {"repeats": 1},
            ["no episode has finished", "ZeroDivisionError", "Unfinished"],
        ),
    ],
    ids=["one answer", "all invalid", "one episode", "all failed"],
)
def test_what_cannot_be_computed_is_said_and_not_made_up(agent, sizes, reasons, tmp_path):
    results = curiogym.run(
        out=tmp_path, studies=STUDIES, agents={"m": agent}, tasks=1, quiet=True, **sizes
    )
    page = (tmp_path / "report.html").read_text().partition('<script type="application/json"')[0]
    assert all(reason in page for reason in reasons) and not re.search(r"\b(nan|inf|None)\b", page)
    summary = results.summary
    assert summary["note"][summary["value"].isna() | summary["low"].isna()].ne("").all()
    assert summary["value"][summary["measure"].str.startswith("beta")].isna().all() == (
        agent != "random"
    )


def test_a_half_finished_audit_of_two_agents_says_so(tmp_path):
    curiogym.audit(["random", "first"], out=tmp_path, repeats=1, tasks=2, quiet=True)
    lines = (tmp_path / "episodes.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "episodes.jsonl").write_bytes(b"".join(lines[::3]) + lines[1][:50])
    assert curiogym.report(tmp_path).missing == len(lines) - len(lines[::3])
    assert "Unfinished" in (tmp_path / "report.html").read_text()


def test_two_folders_with_one_agents_name_stay_apart(cli, tmp_path):
    play(tmp_path / "a", "submarine", {"m": "curious"})
    play(tmp_path / "b", "submarine", {"m": "incurious"})
    assert cli("report", tmp_path / "a", tmp_path / "b").status == 2
    assert cli("report", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "c").status == 0
    row = pd.read_csv(tmp_path / "c" / "differences.csv").iloc[0]
    assert (row["agent"], row["minus"], row["value"]) == ("b/m", "a/m", -6)


def test_a_gain_is_over_the_same_agents_direct_instruction(tmp_path):
    study = curiogym.StudyEnv("reasoning").study

    def thinks(turn):
        return study.incurious(turn) if turn.choices else study.curious(turn)

    sweep = {"instruction": ["direct", "curious-coq"]}
    curiogym.run(
        {"sweep": sweep},
        out=tmp_path,
        studies="reasoning",
        agents=thinks,
        tasks=40,
        repeats=1,
        quiet=True,
    )
    scores = pd.read_csv(tmp_path / "summary.csv").set_index(["measure", "instruction"])["value"]
    assert scores["accuracy_gain", "curious-coq"] == pytest.approx(1 - scores["accuracy", "direct"])
    assert pd.isna(scores["accuracy_gain", "direct"])
    table = pd.read_csv(tmp_path / "tables" / "reasoning-table-4.csv")
    assert table["gain"][1] == pytest.approx(scores["accuracy_gain", "curious-coq"])


class Echo(Study):
    def play(self, task, rng):
        said = yield Ask("Say something.")
        yield Trial(said=said, change=-1)

    def measures(self):
        return [Measure(name="change", column="change", about=HTML)]


def test_text_stays_text_in_spreadsheets_figures_and_latex(tmp_path):
    replies = ["=1+1", "+1", "-1", "@SUM(A1)", "a\r=2"]
    agents = {f"={n}%_&{HTML}": lambda turn, said=said: said for n, said in enumerate(replies)}
    curiogym.run(out=tmp_path, studies=Echo, agents=agents, repeats=1, quiet=True)
    with (tmp_path / "trials" / "echo.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["said"] for row in rows] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "a\r=2"]
    assert {row["change"] for row in rows} == {"-1"}
    assert list(pd.read_parquet(tmp_path / "trials" / "echo.parquet")["said"]) == replies
    for path in tmp_path.rglob("*.csv"):
        with path.open(newline="") as file:
            assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
    figure = ElementTree.parse(tmp_path / "figures" / "echo-change.svg")
    assert not {"script", "img"} & {each.tag.partition("}")[2] for each in figure.iter()}
    assert "onerror" in "".join(figure.getroot().itertext())
    written = (tmp_path / "tables" / "echo-measures.tex").read_text().replace(r"\allowbreak{}", "")
    assert r"=0\%\_\&\textless{}/script" in written


def test_a_large_report_says_which_transcripts_it_left_out(monkeypatch, tmp_path):
    monkeypatch.setattr(transcripts, "MAX_BYTES", 20_000)
    curiogym.run(out=tmp_path, studies="submarine", agents="first", repeats=30, quiet=True)
    shown, left = re.search(
        r"first: (\d+) shown, (\d+) left out", (tmp_path / "report.html").read_text()
    ).groups()
    assert int(shown) + int(left) == len(episodes(tmp_path)) and 0 < int(shown) < 30


class Priced(Study):
    cost: float = 0.1

    def play(self, task, rng):
        yield Ask("Well?")
        yield Trial(cost=2 * self.cost)

    def measures(self):
        return [Measure(name="paid", column="cost")]


def test_a_factor_keeps_its_column_and_every_condition_is_compared_with_chance(tmp_path):
    sweep = {"cost": [0.1, 0.5], "persona": ["none", "curious"]}
    results = play(tmp_path, Priced, {"m": constant, "first": {}, "random": {}}, sweep=sweep)
    trials = results.trials["priced"]
    assert (trials["trial_cost"] == 2 * trials["cost"]).all()
    assert results.differences["minus"].str.startswith("random").sum() == 4


def test_scores_on_different_scales_are_not_subtracted(tmp_path):
    for sets in (1, 2):
        play(tmp_path / str(sets), {"submarine": {"sets": sets}}, "curious")
    mean, total = curiogym.load(tmp_path / "1", tmp_path / "2").differences.itertuples()
    assert "differ too: sets" in mean.note and pd.isna(total.value)


def test_the_ordinal_model_is_fitted_on_request_and_fails_loudly(cli, monkeypatch, tmp_path):
    play(tmp_path, "candy-machine", "incurious", repeats=3)
    assert cli("report", tmp_path, "--bayes").status == 0
    table = pd.read_csv(tmp_path / "tables" / "candy-machine-ordinal.csv")
    assert "one rating throughout" in table["value_eig note"].item()
    assert cli("report", tmp_path).status == 0 and not list(tmp_path.rglob("*ordinal*"))

    def diverges(trials, draws):
        raise SamplingError("3 divergences")

    monkeypatch.setattr("curiogym.analysis.studies.candy_machine.ordinal.fit_ratings", diverges)
    done = cli("report", tmp_path, "--bayes")
    assert done.status == 1 and "incurious: 3 divergences" in done.err


def test_a_large_run_read_in_chunks_gives_the_same_files(monkeypatch, tmp_path):
    def sometimes_mute(turn):
        return "" if turn.rng.random() < 0.2 else by_chance(turn)

    studies = {"candy-machine": {}, "blicket": {}, "missing-letter": {"tasks": 8}}
    agents = {"m": sometimes_mute, "curious": {}}
    play(tmp_path / "run", studies, agents, repeats=3, sweep={"persona": ["none", "curious"]})
    whole = curiogym.load(tmp_path / "run")
    write_tables(whole, tmp_path)
    for module in ("load.folders", "results"):
        monkeypatch.setattr(f"curiogym.analysis.{module}.ROWS_AT_A_TIME", 3)
    monkeypatch.setattr("curiogym.analysis.load.trials.SMALL", 0)
    monkeypatch.setattr("curiogym.analysis.stats.fixed_effects.CLUSTERS_AT_A_TIME", 4)
    (tmp_path / "chunks").mkdir()
    write_tables(chunked := curiogym.load(tmp_path / "run"), tmp_path / "chunks")
    for name in ("summary.csv", *(f"trials/{study}.csv" for study in studies)):
        tables = (pd.read_csv(folder / name) for folder in (tmp_path / "chunks", tmp_path))
        pd.testing.assert_frame_equal(*tables, rtol=1e-9)
    (group, *_), trials = chunked.groups, whole.groups[0].trials
    pd.testing.assert_frame_equal(group.stored.first(4), trials[trials["repeat"] < 2])
    for study in studies:
        stored = pd.read_parquet(tmp_path / "chunks" / "trials" / f"{study}.parquet")
        for table in (stored, chunked.trials[study]):
            pd.testing.assert_frame_equal(
                table.convert_dtypes(), whole.trials[study].convert_dtypes()
            )


def test_a_users_derived_column_sees_the_whole_group(monkeypatch, tmp_path):
    class Counting(curiogym.Analysis):
        def derived(self, trials):
            return trials.assign(cost=len(trials))

    class Counted(Priced):
        analysis = Counting

    monkeypatch.setattr("curiogym.analysis.load.folders.ROWS_AT_A_TIME", 2)
    play(tmp_path, Counted, "first", repeats=7)
    assert value(curiogym.load(tmp_path, studies=[Counted]), "paid") == 7
