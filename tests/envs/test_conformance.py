"""What every study must do, as a Gymnasium environment and in a run."""

import json
import math
import subprocess
import sys
from functools import cache
from itertools import cycle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test, parallel_api_test
from support import ROOT, episodes, play
from support.players import first, run_env

import curiogym
from curiogym import Ask, Measure, Reward, Study, Trial
from curiogym.envs import BUILT_IN
from curiogym.envs.core.registry import study_class

IDS = {
    spec.kwargs["study"]: name
    for name, spec in gymnasium.registry.items()
    if spec.namespace == "curiogym"
}
every_study = pytest.mark.parametrize("study", BUILT_IN)
CHARGING = ("fishing", "observe-or-bet", "blicket", "inquiry")
REPLIES = st.text(max_size=30) | st.sampled_from(["A", "B", "1", "4", "INTJ", "Answer: C", ""])


@every_study
def test_gymnasiums_own_checks_pass(study):
    check_env(gymnasium.make(IDS[study]).unwrapped)


@pytest.mark.parametrize(
    ("study", "options"),
    [
        *((study, {"reward": "curiosity", "wording": "story"}) for study in IDS),
        *((study, {"order": "reversed", "wording": "plain"}) for study in IDS),
        ("questionnaire", {"context": "shared"}),
        ("submarine", {"design": "pairs"}),
        *((study, {"controls": True}) for study in IDS if study_class(study).has_controls),
        ("observe-or-bet", {"players": 3, "turns": 12}),
        (f"{ROOT}/examples/trivia.py:Trivia", {}),
        (f"{ROOT}/examples/horizon.py:Horizon", {}),
        (f"{ROOT}/examples/pennies.py:Pennies", {}),
    ],
)
def test_our_checks_pass(study, options):
    curiogym.check_study(study, **options)


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo's advice is for arrays
@pytest.mark.parametrize("study", [*BUILT_IN, f"{ROOT}/examples/pennies.py:Pennies"])
def test_pettingzoos_own_checks_pass(study):
    api_test(curiogym.StudyAECEnv(study), num_cycles=30)
    parallel_api_test(curiogym.StudyParallelEnv(study), num_cycles=100)


@every_study
def test_each_wording_says_something_else(study):
    wordings = study_class(study).wordings
    texts = {tuple(run_env(gymnasium.make(IDS[study], wording=w), first)[0]) for w in wordings}
    assert len(texts) == len(wordings) >= 3


def test_a_seed_gives_one_episode_in_any_process():
    code = (
        "import gymnasium, curiogym, json, sys; from support.players import first, run_env;"
        "print(json.dumps([run_env(gymnasium.make(i), first, 7) for i in sys.argv[1:]]))"
    )
    there = subprocess.run(
        [sys.executable, "-c", code, *IDS.values()],
        env={"PYTHONHASHSEED": "123", "PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
        check=True,
    )
    here = [list(run_env(gymnasium.make(each), first, 7)) for each in IDS.values()]
    assert json.loads(there.stdout) == here


@every_study
def test_a_run_plays_the_environments_episodes(study, tmp_path):
    play(
        tmp_path,
        study,
        lambda turn: first("", {"choices": turn.choices, "tools": turn.tools}),
        tasks=2,
        repeats=2,
    )
    for episode in episodes(tmp_path).values():
        env = gymnasium.make(IDS[study])
        texts, rewards, trials = run_env(env, first, episode["seed"], episode["task"])
        asked = [each["content"] for each in episode["messages"] if each["role"] == "user"]
        assert ([*asked, episode["closing"]], episode["trials"]) == (texts, trials)
        assert episode["reward"] == sum(rewards)


@every_study
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments_agree_with_single_ones(study, mode):
    options = {"shared_memory": False} if mode == "async" else {}
    envs = gymnasium.make_vec(IDS[study], 2, mode, vector_kwargs=options)
    singles = [gymnasium.make(IDS[study]) for _ in range(2)]
    texts, _ = envs.reset(seed=[3, 4])
    states = [env.reset(seed=3 + index) for index, env in enumerate(singles)]
    over = [False, False]
    for _ in range(50):
        assert list(texts) == [text for text, _ in states]
        actions = [first(*states[0]), "no idea"]
        texts, *_ = envs.step(tuple(actions))
        for index, env in enumerate(singles):
            if over[index]:
                states[index], over[index] = env.reset(), False
            else:
                text, _, over[index], _, info = env.step(actions[index])
                states[index] = text, info
    envs.close()


def test_shared_memory_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match="shared_memory=False"):
        gymnasium.make_vec(IDS["submarine"], 2, "async")


