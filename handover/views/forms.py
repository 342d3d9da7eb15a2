"""The forms of the buttons that ask for something first."""

from baton.people import Person
from baton.wording import Wording, clip
from graph.dialogue.values import FormOffer
from handover.model.events import ButtonClicked
from handover.model.messages import Form, Input, as_shown
from handover.model.options import TeamOptions
from handover.model.refusal import NotAllowed
from handover.model.ticket import PRIORITIES, Handover, Proposal, Ticket
from handover.model.verbs import (
    APPROVAL_VERBS,
    REPLY_VERBS,
    ButtonVerb,
)
from handover.rules.permissions import (
    check_approver,
    check_filler,
    check_handler,
    check_open,
)
from handover.rules.reuse.checks import check_saver
from handover.views.saved_answers import saving_form
from tools.orders.actions import ORDER_KINDS

BEGUN_LENGTH = 3000  # the most that Slack's inputs hold. A longer answer is kept, but not shown


def form_for(
    ticket: Ticket, click: ButtonClicked, person: Person, team: TeamOptions, say: Wording
) -> Form:
    if click.verb == ButtonVerb.SAVE_ANSWER:
        return saving_form(check_saver(ticket, click, person, say), say)
    if click.verb == ButtonVerb.FILL_IN:
        say = say.in_language(ticket.language)
        return _request_form(check_filler(ticket, click, person, say), team, say)
    check = check_approver if click.verb in APPROVAL_VERBS else check_handler
    check(ticket, click, person, team, say)
    if click.verb == ButtonVerb.SAVED_REPLY:
        return _reply_form(ticket, saved_reply(ticket, click, person, team, say), say)
    if (form := form_behind(ticket, click.verb, click.item, team, say)) is None:
        raise NotAllowed(say("refusal.old_button"))
    return form


def form_behind(
    ticket: Ticket, verb: ButtonVerb, item: str, team: TeamOptions, say: Wording
) -> Form | None:
    """The same for everyone, so that a card can carry it. None once its subject is gone."""
    handover = ticket.handover
    if verb == ButtonVerb.SAVE_ANSWER:
        offer = ticket.to_save.get(item)
        return saving_form(offer, say) if offer and offer.is_offered else None
    if verb == ButtonVerb.FILL_IN:
        begun = next((each for each in ticket.forms.values() if each.intent == item), None)
        return _request_form(begun, team, say.in_language(ticket.language)) if begun else None
    if verb in APPROVAL_VERBS:
        if (proposal := ticket.proposals.get(item)) is None:
            return None
        inputs = (_for_approval(verb, proposal, say),)
        form = _form(verb, ticket, proposal.customer, proposal.assessment.label, inputs, say)
        if starter := proposal.started_by:
            intro = say(f"form.{verb}_staffs_intro", name=starter.name, request=proposal.label)
            return form.model_copy(update={"intro": intro})
        return form
    if handover is None:
        return None
    if verb == ButtonVerb.RUN_WITH:
        form = _request_form(FormOffer(intent=item, values={}), team, say)
        intro = say("form.run_intro", name=handover.customer.name)
        return form.model_copy(update={"intro": intro, "submit": say("form.run_submit")})
    if verb in REPLY_VERBS:
        return _reply_form(
            ticket, (handover.draft or "") if verb == ButtonVerb.EDIT_DRAFT else "", say
        )
    about = clip(ticket.request or handover.said, 300)
    asked = _inputs(verb, ticket, handover, team, say)
    return _form(verb, ticket, handover.customer, about, asked, say)


def saved_reply(
    ticket: Ticket, click: ButtonClicked, author: Person, team: TeamOptions, say: Wording
) -> str:
    saved, handover = list(team.saved_replies.values()), check_open(ticket, click, say)
    if not 0 <= click.version < len(saved):
        raise NotAllowed(say("refusal.old_button"))
    customer, staff = (person.name.partition(" ")[0] for person in (handover.customer, author))
    return saved[click.version].replace("{staff}", staff).replace("{customer}", customer)


