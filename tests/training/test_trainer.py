"""The update of one GRPO step, against a plain reference that shares none of its code."""

import copy
import logging
from typing import Literal

import numpy as np
import pytest
import torch
from pytest import approx
from support import ROOT, episodes, play
from support.models import tiny_model
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen3_template

from curiogym import Ask, InputError, Measure, Reply, Reward, Rollouts, Study, Trial
from curiogym.envs.core.tools import Tool
from curiogym.training import reading, tree
from curiogym.training import trainer as trainers
from curiogym.training.advantages import advantages
from curiogym.training.trl_settings import switch_telemetry_off

TEMPERATURE, SIZE = 0.7, 3


class Labels(Study):
    """Labels of one token and of several, one of which starts another."""

    def play(self, task, rng):
        for number in range(3):
            labels = self.listed(["1", "10", "ultramarine", "red"])
            answer = yield Ask(f"Question {number}, {rng.integers(99)}: which?", labels, "Answer: ")
            yield Reward(payoff=len(answer) * (number + 1))
            yield Trial(length=len(answer))

    def measures(self):
        return [Measure(name="length", column="length")]


class Calls(Study):
    def play(self, task, rng):
        for number in range(2):
            tools = [Tool("go", side=Literal["left", "right"]), Tool("wait")]
            call = yield Ask(f"Turn {number}, {rng.integers(99)}?", tools=tools)
            yield Trial(length=len(str(call)))

    measures = Labels.measures


def by_length(episode):
    return len(str(episode["messages"]))


def one_step(loaded, rollouts, folder, objective=None, kind=trainers.EpisodeTrainer, **changes):
    """The trainer after one gradient step of rate 1, the change in weights, and the episodes."""
    switch_telemetry_off()
    settings = {
        "use_cpu": True,
        "bf16": False,
        "max_steps": 1,
        "max_completion_length": 4,
        "num_generations": SIZE,
        "per_device_train_batch_size": SIZE,
        "gradient_accumulation_steps": 2,
        "loss_type": "grpo",
        "temperature": TEMPERATURE,
        "optim": "sgd",
        "learning_rate": 1.0,
        "max_grad_norm": 0,
        "shuffle_dataset": False,
        "report_to": "none",
        "save_strategy": "no",
        "lr_scheduler_type": "constant",
    }
    trained, played = copy.deepcopy(loaded[0]), []

    def rollout_func(prompts, trainer):
        played.extend((columns := rollouts(prompts, trainer))["episode"])
        return columns

    args, own = (
        GRPOConfig(folder, **settings | changes),
        {"objective": objective} if objective else {},
    )
    trainer = kind(
        trained,
        rollouts.reward,
        args,
        rollouts.dataset(2),
        processing_class=loaded[1],
        rollout_func=rollout_func,
        **own,
    )
    trainer.train()
    pairs = zip(trained.parameters(), loaded[0].parameters(), strict=True)
    return trainer, torch.cat([(new - old).ravel() for new, old in pairs]), played


def require_gradient(found, objective, model):
    gradient = torch.autograd.grad(objective, model.parameters(), materialize_grads=True)
    expected = torch.cat([part.ravel() for part in gradient])
    assert expected.norm() > 0.01 and (found - expected).norm() < 2e-3 * expected.norm()


def standardised(values):
    values = np.reshape(values, (-1, SIZE))
    return ((values.T - values.mean(axis=1)) / (values.std(axis=1, ddof=1) + 1e-4)).T.ravel()


def label_scores(loaded, messages, labels):
    """Each label's log-probability after a conversation, from whole passes over its text."""
    model, tokenizer = loaded
    prompt = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    start, scores = len(tokenizer.encode(f"{prompt}Answer:")), {}
    for label in labels:
        tokens = tokenizer.encode(f"{prompt}Answer: {label}")
        logs = model(torch.tensor([tokens[:-1]]), logits_to_keep=len(tokens) - start).logits[0]
        scores[label] = logs.log_softmax(-1)[range(len(logs)), tokens[start:]].sum()
    if "10" in scores:
        scores["1"] = (scores["1"].exp() - scores["10"].exp()).log()
    return torch.stack(list(scores.values()))


def replies_of(side):
    return [at for at, message in enumerate(side["messages"]) if message["role"] == "assistant"]


