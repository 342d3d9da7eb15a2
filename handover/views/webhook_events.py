"""What a team's own systems are told of a ticket. docs/guides/webhooks.md gives the format."""

from collections.abc import Iterable, Iterator
from typing import Any

from handover.model.ticket import Ticket
from handover.model.timeline import Kind, TimelineEntry

Json = dict[str, Any]
LONGEST_TEXT = 4000
# Each kind of entry that is an event: its type, and the details that go with it.
PLAIN: dict[Kind, tuple[str, tuple[str, ...]]] = {
    "opened": ("ticket.opened", ()),
    "handover": ("ticket.handed_over", ("reason",)),
    "resolve": ("ticket.resolved", ("how",)),
    "reopened": ("ticket.reopened", ()),
    "merged": ("ticket.merged", ()),
    "rating": ("ticket.rated", ("score",)),
    "breach": ("deadline.breached", ("deadline",)),
}
DECISIONS = {"approve": "approved", "edit": "approved", "reject": "rejected"}
ENDINGS = {"done": "succeeded", "failed": "failed"}


def events_of(
    ticket: Ticket, entries: Iterable[TimelineEntry], *, with_text: bool
) -> Iterator[Json]:
    """No receiver is a member of a confidential ticket's channel, so that has none."""
    for entry in () if ticket.confidential_to else entries:
        for kind, own in _told_of(entry, with_text):
            by = {"id": entry.by_id, "name": entry.by} if entry.by_id else None
            data = {"ticket": _ticket(ticket, with_text), "by": by} | own
            yield {"type": kind, "timestamp": entry.at.isoformat(), "data": data}


def _told_of(entry: TimelineEntry, with_text: bool) -> Iterator[tuple[str, Json]]:
    details = entry.details
    if plain := PLAIN.get(entry.kind):
        yield plain[0], {name: details.get(name) for name in plain[1]}
    if entry.kind != "action" or "path" not in details:  # a step towards a decision has none
        return
    amount, _, currency = (details["amount"] or "").partition(" ")
    request = {
        "id": details["action"],
        "kind": details["type"],
        "amount": amount or None,
        "currency": currency or None,
        "policy": details["policy"],
    } | ({"summary": entry.text} if with_text else {})
    if decision := DECISIONS.get(details["decision"]):
        yield "approval.decided", {"request": request, "decision": decision}
    if not details["moved"]:
        return
    if details["stage"] == "approving":
        yield "approval.requested", {"request": request}
    elif details["confirmed"] and (ending := ENDINGS.get(details["stage"])):
        kind = "payment" if amount else "action"
        yield f"{kind}.{ending}", {"request": request, "receipt": details["receipt"]}


def _ticket(ticket: Ticket, with_text: bool) -> Json:
    customer, account = ticket.customer, ticket.account
    return {
        "id": ticket.id,
        "status": ticket.status,
        "priority": ticket.priority,
        "category": ticket.category,
        "intent": ticket.intent,
        "platform": ticket.place.platform,
        "channel": ticket.support_channel.id or None,
        "customer": {"id": customer.id, "name": customer.name, "email": customer.email},
        "account": account and {"id": account.id, "name": account.name, "tier": account.tier},
        "merged_into": ticket.merged_into,
    } | ({"text": ticket.subject[:LONGEST_TEXT]} if with_text else {})
