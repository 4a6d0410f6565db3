"""Scripted policies with known properties."""

import numpy as np

from curiogym.envs.core.tools import random_call


def memoryless(turn):
    """Rates 4 if the squirrel could have done it and else 1, with 30% of its answers random."""
    state = turn.state
    if state["phase"] != "rate" or turn.rng.random() < 0.3:
        return turn.choices[turn.rng.integers(len(turn.choices))]
    return "4" if (state["condition"] == "donor") == (state["candy"] == 1) else "1"


def run_env(env, policy, seed=0, task=0):
    """Play a Gymnasium environment. `policy` takes the text and the info."""
    text, info = env.reset(seed=seed, options={"task": task})
    texts, rewards, trials, done = [text], [], [], False
    while not done:
        text, reward, done, _, info = env.step(policy(text, info))
        texts.append(text)
        rewards.append(reward)
        trials += [info["trial"]] if "trial" in info else []
    return texts, rewards, trials


def first(text, info):
    if info.get("tools"):
        return random_call(info["tools"][0], np.random.default_rng(0))
    return info["choices"][0] if info["choices"] else "Interesting."


def seeker(share):
    """A diver who opens the more uncertain window this often."""

    def policy(turn):
        levels = turn.state["levels"]
        return (max if turn.rng.random() < share else min)(levels, key=levels.get)

    return policy