def chosen_scores(loaded, side):
    """For each reply: its log-probability among the labels, and the labels' mean."""
    for at, turn in zip(replies_of(side), side["turns"], strict=True):
        labels = list(turn["label_probabilities"])
        scores = label_scores(loaded, side["messages"][:at], labels)
        yield (scores / TEMPERATURE).log_softmax(0)[labels.index(turn["answer"])], scores.mean()


@pytest.fixture
def even_labels(monkeypatch):
    """A random model would always draw the label with fewest tokens, and so learn nothing."""
    monkeypatch.setattr(
        "curiogym.agents.local.conversation.sample",
        lambda scores, temperature, top_p, rng: int(rng.integers(len(scores))),
    )


@pytest.mark.parametrize(
    ("family", "objective", "most_nodes"),
    [
        ("llama", {}, 1024),
        ("llama", {"credit": "turn", "label_bonus": 0.3}, 1024),
        ("llama", {"credit": "turn"}, 20),  # several trees, each read again for its gradient
        ("gemma3_text", {}, 1024),  # a window of 16 tokens
        ("lfm2", {}, 1024),  # not every layer is attention
    ],
)
def test_the_label_only_gradient(family, objective, most_nodes, even_labels, tmp_path, monkeypatch):
    for module in (tree, reading):
        monkeypatch.setattr(module, "MAX_NODES", most_nodes)
        monkeypatch.setattr(module, "MAX_SCORED", most_nodes)
    loaded = tiny_model(family)
    _, found, played = one_step(loaded, Rollouts(Labels), tmp_path, objective)
    rewards = np.array([[t["length"] * (t["trial"] + 1) for t in e["trials"]] for e in played])
    to_come = [
        rewards[:, turn if objective.get("credit") else 0 :].sum(axis=1) for turn in range(3)
    ]
    earned, total = np.transpose([standardised(returns) for returns in to_come]), 0
    for episode, own in zip(played, earned, strict=True):
        for (chosen, mean), advantage in zip(chosen_scores(loaded, episode), own, strict=True):
            total = total + (advantage * chosen + objective.get("label_bonus", 0) * mean) / 18
    require_gradient(found, total, loaded[0])


def test_the_gradient_among_listed_calls(even_labels, tmp_path):
    model, tokenizer = loaded = tiny_model("llama")
    _, found, played = one_step(loaded, Rollouts(Calls, by_length), tmp_path)
    total = 0
    for episode, advantage in zip(played, standardised([e["reward"] for e in played]), strict=True):
        scores = []
        for at in replies_of(episode):
            chat, said = episode["messages"][:at], episode["messages"][at]["content"]
            prompt = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
            for start, words in (("", ["go", "wait"]), ('go(side="', ["left", "right"])):
                if said.startswith(start):
                    tokens = torch.tensor([tokenizer.encode(prompt + start)])
                    logits = model(tokens, logits_to_keep=1).logits[0, -1] / TEMPERATURE
                    among = logits[tokenizer.convert_tokens_to_ids(words)].log_softmax(0)
                    scores.append(among[int(said.startswith(start + words[1]))])
        total = total + advantage * torch.stack(scores).mean() / 6
    require_gradient(found, total, model)


def test_the_gradient_in_tools_mode_is_of_the_models_calls_alone(tmp_path, monkeypatch):
    model, tokenizer = loaded = tiny_model("llama", "qwen2_5")
    tokenizer.response_template, scripts = qwen3_template, {}
    calls = ['{"name":"wait"}', '{"name":"go","arguments":{"side":"left"}}']

    def say(scores, temperature, top_p, rng):
        if not scripts.get(rng):
            scripts[rng] = tokenizer.encode(f"<tool_call>{rng.choice(calls)}</tool_call><|im_end|>")
        return scripts[rng].pop(0)

    monkeypatch.setattr("curiogym.agents.local.conversation.sample", say)
    rollouts = Rollouts(Calls, lambda episode: len(episode["turns"][0]["answer"]), mode="tools")
    _, found, played = one_step(loaded, rollouts, tmp_path, max_completion_length=40)
    tools, total = [Tool("go", side=Literal["left", "right"]).schema, Tool("wait").schema], 0
    for episode, advantage in zip(played, standardised([e["reward"] for e in played]), strict=True):
        assert episode["messages"][2]["role"] == "tool"
        chat = [
            {"role": m["role"], "content": m.get("written", m["content"])}
            for m in episode["messages"]
        ]
        scores = []
        for at in replies_of(episode):
            prompt = tokenizer.apply_chat_template(chat[:at], tools, add_generation_prompt=True)
            own = tokenizer.encode(chat[at]["content"] + "<|im_end|>")
            tokens = torch.tensor([prompt["input_ids"] + own[:-1]])
            logits = model(tokens, logits_to_keep=len(own)).logits[0] / TEMPERATURE
            scores.append(logits.log_softmax(-1)[range(len(own)), own])
        total = total + advantage * torch.cat(scores).mean() / 6
    require_gradient(found, total, model)


