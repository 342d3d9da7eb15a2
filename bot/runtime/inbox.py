"""Each conversation's queue of events. Once `add` returns, the event cannot be lost.

Redis: a list for each conversation; an alias from each thread, direct chat, card and message to its
conversation; a hash for each `Run`; a marker for each event seen; `WORK`, by when the sweep should
wake a conversation; and `INBOXES`, by how long its events have waited. In the conversation's hash:
`at:<id>`, when a queued event happened, and `unsorted` once a missed event has been added.
"""

from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from time import time
from uuid import uuid4

from pydantic import ValidationError
from redis.asyncio import Redis

from baton import keys
from baton.clock import Clock
from bot.runtime.burst import Burst
from bot.runtime.outbox.platform import alias
from handover.context.ticket_context import Dispatch
from handover.model.events import (
    EVENTS,
    Event,
    MessageDeleted,
    MessageEdited,
    MessageReceived,
    StaffMessage,
    TicketRaised,
)
from handover.model.options import DeskOptions
from handover.model.places import Place
from tools.fence import Command
from tools.replies import text
from tools.scripts import run_script

# Slack may retry an event for a day.
SEEN_FOR = timedelta(days=3)
# If its task is lost, the sweep finds the conversation after this long.
WAKE_AGAIN = timedelta(seconds=5)

# Drops a duplicate, finds or makes the conversation, and appends the event. A direct chat starts a
# new conversation after `over_at`. A new thread joins its author's `Run`, unless that is `apart`.
# It answers with the conversation, and with its epoch for the task queue.
ADD_SCRIPT = """
local seen, work, waiting = unpack(KEYS)
local conversations, inboxes, id, creates, event, now, wake_at, seen_for = unpack(ARGV)
local time_field, happened_at, was_missed = unpack(ARGV, 9)
local alias, own_alias, run, sent_at, gap = unpack(ARGV, 12)

local function note_time(conversation)
  redis.call('HSET', conversations .. conversation, time_field, happened_at)
  if was_missed == '1' then redis.call('HSET', conversations .. conversation, 'unsorted', 1) end
end
local function answer(conversation)
  return {conversation, redis.call('HGET', conversations .. conversation, 'epoch') or 0}
end

-- The `seen` marker expires, but a message's own alias lasts as long as its conversation.
local earlier = redis.call('GET', seen) or (own_alias and redis.call('GET', own_alias))
if earlier then
  local is_queued = redis.call('HEXISTS', conversations .. earlier, time_field) == 1
  if was_missed == '1' and is_queued then note_time(earlier) end
  return answer(earlier)
end

local function exists(conversation)
  return conversation and redis.call('EXISTS', conversations .. conversation) == 1
end
local function name(key)
  redis.call('SET', key, id)
  redis.call('HSET', conversations .. id, 'alias:' .. key, 1)
end
local function running()
  local last, at = unpack(redis.call('HMGET', run, 'conversation', 'at'))
  local is_near = exists(last) and math.abs(sent_at - at) <= tonumber(gap)
  return is_near and redis.call('HEXISTS', conversations .. last, 'apart') == 0 and last
end

if alias then
  local known = redis.call('GET', alias)
  local joined = run and running()
  if exists(known) then
    local over_at = redis.call('HGET', conversations .. known, 'over_at')
    local idle = redis.call('EXISTS', inboxes .. known) == 0
    if not (creates == '1' and idle and over_at and tonumber(over_at) < tonumber(now)) then
      id = known
    end
  elseif joined then
    id = joined
  elseif creates == '0' then
    return false
  end
  if id ~= known then name(alias) end
  if own_alias ~= '' then name(own_alias) end
  if run then
    redis.call('HSET', run, 'conversation', id, 'at', sent_at)
    redis.call('EXPIRE', run, math.ceil(gap) + 600)
  end
elseif creates == '1' then
  redis.call('HSETNX', conversations .. id, 'fence', '')
elseif not exists(id) then
  return false
end
redis.call('SET', seen, id, 'EX', seen_for)
redis.call('RPUSH', inboxes .. id, event)
note_time(id)
local deletion = own_alias and own_alias ~= '' and redis.call('GET', own_alias .. ':deleted')
if deletion then redis.call('RPUSH', inboxes .. id, deletion) end
redis.call('ZADD', work, 'LT', wake_at, id)
redis.call('ZADD', waiting, 'NX', now, id)
return answer(id)
"""


@dataclass(frozen=True)
class Run:
    """One person's top-level messages in one channel, while they follow each other closely."""

    name: str
    sent_at: datetime
    gap: timedelta

    @classmethod
    def of(cls, message: MessageReceived, options: DeskOptions) -> "Run | None":
        gap = timedelta(seconds=options.group_seconds)
        name = f"{message.place.channel} {message.by}"
        return cls(name, message.sent_at, gap) if gap and message.starts_thread else None


