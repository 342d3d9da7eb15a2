"""How much a refund is for: an amount, a half, some items, or all that is left. Pure."""

import re
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from typing import Literal

from graph.understanding import Slots, read_items
from tools.orders.order import Order

Question = Literal["amount", "valid_amount", "currency", "items", "quantity"]
_PARTIAL = re.compile(r"\b(partial|partially|partly|part of|some of|a portion|a bit)\b|部分", re.I)


@dataclass(frozen=True)
class RefundOf:
    amount: Decimal | None  # None is all that is left
    items: dict[str, int]


def lines_of(order: Order) -> tuple[tuple[str, str, int], ...]:
    return tuple((item.id, item.name, item.quantity) for item in order.items)


def refund_of(order: Order, slots: Slots, text: str) -> RefundOf | Question:
    """What the customer asked for, or what must be asked first."""
    if slots.currency not in (None, order.currency):
        return "currency"
    if slots.amount is not None:
        return RefundOf(slots.amount, {}) if order.money(slots.amount).payable else "valid_amount"
    named = read_items(text, lines_of(order))
    if named is None:
        return "items"
    left = {item.id: item.quantity - item.refunded_quantity for item in order.items}
    if any(named.get(item.id, 0) > item.quantity for item in order.items):
        return "quantity"
    # "The lamps" means those that are left. Where none are, the denial will say so.
    named = {line: min(quantity, left[line]) or quantity for line, quantity in named.items()}
    everything = not named or named == {line: count for line, count in left.items() if count}
    worth = order.total if not named else _worth(order, named)
    if slots.half:
        return RefundOf(_rounded(order, worth / 2), {})
    if not named and not slots.whole and _PARTIAL.search(text):
        return "amount"
    return RefundOf(None if everything else worth, named)


def _worth(order: Order, quantities: dict[str, int]) -> Decimal:
    """At their prices, less their share of any discount on the order."""
    listed = sum(item.price * item.quantity for item in order.items)
    worth = sum((item.price * quantities.get(item.id, 0) for item in order.items), Decimal(0))
    return _rounded(order, worth * order.total / listed if listed > order.total else worth)


def _rounded(order: Order, amount: Decimal) -> Decimal:
    return amount.quantize(order.money(amount).smallest_unit, ROUND_DOWN)
