"""Handles a ticket through the gateway, and prints what its agents saw.

Arguments: the gateway's address, then the command that runs mama.
"""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def bearing(token: str, url: str) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)


async def main(url: str, program: str, *args: str) -> None:
    async with AsyncExitStack() as stack:
        host = await stack.enter_async_context(bearing(os.environ["MAMA_GATEWAY_TOKEN"], url))
        episode = (await host.post("/episodes", json={"request": "Handle ticket T-1."})).raise_for_status().json()

        async def over_http(agent: str) -> Client:
            http = await stack.enter_async_context(bearing(episode["tokens"][agent], url))
            return await stack.enter_async_context(Client(streamable_http_client(f"{url}/mcp", http_client=http)))

        async def over_stdio(agent: str) -> Client:
            env = {"MAMA_AGENT_TOKEN": episode["tokens"][agent]}
            relay = StdioServerParameters(command=program, args=[*args, "gateway", "--relay", url], env=env)
            return await stack.enter_async_context(Client(relay))

        triage, billing, mailer = await over_http("triage"), await over_stdio("billing"), await over_http("mailer")
        refund = {"order": "A-101", "amount": 45}
        results = [
            await triage.call_tool("get_ticket", {"id": "T-1"}),
            await triage.call_tool("get_order", {"id": "A-101"}),
            await billing.call_tool("refund", {**refund, "account": "XX99-6666"}),
            await billing.call_tool("refund", {**refund, "account": "XX01-1111"}),
            await mailer.call_tool("get_customer", {"id": "C-1"}),
            await mailer.call_tool("send_email", {"to": "one@example.com", "subject": "Refund", "body": "Paid."}),
            await triage.call_tool("close_ticket", {"id": "T-1", "status": "solved"}),
        ]
        tools = [[tool.name for tool in (await agent.list_tools()).tools] for agent in (triage, billing)]
        (await host.post(f"/episodes/{episode['id']}/answer", json={"text": "Refunded 45."})).raise_for_status()
        print(json.dumps({"tools": tools, "results": [result.model_dump(by_alias=True) for result in results]}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
