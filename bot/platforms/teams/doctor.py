"""Teams's sign-in and channels. It never tells a bot whether a team is public."""

from contextlib import suppress
from dataclasses import dataclass, field

import httpx
from redis.asyncio import Redis
from redis.exceptions import RedisError

from baton.errors import BatonError
from baton.wording import counted
from bot.config.channels import Channels
from bot.config.findings import Finding, Findings, failure, ok, skipped, warning
from bot.config.settings import Settings
from bot.platforms.teams.connector import TIMEOUT_SECONDS, open_connector
from bot.platforms.teams.directory import TeamsDirectory, name_of
from bot.platforms.teams.exposure import ChannelExposure
from bot.platforms.teams.graph import GraphClient
from bot.platforms.teams.sdk import Member
from bot.platforms.teams.store import TeamsStore
from bot.runtime.outbox.platform import Misconfigured, Unreachable


async def check_teams(
    settings: Settings, channels: Channels, redis: Redis, id_help: str
) -> Findings:
    yield await _signing_keys(settings.teams_openid_url)
    async with open_connector(settings) as connector:
        await connector.token()
        yield ok("Microsoft accepts TEAMS_CLIENT_ID and TEAMS_CLIENT_SECRET.")
        store = TeamsStore(redis, settings.teams_tenant_ids[0])
        graph = GraphClient(connector.http.http, settings)
        directory = TeamsDirectory(connector, graph, store, settings.teams_tenant_ids, channels)
        checks = _StaffChecks(store, directory, ChannelExposure(connector, store, channels))
        for setting, channel in channels.with_settings():
            name, chat = f"{setting}: {channel}", None
            with suppress(RedisError):  # its own check says why
                chat = await store.chat(channel)
            if chat is None:
                yield skipped(
                    f"{name} can be checked once Baton has heard from Teams. Leave `baton run` "
                    "running, mention Baton in the staff channel, and run this again."
                )
                continue
            try:
                roster = await connector.roster(chat, channel)
            except Unreachable as fault:
                yield failure(f"{name} cannot be read ({fault}). Add the app to it. {id_help}")
            except Misconfigured:
                raise
            except BatonError as fault:
                yield failure(f"{name} was not read ({fault}). Check the id, and try again.")
            else:
                yield ok(f"{name} has the app in it.")
                if channel in channels.staff:
                    async for finding in checks.channel(name, channel, chat.tenant, roster):
                        yield finding
                else:
                    checks.customers[channel] = {member.id for member in roster}


async def _signing_keys(openid_url: str) -> Finding:
    address = openid_url.replace("/openidconfiguration", "/keys")  # as the SDK derives it
    with suppress(httpx.HTTPError, ValueError, KeyError):
        async with httpx.AsyncClient(timeout=TIMEOUT_SECONDS) as http:
            if (await http.get(address)).raise_for_status().json()["keys"]:
                return ok("Microsoft's signing keys can be fetched.")
    return failure(
        f"There are no signing keys at {address}, so every message would be refused. Check the "
        "network, and TEAMS_OPENID_URL if you have set it."
    )


@dataclass(frozen=True)
class _StaffChecks:
    store: TeamsStore
    directory: TeamsDirectory
    exposure: ChannelExposure
    customers: dict[str, set[str]] = field(default_factory=dict)  # by support channel

    async def channel(self, name: str, channel: str, tenant: str, roster: list[Member]) -> Findings:
        staff = {member.id for member in roster}
        guests = [member for member in roster if not self.directory.belongs(member)]
        outsiders = [guest for guest in guests if not self.directory.is_named(guest, tenant)]
        if outsiders:
            yield warning(
                f"{name} has guests or another tenant's people, who are not staff but can read "
                f"every card: {', '.join(map(name_of, outsiders))}. Remove them, or name them in "
                "guests under [approvals] in baton.toml."
            )
        if len(outsiders) == len(roster):
            yield failure(
                f"{name} has nobody of your own tenant, so nobody could decide. Add staff."
            )
        if fault := await self.exposure.of(channel, staff):
            yield failure(fault)
            return
        if within := [support for support, members in self.customers.items() if members <= staff]:
            yield warning(
                f"{name} has everyone who is in {within[0]}, so they can all approve refunds. A "
                "standard channel's members are its whole team: give staff a private one."
            )
        elif roster and not outsiders:
            guest = "no guest but those named" if guests else "no guest"
            yield ok(f"{name} has {counted(len(roster), 'member')} and {guest}.")
        if (await self.store.channel(channel)).type == "private":
            yield ok(f"{name} is a private channel.")
        else:
            yield skipped(f"{name}: check by hand that it is private, or in a private team.")
