"""Drawing from a distribution with the episode's own generator, whatever else is in the batch."""

import numpy as np
import torch

FIRST_RANKED = 64


def sample(
    log_probabilities: torch.Tensor, temperature: float, top_p: float, rng: np.random.Generator
) -> int:
    """An index, by temperature and nucleus sampling. The input need not be normalised."""
    if temperature == 0:
        return int(log_probabilities.argmax())
    probabilities = (log_probabilities / temperature).softmax(dim=-1)
    if top_p == 1:
        return _drawn(probabilities, rng)
    kept = _nucleus(probabilities, top_p).sort().values
    return int(kept[_drawn(probabilities[kept], rng)])


def _nucleus(probabilities: torch.Tensor, top_p: float) -> torch.Tensor:
    """The likeliest indices that reach `top_p`. It ranks as few as it can, on their device."""
    count = FIRST_RANKED
    while True:
        ranked, order = probabilities.topk(min(count, len(probabilities)))
        cumulative = ranked.cumsum(0)
        if cumulative[-1] >= top_p or count >= len(probabilities):
            return order[cumulative - ranked < top_p]
        count *= 16


def _drawn(probabilities: torch.Tensor, rng: np.random.Generator) -> int:
    cumulative = probabilities.cpu().double().cumsum(0)
    return int(torch.searchsorted(cumulative, rng.random() * cumulative[-1], right=True))


def label_log_probabilities(paths: list[list[int]], of_paths: torch.Tensor) -> torch.Tensor:
    """Each label's, from that of its tokens. "1" starts "10" too, and is not credited with it."""
    labels = list(of_paths)
    for short in sorted(range(len(paths)), key=lambda index: -len(paths[index])):
        start = paths[short]
        longer = [
            n for n, path in enumerate(paths) if path != start and path[: len(start)] == start
        ]
        if longer:
            taken = sum((labels[n] - labels[short]).exp() for n in longer)
            labels[short] = labels[short] + torch.clamp(1 - taken, min=1e-30).log()  # type: ignore[call-overload]
    return torch.stack(labels)
