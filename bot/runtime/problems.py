"""Faults that only an operator can mend, shown in the log, /healthz and /metrics.

Redis: a sorted set of descriptions, by when each was last seen.
"""

from datetime import timedelta

import structlog
from redis.asyncio import Redis

from baton import keys
from baton.clock import Clock
from tools.replies import text

log = structlog.get_logger()
SHOWN_FOR = timedelta(minutes=10)


class Problems:
    def __init__(self, redis: Redis, clock: Clock) -> None:
        self._redis = redis
        self._clock = clock

    async def report(self, problem: str) -> None:
        log.error(problem)
        now = self._clock.now()
        async with self._redis.pipeline() as pipe:
            pipe.zremrangebyscore(keys.PROBLEMS, "-inf", (now - SHOWN_FOR).timestamp())
            pipe.zadd(keys.PROBLEMS, {problem: now.timestamp()})
            pipe.expire(keys.PROBLEMS, SHOWN_FOR)
            await pipe.execute()

    async def current(self) -> list[str]:
        since = (self._clock.now() - SHOWN_FOR).timestamp()
        found = await self._redis.zrangebyscore(keys.PROBLEMS, since, "+inf")
        return [text(problem) for problem in found]  # type: ignore[arg-type]
