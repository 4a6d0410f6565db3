"""One name, one policy: what resuming refuses, what it allows, and how the user overrules it."""

import json
import os
import subprocess
import sys
from functools import partial
from textwrap import dedent

import numpy as np
import pytest
from support import ROOT, episodes, play
from support.server import FakeServer, completion

import curiogym
from curiogym import Ask, InputError, Measure, Reply, Study, Trial

SHORT = {"submarine": {"sets": 1}}
POLICIES = """
import json, os, urllib.request
import numpy as np
import curiogym

TABLE = np.zeros((3000, 2))
TABLE[1500, 1] = "EDITED" in os.environ
WEIGHTS = np.load("weights.npz")
WORDS = {"a", "set", "of", "words"}

class Client:
    base_url = os.environ["SERVER"]

    def ask(self, messages):
        body = json.dumps({"messages": messages}).encode()
        request = urllib.request.Request(f"{self.base_url}/chat/completions", body)
        return json.load(urllib.request.build_opener(DIRECT).open(request))

DIRECT, CLIENT = urllib.request.ProxyHandler({}), Client()

def table(turn):
    return "15"[TABLE[1490 + turn.task].argmax()]

def loaded(turn):
    return str(WEIGHTS["rating"][turn.task])

def client(turn):
    said = CLIENT.ask(turn.messages)
    return curiogym.Reply(said["choices"][0]["message"]["content"], usage=said["usage"])

def helped(turn):
    import helper
    return helper.RATING

def steady(turn):
    return turn.choices[turn.rng.integers(len(WORDS)) * (turn.prefix not in {"x", "y", "z"})]
"""
RESUME_EACH = """
import json, pathlib, sys, curiogym
from support import play
refused = []
names = ["table", "loaded", "client", "helped", "steady"]
runs = {name: ("questionnaire", f"python:mine.py:{name}") for name in names}
for name, (study, agent) in {**runs, "trivia": ("trivia.py:Trivia", "curious")}.items():
    try:
        assert not play(pathlib.Path(name), study, agent, repeats=int(sys.argv[1])).missing
    except curiogym.InputError as error:
        assert "same_policy=True" in str(error) and ("`version`" in str(error)) == (name in runs)
        refused.append(name)
print(json.dumps(refused))
"""


def test_new_processes_resume_what_is_unchanged_and_nothing_else(server, tmp_path):
    def refused(hash_seed, url, **variables):
        paths = os.pathsep.join(map(str, [ROOT, ROOT / "tests"]))
        variables |= {"PYTHONHASHSEED": str(hash_seed), "SERVER": url, "PYTHONPATH": paths}
        command = [sys.executable, "-B", "-c", RESUME_EACH, str(hash_seed)]
        return json.loads(
            subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables)
        )

    (tmp_path / "mine.py").write_text(POLICIES)
    (tmp_path / "helper.py").write_text("RATING = '4'")
    trivia = (ROOT / "examples" / "trivia.py").read_text()
    (tmp_path / "trivia.py").write_text(trivia)
    np.savez(tmp_path / "weights.npz", rating=[4] * 24)
    server.respond = lambda body: completion("4")
    assert refused(1, server.url) == refused(2, server.url) == []
    (tmp_path / "mine.py").write_text("# A comment.\n" + POLICIES + "\nUNUSED = 1")
    (tmp_path / "trivia.py").write_text(trivia.replace("Will it give up", "Does it give up"))
    assert refused(3, server.url) == []

    (tmp_path / "helper.py").write_text("RATING = '5'")
    (tmp_path / "trivia.py").write_text(trivia.replace("Sweden", "Norway"))
    np.savez(tmp_path / "weights.npz", rating=[4] * 12 + [5] + [4] * 11)
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*.json*")}
    with FakeServer() as other:
        other.respond = lambda body: completion("5")
        found = refused(4, other.url, EDITED="1")
    assert found == ["table", "loaded", "client", "helped", "trivia"]
    changed = {path for path, was in before.items() if path.read_bytes() != was}
    assert all(path.parent.name == "steady" or path.name == "unfinished.json" for path in changed)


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
    with pytest.raises(InputError, match=r"agents\.m: .*same_policy=True"):
        play(tmp_path, SHORT, {"m": make("B")})


