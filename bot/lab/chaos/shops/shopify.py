"""The shop as Shopify's Admin API shows it. Unlike Shopify, it refuses no write."""

import re
from datetime import UTC, datetime
from decimal import Decimal

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from bot.lab.chaos.shops.front import ShopFront
from bot.lab.sandbox.model import Json
from bot.lab.sandbox.shop import ShopSandbox, ShopWrite

WRITES = {"Refund": "refund", "Cancel": "cancel", "ChangeAddress": "address"}
STATUSES = {"succeeded": "SUCCESS", "pending": "PENDING", "failed": "FAILURE"}
HOME = {"address1": "1 Main St", "city": "Springfield", "provinceCode": "IL", "zip": "62701"}
BLANK_ADDRESS = dict.fromkeys(("firstName", "lastName", "phone", "address2", "province"))


class ShopifyFront(ShopFront):
    def __init__(self, shop: ShopSandbox) -> None:
        super().__init__(shop)
        self._jobs: dict[str, str] = {}  # the metafield in which Baton notes one, by order
        self.router.post("/shopify/admin/api/{version}/graphql.json")(self._graphql)

    def settings(self, address: str) -> dict[str, str]:
        return {
            "BATON_ORDERS": "shopify",
            "SHOPIFY_SHOP": f"{address}/shopify",
            "SHOPIFY_ACCESS_TOKEN": self.shop.token,
        }

    def rate_limited(self, seconds: int) -> Response:
        return JSONResponse(
            {"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}]}
        )

    async def _graphql(self, request: Request) -> Response:
        body = await request.json()
        operation, given = re.findall(r"\w+", body["query"])[1], body["variables"]
        order = _number(given.get("id") or given.get("input", {}).get("orderId", ""))

        def act() -> Response:
            return JSONResponse({"data": self._run(operation, order, given)})

        call = WRITES.get(operation, "order")
        return await self.shop.serve(call, {"order_id": order}, request, act, self, repr(given))

    def _run(self, operation: str, order: str, given: Json) -> Json:
        if operation in WRITES or operation == "NoteJob":
            return {"result": self._write(operation, order, given) | {"userErrors": []}}
        match operation:
            case "Search":
                field, wanted = re.findall(r'(\w+):"([^"]*)"', given["search"])[0]
                named = [self.shop.orders[wanted]] if wanted in self.shop.orders else []
                found = self.shop.orders_of(wanted) if field == "email" else named
                return {"page": _page([self._order(each["id"]) for each in found])}
            case "Orders":
                return {"nodes": [self._order(_number(id)) for id in given["ids"]]}
            case "Disputes":
                return {"order": {"disputes": []}}
            case "Job":
                return {"job": {"id": given["id"], "done": True}}
            case "NameFormat":
                return {"shop": {"orderNumberFormatPrefix": "#", "orderNumberFormatSuffix": ""}}
            case "Access":
                scopes = {"accessScopes": [{"handle": "write_orders"}]}
                return {"currentAppInstallation": scopes, "orders": _page([])}
        raise NotImplementedError(f"The run's Shopify does not know the operation {operation}.")

    def _write(self, operation: str, order: str, given: Json) -> Json:
        shop = self.shop
        match operation:
            case "Refund":
                amount = sum(Decimal(each["amount"]) for each in given["input"]["transactions"])
                body = {"amount": str(amount), "note": given["input"]["note"]}
                receipt = str(7_000_000 + len(shop.writes))
                return {"refund": _refund(shop.make("refund", order, given["key"], body, receipt))}
            case "Cancel":
                shop.make("cancel", order, given["note"], given, f"cancel-{order}")
                return {"job": {"id": f"gid://shopify/Job/{order}", "done": False}}
            case "ChangeAddress":
                to = given["address"]
                line = f"{to['address1']}, {to['city']}, {to['provinceCode']} {to['zip']}"
                shop.make("address", order, line, {"address": line, "to": to}, f"address-{order}")
            case _:
                self._jobs[order] = given["value"]
        return {}

    def _order(self, id: str) -> Json:
        order, writes = self.shop.orders[id], self.shop.writes_on[id]
        repayments = [write for write in writes if write.kind in ("refund", "cancel")]
        cancel = next((write for write in writes if write.kind == "cancel"), None)
        parcel = {
            "status": "SUCCESS",
            "displayStatus": None,
            "deliveredAt": order["delivered_at"],
            "estimatedDeliveryAt": order["eta"],
            "trackingInfo": [{"number": order["tracking"]}],
        }
        line = {
            "id": f"gid://shopify/LineItem/{id}",
            "name": order["items"][0]["name"],
            "quantity": 1,
            "currentQuantity": 1,
            "originalUnitPriceSet": _money(order["total"]),
            "discountAllocations": [],
            "taxLines": [],
        }
        sale = _transaction(id, "SALE", "SUCCESS", order["total"])
        return {
            "id": f"gid://shopify/Order/{id}",
            "name": f"#{id}",
            "email": order["email"],
            "processedAt": order["placed_at"],
            "cancelledAt": cancel and datetime.fromtimestamp(cancel.time, UTC).isoformat(),
            "taxesIncluded": False,
            "presentmentCurrencyCode": order["currency"],
            "displayFulfillmentStatus": "FULFILLED" if order["tracking"] else "UNFULFILLED",
            "totalPriceSet": _money(order["total"]),
            "totalRefundedSet": _money(order["refunded"]),
            "totalCapturableSet": _money(0),
            "cancellation": cancel and {"staffNote": cancel.body["note"]},
            "cancelJob": {"value": self._jobs[id]} if id in self._jobs else None,
            "shippingAddress": BLANK_ADDRESS | order.get("to", HOME) | {"countryCodeV2": "US"},
            "fulfillments": [parcel] if order["tracking"] else [],
            "transactions": [sale, *map(_repayment, repayments)],
            "refunds": [_refund(write) for write in repayments],
            "lineItems": _page([line]),
        }


def _refund(write: ShopWrite) -> Json:
    return {
        "id": f"gid://shopify/Refund/{write.receipt}",
        "note": write.body["note"],
        "transactions": _page([_repayment(write)]),
    }


def _repayment(write: ShopWrite) -> Json:
    made = _transaction(write.receipt, "REFUND", STATUSES[write.status], write.amount)
    return made | {"parentTransaction": {"id": f"gid://shopify/OrderTransaction/{write.order}"}}


def _transaction(id: str, kind: str, status: str, amount: object) -> Json:
    return {
        "id": f"gid://shopify/OrderTransaction/{id}",
        "kind": kind,
        "status": status,
        "gateway": "shopify_payments",
        "manualPaymentGateway": False,
        "parentTransaction": None,
        "amountSet": _money(amount),
    }


def _money(amount: object) -> Json:
    return {"presentmentMoney": {"amount": str(amount)}}


def _page(nodes: list[Json]) -> Json:
    return {"nodes": nodes, "pageInfo": {"hasNextPage": False, "endCursor": None}}


def _number(gid: str) -> str:
    return gid.rpartition("/")[2]
