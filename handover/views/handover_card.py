"""The card of a conversation that needs a person, drawn from the ticket alone."""

from baton.wording import Wording, clip
from handover.model.messages import Button, Content, Menu, Outgoing
from handover.model.options import TeamOptions
from handover.model.ticket import Handover, Ticket
from handover.model.verbs import ButtonVerb
from handover.views.approval_card import to_decide
from handover.views.cards import (
    QUOTED,
    account_line,
    actor_name,
    approval_name,
    button,
    can_be_split,
    card_title,
    connected_facts,
    due_rows,
    handover_name,
    quoted,
    standing,
    who,
)


def handover_card(ticket: Ticket, handover: Handover, team: TeamOptions, say: Wording) -> Outgoing:
    act, item = handover.closed or handover.owner, str(handover.number)
    is_drafted = team.desk.shadow and handover.draft and not handover.closed
    state = act.verb if act else "escalated" if handover.needs_only_a_decision else "waiting"
    heading = say(f"handover_title.{'drafted' if is_drafted else state}", name=actor_name(act, say))
    first = ButtonVerb.SEND_DRAFT if is_drafted else ButtonVerb.TAKE_OVER
    verbs = () if handover.closed else _handover_verbs(ticket, handover, team)
    saved = tuple(
        Button(verb=ButtonVerb.SAVED_REPLY, label=name, item=item, version=position)
        for position, name in enumerate(() if handover.closed else team.saved_replies)
    )
    # A closed card is never drawn again, so it keeps no words that might later be deleted.
    said = "" if handover.closed else clip(handover.said, QUOTED)
    fields = _snapshot(ticket, handover, team, say)
    fields |= {} if handover.closed else connected_facts(ticket, fields, say)
    buttons = [button(v, say, item, handover.drafts, primary=v == first) for v in verbs]
    rows = () if handover.closed else due_rows(ticket, handover_name(handover), say)
    escalated = [p for p in ticket.open_proposals if p.is_escalated and not handover.closed]
    for proposal in escalated[-1:]:  # this card is the newest, so it is the one that staff see
        fields = to_decide(proposal, team, say) | fields
        rows = rows or due_rows(ticket, approval_name(proposal), say)
        approve, reject = (
            button(verb, say, proposal.id, proposal.progress.version)
            for verb in (ButtonVerb.APPROVE, ButtonVerb.REJECT)
        )
        buttons = [approve, reject, *(each.model_copy(update={"style": None}) for each in buttons)]
    content = Content(
        title=card_title(ticket, heading, say),
        text=_summary(ticket, handover, say),
        fields=fields,
        quotes=quoted(say, said=said, draft=handover.draft),
        rows=rows,
        conversation=None if ticket.direct else ticket.place,
        footer=say(f"act.{act.verb}{'' if act.by else '_alone'}", name=actor_name(act, say))
        if act
        else "",
        footer_time=act.at if act else None,
        buttons=tuple(buttons),
        menu=Menu(label=say("button.saved_reply"), options=saved) if saved else None,
    )
    return Outgoing(content=content, name=handover_name(handover), channel=handover.channel)


def _handover_verbs(ticket: Ticket, handover: Handover, team: TeamOptions) -> list[ButtonVerb]:
    shadow, customer = team.desk.shadow, handover.customer
    offered = {
        ButtonVerb.TAKE_OVER: not handover.owner,
        ButtonVerb.REPLY: True,
        ButtonVerb.SEND_DRAFT: handover.draft,
        ButtonVerb.EDIT_DRAFT: handover.draft,
        ButtonVerb.DISCARD: handover.draft and shadow,
        ButtonVerb.RETRY: ticket.set_aside
        or (customer.linked and (ticket.request or handover.needs_reply)),
        ButtonVerb.HAND_BACK: not shadow,
        ButtonVerb.RESOLVE: True,
        ButtonVerb.ASSIGN: True,
        ButtonVerb.RELEASE: handover.owner,
        ButtonVerb.REFUND: customer.email and team.can_refund and not shadow,
        ButtonVerb.RUN: customer.email and team.runnable,
        ButtonVerb.FILE_ISSUE: team.has_tracker and not ticket.confidential_to,
        ButtonVerb.LINK_ISSUE: team.has_tracker and not ticket.confidential_to,
        ButtonVerb.LINK: team.needs_addresses and (customer.linked or not customer.email),
        ButtonVerb.CORRECT: True,
        ButtonVerb.RELATED: True,
        ButtonVerb.MERGE: True,
        ButtonVerb.SPLIT: can_be_split(ticket) and not shadow,
    }
    return [verb for verb, is_offered in offered.items() if is_offered]


def _summary(ticket: Ticket, handover: Handover, say: Wording) -> str:
    sentences = [say(f"summary.{handover.reason}", name=handover.customer.name)]
    if handover.closed:
        return sentences[0]
    if handover.summary:
        sentences.append(say("summary.by_model", summary=handover.summary))
    elif ticket.request and not handover.said.startswith(ticket.request):
        sentences.append(say("summary.earlier", said=clip(" ".join(ticket.request.split()), 200)))
    sentences += [
        say("summary.open", request=p.assessment.label, stage=say(f"stage.{p.stage}"))
        for p in ticket.open_proposals[-3:]
        if p.progress.assessment
    ]
    return " ".join(sentences)


def _snapshot(
    ticket: Ticket, handover: Handover, team: TeamOptions, say: Wording
) -> dict[str, str]:
    fields = {"why": say(f"reason.{handover.reason}"), "customer": who(handover.customer, say)}
    fields["account"] = account_line(ticket)
    if understood := ticket.understanding:
        slots = understood.slots
        intent = ticket.intent if ticket.intent and ticket.intent in team.intents else "unclear"
        details = {
            "order": team.has_shop and ", ".join(slots.order_ids),
            "amount": slots.amount and f"{slots.amount} {slots.currency or ''}".strip(),
            "address": slots.address,
            "ticket": slots.ticket_id,
        }
        fields |= {
            "intent": "" if intent == "talk_to_human" else say.intent(intent),
            "slots": "; ".join(f"{name} {value}" for name, value in details.items() if value),
            "sentiment": understood.sentiment.capitalize(),
        }
    fields |= {
        "priority": standing(ticket),
        "order": ticket.order or "",
        "tried": "\n".join(f"• {note}" for note in ticket.tried.values()),
        "would": handover.would,
        "fault": handover.fault or "",
    }
    own = {say(f"label.{label}"): value for label, value in fields.items() if value}
    given = {} if handover.closed else ticket.details
    return own | {say("own.given", label=k) if k in own else k: v for k, v in given.items()}
