"""Keeps a request for later: until the shop is back, or the one before it is settled."""

from collections.abc import Iterable

from baton.people import Person
from graph.dialogue.values import Part
from handover.context.ticket_context import TicketContext
from handover.model.events import Tick
from handover.model.ticket import ParkedRequest
from handover.rules.schedule import after_pause


def park(
    ctx: TicketContext,
    person: Person,
    parts: Iterable[Part],
    retry_after: float | None = None,
    *,
    in_line: bool = False,
) -> None:
    ticket = ctx.ticket
    for part in parts:
        parked = ParkedRequest(
            customer=person,
            text=part.text,
            understanding=part.understanding,
            messages=[*ticket.request_messages],
            place=ticket.place,
            in_line=in_line,
            since=ctx.now,
            check_at=ctx.now if in_line else after_pause(ctx.now, ctx.now, 0, retry_after),
        )
        if not any(parked.repeats(earlier) for earlier in ticket.parked):
            ticket.parked.append(parked)


def go_on_with_unread(ctx: TicketContext) -> None:
    """Left to the timer, the next request from a handover could be overtaken by a new message."""
    if (parked := ctx.ticket.next_parked) and parked.is_unread and not ctx.changes.again:
        ctx.changes.next_tick = Tick(id=f"unread:{ctx.action_id}", goes_first=True)