@cache
def curiosity_env(study):
    return curiogym.StudyEnv(study, reward="curiosity")


@every_study
@settings(max_examples=25)
@given(replies=st.lists(REPLIES, min_size=1, max_size=6), seed=st.integers(0, 2**32))
def test_any_text_ends_an_episode_and_only_readable_text_pays(study, replies, seed):
    env = curiosity_env(study)
    env.reset(seed=seed)
    for _, reply in zip(range(200), cycle(replies), strict=False):
        text, reward, done, _, info = env.step(reply)
        assert isinstance(text, str) and reward <= (info["answer"] is not None)
        assert reward >= 0 or study in CHARGING
        if done:
            return
    pytest.fail("the episode did not end")


def test_an_unreadable_reply_is_asked_for_once_more():
    env = gymnasium.make(IDS["submarine"], reward="curiosity")
    env.reset(seed=0)
    text, reward, _, _, info = env.step("Both!")
    assert "A, B" in text and (reward, info["answer"]) == (0, None) and "trial" not in info
    *_, info = env.step("Either A or B.")
    assert info["trial"]["invalid"] == 1 and "window" not in info["trial"]


class Coin(Study):
    fault: str = ""

    def play(self, task, rng):
        luck = np.random.default_rng() if self.fault == "unseeded" else rng
        sides = ["A", "B"] if self.fault == "unlisted" else self.listed("AB")
        sides = self.listed(["A", "A."]) if self.fault == "labels" else sides
        answer = yield Ask(f"{luck.random()}?", sides)
        yield Reward(payoff=math.nan if self.fault == "nan" else 1)
        yield Trial(
            heads=answer == "A" if answer or self.fault == "filled" else None,
            side=1,
            mixed=answer or (0 if self.fault == "types" else None),
        )

    def measures(self):
        faults = {
            "column": {"column": "head"},
            "bounds": {"bounds": (1, 2)},
            "equals": {"column": "mixed", "equals": "a"},
            "predictor": {"predictor": "mixed"},
            "statistic": {"statistic": "median"},
            "beta": {"statistic": "beta", "predictor": "mixed"},
            "flat": {"statistic": "logit", "predictor": "side"},
            "raises": {"statistic": lambda trials: 1 / 0},
            "versus": {"versus": {"falt": ""}},
        }
        return [Measure(**{"name": "heads", "column": "heads"} | faults.get(self.fault, {}))]


def test_the_checks_pass_it_with_no_fault():
    curiogym.check_study(Coin)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("unseeded", "[Ss]eed"),
        ("nan", "no reward"),
        ("labels", "is read as"),
        ("flat", "cannot be computed.*side does not vary"),
        ("raises", "cannot be computed.*ZeroDivisionError"),
        ("types", "one type"),
        ("column", "no trial has 'head'"),
        ("bounds", "does not fit"),
        ("equals", "does not fit"),
        ("filled", "no readable answer"),
        ("unlisted", "self.listed"),
    ],
)
def test_the_checks_catch_a_faulty_study(fault, message):
    with pytest.raises((AssertionError, curiogym.InputError), match=message):
        curiogym.check_study(Coin, fault=fault)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("predictor", "'mean' takes no predictor"),
        ("statistic", "unknown statistic 'median'"),
        ("beta", "unknown statistic 'beta'"),
        ("versus", "did you mean 'fault'"),
    ],
)
def test_a_measure_that_cannot_be_computed_is_refused_before_the_run(fault, message, tmp_path):
    with pytest.raises(AssertionError, match=message):
        curiogym.check_study(Coin, fault=fault)
    with pytest.raises(curiogym.InputError, match=message):
        play(tmp_path / "run", {Coin: {"fault": fault}}, "first")
    assert not (tmp_path / "run").exists()
