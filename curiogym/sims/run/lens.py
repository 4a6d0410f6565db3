"""A study of one rating an episode, put to each layer of a local model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from curiogym.agents.base import opening
from curiogym.agents.hf import LocalAgent
from curiogym.envs.core.game import Game
from curiogym.envs.core.study import SUBJECT, Study
from curiogym.errors import InputError
from curiogym.sims.config.plan import Cell


def read_layers(cells: Sequence[Cell]) -> tuple[list[dict[str, Any]], int]:
    """A row for each persona, item and layer, with its keyed rating; and the scale's length."""
    agents = [cell.agent.made for cell in cells if isinstance(cell.agent.made, LocalAgent)]
    study = cells[0].study.made
    if len(agents) < len(cells) or len({agent.model for agent in agents}) > 1:
        raise InputError("the lens reads one local model: give `agent=` as hf:MODEL")
    items = [_scoring(study, task) for task in range(cells[0].tasks)]
    if any(
        cell.study is not cells[0].study or set(cell.agent.factors) != {"persona"} for cell in cells
    ):
        raise InputError("the lens sweeps only the persona")

    from curiogym.agents.local.engine import Engine
    from curiogym.agents.local.lens import label_log_probabilities
    from curiogym.agents.local.loading import load
    from curiogym.agents.local.template import ChatTemplate

    engine = Engine(*(agents[0].loaded or load(agents[0])))
    rows = []
    for agent in agents:
        rng = np.random.default_rng(0)
        turns = [Game(study, task, 0).turn(rng) for task in range(cells[0].tasks)]
        for turn in turns:
            turn.messages[:0] = opening(agent.system_prompt())
        at_once = _answering_at_once(agent)
        adaptations = "; ".join(ChatTemplate(engine, at_once).prompt_changes)
        with engine.evaluating():
            logs = label_log_probabilities(engine, at_once, turns)
        for index, ((subscale, scores), layers) in enumerate(
            zip(items, logs.astype(float), strict=True)
        ):
            ratings, masses = softmax(layers, axis=1) @ scores, np.exp(layers).sum(axis=1)
            rows += [
                {"persona": agent.persona, "subscale": subscale, "item": index, "layer": layer}
                | {"rating": rating, "label_mass": mass, "adaptations": adaptations}
                for layer, (rating, mass) in enumerate(zip(ratings, masses, strict=True), 1)
            ]
    return rows, len(items[0][1])


def _scoring(study: Study, task: int) -> tuple[str, list[float]]:
    """The first measure that counts a task's trial, and what each of its labels would score."""
    trials = []
    for label in Game(study, task, 0).waiting[SUBJECT].choices:
        game = Game(study, task, 0)
        trials.append(game.step(label).trials.get(SUBJECT, {}))
        if not game.over:
            raise InputError(f"the lens asks each item of the {study.name} in a fresh context")
    measure = next(m for m in study.measures() if m.where.items() <= trials[0].items())
    return measure.name, [trial[measure.column] for trial in trials]


def _answering_at_once(agent: LocalAgent) -> LocalAgent:
    """The lens reads one pass, so any reasoning block is closed before the label."""
    if agent.thinking:
        raise InputError("the lens reads an answer given at once; switch thinking off")
    kwargs = agent.chat_template_kwargs | {"enable_thinking": False}
    return agent.model_copy(update={"mode": "choice", "chat_template_kwargs": kwargs})
