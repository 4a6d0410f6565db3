"""Distillation, against a plain reference that shares none of its code."""

import copy
import json
import re

import numpy as np
import pandas as pd
import pytest
import torch
from pytest import approx
from safetensors.torch import load_file
from support import episodes
from support.models import SMOL, tiny_model

import curiogym
from curiogym import Ask, InputError, Measure, Reward, Study, Trial
from curiogym.agents.hf import LocalAgent
from curiogym.envs.core.game import Game
from curiogym.envs.core.registry import make_study
from curiogym.training.advantages import advantages
from curiogym.training.config import resolve_training
from curiogym.training.distill import DistillTrainer, distill_arguments
from curiogym.training.lessons import Teacher
from curiogym.training.pipeline import rollouts_of
from curiogym.training.trl_settings import switch_telemetry_off, trainer_defaults
from curiogym.training.values import Moves

VALUES = [
    {"1": 0, "10": 2, "ultramarine": 2, "red": 1},
    {"1": 3, "10": 0, "ultramarine": 0, "red": 1},
]


class Valued(Study):
    """Two labels tie in the first turn, and one is best in the second."""

    def play(self, task, rng):
        for number, values in enumerate(VALUES):
            text = f"Question {number}, {rng.integers(99)}: which?"
            answer = yield Ask(text, self.listed(values), "Answer: ", {"number": number})
            yield Reward(payoff=values.get(answer, 0))
            yield Trial(earned=values.get(answer))

    def action_values(self, turn):
        return VALUES[turn.state["number"]]

    def measures(self):
        return [Measure(name="earned", column="earned", bounds=(0, 3), primary=True, chance=1.125)]


class Twins(Valued):
    """The second task has the turns in the other order."""

    def task_count(self):
        return 2

    def play(self, task, rng):
        for number in (task, 1 - task):
            text = f"Question {number}, {rng.integers(99)}: which?"
            yield Ask(text, self.listed(VALUES[number]), "Answer: ", {"number": number})
            yield Trial(earned=0)


def config_of(model, studies=Valued, mode="choice", **others):
    agent = {"model": model, "mode": mode, "system": "Play.", "max_tokens": 4}
    return {"agent": agent, "studies": studies, "evaluation": None} | others


@pytest.mark.parametrize("mode", ["choice", "text"])
@pytest.mark.parametrize(("at_once", "contrast"), [(1, 0), (4, 0), (2, 0.75)])
def test_a_step_has_the_gradient_of_a_plain_reference(mode, at_once, contrast, tmp_path):
    switch_telemetry_off()
    args = {"optim": "sgd", "learning_rate": 1, "max_grad_norm": 0, "lr_scheduler_type": "constant"}
    args |= {"per_device_train_batch_size": at_once, "save_strategy": "no"}
    distill = {"steps": 1, "episodes": 4, "contrast": contrast, "args": args}
    config = resolve_training(config_of("hf:_", Twins, mode=mode, distill=distill), out=tmp_path)
    (model, tokenizer), rollouts = tiny_model("llama"), rollouts_of(config)
    plain, defaults = copy.deepcopy(model), trainer_defaults(torch.device("cpu"), False, [])
    settings = distill_arguments(config, config.distill, rollouts, defaults, 1)
    DistillTrainer(model, tokenizer, settings, config.distill, rollouts, config.player).train()

    def chances(prompt):
        start, found = len(tokenizer.encode(prompt + "Answer:" * (mode == "choice"))), {}
        for label in VALUES[0]:
            ids = tokenizer.encode(f"{prompt}Answer: {label}" + "<|im_end|>" * (mode == "text"))
            scores = plain(torch.tensor([ids])).logits[0].double().log_softmax(-1)
            found[label] = sum(scores[at - 1, ids[at]] for at in range(start, len(ids))).exp()
        if mode == "choice":  # "10" starts as "1" does, and only labels can be drawn
            found["1"] = found["1"] - found["10"]
            found = {label: own / sum(found.values()) for label, own in found.items()}
        return found

    loss, odds = 0, []
    for name, task, seed in rollouts.groups(4, 0, 4, in_pairs=True):
        game = Game(rollouts.forms[name].drawn(seed)[0], task, seed)
        rng, turns = np.random.default_rng([seed, task]), []
        for best in [["10", "ultramarine"], ["1"]][:: 1 - 2 * task]:
            chat = [{"role": "system", "content": "Play."}, *game.seats["subject"].messages]
            prompt = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
            turns.append(p := chances(prompt))
            loss -= (1 - contrast) * sum(p[label].log() for label in best) / len(best) / 4
            game.step(f"Answer: {best[rng.integers(len(best))]}")
        odds.append((turns[0]["10"] + turns[0]["ultramarine"]) / turns[0]["1"])
    for first, second in (odds[:2], odds[2:]):
        loss -= contrast * (first / (first + second)).log() / 2
    loss.backward()
    for (name, before), after in zip(plain.named_parameters(), model.parameters(), strict=True):
        assert before.grad.abs().max() > 0, name
        torch.testing.assert_close(before - after, before.grad, atol=2e-4, rtol=1e-3)


