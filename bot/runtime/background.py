"""Loops that run beside the main work."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

import structlog
from redis.exceptions import RedisError

log = structlog.get_logger()
CANCEL_AGAIN_SECONDS = 0.1


@asynccontextmanager
async def in_background(*loops: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Run them until the block is left."""
    tasks = {asyncio.create_task(loop) for loop in loops}
    for task in tasks:
        task.add_done_callback(_log_failure)
    try:
        yield
    finally:
        while tasks:  # the Redis client can swallow a cancellation
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=CANCEL_AGAIN_SECONDS)


async def all_of(*jobs: Awaitable[None]) -> None:
    """If one fails, the others still finish."""
    for failure in await asyncio.gather(*jobs, return_exceptions=True):
        if failure:
            raise failure


async def repeat(job: Callable[[], Awaitable[None]], every: timedelta, stop: asyncio.Event) -> None:
    """A try that fails for want of Redis is skipped."""
    while not stop.is_set():
        with suppress(RedisError):
            await job()
        await nap(every, stop)


async def nap(length: timedelta, alarm: asyncio.Event) -> None:
    """Sleep for this long, or until the event is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(length.total_seconds()):
            await alarm.wait()


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        log.error("a background task failed", exc_info=error)
