"""`hf:` with real chat templates: where a thinking model's label is scored, and what is recorded.

The model is tiny and random, but for a script of which token follows which.
"""

import asyncio
from datetime import datetime

import numpy as np
import pytest
import torch
from pytest import approx
from support import episodes, play
from support.models import tiny_model, trl_template

import curiogym
from curiogym import InputError, Turn
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local.conversation import Conversation
from curiogym.agents.local.engine import Engine
from curiogym.envs.core.turn import NO_SYSTEM_ROLE
from curiogym.envs.reader import split_reasoning

ON, OFF = {"enable_thinking": True}, {"enable_thinking": False}
THINKS = {"\n": "Well", "<think>": "Well", "Well": " then", " then": "</think>"}
GEMMA = THINKS | {" then": "<channel|>"}
HARMONY = {"<|message|>": "Well", "Well": " then", " then": "<|end|>"}
OPENS_ITSELF = THINKS | {"<｜Assistant｜>": "<think>"}
ANALYSIS = "<|start|>assistant<|channel|>analysis<|message|>"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
CHATML = "<|im_end|>\n<|im_start|>assistant\n"
# The template, its kwargs, the script, and all that lies between the question and the prefix.
THINKING = [
    ("deepseek_r1_distill", {}, THINKS, "<｜Assistant｜><think>\nWell then</think>\n\n"),
    ("deepseek_r1_distill_v2", {}, OPENS_ITSELF, "<｜Assistant｜><think>\nWell then</think>\n\n"),
    ("qwen3_thinking_2507", {}, THINKS, CHATML + "<think>\nWell then</think>\n\n"),
    ("olmo3_think", {}, THINKS, CHATML + "<think>Well then</think>\n\n"),
    ("gptoss", {}, HARMONY, f"<|end|>{ANALYSIS}Well then{FINAL}"),
    ("qwen3", ON, THINKS, CHATML + "<think>\nWell then</think>\n\n"),
    ("smollm3", ON, THINKS, CHATML + "<think>\nWell then</think>\n"),
    ("gemma4", ON, GEMMA, "<turn|>\n<|turn>model\n<|channel>thought\nWell then<channel|>"),
]
AT_ONCE = [
    ("deepseek_r1_distill", OFF, THINKS, "<｜Assistant｜><think>\n\n</think>\n\n"),
    ("deepseek_r1_distill_v2", OFF, OPENS_ITSELF, "<｜Assistant｜><think>\n\n</think>\n\n"),
    ("qwen3_thinking_2507", OFF, THINKS, CHATML + "<think>\n\n</think>\n\n"),
    ("olmo3_think", OFF, THINKS, CHATML + "<think></think>\n\n"),
    ("gptoss", OFF, HARMONY, f"<|end|>{ANALYSIS}{FINAL}"),
    ("qwen3", {}, THINKS, CHATML + "<think>\n\n</think>\n\n"),
    ("smollm3", {}, THINKS, CHATML + "<think>\n\n</think>\n"),
    ("gemma4", {}, GEMMA, "<turn|>\n<|turn>model\n"),
    ("gemma4_v6", {}, GEMMA, "<turn|>\n<|turn>model\n<|channel>thought\n<channel|>"),
    ("qwen3_instruct_2507_v2", {}, THINKS, CHATML),  # it names the tags, and does not think
    ("llama3_2", ON, THINKS, "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n"),
]


def scripted(template, script):
    model, tokenizer = tiny_model("llama", template)
    follows = {}
    for pair in script.items():
        (before,), (after,) = (tokenizer.encode(text) for text in pair)
        follows[before] = after

    def follow(module, inputs, kwargs, output):
        tokens, kept = kwargs["input_ids"][0], kwargs.get("logits_to_keep", 0)
        for row, token in enumerate(tokens[kept] if isinstance(kept, list) else tokens[-kept:]):
            if int(token) in follows:
                output.logits[0, row, follows[int(token)]] += 50

    model.register_forward_hook(follow, with_kwargs=True)
    return model, tokenizer


def converse(loaded, questions=("One?",), choices=("A", "B"), among_labels=True, **options):
    """The last reply, the last token sequence, and the messages that led to them."""
    agent = LocalAgent(**{"model": "hf:_", "mode": "choice", **options})
    messages = [{"role": "system", "content": agent.system}] if agent.system else []

    async def main():
        async with Engine(*loaded) as engine:
            with engine.cache() as cache:
                conversation = Conversation(engine, agent, cache, among_labels)
                for question in questions:
                    messages.append({"role": "user", "content": question})
                    turn = Turn(list(messages), choices, "I say ", {}, np.random.default_rng(0))
                    reply = (await conversation(turn)).parted()
                    messages.append({"role": "assistant", "content": reply.text})
        return reply, conversation.segments[-1], messages[:-1]

    return asyncio.run(main())


def own_words(tokenizer, segment):
    return tokenizer.decode(
        [t for t, own in zip(segment.tokens, segment.sampled, strict=True) if own]
    )


