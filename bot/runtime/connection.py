"""Connects to Redis, and checks that it can be trusted with what Baton stores."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, NoPermissionError, RedisError

from baton import keys
from baton.errors import SetupError
from bot.runtime.client import MOST_CONNECTIONS, TIMEOUT_SECONDS, Client
from handover.ticket import FORMAT

OLDEST_SERVER = 7
ACL = "~* +@all -@dangerous +info"
ENCODE = "In a password, write @ : / ? # [ ] % as %40 %3A %2F %3F %23 %5B %5D %25."


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Redis]:
    async with Client(pool_for(url)) as redis:
        try:
            await _check_server(redis)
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
    try:
        pool.make_connection()  # type: ignore[no-untyped-call]
    except (TypeError, RedisError):
        raise SetupError(
            "REDIS_URL has an option after its ? that cannot be used. Those for TLS are "
            "ssl_ca_certs, ssl_certfile and ssl_keyfile, and they need rediss://, with a second s."
        ) from None
    for option in ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile"):
        if (file := pool.connection_kwargs.get(option)) and not os.access(file, os.R_OK):
            raise SetupError(f"Cannot read {file}, the {option} of REDIS_URL. Check its path.")
    return pool


async def _check_server(redis: Redis) -> None:
    info = await redis.info()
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
    await redis.eval("", 0)  # a user without scripts would otherwise fail only at the first message
    stored = await redis.set(keys.FORMAT, FORMAT, nx=True, get=True)
    if int(stored or FORMAT) > FORMAT:
        raise SetupError("This Redis was written by a newer Baton. Upgrade this one to match.")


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
    elif "unknown command" in cause:
        fix = f"Use Redis {OLDEST_SERVER} or newer, with no command renamed."
    elif "mismatch" in cause and "CERTIFICATE_VERIFY_FAILED" in cause:
        fix = "Use the host name that the server's certificate was made for."
    elif "certificate has expired" in cause:
        fix = "Renew the server's certificate."
    elif "CERTIFICATE_VERIFY_FAILED" in cause or "[X509" in cause:
        fix = "Name the PEM file of the CA that signed its certificate: ?ssl_ca_certs=/path/ca.pem"
    elif is_tls:
        fix = (
            "Check the address, and that the server is running with TLS on that port. If it asks "
            "for a client's certificate, add ssl_certfile and ssl_keyfile after the ?."
        )
    else:
        fix = "Check the address, and that the server is running. For TLS, begin with rediss://."
    return f"Cannot use the Redis at REDIS_URL ({cause}). {fix}"
