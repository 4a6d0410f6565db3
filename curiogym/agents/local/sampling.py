"""Drawing from a distribution with the episode's own generator, whatever else is in the batch."""

import numpy as np
import torch


def sample(
    log_probabilities: torch.Tensor, temperature: float, top_p: float, rng: np.random.Generator
) -> int:
    """An index, by temperature and nucleus sampling. The input need not be normalised."""
    if temperature == 0:
        return int(log_probabilities.argmax())
    probabilities = (log_probabilities / temperature).softmax(dim=-1).cpu().double()
    if top_p < 1:
        ranked, order = probabilities.sort(descending=True)
        probabilities[order[ranked.cumsum(0) - ranked >= top_p]] = 0
    cumulative = probabilities.cumsum(0)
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
