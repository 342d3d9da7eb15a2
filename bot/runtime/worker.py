"""Wakes conversations and spreads them over workers, through Docket.

Docket keeps two workers off one conversation in the usual case. Order comes from the inbox, and
safety from the fence.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from time import monotonic
from typing import Annotated, Any
from uuid import uuid4

import structlog
from docket import ConcurrencyLimit, Docket, Worker
from pydantic import Field
from redis.asyncio import Redis
from redis.exceptions import RedisError

from baton import keys
from baton.errors import SetupError
from baton.model import Options
from bot.runtime.drain import Drain
from bot.runtime.sweep import Sweep
from bot.runtime.vitals import Pulse, Vitals
from tools.replies import text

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


async def untaken_since(redis: Redis, docket: Docket) -> float | None:
    """When the oldest wake-up was made that no worker has picked up."""
    if not await redis.exists(docket.stream_key):
        return None
    groups = await redis.xinfo_groups(docket.stream_key)
    taken = text(groups[0]["last-delivered-id"]) if groups else "0"
    untaken: Any = await redis.xrange(docket.stream_key, f"({taken}", count=1)
    return int(text(untaken[0][0]).partition("-")[0]) / 1000 if untaken else None


@asynccontextmanager
async def working(
    docket: Docket, drain: Drain, sweep: Sweep, options: WorkerOptions, vitals: Vitals
) -> AsyncIterator[None]:
    """Work until the block is left; then finish the events in hand, and leave the rest."""
    stopping, pulse = asyncio.Event(), Pulse()

    async def task(conversation: Annotated[str, ConcurrencyLimit(1)]) -> None:
        with structlog.contextvars.bound_contextvars(conversation=conversation):
            pulse.worked_at = monotonic()
            try:
                await drain(conversation, stopping)
            except RedisError as error:
                log.warning("Redis is away; the sweep will return", cause=type(error).__name__)
            except Exception:  # Docket would log it without the ticket
                log.exception("a conversation failed; the sweep will return")
            pulse.worked_at = monotonic()

    async def vital(part: str, running: Awaitable[None]) -> None:
        """However it ends unasked, the process stops, so that it is started afresh."""
        try:
            await running
        except Exception:
            log.exception(f"the {part} failed")
        finally:
            if not stopping.is_set():
                pulse.dead = part
                vitals.stopping.set()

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
        group.create_task(vital("worker", worker.run_forever()))
        group.create_task(vital("sweep", _keep(sweep, stopping, pulse)))
        vitals.workers.append(pulse)
        await asyncio.sleep(0)  # the worker must have begun before it can be told to stop
        try:
            yield
        finally:
            stopping.set()
    vitals.workers.remove(pulse)
    if pulse.dead:
        raise SetupError(f"Baton stopped because its {pulse.dead} died. Start it again.")


async def _keep(sweep: Sweep, stopping: asyncio.Event, pulse: Pulse) -> None:
    # It is told to stop, not cancelled: the Redis client can swallow a cancellation.
    while not stopping.is_set():
        with suppress(RedisError):
            await sweep()
            pulse.swept_at = monotonic()
        await asyncio.sleep(SWEEP_EVERY.total_seconds())
