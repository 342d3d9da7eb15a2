"""Reads a message in the light of what went before it. Pure."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from baton.vocabulary import Intent
from graph.conversation.values import Choice, Errand, Focus, Said
from graph.understanding import (
    CONFIDENT,
    Slots,
    Understanding,
    is_withdrawal,
    read_address,
    read_answer,
    read_items,
)

WRITES: tuple[Intent, ...] = ("refund_request", "cancel_order", "change_address")
ABOUT_ORDERS: tuple[Intent, ...] = (*WRITES, "order_status", "refund_status")
REQUESTS: tuple[Intent, ...] = (*ABOUT_ORDERS, "ticket_status", "talk_to_human")

_WORD = re.compile(r"[^\W\d_]+")
# Words that can stand around an answer or a correction without making it a new request.
_FILLER = frozenset(
    """a about actually ah and believe but can could do dollar dollars eur euro euros for hi how i
    id instead is it its just ll m make mean meant my no nope not number of oh ok okay on one only
    oops order please pls rather s should sorry thank thanks that the think this to usd wait was
    what with wrong yeah yes you be bucks then""".split()  # noqa: SIM905
)
_CHINESE_FILLER = re.compile(
    "订单|訂單|单号|單號|不好意思|抱歉|不对|不對|应该|應該|改成|美元|[是的号號吧啊哦错錯了就那个個元块塊]"
)
_ORDINALS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3}
_ORDINALS |= {"第一": 0, "第二": 1, "第三": 2, "第四": 3}
_BY_ITEMS: dict[str, object] = {"amount": None, "currency": None, "whole": False, "half": False}
_NEWEST = {"latest", "newest", "recent", "last"}


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def named_items(text: str, choices: Iterable[Choice]) -> list[Choice]:
    """The orders whose items the text names best, as in "the desk lamp"."""

    def stems(phrase: str) -> set[str]:
        return {w.removesuffix("s") for w in words(phrase) if len(w) > 2 and w not in _FILLER}

    def shared(items: str) -> int:
        # Chinese has no spaces, so there a name is looked for inside the text.
        unspaced = sum(name in text for name in words(items) if not name.isascii())
        return len(stems(text) & stems(items)) + unspaced

    scored = [(shared(choice.items), choice) for choice in choices]
    best = max((score for score, _ in scored), default=0)
    return [choice for score, choice in scored if best and score == best]


def catch_up(focus: Focus, meanwhile: Sequence[Said], read_slots: Callable[[str], Slots]) -> Focus:
    """The order in hand is the last one named. An errand ends when dropped, or taken by staff."""
    for said in meanwhile:
        if said.role == "staff" or is_withdrawal(said.text) or read_answer(said.text) == "no":
            focus = Focus(order_id=focus.order_id)
        if said.role != "bot" and (named := read_slots(said.text).order_ids):
            focus = focus.model_copy(update={"order_id": named[-1]})
    return focus


def in_context(read: Understanding, text: str, focus: Focus, *, is_open: bool) -> Understanding:
    """`is_open` says that the errand last proposed still waits, and so can be corrected."""
    errand = focus.errand
    fragment = all(word in _FILLER for word in words(_CHINESE_FILLER.sub(" ", text)))
    sure = read.confidence >= CONFIDENT and not fragment
    if errand and (errand.missing or is_open):
        moved_on = sure and read.intent in REQUESTS and read.intent != errand.intent
        # An address alone can look like anything, so only a wish for a person outranks it.
        if errand.missing == "address" and read.intent != "talk_to_human":
            moved_on = moved_on and read_address(text) is None
        restated = sure and read.intent == errand.intent
        asks_something = sure and read.intent == "question" and "?" in text
        if not moved_on and not asks_something:
            added = _answer(errand, read.slots, text) if errand.missing else {}
            added = added or _correction(errand, read.slots, text, fragment or not sure or restated)
            if added and not (restated and not errand.missing and read.slots.order_ids):
                whole = _as(read, errand.intent, errand.slots.model_copy(update=added))
                return whole.model_copy(update={"continues": True})
    if not sure and (named := read.slots.order_ids or _long_numbers(read.slots, fragment)):
        return _as(read, "order_status", Slots(order_ids=named))
    if not sure and read.slots.ticket_id:
        return _as(read, "ticket_status", read.slots)
    return read


def _answer(errand: Errand, slots: Slots, text: str) -> dict[str, object]:
    if errand.missing == "address":
        address = slots.address or read_address(text)
        return {"address": address} | _order(slots if slots.address else Slots()) if address else {}
    if errand.missing in ("amount", "items") and _names_items(errand, slots, text):
        return _BY_ITEMS
    if errand.missing in ("amount", "items"):
        # Asked for an amount, "120" is one, though alone it would pass for an order number.
        lone = slots.numbers or tuple(n for n in slots.order_ids if "order" not in words(text))
        return _amount(slots, lone)
    picked = slots.order_ids or _picked(errand.choices, slots, text) or slots.numbers[:1]
    return {"order_ids": picked} | _amount(slots, ()) if picked else {}


def _picked(choices: Sequence[Choice], slots: Slots, text: str) -> tuple[str, ...]:
    offered = {choice.order_id.lower(): choice.order_id for choice in choices}
    tokens = re.findall(r"[a-z0-9_-]+|第.", text.lower())
    if typed := [offered[token] for token in tokens if token in offered]:
        return (typed[0],)
    places = [_ORDINALS[token] for token in tokens if token in _ORDINALS]
    places += [int(number) - 1 for number in slots.numbers if number in ("1", "2", "3", "4", "5")]
    places += [0 for token in tokens if token in _NEWEST]
    if places and places[0] < len(choices):
        return (choices[places[0]].order_id,)
    return tuple(choice.order_id for choice in named_items(text, choices))


def _correction(errand: Errand, slots: Slots, text: str, plausible: bool) -> dict[str, object]:
    if not plausible:
        return {}
    changes = _order(slots)
    if errand.intent == "refund_request":
        changes |= _BY_ITEMS if _names_items(errand, slots, text) else _amount(slots, slots.numbers)
    elif errand.intent == "change_address" and (address := slots.address or read_address(text)):
        changes = {"address": address} | (changes if slots.address else {})
    return changes


def _names_items(errand: Errand, slots: Slots, text: str) -> bool:
    return slots.amount is None and read_items(text, errand.lines) != {}


def _order(slots: Slots) -> dict[str, object]:
    return {"order_ids": slots.order_ids} if slots.order_ids else {}


def _amount(slots: Slots, lone_numbers: Sequence[str]) -> dict[str, object]:
    if slots.amount is not None or slots.whole or slots.half:
        return slots.model_dump(include={"amount", "currency", "whole", "half", "additional"})
    if len(lone_numbers) == 1 and re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", lone_numbers[0]):
        return {"amount": Decimal(lone_numbers[0]), "whole": False, "half": False}
    return {}


def _long_numbers(slots: Slots, fragment: bool) -> tuple[str, ...]:
    return tuple(n for n in slots.numbers if fragment and n.isdecimal() and len(n) >= 4)


def _as(read: Understanding, intent: Intent, slots: Slots) -> Understanding:
    category = "billing" if intent in ("refund_request", "refund_status") else read.category
    return read.model_copy(
        update={"intent": intent, "slots": slots, "confidence": 1.0, "category": category}
    )
