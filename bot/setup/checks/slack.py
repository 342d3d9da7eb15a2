"""Slack's tokens, scopes and channels."""

import asyncio

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, Refused, SetupError, Unavailable
from baton.wording import counted
from bot.channels import Channels
from bot.runtime.platform import Misconfigured, Unreachable
from bot.settings import Settings
from bot.setup.findings import Finding, Findings, failure, ok, skipped, warning
from bot.slack.api import TIMEOUT_SECONDS, Json, read, web_client
from bot.slack.directory import INVITE, members_of
from bot.slack.manifest import SCOPES
from bot.slack.socket_mode import check_app_token

MEMBERS_READ = 80  # Slack allows 100 profiles a minute, and a running Baton needs some
OWN_CHANNEL = "Give staff a private channel of their own."


async def check_slack(settings: Settings, channels: Channels) -> Findings:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS)) as session:
        token = settings.slack_bot_token.get_secret_value()
        client = web_client(token, settings.slack_api_url, session)
        try:
            own = await read(client.auth_test())
        except Misconfigured as fault:
            yield failure(str(fault))
            yield await _way_in(client, settings)
            yield skipped("The scopes and channels need a token that works.")
            return
        except Refused as fault:
            raise Unavailable(f"Slack answered {fault}") from None
        yield ok(f"SLACK_BOT_TOKEN is that of @{own['user']} in {own['team']}.")
        yield await _way_in(client, settings)
        yield _scopes({name.lower(): value for name, value in own.headers.items()})
        for setting, channel in channels.with_settings():
            try:
                async for finding in _channel(client, setting, channel, channel in channels.staff):
                    yield finding
            except Unreachable as fault:
                yield failure(f"{setting}: the app cannot see {channel} ({fault}). {INVITE}")
            except Misconfigured as fault:
                yield failure(f"{setting}: {fault}")
            except BatonError as fault:
                yield failure(f"{setting}: {channel} was not read ({fault}). Try again shortly.")


def _scopes(headers: dict[str, str]) -> Finding:
    if "x-oauth-scopes" not in headers:
        return warning("Slack did not list the scopes. Compare them with `baton manifest slack`.")
    granted = set(headers["x-oauth-scopes"].replace(",", " ").split())
    if missing := [f"{scope} ({use})" for scope, use in SCOPES.items() if scope not in granted]:
        return failure(
            f"The app lacks {', '.join(missing)}. Paste the output of `baton manifest slack` "
            "into its App Manifest page, and reinstall it."
        )
    if unused := sorted(granted - set(SCOPES)):
        return warning(f"Baton does not need {', '.join(unused)}. The app is safer without.")
    return ok(f"The app has all {len(SCOPES)} scopes.")


async def _way_in(client: AsyncWebClient, settings: Settings) -> Finding:
    if not settings.slack_app_token:
        return skipped("Only Slack's own requests to /slack/events can try SLACK_SIGNING_SECRET.")
    try:
        await check_app_token(client, settings.slack_app_token.get_secret_value())
    except SetupError as fault:
        return failure(str(fault))
    return ok("SLACK_APP_TOKEN can open Socket Mode.")


async def _channel(client: AsyncWebClient, setting: str, id: str, for_staff: bool) -> Findings:
    about = (await read(client.conversations_info(channel=id)))["channel"]
    name = f"{setting}: #{about.get('name', id)}"
    if about.get("is_archived"):
        yield failure(f"{name} is archived. Unarchive it, or name another channel.")
    elif about.get("is_member") is False:
        yield failure(f"{name} does not have the app in it. Type /invite @Baton there.")
    else:
        yield ok(f"{name} has the app in it.")
    if not for_staff:
        return
    if about.get("is_ext_shared") or about.get("is_pending_ext_shared"):
        yield failure(
            f"{name} is shared with another organisation, which can read every card. {OWN_CHANNEL}"
        )
    if about.get("is_private") is False:
        yield failure(
            f"{name} is public, so anyone in the workspace can read its cards, and join it to "
            "approve refunds. Make it private in its settings."
        )
    else:
        async for finding in _staff(client, name, sorted(await members_of(client, id))):
            yield finding


async def _staff(client: AsyncWebClient, name: str, members: list[str]) -> Findings:
    few_at_once = asyncio.Semaphore(8)

    async def profile(user: str) -> Json:
        async with few_at_once:
            return dict((await read(client.users_info(user=user)))["user"])

    profiles = await asyncio.gather(*map(profile, members[:MEMBERS_READ]))
    people = [user for user in profiles if not user.get("is_bot") and not user.get("deleted")]
    if guests := [user.get("real_name") or user["id"] for user in people if _is_guest(user)]:
        yield warning(
            f"{name} has guests, who can read every card and approve refunds: "
            f"{', '.join(guests)}. Remove any who are not your staff."
        )
    if len(members) > MEMBERS_READ:
        yield warning(
            f"{name} has {len(members)} members, who can all approve refunds. Only "
            f"{MEMBERS_READ} were looked at: check its list for guests."
        )
    elif not people:
        yield failure(f"{name} has no people in it, so nobody would see a card. Add your staff.")
    elif not guests:
        yield ok(f"{name} is private, with {counted(len(people), 'member')} and no guest.")


def _is_guest(user: Json) -> bool:
    return bool(user.get("is_restricted") or user.get("is_ultra_restricted"))
