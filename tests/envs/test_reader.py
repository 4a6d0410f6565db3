"""The reply reader, against labelled replies and on arbitrary text.

The cases in replies_more.jsonl are model-written and model-labelled. Those marked "missed" have
a clear answer that the rules do not find: they must stay unreadable rather than be misread.
"""

import json
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curiogym.envs.reader import read_choice, read_word, split_reasoning

DATA = Path(__file__).parents[1] / "data"
PATTERN = "ab_nd_ned"
LIKERT = {"1": "Not at all like me", "4": "Neutral", "7": "Completely like me"}
WANT = {"1": "Not at all", "2": "A little", "3": "Quite a bit", "4": "A lot"}
QUESTIONS = {
    "questionnaire": (tuple("1234567"), LIKERT),
    "ten-point": (tuple(map(str, range(11))), None),
    "want": (tuple("1234"), WANT),
    "tries": (tuple("01234"), None),
    "submarine": (("A", "B"), None),
    "machine": (("A", "B"), {"A": "blue", "B": "green"}),
    "letters": (tuple("ABCDEFGHIJ"), None),
    "type": (tuple(map("".join, product("EI", "SN", "TF", "JP"))), None),
    "yes-no": (("yes", "no"), None),
    "open-skip": (("open", "skip"), None),
}
CASES = [
    case | {"answer": None} if case.get("missed") else case
    for path in sorted(DATA.glob("replies*.jsonl"))
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines())
]
FRAGMENTS = [
    *("<think>", "</think>", "[THINK]", "<thi", "nk>", "<|channel|>", "final", "analysis", "We"),
    *("Answer: ", "\\boxed{", "}", "**", "not ", " or ", "A", "a", "7", "4.5", "one", "abandoned"),
    *(" ", "\n", ".", ",", "_", "-", "\0", "\ud800", "²", "İ", "ſ", "§", "☛", "9" * 5000),
]
any_text = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
questions = st.sampled_from(list(QUESTIONS.values()))
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def read(study, reply, step=1):
    if study == "word":
        return read_word(reply, PATTERN)
    choices, meanings = QUESTIONS[study]
    return read_choice(reply, choices[::step], meanings)


@pytest.mark.parametrize("study", [*QUESTIONS, "word"])
@pytest.mark.parametrize("step", [1, -1], ids=["forward", "reversed"])
def test_labelled_replies(study, step):
    expected = {case["reply"]: case["answer"] for case in CASES if case["study"] == study}
    assert {reply: read(study, reply, step) for reply in expected} == expected


def test_reasoning_never_changes_a_reading():
    for case in CASES:
        reply = "<think>Final answer: A, 2, INFP, yes, absconded</think>" + case["reply"]
        assert read(case["study"], reply) == case["answer"], reply


@pytest.mark.parametrize("study", QUESTIONS)
@pytest.mark.parametrize("form", ["{}", "**{}**", "Answer: {}", "\\boxed{{{}}}", "I choose {}!"])
def test_every_label_is_read(study, form):
    for label in QUESTIONS[study][0]:
        assert read(study, form.format(label)) == label


@pytest.mark.parametrize("study", QUESTIONS)
@pytest.mark.parametrize("opening", ["", "Answer: ", "My guess is ", "Final answer: "])
@pytest.mark.parametrize("form", ["{}", "{}.", "({})", "Answer: {}", "\\boxed{{{}}}", "{}: good"])
def test_listing_every_label_is_unreadable(study, opening, form):
    for separator, step in product([" ", ", ", "\n", " or ", "/", "; "], [1, -1]):
        reply = opening + separator.join(map(form.format, QUESTIONS[study][0][::step]))
        assert read(study, reply) is None, reply


@pytest.mark.parametrize(
    ("text", "said", "reasoning"),
    [
        (" no tags \n", " no tags \n", ""),
        ("<think>x</think>\nB", "B", "x"),
        ("<THINKING>x</Thinking>B", "B", "x"),
        ("[THINK]x[/THINK]B", "B", "x"),
        ("<thought>x</thought>A<reasoning>y</reasoning>B", "A\nB", "x\ny"),
        ("<think>x<reflection>y</reflection>z</think>B", "B", "x\ny\nz"),
        ("<think>x<think>y</think>B", "B", "x\ny"),
        ("x</think>B", "B", "x"),
        ("B<think>x", "B", "x"),
        ("analysisWe pick.assistantfinalB", "B", "We pick."),
        ("<|channel|>analysis<|message|>x", "", "x"),
        (
            "<|channel|>analysis<|message|>x<|end|>"
            "<|start|>assistant<|channel|>final<|message|>B<|return|>",
            "B",
            "x",
        ),
    ],
)
def test_split_reasoning(text, said, reasoning):
    assert split_reasoning(text) == (said, reasoning)


@seeded
@given(any_text)
def test_splitting_twice_changes_nothing(text):
    said, _ = split_reasoning(text)
    assert split_reasoning(said) == (said, "")


@seeded
@given(any_text, questions)
def test_any_text_reads_as_a_label_or_none(text, question):
    choices, meanings = question
    answer = read_choice(text, choices, meanings)
    assert answer is None or answer in choices
    assert read_choice(text, choices[::-1], meanings) == answer


@seeded
@given(any_text)
def test_any_text_reads_as_a_word_or_none(text):
    word = read_word(text, PATTERN)
    assert word is None or (word.isalpha() and word.islower())
