"""Waits for a worker to handle a stored click, so that the caller learns how it went."""

import asyncio

from fastapi import HTTPException

from bot.platforms.adapter import Services
from handover.model.ticket import Ticket

WAIT_SECONDS = 8
POLL_SECONDS = 0.03
ENTRIES_SEARCHED = 200


async def is_handled(services: Services, conversation: str, event_id: str) -> bool:
    """Wait a little for a worker to finish the event."""
    try:
        async with asyncio.timeout(WAIT_SECONDS):
            while event_id in [e.id for e in await services.inbox.queued(conversation)]:
                if services.process_state.stopping.is_set():
                    return False
                await asyncio.sleep(POLL_SECONDS)
    except TimeoutError:
        return False
    return True


async def took_effect(services: Services, ticket: Ticket, event_id: str) -> bool:
    if not await is_handled(services, ticket.conversation, event_id):
        return False
    for entry in await services.tickets.timeline(ticket, ENTRIES_SEARCHED):
        if entry.details.get("refused") == event_id:
            raise HTTPException(409, entry.text)
    now = await services.tickets.get(ticket.id)
    return not (now and any(event.id == event_id for event in now.set_aside))
