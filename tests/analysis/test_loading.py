"""What loading keeps of a folder, and the options that an analysis declares."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import play, value

import curiogym
from curiogym import Ask, InputError, Measure, Study, Trial
from curiogym.analysis.load.trials import Trials
from curiogym.analysis.options import Option
from curiogym.sims.store import folder


def test_every_kind_of_column_keeps_its_values():
    chunks = [
        {"mixed": [1, "1"], "lists": [[1], ["a", 2]], "text": ["é", np.nan], "count": [1, 2**60]},
        {"mixed": [2.5, True], "lists": [[], {"a": 1}], "text": [np.nan] * 2, "count": [3, 4]},
    ]
    table = Trials(map(pd.DataFrame, chunks)).table()
    for name in chunks[0]:
        assert repr(table[name].tolist()) == repr(chunks[0][name] + chunks[1][name])


class Scaled(curiogym.Analysis):
    takes = {"times": Option(int, "What to multiply by.", default=1, least=0)}

    def derived(self, trials):
        return trials.assign(number=trials["number"] * self.options["times"] + 0 * trials["luck"])


class Numbers(Study):
    analysis = Scaled

    def play(self, task, rng):
        yield Ask("Well?")
        yield Trial(number=2, luck=rng.random())

    def measures(self):
        return [Measure(name="number", column="number")]


def test_each_episode_is_parsed_once_and_the_order_of_play_does_not_matter(monkeypatch, tmp_path):
    trials = play(tmp_path, Numbers, "first", repeats=5).trials["numbers"]
    lines = (tmp_path / "episodes.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "episodes.jsonl").write_bytes(b"".join(lines[::-1]))
    parsed, decode = [], folder.decode
    monkeypatch.setattr(folder, "decode", lambda line: parsed.append(line) or decode(line))
    assert curiogym.load(tmp_path).trials["numbers"].equals(trials) and len(parsed) == 5


def test_a_users_analysis_declares_its_own_option(cli, tmp_path):
    play(tmp_path, study := f"{__file__}:Numbers", "first")
    assert value(curiogym.load(tmp_path, studies=[study], times=3), "number") == 6
    with pytest.raises(InputError, match="did you mean 'times'"):
        curiogym.load(tmp_path, studies=[study], time=3)
    assert cli("report", tmp_path, "--study", study, "--option", "times=4").status == 0
    assert pd.read_csv(tmp_path / "summary.csv")["value"][0] == 8
    assert "times: 4" in (tmp_path / "tables" / "studies.csv").read_text()
    refusals = {"--option=times=-1": "at least 0"}
    refusals |= {"--option=times=x": "times", "--bayes": "none was played", "--draws=5": "100"}
    for flag, words in refusals.items():
        done = cli("report", tmp_path, "--study", study, flag)
        assert done.status == 2 and words in done.err


def test_an_import_keeps_the_columns_that_an_analysis_may_read(tmp_path):
    (table := tmp_path / "people.csv").write_text("participant,number,luck\n1,3,0.5\n2,5,0.25\n")
    assert value(curiogym.import_people(table, study=Numbers, out=tmp_path / "run"), "number") == 4


def test_help_shows_the_declared_options_without_loading_pandas(cli):
    assert all(f"--{n} " in cli("report", "--help").out for n in ("epsilon", "bayes", "draws"))
    assert all(f"--{n} " in cli("import", "--help").out for n in ("epsilon", "points", "items"))
    code = "import sys, curiogym.cli; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
