"""The back end, and whether one of its orders makes sense."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from babel.numbers import is_currency

from baton.clock import Clock
from baton.orders import Backend, Order
from baton.wording import counted
from bot.admin.setup.checks.storage import no_server
from bot.app.shops import open_shop
from bot.config.baton_toml import Config
from bot.config.findings import Finding, Findings, failure, ok, skipped, warning
from bot.config.settings import Settings

MUST_AGREE = ("status", "currency", "total", "refunded")
CLOCK_SKEW = timedelta(minutes=10)


async def check_shop(settings: Settings, config: Config, order_id: str | None) -> Findings:
    if settings.baton_orders == "demo" or not config.has_shop(settings):
        # The sample shop is not opened, since that would write its orders to Redis.
        yield (
            warning("These are the sample shop's orders. Set BATON_ORDERS to use your own.")
            if settings.baton_orders
            else ok("There is none, so Baton handles no orders. BATON_ORDERS connects one.")
        )
        if order_id:
            yield failure("--order needs your own shop. Set BATON_ORDERS.")
        return
    async with no_server() as redis, open_shop(settings, config, redis, Clock()) as backend:
        assert backend is not None
        await backend.check()
        yield ok(f"It answers, and can do: {', '.join(sorted(backend.can)) or 'nothing'}.")
        if order_id is None:
            yield skipped("To try one of its orders, add --order ID.")
            return
        async for finding in _order(backend, order_id.removeprefix("#")):
            yield finding


async def _order(backend: Backend, order_id: str) -> Findings:
    if (order := await backend.order(order_id)) is None:
        yield failure(f"It has no order {order_id}. Give --order a number as a customer would.")
        return
    found = [*_oddities(order, Clock().now(), ships="track" in backend.can)]
    if order.id.removeprefix("#").lower() != order_id.lower():
        found += [warning(f"Asked for {order_id}, it gave {order.id}. Check that they match.")]
    for finding in found:
        yield finding
    if not found:
        worth = f"{order.money(order.total)} with {order.money(order.refunded)} refunded"
        yield ok(f"Order {order.id} makes sense: {order.status}, {worth}.")
    if order.email:
        for finding in _against_list(order, await backend.orders_of(order.email)):
            yield finding


def _oddities(order: Order, now: datetime, *, ships: bool) -> Iterator[Finding]:
    listed = sum(item.price * item.quantity for item in order.items)
    repaid = sum(refund.amount for refund in order.refunds if refund.status == "succeeded")
    faults = {
        "has no email, so no customer can reach it. Give the buyer's address": not order.email,
        f"is in {order.currency}. Give a currency's three letters": not is_currency(order.currency),
        "has a refunded amount that is not between 0 and its total. Give both as decimal amounts": (
            not 0 <= order.refunded <= order.total
        ),
        "has refunds that add up to more than refunded. Count each that succeeded": (
            repaid > order.refunded
        ),
        "has a refund of unknown status. Use succeeded, pending or failed": any(
            refund.status not in ("succeeded", "pending", "failed") for refund in order.refunds
        ),
        "has two items with one id. Give each line its own": (
            len({item.id for item in order.items}) < len(order.items)
        ),
        "has an item whose refunded_quantity is not between 0 and its quantity. Correct it": any(
            not 0 <= item.refunded_quantity <= item.quantity for item in order.items
        ),
    }
    doubts = {
        "was placed in the future. Give times with their zone": order.placed_at > now + CLOCK_SKEW,
        "was delivered before it was placed. Give times with their zone": (
            order.delivered_at is not None and order.delivered_at < order.placed_at
        ),
        "has no delivered_at, so its refund period is counted from the purchase. Set it": (
            ships and order.status == "delivered" and order.delivered_at is None
        ),
        f"totals {order.total}, and its items {listed}. Check that neither is in cents": bool(
            listed and order.total and not listed / 50 < order.total < listed * 50
        ),
    }
    yield from (failure(f"Order {order.id} {fault}.") for fault, holds in faults.items() if holds)
    yield from (warning(f"Order {order.id} {doubt}.") for doubt, holds in doubts.items() if holds)


def _against_list(order: Order, listed: list[Order]) -> Iterator[Finding]:
    owner = (order.email or "").strip().lower()
    if others := [each for each in listed if (each.email or "").strip().lower() != owner]:
        yield warning(
            f"Its owner's list has {counted(len(others), 'order')} of other people's, which Baton "
            "hides. Make the list match the e-mail address exactly."
        )
    twins = [each for each in listed if each.id == order.id]
    if len(twins) != 1:
        yield failure(
            f"Its owner's list has order {order.id} {counted(len(twins), 'time')}. List each of a "
            "customer's orders once. If the list holds only the latest, try a newer order."
        )
    elif differing := [f for f in MUST_AGREE if getattr(twins[0], f) != getattr(order, f)]:
        yield failure(
            f"Its owner's list gives a different {' and '.join(differing)} for order {order.id}. "
            "Serve both from the same record."
        )
    else:
        yield ok(f"Its owner's list of {counted(len(listed), 'order')} agrees.")
