"""The gate for LangChain's `create_agent`, which pauses and resumes as LangGraph does."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langgraph.prebuilt.tool_node import ToolCallRequest

from .langgraph import Outcome, ToolGate

__all__ = ["GuardMiddleware"]


class GuardMiddleware(AgentMiddleware[Any, Any]):
    """List it last, so that no other middleware changes a call after the gate has seen it."""

    def __init__(self, agent: str) -> None:
        super().__init__()
        self._gate = ToolGate(agent)

    def after_model(self, state: Any, runtime: Any) -> None:
        self._gate.pause(state)

    async def aafter_model(self, state: Any, runtime: Any) -> None:
        await self._gate.pause_async(state)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        return self._gate.wrap(request, handler)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        return await self._gate.wrap_async(request, handler)
