"""Reads every stored ticket with all that is on its record."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cached_property

from redis.asyncio import Redis

from baton import keys
from bot.admin.stored import batches, names_under
from bot.admin.terminal import with_progress
from handover.model.ticket import Ticket
from handover.model.timeline import TimelineEntry
from handover.storage.store import parse_entries
from tools.packing import unpack, unpack_list


@dataclass(frozen=True)
class StoredTicket:
    """It is parsed only on demand, since most readers pass over most tickets."""

    id: str
    stored_ticket: bytes
    stored_timeline: list[bytes]
    stored_audit: list[bytes]

    @cached_property
    def ticket(self) -> Ticket:
        return Ticket.model_validate_json(self.stored_ticket)

    @cached_property
    def timeline(self) -> list[TimelineEntry]:
        return parse_entries(self.stored_timeline)

    @cached_property
    def money_audit(self) -> list[TimelineEntry]:
        return parse_entries(self.stored_audit)

    @cached_property
    def entries(self) -> list[TimelineEntry]:
        return parse_entries(self.stored_entries)

    @property
    def stored_entries(self) -> list[bytes]:
        """The money's audit outlives the timeline, and a long timeline loses its beginning."""
        kept = set(self.stored_timeline)
        return [
            *(stored for stored in self.stored_audit if stored not in kept),
            *self.stored_timeline,
        ]

    @property
    def raw(self) -> str:
        return b"\n".join([self.stored_ticket, *self.stored_timeline, *self.stored_audit]).decode()


async def read_tickets(redis: Redis, ticket_ids: list[str]) -> list[StoredTicket]:
    async with redis.pipeline() as read:
        for id in ticket_ids:
            read.get(keys.ticket(id))
            read.lrange(keys.timeline(id), 0, -1)
            read.lrange(keys.money_audit(id), 0, -1)
        replies = await read.execute()
    stored = zip(ticket_ids, replies[::3], replies[1::3], replies[2::3], strict=True)
    return [
        StoredTicket(id, unpack(ticket), unpack_list(timeline), audit)
        for id, ticket, timeline, audit in stored
        if ticket
    ]


async def all_tickets(redis: Redis, *, progress: bool = False) -> AsyncIterator[StoredTicket]:
    """In the order of their numbers."""
    every = batches(await names_under(redis, keys.ticket("")))
    for ticket_ids in with_progress(every, "Reading tickets") if progress else every:
        for record in await read_tickets(redis, ticket_ids):
            yield record
