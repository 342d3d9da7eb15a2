"""Packs the figures of the days that are over, when a worker starts and then once a day."""

from dataclasses import dataclass
from datetime import date

from redis.asyncio import Redis

from baton.clock import Clock
from handover.storage.figures import pack_days_before


@dataclass
class FigurePacking:
    redis: Redis
    clock: Clock
    _done_on: date | None = None

    async def __call__(self) -> None:
        if (today := self.clock.now().date()) != self._done_on:
            await pack_days_before(self.redis, today)
            self._done_on = today
