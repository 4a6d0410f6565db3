"""Examples a second in distillation, beside TRL's `SFTTrainer` on the same chats."""

import statistics
import tempfile
import time

from benchmarks import Figure, in_a_new_process, spread

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS, EPISODES, ROUNDS = 3, 8, 3  # the first step warms up, and is not timed


def episodes_a_second(is_ours, settings=None):
    """TRL's trainer has the `settings`, beside our defaults for SFT."""
    import numpy as np
    import torch
    from datasets import Dataset, disable_progress_bars
    from peft import LoraConfig, get_peft_model
    from trl import SFTConfig, SFTTrainer

    from curiogym.agents.base import opening
    from curiogym.agents.local.loading import has_fast_bfloat16, load
    from curiogym.envs.core.game import Game
    from curiogym.training.config import DEFAULT_LORA, resolve_training
    from curiogym.training.distill import DistillTrainer, distill_arguments
    from curiogym.training.pipeline import rollouts_of
    from curiogym.training.sft import examples_of
    from curiogym.training.trl_settings import switch_telemetry_off, train, trainer_defaults

    def chat(name, task, seed):
        game = Game(study := rollouts.forms[name].drawn(seed)[0], task, seed)
        while not game.over:
            turn = game.turn(numbers)
            game.step(turn.prefix + study.curious(turn))
        return {"messages": opening(agent.system_prompt()) + game.seats["subject"].messages}

    switch_telemetry_off()
    disable_progress_bars()
    with tempfile.TemporaryDirectory() as out:
        config = {"agent": {"model": f"hf:{MODEL}", "mode": "choice"}, "studies": "inquiry"}
        config["distill"] = {"steps": STEPS, "episodes": EPISODES, "args": {"save_strategy": "no"}}
        config, cpu = resolve_training(config, out=out), torch.device("cpu")
        agent, rollouts, numbers = config.player, rollouts_of(config), np.random.default_rng(0)
        model, tokenizer = load(agent)
        model = get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", **DEFAULT_LORA))
        defaults = trainer_defaults(cpu, has_fast_bfloat16(cpu), [])
        if is_ours:
            args = distill_arguments(config, config.distill, rollouts, defaults, 1)
            trainer = DistillTrainer(model, tokenizer, args, config.distill, rollouts, agent)
        else:
            groups = rollouts.groups(STEPS * EPISODES, 0, EPISODES, in_pairs=True)
            rows = [row for own in groups for row in examples_of(chat(*own), tokenizer, agent)]
            given = defaults | (settings or {}) | {"save_strategy": "no", "logging_steps": 1}
            given["gradient_accumulation_steps"] = EPISODES // given["per_device_train_batch_size"]
            args = SFTConfig(out, max_steps=STEPS, train_sampling_strategy="sequential", **given)
            data = Dataset.from_list(rows)
            trainer = SFTTrainer(model, args, train_dataset=data, processing_class=tokenizer)
        ends = []
        train(trainer, lambda state: ends.append(time.perf_counter()))
    return (STEPS - 1) * EPISODES / (ends[-1] - ends[0])


def figures():
    tuned = {"activation_checkpointing": False, "per_device_train_batch_size": 2}
    rounds = [
        [in_a_new_process(episodes_a_second, *own) for own in ([True], [False], [False, tuned])]
        for _ in range(ROUNDS)
    ]
    ours, stock, best = zip(*rounds, strict=True)
    ratios, to_tuned = ([a / b for a, b in zip(ours, own, strict=True)] for own in (stock, best))
    detail = (
        f"{spread(ratios, 2)}: {spread(ours, 2)} and {spread(stock, 2)} episodes a second. Against "
        f"it with no checkpointing and batches of 2, {spread(to_tuned, 2)}"
    )
    yield Figure("distillation, against TRL's SFTTrainer", detail, statistics.median(ratios), 2)
