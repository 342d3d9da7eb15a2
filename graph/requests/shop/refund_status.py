"""What became of a refund."""

from baton.orders import Order
from graph.dialogue.scene import Scene, Served
from graph.dialogue.values import OpenRequest
from graph.requests.kind import YES_NO
from graph.requests.shop.base import ORDER, OrderRequest
from graph.requests.shop.reports import refund_report
from graph.understanding import Slots, rules
from tools.knowledge import Question
from tools.plugins.fields import Parameter


class RefundStatus(OrderRequest):
    name = "refund_status"
    description = "What became of a refund that was already asked for"
    needs = "refund"
    category = "billing"
    fields = (ORDER, Parameter("overdue", "Overdue", "They say that one is owed", "choice", YES_NO))

    def read_fields(
        self, order: Order, slots: Slots, said: str, earlier: OpenRequest | None, scene: Scene
    ) -> dict[str, str]:
        signs = {"overdue": "refund_overdue", "asks_when": "asks_how_long"}
        return {name: "yes" if rules.holds(rule, said) else "no" for name, rule in signs.items()}

    async def candidates(self, orders: list[Order], slots: Slots, scene: Scene) -> list[Order]:
        return [o for o in orders if o.refunds or (await scene.orders.balance(o)).taken]

    def with_no_orders(self, request: OpenRequest, scene: Scene) -> Served:
        return scene.give_up(request, "problem", "no_refunds")

    async def with_order(self, order: Order, request: OpenRequest, scene: Scene) -> Served:
        held = await scene.orders.balance(order)
        if request.values.get("overdue") == "yes" and not (order.refunds or held.taken):
            return scene.give_up(request, "problem", "complaint")
        report = refund_report(order, held, scene.say)
        if request.values.get("asks_when") == "yes" and held.taken and not report.offers_person:
            usual = await scene.answers.cited(Question(scene.say("return.how_long")), scene.say)
            report = report.followed_by(usual) if usual else report
        return Served(report, request.but(unserved="problem") if report.offers_person else None)


KINDS = (RefundStatus(),)