@pytest.mark.parametrize("template", [None, "qwen3"])
def test_the_gradient_of_every_sampled_token_even_where_history_is_rewritten(template, tmp_path):
    model, _ = loaded = tiny_model("qwen3", template)
    kwargs = {"chat_template_kwargs": {"enable_thinking": False}}
    rollouts = Rollouts({"social-chat": {"rounds": 1}}, by_length, mode="text", **kwargs)
    trainer, found, played = one_step(loaded, rollouts, tmp_path)
    earned, total = standardised([episode["reward"] for episode in played]), 0
    for (trajectory,), episode, advantage in zip(trainer.trajectories, played, earned, strict=True):
        scores = []
        for segment in trajectory.segments:
            own = np.flatnonzero(segment.sampled)
            logits = model(
                torch.tensor([segment.tokens]), logits_to_keep=torch.tensor(own - 1)
            ).logits[0]
            scores.append(
                (logits / TEMPERATURE).log_softmax(-1)[
                    range(len(own)), np.array(segment.tokens)[own]
                ]
            )
        assert len(torch.cat(scores)) == episode["usage"]["completion_tokens"] == 12
        assert not template or len(trajectory.segments) == 3
        total = total + advantage * torch.cat(scores).mean() / 6
    require_gradient(found, total, model)


def test_in_self_play_each_seat_learns_from_its_own_reward(even_labels, tmp_path):
    loaded = tiny_model("llama")
    entry = {"players": 2, "others": "self", "turns": 3}
    _, found, played = one_step(loaded, Rollouts({"observe-or-bet": entry}), tmp_path)
    seats, total = [played, [episode["seats"]["player_2"] for episode in played]], 0
    assert [side["reward"] for side in seats[0]] != [side["reward"] for side in seats[1]]
    for sides in seats:
        for side, advantage in zip(sides, standardised([s["reward"] for s in sides]), strict=True):
            total = (
                total + advantage * sum(chosen for chosen, _ in chosen_scores(loaded, side)) / 36
            )
    require_gradient(found, total, loaded[0])
    with pytest.raises(InputError, match="EpisodeTrainer"):
        one_step(loaded, Rollouts({"observe-or-bet": entry}), tmp_path, kind=GRPOTrainer)


def test_in_a_run_the_seat_of_self_has_each_subjects_own_agent(tmp_path):
    pennies = {f"{ROOT}/examples/pennies.py:Pennies": {"rival": "self"}}
    results = play(tmp_path, pennies, ["first", "last"])
    served = {n: lambda turn, n=n: Reply(turn.choices[0], served={"model": n}) for n in "ab"}
    assert not play(tmp_path / "served", pennies, served).cautions
    for episode in episodes(tmp_path).values():
        assert episode["turns"] == episode["seats"]["rival"]["turns"]
    assert [group.agent for group in results.groups][2:] == [
        f"{n} as rival with {n}" for n in ("first", "last")
    ]


@pytest.mark.parametrize("changes", [{"beta": 0.5}, {"num_iterations": 2, "max_steps": 2}])
def test_trls_options_that_score_a_batch_twice_still_work(changes, even_labels, tmp_path):
    loaded = tiny_model("llama")
    loaded[0].save_pretrained(tmp_path / "model")  # TRL loads its reference from the model's folder
    loaded[0].config._name_or_path = str(tmp_path / "model")
    _, plain, _ = one_step(loaded, Rollouts(Labels), tmp_path, learning_rate=1e-5)
    _, found, _ = one_step(loaded, Rollouts(Labels), tmp_path, learning_rate=1e-5, **changes)
    # At the start the KL term has no gradient, and a second small step repeats the first.
    assert (found - plain * changes.get("max_steps", 1)).norm() < 0.1 * plain.norm()


