"""Reads tickets, and gives the commands that store them. The worker commits those.

Redis: for each ticket its JSON, its timeline and its money's audit; a sorted set of all, and one
for each status; and field `ticket` of the conversation's hash. A resolved ticket's JSON is packed.
So is its timeline, into one element, which later entries follow.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from redis.asyncio import Redis

from baton import keys
from baton.people import Person
from handover.model.ticket import STATUSES, Status, Ticket
from handover.model.timeline import TimelineEntry
from handover.storage import indexes, issues, webhooks
from handover.storage.figures import counting
from handover.storage.numbers import TicketNumbers
from handover.storage.waits import may_be_listed, unlisting
from tools.actions.ledger import MONEY_KEPT
from tools.fence import Command, Fence
from tools.packing import pack, unpack, unpack_list
from tools.replies import text
from tools.scripts import run_script

TIMELINE_ENTRIES = 5000

_OF_CONVERSATION = """
local id = redis.call('HGET', KEYS[1], 'ticket')
return id and redis.call('GET', ARGV[1] .. id)
"""


class TicketStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self.numbers = TicketNumbers(redis)

    async def get(self, ticket_id: str) -> Ticket | None:
        stored = await self._redis.get(keys.ticket(ticket_id))
        return parse_ticket(stored) if stored else None

    async def of_conversation(self, conversation: str) -> Ticket | None:
        key = keys.conversation(conversation)
        stored = await run_script(self._redis, _OF_CONVERSATION, [key], keys.ticket(""))
        return parse_ticket(stored) if stored else None

    async def of_customer(self, person: Person, limit: int) -> list[Ticket]:
        """From any platform on which they have the same address."""
        return await self.indexed(indexes.of_person(person), limit)

    async def indexed(self, held_in: Sequence[str], limit: int) -> list[Ticket]:
        """Open ones first, and then the most recently active."""
        async with self._redis.pipeline() as read:
            for key in held_in:
                read.zrevrange(key, 0, limit - 1)
            ids = dict.fromkeys(id for found in await read.execute() for id in found)
        tickets = sorted(await self._several([*ids]), key=attrgetter("active_at"), reverse=True)
        return sorted(tickets, key=lambda ticket: ticket.status == "resolved")[:limit]

    async def listed(self, key: str, limit: int, reader: Person) -> tuple[list[Ticket], int]:
        """The head of one of the queue's lists and the whole's length, as the reader may know."""
        confidential = await self._redis.hgetall(keys.CONFIDENTIAL)
        hidden = {id for id, to in confidential.items() if text(to) not in reader.staff_channels}
        async with self._redis.pipeline() as read:
            read.zrange(key, 0, limit + len(hidden) - 1)
            read.zcard(key)
            read.zmscore(key, [*map(text, hidden), ""])
            ids, total, scores = await read.execute()
        tickets = await self._several([id for id in ids if id not in hidden][:limit])
        total -= sum(score is not None for score in scores)
        return [ticket for ticket in tickets if ticket.is_open_to(reader)], total

    async def _several(self, ids: Sequence[Any]) -> list[Ticket]:
        stored = await self._redis.mget([keys.ticket(text(id)) for id in ids]) if ids else []
        return [parse_ticket(ticket) for ticket in stored if ticket]

    async def timeline(self, ticket: Ticket, last: int = TIMELINE_ENTRIES) -> list[TimelineEntry]:
        key = keys.money_audit(ticket.id) if ticket.archived else keys.timeline(ticket.id)
        return parse_entries(await self._latest(key, last))

    async def timeline_of(self, ticket_id: str) -> list[TimelineEntry]:
        """Empty once retention has removed the ticket."""
        return parse_entries(await self._latest(keys.timeline(ticket_id), TIMELINE_ENTRIES))

    async def packing_timeline(self, ticket_id: str) -> list[Command]:
        key = keys.timeline(ticket_id)
        stored = await self._latest(key, TIMELINE_ENTRIES)
        return [("DEL", key), ("RPUSH", key, pack(*stored))] if stored else []

    async def _latest(self, key: str, count: int) -> list[bytes]:
        elements: Any = await self._redis.lrange(key, -count, -1)
        return unpack_list(elements)[-count:]

    async def number(self, fence: Fence, given: str | None = None) -> str:
        """The conversation's ticket number. Asking again, as a replay does, gives the same one."""
        if ticket_id := await self._redis.hget(fence.key, "ticket"):
            return text(ticket_id)
        fresh = given or await self.next_number()
        await fence.write(("HSET", fence.key, "ticket", fresh))
        return fresh

    async def next_number(self) -> str:
        return f"T-{await self.numbers.next()}"

    async def page(self, statuses: Sequence[Status], after: int, limit: int) -> list[Ticket]:
        """By number, so that a ticket which changes meanwhile is neither repeated nor skipped."""
        async with self._redis.pipeline() as read:
            for status in statuses:
                read.zrangebyscore(keys.with_status(status), f"({after}", "+inf", 0, limit)
            found = [text(id) for ids in await read.execute() for id in ids]
        return await self._several(sorted(found, key=number_of)[:limit])


