"""Which channels and threads are read for a gap, in what order, and what a failure leads to."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from time import monotonic

import structlog
from redis.exceptions import RedisError
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, Unavailable
from bot.platforms.adapter import Services
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.directory import SlackDirectory
from bot.platforms.slack.downtime import stored
from bot.platforms.slack.downtime.gap_notices import GapNotices
from bot.platforms.slack.downtime.gaps import Gap
from bot.platforms.slack.downtime.history import HistoryClient, HistoryRateLimit
from bot.platforms.slack.downtime.reader import GapReader, ReadMark
from bot.platforms.slack.downtime.replay import Replay
from bot.platforms.slack.downtime.stored import MessageRef, StoredConversation
from bot.platforms.slack.downtime.watch import DowntimeWatch
from bot.platforms.slack.messages import SlackIntake
from bot.runtime.background import all_of
from bot.runtime.outbox.platform import Misconfigured, Unreachable

log = structlog.get_logger()
DIRECT_AT_ONCE = 4
REPORT_FAILURES_AFTER = timedelta(seconds=20)
MAX_PAGES = 40  # of a channel's older messages

ReadStep = Callable[[GapReader], Awaitable[object]]


class Places:
    def __init__(
        self,
        client: AsyncWebClient,
        directory: SlackDirectory,
        channels: SlackChannels,
        intake: SlackIntake,
        watch: DowntimeWatch,
        services: Services,
        notices: GapNotices,
    ) -> None:
        self._client, self._directory, self._channels = client, directory, channels
        self._intake, self._watch, self._services = intake, watch, services
        self._redis, self._notices, self._rate_limit = services.redis, notices, HistoryRateLimit()
        self._seen: dict[MessageRef, ReadMark] = {}
        self._channel_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failing_since: float | None = None

    def forget_what_was_read(self) -> None:
        self._seen.clear()

    async def read_for(self, conversation: str, gap: Gap) -> None:
        """Read what one conversation waits for. Raises Unavailable for a passing fault."""
        await self._channels.load()
        reader = self._reader(gap, is_urgent=True)
        # A message at the top level can belong to this conversation, or come before it.
        threads = (await StoredConversation.of(self._redis, conversation)).threads
        for channel in {where for where, _ in threads} & {*self._channels.support}:
            async with self._channel_locks[channel]:  # one reading serves all who wait
                read = partial(GapReader.new_requests, channel=channel)
                await self._attempt(reader, channel, read)
        name = await stored.ticket_of(self._redis, conversation) or "a new request"
        await self._attempt(reader, name, partial(self._read_conversation, conversation))

    async def read_all(self, gap: Gap) -> bool:
        """Read every place once. False if one is worth trying again."""
        await self._channels.load()
        reader = self._reader(gap, is_urgent=False)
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

        async def old_threads(channels: Iterable[str]) -> None:
            for channel in channels:
                await step(channel, partial(self._read_old_threads, channel))

        async def threads() -> None:
            await all_of(old_threads(self._channels.staff), old_threads(few))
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

            await all_of(*(read_on() for _ in range(DIRECT_AT_ONCE)))

        for channel in few:
            await step(channel, partial(GapReader.new_requests, channel=channel))
        await all_of(threads(), direct_messages(), channels())
        if all(outcomes):
            self._failing_since = None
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
