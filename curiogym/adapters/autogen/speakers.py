"""Which of the messages of an AutoGen agent or team is its reply."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from autogen_agentchat.base import ChatAgent, Team
from autogen_agentchat.conditions import FunctionCallTermination, TextMentionTermination
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import AgentId

from curiogym.adapters.autogen.calls import members
from curiogym.envs.reader import split_reasoning
from curiogym.errors import EpisodeError, InputError, unknown

USUAL_KEYWORDS = ("TERMINATE", "APPROVE")  # agents are told to say these even where nothing listens
APPROVES = re.compile("approv|accept|lgtm", re.IGNORECASE)
ENDS_AN_ANSWER = re.compile("terminate|answer", re.IGNORECASE)
OPENING_MARKS = r"""[*_`"'\[(<]{0,3}(?<![^\W_])"""
CLOSING_MARKS = r"[^\w}]*"  # a keyword in a JSON object is part of it

# Who has given the replies of each round robin, by its participants.
Answerers = dict[tuple[str, ...], str]


class Speakers:
    """The participants of one runner. `answerers` is shared by all of an agent's episodes."""

    def __init__(self, runner: Any, speaker: str | None, answerers: Answerers) -> None:
        self._runner = runner
        self._speaker = speaker
        self._answerers = answerers
        names = _names(runner)
        if speaker and speaker not in names:
            raise unknown("speaker", speaker, names)
        everyone = [member.name for member in members(runner) if isinstance(member, ChatAgent)]
        self._backstage = {"user", *everyone} - {*names}  # in a tool, or in an agent's inner team
        keywords = {*USUAL_KEYWORDS, *(k for team in _teams(runner) for k in _keywords(team))}
        either = "|".join(map(re.escape, sorted(keywords, key=len, reverse=True)))
        self._last_keyword = re.compile(rf"{OPENING_MARKS}(?:{either})D?{CLOSING_MARKS}\Z")

    def without_keyword(self, text: str) -> str:
        """The text, less a termination keyword that ends it."""
        if not (found := self._last_keyword.search(text)):
            return text
        rest = text[: found.start()].rstrip()
        return rest if re.search(r"[^\W_]", split_reasoning(rest)[0]) else ""

    def reply_among(self, messages: Sequence[Any]) -> Any:
        """The speaker's last message that is more than a keyword, if there is such a one."""
        said = [message for message in messages if message.source not in self._backstage]
        if not said:
            raise EpisodeError("the AutoGen agent ended its task without a chat message")
        speaker = self._speaker or self._infer(self._runner, said)
        own = [event for event in said if event.source == speaker]
        if not own:
            raise EpisodeError(f"the AutoGen team ended its task before {speaker!r} had spoken")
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

    def _infer(self, runner: Any, said: Sequence[Any]) -> str:
        # A team that waits for no keyword leaves it to an inner team that spoke last.
        for inner in () if _keywords(runner) else _participants(runner):
            if isinstance(inner, Team) and said[-1].source in _names(inner):
                return self._infer(
                    inner, [event for event in said if event.source in _names(inner)]
                )
        names = _names(runner)
        if len(names) <= 1:
            return str(said[-1].source)
        possible = self._possible_speakers(runner, said)
        if len(possible) == 1 and _is_round(runner):
            possible.add(self._answerers.setdefault(tuple(names), min(possible)))
        if len(possible) != 1:
            raise InputError(
                "it is not clear whose message is the AutoGen team's answer; set the agent's "
                f"`speaker` to one of: {', '.join(names)}"
            )
        return possible.pop()

    def _possible_speakers(self, team: Any, said: Sequence[Any]) -> set[str]:
        last, voices = said[-1], {event.source for event in said}
        if (critics := _critics(team, said)) is not None:
            return voices - critics
        if len(voices) == 1:
            return voices
        if self._is_keyword(last) and said[-2].source != last.source:
            # Whoever both opened and closed the talk may have answered, or only have advised.
            return voices if said[0].source == last.source else voices - {last.source}
        is_verdict_or_answer = any(
            keyword in last.to_text() and not ENDS_AN_ANSWER.search(keyword)
            for keyword in (*USUAL_KEYWORDS, *_keywords(team))
        )
        return voices if is_verdict_or_answer else {last.source}


def _critics(team: Any, said: Sequence[Any]) -> set[str] | None:
    """Who may be there to approve the answer. None if the team does not work by approval."""
    approvals = {word: who for word, who in _keywords(team).items() if APPROVES.search(word)}
    if not approvals:
        return None
    if named := {name for sources in approvals.values() for name in sources}:
        return named
    critics = {_names(team)[-1]} if _is_round(team) else set()
    judged = said[1:] if _is_round(team) else said  # a round opens with nothing to approve
    return critics | {e.source for e in judged if any(word in e.to_text() for word in approvals)}


def _keywords(team: Any) -> dict[str, Sequence[str]]:
    """The words that end a team's task, each with who alone may say it."""
    keywords: dict[str, Sequence[str]] = {}
    conditions: list[Any] = [getattr(team, "_termination_condition", None)]
    while conditions:
        conditions += getattr(condition := conditions.pop(), "_conditions", ())
        if isinstance(condition, TextMentionTermination):
            keywords[condition._termination_text] = condition._sources or ()
        elif isinstance(condition, FunctionCallTermination):
            keywords[f"{condition._function_name}()"] = ()
    return keywords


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
