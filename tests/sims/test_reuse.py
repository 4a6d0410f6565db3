"""`--reuse`: a stored reply is taken wherever the same agent would be asked the same thing."""

import json
from typing import Annotated

import pytest
from pydantic import Field
from support import episodes, play, value
from support.released import format_1_in_todays_words
from support.server import completion, sensible

import curiogym

SMALL = {
    "questionnaire": {},
    "missing-letter": {},
    "submarine": {"sets": 2},
    "candy-machine": {"trials": 3},
    "social-chat": {"rounds": 2, "stranger": "openai:other", "judge": "openai:judge"},
    "reasoning": {},
}
CANDY = {"candy-machine": {"trials": 3}}
CHANGED = {"candy-machine": {"trials": 3, "text": {"predictions": "No more tries."}}}
MODEL = {"m": {"model": "openai:m", "persona": "curious", "price": {"input": 1, "output": 1}}}


def conversations(folder):
    return {name: (each["messages"], each["trials"]) for name, each in episodes(folder).items()}


@pytest.mark.parametrize("folded", [False, True])
def test_a_second_run_makes_no_call_and_has_the_same_summary(folded, server, cli, tmp_path):
    agents = {"m": MODEL["m"] | {"system_as_user": folded}, "random": {}}
    config = {"studies": SMALL, "agents": agents, "tasks": 2, "repeats": 2}
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    assert cli("run", tmp_path / "c.yaml", "--out", tmp_path / "a").status == 0
    calls = len(server.requests)
    for source, out in ("ab", "bc"):
        done = cli(
            "run", tmp_path / "c.yaml", "--reuse", tmp_path / source, "--out", tmp_path / out
        )
        assert f"Saved {calls} calls" in done.out and len(server.requests) == calls
    summaries = [(tmp_path / name / "summary.csv").read_bytes() for name in "ac"]
    assert summaries[0] == summaries[1] and conversations(tmp_path / "a") == conversations(
        tmp_path / "c"
    )
    again = curiogym.load(tmp_path / "c")
    assert again.spent == (0, 0) and set(again.served["model"]) == {"fake"}


def test_after_a_changed_phrase_it_calls_only_from_that_turn_on(server, tmp_path):
    server.respond = lambda body: completion(
        "AB"[body["seed"] % 2]
        if "Answer: A" in body["messages"][-1]["content"]
        else str(1 + body["seed"] % 4)
    )
    play(tmp_path / "old", CANDY, MODEL, repeats=2)
    play(tmp_path / "fresh", CHANGED, MODEL, repeats=2)
    server.requests.clear()
    results = play(tmp_path / "new", CHANGED, MODEL, repeats=2, reuse=tmp_path / "old")
    assert len(server.requests) == 4 * 4 and results.spent.tokens == 16 * 110
    assert all("No more tries." in json.dumps(body) for body in server.requests)
    assert list(results.episodes["reused"]) == [6] * 4
    assert conversations(tmp_path / "new") == conversations(tmp_path / "fresh")


def test_a_local_model_goes_on_as_it_would_have(tiny, tmp_path):
    agents = {"m": {"model": tiny, "mode": "choice"}}
    play(tmp_path / "old", CANDY, agents, repeats=2)
    play(tmp_path / "fresh", CHANGED, agents, repeats=2)
    results = play(tmp_path / "new", CHANGED, agents, repeats=2, reuse=tmp_path / "old")
    assert list(results.episodes["calls"]) == [4] * 4
    assert conversations(tmp_path / "new") == conversations(tmp_path / "fresh")


@pytest.mark.parametrize(
    ("changes", "options", "said"),
    [
        ({"temperature": 0.5}, {}, "m.temperature was None"),
        ({"reasoning_effort": "low"}, {}, "m.reasoning_effort was None"),
        ({"model": "openai:other"}, {}, "m.model was"),
        ({}, {"seed": 1}, "seed was 0"),
    ],
)
def test_another_agent_or_seed_reuses_nothing_and_is_told_why(
    changes, options, said, server, capsys, tmp_path
):
    play(tmp_path / "old", CANDY, MODEL)
    arguments = {"studies": CANDY, "agents": {"m": MODEL["m"] | changes}, "repeats": 1, **options}
    results = curiogym.run(out=tmp_path / "new", reuse=tmp_path / "old", **arguments)
    assert results.reused == 0 and said in capsys.readouterr().err


def test_stored_replies_are_read_afresh(server, monkeypatch, tmp_path):
    server.respond = lambda body: completion(
        "I strongly agree." if len(body["messages"]) == 1 else "1"
    )
    study = {"questionnaire": {"wording": "plain"}}
    with monkeypatch.context() as patch:
        patch.setattr("curiogym.envs.core.game.read_choice", lambda *arguments: None)
        patch.setattr("curiogym.sims.store.describing.READER_VERSION", 1)
        assert value(play(tmp_path / "old", study, "openai:m", tasks=1), "JE") == 1
    assert (
        value(play(tmp_path / "new", study, "openai:m", tasks=1, reuse=tmp_path / "old"), "JE") == 7
    )
    assert len(server.requests) == 2


