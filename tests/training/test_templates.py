"""Training renders prompts as a run does."""

import pytest
from support.models import tiny_model, trl_template
from transformers import GenerationConfig
from trl import GRPOTrainer

import curiogym
from curiogym import InputError, Reply
from curiogym.training import grpo, sft
from curiogym.training.chats import write_chats

CHAT = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho"}]}


@pytest.fixture
def config(tmp_path):
    for part in tiny_model("llama", "gptoss"):
        part.save_pretrained(tmp_path / "model")
    agent = {"model": f"hf:{tmp_path / 'model'}"}
    agent["chat_template_kwargs"] = {"reasoning_effort": "low"}
    stage = {"steps": 1, "groups": 1, "group_size": 2}
    return {"agent": agent, "studies": "reasoning", "grpo": stage, "evaluation": None}


@pytest.mark.parametrize("generation", ["episodes", "trl"])
def test_each_stage_has_the_agents_kwargs_and_the_fixed_date(
    generation, config, tmp_path, monkeypatch
):
    prompts, compute_loss = [], GRPOTrainer._compute_loss

    def look_at_sft(made, on_step):
        prompts.append(made.processing_class.decode(made.train_dataset[0]["input_ids"]))

    def look_at_grpo(self, model, inputs):
        ours = inputs.get("actions")
        tokens = ours[0][0].segment.tokens if ours else inputs["prompt_ids"][0]
        prompts.append(self.processing_class.decode(tokens))
        return compute_loss(self, model, inputs)

    monkeypatch.setattr(sft, "train", look_at_sft)
    monkeypatch.setattr(GRPOTrainer, "_compute_loss", look_at_grpo)
    write_chats([CHAT], tmp_path / "chats.jsonl")
    config["sft"] = {"data": tmp_path / "chats.jsonl"}
    config["agent"]["max_tokens"] = 2
    config["grpo"]["generation"] = generation
    curiogym.train(config, out=tmp_path / "out", quiet=True)

    assert len(prompts) == 2
    assert all("Current date: 2026-01-01\n\nReasoning: low" in prompt for prompt in prompts)
    saved = (tmp_path / "out" / "chat_template.jinja").read_text(encoding="utf-8")
    assert saved == trl_template("gptoss")


def test_a_thinking_model_trains_with_the_plain_token_limit(config, tmp_path, monkeypatch):
    limits = []
    monkeypatch.setattr(
        grpo, "train", lambda made, on_step: limits.append(made.args.max_completion_length)
    )
    curiogym.train(config, out=tmp_path / "out", quiet=True)
    assert limits == [512]


def test_training_refuses_a_device_map(config, tmp_path):
    config["agent"]["device_map"] = "auto"
    with pytest.raises(InputError, match="own device"):
        curiogym.train(config, out=tmp_path / "out", quiet=True)


def test_each_stage_learns_and_stops_at_an_end_of_turn_that_is_not_declared(
    config, tmp_path, monkeypatch
):
    model, tokenizer = tiny_model("llama", "phi3")
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "model")
    seen, (end,) = {}, tokenizer.encode("<|end|>")

    def look_at_sft(made, on_step):
        seen["labels"] = next(iter(made.get_train_dataloader()))["labels"][0].tolist()

    def look_at_grpo(made, on_step):
        seen["stops"] = made.generation_config.eos_token_id
        group = made.train_dataset[0]["group"]
        made.reward_funcs[0]([group], [[*tokenizer.encode("Ho"), end]], made.state)

    monkeypatch.setattr(sft, "train", look_at_sft)
    monkeypatch.setattr(grpo, "train", look_at_grpo)
    monkeypatch.setattr(grpo, "Reply", lambda *a, **k: seen.setdefault("reply", Reply(*a, **k)))
    write_chats([CHAT], tmp_path / "chats.jsonl")
    config |= {"sft": {"data": tmp_path / "chats.jsonl"}, "lora": None}
    config["grpo"]["generation"] = "trl"
    curiogym.train(config, out=tmp_path / "out", quiet=True)

    assert end in seen["labels"] and end in seen["stops"]
    assert (seen["reply"].text, seen["reply"].finish_reason) == ("Ho", "stop")
    assert end in GenerationConfig.from_pretrained(tmp_path / "out").eos_token_id


def test_trls_own_generation_is_refused_in_tools_mode(config, tmp_path):
    config["agent"]["mode"], config["grpo"]["generation"] = "tools", "trl"
    with pytest.raises(InputError, match="offers no tools"):
        curiogym.train(config, out=tmp_path / "out", quiet=True)
