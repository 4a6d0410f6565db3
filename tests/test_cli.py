"""The command line, and the user's own studies through it."""

import io
import json
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
from support import ROOT, episodes

import curiogym

TRIVIA = f"{ROOT}/examples/trivia.py:Trivia"
NEVER_LOADS = "hf:no-such-org/no-such-model"


@pytest.mark.parametrize(
    ("arguments", "nearest"),
    [
        ("--study submarin", "'submarine'"),
        ("--agent radnom", "'random'"),
        ("--agent opnai:gpt", "'openai'"),
        ("--set studies.submarine.desing=pairs", "'design'"),
        ("--set studies.submarine.design=pair", "'pairs'"),
        ("--set studies.submarin.sets=1", "'submarine'"),
        (f"--set agents.{NEVER_LOADS}.temprature=1", "'temperature'"),
        (f"--set agents.{NEVER_LOADS}.persona=curios", "'curious'"),
        ("--set studies.social-chat.stranger=randon", "'random'"),
        ("--set sweep.persnoa=[none]", "'persona'"),
        ("--set repaets=3", "'repeats'"),
        ("--repeets 3", "--repeats"),
        (f"--study {TRIVIA}s", "'Trivia'"),
    ],
)
def test_a_misspelling_gets_one_line_with_the_nearest_name(arguments, nearest, cli, tmp_path):
    done = cli("run", "--agent", NEVER_LOADS, *arguments.split(), "--out", tmp_path / "run")
    assert (done.status, len(done.err.splitlines())) == (2, 1) and nearest in done.err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("arguments", ["--help", "list", "run --agent hf:x --dry-run"])
def test_no_heavy_library_is_imported_until_it_is_needed(arguments):
    code = (
        "import atexit, sys; from curiogym.cli import main;"
        "atexit.register(lambda: print({'torch', 'pymc', 'ray', 'autogen_core'} & {*sys.modules}));"
        "main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments.split()], capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stdout.endswith("set()\n")


def test_the_pettingzoo_environment_needs_only_the_one_import():
    code = "import curiogym; curiogym.envs.social_chat.env().reset()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_missing_extra_names_its_install_command(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("curiogym.errors.find_spec", lambda name: None)
    done = cli("run", "--agent", "hf:x", "--out", tmp_path)
    assert done.status == 2 and 'pip install ".[local]"' in done.err


def test_a_run_ends_with_a_table_and_writes_the_folder(cli, tmp_path):
    done = cli("run", "--agent", "curious", "--repeats", 1, "--tasks", 2, "--out", tmp_path)
    assert done.status == 0 and "7.00" in done.out and "0.0% invalid" in done.err
    assert "The partner was the scripted stranger" in done.out
    trials = pd.read_csv(tmp_path / "trials" / "submarine.csv")
    assert list(trials.columns[:5]) == ["agent", "episode", "task", "repeat", "trial"]
    assert trials["level"].equals(
        pd.read_parquet(tmp_path / "trials" / "submarine.parquet")["level"]
    )
    derived = {name: (tmp_path / name).read_bytes() for name in ("summary.csv", "report.html")}
    for name in derived:
        (tmp_path / name).unlink()
    assert cli("report", tmp_path).status == 0
    assert derived == {name: (tmp_path / name).read_bytes() for name in derived}


def test_a_users_study_is_run_and_later_reported_without_its_code(cli, tmp_path):
    source = tmp_path / "mine.py"
    source.write_text((ROOT / "examples" / "trivia.py").read_text())
    arguments = ["--study", f"{source}:Trivia", "--set", "studies.trivia.cost=0.5"]
    assert cli("run", *arguments, "--agent", "curious", "--out", tmp_path / "run").status == 0
    assert {each["reward"] for each in episodes(tmp_path / "run").values()} == {0.5}
    source.unlink()
    command = [sys.executable, "-m", "curiogym", "report", tmp_path / "run"]
    assert "pay_rate" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_package_can_announce_a_study(cli, monkeypatch, tmp_path):
    (tmp_path / "quiz_package.py").write_text((ROOT / "examples" / "trivia.py").read_text())
    (info := tmp_path / "quiz_package-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: quiz-package\nVersion: 1")
    (info / "entry_points.txt").write_text("[curiogym.studies]\ntrivia = quiz_package:Trivia")
    monkeypatch.syspath_prepend(tmp_path)
    assert "Will it give up points" in cli("list").out
    assert (
        "pay_rate"
        in cli("run", "--study", "trivia", "--agent", "first", "--out", tmp_path / "run").out
    )


def test_a_person_plays_the_same_game_as_the_folders_models(cli, monkeypatch, tmp_path):
    arguments = ["--study", "submarine", "--set", "studies.submarine.sets=1", "--seed", 5]
    cli("run", *arguments, "--agent", "first", "--out", tmp_path)
    for _ in range(2):
        monkeypatch.setattr(sys, "stdin", io.StringIO("a\nhmm\nwindow A\nA\n"))
        done = cli("play", "submarine", "--name", "Ada", "--out", tmp_path)
    assert done.status == 0 and "could not read" in done.out and "Saved" in done.out
    played = episodes(tmp_path)
    assert played["submarine/Ada/0/1"]["trials"] == played["submarine/first/0/1"]["trials"]
    assert set(pd.read_csv(tmp_path / "summary.csv")["agent"]) == {"Ada", "first"}
    assert cli("run", *arguments, "--agent", "first", "--out", tmp_path).status == 0


def test_a_person_who_leaves_early_saves_nothing(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.StringIO("A\n"))
    done = cli("play", "submarine", "--out", tmp_path)
    assert done.status == 2 and "nothing was saved" in done.err and not episodes(tmp_path)


def test_a_name_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "c.yaml").write_text('studies: [submarine]\nagents: {"\\e[2J[bold]x": first}')
    done = cli("run", tmp_path / "c.yaml", "--out", tmp_path / "run")
    assert "[bold]x" in done.out and "\x1b" not in done.out


