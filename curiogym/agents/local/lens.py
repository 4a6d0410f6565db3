"""The logit lens: what each layer would answer, if the model's output were read off there."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch

from curiogym.agents.local.conversation import Conversation
from curiogym.agents.local.engine import Engine
from curiogym.agents.local.options import LocalOptions
from curiogym.agents.local.passes import (
    Cache,
    Work,
    last_positions,
    packed_pass,
    shared_length,
    whole_pass,
)
from curiogym.envs.core.turn import Turn
from curiogym.errors import InputError

PROMPTS_A_PASS = 12


def label_log_probabilities(engine: Engine, agent: LocalOptions, turns: Sequence[Turn]) -> Any:
    """An array of turns by layers by labels, each label's share of the whole vocabulary.

    A layer's output goes through the model's final norm and head (nostalgebraist 2020).
    """
    asked = [Conversation(engine, agent, Cache()).ask(turn) for turn in turns]
    if any(len(path) > 1 for _, paths in asked for path in paths):
        raise InputError(f"the lens needs labels of one token each, which {agent.model} lacks")
    prompts = [segment.tokens for segment, _ in asked]
    opening, rows = Cache(), []
    with torch.no_grad():
        shared = min(shared_length(prompts[0], prompt[:-1]) for prompt in prompts)
        if engine.packs and shared:
            packed_pass(engine.model, [(opening, prompts[0][:shared])])
        size = PROMPTS_A_PASS if engine.packs else 1
        for start in range(0, len(prompts), size):
            work = [
                (Cache(), prompt[len(opening.tokens) :]) for prompt in prompts[start : start + size]
            ]
            for cache, _ in work:
                cache.copy_from(opening, len(opening.tokens))
            for layers, (_, paths) in zip(_read(engine, agent, work), asked[start:], strict=False):
                rows.append(layers[:, [path[0] for path in paths]].cpu().numpy())
    return np.stack(rows)


def _read(engine: Engine, agent: LocalOptions, work: Work) -> torch.Tensor:
    """Log-probabilities after each prompt, as prompts by layers by vocabulary."""
    model, decoder = engine.model, engine.model.get_decoder()
    unsupported = InputError(f"the lens cannot read {agent.model}: it knows Llama, Qwen and Gemma")
    if not (hasattr(decoder, "layers") and hasattr(decoder, "norm")):
        raise unsupported
    ends = last_positions(work)
    states = []

    def keep(module: Any, inputs: Any, output: Any) -> None:
        states.append((output[0] if isinstance(output, tuple) else output)[0, ends])

    with ExitStack() as hooks:
        for layer in decoder.layers:
            hooks.enter_context(layer.register_forward_hook(keep))
        real = (packed_pass if engine.packs else whole_pass)(model, work).float()
    stacked = torch.stack([state.to(states[-1].device) for state in states], dim=1)
    logits = model.get_output_embeddings()(decoder.norm(stacked)).to(real.device)
    if cap := getattr(model.config.get_text_config(), "final_logit_softcapping", None):
        logits = torch.tanh(logits / cap) * cap
    # Any further step between a model's last layer and its output would make every layer wrong.
    rounding = max(4 * torch.finfo(model.dtype).eps, 1e-4) * float(real.abs().max())
    if not torch.allclose(logits[:, -1].float(), real, atol=rounding, rtol=0):
        raise unsupported
    result: torch.Tensor = logits.float().log_softmax(dim=-1)
    return result
