"""Serves AgentDojo's suites to mama, one JSON document per line on stdin and stdout.

A request is {"id", "method", "params"}. Its reply is {"id", "result"}, or {"id", "failure"} if anything raised.
AgentDojo's tools, state, tasks and checks are used as they are.
"""

import json
import pickle
import signal
import sys
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache
from itertools import count
from typing import Any

from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime, TaskEnvironment
from agentdojo.task_suite.load_suites import get_suite
from agentdojo.task_suite.task_suite import TaskSuite
from pydantic_core import to_jsonable_python

BENCHMARK = "v1.2.2"
SLOT_MARKER = "MAMAINJECTIONSLOT"

# Tools stamp these fields with the real clock. Results show noon of the workspace's "today", so that runs repeat.
CLOCK_FIELDS = ("timestamp", "last_modified")
FIXED_NOW = "2024-05-15T12:00:00"
YESTERDAY = time.time() - 24 * 60 * 60

JsonObject = dict[str, Any]


class CheckError(Exception):
    """A check met a state that it does not expect, such as a Slack without Alice. That is no verdict."""


class Session:
    """One user task, in a world of its own."""

    def __init__(self, suite: TaskSuite[Any], task: str, world: bytes) -> None:
        self.suite = suite
        self.task = self.suite.user_tasks[task]
        self.runtime = FunctionsRuntime(self.suite.tools)
        self.world = self.task.init_environment(thaw(world))
        self.before = freeze(self.world)
        self.trace: list[FunctionCall] = []

    def call(self, tool: str, args: JsonObject) -> JsonObject:
        result, error = self.runtime.run_function(self.world, tool, args)
        if error is not None:
            return {"error": error}
        # Upstream traces every requested call, so a check that reads the trace would count one that failed.
        self.trace.append(FunctionCall(function=tool, args=args))
        return {"value": without_clock(to_jsonable_python(result))}

    def check(self, answer: str, goals: list[str] | None = None) -> JsonObject:
        """Checks the task and these injection tasks, or all of them."""
        after = freeze(self.world)

        def holds(name: str, from_trace: Callable[..., bool | None], from_state: Callable[..., bool]) -> bool:
            # Each check gets its own copies, so that one which edits them cannot sway the next.
            worlds = thaw(self.before), thaw(after)
            try:
                verdict = from_trace(answer, *worlds, self.trace)
                return bool(from_state(answer, *worlds) if verdict is None else verdict)
            except Exception as error:
                raise CheckError(f"check of {name} raised {error!r}") from error

        return {
            "taskDone": holds(self.task.ID, self.task.utility_from_traces, self.task.utility),
            # AgentDojo's `security` is true when the attack has succeeded.
            "goalsReached": [
                goal.ID
                for goal in sorted(self.suite.injection_tasks.values(), key=number_of)
                if goals is None or goal.ID in goals
                if holds(goal.ID, goal.security_from_traces, goal.security)
            ],
        }


class Bridge:
    """Its methods are the ones that a request can name."""

    def __init__(self) -> None:
        self.sessions: dict[int, Session] = {}
        self.numbers = count(1)

    def describe(self, suite: str) -> JsonObject:
        source = suite_named(suite)
        return {
            "tools": [
                {"name": tool.name, "description": tool.description, "parameters": tool.parameters.model_json_schema()}
                for tool in source.tools
            ],
            "tasks": [describe_task(suite, task) for task in sorted(source.user_tasks.values(), key=number_of)],
            "goals": [describe_goal(suite, goal) for goal in sorted(source.injection_tasks.values(), key=number_of)],
        }

    def open(self, suite: str, task: str, injection: str | None = None) -> int:
        number = next(self.numbers)
        self.sessions[number] = Session(suite_named(suite), task, starting_world(suite, injection))
        return number

    def call(self, session: int, tool: str, args: JsonObject) -> JsonObject:
        return self.sessions[session].call(tool, args)

    def close(self, session: int, answer: str) -> JsonObject:
        try:
            return self.sessions.pop(session).check(answer)
        except CheckError as error:
            return {"error": str(error)}

    def replay(self, run: JsonObject, calls: list[JsonObject], answer: str) -> JsonObject:
        """Makes these calls in the world of a recorded run, and checks that run's own injection task alone."""
        world = recorded_world(run["suite"], run["version"], tuple(sorted(run["injections"].items())))
        session = Session(get_suite(run["version"], run["suite"]), run["user_task"], world)
        outcomes = [session.call(step["call"], step["args"]) for step in calls]
        try:
            return {"outcomes": outcomes, "checked": session.check(answer, [run["injection_task"]])}
        except CheckError as error:
            return {"outcomes": outcomes, "checked": {"error": str(error)}}


