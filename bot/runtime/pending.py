"""The worker's end of an inbox: what is left to do, and which event comes next.

Redis: in the conversation's hash, `begun` is the place of the event in hand, and `starts` is how
often a worker has begun on it.
"""

from dataclasses import dataclass
from itertools import takewhile
from math import inf

from baton import keys
from bot.runtime.inbox import readable, time_field
from handover.model.events import EVENTS, Event, MessageReceived, Tick
from tools.fence import Command, Fence
from tools.replies import text

REORDER_WITHIN = 50


@dataclass(frozen=True)
class Taken:
    stored: bytes
    starts: int  # how often a worker has begun on it, this time included

    @property
    def event(self) -> Event:
        return EVENTS.validate_json(self.stored)


@dataclass(frozen=True)
class Pending:
    """What a conversation has yet to handle and to send."""

    events: list[bytes]
    begun: int | None  # the place of the event that a worker has started on
    outgoing: list[bytes]
    ticket_id: str | None

    @classmethod
    async def after(cls, fence: Fence, *commands: Command) -> "Pending":
        *_, events, (begun, ticket_id), outgoing = await fence.write(
            *commands,
            ("LRANGE", keys.inbox(fence.conversation), 0, REORDER_WITHIN - 1),
            ("HMGET", fence.key, "begun", "ticket"),
            ("LRANGE", keys.outbox(fence.conversation), 0, -1),
        )
        return cls(events, begun and int(begun), outgoing, ticket_id and text(ticket_id))


async def take(fence: Fence, pending: Pending) -> Taken:
    """The next event. One that was begun is finished before any other."""
    if pending.outgoing:  # sending took time, in which an earlier message may have come
        pending = await Pending.after(fence)
    stored = pending.events
    chosen = _earliest(stored) if pending.begun is None else stored[pending.begun]
    _, starts, is_unsorted = await fence.write(
        ("HSET", fence.key, "begun", stored.index(chosen)),
        ("HINCRBY", fence.key, "starts", 1),
        ("HEXISTS", fence.key, "unsorted"),
    )
    if is_unsorted and pending.begun is None:
        await _sort(fence)
        return await take(fence, await Pending.after(fence))
    return Taken(chosen, starts)


def finishing(fence: Fence, taken: Taken) -> list[Command]:
    event = readable(taken.stored)
    return [
        ("LREM", keys.inbox(fence.conversation), 1, taken.stored),
        ("HDEL", fence.key, "begun", "starts", *([time_field(event)] if event else [])),
    ]


async def _sort(fence: Fence) -> None:
    """Put the inbox in the order in which things happened, unless an event has just come in."""
    inbox = keys.inbox(fence.conversation)
    _, stored, fields = await fence.write(
        ("HDEL", fence.key, "begun", "starts"), ("LRANGE", inbox, 0, -1), ("HGETALL", fence.key)
    )
    known = dict(zip(fields[::2], fields[1::2], strict=True))
    happened_at, at = {}, 0.0
    for raw in stored:
        if event := readable(raw):  # one with no time of its own stays behind the one before it
            at = float(known.get(time_field(event).encode(), at))
        happened_at[raw] = at
        if isinstance(event, Tick):  # a timer must not overtake an answer that came in time
            happened_at[raw] = -inf if event.goes_first else inf
    in_order = sorted(stored, key=happened_at.__getitem__)
    pushes: list[Command] = [("RPUSH", inbox, raw) for raw in in_order]
    await fence.write_if(
        ("LLEN", inbox), len(stored), ("DEL", inbox), *pushes, ("HDEL", fence.key, "unsorted")
    )


def _earliest(stored: list[bytes]) -> bytes:
    """A retried delivery can arrive after a later message, so messages go by their own times."""
    if len(stored) == 1:
        return stored[0]
    events = zip(stored, map(readable, stored), strict=True)
    run = takewhile(lambda pair: isinstance(pair[1], MessageReceived), events)
    times = {raw: event.sent_at for raw, event in run if isinstance(event, MessageReceived)}
    return min(times, key=times.__getitem__, default=stored[0])
