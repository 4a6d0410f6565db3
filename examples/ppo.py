"""Stable-Baselines3's PPO learns observe-or-bet from numbers, and then plays in a run.

pip install stable-baselines3
python examples/ppo.py runs/ppo [STEPS]
"""

import sys

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import curiogym

STEPS = 400_000


def make_env(**options):
    # The curiosity reward is a bet's expected points, which is far less noisy than its payoff.
    env = gymnasium.make("curiogym/ObserveOrBet-v0", reward="curiosity", **options)
    return curiogym.NumericEnv(env)


def train(steps=STEPS, seed=0, **options):
    """A policy for `curiogym.run`. `options` are the study's."""
    torch.set_num_threads(1)  # so small a network is slower on more
    envs = make_vec_env(lambda: make_env(**options), n_envs=16, seed=seed)
    settings = {"gamma": 1, "gae_lambda": 0.9, "ent_coef": 0.01, "n_steps": 200, "batch_size": 400}
    model = PPO("MlpPolicy", envs, learning_rate=1e-3, seed=seed, device="cpu", **settings)
    model.learn(steps)
    network, encoding = model.policy, make_env(**options).encoding

    def ppo(turn):
        action, _ = network.predict(encoding.observe(turn), deterministic=True)
        return encoding.reply(turn, action)

    return ppo


def evaluate(policy, out, repeats=100, **options):
    studies = {"observe-or-bet": {"reward": "curiosity", **options}}
    agents = {"PPO": policy, "curious": {}, "random": {}}
    return curiogym.run(studies=studies, agents=agents, repeats=repeats, out=out)


if __name__ == "__main__":
    results = evaluate(train(*map(int, sys.argv[2:])), sys.argv[1])
    print(results.scorecard[["agent", "measure", "value", "verdict"]])
    print(f"Report: {sys.argv[1]}/report.html")
