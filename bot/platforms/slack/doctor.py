"""Slack's tokens, scopes and channels."""

import asyncio
from dataclasses import dataclass
from typing import cast

from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, Refused, SetupError, Unavailable
from baton.wording import counted
from bot.config.channels import Channels
from bot.config.findings import Finding, Findings, failure, ok, skipped, warning
from bot.config.settings import Settings
from bot.platforms.slack.api import Json, read, web_client
from bot.platforms.slack.channels import FEW, joined_channels
from bot.platforms.slack.directory import Installation, as_person, is_guest
from bot.platforms.slack.manifest import OPTIONAL_SCOPES, SCOPES
from bot.platforms.slack.socket_mode import NO_CONNECTION, new_address
from bot.platforms.slack.staff_channels import INVITE, exposures, members_of
from bot.runtime.outbox.platform import Misconfigured, Unreachable
from handover.model.places import Channel

MEMBERS_READ = 80  # Slack allows 100 profiles a minute, and a running Baton needs some


async def check_slack(settings: Settings, channels: Channels) -> Findings:
    async with web_client(settings) as (client, _):
        try:
            own = await read(client.auth_test())
        except Misconfigured as fault:
            yield failure(str(fault))
            yield await _socket_mode(client, settings)
            yield skipped("The scopes and channels need a token that works.")
            return
        except Refused as fault:
            raise Unavailable(f"Slack answered {fault}") from None
        yield ok(f"SLACK_BOT_TOKEN belongs to @{own['user']} in {own['team']}.")
        yield await _socket_mode(client, settings)
        yield _scopes({name.lower(): value for name, value in own.headers.items()})
        checks = _ChannelChecks(client, Installation.of(cast(Json, own.data)), channels)
        is_listed = channels.patterns or len(channels.support) > FEW
        if is_listed:
            async for finding in _joined(client, channels):
                yield finding
        for setting, channel in channels.with_settings():
            if is_listed and channel not in channels.staff:
                continue
            try:
                async for finding in checks.channel(setting, channel):
                    yield finding
            except Unreachable as fault:
                yield failure(f"{setting}: the app cannot see {channel} ({fault}). {INVITE}")
            except Misconfigured as fault:
                yield failure(f"{setting}: {fault}")
            except BatonError as fault:
                yield failure(f"{setting}: {channel} was not read ({fault}). Try again shortly.")


async def _joined(client: AsyncWebClient, channels: Channels) -> Findings:
    joined = [Channel(id=each["id"], name=each["name"]) async for each in joined_channels(client)]
    if absent := sorted(set(channels.support) - {each.id for each in joined}):
        yield failure(f"BATON_SUPPORT_CHANNELS: the app is not in {', '.join(absent)}. {INVITE}")
    elif channels.support:
        yield ok(f"BATON_SUPPORT_CHANNELS: the app is in all {len(channels.support):,} listed.")
    for pattern in channels.patterns:
        if count := sum(each.is_among([pattern]) for each in joined):
            yield ok(f"BATON_SUPPORT_CHANNELS: {pattern} matches {counted(count, 'channel')}.")
        else:
            yield warning(
                f"BATON_SUPPORT_CHANNELS: the app is in no channel like {pattern} yet. Type "
                "/invite @Baton in one."
            )


def _scopes(headers: dict[str, str]) -> Finding:
    if "x-oauth-scopes" not in headers:
        return warning("Slack did not list the scopes. Compare them with `baton manifest slack`.")
    granted = set(headers["x-oauth-scopes"].replace(",", " ").split())
    if missing := [f"{scope} ({use})" for scope, use in SCOPES.items() if scope not in granted]:
        still_works = set(SCOPES) - granted <= OPTIONAL_SCOPES
        return (warning if still_works else failure)(
            f"The app lacks {', '.join(missing)}. Paste the output of `baton manifest slack` "
            "into its App Manifest page, and reinstall it."
        )
    if unused := sorted(granted - set(SCOPES)):
        return warning(f"Baton does not need {', '.join(unused)}. It is safer to remove them.")
    return ok(f"The app has all {len(SCOPES)} scopes.")


async def _socket_mode(client: AsyncWebClient, settings: Settings) -> Finding:
    if not settings.slack_app_token:
        return skipped("SLACK_SIGNING_SECRET cannot be checked until Slack calls /slack/events.")
    try:
        await new_address(client, settings.slack_app_token.get_secret_value())
    except SetupError as fault:
        return failure(str(fault))
    except BatonError as fault:
        return failure(NO_CONNECTION.format(fault))
    return ok("SLACK_APP_TOKEN can open Socket Mode.")


@dataclass(frozen=True)
class _ChannelChecks:
    client: AsyncWebClient
    installation: Installation
    channels: Channels

    async def channel(self, setting: str, id: str) -> Findings:
        about = (await read(self.client.conversations_info(channel=id)))["channel"]
        name = f"{setting}: #{about.get('name', id)}"
        if about.get("is_archived"):
            yield failure(f"{name} is archived. Unarchive it, or name another channel.")
        elif about.get("is_member") is False:
            yield failure(f"{name} does not have the app in it. Type /invite @Baton there.")
        else:
            yield ok(f"{name} has the app in it.")
        if id not in self.channels.staff:
            return
        for reason in (reasons := exposures(about)):
            yield failure(f"{name} {reason}")
        if not reasons:
            async for finding in self._staff(name, sorted(await members_of(self.client, id))):
                yield finding

    async def _staff(self, name: str, members: list[str]) -> Findings:
        staff, named, guests = 0, [], []
        for user in await self._profiles(members[:MEMBERS_READ]):
            person = as_person(user["id"], user)
            if person.is_bot or user.get("deleted"):
                continue
            is_named = any(map(person.goes_by, self.channels.named))
            if not self.installation.includes(user) or (is_guest(user) and not is_named):
                guests.append(person.name)
                continue
            staff += 1
            named += [person.name] if is_guest(user) else []
        if guests:
            yield warning(
                f"{name} has guests, who can read every card but are not staff: "
                f"{', '.join(guests)}. Remove them, or name those who are your staff under "
                "[approvals] guests in baton.toml."
            )
        if len(members) > MEMBERS_READ:
            yield warning(
                f"{name} has {len(members)} members, who can all read every card. Only "
                f"{MEMBERS_READ} were looked at: check its list for guests."
            )
        elif not (staff or guests):
            yield failure(
                f"{name} has no people in it, so nobody would see a card. Add your staff."
            )
        elif not staff:
            yield failure(f"{name} has no staff in it, so nobody could decide. Add your staff.")
        elif named:
            yield ok(f"{name} has guests who are staff, as baton.toml says: {', '.join(named)}.")
        elif not guests:
            yield ok(f"{name} is private, with {counted(staff, 'member')} and no guest.")

    async def _profiles(self, users: list[str]) -> list[Json]:
        few_at_once = asyncio.Semaphore(8)

        async def profile(user: str) -> Json:
            async with few_at_once:
                return dict((await read(self.client.users_info(user=user)))["user"])

        return await asyncio.gather(*map(profile, users))
