"""The report in a real browser."""

import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright
from support import program
from support.reports import ODD
from support.studies import Scales

import curiogym
from curiogym import Reply
from curiogym.envs import BUILT_IN
from curiogym.envs.core.players import by_chance

HTML = '</script><img src=x onerror="document.title=1"><script>document.title=1</script><!--'
# For each figure: its smallest text, and the texts that leave it or lie on one another.
LABELS = """() => [...document.querySelectorAll("figure")].map((figure) => {
    const svg = figure.querySelector("svg"), frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].map((text) => ({
        words: text.textContent, box: text.getBoundingClientRect(),
        size: parseFloat(getComputedStyle(text).fontSize) * svg.getScreenCTM().a}));
    const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
    const meet = (a, b) => shared(a, b, "left", "right") > 2 && shared(a, b, "top", "bottom") > 2;
    const out = ({box}) => box.left < frame.left - 1 || box.right > frame.right + 1
        || box.top < frame.top - 1 || box.bottom > frame.bottom + 1;
    return {id: figure.id, smallest: Math.min(...texts.map((text) => text.size)),
        faults: texts.filter((a) => out(a) || texts.some((b) => a !== b && meet(a.box, b.box)))
            .map((text) => text.words)};
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a folder's report, which may make no request and no error."""
    faults = []

    def visit(folder, width=1440, **options):
        size = {"width": width, "height": 900}
        page = browser.new_context(offline=True, viewport=size, **options).new_page()
        page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto((folder / "report.html").as_uri())
        return page

    yield visit
    assert not faults


def troubled(turn):
    if len(turn.messages) == 1 and turn.rng.random() < 0.3:
        raise RuntimeError(f"out of air {HTML}")
    chance = turn.rng.random()
    return (
        Reply("Window", finish_reason="length")
        if chance < 0.2
        else "A or B"
        if chance < 0.6
        else "A"
    )


@pytest.fixture(scope="module")
def dives(tmp_path_factory):
    agents = {"m & co": troubled, HTML: lambda turn: Reply(HTML, reasoning=HTML), "random": {}}
    out = tmp_path_factory.mktemp("dives")
    studies = {"submarine": {"sets": 1}}
    return out, curiogym.run(out=out, studies=studies, agents=agents, repeats=40, quiet=True)


def opened(transcript):
    transcript.locator("> summary").click()
    transcript.locator(".message").first.wait_for()
    return transcript


def test_the_page_opens_with_the_headline_and_then_the_scorecard(visit, hard):
    page = visit(hard)
    sentences, profiles = page.locator("#headline h2"), page.locator("#headline figure")
    assert sentences.count() == profiles.count() == 2 and sentences.first.bounding_box()["y"] < 100
    assert (
        "seeks information selectively in 0 of 11 controlled tests" in sentences.first.inner_text()
    )
    rows = page.locator("#agent-scores tr[data-study]")
    assert rows.count() == len(BUILT_IN) - 1 and rows.first.bounding_box()["y"] < 900
    fishing = page.locator("#agent-scores tr[data-study=fishing]")
    said = fishing.inner_text()
    assert all(words in said for words in ("Does it look where", "adults 0.48", "heuristic 0.74"))
    assert fishing.locator(".score").count() == 2 and "no human data" in rows.last.inner_text()
    assert not page.locator("#baseline-scores").is_visible()
    page.get_by_text("Scripted baselines: random, curious").click()
    assert "answers uniformly at random" in page.locator("#baseline-scores thead").inner_text()
    assert not page.locator("#scorecard [title]").count()  # nothing is said only on hover
    fishing.locator("th a").click()
    assert abs(page.locator("#section-fishing h2").bounding_box()["y"]) < 50


