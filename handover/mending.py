"""Staff put the bot right: who the customer is, or what they meant. The bot goes on from there."""

from dataclasses import dataclass

from baton.people import Person
from graph.conversation.graph import Release
from graph.understanding import Understanding
from handover.cards import handover_name
from handover.messages import Content, Outgoing
from handover.people import linking
from handover.shadow import Shadow
from handover.takeover import Takeover
from handover.ticket import Handover
from handover.turns import Turns
from handover.typed import Correction
from handover.withdrawals import STOPPABLE
from handover.work import Work


@dataclass(frozen=True)
class Mending:
    turns: Turns
    takeover: Takeover
    shadow: Shadow

    async def link(self, work: Work, by: Person, handover: Handover, address: str | None) -> None:
        ticket, before = work.ticket, handover.customer
        customer = before.model_copy(update={"email": address, "linked": bool(address)})
        work.changes.writes.append(linking(customer, address))
        handover.customer = customer
        if ticket.customer.id == customer.id:
            ticket.customer = customer
        if before.email and not before.has_address(address):
            await self._undo_wrong_link(work, before)
            handover.draft = None  # it may tell of those orders
        key = "linked" if address else "unlinked"
        told = work.say(f"link.{key}", name=by.name, customer=customer.name, address=address)
        work.record("link", by, told)
        self.takeover.show_card(work)
        work.note(handover_name(handover), told)

    async def try_again(self, work: Work, by: Person, handover: Handover) -> None:
        ticket = work.ticket
        work.record("retry", by)
        if ticket.set_aside or ticket.understanding is None:
            work.changes.again += ticket.set_aside
            await self.takeover.close(work, "hand_back", by)
        else:
            await self._go_on(work, by, handover, "retry", ticket.understanding)

    async def correct(self, work: Work, by: Person, handover: Handover, to: Correction) -> None:
        ticket, read = work.ticket, work.ticket.understanding
        text = ticket.request or handover.said
        intent = to.intent if to.intent != ticket.intent else None
        work.record(
            "corrected",
            by,
            text,
            ticket.request_id,
            intent=intent,
            category=to.category,
            priority=to.priority,
        )
        if to.category != ticket.category:
            ticket.category, ticket.category_is_staffs = to.category, True
        ticket.priority = to.priority
        if intent:
            meant = Understanding(intent=intent, confidence=1.0, priority="low")
            slots = (
                read.slots if read and ticket.request else self.turns.interpreter.read_slots(text)
            )
            ticket.understanding = meant = meant.model_copy(update={"slots": slots})
            if intent != "talk_to_human":
                self._tell_of_correction(work, by, handover, intent)
                await self._go_on(work, by, handover, "correct", meant)
                return
        await self.takeover.reroute(work, handover, by)

    def _tell_of_correction(self, work: Work, by: Person, handover: Handover, intent: str) -> None:
        say, owner = work.say.to_staff, work.ticket.owner
        text = say("handover.corrected", name=by.name, intent=say.intent(intent))
        told = (owner.id,) if owner and owner.id != by.id else ()
        work.send(
            Outgoing(content=Content(text=text, mentions=told), under=handover_name(handover))
        )

    async def _go_on(
        self, work: Work, by: Person, handover: Handover, how: Release, meant: Understanding
    ) -> None:
        text = work.ticket.request or handover.said
        customer = await work.ahead.people.person(handover.customer.id)
        if work.team.desk.shadow:
            await self.shadow.draft(work, customer, text, meant)
        else:
            await self.takeover.close(work, how, by)
            await self.turns.take_turn(work, customer, text, meant)

    async def _undo_wrong_link(self, work: Work, mistaken: Person) -> None:
        """What they asked for was about someone else's orders."""
        ticket = work.ticket
        for proposal in ticket.open_proposals:
            if proposal.customer.id == mistaken.id and proposal.stage in STOPPABLE:
                await self.takeover.proposals.decide(work, proposal, "withdraw")
        await self.takeover.graph.forget(work.fence)
        ticket.order = None