def _form(
    verb: ButtonVerb,
    ticket: Ticket,
    customer: Person,
    about: str,
    inputs: tuple[Input, ...],
    say: Wording,
) -> Form:
    return Form(
        title=say(f"form.{verb}_title", ticket=ticket.id),
        intro=say(f"form.{verb}_intro", name=customer.name, request=about),
        inputs=inputs,
        submit=say(f"form.{verb}_submit"),
        # These change the ticket in place, which a colleague may do while the form is open.
        hidden={
            as_shown(i.name): i.value
            for i in inputs
            if verb in (ButtonVerb.CORRECT, ButtonVerb.LINK)
        },
    )


def _request_form(offer: FormOffer, team: TeamOptions, say: Wording) -> Form:
    inputs = (
        Input(
            name=field.name,
            label=say.together(
                [say(field.question), say("own.form_date") if field.kind == "date" else ""]
            ),
            kind="choice" if field.choices else "lines" if field.kind == "text" else "line",
            value=value if len(value := offer.values.get(field.name, "")) <= BEGUN_LENGTH else "",
            choices={choice: choice for choice in field.choices},
            optional=field.optional or field.name in offer.values,
        )
        for field in team.forms.get(offer.intent, ())
    )
    title = say(f"meaning.{offer.intent}") if offer.intent in team.forms else offer.intent
    return Form(title=title, intro=title, inputs=tuple(inputs), submit=say("own.form_submit"))


def _for_approval(verb: ButtonVerb, proposal: Proposal, say: Wording) -> Input:
    amount = (proposal.first_approval and proposal.lowered_to) or proposal.assessment.amount
    if verb == ButtonVerb.EDIT and amount:
        return Input(label=say("form.edit_label", currency=amount.currency), value=amount.digits)
    return Input(label=say("form.reject_with_reason_label"), kind="lines")


def _reply_form(ticket: Ticket, begun: str, say: Wording) -> Form:
    reply = Input(label=say("form.reply_label"), value=begun, kind="lines")
    return _form(ButtonVerb.REPLY, ticket, ticket.customer, "", (reply,), say)


def _inputs(
    verb: ButtonVerb, ticket: Ticket, handover: Handover, team: TeamOptions, say: Wording
) -> tuple[Input, ...]:
    if verb == ButtonVerb.ASSIGN:
        return (Input(label=say("form.assign_label"), kind="person"),)
    if verb == ButtonVerb.RUN:
        offered = {name: say.intent(name) for name in team.runnable}
        return (Input(label=say("form.run_label"), kind="choice", choices=offered),)
    if verb == ButtonVerb.FILE_ISSUE:  # both are empty, since the tracker may be public
        notes = Input(name="notes", label=say("issue.notes"), kind="lines", optional=True)
        return Input(label=say("form.file_issue_label")), notes
    if verb == ButtonVerb.LINK_ISSUE:
        alike = {i.key: clip(f"{i.key} {i.title}", 75) for i in ticket.similar_issues}
        typed = Input(label=say("form.link_issue_label"), optional=bool(alike))
        label = say("issue.alike")
        chosen = Input(name="similar", label=label, kind="choice", choices=alike, optional=True)
        return (chosen, typed) if alike else (typed,)
    if verb == ButtonVerb.MERGE:
        return (Input(label=say("form.merge_label")),)
    if verb == ButtonVerb.SPLIT:
        return (Input(label=say("form.split_label"), kind="lines"),)
    if verb == ButtonVerb.LINK:
        address = handover.customer.email or ""
        label = say("form.link_label_again" if address else "form.link_label")
        return (Input(label=label, value=address, optional=bool(address)),)
    if verb == ButtonVerb.REFUND:
        named = ticket.understanding.slots.order_ids if ticket.understanding else ()
        about_orders = (p for p in ticket.proposals.values() if p.kind in ORDER_KINDS)
        known = [*(proposal.subject for proposal in about_orders), *named]
        order = Input(name="order", label=say("label.order"), value=known[-1] if known else "")
        return order, Input(label=say("form.refund_label"))
    choices = {
        "intent": {intent: say.intent(intent) for intent in team.intents},
        "category": {category: category.capitalize() for category in team.category_names},
        "priority": {str(priority): priority.capitalize() for priority in reversed(PRIORITIES)},
    }
    return tuple(
        Input(
            name=field,
            label=say(f"label.{field}"),
            value=now if (now := getattr(ticket, field)) in offered else "",
            kind="choice",
            choices=offered,
            optional=field == "intent",
        )
        for field, offered in choices.items()
    )
