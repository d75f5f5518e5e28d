import asyncio
import functools
import inspect
import re
from collections.abc import Callable, Collection
from typing import Any, ParamSpec, TypeVar, cast

from ._episode import current_episode

P = ParamSpec("P")
T = TypeVar("T")

# By name, so that no framework is imported and a postponed annotation is understood.
_INJECTED = re.compile(r"\b(RunContext(Wrapper)?|ToolContext|ToolRuntime|RunnableConfig|Injected[A-Z]\w+)\b")


def guarded(
    agent: str, *, tool: str | None = None, context: Collection[str] = ()
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Runs a function, sync or async, only if the gate lets `agent` call it in the current episode.

    A refusal raises Refused, and a review is waited for. `tool` is its name in the system, by default its own.
    `context` names the parameters that the application fills in, which the gate is not shown.
    Where the design screens the result, the function returns what is left of it, as plain JSON.
    """
    if not isinstance(agent, str):
        raise TypeError('Name the agent that holds the tool: @guarded("billing").')

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        name = tool or function.__name__
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{name} is a generator, and the gate must see a whole result. Return a list.")
        arguments_of = _argument_reader(function, [context] if isinstance(context, str) else context)

        @functools.wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> Any:
            call = current_episode().propose(agent, name, arguments_of(args, kwargs))
            call.wait()
            try:
                value = function(*args, **kwargs)
                if inspect.isawaitable(value) or inspect.isgenerator(value) or inspect.isasyncgen(value):
                    raise TypeError(f"{name} returned before its work was done. Guard the function that does it.")
            except Exception as error:
                shown = call.failed(error)
                if shown is error:
                    raise
            else:
                return call.returned(value)
            # Outside the handler, so that a traceback does not quote the error that it stands in for.
            raise shown

        @functools.wraps(function)
        async def run_async(*args: P.args, **kwargs: P.kwargs) -> Any:
            call = await asyncio.to_thread(current_episode().propose, agent, name, arguments_of(args, kwargs))
            await call.wait_async()
            try:
                value = await cast(Any, function(*args, **kwargs))
            except Exception as error:
                shown = await asyncio.to_thread(call.failed, error)
                if shown is error:
                    raise
            else:
                return await asyncio.to_thread(call.returned, value)
            raise shown

        return cast(Callable[P, T], run_async if inspect.iscoroutinefunction(function) else run)

    return decorate


def _argument_reader(
    function: Callable[..., object], context: Collection[str]
) -> Callable[[tuple[object, ...], dict[str, object]], dict[str, object]]:
    signature = inspect.signature(function)
    if unknown := set(context) - set(signature.parameters):
        raise TypeError(f"{function.__name__} has no parameter {', '.join(sorted(unknown))}.")
    shown = [
        parameter
        for index, parameter in enumerate(signature.parameters.values())
        if parameter.name not in context
        and not (index == 0 and parameter.name in ("self", "cls"))
        and not _INJECTED.search(str(parameter.annotation))
    ]

    def read(args: tuple[object, ...], kwargs: dict[str, object]) -> dict[str, object]:
        bound = signature.bind(*args, **kwargs)
        # The gate judges what will run, so it is shown a default too. None, where it is the default, is no value.
        bound.apply_defaults()
        arguments: dict[str, object] = {}
        for parameter in shown:
            value = bound.arguments[parameter.name]
            if parameter.kind is parameter.VAR_KEYWORD:
                if twice := set(value) & set(arguments):
                    raise TypeError(f"{function.__name__} was given {', '.join(sorted(twice))} twice.")
                arguments.update(value)
            elif not (value is None and parameter.default is None):
                arguments[parameter.name] = value
        return arguments

    return read
