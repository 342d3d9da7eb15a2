"""Which request a "never mind" takes back. The desk and its look-ahead both ask here."""

import re

from baton.people import Person
from graph.understanding import is_withdrawal, read_slots
from handover.events import Written
from handover.ticket import DETAIL, OFFER, Proposal, Ticket

STOPPABLE = ("confirming", "approving", "delayed")
# In this order: "cancel my refund" is about a refund.
_KINDS = {
    "refund": re.compile(r"refund|return|money|退款|退货|退貨", re.IGNORECASE),
    "change_address": re.compile(r"address|地址", re.IGNORECASE),
    "cancel": re.compile(
        r"cancell?ation|(?:n.?t|not|longer)\b.*\bcancel|[不别別][要用]?取消", re.I
    ),
}
_SOME_REQUEST = re.compile(r"request|keep|申请|申請|撤回", re.IGNORECASE)


def names_a_request(text: str) -> bool:
    return any(pattern.search(text) for pattern in (*_KINDS.values(), _SOME_REQUEST))


def withdrawn_by(message: Written, person: Person, ticket: Ticket) -> Proposal | None:
    """The request that the message is about, though it may be too late to stop."""
    if not is_withdrawal(text := message.text):
        return None
    own = [p for p in reversed(ticket.proposals.values()) if p.customer.id == person.id]
    own = [p for p in own if p.is_known_to_customer]
    if not ticket.direct:
        own.sort(key=lambda proposal: proposal.place != message.place)
    if names_a_request(text):
        kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), None)
        orders = read_slots(text).order_ids
        own = [
            p for p in own if kind in (None, p.kind) and (not orders or p.subject.upper() in orders)
        ]
    elif ticket.owner or ticket.asked.get(person.id) in (OFFER, DETAIL):
        return None  # it answers a person, or the bot's latest question
    else:
        own = [p for p in own if p.stage in STOPPABLE or p.id == ticket.topic]
    return next((p for p in own if p.stage in STOPPABLE), own[0] if own else None)
