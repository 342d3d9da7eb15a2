"""Reads what Slack will not send again, and holds each conversation until its own part is read.

One worker reads at a time. A conversation with work waiting is read first, and all other channels
and threads in the background.

Redis: a lock that the reading worker renews.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from time import monotonic

import structlog
from redis.exceptions import LockError, RedisError
from slack_sdk.web.async_client import AsyncWebClient

from baton import keys
from baton.errors import BatonError, Unavailable
from bot.platforms.adapter import Services
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.directory import SlackDirectory
from bot.platforms.slack.downtime import stored
from bot.platforms.slack.downtime.gap_notices import GapNotices
from bot.platforms.slack.downtime.gaps import Gap
from bot.platforms.slack.downtime.history import HistoryClient, HistoryRateLimit
from bot.platforms.slack.downtime.holds import LONGEST_HOLD, Holds
from bot.platforms.slack.downtime.reader import GapReader, ReadMark
from bot.platforms.slack.downtime.replay import Replay
from bot.platforms.slack.downtime.stored import MessageRef, StoredConversation
from bot.platforms.slack.downtime.watch import DowntimeWatch
from bot.platforms.slack.messages import SlackIntake
from bot.runtime.background import in_background, nap
from bot.runtime.outbox.platform import Misconfigured, Unreachable
from bot.runtime.processor import HoldsBack
from tools.replies import text

log = structlog.get_logger()
POLL_EVERY = timedelta(seconds=0.25)
START_TIMEOUT = timedelta(seconds=2)
PAUSE_AFTER_FAILURE = timedelta(seconds=1)
HELD_AT_ONCE = 16  # a reading is many small steps, and each waits its turn in a busy worker
DIRECT_AT_ONCE = 4
LONGEST_PAUSE = timedelta(seconds=30)  # between two rounds over one gap
REPORT_FAILURES_AFTER = timedelta(seconds=20)
MAX_PAGES = 40  # of a channel's older messages

ReadStep = Callable[[GapReader], Awaitable[object]]


@asynccontextmanager
async def _retry_on_error() -> AsyncIterator[None]:
    """The gap stays open after an error, so the loop's next pass repeats the work."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, RedisError):  # which includes a lost lock
            log.exception("catching up failed, and will be tried again")
        await asyncio.sleep(PAUSE_AFTER_FAILURE.total_seconds())


