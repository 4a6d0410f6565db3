"""`curiogym train` and `curiogym traces`."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from support import ROOT, episodes, play
from support.models import SMOL
from support.server import completion, failure

import curiogym
from curiogym import InputError
from curiogym.training.chats import read_chats, write_chats
from curiogym.training.config import resolve_training

SHORT = {"submarine": {"sets": 1, "wording": "plain", "order": "reversed", "controls": False}}
CHAT = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho"}]}
TEACHERS = {
    "refined": f"python:{ROOT}/examples/teachers.py:reflecting",
    "curious": f"python:{ROOT}/examples/teachers.py:questioning",
}


def opens_b(episode):
    return sum(trial.get("window") == "B" for trial in episode["trials"])


def reply_length(episode):
    return sum(len(each["content"]) for each in episode["messages"] if each["role"] == "assistant")


def chance_of(label, folder, agent):
    turns = [
        t for each in episodes(folder).values() if each["agent"] == agent for t in each["turns"]
    ]
    return np.mean([(p := turn["label_probabilities"])[label] / sum(p.values()) for turn in turns])


def smol_config(**stages):
    agent = {"model": f"hf:{SMOL}", "mode": "choice", "system": "Dive.", "max_tokens": 2}
    return {"agent": agent, "studies": SHORT, "evaluation": {"repeats": 2}, **stages}


def tiny_config(tiny, **grpo):
    grpo = {
        "steps": 4,
        "groups": 1,
        "reward": reply_length,
        "args": {"save_steps": 2, "learning_rate": 0.01},
    } | grpo
    return {
        "agent": {"model": tiny, "max_tokens": 2},
        "studies": "questionnaire",
        "grpo": grpo,
        "evaluation": None,
    }


def test_multi_turn_grpo_moves_the_real_model_towards_the_reward_and_the_adapter_plays(tmp_path):
    grpo = {"steps": 3, "groups": 1, "group_size": 6, "reward": opens_b}
    grpo["args"] = {"learning_rate": 2e-3, "per_device_train_batch_size": 6}
    curiogym.train(smol_config(grpo=grpo), out=tmp_path, quiet=True)
    assert chance_of("B", tmp_path, "after") > chance_of("B", tmp_path, "before") + 0.1
    assert list(pd.read_csv(tmp_path / "reward_curve.csv")["step"]) == [1, 2, 3]
    assert (tmp_path / "adapter_config.json").exists()
    assert "groups had no spread" in (tmp_path / "report.html").read_text()


def test_sft_moves_the_real_model_towards_its_data(tmp_path):
    play(tmp_path / "teacher", SHORT, lambda turn: "Answer: A", repeats=2)
    curiogym.export(tmp_path / "teacher", out=tmp_path / "chats.jsonl")
    sft = {"data": tmp_path / "chats.jsonl", "share": 1}
    sft["args"] = {"learning_rate": 2e-3, "per_device_train_batch_size": 2}
    curiogym.train(smol_config(sft=sft), out=tmp_path / "out", quiet=True)
    assert (
        chance_of("A", tmp_path / "out", "after") > chance_of("A", tmp_path / "out", "before") + 0.1
    )


def test_resuming_from_a_checkpoint_gives_the_same_weights(tiny, tmp_path):
    calls = []

    def reward(episode):
        calls.append(episode["seed"])
        if len(calls) == 16 + 10:
            raise KeyboardInterrupt
        return reply_length(episode)

    def train(name, **grpo):
        sft = {"data": tmp_path / "chats.jsonl", "share": 1, "args": {"learning_rate": 0.01}}
        config = tiny_config(tiny, reward=reward, **grpo) | {"sft": sft}
        curiogym.train(config, out=tmp_path / name, quiet=True)

    write_chats([CHAT] * 8, tmp_path / "chats.jsonl")
    train("calm")
    with pytest.raises(KeyboardInterrupt):
        train("cut")
    with pytest.raises(InputError, match=r"grpo\.steps was 4, and is now 3"):
        train("cut", steps=3)
    before = len(calls)
    train("cut")
    train("cut")
    # Each start scores one episode of each earlier group again. The first also plays two steps.
    assert len(calls) - before == (3 + 8) + 4
    calm, cut = (
        load_file(tmp_path / name / "adapter_model.safetensors") for name in ("calm", "cut")
    )
    assert all(torch.allclose(calm[name], cut[name], atol=1e-6) for name in calm)
    assert any(calm[name].abs().max() > 0 for name in calm if "lora_B" in name)
    assert len(pd.read_csv(tmp_path / "cut" / "reward_curve.csv")) == 4


def test_a_changed_reward_function_is_another_training(tiny, tmp_path):
    def train(scale, **options):
        config = tiny_config(tiny, steps=1, reward=lambda episode: scale * reply_length(episode))
        curiogym.train(config, out=tmp_path, quiet=True, **options)

    train(1)
    train(1)
    with pytest.raises(InputError, match=r"grpo\.reward: a stored episode was played again"):
        train(-1)
    train(-1, same_policy=True)
    assert "grpo.reward" in (tmp_path / "training.json").read_text().partition("vouched")[2]


def test_a_changed_study_or_partner_is_another_training(tiny, tmp_path):
    def train(question, said):
        class Chat(curiogym.Study):
            other: curiogym.Partner = None

            def play(self, task, rng):
                heard = yield curiogym.Ask("Hello?", seat="other")
                yield curiogym.Ask(f"{heard} {question}", ["A", "B"])

            def measures(self):
                return []

        studies = {Chat: {"other": lambda turn: said}}
        curiogym.train(tiny_config(tiny, steps=1) | {"studies": studies}, out=tmp_path, quiet=True)

    train("A or B?", "Hi.")
    train("A or B?", "Hi.")
    for changed in (("B or A?", "Hi."), ("A or B?", "Ho.")):
        with pytest.raises(InputError, match=r"studies\.chat\.other: a stored episode"):
            train(*changed)


def test_a_run_in_which_nothing_can_be_learned_says_so(tiny, tmp_path):
    with pytest.raises(
        InputError, match=r"nothing can be learned: in all 2 groups.*reward: curiosity"
    ):
        curiogym.train(tiny_config(tiny, reward=None, patience=2), out=tmp_path, quiet=True)
    assert pd.read_csv(tmp_path / "reward_curve.csv")["flat_groups"].tolist() == [1, 1]


def test_no_telemetry_is_sent(tiny, monkeypatch, tmp_path):
    import huggingface_hub.constants
    from huggingface_hub.utils import _telemetry

    for name in ("CI", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(_telemetry, "_start_telemetry_thread", lambda: pytest.fail("it was sent"))
    curiogym.train(tiny_config(tiny, steps=1), out=tmp_path, quiet=True)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"grpo.step": 1}, "did you mean 'steps'"),
        ({"grpo.args.learning_rat": 1}, "did you mean 'learning_rate'"),
        ({"grpo.args.temperature": 2}, "follows from the rest"),
        ({"agent": "openai:m"}, "only a local model"),
    ],
)
def test_a_bad_config_is_refused_before_any_model_loads(setting, message, tmp_path):
    with pytest.raises(InputError, match=message):
        curiogym.train(tiny_config("hf:no-such/model"), out=tmp_path, settings=setting)


def test_the_papers_config_has_the_values_of_its_tables_5_and_6():
    from trl import GRPOConfig, SFTConfig

    config = resolve_training(ROOT / "configs" / "paper" / "table4" / "train.yaml")
    sft = SFTConfig("_", use_cpu=True, **config.sft.args)
    grpo = GRPOConfig("_", use_cpu=True, num_generations=4, **config.grpo.args)
    assert (sft.learning_rate, sft.get_warmup_steps(100), config.sft.share, config.sft.full) == (
        1e-5,
        5,
        0.3,
        True,
    )
    assert (
        grpo.learning_rate,
        config.grpo.epochs,
        config.grpo.group_size,
        config.player.top_p,
    ) == (1e-5, 3, 8, 0.85)


def test_traces_keep_only_problems_that_survive_in_every_arm_and_resume(server, tmp_path):
    from curiogym.envs.reasoning import Reasoning
    from curiogym.envs.reasoning.puzzles import solve

    problems = Reasoning(split="train", sample=12).problems

    def task_of(body):
        return next(
            n for n, each in enumerate(problems) if each.question in body["messages"][0]["content"]
        )

    def teacher(body):
        task, asked = task_of(body), body["messages"][0]["content"]
        options = dict(line.split(" = ")[::-1] for line in asked.splitlines() if line[1:4] == " = ")
        right = options.pop(solve(problems[task].question))
        if body["model"] == "thinker":
            answer = {0: min(options.values()), 1: "unsure"}.get(task, right)
            return completion(
                f"Answer: {answer}",
                "length" if task == 2 else "stop",
                reasoning_content="Wait, no.",
            )
        return completion(
            f"{'Plainly.' if task == 3 else 'Why?'}\nAnswer: {right}", reasoning_content="Private."
        )

    config = {
        "reasoning": {"sample": 12},
        "refined": "openai:thinker",
        "curious": "openai:rewriter",
    }
    server.respond = lambda body: failure(400, "no") if task_of(body) == 5 else teacher(body)
    with pytest.raises(curiogym.RunStoppedError, match="2 episodes failed"):
        curiogym.traces(config, out=tmp_path, quiet=True)
    server.respond = teacher
    found = curiogym.traces(config, out=tmp_path, quiet=True)
    assert len(server.requests) == 26 and (found.problems, found.kept) == (12, 8)
    assert found.dropped == {
        "vanilla": {},
        "refined": {"wrong answer": 1, "wrong format": 1, "cut off": 1},
        "curious": {"no self-question": 1},
    }
    vanilla, refined, curious = map(read_chats, found.files)
    assert all(
        [chat["problem"] for chat in arm] == [each.id for each in problems[4:]]
        for arm in (vanilla, refined, curious)
    )
    assert refined[0]["messages"][1]["content"].startswith("Wait, no.\n\nAnswer: ")
    assert "curious student" in curious[0]["messages"][0][
        "content"
    ] and "Private" not in json.dumps(curious)


@pytest.mark.parametrize(("full", "generation"), [(True, "trl"), (False, "episodes")])
def test_traces_then_sft_then_grpo_on_the_rest_then_table_4(full, generation, tiny, tmp_path):
    traces = curiogym.traces(
        {"reasoning": {"sample": 6}, **TEACHERS}, out=tmp_path / "traces", quiet=True
    )
    played = []

    def reward(episode):
        played.append(episode["trials"][0]["problem"])
        return reply_length(episode)

    config = tiny_config(
        tiny, steps=None, groups=2, group_size=2, reward=reward, generation=generation
    )
    config |= {
        "studies": {"reasoning": {"instruction": "curious-coq"}},
        "evaluation": {"repeats": 1, "tasks": 3},
    }
    config["sft"] = {"data": traces.files[2], "full": full}
    curiogym.train(config, out=tmp_path / "out", quiet=True)
    assert len(played) == 8 and len(set(played)) == 4
    assert set(played) < {chat["problem"] for chat in read_chats(traces.files[2])}

    direct = {"reasoning": {"instruction": "direct"}}
    play(tmp_path / "direct", direct, {"base": config["agent"]}, tasks=3)
    curiogym.report(tmp_path / "direct", tmp_path / "out", out=tmp_path / "both")
    table = pd.read_csv(tmp_path / "both" / "tables" / "reasoning-table-4.csv")
    assert table["over"].tolist() == ["base"] * 3
    moved = shutil.move(tmp_path / "out", tmp_path / "moved")
    assert (
        play(
            tmp_path / "again", direct, {"m": {"model": f"hf:{moved}", "max_tokens": 1}}, tasks=1
        ).missing
        == 0
    )


def test_a_faulty_line_of_sft_data_is_named(tmp_path):
    write_chats([CHAT, {"messages": CHAT["messages"][:1]}], tmp_path / "chats.jsonl")
    with pytest.raises(InputError, match="line 2"):
        read_chats(tmp_path / "chats.jsonl")


def test_a_key_among_the_trainers_arguments_is_not_recorded(tiny, tmp_path):
    key = "Zq81kT4mW9xr7Lp2Vb5Nc3Yd6"
    config = tiny_config(tiny, steps=1, args={"hub_token": key})
    curiogym.train(config, out=tmp_path, quiet=True)
    recipe = (tmp_path / "training.json").read_text()
    assert "hub_token" in recipe and key not in recipe
