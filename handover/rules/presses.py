"""What a listener checks of a press or a form before it stores it, so as to refuse at once.

The desk checks again.
"""

from baton.people import Person
from baton.wording import Wording
from handover.model.events import ButtonClicked
from handover.model.options import TeamOptions
from handover.model.refusal import NotAllowed
from handover.model.ticket import Ticket
from handover.model.verbs import (
    APPROVAL_VERBS,
    CONFIRMATION_VERBS,
    FEEDBACK_VERBS,
    HANDOVER_VERBS,
    REPLY_VERBS,
    ButtonVerb,
)
from handover.rules.form_input import (
    read_address,
    read_correction,
    read_issue,
    read_refund,
    read_runnable,
    read_ticket,
)
from handover.rules.permissions import (
    check_approver,
    check_asker,
    check_can_file,
    check_colleague,
    check_confirmer,
    check_filler,
    check_handler,
    check_lowered,
    check_open,
)
from handover.rules.reuse.checks import check_offered, check_saver

REASON_LENGTH = 1000


def check_permitted(
    ticket: Ticket, click: ButtonClicked, person: Person, team: TeamOptions, say: Wording
) -> None:
    """For a platform that can refuse a press in its answer."""
    if click.verb in CONFIRMATION_VERBS:
        check_confirmer(ticket, click, person, say)
    elif click.verb in APPROVAL_VERBS:
        check_approver(ticket, click, person, team, say.to_staff)
    elif click.verb == ButtonVerb.FILL_IN:
        check_filler(ticket, click, person, say)
    elif click.verb == ButtonVerb.RELATED:
        check_colleague(ticket, person, say.to_staff)
    elif click.verb in HANDOVER_VERBS:
        check_handler(ticket, click, person, team, say.to_staff)
    elif click.verb in FEEDBACK_VERBS:
        check_asker(ticket, click, person, say)
    elif click.verb == ButtonVerb.SAVE_ANSWER:
        check_saver(ticket, click, person, say.to_staff)


def check_form(ticket: Ticket, click: ButtonClicked, team: TeamOptions, say: Wording) -> None:
    """Refuse what is wrong with the typing, while the form is still open to mend it."""
    if click.verb == ButtonVerb.SAVE_ANSWER:
        check_offered(ticket, click, say)
    elif click.verb not in (*APPROVAL_VERBS, ButtonVerb.FILL_IN):
        check_open(ticket, click, say)
    if click.verb in (*REPLY_VERBS, ButtonVerb.REJECT_WITH_REASON) and not click.typed:
        raise NotAllowed(say("refusal.empty_reply"))
    match click.verb:
        case ButtonVerb.EDIT if proposal := ticket.proposals.get(click.item):
            check_lowered(proposal, click.typed, say)
        case ButtonVerb.REJECT_WITH_REASON if len(click.typed) > REASON_LENGTH:
            raise NotAllowed(say("refusal.too_long", limit=f"{REASON_LENGTH:,}"))
        case ButtonVerb.LINK:
            read_address(click, say)
        case ButtonVerb.CORRECT:
            read_correction(click, team, say)
        case ButtonVerb.REFUND:
            read_refund(click, say)
        case ButtonVerb.RUN | ButtonVerb.RUN_WITH:
            read_runnable(click, team, say)
        case ButtonVerb.FILE_ISSUE:
            check_can_file(ticket, click.typed, say)
        case ButtonVerb.LINK_ISSUE:
            read_issue(click, say)
        case ButtonVerb.MERGE:
            read_ticket(click, say)
        case ButtonVerb.SPLIT if not 0 < len(click.typed) <= REASON_LENGTH:
            raise NotAllowed(say("refusal.no_subject", limit=f"{REASON_LENGTH:,}"))
