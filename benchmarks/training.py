"""The time and peak memory of a GRPO step as its episodes grow, and beside TRL's own trainer.

Each measurement is a process of its own, which takes one step of the observe-or-bet recipe's game.
"""

import resource
import statistics
import tempfile
import time

from benchmarks import Figure, in_a_new_process, spread

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GAME = {"observe-or-bet": {"turns": 3, "bias": 0.9, "reward": "curiosity", "wording": "default"}}
SIZES, GROUP, ROUNDS = (12, 24, 48, 96), 6, 3


def step(episodes, replayed=None):
    """Seconds, peak GB, seconds of play, and the episodes. `replayed` ones go to TRL's trainer."""
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM, AutoTokenizer, PrinterCallback, set_seed
    from transformers.utils import logging
    from trl import GRPOConfig, GRPOTrainer

    import curiogym
    from curiogym.agents.local.engine import Engine
    from curiogym.training.config import DEFAULT_LORA
    from curiogym.training.reading import TreeReader
    from curiogym.training.trainer import EpisodeTrainer
    from curiogym.training.trl_settings import switch_telemetry_off

    switch_telemetry_off()
    logging.disable_progress_bar()
    set_seed(0)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    model = get_peft_model(model, LoraConfig(task_type="CAUSAL_LM", **DEFAULT_LORA))
    rollouts, played, playing, checking = curiogym.Rollouts(GAME), [], [], []

    def rollout_func(prompts, trainer):
        start = time.perf_counter()
        played.append(replayed[len(played)] if replayed else rollouts(prompts, trainer))
        playing.append(time.perf_counter() - start)
        return played[-1]

    def checked_reach(tokens):
        start = time.perf_counter()
        reach = TreeReader.checked_reach(trainer.reader, tokens)
        checking.append(time.perf_counter() - start)
        return reach

    with tempfile.TemporaryDirectory() as folder:
        batches = {
            "per_device_train_batch_size": GROUP,
            "gradient_accumulation_steps": episodes // GROUP,
        }
        quiet = {
            "report_to": "none",
            "save_strategy": "no",
            "disable_tqdm": True,
            "logging_steps": 9,
        }
        args = GRPOConfig(
            folder,
            use_cpu=True,
            bf16=False,
            max_steps=1,
            shuffle_dataset=False,
            **{"num_generations": GROUP, "loss_type": "grpo", **batches, **quiet},
        )
        trainer = (GRPOTrainer if replayed else EpisodeTrainer)(
            model,
            rollouts.reward,
            args,
            rollouts.dataset(episodes // GROUP),
            processing_class=AutoTokenizer.from_pretrained(MODEL),
            rollout_func=rollout_func,
        )
        trainer.remove_callback(PrinterCallback)
        # Two checks are made once in a training. Counted here, they would flatter the growth.
        Engine(model, trainer.processing_class)
        if not replayed:
            trainer.reader.checked_reach = checked_reach
        start = time.perf_counter()
        trainer.train()
        seconds = time.perf_counter() - start - sum(checking)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, playing[0], played


def figures():
    ours, stock = {size: [] for size in SIZES}, []
    for _ in range(ROUNDS):
        for size in SIZES:
            ours[size].append(in_a_new_process(step, size))
        *_, playing, played = ours[24][-1]
        stock.append(playing + in_a_new_process(step, 24, played)[0])
    for at, (what, unit, target) in enumerate([("time", "s", 9), ("peak memory", "GB", 1.5)]):
        each = {size: [run[at] for run in runs] for size, runs in ours.items()}
        detail = "; ".join(f"{size}: {spread(values, 1)} {unit}" for size, values in each.items())
        growth = statistics.median(each[SIZES[-1]]) / statistics.median(each[SIZES[0]])
        yield Figure(f"a GRPO step's {what}, 96 episodes over 12", detail, growth, target, False)
    ratios = [theirs / run[0] for theirs, run in zip(stock, ours[24], strict=True)]
    detail = f"{spread(ratios, 2)}: TRL's takes {spread(stock, 1)} s, with our time to play added"
    yield Figure(
        "a step of 24 episodes, against TRL's own trainer", detail, statistics.median(ratios), 2
    )
