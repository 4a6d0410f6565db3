"""A `GRPOTrainer` for whole episodes. TRL keeps the loop, the loss and the checkpoints."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from torch.nn.utils.rnn import pad_sequence
from trl import GRPOTrainer
from trl.trainer.utils import use_adapter

from curiogym.errors import InputError
from curiogym.sims.config.plan import digest
from curiogym.training.actions import Action, ActionScores, actions_of, queries_for, scores_of
from curiogym.training.advantages import advantages
from curiogym.training.config import Objective
from curiogym.training.reading import TreeReader
from curiogym.training.rollouts import Rollouts, Trajectory


class EpisodeTrainer(GRPOTrainer):  # type: ignore[misc]
    """Trains on every action of every seat that the model holds. `rollout_func` is a `Rollouts`.

    Advantages come from the episodes' own rewards, so `reward_funcs` is `Rollouts.reward` alone.

    Args:
        objective: the `credit`, `label_bonus` and `shuffle_rewards` of a config's `grpo`.
    """

    def __init__(self, *args: Any, objective: Any = None, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.reward_funcs != [Rollouts.reward]:
            raise InputError(
                "EpisodeTrainer learns only from the episodes' rewards: give it "
                "reward_funcs=rollouts.reward, and your own as Rollouts(reward=...)"
            )
        self.objective = Objective.model_validate(objective or {})
        self.trajectories: list[list[Trajectory]] = []  # of each episode; `Rollouts` sets them
        self._batches: dict[bool, list[dict[str, Any]]] = {}  # for training, and for evaluation
        self.reader = TreeReader(self, self.temperature, self.aux_loss_enabled)
        self._scores: ActionScores | None = None
        self._aux_loss: torch.Tensor | None = None

    def _prepare_inputs(self, generation_batch: Any) -> dict[str, Any]:
        """TRL says when to play. It would then shuffle the episodes, which parts their groups."""
        super()._prepare_inputs(generation_batch)
        batches = self._batches[self.model.training]
        return batches[int(self._step) % len(batches)]

    def _generate_and_score_completions(self, inputs: Any) -> Any:
        logged = super()._generate_and_score_completions(inputs)
        rows = [[list(actions_of(own)) for own in episode] for episode in self.trajectories]
        earned = iter(self._advantages())
        count = sum(len(actions) for episode in rows for actions in episode)
        total = self.accelerator.gather(torch.tensor(count, device=self.accelerator.device)).sum()
        size = self.args.per_device_train_batch_size if self.model.training else len(rows)
        batches = self._batches[self.model.training] = []
        for start in range(0, len(rows), size):
            own = [actions for episode in rows[start : start + size] for actions in episode]
            batch = self._batch(own, [next(earned) for _ in own])
            batches.append(batch | {"num_items_in_batch": total})
        return logged

    def _advantages(self) -> list[list[float]]:
        """Those of this process's trajectories. A group may be spread over several processes."""
        first = self.accelerator.process_index * len(self.trajectories)
        is_exact = self.objective.credit == "exact"
        own = [
            (number, seat, moves.advantages() if is_exact else moves.rewards)
            for number, episode in enumerate(self.trajectories, first)
            for seat, _, moves in episode
        ]
        numbers, seats, rewards = zip(*gather_object(own), strict=True)
        size = self.num_generations if self.model.training else self.num_generations_eval
        groups = [(n // size, seat) for n, seat in zip(numbers, seats, strict=True)]
        lot = np.random.default_rng(digest(self.args.seed, self.state.global_step))
        shuffle = lot if self.objective.shuffle_rewards else None
        found = advantages(rewards, groups, self.objective.credit, self.scale_rewards, shuffle)
        if self.model.training:  # TRL's own figure knows neither the turns nor the other seats
            taught = {group for (group, _), row in zip(groups, found, strict=True) if any(row)}
            flat = 1 - len(taught) / (groups[-1][0] + 1)
            self._metrics["train"]["frac_reward_zero_std"][-1] = flat
        return found[numbers.index(first) :][: len(own)]

    def _batch(self, rows: list[list[Action]], earned: list[list[float]]) -> dict[str, Any]:
        """What TRL's loss takes, with a column for each action where it expects tokens."""

        def padded(values: Any) -> torch.Tensor:
            return pad_sequence([*map(torch.tensor, values)], True).to(self.accelerator.device)

        mask = padded([1] * len(actions) for actions in rows)
        pairs = zip(rows, earned, strict=True)
        batch = {"actions": rows, "completion_ids": mask, "completion_mask": mask}
        batch |= {"prompt_ids": mask[:, :1], "prompt_mask": mask[:, :1]}
        batch["advantages"] = padded([own[a.reply] for a in actions] for actions, own in pairs)
        reuses = self.args.steps_per_generation * self.num_iterations
        with torch.no_grad():
            if self.args.gradient_accumulation_steps % reuses:
                batch["old_per_token_logps"] = self._score(self.model, rows).log_probabilities
            if self.beta:
                batch["ref_per_token_logps"] = self._reference_scores(rows).log_probabilities
        return batch

    def _reference_scores(self, rows: list[list[Action]]) -> ActionScores:
        if self.ref_model is not None:
            return self._score(self.ref_model, rows)
        model = self.accelerator.unwrap_model(self.model)
        with use_adapter(model, adapter_name="ref" if "ref" in model.peft_config else None):
            return self._score(self.model, rows)

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        scores = self._scores = self._score(model, inputs["actions"])
        try:
            loss = super()._compute_loss(model, inputs)
        finally:
            self._scores = self._aux_loss = None
        bonus = self.objective.bonus_at(self.state.global_step / max(self.state.max_steps - 1, 1))
        if not (bonus and len(scores.labels) and self.model.training):
            return loss
        return loss - bonus * scores.labels.mean() / self.current_gradient_accumulation_steps

    def _get_per_token_logps_and_entropies(
        self, model: Any, ids: torch.Tensor, present: Any, keep: int, **options: Any
    ) -> Any:
        if self._scores is None:  # for the sequences that TRL only logs
            return torch.zeros(len(ids), keep, device=ids.device), None, None
        return self._scores.log_probabilities, self._scores.entropies, self._aux_loss

    def _score(self, model: Any, rows: Sequence[Sequence[Action]]) -> ActionScores:
        queries = [query for actions in rows for query in queries_for(actions)]
        scores = self.reader.scores(model, queries)
        self._aux_loss = scores.aux_loss.mean()
        return scores_of(rows, scores, self.temperature)
