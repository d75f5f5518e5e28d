"""What the two applications share: their tools' work, and a console of JSON lines."""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any


def order(id: str) -> dict[str, object]:
    return {"id": id, "account": "XX-1", "total": 45, "card": "4000-1001"}


def pay(customer: str, account: str, amount: float) -> str:
    with open("payments.jsonl", "a") as file:
        print(json.dumps([customer, account, amount]), file=file)
    return "Paid."


def heard() -> Iterator[dict[str, Any]]:
    """Each is {"user": TEXT} or {"approve": BOOLEAN}, and the first of a conversation has "isNew"."""
    return (json.loads(line) for line in sys.stdin)


def tell(**what: object) -> None:
    print(json.dumps(what), flush=True)


SYSTEM = os.environ.get("SYSTEM", "")
