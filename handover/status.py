"""Answers "where does my ticket stand?": its status, who has it and what it waits for."""

import re
from dataclasses import dataclass

from baton.people import Person
from baton.wording import TEAM, Wording, clip, speaking
from handover.store import TicketStore
from handover.ticket import Ticket

LISTED = 8


def ticket_named(typed: str) -> str | None:
    named = re.fullmatch(r"[#\s]*(?:T[-\s]?)?([0-9]{1,12})[\s.?]*", typed, re.IGNORECASE)
    return f"T-{named[1]}" if named else None


@dataclass(frozen=True)
class StatusAnswers:
    store: TicketStore
    say: Wording

    async def to_command(self, person: Person, argument: str) -> str:
        own = await self.store.of_customer(person.id, LISTED)
        with speaking(own[0].language if own else TEAM):
            return await self._named(person, argument) if argument.strip() else self._listing(own)

    async def _named(self, person: Person, argument: str) -> str:
        named = ticket_named(argument)
        return await self._one(named, person) if named else self.say("ticket.usage")

    async def in_words(self, person: Person, named: str | None, current: Ticket) -> str:
        """In a thread that others can read, so even staff are told only of their own."""
        if named == current.id:
            return self.line(current)
        if named:
            return await self._one(named, person)
        if current.handover or current.open_proposals or current.parked:
            return self.line(current)
        own = await self.store.of_customer(person.id, LISTED)
        others = [ticket for ticket in own if ticket.id != current.id]
        return self._listing(others or [current])

    def line(self, ticket: Ticket) -> str:
        say, status = self.say, ticket.status
        holder = ticket.owner.name if ticket.owner else ""
        sentences = [say(f"ticket.{status}", ticket=ticket.id, name=holder)]
        sentences += [
            say(f"ticket.waits_{proposal.stage}", request=clip(proposal.asked_for, 120))
            for proposal in ticket.open_proposals[-2:]
            if proposal.is_known_to_customer
        ]
        if any(not parked.in_line for parked in ticket.parked):
            sentences.append(say("ticket.waits_delayed"))
        if len(sentences) == 1 and status in ("open", "waiting_customer"):
            sentences.append(say(f"ticket.waits_{status}"))
        return say.together(sentences)

    async def _one(self, ticket_id: str, person: Person) -> str:
        ticket = await self.store.get(ticket_id)
        if ticket and (person.id == ticket.customer.id or person.id in ticket.others):
            return self.line(ticket)
        return self.say("ticket.not_found", ticket=ticket_id)

    def _listing(self, tickets: list[Ticket]) -> str:
        if len(tickets) < 2:
            return self.line(tickets[0]) if tickets else self.say("ticket.none")
        tickets = sorted(tickets, key=lambda ticket: ticket.status == "resolved")
        return "\n".join([self.say("ticket.yours"), *(f"• {self.line(t)}" for t in tickets)])
