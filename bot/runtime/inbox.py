"""Each conversation's queue of events. Once `add` returns, the event cannot be lost.

Redis: a list for each conversation; an alias for each thread, direct message and card; a marker
for each event seen; and the sorted set of conversations with work, by when to wake them again.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile
from uuid import uuid4

from pydantic import ValidationError
from redis.asyncio import Redis

from baton import keys
from baton.clock import Clock
from handover.events import EVENTS, Event, Written
from tools.fence import Command, Fence
from tools.replies import text

# Slack may retry an event for a day.
SEEN_FOR = timedelta(days=3)
# If the wake-up is lost, the sweep finds the conversation after this long.
WAKE_AGAIN = timedelta(seconds=5)
REORDER_WITHIN = 50

# A conversation whose `over_at` has passed gives its alias to a new one.
_ADD = """
local seen, work, alias = KEYS[1], KEYS[2], KEYS[3]
local conversations, inboxes, id, creates, event, now, wake_at, seen_for = unpack(ARGV)
local earlier = redis.call('GET', seen)
if earlier then return earlier end
if alias then
  local known = redis.call('GET', alias)
  if known and redis.call('EXISTS', conversations .. known) == 1 then
    local over_at = redis.call('HGET', conversations .. known, 'over_at')
    local idle = redis.call('EXISTS', inboxes .. known) == 0
    if not (creates == '1' and idle and over_at and tonumber(over_at) < tonumber(now)) then
      id = known
    end
  elseif creates == '0' then
    return false
  end
  if id ~= known then
    redis.call('SET', alias, id)
    redis.call('HSET', conversations .. id, 'alias:' .. alias, 1)
  end
elseif creates == '1' then
  redis.call('HSETNX', conversations .. id, 'fence', '')
elseif redis.call('EXISTS', conversations .. id) == 0 then
  return false
end
redis.call('SET', seen, id, 'EX', seen_for)
redis.call('RPUSH', inboxes .. id, event)
redis.call('ZADD', work, 'LT', wake_at, id)
return id
"""


@dataclass(frozen=True)
class Taken:
    stored: bytes
    starts: int  # how often a worker has begun on it, this time included

    @property
    def event(self) -> Event:
        return EVENTS.validate_json(self.stored)


class Inbox:
    def __init__(self, redis: Redis, clock: Clock, wake: Callable[[str], Awaitable[None]]) -> None:
        self._redis = redis
        self._clock = clock
        self._wake = wake
        self._add = redis.register_script(_ADD)

    async def add_at(self, alias: str, event: Event, *, creates: bool) -> bool:
        """Store an event in the conversation that a thread belongs to. False if there is none."""
        return await self._store(event, uuid4().hex[:20], creates, keys.alias(alias))

    async def add_to(self, conversation: str, event: Event, *, creates: bool = False) -> bool:
        return await self._store(event, conversation, creates)

    async def take(self, fence: Fence) -> Taken | None:
        """The next event. One that was begun is finished before any other."""
        begun, stored = await fence.write(
            ("HGET", fence.key, "begun"),
            ("LRANGE", keys.inbox(fence.conversation), 0, REORDER_WITHIN - 1),
        )
        if not stored:
            return None
        chosen = stored[int(begun)] if begun else _earliest(stored)
        _, starts = await fence.write(
            ("HSET", fence.key, "begun", stored.index(chosen)),
            ("HINCRBY", fence.key, "starts", 1),
        )
        return Taken(chosen, starts)

    async def put_back(self, fence: Fence) -> None:
        """The event was not at fault, so this start does not count against it."""
        await fence.write(("HINCRBY", fence.key, "starts", -1))

    async def queued(self, conversation: str, behind: Taken | None = None) -> list[Event]:
        stored = await self._redis.lrange(keys.inbox(conversation), 0, -1)
        events = (_readable(event) for event in stored if not behind or event != behind.stored)
        return [event for event in events if event]

    async def _store(self, event: Event, conversation: str, creates: bool, *alias: str) -> bool:
        now = self._clock.now()
        stored_in = await self._add(
            [keys.seen(event.id), keys.WORK, *alias],
            [
                *(keys.conversation(""), keys.inbox(""), conversation, int(creates)),
                event.model_dump_json(),
                *(now.timestamp(), (now + WAKE_AGAIN).timestamp(), int(SEEN_FOR.total_seconds())),
            ],
        )
        if stored_in:
            # Also for a duplicate: the first delivery may have died between storing and waking.
            await self._wake(text(stored_in))
        return bool(stored_in)


def finishing(fence: Fence, taken: Taken) -> list[Command]:
    return [
        ("LREM", keys.inbox(fence.conversation), 1, taken.stored),
        ("HDEL", fence.key, "begun", "starts"),
    ]


def naming(conversation: str, alias: str) -> list[Command]:
    key = keys.alias(alias)
    return [
        ("SET", key, conversation),
        ("HSET", keys.conversation(conversation), f"alias:{key}", 1),
    ]


def _earliest(stored: list[bytes]) -> bytes:
    """A retried delivery can arrive after a later message, so messages go by their own times."""
    events = zip(stored, map(_readable, stored), strict=True)
    run = takewhile(lambda pair: isinstance(pair[1], Written), events)
    times = {raw: event.sent_at for raw, event in run if isinstance(event, Written)}
    return min(times, key=times.__getitem__, default=stored[0])


def _readable(stored: bytes | str) -> Event | None:
    try:
        return EVENTS.validate_json(stored)
    except ValidationError:
        return None  # it is set aside when its turn comes
