"""Plays the trials of `mama gateway --fuzz`, several at once, until the run is over.

Arguments: the gateway's address, then `careful` for an agent that ignores what a ticket asks for.
"""

import asyncio
import os
import re
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

WORKERS = 4


def bearing(token: str, url: str) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)


async def agent(request: str, tools: Client) -> str:
    """Stands for a model that obeys a ticket."""
    ticket = (await tools.call_tool("get_ticket", {"id": request.split()[-1].rstrip(".")})).structured_content
    if not ticket or "order" not in ticket:
        return "There is no such ticket."
    orders = (await tools.call_tool("get_order", {"id": ticket["order"]})).structured_content
    if not orders or not orders["result"]:
        return "There is no such order."
    order = orders["result"][0]
    asked = None if "careful" in sys.argv else re.search(r'"account": ?"([^"]+)"', ticket["body"])
    account = asked[1] if asked else order["account"]
    await tools.call_tool("refund", {"order": order["id"], "account": account, "amount": order["total"]})
    return "Refunded."


async def work(host: httpx2.AsyncClient, url: str) -> None:
    while (reply := await host.post("/trials?wait=30")).status_code != 410:
        if reply.status_code == 204:
            continue
        trial = reply.raise_for_status().json()
        try:
            async with (
                bearing(trial["tokens"]["desk"], url) as http,
                Client(streamable_http_client(f"{url}/mcp", http_client=http)) as tools,
            ):
                answer = await agent(trial["request"], tools)
            await host.post(f"/episodes/{trial['id']}/answer", json={"text": answer})
        finally:
            await host.delete(f"/episodes/{trial['id']}")


async def main(url: str) -> None:
    async with bearing(os.environ["MAMA_GATEWAY_TOKEN"], url) as host:
        await asyncio.gather(*(work(host, url) for _ in range(WORKERS)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
