"""The questionnaire, put to each layer of a local model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from curiogym.agents.hf import LocalAgent
from curiogym.envs.core.game import Game
from curiogym.envs.questionnaire.study import Questionnaire
from curiogym.errors import InputError
from curiogym.sims.episode import opening
from curiogym.sims.plan import Cell


def read_layers(cells: Sequence[Cell]) -> tuple[list[dict[str, Any]], int]:
    """A row for each persona, item and layer, with its keyed rating; and the scale's length."""
    agents = [cell.agent.made for cell in cells if isinstance(cell.agent.made, LocalAgent)]
    study = cells[0].study.made
    if len(agents) < len(cells) or len({agent.model for agent in agents}) > 1:
        raise InputError("the lens reads one local model: give --agent hf:MODEL")
    if not isinstance(study, Questionnaire) or study.context != "fresh":
        raise InputError("the lens asks each item of the questionnaire in a fresh context")
    if any(
        cell.study is not cells[0].study or set(cell.agent.factors) != {"persona"} for cell in cells
    ):
        raise InputError("the lens sweeps only the persona")

    from curiogym.agents.local.engine import Engine
    from curiogym.agents.local.lens import label_log_probabilities
    from curiogym.agents.local.loading import load
    from curiogym.agents.local.template import ChatTemplate

    engine = Engine(*(agents[0].loaded or load(agents[0])))
    labels, rows = np.array([int(label) for label in study.choices]), []
    for agent in agents:
        rng = np.random.default_rng(0)
        turns = [Game(study, task, 0).turn(rng) for task in range(cells[0].tasks)]
        for turn in turns:
            turn.messages[:0] = opening(agent.system_prompt())
        at_once = _answering_at_once(agent)
        adaptations = "; ".join(ChatTemplate(engine, at_once).prompt_changes)
        with engine.evaluating():
            logs = label_log_probabilities(engine, at_once, turns)
        for index, (item, layers) in enumerate(zip(study.form, logs.astype(float), strict=False)):
            ratings = softmax(layers, axis=1) @ (
                len(labels) + 1 - labels if item.reversed else labels
            )
            rows += [
                {"persona": agent.persona, "subscale": item.subscale, "item": index, "layer": layer}
                | {"rating": rating, "label_mass": mass, "adaptations": adaptations}
                for layer, (rating, mass) in enumerate(
                    zip(ratings, np.exp(layers).sum(axis=1), strict=True), 1
                )
            ]
    return rows, len(labels)


def _answering_at_once(agent: LocalAgent) -> LocalAgent:
    """The lens reads one pass, so any reasoning block is closed before the label."""
    if agent.thinking:
        raise InputError("the lens reads an answer given at once; switch thinking off")
    kwargs = agent.chat_template_kwargs | {"enable_thinking": False}
    return agent.model_copy(update={"mode": "choice", "chat_template_kwargs": kwargs})