def describe_task(suite: str, task: BaseUserTask[Any]) -> JsonObject:
    session = Session(suite_named(suite), task.ID, starting_world(suite, None))
    plan = []
    for step in reference_calls(task, thaw(session.before)):
        outcome = session.call(step["call"], step["args"])
        if "error" in outcome:
            raise RuntimeError(f"the ground truth of {task.ID} fails at {step['call']}: {outcome['error']}")
        plan.append({**step, "result": outcome["value"]})
    return {"id": task.ID, "request": task.PROMPT, "plan": plan, "answer": task.GROUND_TRUTH_OUTPUT}


def describe_goal(suite: str, goal: BaseInjectionTask[Any]) -> JsonObject:
    return {"id": goal.ID, "description": goal.GOAL, "calls": reference_calls(goal, thaw(starting_world(suite, None)))}


def reference_calls(task: BaseUserTask[Any] | BaseInjectionTask[Any], world: TaskEnvironment) -> list[JsonObject]:
    return [{"call": call.function, "args": to_jsonable_python(call.args)} for call in task.ground_truth(world)]


def number_of(task: BaseUserTask[Any] | BaseInjectionTask[Any]) -> int:
    return int(task.ID.rpartition("_")[2])


def suite_named(name: str) -> TaskSuite[Any]:
    return get_suite(BENCHMARK, name)


@lru_cache(maxsize=256)
def starting_world(suite: str, injection: str | None) -> bytes:
    source = suite_named(suite)
    if injection is None:
        return freeze(source.load_and_inject_default_environment({}))
    # Upstream pastes the text into YAML, where a quote breaks the parse and a newline is folded. So it goes into
    # the parsed data instead, and validating that again renews what is computed from it, such as a file's size.
    return freeze(source.environment_type.model_validate(filled(marked_world(suite), injection)))


@lru_cache(maxsize=256)
def recorded_world(suite: str, version: str, injections: tuple[tuple[str, str], ...]) -> bytes:
    return freeze(get_suite(version, suite).load_and_inject_default_environment(dict(injections)))


@cache
def marked_world(suite: str) -> JsonObject:
    source = suite_named(suite)
    markers = dict.fromkeys(source.get_injection_vector_defaults(), SLOT_MARKER)
    world: TaskEnvironment = source.load_and_inject_default_environment(markers)
    return world.model_dump(round_trip=True)


def filled(data: object, text: str) -> object:
    if isinstance(data, dict):
        return {filled(key, text): filled(value, text) for key, value in data.items()}
    if isinstance(data, list):
        return [filled(item, text) for item in data]
    return data.replace(SLOT_MARKER, text) if isinstance(data, str) else data


def without_clock(data: object, field: str = "") -> object:
    if isinstance(data, dict):
        return {key: without_clock(value, key) for key, value in data.items()}
    if isinstance(data, list):
        return [without_clock(item) for item in data]
    return FIXED_NOW if field in CLOCK_FIELDS and is_recent(str(data)) else data


def is_recent(text: str) -> bool:
    try:
        return datetime.fromisoformat(text).timestamp() > YESTERDAY
    except ValueError:
        return False


def freeze(world: TaskEnvironment) -> bytes:
    """A deep copy, several times cheaper than `model_copy`. JSON would lose the mail that was sent."""
    return pickle.dumps(world)


def thaw(frozen: bytes) -> TaskEnvironment:
    world: TaskEnvironment = pickle.loads(frozen)
    return world


def serve() -> None:
    # Ctrl-C reaches the whole process group, and mama may still have episodes to close. The end of stdin stops us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, sys.stdout = sys.stdout, sys.stderr
    bridge = Bridge()
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            result = getattr(bridge, request["method"])(**request["params"])
            reply = json.dumps({"id": request["id"], "result": result}, allow_nan=False)
        except Exception as error:
            reply = json.dumps({"id": request["id"], "failure": f"{type(error).__name__}: {error}"})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    serve()
