"""The order API that a company implements (docs/guides/order-api.md)."""

import re
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TypeVar
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

from httpx import URL, AsyncClient, Response
from pydantic import BaseModel, ValidationError

from baton.actions import Receipt
from baton.errors import Conflict, MalformedRecord, OutcomeUnknown, Refused, SetupError, Unavailable
from baton.orders import EVERYTHING, Backend, Change, Order
from baton.wording import clip
from tools.calls.http import connection_errors, first_problem, retry_after

Reply = TypeVar("Reply", bound=BaseModel)
SERVICE = "the order API"
TURNED_AWAY = (401, 403, 429)
TIMED_OUT = (408, 499)  # as a proxy says it, while the server behind may still be at work
CONFLICTS = (409, 423, 425)
# Even Baton's first attempt can get such an answer, if a proxy has repeated it on the way.
_IN_PROGRESS = re.compile(
    r"progress|processing|in.flight|idempoten|duplicate|concurrent|\block", re.I
)
NOBODY = {"email": "nobody@baton-doctor.invalid"}
# Customers type numbers of either shape, whatever the shop's own look like.
NO_SUCH_ORDERS = ("999999999999", "ZZ-999999")
NO_SUCH_KEY = "0" * 24


class _OrderList(BaseModel):
    orders: list[Order]


class _Refusal(BaseModel):
    error: str


class OrderApi(Backend):
    can = EVERYTHING

    def __init__(self, http: AsyncClient) -> None:
        self._http = http

    async def order(self, order_id: str) -> Order | None:
        return await self._read(Order, "orders", order_id)

    async def orders_of(self, email: str) -> list[Order]:
        found = await self._read(_OrderList, "orders", query={"email": email})
        if found is None:
            raise Unavailable("the order API has no GET /orders; check BATON_ORDERS")
        return found.orders

    async def look_up(self, change: Change) -> Receipt | None:
        return await self._read(Receipt, "operations", change.key)

    async def execute(self, change: Change) -> Receipt:
        body: dict[str, object] = {"reason": change.reason}
        method, route = "POST", "cancel"
        if change.kind == "change_address":
            method, route, body = "PUT", "address", {"address": change.address}
        elif change.kind == "refund" and change.amount:
            route = "refunds"
            body |= {"amount": change.amount.digits, "currency": change.amount.currency}
            if change.items:
                body["items"] = [{"id": id, "quantity": n} for id, n in change.items.items()]
        return await self._write(method, route, body, change)

    async def check(self) -> None:
        try:
            problems = [problem async for problem in self._problems()]
        except Unavailable as error:
            raise SetupError(
                f"Could not read from the shop: {error}. Check BATON_ORDERS, and "
                "that this host can reach it."
            ) from error
        if problems:
            raise SetupError("\n".join(dict.fromkeys(problems)))

    async def _problems(self) -> AsyncIterator[str]:
        listed = await self._get("orders", query=NOBODY)
        if listed.status_code in (401, 403):
            yield (
                f"The order API answered {listed.status_code}. Set BATON_ORDERS_TOKEN to the "
                "bearer token that it expects."
            )
            return
        if problem := _problem_with_list(listed):
            yield problem
        elif "Authorization" in self._http.headers and await self._is_open_to_all():
            yield "The order API also answers with no token. Make it answer 401 to such a request."
        for order_id in NO_SUCH_ORDERS:
            if (status := (await self._get("orders", order_id)).status_code) != 404:
                yield (
                    f"GET /orders/{{id}} answered {status} for an order that does not exist. Make "
                    "it answer 404, whatever the id looks like."
                )
        if (status := (await self._get("operations", NO_SUCH_KEY)).status_code) != 404:
            yield (
                f"GET /operations/{{key}} answered {status} for a key that was never sent. Make it "
                "answer 404, since only that tells Baton that a write was not made."
            )

    async def _is_open_to_all(self) -> bool:
        request = self._http.build_request("GET", "orders", params=NOBODY)
        del request.headers["Authorization"]
        with connection_errors(SERVICE):
            return (await self._http.send(request)).is_success

    async def _get(self, *path: str, query: Mapping[str, str] | None = None) -> Response:
        with connection_errors(SERVICE):
            return await self._http.get(_url(*path), params=query)

    async def _read(
        self, shape: type[Reply], *path: str, query: Mapping[str, str] | None = None
    ) -> Reply | None:
        response = await self._get(*path, query=query)
        if response.status_code == 404:
            return None
        if not response.is_success:
            wait = retry_after(response.status_code, response.headers)
            raise Unavailable(_answered(response), retry_after=wait)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError as error:
            is_json = error.errors()[0]["type"] != "json_invalid"
            raise (MalformedRecord if is_json else Unavailable)(_malformed(error)) from error

    async def _write(self, method: str, route: str, body: object, change: Change) -> Receipt:
        url, headers = _url("orders", change.order_id, route), {"Idempotency-Key": change.key}
        with connection_errors(SERVICE, may_write=True):
            response = await self._http.request(method, url, json=body, headers=headers)
        status, wait = response.status_code, retry_after(response.status_code, response.headers)
        if status in TURNED_AWAY:
            raise Unavailable(_answered(response), retry_after=wait)
        if status in CONFLICTS:
            if wait or _IN_PROGRESS.search(response.content.decode(errors="replace")):
                raise OutcomeUnknown(_refusal(response), accepted=True, retry_after=wait)
            raise Conflict(_refusal(response))
        if 400 <= status < 500 and status not in TIMED_OUT:
            raise Refused(_refusal(response))
        if not response.is_success:
            raise OutcomeUnknown(_answered(response), retry_after=wait)
        try:
            return Receipt.model_validate_json(response.content)
        except ValidationError as error:
            raise OutcomeUnknown(_malformed(error), accepted=True) from error


