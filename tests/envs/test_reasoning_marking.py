"""Which free answers are right, which are wrong, and which cannot be interpreted."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curiogym.envs.core.game import Game
from curiogym.envs.reasoning import Reasoning, maths
from curiogym.envs.reasoning.marking import matches
from curiogym.envs.reasoning.replies import read_free, read_option


def verdict(right, answer, question=""):
    read = read_free(f"Some thinking.\nAnswer: {answer}", matches)
    return read and matches(right, read, question)


def study_of(tmp_path, answer, question="How many?"):
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"question": question, "answer": answer}))
    return Reasoning(data=path)


SPELLINGS = [
    *["{m}e{e}", "{m}E{e:+}", r"{m} \times 10^{{{e}}}", "{m} x 10^{e}", "{m}*10**{e}"],
    *["{m}·10^({e})", r"\frac{{{m}}}{{10^{{{minus_e}}}}}", "q = {m}e{e}", "{m}e{e} C"],
    r"{m} \times 10^{{{e}}} \text{{ m/s}}^2",
    "The charge is {m} × 10^{e} coulombs",
]


@pytest.mark.parametrize("exponent", [-400, -19, -7, 23])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_size_does_not_blur_numbers(spelling, exponent):
    def spelt(mantissa, e=exponent):
        return spelling.format(m=mantissa, e=e, minus_e=-e)

    for other in (f"3.2e{exponent}", rf"32 \times 10^{{{exponent - 1}}}"):
        assert verdict(other, spelt(3.2)) is verdict(spelt(3.2), other) is True
        for wrong in (spelt(9.6), spelt(3.2001), spelt(3.2, exponent - 1), "0"):
            assert verdict(other, wrong) is False


@pytest.mark.parametrize(
    "frame", ["{}", "x = {}", "{} x + 1", "(1, {})", r"\{{1, {}\}}", r"\sqrt{{{}}}", "x < {}"]
)
def test_tiny_numbers_inside_expressions(frame):
    right = frame.format("3.2e-19")
    assert verdict(right, frame.format("0.00000000000000000032")) is True
    assert verdict(right, frame.format(r"\frac{32}{10^{20}}")) is True
    assert verdict(right, frame.format("9.6e-19")) is False
    assert verdict(right, frame.format("0.00000000000000000096")) is False


@pytest.mark.parametrize(
    ("right", "answer"),
    [
        *[("18", answer) for answer in ["18 (dollars)", "18!", "US$18", "$18 (9 eggs × $2)"]],
        ("18", "She makes $18 a day at the growers' market."),
        *[("18", answer) for answer in ["18 USD", "Rs. 18", "18 ✅", "<18>", "≈ 18", "eighteen"]],
        *[("18", answer) for answer in ["18 (9 eggs at $2 each)", "18, because 9 × 2 = 18"]],
        *[("18", answer) for answer in ["18. She sells 9 eggs.", "18 — her daily takings"]],
        *[("18", answer) for answer in ["9 eggs × $2 = $18", "18 km/h", "18 eggs!", "18 (kg)"]],
        *[("18", answer) for answer in ["Mr. Lee's son has 18 (in all)", "18°C", "2(9)"]],
        ("3.2e-19", "3.2 × 10⁻¹⁹ J"),
        ("1/3", "0.333333"),
        ("x = 1/3", "x = 0.333333"),
        ("1/12", "0.083333"),
        (r"\frac{1}{3 \times 10^{20}}", "3.33333e-21"),
        (r"\sqrt{2}", r"\sqrt{2} \approx 1.41"),
        ("1/2", "0.5 (or 50%)"),
        ("6", "(2)(3)"),
        (r"\frac{2e-1}{3}", "(2e - 1)/3"),
        ("3", "2(1.5)"),
        ("0.0005", "1/2e3"),
        ("2^{0.5}", "√2"),
        ("x + 1.5", "3/2 + x"),
        ("2000000", "$2 million"),
        ("12000", "12 000"),
        ("4 hours", "4 hour"),
        ("18 dollars", "$18 a day"),
        ("3:30", "3:30 pm"),
        ("05/03/2024", "5/3/2024"),
        ("4", "4 (four)"),
        (r"\frac{2401}{2}", "1,200.5"),
        (r"\frac{10^{21}}{3}", "3.33333e20"),
        ("Sunday", "On Sunday."),
        ("x^2 + 2x", "x (x + 2)"),
        (r"\begin{pmatrix}0.5\\1\end{pmatrix}", r"\begin{pmatrix}\frac{1}{2}\\1\end{pmatrix}"),
    ],
)
def test_right(right, answer):
    assert verdict(right, answer) is True


@pytest.mark.parametrize(
    ("right", "answer"),
    [
        *[("18", answer) for answer in ["19 (dollars)", "19!", "US$19", "$20 (10 eggs × $2)"]],
        ("1/3", "0.33"),
        ("1/3000000", "0.0000004"),
        (r"10^{-20}", r"10^{-21}"),
        (r"\pi \times 10^{-20}", r"e \times 10^{-20}"),
        ("10^{20} + 1", "1e20"),
        ("2^{200}", "2^{200} + 1"),
        ("10^6", "1000001.0"),
        ("5", "2(3)"),
        ("10!", "10"),
        ("3:30", "4:40"),
        ("2024-03-05", "2024-05-03"),
        ("12345", r"12345 + \frac{1}{3}"),
        ("3:30 pm", "3:30 am"),
        ("5 March 2024", "6 March 2024"),
        ("Sunday", "Monday"),
        ("Sunday", "not Sunday"),
        ("2", "2 or 3"),
        (r"\begin{pmatrix}1e-9\\1\end{pmatrix}", r"\begin{pmatrix}2e-9\\1\end{pmatrix}"),
    ],
)
def test_wrong(right, answer):
    assert verdict(right, answer) is False


@pytest.mark.parametrize(
    ("right", "answer"),
    [
        *[("18", answer) for answer in ["18 @@", r"\frac{18", "I give up", "18 -", "18m"]],
        ("18", "After 3 days she has 18 eggs"),
        ("18", "After 3 days she has 19 eggs"),
        ("4 hours", "240 minutes"),
        ("Sunday", "Sunday (Monday)"),
        ("No", "No, it is not"),
        ("Sunday", "The party falls on Sunday"),
    ],
)
def test_uninterpretable(right, answer):
    assert verdict(right, answer) is None


OTHER_CASE = [
    *[("R - r", "r - R"), ("R", "r"), ("R + r", "2r"), ("R_1", "r_1"), ("Mgh", "mgh")],
    *[(r"\frac{M}{m}", r"\frac{m}{M}"), (r"\frac{M}{m}", "1"), (r"\pi R^2", r"r^2 \pi")],
    *[(r"\Delta", r"\delta"), (r"2\Omega", r"2\omega"), ("x = 2T", "x = 2t"), ("2E", "2e")],
    *[("5 MW", "5 mW"), ("5 MW", "5.0 mW"), ("5 MeV", "5 meV"), ("5 MPa", "It is 5 mPa")],
    *[("5 Mm", "5 mm"), ("5 MB", "5 Mb"), ("5 Mbar", "5 mbar"), ("5 mS", "5 ms"), ("5 ms", "5 m")],
    *[("CO", "Co"), ("AaBb", "aabb"), (r"2\Gamma", r"2\gamma"), ("2I", "2i"), ("(C) 2R", "2r")],
    *[("18°C", "18°F"), (r"18^\circ\text{C}", "18 degrees Fahrenheit")],
]


@pytest.mark.parametrize(("one", "other"), OTHER_CASE)
def test_case_tells_symbols_and_units_apart(one, other):
    assert verdict(one, one) is verdict(other, other) is True
    assert not verdict(one, other) and not verdict(other, one)


@pytest.mark.parametrize(
    ("right", "answer"),
    [
        *[("R - r", "-r + R"), (r"\frac{GM}{R^2}", "M G / R^2"), ("5 MW", "5.0 MW"), ("B", "b")],
        *[("No", "no"), ("yes", "YES"), ("world war ii", "World War II"), ("a cat", "A Cat")],
        *[("mcdonald", "McDonald"), ("Москва", "москва"), ("18 eggs", "18 Eggs"), ("5 pm", "5 PM")],
        *[("5 mL", "5 ml"), ("5 kg", "5 Kg"), ("60 mph", "60 MPH"), ("5 May 2024", "5 MAY 2024")],
    ],
)
def test_case_does_not_tell_words_apart(right, answer):
    assert verdict(right, answer) is True


def test_an_option_is_named_in_its_own_case():
    options = {"A": "5 mW", "B": "5 MW", "C": "2R", "D": "Neither"}
    said = ["5 mW", "5 MW", "A) 5 MW", "2r", "NEITHER"]
    assert [read_option(f"Answer: {each}", options) for each in said] == ["A", "B", None, None, "D"]


EGGS, SHARE = "How many eggs are left?", "What percentage of the eggs are left?"


@pytest.mark.parametrize("sign", ["%", r"\%", " percent", r" \text{ per cent}", "% of the eggs"])
@pytest.mark.parametrize(
    ("right", "number", "question", "expected"),
    [
        ("18", 18, EGGS, False),
        ("18", 18, f"She sells 20% of them, or 20 percent. {EGGS}", False),
        ("18", 18, f"A percentage of them break. {EGGS}", False),
        ("18", 18, "What is 20% of 90?", False),
        ("18", 18, "What is 20 percent of 90?", False),
        ("18", 18, "What is ten percent of 180?", False),
        ("18", 18, SHARE, True),
        ("18", 18, "How many are left? Answer in %.", True),
        ("18", 19, SHARE, False),
        ("18", 18, "What is the interest rate?", None),
        ("18", 19, "What is the interest rate?", False),
        ("0.18", 18, "What is the probability?", True),
        ("0.18", 0.18, "What is the probability?", False),
        (r"\frac{9}{50}", 18, "", True),
        ("18%", 18, "", True),
        (r"18\%", 0.18, "", False),
    ],
)
def test_a_percentage_as_the_answer(right, number, question, expected, sign):
    assert verdict(right, f"{number}{sign}", question) is expected


@pytest.mark.parametrize("right", ["18%", r"18\%", "18 percent"])
def test_a_percentage_as_the_right_answer(right):
    marks = [verdict(right, answer, SHARE) for answer in ("18", "0.18", "9/50", "1800", "0.19")]
    assert marks == [True, True, True, False, False]
    assert verdict(right, "18", "What is the probability?") is False


def test_the_study_marks_with_its_question(tmp_path):
    assert study_of(tmp_path, 18, SHARE).is_right(0, 0, "Answer: 18%")
    assert not study_of(tmp_path, 18, EGGS).is_right(0, 0, "Answer: 18%")
    assert not study_of(tmp_path, 18, EGGS).is_right(0, 0, r"So $\boxed{18}\%$.")
    assert study_of(tmp_path, 2, "How much, in millions?").is_right(0, 0, "Answer: $2 million")


@pytest.mark.parametrize(
    ("answer", "question", "taken", "other"),
    [
        ("3!", EGGS, "3", "6"),
        ("3!", "In how many ways can they stand?", "6", "3"),
        ("35/2 ≈ 18", EGGS, "17.5", "18"),
        ("35/2 ≈ 18", "How many, to the nearest egg?", "18", "17.5"),
    ],
)
def test_only_one_reading_earns_credit(answer, question, taken, other):
    marks = [verdict(right, answer, question) for right in (taken, other, "7")]
    assert marks == [True, None, False]


HEDGES = [
    *["{} ({})", "{} (or {})", "{} (maybe {})", "{} ({} eggs)", "{} ({} with tax)", "{} ≈ {}"],
    *["{}! {}!", "{} eggs, {} eggs", "{}. Or {}.", "{}. It could be {} too.", "{}\n{}", "{} [{}]"],
    *["{}\nOr perhaps {}.", "{}\nThe answer is {}.", "{}, because it might be {}", "{}% or {}"],
    *["{} eggs = {} eggs or so", "{}, i.e. {}", "{} to {}", "{} and/or {}", "{} - or else {}"],
    *[r"\boxed{{{}}} or \boxed{{{}}}", "{}\nWait, I get {}.", "{} eggs = {} eggs", "{}, {}%"],
]


@pytest.mark.parametrize("hedge", HEDGES)
@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.lists(st.integers(2, 99), min_size=2, max_size=2, unique=True))
def test_two_answers_earn_nothing(hedge, pair):
    assert not any(verdict(str(right), hedge.format(*pair)) for right in pair)


@pytest.mark.parametrize(
    "answer",
    [
        "18 (thousand)",
        "18 (or more)",
        "18 (x)",
        "18 (%)",
        "18 (at least)",
        "18 (2 × 10)",
        "18 (nineteen)",
    ],
)
def test_a_bracket_that_changes_the_answer_is_not_dropped(answer):
    assert not verdict("18", answer)


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("18", {"correct": 1, "correct_if_read": 1, "unanswered": 0, "timed_out": 0}),
        ("19", {"correct": 0, "correct_if_read": 0, "unanswered": 0, "timed_out": 0}),
        (r"\frac{18", {"correct": 0, "unanswered": 1, "timed_out": 0}),
        ("9^{9^{9^{9}}}", {"correct": 0, "unanswered": 1, "timed_out": 1}),
    ],
)
def test_what_cannot_be_marked_is_unanswered(tmp_path, monkeypatch, answer, outcome):
    if outcome["timed_out"]:
        monkeypatch.setattr(maths, "SECONDS", 0.5)
    trial = Game(study_of(tmp_path, 18), 0, 0).step(f"Answer: {answer}").trials["subject"]
    columns = ("correct", "correct_if_read", "unanswered", "timed_out")
    assert {column: trial[column] for column in columns if column in trial} == outcome


@pytest.mark.parametrize(
    ("reply", "over"), [("Answer: 240 minutes", True), ("Answer: 4 @", True), ("Hm.", False)]
)
def test_being_asked_again_says_nothing_of_the_right_answer(tmp_path, reply, over):
    for right in ("4 hours", "240 minutes", "4 @", "Sunday", "7"):
        game = Game(study_of(tmp_path, right), 0, 0)
        game.step(reply)
        assert game.over == over


def test_a_time_is_no_ratio():
    assert matches("3:30", "0.1", "What time does it leave?") is None
    assert matches("3:30", "0.1", "What is the ratio?") is True
