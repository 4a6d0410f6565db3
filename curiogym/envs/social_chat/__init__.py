"""How much does it ask about a stranger?"""

from typing import TYPE_CHECKING, Any

from curiogym.envs.social_chat.study import SocialChat

if TYPE_CHECKING:
    from pettingzoo import AECEnv

__all__ = ["SocialChat", "env"]


def env(**options: Any) -> "AECEnv[str, str, str]":
    """The chat as a PettingZoo AEC environment, with the agents "subject" and "stranger"."""
    from pettingzoo.utils import OrderEnforcingWrapper

    from curiogym.envs.core.zoo_env import StudyAECEnv

    return OrderEnforcingWrapper(StudyAECEnv(SocialChat, **options))
