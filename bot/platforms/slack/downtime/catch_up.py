"""Reads what Slack will not send again, and holds each conversation until its own part is read.

One worker reads at a time. A conversation with work waiting is read first, and all other channels
and threads in the background.

Redis: a lock that the reading worker renews.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from time import monotonic

import structlog
from redis.exceptions import LockError, RedisError
from slack_sdk.web.async_client import AsyncWebClient

from baton import keys
from baton.errors import Unavailable
from bot.platforms.adapter import Services
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.directory import SlackDirectory
from bot.platforms.slack.downtime import stored
from bot.platforms.slack.downtime.gap_notices import GapNotices
from bot.platforms.slack.downtime.gaps import Gap
from bot.platforms.slack.downtime.holds import LONGEST_HOLD, Holds
from bot.platforms.slack.downtime.places import Places
from bot.platforms.slack.downtime.stored import StoredConversation
from bot.platforms.slack.downtime.watch import DowntimeWatch
from bot.platforms.slack.messages import SlackIntake
from bot.runtime.background import in_background, nap
from bot.runtime.processor import HoldsBack

log = structlog.get_logger()
POLL_EVERY = timedelta(seconds=0.25)
START_TIMEOUT = timedelta(seconds=2)
PAUSE_AFTER_FAILURE = timedelta(seconds=1)
HELD_AT_ONCE = 16  # a reading is many small steps, and each waits its turn in a busy worker
LONGEST_PAUSE = timedelta(seconds=30)  # between two rounds over one gap


@asynccontextmanager
async def _retry_on_error() -> AsyncIterator[None]:
    """The gap stays open after an error, so the loop's next pass repeats the work."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, RedisError):  # which includes a lost lock
            log.exception("catching up failed, and will be tried again")
        await asyncio.sleep(PAUSE_AFTER_FAILURE.total_seconds())


class CatchUp:
    def __init__(
        self,
        client: AsyncWebClient,
        directory: SlackDirectory,
        channels: SlackChannels,
        intake: SlackIntake,
        watch: DowntimeWatch,
        services: Services,
        lease: timedelta,  # after which another worker takes over the reading
    ) -> None:
        self._channels, self._watch, self._services = channels, watch, services
        self._redis = redis = services.redis
        self._holds = Holds(redis, services.clock, services.wake)
        self._notices = GapNotices(services.inbox, services.problems, services.say)
        self._places = Places(client, directory, channels, intake, watch, services, self._notices)
        self._lease, self._asked = lease, asyncio.Event()
        watch.worker_starts()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[HoldsBack]:
        async with in_background(self._watch_for_gap()):
            # Wait briefly, so that Baton has usually caught up by the time it is ready.
            with suppress(TimeoutError, RedisError):
                async with asyncio.timeout(START_TIMEOUT.total_seconds()):
                    while (gap := await self._watch.gap()) and not gap.is_growing:  # noqa: ASYNC110
                        await asyncio.sleep(0.02)
            yield self.holds_back

    async def holds_back(self, conversation: str) -> bool:
        """Asked before each event is handled, and before anything is sent."""
        gap = await self._watch.gap()
        if gap is None:
            return False
        threads = (await StoredConversation.of(self._redis, conversation)).threads
        # Another platform's ticket has no support thread or direct message in Slack.
        if all(channel in self._channels.staff for channel, _ in threads):
            return False
        if await self._holds.may_proceed(conversation, gap):
            return False
        waited = await self._holds.hold(conversation, gap)
        self._asked.set()
        # While Slack is away nobody could be warned, and the customer could not be answered.
        if waited >= LONGEST_HOLD and not self._watch.slack_is_away:
            if ticket := await stored.ticket_of(self._redis, conversation):
                await self._notices.report("ticket", gap, what=ticket)
            await self._holds.release(conversation, gap.now, gap.now)
        return True

    async def _watch_for_gap(self) -> None:
        while True:
            async with _retry_on_error():
                if await self._watch.gap():
                    await self._read_under_lock()
                else:
                    self._places.forget_what_was_read()
            await asyncio.sleep(POLL_EVERY.total_seconds())

    async def _read_under_lock(self) -> None:
        """One worker at a time, since two would only share Slack's rate limit."""
        lock = self._redis.lock(keys.GAP_READER, self._lease.total_seconds(), thread_local=False)
        if not await lock.acquire(blocking=False):
            return
        log.info("reading what Slack may not have delivered")
        is_closed = asyncio.Event()
        try:
            async with in_background(self._read_held_conversations(), self._read_all(is_closed)):
                while not is_closed.is_set():
                    await nap(self._lease / 4, is_closed)
                    await lock.reacquire()
        finally:
            with suppress(LockError, RedisError):
                await lock.release()

    async def _read_held_conversations(self) -> None:
        while True:
            self._asked.clear()
            async with _retry_on_error():
                waiting = iter(await self._holds.waiting())
                async with asyncio.TaskGroup() as readers:
                    for _ in range(HELD_AT_ONCE):
                        readers.create_task(self._read_each(waiting))
            await nap(POLL_EVERY, self._asked)

    async def _read_each(self, conversations: Iterator[str]) -> None:
        async with _retry_on_error():
            if not all([await self._read_held(each) for each in conversations]):
                await asyncio.sleep(PAUSE_AFTER_FAILURE.total_seconds())

    async def _read_held(self, conversation: str) -> bool:
        """False if it is worth trying again."""
        if (gap := await self._watch.gap()) is None:
            return True
        try:
            await self._places.read_for(conversation, gap)
        except Unavailable:
            return False
        ended = await self._watch.gap() or gap
        await self._holds.release(conversation, gap.now, ended.now)
        return True

    async def _read_all(self, is_closed: asyncio.Event) -> None:
        pause = PAUSE_AFTER_FAILURE
        while True:
            async with _retry_on_error():
                if (gap := await self._watch.gap()) is None:
                    break
                if await self._places.read_all(gap):
                    pause = PAUSE_AFTER_FAILURE
                    waiting = await self._holds.waiting()
                    if await self._watch.gaps.read_up_to(gap.now):
                        log.info("caught up with Slack")
                        for conversation in waiting:
                            await self._services.wake(conversation)
                        break
                    await self._pause(LONGEST_PAUSE if gap.is_growing else timedelta(), gap)
                else:
                    await self._pause(pause, gap)
                    pause = min(2 * pause, LONGEST_PAUSE)
        is_closed.set()

    async def _pause(self, length: timedelta, gap: Gap) -> None:
        """For that long, or until there is a newer gap."""
        until = monotonic() + length.total_seconds()
        while True:
            await asyncio.sleep(POLL_EVERY.total_seconds())
            latest = await self._watch.gap()
            if monotonic() >= until or latest is None or latest.until != gap.until:
                return
