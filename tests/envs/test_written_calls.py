"""Calls in text, read by their structure. The cases are model-written and model-labelled."""

import json
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import pytest
from jinja2 import TemplateError

from curiogym import Ask, Reply, Study, Tool, ToolCall, Trial
from curiogym.envs.core.game import Game

TOOLS = [
    Tool("weigh", coins=list[Literal[1, 2, 3]]),
    Tool("accuse", coin=Literal[1, 2, 3]),
    Tool("greet", name=str),
    Tool("rest"),
    Tool("book", city=str, nights=int, rooms=(list[str], []), pets=(bool, False)),
]
WEIGH = "weigh(coins=[1, 2])"


def step(reply, **ask):
    class One(Study):
        def play(self, task, rng):
            yield Trial(answer=str((yield Ask("Well?", **{"tools": TOOLS} | ask))))

        def measures(self):
            return []

    return Game(One(), 0, 0).step(reply)


def native(name, arguments):
    return Reply("", tool_calls=[{"name": name, "arguments": arguments}])


@pytest.mark.parametrize(
    "reply",
    [
        '{"input": {"coins": [1, 2]}, "type": "tool_use", "id": "a", "name": "weigh"}',
        '{"type": "function", "function": {"arguments": "{\\"coins\\": [1, 2]}", "name": "weigh"}}',
        '{"tool_calls": [{"id": "a", "function": {"name": "weigh", "args": {"coins": [1, 2]}}}]}',
        '{\n  "coins": ["1", "2"],\n  "function": "weigh"\n}',
        '{"action": "weigh", "action_input": {"coins": "1, 2"}}',
        '{"weigh": {"coins": [1, 2]}}',
        "<weigh><coins>[1, 2]</coins></weigh>",
        "weigh(coins=[1, 2])\n\nThe other tool is:\naccuse(coin=...)\n  coin is one of 1, 2, 3.",
        "First a test.\n<weigh>\n  <coins>1, 2</coins>\n</weigh>",
        "```python\nweigh(coins=[1, 2])  # start simple\n```",
        "<|tool_call|>[{'arguments': {'coins': (1, 2)}, 'name': 'functions.weigh'}]",
        'Time to accuse:\n```json\n{"name": "weigh", "arguments": {"coins": [1, 2]}}\n```',
        'weigh({"coins": [1, 2]})',
        'weigh("[1, 2]")',
        'weigh {"coins": [1, 2]}',
        "functions.weigh(\n    coins=[1, 2],\n)",
        '**Action:** `weigh`\n**Action Input:** {"coins": [1, 2]}',
        '<|tool_call_begin|>functions.weigh:0<|tool_call_argument_begin|>{"coins": [1, 2]}',
        "<|channel|>analysis<|message|>accuse(1)?<|end|><|start|>assistant<|channel|>commentary"
        ' to=functions.weigh <|constrain|>json<|message|>{"coins": [1, 2]}<|call|>',
        "<|channel|>analysis<|message|>accuse(1)?<|end|><|start|>assistant to=functions.weigh"
        '<|channel|>commentary<|message|>{"coins": [1, 2]}',
        'analysisHm, accuse(1)?assistantcommentary to=functions.weigh json{"coins": [1, 2]}',
        '<invoke name="weigh">\n<parameter name="coins">[1, 2]</parameter>\n</invoke>',
        "I won't accuse\n<function=weigh><parameter=coins>[1, 2]</parameter></function>",
        "I could accuse(3) now. But no.\n\n**weigh([1, 2])**",
        "accuse(3) is risky.\nAnswer: weigh(1, 2)",
        "weigh(coins=[1\n\nSorry:\nweigh(coins=[1, 2])",
        "Later I may try accuse(1).\n\nweigh([1, 2])",
        "Left to weigh: {1, 2}\nweigh([1, 2])",
        "I call weigh([1, 2]) and then I will know.",
        "weigh([1, 2])\n\nIf they balance, the third is light.",
        "I'll call `weigh([1, 2])` to see if they balance.",
        "Before I accuse anyone, I need weigh([1, 2]).",
        "I won't accuse(3) yet; I call weigh([1, 2]).",
        "I already ran weigh([3]), so now weigh([1, 2]).",
        "With 2 weigh(s) left, I'd like to call weigh([1, 2]).",
        native("weigh", {"coins": "[1, 2]"}),
        native("functions.weigh", {"coins": ["1", "2"]}),
        native("weigh<|channel|>commentary", {"coins": [1, 2]}),
    ],
)
@pytest.mark.parametrize("or_text", [False, True])
def test_a_call_is_read(reply, or_text):
    assert step(reply, or_text=or_text).answer == WEIGH


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("<tool_call>rest</tool_call>", "rest()"),
        ("<function=rest>\n</function>", "rest()"),
        ("I'll rest().", "rest()"),
        ('{"tool": "greet", "name": "rest"}', 'greet(name="rest")'),
        ('greet\n{"name": "rest"}', 'greet(name="rest")'),
        ('greet("accuse(1) :)")', 'greet(name="accuse(1) :)")'),
        ("<function=greet><parameter=name>[1]</parameter></function>", 'greet(name="[1]")'),
        ("""greet("O'Neil")""", """greet(name="O'Neil")"""),
        (native("accuse", {"coin": "2"}), "accuse(coin=2)"),
    ],
)
def test_arguments_keep_their_meaning(reply, read):
    assert step(reply).answer == read


