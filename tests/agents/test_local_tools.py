"""`hf:` in tool studies, with real chat templates and a tiny model that says what it is told to."""

import pytest
from support import episodes, play
from support.models import tiny_model
from trl import chat_template_utils as trl_formats

from curiogym import Ask, InputError, Measure, Study, Trial
from curiogym.agents.local import conversation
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
