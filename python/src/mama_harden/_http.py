import json
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from ._errors import GateError


@dataclass(frozen=True)
class Reply:
    body: dict[str, Any]
    is_screened: bool


@dataclass(frozen=True)
class Host:
    """The host's routes of one gateway. It uses no proxy, follows no redirect and sends nothing twice."""

    url: str
    token: str = field(repr=False)
    timeout: float

    def __post_init__(self) -> None:
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname or "@" in address.netloc:
            raise GateError("Give the gateway's address as it printed it, such as http://127.0.0.1:7878.")
        if not self.token or not all("!" <= character <= "~" for character in self.token):
            raise GateError("Give the host's token, or set MAMA_GATEWAY_TOKEN to it. It has no spaces or line breaks.")

    def send(self, method: str, path: str, body: object = None, *, patient: bool = False) -> Reply:
        """Raises GateError unless the gateway agrees or refuses. `patient` waits as long as a review takes."""
        address = urlsplit(self.url)
        kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
        headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        data = None if body is None else json.dumps(body, allow_nan=False).encode()
        connection = kind(address.netloc, timeout=None if patient else self.timeout)
        try:
            connection.request(method, address.path.rstrip("/") + path, data, headers)
            response = connection.getresponse()
            answer = json.loads(response.read())
        except (OSError, HTTPException, ValueError) as error:
            raise GateError(f"The gateway gave no answer: {error}") from error
        finally:
            connection.close()
        if not isinstance(answer, dict):
            raise GateError("What answered is no gateway.", response.status)
        if response.status not in (200, 201, 202, 422):
            raise GateError(str(answer.get("error", f"The gateway answered {response.status}.")), response.status)
        return Reply(answer, response.getheader("mama-screened") is not None)
