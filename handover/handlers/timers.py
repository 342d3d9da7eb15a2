"""What happens when something on a ticket falls due."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from handover.approvals.notifier import show_approval_card
from handover.approvals.proposals import Proposals
from handover.context.ticket_context import TicketContext
from handover.conversation.packing import pack_ticket
from handover.conversation.turns import TurnRunner
from handover.handlers.issue_commands import IssueCommands
from handover.model.events import Tick
from handover.model.messages import Content, Outgoing
from handover.model.ticket import ParkedRequest, Proposal, Unserved
from handover.model.verbs import ButtonVerb
from handover.rules import schedule
from handover.rules.schedule import after_pause, next_check
from handover.rules.withdrawals import STOPPABLE
from handover.staff import deadlines, ownership, resolution
from handover.staff.takeover import Takeover
from handover.views.cards import approval_name, button, handover_name

# A turn that fails this often while the shop works for others has a fault of its own.
TRIES_ALONE = 3


@dataclass(frozen=True)
class TimerHandler:
    turns: TurnRunner
    proposals: Proposals
    takeover: Takeover
    issues: IssueCommands

    async def tick(self, ctx: TicketContext, tick: Tick) -> None:
        """Do one thing. Anything else that is due gets a tick of its own."""
        ticket, team, handover = ctx.ticket, ctx.team, ctx.ticket.handover
        if tick.outage_ended:
            waiting: list[Proposal | ParkedRequest] = [*ticket.held_up_proposals, *ticket.parked]
            for each in waiting:
                each.check_at = ctx.now

        def is_due(at: datetime | None) -> bool:
            return at is not None and at <= ctx.now

        # A tick that is dealt with late must not overtake an answer that came in time. The commit
        # of what is queued sets the timer again.
        may_be_answered = await ctx.ahead.has_more_than_ticks()
        deadlines.update(ctx)  # the hours or the deadlines may have changed since they were set
        alarms = (d for d in ticket.deadlines.values() if is_due(schedule.alarm_at(d)))
        if tick.goes_first and (parked := ticket.next_parked):
            await self._try_again(ctx, parked)
        elif proposal := next((p for p in ticket.open_proposals if is_due(p.check_at)), None):
            await self._chase(ctx, proposal, may_be_answered)
        elif watched := next((p for p in ticket.watched_proposals if is_due(p.check_at)), None):
            await self._watch(ctx, watched)
        elif (parked := ticket.next_parked) and is_due(parked.check_at):
            await self._try_again(ctx, parked)
        elif is_due(schedule.filing_at(ticket, team)):
            await self.issues.go_on(ctx)
        elif may_be_answered:
            return
        elif unserved := next((u for u in ticket.unserved.values() if is_due(u.due)), None):
            await self._queue(ctx, unserved)
        elif deadline := next(alarms, None):
            deadlines.sound_alarm(ctx, deadline)
        elif handover and is_due(schedule.owner_quiet_at(ticket, team)):
            ownership.release(ctx, handover, None)
        elif handover and is_due(schedule.remind_at(ticket, team)):
            self.takeover.remind(ctx, handover)
        elif is_due(schedule.nudge_at(ticket, team)):
            self._nudge(ctx)
        elif is_due(schedule.close_at(ticket, team)) and ticket.unserved:
            await self._queue(ctx, next(iter(ticket.unserved.values())))
        elif is_due(schedule.close_at(ticket, team)):
            await self.takeover.close(ctx, "resolve")
            self._close_nudge(ctx)
            resolution.resolve(ctx, "left", None)
        elif is_due(schedule.erase_at(ticket, ctx.team.desk)):
            ctx.changes.erase = True
        elif ticket.status == "resolved":
            await pack_ticket(ctx, self.takeover.store, self.takeover.graph, self.proposals.graph)

    async def _queue(self, ctx: TicketContext, unserved: Unserved) -> None:
        """The customer has not answered the bot's question, which is no ending for a request."""
        del ctx.ticket.unserved[unserved.customer.id]
        if ctx.ticket.handover is None:
            ctx.promise_a_person(ctx.say("handed_over.no_reply", ticket=ctx.ticket.id))
        await self.takeover.hand_over(ctx, unserved.reason, about=unserved.customer)

    def _nudge(self, ctx: TicketContext) -> None:
        ticket, say = ctx.ticket, ctx.say
        ticket.nudged_at = ctx.now
        closes = ctx.team.hours.local(ctx.now + timedelta(hours=ctx.team.desk.close_hours))
        verbs = (
            [ButtonVerb.SOLVED]
            if ticket.handover
            else [ButtonVerb.SOLVED, ButtonVerb.TALK_TO_HUMAN]
        )
        text = say("idle.nudge", ticket=ticket.id, date=closes.date())
        nudge = Content(text=text, buttons=tuple(button(verb, say) for verb in verbs))
        ctx.to_customer(Outgoing(content=nudge, name=_nudge_name(ctx.now)))
        if ticket.handover:
            told = say.to_staff("handover.nudged", name=ticket.customer.name, date=closes.date())
            ctx.note(handover_name(ticket.handover), told)

    def _close_nudge(self, ctx: TicketContext) -> None:
        """In place, since someone who has left needs no second alert."""
        if nudged_at := ctx.ticket.nudged_at:
            closed = Content(text=ctx.say("idle.closed", ticket=ctx.ticket.id))
            name, place = _nudge_name(nudged_at), ctx.ticket.place
            ctx.send(Outgoing(content=closed, to=place, name=name, replace_only=True))

    async def _chase(self, ctx: TicketContext, proposal: Proposal, may_be_answered: bool) -> None:
        stage = proposal.stage
        end = proposal.since + ctx.team.desk.lifetime(stage)
        # Staff are always reminded before an approval expires, even after a long stop.
        expires_at = end if stage in ("confirming", "delayed") else proposal.expires_at
        has_expired = expires_at is not None and expires_at <= ctx.now
        if may_be_answered and (has_expired or stage == "confirming"):
            return
        if has_expired:
            await self.proposals.decide(ctx, proposal, "expire")
        elif stage in STOPPABLE and await ctx.people.has_lost_link(proposal.customer):
            await self.proposals.decide(ctx, proposal, "withdraw")
        elif stage == "confirming":
            proposal.check_at = proposal.expires_at = end
            reminder = Content(text=ctx.say("confirm.reminder", request=proposal.asked_for))
            ctx.to_customer(Outgoing(content=reminder, to=proposal.place, bot_voice=True))
        else:
            await self.proposals.decide(ctx, proposal, "check")
            self._remind_staff(ctx, proposal)

    async def _watch(self, ctx: TicketContext, proposal: Proposal) -> None:
        await self.proposals.decide(ctx, proposal, "check")
        if proposal.progress.failed_late and (receipt := proposal.progress.receipt):
            # Sent the same way it would probably fail again, so it needs a person.
            say, request = ctx.say.to_staff, proposal.assessment.label
            fault = say("late.fault", request=request, receipt=receipt.id)
            await self.takeover.hand_over(ctx, "failed_late", about=proposal.customer, fault=fault)

    def _remind_staff(self, ctx: TicketContext, proposal: Proposal) -> None:
        half = ctx.team.desk.lifetime("approving") / 2
        if proposal.stage != "approving" or proposal.expires_at or ctx.now < proposal.since + half:
            return
        proposal.expires_at = ctx.now + half
        proposal.check_at = next_check(proposal, ctx.now, ctx.team.desk)
        show_approval_card(ctx, proposal)
        ctx.note(approval_name(proposal), ctx.say("approval.reminder", date=proposal.expires_at))

    async def _try_again(self, ctx: TicketContext, parked: ParkedRequest) -> None:
        with ctx.at(parked.place):
            await self._serve(ctx, parked)

    async def _serve(self, ctx: TicketContext, parked: ParkedRequest) -> None:
        ticket = ctx.ticket
        if ctx.team.desk.shadow:  # it was switched on meanwhile
            await self.takeover.hand_over(ctx, "shadow", about=parked.customer)
            ticket.parked = []
            return
        if parked.customer.linked:  # staff may have corrected the link meanwhile
            parked.customer = await ctx.people.person(parked.customer.id)
        meant = None if parked.is_unread else parked.understanding
        result = await self.turns.run(
            ctx, parked.customer, parked.text, meant, messages=parked.messages
        )
        fault = result.fault
        if fault is None or fault.kind != "unavailable" or result.hand_over or parked.in_line:
            ticket.parked.remove(parked)
            ctx.note_activity()
            handover = ticket.handover
            if handover and handover.reason == "outage" and not handover.needs_reply:
                await self.takeover.close(ctx, "hand_back")
            await self.turns.act_on(ctx, parked.customer, parked.text, result, parked.messages)
            return
        parked.checks += 1
        parked.tries_alone = 0 if fault.outage else parked.tries_alone + 1
        parked.check_at = after_pause(ctx.now, parked.since, parked.checks, fault.retry_after)
        waited_too_long = ctx.now - parked.since > ctx.team.desk.patience
        if not parked.on_card and (waited_too_long or parked.tries_alone >= TRIES_ALONE):
            parked.on_card = True
            if ticket.handover is None:
                ctx.promise_a_person(ctx.say("handed_over.outage", ticket=ticket.id))
                await self.takeover.hand_over(
                    ctx, "outage", about=parked.customer, fault=fault.cause
                )


def _nudge_name(at: datetime) -> str:
    return f"nudge:{at.timestamp():.0f}"
