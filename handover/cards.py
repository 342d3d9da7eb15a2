"""The cards that staff see, drawn from the ticket alone."""

from baton.people import Person
from baton.wording import Wording, clip
from graph.understanding import CONFIDENT
from handover.messages import Button, Content, Outgoing, Quote
from handover.ticket import Act, Handover, Proposal, Ticket

QUOTED = 300
DRAFT_LENGTH = 1000


def approval_name(proposal: Proposal) -> str:
    return f"approval:{proposal.id}"


def handover_name(handover: Handover) -> str:
    return f"handover:{handover.number}"


def approval_card(ticket: Ticket, proposal: Proposal, say: Wording) -> Outgoing:
    assessment, progress, stage = proposal.assessment, proposal.progress, proposal.stage
    fields = {
        say("label.customer"): _who(proposal.customer, say),
        say("label.amount"): say.show(assessment.amount) if assessment.amount else "",
        **assessment.facts,
        say("label.policy"): assessment.ruling.row,
        say("label.receipt"): progress.receipt.id if progress.receipt else "",
        say("label.why"): progress.cause if stage != "approving" else "",
        say("label.key"): proposal.id if stage == "unsure" else "",
    }
    verbs = {
        "approving": ("approve", "edit", "reject")
        if assessment.editable
        else ("approve", "reject"),
        "unsure": ("mark_done", "mark_failed"),
        "delayed": ("reject",),
    }.get(stage, ())
    summary = say("approval.summary", name=proposal.customer.name, request=proposal.label)
    heading = say(f"approval_title.{'escalated' if proposal.is_escalated else stage}")
    content = Content(
        title=f"{ticket.id} · {heading}",
        text=f"{summary} {say('approval.check_the_shop')}" if stage == "unsure" else summary,
        fields={label: value for label, value in fields.items() if value},
        quotes=(Quote(heading=say("label.said"), text=clip(proposal.said, QUOTED)),),
        conversation=None if ticket.direct else ticket.place,
        footer=_decided(proposal, say),
        footer_time=proposal.decision.at if proposal.decision else None,
        buttons=_buttons(verbs, proposal.id, progress.version, say),
    )
    return Outgoing(content=content, name=approval_name(proposal))


def handover_card(ticket: Ticket, handover: Handover, say: Wording) -> Outgoing:
    quotes = {say("label.said"): clip(handover.said, QUOTED), say("label.draft"): handover.draft}
    verbs = [
        *([] if handover.owner else ["take_over"]),
        "reply",
        *(["send_draft"] if handover.draft else []),
        *(["retry"] if ticket.set_aside else []),
        "hand_back",
        "resolve",
    ]
    act = handover.closed or handover.owner
    heading = say(f"handover_title.{act.verb if act else 'waiting'}", name=_name(act, say))
    content = Content(
        title=f"{ticket.id} · {heading}",
        text=_summary(ticket, handover, say),
        fields=_snapshot(ticket, handover, say),
        quotes=tuple(Quote(heading=label, text=text) for label, text in quotes.items() if text),
        conversation=None if ticket.direct else ticket.place,
        footer=say(f"act.{act.verb}", name=_name(act, say)) if act else "",
        footer_time=act.at if act else None,
        buttons=() if handover.closed else _buttons(verbs, str(handover.number), 0, say),
    )
    return Outgoing(content=content, name=handover_name(handover))


def _summary(ticket: Ticket, handover: Handover, say: Wording) -> str:
    sentences = [say(f"summary.{handover.reason}", name=handover.customer.name)]
    if handover.summary:
        sentences.append(say("summary.by_model", summary=handover.summary))
    elif ticket.request and ticket.request != handover.said:
        sentences.append(say("summary.earlier", said=clip(" ".join(ticket.request.split()), 200)))
    sentences += [
        say("summary.open", request=p.assessment.label, stage=say(f"stage.{p.stage}"))
        for p in ticket.open_proposals[-3:]
        if p.progress.assessment
    ]
    return " ".join(sentences)


def _snapshot(ticket: Ticket, handover: Handover, say: Wording) -> dict[str, str]:
    fields = {"why": say(f"reason.{handover.reason}"), "customer": _who(handover.customer, say)}
    if understood := ticket.understanding:
        slots = understood.slots
        details = {
            "order": ", ".join(slots.order_ids),
            "amount": slots.amount and f"{slots.amount} {slots.currency or ''}".strip(),
            "address": slots.address,
            "ticket": slots.ticket_id,
        }
        intent = understood.intent if understood.confidence >= CONFIDENT else "unclear"
        fields |= {
            "intent": say(f"intent.{intent}"),
            "slots": "; ".join(f"{name} {value}" for name, value in details.items() if value),
            "sentiment": understood.sentiment.capitalize(),
        }
    fields |= {
        "priority": f"{ticket.priority.capitalize()} · {ticket.category}",
        "order": ticket.order or "",
        "tried": "\n".join(f"• {note}" for note in ticket.tried.values()),
        "fault": handover.fault or "",
    }
    return {say(f"label.{label}"): value for label, value in fields.items() if value}


def _decided(proposal: Proposal, say: Wording) -> str:
    if (act := proposal.decision) is None:
        return ""
    amount = proposal.lowered_to or proposal.assessment.amount
    return say(f"act.{act.verb}", name=_name(act, say), amount=amount)


def _buttons(
    verbs: list[str] | tuple[str, ...], item: str, version: int, say: Wording
) -> tuple[Button, ...]:
    return tuple(button(verb, say, item, version) for verb in verbs)


def button(verb: str, say: Wording, item: str = "", version: int = 0) -> Button:
    plain = Button(verb=verb, label=say(f"button.{verb}"), item=item, version=version)
    if verb in ("confirm", "approve", "take_over"):
        return plain.model_copy(update={"style": "primary"})
    return plain.model_copy(update={"style": "danger"}) if verb == "reject" else plain


def _who(person: Person, say: Wording) -> str:
    return f"{person.name} ({person.email or say('label.no_email')})"


def _name(act: Act | None, say: Wording) -> str:
    return act.by.name if act and act.by else say("label.bot")
