"""Holds a Slack conversation back until the messages that it missed are in its inbox.

Redis: a sorted set of the conversations that wait, by when they began to; and a hash of those that
have been read, with when the reading began and ended. The hash also says when each channel, thread
and ticket was last read. Both go when the gap closes.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta

from redis.asyncio import Redis

from baton import keys
from baton.clock import Clock
from bot.platforms.slack.downtime.gaps import KEPT_FOR, Gap
from tools.replies import text

LONGEST_HOLD = timedelta(minutes=10)
# While no listener is up new messages can still be missed, so each read allows just one step.
USE_WITHIN = timedelta(seconds=30)


@dataclass(frozen=True)
class Holds:
    redis: Redis
    clock: Clock
    wake: Callable[[str], Awaitable[None]]

    async def may_proceed(self, conversation: str, gap: Gap) -> bool:
        """Whether the conversation has been read recently enough to go ahead."""
        stored = await self.redis.hget(keys.GAP_READ, conversation)
        if stored is None:
            return False
        began, ended = map(float, text(stored).split())
        if gap.is_growing:
            await self.redis.hdel(keys.GAP_READ, conversation)
            return began >= gap.until and gap.now - ended < USE_WITHIN.total_seconds()
        return began >= gap.until

    async def hold(self, conversation: str, gap: Gap) -> timedelta:
        """Ask for it to be read, and say how long it has waited.

        A newer gap starts that time again, but it keeps its place in the line.
        """
        now = self.clock.now().timestamp()
        async with self.redis.pipeline() as write:
            write.zadd(keys.GAP_WAITING, {conversation: now}, nx=True)
            write.expire(keys.GAP_WAITING, KEPT_FOR)
            write.zscore(keys.GAP_WAITING, conversation)
            *_, since = await write.execute()
        return timedelta(seconds=now - max(since, gap.until))

    async def waiting(self) -> list[str]:
        """Those that have waited longest come first."""
        return [text(id) for id in await self.redis.zrange(keys.GAP_WAITING, 0, -1)]  # type: ignore[arg-type]

    async def release(self, conversation: str, began: float, ended: float) -> None:
        async with self.redis.pipeline() as write:
            write.hset(keys.GAP_READ, conversation, f"{began} {ended}")
            write.expire(keys.GAP_READ, KEPT_FOR)
            write.zrem(keys.GAP_WAITING, conversation)
            await write.execute()
        await self.wake(conversation)
