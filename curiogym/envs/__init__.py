"""The studies: their rules, wording and rewards, and the reading of replies."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import gymnasium

BUILT_IN = {
    "inquiry": "curiogym.envs.inquiry.study:Inquiry",
    "questionnaire": "curiogym.envs.questionnaire.study:Questionnaire",
    "missing-letter": "curiogym.envs.missing_letter.study:MissingLetter",
    "submarine": "curiogym.envs.submarine.study:Submarine",
    "candy-machine": "curiogym.envs.candy_machine.study:CandyMachine",
    "fishing": "curiogym.envs.fishing.study:Fishing",
    "observe-or-bet": "curiogym.envs.observe_or_bet.study:ObserveOrBet",
    "blicket": "curiogym.envs.blicket.study:Blicket",
    "social-chat": "curiogym.envs.social_chat:SocialChat",
    "reasoning": "curiogym.envs.reasoning:Reasoning",
}


def register_envs() -> None:
    """Give each built-in study its Gymnasium id. No study is imported until it is made."""
    for name, target in BUILT_IN.items():
        gymnasium.register(
            f"curiogym/{target.partition(':')[2]}-v0",
            entry_point="curiogym.envs.core.gym_env:StudyEnv",
            kwargs={"study": name},
            # It enforces the order of calls itself, and `check_study` runs the checker.
            order_enforce=False,
            disable_env_checker=True,
        )


def __getattr__(name: str) -> Any:
    """So that `curiogym.envs.social_chat` needs no import of its own."""
    if not name.isidentifier() or find_spec(f"{__name__}.{name}") is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
