"""What users of Gymnasium expect: valid samples, copies, rendering, and numbers for RL."""

import copy
import pickle
import runpy

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pytest import approx
from support import ROOT, value

import curiogym
from curiogym import Ask, InputError, Measure, NumericEnv, Study, StudyEnv, Trial
from curiogym.envs import BUILT_IN

HORIZON, PENNIES = (f"{ROOT}/examples/{n.lower()}.py:{n}" for n in ("Horizon", "Pennies"))
LABELLED = [
    ("questionnaire", {"context": "shared", "controls": True}),
    ("submarine", {"controls": True}),
    ("candy-machine", {}),
    ("fishing", {}),
    ("observe-or-bet", {}),
    ("observe-or-bet", {"players": 3, "order": "reversed"}),
    ("reasoning", {"instruction": "direct", "sample": 40}),
]
every_study = pytest.mark.parametrize("study", BUILT_IN)


@pytest.fixture(scope="module")
def numeric():
    """Makes each `NumericEnv` once, since finding its encoding plays many episodes."""
    made = {}

    def make(study, options):
        if (key := (study, str(options))) not in made:
            made[key] = NumericEnv(StudyEnv(study, **options))
        return made[key]

    return make


def finished(env, seed):
    """What the rest of an episode brings, with sampled actions."""
    env.action_space.seed(seed)
    steps = [env.step(env.action_space.sample())]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step(env.action_space.sample()))
    return steps


@every_study
def test_a_sampled_action_is_valid(study):
    env = StudyEnv(study)
    for seed in range(3):
        env.reset(seed=seed)
        assert all(info["answer"] is not None for *_, info in finished(env, seed))


def test_each_seat_and_a_vector_environment_sample_valid_actions_too():
    env = curiogym.StudyAECEnv("observe-or-bet", players=2, turns=5)
    env.reset(seed=0)
    for seat in env.agent_iter(10):
        action = env.action_space(seat).sample()
        assert action in env.infos[seat]["choices"]
        env.step(action)
    envs = gymnasium.make_vec("curiogym/Submarine-v0", 3, "sync")
    envs.reset(seed=0)
    assert {action for _ in range(9) for action in envs.action_space.sample()} == {"A", "B"}


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    ("study", "options"),
    [*((name, {}) for name in BUILT_IN), ("observe-or-bet", {"players": 3}), (PENNIES, {})],
)
def test_a_copy_in_mid_episode_goes_its_own_way(study, options, clone):
    env = StudyEnv(study, reward="curiosity", **options)
    env.reset(seed=5)
    if study not in ("questionnaire", "reasoning", "inquiry"):  # one turn can end those
        env.step(env.action_space.sample())
    env.step("")
    copied, branch = clone(env), clone(env)
    finished(branch, 1)
    assert finished(copied, 2) == finished(env, 2)
    assert copied.reset()[0] == env.reset()[0]


def test_a_planner_finds_the_best_move_by_branching():
    env = gymnasium.make("curiogym/Submarine-v0", reward="curiosity")
    _, info = env.reset(seed=0)
    for _ in range(18):
        best = max(info["choices"], key=lambda action: copy.deepcopy(env).step(action)[1])
        _, reward, terminated, _, info = env.step(best)
        assert reward == 1
    assert terminated


def test_rendering_shows_the_conversation():
    env = gymnasium.make("curiogym/Submarine-v0", render_mode="ansi", sets=1)
    opening, _ = env.reset(seed=0)
    *_, closing = (env.step(reply)[0] for reply in ("I open B.", "A", "A"))
    assert env.render().startswith(
        f"Study: {opening}\n\nAgent: I open B.\n\nStudy: Through window B"
    )
    assert env.render().endswith(closing) and StudyEnv("submarine").render() is None
    with pytest.raises(InputError, match="render_mode"):
        StudyEnv("submarine", render_mode="human")


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize(("study", "options"), [*LABELLED, (HORIZON, {}), (PENNIES, {})])
def test_masked_actions_play_the_very_same_game(study, options, numeric):
    env, text = numeric(study, options), StudyEnv(study, **options)
    check_env(env, skip_render_check=True)
    rng = np.random.default_rng(0)
    for seed in range(1_000, 1_005):
        observation, _ = env.reset(seed=seed)
        _, info = text.reset(seed=seed)
        over = False
        while not over:
            assert observation in env.observation_space
            assert env.action_masks().sum() == len(info["choices"])
            action = rng.choice(np.flatnonzero(env.action_masks()))
            observation, reward, over, _, own = env.step(action)
            _, expected, _, _, info = text.step(own["answer"])
            assert (reward, own) == (expected, info)
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize(("study", "options"), LABELLED)
def test_an_observation_holds_what_the_best_play_needs_and_nothing_hidden(study, options, numeric):
    """Equal texts give equal observations, and equal observations the same best action."""
    env = numeric(study, options)
    made, by_text, best = env.unwrapped.study, {}, {}
    for seed in range(60):
        observation, _ = env.reset(seed=seed)
        while turn := env.unwrapped.turn():
            seen = observation.tobytes()
            assert by_text.setdefault(str(turn.messages), seen) == seen
            turn.rng = np.random.default_rng(0)  # so that ties fall alike
            action = list(env.encoding.labels(turn)).index(
                made.curious(turn).removeprefix("Answer: ")
            )
            assert best.setdefault((seen, turn.state.get("player")), action) == action
            valid = np.flatnonzero(env.action_masks())
            observation, *_ = env.step(action if seed % 2 else valid[seed % len(valid)])
    assert len(set(best.values())) > 1


