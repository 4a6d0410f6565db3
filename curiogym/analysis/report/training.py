"""The reward curve of a folder that `curiogym train` wrote."""

import pandas as pd

from curiogym.analysis.figures.canvas import Labels
from curiogym.analysis.figures.plots import line_plot
from curiogym.analysis.report.blocks import Figure, Part, Section
from curiogym.analysis.results import Results
from curiogym.sims.store.folder import CURVE


def training_section(results: Results) -> Section | None:
    curves = {
        folder.resolve().name: pd.read_csv(folder / CURVE).set_index("step")
        for folder in results.manifests
        if (folder / CURVE).exists()
    }
    if not curves:
        return None
    text = ["GRPO plays one task several times, as a group, and learns from the best of them."]
    text += [
        f"{name}: {len(curve)} steps of GRPO. {curve['flat_groups'].sum()} of "
        f"{curve['groups'].sum()} groups had no spread in reward, and so taught nothing."
        for name, curve in curves.items()
    ]
    rewards = pd.DataFrame({name: curve["reward"] for name, curve in curves.items()})
    labels = Labels("Reward in training", "Training step", "Mean reward of an episode")
    figure = Figure("reward-curve", line_plot(labels, rewards))
    about = "The other sections compare the model before and after, on seeds it was not trained on."
    return Section("training", "Training", about, [Part(text=text, figures=[figure])])