class Inbox:
    def __init__(
        self, redis: Redis, clock: Clock, wake: Callable[[str, int], Awaitable[None]], burst: Burst
    ) -> None:
        self._redis = redis
        self._clock = clock
        self._wake = wake
        self._burst = burst
        self._missed_at: float | None = None

    def backdated(self, happened_at: float) -> "Inbox":
        """The same inbox, for an event that was missed. It is handled in the order of its time."""
        inbox = copy(self)
        inbox._missed_at = happened_at
        return inbox

    async def add_at(
        self, thread: str, event: Event, *, creates: bool, run: Run | None = None
    ) -> bool:
        """Store an event in the conversation that a thread belongs to. False if there is none."""
        is_message = isinstance(event, MessageReceived | StaffMessage)
        route: list[str | float] = [keys.alias(thread), _own_alias(event.id) if is_message else ""]
        if run:
            route += [keys.run(run.name), run.sent_at.timestamp(), run.gap.total_seconds()]
        return await self._store(event, uuid4().hex[:20], creates, *route)

    async def add_message(
        self, message: MessageReceived, options: DeskOptions, *, by_staff: bool
    ) -> None:
        """From a chat platform. What staff post at the top level never joins a run."""
        is_called = message.direct or message.to_bot or message.posted_by
        is_for_bot = bool(is_called or not options.only_when_mentioned)
        is_apart = by_staff or message.posted_by or not is_for_bot
        run = None if is_apart else Run.of(message, options)
        await self.add_at(home_of(message), message, creates=is_for_bot, run=run)

    async def add_raised(self, raised: TicketRaised) -> None:
        """Its message may be one that Baton was never sent, and may yet be edited or deleted."""
        route = keys.alias(home_of(raised.message)), ""
        if await self._store(raised, uuid4().hex[:20], True, *route):
            conversation = text(await self._redis.get(route[0]) or "")
            async with self._redis.pipeline() as write:
                for command in naming(conversation, f"message:{raised.message.id}"):
                    write.execute_command(*command)
                await write.execute()

    async def conversation_at(self, thread: Place) -> str | None:
        stored = await self._redis.get(keys.alias(alias(thread)))
        return text(stored) if stored else None

    async def conversation_of(self, message_id: str) -> str | None:
        """None if Baton has not kept that message."""
        stored = await self._redis.get(_own_alias(message_id))
        return text(stored) if stored else None

    async def add_revision(self, revision: MessageEdited | MessageDeleted) -> bool:
        """Store it with the message that it changes. False if Baton never kept that."""
        message = _own_alias(revision.message)
        if isinstance(revision, MessageDeleted):  # a retried message can arrive after its deletion
            await self._redis.set(
                keys.deletion(revision.message), revision.model_dump_json(), ex=SEEN_FOR
            )
        return await self._store(revision, "", False, message, "")

    async def add_to(self, conversation: str, event: Event, *, creates: bool = False) -> bool:
        return await self._store(event, conversation, creates)

    async def has_seen(self, event_id: str) -> bool:
        return bool(await self._redis.exists(keys.seen(event_id)))

    async def queued(self, conversation: str, behind: bytes | None = None) -> list[Event]:
        stored = await self._redis.lrange(keys.inbox(conversation), 0, -1)
        events = (readable(event) for event in stored if event != behind)
        return [event for event in events if event]

    async def _store(
        self, event: Event, conversation: str, creates: bool, *route: str | float
    ) -> bool:
        now, missed_at = self._clock.now(), self._missed_at
        happened_at = missed_at or time()
        if isinstance(event, MessageReceived):
            happened_at = event.sent_at.timestamp()
            if missed_at:  # or an old "yes" would confirm a question that was shown later
                written = min(datetime.fromtimestamp(missed_at, UTC), event.received_at)
                event = event.model_copy(update={"received_at": written})
        with self._burst.storing():
            stored_in = await run_script(
                self._redis,
                ADD_SCRIPT,
                [keys.seen(event.id), keys.WORK, keys.INBOXES],
                *(keys.conversation(""), keys.inbox(""), conversation, int(creates)),
                event.model_dump_json(),
                *(now.timestamp(), (now + WAKE_AGAIN).timestamp(), int(SEEN_FOR.total_seconds())),
                *(time_field(event), happened_at, int(missed_at is not None)),
                *route,
            )
            if stored_in:
                # Also for a duplicate, since the first delivery may have died before this.
                await self._wake(text(stored_in[0]), int(stored_in[1]))
        return bool(stored_in)


def dispatching(dispatch: Dispatch, now: datetime) -> list[Command]:
    """The sweep wakes that conversation. A message takes its edits and its own thread with it."""
    id, event = dispatch.conversation, dispatch.event
    commands: list[Command] = [
        # It is new, or retention may just have removed it. No worker reads an inbox without this.
        ("HSETNX", keys.conversation(id), "fence", ""),
        ("RPUSH", keys.inbox(id), event.model_dump_json()),
        ("ZADD", keys.WORK, 0, id),
        ("ZADD", keys.INBOXES, "NX", now.timestamp(), id),
    ]
    if isinstance(event, MessageReceived):
        commands += naming(id, f"message:{event.id}")
        commands += naming(id, home_of(event)) if event.direct or event.starts_thread else []
    return commands


def home_of(message: MessageReceived) -> str:
    """A direct chat is one conversation, whichever of its threads is written in."""
    place = message.place
    return alias(place.model_copy(update={"thread": None}) if message.direct else place)


def naming(conversation: str, thread: str) -> list[Command]:
    key = keys.alias(thread)
    return [
        ("SET", key, conversation),
        ("HSET", keys.conversation(conversation), f"alias:{key}", 1),
    ]


def _own_alias(message_id: str) -> str:
    return keys.alias(f"message:{message_id}")


def time_field(event: Event) -> str:
    return f"at:{event.id}"


def readable(stored: bytes | str) -> Event | None:
    try:
        return EVENTS.validate_json(stored)
    except ValidationError:
        return None  # it is set aside when its turn comes
