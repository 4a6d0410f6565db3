"""Configs, sweeps and their limits."""

import pytest
from support import ROOT, episodes, play

import curiogym
from curiogym import InputError
from curiogym.envs.core.registry import study_class
from curiogym.sims.config.plan import make_plan
from curiogym.sims.config.run_config import parse_settings, resolve_config
from curiogym.training.config import resolve_training

CONFIG = """\
seed: 3
repeats: 2
studies:
  submarine: {sets: 1}
  missing-letter: {tasks: 3, repeats: 1, reveal_cost: 1e-1}
agents:
  model: {model: "openai:fake", system: Café}
  random:
sweep:
  persona: [none, curious]
  reveal_cost: [0, 0.25]
"""


def written(tmp_path, text):
    (tmp_path / "config.yaml").write_bytes(text.encode())
    return tmp_path / "config.yaml"


def test_a_factor_multiplies_only_the_entries_that_take_it(server, tmp_path):
    results = curiogym.run(written(tmp_path, CONFIG), out=tmp_path / "run", quiet=True)
    counts = results.episodes.value_counts(["study", "agent"]).to_dict()
    assert counts == {
        ("missing-letter", "model"): 12,
        ("missing-letter", "random"): 6,
        ("submarine", "model"): 4,
        ("submarine", "random"): 2,
    }
    header = (tmp_path / "run" / "summary.csv").read_text().splitlines()[0]
    assert header == (
        "study,agent,persona,reveal_cost,measure,value,low,high,n,invalid_rate,truncated_rate,failed"
    )
    # Every agent and condition meets the same luck, and no two episodes of one do.
    assert results.episodes.groupby(["study", "task", "repeat"])["seed"].nunique().eq(1).all()
    assert results.episodes["seed"].nunique() == 5


@pytest.mark.parametrize("saved", ["\ufeff" + CONFIG.replace("\n", "\r\n"), f"---\n\n{CONFIG}\n\n"])
def test_a_config_reads_the_same_however_it_was_saved(saved, tmp_path):
    assert resolve_config(written(tmp_path, saved)) == resolve_config(written(tmp_path, CONFIG))


def test_the_command_line_is_laid_over_the_file(tmp_path):
    settings = parse_settings(
        [
            "agents.hf:org/m-1.7B.mode=choice",
            "studies.submarine.sets=2",
            "studies.candy-machine.trials=3",
        ]
    )
    config = resolve_config(
        written(tmp_path, CONFIG), ["submarine"], ["hf:org/m-1.7B"], settings, repeats=5
    )
    assert config.studies == {"submarine": {"sets": 2}} and (config.seed, config.repeats) == (3, 5)
    assert config.agents == {"hf:org/m-1.7B": {"model": "hf:org/m-1.7B", "mode": "choice"}}
    assert parse_settings(["system=Rule #1: be kind"]) == {"system": "Rule #1: be kind"}


