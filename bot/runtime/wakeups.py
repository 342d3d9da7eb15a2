"""Tells a worker that a conversation has work. One that is lost only delays it until the sweep.

Redis: a sorted set of the conversations that wait for a worker, by when they began to.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic, time
from typing import Any

from redis.asyncio import Redis

from baton import keys
from tools.replies import text

WAIT_SECONDS = 2
RUSH_GAP_SECONDS = 0.005  # events this close together are more than a worker can keep up with
MAY_BE_A_RUSH, IS_A_RUSH = 3, 30  # such events in a row
# As scripts, which the client is quicker over.
_SEND = "redis.call('ZADD', KEYS[1], 'NX', unpack(ARGV))"
_RECEIVE = "return redis.call('ZPOPMIN', KEYS[1])[1]"


@dataclass(frozen=True)
class WakeUps:
    redis: Redis
    # The workers in this process. Each says whether it has begun on the conversation.
    at_hand: list[Callable[[str], bool]] = field(default_factory=list)
    _arrivals: deque[float] = field(default_factory=lambda: deque(maxlen=IS_A_RUSH))

    @property
    def is_in_a_rush(self) -> bool:
        """This process is storing a burst, and a platform waits only so long for each answer."""
        return self._has_just_had(IS_A_RUSH)

    async def on_arrival(self, conversation: str) -> None:
        self._arrivals.append(monotonic())
        await self.send(conversation)

    async def send(self, conversation: str) -> None:
        if self._has_just_had(MAY_BE_A_RUSH) or not any(
            offer(conversation) for offer in self.at_hand
        ):
            await self.redis.register_script(_SEND)([keys.WAKE_UPS], [time(), conversation])

    async def receive(self, *, wait: bool) -> str | None:
        if not wait:
            first = await self.redis.register_script(_RECEIVE)([keys.WAKE_UPS])
            return text(first) if first else None
        popped: Any = await self.redis.bzpopmin(keys.WAKE_UPS, WAIT_SECONDS)
        return text(popped[1]) if popped else None

    async def untaken_since(self) -> float | None:
        oldest: Any = await self.redis.zrange(keys.WAKE_UPS, 0, 0, withscores=True)
        return oldest[0][1] if oldest else None

    def _has_just_had(self, events: int) -> bool:
        since = monotonic() - events * RUSH_GAP_SECONDS
        return len(self._arrivals) >= events and self._arrivals[-events] > since
