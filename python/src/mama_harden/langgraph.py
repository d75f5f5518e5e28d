"""The gate for LangGraph. A review becomes an `interrupt`, and `Command(resume=True)` approves."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt

from ._episode import Call, Review, current_episode
from ._errors import GateError, Refused, ToolFailed

__all__ = ["guarded_tools"]

Outcome = ToolMessage | Command[Any]


def guarded_tools(agent: str, tools: Sequence[BaseTool | Callable[..., Any]], **options: Any) -> Runnable[Any, Any]:
    """A node to use in place of `ToolNode(tools, **options)`, whose calls are those of `agent` in the design."""
    gate = ToolGate(agent, options.get("messages_key", "messages"))
    node = ToolNode(tools, wrap_tool_call=gate.wrap, awrap_tool_call=gate.wrap_async, **options)
    return RunnableLambda(gate.pause, gate.pause_async, name="review") | node


class ToolGate:
    """LangGraph runs a node again when it resumes. So all reviews come first, and no tool runs before a pause."""

    def __init__(self, agent: str, messages_key: str = "messages") -> None:
        self._agent = agent
        self._messages_key = messages_key

    def pause(self, state: Any) -> Any:
        # The n-th pause is for each call's n-th review, so an answer that LangGraph replays finds nothing waiting.
        for round in itertools.count(1):
            if not (waiting := self._waiting(state)):
                break
            asked = [review for review in waiting if review.round == round]
            _answer(asked, interrupt({"reviews": [review.case for review in asked or waiting]}))
        return state

    async def pause_async(self, state: Any) -> Any:
        return await asyncio.to_thread(self.pause, state)

    def wrap(self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        while (call := self._propose(request.tool_call, request.state)).outcome == "review":
            with contextlib.suppress(Refused):
                call.wait()
        if call.refusal:
            return _failure(request, call.refusal)
        try:
            outcome = execute(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            shown = call.failed(error)
        else:
            return _screened(call, request, outcome)
        raise shown

    async def wrap_async(
        self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        while (call := await asyncio.to_thread(self._propose, request.tool_call, request.state)).outcome == "review":
            with contextlib.suppress(Refused):
                await call.wait_async()
        if call.refusal:
            return _failure(request, call.refusal)
        try:
            outcome = await execute(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            shown = await asyncio.to_thread(call.failed, error)
        else:
            return await asyncio.to_thread(_screened, call, request, outcome)
        raise shown

    def _waiting(self, state: Any) -> list[Review]:
        message = self._latest(state)
        calls = [self._propose(one, state, hold=True) for one in (message.tool_calls if message else [])]
        ids = [call.id for call in calls if call.outcome == "review"]
        return [review for review in current_episode().reviews() if review.call in ids] if ids else []

    def _propose(self, call: ToolCall, state: Any, *, hold: bool = False) -> Call:
        # Some providers number their calls from 0 in every message.
        message = self._latest(state)
        key = f"{message.id if message else ''}:{call['id']}"
        return current_episode().propose(self._agent, call["name"], call["args"], key=key, hold=hold)

    def _latest(self, state: Any) -> AIMessage | None:
        messages: Sequence[AnyMessage]
        if isinstance(state, list):
            messages = state
        elif isinstance(state, Mapping):
            messages = state.get(self._messages_key, [])
        else:
            messages = getattr(state, self._messages_key, [])
        return next((one for one in reversed(messages) if isinstance(one, AIMessage)), None)


def _answer(reviews: list[Review], given: object) -> None:
    """`given` is one answer for all, or a list with one for each. Only True and {"approved": True} approve."""
    answers = given if isinstance(given, list) else [given] * len(reviews)
    for review, answer in itertools.zip_longest(reviews, answers[: len(reviews)]):
        opinion = answer if isinstance(answer, Mapping) else {"approved": answer}
        review.answer(opinion.get("approved") is True, str(opinion.get("reason", "")))


def _failure(request: ToolCallRequest, error: Exception) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(str(error), name=call["name"], tool_call_id=call["id"], status="error")


def _screened(call: Call, request: ToolCallRequest, outcome: Outcome) -> Outcome:
    if not isinstance(outcome, ToolMessage):
        updates = getattr(outcome, "update", None)
        messages = updates.get("messages", []) if isinstance(updates, Mapping) else []
        value = next((one.content for one in messages if isinstance(one, ToolMessage)), [])
        if call.returned(value) is not value:
            raise GateError(f"{request.tool_call['name']} returned a Command, which cannot be screened. Return data.")
        return outcome
    if outcome.status == "error":
        shown = call.failed(Exception(outcome.text))
        return _failure(request, shown) if isinstance(shown, ToolFailed) else outcome
    # LangChain leaves a list of content blocks as it is, and an empty list. All else has become text.
    said = str(outcome.text) if outcome.text else outcome.content
    left = call.returned(said, marked=True)
    if left is said:
        return outcome
    content = left if isinstance(left, str) else json.dumps(left, ensure_ascii=False)
    return outcome.model_copy(update={"content": content})