def test_the_scorecard_fits_at_every_width(visit, tmp_path):
    baselines = ("random", "first", "last", "curious", "incurious", "shortcut")
    agents = {"model": by_chance} | {name: {} for name in baselines}
    studies = {name: {"controls": True} for name in ("submarine", "fishing", "observe-or-bet")}
    curiogym.run(studies=studies, agents=agents, repeats=6, out=tmp_path, quiet=True)
    page = visit(tmp_path)
    page.get_by_text("Scripted baselines").first.click()
    for width in (360, *range(700, 1441, 20)):
        page.set_viewport_size({"width": width, "height": 900})
        for table in page.locator("#scorecard table").all():
            spare = table.evaluate("table => table.parentElement.clientWidth - table.scrollWidth")
            assert spare >= 0, width


@pytest.mark.parametrize("width", [360, 1440])
def test_no_label_is_clipped_overlaps_or_is_too_small(visit, hard, width):
    page = visit(hard, width)
    page.evaluate("document.querySelectorAll('details.part').forEach((part) => part.open = true)")
    figures = page.evaluate(LABELS)
    assert len(figures) > 40 and min(figure["smallest"] for figure in figures) >= 11
    assert not {figure["id"]: figure["faults"] for figure in figures if figure["faults"]}
    sizes = (
        "[...document.querySelectorAll('body :not(svg *)')].map(e => getComputedStyle(e).fontSize)"
    )
    assert min(float(size[:-2]) for size in page.evaluate(sizes)) >= 11
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_page_that_is_sent_alone_saves_its_figures_and_tables(visit, hard, tmp_path):
    shutil.copy(hard / "report.html", tmp_path)
    page = visit(tmp_path)
    page.evaluate("document.querySelectorAll('details.part').forEach((part) => part.open = true)")
    offered = page.locator("a[download]").evaluate_all("links => links.map((a) => a.download)")
    assert set(offered) == {path.name for path in (*hard.glob("figures/*"), *hard.glob("tables/*"))}
    shown = (
        page.locator("figure").count()
        + 2 * page.locator("main table:not(#baseline-scores *)").count()
    )
    assert len(offered) == shown and "scorecard.tex" in offered
    for name in ("fishing-selectivity.svg", "primary-measures.csv", "blicket-measures.tex"):
        with page.expect_download() as saving:
            page.locator(f'a[download="{name}"]').first.click()
        assert saving.value.suggested_filename == name
        assert saving.value.path().read_bytes() == next(hard.glob(f"*/{name}")).read_bytes()


def test_copying_a_table_leaves_out_its_marks(visit, hard):
    page = visit(hard, permissions=["clipboard-read"])
    page.locator("#section-missing-letter summary").first.click()
    table = page.locator("#missing-letter-measures")
    assert table.locator("td[data-note]").count()
    table.select_text()
    page.keyboard.press("Control+C")
    lines = page.evaluate("navigator.clipboard.readText()").splitlines()
    values = [line.split("\t")[2] for line in lines if line.startswith("reveal_rate_right")]
    assert "–" in values and all(value[-1] in "–]" for value in values)


