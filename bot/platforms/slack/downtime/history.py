"""Reads Slack's history page by page, within its rate limits."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from time import monotonic

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from baton.errors import Unavailable
from bot.platforms.slack.api import Json, pages, read
from bot.runtime.outbox.platform import ThreadGone

PAGE = 500  # Slack gives fewer where an app is capped
WITH_METADATA: Json = {"include_all_metadata": True}
TRIES = 3
PAUSE_SECONDS = 0.5
POLL_SECONDS = 0.05
# After a refusal, Slack's next calls go to the conversations that wait, ahead of the background.
HEAD_START_SECONDS = 1
# Of the 50 calls a minute that each method is allowed. The rest are for conversations that wait.
BACKGROUND_PER_MINUTE = 40

Call = Callable[..., Awaitable[AsyncSlackResponse]]
Pages = AsyncGenerator[list[Json], None]


@dataclass
class HistoryRateLimit:
    """Slack limits each method by itself. Shared by all who read history in this process."""

    not_before: dict[str, float] = field(default_factory=dict)
    urgent: Counter[str] = field(default_factory=Counter)
    next_in_background: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class HistoryClient:
    client: AsyncWebClient
    limit: HistoryRateLimit
    is_urgent: bool  # a conversation waits for it
    is_long: bool  # there is more to read than Slack would let pass as a burst

    def top_level(self, channel: str, oldest: float) -> Pages:
        asked = {"channel": channel, "oldest": f"{oldest:.6f}", "inclusive": True}
        return self._pages(self.client.conversations_history, "messages", asked | WITH_METADATA)

    async def thread(self, channel: str, ts: str) -> list[Json]:
        """The whole of it, its first message included. Empty if that has been deleted."""
        asked = {"channel": channel, "ts": ts} | WITH_METADATA
        try:
            found = self._pages(self.client.conversations_replies, "messages", asked)
            return in_order([message async for page in found for message in page])
        except ThreadGone:
            return []

    async def direct_channels(self) -> list[str]:
        found = self._pages(self.client.users_conversations, "channels", {"types": "im"})
        return [im["id"] async for page in found for im in page if im.get("user") != "USLACKBOT"]

    def _pages(self, method: Call, listed: str, asked: Json) -> Pages:
        def fetch(cursor: str | None) -> Awaitable[AsyncSlackResponse]:
            call = partial(method, **asked, limit=PAGE, cursor=cursor)
            return self._rate_limited(method.__name__, call)

        return pages(fetch, listed)

    async def _rate_limited(self, method: str, call: Call) -> AsyncSlackResponse:
        limit, tries = self.limit, 0
        if self.is_long and not self.is_urgent:
            at = max(monotonic(), limit.next_in_background.get(method, 0))
            limit.next_in_background[method] = at + 60 / BACKGROUND_PER_MINUTE
            await asyncio.sleep(at - monotonic())
        limit.urgent[method] += self.is_urgent
        try:
            while True:
                gives_way = not self.is_urgent and limit.urgent[method]
                ready = limit.not_before.get(method, 0) + (HEAD_START_SECONDS if gives_way else 0)
                if monotonic() < ready:
                    await asyncio.sleep(POLL_SECONDS)
                    continue
                try:
                    return await read(call())
                except Unavailable as fault:
                    if fault.retry_after:
                        limit.not_before[method] = monotonic() + fault.retry_after
                    if (tries := tries + 1) == TRIES:
                        raise
                    await asyncio.sleep(PAUSE_SECONDS)
        finally:
            limit.urgent[method] -= self.is_urgent


def in_order(messages: list[Json]) -> list[Json]:
    """Oldest first, and each once: a thread's first message can lead every page."""
    return sorted({each["ts"]: each for each in messages}.values(), key=lambda m: float(m["ts"]))
