"""Teams's sign-in and channels. It tells a bot who is in a channel, and not who could join."""

from contextlib import suppress

import httpx
from redis.asyncio import Redis
from redis.exceptions import RedisError

from baton.errors import BatonError
from baton.wording import counted
from bot.channels import FIND_IN_TEAMS, Channels
from bot.runtime.platform import Misconfigured, Unreachable
from bot.settings import Settings
from bot.setup.findings import Finding, Findings, failure, ok, skipped, warning
from bot.teams.adapter import Teams, open_teams
from bot.teams.book import Chat
from bot.teams.connector import TIMEOUT_SECONDS
from bot.teams.directory import name_of
from bot.teams.sdk import TeamsChannelAccount as Member


async def check_teams(settings: Settings, channels: Channels, redis: Redis) -> Findings:
    yield await _signing_keys(settings.teams_openid_url)
    async with open_teams(settings, channels, redis) as teams:
        await teams.connector.token()
        yield ok("Microsoft accepts TEAMS_CLIENT_ID and TEAMS_CLIENT_SECRET.")
        customers: dict[str, set[str]] = {}
        for setting, channel in channels.with_settings():
            name = f"{setting}: {channel}"
            if (chat := await _chat(teams, channel)) is None:
                yield skipped(
                    f"{name} can be checked once Baton has heard from Teams. Leave `baton run` "
                    "running, mention Baton in the staff channel, and run this again."
                )
                continue
            try:
                roster = await teams.connector.roster(chat, channel)
            except Unreachable as fault:
                yield failure(
                    f"{name} cannot be read ({fault}). Add the app to it. {FIND_IN_TEAMS}"
                )
            except Misconfigured:
                raise
            except BatonError as fault:
                yield failure(f"{name} was not read ({fault}). Check the id, and try again.")
            else:
                yield ok(f"{name} has the app in it.")
                if channel in channels.staff:
                    async for finding in _staff(teams, name, roster, customers):
                        yield finding
                else:
                    customers[channel] = {member.id for member in roster}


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


async def _chat(teams: Teams, channel: str) -> Chat | None:
    try:
        return await teams.connector.book.chat(channel)
    except RedisError:  # its own check says why
        return None


async def _staff(
    teams: Teams, name: str, roster: list[Member], customers: dict[str, set[str]]
) -> Findings:
    outsiders = [member for member in roster if not teams.directory.belongs(member)]
    if outsiders:
        yield warning(
            f"{name} has guests or another tenant's people, who can read every card: "
            f"{', '.join(map(name_of, outsiders))}. Remove them."
        )
    if len(outsiders) == len(roster):
        yield failure(f"{name} has nobody of your own tenant, so nobody could decide. Add staff.")
    staff = {member.id for member in roster}
    if within := [channel for channel, members in customers.items() if members <= staff]:
        yield warning(
            f"{name} has everyone who is in {within[0]}, so they can all approve refunds. A "
            "standard channel's members are its whole team: give staff a private one."
        )
    elif roster and not outsiders:
        yield ok(f"{name} has {counted(len(roster), 'member')} and no guest.")
    yield skipped(f"{name}: see for yourself that it is private, or in a private team.")
