"""How much a refund is for: an amount, a half, some items, or all that is left. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from typing import Literal

from baton.orders import Order
from graph.understanding import Slots, read_items

Question = Literal["amount", "valid_amount", "currency", "items", "quantity"]
_PARTIAL = re.compile(r"\b(partial|partially|partly|part of|some of|a portion|a bit)\b|部分", re.I)
_UNNAMED = re.compile(
    r"\b(return|refund|send back)( for| of| on)? "
    r"(something|(an|one|some|a few|a couple)( of)?( the| my)? (item|thing|product)s?)\b",
    re.I,
)
_FEE = re.compile(r"\b(?:shipping|delivery|postage) (?:fee|cost|charge)|运费|運費", re.I)
_PERCENT = re.compile(r"(?<![\d.])(\d{1,2}|100) ?(?:%|％|per ?cent)")
_SUM = re.compile(r"[$€£¥]\s?\d+(?:[.,]\d+)* ?")
_RETRACTS = re.compile(r"^\W*(?:no\W+)?not [^,]+,", re.I)
_A_THING = re.compile(
    r"\b(?:return|refund)(?: for| of)? (?:the|my) (?!\W|\d|(?:\w+ )?(?:order|purchase|money|amount"
    r"|payment|rest|lot|thing|item|package|parcel|delivery|goods|stuff|request|card|total|balance))",
    re.I,
)
_ADDS = re.compile(r"^\W*(?:and|plus)\b|\b(?:too|also|as well)\b|还有|還有|也", re.I)
_COUNT = re.compile(r"\W*(?:no\W+)?(?:(?:just|only) )?(one|two|three|[1-9])(?: of them)?\W*", re.I)
_COUNTED = {"one": 1, "two": 2, "three": 3}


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
    named = read_items(_SUM.sub("", text), lines_of(order))
    only_prices = named and len(named) > 1 and len(_SUM.findall(text)) >= len(named)
    if slots.amount is not None and not only_prices:
        return RefundOf(slots.amount, {}) if order.money(slots.amount).payable else "valid_amount"
    if not slots.whole and not slots.half:
        if _FEE.search(text):
            return "amount"
        if not named and len(order.items) > 1 and _A_THING.search(text):
            return "items"
    if named is None or (not named and len(order.items) > 1 and _UNNAMED.search(text)):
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
    if not slots.whole and (share := _PERCENT.search(text)):
        return RefundOf(_rounded(order, worth * int(share[1]) / 100), {})
    if not named and not slots.whole and _PARTIAL.search(text):
        return "amount"
    return RefundOf(None if everything else worth, named)


def revised(said: str, text: str, lines: Sequence[tuple[str, str, int]]) -> str | None:
    """The words that name the items after a correction, or None if it leaves them alone."""
    before = read_items(said, lines) or {}
    if len(before) == 1 and (count := _COUNT.fullmatch(text)):
        [(_, name, quantity)] = [line for line in lines if line[0] in before]
        wanted = _COUNTED.get(count[1].lower()) or int(count[1])
        return f"{wanted} {name}" if wanted <= quantity else None
    if read_items(text, lines) == {}:
        return text if _PERCENT.search(text) else None
    return f"{said}, {text}" if before and _ADDS.search(text) else _RETRACTS.sub("", text)


def _worth(order: Order, quantities: dict[str, int]) -> Decimal:
    """At their prices, less their share of any discount on the order."""
    listed = sum(item.price * item.quantity for item in order.items)
    worth = sum((item.price * quantities.get(item.id, 0) for item in order.items), Decimal(0))
    return _rounded(order, worth * order.total / listed if listed > order.total else worth)


def _rounded(order: Order, amount: Decimal) -> Decimal:
    return amount.quantize(order.money(amount).smallest_unit, ROUND_DOWN)
