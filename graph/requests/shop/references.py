"""Which of a customer's orders their words point to, for the local reader."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from decimal import Decimal

from baton.orders import Order
from graph.dialogue.scene import Scene
from graph.understanding import Slots, rules
from graph.understanding.text import fold
from graph.understanding.values.amounts import read_number

_WORD = re.compile(r"[^\W\d_]+")
# Each picks from orders that are listed newest first.
_PICKS: dict[str, Callable[[Sequence[Order]], Sequence[Order]]] = {
    "the_cheapest": lambda orders: [min(orders, key=lambda order: order.total)],
    "the_dearest": lambda orders: [max(orders, key=lambda order: order.total)],
    "the_newest": lambda orders: orders[:1],
    "the_oldest": lambda orders: orders[-1:],
    "the_unshipped": lambda orders: [order for order in orders if order.status == "pending"],
    "the_shipped": lambda orders: [order for order in orders if order.status == "shipped"],
    "the_delivered": lambda orders: [order for order in orders if order.status == "delivered"],
}
# How many days ago an order may have been placed, from least to most.
_AGES = {
    "ordered_today": (0, 0),
    "ordered_yesterday": (1, 1),
    "ordered_this_week": (0, 6),
    "ordered_last_week": (4, 13),
    "ordered_weeks_ago": (12, 27),
    "ordered_last_month": (14, 61),
}
_ORDINALS = ("the_first", "the_second", "the_third", "the_fourth", "the_fifth")
_DESCRIPTIONS = (*_PICKS, *_AGES, "the_one_priced")


def is_filler(text: str) -> bool:
    return not _WORD.search(rules.without("filler", text))


def is_only_a_reference(text: str) -> bool:
    """As in "1002", "it's order 1002" and "the cheaper one"."""
    return is_filler(without_description(text))


def describes_an_order(text: str) -> bool:
    return any(rules.holds(name, text) for name in _DESCRIPTIONS)


def without_description(text: str) -> str:
    """So that "refund the cheaper one" asks for that order, and not for some part of it."""
    for name in _DESCRIPTIONS:
        if found := rules.find(name, text):
            text = f"{found.string[: found.start()]}the order{found.string[found.end() :]}"
    return text


def in_the_orders_words(text: str, orders: Sequence[Order]) -> str:
    """For a customer who has bought a throw and no blanket, "the blanket" becomes "the throw"."""
    names = fold(" ".join(item.name for order in orders for item in order.items))
    bought = {
        group: found[group]
        for each in rules.compiled("goods")
        for found in each.finditer(names)
        if (group := found.lastgroup)
    }

    def respelt(found: re.Match[str]) -> str:
        word = found[found.lastgroup or 0]
        return found[0].replace(
            word, word if word.lower() in names else bought.get(found.lastgroup or "", word)
        )

    for each in rules.compiled("goods"):
        text = each.sub(respelt, text)
    return text


def as_the_order(text: str, orders: Sequence[Order]) -> str:
    """For a customer who has bought a throw, "where's the throw" becomes "where's my order"."""
    names = (_WORD.findall(item.name.split(",")[0]) for order in orders for item in order.items)
    goods = {rf"(?:(?:{'|'.join(words)}) )*{words[-1]}" for words in names if words}
    named = rf"(?:^|\b(?:the|my|our) )(?:{'|'.join(sorted(goods))})s?\b"
    reworded, count = re.subn(named, "my order", in_the_orders_words(text, orders), flags=re.I)
    return reworded if goods and count else text


def by_items(text: str, orders: Sequence[Order]) -> list[Order]:
    """The orders whose items the text names best, as in "the desk lamp"."""
    text = in_the_orders_words(text, orders)
    scored = [(_shared(text, order.contents), order) for order in orders]
    best = max((score for score, _ in scored), default=0)
    return [order for score, order in scored if best and score == best]


def names_one_of(text: str, items: str) -> bool:
    return _shared(text, items) > 0


def described(text: str, orders: Sequence[Order], today: date) -> list[Order] | None:
    """By price, age or progress. None if the text has no such description."""
    if not orders or not describes_an_order(text):
        return None
    for name, (least, most) in _AGES.items():
        if rules.holds(name, text):
            first, last = today - timedelta(days=most), today - timedelta(days=least)
            orders = [order for order in orders if first <= order.placed_at.date() <= last]
    if priced := rules.find("the_one_priced", text):
        price = read_number(next(filter(None, priced.groups())))
        orders = [order for order in orders if price in _prices(order)]
    for name, pick in reversed(_PICKS.items()):
        if orders and rules.holds(name, text):
            orders = pick(orders)
    return list(orders)


def place_in_list(text: str, slots: Slots) -> int | None:
    """Counted from 0, as in "the second" or "2"."""
    places = [place for place, name in enumerate(_ORDINALS) if rules.holds(name, text)]
    places += [int(number) - 1 for number in slots.numbers if number in tuple("12345")]
    return places[0] if places else None


async def numbered(slots: Slots, scene: Scene) -> tuple[str, ...]:
    """The orders that it names. A bare number is one if the customer has such an order."""
    bare = [number for number in slots.numbers if number.isdecimal() and len(number) >= 3]
    if slots.order_ids or not bare:
        return slots.order_ids
    own = {order.id for order in await scene.orders.all()}
    return tuple(number for number in bare if number in own)


async def order_and_item(text: str, slots: Slots, scene: Scene) -> dict[str, str]:
    """What a problem concerns, as far as the words or the order in hand show it."""
    if named := await numbered(slots, scene):
        found = list(filter(None, [await scene.orders.find(named[0])]))
    else:
        orders = await scene.orders.all()
        found = described(text, orders, scene.today) or by_items(text, orders)
        is_of_an_order = rules.holds("faulty_goods", text) or rules.holds("parcel_missing", text)
        if not found and is_of_an_order:
            found = [o for o in orders if o.id == scene.focus.order_id or len(orders) == 1]
    if len(found) != 1:
        return {}
    [order] = found
    text = in_the_orders_words(text, found)
    items = [i.name for i in order.items if len(order.items) == 1 or names_one_of(text, i.name)]
    return {"order": order.id} | ({"item": ", ".join(items[:5])} if items else {})


def _prices(order: Order) -> set[Decimal]:
    return {order.total, *(item.price for item in order.items)}


def _shared(text: str, items: str) -> int:
    def stems(phrase: str) -> set[str]:
        words = _WORD.findall(rules.without("filler", phrase))
        return {word.removesuffix("s") for word in words if len(word) > 2}

    # Chinese has no spaces, so there a name is looked for inside the text.
    unspaced = sum(name in text for name in _WORD.findall(items) if not name.isascii())
    return len(stems(text) & stems(items)) + unspaced
