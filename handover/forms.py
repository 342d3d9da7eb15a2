"""The buttons that ask for something first.

A platform must open and check a form at once, so these only read. The desk checks again.
"""

from typing import get_args

from baton.people import Person
from baton.vocabulary import Category, Intent
from baton.wording import Wording, clip
from handover.events import Clicked
from handover.messages import Form, Input
from handover.options import TeamOptions
from handover.permissions import (
    APPROVAL_VERBS,
    check_approver,
    check_handler,
    check_lowered,
    check_open,
)
from handover.refusal import NotAllowed
from handover.ticket import PRIORITIES, Handover, Proposal, Ticket
from handover.typed import REPLY_VERBS, read_address, read_correction, read_refund

FORM_VERBS = ("edit", "reject_with_reason", *REPLY_VERBS, "assign", "link", "correct", "refund")
REASON_LENGTH = 1000


def form_for(
    ticket: Ticket, click: Clicked, person: Person, team: TeamOptions, say: Wording
) -> Form:
    name = "reply" if click.verb in REPLY_VERBS else click.verb
    if click.verb in APPROVAL_VERBS:
        proposal = check_approver(ticket, click, person, team, say)
        customer, about = proposal.customer, proposal.assessment.label
        inputs = (_for_approval(name, proposal, say),)
        return _form(name, ticket, customer, about, inputs, say)
    handover = check_handler(ticket, click, person, team, say)
    about = clip(ticket.request or handover.said, 300)
    if name == "reply":
        text = _begun_reply(click, handover, person, team, say)
        reply = Input(label=say("form.reply_label"), value=text, kind="lines")
        return _form(name, ticket, ticket.customer, about, (reply,), say)
    return _form(name, ticket, handover.customer, about, _inputs(name, ticket, handover, say), say)


def check_form(ticket: Ticket, click: Clicked, say: Wording) -> None:
    """Refuse what is wrong with the typing, while the form is still open to mend it."""
    if click.verb not in APPROVAL_VERBS:
        check_open(ticket, click, say)
    if click.verb in (*REPLY_VERBS, "reject_with_reason") and not click.typed:
        raise NotAllowed(say("refusal.empty_reply"))
    match click.verb:
        case "edit" if proposal := ticket.proposals.get(click.item):
            check_lowered(proposal, click.typed, say)
        case "reject_with_reason" if len(click.typed) > REASON_LENGTH:
            raise NotAllowed(say("refusal.too_long", limit=f"{REASON_LENGTH:,}"))
        case "link":
            read_address(click, say)
        case "correct":
            read_correction(click, say)
        case "refund":
            read_refund(click, say)


def _form(
    name: str, ticket: Ticket, customer: Person, about: str, inputs: tuple[Input, ...], say: Wording
) -> Form:
    return Form(
        title=say(f"form.{name}_title", ticket=ticket.id),
        intro=say(f"form.{name}_intro", name=customer.name, request=about),
        inputs=inputs,
        submit=say(f"form.{name}_submit"),
    )


def _for_approval(name: str, proposal: Proposal, say: Wording) -> Input:
    amount = (proposal.first_approval and proposal.lowered_to) or proposal.assessment.amount
    if name == "edit" and amount:
        return Input(label=say("form.edit_label", currency=amount.currency), value=amount.digits)
    return Input(label=say("form.reject_with_reason_label"), kind="lines")


def _begun_reply(
    click: Clicked, handover: Handover, author: Person, team: TeamOptions, say: Wording
) -> str:
    if click.verb != "saved_reply":
        return handover.draft or "" if click.verb == "edit_draft" else ""
    saved = list(team.saved_replies.values())
    if not 0 <= click.version < len(saved):
        raise NotAllowed(say("refusal.old_button"))
    customer, staff = (person.name.partition(" ")[0] for person in (handover.customer, author))
    return saved[click.version].replace("{staff}", staff).replace("{customer}", customer)


def _inputs(name: str, ticket: Ticket, handover: Handover, say: Wording) -> tuple[Input, ...]:
    if name == "assign":
        return (Input(label=say("form.assign_label"), kind="person"),)
    if name == "link":
        address = handover.customer.email or ""
        label = say("form.link_label_again" if address else "form.link_label")
        return (Input(label=label, value=address, optional=bool(address)),)
    if name == "refund":
        named = ticket.understanding.slots.order_ids if ticket.understanding else ()
        known = [*(proposal.subject for proposal in ticket.proposals.values()), *named]
        order = Input(name="order", label=say("label.order"), value=known[-1] if known else "")
        return order, Input(label=say("form.refund_label"))
    choices = {
        "intent": {intent: say(f"intent.{intent}") for intent in get_args(Intent)},
        "category": {category: category.capitalize() for category in get_args(Category)},
        "priority": {str(priority): priority.capitalize() for priority in reversed(PRIORITIES)},
    }
    return tuple(
        Input(
            name=field,
            label=say(f"label.{field}"),
            value=getattr(ticket, field) or "",
            kind="choice",
            choices=offered,
            optional=field == "intent",
        )
        for field, offered in choices.items()
    )
