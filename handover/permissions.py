"""Who may press what. Each check raises a refusal, in words for the one who pressed."""

import re
from decimal import Decimal

from baton.errors import BatonError
from baton.money import Money
from baton.people import Person
from baton.wording import Wording
from graph.action.state import VERBS_AT
from handover.events import Clicked
from handover.ticket import Handover, Proposal, Ticket

CUSTOMER_VERBS = ("confirm", "decline")
APPROVAL_VERBS = ("approve", "edit", "reject", "mark_done", "mark_failed")
HANDOVER_VERBS = ("take_over", "reply", "send_draft", "retry", "hand_back", "resolve")


class NotAllowed(BatonError):
    pass


def check_confirmer(ticket: Ticket, click: Clicked, person: Person, say: Wording) -> Proposal:
    proposal = ticket.proposals.get(click.item)
    if proposal and proposal.customer.id != person.id:
        raise NotAllowed(say("refusal.not_yours", name=proposal.customer.name))
    if proposal is None:
        raise NotAllowed(say("refusal.old_button"))
    if proposal.stage != "confirming":
        raise NotAllowed(say("refusal.already_answered"))
    return proposal


def check_approver(ticket: Ticket, click: Clicked, person: Person, say: Wording) -> Proposal:
    check_staff(person, say)
    proposal = ticket.proposals.get(click.item)
    if proposal is None:
        raise NotAllowed(say("refusal.old_button"))
    if person.is_same(proposal.customer):
        raise NotAllowed(say("refusal.own_request"))
    is_stale = click.version != proposal.progress.version
    if click.verb not in VERBS_AT.get(proposal.stage, ()) or (is_stale and proposal.decision):
        act, stage = proposal.decision, say(f"stage.{proposal.stage}")
        if act is None or act.by is None:
            raise NotAllowed(say("refusal.not_waiting", stage=stage))
        decided = say(f"act.{act.verb}", name=act.by.name, amount=proposal.lowered_to)
        raise NotAllowed(say("refusal.already_decided", decided=decided, stage=stage))
    if is_stale:
        raise NotAllowed(say("refusal.changed"))
    if click.verb == "edit" and not proposal.assessment.editable:
        raise NotAllowed(say("refusal.old_button"))
    return proposal


def check_handler(ticket: Ticket, click: Clicked, person: Person, say: Wording) -> Handover:
    check_colleague(ticket, person, say)
    if ticket.handover is None or str(ticket.handover.number) != click.item:
        raise NotAllowed(say("refusal.handover_closed", ticket=ticket.id))
    return ticket.handover


def check_colleague(ticket: Ticket, person: Person, say: Wording) -> None:
    check_staff(person, say)
    if person.is_same(ticket.customer):
        raise NotAllowed(say("refusal.own_request"))


def check_staff(person: Person, say: Wording) -> None:
    if not person.is_staff:
        raise NotAllowed(say("refusal.staff_only"))


def check_lowered(proposal: Proposal, typed: str, say: Wording) -> Money:
    """An edit can only lower the amount. Anything ambiguous, such as 1,200, is refused."""
    asked = proposal.assessment.amount
    if asked is None:
        raise NotAllowed(say("refusal.old_button"))
    bare = typed.upper().replace(asked.currency, "").strip(" $€£¥")
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,3}|,[0-9]{1,2})?", bare):
        raise NotAllowed(say("refusal.not_an_amount", example=asked.digits))
    amount = Money(amount=Decimal(bare.replace(",", ".")), currency=asked.currency)
    if not amount.payable:
        raise NotAllowed(say("refusal.not_an_amount", example=asked.digits))
    if amount.amount > asked.amount:
        raise NotAllowed(say("refusal.only_lower", amount=asked))
    return amount
