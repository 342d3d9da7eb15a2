"""Erases a customer from one conversation, as its only writer.

Each conversation changes in one fenced commit, so a worker sees it whole or erased. The savers
cannot join that commit, so it notes the graph threads that it has cut off.

Redis: a set of those threads, until their checkpoints are deleted.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from redis.asyncio import Redis

from baton import keys
from baton.errors import FenceLost, SetupError
from bot.admin.forget.subject import FORGOTTEN, DataSubject
from bot.admin.forget.traces import PersonalData
from bot.admin.stored import write_all
from bot.admin.stored_tickets import StoredTicket, read_tickets
from bot.runtime.retention import own_aliases
from graph.checkpoints.choice import open_saver
from graph.checkpoints.fenced import HEAD
from handover.model.places import Place
from handover.storage.indexes import holding
from handover.storage.queue import lists_of
from handover.storage.store import archiving, entry_json, rewriting
from tools.fence import Command, Fence
from tools.replies import text

TIMEOUT = timedelta(seconds=30)
POLL_EVERY = timedelta(seconds=0.1)
IN_FLIGHT = {
    "approving": "waits for staff's decision",
    "delayed": "waits for the shop",
    "unsure": "was sent to the shop, and its outcome is not known",
    "pending": "is pending at the shop",
}
SET_ASIDE = "may have been confirmed in a step that failed"


def check_settled(subject: DataSubject, records: list[StoredTicket]) -> None:
    """A confirmed request needs its thread and its customer until it has ended."""
    unsettled = [
        f"{record.ticket.id}: a request ({proposal.kind.replace('_', ' ')}) {waits}."
        for record in records
        for proposal in record.ticket.open_proposals
        if (waits := IN_FLIGHT.get(proposal.stage, SET_ASIDE if record.ticket.set_aside else None))
        and subject.ids & {record.ticket.customer.id, proposal.customer.id}
    ]
    if unsettled:
        fix = "Have staff decide it or let it finish, then run this again."
        raise SetupError("\n".join(["They cannot be forgotten yet.", *unsettled, fix]))


@dataclass(frozen=True)
class Eraser:
    redis: Redis
    subject: DataSubject
    words: frozenset[str]

    async def wait_for(self, conversation: str) -> None:
        """Wait for an event in progress, since it may have paid and not yet recorded that."""
        for _ in _tries():
            if not await self.redis.hexists(keys.conversation(conversation), "begun"):
                return
            await asyncio.sleep(POLL_EVERY.total_seconds())
        raise _busy()

    async def erase_from(self, conversation: str, ticket_id: str | None) -> None:
        for _ in _tries():
            await self.wait_for(conversation)
            if (fence := await Fence.take(self.redis, conversation)) is None:
                await self._from_archive(ticket_id)
                return
            with suppress(FenceLost):
                if await self._erase_fenced(fence):
                    return
            await asyncio.sleep(POLL_EVERY.total_seconds())
        raise _busy()

    async def _erase_fenced(self, fence: Fence) -> bool:
        """False if a worker or a new event came between."""
        conversation = fence.conversation
        inbox, outbox = keys.inbox(conversation), keys.outbox(conversation)
        fields, ticket_id, events, messages, _ = await fence.write(
            ("HKEYS", fence.key),
            ("HGET", fence.key, "ticket"),
            ("LRANGE", inbox, 0, -1),
            ("LRANGE", outbox, 0, -1),
            # Taking the fence stopped any worker, so the conversation is made due again.
            ("ZADD", keys.WORK, "XX", 0, conversation),
        )
        fields = list(map(text, fields))
        if "begun" in fields:
            return False
        records = await read_tickets(self.redis, [text(ticket_id)] if ticket_id else [])
        check_settled(self.subject, records)
        record = records[0] if records else None
        traces = PersonalData(self.subject, record, self.words)
        threads = {field.removeprefix(HEAD) for field in fields if field.startswith(HEAD)}
        if record and record.ticket.customer.id in self.subject.ids:
            commands: list[Command] = [
                *_remove_ticket(record, traces),
                ("DEL", fence.key, inbox, outbox, *await own_aliases(fence, fields)),
                ("ZREM", keys.TIMERS, conversation),
                ("ZREM", keys.WORK, conversation),
            ]
        else:
            commands = [
                *_filter_list(inbox, events, traces.event),
                *_filter_list(outbox, messages, traces.outgoing),
                # A tick clears away a conversation that is left with no ticket and no event.
                ("ZADD", keys.TIMERS, "NX", 0, conversation),
            ]
            if record and traces.are_there:
                commands += _edit_ticket(record, traces)
                others = record.ticket.proposals.keys() - traces.actions
                threads -= {f"{conversation}/{action}" for action in others}
            else:
                threads = set()
        for thread in threads:
            commands += [("HDEL", fence.key, HEAD + thread), ("SADD", keys.FORGETTING, thread)]
        return await fence.write_if(("LLEN", inbox), len(events), *commands)

    async def _from_archive(self, ticket_id: str | None) -> None:
        """No worker writes to a ticket whose conversation is gone."""
        for record in await read_tickets(self.redis, [ticket_id] if ticket_id else []):
            ticket, traces = record.ticket, PersonalData(self.subject, record)
            commands = [*_edit_audit(record, traces)]
            if ticket.customer.id in self.subject.ids:
                bare = ticket.model_copy(update=_anonymous(record)).model_dump_json()
                commands.append(("SET", keys.ticket(ticket.id), bare, "KEEPTTL"))
            await write_all(self.redis, commands)


async def delete_checkpoints(redis: Redis) -> None:
    """Also those that an interrupted run left."""
    if threads := await redis.smembers(keys.FORGETTING):
        saver = await open_saver(redis, None)
        for thread in map(text, threads):
            await saver.adelete_thread(thread)
            await redis.srem(keys.FORGETTING, thread)


def _remove_ticket(record: StoredTicket, traces: PersonalData) -> Iterator[Command]:
    ticket = record.ticket
    yield from _edit_audit(record, traces)
    yield from archiving(ticket.model_copy(update=_anonymous(record)))
    for key in (*holding(ticket), *lists_of(ticket)):
        yield "ZREM", key, ticket.id


def _edit_ticket(record: StoredTicket, traces: PersonalData) -> Iterator[Command]:
    ticket_id = record.ticket.id
    yield "SET", keys.ticket(ticket_id), traces.ticket(record.ticket).model_dump_json()
    yield from rewriting(ticket_id, traces.timeline())
    yield from _edit_audit(record, traces)


def _edit_audit(record: StoredTicket, traces: PersonalData) -> Iterator[Command]:
    for index, entry in enumerate(record.money_audit):
        yield "LSET", keys.money_audit(record.ticket.id), index, entry_json(traces.entry(entry))


def _filter_list(
    key: str, held: list[bytes], keep: Callable[[str], str | None]
) -> Iterator[Command]:
    yield "DEL", key
    for stored in filter(None, map(keep, map(text, held))):
        yield "RPUSH", key, stored


def _anonymous(record: StoredTicket) -> dict[str, object]:
    """The place goes too, since a thread or a direct message leads back to them."""
    ticket = record.ticket
    return {
        "customer": FORGOTTEN,
        "place": Place(platform=ticket.place.platform, channel=""),
        "resolved_at": ticket.resolved_at or ticket.active_at,
    }


def _tries() -> range:
    return range(TIMEOUT // POLL_EVERY + 1)


def _busy() -> SetupError:
    return SetupError(
        "They cannot be forgotten yet: one of their conversations is in the middle of a step, "
        "which may be a payment. Check that a worker is running, then run this again."
    )
