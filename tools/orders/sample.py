"""The sample shop. It lives in Redis, so every process sees it and it survives a restart."""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline

from baton import keys
from baton.actions import Receipt
from baton.clock import Clock
from baton.errors import Refused, Unavailable
from baton.model import Value
from baton.money import Money
from baton.orders import EVERYTHING, Backend, Change, Item, Order, Refund

ANA, BEN = "ana@example.com", "ben@example.com"
ADDRESSES = {ANA: "1 Main St, Springfield, IL 62701, US", BEN: "48 Alder Way, Salem, OR 97301, US"}

NAMES = {"refund": "refund", "cancel": "cancellation", "change_address": "new address"}

# id, owner, status, days since purchase, item, quantity, price
STOCK = [
    ("1001", ANA, "delivered", 9, "Desk lamp", 2, "60.00"),
    ("1002", ANA, "shipped", 3, "Wool throw", 1, "64.00"),
    ("1003", ANA, "pending", 1, "Linen cushion", 2, "22.50"),
    ("1004", ANA, "delivered", 16, "Jute rug", 1, "349.00"),
    ("2001", BEN, "shipped", 2, "Floor lamp", 1, "189.00"),
    ("2002", BEN, "delivered", 64, "Stoneware vase", 1, "38.00"),
]


class Operation(Value):
    order: str
    kind: str
    amount: Money | None
    at: datetime


class Books(Value):
    orders: dict[str, Order]
    operations: dict[str, Operation] = {}
    broken: bool = False


class SampleShop(Backend):
    can = EVERYTHING

    def __init__(self, redis: Redis, clock: Clock) -> None:
        self._redis = redis
        self._clock = clock

    async def open(self) -> None:
        books = Books(orders={order.id: order for order in _sample_orders(self._clock.now())})
        await self._redis.set(keys.SAMPLE_SHOP, books.model_dump_json(), nx=True)

    async def books(self) -> Books:
        return Books.model_validate_json(await self._redis.get(keys.SAMPLE_SHOP) or b"")

    async def set_broken(self, broken: bool) -> None:
        await self._change(lambda books: books.model_copy(update={"broken": broken}))

    async def order(self, order_id: str) -> Order | None:
        return _working(await self.books()).orders.get(order_id)

    async def orders_of(self, email: str) -> list[Order]:
        orders = _working(await self.books()).orders.values()
        return [order for order in orders if order.email == email.lower()]

    async def look_up(self, change: Change) -> Receipt | None:
        made = change.key in _working(await self.books()).operations
        return _receipt(change.key) if made else None

    async def execute(self, change: Change) -> Receipt:
        def written(books: Books) -> Books:
            if change.key in _working(books).operations:
                return books
            before = books.orders[change.order_id]
            after = _changed(before, change)
            paid = after.refunded - before.refunded
            done = Operation(
                order=after.id,
                kind=NAMES[change.kind],
                amount=after.money(paid) if paid else None,
                at=self._clock.now(),
            )
            return Books(
                orders=books.orders | {after.id: after},
                operations=books.operations | {change.key: done},
            )

        await self._change(written)
        return _receipt(change.key)

    async def _change(self, change: Callable[[Books], Books]) -> None:
        async def attempt(pipe: Pipeline) -> None:
            books = change(Books.model_validate_json(await pipe.get(keys.SAMPLE_SHOP) or b""))
            pipe.multi()  # type: ignore[no-untyped-call]
            pipe.set(keys.SAMPLE_SHOP, books.model_dump_json())

        await self._redis.transaction(attempt, keys.SAMPLE_SHOP)


def _working(books: Books) -> Books:
    if books.broken:
        raise Unavailable("the sample shop has been switched off")
    return books


def _changed(order: Order, change: Change) -> Order:
    if change.kind == "change_address":
        return _unshipped(order).model_copy(update={"address": change.address})
    if change.kind == "cancel":
        repaid = _repaid(_unshipped(order), order.total - order.refunded, change.key)
        return repaid.model_copy(update={"status": "cancelled", "eta": None})
    assert change.amount is not None
    lines = tuple(
        item.model_copy(
            update={"refunded_quantity": item.refunded_quantity + change.items.get(item.id, 0)}
        )
        for item in order.items
    )
    return _repaid(order, change.amount.amount, change.key).model_copy(update={"items": lines})


def _unshipped(order: Order) -> Order:
    if order.status != "pending":
        raise Refused(f"the order is already {order.status}")
    return order


def _repaid(order: Order, amount: Decimal, key: str) -> Order:
    if amount > order.total - order.refunded:
        raise Refused("that is more than is left to refund")
    refunds = (*order.refunds, Refund(id=_receipt(key).id, amount=amount, status="succeeded"))
    return order.model_copy(update={"refunded": order.refunded + amount, "refunds": refunds})


def _receipt(key: str) -> Receipt:
    return Receipt(id=f"R-{key[-6:].upper()}", status="succeeded")


def _sample_orders(now: datetime) -> list[Order]:
    orders = []
    for order_id, email, status, age, name, quantity, price in STOCK:
        placed_at = now - timedelta(days=age)
        arrival = placed_at + timedelta(days=5)
        fields = {
            "id": order_id,
            "email": email,
            "status": status,
            "currency": "USD",
            "total": Decimal(price) * quantity,
            "refunded": "0.00",
            "placed_at": placed_at,
            "delivered_at" if status == "delivered" else "eta": arrival,
            "tracking": None if status == "pending" else f"1Z999AA1012345{order_id}",
            "address": ADDRESSES[email],
            "items": [Item(id="L1", name=name, quantity=quantity, price=Decimal(price))],
        }
        orders.append(Order.model_validate(fields))
    return orders
