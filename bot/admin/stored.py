"""Opens the bot's Redis from outside the bot."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import datetime

from redis.asyncio import Redis
from redis.exceptions import RedisError

from baton.clock import Clock
from baton.errors import SetupError
from bot.config.settings import Settings
from bot.runtime.demo_clock import SharedClock
from bot.runtime.store.connection import connect
from bot.runtime.store.private_redis import redis_address
from bot.runtime.store.private_server import ADDRESS
from tools.fence import Command
from tools.replies import text

BATCH_SIZE = 200


def has_a_redis(settings: Settings) -> bool:
    """False until Baton has first run, unless REDIS_URL names one."""
    return bool(settings.redis_url) or (settings.baton_data_dir / ADDRESS).exists()


@asynccontextmanager
async def open_redis(settings: Settings) -> AsyncIterator[Redis]:
    if not has_a_redis(settings):
        raise SetupError(
            f"Baton has stored nothing in {settings.baton_data_dir}. Set REDIS_URL or "
            "BATON_DATA_DIR as it is for the bot; for the demo, add --demo."
        )
    address = redis_address(settings.redis_url, settings.baton_data_dir, as_guest=True)
    async with address as url, connect(url) as redis:
        try:
            yield redis
        except RedisError as error:
            raise SetupError(
                f"Redis failed part of the way through ({type(error).__name__}). Check the "
                "server, and run the command again."
            ) from None


async def now(redis: Redis) -> datetime:
    """Only the demo's Redis holds a clock that runs ahead."""
    demo = SharedClock(redis, Clock())
    await demo.catch_up()
    return demo.clock.now()


async def names_under(redis: Redis, prefix: str) -> list[str]:
    """What follows the prefix in each key. It scans, so it is for commands and never requests."""
    found = {text(key).removeprefix(prefix) async for key in redis.scan_iter(f"{prefix}*", 5000)}
    return sorted(found, key=lambda name: (len(name), name))


async def write_all(redis: Redis, commands: Iterable[Command]) -> None:
    """In one transaction, with no fence."""
    async with redis.pipeline() as write:
        for command in commands:
            write.execute_command(*command)
        await write.execute()


def batches(names: list[str]) -> list[list[str]]:
    return [names[start : start + BATCH_SIZE] for start in range(0, len(names), BATCH_SIZE)]
