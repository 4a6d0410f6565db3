"""Figures that a user can restyle, and tables that real LaTeX sets on an A4 page."""

import re
import subprocess

import matplotlib as mpl
import pandas as pd
import pytest
from pytest import approx
from support import play, program
from support.reports import LONG, ODD

import curiogym
from curiogym import Estimate, InputError, Table
from curiogym.analysis.report.latex import latex

PAGE = r"\documentclass[a4paper]{article}\usepackage{booktabs}\begin{document}%s\end{document}"


def typeset(folder, paths):
    """The text of the PDF. Nothing may stick out of the page's margins."""
    (folder / "paper.tex").write_text(PAGE % "".join(rf"\input{{{p}}}\clearpage" for p in paths))
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1_000:]
    log = (folder / "paper.log").read_text(errors="replace")
    assert not re.findall(r"(?:Overfull|Float too large|Missing character).*\n.*", log)
    command = [program("pdftotext"), "-layout", "paper.pdf", "-"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_every_table_of_a_report_compiles_and_fits(hard, tmp_path):
    sweep = {"persona": ["none", "curious"], "wording": ["default", "story"]}
    studies = ["submarine", "candy-machine", "questionnaire"]
    play(tmp_path / "audit", studies, {LONG: "random"}, repeats=3, sweep=sweep, audit=True)
    curiogym.report(tmp_path / "audit")
    paths = sorted([*tmp_path.glob("audit/tables/*.tex"), *hard.glob("tables/*.tex")])
    assert len(paths) > 70 and "Agents by primary measures" in typeset(tmp_path, paths)


def test_a_long_wide_table_keeps_every_number(tmp_path):
    rows = pd.DataFrame(
        {"agent": f"{ODD} {row}", "about": "word " * (row % 90)}
        | {
            f"measure_{n}": Estimate(row + n / 100, -1000.5, 2000.5, note="why " * n)
            for n in range(9)
        }
        for row in range(100, 260)
    )
    (tmp_path / "wide.tex").write_text(latex(Table("wide", "Wide", rows, "A caption. " * 30)))
    numbers = re.findall(r"\b[12]\d\d\.0\d\b", typeset(tmp_path, ["wide.tex"]))
    assert sorted(numbers) == [f"{row}.0{n}" for row in range(100, 260) for n in range(9)]


def test_a_note_never_joins_its_number(tmp_path):
    rows = pd.DataFrame(
        {"agent": ["a", "b"], "x": [Estimate(note="none"), Estimate(2, note="few")]}
    )
    (tmp_path / "noted.tex").write_text(latex(Table("noted", "Noted", rows)))
    text = typeset(tmp_path, ["noted.tex"])
    assert re.search(r"– +\(a\)", text) and re.search(r"2\.00 +\(b\)", text) and "(b) few" in text


def test_a_user_gets_the_figure_to_restyle(tmp_path):
    results = play(
        tmp_path, {"fishing": {"trials": 8}}, {"$a$": "random", "b": "curious"}, repeats=6
    )
    figure = results.figure("fishing", "selectivity")
    (axes,) = figure.axes
    assert axes.get_title() == "Fishing: selectivity" and axes.get_ylabel() == "Who played"
    assert axes.get_xlabel().startswith("Twice the share of looks")
    assert mpl.rcParams["font.size"] == mpl.rcParamsDefault["font.size"]
    dots = {line.get_label(): line.get_xdata()[0] for line in axes.lines}
    score = results.summary.query("measure == 'selectivity'").iloc[0]
    assert (dots["$a$"], dots["b"], dots["adults"]) == approx((score.value, 1, 0.478), abs=1e-3)
    assert [score.low, score.high] in [list(line.get_xdata()) for line in axes.lines]

    axes.set_title("Mine", fontsize=20)
    figure.set_size_inches(7, 4)
    figure.savefig(tmp_path / "mine.pdf")
    drawn = figure.get_tightbbox()
    assert min(drawn.x0, drawn.y0) >= 0 and drawn.x1 <= 7 and drawn.y1 <= 4
    assert results.figure("fishing").axes[0].get_title() == "Fishing: selectivity"
    with pytest.raises(InputError, match="did you mean 'selectivity'"):
        results.figure("fishing", "selectivty")


def test_a_report_ignores_the_users_own_style_and_draws_no_empty_figure(tmp_path):
    play(tmp_path, {"missing-letter": {"tasks": 6}}, "random")
    curiogym.report(tmp_path)
    plain = {path.name: path.read_text() for path in tmp_path.glob("figures/*")}
    with mpl.rc_context({"font.size": 30, "text.usetex": True, "axes.facecolor": "black"}):
        curiogym.report(tmp_path)
    assert plain == {path.name: path.read_text() for path in tmp_path.glob("figures/*")}
    assert (
        "missing-letter-reveal_rate.svg" in plain and "missing-letter-selectivity.svg" not in plain
    )


def test_a_table_that_is_too_wide_numbers_the_rows_that_its_names_do_not_tell_apart():
    columns = {"study": ["same", "same"]} | {f"column{n}": [n, n + 0.5] for n in range(14)}
    first, *_, last = latex(Table("wide", "Wide", pd.DataFrame(columns))).split("begin{table}")[1:]
    for part in (first, last):
        assert re.findall(r"(\d) & \\raggedright{}same", part) == ["1", "2"]
