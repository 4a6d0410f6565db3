"""One name, one policy: what resuming refuses, what it allows, and how the user overrules it."""

import configparser
import json
import subprocess
import sys
from functools import partial
from textwrap import dedent
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import episodes, play
from support.server import FakeServer

from curiogym import InputError
from curiogym.sims.fingerprint import differ, fingerprint

SHORT = {"submarine": {"sets": 1}}
POLICY = '''
"""A module."""
import functools, logging, re, sys, threading
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from helper import helped

GLOBAL = "global"
TABLE = {"kinds": {"set", "of", "words"}}
TABLE["later"] = "assigned"
PATTERN = re.compile("pattern")
CLIENT = SimpleNamespace(inner=SimpleNamespace(model="nested"))
WEIGHTS = np.arange(3)
LOCK, LOG, RNG = threading.Lock(), logging.getLogger("x"), np.random.default_rng()
UNUSED = "unused"


@dataclass(slots=True)
class Settings:
    side: str = "field"


@functools.cache
def cached():
    return "cached"


def tool():
    """Tool description."""


def plain():
    """Helper description."""
    return 1 + 2


def closing_over(word):
    return lambda: word


closure = closing_over("closure")


class Base:
    inherited = "inherited"


class Policy(Base):
    """Policy description."""

    attribute = "attribute"

    def __call__(self, turn, default=("default",)):
        """Method description."""
        import late  # a comment

        listed = ["A", "literal"]
        parts = (GLOBAL, TABLE, PATTERN, CLIENT, WEIGHTS, LOCK, LOG, RNG, Settings(), [tool])
        return (listed, parts, cached(), plain(), closure(), helped(), late.WORD, sys)[0][0]
'''
FILES = {
    "policy.py": POLICY,
    "helper.py": "import deep\ndef helped(): return 'helper', deep.WORD",
    "deep.py": "WORD = 'deeper'",
    "late.py": "WORD = 'lazily'",
}
CHANGES = [
    *(f'"{word}"' for word in ("literal", "attribute", "inherited", "closure", "global")),
    *(f'"{word}"' for word in ("default", "words", "assigned", "pattern", "nested", "field")),
    *('"cached"', "'helper'", "'deeper'", "'lazily'", "Tool description"),
]
HARMLESS = [
    *("A module", "Policy description", "Method description", "Helper description"),
    *("# a comment", '"unused"'),
]
PRINT_FINGERPRINTS = """
import json, os, sys
from curiogym.imports import load_object
from curiogym.sims.fingerprint import fingerprint
for folder in sys.argv[1:]:
    if not os.fork():
        print(json.dumps(fingerprint(load_object(folder + '/policy.py:Policy'))), flush=True)
        os._exit(0)
    os.wait()
"""


@pytest.fixture(scope="module")
def fingerprints(tmp_path_factory):
    """Those of the policy with each word edited, each in a folder and a process of its own."""

    def of(edits):
        folders = [tmp_path_factory.mktemp("policy") for _ in edits]
        for word, folder in zip(edits, folders, strict=True):
            assert word in "".join(FILES.values())
            for name, text in FILES.items():
                edited = text.replace(word, f"{word[:2]}x{word[2:]}") if word else text
                (folder / name).write_text(edited)
        said = subprocess.check_output([sys.executable, "-c", PRINT_FINGERPRINTS, *folders])
        return dict(zip(edits, map(json.loads, said.splitlines()), strict=True))

    return of([""]) | of(CHANGES + HARMLESS)


@pytest.mark.parametrize("edit", CHANGES + HARMLESS)
def test_an_edit_counts_wherever_it_could_change_a_reply(edit, fingerprints):
    assert differ(fingerprints[""], fingerprints[edit]) == (edit in CHANGES)


class Always:
    def __init__(self, side):
        self._side, self.calls = side, 0

    def __call__(self, turn):
        self.calls += 1
        return self._side


def from_text(text):
    """As under `python -c`: there is no file."""
    exec(text, scope := {"__name__": "example"})
    return scope["policy"]


