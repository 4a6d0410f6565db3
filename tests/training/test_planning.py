"""`train --dry-run`, and what must hold for a big training to start."""

import gc
import os
import re
import socket
import subprocess
import sys
import weakref
from pathlib import Path
from statistics import fmean, stdev
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
from pytest import approx
from support import ROOT

import curiogym
from curiogym import InputError
from curiogym.files.yaml_files import read_yaml
from curiogym.training import stages
from curiogym.training.chats import write_chats
from curiogym.training.config import resolve_training
from curiogym.training.pipeline import rollouts_of

TRAININGS = [
    path for path in sorted((ROOT / "configs").rglob("*.yaml")) if "agent" in read_yaml(path)
]
TABLE_4 = ROOT / "configs" / "paper" / "table4" / "train.yaml"
CHAT = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho"}]}


@pytest.fixture
def no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it tried to download"))


@pytest.mark.parametrize("path", TRAININGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_shipped_training_config_passes_a_dry_run(path, cli, no_network, tmp_path):
    command = "transfer" if "arms" in read_yaml(path) else "train"
    done = cli(command, path, "--dry-run", "--out", tmp_path / "out")
    assert (
        done.status == 0 and re.search("grpo|distill", done.out) and not (tmp_path / "out").exists()
    )


def test_table_4_on_eight_gpus(no_network):
    assert len(TRAININGS) >= 5
    plan = curiogym.dry_train(TABLE_4, gpus=8).set_index("stage")
    # 30% of 4,500 problems, 128 a step; then three passes over the rest, 16 groups of 8 a step.
    assert list(plan["steps"]) == [11, 591, 0] and list(plan["episodes"]) == [1350, 591 * 128, 500]
    assert list(plan["memory_gb"]) == approx([7 * 16 / 8, 7 * 2, 7 * 2], rel=0.1)
    assert curiogym.dry_train(TABLE_4, gpus=1)["memory_gb"][0] > 100


@pytest.mark.parametrize(
    ("settings", "gpus", "message"),
    [
        ({"grpo.args.top_k": 0}, 8, "need `top_k > 0`"),
        ({}, 3, "3 processes cannot share"),
        ({"sft.args.learning_rat": 1}, 8, "did you mean 'learning_rate'"),
        ({"studies.reasoning.instruction": "curious"}, 8, "instruction"),
        ({"grpo.credit": "turn"}, 8, "samples freely"),
    ],
)
def test_a_dry_run_finds_what_would_stop_the_training(settings, gpus, message, no_network):
    with pytest.raises(InputError, match=message):
        curiogym.dry_train(TABLE_4, settings=settings, gpus=gpus)


def test_a_dry_run_finds_a_folder_in_use_and_a_module_that_the_model_lacks(tiny, tmp_path):
    config = {"agent": tiny, "studies": ["observe-or-bet"], "grpo": {"steps": 1}, "out": tmp_path}
    with pytest.raises(InputError, match=r"lora: .*query_proj"):
        curiogym.dry_train(config, settings={"lora.target_modules": ["query_proj"]})
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match=r"already holds notes\.txt"):
        curiogym.dry_train(config)


def test_a_dry_run_reads_a_model_under_the_home_folder(tiny, tmp_path, monkeypatch):
    folder = Path(tiny.removeprefix("hf:"))
    monkeypatch.setenv("HOME", str(folder.parent))
    config = {"agent": f"hf:~/{folder.name}", "studies": ["observe-or-bet"], "grpo": {"steps": 1}}
    with pytest.raises(InputError, match=r"lora: .*query_proj"):
        curiogym.dry_train(config, out=tmp_path, settings={"lora.target_modules": ["query_proj"]})


