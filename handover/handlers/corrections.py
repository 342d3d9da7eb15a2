"""Staff put the bot right: who the customer is, or what they meant. The bot goes on from there."""

from collections.abc import Sequence
from dataclasses import dataclass

from baton.people import Person
from baton.wording import clip
from graph.conversation.graph import ConversationGraph
from graph.understanding import Interpreter, Understanding
from handover.approvals.proposals import Proposals
from handover.context.ticket_context import TicketContext
from handover.conversation.shadow import ShadowMode
from handover.conversation.turns import TurnRunner
from handover.model.events import PersonChanged
from handover.model.messages import Content, Outgoing
from handover.model.ticket import Handover, ParkedRequest
from handover.rules.form_input import Correction
from handover.rules.grouping import Request
from handover.rules.requests import Line, open_lines, restate
from handover.rules.serving_again import in_line, later_requests, sort_out
from handover.rules.unread import unread_requests
from handover.rules.withdrawals import STOPPABLE
from handover.staff.takeover import Takeover
from handover.storage.people import linking
from handover.storage.store import TicketStore
from handover.views.cards import QUOTED, handover_name

OTHERS_TOLD = 50


@dataclass(frozen=True)
class StaffCorrections:
    turns: TurnRunner
    takeover: Takeover
    shadow: ShadowMode
    proposals: Proposals
    graph: ConversationGraph
    interpreter: Interpreter
    store: TicketStore

    async def link(
        self, ctx: TicketContext, by: Person, handover: Handover, address: str | None
    ) -> None:
        ticket, before = ctx.ticket, handover.customer
        customer = before.model_copy(update={"email": address, "linked": bool(address)})
        ctx.changes.writes.append(linking(customer, address))
        handover.customer = customer
        if ticket.customer.id == customer.id:
            ticket.customer = customer
        if before.email and not before.has_address(address):
            await self._undo_wrong_link(ctx, before)
            handover.draft = None  # it may tell of those orders
        key = "linked" if address else "unlinked"
        told = ctx.say(f"link.{key}", name=by.name, customer=customer.name, address=address)
        ctx.record("link", by, told)
        self.takeover.show_card(ctx)
        ctx.note(handover_name(handover), told)
        for other in await self.store.of_customer(customer, OTHERS_TOLD):
            if other.id != ticket.id and other.status != "resolved":
                linked = PersonChanged(id=f"{ctx.event_id}:{other.id}", person=customer.id)
                ctx.dispatch(other.conversation, linked)

    async def follow_link(self, ctx: TicketContext, person_id: str) -> None:
        """Staff may have changed it from another of that person's tickets."""
        ticket, handover = ctx.ticket, ctx.ticket.handover
        before = handover.customer if handover else ticket.customer
        if person_id not in (before.id, ticket.customer.id):
            return
        person = await ctx.people.person(person_id)
        if ticket.customer.id == person_id:
            before, ticket.customer = ticket.customer, person
        if handover and handover.customer.id == person_id:
            handover.customer = person
        if before.linked and not before.has_address(person.email):
            await self._undo_wrong_link(ctx, before)
            if handover:
                handover.draft = None

    async def hand_back(self, ctx: TicketContext, by: Person) -> None:
        await self._put_in_line(ctx, await self._unread(ctx))
        await self.takeover.hand_back(ctx, by)

    async def _unread(self, ctx: TicketContext) -> list[Request]:
        ticket = ctx.ticket
        served = {event.id for event in ticket.set_aside}
        served.update(*(proposal.messages for proposal in ticket.proposals.values()))
        timeline = await self.store.timeline(ticket)
        return await unread_requests(timeline, served, ticket.still_unread, self.interpreter)

    async def _put_in_line(self, ctx: TicketContext, requests: Sequence[Request]) -> None:
        ticket = ctx.ticket
        # Each is a turn's own input, so the graph must not also hear it as history.
        own = {line.text for request in requests for line in request.lines}
        ticket.missed_by_graph = [said for said in ticket.missed_by_graph if said.text not in own]
        ticket.still_unread = []
        ticket.parked += [
            ParkedRequest(
                customer=await ctx.people.person(request.author),
                text=clip(request.text, ctx.team.desk.longest(request.text)),
                understanding=request.lines[0].read,
                messages=request.messages,
                place=ticket.place,
                in_line=True,
                is_unread=True,
                since=ctx.now,
                check_at=ctx.now,
            )
            for request in requests
        ]

    async def try_again(self, ctx: TicketContext, by: Person, handover: Handover) -> None:
        ticket = ctx.ticket
        ctx.record("retry", by)
        if ticket.set_aside:
            ctx.changes.again += ticket.set_aside
            await self._put_in_line(ctx, await self._unread(ctx))
            await self.takeover.close(ctx, "hand_back", by)
            return
        lines = await self._lines(ctx, handover)
        if ticket.understanding and ticket.request:
            intent = ticket.understanding.intent
        else:
            later = later_requests(handover.customer.id, lines, ticket.request_id)
            intent = next((each.intent for each in later if each.lines[0].request), "question")
        await self._serve_again(ctx, by, handover, lines, intent, is_a_retry=True)

    async def correct(
        self, ctx: TicketContext, by: Person, handover: Handover, to: Correction
    ) -> None:
        ticket, lines = ctx.ticket, await self._lines(ctx, handover)
        intent = to.intent if to.intent != ticket.intent else None
        if to.category and to.category != ticket.category:
            ticket.category, ticket.category_is_staffs = to.category, True
        ticket.priority = to.priority or ticket.priority
        # It is exported as a case of misreading, so it quotes the message that was misread.
        text, message = ticket.request, ticket.request_id
        if not text:
            last = next((line for line in reversed(lines) if not line.is_filler), lines[-1])
            text, message = clip(last.text, QUOTED), last.message
        standing = {"category": ticket.category, "priority": ticket.priority}
        ctx.record("corrected", by, text, message, intent=intent, **standing)
        if intent and intent != "talk_to_human":
            self._tell_of_correction(ctx, by, handover, intent)
            await self._serve_again(ctx, by, handover, lines, intent)
            return
        if intent:
            slots = self.interpreter.read_slots(text)
            meant = Understanding(intent=intent, confidence=1.0, priority="low", slots=slots)
            ticket.understanding = meant
        await self.takeover.reroute(ctx, handover, by)

    def _tell_of_correction(
        self, ctx: TicketContext, by: Person, handover: Handover, intent: str
    ) -> None:
        say, owner = ctx.say.to_staff, ctx.ticket.owner
        text = say("handover.corrected", name=by.name, intent=say.intent(intent))
        told = (owner.id,) if owner and owner.id != by.id else ()
        ctx.send(Outgoing(content=Content(text=text, mentions=told), under=handover_name(handover)))

    async def _lines(self, ctx: TicketContext, handover: Handover) -> list[Line]:
        ticket, interpreter = ctx.ticket, self.interpreter
        timeline = await self.store.timeline(ticket)
        lines = await open_lines(ticket, timeline, handover.customer, interpreter)
        if not all(line.is_filler for line in lines):
            return lines
        text = ticket.request or handover.said
        return [Line(ticket.request_id, text, await interpreter.understand(text))]

    async def _serve_again(
        self,
        ctx: TicketContext,
        by: Person,
        handover: Handover,
        lines: list[Line],
        intent: str,
        *,
        is_a_retry: bool = False,
    ) -> None:
        """The request on the card is served now, and the others wait their turn."""
        turns, customer = self.turns, await ctx.people.person(handover.customer.id)
        found = sort_out(customer.id, lines, ctx.ticket.request_id, intent)
        first = restate(ctx.ticket, found.own, intent, self.interpreter)
        if ctx.team.desk.shadow:
            await self.shadow.draft(ctx, customer, first.text, first.understanding, first.messages)
            return
        # What kept the bot from the first request kept it from these too, whoever has replied.
        retried = [each for each in found.later if is_a_retry and each.lines[0].request]
        order = [entry.message or "" for entry in await self.store.timeline(ctx.ticket)]
        others = in_line(await self._unread(ctx), retried, found.claimed, order)
        await self._put_in_line(ctx, others)
        await self.takeover.close(ctx, "new_turn", by)
        result = await turns.run(
            ctx, customer, first.text, first.understanding, messages=first.messages, from_staff=True
        )
        await turns.act_on(ctx, customer, first.quote, result, first.messages)

    async def _undo_wrong_link(self, ctx: TicketContext, mistaken: Person) -> None:
        """What they asked for was about someone else's orders."""
        ticket = ctx.ticket
        for proposal in ticket.open_proposals:
            if proposal.customer.id == mistaken.id and proposal.stage in STOPPABLE:
                await self.proposals.decide(ctx, proposal, "withdraw")
        await self.graph.forget(ctx.fence)
        ticket.order = None
