"""AutoGen agents on the server that MODEL, OPENAI_BASE_URL and OPENAI_API_KEY name.

curiogym run --study submarine --agent autogen:examples/autogen_agents.py:with_tool --out runs/ag

A team also needs the option `speaker`: see docs/autogen.md.
"""

import os
import random

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import TextMentionTermination
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient

MODEL = os.environ.get("MODEL", "gpt-4o-mini")
MAX_TOKENS = int(os.environ.get("MAX_TOKENS", 300))


def client():
    return OpenAIChatCompletionClient(
        model=MODEL,
        api_key=os.environ.get("OPENAI_API_KEY", "none"),
        max_tokens=MAX_TOKENS,
        # AutoGen must be told this about any model that is not OpenAI's.
        model_info={
            "family": "unknown",
            "function_calling": True,
            "json_output": False,
            "structured_output": False,
            "vision": False,
        },
    )


def toss_coin() -> str:
    """Toss a coin, for when you cannot decide."""
    return random.choice(["heads", "tails"])


def with_tool():
    """One agent that may use a tool before it answers."""
    return AssistantAgent(
        "player",
        client(),
        tools=[toss_coin],
        reflect_on_tool_use=True,
        system_message="You are taking part in a study. Answer briefly.",
    )


def team():
    """An adviser speaks first, and then a player. Run it with `speaker: player`."""
    model = client()
    adviser = AssistantAgent("adviser", model, system_message="Advise the player in one sentence.")
    player = AssistantAgent("player", model, system_message="Weigh the advice, and answer briefly.")
    return RoundRobinGroupChat([adviser, player], max_turns=2)


def reviewed():
    """A writer revises until a critic approves. Run it with `speaker: writer`."""
    model = client()
    writer = AssistantAgent("writer", model, system_message="Answer briefly, and heed feedback.")
    critic = AssistantAgent("critic", model, system_message="Give feedback, or say APPROVE.")
    approval = TextMentionTermination("APPROVE", sources=["critic"])
    return RoundRobinGroupChat([writer, critic], termination_condition=approval, max_turns=4)
