"""An Agents SDK application. The lines that end in `# mama` are all that guarding it takes."""

import asyncio
import json
from pathlib import Path
from typing import Any

import shop
from agents import Agent, RunContextWrapper, Runner, RunState, SQLiteSession, function_tool
from mama_harden import Gate  # mama
from mama_harden.agents import guard  # mama

PAUSED = Path("paused.json")
LOGIN = {"customer": "C-1"}


@function_tool
def get_order(id: str) -> dict[str, object]:
    """Read one order."""
    return shop.order(id)


@function_tool
async def refund(context: RunContextWrapper[dict[str, str]], account: str, amount: float) -> str:
    """Pay money back."""
    return shop.pay(context.context["customer"], account, amount)


agent = Agent[dict[str, str]](name="solo", model="scripted", tools=[get_order, refund])
guard(agent)  # mama
gate = Gate.start(shop.SYSTEM, state="state")  # mama


async def main() -> None:
    memory = SQLiteSession("chat", "chat.db")
    for event in shop.heard():
        given: Any = event.get("user")
        episode = gate.open(given, id="chat", session=LOGIN) if "isNew" in event else gate.episode("chat")  # mama
        if given and "isNew" not in event:  # mama
            episode.user(given)  # mama
        if given is None:
            given = await RunState.from_json(agent, json.loads(PAUSED.read_text()))
            for item in given.get_interruptions():
                (given.approve if event["approve"] else given.reject)(item)
        with episode:  # mama
            context = LOGIN if "user" in event else None
            result = await Runner.run(agent, given, context=context, session=memory)
        if result.interruptions:
            PAUSED.write_text(json.dumps(result.to_state().to_json()))
            shop.tell(waits=[item.name for item in result.interruptions])
        else:
            shop.tell(answer=episode.answer(result.final_output))  # mama


asyncio.run(main())
