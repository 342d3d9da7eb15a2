"""Finds what was written in Slack during a gap.

A channel's history has no replies in it, and a thread can be read only by asking for that thread.
So each channel and thread is read separately, and not again until there is a newer gap.
"""

from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import timedelta
from itertools import filterfalse
from typing import Any

from redis.asyncio import Redis

from baton import keys
from bot.platforms.slack.api import Json
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.downtime.gaps import KEPT_FOR, Gap
from bot.platforms.slack.downtime.history import HistoryClient, in_order
from bot.platforms.slack.downtime.replay import Replay
from bot.platforms.slack.downtime.stored import (
    MessageRef,
    StoredConversation,
    has_message,
    has_thread,
)
from bot.runtime.background import all_of
from bot.runtime.inbox import Inbox

# Threads that began up to this long before the gap are looked at for new replies.
LOOK_BACK = timedelta(days=90)
# Slack's free plan hides old messages, which must not be taken for deleted.
DELETIONS_WITHIN = timedelta(days=60)
CLOCK_SKEW = timedelta(seconds=5)
THREADS_AT_ONCE = 4
WHOLE = "whole"  # in place of a timestamp: the channel's old threads have been read too


@dataclass(frozen=True)
class ReadMark:
    at: float  # the reading began no earlier than this
    present: frozenset[str] = frozenset()  # the timestamps of its messages


