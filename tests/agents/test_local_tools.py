"""`hf:` in tool studies, with real chat templates and a tiny model that says what it is told to."""

import asyncio
from enum import Enum
from typing import Annotated, Literal

import numpy as np
import pytest
import torch
from pydantic import Field
from support import episodes, play
from support.models import tiny_model
from trl import chat_template_utils as trl_formats

from curiogym import Ask, InputError, Measure, Study, Trial, Turn
from curiogym.agents.hf import LocalAgent
from curiogym.agents.local import conversation
from curiogym.agents.local.engine import Engine
from curiogym.agents.local.text_calls import listed_calls
from curiogym.envs.core.tools import Tool

END = "<|im_end|>"
HERMES = (
    '<tool_call>\n{"name":"dig",  "arguments":{"depth":2}}\n</tool_call>'  # no template's spacing
)
QWEN, GPTOSS = trl_formats.qwen3_template, trl_formats.gptoss_template


class Digging(Study):
    def play(self, task, rng):
        for number in range(2):
            call = yield Ask(f"Hole {number}?", tools=[Tool("dig", "Use the spade.", depth=int)])
            yield Trial(depth=call and call.arguments["depth"])

    def measures(self):
        return [Measure(name="depth", column="depth")]


@pytest.fixture
def played(tmp_path, monkeypatch):
    """Plays an episode in which each reply is `says`. Gives it, and each sequence that was read."""

    def play_one(template, parser, says, study=Digging, **options):
        model, tokenizer = tiny_model("llama", template, vocab_size=50_000)
        tokenizer.add_tokens(["<|call|>"], special_tokens=True)
        model.generation_config.eos_token_id = tokenizer.encode("<|call|>")
        tokenizer.response_template = parser
        script, segments, make = iter(tokenizer.encode(says) * 9), [], conversation.Segment
        monkeypatch.setattr(conversation, "sample", lambda *_: next(script))
        monkeypatch.setattr(
            conversation, "Segment", lambda: segments.append(make()) or segments[-1]
        )
        agent = {"model": "hf:m", "loaded": (model, tokenizer), "mode": "tools", **options}
        play(tmp_path, study, {"m": agent}, tasks=1)
        (episode,) = episodes(tmp_path).values()
        return episode, [tokenizer.decode(segment.tokens) for segment in segments]

    return play_one


def depths(episode):
    return [trial.get("depth") for trial in episode["trials"]]


@pytest.mark.parametrize(
    ("template", "parser", "result"),
    [
        ("qwen2_5", QWEN, "<tool_response>\nHole 1?\n</tool_response>"),
        ("qwen2_5", None, "Hole 1?"),
        ("smollm3", QWEN, "Hole 1?"),  # it ignores `tool_calls`
        ("smollm3", None, "Hole 1?"),
    ],
)
def test_tools_are_offered_and_a_call_stays_as_it_was_sampled(template, parser, result, played):
    episode, (text,) = played(template, parser, f"Down.\n{HERMES}{END}")
    assert depths(episode) == [2, 2]
    assert episode["messages"][2]["role"] == ("tool" if parser else "user")
    assert "Use the spade." in text.partition("<tools>\n")[2].partition("</tools>")[0]
    assert f"assistant\nDown.\n{HERMES}{END}\n<|im_start|>user\n{result}{END}" in text


@pytest.mark.parametrize("parser", [QWEN, None])
@pytest.mark.parametrize(
    ("template", "opening"), [("qwen3", "<think>\n"), ("qwen3_thinking_2507", "")]
)
def test_a_call_in_a_thought_is_no_move(template, opening, parser, played):
    thought = HERMES.replace("2", "7")
    episode, texts = played(template, parser, f"{opening}{thought}\n</think>\n\n{HERMES}{END}")
    assert depths(episode) == [2, 2]
    assert [turn["reasoning"] for turn in episode["turns"]] == [thought] * 2
    assert "max_tokens=8192" in episode["adaptations"]
    assert texts[-1].count(HERMES) == 2
    assert texts[-1].count(thought) == (2 if parser else 1)  # Qwen3 keeps it until a user speaks


def test_a_template_that_needs_a_structured_call_gets_one_with_its_reasoning(played):
    says = (
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant to=functions.dig"
        '<|channel|>commentary json<|message|>{"depth": 2}<|call|>'
    )
    episode, (text,) = played("gptoss", GPTOSS, says)
    assert depths(episode) == [2, 2] and episode["turns"][0]["reasoning"] == "Hm."
    assert f"{says}<|start|>functions.dig to=assistant" in text


@pytest.mark.parametrize(
    "call", [HERMES.replace("}}", ""), HERMES.replace("dig", "fly"), "<tool_call>[2]</tool_call>"]
)
def test_a_faulty_call_is_invalid_and_stays_in_the_history(call, played):
    episode, (text,) = played("qwen2_5", QWEN, call + END)
    assert [trial["invalid"] for trial in episode["trials"]] == [1, 1]
    assert text.count(call) == 4


@pytest.mark.parametrize("parser", [QWEN, None])
def test_labels_are_the_tool_answer(parser, played):
    says = '<tool_call>\n{"name": "answer", "arguments": {"label": "B"}}\n</tool_call>' + END
    episode, texts = played("qwen2_5", parser, says, {"submarine": {"sets": 1}})
    assert {turn["answer"] for turn in episode["turns"]} == {"B"}
    assert '"name": "answer"' in texts[0].partition("</tools>")[2].partition("</tools>")[0]


