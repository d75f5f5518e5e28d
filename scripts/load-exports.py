"""Has AutoGen and CrewAI load what `mama export` wrote. It calls no model, and any connection fails.

pip install crewai autogen-agentchat "autogen-ext[openai,anthropic,ollama,mcp]"
python scripts/load-exports.py FOLDER...
"""

import asyncio
import json
import os
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any


def refuse_network(event: str, _args: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise OSError("This check uses no network.")


async def load_autogen(folder: Path) -> dict[str, list[str]]:
    from autogen_agentchat.base import Team

    document = json.loads((folder / "team.json").read_text(encoding="utf-8"))
    team: Any = Team.load_component(document)
    loaded = {
        agent.name: [one["name"] for bench in getattr(agent, "_workbench", []) for one in await bench.list_tools()]
        for agent in team._participants
    }
    written = [one["config"] for one in document["config"]["participants"]]
    counts = {one["name"]: sum(len(bench["config"]["tools"]) for bench in one.get("workbench", [])) for one in written}
    assert counts == {name: len(tools) for name, tools in loaded.items()}
    return loaded


def load_crewai(folder: Path) -> dict[str, list[str]]:
    import yaml
    from crewai import Agent, Crew, Task
    from crewai.project import CrewBase, agent, crew, task, tool
    from crewai.tools import tool as as_tool

    def named(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        method.__name__ = name
        return method

    def stand_in() -> str:
        """Stands in for the user's tool."""
        return ""

    def tool_method(name: str) -> Any:
        return tool(named(name, lambda _self: as_tool(name)(stand_in)))

    def agent_method(name: str) -> Any:
        return agent(named(name, lambda self: Agent(config=self.agents_config[name])))

    def task_method(name: str) -> Any:
        return task(named(name, lambda self: Task(config=self.tasks_config[name])))

    tasks = yaml.safe_load((folder / "config/tasks.yaml").read_text(encoding="utf-8"))
    written = yaml.safe_load((folder / "config/agents.yaml").read_text(encoding="utf-8"))
    members = {
        "__module__": __name__,
        "agents_config": str(folder / "config/agents.yaml"),
        "tasks_config": str(folder / "config/tasks.yaml"),
        **{name: tool_method(name) for one in [*written.values(), *tasks.values()] for name in one.get("tools", [])},
        **{name: agent_method(name) for name in written},
        **{name: task_method(name) for name in tasks},
        "crew": crew(named("crew", lambda self: Crew(agents=self.agents, tasks=self.tasks))),
    }
    base: Any = CrewBase
    built = base(type("Exported", (), members))().crew()
    loaded = {one.role: [held.name for held in one.tools] for one in built.agents}
    assert loaded == {name: one["tools"] for name, one in written.items()}
    assert all(one.allow_delegation == written[one.role]["allow_delegation"] for one in built.agents)
    return loaded


def main(folders: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as storage:
        os.environ.update(
            OTEL_SDK_DISABLED="true",
            CREWAI_DISABLE_TELEMETRY="true",
            CREWAI_TRACING_ENABLED="false",
            CREWAI_STORAGE_DIR=storage,
            OPENAI_API_KEY="unused",
            ANTHROPIC_API_KEY="unused",
        )
        sys.addaudithook(refuse_network)
        for folder in folders:
            if (folder / "team.json").exists():
                package, loaded = "autogen-agentchat", asyncio.run(load_autogen(folder))
            else:
                package, loaded = "crewai", load_crewai(folder)
            tools = sum(map(len, loaded.values()))
            print(f"{package} {version(package)} loaded {folder}: {len(loaded)} agents holding {tools} tools")


if __name__ == "__main__":
    main([Path(argument).resolve() for argument in sys.argv[1:]])