def parse_ticket(stored: Any) -> Ticket:
    return Ticket.model_validate_json(unpack(stored))


def parse_entries(stored: Iterable[bytes]) -> list[TimelineEntry]:
    return list(map(TimelineEntry.model_validate_json, stored))


def entry_json(entry: TimelineEntry) -> str:
    return entry.model_dump_json(exclude_defaults=True)


def number_of(ticket_id: str) -> int:
    return int(ticket_id.removeprefix("T-"))


def saving(
    ticket: Ticket,
    entries: Sequence[TimelineEntry],
    was: Status | None = None,
    packed: bool = False,
) -> Iterator[Command]:
    stored = ticket.model_dump_json().encode()
    yield "SET", keys.ticket(ticket.id), pack(stored) if packed else stored
    yield "ZADD", keys.TICKETS, ticket.opened_at.timestamp(), ticket.id
    if was and was != ticket.status:
        yield "ZREM", keys.with_status(was), ticket.id
    yield "ZADD", keys.with_status(ticket.status), number_of(ticket.id), ticket.id
    yield from indexes.indexing(ticket)
    yield from issues.watching(ticket)
    for entry in entries:
        yield from appending(ticket.id, entry)
        yield from counting(ticket, entry)


def is_for_money_audit(entry: TimelineEntry) -> bool:
    details = entry.details
    return bool(entry.kind == "action" and details.get("amount") and details["confirmed"])


def appending(ticket_id: str, entry: TimelineEntry) -> Iterator[Command]:
    stored = entry_json(entry)
    yield "RPUSH", keys.timeline(ticket_id), stored
    yield "LTRIM", keys.timeline(ticket_id), -TIMELINE_ENTRIES, -1
    if is_for_money_audit(entry):
        yield "RPUSH", keys.money_audit(ticket_id), stored


def rewriting(ticket_id: str, timeline: Iterable[TimelineEntry]) -> Iterator[Command]:
    yield "DEL", keys.timeline(ticket_id)
    yield from (("RPUSH", keys.timeline(ticket_id), entry_json(entry)) for entry in timeline)


def archiving(ticket: Ticket) -> Iterator[Command]:
    """Remove a ticket. If money was at stake, its audit stays, under a bare record."""
    yield "DEL", keys.ticket(ticket.id), keys.timeline(ticket.id)
    yield from indexes.unindexing(ticket.id, indexes.holding(ticket))
    yield "HDEL", keys.CONFIDENTIAL, ticket.id
    yield from (issues.unwatching(ticket, link.issue) for link in ticket.issues.values())
    yield from webhooks.discarding(ticket.id)
    yield from _under_no_status(ticket)
    yield from unlisting(may_be_listed(ticket))
    if ticket.moved_money:
        kept = {"id", "conversation", "customer", "place", "opened_at", "active_at", "resolved_at"}
        kept.add("confidential_to")
        bare = Ticket(**ticket.model_dump(include=kept), archived=True)
        seconds = int(MONEY_KEPT.total_seconds())
        yield "SET", keys.ticket(ticket.id), pack(bare.model_dump_json().encode()), "EX", seconds
        yield "EXPIRE", keys.money_audit(ticket.id), seconds
    else:
        yield "ZREM", keys.TICKETS, ticket.id
    yield "ZREMRANGEBYSCORE", keys.TICKETS, 0, (ticket.opened_at - MONEY_KEPT).timestamp()


def _under_no_status(ticket: Ticket) -> Iterator[Command]:
    return (("ZREM", keys.with_status(status), ticket.id) for status in STATUSES)
