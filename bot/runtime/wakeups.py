"""Tells a worker that a conversation has work. One that is lost only delays it until the sweep.

Redis: a sorted set of the conversations that wait for a worker, by when they began to.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import time
from typing import Any

from redis.asyncio import Redis

from baton import keys
from tools.replies import text

WAIT_SECONDS = 2


@dataclass(frozen=True)
class WakeUps:
    redis: Redis
    # The workers in this process. Each says whether it has begun on the conversation.
    at_hand: list[Callable[[str], bool]] = field(default_factory=list)

    async def send(self, conversation: str) -> None:
        if not any(offer(conversation) for offer in self.at_hand):
            await self.redis.zadd(keys.WAKE_UPS, {conversation: time()}, nx=True)

    async def receive(self) -> str | None:
        popped: Any = await self.redis.bzpopmin(keys.WAKE_UPS, WAIT_SECONDS)
        return text(popped[1]) if popped else None

    async def untaken_since(self) -> float | None:
        oldest: Any = await self.redis.zrange(keys.WAKE_UPS, 0, 0, withscores=True)
        return oldest[0][1] if oldest else None
