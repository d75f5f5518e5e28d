"""The gate for the OpenAI Agents SDK. A review becomes one of the run's `interruptions`."""

import asyncio
import contextlib
import copy
import inspect
import json
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, TypeVar, cast
from weakref import WeakSet

from agents import (
    Agent,
    AgentBase,
    FunctionTool,
    GuardrailFunctionOutput,
    Handoff,
    InputGuardrail,
    RunContextWrapper,
    ToolApprovalItem,
    handoff,
)
from agents.tool import maybe_invoke_function_tool_failure_error_function, set_function_tool_failure_error_function
from agents.tool_context import ToolContext

from ._episode import Call, Episode, current_episode
from ._errors import GateError, Refused

__all__ = ["guard"]

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])

_GUARDED = "_mama_guarded"
_logger = logging.getLogger(__name__)
# The episodes in which no review of this adapter is known to wait.
_settled: WeakSet[Episode] = WeakSet()


def guard(agent: AnyAgent, *, names: Mapping[str, str] | None = None) -> AnyAgent:
    """Puts the tools and handoffs of this agent, and of every agent that it reaches, behind the gate. In place.

    `names` maps an agent's name in the SDK to its name in the design, where they differ.
    """
    renamed = names or {}
    team = [agent]
    for member in team:
        team += [other for other in _reached_by(member) if not any(other is known for known in team)]
    for member in team:
        name = renamed.get(member.name, member.name)
        member.tools = [_guard_tool(tool, name, renamed) for tool in member.tools if isinstance(tool, FunctionTool)]
        member.handoffs = [_guard_handoff(one, name, renamed) for one in member.handoffs]
        others = [one for one in member.input_guardrails if one.name != _GUARDED]
        member.input_guardrails = [_before_run(name), *others]
    return agent


def _reached_by(agent: Agent[Any]) -> list[Any]:
    """Raises if the agent has a way round the gate."""
    if agent.mcp_servers:
        raise GateError(f"{agent.name} has MCP servers. Put them behind `mama gateway --servers`, or wrap their tools.")
    for tool in agent.tools:
        if not isinstance(tool, FunctionTool):
            raise GateError(f"{agent.name} has {tool.name}, which is no function tool, so the gate cannot stop it.")
    reached = [getattr(tool, "_agent_instance", None) for tool in agent.tools]
    for one in agent.handoffs:
        target = one if isinstance(one, Agent) else one._agent_ref and one._agent_ref()
        if target is None:
            raise GateError(f"A handoff of {agent.name} does not say where it leads. Make it with handoff().")
        reached.append(target)
    return [other for other in reached if other is not None]


def _hand_over(episode: Episode, sender: str, to: str, text: str) -> None:
    """Tells the gate of a handoff. An edge for free text allows it too, since it can carry the whole conversation."""
    try:
        episode.message(sender, to, f"A handoff, with the whole conversation. {text}".strip())
        return
    except Refused as refusal:
        if refusal.by != "edge":
            raise
    except GateError as error:
        if error.status != HTTPStatus.BAD_REQUEST:
            raise
    # The edge is missing, or has a type. If it is a handoff, the handoff's own arguments must fit that.
    episode.handoff(sender, to, _spelled(text))


