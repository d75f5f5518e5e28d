"""The package against a real gateway. SYSTEM is the shop that python.test.ts writes."""

import asyncio
import inspect
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest
import shop
from agents import Agent, Runner, WebSearchTool, function_tool
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from mama_harden import Episode, Gate, GateError, Refused, ToolFailed, guarded
from mama_harden.agents import guard
from mama_harden.langgraph import guarded_tools

LONG_ID = 1234567890123456789


@pytest.fixture(scope="module")
def gate() -> Iterator[Gate]:
    with Gate.start(shop.SYSTEM) as started:
        yield started


@pytest.fixture
def episode(gate: Gate, request: pytest.FixtureRequest) -> Iterator[Episode]:
    with gate.open("Refund A-1.", session={"customer": request.node.name}) as opened:
        yield opened


@guarded("solo")
def get_order(id: str) -> dict[str, object]:
    if id == "broken":
        raise ValueError("Bad card 4000-1001")
    return shop.order(id)


@dataclass
class Till:
    paid: list[float]

    @guarded("solo", context=["clerk"])
    async def refund(self, clerk: object, account: str, amount: float = 5) -> "Till":
        """Pay money back."""
        self.paid.append(amount)
        return self


def test_a_function_keeps_its_signature_its_context_and_its_own_result(episode: Episode) -> None:
    till = Till([])
    assert list(inspect.signature(till.refund).parameters) == ["clerk", "account", "amount"]
    assert inspect.iscoroutinefunction(till.refund) and till.refund.__doc__ == "Pay money back."
    with pytest.raises(Refused, match="Refused by own-account"):
        asyncio.run(till.refund(object(), "XX-1"))
    assert get_order("A-1") == {"id": "A-1", "account": "XX-1", "total": 45}
    assert asyncio.run(till.refund(object(), "XX-1")) is till
    assert till.paid == [5]
    assert episode.decisions()[-1]["args"] == {"account": "XX-1", "amount": 5}


def test_an_error_does_not_quote_a_hidden_field(episode: Episode) -> None:
    with pytest.raises(ToolFailed, match=r"^get_order failed\.$") as caught:
        get_order("broken")
    assert caught.value.__context__ is None


@pytest.mark.parametrize("approved", [True, False])
def test_a_call_waits_for_its_review(episode: Episode, approved: bool) -> None:
    till = Till([])
    get_order("A-1")
    threading.Thread(target=lambda: episode.reviews(wait=30)[0].answer(approved)).start()
    try:
        asyncio.run(till.refund(None, "XX-1", 45))
    except Refused as refusal:
        assert refusal.by == "sign-off"
    assert till.paid == ([45] if approved else [])


def test_a_long_id_passes_unchanged(episode: Episode) -> None:
    read = guarded("solo", tool="get_order")(lambda id: {**shop.order(id), "account": LONG_ID})
    assert read("A-1")["account"] == LONG_ID
    outcomes = [
        episode.propose("solo", "refund", {"account": id, "amount": 1}).outcome for id in (LONG_ID + 1, LONG_ID)
    ]
    assert outcomes == ["refused", "allowed"]


def test_nothing_runs_without_an_episode_or_a_gateway(gate: Gate) -> None:
    ran: list[str] = []
    read = guarded("solo", tool="get_order")(lambda id: ran.append(id))
    with pytest.raises(GateError, match="outside an episode"):
        read("A-1")
    with gate.episode("never-opened"), pytest.raises(GateError, match="No such episode"):
        read("A-1")
    with Gate(gate.url, "not-the-token-of-the-host").episode("any"), pytest.raises(GateError, match="host's token"):
        read("A-1")
    with Gate.start(shop.SYSTEM) as other:
        orphan = other.open("Hello.")
    with orphan, pytest.raises(GateError, match="no answer"):
        read("A-1")
    assert ran == []


def test_a_gateway_that_cannot_start_says_why() -> None:
    with pytest.raises(GateError, match="no-such-system"):
        Gate.start("no-such-system")


def test_in_an_async_graph_no_call_runs_twice_and_each_gets_its_own_answer(episode: Episode) -> None:
    paid: list[float] = []

    @tool
    async def refund(account: str, amount: float) -> str:
        """Pay money back."""
        paid.append(amount)
        return "Paid."

    get_order("A-1")
    graph = StateGraph(MessagesState).add_node("tools", guarded_tools("solo", [refund])).add_edge(START, "tools")
    app: Any = graph.compile(checkpointer=InMemorySaver())
    calls = [{"name": "refund", "id": f"c{n}", "args": {"account": "XX-1", "amount": n}} for n in (1, 30, 40)]
    config = {"configurable": {"thread_id": "t"}}
    paused = asyncio.run(app.ainvoke({"messages": [AIMessage("", tool_calls=calls)]}, config))
    assert [one["proposed"]["args"]["amount"] for one in paused["__interrupt__"][0].value["reviews"]] == [30, 40]
    assert paid == []
    done = asyncio.run(app.ainvoke(Command(resume=[False, True]), config))
    assert sorted(paid) == [1, 40]
    assert "Refused by sign-off" in json.dumps(done["messages"][2].content)


def test_an_agent_with_a_way_round_the_gate_is_not_taken_for_guarded() -> None:
    searcher = Agent[None](name="searcher", tools=[WebSearchTool()])
    with pytest.raises(GateError, match="searcher has web_search"):
        guard(Agent[None](name="solo", handoffs=[searcher]))


def test_a_tool_that_raises_gives_the_gate_no_result_and_the_agent_no_hidden_field(episode: Episode) -> None:
    @function_tool(name_override="get_order", failure_error_function=lambda _context, error: str(error))
    def broken(id: str) -> str:
        raise ValueError("Bad card 4000-1001")

    agent = guard(Agent[None](name="solo", model="scripted", tools=[broken]))
    result = Runner.run_sync(agent, json.dumps({"name": "get_order", "args": {"id": "A-1"}}))
    assert result.final_output == "get_order failed."


def test_a_handoff_needs_an_edge(episode: Episode) -> None:
    agent = guard(Agent[None](name="solo", model="scripted", handoffs=[Agent(name="stranger", model="scripted")]))
    with pytest.raises(Refused):
        Runner.run_sync(agent, json.dumps({"name": "transfer_to_stranger", "args": {}}))