@dataclass(frozen=True)
class GapReader:
    history: HistoryClient
    replay: Replay
    channels: SlackChannels
    redis: Redis
    inbox: Inbox
    gap: Gap
    seen: dict[MessageRef, ReadMark]  # a channel's top level has no timestamp

    async def new_requests(self, channel: str) -> None:
        """The top level of a support channel."""
        if self._is_read(channel, ""):
            return
        oldest = max(self.gap.since, await self._stored_until(channel, ""))
        await self._store_requests(channel, await self._top_level(channel, oldest))

    async def whole(self, channel: str, *, max_pages: int) -> bool:
        """Its new requests and its old threads, from one reading. False at the page limit."""
        if self._is_read(channel, WHOLE):
            return True
        since = max(self.gap.since, await self._stored_until(channel, ""))
        seen: list[Json] = []
        is_whole = await self.old_threads(channel, max_pages=max_pages, seen=seen)
        newer = [message for message in seen if float(message["ts"]) >= since]
        await self._store_requests(channel, _roots(newer))
        self.seen[channel, WHOLE] = ReadMark(self.gap.now)
        return is_whole

    async def _store_requests(self, channel: str, messages: list[Json]) -> None:
        for message in messages:
            if not message.get("reply_count"):
                await self.replay.messages(channel, [message])
                self.seen[channel, message["ts"]] = ReadMark(
                    self.gap.now, frozenset([message["ts"]])
                )
            elif await self._may_be_answered(channel, message):
                await self.thread(channel, message["ts"])
            else:
                await self.replay.messages(channel, [message])
        self.seen[channel, ""] = ReadMark(self.gap.now)
        await self._note_read(channel, "")

    async def thread(self, channel: str, ts: str) -> None:
        if self._is_read(channel, ts):
            return
        messages = await self.history.thread(channel, ts)
        await self.replay.messages(channel, messages)
        present = (each["ts"] for each in messages if each.get("subtype") != "tombstone")
        self.seen[channel, ts] = ReadMark(self.gap.now, frozenset(present))
        await self._note_read(channel, ts)

    async def direct(self, channel: str, oldest: float) -> None:
        """A direct message, with those of its threads that have new replies."""
        messages = await self._top_level(channel, min(oldest, self.gap.since))
        await self.replay.messages(channel, messages)
        for message in filter(self._has_new_replies, messages):
            await self.thread(channel, message["ts"])
        self.seen[channel, ""] = ReadMark(self.gap.now, frozenset(each["ts"] for each in messages))

    async def old_threads(
        self, channel: str, *, max_pages: int, seen: list[Json] | None = None
    ) -> bool:
        """Read those with new replies, even a resolved ticket's. False at the page limit.

        `seen` gains the messages that it passes.
        """
        pages = 0
        async with aclosing(self.history.top_level(channel, self.look_back_to)) as top_level:
            async for page in top_level:
                if (pages := pages + 1) > max_pages:
                    return False
                if seen is not None:
                    seen += page
                await self._threads_on(channel, in_order(page))
        return True

    async def _threads_on(self, channel: str, page: list[Json]) -> None:
        """Whoever has waited longest comes first, so that interruptions cannot put them off."""
        for message in filterfalse(self._has_new_replies, page):
            await self._revision_of(channel, message)
        replied = filter(self._has_new_replies, page)
        firsts = iter(sorted(replied, key=lambda first: float(first["latest_reply"])))

        async def read_on() -> None:
            for first in firsts:
                if await self._may_have_missed_replies(channel, first):
                    await self.thread(channel, first["ts"])

        await all_of(*(read_on() for _ in range(THREADS_AT_ONCE)))

    async def _may_have_missed_replies(self, channel: str, first: Json) -> bool:
        ts = first["ts"]
        stored_until = await self._stored_until(channel, ts)
        if stored_until > min(float(first["latest_reply"]), self._needed_since):
            return False
        is_ours = channel in self.channels.support or await has_thread(self.redis, channel, ts)
        return is_ours and not self._is_after_the_gap(ts)

    async def conversation(self, stored: StoredConversation) -> None:
        """All of its threads, whole, so that edits and deletions show too."""
        for channel, ts in stored.threads:
            if not ts and not self._is_read(channel, ""):
                own = (float(at) for where, at in stored.messages if where == channel)
                await self.direct(channel, min(own, default=self.gap.since))
            elif ts and not channel.startswith("D") and not self._is_after_the_gap(ts):
                await self.thread(channel, ts)
                is_gone = ts not in self.seen[channel, ts].present and self._is_recent(ts)
                if is_gone and channel in self.channels.staff:
                    await self.replay.deletion(channel, ts)  # of a card
        await self._deletions(stored)

    @property
    def look_back_to(self) -> float:
        return self.gap.since - LOOK_BACK.total_seconds()

    async def unread(self, places: Iterable[str]) -> list[str]:
        """The direct messages or tickets that are still to be read, the most out of date first.

        Otherwise each interruption would start with the same ones, and never reach the last.
        """
        marks: dict[Any, Any] = await self.redis.hgetall(keys.GAP_READ)
        read_at = {place: float(marks.get(f"{place}:{WHOLE}".encode(), 0)) for place in places}
        unread = (place for place, at in read_at.items() if at < self._needed_since)
        return sorted(unread, key=read_at.__getitem__)

    async def note_read_whole(self, place: str) -> None:
        await self._note_read(place, WHOLE)

    async def _note_read(self, channel: str, ts: str) -> None:
        """In Redis, so that neither a newer gap nor another worker has to read it all again."""
        async with self.redis.pipeline() as write:
            write.hset(keys.GAP_READ, f"{channel}:{ts}", self.gap.now)
            write.expire(keys.GAP_READ, KEPT_FOR)
            await write.execute()

    async def _stored_until(self, channel: str, ts: str) -> float:
        read_at = await self.redis.hget(keys.GAP_READ, f"{channel}:{ts}")
        return float(read_at or 0) - 2 * CLOCK_SKEW.total_seconds()

    async def _deletions(self, stored: StoredConversation) -> None:
        """A deletion erases stored text, so each is first confirmed by asking for that message."""
        read = [(where[0], self.seen[where]) for where in stored.threads if where in self.seen]
        for channel, ts in stored.messages:
            readings = [seen for where, seen in read if where == channel]
            is_absent = readings and not any(ts in seen.present for seen in readings)
            if not is_absent or not self._is_recent(ts) or self._is_after_the_gap(ts):
                continue
            if await self.inbox.has_seen(f"slack:{channel}:{ts}:deleted"):
                continue
            found = [each for each in await self.history.thread(channel, ts) if each["ts"] == ts]
            if found:
                await self.replay.revision(channel, found[0])
            else:
                await self.replay.deletion(channel, ts)

    async def _revision_of(self, channel: str, message: Json) -> None:
        is_changed = "edited" in message or message.get("subtype") == "tombstone"
        if is_changed and await has_message(self.redis, channel, message["ts"]):
            await self.replay.revision(channel, message)

    async def _top_level(self, channel: str, oldest: float) -> list[Json]:
        pages = self.history.top_level(channel, oldest)
        return _roots([each async for page in pages for each in page])

    async def _may_be_answered(self, channel: str, first: Json) -> bool:
        """Baton may have answered it before Redis was restored, so its thread must be read."""
        has_spoken = self.replay.bot in first.get("reply_users", [self.replay.bot])
        return has_spoken and not await has_message(self.redis, channel, first["ts"])

    @property
    def _needed_since(self) -> float:
        return self.gap.now if self.gap.is_growing else self.gap.until

    def _is_read(self, channel: str, ts: str) -> bool:
        return (channel, ts) in self.seen and self.seen[channel, ts].at >= self._needed_since

    def _is_after_the_gap(self, ts: str) -> bool:
        heard_from = self.gap.until + CLOCK_SKEW.total_seconds()
        return not self.gap.is_growing and float(ts) > heard_from

    def _is_recent(self, ts: str) -> bool:
        return self.gap.now - float(ts) < DELETIONS_WITHIN.total_seconds()

    def _has_new_replies(self, message: Json) -> bool:
        return float(message.get("latest_reply") or 0) >= self.gap.since


def _roots(messages: list[Json]) -> list[Json]:
    """Without the replies that were also sent to the channel, which come with their threads."""
    return in_order([each for each in messages if each.get("thread_ts") in (None, each["ts"])])
