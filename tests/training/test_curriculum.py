"""What a training plays as it goes on, and what it records."""

import json
from collections import Counter

import pandas as pd
import pytest
import torch
from pytest import approx
from safetensors.torch import load_file
from support.models import tiny_model
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen3_template

import curiogym
from curiogym import Ask, InputError, Measure, Reward, Rollouts, Study, Trial
from curiogym.adapters.trl import Environments
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local.loading import load
from curiogym.training import grpo as grpo_stage
from curiogym.training.chats import write_chats
from curiogym.training.mixing import Phase
from curiogym.training.trl_settings import switch_telemetry_off

BETTING = {"reward": "curiosity", "turns": 2, "bias": 0.9}
STUDIES = {"inquiry": {"reward": "curiosity", "pairs": 60}, "observe-or-bet": BETTING}
CHAT = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho"}]}
FAST = {"learning_rate": 0.01, "lr_scheduler_type": "constant"}


def config_of(tiny, **others):
    grpo = {"steps": 2, "groups": 2, "args": FAST}
    config = {"agent": {"model": tiny, "mode": "choice"}, "studies": STUDIES, "grpo": grpo}
    return config | {"evaluation": None} | others


def weights(folder):
    return load_file(folder / "adapter_model.safetensors")


def test_studies_are_played_by_their_weights_and_stages_follow_one_another():
    rollouts = Rollouts(
        {"inquiry": {"weight": 3}, "observe-or-bet": {}, "submarine": {"weight": 0}}
    )
    names = [name for name, *_ in rollouts.groups(40, 0)]
    assert all(
        Counter(names[n : n + 4]) == {"inquiry": 3, "observe-or-bet": 1} for n in range(0, 40, 4)
    )
    rollouts.follow([Phase(steps=3, weights={"submarine": 1}), Phase(weights={"inquiry": 1})])
    for first_step, submarines in [(0, 12), (2, 4)]:
        names = [name for name, *_ in rollouts.groups(20, 0, 4, first_step)]
        assert names == ["submarine"] * submarines + ["inquiry"] * (20 - submarines)


def test_twins_are_distilled_side_by_side_with_one_seed():
    groups = Rollouts(STUDIES).groups(240, 0, 8, in_pairs=True)
    for (name, task, seed), twin in zip(groups[::2], groups[1::2], strict=True):
        assert task % 2 == 0 and twin == (name, task + 1, seed)
    assert {task for name, task, _ in groups if name == "inquiry"} == set(range(120))


def test_difficulty_rises_only_in_the_facet_that_is_mastered():
    entry = {"levels": [{}, {"style": "numbers"}], "mastery": {"by": "facet", "episodes": 5}}
    form = (rollouts := Rollouts({"inquiry": entry})).forms["inquiry"]
    ignorance, relevance = ("inquiry", 0, 0), ("inquiry", 2, 0)
    for number in range(30):
        styles = [form.drawn(0, task)[0].style for task in (12, 14)]
        # 1 - 0.8 ** n reaches 0.8 when n is 8.
        assert styles == ["numbers" if number >= 8 else "words", "words"]
        rollouts.record_mastery([ignorance, relevance], [1, number % 2])
    again = Rollouts({"inquiry": entry}).forms["inquiry"]
    again.levels.restore("inquiry", form.levels.figures("inquiry"))
    assert again.levels.figures("inquiry") == form.levels.figures("inquiry")


class AnyMove(Study):
    size: int = 1

    def play(self, task, rng):
        side = yield Ask(f"Size {self.size}: which?", self.listed("AB"))
        yield Reward(payoff=side == "A")
        yield Trial(side=side)

    def action_values(self, turn):
        return {"A": 0, "B": 0}

    def measures(self):
        return [Measure(name="a", column="side", equals="A")]


def test_a_training_moves_up_a_level_and_stays_there_when_it_goes_on(tiny, tmp_path):
    # 1 - 0.8 ** n reaches 0.8 after 8 episodes, which are two steps.
    entry = {"levels": [{"size": 1}, {"size": 2}, {"size": 3}], "mastery": {"episodes": 5}}
    for steps in (3, 5):
        config = config_of(tiny, studies={AnyMove: entry}, grpo={"steps": steps, "groups": 1})
        curiogym.train(config, out=tmp_path, quiet=True)
    kept = map(json.loads, (tmp_path / "rollouts.jsonl").read_text().splitlines())
    sizes = {own["step"]: own["messages"][0]["content"][5] for own in kept}
    assert "".join(sizes.values()) == "11223"


