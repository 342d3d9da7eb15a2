"""The first release's workers cannot read all that this one writes, so the two never share."""

import pytest
from redis.asyncio import Redis

from baton import keys
from baton.errors import SetupError
from bot.runtime.store import connection
from handover.model.ticket import FORMAT


@pytest.fixture
async def redis(redis_url):
    """As one of that release's workers keeps it."""
    async with Redis.from_url(redis_url) as redis:
        await redis.set(keys.FORMAT, 1)
        await redis.zadd("baton:workers", {"its name": 1})
        yield redis


async def test_nothing_starts_beside_an_old_worker_and_that_release_can_still_restart(
    redis, redis_url, monkeypatch
):
    monkeypatch.setattr(connection, "OLD_WORKERS_END_WITHIN", 0)

    with pytest.raises(SetupError, match="Stop them all before you start this version"):
        async with connection.connect(redis_url):
            pass

    assert await redis.get(keys.FORMAT) == b"1"


async def test_an_old_worker_that_was_killed_only_delays_the_start(redis, redis_url):
    await redis.pexpire("baton:workers", 300)

    async with connection.connect(redis_url):
        assert not await redis.exists("baton:workers")
        assert int(await redis.get(keys.FORMAT)) == FORMAT
