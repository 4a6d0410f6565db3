"""How `hf:` runs a model: the path that it takes, its devices, and running out of memory."""

import asyncio
import copy

import pytest
import torch
from huggingface_hub import scan_cache_dir
from pytest import approx
from support import episodes, play
from support.models import FAMILIES, MIXED, SMOL, tiny_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

from curiogym import InputError
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local import loading, probe
from curiogym.agents.local.engine import Engine
from curiogym.errors import RunStoppedError

SHORT = {"submarine": {"sets": 1}}
QWEN_WINDOW = MIXED | {"use_sliding_window": True}
LONGROPE = {
    "rope_parameters": {"rope_type": "longrope", "rope_theta": 1e4, "factor": 2.0}
    | {"short_factor": [1.0] * 4, "long_factor": [4.0] * 4},
    "original_max_position_embeddings": 64,
}
PHIMOE = {"num_local_experts": 4}
OWN_CACHE = ("gemma2", "gpt_oss", "lfm2", "qwen3_5_text")
CASES = [
    *((family, {}, "own cache" if family in OWN_CACHE else "batched") for family in FAMILIES),
    ("qwen2", QWEN_WINDOW, "batched"),
    ("qwen3", QWEN_WINDOW, "batched"),
    ("phi3", LONGROPE, "own cache"),
    ("gpt2", {"bos_token_id": 1}, "own cache"),
    ("phimoe", PHIMOE, "own cache"),
    ("phimoe", PHIMOE | {"sliding_window": 64}, "no cache"),  # longer than the probe's sample
    ("mamba", {}, "no cache"),
    ("falcon_mamba", {}, "no cache"),
    ("mamba2", {"num_heads": 8, "n_groups": 1, "state_size": 8, "chunk_size": 16}, "no cache"),
    ("jamba", {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 2}, "no cache"),
    ("recurrent_gemma", {"num_hidden_layers": 3, "attention_window_size": 16}, "no cache"),
]


def check_engine(model, tokenizer):
    """Two conversations grow by turns and by tokens, and go back once. Gives the path taken."""
    texts = torch.randint(20, 5000, (2, 120), generator=torch.Generator().manual_seed(0)).tolist()
    lengths = (40, 41, 90, 91, 92, 85, 120)

    async def read(engine, tokens):
        with engine.cache() as cache:
            return [await engine.log_probabilities(cache, tokens[:length]) for length in lengths]

    async def main():
        async with Engine(model, tokenizer) as engine:
            return engine.path, await asyncio.gather(*(read(engine, text) for text in texts))

    path, found = asyncio.run(main())
    for tokens, rows in zip(texts, found, strict=True):
        for length, row in zip(lengths, rows, strict=True):
            with torch.no_grad():
                logits = model(torch.tensor([tokens[:length]]), use_cache=False).logits[0, -1]
            assert (row - logits.log_softmax(-1)).abs().max() < 1e-3
    return path


@pytest.mark.parametrize(("family", "changes", "path"), CASES)
def test_a_family_takes_its_path_and_equals_a_plain_pass(family, changes, path):
    assert check_engine(*tiny_model(family, **changes)) == path


def test_every_type_that_is_trusted_is_tested_on_that_path():
    assert {family for family, _, path in CASES if path == "batched"} >= probe.BATCHED_TYPES
    assert {family for family, _, path in CASES if path == "own cache"} >= probe.OWN_CACHE_TYPES


@pytest.mark.parametrize("family", ["gemma3", "gemma4"])
def test_a_multimodal_wrapper_equals_a_plain_pass(family):
    text, tokenizer = tiny_model(f"{family}_text")
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    config = AutoConfig.for_model(
        family, text_config=text.config, vision_config=vision | {"num_attention_heads": 2}
    )
    model = AutoModelForImageTextToText.from_config(
        config, attn_implementation={"vision_config": "eager"}
    ).eval()
    assert check_engine(model, tokenizer) == "batched"
    assert model.config.vision_config._attn_implementation == "eager"


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_probe_stops_a_listed_type_whose_batched_pass_is_wrong(dtype, monkeypatch):
    monkeypatch.setattr(probe, "BATCHED_TYPES", {"phimoe"})
    for window, is_batched in ((None, True), (8, False)):
        model, tokenizer = tiny_model("phimoe", **PHIMOE, sliding_window=window)
        assert Engine(model.to(dtype), tokenizer).packs == is_batched


def test_the_probe_stops_a_listed_type_whose_own_cache_is_wrong(monkeypatch, caplog):
    monkeypatch.setattr(probe, "OWN_CACHE_TYPES", {"falcon_mamba"})
    assert check_engine(*tiny_model("falcon_mamba")) == "no cache"
    assert "slow" in caplog.text


def test_the_real_model_is_batched_in_bfloat16(smol):
    assert Engine(copy.deepcopy(smol[0]).bfloat16(), smol[1]).packs


def test_an_episode_says_what_served_it(smol, tmp_path):
    agent = {"model": f"hf:{SMOL}", "mode": "choice", "loaded": smol}
    play(tmp_path, "questionnaire", {"m": agent}, tasks=1)
    (repo,) = (repo for repo in scan_cache_dir().repos if repo.repo_id == SMOL)
    (episode,) = episodes(tmp_path).values()
    commit = repo.refs["main"].commit_hash
    assert episode["served"] == [
        {"server": "transformers, batched", "model": SMOL, "fingerprint": commit}
    ]


def test_a_model_is_probed_once_and_left_as_it_was():
    model, tokenizer = tiny_model("llama", attention_dropout=0.5)
    passes, state = [], torch.get_rng_state()
    model.train().register_forward_hook(lambda *_: passes.append(1))
    assert Engine(model, tokenizer).packs
    assert passes and model.training and torch.equal(state, torch.get_rng_state())
    passes.clear()
    assert Engine(model, tokenizer).packs and not passes