async def _all_of(*readings: Awaitable[None]) -> None:
    """If one fails, the others still finish."""
    for failure in await asyncio.gather(*readings, return_exceptions=True):
        if failure:
            raise failure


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
        self._client, self._directory, self._channels = client, directory, channels
        self._intake, self._watch, self._services = intake, watch, services
        self._redis = redis = services.redis
        self._holds = Holds(redis, services.clock, services.wake)
        self._notices = GapNotices(services.inbox, services.problems, services.say)
        self._lease, self._rate_limit, self._asked = lease, HistoryRateLimit(), asyncio.Event()
        self._seen: dict[MessageRef, ReadMark] = {}
        self._channel_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failing_since: float | None = None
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
            if ticket := await self._ticket_of(conversation):
                await self._notices.report("ticket", gap, what=ticket)
            await self._holds.release(conversation, gap.now, gap.now)
        return True

    async def _watch_for_gap(self) -> None:
        while True:
            async with _retry_on_error():
                if await self._watch.gap():
                    await self._read_under_lock()
                else:
                    self._seen.clear()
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
        await self._channels.load()
        reader = self._reader(gap, is_urgent=True)
        try:
            # A message at the top level can belong to this conversation, or come before it.
            threads = (await StoredConversation.of(self._redis, conversation)).threads
            for channel in {where for where, _ in threads} & {*self._channels.support}:
                async with self._channel_locks[channel]:  # one reading serves all who wait
                    read = partial(GapReader.new_requests, channel=channel)
                    await self._attempt(reader, channel, read)
            name = await self._ticket_of(conversation) or "a new request"
            await self._attempt(reader, name, partial(self._read_conversation, conversation))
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
                await self._channels.load()
                if await self._round(self._reader(gap, is_urgent=False)):
                    self._failing_since, pause = None, PAUSE_AFTER_FAILURE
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

    async def _round(self, reader: GapReader) -> bool:
        """Read every place once. False if one is worth trying again."""
        outcomes: list[bool] = []
        # Among many channels, Slack's limit leaves time to read each only once.
        support = sorted(self._channels.support)
        few, many = ([], support) if self._channels.are_many else (support, [])

        async def step(name: str, read: ReadStep) -> None:
            try:
                outcomes.append(await self._attempt(reader, name, read))
            except Unavailable:
                outcomes.append(False)

        async def must_start_again() -> bool:
            """After a newer gap, new requests come before whatever is left."""
            latest = await self._watch.gap()
            if is_outdated := bool(latest and latest.until > reader.gap.until):
                outcomes.append(False)
            return is_outdated

        async def threads() -> None:
            for channel in (*self._channels.staff, *few):
                await step(channel, partial(self._read_old_threads, channel))
            for id in await reader.unread(await stored.open_tickets(self._redis)):
                if await must_start_again():
                    break
                await step(id, partial(self._read_ticket, id))

        async def channels() -> None:
            for channel in await stored.busiest_first(self._redis, many):
                await step(channel, partial(self._read_whole, channel))

        async def direct_messages() -> None:
            known, listed = await stored.direct_channels(self._redis), list[str]()
            await step("direct messages", partial(self._list_direct_messages, listed))
            # One that Baton has never heard from is the likeliest to hold a request.
            unread = iter(await reader.unread([*sorted({*listed} - {*known}), *known]))

            async def read_on() -> None:
                for channel in unread:
                    if await must_start_again():
                        break
                    await step("a direct message", partial(self._read_direct, channel))

            await _all_of(*(read_on() for _ in range(DIRECT_AT_ONCE)))

        for channel in few:
            await step(channel, partial(GapReader.new_requests, channel=channel))
        await _all_of(threads(), direct_messages(), channels())
        return all(outcomes)

    async def _attempt(self, reader: GapReader, name: str, read: ReadStep) -> bool:
        """Raises Unavailable for a passing fault. Any other is reported to staff and skipped.

        False if a later try may succeed, once the app's token or scopes are fixed.
        """
        gap = reader.gap
        if self._watch.slack_is_away:
            raise Unavailable("Slack is away")
        try:
            await read(reader)
        except Unavailable as fault:
            log.warning("Slack's history must wait", cause=str(fault))
            self._failing_since = self._failing_since or monotonic()
            if monotonic() - self._failing_since >= REPORT_FAILURES_AFTER.total_seconds():
                await self._notices.report("failing", gap, cause=str(fault))
            raise
        except Unreachable as fault:
            await self._report_unreadable(name, gap, str(fault))
        except BatonError as fault:
            log.warning("Slack refuses its history", cause=str(fault))
            await self._notices.report("refused", gap, cause=str(fault))
            return False
        except RedisError:
            raise
        except Exception as error:  # one odd message must not keep all the other places unread
            log.exception("a part of Slack's history could not be read")
            await self._report_unreadable(name, gap, type(error).__name__)
        return True

    async def _read_conversation(self, conversation: str, reader: GapReader) -> None:
        await reader.conversation(await StoredConversation.of(self._redis, conversation))

    async def _read_ticket(self, id: str, reader: GapReader) -> None:
        if ticket := await self._services.tickets.get(id):
            await self._read_conversation(ticket.conversation, reader)
        await reader.note_read_whole(id)

    async def _read_direct(self, channel: str, reader: GapReader) -> None:
        await reader.direct(channel, reader.look_back_to)
        await reader.note_read_whole(channel)

    async def _read_old_threads(self, channel: str, reader: GapReader) -> None:
        if not await reader.old_threads(channel, max_pages=MAX_PAGES):
            await self._notices.report("old_threads", reader.gap, what=await self._shown(channel))

    async def _read_whole(self, channel: str, reader: GapReader) -> None:
        if not await reader.whole(channel, max_pages=MAX_PAGES):
            await self._notices.report("old_threads", reader.gap, what=await self._shown(channel))

    async def _list_direct_messages(self, channels: list[str], reader: GapReader) -> None:
        try:
            channels += await reader.history.direct_channels()
        except Misconfigured:  # the app lacks `im:read`. A bad token fails the other steps too
            await self._notices.report("unlisted", reader.gap)

    async def _report_unreadable(self, name: str, gap: Gap, cause: str) -> None:
        await self._notices.report("unreadable", gap, what=await self._shown(name), cause=cause)

    async def _ticket_of(self, conversation: str) -> str:
        return text(await self._redis.hget(keys.conversation(conversation), "ticket") or "")

    async def _shown(self, name: str) -> str:
        """A channel by its name as well as its id."""
        if name in self._channels:
            with suppress(BatonError):
                return f"#{await self._directory.channel_name(name)} ({name})"
        return name

    def _reader(self, gap: Gap, *, is_urgent: bool) -> GapReader:
        channels, redis, services = self._channels, self._redis, self._services
        history = HistoryClient(self._client, self._rate_limit, is_urgent, channels.are_many)
        needs_mention = services.team.desk.only_when_mentioned
        replay = Replay(self._intake, self._directory, channels, redis, needs_mention, gap.since)
        return GapReader(history, replay, channels, redis, services.inbox, gap, self._seen)
