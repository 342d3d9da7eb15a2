"""The buttons of a handover card, and of the queue."""

from dataclasses import dataclass

from baton.people import Person
from handover.approvals.proposals import Proposals
from handover.context.ticket_context import TicketContext
from handover.handlers.corrections import StaffCorrections
from handover.handlers.issue_commands import IssueCommands
from handover.handlers.related_tickets import RelatedTickets
from handover.handlers.staff_requests import StaffRequests
from handover.model.events import ButtonClicked
from handover.model.refusal import NotAllowed
from handover.model.ticket import Handover
from handover.model.verbs import REPLY_VERBS, ButtonVerb
from handover.rules.form_input import read_address, read_correction
from handover.rules.permissions import check_handler, check_picker
from handover.staff import ownership
from handover.staff.takeover import Takeover
from handover.views.cards import handover_name


@dataclass(frozen=True)
class HandoverButtons:
    takeover: Takeover
    proposals: Proposals
    corrections: StaffCorrections
    requests: StaffRequests
    related: RelatedTickets
    issues: IssueCommands

    async def pick_up(self, ctx: TicketContext, click: ButtonClicked, person: Person) -> None:
        """Take over from a list, where the ticket may have no card yet."""
        check_picker(ctx.ticket, click, person, ctx.say.to_staff)
        await self.takeover.claim(ctx, person)
        ctx.tell_privately(person, click.place, ctx.say("queue.picked_up", ticket=ctx.ticket.id))

    async def handle(self, ctx: TicketContext, click: ButtonClicked, person: Person) -> None:
        takeover, say = self.takeover, ctx.say.to_staff
        if click.verb == ButtonVerb.RELATED:  # an approval card has it too
            await self.related.show(ctx, person)
            return
        handover = check_handler(ctx.ticket, click, person, ctx.team, say)
        match click.verb:
            case ButtonVerb.TAKE_OVER:
                await takeover.claim(ctx, person)
            case verb if verb in REPLY_VERBS:
                await takeover.send(ctx, person, click.typed)
            case ButtonVerb.SEND_DRAFT:
                await takeover.send(ctx, person, _draft_shown(ctx, handover, click))
            case ButtonVerb.DISCARD:
                _draft_shown(ctx, handover, click)
                takeover.settle_draft(ctx, handover, person, "discarded")
            case ButtonVerb.HAND_BACK:
                await self.corrections.hand_back(ctx, person)
            case ButtonVerb.RESOLVE:
                await takeover.resolve(ctx, person)
            case ButtonVerb.ASSIGN:
                await self._assign(ctx, handover, click, person)
            case ButtonVerb.RELEASE:
                ownership.release(ctx, handover, person)
            case ButtonVerb.RETRY:
                await self.corrections.try_again(ctx, person, handover)
            case ButtonVerb.LINK:
                await self.corrections.link(ctx, person, handover, read_address(click, say))
            case ButtonVerb.CORRECT:
                await self.corrections.correct(
                    ctx, person, handover, read_correction(click, ctx.team, say)
                )
            case ButtonVerb.REFUND:
                await self.requests.refund(ctx, handover, click, person)
            case ButtonVerb.RUN | ButtonVerb.RUN_WITH:
                await self.requests.run(ctx, handover, click, person)
            case ButtonVerb.FILE_ISSUE | ButtonVerb.LINK_ISSUE:
                await self.issues.pressed(ctx, click, person)
            case ButtonVerb.MERGE:
                await self.related.merge(ctx, handover, click, person)
            case ButtonVerb.SPLIT:
                await self.related.split(ctx, handover, click, person)

    async def _assign(
        self, ctx: TicketContext, handover: Handover, click: ButtonClicked, by: Person
    ) -> None:
        people, say = ctx.people, ctx.say.to_staff
        assignee = await people.person(click.typed, fresh=True)
        may_read = assignee.is_staff and ctx.ticket.is_open_to(assignee)
        if not may_read or assignee.is_same(ctx.ticket.customer):
            raise NotAllowed(say("refusal.cannot_assign", name=assignee.name))
        ownership.assign(ctx, handover, assignee, by)
        await self.proposals.lapse_confirmations(ctx)
        if await people.is_away(assignee):
            ctx.note(handover_name(handover), say("handover.is_away", name=assignee.name))


def _draft_shown(ctx: TicketContext, handover: Handover, click: ButtonClicked) -> str:
    if handover.draft is None:
        raise NotAllowed(ctx.say("refusal.draft_sent"))
    if click.version != handover.drafts:
        raise NotAllowed(ctx.say("refusal.newer_draft"))
    return handover.draft