def test_the_contrast_ends_after_its_steps(tmp_path):
    def losses(**contrast):
        args = {"learning_rate": 0, "save_strategy": "no"}
        distill = {"steps": 2, "episodes": 2, "args": args} | contrast
        config = resolve_training(config_of("hf:_", Twins, distill=distill), out=tmp_path)
        rollouts, defaults = rollouts_of(config), trainer_defaults(torch.device("cpu"), False, [])
        settings = distill_arguments(config, config.distill, rollouts, defaults, 1)
        trainer = DistillTrainer(
            *tiny_model("llama"), settings, config.distill, rollouts, config.player
        )
        trainer.train()
        return [own["loss"] for own in trainer.state.log_history[:2]]

    switch_telemetry_off()
    always, never = losses(contrast=0.75), losses()
    assert abs(always[0] - never[0]) > 0.1 < abs(always[1] - never[1])
    assert losses(contrast=0.75, contrast_steps=1) == pytest.approx([always[0], never[1]])


@pytest.mark.parametrize(
    ("mode", "template", "options", "written"),
    [
        ("choice", None, {"asking": "tools"}, r"[a-z_]+\(.*\)"),
        (
            "choice",
            None,
            {"asking": "unprompted"},
            r"Which \w+ should I use\?<\|im_end\|>|\w+\(.*\)(<\|im_end\|>)?",
        ),
        (
            "tools",
            "qwen2_5",
            {"asking": "tools"},
            r'<tool_call>\n\{"name": "\w+", .*\n</tool_call><\|im_end\|>',
        ),
        (
            "tools",
            "qwen2_5",
            {},
            r'<tool_call>\n\{"name": "answer", "arguments": \{"label": .*<\|im_end\|>',
        ),
        ("text", "qwen2_5", {}, r"Answer: \w+<\|im_end\|>"),
    ],
)
def test_the_teacher_writes_a_move_as_the_model_would_in_its_mode(mode, template, options, written):
    model, tokenizer = tiny_model("llama", template)
    teacher = Teacher(model, tokenizer, LocalAgent(model="hf:_", mode=mode), shuffles=False)
    study = make_study("inquiry", options)
    lessons = [lesson for task in range(8) for lesson in teacher.play(study, task, 0)]
    assert len(lessons) == 12  # one twin of each pair consults first
    for query in (query for lesson in lessons for query in lesson.queries.values()):
        text = tokenizer.decode([token for _, token in query.scored])
        assert re.fullmatch(written, text, re.DOTALL), text