@pytest.fixture
def today(monkeypatch):
    """Sets the date that transformers gives a template."""

    def set_to(*day):
        clock = type("Clock", (), {"now": staticmethod(lambda: datetime(*day))})
        monkeypatch.setattr("transformers.utils.chat_template_utils.datetime", clock)

    return set_to


@pytest.mark.parametrize(("template", "kwargs", "script", "between"), THINKING + AT_ONCE)
def test_the_label_is_scored_outside_the_reasoning_block(template, kwargs, script, between, today):
    model, tokenizer = loaded = scripted(template, script)
    reply, _, messages = converse(loaded, ("One?", "Two?"), chat_template_kwargs=kwargs)

    today(2026, 1, 1)
    prompt = tokenizer.apply_chat_template(messages, tokenize=False, **OFF | kwargs)
    tokens = tokenizer.encode(prompt[: prompt.index("Two?")] + "Two?" + between + "I say")
    with torch.no_grad():
        plain = model(input_ids=torch.tensor([tokens]), logits_to_keep=1).logits[0, -1].softmax(-1)
    expected = {label: float(plain[tokenizer.encode(f" {label}")]) for label in "AB"}
    assert reply.label_probabilities == approx(expected, rel=1e-3)

    thinks = "Well then" in between
    assert reply.text in ("I say A", "I say B")
    assert reply.reasoning == ("Well then" if thinks else "")
    assert reply.usage["completion_tokens"] == (4 if thinks else 1)
    assert sum(reply.usage.values()) == len(tokens) + 1
    assert f"max_tokens={8192 if thinks else 512}" in reply.adaptations


@pytest.mark.parametrize(
    ("template", "kwargs", "recorded"),
    [
        ("smollm2", {}, []),
        ("qwen3", {}, ["enable_thinking=False"]),
        ("qwen3", OFF, []),
        ("qwen3", ON, ["is opened", "before the prefix"]),
        ("olmo3_think", {}, ["before the prefix"]),
        ("olmo3_think", OFF, ["closed empty"]),
        ("llama3_2", {}, ["2026-01-01"]),
        ("llama3_2", {"date_string": "4 May 2020"}, []),
    ],
)
def test_each_change_to_a_prompt_is_recorded(template, kwargs, recorded):
    reply, *_ = converse(scripted(template, THINKS), chat_template_kwargs=kwargs, max_tokens=9)
    assert len(reply.adaptations) == len(recorded)
    assert all(words in each for words, each in zip(recorded, reply.adaptations, strict=True))


@pytest.mark.parametrize(("template", "kwargs", "script", "between"), THINKING)
def test_free_text_and_training_follow_the_block_and_our_tokens_are_not_the_models(
    template, kwargs, script, between
):
    loaded = scripted(template, script | {" say": " B", " B": "<|im_end|>"})
    for options, end in (({"choices": ()}, "<|im_end|>"), ({"among_labels": False}, "")):
        reply, segment, _ = converse(loaded, chat_template_kwargs=kwargs, **options)
        assert (reply.text, reply.reasoning, reply.finish_reason) == (
            "I say B",
            "Well then",
            "stop",
        )
        assert loaded[1].decode(segment.tokens).endswith(f"One?{between}I say B{end}")
        assert own_words(loaded[1], segment) == f"Well then{script[' then']} B{end}"


def test_a_closing_tag_of_several_tokens_is_found_and_kept_as_sampled():
    script = {"\n": "Well", "Well": "</", "</": "think", "think": ">"}
    model, tokenizer = scripted(None, script)
    tokenizer.chat_template = trl_template("qwen3_thinking_2507")
    reply, segment, _ = converse((model, tokenizer))
    assert tokenizer.decode(segment.tokens).endswith(f"<think>\nWell</think>\n\n{reply.text}")
    assert own_words(tokenizer, segment) == "Well</think>" + reply.text[-2:]


@pytest.mark.parametrize(
    ("ending", "limit", "column"), [("</think>", 2, "truncated"), ("<|im_end|>", 9, "invalid")]
)
@pytest.mark.parametrize("mode", ["choice", "text"])
def test_a_block_that_is_never_closed_is_never_scored(mode, ending, limit, column, tmp_path):
    loaded = scripted("deepseek_r1_distill", THINKS | {" then": ending})
    agent = {"model": "hf:m", "loaded": loaded, "mode": mode, "max_tokens": limit}
    play(tmp_path, "questionnaire", {"m": agent}, tasks=1)
    (episode,) = episodes(tmp_path).values()
    assert episode["trials"][0][column] == 1
    for turn in episode["turns"]:
        assert turn["answer"] is None and "label_probabilities" not in turn
        assert turn["reasoning"] == "Well then"


