"""Derived files replace only what curiogym wrote."""

import shutil

import pytest
from support import ROOT, episodes, play

import curiogym
from curiogym import InputError
from curiogym.sims.store.outputs import writing

SHORT = {"submarine": {"sets": 1}}
NAMES = [
    *("summary.csv", "differences.csv", "report.html", "trials/submarine.parquet"),
    *("figures/submarine-mean_uncertainty.svg", "tables/agents.csv"),
]


def plant(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def visible(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name for name in names if not name.startswith((".curiogym/", ".lock"))}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    play(folder := tmp_path_factory.mktemp("run"), SHORT, "first")
    return folder


@pytest.mark.parametrize("name", NAMES)
def test_a_joint_report_leaves_the_users_file_and_writes_nothing(name, played, tmp_path):
    mine = plant(tmp_path / name)
    with pytest.raises(InputError, match="will not be replaced"):
        curiogym.report(played, out=tmp_path)
    assert mine.read_text() == "mine" and visible(tmp_path) == {name}


def test_a_run_notices_a_file_in_its_way_before_it_pays(server, tmp_path):
    mine = plant(tmp_path / "differences.csv", "study,of mine")
    with pytest.raises(InputError, match=r"differences\.csv"):
        curiogym.run(studies=SHORT, agents="openai:m", out=tmp_path)
    assert mine.read_text() == "study,of mine" and not server.requests


def test_a_file_that_the_user_has_edited_is_theirs(tmp_path):
    curiogym.run(studies=SHORT, agents="first", out=tmp_path, quiet=True)
    figure = tmp_path / "figures" / "submarine-mean_uncertainty.svg"
    restyled = plant(figure, figure.read_text().replace("<svg", "<svg class='mine'")).read_text()
    with pytest.raises(InputError, match=r"mean_uncertainty\.svg"):
        curiogym.run(studies=SHORT, agents="last", out=tmp_path, quiet=True)
    assert figure.read_text() == restyled and len(episodes(tmp_path)) == 20
    figure.unlink()
    assert curiogym.report(tmp_path).missing == 0


def test_stale_and_partial_files_go_and_the_users_stay(played, tmp_path):
    curiogym.audit("first", studies=["submarine"], repeats=1, out=tmp_path / "audit", quiet=True)
    play(tmp_path / "words", "missing-letter", "first", tasks=1)
    out = tmp_path / "joint"
    curiogym.report(tmp_path / "audit", tmp_path / "words", out=out)
    assert {"findings.csv", "trials/missing-letter.parquet"} <= visible(out)
    mine = ["notes.txt", "trials/mine.csv", "figures/mine.svg", "trials/missing-letter.csv"]
    for name in [*mine, ".curiogym/partial/report.html"]:
        plant(out / name)
    curiogym.report(played, out=out)
    curiogym.report(played, out=tmp_path / "fresh")
    assert visible(out) == visible(tmp_path / "fresh") | set(mine)
    assert not (out / ".curiogym" / "partial").exists()


def test_an_export_replaces_only_an_export(played, tmp_path):
    mine = plant(tmp_path / "mine.jsonl", '{"messages": []}\n')
    with pytest.raises(InputError, match="will not be replaced"):
        curiogym.export(played, out=mine)
    play(tmp_path / "more", SHORT, "last", repeats=2)
    curiogym.export(played, out=tmp_path / "other.jsonl")
    counts = [curiogym.export(run, out=tmp_path / "x.jsonl") for run in (played, tmp_path / "more")]
    assert counts == [1, 2] and mine.read_text() == '{"messages": []}\n'
    assert {path.name for path in tmp_path.glob("*.jsonl")} == {
        "mine.jsonl",
        "other.jsonl",
        "x.jsonl",
    }


def test_a_failed_write_changes_nothing(tmp_path):
    with writing(tmp_path, "test") as staging:
        plant(staging / "a.txt", "old")
    with pytest.raises(ZeroDivisionError), writing(tmp_path, "test") as staging:
        plant(staging / "a.txt", "new")
        raise ZeroDivisionError
    assert (tmp_path / "a.txt").read_text() == "old"


def test_a_released_folders_own_files_are_replaced_and_no_others(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "data" / "format-1", tmp_path / "old")
    mine = [plant(folder / name) for name in ("differences.csv", "figures/mine.svg")]
    with pytest.raises(InputError, match=r"differences\.csv"):
        curiogym.report(folder)
    mine.pop(0).unlink()
    curiogym.report(folder)
    assert mine[0].exists()
    assert "failed" in (folder / "summary.csv").read_text()