class Counted:
    """It opens one window, and counts its calls."""

    def __init__(self, side="A", **usage):
        self.side, self.usage, self.calls = side, usage, 0

    def __call__(self, turn):
        self.calls += 1
        return Reply(self.side, usage=self.usage)


def test_a_policy_that_pays_is_replayed_for_few_calls_which_are_counted(tmp_path):
    policy = Counted(prompt_tokens=10)
    play(tmp_path, SHORT, {"m": policy}, repeats=40)
    curiogym.dry_run(studies=SHORT, agents={"m": policy}, out=tmp_path, power=False)
    assert policy.calls == 120
    results = play(tmp_path, SHORT, {"m": policy}, repeats=40)
    assert (policy.calls, results.spent.tokens, len(results.episodes)) == (141, 1410, 40)
    with pytest.raises(curiogym.RunStoppedError, match="no room for another call"):
        play(tmp_path, SHORT, {"m": policy}, repeats=40, token_budget=1430)
    assert policy.calls == 143


def test_a_version_is_taken_at_its_word_and_is_never_replayed(tmp_path):
    policy = Counted()

    def run(version, **options):
        policy.side = "AB"[policy.side == "A"]  # as a model that samples might
        return play(tmp_path, SHORT, {"m": {"model": policy, "version": version}}, **options)

    run(None)
    with pytest.raises(InputError, match=r"other replies.*same_policy=True.*`version`"):
        run(None)
    with pytest.raises(InputError, match=r"version was None, and is now '1'.*same_policy=True"):
        run(1)
    assert len(run(1, same_policy=True).overrides) == 1
    before = policy.calls
    assert len(run("1", repeats=2).overrides) == 1 and policy.calls == before + 3
    with pytest.raises(InputError, match="version was '1', and is now '2'"):
        run(2, same_policy=True)


def test_a_version_does_not_cover_an_edited_definition(tmp_path):
    def first(turn):
        return "A"

    def second(turn):
        return "B"

    second.__name__ = "first"
    play(tmp_path, SHORT, {"m": {"model": first, "version": "1"}})
    with pytest.raises(InputError, match="its code has changed"):
        play(tmp_path, SHORT, {"m": {"model": second, "version": "1"}})


def test_other_replies_that_the_user_vouches_for_are_recorded(tmp_path):
    play(tmp_path, SHORT, {"m": Counted("A")})
    assert not play(tmp_path, SHORT, {"m": Counted("A")}, same_policy=True).overrides
    (change,) = play(tmp_path, SHORT, {"m": Counted("B")}, same_policy=True).overrides
    assert change.startswith("agents.m: submarine/m/0/0 was played again")


@pytest.mark.parametrize(
    ("studies", "sweep"),
    [
        ("questionnaire", {"persona": ["none"], "sets": [1]}),
        ("submarine", {"persona": ["curious"], "sets": [2]}),
    ],
)
def test_a_policy_is_checked_though_the_run_shares_no_cell_with_the_folder(
    studies, sweep, tmp_path
):
    play(tmp_path, "submarine", {"m": Counted("A")}, sweep={"persona": ["none"], "sets": [1]})
    with pytest.raises(InputError, match="other replies"):
        play(tmp_path, studies, {"m": Counted("B")}, sweep=sweep)
    assert len(play(tmp_path, studies, {"m": Counted("A")}, sweep=sweep).groups) == 2


def quiz(points, prefix=""):
    class Quiz(Study):
        def play(self, task, rng):
            yield Trial(points=points * ((yield Ask("A or B?", ["A", "B"], prefix)) is not None))

        def measures(self):
            return [Measure(name="points", column="points")]

    return Quiz


@pytest.mark.parametrize("changed", [quiz(2), quiz(1, "I choose ")])
def test_a_study_is_checked_on_any_agents_episodes_and_calls_none(changed, server, tmp_path):
    play(
        tmp_path,
        quiz(1),
        {"m": {"model": "openai:m", "persona": "curious", "system_as_user": True}},
    )
    with pytest.raises(InputError, match=r"studies\.quiz: .* came out differently"):
        play(tmp_path, changed, "first")
    assert not play(tmp_path, quiz(1), "first").overrides and len(server.requests) == 1


