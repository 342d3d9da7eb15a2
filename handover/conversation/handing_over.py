"""A turn that needs staff: it gets a card, or adds to the one that waits."""

from dataclasses import dataclass

from baton.people import Person
from baton.wording import Wording, clip
from graph.conversation.agents.monitor import is_sent_with_handover
from graph.conversation.graph import TurnResult
from graph.dialogue.values import Draft, HandoverReason
from handover.approvals.proposals import Proposals
from handover.context import privacy
from handover.context.ticket_context import TicketContext
from handover.conversation import feedback, replies
from handover.model.messages import Content, Outgoing
from handover.model.ticket import QUEUED, Handover
from handover.rules.requests import with_its_request
from handover.staff import ownership
from handover.staff.takeover import Takeover
from handover.views.cards import QUOTED, approval_name, handover_name
from handover.views.status import status_line


@dataclass(frozen=True)
class TurnHandover:
    takeover: Takeover
    proposals: Proposals

    async def hand_over(
        self, ctx: TicketContext, person: Person, text: str, result: TurnResult
    ) -> None:
        """What the bot could do for the rest of the message goes in the same reply."""
        ticket, reason, draft = ctx.ticket, result.hand_over or "fault", result.draft
        earlier, withheld = ticket.handover, None
        if not is_sent_with_handover(draft, reason):
            words = privacy.for_thread(ctx, draft)
            if words and not (draft.miss or draft.needs_person or draft.private or result.fault):
                withheld = f"{words}\n{draft.link.url}" if draft.link else words
            draft = Draft()
        elif draft.waits and ownership.may_assign_by_rule(ctx):  # a colleague will have it at once
            draft = Draft()
        for proposal in ticket.open_proposals:
            if proposal.is_escalated:
                ctx.note(approval_name(proposal), ctx.say("approval.written_since"))
        if earlier and ticket.is_with_staff:
            # Answers to a topic's questions have their own fields on the card.
            continues = bool(result.understanding and result.understanding.continues)
            if not (draft.details and continues):
                earlier.said = clip(with_its_request(ticket, text, continues=continues), QUOTED)
            notice = _add_to_card(ctx, earlier, reason, draft)
        else:
            notice = handover_notice(reason, draft, ticket.id, ctx.say)
            notice = ctx.say.together([notice, ctx.when_to_expect()])
        asks = draft.waits or draft.repeats_confirmation
        if not asks:
            public, private = privacy.divide(ctx, draft)
            if words := ctx.say.paragraphs([public.text, notice]):
                ctx.notify(
                    Content.of(draft.but(text=words), replies.form_button(ctx, person, draft))
                )
                feedback.note_answer(ctx, person, draft)
            privacy.send_privately(ctx, person, private)
        fault = result.objection or (result.fault.cause if result.fault else None)
        handover = await self.takeover.hand_over(
            ctx, reason, about=person, fault=fault or None, draft=withheld
        )
        if earlier and ticket.channel and ticket.channel != handover.channel:
            await self.takeover.reroute(ctx, handover, None)
        if notice and not asks:
            ticket.asked[person.id] = QUEUED
        if asks:
            asking = draft.but(text=ctx.say.paragraphs([notice, draft.text]))
            await replies.send(ctx, self.proposals, person, text, result, asking)


def handover_notice(reason: HandoverReason, draft: Draft, ticket_id: str, say: Wording) -> str:
    if reason == "not_offered" and (draft.text or draft.private or draft.proposal):
        return say("handed_over.in_part", ticket=ticket_id)
    has_apologised = reason == "angry" and draft.text
    is_worded = say.has(f"handed_over.{reason}") and not has_apologised
    return say(f"handed_over.{reason if is_worded else 'default'}", ticket=ticket_id)


def _add_to_card(
    ctx: TicketContext, handover: Handover, reason: HandoverReason, draft: Draft
) -> str:
    """Returns what the customer is told. A mere detail gets no reply, or every line would."""
    ticket, say = ctx.ticket, ctx.say
    is_a_request = reason in ("asked", "topic", "not_offered", "judgement")
    is_newly_urgent = reason == "urgent" and handover.reason != "urgent"
    if is_newly_urgent:
        handover.reason = reason
        alert = Content(text=say("handover.now_urgent", ticket=ticket.id))
        ctx.send(Outgoing(content=alert, under=handover_name(handover), loud=True))
    elif not (draft.text or draft.details or is_a_request):
        return ""
    handover.told_at = ctx.now
    if is_newly_urgent:
        return say("handed_over.urgent", ticket=ticket.id)
    return say.together([say("ticket.added"), status_line(ticket, say), ctx.when_to_expect()])
