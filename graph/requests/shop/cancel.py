"""Cancelling an order that has not left."""

from baton.orders import Order
from graph.dialogue.moves import Move, Start
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import OpenRequest, Part
from graph.requests.kind import YES_NO, read_as
from graph.requests.shop.amounts import lines_of
from graph.requests.shop.base import ORDER, Changes, OrderRequest
from graph.requests.shop.refund import Refund
from graph.understanding import Slots, read_extent, read_items, read_return, rules
from tools.plugins.fields import Parameter


class Cancel(OrderRequest):
    name = "cancel_order"
    description = "They want an order cancelled now"
    needs = "cancel"
    action = "cancel"
    fields = (
        ORDER,
        Parameter("part", "Part", "Whether they mean only part of it", "choice", YES_NO),
    )

    async def with_order(self, order: Order, request: OpenRequest, scene: Scene) -> Served:
        if request.values.get("part") == "yes" and order.status == "pending":
            return scene.give_up(
                request, "unfinished", "part_cancel", "reply.only_whole_orders", order=order.id
            )
        return self.propose(order, request, currency=order.currency)

    async def read_with_order(self, order: Order, part: Part, said: str, scene: Scene) -> Move:
        """Only the order shows whether "I don't want it, I'd like my money back" is a return."""
        wants_money = rules.holds("money_back", said) and not rules.holds("cancelling", said)
        if not (wants_money and order.status == "delivered" and scene.orders.can("refund")):
            return await super().read_with_order(order, part, said, scene)
        read = read_as(part.understanding, Refund.name, continues=False)
        refund = await Refund().read_with_order(
            order, Part(text=said, understanding=read), said, scene
        )
        if isinstance(refund, Start) and read_return(said) is not False:
            return refund.model_copy(update={"values": refund.values | {"returning": "yes"}})
        return refund

    def read_fields(
        self, order: Order, slots: Slots, said: str, earlier: OpenRequest | None, scene: Scene
    ) -> dict[str, str]:
        lines = lines_of(order)
        asked = read_extent(said, (order.id,), lines, known=frozenset({"cancel"})).asked
        named = read_items(said, lines)
        is_some = named and named != {item.id: item.quantity for item in order.items}
        is_a_part = (asked and asked.share not in (None, 1)) or (
            is_some and rules.holds("only", said)
        )
        return {"part": "yes" if is_a_part else "no"}

    def words_so_far(self, part: Part, earlier: OpenRequest | None, scene: Scene) -> str:
        said = super().words_so_far(part, earlier, scene)
        return f"{said}\n{part.text}" if earlier and rules.holds("only", part.text) else said

    def changes(
        self, request: OpenRequest, text: str, intent: str | None, slots: Slots
    ) -> Changes | None:
        # "Will I get my money back?" is about the cancellation, whose own question answers it.
        about_money = intent in ("refund_request", "refund_status") and "?" in text
        is_narrowed = rules.holds("only", text) and read_items(text, request.lines)
        if request.subject and ((about_money and slots == Slots()) or is_narrowed):
            return {}
        return super().changes(request, text, intent, slots)


KINDS = (Cancel(),)
