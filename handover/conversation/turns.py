"""Runs one turn through the conversation graph, and acts on its result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from baton.people import Person
from graph.conversation.graph import ConversationGraph, TurnResult
from graph.conversation.state import TurnContext
from graph.dialogue.values import Aside, Draft, Turn, Waiting
from graph.requests.registry import is_a_change
from graph.understanding import Understanding
from handover.approvals.proposals import Proposals
from handover.context import privacy
from handover.context.ticket_context import TicketContext
from handover.conversation import feedback, parking, replies, unserved
from handover.conversation.handing_over import TurnHandover
from handover.conversation.memory import start_afresh
from handover.conversation.snapshot import record_turn
from handover.model.events import MessageDeleted, MessageReceived
from handover.model.ticket import IN_WORDS, OFFER, Ticket
from handover.rules.form_input import ticket_named
from handover.rules.withdrawals import STOPPABLE
from handover.staff import confidential, resolution
from handover.staff.takeover import Takeover
from handover.views.status import StatusAnswers

MOST_PARKED = 10  # with more, staff take the conversation, so that none is dropped
PARTING = ("thanks", "goodbye", "ack")

WorkingSign = Callable[[MessageReceived], AbstractContextManager[None]]


@dataclass(frozen=True)
class TurnRunner:
    graph: ConversationGraph
    proposals: Proposals
    takeover: Takeover
    handing_over: TurnHandover
    status: StatusAnswers
    versions: Mapping[str, str]
    working_sign: WorkingSign | None = None

    async def ask_for_person(self, ctx: TicketContext, person: Person, text: str) -> None:
        meant = Understanding(intent="talk_to_human", confidence=1.0)
        await self.take_turn(ctx, person, text, meant)

    async def take_turn(
        self,
        ctx: TicketContext,
        person: Person,
        text: str,
        understanding: Understanding | None = None,
        *,
        aside: Aside | None = None,
    ) -> None:
        result = await self.run(ctx, person, text, understanding, aside=aside)
        await self.act_on(ctx, person, text, result)

    async def run(
        self,
        ctx: TicketContext,
        person: Person,
        text: str,
        understanding: Understanding | None,
        *,
        messages: Sequence[str] = (),
        from_staff: bool = False,
        aside: Aside | None = None,
    ) -> TurnResult:
        ticket = ctx.ticket
        turn = Turn(
            text=text,
            understanding=understanding,
            meanwhile=tuple(ticket.missed_by_graph),
            today=person.today(ctx.now, ctx.team.hours.tzinfo),
            waiting=tuple(_waiting(ticket, person)),
            offered=ticket.asked.get(person.id) == OFFER,
            has_unserved=person.id in ticket.unserved,
            with_staff=ticket.is_with_staff,
            aside=aside,
            direct=ticket.direct,
            ask_first=ctx.team.desk.ask_before_handover,
            from_staff=from_staff,
            handled_reasons=tuple(ticket.handled_reasons),
            tokens_spent=sum(ticket.tokens.values()),
        )
        ticket.missed_by_graph = []
        context = TurnContext(person, ticket.id, ctx.say)
        # Where the bot may well say nothing, it shows nothing either.
        sign = None if aside or ctx.team.desk.shadow else self.working_sign
        with sign(ctx.message) if sign and ctx.message else nullcontext():
            result = await self.graph.take_turn(ctx.fence, ctx.event_id, turn, context, ctx.trace)
        ticket.spend(result.tokens)
        ticket.language = result.language or ticket.language
        if topic := confidential.topic_in(ctx, result):
            is_shared = confidential.is_shared_already(ticket, person)
            if is_shared and ctx.message:
                raise confidential.NeedsOwnTicket(topic)
            if is_shared and person.id != ticket.customer.id:
                await self._take_out(ctx, confidential.move_out(ctx, person, topic, text, messages))
                return TurnResult(None, [], Draft(silent=True), None, None, None, [], result.tokens)
            await confidential.seal(ctx, topic, self.takeover)
        return result

    async def _take_out(self, ctx: TicketContext, gone: Sequence[str]) -> None:
        """Other staff may read this ticket, so here the messages count as deleted."""
        timeline = await self.takeover.store.timeline(ctx.ticket)
        ctx.changes.again += [MessageDeleted(id=f"{id}:moved", message=id) for id in gone]
        await start_afresh(ctx, self.graph, (e for e in timeline if e.message not in gone))

    def record_turn(
        self, ctx: TicketContext, text: str, result: TurnResult, messages: Sequence[str]
    ) -> None:
        record_turn(ctx, text, result, messages, self.versions)

    async def act_on(
        self,
        ctx: TicketContext,
        person: Person,
        text: str,
        result: TurnResult,
        messages: Sequence[str] = (),
    ) -> None:
        """`messages` are those that the text came from, where that is not the event in hand."""
        ticket, draft, understood = ctx.ticket, result.draft, result.understanding
        self.record_turn(ctx, text, result, messages)
        if draft.silent and not result.hand_over:
            return
        feedback.note_complaint(ctx, person, draft)
        ticket.asked.pop(person.id, None)
        ticket.forms.pop(person.id, None)
        ticket.topic = None
        if not ends_the_talk(understood):
            resolution.reopen(ctx)
        await self._take_back(ctx, person, result)
        reason = result.hand_over
        if draft.about_tickets and not reason:
            named = ticket_named(draft.about_tickets)
            standing = await self.status.draft(
                person, named, ticket, ctx.say, ctx.team.hours.tzinfo
            )
            if standing.miss and draft.about_tickets == "chased":
                draft, reason = draft.but(needs_person="unanswered"), "unanswered"
            elif draft.text or draft.proposal or draft.private:
                draft = standing.followed_by(draft)
            else:
                privacy.notify(ctx, person, standing)
                ctx.is_an_enquiry = ctx.is_new and not standing.miss
                return
        if reason:
            await self.handing_over.hand_over(
                ctx, person, text, replace(result, draft=draft, hand_over=reason)
            )
        else:
            unserved.note(ctx, person, result)
            if understood and _resolves(ctx, person, understood):
                resolution.resolve(ctx, "confirmed", person)
                resolution.farewell(ctx, draft.text, bot_voice=True)
                return
            await replies.send(ctx, self.proposals, person, text, result, draft)
        if any(request.missing for request in result.open_requests):
            ticket.asked.setdefault(person.id, IN_WORDS)
        if result.fault and result.fault.kind == "unavailable" and not reason:
            parking.park(ctx, person, result.parts, result.fault.retry_after)
        if len(ticket.parked) > MOST_PARKED and not ticket.handover:
            ctx.promise_a_person(ctx.say("handed_over.default", ticket=ticket.id))
            await self.takeover.hand_over(ctx, "budget", about=person)

    async def _take_back(self, ctx: TicketContext, person: Person, result: TurnResult) -> None:
        """An outage may have kept a correction from being read, so open confirmations lapse too."""
        draft = result.draft
        unread = result.parts if result.fault and result.fault.kind == "unavailable" else []
        may_correct = any(
            part.understanding.continues or is_a_change(part.understanding.intent)
            for part in unread
        )
        own = [each for each in ctx.ticket.open_proposals if each.customer.id == person.id]
        latest = {(each.kind, each.subject): each for each in own}
        for proposal in filter(None, map(latest.get, draft.withdraws)):
            await self.proposals.withdraw(ctx, proposal)
        for proposal in own:
            if proposal.stage == "confirming" and (
                may_correct or proposal.subject in draft.retracts
            ):
                await self.proposals.decide(ctx, proposal, "lapse")


def ends_the_talk(read: Understanding | None) -> bool:
    return read is not None and read.intent == "smalltalk" and read.courtesy in PARTING


def _resolves(ctx: TicketContext, person: Person, read: Understanding) -> bool:
    """Thanks or goodbye from the ticket's own customer, with nothing outstanding."""
    ticket = ctx.ticket
    is_free, is_theirs = ticket.has_nothing_outstanding, person.id == ticket.customer.id
    return ends_the_talk(read) and read.courtesy != "ack" and is_free and is_theirs


def _waiting(ticket: Ticket, person: Person) -> Iterator[Waiting]:
    for each in ticket.open_proposals:
        if each.customer.id == person.id and each.stage in STOPPABLE and each.is_known_to_customer:
            is_unconfirmed = each.stage == "confirming"
            yield Waiting(
                action=each.kind,
                subject=each.subject,
                name=each.asked_for,
                is_unconfirmed=is_unconfirmed,
            )
