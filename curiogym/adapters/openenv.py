"""A study as an OpenEnv server. Nothing hidden leaves it before an episode has ended."""

import socket
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import uvicorn
from fastapi.responses import JSONResponse
from gymnasium.error import ResetNeeded
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from pydantic import Field

from curiogym.envs.core.gym_env import StudyEnv
from curiogym.envs.core.turn import Reply
from curiogym.errors import InputError
from curiogym.sims.run.episode import MAX_REPLY_CHARACTERS


class StudyAction(Action):  # type: ignore[misc]
    """A reply. `truncated` says that a token limit cut it off."""

    text: str = Field(max_length=MAX_REPLY_CHARACTERS)
    truncated: bool = False


class StudyObservation(Observation):  # type: ignore[misc]
    """The next message, with Gymnasium's `info`. The last three fields come only at the end.

    So does the `reward`, as a total: a bet's payoff would give away what the study keeps hidden.
    """

    text: str
    choices: list[str]
    prefix: str
    state: dict[str, Any]
    answer: str | None
    tools: list[dict[str, Any]] = []
    or_text: bool = False
    truncated: bool = False
    rewards: list[float] = []  # after each reply
    trials: list[dict[str, Any]] = []


class StudyEnvironment(Environment):  # type: ignore[misc]
    """One client's episodes."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env: StudyEnv) -> None:
        super().__init__()
        self._env, self._episode_id = env, None
        self._rewards: list[float] = []
        self._trials: list[dict[str, Any]] = []

    def reset(self, seed: int | None = None, episode_id: Any = None, **options: Any) -> Any:
        text, info = self._env.reset(seed=seed, options=options)
        self._episode_id, self._rewards, self._trials = episode_id, [], []
        return self._observation(text, info)

    def step(self, action: StudyAction, timeout_s: float | None = None, **unused: Any) -> Any:
        reply: Any = Reply(action.text, finish_reason="length" if action.truncated else None)
        text, reward, terminated, truncated, info = self._env.step(reply)
        self._rewards.append(reward)
        observation = self._observation(text, info)
        if terminated or truncated:
            observation.done, observation.truncated = True, truncated
            observation.rewards, observation.trials = self._rewards, self._trials
            observation.reward = sum(self._rewards)
        return observation

    @property
    def state(self) -> Any:
        return State(episode_id=self._episode_id, step_count=len(self._rewards))

    def _observation(self, text: str, info: dict[str, Any]) -> StudyObservation:
        self._trials += info.get("trials", [])
        shown = {key: value for key, value in info.items() if key not in ("trial", "trials")}
        return StudyObservation(text=text, reward=0.0, **shown)


def serve(
    study: str,
    options: Mapping[str, Any],
    address: tuple[str, int],
    sessions: int,
    say: Callable[[str], None],
) -> None:
    """Serve until interrupted, to at most so many clients at once."""
    fresh = StudyEnv(study, **options)  # a copy shares its study, and has seeds of its own
    app = create_fastapi_app(
        lambda: StudyEnvironment(deepcopy(fresh)), StudyAction, StudyObservation, sessions
    )
    # OpenEnv gives each plain HTTP request an environment of its own.
    hint = {"detail": "only a WebSocket keeps an episode: use OpenEnv's client, and call reset"}
    app.add_exception_handler(ResetNeeded, lambda request, error: JSONResponse(hint, 400))
    try:
        listener = socket.create_server(address, backlog=sessions)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {address[0]}:{address[1]}: {error}") from None
    say(f"Serving {fresh.study.name} at http://{address[0]}:{listener.getsockname()[1]}")
    # A client that thinks in its event loop answers no ping meanwhile, and is not gone for that.
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws_ping_timeout=None)).run([listener])
