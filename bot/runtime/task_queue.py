"""Spreads conversations over workers, through Docket. If a task is lost, the sweep adds another.

Docket holds one task for each key, so a key for each conversation keeps two workers off it. But a
task added just as the last one ends would be dropped as a duplicate. So the key also has an epoch,
which a worker raises in the same write that finds the conversation's inbox empty.

Redis: Docket's own keys, and field `epoch` of the conversation's hash.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from time import time
from typing import Any
from uuid import uuid4

from docket import CurrentExecution, Docket, Execution, Worker
from redis.asyncio import Redis

from baton import keys
from bot.runtime.burst import Burst
from tools.fence import Command, Fence
from tools.replies import text

TASK = "process"
# Taking few at a time, a worker that is short of processor time fills slowly, and so leaves the
# rest to other workers.
TAKEN_AT_ONCE = 2
DURING_A_BURST = 2  # conversations in hand, beyond which a worker takes no more
DEAD_CONSUMERS_KEPT = timedelta(days=1)


def next_epoch(fence: Fence) -> Command:
    return "HINCRBY", fence.key, "epoch", 1


class _MakingWay(Worker):
    """Docket reads `concurrency` each time that it is about to take tasks."""

    burst: Burst

    @property
    def concurrency(self) -> int:
        return min(self._most, DURING_A_BURST) if self.burst.is_on else self._most

    @concurrency.setter
    def concurrency(self, most: int) -> None:
        self._most = most


class TaskQueue(Docket):
    def __init__(self, client: Redis, url: str) -> None:
        super().__init__(keys.DOCKET, url, execution_ttl=timedelta(0))
        self.client = client
        self.burst = Burst()
        # Docket adds only tasks that it knows by name, and a listener has no worker to name one.
        self.tasks = {TASK: _only_in_a_worker}

    @asynccontextmanager
    async def redis(self) -> AsyncGenerator[Any, None]:
        """Docket's own pool has no time-out, and fails when full, where Baton's waits."""
        task = asyncio.current_task()
        assert task is not None
        cancellations = task.cancelling()
        try:
            yield self.client
        finally:
            # On Python 3.11 the client can swallow a cancellation, and Docket would then hang.
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError

    async def wake(self, conversation: str, epoch: int | None = None) -> None:
        """Have a worker process the conversation, unless one has it or is about to."""
        if epoch is None:
            epoch = await self._epoch_of(conversation)
        await self.add(TASK, key=f"{conversation}:{epoch}")(conversation, epoch)

    def worker(
        self, process: Callable[[Fence], Awaitable[None]], concurrency: int, lease: timedelta
    ) -> Worker:
        async def task(id: str, epoch: int, execution: Execution = CurrentExecution()) -> None:  # noqa: B008
            if epoch != await self._epoch_of(id):
                return  # a worker dealt with its events while this task was being added
            if (fence := await Fence.take(self.client, id)) is None:
                await self.client.zrem(keys.WORK, id)
            elif execution.redelivered:
                # The silent worker may be only paused, and would free this key when it wakes.
                await fence.write(next_epoch(fence))
                await self.wake(id)
            else:
                await process(fence)

        self.register(task, names=[TASK])
        worker = _MakingWay(
            self,
            name=uuid4().hex,  # containers can share a host name and a pid
            concurrency=concurrency,
            message_batch=TAKEN_AT_ONCE,
            redelivery_timeout=lease,
            reconnection_delay=timedelta(seconds=0.5),
            minimum_check_interval=timedelta(seconds=0.1),
            schedule_automatic_tasks=False,
        )
        worker.burst = self.burst
        return worker

    async def untaken_since(self) -> float | None:
        """When the oldest task was added that no worker has taken."""
        if not await self.client.exists(self.stream_key):
            return None
        groups = await self.client.xinfo_groups(self.stream_key)
        taken = text(groups[0]["last-delivered-id"]) if groups else "0"
        untaken: Any = await self.client.xrange(self.stream_key, f"({taken}", count=1)
        return int(text(untaken[0][0]).partition("-")[0]) / 1000 if untaken else None

    async def clean_up(self) -> None:
        """Remove an earlier release's queue, and the names of workers that are long gone."""
        await self.client.delete(keys.OLD_WAKE_UPS)
        group = self.stream_key, self.worker_group_name
        for consumer in await self.client.xinfo_consumers(*group):
            is_gone = timedelta(milliseconds=consumer["idle"]) > DEAD_CONSUMERS_KEPT
            if is_gone and not consumer["pending"]:
                await self.client.xgroup_delconsumer(*group, consumer["name"])

    async def _epoch_of(self, conversation: str) -> int:
        return int(await self.client.hget(keys.conversation(conversation), "epoch") or 0)


async def live_workers(redis: Redis) -> int:
    """`Docket.workers` also writes, and so would fail on a Redis that has turned read-only."""
    docket = Docket(keys.DOCKET)
    silence = docket.heartbeat_interval * docket.missed_heartbeats
    return await redis.zcount(docket.workers_set, time() - silence.total_seconds(), "+inf")


async def _only_in_a_worker(conversation: str, epoch: int) -> None:
    raise NotImplementedError