@pytest.fixture(scope="module")
def watched(tiny, tmp_path_factory):
    config = config_of(tiny, distill={"steps": 2, "episodes": 4})
    config |= {"evaluation": {"repeats": 3, "tasks": 6, "every": 3}, "report_to": "tensorboard"}
    curiogym.train(config, out=(out := tmp_path_factory.mktemp("watched")), quiet=True)
    return out, config


def test_a_training_keeps_curves_and_rollouts_and_its_report_shows_them(watched):
    out, _ = watched
    curve = pd.read_csv(out / "learning_curve.csv").query("primary")
    assert curve.groupby("study")["step"].apply(list).to_dict() == {
        name: [0, 2, 3, 4] for name in STUDIES
    }
    summary = pd.read_csv(out / "summary.csv").query("measure == 'selectivity_by_probability'")
    during = pd.read_csv(out / "learning_curve.csv").query(
        "measure == 'selectivity_by_probability'"
    )
    for agent, step in (("before", 0), ("after", 4)):
        found = list(during[during["step"] == step]["value"])
        assert found == approx(list(summary[summary["agent"] == agent]["value"]), abs=0.02)
    rewards = pd.read_csv(out / "reward_curve.csv")
    assert list(rewards.filter(like="reward_in/").mean(axis=1)) == approx(list(rewards["reward"]))
    kept = list(map(json.loads, (out / "rollouts.jsonl").read_text().splitlines()))
    assert Counter(own["step"] for own in kept) == {3: 4, 4: 4}
    page = (out / "report.html").read_text()
    for words in ("Held out: inquiry", "Reward in observe-or-bet", "Loss in inquiry", "at step 4"):
        assert words in page


def test_tensorboard_gets_it_all(watched):
    out, _ = watched
    (events,) = out.glob("checkpoints/grpo/**/events.out.*")
    (board := EventAccumulator(str(events))).Reload()
    rewards = [event.value for event in board.Scalars("train/reward_in/inquiry")]
    assert rewards == approx(list(pd.read_csv(out / "reward_curve.csv")["reward_in/inquiry"]))
    assert len(board.Scalars("train/held_out/inquiry/selectivity")) == 2
    text = board.Tensors("train/rollouts/inquiry/most/text_summary")[0].tensor_proto.string_val[0]
    assert b"assistant: Answer:" in text


def test_more_steps_in_a_folder_give_what_one_longer_training_does(tiny, tmp_path):
    config = config_of(tiny, studies={"observe-or-bet": BETTING}, evaluation={"repeats": 1})
    curiogym.train(config, out=tmp_path / "twice", quiet=True)
    for name in ("twice", "once"):
        curiogym.train(config, out=tmp_path / name, settings={"grpo.steps": 4}, quiet=True)
    torch.testing.assert_close(weights(tmp_path / "twice"), weights(tmp_path / "once"))
    assert len(curiogym.load(tmp_path / "twice" / "after-2-steps").episodes) == 4
    for command in (curiogym.train, curiogym.dry_train):
        with pytest.raises(InputError, match=r"grpo\.steps was 4, and is now 2"):
            command(config, out=tmp_path / "twice")


def test_training_goes_on_from_an_adapter(tiny, tmp_path):
    curiogym.train(config_of(tiny, lora={"r": 2}), out=tmp_path / "first", quiet=True)
    config = config_of(f"hf:{tmp_path / 'first'}")
    curiogym.train(
        config, out=tmp_path / "next", settings={"grpo.args.learning_rate": 1e-4}, quiet=True
    )
    before, after = (weights(tmp_path / name) for name in ("first", "next"))
    assert 0 < max(float((before[key] - after[key]).abs().max()) for key in before) < 1e-3
    assert load(LocalAgent(model=f"hf:{tmp_path / 'next'}"))[0].peft_config["default"].r == 2
    with pytest.raises(InputError, match="its own LoRA settings"):
        curiogym.dry_train(config | {"lora": {"r": 4}}, out=tmp_path / "other")


def test_the_kl_reference_is_the_model_after_sft(tiny, tmp_path, monkeypatch):
    def first_divergence(trainer, on_step):
        train(trainer, on_step)
        found.append(trainer.state.log_history[0]["kl"])

    train, found = grpo_stage.train, []
    monkeypatch.setattr(grpo_stage, "train", first_divergence)
    write_chats([CHAT] * 8, tmp_path / "chats.jsonl")
    sft = {"data": tmp_path / "chats.jsonl", "share": 1, "args": FAST}
    config = config_of(
        tiny, sft=sft, lora=None, grpo={"steps": 1, "groups": 1, "args": {"beta": 0.1}}
    )
    curiogym.train(config, out=tmp_path / "out", settings={"agent.dtype": "float32"}, quiet=True)
    assert found == [approx(0, abs=1e-6)]


