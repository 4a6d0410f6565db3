"""The report: on hard cases, in a real browser, and in a spreadsheet."""

import csv
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from support import episodes, play, program

import curiogym
from curiogym import Ask, Measure, Reply, Study, Trial
from curiogym.analysis.report import transcripts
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
    assert {each.tag.partition("}")[2] for each in figure.iter()} <= {
        "svg",
        "title",
        "rect",
        "text",
        "line",
        "circle",
    }
    assert r"=0\%\_\&\textless{}/script" in (tmp_path / "tables" / "echo-measures.tex").read_text()


def test_a_large_report_says_which_transcripts_it_left_out(monkeypatch, tmp_path):
    monkeypatch.setattr(transcripts, "MAX_BYTES", 20_000)
    curiogym.run(out=tmp_path, studies="submarine", agents="first", repeats=30, quiet=True)
    shown, left = re.search(
        r"first: (\d+) shown, (\d+) left out", (tmp_path / "report.html").read_text()
    ).groups()
    assert int(shown) + int(left) == len(episodes(tmp_path)) and 0 < int(shown) < 30


def test_in_a_browser_the_filters_work_and_html_stays_text(tmp_path):
    agents = {HTML: lambda turn: Reply(HTML, reasoning=HTML), "random": {}}
    studies = {"submarine": {"sets": 1}, "candy-machine": {"trials": 4}}
    curiogym.run(out=tmp_path, studies=studies, agents=agents, repeats=3, quiet=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_context(offline=True, viewport={"width": 375, "height": 700}).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "report.html").as_uri())

        shown = page.locator(".transcript")
        assert shown.count() == 18
        page.select_option("#filter-study", "submarine")
        assert shown.count() == 6
        page.check("#filter-invalid")
        assert shown.count() == 3
        shown.first.locator("summary").click()
        reply = shown.first.locator(".assistant").first
        assert reply.locator("div").inner_text() == HTML and "unreadable" in reply.inner_text()
        page.select_option("#filter-agent", "random")
        assert shown.count() == 0
        page.uncheck("#filter-invalid")
        shown.first.locator("summary").click()
        assert "read as" in shown.first.locator(".assistant").first.inner_text()

        assert page.title().startswith("How curious") and page.locator("img").count() == 0
        assert "children" in page.locator("#candy-machine-possibility_gap").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert len(requests) == 1 and not errors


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
