"""Whether the bot served a ticket, so that reports give it no credit for one that it did not."""

from graph.dialogue.values import Draft
from handover.model.ticket import Ticket

DECIDED = ("done", "denied", "rejected")


def lacks_answer(ticket: Ticket, draft: Draft, *, had_fault: bool) -> bool:
    """As it stands after this turn. A question back, or a confirmation, is not yet an answer."""
    if draft.unanswered or (draft.offers_person and not draft.evidence):
        return True
    is_open = draft.waits or draft.offers_person or draft.miss or draft.needs_person or had_fault
    if draft.note and not is_open:
        return False
    return ticket.lacks_answer or not ticket.had_request


def was_served(ticket: Ticket) -> bool:
    return not ticket.lacks_answer or any(p.stage in DECIDED for p in ticket.proposals.values())
