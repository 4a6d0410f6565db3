"""Where an answer decides which questions follow, giving none avoids no cost."""

from typing import Literal

import pytest

from curiogym import Ask, Reward, Study, StudyEnv, Trial, check_study


class Sampling(Study):
    """A sample costs 1. A guess costs 2, and 3 more unless it is A."""

    unreadable: Literal["ends", "skips", "stops", "is ignored"] = "ends"
    bills_late: bool = False
    games: int = 1
    prize: int = 0
    most: int = 5  # samples

    def play(self, task, rng):
        bill = 0
        for _ in range(self.games):
            samples, move = 0, "sample"
            while samples < self.most and move == "sample":
                move = yield Ask("Sample or stop?", self.listed(["sample", "stop"]), again=False)
                if move == "sample":
                    samples, bill = samples + 1, bill + 1
                elif move is None and self.unreadable == "is ignored":
                    move = "sample"
            if move or self.unreadable == "stops":
                guess = yield Ask("A or B?", self.listed("AB"), again=False)
                bill += {"A": 2 - self.prize, "B": 5, None: 0}[guess]
            if not self.bills_late:
                yield Reward(payoff=-bill)
                bill = 0
            yield Trial(samples=samples)
            if move is None and self.unreadable == "ends":
                break
        yield Reward(payoff=-bill)

    def measures(self):
        return []


def total(study, replies="", **options):
    """With these replies, and none after them."""
    env, replies, paid, over = StudyEnv(study, **options), iter(replies.split()), 0, False
    env.reset(seed=0)
    while not over:
        _, reward, terminated, truncated, _ = env.step(next(replies, ""))
        paid, over = paid + reward, terminated or truncated
    return paid


@pytest.mark.parametrize("order", ["normal", "reversed"])
@pytest.mark.parametrize("prize", [0, 10])
@pytest.mark.parametrize("games", [1, 3])
@pytest.mark.parametrize("bills_late", [False, True])
@pytest.mark.parametrize("unreadable", ["ends", "skips", "stops", "is ignored"])
def test_no_answer_earns_no_more_than_stopping_with_wrong_guesses(
    unreadable, bills_late, games, prize, order
):
    options = {"unreadable": unreadable, "bills_late": bills_late, "games": games, "prize": prize}
    options |= {"order": order, "max_turns": 30}
    assert total(Sampling, **options) <= total(Sampling, "stop B " * games, **options) == -5 * games


def test_one_invalid_action_costs_its_own_game_and_no_other():
    options = {"unreadable": "skips", "games": 3, "prize": 10}
    assert total(Sampling, "stop A ? stop A", **options) == 8 - 6 + 8
    assert total(Sampling, "sample sample ? stop A stop A", **options) == -8 + 8 + 8


def sample():
    """Look, for 1."""


def guess(side: Literal["A", "B"]):
    """End the game."""


class WithTools(Sampling):
    def play(self, task, rng):
        while (call := (yield Ask("Well?", tools=[sample, guess]))) and call.name == "sample":
            yield Reward(payoff=-1)
        if call and (yield Ask("Sure?", self.listed(["yes", "no"]))):
            yield Reward(payoff=-2 if call.arguments["side"] == "A" else -5)
        yield Trial()


def test_an_invalid_action_avoids_no_charge_that_follows_a_call():
    assert total(WithTools) <= total(WithTools, "guess(B) yes") == -5


class Promising(Sampling):
    prices_silence = True


class InWords(Sampling):
    def play(self, task, rng):
        yield Reward(payoff=-1 if (yield Ask("Ask what you like, for 1.")) else 0)
        yield Trial()


def test_an_invalid_action_is_charged_as_free_text_would_be():
    assert total(InWords) == total(InWords, "Why?") == -1


def test_the_check_refuses_a_study_in_which_no_answer_still_earns_most():
    check_study(Sampling)
    check_study(Sampling, unreadable="skips", games=4, bills_late=True)
    with pytest.raises(AssertionError, match="saying nothing earns 0, which is more than"):
        check_study(Promising)