def printed(page, folder):
    page.pdf(path=folder / "report.pdf", format="A4")
    command = [program("pdftotext"), folder / "report.pdf", "-"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_battery_prints_on_few_pages_with_its_answer_first(visit, tmp_path):
    agents = {"m": by_chance, "random": {}, "curious": {}, "shortcut": {}}
    curiogym.run(agents=agents, out=tmp_path, quiet=True)
    pages = printed(visit(tmp_path), tmp_path).split("\f")
    assert "seeks information selectively" in " ".join(pages[0].split()) and len(pages) < 20
    assert "Does it look where knowing is useful?" in " ".join((pages[0] + pages[1]).split())


def test_printing_leaves_out_what_is_folded_and_keeps_every_column(visit, hard, tmp_path):
    page = visit(hard, color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(20, 23, 28)"
    text = printed(page, tmp_path)
    assert "Does it look where knowing is useful?" in text
    assert not any(words in text for words in ("What each measure means", "Save as", "Show more"))
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 900})  # A4, less the margins
    page.evaluate("document.querySelectorAll('details.part').forEach((part) => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    broken = """[...document.querySelectorAll("td")].filter((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return /^[\\w.]{1,12}$/.test(cell.textContent) && range.getClientRects().length > 1;
    }).map((cell) => cell.textContent)"""
    assert not page.evaluate(broken)
    assert page.evaluate(background) == "rgb(255, 255, 255)"


@pytest.mark.parametrize("fault", ["invalid", "truncated", "failed"])
def test_a_high_rate_links_to_those_transcripts(visit, dives, fault):
    folder, results = dives
    page = visit(folder)
    page.locator('td[data-column="m & co"] a', has_text=fault).click()
    page.wait_for_function("document.getElementById('filter-fault').value")
    own = results.episodes.query("agent == 'm & co'")
    count = len(results.errors) if fault == "failed" else (own[fault] > 0).sum()
    assert page.locator("#transcript-count").inner_text().startswith(f"{count} of ")
    titles = page.locator(".transcript > summary").all_inner_texts()
    assert titles and all("m & co" in title and fault in title for title in titles)
    assert page.locator(".transcript").first.bounding_box()["y"] < 900
    repeats = [int(title.partition("repeat ")[2].split()[0]) for title in titles]
    assert repeats == sorted(repeats)
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "filter-study"
    reasons = {"invalid": "it mentions A, B", "truncated": "cut it off", "failed": "out of air"}
    shown = [opened(page.locator(".transcript").nth(n)).inner_text() for n in range(5)]
    assert any(reasons[fault] in text for text in shown)


def test_more_keeps_what_is_open_and_back_keeps_the_filters_true(visit, dives):
    page = visit(dives[0])
    shown = page.locator(".transcript")
    page.select_option("#filter-agent", "random")
    assert "read as" in opened(shown.nth(3)).inner_text()
    page.click("#transcript-more")
    assert shown.count() == 40 and shown.nth(3).get_attribute("open") is not None

    page.locator('td[data-column="m & co"] a', has_text="failed").click()
    page.wait_for_function("document.getElementById('filter-fault').value")
    page.goto("about:blank")
    for agent, fault in [("m & co", "failed"), ("random", "")]:
        page.go_back()
        page.wait_for_function("a => document.getElementById('filter-agent').value == a", arg=agent)
        assert page.input_value("#filter-fault") == fault
        titles = shown.locator("> summary").all_inner_texts()
        assert titles and all(agent in title and fault in title for title in titles)


def test_html_stays_text(visit, dives):
    page = visit(dives[0], 375)
    page.select_option("#filter-agent", HTML)
    reply = opened(page.locator(".transcript").first).locator(".assistant").first
    assert reply.locator("div").inner_text() == HTML
    assert "unreadable: it names none of the options, which are A, B" in reply.inner_text()
    assert page.title().startswith("How curious") and page.locator("img").count() == 0


def test_a_transcript_names_its_speakers_and_marks_questions_and_calls(visit, tmp_path):
    def player(turn):
        if turn.tools:
            name, given = ("weigh", {"coins": [2]}) if len(turn.messages) == 1 else ("accuse", {})
            return Reply("", tool_calls=[{"name": name, "arguments": given}])
        return turn.choices[0] if turn.choices else "Nice day, isn't it? What do you do for fun?"

    studies = {"social-chat": {"rounds": 2, "tasks": 1}, "scales": {"source": Scales}}
    curiogym.run(studies=studies, agents={ODD: player}, repeats=1, out=tmp_path, quiet=True)
    page = visit(tmp_path)
    chat, scales = (opened(page.locator(".transcript").nth(n)) for n in (0, 1))
    stranger = "The stranger (scripted)"
    speakers = ["The study", ODD, stranger, ODD, stranger, "The study", ODD, "The study"]
    assert chat.locator("> .message .speaker").all_inner_texts() == speakers
    assert chat.locator("> .message mark").all_inner_texts() == ["What do you do for fun?"]
    assert "0 questions counted, 1 repeated and left out" in chat.inner_text()
    said = scales.inner_text()
    assert 'weigh({"coins": [2]})' in said and "with the call's result\nThey weigh 9 g." in said
    assert "unreadable: a call has wrong arguments" in said
