"""Redis: whether it answers, and can be trusted with approvals and the record of payments."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

from baton import keys
from bot.config.baton_toml import Config
from bot.config.findings import Finding, Findings, failure, ok, skipped, warning
from bot.config.settings import Settings
from bot.runtime.store.connection import (
    OLDEST_SERVER,
    STOP_OLD_WORKERS,
    check_rights,
    explained,
    pool_for,
)
from bot.runtime.store.private_server import ADDRESS, server_program
from graph.checkpoints.choice import default_saver, has_search_modules, holds_search_checkpoints
from handover.model.ticket import FORMAT
from tools.replies import text

Level = Callable[[str], Finding]


def client_for(settings: Settings) -> Redis:
    """Not `connect`, which records a format, nor `private_redis`, which takes a lock."""
    url = settings.redis_url.get_secret_value()
    with suppress(OSError):
        url = url or (settings.baton_data_dir / ADDRESS).read_text()
    return Redis.from_pool(pool_for(url)) if url else no_server()


def no_server() -> Redis:
    return Redis.from_pool(pool_for(f"unix://{os.devnull}"))


async def check_redis(settings: Settings, config: Config) -> Findings:
    url = settings.redis_url.get_secret_value()
    is_real = settings.has_real_shop or config.plugins.writes
    # A failure just where it would stop the start.
    risk = failure if is_real and not settings.baton_allow_volatile_redis else warning
    try:
        async with client_for(settings) as redis:
            info = await redis.info()
            yield _server(info, "at REDIS_URL" if url else f"in {settings.baton_data_dir}")
            await check_rights(redis)
            yield await _persistence(redis, info, risk)
            yield _eviction(info, risk)
            if is_newer := int(await redis.get(keys.FORMAT) or FORMAT) > FORMAT:
                yield failure("A newer Baton has written to this Redis. Upgrade this one to match.")
            if await redis.exists(keys.OLD_WORKERS):
                yield warning(STOP_OLD_WORKERS)
            yield await _saver(redis, settings, is_newer=is_newer)
    except (RedisError, OSError) as error:
        if url:
            yield failure(explained(error, is_tls=url.startswith("rediss:")))
        else:
            yield _data_folder(settings.baton_data_dir)
            yield await _private_server()
            yield skipped("The checkpoint saver can be checked only while Baton runs.")


def _server(info: dict[str, Any], where: str) -> Finding:
    version = str(info.get("redis_version", OLDEST_SERVER))
    name = f"Valkey {info['valkey_version']}" if "valkey_version" in info else f"Redis {version}"
    if int(version.partition(".")[0]) < OLDEST_SERVER:
        return failure(f"{name} is too old. Use Redis {OLDEST_SERVER} or newer.")
    if info.get("cluster_enabled") or info.get("role") == "slave":
        return failure(f"{name} is a cluster or a replica. Point REDIS_URL at a single primary.")
    return ok(f"{name} answers {where}.")


async def _persistence(redis: Redis, info: dict[str, Any], risk: Level) -> Finding:
    if "err" in (info.get("aof_last_write_status"), info.get("rdb_last_bgsave_status")):
        return failure("It could not write to its disk. Free some space, and read its log.")
    if info.get("aof_enabled"):
        return ok("It logs each write to disk.")
    try:
        snapshots = (await redis.config_get("save")).get("save")
    except ResponseError:
        snapshots = None
    if snapshots == "":
        return risk(
            "It keeps nothing on disk, so a restart would lose approvals and the record of "
            "payments. Set appendonly yes.",
        )
    kept = "only takes snapshots" if snapshots else "logs no writes, and may take no snapshots"
    return warning(f"It {kept}, so a crash may lose the latest approvals. Set appendonly yes.")


def _eviction(info: dict[str, Any], risk: Level) -> Finding:
    policy = info.get("maxmemory_policy")
    if policy is None:
        return warning("It hides its maxmemory-policy. Ask your provider for noeviction.")
    if policy == "noeviction" or not info.get("maxmemory"):
        return ok("It evicts no keys.")
    return risk(
        f"It evicts keys when it is full ({policy}), which could lose an approval or the record "
        "of a payment. Set maxmemory-policy noeviction.",
    )


async def _saver(redis: Redis, settings: Settings, *, is_newer: bool) -> Finding:
    wanted, has_modules = settings.baton_checkpointer, await has_search_modules(redis)
    recorded = text(await redis.get(keys.SAVER) or "")
    default = await default_saver(redis)
    # What a newer Baton has stored may be under keys that this one does not know.
    is_in_doubt = recorded == "search" and default == "core" and not is_newer
    if is_in_doubt and not await holds_search_checkpoints(redis):
        recorded = ""
    saver = recorded or wanted or default
    if wanted not in (None, saver):
        return failure(
            f"BATON_CHECKPOINTER is {wanted}, but its conversations are in the {saver} saver. "
            "Unset BATON_CHECKPOINTER."
        )
    if saver == "search" and not has_modules:
        fix = "Load them" if recorded else "Load them, or unset BATON_CHECKPOINTER"
        return failure(f"The search saver needs the JSON and Search modules, in database 0. {fix}.")
    if saver == "search" and default == "core":
        fix = "Move the data to Redis 8" if recorded else "Unset BATON_CHECKPOINTER"
        return warning(f"The search saver is made for Redis's modules, not Valkey's. {fix}.")
    return ok(f"Its conversations {'are' if recorded else 'will be'} in the {saver} saver.")


def _data_folder(folder: Path) -> Finding:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return ok(f"REDIS_URL is not set, so `baton run` keeps a Redis of its own in {folder}.")
    return failure(f"Cannot write to {folder}. Set BATON_DATA_DIR to a folder that Baton may use.")


async def _private_server() -> Finding:
    program = server_program()
    asked = await asyncio.create_subprocess_exec(
        program, "--version", stdout=asyncio.subprocess.PIPE
    )
    version = re.search(r"v=((\d+)\S*)", (await asked.communicate())[0].decode())
    if version and int(version[2]) >= OLDEST_SERVER:
        return ok(f"It will start {Path(program).name} {version[1]}, logging each write to disk.")
    return failure(f"{program} is too old, or broken. Install Redis {OLDEST_SERVER} or newer.")
