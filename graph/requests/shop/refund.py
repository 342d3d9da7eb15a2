"""A refund of an order, of some of its items or of a sum. With goods sent back, it is a return."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from baton.orders import Order
from graph.dialogue.moves import Give, Start
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import OpenRequest, Part
from graph.requests.kind import YES_NO
from graph.requests.shop import references
from graph.requests.shop.amounts import (
    RefundOf,
    count_in,
    extent_of,
    items_refund,
    lines_of,
    names_some_items,
    picks_only,
    refund_of,
    revised,
    words_about,
)
from graph.requests.shop.base import ORDER, Changes, OrderRequest, other_order
from graph.requests.shop.recall import is_a_return
from graph.understanding import Slots, read_items, read_return, rules
from graph.understanding.text import fold
from graph.understanding.values.slots import as_slots
from tools.plugins.fields import Parameter

EVERYTHING = "all"


class Refund(OrderRequest):
    """Its values may hold `doubt`: why the local reader found no sum, as a key of [ask]."""

    name = "refund_request"
    description = "They want money back now, or want to return goods"
    needs = "refund"
    action = "refund"
    category = "billing"
    fields = (
        ORDER,
        Parameter(
            "amount",
            "Amount",
            'In the order\'s currency, as 20.00; or "all" for the whole order. Leave it out if '
            "they name items at their full price, or if it is unclear",
            "text",
        ),
        Parameter("items", "Items", "Line ids with quantities, as L1:1,L2:2", "text"),
        Parameter("returning", "Return", "Whether the goods go back", "choice", YES_NO),
        Parameter("additional", "Additional", "On top of a refund that waits", "choice", YES_NO),
    )

    async def fits(self, order: Order, slots: Slots, scene: Scene) -> bool:
        left = order.paid - order.refunded
        return order.status != "cancelled" and 0 < left >= (slots.amount or 0)

    async def with_order(self, order: Order, request: OpenRequest, scene: Scene) -> Served:
        asked = _asked(order, request.values)
        if not isinstance(asked, RefundOf):
            field = "items" if asked in ("items", "quantity", "how_many") else "amount"
            request = request.but(slots=request.slots.model_copy(update={"currency": None}))
            served = self.ask(field, asked, order, request, scene)
            return Served(served.draft.but(miss=request.missing == field), served.request)
        params: dict[str, object] = {
            "amount": None if asked.amount is None else order.money(asked.amount).digits,
            "items": asked.items if scene.orders.can("item_refund") else {},
        }
        if request.values.get("returning") == "yes":
            how = await scene.answers.how_to_return(scene.say)
            params |= {"returned": True, "how_to_return": how}
        return self.propose(order, request, currency=order.currency, **params)

    async def checked(self, move: Start | Give, scene: Scene) -> Start | Give:
        """A new sum or new items displace both of the old. A return is never paid without staff."""
        move = await super().checked(move, scene)
        values = move.values
        if values.keys() & {"amount", "items"}:
            values = {"amount": "", "items": "", "doubt": ""} | values
        if is_a_return(scene.recalled, values.get("order", "")):
            values = values | {"returning": "yes"}
        return move.model_copy(update={"values": values})

    def words_so_far(self, part: Part, earlier: OpenRequest | None, scene: Scene) -> str:
        text = references.without_description(part.text)
        problem = scene.focus.request_of("complaint")
        if earlier is None and problem and problem.missing:  # they have chosen a refund as remedy
            item = problem.values.get("item", "")
            if item and (count := count_in(text)) and count["count"]:
                return f"refund {count['count']} {item}"
            if item and not references.names_one_of(text, item) and _is_bare(text):
                return f"{problem.opening}\n{text}"
        return words_about(earlier, text)

    def read_fields(
        self, order: Order, slots: Slots, said: str, earlier: OpenRequest | None, scene: Scene
    ) -> dict[str, str]:
        recalled = scene.recalled
        said = references.in_the_orders_words(said, [order])
        if len(order.items) == 1 and (faulty := rules.find("the_faulty_one", said)):
            said = said.replace(faulty[0], f"one {order.items[0].name}")
        # "Just the vase" replaces the sum in hand with another.
        replaces = earlier and names_some_items(earlier, scene.turn.text)
        partial = {"partial": recalled.a_sum, "partial_on": () if replaces else recalled.partial_on}
        asked = refund_of(order, slots.model_copy(update=partial), said)
        if isinstance(asked, RefundOf) and _names_one_of_several(order, asked, slots, said):
            asked = "how_many"
        # A return stays one when its order number is corrected.
        was_a_return = earlier and earlier.values.get("returning") == "yes"
        goes_back = was_a_return and read_return(scene.turn.text) is not False
        values = {"amount": "", "items": "", "doubt": ""}
        values["returning"] = "yes" if goes_back or is_a_return(recalled, order.id) else "no"
        values["additional"] = "yes" if slots.additional else "no"
        if not isinstance(asked, RefundOf):
            return values | {"doubt": asked}
        items = ",".join(f"{line}:{quantity}" for line, quantity in asked.items.items())
        return values | {"amount": str(asked.amount or EVERYTHING), "items": items}

    def changes(
        self, request: OpenRequest, text: str, intent: str | None, slots: Slots
    ) -> Changes | None:
        if intent != "talk_to_human" and _sends_its_goods(request, slots, text):
            return _how_much(request, text)
        if request.missing == "order":
            picked = super().changes(request, text, intent, slots)
            if picked is None or picks_only(request, text) or references.is_only_a_reference(text):
                return picked
            extent = extent_of(request.but(slots=Slots().model_copy(update=picked)), text)
            return picked | (as_slots(extent) if extent.speaks else {})
        may_answer = (
            request.missing and intent == "order_status" and not rules.holds("question", text)
        )
        if self.has_moved_on(text, intent) and not may_answer:
            return None
        if request.missing:
            # Asked for an amount, "1200" is one, though alone it would pass for an order number.
            is_labelled = slots.order_ids and rules.holds("order_word", text)
            order: Changes = {"order_ids": slots.order_ids} if is_labelled else {}
            if answer := _how_much(request, text) | order:
                return answer
            if request.missing == "amount" and intent == "question":
                return {}  # it asks nothing, so it is an answer that gives no sum
        is_restated = intent == self.name
        if is_restated and not request.missing and slots.order_ids:
            return None  # a whole new request
        # Alone, "only the grill" reads as a question about a product.
        is_short = len(text.split()) <= 8 or count_in(text) or rules.holds("correction", text)
        has_detail = slots.amount is not None or revised(request, text)
        if intent is None or is_restated or (is_short and has_detail):
            changes = other_order(text, slots)
            if slots.order_ids or not changes:  # a lone number is the order's, and no amount
                changes |= _how_much(request, text)
            if changes:
                return changes
        # "Just refund it" is about the amount in hand, not the whole order.
        return {} if is_restated and _is_bare(text) and not slots.order_ids else None


def _asked(order: Order, values: dict[str, str]) -> RefundOf | str:
    """The refund that the values give, or the key of the question to ask first."""
    pairs = (each.strip().rpartition(":") for each in values.get("items", "").split(",") if each)
    items = {line: int(count) if count.isdecimal() else 0 for line, _, count in pairs}
    held = {item.id: item.quantity for item in order.items}
    if any(not 0 < count <= held.get(line, 0) for line, count in items.items()):
        return "quantity"
    if not (amount := values.get("amount")):
        return items_refund(order, items) if items else values.get("doubt") or "amount"
    if amount == EVERYTHING:
        return items_refund(order, items)
    with suppress(InvalidOperation):
        if (figure := Decimal(amount)).is_finite() and 0 < figure < 10**12:
            is_their_worth = items and items_refund(order, items).amount in (figure, None)
            if order.money(figure).payable:
                return RefundOf(figure, items if is_their_worth else {})
    return "valid_amount"


def _names_one_of_several(order: Order, asked: RefundOf, slots: Slots, said: str) -> bool:
    """As in "the broken lamp", of two."""
    if slots.amount is not None or slots.whole or rules.holds("counts_them", said):
        return False
    named, words = read_items(said, lines_of(order)) or {}, fold(said).replace(",", " ").split()
    several = (i for i in order.items if 1 < i.quantity == named.get(i.id) == asked.items.get(i.id))
    nouns = {fold(item.name).split(",")[0].split()[-1] for item in several}
    typed = {word.strip(".!?()") for word in words}
    return any(
        noun in typed and not noun.endswith("s") and f"{noun}s" not in typed for noun in nouns
    )


def _is_bare(text: str) -> bool:
    return references.is_filler(rules.without("asks_again", text))


def _sends_its_goods(request: OpenRequest, slots: Slots, text: str) -> bool:
    """As in "I'll post it back next week", which makes a return of the refund in hand."""
    if "?" in text or not read_return(text) or slots.order_ids:
        return False
    return bool(read_items(text, request.lines)) or not rules.holds("other_goods", text)


def _how_much(request: OpenRequest, text: str) -> Changes:
    """New items or a new amount displace the old, even where they were not understood."""
    if (said := revised(request, text)) is None:
        return {}
    return as_slots(extent_of(request, said, is_answer=request.missing == "amount"))


KINDS = (Refund(),)
