"""Pooling runs from several seeds and machines."""

import shutil

import pandas as pd
import pytest
from pytest import approx
from support import ROOT, episodes, play
from support.players import seeker

import curiogym
from curiogym import InputError

DIVES = {"submarine": {"sets": 1}}
MINE = {"m": {"model": seeker(0.7), "version": "1"}, "random": {}}


def test_seeds_pool_into_one_run_with_every_episode_once(cli, tmp_path):
    parts = [play(tmp_path / f"{n}", DIVES, MINE, seed=n, repeats=n + 3) for n in (0, 1, 2)]
    before = episodes(tmp_path / "1")
    assert cli("merge", tmp_path / "1", tmp_path / "0", "--out", tmp_path / "two").status == 0
    merged = curiogym.merge(tmp_path / "2", tmp_path / "two", out=tmp_path / "all")
    levels = pd.concat(own.trials["submarine"] for own in parts).groupby("agent")["level"].mean()
    assert merged.scorecard.set_index("agent")["value"].to_dict() == approx(levels.to_dict())
    assert merged.missing == 0 and episodes(tmp_path / "1") == before
    seeds = merged.episodes.pivot(index="repeat", columns="agent", values="seed")
    assert list(seeds.index) == list(range(12)) and seeds["m"].equals(seeds["random"])
    assert set(seeds["m"]) == {seed for own in parts for seed in own.episodes["seed"]}
    with pytest.raises(InputError, match="count twice"):
        curiogym.merge(tmp_path / "all", tmp_path / "1", out=tmp_path / "again")
    with pytest.raises(InputError, match="merged from several seeds"):
        play(tmp_path / "all", DIVES, MINE)
    with pytest.raises(InputError, match="an argument of its own, not a list"):
        curiogym.merge([tmp_path / "0", tmp_path / "1"], out=tmp_path / "again")


def test_parts_of_one_run_give_what_one_machine_would_and_it_can_go_on(tmp_path):
    studies = DIVES | {"fishing": {"trials": 2}}
    for name, options in studies.items():
        play(tmp_path / name, {name: options}, "random", repeats=4)
    merged = curiogym.merge(*(tmp_path / name for name in studies), out=tmp_path / "merged")
    whole = play(tmp_path / "whole", studies, "random", repeats=4)
    pd.testing.assert_frame_equal(merged.summary, whole.summary)
    assert len(play(tmp_path / "merged", studies, "random", repeats=5).episodes) == 10


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 0}, "both have the episode submarine/.*/0/0"),
        ({"agents": MINE | {"m": {"model": seeker(0.7), "version": "2"}}}, "version was '1'"),
        ({"agents": MINE | {"m": "first"}}, "agents.m"),
        ({"studies": {"submarine": {"sets": 2}}}, "sets was 1, and is now 2"),
        ({"agents": {"m": MINE["m"]}}, "random played submarine .* only some of the seeds"),
    ],
)
def test_what_would_give_a_wrong_number_is_refused_and_nothing_is_written(
    changes, message, tmp_path
):
    play(tmp_path / "a", DIVES, MINE)
    play(tmp_path / "b", **{"studies": DIVES, "agents": MINE, "seed": 1} | changes)
    with pytest.raises(InputError, match=message):
        curiogym.merge(tmp_path / "a", tmp_path / "b", out=tmp_path / "c", same_policy=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_code_with_no_version_is_pooled_only_on_the_users_word(cli, tmp_path):
    folders = [tmp_path / "a", tmp_path / "b"]
    for seed, folder in enumerate(folders):
        play(folder, DIVES, {"m": seeker(0.2 + 0.6 * seed)}, seed=seed)
    refused = cli("merge", *folders, "--out", tmp_path / "c")
    assert refused.status == 2 and "no `version`" in refused.err and "--same-policy" in refused.err
    assert (
        "may be two policies"
        in cli("merge", *folders, "--out", tmp_path / "c", "--same-policy").out
    )
    assert "not empty" in cli("merge", *folders, "--out", tmp_path / "a", "--same-policy").err


def test_two_models_behind_one_name_are_refused(server, tmp_path):
    for seed in (0, 1):
        play(tmp_path / f"{seed}", DIVES, "openai:m", seed=seed)
    lines = (path := tmp_path / "1" / "episodes.jsonl").read_text()
    (served,) = next(iter(episodes(tmp_path / "1").values()))["served"]
    path.write_text(lines.replace(f'"model":"{served["model"]}"', '"model":"a-newer-one"'))
    with pytest.raises(InputError, match="served by a-newer-one in only one"):
        curiogym.merge(tmp_path / "0", tmp_path / "1", out=tmp_path / "c")


def test_failures_are_kept_and_a_copy_of_a_released_folder_counts_twice(tmp_path):
    def flaky(turn):
        return "A" if len(turn.messages) > 1 or turn.rng.random() < 0.6 else 1 / 0

    agents = {"m": {"model": flaky, "version": "1"}}
    parts = [play(tmp_path / f"{n}", DIVES, agents, seed=n, repeats=8) for n in (0, 1)]
    merged = curiogym.merge(tmp_path / "0", tmp_path / "1", out=tmp_path / "c")
    assert len(merged.errors) == merged.missing == sum(len(own.errors) for own in parts) > 1
    old = shutil.copytree(ROOT / "tests" / "data" / "format-2", tmp_path / "old")
    with pytest.raises(InputError, match="count twice"):
        curiogym.merge(old, ROOT / "tests" / "data" / "format-2", out=tmp_path / "d")