def test_the_partner_can_be_swept(tmp_path):
    results = play(
        tmp_path, "social-chat", "curious", sweep={"stranger": ["scripted", "first"]}, tasks=1
    )
    assert list(results.trials["social-chat"]["partner"]) == ["scripted", "first"]


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)
HUNDRED = list(range(1, 101))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "over the limit of 100,000 values"),
        ("a: &a [*a]", "refers to itself"),
        ("#" * 1_000_001, "over the limit of 1 MB"),
        ("agents: [random]\nrepeats: 100000000", "over the limit of 10,000,000"),
        (
            "agents: [first]\nstudies: [candy-machine]\n"
            f"sweep: {{trials: {HUNDRED}, epsilon: {HUNDRED}, order: [normal, reversed]}}",
            "20,000 combinations",
        ),
        ("seed: 1\nagents: [first]\nseed: 2", "line 3: 'seed' is given twice"),
        ("agents:\n\t- first", "line 2, column 1"),
        ("agents: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
        ("agents: [first]\nsweep: {order: normal}", "must be a list"),
        ("agents: [first]\nray: {gpu: 1}", "did you mean 'gpus'"),
        ("agents: ['openai:m']\nbudget: 5", "needs a price"),
        (
            "studies: {submarine: {text: {intro: '{round}'}}}\nagents: [first]",
            "did you mean 'rounds'",
        ),
    ],
    ids=range(12),
)
def test_a_bad_config_is_refused_with_its_cause(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        make_plan(resolve_config(written(tmp_path, text)))


@pytest.mark.parametrize(("name", "episodes"), [("wang", 3870), ("liquin", 56)])
def test_the_papers_configs_have_the_papers_sizes(name, episodes):
    table = curiogym.dry_run(ROOT / "configs" / "paper" / f"{name}.yaml")
    assert table[table["agent"] == "gpt-4o"]["episodes"].sum() == episodes


def test_a_dry_run_counts_what_is_left_and_calls_nothing(server, cli, tmp_path):
    agents = {"m": {"model": "openai:m", "mode": "choice", "price": {"input": 2, "output": 10}}}
    config = {"studies": ["submarine"], "agents": agents, "repeats": 5}
    play(tmp_path, "submarine", agents, repeats=2)
    before = (len(server.requests), episodes(tmp_path))
    (row,) = curiogym.dry_run(config, out=tmp_path).itertuples()
    assert (row.episodes, row.calls) == (3, 54) and before == (
        len(server.requests),
        episodes(tmp_path),
    )
    assert row.cost == pytest.approx(
        (2 * row.prompt_tokens + 10 * row.completion_tokens) / 1e6, rel=0.01
    )
    done = cli(
        "run", "--study=submarine", "--agent=openai:m", "--dry-run", "--out", tmp_path / "new"
    )
    assert done.status == 0 and "tokens in" in done.out and not (tmp_path / "new").exists()


def test_the_estimate_is_near_a_real_tokenizers_count(tiny, tmp_path):
    config = {"studies": ["submarine", "candy-machine"], "repeats": 1}
    agents = {"m": {"model": tiny, "mode": "choice"}}
    real = play(tmp_path, config["studies"], agents).episodes["prompt_tokens"].sum()
    assert curiogym.dry_run(config, agents=agents)["prompt_tokens"].sum() == pytest.approx(
        real, rel=0.2
    )


@pytest.mark.parametrize("limit", [{"budget": 0.0105}, {"token_budget": 3500}])
def test_a_budget_stops_the_run_with_every_paid_episode_kept(limit, server, tmp_path):
    # An episode is 3 calls of 100 + 10 tokens: 330 tokens, or 0.00099.
    agents = {"m": {"model": "openai:m", "price": {"input": 3, "output": 3}}}
    arguments = (tmp_path, {"submarine": {"sets": 1}}, agents)
    for _ in range(2):
        with pytest.raises(curiogym.RunStoppedError, match="no room for another episode"):
            play(*arguments, repeats=15, **limit)
        assert (len(episodes(tmp_path)), len(server.requests)) == (10, 30)
    results = play(*arguments, repeats=15, **{name: 2 * each for name, each in limit.items()})
    assert results.episodes["cost"].sum() == pytest.approx(15 * 0.00099) and results.missing == 0


def test_the_request_cap_spaces_the_requests(server, monkeypatch, tmp_path):
    from curiogym.agents import base

    waits = []

    class Still:
        """A clock that stands still, so that each wait is the whole delay of its request."""

        monotonic = staticmethod(lambda: 0.0)

        @staticmethod
        async def sleep(seconds):
            waits.append(seconds)

    monkeypatch.setattr(base, "time", Still)
    monkeypatch.setattr(base, "asyncio", Still)
    play(tmp_path, "questionnaire", "openai:m", tasks=4, requests_per_minute=30)
    assert waits == [0, 2, 4, 6]


def test_a_factor_that_a_study_and_an_agent_both_take_is_refused(tmp_path):
    class Interview(study_class("submarine")):
        persona: str = "none"

    with pytest.raises(InputError, match="option of an agent and also of interview"):
        play(tmp_path, Interview, "openai:m", sweep={"persona": ["none", "curious"]})


@pytest.mark.parametrize("agent", ["hf:old", {"model": "hf:old", "persona": "curious"}])
def test_setting_the_agent_of_a_training_replaces_only_its_model(agent):
    config = {"out": "x", "agent": agent, "studies": ["submarine"], "grpo": {"steps": 1}}
    resolved = resolve_training(config, parse_settings(["agent=hf:new", "agent.mode=choice"]))
    player = resolved.player
    assert (player.model, player.mode) == ("hf:new", "choice")
    assert player.persona == ("none" if isinstance(agent, str) else "curious")
