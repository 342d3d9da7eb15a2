"""Connects to Redis, and checks that it can be trusted with what Baton stores."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import parse_qs, urlsplit

from redis.asyncio import BlockingConnectionPool, ConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, NoPermissionError, RedisError
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_fixed

from baton import keys
from baton.errors import SetupError
from bot.config.settings import FEWEST_CONNECTIONS
from handover.model.ticket import FORMAT

OLDEST_SERVER = 7
TIMEOUT_SECONDS = 10
# Docket keeps two connections of its own, to listen for orders to pause or cancel a task.
DOCKET_CONNECTIONS = 2
MOST_CONNECTIONS = 200
ACL = "~* &* +@all -@dangerous +info"
ENCODE = "In a password, write @ : / ? # [ ] % as %40 %3A %2F %3F %23 %5B %5D %25."
# Unless told otherwise, a process takes this share of what the server allows. That leaves room for
# a listener, a worker, their successors during a restart, and a command.
PROCESSES = 5
_FULL = "Set BATON_REDIS_CONNECTIONS to the server's limit, divided by Baton's processes"
# A worker that was killed still looks alive until its heartbeat lapses.
OLD_WORKERS_END_WITHIN = 12
STOP_OLD_WORKERS = (
    "Workers of the previous release are running on this Redis, and cannot read all that this one "
    "writes. Stop them all before you start this version. CHANGELOG.md has the steps."
)
_RAISE_FORMAT = """
local stored = tonumber(redis.call('GET', KEYS[1])) or 0
if stored < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], ARGV[1]) end
return stored
"""


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Redis]:
    pool = pool_for(url)
    async with Redis.from_pool(pool) as redis:
        try:
            info = await redis.info()
            if "max_connections" not in parse_qs(urlsplit(url).query) and "maxclients" in info:
                share = int(info["maxclients"]) // PROCESSES
                pool.max_connections = max(FEWEST_CONNECTIONS, min(share, MOST_CONNECTIONS))
            pool.max_connections -= DOCKET_CONNECTIONS
            await _check_server(redis, info)
        except (RedisError, OSError) as error:
            raise SetupError(explained(error, is_tls=url.startswith("rediss:"))) from None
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


def pool_for(url: str) -> BlockingConnectionPool:
    """Python's own errors would quote the part of a password that was taken for a port."""
    unreadable = SetupError(
        f"REDIS_URL is not an address such as rediss://user:password@host:6379/0. {ENCODE}"
    )
    try:
        parts = urlsplit(url)
        if parts.scheme != "unix" and "@" in parts.path + parts.query + parts.fragment:
            raise unreadable
        # No retries: a script whose reply was lost may have run. Replay starts from what is stored.
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=MOST_CONNECTIONS,
            socket_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
    except ValueError:
        raise unreadable from None
    if pool.max_connections < FEWEST_CONNECTIONS:
        raise SetupError(f"The max_connections of REDIS_URL must be {FEWEST_CONNECTIONS} or more.")
    try:
        # A plain pool, as Docket makes, which takes fewer options than a blocking one.
        ConnectionPool.from_url(url).make_connection()  # type: ignore[no-untyped-call]
    except (TypeError, RedisError):
        raise SetupError(
            "REDIS_URL has an option after its ? that cannot be used. Those for TLS are "
            "ssl_ca_certs, ssl_certfile and ssl_keyfile, and they need rediss://, with a second s."
        ) from None
    for option in ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile"):
        if (file := pool.connection_kwargs.get(option)) and not os.access(file, os.R_OK):
            raise SetupError(f"Cannot read {file}, the {option} of REDIS_URL. Check its path.")
    return pool


async def _check_server(redis: Redis, info: Mapping[str, Any]) -> None:
    version = str(info.get("redis_version", OLDEST_SERVER))
    if int(version.partition(".")[0]) < OLDEST_SERVER:
        raise SetupError(f"Redis {version} is too old. Use Redis {OLDEST_SERVER} or newer.")
    if info.get("cluster_enabled"):
        raise SetupError(
            "REDIS_URL is a Redis Cluster, where Baton cannot change several keys in one step. "
            "Use a server with cluster mode off."
        )
    if info.get("role") == "slave" or "sentinel_masters" in info:
        raise SetupError("REDIS_URL is a replica or a Sentinel. Give the primary's address.")
    await check_rights(redis)
    await _outlast_old_workers(redis)
    if await redis.eval(_RAISE_FORMAT, 1, keys.FORMAT, FORMAT) > FORMAT:
        raise SetupError("This Redis was written by a newer Baton. Upgrade this one to match.")


async def _outlast_old_workers(redis: Redis) -> None:
    """Before the format is raised, so that after a refusal they can still be restarted."""
    async for attempt in AsyncRetrying(
        wait=wait_fixed(0.2),
        stop=stop_after_delay(OLD_WORKERS_END_WITHIN),
        reraise=True,
        retry=retry_if_exception_type(SetupError),
    ):
        with attempt:
            if await redis.exists(keys.OLD_WORKERS):
                raise SetupError(STOP_OLD_WORKERS)


async def check_rights(redis: Redis) -> None:
    """Fail now, and not at the first message, if the user may not run scripts or publish."""
    await redis.eval("return redis.call('PUBLISH', 'baton-probe', '')", 0)


def explained(error: Exception, *, is_tls: bool) -> str:
    # A server that does not know a command repeats its arguments, the password among them.
    cause = str(error).partition(", with args")[0].rstrip(". ")
    if isinstance(error, AuthenticationError):
        return (
            "Redis refused the password. Put the right one in REDIS_URL, as in "
            f"redis://:password@host:6379, with any user's name before the colon. {ENCODE}"
        )
    if isinstance(error, NoPermissionError) or "ACL failure" in cause:
        fix = f"Give its user these rights: {ACL}"
    elif "max number of clients" in cause:
        fix = f"{_FULL}."
    elif "unknown command" in cause:
        fix = f"Use Redis {OLDEST_SERVER} or newer, with no command renamed."
    elif "mismatch" in cause and "CERTIFICATE_VERIFY_FAILED" in cause:
        fix = "Use the host name that the server's certificate was made for."
    elif "certificate has expired" in cause:
        fix = "Renew the server's certificate."
    elif "CERTIFICATE_VERIFY_FAILED" in cause or "[X509" in cause:
        fix = (
            "Add ?ssl_ca_certs=/path/ca.pem, the file of the CA that signed its certificate. If "
            "your provider gives no such file, as on Heroku, set BATON_REDIS_TLS_VERIFY=false."
        )
    elif is_tls:
        fix = (
            "Check the address, and that the server is running with TLS on that port. If it asks "
            "for a client's certificate, add ssl_certfile and ssl_keyfile after the ?."
        )
    else:
        fix = "Check the address, and that the server is running. For TLS, begin with rediss://."
    # A full server hangs up at once, often before its reason can be read.
    if any(words in cause for words in ("Connection lost", "closed by", "reset by", "Broken pipe")):
        fix += f" If it has no connection left: {_FULL}."
    return f"Cannot use the Redis at REDIS_URL ({cause}). {fix}"
