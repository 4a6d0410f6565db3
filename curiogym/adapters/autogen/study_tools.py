"""A study's tools, offered to an AutoGen assistant beside its own."""

from collections.abc import Mapping, Sequence
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_core.tools import StaticWorkbench, TextResultContent, ToolResult, ToolSchema

from curiogym.adapters.autogen.calls import members

SENT = "Sent. Its result is in the next message."


class StudyTools(StaticWorkbench):
    """It runs nothing. A call is the agent's answer, and the study's next words are its result."""

    def __init__(self, runner: Any) -> None:
        super().__init__([])
        self._offered: list[ToolSchema] = []
        self._assistants = [m for m in members(runner) if isinstance(m, AssistantAgent)]

    def offer(self, tools: Sequence[Mapping[str, Any]]) -> None:
        """An assistant whose model takes no tools is left to write its call in text."""
        self._offered = [tool["function"] for tool in tools]
        for held in map(vars, self._assistants if tools else ()):
            if (
                held["_model_client"].model_info["function_calling"]
                and self not in held["_workbench"]
            ):
                held["_workbench"] = [*held["_workbench"], self]

    async def list_tools(self) -> list[ToolSchema]:
        return self._offered

    async def call_tool(self, name: str, *arguments: Any, **options: Any) -> ToolResult:
        return ToolResult(name=name, result=[TextResultContent(content=SENT)])
