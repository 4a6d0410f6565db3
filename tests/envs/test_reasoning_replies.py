"""Where a reply states its answer, on written examples and on real models' replies."""

import json
from collections import Counter

import pytest

from curiogym.envs.reasoning.marking import matches
from curiogym.envs.reasoning.replies import read_free, read_option

OPTIONS = {"A": "Mara", "B": "Tom", "C": "Ines", "D": "Raj", "I": "No, or not yet"}
STATEMENTS = [
    "Only Tom's story fails.  The answer is {}.",
    "Tom's story fails.\n\\[\n\\text{{The answer is {}}}\n\\]",
    "\\[ \\boxed{{\\text{{The answer is }} {}}} \\]",
    'Tom said "I was at home." The answer is {}.',
    "Only Tom's story fails, so the answer is {}.",
    "The others do not fit so the correct answer must be {}",
    "Given all this the most likely answer is: {}",
    "The answer, therefore, is {}.",
    "Answer: {}\n\nThe other three stories fit together.",
    "The answer is {}. I hope that this helps! Any questions?",
    "Answer: {}\nThe answer is consistent with the clues.",
    "Answer: Let me work this out first.\nIt takes a while.\nAnswer: {}",
    "✅ Final Answer: **{}**",
    "4. Answer: {}",
    "**Answer:**\n{}\n\nThat is all there is to it.",
    "If the answer is 3, nothing fits. So the answer is {}.",
    "A long line. " * 300 + "The answer is {}.",
    "The patch covers $\\boxed{{{}}} \\text{{ cm}}^2$.",
    "Then $2^k = 8$, or $k = \\boxed{{{}}}$.",
    "\\begin{{align*}}\n2y &= 14\\\\\ny &= \\boxed{{{}}}.\n\\end{{align*}}",
    "There is no other, so $\\boxed{{{}}}$.\nThat is all there is to it.",
]
NOT_STATEMENTS = [
    "I wonder if the answer is {0}.",
    "I don't think the answer is {0}.",
    "Maybe the answer is {0}.",
    "Suppose that the answer is {0}.\nThen we must look further.",
    "Which comes first?\nAnswer: {0}\nThat leaves the rest to do.",
    "Answer: {0}\nWait, that cannot be.",
    "The answer is {0}. No, I slipped.",
    "The answer is {0}.\nThe answer is {1}.",
    "Answer: {0}\nBut {1} is also right.",
    "Answer: {0}\nIf not, then {1}.",
    "Answer: {0}\nSo it is \\boxed{{{1}}}.",
    "It is not \\boxed{{{0}}}.",
    "It is {1} or \\boxed{{{0}}}.",
    "So $k = {1}$ or $k = \\boxed{{{0}}}$.",
    "It is \\boxed{{{0}}} or {1}.",
    "\\boxed{{{0}}}\n\\boxed{{{1}}}",
]


def brief(text):
    return text[-40:]


@pytest.mark.parametrize("frame", STATEMENTS, ids=brief)
def test_a_statement_is_read(frame):
    assert read_option(frame.format("(B)"), OPTIONS) == "B"
    assert read_option(frame.format("I"), OPTIONS) == "I"
    assert read_free(frame.format("58"), matches) == "58"


@pytest.mark.parametrize("frame", NOT_STATEMENTS, ids=brief)
def test_what_is_supposed_hedged_or_taken_back_is_not_read(frame):
    assert read_option(frame.format("B", "C"), OPTIONS) is None
    assert read_free(frame.format("58", "59"), matches) is None


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        ("(B). Mara, Ines and Raj tell the truth.", "B"),
        ("(B). Option A is not right, and C fails too.", "B"),
        ("(B). A liar would not say so, and I am sure of it.", "B"),
        ("B because his story fails", "B"),
        ("Tom. His story fails.", "B"),
        ("Tom, which is option (B).", "B"),
        ("I. No, or not yet.", "I"),
        ("I. No, or not", "I"),
        ("(I) No, or not yet. That is all.", "I"),
        ("(B) and (C).", None),
        ("(B) or (C).", None),
        ("(B), Ines", None),
        ("B. Tom and Ines", None),
        ("b, c", None),
        ("(B), though (C) is possible.", None),
        ("Mara (B)", None),
        ("not (B).", None),
        ("a matter of taste.", None),
        ("I think unknowable.", None),
    ],
)
def test_words_after_an_option(answer, label):
    assert read_option(f"The answer is {answer}", OPTIONS) == label


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Answer: 18\nShe has 16 - 3 - 4 = 9 eggs, and 9 × 2 = 18.", "18"),
        ("Answer: Paris\nIt has been the capital for centuries.", "Paris"),
        ("Answer: Paris\nLondon", None),
        ("Answer: Paris\nIt could also be London.", None),
        ("Answer: She starts with 16 eggs.\nShe eats 7, and sells the other 9.", None),
        ("So the answer is 9.\nIn dollars, 2 × 4.5 × 2 = 18.", None),
        ("First $\\boxed{9}$ eggs.\nThey bring in 18 dollars.", None),
    ],
)
def test_lines_after_a_free_answer(reply, answer):
    assert read_free(reply, matches) == answer


def real_errors(shared_data, first_line):
    """Replies, lost and misread: in all, for each answer and for each model."""
    lines = (shared_data / "real-replies" / "mcq.jsonl").read_text("utf-8").splitlines()
    replies, lost, misread = Counter(), Counter(), Counter()
    for row in map(json.loads, lines[first_line::2]):
        read = read_option(row["reply"], row["meanings"])
        for group in ("all", row["expected"], row["source"].split()[2]):
            replies[group] += 1
            lost[group] += read is None
            misread[group] += read not in (None, row["expected"])
    for group in sorted(replies):
        print(f"{group}: {replies[group]} replies, {lost[group]} lost, {misread[group]} misread")
    return replies, lost, misread


@pytest.mark.parametrize("first_line", [0, 1], ids=["fit", "held_out"])
def test_real_replies(shared_data, first_line):
    replies, lost, misread = real_errors(shared_data, first_line)
    assert lost["all"] <= 0.02 * replies["all"]
    assert misread["all"] <= 0.003 * replies["all"]
    assert all(lost[group] <= 0.05 * replies[group] for group in replies)