@pytest.mark.parametrize(
    "make",
    [
        Always,
        lambda side: Always(side).__call__,
        lambda side: lambda turn: side,
        lambda side: partial(lambda turn, sides: sides[0], sides=[side]),
        lambda side: partial(lambda turn, q: "AB"[q.argmax()], q=np.array([side == "A", 0.5])),
        lambda side: (lambda turn: "A") if side == "A" else (lambda turn: "B"),
        lambda side: from_text(f"SIDES = ['{side}']\ndef policy(turn): return SIDES[0]"),
        lambda side: from_text(f"class policy:\n  x = '{side}'\n  __call__ = lambda s, t: s.x"),
    ],
)
def test_another_policy_under_the_same_name_is_refused(make, tmp_path):
    same = make("A")
    for repeats, policy in enumerate([same, same, make("A")], 1):
        assert play(tmp_path, SHORT, {"m": policy}, repeats=repeats).missing == 0
    with pytest.raises(InputError, match=r"agents\.m: its code has changed"):
        play(tmp_path, SHORT, {"m": make("B")})


def settings(side):
    parser = configparser.ConfigParser()
    parser.read_dict({"agent": {"side": side}})
    return parser


def network(side):
    import torch

    torch.manual_seed(ord(side))
    return SimpleNamespace(net=torch.nn.Sequential(torch.nn.Linear(2, 2)))


@pytest.mark.parametrize(
    "load", [settings, network, lambda side: pd.DataFrame({"x": [*"x" * 500, side, *"x" * 500]})]
)
def test_what_a_library_has_loaded_for_the_policy_counts(load):
    one, again, other = (fingerprint(Always(load(side))) for side in "AAB")
    assert not differ(one, again) and differ(one, other)


def test_a_new_key_does_not_make_a_new_policy(monkeypatch):
    found = []
    for key in ("first-1234567890", "second-1234567890"):
        monkeypatch.setenv("VENDOR_API_KEY", key)
        found.append(fingerprint(Always(key)))
    assert not differ(*found)


def test_a_script_can_ask_for_more_repeats_and_agents_but_not_edit_its_policy(tmp_path):
    def run(side, repeats, more=""):
        script = f"""
            import curiogym
            SIDE = "{side}"
            def mine(turn): return curiogym.Reply(SIDE)
            def other(turn): return "B" * {repeats}
            curiogym.run(studies="submarine", agents=[mine, {more}], repeats={repeats}, out="run")
            print("{more}")
        """
        (tmp_path / "script.py").write_text(dedent(script))
        return subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)

    assert [run("A", 1).returncode, run("A", 2, "other").returncode] == [0, 0]
    assert b"its code has changed" in run("B", 3).stderr
    assert len(episodes(tmp_path / "run")) == 4


def test_a_mended_policy_resumes_only_on_the_users_word_which_is_recorded(cli, tmp_path):
    crashes = {"m": lambda turn: "4"[: 1 // ("my" not in turn.state["item"])]}
    mended = {"m": lambda turn: "4"}
    assert 0 < play(tmp_path, "questionnaire", crashes).missing < 24
    with pytest.raises(InputError, match="add --same-policy"):
        play(tmp_path, "questionnaire", mended)
    assert play(tmp_path, "questionnaire", mended, same_policy=True).missing == 0
    (change,) = play(tmp_path, "questionnaire", mended, repeats=2).vouched
    assert change.startswith("agents.m: its code has changed")
    assert cli("report", tmp_path).status == 0 and change in (tmp_path / "report.html").read_text()


def test_the_users_word_does_not_cover_a_changed_option(tmp_path):
    play(tmp_path, SHORT, {"m": Always("A")})
    with pytest.raises(InputError, match="persona was 'none'"):
        play(tmp_path, SHORT, {"m": {"model": Always("A"), "persona": "curious"}}, same_policy=True)


def test_a_changed_partner_is_refused_even_if_it_is_swept(tmp_path):
    def chat(side):
        study, partners = {"social-chat": {"rounds": 1}}, {"stranger": [Always(side), "first"]}
        play(tmp_path, study, "first", tasks=1, sweep=partners)

    chat("A")
    with pytest.raises(InputError, match="stranger: its code has changed"):
        chat("B")


@pytest.mark.parametrize("agent", ["openai:m", "python:{}/client.py:policy"])
def test_a_changed_default_server_is_refused(agent, server, cli, monkeypatch, tmp_path):
    (tmp_path / "client.py").write_text("def policy(turn): return 'A'")
    command = ["run", "--study", "submarine", "--agent", agent.format(tmp_path), "--repeats", 1]
    command += ["--out", tmp_path / "run"]
    assert cli(*command).status == 0 and server.url in (tmp_path / "run" / "run.json").read_text()
    with FakeServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        refused = cli(*command)
        assert refused.status == 2 and f"was {server.url}, and is now {other.url}" in refused.err
        assert cli(*command, "--same-policy").status == 0
