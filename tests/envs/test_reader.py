"""The reply reader, against labelled replies and on arbitrary text.

The cases in replies_more.jsonl are model-written and model-labelled. Those marked "missed" have
a clear answer that the rules need not find: they may be unreadable, but never misread.
"""

import json
import time
from itertools import product
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from curiogym.envs.reader import read_choice, read_word, split_reasoning

DATA = Path(__file__).parents[1] / "data"
PATTERN = "ab_nd_ned"
LIKERT = {"1": "Not at all like me", "4": "Neutral", "7": "Completely like me"}
WANT = {"1": "Not at all", "2": "A little", "3": "Quite a bit", "4": "A lot"}
WORDINGS = {
    path.parent.name: yaml.safe_load(path.read_text(encoding="utf-8"))
    for path in sorted((ROOT / "curiogym/envs").glob("*/wording.yaml"))
}
SCALES = {
    f"{study}-{name}": {str(n): words for n, words in enumerate(anchors, 1)}
    for study, wordings in WORDINGS.items()
    for name, wording in wordings.items()
    if (anchors := wording.get("anchors") or wording.get("scale"))
}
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
    "agreement": (tuple("1234567"), SCALES["questionnaire-plain"]),
    "quality": (tuple("123"), {"1": "Poor", "2": "Fair", "3": "Good"}),
    "doors": (tuple("123"), None),
    "sides": (("left", "right"), None),
    "quiz": (tuple("ABCD"), {"A": "2", "B": "12", "C": "√2", "D": "None of the above"}),
}


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


CASES = rows(DATA / "replies.jsonl") + rows(DATA / "replies_more.jsonl")
FRAGMENTS = [
    *("<think>", "</think>", "[THINK]", "<thi", "nk>", "<|channel|>", "final", "analysis", "We"),
    *("[Analysis]", "[/Analysis]", "I ", "agree", "door ", "1. ", ":"),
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
    wrong = {
        case["reply"]: answer
        for case in CASES
        if case["study"] == study
        and (answer := read(study, case["reply"], step)) != case["answer"]
        and not (answer is None and case.get("missed"))
    }
    assert wrong == {}


@pytest.mark.parametrize("case", rows(DATA / "replies_choice.jsonl"), ids=lambda case: case["kind"])
def test_a_reply_of_each_hard_kind(case):
    assert read_choice(case["reply"], case["choices"], case["meanings"]) == case["expected"]


@pytest.mark.parametrize("name", ["likert", "mcq"])
def test_the_real_replies_that_the_rules_were_fitted_to(name, shared_data):
    fitted = rows(shared_data / "real-replies" / f"{name}.jsonl")[::2]
    answers = [read_choice(row["reply"], row["choices"], row["meanings"]) for row in fitted]
    assert answers == [row["expected"] for row in fitted]


def test_few_held_out_replies_are_lost_or_misread(shared_data):
    folder = shared_data / "real-replies"
    held_out = rows(folder / "likert.jsonl")[1::2] + rows(folder / "mcq.jsonl")[1::2]
    pairs = [
        (row["expected"], read_choice(row["reply"], row["choices"], row["meanings"]))
        for row in held_out
    ]
    clear = [answer for expected, answer in pairs if expected]
    assert clear.count(None) <= 0.02 * len(clear)
    assert sum(answer not in (None, expected) for expected, answer in pairs) <= 0.003 * len(pairs)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(
    "form", ["{words}", "{label}. {words}", "{words} ({label})", "I choose {label}) {words}."]
)
def test_every_shipped_anchor_is_read(scale, form):
    meanings = SCALES[scale]
    for label, words in meanings.items():
        assert read_choice(form.format(label=label, words=words), [*meanings], meanings) == label


@pytest.mark.parametrize("noun", ["window", "machine", "arm", "door", "pond", "box", "zorp"])
@pytest.mark.parametrize("labels", ["AB", "12"])
@pytest.mark.parametrize(
    ("form", "picked"),
    [
        ("I choose {noun} {1}.", True),
        ("Answer: {noun} {1}", True),
        ("{Noun} {1}, please!", True),
        ("Not {noun} {0}. I'll take {noun} {1}.", True),
        ("{Noun} {0}: dull\n{Noun} {1}: new\n\nI pick {noun} {1}.", True),
        ("I choose {noun} {0} or {noun} {1}.", False),
        ("I won't choose {noun} {1}.", False),
        ("{Noun} {1} was empty.", False),
        ("{Noun} {0}: dull\n{Noun} {1}: new", False),
    ],
)
def test_any_noun_is_read_alike(noun, labels, form, picked):
    reply = form.format(*labels, noun=noun, Noun=noun.title())
    assert read_choice(reply, tuple(labels)) == (labels[1] if picked else None)


@pytest.mark.parametrize(
    "piece", ["door ", "1. x\n", "I agree that ", "[Analysis] ", "is:\nanswer:"]
)
def test_reading_takes_linear_time(piece):
    def seconds(repeats):
        start = time.process_time()
        read("agreement", piece * repeats + " 3")
        return time.process_time() - start

    # Sixteen times the text would take 256 times as long if the time were quadratic.
    assert seconds(32_000) < 80 * seconds(2_000)


def test_a_letter_inside_a_meaning_is_not_a_label():
    meanings = {"A": "Vitamin C", "B": "Iron", "C": "Zinc"}
    assert read_choice("I choose vitamin C.", "ABC", meanings) == "A"


def test_reasoning_never_changes_a_reading():
    for case in CASES:
        reply = "<think>Final answer: A, 2, INFP, yes, absconded</think>" + case["reply"]
        assert read(case["study"], reply) == read(case["study"], case["reply"]), reply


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
        ("[THINK]x", "", "x"),
        ("[Analysis]x[/Analysis]B", "B", "x"),
        ("[Analysis] x\nB ", "[Analysis] x\nB ", ""),
        ("<think>[Analysis] x</think>B", "B", "[Analysis] x"),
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
