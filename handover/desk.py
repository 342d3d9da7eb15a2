"""The desk, where the business rules begin: it takes one event, and returns all that it changes.

It opens the ticket, passes the event to its handler, and then updates deadlines, queue and timer.
"""

from dataclasses import dataclass

import structlog
from redis.exceptions import RedisError

from baton.clock import Clock
from baton.errors import FenceLost
from baton.wording import Wording
from graph.thread import NodeTrace
from handover.approvals import interrupted
from handover.approvals.notifier import show_approval_card
from handover.approvals.proposals import Proposals
from handover.context.lookahead import Lookahead
from handover.context.ticket_context import Changes, Dispatch, TicketContext
from handover.conversation import parking
from handover.conversation.memory import start_afresh
from handover.handlers.answer_upkeep import AnswerUpkeep
from handover.handlers.buttons import ButtonRouter
from handover.handlers.corrections import StaffCorrections
from handover.handlers.issue_commands import IssueCommands
from handover.handlers.messages import MessageRouter
from handover.handlers.opening import Opening
from handover.handlers.operator_commands import OperatorCommands
from handover.handlers.raised_tickets import RaisedTickets
from handover.handlers.related_tickets import RelatedTickets
from handover.handlers.revisions import RevisionHandler
from handover.handlers.timers import TimerHandler
from handover.model.events import (
    Announcement,
    ButtonClicked,
    CardDeleted,
    DeliveryFailed,
    Event,
    FileCopyFailed,
    IssueChanged,
    MergedMessageRevised,
    MessageDeleted,
    MessageEdited,
    MessageReceived,
    OperatorCommand,
    OutageChanged,
    PersonChanged,
    StaffMessage,
    ThreadOpened,
    Tick,
    TicketMerged,
    TicketRaised,
    TicketSplit,
)
from handover.model.messages import Content, Outgoing
from handover.model.options import TeamOptions
from handover.model.refusal import NotAllowed
from handover.model.ticket import Ticket
from handover.model.verbs import UPKEEP_VERBS
from handover.rules.schedule import next_due
from handover.staff import confidential, deadlines, live_cards, relay
from handover.staff.card_facts import CardFacts
from handover.staff.follow_up import follow_escalations, follow_people
from handover.staff.saving import AnswerSaving
from handover.staff.takeover import Takeover
from handover.storage import early_replies, indexes, queue, waits, webhooks
from handover.storage.figures import counting
from handover.storage.people import People
from handover.storage.store import TicketStore
from handover.views.alerts import outage_notice
from handover.views.cards import handover_name
from handover.views.webhook_events import events_of
from tools.fence import Command, Fence

log = structlog.get_logger()

SET_ASIDE_KEPT = 20