def test_mixed_precision_training_is_still_batched():
    from accelerate import Accelerator
    from accelerate.state import AcceleratorState

    model, tokenizer = tiny_model("mistral", sliding_window=4)
    AcceleratorState._reset_state(reset_partial_state=True)
    try:
        model = Accelerator(cpu=True, mixed_precision="bf16").prepare(model)
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
    assert Engine(model, tokenizer).packs


def turns(folder, agent, studies=SHORT, repeats=3):
    play(folder, studies, {"m": {"model": "hf:m", "mode": "choice", **agent}}, repeats=repeats)
    return [turn for _, episode in sorted(episodes(folder).items()) for turn in episode["turns"]]


def check_alike(found, expected):
    assert [turn["answer"] for turn in found] == [turn["answer"] for turn in expected] != []
    for one, other in zip(found, expected, strict=True):
        assert one["label_probabilities"] == approx(other["label_probabilities"], rel=1e-3)


def run_out_of_memory(model, when):
    """Fail in the last layer, once the first has cached the pass's tokens."""
    failures = []

    def hook(module, inputs):
        if when(inputs[0].shape[1]):
            failures.append(inputs[0].shape[1])
            raise torch.OutOfMemoryError("CUDA out of memory")

    model.get_decoder().layers[-1].register_forward_pre_hook(hook)
    return failures


@pytest.mark.parametrize("family", ["llama", "lfm2"])
def test_running_out_of_memory_lowers_the_batch_and_changes_no_result(family, tmp_path):
    loaded = tiny_model(family)
    expected = turns(tmp_path / "roomy", {"loaded": loaded})
    failures = run_out_of_memory(loaded[0], lambda tokens: tokens > 20)
    check_alike(turns(tmp_path / "tight", {"loaded": loaded}), expected)
    assert 0 < len(failures) <= 6  # from 1,024 tokens a pass to 16, where it stays


@pytest.mark.parametrize("family", ["llama", "lfm2", "mamba"])
def test_a_passing_shortage_in_a_later_turn_or_in_the_probe_changes_no_result(family, tmp_path):
    expected = turns(tmp_path / "roomy", {"loaded": tiny_model(family)}, repeats=1)
    loaded = tiny_model(family)
    passes = iter(range(10**6))
    run_out_of_memory(loaded[0], lambda _: next(passes) == 0)
    Engine(*loaded)
    later = iter(range(10**6))
    failures = run_out_of_memory(loaded[0], lambda _: next(later) == 1)
    check_alike(turns(tmp_path / "tight", {"loaded": loaded}, repeats=1), expected)
    assert failures


def test_a_conversation_that_never_fits_fails_alone_and_says_why(tmp_path):
    model, tokenizer = tiny_model("llama")

    def hook(module, inputs, kwargs):
        if "position_ids" in kwargs and kwargs["position_ids"].max() > 300:
            raise torch.OutOfMemoryError("CUDA out of memory")

    model.register_forward_pre_hook(hook, with_kwargs=True)
    agent = {"model": "hf:m", "mode": "choice", "loaded": (model, tokenizer)}
    results = play(tmp_path, ["submarine", "questionnaire"], {"m": agent}, tasks=1)
    assert list(results.episodes["study"]) == ["questionnaire"]
    assert "runs out of memory, even alone" in results.errors["error"].item()


def test_a_model_with_no_room_at_all_stops_the_run(tmp_path):
    loaded = tiny_model("llama")
    run_out_of_memory(loaded[0], lambda _: True)
    with pytest.raises(RunStoppedError, match="out of memory on a short sample"):
        turns(tmp_path, {"loaded": loaded})


def test_a_model_spread_by_a_device_map_gives_the_same_results(tiny, tmp_path):
    places = dict.fromkeys(("model.layers.1", "model.norm", "model.rotary_emb", "lm_head"), "cpu")
    places |= dict.fromkeys(("model.embed_tokens", "model.layers.0"), "disk")
    whole = {"model": tiny, "dtype": "float32"}
    model, _ = loading.load(LocalAgent(**whole, device_map=places))
    assert {weights.device.type for weights in model.parameters()} == {"cpu", "meta"}
    spread = turns(tmp_path / "spread", whole | {"device_map": places})
    check_alike(spread, turns(tmp_path / "whole", whole))
    for episode in episodes(tmp_path / "spread").values():
        assert episode["served"][0]["server"] == "transformers, batched"
    with pytest.raises(InputError, match="not both"):
        turns(tmp_path / "both", whole | {"device_map": "auto", "device": "cpu"})


@pytest.mark.parametrize(
    ("gpus", "fits", "device", "tried"),
    [
        (2, True, "auto", ["cuda"]),
        (2, False, "auto", ["cuda", "auto"]),
        (1, False, "auto", ["cuda"]),
        (2, False, "cuda:1", ["cuda:1"]),
    ],
)
def test_only_a_model_that_one_gpu_cannot_hold_is_spread(
    gpus, fits, device, tried, tiny, monkeypatch
):
    maps = []

    def from_pretrained(source, device_map, **others):
        maps.append(device_map)
        if not fits and device_map != "auto":
            raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(AutoModelForCausalLM, "from_pretrained", from_pretrained)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    agent = LocalAgent(model=tiny, device=device)
    if fits or "auto" in tried:
        loading.load(agent)
    else:
        with pytest.raises(InputError, match="does not fit in memory"):
            loading.load(agent)
    assert maps == tried
