"""The reasoning study as it is played, and its generated puzzles."""

import re
import subprocess
import sys
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest

import curiogym
from curiogym.envs.core.game import Game
from curiogym.envs.core.turn import Reply
from curiogym.envs.reasoning import Reasoning

INSTRUCTIONS = ["direct", "vanilla-cot", "refined-cot", "curious-coq"]


def turn_of(game):
    return game.turn(np.random.default_rng(0))


def right_label(study, task, game):
    options = turn_of(game).state["options"]
    return next(label for label, text in options.items() if text == study.problems[task].answer)


def sentences(problem):
    """Each speaker's sentence, as whether it vouches and whom it names."""
    said = re.findall(r'(\w+): "(.*)"', problem.question)
    return {who: ("honest" in s, {name for name, _ in said if name in s}) for who, s in said}


@pytest.mark.parametrize("difficulty", [1, 2, 3])
def test_each_puzzle_has_one_answer_and_the_answers_are_balanced(difficulty):
    for split, size in [("test", 200), ("train", 1000)]:
        problems = Reasoning(difficulty=difficulty, split=split).problems
        assert len({problem.id for problem in problems}) == size
        assert len(set(Counter(problem.answer for problem in problems).values())) == 1
        for problem in problems:
            said, fits = sentences(problem), []
            for lying in product([False, True], repeat=len(said)):
                if sum(lying) == difficulty:
                    liars = {who for who, lies in zip(said, lying, strict=True) if lies}
                    true = {
                        who
                        for who, (vouches, named) in said.items()
                        if (not named & liars if vouches else named & liars)
                    }
                    fits += [liars] * (true == said.keys() - liars)
            assert fits == [set(re.findall(r"[A-Z]\w+", problem.answer))]
            assert problem.answer in problem.options
            assert len(set(problem.options)) == 5


@pytest.mark.parametrize("difficulty", [1, 2])
def test_no_training_puzzle_is_a_test_puzzle_under_other_names(difficulty):
    def renamed(said, names):
        new = dict(zip(said, names, strict=True))
        return frozenset((new[w], v, frozenset(map(new.get, n))) for w, (v, n) in said.items())

    test = map(sentences, Reasoning(difficulty=difficulty).problems)
    every_renaming = {renamed(said, names) for said in test for names in permutations(said)}
    train = map(sentences, Reasoning(difficulty=difficulty, split="train").problems)
    assert not every_renaming & {renamed(said, said) for said in train}


def test_another_process_makes_the_same_puzzles_without_importing_math_verify():
    code = (
        "import sys; from curiogym.envs.reasoning import Reasoning;"
        "print(Reasoning().materials(), 'math_verify' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == [Reasoning().materials(), "False"]


class Untokened(Reasoning):
    """Scripted replies have no token counts."""

    def measures(self):
        return [measure for measure in super().measures() if measure.name != "tokens"]


@pytest.mark.parametrize("wording", ["default", "story", "plain"])
@pytest.mark.parametrize("instruction", INSTRUCTIONS)
def test_conforms_and_only_direct_forces_an_answer(instruction, wording):
    curiogym.check_study(Untokened, instruction=instruction, wording=wording)
    turn = turn_of(Game(Reasoning(instruction=instruction, wording=wording), 0, 0))
    forced = (tuple("ABCDE"), "Answer: ") if instruction == "direct" else ((), "")
    assert (turn.choices, turn.prefix) == forced


@pytest.mark.parametrize("difficulty", [1, 2, 3])
def test_the_solver_and_the_worked_reply_are_always_right(difficulty):
    study = Reasoning(difficulty=difficulty)
    for task in range(0, 200, 3):
        game = Game(study, task, task)
        assert study.worked_reply(task, task).endswith(f"Answer: {right_label(study, task, game)}")
        assert game.step(study.curious(turn_of(game))).reward == 1


def test_a_constant_letter_scores_chance():
    study = Reasoning()
    wins = sum(study.is_right(seed % 200, seed, "Answer: A") for seed in range(1000))
    assert abs(wins - 200) < 40  # three standard errors


def test_reversing_keeps_each_labels_meaning():
    normal, backwards = (
        re.findall(r"(?m)^[A-E] = .*", Game(Reasoning(order=order), 3, 7).text("subject"))
        for order in ("normal", "reversed")
    )
    assert len(normal) == 5
    assert backwards == normal[::-1]


def test_an_unanswered_problem_is_wrong_and_its_counts_add_up():
    game = Game(Reasoning(), 0, 0)
    game.step(Reply("<think>Why? How??</think>x = ? So?", usage={"completion_tokens": 9}))
    assert "Answer: " in game.text("subject")
    trial = game.step(Reply("Hm.", reasoning="What if?", usage={"completion_tokens": 2})).trials[
        "subject"
    ]
    wanted = {"correct": 0, "unanswered": 1, "invalid": 1, "self_questions": 4, "tokens": 11}
    assert wanted.items() <= trial.items()
    assert "correct_if_read" not in trial
    assert "tokens" not in Game(Reasoning(), 0, 0).step("Answer: A").trials["subject"]


def test_a_cut_off_reply_earns_nothing():
    study = Reasoning()
    assert not study.is_right(0, 0, Reply(study.worked_reply(0, 0), finish_reason="length"))


def test_a_single_turn_is_final():
    study = Reasoning(single_turn=True)
    worked = study.worked_reply(0, 0)
    cut_off = Reply(worked, finish_reason="length")
    for reply, outcome in [(worked, (1, 0, 0)), ("", (0, 1, 0)), (cut_off, (0, 0, 1))]:
        game = Game(study, 0, 0)
        step = game.step(reply)
        reward, trial = step.reward, step.trials["subject"]
        assert game.over
        assert (reward, trial["invalid"], trial["truncated"]) == outcome
