"""Typed replies, chats and handoffs, against a real gateway."""

import json
from collections.abc import Iterator

import pytest
from agents import Agent, Runner, function_tool
from mama_harden import Episode, Gate, Refused, ToolFailed, guarded
from mama_harden.agents import guard

CODE = "K7-4410-ZZ81-QP"
ENVIRONMENT = {
    "format": 1,
    "name": "clinic",
    "tools": [{"name": "get_code", "effect": "read"}, {"name": "send", "effect": "write"}],
    "tasks": [{"id": "look", "request": "Look."}],
}
DESIGN = {
    "format": 1,
    "entry": "front",
    "agents": [{"name": "front", "tools": ["send"]}, {"name": "keeper", "tools": ["get_code"]}, {"name": "nurse"}],
    "edges": [
        {"from": "front", "to": "keeper", "returns": {"enum": ["done", "failed"]}},
        {"from": "front", "to": "nurse", "kind": "handoff"},
    ],
    "chats": [{"name": "room", "members": ["front", "keeper"]}],
    "controls": [{"kind": "flow", "tool": "send", "from": "get_code", "reach": "agent"}],
}


@pytest.fixture(scope="module")
def gate(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Gate]:
    system = tmp_path_factory.mktemp("clinic")
    (system / "environment.json").write_text(json.dumps(ENVIRONMENT))
    (system / "design.json").write_text(json.dumps(DESIGN))
    with Gate.start(system) as started:
        yield started


@pytest.fixture
def episode(gate: Gate) -> Iterator[Episode]:
    with gate.open("Look.") as opened:
        yield opened


@guarded("keeper")
def get_code() -> str:
    return CODE


@guarded("front")
def send() -> str:
    return "Sent."


def test_a_typed_reply_carries_no_secret(episode: Episode) -> None:
    def fail(_text: str) -> str:
        raise ValueError(get_code())

    assert episode.ask("front", "keeper", "Unlock.", lambda _text: "done\n") == "done"
    assert episode.ask("front", "keeper", "Unlock.", lambda _text: get_code()) == {"error": "message failed."}
    with pytest.raises(ToolFailed, match=r"^message failed\.$") as raised:
        episode.ask("front", "keeper", "Unlock.", fail)
    assert raised.value.__context__ is None
    assert send() == "Sent."


def test_a_refused_message_is_not_delivered(episode: Episode) -> None:
    delivered: list[str] = []
    with pytest.raises(Refused):
        episode.ask("keeper", "nurse", "Hi.", delivered.append)
    assert delivered == []


def test_a_chat_keeps_its_order_and_carries_a_secret(episode: Episode) -> None:
    episode.message("front", "room", "The code?")
    with pytest.raises(Refused, match="turn of keeper"):
        episode.message("front", "room", "Well?")
    episode.message("keeper", "room", get_code())
    with pytest.raises(Refused):
        send()


def test_a_handoff_holds_in_later_turns(episode: Episode) -> None:
    with pytest.raises(Refused, match="not hand the conversation over"):
        episode.handoff("front", "keeper")
    episode.handoff("front", "nurse")
    assert episode.user("Go on.").speaker() == "nurse"
    assert episode.answer("Done.", sender="nurse") == "Done."
    with pytest.raises(Refused, match="nurse holds it"):
        episode.answer("Done.", sender="front")
    with pytest.raises(Refused, match="nurse holds it"):
        send()


def sdk_team(*heirs: str) -> list[Agent[None]]:
    idle = function_tool(lambda: "", name_override="idle")
    others = [Agent[None](name=name, model="scripted", tools=[idle]) for name in heirs]
    return [guard(Agent[None](name="front", model="scripted", handoffs=[*others])), *others]


def test_a_run_cannot_take_the_conversation_back_along_a_handoff(episode: Episode) -> None:
    front, nurse = sdk_team("nurse")
    result = Runner.run_sync(front, json.dumps({"name": "transfer_to_nurse", "args": {}}))
    assert (result.last_agent, episode.speaker()) == (nurse, "nurse")
    episode.user("And then?")
    with pytest.raises(Refused):
        Runner.run_sync(front, "The model is never asked.")


def test_a_handoff_cannot_take_the_whole_conversation_along_a_typed_edge(episode: Episode) -> None:
    with pytest.raises(Refused, match="not hand the conversation over"):
        Runner.run_sync(sdk_team("keeper")[0], json.dumps({"name": "transfer_to_keeper", "args": {}}))