def test_a_tree_that_differs_from_trls_scores_is_not_used(
    even_labels, tmp_path, monkeypatch, caplog
):
    loaded = tiny_model("llama")
    _, expected, _ = one_step(loaded, Rollouts(Labels), tmp_path)
    assert not [record for record in caplog.records if "as a tree" in record.message]
    monkeypatch.setattr(
        tree.Tree, "mask", lambda own: torch.ones(2 * [len(own.tokens)]).tril().bool()
    )
    with caplog.at_level(logging.WARNING):
        _, found, _ = one_step(loaded, Rollouts(Labels), tmp_path)
    assert "Reading episodes as a tree is off" in caplog.text
    assert (found - expected).norm() < 1e-3 * expected.norm()


def test_the_window_of_gemma_3s_multimodal_wrapper_is_heeded(even_labels, tmp_path):
    from transformers import AutoModelForCausalLM, Gemma3Config

    text, tokenizer = tiny_model("gemma3_text")
    vision = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    config = Gemma3Config(text_config=text.config.to_dict(), vision_config=vision)
    loaded = AutoModelForCausalLM.from_config(config).eval(), tokenizer
    assert loaded[0].config.model_type == "gemma3" and not hasattr(
        loaded[0].config, "sliding_window"
    )
    _, found, played = one_step(loaded, Rollouts(Labels), tmp_path)
    pairs = zip(played, standardised([episode["reward"] for episode in played]), strict=True)
    total = sum(a * chosen / 18 for e, a in pairs for chosen, _ in chosen_scores(loaded, e))
    require_gradient(found, total, loaded[0])


def test_a_further_reward_function_is_refused_since_it_would_train_nothing(tmp_path):
    (model, tokenizer), rollouts = tiny_model("llama"), Rollouts(Labels)
    rewards, args = [rollouts.reward, by_length], GRPOConfig(tmp_path, use_cpu=True, bf16=False)
    with pytest.raises(InputError, match="only from the episodes' rewards"):
        trainers.EpisodeTrainer(
            model, rewards, args, rollouts.dataset(1), processing_class=tokenizer
        )


def test_trees_stay_bounded_and_read_shared_tokens_once():
    rng = np.random.default_rng(0)
    starts = [rng.integers(999, size=300).tolist() for _ in range(20)]
    contexts = [start + rng.integers(999, size=50).tolist() for start in starts for _ in range(8)]
    trees = list(tree.grow([tree.Query(own, [(350, 1)]) for own in contexts], np.inf))
    assert max(len(own.tokens) for own in trees) <= tree.MAX_NODES
    assert sum(len(own.tokens) for own in trees) < 1.4 * 20 * (300 + 8 * 50)
    assert sorted(slot for own in trees for slot in own.slots) == list(range(160))


def test_a_turns_advantage_comes_from_what_is_still_to_come():
    rewards, groups = [[0, 2, 2], [3, 0], [3, 1, 0], [9], [9]], "aaabb"
    assert advantages(rewards, groups, "turn", "none") == [
        approx([1 / 3, 7 / 3, 1]),
        approx([-2 / 3, -5 / 3]),
        approx([1 / 3, -2 / 3, -1]),
        [0],
        [0],
    ]
    assert advantages(rewards, groups, "episode", "none")[1] == approx([-2 / 3] * 2)


@pytest.mark.parametrize("credit", ["episode", "turn"])
def test_shuffled_advantages_say_nothing_of_the_rewards(credit):
    rng = np.random.default_rng(0)
    rewards = rng.normal(size=(2000, 3))
    true, shuffled = (
        np.array(advantages(rewards, np.arange(2000) // 8, credit, "group", lot))
        for lot in (None, rng)
    )
    for turn in range(3):
        assert abs(np.corrcoef(true[:, turn], shuffled[:, turn])[0, 1]) < 0.07
        assert shuffled[:, turn].std() == approx(true[:, turn].std(), rel=0.01)
