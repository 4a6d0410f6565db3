"""Types for a study's options."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PlainSerializer

from curiogym.envs.core.turn import name_of


def described(agent: Any) -> Any:
    """An agent as plain data: a policy that was given as an object becomes its name."""
    if isinstance(agent, Mapping):
        return {key: described(value) for key, value in agent.items() if key != "loaded"}
    return f"python:{name_of(agent)}" if callable(agent) else agent


def model_of(agent: Any) -> str:
    """The model of a partner."""
    agent = described(agent)
    return str(agent.get("model") if isinstance(agent, dict) else agent)


AS_PARTNER = PlainSerializer(described)
# An option of this type adds a seat of its name, and holds that seat's agent as a config gives
# one. "scripted" stands for the study's method `scripted_SEAT`, "self" for the subject's own agent,
# and `None` for an empty seat.
Partner = Annotated[Any, AS_PARTNER]
# The option `pool` of a study with two pools of materials. Training then always sets "train".
Pool = Annotated[Literal["test", "train"], "set by training"]
# For an option that is a list, but takes a single value too.
ONE_OR_MANY = BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v] * (v is not None))
