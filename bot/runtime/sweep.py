"""Finds what no wake-up will bring: work left over, timers that are due, and outages to report."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from uuid import uuid4

from redis.asyncio import Redis

from baton import keys
from baton.clock import Clock
from bot.runtime.inbox import SEEN_FOR, Inbox
from handover.events import OutageChanged, Tick
from tools.breaker import Breaker
from tools.replies import text

OPERATIONS = "operations"  # the conversation that carries notices about no ticket
AT_ONCE = 200
LOOK_AGAIN = timedelta(seconds=10)

# Claims by postponing: if the claimer dies, another sweep finds the conversation again.
# KEYS: the set to claim from, and the set of conversations with work.
_CLAIM = """
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, ARGV[3])
for _, conversation in ipairs(due) do
  redis.call('ZADD', KEYS[1], ARGV[2], conversation)
  redis.call('ZADD', KEYS[2], 'NX', ARGV[2], conversation)
end
return due
"""


@dataclass(frozen=True)
class Sweep:
    redis: Redis
    inbox: Inbox
    wake: Callable[[str], Awaitable[None]]
    breakers: Sequence[Breaker]
    clock: Clock
    weekly_post: Callable[[], Awaitable[None]]
    _reported: dict[str, int] = field(default_factory=dict)

    async def __call__(self) -> None:
        for conversation in await self._claim(keys.WORK):
            await self.wake(conversation)
        for conversation in await self._claim(keys.TIMERS):
            if await self.redis.exists(keys.inbox(conversation)):
                continue  # the commit of what is queued sets the timer again
            if not await self.inbox.add_to(conversation, Tick(id=f"tick:{uuid4().hex}")):
                await self.redis.zrem(keys.TIMERS, conversation)
                await self.redis.zrem(keys.WORK, conversation)
        for breaker in self.breakers:
            await self._report(breaker)
        await self.weekly_post()

    async def _claim(self, key: str) -> list[str]:
        now = self.clock.now()
        times = [now.timestamp(), (now + LOOK_AGAIN).timestamp()]
        return list(
            map(text, await self.redis.register_script(_CLAIM)([key, keys.WORK], [*times, AT_ONCE]))
        )

    async def _report(self, breaker: Breaker) -> None:
        report = await breaker.last_outage()
        if report is None or self._reported.get(report.dependency) == report.changes:
            return
        if report.ended is None or self.clock.now() - report.ended < SEEN_FOR / 2:
            event = OutageChanged(id=f"outage:{report.dependency}:{report.changes}", report=report)
            await self.inbox.add_to(OPERATIONS, event, creates=True)
        self._reported[report.dependency] = report.changes
