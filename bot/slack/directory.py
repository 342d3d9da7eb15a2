"""Who people are. Staff are the members of the staff channel who belong to our own workspace."""

import asyncio
from dataclasses import dataclass
from time import monotonic
from typing import Self

import structlog
from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import NotFound, Refused, SetupError, Unavailable
from baton.people import Person
from baton.wording import clip
from bot.runtime.platform import Misconfigured, Unreachable
from bot.slack.api import PLATFORM, Json, read
from handover.places import Place

log = structlog.get_logger()
PROFILE_SECONDS = 60
STAFF_SECONDS = 30


def person_id(user_id: str) -> str:
    return f"{PLATFORM}:{user_id}"


def user_id(person: str) -> str:
    return person.removeprefix(f"{PLATFORM}:")


@dataclass(frozen=True)
class Installation:
    bot_user: str
    team: str
    enterprise: str | None


class Directory:
    def __init__(self, client: AsyncWebClient, installation: Installation, staff_channel: str):
        self.installation = installation
        self._client = client
        self._staff_channel = staff_channel
        self._profiles: TTLCache[str, Json] = TTLCache(10_000, PROFILE_SECONDS)
        self._staff: set[str] = set()
        self._staff_read_at = float("-inf")
        self._reading_staff = asyncio.Lock()

    @classmethod
    async def open(cls, client: AsyncWebClient, staff: str, support: tuple[str, ...]) -> Self:
        """Check the token and the channels, so that a wrong one stops the start."""
        try:
            own = await read(client.auth_test())
            installation = Installation(own["user_id"], own["team_id"], own.get("enterprise_id"))
            directory = cls(client, installation, staff)
            await directory._check_channels(support)
        except Misconfigured as fault:
            raise SetupError(str(fault)) from None
        except (Unavailable, Refused) as fault:
            raise SetupError(
                f"Cannot use Slack's API at {client.base_url} ({fault}). Check the network, and "
                "SLACK_API_URL if you have set it."
            ) from None
        return directory

    async def person(self, person_id: str, *, fresh: bool = False) -> Person:
        user = user_id(person_id)
        known = await self._user(user)
        profile = known.get("profile") or {}
        name = profile.get("real_name") or known.get("real_name") or known.get("name") or user
        is_bot = bool(known.get("is_bot"))
        may_be_staff = self._is_ours(known) and not is_bot and not known.get("deleted")
        return Person(
            id=person_id,
            name=clip(" ".join(name.split()), 80),
            email=profile.get("email") or None,
            is_staff=may_be_staff and user in await self._staff_members(fresh),
            is_bot=is_bot,
        )

    async def voices(self, thread: Place) -> list[str]:
        try:
            call = self._client.conversations_replies(
                channel=thread.channel, ts=thread.thread or ""
            )
            said = (await read(call))["messages"]
        except (Refused, Unreachable, Misconfigured, Unavailable):
            return []  # some apps may read a thread only once a minute
        return list(dict.fromkeys(person_id(line["user"]) for line in said if "user" in line))

    async def _user(self, user: str) -> Json:
        if (known := self._profiles.get(user)) is None:
            try:
                known = (await read(self._client.users_info(user=user)))["user"]
            except (NotFound, Refused):
                known = {}
            self._profiles[user] = known
        return known

    def _is_ours(self, user: Json) -> bool:
        enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
        same_enterprise = enterprise is not None and enterprise == self.installation.enterprise
        at_home = user.get("team_id") == self.installation.team or same_enterprise
        return at_home and not user.get("is_stranger")

    async def _staff_members(self, fresh: bool) -> set[str]:
        no_older_than = monotonic() - (0 if fresh else STAFF_SECONDS)
        if self._staff_read_at >= no_older_than:
            return self._staff
        async with self._reading_staff:
            if self._staff_read_at < no_older_than:
                began = monotonic()
                try:
                    self._staff = await self._members(self._staff_channel)
                except Unreachable:
                    pass  # the outbox reports it, and customers are still served
                except Unavailable:
                    if fresh:
                        raise
                self._staff_read_at = began
        return self._staff

    async def _members(self, channel: str) -> set[str]:
        members: set[str] = set()
        cursor = None
        while True:
            page = await read(
                self._client.conversations_members(channel=channel, cursor=cursor, limit=1000)
            )
            members.update(page["members"])
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return members

    async def _check_channels(self, support: tuple[str, ...]) -> None:
        fix = (
            "Use the id from the foot of the channel's details, and invite the app to the "
            "channel with /invite @Baton."
        )
        try:
            self._staff = await self._members(self._staff_channel)
        except Unreachable as fault:
            raise SetupError(f"BATON_STAFF_CHANNEL cannot be read ({fault}). {fix}") from None
        staff = await self._about(self._staff_channel)
        if staff.get("is_member") is False:
            raise SetupError(f"BATON_STAFF_CHANNEL cannot be read (not_in_channel). {fix}")
        if staff.get("is_ext_shared"):
            raise SetupError(
                "BATON_STAFF_CHANNEL is shared with another organisation, which could read every "
                "card. Give staff a private channel of their own."
            )
        if staff.get("is_private") is False:
            log.warning("BATON_STAFF_CHANNEL is public, so anyone who joins it can approve refunds")
        unreadable = [c for c in support if (await self._about(c)).get("is_member") is False]
        problem = f"BATON_SUPPORT_CHANNELS: {', '.join(unreadable)} cannot be read. {fix}"
        if support and len(unreadable) == len(support):
            raise SetupError(problem)
        if unreadable:  # one closed channel must not keep the others waiting
            log.warning(problem)

    async def _about(self, channel: str) -> Json:
        try:
            return dict((await read(self._client.conversations_info(channel=channel)))["channel"])
        except Unreachable:
            return {"is_member": False}
        except Refused:
            return {}