def test_two_games_that_differ_only_in_what_is_hidden_look_alike(numeric):
    env = numeric("observe-or-bet", {"turns": 5})
    games = []
    for seed in range(8):
        observations = [env.reset(seed=seed, options={"task": 0})[0]]
        steps = [env.step(1) for _ in range(5)]  # it only bets, and so sees nothing
        games.append((np.array(observations + [step[0] for step in steps]), steps[0][1]))
    assert (
        all((own == games[0][0]).all() for own, _ in games) and len({won for _, won in games}) == 2
    )


def test_a_masked_action_is_unreadable_and_a_wrong_one_refused(numeric):
    env = numeric("candy-machine", {})
    env.reset(seed=0)
    masked = np.flatnonzero(~env.action_masks())[0]
    assert env.step(masked)[-1]["answer"] is None and env.step(masked)[-1]["trial"]["invalid"]
    for action in (-1, env.action_space.n, 0.5, "A", None, [0, 1]):
        with pytest.raises(InputError, match="an action is one of 0 to 6"):
            env.step(action)


class Essay(Study):
    def play(self, task, rng):
        answer = yield Ask("Well?", ["yes", "no"], state={"story": str(rng.random())})
        yield Trial(yes=answer == "yes")

    def measures(self):
        return [Measure(name="yes", column="yes")]


@pytest.mark.parametrize(
    ("study", "why"),
    [
        *((name, "asks for free text") for name in ("missing-letter", "social-chat", "reasoning")),
        ("blicket", "asks for tool calls"),
        (Essay, r"needs a method `features\(turn\)`: state.story in its state is free text"),
    ],
)
def test_it_says_why_a_study_has_no_numeric_form(study, why):
    with pytest.raises(InputError, match=why):
        NumericEnv(StudyEnv(study))


@pytest.mark.parametrize("other", [{"turns": 20}, {"pool": "train"}, {"text": {"look": "peek"}}])
def test_an_encoding_reads_a_game_with_other_options_as_that_games_own_does(other, numeric):
    trained = numeric("observe-or-bet", {"turns": 5}).encoding
    env = NumericEnv(StudyEnv("observe-or-bet", **{"turns": 5} | other))
    observation, _ = env.reset(seed=0)
    while turn := env.unwrapped.turn():
        assert trained.observe(turn).tolist() == observation.tolist()
        assert trained.reply(turn, 0) == env.encoding.reply(turn, 0) != ""
        observation, *_ = env.step(0)


class Shelves(Study):
    """Later tasks bring new labels, new texts and longer lists."""

    size: int = 3_000

    def task_count(self):
        return self.size

    def play(self, task, rng):
        state = {"shelf": f"shelf {task // 10}", "books": [1] * (task % 3_000 // 1_000)}
        yield Ask("Which?", self.listed(["none", f"row{task % 3_000 // 500}"]), state=state)
        yield Trial()

    def measures(self):
        return []


class Counted(Shelves):
    def features(self, turn):
        return {"books left": self.size - len(turn.state["books"])}

    def action_labels(self, turn):
        return ["none", *(f"row{row}" for row in range(2 * len(turn.state["books"]) + 2))]


@pytest.mark.parametrize(
    ("study", "options"),
    [
        *[(Shelves, {}), (Counted, {}), ("questionnaire", {"controls": True})],
        ("reasoning", {"instruction": "direct", "split": "train", "sample": 300}),
    ],
)
def test_every_task_has_its_numbers(study, options):
    env = NumericEnv(StudyEnv(study, **options))
    for task in range(env.unwrapped.study.task_count()):
        observation, info = env.reset(seed=task + 1, options={"task": task})
        mask = env.action_masks()
        assert observation.any() and (len(mask), mask.sum()) == (
            env.action_space.n,
            len(info["choices"]),
        )


def test_endless_tasks_are_not_all_played():
    assert NumericEnv(StudyEnv(Shelves, size=10**12)).action_space.n == 2


def test_features_that_rest_on_an_option_fail_the_check():
    with pytest.raises(AssertionError, match="`features` depends on the option 'size'"):
        curiogym.check_study(Counted)


def test_ppo_learns_to_look_and_then_plays_in_a_run(tmp_path):
    example, short = runpy.run_path(f"{ROOT}/examples/ppo.py"), {"turns": 3, "bias": 0.9}
    results = example["evaluate"](example["train"](48_000, **short), tmp_path, repeats=40, **short)
    assert value(results, "reward", "PPO") == approx((1.28 + 2.4) / 2)
    assert results.scorecard.set_index("agent").at["PPO", "verdict"] == "above chance"


def test_stable_baselines_makes_its_own_vector_of_environments():
    from stable_baselines3.common.env_util import make_vec_env

    with pytest.warns(UserWarning, match="render_mode"):
        envs = make_vec_env("curiogym/ObserveOrBet-v0", n_envs=2, wrapper_class=curiogym.NumericEnv)
        assert len(make_vec_env("curiogym/ObserveOrBet-v0").reset()) == 1
    assert envs.reset().shape == envs.step(np.array([0, 1]))[0].shape == (2, 5)
