"""Replies in a thread that has no ticket. The message that opens one may still be on its way.

Redis: a hash for each conversation.
"""

from collections.abc import Iterator

from redis.asyncio import Redis

from baton import keys
from handover.model.events import MessageReceived
from tools.fence import Command

KEPT_SECONDS = 600


async def kept(redis: Redis, conversation: str) -> list[MessageReceived]:
    stored = await redis.hvals(keys.early_replies(conversation))
    return sorted(map(MessageReceived.model_validate_json, stored), key=lambda reply: reply.sent_at)


def keeping(conversation: str, reply: MessageReceived) -> Iterator[Command]:
    yield "HSET", keys.early_replies(conversation), reply.id, reply.model_dump_json()
    yield "EXPIRE", keys.early_replies(conversation), KEPT_SECONDS


def dropping(conversation: str, message: str) -> Command:
    return "HDEL", keys.early_replies(conversation), message
