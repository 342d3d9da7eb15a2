"""Reads the tasks, and gives the shop's orders the shape of Baton's order API."""

import ast
import json
import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from bot.lab.sandbox.shop import ShopSandbox

Json = dict[str, Any]
STATUSES = {"processed": "shipped"}
# The data has no dates, and its policy no time limit, so every order is made recent.
DAYS_AGO = {"pending": 1, "shipped": 3, "delivered": 5, "cancelled": 10}
_REQUEST = re.compile(
    r"Cancel order #(?P<cancel>\w+) because (?P<reason>[^.]+)\."
    r"|Return #(?P<order>\w+) via (?P<method>\w+?)_\d+: (?P<items>(?:(?!Cancel |Return )[^;]+; ?)+)"
)


@dataclass(frozen=True)
class Thing:
    name: str
    options: tuple[str, ...]  # given only where the order has two of that name


@dataclass(frozen=True)
class Wish:
    """One request of a task's instructions. With no things, it is a cancellation."""

    order: str
    things: tuple[Thing, ...] = ()
    reason: str = ""
    method: str = ""


@dataclass(frozen=True)
class Task:
    id: str
    user: Json
    orders: dict[str, Json]  # all of that user's, by number
    wishes: tuple[Wish, ...]
    expected: dict[str, Json]  # changes, by order number


def read_tasks(folder: Path) -> list[Task]:
    shop = json.loads((folder / "db.json").read_text(encoding="utf-8"))
    lines = (folder / "tasks.jsonl").read_text(encoding="utf-8").splitlines()
    return [_task(json.loads(line), shop) for line in lines]


def stock(shop: ShopSandbox, task: Task) -> None:
    for number, order in task.orders.items():
        status = STATUSES.get(order["status"]) or order["status"]
        tracking = [code for parcel in order["fulfillments"] for code in parcel["tracking_id"]]
        counts = Counter(item["item_id"] for item in order["items"])
        lines = {item["item_id"]: _line(item, counts[item["item_id"]]) for item in order["items"]}
        shop.add_order(
            number,
            task.user["email"],
            status,
            str(_sum(order, "payment")),
            days_ago=DAYS_AGO[status],
            refunded=str(_sum(order, "refund")),
            eta=None,
            tracking=next(iter(tracking), None),
            address=", ".join(order["address"].values()),
            items=list(lines.values()),
        )


def money(amount: float) -> Decimal:
    return Decimal(f"{amount:.2f}")


def _task(row: Json, shop: Json) -> Task:
    user = shop["users"][row["user_id"]]
    wishes = tuple(map(_wish, _REQUEST.finditer(row["instructions"])))
    if len(wishes) != row["instructions"].count("#"):
        raise ValueError(f"{row['id']} has an instruction that is neither a cancel nor a return.")
    return Task(
        id=row["id"],
        user=user,
        orders={number.lstrip("#"): shop["orders"][number] for number in user["orders"]},
        wishes=wishes,
        expected={n.lstrip("#"): change for n, change in row["expected_changes"]["orders"].items()},
    )


def _wish(found: re.Match[str]) -> Wish:
    if found["cancel"]:
        return Wish(found["cancel"], reason=found["reason"])
    things = tuple(_thing(item) for item in found["items"].split(";") if item.strip())
    return Wish(found["order"], things, method=found["method"].replace("_", " "))


def _thing(written: str) -> Thing:
    name, brace, options = written.partition("{")
    return Thing(name.strip(), tuple(ast.literal_eval(brace + options).values()) if brace else ())


def _line(item: Json, quantity: int) -> Json:
    """The order API has no field for a variant, so it goes in the name, as on a receipt."""
    name = f"{item['name']} ({', '.join(item['options'].values())})"
    price = str(money(item["price"]))
    return {"id": item["item_id"], "name": name, "quantity": quantity, "price": price}


def _sum(order: Json, kind: str) -> Decimal:
    payments = (p for p in order["payment_history"] if p["transaction_type"] == kind)
    return sum((money(payment["amount"]) for payment in payments), Decimal("0.00"))