@pytest.mark.parametrize(
    ("template", "options"), [("smollm2", {}), ("smollm3", {"system": "Be odd. /system_override"})]
)
def test_a_template_that_leaves_the_tools_out_is_refused(template, options, played):
    with pytest.raises(InputError, match="no format for tools"):
        played(template, None, "", **options)


AB = Literal["a", "b"]
SUBSETS = ["[]", '["a"]', '["b"]', '["a", "b"]', '["b", "a"]']


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (list[AB], SUBSETS),
        (Annotated[set[AB], Field(min_length=1, max_length=2)], SUBSETS[1:]),
        (
            Annotated[list[AB], Field(min_length=2, max_length=2)],
            ['["a", "a"]', *SUBSETS[3:], '["b", "b"]'],
        ),
        (bool | None, ["true", "false", "null"]),
        (Literal["a"], ['"a"']),
        (Enum("Side", {"LEFT": "l", "RIGHT": "r"}), ['"l"', '"r"']),
        (Annotated[int, Field(gt=1, le=3)], ["2", "3"]),
        (Annotated[int, Field(ge=1)], []),
        (Annotated[int, Field(ge=0, le=10_000)], []),
        (list[Literal[tuple(range(30))]], []),
        (str, []),
        (AB | float, []),
    ],
)
def test_calls_are_listed_whole_or_not_at_all(kind, values):
    assert listed_calls([Tool("f", x=kind).schema]) == [f"f(x={value})" for value in values]


def replies(loaded, tools, count, or_text=False, **options):
    agent = LocalAgent(model="hf:_", mode="choice", **options)
    messages, schemas = [{"role": "user", "content": "Go."}], [tool.schema for tool in tools]

    async def one(engine, seed):
        turn = Turn(messages, (), "", {}, np.random.default_rng(seed), schemas, or_text=or_text)
        with engine.cache() as cache:
            return await conversation.Conversation(engine, agent, cache)(turn)

    async def main():
        async with Engine(*loaded) as engine:
            return [await one(engine, seed) for seed in range(count)]

    return asyncio.run(main())


def test_calls_are_drawn_as_often_as_plain_passes_say():
    model, tokenizer = loaded = tiny_model("llama")
    tools = [Tool("go", side=Literal["left", "right"]), Tool("wait")]
    calls = ['go(side="left")', 'go(side="right")', "wait()"]
    found = [reply.text for reply in replies(loaded, tools, 200, temperature=2)]
    chat = [{"role": "user", "content": "Go."}]
    prompt = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)

    def shares(start, *words):
        with torch.no_grad():
            logits = model(torch.tensor([tokenizer.encode(prompt + start)])).logits[0, -1]
        return (logits[tokenizer.convert_tokens_to_ids(list(words))] / 2).softmax(0).tolist()

    (go, wait), (left, right) = shares("", "go", "wait"), shares('go(side="', "left", "right")
    assert set(found) == set(calls)
    for call, share in zip(calls, (go * left, go * right, wait), strict=True):
        assert abs(found.count(call) - 200 * share) < 3 * (200 * share * (1 - share)) ** 0.5


def test_a_token_that_opens_any_list_does_not_force_the_empty_one(smol):
    model, tokenizer = smol
    assert "=[" in tokenizer.tokenize("f(x=[])") and '=["' in tokenizer.tokenize('f(x=["a"])')

    def favour_the_bare_bracket(module, given, logits):
        logits[..., tokenizer.convert_tokens_to_ids(["=[", '"'])] += 100

    with model.lm_head.register_forward_hook(favour_the_bare_bracket):
        (reply,) = replies(smol, [Tool("f", x=list[Literal["a"]])], 1)
    assert reply.text == 'f(x=["a"])'


def test_a_large_tree_costs_only_the_forks_on_one_path():
    loaded, passes = tiny_model("llama"), []
    Engine(*loaded)
    loaded[0].register_forward_hook(lambda *_: passes.append(1))
    (reply,) = replies(loaded, [Tool("f", x=Annotated[int, Field(ge=100, le=999)])], 1)
    assert 100 <= int(reply.text.removeprefix("f(x=").removesuffix(")")) <= 999
    assert len(passes) == 4  # the first token, and three digits
    assert not reply.label_probabilities


@pytest.mark.parametrize(("kind", "or_text"), [(bool, True), (str, False)])
def test_the_model_writes_freely_where_a_list_would_leave_answers_out(kind, or_text):
    tools = [Tool("f", x=kind), Tool("wait")]
    (reply,) = replies(tiny_model("llama"), tools, 1, or_text, max_tokens=2)
    assert (reply.finish_reason, reply.adaptations) == ("length", ())


def test_the_real_small_model_gets_a_blicket_score(smol, tmp_path):
    agent = {"model": "hf:m", "loaded": smol, "mode": "choice"}
    play(tmp_path, "blicket", {"m": agent}, tasks=1)
    (episode,) = episodes(tmp_path).values()
    said = [message["content"] for message in episode["messages"][1::2]]
    assert [turn["answer"] for turn in episode["turns"]] == said
    assert said[-1].startswith("answer(") and episode["reward"] in (0, 1)
    assert conversation.AMONG_CALLS in episode["adaptations"]
