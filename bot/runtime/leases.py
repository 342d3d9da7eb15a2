"""Keeps two workers off one conversation in the usual case. Safety comes from the fence.

Redis: a key for each conversation in hand, which lapses unless its worker renews it; and a sorted
set of the workers, by when each last did so.
"""

from datetime import timedelta
from time import time
from uuid import uuid4

from redis.asyncio import Redis

from baton import keys
from baton.clock import Clock
from tools.fence import Fence

# Whoever holds the lease will see the new event. In case they are dead, the sweep looks again.
_TAKE = """
local conversation, lease, work = unpack(KEYS)
local id, token, lasts, now = unpack(ARGV)
if redis.call('EXISTS', conversation) == 0 then
  redis.call('ZREM', work, id)
elseif redis.call('SET', lease, token, 'NX', 'PX', lasts) then
  redis.call('HSET', conversation, 'fence', token)
  return 1
else
  redis.call('ZADD', work, 'XX', 'LT', now + redis.call('PTTL', lease) / 1000, id)
end
return 0
"""
_LAST = """
for at, lease in ipairs(KEYS) do
  if redis.call('GET', lease) == ARGV[at + 1] then redis.call('PEXPIRE', lease, ARGV[1]) end
end
"""
SILENT_AFTER = timedelta(seconds=10)


class Leases:
    """One worker's."""

    def __init__(self, redis: Redis, clock: Clock, length: timedelta) -> None:
        self.renew_every = min(length, SILENT_AFTER) / 4
        self._redis, self._clock, self._name = redis, clock, uuid4().hex
        self._milliseconds = length // timedelta(milliseconds=1)
        self._take, self._last = redis.register_script(_TAKE), redis.register_script(_LAST)
        self._held: set[Fence] = set()

    async def take(self, conversation: str) -> Fence | None:
        """None if another worker has it, or it no longer exists."""
        fence, now = Fence(self._redis, conversation, uuid4().hex), self._clock.now().timestamp()
        is_ours = await self._take(
            [fence.key, keys.lease(conversation), keys.WORK],
            [conversation, fence.token, self._milliseconds, now],
        )
        if not is_ours:
            return None
        self._held.add(fence)
        return fence

    async def let_go(self, fence: Fence, *, is_ended: bool) -> None:
        """A drain that finishes ends its own lease, in the step that finds the inbox empty."""
        self._held.remove(fence)
        if not is_ended:
            await self._last([keys.lease(fence.conversation)], [0, fence.token])

    async def renew(self) -> None:
        if held := list(self._held):
            leases = [keys.lease(fence.conversation) for fence in held]
            await self._last(leases, [self._milliseconds, *(fence.token for fence in held)])
        async with self._redis.pipeline() as beat:
            beat.zremrangebyscore(keys.WORKERS, 0, time() - SILENT_AFTER.total_seconds())
            beat.zadd(keys.WORKERS, {self._name: time()})
            beat.expire(keys.WORKERS, SILENT_AFTER)
            await beat.execute()

    async def leave(self) -> None:
        await self._redis.zrem(keys.WORKERS, self._name)
