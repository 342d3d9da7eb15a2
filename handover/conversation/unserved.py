"""Sees that a request goes to staff if the bot's question about it is left unanswered."""

from datetime import timedelta

from baton.people import Person
from graph.conversation.graph import TurnResult
from graph.dialogue.values import HandoverReason
from handover.context.ticket_context import TicketContext
from handover.model.ticket import Unserved


def note(ctx: TicketContext, person: Person, result: TurnResult) -> None:
    ticket, requests = ctx.ticket, result.open_requests
    if reason := next((request.unserved for request in requests if request.unserved), None):
        queue_unless_answered(ctx, person, reason)
    elif result.draft.miss and any(request.missing for request in requests):
        queue_unless_answered(ctx, person, "unfinished")  # their answer was not understood
    elif any(request.missing for request in requests):
        ticket.unserved[person.id] = Unserved(customer=person, reason="unfinished", due=None)
    elif not (result.understanding and result.understanding.courtesy):
        ticket.unserved.pop(person.id, None)


def queue_unless_answered(ctx: TicketContext, person: Person, reason: HandoverReason) -> None:
    due = ctx.now + timedelta(minutes=ctx.team.desk.offer_minutes)
    ctx.ticket.unserved[person.id] = Unserved(customer=person, reason=reason, due=due)