def test_a_terminal_without_unicode_still_gets_the_scorecard(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
    (tmp_path / "c.yaml").write_text("studies: [submarine]\nagents: {Zoë: first}", "utf-8")
    assert cli("run", tmp_path / "c.yaml", "--out", tmp_path / "run").status == 0
    terminal.seek(0)
    assert r"Zo\xeb" in terminal.read()


def test_a_short_scale_needs_its_length_and_a_survey_its_items(cli, tmp_path):
    (tmp_path / "items.csv").write_text("item,subscale,reversed\nI stay at home.,Travel,yes\n")
    (tmp_path / "form.csv").write_text("participant,I stay at home.\na,1\nb,5\nc,2\nd,2\n")
    command = ["import", tmp_path / "form.csv", "--items", tmp_path / "items.csv"]
    refused = cli(*command, "--out", tmp_path / "run")
    assert refused.status == 2 and "--points" in refused.err
    done = cli(*command, "--points", 5, "--out", tmp_path / "run")
    assert "3.50" in done.out and "The scale is 1 to 5" in done.out


def test_the_version_is_the_packages(cli):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version") == (0, f"curiogym {declared}\n", "")
    assert curiogym.__version__ == declared


def test_list_shows_one_study_under_its_options(cli):
    said = cli("list", "submarine", "--set", "controls=true").out
    assert said.startswith("Does it prefer the unknown?") and 'design="staircase"' in said
    assert "selectivity (primary, controlled)" in said and "shortcut:" in said
    assert json.loads(cli("list", TRIVIA, "--json").out)["study"] == "trivia"
    assert "'submarine'" in cli("list", "submarin").err


def test_json_is_alone_on_standard_output_though_a_policy_prints_and_fails(cli, tmp_path):
    (tmp_path / "loud.py").write_text(
        "def play(turn):\n    print('hello')\n"
        "    return turn.rng.choice(['A', 'B']) if len(turn.messages) > 1 "
        " or turn.rng.random() < 0.7 else 1 / 0"
    )
    run = ["run", "--study=submarine", f"--agent=python:{tmp_path}/loud.py:play", "--json"]
    assert json.loads(cli(*run, "--dry-run").out)["estimate"][0]["episodes"] == 10
    done = cli(*run, "--out", out := tmp_path / "run")
    found, stored = json.loads(done.out), pd.read_csv(out / "scorecard.csv")
    assert done.status == 1 and "hello" in done.err and found["missing"] == len(found["errors"]) > 0
    assert found["scorecard"][0]["value"] == pytest.approx(stored["value"].item(), abs=1e-12)
    needs = json.loads((done := cli("power", out, "--json")).out)
    most = max(row["repeats"] for row in needs["needs"])
    assert needs["recommendation"].startswith(f"Recommendation: run submarine with {most} repeats.")
    assert done.err.splitlines()[-1] == needs["recommendation"]


def test_json_is_alone_though_a_policy_writes_to_the_descriptor(tmp_path):
    (tmp_path / "native.py").write_text(
        "import os\ndef play(turn):\n    os.write(1, b'hello')\n    return 'A'"
    )
    command = [sys.executable, "-m", "curiogym", "run", "--study=submarine", "--json"]
    command += [f"--agent=python:{tmp_path}/native.py:play", f"--out={tmp_path}/run"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["missing"] == 0 and "hello" in done.stderr


def test_an_audit_takes_a_config_and_opens_with_its_findings(cli, tmp_path):
    (tmp_path / "c.yaml").write_text(
        "agents: {mine: first}\nstudies: {submarine: {sets: 1}}\nsweep: {wording: [default, plain]}"
    )
    done = cli("audit", tmp_path / "c.yaml", "--out", tmp_path / "run")
    found = "The audit found that mine has a position bias"
    page = (tmp_path / "run" / "report.html").read_text()
    assert done.out.index(found) < done.out.index("mine seeks") and "A curiogym audit" in page
    assert page.partition("<h2>")[2].startswith(found)
    played = episodes(tmp_path / "run").values()
    assert len(played) == 2 * 2 * 6 and {len(own["trials"]) for own in played} == {3 + 16}


def test_progress_shows_the_score_so_far(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("curiogym.sims.run.progress.SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr("curiogym.sims.run.latest.SECONDS_BETWEEN_SCORES", 0)
    monkeypatch.setattr("curiogym.sims.run.latest.MOST_OF_THE_TIME", 1e9)
    said = cli("run", "--study=submarine", "--agent=random", "--repeats=4", "--out", tmp_path).err
    first = list(episodes(tmp_path).values())[:3]
    mean = pd.DataFrame(trial for own in first for trial in own["trials"])["level"].mean()
    assert f"submarine/random: mean_uncertainty {mean:.2f} in its last 3" in said