def test_a_base_that_sft_trained_loads_in_its_first_type(tmp_path):
    model, tokenizer = tiny_model("llama")
    for part in (model.to(torch.bfloat16), tokenizer):
        part.save_pretrained(tmp_path / "half")
    write_chats([CHAT] * 4, tmp_path / "chats.jsonl")
    sft = {"data": tmp_path / "chats.jsonl", "full": True}
    curiogym.train(config_of(f"hf:{tmp_path / 'half'}", sft=sft), out=tmp_path / "out", quiet=True)
    assert (
        type(model).from_pretrained(tmp_path / "out" / "base", dtype="auto").dtype == torch.bfloat16
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(
            ({f"grpo.args.{name}": 0.5}, f"{name} would be ignored")
            for name in ("top_k", "min_p", "repetition_penalty", "eval_steps")
        ),
        ({"report_to": "mlflow"}, "mlflow, which is not installed"),
        ({"grpo.args.report_to": "wandb"}, "wandb, which is not installed"),
        ({"curriculum": [{"weights": {"inquire": 1}}]}, "did you mean 'inquiry'"),
        ({"curriculum": [{"steps": 2, "weights": {"inquiry": 1}}]}, "but the last"),
        ({"studies.inquiry.weight": 0, "studies.observe-or-bet.weight": 0}, "above 0"),
        ({"studies.inquiry.levels": [{}, {"pairs": 9}]}, "number of tasks"),
        ({"studies.inquiry.levels": [{}], "studies.inquiry.mastery.by": "facets"}, "mean 'facet'"),
    ],
)
def test_a_dry_run_refuses_what_would_fail_or_be_ignored(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        curiogym.dry_train(config_of("hf:none"), out=tmp_path, settings=settings)


@pytest.mark.parametrize("study", ["inquiry", "observe-or-bet", "blicket", "social-chat"])
def test_a_model_that_stops_calling_is_paid_what_silence_is(study):
    environments = Environments({study: {"reward": "curiosity"}})
    episode = environments()
    for row in environments.dataset(4):
        name, task, seed = json.loads(row["group"])
        made = environments._rollouts.forms[name].drawn(seed)[0]
        env = curiogym.StudyEnv(name, **made.model_dump())
        assert episode.reset(**row) == env.reset(seed=seed, options={"task": task})[0]
        text, paid, done, *_ = env.step(reply := made.curious(env.turn()))
        assert episode.reply(reply).startswith(text)
        while not done:
            _, reward, done, *_ = env.step("")
            paid += reward
        assert episode.get_reward() == approx(paid) == episode.get_reward()


def test_trls_own_loop_plays_an_environment_through_its_tool(tmp_path):
    switch_telemetry_off()
    model, tokenizer = tiny_model("qwen3", "qwen3")
    tokenizer.response_template, environments = (
        qwen3_template,
        Environments({"observe-or-bet": BETTING}),
    )
    options = {"num_generations": 2, "per_device_train_batch_size": 2, "logging_steps": 1}
    args = GRPOConfig(tmp_path, max_steps=1, use_cpu=True, bf16=False, report_to="none", **options)
    trainer = GRPOTrainer(
        model,
        args=args,
        train_dataset=environments.dataset(1),
        processing_class=tokenizer,
        environment_factory=environments,
    )
    call = '<tool_call>\n{"name": "reply", "arguments": {"text": "look"}}\n</tool_call><|im_end|>'
    # A random model makes no call. So the first episode looks twice, and the second says nothing.
    script = iter([[call, "No.<|im_end|>"], [call], ["Done.<|im_end|>"]])
    generate = trainer._generate_single_turn

    def scripted(prompts, *given, **named):
        trainer.generation_config.max_new_tokens = 1
        _, *rest = generate(prompts, *given, **named)
        return [tokenizer.encode(text) for text in next(script)], *rest

    trainer._generate_single_turn = scripted
    trainer.train()
    looked, silent = trainer.environments
    assert [own._game.seats["subject"].trials[1]["invalid"] for own in (looked, silent)] == [0, 1]
    mean = (looked.get_reward() + silent.get_reward()) / 2
    assert looked.get_reward() == 0 and trainer.state.log_history[0]["reward"] == approx(mean)
