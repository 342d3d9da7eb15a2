"""A stand-in for a company's order API, as careless as the contract allows.

It ignores idempotency keys and pays any amount, so every safeguard seen to work is Baton's.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from bot.lab.sandbox.faults import ServerError
from bot.lab.sandbox.model import Json, LoggedCall
from bot.lab.sandbox.service import Errors, Service


@dataclass(frozen=True)
class FinishesLate(ServerError):
    """A proxy answers in the 500s, and the shop behind it makes the write so many seconds later.

    With None, it makes it when `finish` is called.
    """

    seconds: float | None = None


@dataclass
class ShopWrite:
    kind: str  # refund, cancel, address or voucher
    order: str
    key: str
    amount: Decimal
    body: Json
    status: str
    receipt: str
    time: float
    settled: float = 0  # when it reached its status


class ShopSandbox(Service):
    """Its faults go by these names: order, orders, operation, and each kind of write."""

    token = "shop-sandbox-token"

    def __init__(self) -> None:
        super().__init__()
        self.orders: dict[str, Json] = {}
        self.writes: list[ShopWrite] = []
        self.writes_on: defaultdict[str, list[ShopWrite]] = defaultdict(list)  # by order
        self.receipt_status = "succeeded"
        self.slow_orders: set[str] = set()  # their receipts are pending, whatever the above
        self.refusal_status = 422
        # The status and error for the repeat of a write that is in progress. None makes it again.
        self.answer_to_repeats: tuple[int, str] | None = None
        self._in_progress: dict[str, Callable[[], object]] = {}  # by key
        self.router = router = APIRouter(prefix="/shop")
        router.add_api_route("/orders", self._list)
        router.add_api_route("/orders/{order_id}", self._get)
        router.add_api_route("/operations/{key}", self._operation)
        router.add_api_route("/orders/{order_id}/refunds", self._refund, methods=["POST"])
        router.add_api_route("/orders/{order_id}/cancel", self._cancel, methods=["POST"])
        router.add_api_route("/orders/{order_id}/address", self._address, methods=["PUT"])
        router.add_api_route("/orders/{order_id}/vouchers", self._voucher, methods=["POST"])

    def add_order(
        self,
        order_id: str,
        email: str | None,
        status: str = "delivered",
        total: str = "120.00",
        *,
        item: str = "Desk lamp",
        days_ago: float = 3,
        **fields: object,
    ) -> None:
        """`days_ago` is since delivery, or since purchase where nothing is delivered."""
        then, delivered = datetime.now(UTC) - timedelta(days=days_ago), status == "delivered"
        self.orders[order_id] = {
            "id": order_id,
            "email": email,
            "status": status,
            "currency": "USD",
            "total": total,
            "refunded": "0.00",
            "placed_at": (then - timedelta(days=4 if delivered else 0)).isoformat(),
            "delivered_at": then.isoformat() if delivered else None,
            "eta": None if delivered else (then + timedelta(days=6)).isoformat(),
            "tracking": None if status == "pending" else f"1Z999AA1{order_id}",
            "address": "1 Main St, Springfield, IL 62701, US",
            "items": [{"id": "L1", "name": item, "quantity": 1, "price": total}],
            **fields,
        }

    def orders_of(self, email: str) -> list[Json]:
        wanted = email.lower()
        return [order for order in self.orders.values() if (order["email"] or "").lower() == wanted]

    def make(self, kind: str, order_id: str, key: str, body: Json, receipt: str = "") -> ShopWrite:
        order, receipt = self.orders[order_id], receipt or f"r_{len(self.writes) + 1}"
        left = Decimal(order["total"]) - Decimal(order["refunded"])
        amount = left if kind == "cancel" else Decimal(body.get("amount", 0))
        write = ShopWrite(kind, order_id, key, amount, body, "pending", receipt, time.time())
        self.writes.append(write)
        self.writes_on[order_id].append(write)
        self.settle(write, "pending" if order_id in self.slow_orders else self.receipt_status)
        return write

    async def serve(
        self,
        name: str,
        params: Json,
        request: Request,
        act: Callable[[], Response],
        errors: Errors,
        key: str = "",
    ) -> Response:
        """Answer a call to any of the APIs over these books. `key` is a write's own."""
        fault = await self.fault_for(name, params)
        if isinstance(fault, FinishesLate):
            self.finish(key)
            self._in_progress[key] = act
            if fault.seconds is not None:
                asyncio.get_running_loop().call_later(fault.seconds, self.finish, key)
        return await errors.suffer(fault, request, act)

    def rate_limited(self, seconds: int) -> Response:
        return JSONResponse({"error": "slow down"}, 429, {"Retry-After": str(seconds)})

    def refused(self, error: str) -> Response:
        return JSONResponse({"error": error}, self.refusal_status)

    def finish(self, key: str | None = None) -> None:
        """Make a write that is in progress, or all of them."""
        for each in [each for each in self._in_progress if key in (None, each)]:
            self._in_progress.pop(each)()

    def settle(self, write: ShopWrite, status: str) -> None:
        write.status, write.settled = status, time.time()
        if status == "succeeded":
            order = self.orders[write.order]
            order["refunded"] = str(Decimal(order["refunded"]) + write.amount)
            returned = {line["id"]: line["quantity"] for line in write.body.get("items", [])}
            for item in order["items"]:
                before = item.get("refunded_quantity", 0)
                item["refunded_quantity"] = before + returned.get(item["id"], 0)
            order.update({"status": "cancelled"} if write.kind == "cancel" else {})
            order.update(write.body if write.kind == "address" else {})

    async def _list(self, request: Request, email: str) -> Response:
        return await self._answer("orders", request, lambda: {"orders": self.orders_of(email)})

    async def _get(self, request: Request, order_id: str) -> Response:
        return await self._answer("order", request, lambda: self.orders.get(order_id))

    async def _operation(self, request: Request, key: str) -> Response:
        def receipt() -> Json | None:
            return next((_receipt(write) for write in self.writes if write.key == key), None)

        return await self._answer("operation", request, receipt)

    async def _refund(self, request: Request, order_id: str) -> Response:
        return await self._write("refund", request, order_id)

    async def _cancel(self, request: Request, order_id: str) -> Response:
        return await self._write("cancel", request, order_id)

    async def _address(self, request: Request, order_id: str) -> Response:
        return await self._write("address", request, order_id)

    async def _voucher(self, request: Request, order_id: str) -> Response:
        """No part of the order API: it is there for an action of a team's own."""
        return await self._write("voucher", request, order_id)

    async def _write(self, kind: str, request: Request, order_id: str) -> Response:
        body = await request.json()

        def act() -> Json | None:
            if order_id not in self.orders:
                return None
            return _receipt(self.make(kind, order_id, request.headers["Idempotency-Key"], body))

        return await self._answer(kind, request, act)

    async def _answer(
        self, name: str, request: Request, act: Callable[[], Json | None]
    ) -> Response:
        params = dict(request.path_params)
        self.calls.append(LoggedCall(name, params, time.time()))
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return JSONResponse({"error": "wrong token"}, 401)
        key = request.headers.get("Idempotency-Key", "")
        if key in self._in_progress and self.answer_to_repeats:
            status, error = self.answer_to_repeats
            return JSONResponse({"error": error}, status)

        def respond() -> Response:
            found = act()
            return JSONResponse(found) if found else JSONResponse({"error": "not found"}, 404)

        return await self.serve(name, params, request, respond, self, key)


def _receipt(write: ShopWrite) -> Json:
    return {"id": write.receipt, "status": write.status}
