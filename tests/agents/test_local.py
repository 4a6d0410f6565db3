"""`hf:`, on the real 135M model and on tiny random ones."""

import asyncio
import copy

import numpy as np
import pytest
import torch
from pytest import approx
from support import episodes, play
from support.models import FAMILIES, tiny_model

from curiogym import Ask, InputError, Measure, Study, Trial, Turn
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local import engine as engine_module
from curiogym.agents.local.conversation import Conversation
from curiogym.agents.local.engine import Engine
from curiogym.agents.local.sampling import sample

REFUSES_SYSTEM = (
    "{% for m in messages %}{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}"
    "{{ raise_exception('roles must alternate') }}{% endif %}"
    "<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
DROPS_SYSTEM = (
    "{% for m in messages if m.role != 'system' %}<|im_start|>{{ m.role }}\n{{ m.content }}"
    "<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)


def agent(loaded, **options):
    return {"local": {"model": "hf:loaded", "loaded": loaded, "mode": "choice", **options}}


def plain_probability(loaded, messages, prefix, label):
    """From one forward pass over the whole text, with no cache and no batch."""
    model, tokenizer = loaded
    prompt = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    start = len(tokenizer.encode(prompt + prefix.rstrip()))
    tokens = tokenizer.encode(prompt + prefix + label)
    if label.isdigit():  # the space before a digit is a token of its own, and is the prefix's
        start += 1
    with torch.no_grad():
        logits = model(torch.tensor([tokens[:-1]]), logits_to_keep=len(tokens) - start).logits[0]
    return float(logits.log_softmax(-1)[range(len(logits)), tokens[start:]].sum().exp())


def check_against_plain_passes(loaded, folder, turns):
    for episode in episodes(folder).values():
        replies = [n for n, each in enumerate(episode["messages"]) if each["role"] == "assistant"]
        at, turn = replies[turns], episode["turns"][turns]
        prefix = episode["messages"][at]["content"].removesuffix(turn["answer"])
        for label in {turn["answer"], next(iter(turn["label_probabilities"]))}:
            expected = plain_probability(loaded, episode["messages"][:at], prefix, label)
            assert turn["label_probabilities"][label] == approx(expected, rel=2e-3)


def test_cached_and_batched_probabilities_equal_a_plain_pass_of_the_real_model(
    smol, tmp_path, monkeypatch
):
    batches, packed_pass = [], engine_module.packed_pass

    def watched(model, work):
        batches.append([len(cache.tokens) for cache, _ in work])
        return packed_pass(model, work)

    monkeypatch.setattr(engine_module, "packed_pass", watched)
    studies = {"submarine": {"sets": 1}, "candy-machine": {"trials": 1}, "questionnaire": {}}
    results = play(tmp_path, studies, agent(smol), tasks=2)
    assert any(len(set(lengths)) >= 3 and min(lengths) > 0 for lengths in batches)
    check_against_plain_passes(smol, tmp_path, turns=-1)
    assert results.episodes["label_mass"].min() > 0.5


def test_the_real_model_writes_what_generate_writes(smol, tmp_path):
    model, tokenizer = smol
    options = agent(smol, mode="text", temperature=0, max_tokens=8)
    play(tmp_path, {"social-chat": {"rounds": 2}}, options, tasks=1)
    (episode,) = episodes(tmp_path).values()
    inputs = tokenizer.apply_chat_template(
        episode["messages"][:3], add_generation_prompt=True, return_tensors="pt"
    )
    written = model.generate(**inputs, max_new_tokens=8, do_sample=False)[0]
    expected = tokenizer.decode(written[inputs["input_ids"].shape[1] :], skip_special_tokens=True)
    assert episode["messages"][3]["content"] == expected
    assert episode["trials"][0]["truncated"] == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_other_families_equal_a_plain_pass(family, tmp_path):
    loaded = tiny_model(family)
    studies = {"submarine": {"sets": 2}, "candy-machine": {"trials": 2}}
    play(tmp_path, studies, agent(loaded), repeats=2)
    check_against_plain_passes(loaded, tmp_path, turns=-1)


def test_labels_of_several_tokens_get_their_whole_probability(tmp_path):
    loaded = tiny_model("llama")
    play(
        tmp_path,
        {"social-chat": {"rounds": 1}},
        agent(loaded, max_tokens=1, temperature=0),
        tasks=2,
    )
    check_against_plain_passes(loaded, tmp_path, turns=-1)


def answers(folder):
    return {name: [t["answer"] for t in each["turns"]] for name, each in episodes(folder).items()}


def test_batching_and_the_memory_budget_change_no_answer(tmp_path, monkeypatch):
    loaded, studies = tiny_model("llama"), {"submarine": {"sets": 3}}
    play(tmp_path / "alone", studies, agent(loaded), repeats=12, concurrency=1)
    held, packed_pass, caches = [], engine_module.packed_pass, set()

    def watched(model, work):
        logits = packed_pass(model, work)
        caches.update(cache for cache, _ in work)
        held.append(sum(part.nbytes for each in caches for layer in each.layers for part in layer))
        return logits

    monkeypatch.setattr(engine_module, "packed_pass", watched)
    play(tmp_path / "roomy", studies, agent(loaded), repeats=12)
    roomy = max(held)
    held.clear()
    play(tmp_path / "tight", studies, agent(loaded, cache_gb=0.0006), repeats=12)
    assert max(held) <= 600_000 < roomy / 2
    assert answers(tmp_path / "alone") == answers(tmp_path / "roomy") == answers(tmp_path / "tight")


def test_one_model_in_both_seats_finishes_under_any_budget(tmp_path):
    options = agent(tiny_model("llama"), max_tokens=3, cache_gb=1e-9)
    study = {"social-chat": {"rounds": 2, "stranger": options["local"]}}
    assert len(play(tmp_path, study, options, tasks=3).episodes) == 3


def converse(loaded, messages, **options):
    async def main():
        async with Engine(*loaded) as engine:
            with engine.cache() as cache:
                conversation = Conversation(engine, LocalAgent(model="hf:_", **options), cache)
                for at in range(2, len(messages) + 1, 2):
                    turn = Turn(messages[:at], ("A", "B"), "I say ", {}, np.random.default_rng(at))
                    reply = await conversation(turn)
                    messages[at : at + 1] = [{"role": "assistant", "content": reply.text}]
        return conversation.segments

    return asyncio.run(main())


def chat():
    texts = ["Be odd.", "One?", "", "Two?"]
    roles = ["system", "user", "assistant", "user"]
    return [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]


def test_a_conversation_keeps_its_tokens_and_marks_those_it_sampled():
    loaded, messages = tiny_model("llama"), chat()
    (segment,) = converse(loaded, messages, mode="choice")
    sampled = [token for token, mark in zip(segment.tokens, segment.sampled, strict=True) if mark]
    assert loaded[1].decode(sampled) == "".join(messages[at]["content"][-2:] for at in (2, 4))
    assert loaded[1].decode(segment.tokens) == segment.text


@pytest.mark.parametrize("template", [REFUSES_SYSTEM, DROPS_SYSTEM])
def test_a_template_with_no_system_role_still_gets_the_persona_and_history(template):
    model, tokenizer = tiny_model("llama")
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.chat_template = template
    text = converse((model, tokenizer), chat(), mode="choice")[-1].text
    assert "user\nBe odd.\n\nOne?" in text and "Two?" in text


def test_a_conversation_that_outgrows_the_context_is_an_error(tmp_path):
    results = play(tmp_path, "submarine", agent(tiny_model("llama", max_position_embeddings=300)))
    assert results.episodes.empty and "context of 300 tokens" in results.errors["error"].item()


def test_a_wrapped_model_is_left_as_it_was(tmp_path):
    model, tokenizer = tiny_model("llama")
    play(tmp_path, {"submarine": {"sets": 1}}, agent((model.train(), tokenizer)))
    assert model.training and model.config._attn_implementation == "sdpa"


def test_sampling_follows_temperature_and_top_p():
    rng, logs = np.random.default_rng(0), torch.tensor([0.6, 0.3, 0.1]).log()

    def shares(temperature, top_p):
        return (
            np.bincount([sample(logs, temperature, top_p, rng) for _ in range(3000)], minlength=3)
            / 3000
        )

    assert shares(0.5, 1) == approx(np.array([36, 9, 1]) / 46, abs=0.025)
    assert shares(1, 0.8) == approx([2 / 3, 1 / 3, 0], abs=0.025)


def test_remote_code_does_not_run_unless_asked_for(tiny, tmp_path):
    import json
    import shutil

    folder = shutil.copytree(tiny.removeprefix("hf:"), tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text())
    config |= {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.C", "AutoModelForCausalLM": "own.M"},
    }
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="cannot load"):
        play(tmp_path / "run", "submarine", f"hf:{folder}")
    assert not (tmp_path / "ran").exists()


def test_new_weights_in_the_same_folder_are_not_mixed_in(tmp_path):
    model, tokenizer = tiny_model("llama")
    tokenizer.save_pretrained(tmp_path / "model")
    agents = {"m": {"model": f"hf:{tmp_path / 'model'}", "mode": "choice"}}
    model.save_pretrained(tmp_path / "model")
    play(tmp_path / "run", "questionnaire", agents, tasks=1)
    tiny_model("llama", initializer_range=0.1)[0].save_pretrained(tmp_path / "model")
    with pytest.raises(InputError, match="contents of its files"):
        play(tmp_path / "run", "questionnaire", agents, tasks=2)


def test_episodes_that_say_the_same_are_read_once(tmp_path):
    model, tokenizer = tiny_model("llama")
    lengths = []
    model.get_input_embeddings().register_forward_hook(
        lambda _, ids, __: lengths.append(ids[0].numel())
    )

    class Same(Study):
        has_slow_steps = False  # with a thread each, they would not all ask at once

        def play(self, task, rng):
            for number in range(4):
                yield Trial(side=(yield Ask(f"Question {number}?", ["A", "B"])))

        def measures(self):
            return [Measure(name="a", column="side", equals="A")]

    def tokens_read(repeats):
        lengths.clear()
        play(
            tmp_path / str(repeats), Same, agent((model, tokenizer), temperature=0), repeats=repeats
        )
        return sum(lengths), {str(e["turns"]) for e in episodes(tmp_path / str(repeats)).values()}

    tokens_read(2)  # the model is probed once
    (alone, _), (together, turns) = tokens_read(1), tokens_read(12)
    assert together == alone and len(turns) == 1


@pytest.mark.parametrize(("spread", "top_p"), [(6, 0.9), (0.1, 0.5), (1, 0.999)])
def test_nucleus_sampling_draws_what_sorting_the_whole_vocabulary_does(spread, top_p):
    logits = spread * np.random.default_rng(0).normal(size=5_000)
    chances = np.exp(logits) / np.exp(logits).sum()
    order = np.argsort(-chances)
    chances[order[chances[order].cumsum() - chances[order] >= top_p]] = 0
    for seed in range(50):
        draw = np.random.default_rng(seed).random() * chances.sum()
        found = sample(torch.tensor(logits), 1, top_p, np.random.default_rng(seed))
        assert found == np.searchsorted(chances.cumsum(), draw, side="right")
