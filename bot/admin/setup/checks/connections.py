"""The tracker, the webhook's receiver and MCP servers. Nothing is filed, sent or called."""

import asyncio
from contextlib import suppress

import httpx
from redis.exceptions import RedisError

from baton import keys
from baton.errors import SetupError, Unavailable
from bot.admin.setup.checks.storage import client_for
from bot.app.validation import check_mcp
from bot.config.baton_toml import Config
from bot.config.findings import SECONDS, Findings, failure, ok, warning
from bot.config.settings import Settings
from tools.replies import text
from tools.trackers.settings import open_tracker


async def check_tracker(settings: Settings) -> Findings:
    async with open_tracker(settings) as tracker:
        if tracker:
            yield ok(f"{tracker.title} answers. Issues will be filed in {await tracker.check()}.")
            if await tracker.is_public():
                yield warning("Anyone can read it, so an issue will hold only what staff type.")


async def check_webhooks(settings: Settings) -> Findings:
    if not (address := settings.baton_webhook_url.get_secret_value()):
        return
    url = httpx.URL(address)
    is_secure = url.scheme == "https"
    try:
        _, writer = await asyncio.open_connection(
            url.host, url.port or (443 if is_secure else 80), ssl=is_secure or None
        )
    except OSError as error:
        cause = type(error).__name__
        yield warning(f"Cannot connect to {url.host} ({cause}). Events will wait for it.")
        return
    writer.close()
    yield ok(f"{url.host} takes connections. No event was sent.")
    if not is_secure and url.host not in ("localhost", "127.0.0.1"):
        yield warning("Events name customers, and http:// does not encrypt them. Use https://.")


async def check_mcp_servers(settings: Settings, config: Config) -> Findings:
    if not config.mcp:
        return
    check_mcp(config)
    first_seen = {}
    with suppress(SetupError, RedisError):  # Redis's own check says why
        async with client_for(settings) as redis:
            first_seen = {
                text(k): text(v) for k, v in (await redis.hgetall(keys.MCP_SCHEMAS)).items()
            }
    for server in config.mcp_servers:
        async with server.running(None, first_seen):
            for name, tool in server.options.tools.items():
                try:
                    await server.verify(name, seconds=SECONDS / 2)
                except Unavailable as fault:
                    yield failure(f"{fault}.")
                else:
                    does = "only reads" if tool.reads_only else "writes"
                    yield ok(f"{server.name} has {tool.tool or name}, which you say {does}.")
