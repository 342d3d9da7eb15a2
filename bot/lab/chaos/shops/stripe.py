"""The shop as Stripe's API shows it. Unlike Stripe, it ignores idempotency keys."""

import time
from decimal import Decimal
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from bot.lab.chaos.shops.front import ShopFront
from bot.lab.sandbox.model import Json
from bot.lab.sandbox.shop import ShopSandbox, ShopWrite

A_DAY = 86400


class StripeFront(ShopFront):
    only_refunds = True

    def __init__(self, shop: ShopSandbox) -> None:
        super().__init__(shop)
        self._yesterday = int(time.time()) - A_DAY
        self._orders: dict[str, str] = {}  # by the second of the charge, which is its id too
        self.router.post("/stripe/v1/refunds")(self._refund)
        self.router.get("/stripe/v1/{kind:path}")(self._list)

    def settings(self, address: str) -> dict[str, str]:
        return {
            "BATON_ORDERS": "stripe",
            "STRIPE_API_KEY": "rk_test_chaos",
            "STRIPE_API_URL": f"{address}/stripe",
        }

    def order_id(self, number: int) -> str:
        from tools.orders.stripe.numbers import order_number  # an extra

        second = self._yesterday - number
        id = self._orders[str(second)] = order_number(f"ch_{second}", second)
        return id

    def rate_limited(self, seconds: int) -> Response:
        error = {"type": "invalid_request_error", "code": "rate_limit", "message": "Slow down"}
        return JSONResponse({"error": error}, 429, {"Stripe-Rate-Limited-Reason": "global-rate"})

    async def _list(self, request: Request, kind: str) -> Response:
        query = dict(request.query_params)

        def act() -> Response:
            found = self._found(kind, query)
            shape = "search_result" if kind.endswith("search") else "list"
            return JSONResponse(_listed(found) | {"object": shape, "url": f"/v1/{kind}"})

        return await self.shop.serve("order", {}, request, act, self)

    def _found(self, kind: str, query: dict[str, str]) -> list[Json]:
        """A customer's id is their address."""
        if kind == "customers" and (email := query.get("email")):
            return [{"id": email, "object": "customer", "email": email}]
        if kind != "charges":
            return []
        if order := self._orders.get(query.get("created", "")):
            return [self._charge(self.shop.orders[order])]
        return [self._charge(order) for order in self.shop.orders_of(query.get("customer", "none"))]

    async def _refund(self, request: Request) -> Response:
        form = dict(parse_qsl((await request.body()).decode()))
        order, key = self._orders[form["charge"].removeprefix("ch_")], form["metadata[baton_key]"]

        def act() -> Response:
            body = {"amount": str(Decimal(form["amount"]) / 100)}
            receipt = f"re_{len(self.shop.writes) + 1}"
            return JSONResponse(_refund(self.shop.make("refund", order, key, body, receipt)))

        return await self.shop.serve("refund", {"order_id": order}, request, act, self, key)

    def _charge(self, order: Json) -> Json:
        second, cents = int(order["id"].partition("-")[2]), int(Decimal(order["total"]) * 100)
        writes = reversed(self.shop.writes_on[order["id"]])
        return {
            "id": f"ch_{second}",
            "object": "charge",
            "created": second,
            "status": "succeeded",
            "currency": order["currency"].lower(),
            "amount": cents,
            "amount_captured": cents,
            "captured": True,
            "refunded": order["refunded"] == order["total"],
            "disputed": False,
            "description": order["items"][0]["name"],
            "customer": {"id": order["email"], "email": order["email"]},
            "refunds": _listed([_refund(write) for write in writes if write.kind == "refund"]),
        }


def _refund(write: ShopWrite) -> Json:
    return {
        "id": write.receipt,
        "object": "refund",
        "created": int(write.time),
        "amount": int(write.amount * 100),
        "status": write.status,
        "metadata": {"baton_key": write.key},
    }


def _listed(data: list[Json]) -> Json:
    return {"object": "list", "data": data, "has_more": False}
