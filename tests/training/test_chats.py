"""From a run to chats, and from chats to what SFT reads."""

import json

import pytest
from support import episodes, play
from support.models import tiny_model

import curiogym
from curiogym import Reply
from curiogym.agents.hf import LocalAgent
from curiogym.envs.core.tools import Tool
from curiogym.training.chats import read_chats
from curiogym.training.sft import IGNORED, examples_of

SHORT = {"submarine": {"sets": 1, "reward": "curiosity"}}


def exported(folder, **options):
    curiogym.export(folder, out=folder / "chats.jsonl", **options)
    return [json.loads(line) for line in (folder / "chats.jsonl").read_text().splitlines()]


def said(chat, role):
    return [message["content"] for message in chat["messages"] if message["role"] == role]


def test_a_run_exports_as_the_chats_that_choice_mode_would_have_had(cli, tiny, tmp_path):
    play(tmp_path / "model", SHORT, {"m": {"model": tiny, "mode": "choice"}})
    (episode,) = episodes(tmp_path / "model").values()
    labels = iter(turn["answer"] for turn in episode["turns"])
    play(tmp_path / "teacher", SHORT, lambda turn: next(labels))
    assert cli("export", tmp_path / "teacher", "--out", tmp_path / "chats.jsonl").status == 0
    chat = json.loads((tmp_path / "chats.jsonl").read_text())
    assert (chat["messages"], chat["reward"]) == (episode["messages"], episode["reward"])
    assert cli("export", tmp_path / "model", "--out", tmp_path / "model/episodes.jsonl").status == 2


def test_unreadable_replies_are_left_out_unless_asked_for(tmp_path):
    replies = iter(["Hm.", "I'd say B.", "Hm.", "Er.", "A"])
    play(tmp_path, SHORT, {"stumbles": lambda turn: next(replies), "silent": lambda turn: ""})
    (chat,) = exported(tmp_path)
    assert [message["role"] for message in chat["messages"]] == ["user", "assistant"] * 2
    assert said(chat, "assistant") == ["I'd say B.", "Answer: A"]
    assert "could not read" not in str(chat) and "No window was opened" in said(chat, "user")[1]
    assert said(exported(tmp_path, labels_only=True)[0], "assistant")[0] == "Answer: B"
    assert sorted(len(chat["messages"]) for chat in exported(tmp_path, unreadable=True)) == [10, 12]


def test_a_native_call_that_was_unreadable_leaves_no_result_behind(tmp_path):
    def call(name, **arguments):
        return Reply("", tool_calls=[{"name": name, "arguments": arguments}])

    replies = iter(
        [call("test", objects=7), call("test", objects=[]), call("answer", blickets=[], rule="any")]
    )
    play(tmp_path, "blicket", lambda turn: next(replies), tasks=1)
    (chat,) = exported(tmp_path)
    assert [message["role"] for message in chat["messages"]] == [
        "user",
        "assistant",
        "tool",
        "assistant",
    ]
    assert chat["messages"][2]["tool_call_id"] == chat["messages"][1]["tool_calls"][0]["id"]


@pytest.mark.parametrize(("template", "count"), [(None, 1), ("qwen3", 3)])
def test_sft_reads_a_chat_once_unless_the_template_rewrites_it(template, count):
    tokenizer = tiny_model("llama", template)[1]
    pairs = [(f"Question {number}?", f"Reply {number}.") for number in range(3)]
    messages = [
        {"role": r, "content": c}
        for pair in pairs
        for r, c in zip(("user", "assistant"), pair, strict=True)
    ]
    agent = LocalAgent(model="hf:_", chat_template_kwargs={"enable_thinking": False})
    examples = list(examples_of({"messages": messages}, tokenizer, agent))
    trained = [token for example in examples for token in example["labels"] if token != IGNORED]
    assert tokenizer.decode(trained) == "".join(f"{reply}<|im_end|>\n" for _, reply in pairs)
    assert len(examples) == count
    assert tokenizer.decode(examples[-1]["input_ids"]) == tokenizer.apply_chat_template(
        messages, tokenize=False
    )


NATIVE = '<tool_call>\n{{"name": "{}", "arguments": {}}}\n</tool_call>'
AS_TEXT = ["test(objects=[])", 'answer(blickets=[], rule="any")']
AS_QWEN = [
    NATIVE.format("test", '{"objects": []}'),
    NATIVE.format("answer", '{"blickets": [], "rule": "any"}'),
]


@pytest.mark.parametrize(
    ("template", "mode", "calls"),
    [("qwen2_5", "tools", AS_QWEN), ("qwen2_5", "choice", AS_TEXT), ("smollm3", "tools", AS_TEXT)],
)
def test_sft_learns_exported_calls_and_not_their_results(template, mode, calls, tmp_path):
    made = iter([("test", {"objects": []}), ("answer", {"blickets": [], "rule": "any"})])
    replies = (Reply("", tool_calls=[{"name": name, "arguments": given}]) for name, given in made)
    play(tmp_path, "blicket", lambda turn: next(replies), tasks=1)
    exported(tmp_path)
    (chat,) = read_chats(tmp_path / "chats.jsonl")
    chat["tools"] = [Tool("test", "Marked.").schema]
    tokenizer = tiny_model("llama", template)[1]
    (example,) = examples_of(chat, tokenizer, LocalAgent(model="hf:_", mode=mode))
    trained = tokenizer.decode([token for token in example["labels"] if token != IGNORED])
    assert trained == "".join(f"{call}<|im_end|>\n" for call in calls)
    text = tokenizer.decode(example["input_ids"])
    assert "stays dark" in text and ("Marked." in text) == (mode == "tools")
