"""`curiogym transfer`."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import episodes

import curiogym
from curiogym import Estimate, InputError
from curiogym.analysis.scores.transfer import over_seeds
from curiogym.api import training

SUBMARINE = {"sets": 0, "control_trials": 2}


def config(tiny):
    looking = {"turns": 3, "bias": 0.9}
    mix = {"observe-or-bet": looking, "submarine": SUBMARINE | {"reward": "curiosity"}}
    return {
        "agent": {"model": tiny, "mode": "choice"},
        "seeds": [1, 2, 3],
        "control_seeds": [1],
        "grpo": {"steps": 1, "groups": 2, "group_size": 2, "args": {"learning_rate": 0.05}},
        "arms": {"questionnaire": None, "mix": {"studies": mix, "grpo": {"credit": "turn"}}},
        "evaluation": {
            "repeats": 4,
            "studies": {
                "questionnaire": {"tasks": 6},
                "observe-or-bet": looking,
                "submarine": SUBMARINE,
            },
        },
    }


def test_it_trains_every_arm_tests_it_everywhere_and_resumes(tiny, tmp_path, monkeypatch):
    train_model, trained = training.train_model, []

    def interrupted(config, *rest):
        trained.append(config)
        if len(trained) == 3:
            raise KeyboardInterrupt
        return train_model(config, *rest)

    monkeypatch.setattr(training, "train_model", interrupted)
    with pytest.raises(KeyboardInterrupt):
        curiogym.transfer(config(tiny), out=tmp_path, quiet=True)
    weights = tmp_path / "models" / "questionnaire" / "seed-1" / "adapter_model.safetensors"
    written = weights.stat().st_mtime_ns
    results = curiogym.transfer(config(tiny), out=tmp_path, quiet=True)
    assert weights.stat().st_mtime_ns == written
    assert [
        (c.seed, c.grpo.shuffle_rewards, c.grpo.credit, c.grpo.groups) for c in trained[3:7]
    ] == [(1, shuffled, credit, 2) for credit in ("episode", "turn") for shuffled in (False, True)]
    agents = [episode["agent"] for episode in episodes(tmp_path).values()]
    assert len(set(agents)) == 9 and agents.count("untrained") == agents.count("mix, seed 3") == 36

    table = results.transfer.set_index(["trained_on", "shuffled", "tested_on"])
    scores = results.summary.query("measure == 'mean_score'").set_index("agent")["value"]
    change = np.mean([scores[f"mix, seed {seed}"] for seed in (1, 2, 3)]) - scores["untrained"]
    found = table.loc["mix", False, "questionnaire"]
    assert len(table) == 12 and (found.change, found.kind) == (approx(change), "saying")
    assert (
        found.low < change < found.high
        and "3 training seeds" in table.note["mix", True, "submarine"]
    )
    doing, saying = (
        pd.read_csv(tmp_path / "tables" / f"transfer-{kind}.csv") for kind in ("doing", "saying")
    )
    assert "questionnaire" not in str(list(doing)) and "submarine" not in str(list(saying))
    assert list(doing["trained on"]) == [
        "questionnaire",
        "questionnaire, shuffled",
        "mix",
        "mix, shuffled",
    ]
    assert curiogym.load(tmp_path).transfer.equals(results.transfer)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"arms.mix.grpo.args.learning_rat": 1}, "did you mean 'learning_rate'"),
        ({"arms.mix.agent": "hf:other"}, "alike for all"),
        ({"grpo.shuffle_rewards": True}, "control_seeds adds the controls"),
        ({"arms.mix.grpo": {"generation": "trl"}}, "one seat and one turn"),
        ({"arms": {"../up": {}}}, "an arm's name"),
        ({"arms": ["submarin"]}, "did you mean 'submarine'"),
        ({"evaluation.studies.submarine.set": 1}, "did you mean 'sets'"),
    ],
)
def test_a_mistake_anywhere_stops_it_before_any_training(setting, message, tiny, tmp_path):
    with pytest.raises(InputError, match=message):
        curiogym.transfer(config(tiny), out=tmp_path / "out", settings=setting)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("between_seeds", "of_episodes"), [(1, 0.1), (0.1, 1), (1, 1)])
def test_the_interval_covers_both_the_seeds_and_the_one_untrained_play(between_seeds, of_episodes):
    rng, covered = np.random.default_rng(0), []
    margin = 1.96 * of_episodes * 2**0.5
    for _ in range(1000):
        changes = rng.normal(0, np.hypot(between_seeds, of_episodes), 3) - rng.normal(
            0, of_episodes
        )
        found = over_seeds([Estimate(value, value - margin, value + margin) for value in changes])
        covered.append(found.low < 0 < found.high)
    assert np.mean(covered) >= 0.94
