"""Paces the calls to a channel that has refused one, across all workers, oldest message first.

Nothing is paced until the platform refuses a call. Then conversations queue, and go one at a time.
If it soon refuses again its limit is real, so the next calls go a second apart: 3 of them, then 9,
then 27, before full speed is tried again. Enough calls in a row at full speed end the queue, and
so does enough time without a refusal, since busy workers can be slow to take their turns.

Redis, for each channel and kind of call: a key that lasts until the next call may be made; a sorted
set of the waiting conversations; and a hash of whose turn it is and of what has been learnt.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import structlog
from redis.asyncio import Redis

from baton import keys
from baton.errors import Unavailable
from tools.replies import text
from tools.scripts import run_script

log = structlog.get_logger()

# Slack has a separate limit for each.
CallKind = Literal["post", "change", "private", "file"]

# Each script returns its answer, and the conversations that have come to the front of the queue.
_SHARED = """
local hold, pace, queue = unpack(KEYS)
local conversation, rank = ARGV[1], ARGV[2]
local GAP = 1000     -- milliseconds between paced calls
local GRACE = 2000   -- for a conversation to take its turn, and again to finish it
local KEPT = 15000   -- how long an unused queue is remembered
local SOON = 3       -- a refusal within this many calls at full speed shows a real limit
local MOST_PACED = 60
local FREE_AFTER = 25
local FREE_AFTER_CALM = 6000
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local to_wake = {}
local function keep(held)
  redis.call('HSET', pace, 'due', now + held + GRACE)
  redis.call('PEXPIRE', pace, held + KEPT)
  redis.call('PEXPIRE', queue, held + KEPT)
end
local function free()
  to_wake = redis.call('ZRANGE', queue, 0, -1)
  redis.call('DEL', pace, queue)
  return {0, to_wake}
end
local function wait(held, place)
  -- The queue may end with its pacing, and a worker that dies then wakes nobody.
  local paced = tonumber(redis.call('HGET', pace, 'paced')) or 0
  return {{held + math.min(math.max(place - 1, 0), paced) * GAP, place}, to_wake}
end
"""
# Answers 0 where there is no queue, 1 for a turn, or else the wait and the place in the queue.
_ASK = (
    _SHARED
    + """
local held = math.max(redis.call('PTTL', hold), 0)
if held == 0 and redis.call('EXISTS', pace) == 0 then return {0, {}} end
local calm_since, paced = unpack(redis.call('HMGET', pace, 'calm_since', 'paced'))
local is_calm = held == 0 and (tonumber(paced) or 0) == 0
if is_calm and now - (tonumber(calm_since) or now) > FREE_AFTER_CALM then return free() end
redis.call('ZADD', queue, rank, conversation)
local place = redis.call('ZRANK', queue, conversation)
local caller, due = unpack(redis.call('HMGET', pace, 'caller', 'due'))
if held > 0 then
  keep(held)
elseif now >= tonumber(due) then
  -- The first in the queue has missed its turn. If it asks again, its rank puts it back in front.
  caller = false
  redis.call('HDEL', pace, 'caller')
  if place > 0 then
    redis.call('ZPOPMIN', queue)
    place = place - 1
    if place > 0 then to_wake = redis.call('ZRANGE', queue, 0, 0) end
  end
  keep(0)
end
if held > 0 or place > 0 or (caller and caller ~= conversation) then return wait(held, place) end
redis.call('HSET', pace, 'caller', conversation)
keep(0)
return {1, to_wake}
"""
)
_REFUSED = (
    _SHARED
    + """
local held = math.max(redis.call('PTTL', hold), tonumber(ARGV[3]))
redis.call('SET', hold, 1, 'PX', held)
redis.call('HSET', pace, 'calm_since', now + held)
redis.call('ZADD', queue, rank, conversation)
local caller, passed, run, paced = unpack(
  redis.call('HMGET', pace, 'caller', 'passed', 'run', 'paced'))
if caller == conversation then redis.call('HDEL', pace, 'caller') end
-- Only a queued call at full speed shows whether full speed is too fast.
if caller == conversation and (tonumber(paced) or 0) == 0 then
  local is_soon = (tonumber(passed) or 0) <= SOON
  run = is_soon and math.min(math.max(tonumber(run) or 0, 1) * 3, MOST_PACED) or 0
  redis.call('HSET', pace, 'run', run, 'paced', run, 'passed', 0)
end
keep(held)
return wait(held, redis.call('ZRANK', queue, conversation))
"""
)
_LEAVE = (
    _SHARED
    + """
redis.call('ZREM', queue, conversation)
local caller, paced = unpack(redis.call('HMGET', pace, 'caller', 'paced'))
if caller ~= conversation then return {0, {}} end
redis.call('HDEL', pace, 'caller')
local was_sent = ARGV[3] == '1'
if was_sent and (tonumber(paced) or 0) > 0 then
  redis.call('HINCRBY', pace, 'paced', -1)
  redis.call('HSET', pace, 'calm_since', now + GAP)
  redis.call('SET', hold, 1, 'PX', GAP, 'NX')
elseif was_sent and redis.call('HINCRBY', pace, 'passed', 1) >= FREE_AFTER then
  return free()
end
keep(math.max(redis.call('PTTL', hold), 0))
return {0, redis.call('ZRANGE', queue, 0, 0)}
"""
)


class NotYet(Exception):
    """The conversation is in the channel's queue. It is woken when it comes to the front."""

    def __init__(self, milliseconds: int, place: int) -> None:
        self.wait = timedelta(milliseconds=milliseconds)  # an estimate, unless it is first
        self.is_first = place == 0


@dataclass(frozen=True)
class Pacer:
    """For one message. Its rank is its place in a channel's queue."""

    redis: Redis
    wake: Callable[[str], Awaitable[None]]
    channel: str
    conversation: str
    rank: datetime

    @asynccontextmanager
    async def turn_to(self, kind: CallKind) -> AsyncIterator[None]:
        """Make one call inside this. Raises NotYet before it, or if it is refused for its rate."""
        is_queued = await self._run(_ASK, kind)
        try:
            yield
        except Exception as fault:
            if isinstance(fault, Unavailable) and fault.retry_after:
                log.warning("a message must wait", cause=str(fault))
                await self._run(_REFUSED, kind, int(fault.retry_after * 1000) + 1)
            elif is_queued:
                await self._run(_LEAVE, kind, 0)
            raise
        if is_queued:
            await self._run(_LEAVE, kind, 1)

    async def _run(self, script: str, kind: CallKind, *more: int) -> bool:
        """Raises NotYet if the script answers with a wait."""
        name = self.channel if kind == "post" else f"{self.channel}:{kind}"
        named = [keys.channel_hold(name), keys.pace(name), keys.pace_queue(name)]
        answer, to_wake = await run_script(
            self.redis, script, named, self.conversation, self.rank.timestamp(), *more
        )
        for conversation in to_wake:
            await self.wake(text(conversation))
        if isinstance(answer, list):
            raise NotYet(*answer)
        return bool(answer)
