"""Connects to Redis, and checks that it can be trusted with what Baton stores."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError

from baton import keys
from baton.errors import SetupError
from handover.ticket import FORMAT

OLDEST_SERVER = 7


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Redis]:
    # No retries: a script whose reply was lost may have run, and replay starts from what is stored.
    pool = BlockingConnectionPool.from_url(
        url, max_connections=200, socket_timeout=10, retry=Retry(NoBackoff(), 0)
    )
    async with Redis.from_pool(pool) as redis:
        try:
            await _check_versions(redis)
        except AuthenticationError:
            raise SetupError(
                "Redis refused the password. Put the right one in REDIS_URL, "
                "as in redis://:password@host:6379."
            ) from None
        except RedisError as error:
            raise SetupError(
                f"Cannot use the Redis at REDIS_URL ({error}). Check the address, and that "
                "the server is running."
            ) from None
        yield redis


async def check_durable(redis: Redis) -> None:
    """Refuse only what is known to be unsafe: hosted services often hide their settings."""
    memory, persistence = await redis.info("memory"), await redis.info("persistence")
    policy = memory.get("maxmemory_policy", "noeviction")
    allow = "or set BATON_ALLOW_VOLATILE_REDIS=true to accept the risk"
    if memory.get("maxmemory") and policy != "noeviction":
        raise SetupError(
            f"This Redis evicts keys when it is full (maxmemory-policy {policy}), which could "
            f"lose an approval or the record of a payment. Set it to noeviction, {allow}."
        )
    try:
        snapshots = (await redis.config_get("save")).get("save")
    except RedisError:
        return
    if snapshots == "" and persistence.get("aof_enabled") == 0:
        raise SetupError(
            "This Redis keeps nothing on disk, so a restart would lose approvals and the record "
            f"of payments. Start it with appendonly yes, {allow}."
        )


async def _check_versions(redis: Redis) -> None:
    version = str((await redis.info("server")).get("redis_version", OLDEST_SERVER))
    if int(version.partition(".")[0]) < OLDEST_SERVER:
        raise SetupError(f"Redis {version} is too old. Use Redis {OLDEST_SERVER} or newer.")
    stored = await redis.set(keys.FORMAT, FORMAT, nx=True, get=True)
    if int(stored or FORMAT) > FORMAT:
        raise SetupError("This Redis was written by a newer Baton. Upgrade this one to match.")
