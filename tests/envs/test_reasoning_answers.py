"""Reading and marking the reasoning study's answers."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curiogym.envs.reasoning import maths
from curiogym.envs.reasoning.marking import matches
from curiogym.envs.reasoning.replies import read_free, read_option

OPTIONS = {"A": "Kim", "B": "Max", "C": "A thief did it."}


def earns(right, reply):
    answer = read_free(reply, matches)
    return answer is not None and bool(matches(right, answer))


@pytest.mark.parametrize(
    "reply",
    [
        "Not A.\nAnswer: B",
        "**Answer:** B.",
        "**Final Answer: (B)**\n",
        "Answer: *B*",
        "answer: b",
        r"Answer: $\boxed{\text{B}}$",
        "Answer: B = Max",
        "Answer: B (Max)",
        "Answer: B. He is a liar",
        "Answer: Max",
        "Final answer: The answer is B.",
        "### Final answer\n\nOption B",
        "Kim fits badly. So the answer is B.",
        "Answer: B\nAnswer: Max",
        "Whom do I suspect?\nAnswer: Kim\nThat fails.\nAnswer: B",
    ],
)
def test_fair_ways_to_name_an_option(reply):
    assert read_option(reply, OPTIONS) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "B",
        "Answer:",
        "Answer: D",
        "Answer: A or B",
        "Answer: B, A",
        "Answer: B/C",
        "Answer: A B C",
        "Answer: ABC",
        "Answer: B (or Kim)",
        "Answer: B = Kim",
        "Answer: not B",
        "Answer: B?",
        "Answer: A\nAnswer: B",
        "Who?\nAnswer: A\nFinal answer: B",
        "Answer: A. Answer: B",
        "Answer: B\nOr perhaps A.",
        "Answer:\nA\nB",
        r"\boxed{A} \boxed{B}",
    ],
)
def test_no_option_is_read_from_a_hedge_or_a_wrong_format(reply):
    assert read_option(reply, OPTIONS) is None


def test_an_option_may_open_with_a_letter():
    assert read_option("Answer: A thief did it", OPTIONS) == "C"


@pytest.mark.parametrize(
    ("right", "answer"),
    [
        ("18", "**$18.00**."),
        ("18", "**18**"),
        ("18", r"\(\boxed{18}\) dollars"),
        ("18", "She makes $18 a day."),
        ("18", "x = 18"),
        ("18", "9 * 2 = 18"),
        ("18", "Total = $18/day"),
        ("-3", "−3"),
        ("1200", r"\$1{,}200"),
        ("1200", "1,200"),
        (r"60^\circ", "60 degrees"),
        ("60", "60°"),
        ("5", "5cm"),
        ("1/2", r"0.5 \text{ m}"),
        (r"\frac{3}{2}", "1.5"),
        (r"\frac{3}{2}", "1 1/2 cups"),
        (r"2\sqrt{2}", "√8"),
        ("x^2 - 1", "(x-1)*(x+1)"),
        ("x^2", "x**2"),
        ("1, 2", "x = 2 or x = 1"),
        (r"5 \text{ cm}^2", "5"),
        (r"\text{Sunday}", "sunday"),
        (r"\textbf{(C)}\ 18", "C"),
        (r"\textbf{(C)}\ 18", "18"),
        ("C", "(C) 18"),
    ],
)
def test_equal_answers(right, answer):
    assert earns(right, f"Some thinking.\nAnswer: {answer}")


@pytest.mark.parametrize("ending", ["So it is $\\boxed{18}$.", "Answer:\n\\[\n\\boxed{18}\n\\]"])
def test_a_closing_box_is_an_answer(ending):
    assert earns("18", f"Some thinking.\n{ending}")


@pytest.mark.parametrize(
    "answer",
    [
        *["1, 2, 3", "3, 2", "2 or 3", "2; 3", "2 and 3", "1 1", "2 3", "2 (or 3)", "2 | 3"],
        *["not 2", "-2", "2x", "2 million", "2 1/2", "more than 2", "2 or three", "3 = 2", "2.01"],
        *[r"2 \text{ or 3}", r"\boxed{3} \boxed{2}", r"\pm 2", "3\nAnswer: 2", "$3$ $2$", "2?"],
        *["2, three", "x > 2", r"\frac{4}{2} \frac{9}{3}", "2 ... 3", "2 @ 3", r"\frac{4}{2}, @ 3"],
    ],
)
def test_answers_that_are_not_2(answer):
    assert not earns("2", f"Answer: {answer}")


@pytest.mark.parametrize(
    ("right", "answer"),
    [
        ("listen", "silent"),
        ("2 ab", "2"),
        ("4 hours", "4 minutes"),
        ("C", "C) or D"),
        ("New York", "New"),
    ],
)
def test_unequal_words(right, answer):
    assert not earns(right, f"Answer: {answer}")


@settings(max_examples=30)
@given(st.lists(st.integers(0, 99), min_size=2, unique=True), st.sampled_from([", ", " or ", " "]))
def test_a_list_never_wins(numbers, separator):
    reply = "Answer: " + separator.join(map(str, numbers[:3]))
    assert not earns(str(numbers[0]), reply)
    assert not earns(str(numbers[:3][-1]), reply)


def test_a_tower_of_powers_is_stopped_in_any_thread(monkeypatch):
    with ThreadPoolExecutor(2) as threads:
        assert all(threads.map(matches, ["1/4", "1/5"], ["0.25", "0.2"]))
        with monkeypatch.context() as patch:
            patch.setattr(maths, "SECONDS", 0.5)
            assert not threads.submit(matches, "2", "9^{9^{9^{9}}}").result(10)
        assert threads.submit(matches, "1/8", "0.125").result()


@pytest.mark.parametrize("unit", ["9", "*", " ", "\\boxed{", "Answer: 1. ", "#", "- "])
def test_a_megabyte_is_read_quickly(unit):
    start = time.process_time()
    flood = unit * (1_000_000 // len(unit))
    assert not earns("2", f"{flood}x\nAnswer: {flood}")
    assert time.process_time() - start < 5