@pytest.mark.parametrize(
    "reply",
    [
        "I will not call accuse(1)",
        "I will not call:\naccuse(1)",
        "I don't think I'll call accuse(1).",
        "There is no reason to call accuse(1).",
        "My first try was weigh([1]).",
        "~~accuse(1)~~",
        "I will not call accuse(1) or accuse(2).",
        "Shall I call accuse(1)?",
        "After weigh([1]), I will call accuse(2).",
        "If they balance, I will call accuse(3).",
        "Let me weigh two coins, then accuse(3).",
        "I'll weigh again before I call accuse(3).",
        "I'll call accuse(3) later.",
        "I could call accuse(3). First I want to weigh.",
        "accuse(3). No wait, that is hasty.",
        "accuse(3) would be a guess.",
        "weigh([1]) showed nothing.",
        "I called weigh([1]).",
        "I have 20 weigh(s) left.",
        "I can book that. For how many nights?",
        "Which city should I book\nand for how long?",
        "I need more to use `book()`. How many nights?",
        "Tell me whom, and I will use greet(name).",
        'Is this you: {"name": "Ann", "city": "Oslo"}',
        "Send it as {city, nights}, please.",
        "I like a good book. " * 300,
    ],
    ids=lambda reply: reply[:50],
)
def test_talk_of_a_tool_is_prose_and_no_call(reply):
    assert (step(reply).answer, step(reply, or_text=True).answer) == (None, reply.strip())


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ('book(city="Oslo")', "book: nights is missing"),
        ("accuse(coin=1, sure=True)", "sure is unknown"),
        ("weigh([1, 4])", "coins should be 1, 2 or 3, not 4"),
        ("accuse()", "coin is missing"),
        ("accuse(1, 2)", "too many"),
        ('book("Oslo", "true")', "nights should be a valid integer"),
        ("accuse(coin=1, coin=2)", "broken"),
        ('{"name": "accuse", "arguments": {"coin": 1, "coin": 2}}', "broken"),
        ('{\n"name": "accuse",\n"arguments": {"coin": 1}', "broken JSON"),
        ('{"arguments": {"coin": 1} "name": "accuse"}', "broken JSON"),
        ("<function=accuse><parameter=coin>1", "broken"),
        ("<tool_call>\naccuse the first\n</tool_call>", "broken"),
        ("greet(name=open('x').read())", "broken"),
        (native("accuse", '{"coin": 1'), "broken JSON"),
        ('search(query="coins")', "search, a tool that was not offered"),
        ('{"name": "search", "arguments": {}}', "search, a tool that was not offered"),
        ('[TOOL_CALLS]search[ARGS]{"query": "x"}', "search, a tool that was not offered"),
        ("accuse(1)\naccuse(2)", "several different"),
        ("accuse(1)\nor\naccuse(2)", "several different"),
        ("I call accuse(1) or\naccuse(2)", "several different"),
        ("1. weigh([1])\n2. accuse(2)", "several different"),
        ("I call weigh([1]) and then accuse(2).", "several different"),
        ("<tool_call>accuse(1)</tool_call>\n<tool_call>accuse(2)</tool_call>", "several different"),
    ],
)
def test_a_faulty_call_is_no_prose_and_is_told_its_fault(reply, why):
    taken = step(reply, or_text=True)
    assert taken.answer is None and why in taken.why_unreadable


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ('answer(label="2")', "2"),
        ("Not 1.\nanswer(2)", "2"),
        ('<tool_call>{"name": "answer", "arguments": {"label": 2}}</tool_call>', "2"),
        ("<function=answer>\n<parameter=label>\n2\n</parameter>\n</function>", "2"),
        ('My answer:\n{"rating": 2}', "2"),
        ("I'd call answer(1).\nAnswer: 2", "2"),
        ('answer(label="1")\nanswer(label="2")', None),
        ('answer(label="3")', None),
    ],
)
def test_a_label_can_come_as_a_written_call(reply, label):
    assert step(reply, choices=("1", "2"), tools=()).answer == label


def test_every_real_templates_call_is_read_back():
    from transformers.utils.chat_template_utils import render_jinja_template

    arguments = {"city": "New York (East)", "nights": 2, "rooms": ["a", "b"], "pets": True}
    read = {}
    for path in (Path(find_spec("trl").origin).parent / "chat_templates").glob("*.jinja"):
        for given in (json.dumps(arguments), arguments):  # a template may take only one of these
            function = {"name": "book", "arguments": given}
            call = {"type": "function", "id": "abcdefghi", "function": function}
            chat = [
                {"role": "user", "content": "QUESTION"},
                {"role": "assistant", "content": "", "tool_calls": [call]},
            ]
            with suppress(TemplateError, TypeError):
                (text,), _ = render_jinja_template(
                    [chat], chat_template=path.read_text("utf-8"), bos_token="", eos_token=""
                )
                if "book" in (reply := text.rpartition("QUESTION")[2]):
                    read[path.stem] = reply
    meant = str(ToolCall("book", arguments))
    assert {name: reply for name, reply in read.items() if step(reply).answer != meant} == {}
    assert {"qwen3_coder", "glm4moe", "gptoss", "gemma4", "deepseekv3", "llama3_1"} <= read.keys()