@dataclass(frozen=True)
class Desk:
    messages: MessageRouter
    revisions: RevisionHandler
    buttons: ButtonRouter
    commands: OperatorCommands
    timers: TimerHandler
    opening: Opening
    raised: RaisedTickets
    related: RelatedTickets
    issues: IssueCommands
    facts: CardFacts
    corrections: StaffCorrections
    proposals: Proposals
    takeover: Takeover
    saving: AnswerSaving
    upkeep: AnswerUpkeep
    store: TicketStore
    people: People
    team: TeamOptions
    clock: Clock
    say: Wording

    async def handle(
        self, event: Event, fence: Fence, ahead: Lookahead, trace: NodeTrace
    ) -> Changes:
        if isinstance(event, OutageChanged):
            return Changes(None, outgoing=[outage_notice(event.report, self.say)])
        if isinstance(event, Announcement):
            said = Outgoing(
                content=event.content, to=event.to, only_for=event.only_for, secret=True
            )
            return Changes(None, outgoing=[said])
        if isinstance(event, ButtonClicked) and event.verb in UPKEEP_VERBS:
            return await self.upkeep.handle(event)
        ctx = await self._open(event, fence, ahead, trace)
        if ctx is None:
            return self._without_ticket(event, fence.conversation)
        try:
            await self._dispatch(ctx, event)
        except confidential.NeedsOwnTicket as need:
            return await self._begin_elsewhere(ctx, need.topic)
        if ctx.is_an_enquiry and ctx.message and not (ctx.message.ticket or ctx.changes.again):
            return await self._leave_unopened(ctx)
        await follow_people(ctx, event)
        await follow_escalations(ctx, self.takeover)
        await self.saving.follow(ctx)
        await self.facts.follow(ctx)
        parking.go_on_with_unread(ctx)
        return self._close(ctx)

    async def _dispatch(self, ctx: TicketContext, event: Event) -> None:
        conversation = ctx.ticket.conversation
        if (
            ctx.is_new
            and isinstance(event, MessageReceived)
            and (event.starts_thread or not event.to_bot)
        ):
            # Staff's replies may have arrived before this message, and were kept until it came.
            for reply in await early_replies.kept(ctx.fence.redis, conversation):
                ctx.changes.again.append(reply)
                ctx.changes.writes.append(early_replies.dropping(conversation, reply.id))
        if ctx.ticket.set_aside and not _is_a_retry(event):
            await self._finish_decisions(ctx)
        match event:
            case MessageReceived(posted_by=str(how)):
                await self.raised.from_post(ctx, event, how)
            case MessageReceived() | StaffMessage() | ButtonClicked() | TicketRaised():
                await self._from_a_person(ctx, event)
            case OperatorCommand():
                await self.commands.handle(ctx, event)
            case Tick():
                await self.timers.tick(ctx, event)
            case MessageEdited():
                await self.revisions.edited(ctx, event)
            case MessageDeleted():
                await self.revisions.deleted(ctx, event)
            case _:
                await self._from_elsewhere(ctx, event)

    async def _from_elsewhere(self, ctx: TicketContext, event: Event) -> None:
        """News from the outbox, from a platform or from another ticket."""
        match event:
            case FileCopyFailed():
                relay.tell_of_lost_file(ctx, event)
            case CardDeleted():
                await self.takeover.show_card_again(ctx)
                for proposal in ctx.ticket.open_proposals:
                    show_approval_card(ctx, proposal)
            case DeliveryFailed():
                await self._undelivered(ctx, event.cause)
            case PersonChanged():
                await self.corrections.follow_link(ctx, event.person)
            case TicketMerged():
                await self.related.take_in(ctx, event)
            case MergedMessageRevised():
                await self.revisions.follow_merged(ctx, event)
            case TicketSplit():
                await self.related.begin(ctx, event)
            case IssueChanged():
                await self.issues.changed(ctx, event)
            case ThreadOpened():
                ctx.ticket.place = event.place

    async def _begin_elsewhere(self, spoilt: TicketContext, topic: str) -> Changes:
        """The ticket is read again, so that it keeps nothing of the confidential message."""
        message, fence = spoilt.message, spoilt.fence
        assert message is not None
        changes = Changes(None)
        if not spoilt.is_new and (
            ctx := await self._open(message, fence, spoilt.ahead, spoilt.trace)
        ):
            await start_afresh(ctx, self.takeover.graph, await self.store.timeline(ctx.ticket))
            changes = self._close(ctx)
        own = message.model_copy(update={"topic": topic})
        changes.elsewhere.append(Dispatch(spoilt.action_id, own))
        return changes

    async def _leave_unopened(self, ctx: TicketContext) -> Changes:
        """Asking how one's tickets stand is no new ticket."""
        await self.takeover.graph.forget(ctx.fence)
        writes: list[Command] = [("HDEL", ctx.fence.key, "ticket")]
        for turn in (entry for entry in ctx.changes.entries if entry.kind == "turn"):
            writes += counting(ctx.ticket, turn)
        return Changes(None, outgoing=ctx.changes.outgoing, writes=writes)

    async def set_aside(
        self, event: Event, cause: str, fence: Fence, ahead: Lookahead, trace: NodeTrace
    ) -> Changes:
        """Hand staff an event that keeps failing. Their card can try it again."""
        if (ctx := await self._open(event, fence, ahead, trace)) is None:
            raise LookupError("the event has no ticket")
        ticket = ctx.ticket
        if isinstance(event, MessageReceived):
            author = await ctx.people.person(event.by)
            as_staff = author.speaks_for_team and author.id != ticket.customer.id
            relay.take_in(ctx, "staff" if as_staff else "customer", author, event)
        # A tick comes again by itself, and a failed retry leaves its events set aside already.
        if not isinstance(event, Tick) and not (ticket.set_aside and _is_a_retry(event)):
            ticket.set_aside = [*ticket.set_aside, event][-SET_ASIDE_KEPT:]
        ctx.record("set_aside", text=cause, event=event.id)
        if ticket.handover is None:
            ctx.promise_a_person(ctx.say("handed_over.fault", ticket=ticket.id))
        await self.takeover.hand_over(ctx, "set_aside", fault=cause)
        return self._close(ctx)

    async def _finish_decisions(self, ctx: TicketContext) -> None:
        ticket = ctx.ticket
        for decision, proposal in list(interrupted.decisions(ticket)):
            try:
                is_finished = await interrupted.finish(ctx, self.proposals, decision, proposal)
            except (FenceLost, RedisError):
                raise
            except Exception:  # it must not take the event in hand down with it
                log.exception("a decision that was set aside still fails")
                continue
            if is_finished or ticket.handover is None:
                ticket.set_aside.remove(decision)
                self.takeover.show_card(ctx)

    async def _open(
        self, event: Event, fence: Fence, ahead: Lookahead, trace: NodeTrace
    ) -> TicketContext | None:
        now = self.clock.now()
        ticket = await self.store.of_conversation(fence.conversation)
        is_new = ticket is None
        if (ticket := ticket or await self.opening.ticket_for(event, fence, now)) is None:
            return None
        structlog.contextvars.bind_contextvars(ticket=ticket.id)
        changes = Changes(
            ticket, None if is_new else ticket.status, tokens_before={**ticket.tokens}
        )
        lists = queue.lists_of(ticket), waits.may_be_listed(ticket), indexes.holding(ticket)
        self._place(ticket, event)
        ctx = TicketContext(
            ticket,
            event.id,
            now,
            fence,
            self.say,
            self.team,
            self.people.on(ticket),
            ahead,
            trace,
            changes,
            is_new,
            *lists,
        )
        ticket.set_aside = [kept for kept in ticket.set_aside if kept.id != event.id]
        if is_new:
            channel, account = ticket.support_channel, ticket.account
            ctx.record(
                "opened",
                ticket.customer,
                channel=channel.id or None,
                channel_name=channel.name or None,
                account=account and account.id,
                account_name=account and account.name,
            )
        return ctx

    def _place(self, ticket: Ticket, event: Event) -> None:
        """Its channel may have been renamed or shared since, and baton.toml changed."""
        if isinstance(event, MessageReceived) and event.channel.name:
            ticket.support_channel = event.channel
        if not (ticket.direct or ticket.support_channel.id):
            known = {"id": ticket.place.channel}
            ticket.support_channel = ticket.support_channel.model_copy(update=known)
        ticket.account = self.team.account_index.of(ticket.support_channel, ticket.customer)
        ticket.customer = ticket.meets(ticket.customer)

    def _close(self, ctx: TicketContext) -> Changes:
        relay.pass_files_to_staff(ctx)
        deadlines.update(ctx)
        live_cards.redraw(ctx)
        confidential.keep_private(ctx)
        left = set(ctx.indexed_in) - set(indexes.holding(ctx.ticket))
        ctx.changes.writes += indexes.unindexing(ctx.ticket.id, left)
        ctx.changes.writes += queue.listing(ctx.ticket, ctx.was_on)
        ctx.changes.writes += waits.listing(ctx.ticket, ctx.waited_on, ctx.now)
        if self.team.sends_webhooks:
            events = events_of(ctx.ticket, ctx.changes.entries, with_text=self.team.webhooks.text)
            ctx.changes.writes += webhooks.queueing(ctx.ticket, events, ctx.action_id, ctx.now)
        ctx.changes.due = next_due(ctx.ticket, self.team, ctx.now, packed=ctx.changes.packed)
        return ctx.changes

    def _without_ticket(self, event: Event, conversation: str) -> Changes:
        changes = Changes(None, erase=isinstance(event, Tick))
        if isinstance(event, MessageReceived) and event.over_limit == 1:
            refusal = Content(text=self.say("refusal.too_fast"))
            changes.outgoing.append(Outgoing(content=refusal, to=event.place, only_for=event.by))
        elif isinstance(event, MessageReceived) and not (event.starts_thread or event.over_limit):
            changes.writes += early_replies.keeping(conversation, event)
        elif isinstance(event, MessageDeleted):
            changes.writes.append(early_replies.dropping(conversation, event.message))
        elif isinstance(event, ButtonClicked | TicketRaised):
            key = "old_button" if isinstance(event, ButtonClicked) else "staff_only"
            refusal = Content(text=self.say(f"refusal.{key}"))
            changes.outgoing.append(Outgoing(content=refusal, to=event.place, only_for=event.by))
        return changes

    async def _from_a_person(
        self,
        ctx: TicketContext,
        event: MessageReceived | StaffMessage | ButtonClicked | TicketRaised,
    ) -> None:
        ticket = ctx.ticket
        # Anyone but the customer may be about to act as staff, so no cached answer will do.
        person = await ctx.people.person(event.by, fresh=event.by != ticket.customer.id)
        if person.is_bot:
            return
        ctx.actor = person
        ctx.note_activity()
        if ticket.handover and ticket.owner and ticket.owner.id == person.id:
            ticket.handover.attended_at = ctx.now
        if person.id == ticket.customer.id:
            ticket.customer = person
        try:
            match event:
                case MessageReceived():
                    ctx.message = event
                    await self.messages.from_conversation(ctx, event, person)
                case StaffMessage():
                    await self.messages.under_card(ctx, event, person)
                case ButtonClicked():
                    await self.buttons.handle(ctx, event, person)
                case TicketRaised():
                    await self.raised.by_staff(ctx, event, person)
        except NotAllowed as refusal:
            ctx.record("refused", person, str(refusal), refused=event.id)
            ctx.tell_privately(person, event.place, str(refusal))

    async def _undelivered(self, ctx: TicketContext, cause: str) -> None:
        fault = self.say("handover.undelivered", cause=cause)
        if handover := ctx.ticket.handover:
            ctx.note(handover_name(handover), fault)
        await self.takeover.hand_over(ctx, "undelivered", fault=fault)


def _is_a_retry(event: Event) -> bool:
    return isinstance(event, ButtonClicked | OperatorCommand) and event.verb == "retry"
