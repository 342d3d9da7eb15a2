"""The two buttons that ask for something first: Edit and Reply.

A platform must open and check a form at once, so these only read. The desk checks again.
"""

from baton.people import Person
from baton.wording import Wording
from handover.events import Clicked
from handover.messages import Form
from handover.permissions import NotAllowed, check_approver, check_handler, check_lowered
from handover.ticket import Ticket

FORM_VERBS = ("edit", "reply")


def form_for(ticket: Ticket, click: Clicked, person: Person, say: Wording) -> Form:
    if click.verb == "reply":
        check_handler(ticket, click, person, say)
        return Form(
            title=say("form.reply_title", ticket=ticket.id),
            intro=say("form.reply_intro", name=ticket.customer.name),
            label=say("form.reply_label"),
            submit=say("form.reply_submit"),
            multiline=True,
        )
    assessment = check_approver(ticket, click, person, say).assessment
    amount = assessment.amount
    return Form(
        title=say("form.edit_title", ticket=ticket.id),
        intro=say("form.edit_intro", request=assessment.label),
        label=say("form.edit_label", currency=amount.currency if amount else ""),
        submit=say("form.edit_submit"),
        value=amount.digits if amount else "",
    )


def check_form(ticket: Ticket, click: Clicked, say: Wording) -> None:
    """Refuse what is wrong with the typing, while the form is still open to mend it."""
    if click.verb == "reply" and not click.typed.strip():
        raise NotAllowed(say("refusal.empty_reply"))
    if click.verb == "reply" and (not ticket.handover or str(ticket.handover.number) != click.item):
        raise NotAllowed(say("refusal.handover_closed", ticket=ticket.id))
    if click.verb == "edit" and (proposal := ticket.proposals.get(click.item)):
        check_lowered(proposal, click.typed, say)
