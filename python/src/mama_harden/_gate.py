import os
import secrets
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Self

from . import _local
from ._episode import Episode, Review, given, reviews_at
from ._http import Host
from ._json import json_of

DAY_SECONDS = 24 * 3600
AnyPath = str | os.PathLike[str]


class Gate:
    """A running gateway. One serves any number of threads and tasks."""

    def __init__(self, url: str, token: str | None = None, *, timeout: float = 300) -> None:
        """`token` is the host's, by default from MAMA_GATEWAY_TOKEN. `timeout` leaves room for a model's review."""
        self._host = Host(url, token or os.environ.get("MAMA_GATEWAY_TOKEN", ""), timeout)
        self._stop: Callable[[], object] = lambda: None

    @classmethod
    def start(
        cls,
        system: AnyPath,
        *,
        design: AnyPath | None = None,
        state: AnyPath | None = None,
        log: AnyPath | None = None,
        model: str | None = None,
        report_only: bool = False,
        ttl: int = 7 * DAY_SECONDS,
        review_timeout: int = DAY_SECONDS,
        flags: Sequence[str] = (),
        command: Sequence[str] | None = None,
    ) -> Self:
        """Starts a gateway on loopback that ends with this process. The options are the flags of `mama gateway`."""
        options = given(design=design, state=state, log=log, model=model, ttl=ttl, review_timeout=review_timeout)
        arguments = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        arguments += [*(["--report-only"] if report_only else []), *flags, "--", os.fspath(system)]
        token = os.environ.get("MAMA_GATEWAY_TOKEN") or secrets.token_urlsafe(32)
        process, url = _local.start(arguments, token, command)
        gate = cls(url, token)
        # Episodes hold the host, so the gateway runs for as long as any of them is in use.
        gate._stop = weakref.finalize(gate._host, _local.stop, process)
        return gate

    @property
    def url(self) -> str:
        return self._host.url

    def open(
        self,
        request: str,
        *,
        id: str | None = None,
        session: Mapping[str, object] | None = None,
        input: str | None = None,
    ) -> Episode:
        """Starts a conversation. Controls trust `request`, so what an outsider wrote goes in `input`."""
        body = given(request=request, id=id, session=json_of(session), input=input)
        return Episode(self._host, self._host.send("POST", "/episodes", body).body["id"])

    def episode(self, id: str) -> Episode:
        """An episode that was opened before, by any process. If it has ended, using it raises GateError."""
        return Episode(self._host, id)

    def reviews(self, *, wait: float = 0) -> list[Review]:
        """The waiting reviews of all episodes. While there is none, it waits for one, up to 60 seconds."""
        return reviews_at(self._host, wait=wait)

    def close(self) -> None:
        """Stops the gateway, if this object started it."""
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
