"""Which of the messages of an AutoGen agent or team is its reply."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from autogen_agentchat.base import ChatAgent, Team
from autogen_agentchat.conditions import TextMentionTermination
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import AgentId

from curiogym.adapters.autogen.calls import members
from curiogym.envs.reader import split_reasoning
from curiogym.errors import EpisodeError, InputError, unknown

USUAL_KEYWORDS = ("TERMINATE", "APPROVE")  # agents are told to say these even where nothing listens
LAST_WORDS = 500  # characters in which a closing keyword is looked for
OPENING_MARKS = r"""[*_`"'\[(<]{0,3}(?<![^\W_])"""
CLOSING_MARKS = r"[^\w}]*"  # a keyword in a JSON object is part of it


class Speakers:
    """The participants of one runner. `chosen` are those who may give its reply."""

    def __init__(self, runner: Any, chosen: Sequence[str]) -> None:
        self._runner = runner
        self._chosen = chosen
        names = _names(runner)
        if not chosen and len(names) != 1:
            raise InputError(
                "say whose message is the AutoGen team's answer: set the agent's `speaker` to "
                f"one of: {', '.join(names) or 'its participants'}"
            )
        for speaker in chosen:
            if names and speaker not in names:  # a team of the user's own class may hide them
                raise unknown("speaker", speaker, names)
        everyone = [member.name for member in members(runner) if isinstance(member, ChatAgent)]
        self._backstage = {"user", *everyone} - {*names}  # in a tool, or in an agent's inner team
        keywords = {*USUAL_KEYWORDS, *(k for team in _teams(runner) for k in _keywords(team))}
        either = "|".join(map(re.escape, sorted(keywords, key=len, reverse=True)))
        self._last_keyword = re.compile(rf"{OPENING_MARKS}(?:{either})D?{CLOSING_MARKS}\Z")

    def without_keyword(self, text: str) -> str:
        """The text, less a termination keyword that ends it."""
        if not (found := self._last_keyword.search(text, len(text.rstrip()) - LAST_WORDS)):
            return text
        rest = text[: found.start()].rstrip()
        return rest if re.search(r"[^\W_]", split_reasoning(rest)[0]) else ""

    def reply_among(self, messages: Sequence[Any]) -> Any:
        """The speaker's last message that is more than a keyword, if there is such a one."""
        said = [message for message in messages if message.source not in self._backstage]
        if not said:
            raise EpisodeError("the AutoGen agent ended its task without a chat message")
        own = [event for event in said if not self._chosen or event.source in self._chosen]
        if not own:
            who = " or ".join(map(repr, self._chosen))
            raise EpisodeError(f"the AutoGen team ended its task before {who} had spoken")
        return ([event for event in own if not self._is_keyword(event)] or own)[-1]

    async def restart_rounds(self) -> bool:
        """Give the next word to each round robin's first participant. True if that changed it."""
        changed = False
        for team in _teams(self._runner):
            if _is_round(team) and team._initialized:
                address = AgentId(team._group_chat_manager_topic_type, team._team_id)
                manager = await team._runtime.try_get_underlying_agent_instance(address)
                changed |= manager._next_speaker_index != 0
                manager._next_speaker_index = 0
        return changed

    def _is_keyword(self, message: Any) -> bool:
        return bool(message.to_text()) and not self.without_keyword(message.to_text())


def _keywords(team: Any) -> Iterator[str]:
    """The words that end a team's task."""
    conditions: list[Any] = [getattr(team, "_termination_condition", None)]
    while conditions:
        conditions += getattr(condition := conditions.pop(), "_conditions", ())
        if isinstance(condition, TextMentionTermination):
            yield condition._termination_text


def _is_round(team: Any) -> bool:
    """Whether its participants speak in a fixed order on each question, and not one to each."""
    return isinstance(team, RoundRobinGroupChat) and team._max_turns != 1


def _participants(runner: Any) -> Sequence[Any]:
    return getattr(runner, "_participants", ()) if isinstance(runner, Team) else ()


def _teams(runner: Any) -> Iterator[Any]:
    if isinstance(runner, Team):
        yield runner
    for participant in _participants(runner):
        yield from _teams(participant)


def _names(runner: Any) -> list[str]:
    """The agents that take turns, in their order."""
    if isinstance(runner, Team) and not _participants(runner):  # a team of the user's own class
        return [member.name for member in members(runner) if isinstance(member, ChatAgent)]
    return [name for participant in _participants(runner) for name in _names(participant)] or [
        runner.name
    ]
