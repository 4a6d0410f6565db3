"""What a training records as it goes: curves, held-out scores and a sample of rollouts."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from accelerate.utils import gather_object
from transformers import TrainerCallback
from transformers.integrations import MLflowCallback, TensorBoardCallback, WandbCallback

from curiogym.agents.local.text_calls import in_text
from curiogym.redaction import Redactor, secrets_among
from curiogym.sims.store.folder import LEARNING_CURVE, ROLLOUTS, replacing
from curiogym.training.rollouts import Rollouts

# From the model and tokenizer to a table of `study`, `measure`, `primary`, `value`, `low`, `high`.
Evaluate = Callable[[Any, Any], pd.DataFrame]
SAMPLED_STEPS = 20  # in a stage, at most


class Monitor(TrainerCallback):  # type: ignore[misc]
    """Adds its figures to each step's log, before any tracker is given that.

    `first_step` is how many steps earlier stages took. `evaluate` is called `every` so many.
    """

    def __init__(
        self,
        trainer: Any,
        rollouts: Rollouts,
        first_step: int,
        evaluate: Evaluate | None,
        every: int,
    ) -> None:
        self._trainer, self._rollouts, self._first_step = trainer, rollouts, first_step
        self._evaluate, self._every = evaluate, every
        self._out = Path(trainer.args.output_dir).parents[1]
        self._records: list[dict[str, Any]] = []
        self._redact = Redactor(secrets_among([s.model_dump() for s in rollouts.studies.values()]))
        trainer.callback_handler.callbacks.insert(0, self)

    def on_train_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self._rollouts.listeners["monitor"] = lambda record, seed: self._records.append(record)
        logged: Any = next((entry for entry in state.log_history[::-1] if "loss" in entry), {})
        for name, form in self._rollouts.forms.items():
            if form.levels:
                form.levels.restore(name, logged)
        if state.is_world_process_zero and not self._first_step + state.global_step:
            self._held_out(0)

    def on_train_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        del self._rollouts.listeners["monitor"]  # or they would keep the trainer, and its model

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **others: Any) -> None:
        if "loss" not in logs:
            return
        step, is_last = self._first_step + state.global_step, state.global_step == state.max_steps
        for record in self._records:  # not under `reward/`, as MLflow has a file of that name
            self._rollouts.note(f"reward_in/{record['study']}", record["reward"])
        noted = defaultdict(list)
        for name, value in gather_object(self._rollouts.take_notes()):
            noted[name].append(value)
        figures = {name: fmean(values) for name, values in noted.items()}
        for name, form in self._rollouts.forms.items():
            figures |= form.levels.figures(name) if form.levels else {}
        if state.is_world_process_zero:
            if is_last or (self._every and step % self._every == 0):
                figures |= self._held_out(step)
            if is_last or (state.global_step - 1) % -(-state.max_steps // SAMPLED_STEPS) == 0:
                self._keep_sample(step, state)
        self._records.clear()
        logs.update(figures)
        state.log_history[-1].update(figures)

    def _held_out(self, step: int) -> dict[str, float]:
        if not self._evaluate:
            return {}
        model = self._trainer.accelerator.unwrap_model(self._trainer.model)
        scores = self._evaluate(model, self._trainer.processing_class).dropna(subset="value")
        earlier = [pd.read_csv(path) for path in self._out.glob(LEARNING_CURVE)]
        kept = [table[table["step"] < step] for table in earlier]  # the rest is from before a stop
        with replacing(self._out / LEARNING_CURVE) as path:
            pd.concat([*kept, scores.assign(step=step)]).to_csv(path, index=False)
        return {f"held_out/{row.study}/{row.measure}": row.value for row in scores.itertuples()}

    def _keep_sample(self, step: int, state: Any) -> None:
        """Each study's episodes that earned most and least. A hack would be among the first."""
        sample = []
        for name in self._rollouts.studies:
            own = sorted(
                (r for r in self._records if r["study"] == name), key=lambda r: -r["reward"]
            )
            for rank, record in zip(("most", "least"), own[:1] + own[1:][-1:], strict=False):
                messages = [*map(in_text, record["messages"])]
                kept = {"step": step, "study": name, "earned": rank, "reward": record["reward"]}
                kept["messages"] = [{key: m[key] for key in ("role", "content")} for m in messages]
                sample.append(self._redact(kept | {"task": record["task"]}))
        if not sample:
            return
        lines = [
            line for path in self._out.glob(ROLLOUTS) for line in path.read_bytes().splitlines()
        ]
        kept_lines = [line.decode() for line in lines if json.loads(line)["step"] < step]
        with replacing(self._out / ROLLOUTS) as path:
            path.write_text(
                "\n".join([*kept_lines, *map(json.dumps, sample), ""]), encoding="utf-8"
            )
        self._track(
            {f"rollouts/{own['study']}/{own['earned']}": _text(own) for own in sample}, state
        )

    def _track(self, texts: dict[str, str], state: Any) -> None:
        for tracker in self._trainer.callback_handler.callbacks:
            if isinstance(tracker, TensorBoardCallback | WandbCallback):
                tracker.on_log(self._trainer.args, state, None, logs=texts)
            for name, text in texts.items() if isinstance(tracker, MLflowCallback) else ():
                tracker._ml_flow.log_text(text, f"{name}-{state.global_step}.txt")


def _text(rollout: dict[str, Any]) -> str:
    """Indented, since TensorBoard would read it as Markdown."""
    lines = [
        f"reward: {rollout['reward']:g}",
        *(f"{m['role']}: {m['content']}" for m in rollout["messages"]),
    ]
    return "".join(f"    {line}\n" for line in "\n".join(lines).splitlines())