def test_the_plan_is_what_then_happens_and_no_stage_keeps_its_model(tiny, tmp_path, monkeypatch):
    models, load = [], stages.load

    def watched(agent):
        assert all(model() is None for model in models)
        model, tokenizer = load(agent)
        models.append(weakref.ref(next(model.parameters())))
        return model, tokenizer

    monkeypatch.setattr(stages, "load", watched)
    write_chats([CHAT] * 10, tmp_path / "chats.jsonl")
    config = {
        "agent": {"model": tiny, "mode": "choice"},
        "studies": {"observe-or-bet": {"turns": 2, "hold_out": "story"}},
        "sft": {"data": tmp_path / "chats.jsonl", "share": 0.5, "full": True},
        "grpo": {"epochs": 2, "groups": 2, "group_size": 2},
        "evaluation": {"repeats": 1},
    }
    plan = curiogym.dry_train(config, out=tmp_path / "out").set_index("stage")
    gc.disable()  # so that nothing is freed by luck
    try:
        results = curiogym.train(config, out=tmp_path / "out", quiet=True)
    finally:
        gc.enable()
    assert len(models) == 2 and not any(model() is not None for model in models)
    assert (
        tmp_path / "out" / "checkpoints" / "sft" / f"checkpoint-{plan['steps']['sft']}"
    ).exists()
    assert plan["steps"]["grpo"] == len(pd.read_csv(tmp_path / "out" / "reward_curve.csv")) == 2
    assert plan["episodes"]["evaluation"] == len(results.episodes) == 8
    assert set(results.summary["wording"]) == {"default", "story"}


def test_whole_model_sft_is_sharded_over_several_gpus_and_grpo_is_not():
    config = resolve_training(TABLE_4, {"studies.reasoning": {}})
    built = {
        n: stages.arguments(config, rollouts_of(config), {"use_cpu": True}, 1, n) for n in (1, 8)
    }
    assert built[8].sft.fsdp_plugin_args["fsdp_version"] == 2
    assert not (built[1].sft.fsdp or built[8].grpo.fsdp)


def test_several_gpus_with_no_launcher_get_a_clear_line(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 8)
    config = resolve_training(TABLE_4, {"studies.reasoning": {}})
    state = SimpleNamespace(device=torch.device("cuda"), num_processes=1)
    with pytest.raises(InputError, match=r"8 GPUs need a process each.*accelerate launch"):
        stages.Stages(config, rollouts_of(config), [], state, print)


def test_the_script_checks_every_arm_before_anything_is_paid_for(tmp_path):
    (fake := tmp_path / "curiogym").write_text('#!/bin/sh\necho "$1 $2"\n')
    fake.chmod(0o755)
    script = [ROOT / "configs" / "paper" / "table4.sh", "table4", tmp_path / "out"]
    env = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    lines = subprocess.run(
        script, env=env, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert lines[:3] == ["train --dry-run"] * 3
    assert [line.split()[0] for line in lines[3:]] == ["run", "traces", *["train"] * 3, "report"]


def test_two_processes_share_groups_and_keep_one_model(tiny, tmp_path):
    """A group is split between them, so each needs the other's rewards."""
    (script := tmp_path / "launch.py").write_text(f"""
import os, torch, curiogym
from curiogym.training import grpo

train = grpo.train
def then_save(trainer, on_step):
    train(trainer, on_step)
    weights = [p.detach().ravel() for p in trainer.model.parameters() if p.requires_grad]
    rows = [row for batch in trainer._batches[True] for row in batch["advantages"]]
    kept = torch.cat(weights), [row[0].item() for row in rows]
    torch.save(kept, f"{tmp_path}/{{os.environ['RANK']}}.pt")
grpo.train = then_save
agent = {{"model": "{tiny}", "mode": "choice", "device": "cpu"}}
stage = {{"steps": 2, "groups": 1, "group_size": 6, "credit": "turn"}}
config = {{"agent": agent, "studies": {{"observe-or-bet": {{"turns": 4}}}}, "grpo": stage}}
curiogym.train(config | {{"evaluation": None}}, out="{tmp_path}/out", quiet=True)
""")
    launcher = [
        Path(sys.executable).with_name("torchrun"),
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
    ]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*launcher, f"--master-port={port}", script], env=env, check=True, timeout=300)
    (ours, first), (theirs, second) = (torch.load(tmp_path / f"{rank}.pt") for rank in (0, 1))
    assert torch.equal(ours, theirs)
    assert (fmean(first + second), stdev(first + second)) == approx((0, 1), abs=1e-3)
