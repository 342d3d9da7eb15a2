"""What Redis already holds of Slack: the threads and messages that lead to conversations."""

from dataclasses import dataclass
from typing import Self

from redis.asyncio import Redis

from baton import keys
from bot.platforms.slack.api import PLATFORM
from handover.model.ticket import STATUSES
from handover.storage import indexes
from tools.replies import text

_THREADS = keys.alias(f"{PLATFORM}:")
_MESSAGES = keys.alias(f"message:{PLATFORM}:")
SCANNED_AT_ONCE = 5000

MessageRef = tuple[str, str]  # a channel and a timestamp


@dataclass(frozen=True)
class StoredConversation:
    threads: list[MessageRef]  # the customer's and the cards'; a direct message has no timestamp
    messages: list[MessageRef]

    @classmethod
    async def of(cls, redis: Redis, conversation: str) -> Self:
        fields = await redis.hkeys(keys.conversation(conversation))
        aliases = [text(field).removeprefix("alias:") for field in fields]
        return cls(_refs(aliases, _THREADS), _refs(aliases, _MESSAGES))


async def has_message(redis: Redis, channel: str, ts: str) -> bool:
    return bool(await redis.exists(f"{_MESSAGES}{channel}:{ts}"))


async def has_thread(redis: Redis, channel: str, ts: str) -> bool:
    return bool(await redis.exists(f"{_THREADS}{channel}:{ts}"))


async def ticket_of(redis: Redis, conversation: str) -> str:
    return text(await redis.hget(keys.conversation(conversation), "ticket") or "")


async def newest_message(redis: Redis) -> float | None:
    stored = _refs(await _scan(redis, f"{_MESSAGES}*[0-9]"), _MESSAGES)
    return max((float(ts) for _, ts in stored), default=None)


async def direct_channels(redis: Redis) -> list[str]:
    return [channel for channel, _ in _refs(await _scan(redis, f"{_THREADS}*:"), _THREADS)]


async def busiest_first(redis: Redis, channels: list[str]) -> list[str]:
    """Accounts' channels with an open ticket, then by their latest ticket, then the rest."""
    async with redis.pipeline(transaction=False) as read:
        for channel in channels:
            read.zrevrange(indexes.of_channel(channel), 0, 0, withscores=True)
        ranks = [top[0][1] if top else 0 for top in await read.execute()]
    return [channel for _, channel in sorted(zip(ranks, channels, strict=True), reverse=True)]


async def open_tickets(redis: Redis) -> list[str]:
    async with redis.pipeline() as read:
        for status in STATUSES:
            if status != "resolved":
                read.zrevrange(keys.with_status(status), 0, -1)
        return [text(id) for ids in await read.execute() for id in ids]


async def _scan(redis: Redis, pattern: str) -> list[str]:
    return [text(key) async for key in redis.scan_iter(pattern, SCANNED_AT_ONCE)]


def _refs(aliases: list[str], prefix: str) -> list[MessageRef]:
    parts = (
        each.removeprefix(prefix).partition(":") for each in aliases if each.startswith(prefix)
    )
    return sorted((channel, ts) for channel, _, ts in parts)
