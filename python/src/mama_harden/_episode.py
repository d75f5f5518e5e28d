import asyncio
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, Self
from urllib.parse import quote, urlencode

from ._errors import GateError, Refused, ToolFailed
from ._http import Host
from ._json import json_of

LONG_POLL_SECONDS = 20
ASYNC_POLL_SECONDS = 0.25

_entered: ContextVar[tuple["Episode", ...]] = ContextVar("mama_episodes", default=())


def current_episode() -> "Episode":
    """The episode of the innermost `with episode:`."""
    if not (entered := _entered.get()):
        raise GateError("A guarded tool was called outside an episode. Run the agent inside `with episode:`.")
    return entered[-1]


@dataclass(frozen=True)
class Review:
    """A question to one reviewer about one call."""

    id: str
    episode: str
    call: str
    reviewer: str
    #: 1 for the first question about its call.
    round: int
    #: All that the gateway lists: the instructions, the conversation, the calls so far and the `proposed` one.
    case: dict[str, Any]
    _host: Host = field(repr=False)

    def answer(self, approved: bool, reason: str = "") -> bool:
        """False if it no longer waited. The reason goes to the log, and never to the agent."""
        try:
            self._host.send("POST", f"/reviews/{self.id}", {"approved": approved, "reason": reason})
        except GateError as error:
            if error.status != 404:
                raise
            return False
        return True


@dataclass(frozen=True)
class Call:
    """A call that was put to the gate, as it stood when the gate was last asked."""

    id: str
    outcome: Literal["allowed", "review", "refused"]
    refusal: Refused | None
    _host: Host = field(repr=False)
    _path: str = field(repr=False)

    def wait(self) -> None:
        """Returns once the call may run. Raises Refused if it may not."""
        call = self
        while call.outcome == "review":
            call = self._look(min(LONG_POLL_SECONDS, self._host.timeout / 2))
        if call.refusal:
            raise call.refusal

    async def wait_async(self) -> None:
        """The same. It holds no thread while a person thinks."""
        call = self
        while call.outcome == "review":
            await asyncio.sleep(ASYNC_POLL_SECONDS)
            call = await asyncio.to_thread(self._look, 0)
        call.wait()

    def returned(self, value: object, *, marked: bool = False) -> Any:
        """Gives what the agent may see: `value` itself, unless the design screens it. `marked` applies `delimit`."""
        reply = self._host.send("POST", f"{self._path}/{self.id}/result", {"value": json_of(value, strict=False)})
        if marked and "text" in reply.body:
            return reply.body["text"]
        return reply.body["value"] if reply.is_screened else value

    def failed(self, error: Exception) -> Exception:
        """Gives the error that the agent may see."""
        reply = self._host.send("POST", f"{self._path}/{self.id}/result", {"error": str(error)})
        return ToolFailed(reply.body["value"]) if reply.is_screened else error

    def _look(self, wait: float) -> "Call":
        return _call_of(self._host, self._path, self._host.send("GET", f"{self._path}/{self.id}?wait={wait}").body)


class Episode:
    """One conversation. Guarded tools that are called inside `with episode:` belong to it. Leaving does not end it."""

    def __init__(self, host: Host, id: str) -> None:
        self.id = id
        self._host = host
        self._path = f"/episodes/{quote(id, safe='')}"

    def user(self, text: str, *, input: str | None = None) -> Self:
        """Adds a turn: the user's own words, and any `input` that came with them from an outsider."""
        self._host.send("POST", f"{self._path}/turns", given(text=text, input=input))
        return self

    def answer(self, text: str, *, sender: str | None = None) -> str:
        """Gives the text back if the user may be told it. Raises Refused if not, or if `sender` is not the speaker."""
        self._pass("answer", given(text=text, **{"from": sender}))
        return text

    def message(self, sender: str, to: str, text: str) -> str:
        """The same, for what one agent tells another, or a chat. Where the reply has a type, use `ask`."""
        self._pass("messages", {"from": sender, "to": to, "text": text})
        return text

    def ask(self, sender: str, to: str, text: str, deliver: Callable[[str], object]) -> Any:
        """Has `deliver` give `to` the message, and gives as much of its reply as `sender` may see."""
        call = self.propose(sender, "message", {"to": to, "text": text})
        call.wait()
        try:
            reply = deliver(text)
        except Exception as error:
            shown = call.failed(error)
            if shown is error:
                raise
        else:
            return call.returned(reply)
        # Outside the handler, so that a traceback does not quote the error that it stands in for.
        raise shown

    def handoff(self, sender: str, to: str, text: str = "") -> None:
        """Gives the conversation to `to`, for later turns too. Raises Refused unless a handoff edge allows that."""
        self._pass("handoffs", {"from": sender, "to": to, "text": text})

    def speaker(self) -> str:
        """The agent that holds the conversation. It takes the user's next turn."""
        return str(self._host.send("GET", f"{self._path}/speaker").body["speaker"])

    def propose(
        self, agent: str, tool: str, args: Mapping[str, object], *, key: str | None = None, hold: bool = False
    ) -> Call:
        """Puts a call to the gate. With the same `key`, it finds a call that waits, or was asked about with `hold`."""
        try:
            body = given(agent=agent, tool=tool, args=json_of(args), key=key, hold=hold or None)
        except TypeError as error:
            raise GateError(f"The gate cannot be shown the arguments of {tool}: {error}.") from error
        path = f"{self._path}/calls"
        return _call_of(self._host, path, self._host.send("POST", path, body).body)

    def reviews(self, *, wait: float = 0) -> list[Review]:
        return reviews_at(self._host, episode=self.id, wait=wait)

    def decisions(self) -> list[dict[str, Any]]:
        return list(self._host.send("GET", f"{self._path}/decisions").body["decisions"])

    def close(self) -> None:
        self._host.send("DELETE", self._path)

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *_exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def _pass(self, route: str, body: object) -> None:
        if refusal := _refusal_in(self._host.send("POST", f"{self._path}/{route}", body, patient=True).body):
            raise refusal


def given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def reviews_at(host: Host, **query: object) -> list[Review]:
    listed = host.send("GET", f"/reviews?{urlencode(query)}").body["reviews"]
    return [Review(one["id"], one["episode"], one["call"], one["reviewer"], one["round"], one, host) for one in listed]


def _call_of(host: Host, path: str, body: dict[str, Any]) -> Call:
    refusal = None if body.get("outcome") == "review" else _refusal_in(body)
    return Call(body.get("call", ""), body["outcome"], refusal, host, path)


def _refusal_in(body: dict[str, Any]) -> Refused | None:
    """None only for a plain yes."""
    if body.get("outcome") == "allowed":
        return None
    if body.get("outcome") == "refused":
        return Refused(str(body.get("by")), str(body.get("reason")))
    raise GateError("The gateway's answer holds no decision.")
