"""An order in a few words."""

from baton.wording import Wording, clip
from tools.orders.order import Order


def describe(order: Order, say: Wording) -> str:
    """What tells a customer which order is meant."""
    return clip(order.contents, 120) or say.show(order.money(order.total))


def summarise(order: Order, say: Wording) -> str:
    """What staff need at a glance."""
    return say(
        "order.summary_delivered" if order.delivered_at else "order.summary",
        order=order.id,
        items=describe(order, say),
        total=order.money(order.total),
        status=order.status,
        date=order.delivered_at or order.placed_at,
    )
