"""Wakes conversations and spreads them over workers, through Docket.

Docket keeps two workers off one conversation in the usual case. Order comes from the inbox, and
safety from the fence.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import Annotated
from uuid import uuid4

import structlog
from docket import ConcurrencyLimit, Docket, Worker
from pydantic import Field
from redis.exceptions import RedisError

from baton import keys
from baton.model import Options
from bot.runtime.drain import Drain
from bot.runtime.sweep import Sweep

log = structlog.get_logger()
TASK = "drain"
SWEEP_EVERY = timedelta(seconds=0.5)


class WorkerOptions(Options):
    conversations: int = Field(64, gt=0)  # at once, in one worker
    # A worker that has been silent for this long is succeeded.
    lease_seconds: float = Field(8, gt=0)


def open_docket(redis_url: str) -> Docket:
    docket = Docket(name=keys.DOCKET, url=redis_url, execution_ttl=timedelta(0))
    # Docket adds only a task that it knows by name, and a listener has no worker to register it.
    docket.register(_in_a_worker, names=[TASK])
    return docket


async def _in_a_worker(conversation: str) -> None:
    raise RuntimeError("only `working` runs this task, and it registers its own")


async def wake(docket: Docket, conversation: str) -> None:
    # Each wake-up has its own key: a shared one would swallow the one that comes as a drain ends.
    await docket.add(TASK, key=uuid4().hex)(conversation)


@asynccontextmanager
async def working(
    docket: Docket, drain: Drain, sweep: Sweep, options: WorkerOptions
) -> AsyncIterator[None]:
    """Work until the block is left; then finish the events in hand, and leave the rest."""
    stopping = asyncio.Event()

    async def task(conversation: Annotated[str, ConcurrencyLimit(1)]) -> None:
        with structlog.contextvars.bound_contextvars(conversation=conversation):
            try:
                await drain(conversation, stopping)
            except RedisError as error:
                log.warning("Redis is away; the sweep will return", cause=type(error).__name__)

    docket.register(task, names=[TASK])
    worker = Worker(
        docket,
        name=f"worker-{uuid4().hex[:8]}",
        concurrency=options.conversations,
        redelivery_timeout=timedelta(seconds=options.lease_seconds),
        reconnection_delay=timedelta(seconds=1),
        minimum_check_interval=timedelta(milliseconds=100),
    )
    # Leaving the worker waits for its running tasks.
    async with asyncio.TaskGroup() as group, worker:
        group.create_task(worker.run_forever())
        group.create_task(_keep(sweep, stopping))
        await asyncio.sleep(0)  # the worker must have begun before it can be told to stop
        try:
            yield
        finally:
            stopping.set()


async def _keep(sweep: Sweep, stopping: asyncio.Event) -> None:
    # It is told to stop, not cancelled: the Redis client can swallow a cancellation.
    while not stopping.is_set():
        with suppress(RedisError):
            await sweep()
        await asyncio.sleep(SWEEP_EVERY.total_seconds())