@pytest.mark.parametrize(
    ("template", "kwargs", "limit"),
    [
        *((name, {}, 8192) for name in ("qwen3", "smollm3", "olmo3_think", "gptoss")),
        *((name, OFF, 512) for name in ("qwen3", "olmo3_think")),
        ("gemma4", ON, 8192),
        ("gemma4", {}, 512),
        ("llama3_2", {}, 512),
    ],
)
def test_text_mode_has_room_to_think(template, kwargs, limit):
    ends = dict.fromkeys(("\n", "\n\n", "<think>", "istant"), "<|im_end|>")
    reply, *_ = converse(scripted(template, ends), mode="text", chat_template_kwargs=kwargs)
    assert f"max_tokens={limit}" in reply.adaptations


def test_a_thought_may_be_longer_than_a_plain_models_limit():
    model, tokenizer = loaded = scripted("olmo3_think", {"<think>": " then", " then": " then"})
    passes, end = iter(range(10**6)), tokenizer.eos_token_id

    def stop(module, inputs, output):
        output.logits[..., end] += 100 * (next(passes) == 600)

    Engine(*loaded)
    model.register_forward_hook(stop)
    reply, *_ = converse(loaded, mode="text")
    assert (reply.usage["completion_tokens"], reply.finish_reason) == (601, "stop")


@pytest.mark.parametrize(
    ("template", "end", "other"),
    [
        ("phi3", "<|end|>", "<|start|>"),  # the template puts the declared EOS after it
        ("gptoss", "<|return|>", "<|end|>"),
        ("inkling", "<|content_model_end_sampling|>", "<|end_message|>"),  # that ends thoughts too
    ],
)
def test_the_templates_end_of_turn_ends_a_reply_though_it_is_not_declared(template, end, other):
    model, tokenizer = tiny_model("llama", template, vocab_size=50_000)
    tokenizer.add_tokens([end, other], special_tokens=True)
    Engine(model, tokenizer)
    script = iter(tokenizer.encode(f"Well{other} then{end} more"))

    def say(module, inputs, output):
        output.logits[..., next(script)] += 100

    model.register_forward_hook(say)
    reply, segment, _ = converse((model, tokenizer), mode="text", max_tokens=5)
    assert (own_words(tokenizer, segment), reply.finish_reason) == (
        f"Well{other} then{end}",
        "stop",
    )
    assert end not in reply.text


def test_gemma_4s_reasoning_is_parted_from_its_answer():
    assert split_reasoning("<|channel>thought\nA, or\n<channel|>B") == ("B", "A, or")
    assert split_reasoning("<|channel>thought\nA") == ("", "A")


@pytest.mark.parametrize("template", ["llama3_2", "smollm3", "gptoss", "mistral_medium_3_5_v2"])
def test_the_date_in_a_prompt_is_the_same_on_any_day(template, today):
    _, tokenizer = loaded = tiny_model("llama", template)
    today(2029, 3, 9)
    _, segment, messages = converse(loaded, mode="text", max_tokens=1)
    today(2026, 1, 1)
    expected = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    assert "2026" in expected and segment.text.startswith(expected)


def test_kwargs_reach_the_template_and_bad_ones_are_refused(tmp_path):
    loaded, kwargs = scripted("gptoss", HARMONY), {"reasoning_effort": "low"}
    assert "Reasoning: low" in converse(loaded, chat_template_kwargs=kwargs)[1].text
    for bad, complaint in (({"tokenize": True}, "itself"), ({"reasoning_effort": 1}, "template")):
        agent = {"model": "hf:m", "loaded": loaded, "chat_template_kwargs": bad}
        with pytest.raises(InputError, match=complaint):
            play(tmp_path / complaint, "questionnaire", {"m": agent}, tasks=1)


def test_the_system_role_is_decided_for_the_template_and_recorded(tmp_path):
    agent = {"model": "hf:m", "loaded": tiny_model("llama", "gemma"), "mode": "choice"}
    play(tmp_path, "questionnaire", {"m": agent | {"system": "Be odd."}}, tasks=1)
    (episode,) = episodes(tmp_path).values()
    assert NO_SYSTEM_ROLE in episode["adaptations"]
    assert episode["messages"][0]["role"] == "user"
    assert episode["messages"][0]["content"].startswith("Be odd.\n\n")
    # This template edits a system prompt, which is no sign that it lacks the role.
    reply, segment, _ = converse(scripted("smollm3", THINKS), system="Be /no_think odd.")
    assert NO_SYSTEM_ROLE not in reply.adaptations and "user\nOne?" in segment.text


def test_the_lens_reads_after_a_closed_block(tmp_path):
    agent = {"model": "hf:m", "loaded": tiny_model("llama", "olmo3_think"), "mode": "choice"}
    settings = {"tasks": 1, "sweep.persona": ["none"]}
    table = curiogym.lens(agent, out=tmp_path / "lens", settings=settings)
    play(tmp_path / "run", "questionnaire", {"m": agent | {"chat_template_kwargs": OFF}}, tasks=1)
    (episode,) = episodes(tmp_path / "run").values()
    assert table["label_mass"].iloc[-1] == approx(episode["turns"][0]["label_mass"], rel=1e-3)
    with pytest.raises(InputError, match="switch thinking off"):
        curiogym.lens(agent | {"chat_template_kwargs": ON}, out=tmp_path / "on", settings=settings)
