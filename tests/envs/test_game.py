"""What the game pays, records and shares, for studies that users write."""

import pytest
from support import ROOT
from support.players import run_env
from support.studies import accuse, weigh

from curiogym import Ask, InputError, Partner, Reply, Reward, Study, StudyEnv, Trial, check_study
from curiogym.envs.core.unreadable import why_unreadable
from curiogym.envs.core.zoo_env import StudyAECEnv


class Unmeasured(Study):
    def measures(self):
        return []


class Bank(Unmeasured):
    """A wins a point and B loses one. The balance is paid at the end."""

    start: int = 0
    fee: int = 0  # paid for every turn, whatever is said

    def play(self, task, rng):
        balance = self.start
        for _ in range(3):
            answer = yield Ask("A or B?", self.listed("AB"), again=False)
            balance = max(balance + {"A": 1, "B": -1, None: 0}[answer], 0)
            yield Reward(payoff=self.fee)
            yield Trial(answer=answer)
        yield Reward(payoff=balance)


class Tally(Unmeasured):
    def play(self, task, rng):
        total = 0
        for _ in range(3):
            total += (yield Ask("A or B?", self.listed("AB"))) == "A"
        yield Reward(payoff=total)
        yield Trial(total=total)


def rewards(env, replies):
    replies = iter(replies)
    return run_env(env, lambda *_: next(replies))[1]


def test_an_unreadable_last_reply_keeps_the_total_that_earlier_ones_earned():
    assert rewards(StudyEnv(Tally), "AA??") == [0, 0, 0, 2]
    check_study(Tally)


@pytest.mark.parametrize(
    ("options", "replies", "expected"),
    [
        ({}, "AAB", [0, 0, 1]),
        ({}, "AA?", [0, 0, 1]),  # the study would pay 2, which is more than B earns
        ({"start": 10}, "BB?", [0, 0, 7]),
        ({"start": 10}, "???", [0, 0, 0]),
        ({"fee": 1}, "A?A", [1, 0, 3]),
    ],
)
def test_an_unreadable_reply_never_beats_the_worst_label(options, replies, expected):
    assert rewards(StudyEnv(Bank, **options), replies) == expected


def test_an_unreadable_reply_earns_nothing_itself():
    assert rewards(StudyEnv(f"{ROOT}/examples/trivia.py:Trivia"), ["no", "?", "?"]) == [0, 0, 0]


def test_a_reward_that_is_no_number_is_refused():
    class Boundless(Unmeasured):
        def play(self, task, rng):
            yield Ask("?")
            yield Reward(payoff=float("inf"))

    with pytest.raises(InputError, match="paid inf"):
        rewards(StudyEnv(Boundless), "A")


class Collector(Unmeasured):
    def play(self, task, rng):
        seen = []
        for _ in range(3):
            seen.append(
                (yield Ask(f"So far: {seen}", state={"seen": seen, "deep": [{"in": seen}]}))
            )
            yield Trial(seen=seen)


def test_no_list_is_shared_between_the_study_the_policy_and_the_record():
    def meddles(text, info):
        info["state"]["seen"].append("forged")
        info["state"]["deep"][0]["in"].append("forged")
        return "x"

    texts, _, trials = run_env(StudyEnv(Collector), meddles)
    assert texts[2] == "So far: ['x', 'x']"
    assert [trial["seen"] for trial in trials] == [["x"], ["x"] * 2, ["x"] * 3]


class Relay(Unmeasured):
    other: Partner = "scripted"

    def play(self, task, rng):
        for seat in ("other", "subject", "other", "subject", "other"):
            yield Ask("Your turn.", seat=seat)
            yield Reward(payoff=1)
            yield Trial(who=seat)

    def scripted_other(self, turn):
        turn.messages[-1]["content"] = "edited"
        return "Done."


def test_gymnasium_gives_every_trial_and_reward_when_both_seats_end_one():
    env = StudyEnv(Relay)
    _, opening = env.reset(seed=0)
    steps = [env.step("Done.") for _ in range(2)]
    ended = [[t["trial"] for t in info["trials"]] for info in (opening, *(s[4] for s in steps))]
    assert ended == [[0], [1, 2], [3, 4]] and steps[1][4]["trial"]["trial"] == 4
    assert [step[1] for step in steps] == [3, 2]
    assert "edited" not in str(env._game.seats)


def test_pettingzoo_gives_every_trial_when_both_seats_end_one():
    env, ended = StudyAECEnv(Relay), []
    env.reset(seed=0)
    for seat in env.agent_iter():
        *_, over, _, info = env.last()
        ended += [trial["trial"] for trial in info.get("trials", [])] if seat == "subject" else []
        env.step(None if over else "Done.")
    assert ended == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("ask", "reply", "why"),
    [
        (Ask("", "AB"), Reply(" "), "it is empty"),
        (Ask("", "AB"), Reply("", reasoning="A"), "it has reasoning, and no answer"),
        (Ask("", "AB"), Reply("I think B, as", finish_reason="length"), "cut it off"),
        (Ask("", "AB"), Reply("Pass."), "none of the options, which are A, B"),
        (Ask("", "AB"), Reply("Not B."), "it mentions B, and commits to no"),
        (Ask("", "AB"), Reply("", tool_calls=[{"name": "search"}]), "a tool that was not offered"),
        (Ask("", read=lambda text: None), Reply("Hm."), "no single answer"),
        (Ask("", tools=[weigh, accuse]), Reply("Hm."), "no call to weigh or accuse"),
        (Ask("", tools=[accuse]), Reply("accuse(9)"), "wrong arguments"),
        (Ask("", tools=[accuse]), Reply("accuse(1) accuse(2)"), "several different calls"),
        (Ask("", tools=[accuse]), Reply("accuse(coin=...)"), "coin has dots"),
    ],
)
def test_an_unreadable_reply_has_its_reason(ask, reply, why):
    assert why in why_unreadable(ask, reply)