def _spelled(text: str) -> str:
    """The one spelling that the gate takes for a typed message."""
    with contextlib.suppress(ValueError):
        return json.dumps(json.loads(text), sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return text


def _before_run(agent: str) -> InputGuardrail[Any]:
    """Starting a run at an agent that does not hold the conversation is a handoff to it."""

    def take_over(episode: Episode) -> None:
        if (speaker := episode.speaker()) == agent:
            return
        for decision in reversed(episode.decisions()):
            to = (
                decision["args"].get("to")
                if decision["tool"] == "message" and decision["outcome"] != "refused"
                else None
            )
            if to == agent:
                return  # It works for the speaker, as an agent does that is a tool.
            if to == speaker:
                break
        _hand_over(episode, speaker, agent, "")

    async def check(_context: RunContextWrapper[Any], _agent: Agent[Any], _input: object) -> GuardrailFunctionOutput:
        await asyncio.to_thread(take_over, current_episode())
        return GuardrailFunctionOutput(output_info=None, tripwire_triggered=False)

    return InputGuardrail(check, name=_GUARDED, run_in_parallel=False)


def _guard_handoff(given: Agent[Any] | Handoff[Any, Any], sender: str, names: Mapping[str, str]) -> Handoff[Any, Any]:
    original = handoff(given) if isinstance(given, Agent) else given
    if hasattr(original.on_invoke_handoff, _GUARDED):
        return original

    async def invoke(context: RunContextWrapper[Any], text: str) -> Any:
        to = names.get(original.agent_name, original.agent_name)
        await asyncio.to_thread(_hand_over, current_episode(), sender, to, text or "")
        return await original.on_invoke_handoff(context, text)

    setattr(invoke, _GUARDED, True)
    guarded = copy.copy(original)
    guarded.on_invoke_handoff = invoke
    return guarded


def _guard_tool(tool: FunctionTool, agent: str, names: Mapping[str, str]) -> FunctionTool:
    tool = getattr(tool.on_invoke_tool, _GUARDED, tool)
    # The SDK would turn an error into text, which the gate would take for a result.
    raising = set_function_tool_failure_error_function(copy.copy(tool), None)
    helper: Agent[Any] | None = tool._agent_instance

    async def propose(args: dict[str, Any], call_id: str, *, hold: bool) -> Call:
        name = tool.name
        if helper is not None:
            text = args["input"] if list(args) == ["input"] else json.dumps(args)
            name, args = "message", {"to": names.get(helper.name, helper.name), "text": text}
        return await asyncio.to_thread(current_episode().propose, agent, name, args, key=call_id, hold=hold)

    async def needs_approval(context: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> bool:
        # If the application asks a person itself, the gate hears of the call only once they have agreed.
        if await _setting(tool.needs_approval, context, args, call_id):
            return True
        if (await propose(args, call_id, hold=True)).outcome != "review":
            return False
        _settled.discard(current_episode())
        return True

    async def is_enabled(context: RunContextWrapper[Any], holder: AgentBase[Any]) -> bool:
        # The SDK also asks while it restores a run, outside any episode.
        with contextlib.suppress(GateError):
            await _pass_on_rejections(context)
        return await _setting(tool.is_enabled, context, holder)

    async def invoke(context: ToolContext[Any], text: str) -> Any:
        try:
            args = json.loads(text or "{}")
        except ValueError:
            args = None
        if not isinstance(args, dict):
            return str(Refused("schema", "the arguments are not one JSON object"))
        call = await propose(args, context.tool_call_id, hold=False)
        if call.outcome == "review":
            await asyncio.to_thread(_pass_on_approval, call, context)
            with contextlib.suppress(Refused):
                await call.wait_async()
            call = await propose(args, context.tool_call_id, hold=False)
        if call.outcome != "allowed":
            return str(call.refusal)
        try:
            value = await raising.on_invoke_tool(context, text)
        except GateError:
            raise
        except Exception as error:
            shown = await asyncio.to_thread(call.failed, error)
        else:
            return await asyncio.to_thread(call.returned, value, marked=True)
        words = await maybe_invoke_function_tool_failure_error_function(
            function_tool=tool, context=context, error=shown
        )
        if words is None:
            raise shown
        return words

    setattr(invoke, _GUARDED, tool)
    guarded = copy.copy(tool)
    guarded.on_invoke_tool, guarded.needs_approval, guarded.is_enabled = invoke, needs_approval, is_enabled
    return guarded


async def _setting(setting: Any, *args: object) -> bool:
    value = setting(*args) if callable(setting) else setting
    return bool(await value if inspect.isawaitable(value) else value)


def _pass_on_approval(call: Call, context: ToolContext[Any]) -> None:
    """One person's approval answers one review: the first. The SDK cannot pause a call twice."""
    if context.agent is not None and context.tool_call is not None:
        item = ToolApprovalItem(agent=cast(Any, context.agent), raw_item=context.tool_call, tool_name=context.tool_name)
        if context.get_approval_status(context.tool_name, context.tool_call_id, current_invocation=item):
            for review in current_episode().reviews():
                if review.call == call.id and review.round == 1:
                    review.answer(True, "Approved in the application.")
    for review in current_episode().reviews():
        if review.call == call.id:
            _logger.warning("%s waits for %s, who answers through Gate.reviews().", context.tool_name, review.reviewer)


async def _pass_on_rejections(context: RunContextWrapper[Any]) -> None:
    """The SDK never calls a tool that a person has rejected, so its review would wait on."""
    episode = current_episode()
    if episode in _settled:
        return
    _settled.add(episode)
    for review in await asyncio.to_thread(episode.reviews):
        key = review.case.get("key")
        if key and context.is_tool_approved(review.case["proposed"]["tool"], key) is False:
            await asyncio.to_thread(review.answer, False, "Rejected in the application.")
        else:
            _settled.discard(episode)
