"""A package's own kind of agent: the manual's example, as a distribution on the path."""

import re
import sys
import tomllib

import pytest
from support import ROOT, play

from curiogym import InputError
from curiogym.agents.registry import agent_class


@pytest.fixture
def announce(monkeypatch, tmp_path):
    page = (ROOT / "docs" / "agents.md").read_text().partition("own kind of agent\n")[2]
    project, code = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    ((group, points),) = tomllib.loads(project)["project"]["entry-points"].items()
    (tmp_path / "my_package.py").write_text(code)
    (info := tmp_path / "my_package-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-package\nVersion: 1.0\n")

    def write(**more):
        lines = (f"{name} = {source}" for name, source in (points | more).items())
        (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))
        monkeypatch.syspath_prepend(tmp_path)

    yield write
    sys.modules.pop("my_package", None)


def test_a_packages_agent_is_listed_played_and_swept(announce, cli, monkeypatch, tmp_path):
    announce()
    monkeypatch.setenv("COLUMNS", "200")
    assert "parrot:MODEL" in cli("list").out
    results = play(tmp_path / "run", "submarine", "parrot:B", sweep={"times": [0, 1]})
    assert set(results.trials["submarine"].query("times == 1")["window"]) == {"B"}
    assert results.trials["submarine"].query("times == 0")["invalid"].all()
    with pytest.raises(InputError, match="did you mean 'parrot'"):
        agent_class("parot:B")


def test_a_package_replaces_no_kind_of_ours_and_a_broken_one_is_named(announce, cli, tmp_path):
    announce(openai="my_package:Parrot", gone="no_such_module:X", odd="my_package:Reply")
    assert agent_class("openai:m").__name__ == "OpenAIAgent"
    for model, said in {"gone:x": "cannot be loaded from no_such", "odd:x": "no subclass"}.items():
        with pytest.raises(InputError, match=said):
            agent_class(model)
    assert (listed := cli("list")).status == 0 and "gone:MODEL" in listed.out
    assert play(tmp_path / "run", "submarine", "first", sweep={"temperature": [0]}).errors.empty
