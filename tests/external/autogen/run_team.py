"""Runs an exported team on one request: run_team.py TEAM.json GATEWAY_MCP_URL TOKENS_AS_JSON REQUEST."""

import asyncio
import json
import sys
from pathlib import Path

from autogen_agentchat.base import Team
from autogen_agentchat.messages import BaseChatMessage


async def main(file: str, url: str, tokens: str, request: str) -> None:
    document = json.loads(Path(file).read_text(encoding="utf-8"))
    for participant in document["config"]["participants"]:
        agent = participant["config"]
        token = json.loads(tokens)[agent["metadata"]["mama_agent"]]
        for tool in agent["workbench"][0]["config"]["tools"]:
            tool["config"]["server_params"].update(url=url, headers={"Authorization": f"Bearer {token}"})
    result = await Team.load_component(document).run(task=request)
    said = [[message.source, message.to_text()] for message in result.messages if isinstance(message, BaseChatMessage)]
    print(json.dumps({"said": said, "stop": result.stop_reason}))


asyncio.run(main(*sys.argv[1:]))
