"""Where an order or its refund stands, in the customer's words."""

from baton.orders import Order
from baton.wording import Wording, clip
from graph.dialogue.scene import Scene
from graph.dialogue.values import Draft
from tools.orders.balance import Balance
from tools.orders.words import describe, summarise


def order_report(order: Order, scene: Scene, *, with_tracking: bool = True) -> str:
    say = scene.say
    if not scene.orders.can("track") or order.nothing_to_ship:
        return _payment_report(order, say)
    status = (
        "delivered_on" if order.status == "delivered" and order.delivered_at else order.progress
    )
    is_emptied = order.items and all(i.refunded_quantity >= i.quantity for i in order.items)
    items = describe(order, say)
    if order.status == "pending" and is_emptied:
        return say("status.emptied", order=order.id, items=items)
    sentences = [say(f"status.{status}", order=order.id, items=items, date=order.delivered_at)]
    if order.eta and order.status in ("pending", "shipped"):
        late = order.eta.date() < scene.now.astimezone(order.eta.tzinfo).date()
        sentences.append(say("status.overdue" if late else "status.expected", date=order.eta))
    if with_tracking and order.tracking and order.status != "cancelled":
        sentences.append(say("status.tracking", tracking=clip(order.tracking, 300)))
    return say.together(sentences)


def _payment_report(order: Order, say: Wording) -> str:
    """For a back end that knows nothing of shipping."""
    key = "status.cancelled" if order.status == "cancelled" else "status.paid"
    total, items = order.money(order.total), describe(order, say)
    return say(key, order=order.id, items=items, total=total, date=order.placed_at)


def refund_report(order: Order, held: Balance, say: Wording) -> Draft:
    last = order.refunds[-1] if order.refunds else None
    amounts = {
        "issued": held.refunded,
        "under_way": held.under_way,
        "waiting": held.waiting,
        "failed": last.amount if last and last.status == "failed" else None,
    }
    moneys = {state: order.money(amount) for state, amount in amounts.items() if amount}
    sentences = [
        say(f"refund_status.{state}", order=order.id, amount=money)
        for state, money in moneys.items()
    ]
    return Draft(
        text=say.together(sentences) or say("refund_status.none", order=order.id),
        offers_person="failed" in moneys,
        evidence=tuple(map(say.show, moneys.values())),
    )


def backed(draft: Draft, orders: list[Order], say: Wording, *, settled: bool = True) -> Draft:
    """Attach the facts that the draft may quote, and what staff should know of it."""
    evidence = [
        say.show(fact)
        for order in orders
        for fact in (
            *(order.id, order.contents, order.tracking, order.money(order.total)),
            *(order.placed_at, order.delivered_at, order.eta),
        )
    ]
    key = "tried.looked_up" if len(orders) == 1 else "tried.looked_up_several"
    looked_up = say(key, orders=say.to_staff.listed(o.id for o in orders))
    return draft.but(
        evidence=(*draft.evidence, *evidence),
        note=draft.note or ("" if draft.proposal else looked_up),
        order_id=orders[-1].id if settled else None,
        order=summarise(orders[-1], say.to_staff) if settled else None,
    )
