"""Stores what a customer writes. A worker answers it, as it does any other message."""

from dataclasses import dataclass
from datetime import UTC, datetime

from fastapi import HTTPException

from bot.platforms.adapter import Services
from bot.platforms.api.idempotency import IdempotentRequest
from bot.platforms.api.people import CALLER, conversation_of, customer_id
from bot.platforms.api.reader import TicketReader
from bot.platforms.api.schemas import NewFeedback, NewRating, NewTicket
from handover.model.events import ButtonClicked, MessageReceived
from handover.model.verbs import ButtonVerb


@dataclass(frozen=True)
class TicketWriter:
    reader: TicketReader
    services: Services

    async def open(self, call: IdempotentRequest, new: NewTicket) -> str:
        redis, by = self.services.redis, customer_id(new.email)
        if (ticket_id := await call.earlier_ticket(redis)) is None:
            await self._check_limits(call, by, new.text)
            ticket_id = await call.claim(redis, await self.services.tickets.next_number())
        await self._store(call, ticket_id, by, new.text, opens=True)
        return ticket_id

    async def write(self, call: IdempotentRequest, ticket_id: str, text: str) -> None:
        record = await self.reader.find(ticket_id, "customer")
        by = record.ticket.customer.id if record.ticket else record.queued[0].by
        if await call.earlier_ticket(self.services.redis) is None:
            await self._check_limits(call, by, text)
            await call.claim(self.services.redis, ticket_id)
        await self._store(call, ticket_id, by, text, opens=False)

    async def rate(self, call: IdempotentRequest, ticket_id: str, new: NewRating) -> None:
        ticket = (await self.reader.find(ticket_id, "customer")).ticket
        is_repeat = await call.earlier_ticket(self.services.redis)
        if not (ticket and ticket.rating) or (ticket.rating.score and not is_repeat):
            raise HTTPException(409, f"{ticket_id} is not waiting for a rating.")
        await call.claim(self.services.redis, ticket_id)
        click = ButtonClicked(
            id=call.event_id,
            by=ticket.customer.id,
            place=CALLER,
            verb="rate",
            item=new.score,
            version=ticket.rating.number,
        )
        await self.services.inbox.add_to(ticket.conversation, click)

    async def mark(self, call: IdempotentRequest, ticket_id: str, new: NewFeedback) -> None:
        ticket = (await self.reader.find(ticket_id, "customer")).ticket
        is_repeat = await call.earlier_ticket(self.services.redis)
        answer = ticket.answers.get(new.message) if ticket else None
        if not (ticket and answer and (answer.can_be_marked or is_repeat)):
            raise HTTPException(409, "message: Give an id from the ticket's `asks_for_feedback`.")
        await call.claim(self.services.redis, ticket_id)
        click = ButtonClicked(
            id=call.event_id,
            by=ticket.customer.id,
            place=CALLER,
            verb=ButtonVerb.HELPFUL if new.helpful else ButtonVerb.NOT_HELPFUL,
            item=answer.id,
        )
        await self.services.inbox.add_to(ticket.conversation, click)

    async def _check_limits(self, call: IdempotentRequest, by: str, text: str) -> None:
        if len(text) > (longest := self.services.team.desk.longest(text)):
            raise HTTPException(413, f"A text may have {longest:,} characters at most. Shorten it.")
        if await self.services.rate.excess(by, call.event_id):
            cause = "This customer has sent too many messages. Send it again in a minute."
            raise HTTPException(429, cause, {"Retry-After": "60"})

    async def _store(
        self, call: IdempotentRequest, ticket_id: str, by: str, text: str, *, opens: bool
    ) -> None:
        message = MessageReceived(
            id=call.event_id,
            by=by,
            place=CALLER,
            text=text,
            sent_at=datetime.now(UTC),
            direct=True,
            ticket=ticket_id,
        )
        if not await self.services.inbox.add_to(conversation_of(ticket_id), message, creates=opens):
            raise HTTPException(404, f"{ticket_id} has just been removed. Open a new ticket.")