def test_a_policy_with_a_memory_is_spared_all_its_turns_or_none(tmp_path):
    def plain(turn):
        return turn.choices[0]

    class Counting:
        turns = 0

        def __call__(self, turn):
            self.turns += 1
            return turn.choices[self.turns % 2]

    class Shared(Counting):
        def __call__(self, turn):
            self.turns *= len(turn.messages) > 1
            return super().__call__(turn)

    agents = {"plain": plain, "counting": Counting, "shared": Shared()}
    play(tmp_path / "old", CANDY, agents, tasks=1)
    play(tmp_path / "fresh", CHANGED, agents, tasks=1)
    same = play(tmp_path / "same", CANDY, agents, tasks=1, reuse=tmp_path / "old")
    changed = play(tmp_path / "new", CHANGED, agents, tasks=1, reuse=tmp_path / "old")
    assert list(same.episodes["calls"]) == [0] * 3 and list(changed.episodes["calls"]) == [
        4,
        10,
        10,
    ]
    assert conversations(tmp_path / "new") == conversations(tmp_path / "fresh")


def test_a_changed_policy_is_reused_only_on_the_users_word_which_is_recorded(capsys, tmp_path):
    def run(name, side, **options):
        agents = {"m": lambda turn: side}
        return curiogym.run(
            studies="submarine", agents=agents, repeats=1, out=tmp_path / name, **options
        )

    run("old", "A")
    same, other = (run(side, side, reuse=tmp_path / "old") for side in "AB")
    assert (same.reused, other.reused, value(other, "side_bias")) == (18, 0, -1)
    assert "other replies" in capsys.readouterr().err and not same.overrides
    (change,) = run("overridden", "B", reuse=tmp_path / "old", same_policy=True).overrides
    assert "reused" in change and change in (tmp_path / "overridden" / "report.html").read_text()


def test_a_changed_server_that_the_user_vouches_for_is_recorded(server, monkeypatch, tmp_path):
    play(tmp_path / "old", CANDY, MODEL)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    for _ in range(2):
        (change,) = play(
            tmp_path / "new", CANDY, MODEL, reuse=tmp_path / "old", same_policy=True
        ).overrides
        assert f"its server was {server.url}" in change


class Offering(curiogym.Study):
    prefix: str = ""
    about_it: str = "Where."

    def play(self, task, rng):
        look = curiogym.Tool("look", place=Annotated[str, Field(description=self.about_it)])
        yield curiogym.Ask("A or B?", ["A", "B"], self.prefix, tools=[look])
        yield curiogym.Trial()

    def measures(self):
        return []


@pytest.mark.parametrize("change", [{}, {"prefix": "I choose "}, {"about_it": "Never look."}])
def test_a_reply_to_another_prefix_or_other_tools_is_not_reused(change, server, tmp_path):
    server.respond = lambda body: completion("A")
    play(tmp_path / "old", Offering, MODEL)
    play(tmp_path / "new", {Offering: change}, MODEL, reuse=tmp_path / "old")
    first, second = (episodes(tmp_path / name).popitem()[1] for name in ("old", "new"))
    assert first["messages"] == second["messages"] and len(server.requests) == 1 + bool(change)


def test_a_run_in_which_a_policy_took_over_midway_resumes(tmp_path):
    agents = {"m": lambda turn: turn.choices[turn.rng.integers(len(turn.choices))]}
    play(tmp_path / "old", CANDY, agents)
    assert play(tmp_path / "new", CHANGED, agents, reuse=tmp_path / "old").episodes["reused"].all()
    assert not play(tmp_path / "new", CHANGED, agents, repeats=2).missing


def test_reused_episodes_cost_no_budget_and_hide_no_cost(server, tmp_path):
    short = {"submarine": {"sets": 1}}
    play(tmp_path / "old", short, MODEL, repeats=5)
    server.requests.clear()
    with pytest.raises(curiogym.RunStoppedError, match="no room"):
        play(tmp_path / "new", short, MODEL, repeats=30, token_budget=700, reuse=tmp_path / "old")
    assert (len(episodes(tmp_path / "new")), len(server.requests)) == (7, 6)


@pytest.fixture
def released(tmp_path):
    """The folder of format 1, as if a server had played it."""
    folder = format_1_in_todays_words(tmp_path / "old")
    manifest = json.loads((folder / "run.json").read_text())
    options = manifest["agents"]["flaky[persona=curious]"]["options"]
    options.update(model="openai:m", mode="text", temperature=None, base_url=None)
    (folder / "run.json").write_text(json.dumps(manifest))
    config = manifest["config"] | {"agents": {"flaky": {"model": "openai:m"}}}
    config["studies"] = {name: config["studies"][name] for name in ("submarine", "reasoning")}
    return folder, config


def test_a_reply_with_no_token_count_of_its_own_is_asked_for_again(released, server, tmp_path):
    folder, config = released
    server.respond = sensible
    results = curiogym.run(config, out=tmp_path / "new", reuse=folder, quiet=True)
    assert server.requests and results.reused == 0 and value(results, "tokens") > 0


def test_an_option_that_is_newer_than_the_folder_counts_as_changed(released, server, tmp_path):
    folder, config = released
    server.respond = sensible
    settings = {"agents.flaky.reasoning_effort": "high"}
    assert curiogym.run(config, out=tmp_path / "new", reuse=folder, settings=settings).reused == 0
    with pytest.raises(curiogym.InputError, match="reasoning_effort was None"):
        curiogym.run(config, out=folder, studies="submarine", settings=settings, same_policy=True)