@asynccontextmanager
async def open_order_api(base_url: str, token: str) -> AsyncIterator[OrderApi]:
    """httpx neither follows a redirect nor repeats a request, so each write is sent once."""
    base = URL(base_url)
    async with AsyncClient(
        base_url=base,
        headers={"Authorization": f"Bearer {token}"} if token else {},
        timeout=None,  # tools/calls/dependency.py sets one, on the whole call
        verify=ssl.create_default_context(),  # the system's CAs, which may include a company's own
        # HTTP_PROXY or HTTPS_PROXY only. httpx would also take ALL_PROXY, and fail on a SOCKS one.
        proxy=None if proxy_bypass(base.host) else getproxies().get(base.scheme),
        trust_env=False,
    ) as http:
        yield OrderApi(http)


def _url(*path: str) -> str:
    """Each part stays one segment. httpx would resolve a bare "." or ".." against the base."""
    parts = (quote(part, safe="") for part in path)
    return "/".join(part if part.strip(".") else part.replace(".", "%2E") for part in parts)


def _problem_with_list(response: Response) -> str | None:
    route, fix = "GET /orders?email=", 'Make it answer 200 with {"orders": []} for such an address.'
    if not response.is_success:
        return (
            f"{route} answered {response.status_code} for an address with no orders. {fix} Check "
            "too that BATON_ORDERS is the base address, with no /orders and no redirect."
        )
    try:
        found = _OrderList.model_validate_json(response.content).orders
    except ValidationError as error:
        return f"In {route}, {_malformed(error)}. {fix}"
    if found:
        return f"{route} gave orders to an address that has none. Filter them by that address."
    return None


def _answered(response: Response) -> str:
    hint = "; check BATON_ORDERS_TOKEN" if response.status_code in (401, 403) else ""
    return f"the order API answered {response.status_code}{hint}"


def _malformed(error: ValidationError) -> str:
    return f"the order API's reply does not fit its contract ({first_problem(error)})"


def _refusal(response: Response) -> str:
    try:
        return clip(_Refusal.model_validate_json(response.content).error, 200)
    except ValidationError:
        return _answered(response)
