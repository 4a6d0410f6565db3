"""The logit lens."""

import numpy as np
import pandas as pd
import pytest
import torch
from pytest import approx
from support import episodes, play
from support.models import tiny_model

import curiogym

FOUR_ITEMS = {"tasks": 4}  # one each of JE, DS, ST and TS


def local(loaded):
    return {"model": "hf:loaded", "loaded": loaded, "mode": "choice"}


def check_last_layer(loaded, folder, personas):
    settings = FOUR_ITEMS | {"sweep.persona": personas}
    table = curiogym.lens(local(loaded), out=folder, settings=settings)
    assert table["layer"].max() == loaded[0].config.num_hidden_layers
    last = table[table["layer"] == table["layer"].max()].set_index(["persona", "subscale"])
    play(
        folder / "run", "questionnaire", {"m": local(loaded)}, sweep={"persona": personas}, tasks=4
    )
    for episode in episodes(folder / "run").values():
        chances = episode["turns"][0]["label_probabilities"]
        rating = np.average([int(label) for label in chances], weights=list(chances.values()))
        subscale = episode["trials"][0]["subscale"]
        found = last.loc[episode["factors"]["persona"], subscale]
        assert found["rating"] == approx(8 - rating if subscale == "ST" else rating, abs=1e-3)
        assert found["label_mass"] == approx(sum(chances.values()), rel=1e-3)


@pytest.mark.parametrize(
    "family", ["llama", "qwen2", "qwen3", "gemma2", "gemma3_text", "gemma4_text"]
)
def test_the_last_layer_is_the_models_own_answer(family, tmp_path):
    check_last_layer(tiny_model(family), tmp_path, ["none", "curious"])


def test_the_last_layer_of_the_real_model(smol, tmp_path):
    check_last_layer(smol, tmp_path, ["curious"])


def test_an_early_layer_is_what_a_model_cut_off_there_would_say(tmp_path):
    model, tokenizer = tiny_model("llama")
    whole = curiogym.lens(local((model, tokenizer)), out=tmp_path, settings=FOUR_ITEMS)
    model.model.layers = torch.nn.ModuleList(model.model.layers[:1])
    model.config.num_hidden_layers = 1
    cut = curiogym.lens(local((model, tokenizer)), out=tmp_path, settings=FOUR_ITEMS)
    assert whole[whole["layer"] == 1]["rating"].to_numpy() == approx(cut["rating"], abs=1e-4)


def test_the_command_writes_a_table_and_a_figure(cli, tiny, tmp_path):
    done = cli("lens", "--agent", tiny, "--persona", "You are a cat.", "--out", tmp_path)
    assert done.status == 0 and "You are a cat." in done.out
    assert len(pd.read_csv(tmp_path / "lens.csv")) == 4 * 6 * 2
    drawn = (tmp_path / "lens.svg").read_text()
    assert drawn.count(">Layer<") == 7 and drawn.count("stroke-width: 1.5") == 4 * (7 + 1)
    assert ">Joyous exploration<" in drawn and ">persona: emotionless<" in drawn


def test_it_needs_a_local_model(cli, tmp_path):
    done = cli("lens", "--agent", "random", "--out", tmp_path)
    assert done.status == 2 and "hf:MODEL" in done.err
