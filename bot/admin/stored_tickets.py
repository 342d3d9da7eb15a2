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
from handover.storage.store import parse_entries, parse_ticket
from tools.packing import unpack, unpack_list
from tools.replies import text
from tools.scripts import run_script

# A script, because the client takes longer over three commands a ticket than Redis does.
_READ = """
local tickets, timelines, audits = unpack(ARGV, 1, 3)
local found = {}
for at = 4, #ARGV do
  local id = ARGV[at]
  local ticket = redis.call('GET', tickets .. id)
  if ticket then
    local timeline = redis.call('LRANGE', timelines .. id, 0, -1)
    found[#found + 1] = {id, ticket, timeline, redis.call('LRANGE', audits .. id, 0, -1)}
  end
end
return found
"""


@dataclass(frozen=True)
class StoredTicket:
    """It is parsed only on demand, since most readers pass over most tickets."""

    id: str
    stored_ticket: bytes  # which may be packed
    stored_timeline: list[bytes]
    stored_audit: list[bytes]

    @cached_property
    def ticket(self) -> Ticket:
        return parse_ticket(self.stored_ticket)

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
        records = [unpack(self.stored_ticket), *self.stored_timeline, *self.stored_audit]
        return b"\n".join(records).decode()


async def read_tickets(redis: Redis, ticket_ids: list[str]) -> list[StoredTicket]:
    prefixes = (key("") for key in (keys.ticket, keys.timeline, keys.money_audit))
    found = await run_script(redis, _READ, [], *prefixes, *ticket_ids)
    return [
        StoredTicket(text(id), ticket, unpack_list(timeline), audit)
        for id, ticket, timeline, audit in found
    ]


async def all_tickets(redis: Redis, *, progress: bool = False) -> AsyncIterator[StoredTicket]:
    """In the order of their numbers."""
    every = batches(await names_under(redis, keys.ticket("")))
    for ticket_ids in with_progress(every, "Reading tickets") if progress else every:
        for record in await read_tickets(redis, ticket_ids):
            yield record
