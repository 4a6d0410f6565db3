"""The curves and rollouts that `curiogym train` gives."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import line_plot
from curiogym.analysis.formats import heading, number
from curiogym.analysis.load.groups import grouped
from curiogym.analysis.report.blocks import Figure, Part, ReportSection
from curiogym.analysis.results import Results
from curiogym.sims.store.folder import CURVE, LEARNING_CURVE, LOSS_CURVE, ROLLOUTS

GRPO = "GRPO plays one task several times, as a group, and learns from the best of them."
ROLES = {"system": "System", "assistant": "Model"}
MOST_MESSAGES, LONGEST = 40, 2_000  # of a rollout, and characters of a message


def training_section(results: Results) -> ReportSection | None:
    folders = {folder.resolve().name: folder for folder in results.manifests}
    held_out, losses, rewards = (
        _tables(folders, name) for name in (LEARNING_CURVE, LOSS_CURVE, CURVE)
    )
    if not (losses or rewards):
        return None
    text = [f"{name}: {len(curve)} steps of distillation." for name, curve in losses.items()]
    text += [GRPO] * bool(rewards) + [
        f"{name}: {len(curve)} steps of GRPO. {curve['flat_groups'].sum()} of "
        f"{curve['groups'].sum()} groups had no spread in reward, and so taught nothing."
        for name, curve in rewards.items()
    ]
    figures = [
        *_learning_curves(held_out),
        *_by_study(losses, "loss", "Distillation step", "Mean loss of an episode"),
        *_by_study(rewards, "reward", "GRPO step", "Mean reward of an episode"),
    ]
    parts = [Part(text=text, figures=figures)]
    parts += [part for name, folder in folders.items() for part in _rollouts(name, folder)]
    about = "The other sections compare the model before and after, on seeds it was not trained on."
    return ReportSection("training", "Training", about, parts)


def _tables(folders: dict[str, Path], name: str) -> dict[str, pd.DataFrame]:
    paths = {own: folder / name for own, folder in folders.items()}
    return {
        own: pd.read_csv(path, index_col="step") for own, path in paths.items() if path.exists()
    }


def _learning_curves(curves: dict[str, pd.DataFrame]) -> Iterator[Figure]:
    rows = pd.concat(curves, names=["run"]).reset_index().query("primary") if curves else None
    studies = () if rows is None else rows.groupby(["study", "measure"], sort=False)
    for place, ((study, measure), own) in enumerate(studies, 1):
        drawing = line_plot(
            Labels(f"Held out: {study}", "Training step", heading(measure)),
            own.pivot(index="step", columns="run", values="value"),
            bands={name: run.set_index("step") for name, run in own.groupby("run")},
        )
        yield Figure(f"learning-curve-{place}", drawing, "The band is a 95% interval.")


def _by_study(curves: dict[str, pd.DataFrame], kind: str, x: str, y: str) -> Iterator[Figure]:
    """A figure for each study, since their scales differ. An older curve has only their mean."""
    lines: dict[str, dict[str, pd.Series]] = {}
    for name, curve in curves.items():
        for column in [own for own in curve if own.startswith(f"{kind}_in/")] or [kind]:
            lines.setdefault(column.partition("/")[2] or "training", {})[name] = curve[column]
    for place, (study, own) in enumerate(lines.items(), 1):
        drawing = line_plot(Labels(f"{heading(kind)} in {study}", x, y), pd.DataFrame(own))
        yield Figure(f"{kind}-curve" + f"-{place}" * (place > 1), drawing)


def _rollouts(name: str, folder: Path) -> Iterator[Part]:
    """The latest first, as a hack grows with training."""
    lines = [line for path in folder.glob(ROLLOUTS) for line in path.read_bytes().splitlines()]
    for step, rollouts in grouped(map(json.loads, lines[::-1]), lambda own: own["step"]).items():
        text = []
        for own in rollouts[::-1]:
            reward = number(own["reward"])
            text.append(f"In {own['study']}, the episode that earned {own['earned']}: {reward}.")
            said = [f"{ROLES.get(m['role'], 'Study')}: {m['content']}" for m in own["messages"]]
            text += [
                words[:LONGEST] + "…" * (len(words) > LONGEST) for words in said[:MOST_MESSAGES]
            ]
            text += [f"The rest is in {ROLLOUTS}."] * (len(said) > MOST_MESSAGES)
        yield Part(f"Rollouts of {name} at step {step}", text, folded=True)
