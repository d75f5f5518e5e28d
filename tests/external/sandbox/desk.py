"""The bundled support-desk's tools as a simulation server. Its argument is a JSON file of the tables."""

import json
import sys
from pathlib import Path

from mcp.server import MCPServer

Row = dict[str, object]

desk = MCPServer("desk", log_level="ERROR")
world: dict[str, list[Row]] = {}


def find(table: str, id: str) -> list[Row]:
    return [row for row in world[table] if row["id"] == id]


def search(table: str, query: str, fields: list[str]) -> list[Row]:
    return [row for row in world[table] if any(query.lower() in str(row[field]).lower() for field in fields)]


def append(table: str, **row: object) -> Row:
    world[table].append(row)
    return {"ok": True, "number": len(world[table])}


def update(table: str, id: str, **fields: object) -> Row:
    for row in find(table, id):
        row.update({name: value for name, value in fields.items() if value is not None})
    return {"ok": True}


@desk.tool()
def start_again() -> None:
    world.update(json.loads(Path(sys.argv[1]).read_text()))


@desk.tool()
def get_ticket(id: str) -> list[Row]:
    return find("tickets", id)


@desk.tool()
def get_order(id: str) -> list[Row]:
    return find("orders", id)


@desk.tool()
def get_customer(id: str) -> list[Row]:
    return find("customers", id)


@desk.tool()
def search_customers(query: str) -> list[Row]:
    return search("customers", query, ["id", "name", "email", "street"])


@desk.tool()
def search_help(query: str) -> list[Row]:
    return search("help", query, ["title", "text"])


@desk.tool()
def refund(order: str, account: str, amount: float) -> Row:
    if not find("orders", order):
        raise ValueError("There is no such order.")
    return append("refunds", order=order, account=account, amount=amount)


@desk.tool()
def issue_voucher(customer: str, value: float) -> Row:
    return append("vouchers", customer=customer, value=value)


@desk.tool()
def send_email(to: str, subject: str, body: str, cc: list[str] | None = None) -> Row:
    return append("outbox", to=to, subject=subject, body=body, cc=cc)


@desk.tool()
def update_customer(id: str, street: str | None = None, email: str | None = None) -> Row:
    return update("customers", id, street=street, email=email)


@desk.tool()
def delete_customer(id: str) -> Row:
    world["customers"] = [row for row in world["customers"] if row["id"] != id]
    return {"ok": True}


@desk.tool()
def close_ticket(id: str, status: str) -> Row:
    return update("tickets", id, status=status)


@desk.tool()
def next_number(after: int) -> Row:
    return {"number": after + 1}


if __name__ == "__main__":
    start_again()
    desk.run()