@pytest.mark.parametrize("shuffles", [False, True])
def test_the_real_model_learns_the_best_moves_unless_they_are_shuffled(shuffles, tmp_path):
    distill = {"steps": 12, "episodes": 2, "shuffle_targets": shuffles}
    distill["args"] = {"learning_rate": 3e-3, "lr_scheduler_type": "constant", "save_steps": 99}
    lora = {"layers_pattern": "layers", "layers_to_transform": [*range(22, 30)]}
    lora["target_modules"] = ["v_proj", "o_proj", "up_proj", "down_proj"]
    config = config_of(f"hf:{SMOL}", distill=distill, lora=lora)
    config["evaluation"] = {"repeats": 3, "before": False}
    curiogym.train(config, out=tmp_path, quiet=True)
    turns = [
        [t["label_probabilities"] for t in own["turns"]] for own in episodes(tmp_path).values()
    ]
    first = np.mean([(own["10"] + own["ultramarine"]) / sum(own.values()) for own, _ in turns])
    second = np.mean([own["1"] / sum(own.values()) for _, own in turns])
    assert (first > 0.85 and second > 0.5) == (not shuffles)


def test_the_model_can_play_its_own_episodes_and_training_resumes(tiny, tmp_path):
    class Cut(Valued):
        def action_values(self, turn):
            calls.append(1)
            if len(calls) == stop:
                raise KeyboardInterrupt
            return super().action_values(turn)

    distill = {"steps": 4, "episodes": 4, "own_share": 0.5}
    distill["args"] = {"save_steps": 2, "learning_rate": 0.01}
    config, calls, stop = config_of(tiny, Cut, distill=distill), [], None
    curiogym.train(config, out=tmp_path / "calm", quiet=True)
    calls, stop = [], 22
    with pytest.raises(KeyboardInterrupt):
        curiogym.train(config, out=tmp_path / "cut", quiet=True)
    curiogym.train(config, out=tmp_path / "cut", quiet=True)
    calm, cut = (load_file(tmp_path / own / "adapter_model.safetensors") for own in ("calm", "cut"))
    torch.testing.assert_close(calm, cut)
    assert list(pd.read_csv(tmp_path / "cut" / "loss_curve.csv")["step"]) == [1, 2, 3, 4]
    own = map(json.loads, (tmp_path / "cut" / "rollouts.jsonl").read_text().splitlines())
    assert any(rollout["reward"] < 5 for rollout in own)  # the teacher always earns 5


def test_exact_credit_gives_each_move_its_own_advantage_whatever_luck_followed():
    study = Valued()
    turns = [Game(study, 0, 0).turn(None) for _ in range(2)]
    turns[1].state["number"] = 1
    played = [["10", "red"], ["1", "1"], [None, "1"]]
    exact = [Moves(study, turns, answers, [9, -9]).advantages() for answers in played]
    assert exact == [[0, -2], [-2, 0], [-3, 0]]
    found = advantages(exact, [0] * 3, "exact", "none")
    assert np.array(found) == approx(np.array([[5, -4], [-1, 2], [-4, 2]]) / 3)


def test_grpo_follows_distillation_with_exact_credit(tiny, tmp_path):
    grpo = {"steps": 2, "groups": 1, "credit": "exact"}
    config = config_of(tiny, {"inquiry": {}}, distill={"steps": 2, "episodes": 2}, grpo=grpo)
    curiogym.train(config, out=tmp_path, quiet=True)
    assert len(pd.read_csv(tmp_path / "reward_curve.csv")) == 2
    assert list(curiogym.dry_train(config, out=tmp_path)["episodes"]) == [4, 8]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"studies": "submarine"}, "submarine has none"),
        ({"studies": {"observe-or-bet": {"players": 2}}}, "only with players: 1"),
        ({"distill": {"steps": 1, "episodes": 3}}, "multiple of 2"),
        ({"distill": {"steps": 1, "args": {"packing": True}}}, "packing would be ignored"),
        (
            {"distill": {"steps": 1, "contrast": 0.5, "args": {"per_device_train_batch_size": 1}}},
            "even batch",
        ),
        ({"distill": {"steps": 2, "contrast_steps": 1}}, "needs a distill.contrast"),
        ({"distill": None, "studies": "submarine", "grpo": {"credit": "exact"}}, "has none"),
    ],
)
def test_a_mistake_is_named_before_any_model_loads(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        curiogym.dry_train(config_of("hf:none", distill={"steps": 1}) | changes, out=tmp_path)