def test_a_policy_that_played_only_a_study_that_is_not_at_hand_cannot_be_checked(tmp_path):
    play(tmp_path, quiz(1), {"m": Counted()})
    with pytest.raises(InputError, match="only in a run that has the study quiz"):
        play(tmp_path, SHORT, {"m": Counted()})
    assert not play(tmp_path, {quiz(1): {}, **SHORT}, {"m": Counted()}).missing


def test_a_life_is_replayed_from_its_start(tmp_path):
    def patient(episodes):
        class Patient:
            seen = 0

            def __call__(self, turn):
                self.seen += 1
                return "AB"[self.seen > episodes]

        return {"m": {"model": Patient, "life": 6}}

    play(tmp_path, quiz(1), patient(5), repeats=6)
    assert not play(tmp_path, quiz(1), patient(5), repeats=12).missing
    with pytest.raises(InputError, match="quiz/m/0/5 was played again"):
        play(tmp_path, quiz(1), patient(6), repeats=12)


@pytest.mark.filterwarnings("ignore:Resolved model mismatch")
def test_an_autogen_agent_is_replayed_too(server, tmp_path):
    agents = {"m": f"autogen:{ROOT}/examples/autogen_agents.py:with_tool"}
    server.respond = lambda body: completion("A")
    play(tmp_path, SHORT, agents)
    assert play(tmp_path, SHORT, agents).spent.tokens == 110 * len(server.requests) == 660
    server.respond = lambda body: completion("B")
    with pytest.raises(InputError, match="other replies"):
        play(tmp_path, SHORT, agents)


def test_a_folder_with_the_fingerprints_of_format_2_opens_and_resumes_on_the_users_word(tmp_path):
    play(tmp_path, SHORT, {"m": Counted()})
    manifest = json.loads((tmp_path / "run.json").read_text())
    manifest["agents"]["m"]["code"] = {"source": "0" * 12, "values": ["1" * 12]}
    del manifest["agents"]["m"]["options"]["version"]
    (tmp_path / "run.json").write_text(json.dumps(manifest | {"format": 2}))
    assert len(curiogym.load(tmp_path).episodes) == 1
    with pytest.raises(InputError, match="add `same_policy=True`"):
        play(tmp_path, SHORT, {"m": Counted()})
    play(tmp_path, SHORT, {"m": Counted()}, same_policy=True)
    assert not play(tmp_path, SHORT, {"m": Counted()}, repeats=2).missing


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
    assert b"other replies" in run("B", 3).stderr
    assert len(episodes(tmp_path / "run")) == 4


def test_a_mended_policy_resumes_only_on_the_users_word_which_is_recorded(cli, tmp_path):
    crashes = {"m": lambda turn: "4"[: 1 // ("my" not in turn.state["item"])]}
    mended = {"m": lambda turn: "4"}
    assert 0 < play(tmp_path, "questionnaire", crashes).missing < 24
    with pytest.raises(InputError, match="add `same_policy=True`"):
        play(tmp_path, "questionnaire", mended)
    assert play(tmp_path, "questionnaire", mended, same_policy=True).missing == 0
    (change,) = play(tmp_path, "questionnaire", mended, repeats=2).overrides
    assert change.startswith("agents.m: its code has changed")
    assert cli("report", tmp_path).status == 0 and change in (tmp_path / "report.html").read_text()


def test_the_users_word_does_not_cover_a_changed_option(tmp_path):
    play(tmp_path, SHORT, {"m": Always("A")})
    with pytest.raises(InputError, match="persona was 'none'"):
        play(tmp_path, SHORT, {"m": {"model": Always("A"), "persona": "curious"}}, same_policy=True)


@pytest.mark.parametrize("then", ["openai:m", "first"])
def test_a_changed_partner_is_refused_even_if_it_is_swept(then, server, tmp_path):
    def chat(side, agent):
        study, partners = {"social-chat": {"rounds": 1}}, {"stranger": [Always(side), "first"]}
        play(tmp_path, study, agent, tasks=1, sweep=partners)

    chat("A", "openai:m")
    paid = len(server.requests)
    with pytest.raises(InputError, match=r"stranger: .* other replies"):
        chat("B", then)
    chat("A", then)
    assert len(server.requests) == paid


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
