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
from tools.orders.order import Item, Order, Refund

ANA, BEN = "ana@example.com", "ben@example.com"
ADDRESSES = {ANA: "1 Main St, Springfield, IL 62701, US", BEN: "48 Alder Way, Salem, OR 97301, US"}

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


class SampleShop:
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

    async def operation(self, key: str) -> Receipt | None:
        return _receipt(key) if key in _working(await self.books()).operations else None

    async def refund(
        self, order_id: str, amount: Money, items: dict[str, int], reason: str, key: str
    ) -> Receipt:
        def refunded(order: Order) -> Order:
            lines = tuple(
                item.model_copy(
                    update={"refunded_quantity": item.refunded_quantity + items.get(item.id, 0)}
                )
                for item in order.items
            )
            return _repaid(order, amount.amount, key).model_copy(update={"items": lines})

        return await self._write(key, "refund", order_id, refunded)

    async def cancel(self, order_id: str, reason: str, key: str) -> Receipt:
        def cancelled(order: Order) -> Order:
            repaid = _repaid(_unshipped(order), order.total - order.refunded, key)
            return repaid.model_copy(update={"status": "cancelled", "eta": None})

        return await self._write(key, "cancellation", order_id, cancelled)

    async def change_address(self, order_id: str, address: str, key: str) -> Receipt:
        def readdressed(order: Order) -> Order:
            return _unshipped(order).model_copy(update={"address": address})

        return await self._write(key, "new address", order_id, readdressed)

    async def _write(
        self, key: str, kind: str, order_id: str, change: Callable[[Order], Order]
    ) -> Receipt:
        def written(books: Books) -> Books:
            if key in _working(books).operations:
                return books
            before = books.orders[order_id]
            after = change(before)
            paid = after.refunded - before.refunded
            amount = after.money(paid) if paid else None
            done = Operation(order=order_id, kind=kind, amount=amount, at=self._clock.now())
            return Books(
                orders=books.orders | {order_id: after}, operations=books.operations | {key: done}
            )

        await self._change(written)
        return _receipt(key)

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
